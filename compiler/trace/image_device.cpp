#include "trace/image_device.h"

#include "run/simulated.h"
#include "support/files.h"
#include "support/limits.h"
#include "support/number.h"
#include "support/wording.h"
#include "trace/recorder.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

namespace atomc::trace {
namespace {

/// Empty unless the file is at hand: debug information names it as it was on another machine.
std::string lineOfFile(const std::string &path, unsigned line) {
  constexpr std::size_t largestBytes = 16 << 20;
  try {
    if (!llvm::sys::fs::is_regular_file(path))
      return "";
    const auto file = readTextFile(path, largestBytes);
    return line <= file->lineAt(file->text().size())
               ? llvm::StringRef(file->lineText(line)).trim().str()
               : "";
  } catch (const Error &) {
    return "";
  }
}

class ImageDevice final : public Device {
public:
  ImageDevice(const std::string &path, const target::Target &chip, const std::string &function,
              std::vector<Argument> arguments)
      : arguments_(std::move(arguments)), recorder_(path, [this](const simulator::Call &call) {
          return run::translatingFaults([&] { return client_->call(call); });
        }) {
    const machine::Symbol *entry = recorder_.image().find(function);
    if (!entry || !entry->code)
      throw Error("'" + path + "' has no function " + quote(function),
                  "check its name, and that it was not stripped or inlined");
    client_ = run::translatingFaults(
        [&] { return std::make_unique<simulator::Client>(run::findSimulator(chip), path); });
    name = function;
    target = chip.name;
    driver = recorder_.markFunctions(
        [&](const machine::Symbol &symbol) { return symbol.address == entry->address; });
    for (const Argument &argument : arguments_)
      if (isSought(argument))
        secrets.push_back({argument.name, bitsOf(argument)});
    if (secrets.empty())
      throw Error("no argument is a secret that can vary",
                  "mark one, as in --args 'out=public[32],key=secret[32]'");
  }

  Inputs draw(Chance &chance) const override {
    Inputs inputs;
    for (const Argument &argument : arguments_)
      if (isSought(argument))
        inputs.secret = inputs.secret << bitsOf(argument) | chance.bits(bitsOf(argument));
      else
        inputs.known.push_back(argument.value ? *argument.value : chance.bits(bitsOf(argument)));
    return inputs;
  }

  Capture capture(const Inputs &inputs) override {
    Capture capture;
    const std::vector<mpz_class> values = valuesOf(inputs);
    recorder_.record(callOf(values), capture);
    for (std::size_t at = 0; at < values.size(); ++at)
      if (isSought(arguments_[at]))
        capture.secrets.push_back(values[at]);
    return capture;
  }

  std::vector<std::uint8_t> predict(const Inputs &inputs, Model model, std::size_t limit) override {
    return recorder_.predict(callOf(valuesOf(inputs)), model, limit);
  }

  Location locate(const Site &site) override {
    Location location = recorder_.locate(site.address);
    // A library routine has no debug information, and its caller may have.
    if (const Location caller = recorder_.locate(site.caller); location.line == 0)
      location = {location.function, caller.file, caller.line};
    const auto [entry, isNew] = texts_.try_emplace({location.file, location.line});
    if (isNew)
      entry->second = lineOfFile(location.file, location.line);
    location.text = entry->second;
    return location;
  }

  std::string describe(const Inputs &inputs) const override {
    return llvm::join(
        llvm::map_range(valuesOf(inputs), [](const mpz_class &value) { return toHex(value); }),
        " ");
  }

private:
  static bool isSought(const Argument &argument) { return argument.secret && !argument.value; }
  /// A secret in a register is one byte, which any parameter can hold.
  static unsigned bitsOf(const Argument &argument) { return 8 * std::max(argument.bytes, 1U); }

  std::vector<mpz_class> valuesOf(const Inputs &inputs) const {
    std::vector<mpz_class> values(arguments_.size());
    mpz_class secret = inputs.secret;
    auto known = inputs.known.rbegin();
    for (std::size_t at = values.size(); at-- > 0;) {
      const unsigned bits = isSought(arguments_[at]) ? bitsOf(arguments_[at]) : 0;
      values[at] = bits ? mpz_class(secret % (mpz_class(1) << bits)) : *known++;
      secret >>= bits;
    }
    return values;
  }

  simulator::Call callOf(const std::vector<mpz_class> &values) const {
    simulator::Call call{.function = name};
    for (std::size_t at = 0; at < values.size(); ++at) {
      if (arguments_[at].bytes == 0) {
        call.arguments.emplace_back(simulator::Integer{values[at].get_ui()});
        continue;
      }
      call.arguments.emplace_back(simulator::Pointer{static_cast<unsigned>(call.buffers.size())});
      call.buffers.push_back(run::toBytes(values[at], arguments_[at].bytes));
    }
    return call;
  }

  std::vector<Argument> arguments_;
  Recorder recorder_;
  std::unique_ptr<simulator::Client> client_;
  std::map<std::pair<std::string, unsigned>, std::string> texts_;
};

} // namespace

std::unique_ptr<Device> openImage(const std::string &path, const target::Target &target,
                                  const std::string &function, std::vector<Argument> arguments) {
  return std::make_unique<ImageDevice>(path, target, function, std::move(arguments));
}

} // namespace atomc::trace
