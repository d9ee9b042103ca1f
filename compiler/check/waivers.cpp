#include "check/waivers.h"

#include "support/files.h"
#include "support/wording.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

#include <algorithm>

namespace atomc::audit {
namespace {

namespace json = llvm::json;

constexpr int waiversVersion = 1;
constexpr std::size_t maxWaiverBytes = 1 << 20;
/// LLVM's parser recurses at each bracket.
constexpr std::ptrdiff_t maxWaiverBrackets = 5000;

constexpr const char *waiverExample =
    R"(write {"version": 1, "waivers": [{"kind": "branch", "function": "f", "reason": "..."}]})";

/// Reads the members of one object. `place` names it in errors.
class WaiverMembers {
public:
  WaiverMembers(const json::Value &value, std::string place, const std::vector<std::string> &known)
      : object_(value.getAsObject()), place_(std::move(place)) {
    if (!object_)
      refuse("is not a JSON object", waiverExample);
    // A misspelt member would make a waiver wider than was meant.
    for (const auto &member : *object_)
      if (const std::string name = member.first.str(); !llvm::is_contained(known, name))
        refuse("has the unknown member " + quote(name),
               name == "address"
                   ? "addresses move with each build; name the instruction or the callers"
                   : suggestName(name, known, "the members are " + llvm::join(known, ", ")));
  }

  [[noreturn]] void refuse(const std::string &problem, const std::string &hint) const {
    throw Error(place_ + ' ' + problem, hint);
  }

  const json::Value *get(const char *name) const { return object_->get(name); }

  /// Empty if the member is absent.
  std::string text(const char *name) const { return get(name) ? textOf(*get(name), name) : ""; }

  std::string required(const char *name) const {
    if (!get(name))
      refuse("has no " + quote(name), waiverExample);
    return text(name);
  }

