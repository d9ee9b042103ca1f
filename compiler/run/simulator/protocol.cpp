#include "run/simulator/protocol.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

#include <limits>

namespace atomc::simulator {
namespace {

namespace json = llvm::json;

// Each message lists its fields once, for both directions.

void fields(Integer &m, auto field) {
  field("integer", m.value);
  field("bytes", m.bytes);
}

void fields(Pointer &m, auto field) {
  field("buffer", m.buffer);
  field("offset", m.offset);
}

void fields(SymbolAddress &m, auto field) {
  field("symbol", m.name);
}

void fields(Leakage &m, auto field) {
  field("path", m.path);
  field("model", m.model);
  field("address_path", m.addressPath);
  field("other_path", m.otherPath);
  field("limit", m.limit);
}

void fields(Watch &m, auto field) {
  field("function", m.function);
  field("argument", m.argument);
  field("bytes", m.bytes);
}

void fields(Call &m, auto field) {
  field("function", m.function);
  field("buffers", m.buffers);
  field("arguments", m.arguments);
  field("result_bytes", m.resultBytes);
  field("count", m.count);
  field("count_argument", m.countArgument);
  field("step_limit", m.stepLimit);
  field("progress_every", m.progressEvery);
  field("interrupt_every", m.interruptEvery);
  field("skip", m.skip);
  field("guard_bytes", m.guardBytes);
  field("digest", m.digest);
  field("profile", m.profile);
  field("return_stack", m.returnStack);
  field("return_start", m.returnStart);
  field("leakage", m.leakage);
  field("watch", m.watch);
}

void fields(ProfileEntry &m, auto field) {
  field("symbol", m.symbol);
  field("arrivals", m.arrivals);
  field("instructions", m.instructions);
  field("cycles", m.cycles);
}

void fields(Start &m, auto field) {
  field("ram_address", m.ramAddress);
  field("ram", m.ram);
  field("registers", m.registers);
  field("stack_pointer", m.stackPointer);
  field("link", m.link);
  field("buffers", m.buffers);
}

void fields(Outcome &m, auto field) {
  field("result", m.result);
  field("buffers", m.buffers);
  field("instructions", m.instructions);
  field("cycles", m.cycles);
  field("stack_bytes", m.stackBytes);
  field("counts", m.counts);
  field("positions", m.positions);
  field("instruction_digest", m.instructionDigest);
  field("data_digest", m.dataDigest);
  field("profile", m.profile);
  field("stack", m.stack);
  field("start", m.start);
  field("watched", m.watched);
}

void fields(Greeting &m, auto field) {
  field("version", m.version);
  field("flash_bytes", m.flashBytes);
  field("static_ram_bytes", m.staticRamBytes);
}

void fields(Progress &m, auto field) {
  field("progress", m.instructions);
  field("cycles", m.cycles);
  field("counts", m.counts);
}

void fields(Failure &m, auto field) {
  field("error", m.message);
  field("exhausted", m.exhausted);
}

/// The key of a message's first field, which tells the alternatives of a variant apart.
template <class Message> std::string firstKey() {
  Message message;
  std::string first;
  fields(message, [&](const char *key, auto &) { first = first.empty() ? key : first; });
  return first;
}

struct Writer {
  static json::Value write(bool value) { return value; }
  static json::Value write(std::integral auto value) { return static_cast<std::uint64_t>(value); }
  static json::Value write(const std::string &text) {
    return json::isUTF8(text) ? text : json::fixUTF8(text);
  }
  static json::Value write(const Bytes &bytes) { return llvm::toHex(bytes, /*LowerCase=*/true); }
  static json::Value write(LeakageModel model) {
    return model == LeakageModel::HammingWeight ? "weight" : "distance";
  }
  template <class T> static json::Value write(const std::optional<T> &value) {
    return value ? write(*value) : nullptr;
  }
  template <class T> static json::Value write(const std::vector<T> &values) {
    json::Array array;
    for (const T &value : values)
      array.push_back(write(value));
    return array;
  }
  template <class T> static json::Value write(const std::map<std::string, T> &values) {
    json::Object object;
    for (const auto &[key, value] : values)
      object[key] = write(value);
    return object;
  }
  template <class... Ts> static json::Value write(const std::variant<Ts...> &value) {
    return std::visit([](const auto &message) { return write(message); }, value);
  }
  template <class Message>
    requires std::is_aggregate_v<Message>
  static json::Value write(Message message) {
    json::Object object;
    fields(message, [&](const char *key, const auto &value) { object[key] = write(value); });
    return object;
  }
};

/// Reads the value of one key, which its errors name. A missing field keeps its default.
struct Reader {
  std::string key;

