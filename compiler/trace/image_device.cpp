#include "trace/image_device.h"

#include "run/simulated.h"
#include "support/limits.h"
#include "support/number.h"
#include "support/wording.h"
#include "trace/digit_loop.h"
#include "trace/recorder.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace atomc::trace {
namespace {

class ImageDevice final : public Device {
public:
  ImageDevice(const std::string &path, const target::Target &target, const std::string &function,
              std::vector<Argument> arguments)
      : arguments_(std::move(arguments)), recorder_(path, [this](const simulator::Call &call) {
          return run::translatingFaults([&] { return client_->call(call); });
        }) {
    const machine::Symbol *entry = recorder_.image().find(function);
    if (!entry || !entry->code)
      throw Error("'" + path + "' has no function " + quote(function),
                  "check its name, and that it was not stripped or inlined");
    client_ = run::translatingFaults(
        [&] { return std::make_unique<simulator::Client>(run::findSimulator(target), path); });
    name = function;
    chip = &target;
    driver = recorder_.markFunctions(
        [&](const machine::Symbol &symbol) { return symbol.address == entry->address; });
    for (std::size_t at = 0; at < arguments_.size(); ++at)
      if (isSought(arguments_[at])) {
        sought_.push_back(at);
        secrets.push_back({arguments_[at].name, bitsOf(arguments_[at])});
      }
    randomized = secrets.size() > 1;
    if (secrets.empty())
      throw Error("no argument is a secret that can vary",
                  "mark one, as in --args 'out=public[32],key=secret[32]'");
  }

  /// The first secret that a loop takes is the exponent.
  void seekRounds(Chance &chance) override {
    const Inputs inputs = draw(chance);
    const Capture reference = capture(inputs);
    if (reference.size() > longestAttackedTrace)
      return;
    for (std::size_t secret = 0; secret < secrets.size(); ++secret) {
      const auto vary = [&](const mpz_class &changed) {
        std::vector<mpz_class> values = valuesOf(inputs);
        values[sought_[secret]] ^= changed;
        return recorder_.predict(callWith(values), Weight, reference.size());
      };
      if (auto loop =
              findDigitLoop(recorder_.image(), reference, secrets[secret].bits, vary, chance))
        return adopt(std::move(*loop), secret);
    }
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

  simulator::Call callOf(const Inputs &inputs) override { return callWith(valuesOf(inputs)); }

  Recorder &recorder() override { return recorder_; }

  Capture capture(const Inputs &inputs) override {
    Capture capture;
    const std::vector<mpz_class> values = valuesOf(inputs);
    recorder_.record(callWith(values), capture);
    for (const std::size_t at : sought_)
      capture.secrets.push_back(values[at]);
    if (loop_)
      capture.runs = {loop_->runOf(capture.addresses, capture.secrets[0])};
    return capture;
  }

  /// To one who guesses the exponent, the other secrets are as unknown as a generator's output.
  std::vector<std::uint8_t> predict(const Inputs &inputs, Model model, std::size_t limit) override {
    std::vector<mpz_class> values = valuesOf(inputs);
    Chance chance(inputs.seed, Chance::Use::Inputs);
    for (const std::size_t at : llvm::drop_begin(sought_))
      values[at] = chance.bits(bitsOf(arguments_[at]));
    return recorder_.predict(callWith(values), model, limit);
  }

  Location locate(const Site &site) override { return recorder_.locate(site); }

  std::string describe(const Inputs &inputs) const override {
    return llvm::join(
        llvm::map_range(valuesOf(inputs), [](const mpz_class &value) { return toHex(value); }),
        " ");
  }

private:
  static bool isSought(const Argument &argument) { return argument.secret && !argument.value; }
  /// A secret in a register is one byte, which any parameter can hold.
  static unsigned bitsOf(const Argument &argument) { return 8 * std::max(argument.bytes, 1U); }

  void adopt(DigitLoop loop, std::size_t secret) {
    unsigned all = 0;
    unsigned shift = 0;
    for (std::size_t other = 0; other < secrets.size(); ++other) {
      all += secrets[other].bits;
      shift += other > secret ? secrets[other].bits : 0;
    }
    std::swap(secrets[0], secrets[secret]);
    std::swap(sought_[0], sought_[secret]);
    trellis = loop.makeTrellis(secrets[0].name, secrets[0].bits, 0);
    if (loop.complete)
      plainTrellis = loop.makeTrellis(secrets[0].name, all, shift);
    const machine::Symbol *owner = recorder_.image().entryBefore(loop.head);
    driver = recorder_.markFunctions([&](const machine::Symbol &symbol) {
      return &symbol == owner || driver[symbol.address / 2];
    });
    foundLoop = countOf(loop.rounds.size(), "round", "rounds") + " in " +
                recorder_.locate(loop.head).function + ", each of which takes " +
                countOf(loop.width, "bit", "bits") + " of " + secrets[0].name;
    loop_ = std::move(loop);
  }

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

  simulator::Call callWith(const std::vector<mpz_class> &values) const {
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
  /// The argument behind each of the secrets.
  std::vector<std::size_t> sought_;
  std::optional<DigitLoop> loop_;
  Recorder recorder_;
  std::unique_ptr<simulator::Client> client_;
};

} // namespace

std::unique_ptr<Device> openImage(const std::string &path, const target::Target &target,
                                  const std::string &function, std::vector<Argument> arguments) {
  return std::make_unique<ImageDevice>(path, target, function, std::move(arguments));
}

} // namespace atomc::trace