  /// One name may stand without brackets.
  std::vector<std::string> names(const char *name) const {
    if (!get(name))
      return {};
    const json::Array *array = get(name)->getAsArray();
    if (!array)
      return {text(name)};
    if (array->empty())
      refuse("has an empty " + quote(name), "fill it in, or leave it out to match any");
    std::vector<std::string> list;
    list.reserve(array->size());
    for (const json::Value &item : *array)
      list.push_back(textOf(item, name));
    return list;
  }

private:
  /// On one line, so that it cannot pass for a line of the report.
  std::string textOf(const json::Value &value, const char *name) const {
    const std::optional<llvm::StringRef> string = value.getAsString();
    if (!string)
      refuse("has something other than text in " + quote(name), "put it in double quotes");
    std::string line = string->str();
    std::ranges::replace_if(line, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
    line = llvm::StringRef(line).trim().str();
    if (line.empty())
      refuse("has an empty " + quote(name), llvm::StringRef(name) == "reason"
                                                ? "say why the finding is acceptable"
                                                : "fill it in");
    return line;
  }

  const json::Object *object_;
  std::string place_;
};

Finding::Kind waivedKind(const WaiverMembers &members) {
  const std::string name = members.required("kind");
  if (name == nameOf(Finding::Kind::Incomplete))
    members.refuse("is for an 'incomplete' finding, which cannot be waived",
                   "it stands for code that the audit has not seen; remove its cause");
  std::vector<std::string> names;
  for (int index = 0; index <= static_cast<int>(Finding::Kind::Unproved); ++index) {
    const auto kind = static_cast<Finding::Kind>(index);
    if (name == nameOf(kind))
      return kind;
    if (kind != Finding::Kind::Incomplete)
      names.emplace_back(nameOf(kind));
  }
  members.refuse("has the unknown kind " + quote(name),
                 suggestName(name, names, "the kinds are " + llvm::join(names, ", ")));
}

/// A compiler's copy of a function, such as `f.constprop.0`, also goes by the function's name.
std::string sourceName(llvm::StringRef symbol) {
  return symbol.take_front(symbol.find('.', 1)).str();
}

bool namesFunction(const std::string &name, const std::string &symbol) {
  return name == symbol || name == sourceName(symbol);
}

/// Without the width of a Thumb encoding, which changes with the distance of a branch.
std::string mnemonicOf(llvm::StringRef instruction) {
  llvm::StringRef mnemonic = llvm::getToken(instruction).first;
  mnemonic.consume_back(".w");
  return mnemonic.str();
}

} // namespace

std::vector<Waiver> readWaivers(const std::string &path) {
  const auto file = readTextFile(path, maxWaiverBytes);
  const std::string name = "'" + path + "'";
  if (llvm::count_if(file->text(), [](char c) { return c == '[' || c == '{'; }) > maxWaiverBrackets)
    throw Error(name + " is too long for a file of waivers", "it may have a thousand");
  llvm::Expected<json::Value> root = json::parse(file->text());
  if (!root)
    throw Error(name + " is not JSON: " + llvm::toString(root.takeError()),
                "JSON has no comments, no comma before a closing bracket, and only plain double "
                "quotes; --print-waivers writes such a file");
  if (const json::Object *object = root->getAsObject();
      object && object->getInteger("version") != waiversVersion)
    throw Error(name + (object->get("version") ? " has a 'version' other than the number 1"
                                               : " has no 'version'"),
                R"(this atomc reads "version": 1)");
  const WaiverMembers top(*root, name, {"version", "waivers"});
  const json::Array *list = top.get("waivers") ? top.get("waivers")->getAsArray() : nullptr;
  if (!list)
    top.refuse("has no list of 'waivers'", waiverExample);

  std::vector<Waiver> waivers;
  waivers.reserve(list->size());
  for (const json::Value &item : *list) {
    const WaiverMembers members(
        item, "waiver " + std::to_string(waivers.size() + 1) + " of " + name,
        {"kind", "function", "instruction", "callers", "secrets", "reason"});
    waivers.push_back({.kind = waivedKind(members),
                       .function = members.required("function"),
                       .instruction = members.text("instruction"),
                       .callers = members.names("callers"),
                       .secrets = members.names("secrets"),
                       .reason = members.required("reason")});
  }
  return waivers;
}

std::string formatWaivers(const std::vector<Waiver> &waivers) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  json::OStream out(stream, 2);
  const auto valid = [](const std::string &each) {
    return json::isUTF8(each) ? each : json::fixUTF8(each);
  };
  const auto addList = [&](const char *name, const std::vector<std::string> &names) {
    if (!names.empty())
      out.attribute(name, json::Array(llvm::map_range(names, valid)));
  };
  out.object([&] {
    out.attribute("version", waiversVersion);
    out.attributeArray("waivers", [&] {
      for (const Waiver &waiver : waivers)
        out.object([&] {
          out.attribute("kind", nameOf(waiver.kind));
          out.attribute("function", valid(waiver.function));
          if (!waiver.instruction.empty())
            out.attribute("instruction", waiver.instruction);
          addList("callers", waiver.callers);
          addList("secrets", waiver.secrets);
          out.attribute("reason", waiver.reason);
        });
    });
  });
  return text + '\n';
}

bool covers(const Waiver &waiver, const Finding &finding) {
  const auto isWaived = [&](const std::string &secret) {
    return llvm::is_contained(waiver.secrets, secret);
  };
  return finding.kind == waiver.kind && finding.kind != Finding::Kind::Incomplete &&
         namesFunction(waiver.function, finding.function) &&
         (waiver.instruction.empty() || waiver.instruction == finding.instruction ||
          waiver.instruction == llvm::getToken(finding.instruction).first ||
          waiver.instruction == mnemonicOf(finding.instruction)) &&
         std::ranges::mismatch(waiver.callers, finding.callers, namesFunction).in1 ==
             waiver.callers.end() &&
         (waiver.secrets.empty() || llvm::all_of(finding.secrets, isWaived));
}

void draftWaiver(std::vector<Waiver> &waivers, const Finding &finding) {
  if (finding.kind == Finding::Kind::Incomplete)
    return;
  // These are findings on a whole function.
  const bool whole = finding.kind == Finding::Kind::StackLeftover ||
                     finding.kind == Finding::Kind::RegisterLeftover ||
                     finding.kind == Finding::Kind::StackFigure;
  Waiver draft{.kind = finding.kind,
               .function = sourceName(finding.function),
               .instruction = whole ? "" : mnemonicOf(finding.instruction),
               .secrets = finding.secrets};
  if (!llvm::is_contained(waivers, draft))
    waivers.push_back(std::move(draft));
}

} // namespace atomc::audit