  template <class Found> auto expect(Found found, const char *what) const {
    if (!found)
      throw Fault("'" + key + "' must be " + what);
    return found;
  }
  void read(const json::Value &from, bool &value) const {
    value = *expect(from.getAsBoolean(), "true or false");
  }
  template <std::integral T> void read(const json::Value &from, T &value) const {
    const std::uint64_t wide = *expect(from.getAsUINT64(), "a natural number");
    expect(wide <= static_cast<std::uint64_t>(std::numeric_limits<T>::max()), "smaller");
    value = static_cast<T>(wide);
  }
  void read(const json::Value &from, std::string &text) const {
    text = expect(from.getAsString(), "a string")->str();
  }
  void read(const json::Value &from, Bytes &bytes) const {
    const llvm::StringRef hex = *expect(from.getAsString(), "a string");
    std::string raw;
    expect(hex.size() % 2 == 0 && llvm::tryGetFromHex(hex, raw), "hexadecimal bytes");
    bytes.assign(raw.begin(), raw.end());
  }
  void read(const json::Value &from, LeakageModel &model) const {
    expect(from == "weight" || from == "distance", R"("weight" or "distance")");
    model = from == "weight" ? LeakageModel::HammingWeight : LeakageModel::HammingDistance;
  }
  template <class T> void read(const json::Value &from, std::optional<T> &value) const {
    if (!from.getAsNull())
      read(from, value.emplace(T{}));
  }
  template <class T> void read(const json::Value &from, std::vector<T> &values) const {
    for (const json::Value &element : *expect(from.getAsArray(), "an array"))
      read(element, values.emplace_back());
  }
  template <class T> void read(const json::Value &from, std::map<std::string, T> &values) const {
    for (const auto &entry : *expect(from.getAsObject(), "an object"))
      read(entry.second, values[entry.first.str()]);
  }
  template <class... Ts> void read(const json::Value &from, std::variant<Ts...> &value) const {
    const json::Object &object = *expect(from.getAsObject(), "an object");
    const bool known =
        ((object.get(firstKey<Ts>()) && (read(from, value.template emplace<Ts>()), true)) || ...);
    expect(known, "of a known kind");
  }
  template <class Message>
    requires std::is_aggregate_v<Message>
  void read(const json::Value &from, Message &message) const {
    json::Object unread = *expect(from.getAsObject(), "an object");
    fields(message, [&](const char *name, auto &value) {
      if (const json::Value *found = unread.get(name))
        Reader{name}.read(*found, value);
      unread.erase(name);
    });
    if (!unread.empty())
      throw Fault("'" + key + "' has no field '" + unread.begin()->first.str() + "'");
  }
};

std::string toLine(const json::Value &value) {
  std::string line;
  llvm::raw_string_ostream(line) << value;
  return line;
}

template <class Message> Message fromLine(const std::string &line, const std::string &name) {
  llvm::Expected<json::Value> value = json::parse(line);
  if (!value)
    throw Fault("the " + name + " is not JSON: " + llvm::toString(value.takeError()));
  Message message;
  Reader{name}.read(*value, message);
  return message;
}

} // namespace

std::string encode(const Call &call) {
  return toLine(Writer::write(call));
}

std::string encode(const Reply &reply) {
  return toLine(Writer::write(reply));
}

Call decodeCall(const std::string &line) {
  return fromLine<Call>(line, "request");
}

Reply decodeReply(const std::string &line) {
  return fromLine<Reply>(line, "reply");
}

} // namespace atomc::simulator
