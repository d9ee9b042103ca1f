#include "cli/run_command.h"

#include "cli/vectors.h"
#include "driver/job.h"
#include "eval/valid_exponent.h"
#include "ir/wrapper.h"
#include "lower/status.h"
#include "run/loader.h"
#include "support/files.h"
#include "support/number.h"

#include <llvm/Support/JSON.h>

namespace atomc::tool {
namespace {

namespace cl = llvm::cl;

/// The bits of the modulus and of the exponent that code is compiled for.
using Sizes = std::pair<unsigned, unsigned>;

void checkFits(const mpz_class &number, unsigned bits, const std::string &what,
               const char *option) {
  if (bitLength(number) > llvm::alignTo(bits, 8))
    throw Error(what + " has " + std::to_string(bitLength(number)) + " bits, and " + option +
                    " is " + std::to_string(bits),
                std::string("raise ") + option + ", or leave it out");
}

Sizes sizesOnCurve(const mpz_class &scalar, const Job &job) {
  checkExponentBits(bitLength(scalar), "the exponent");
  const emit::Settings &given = job.settings;
  const unsigned k = given.exponentBits != 0
                         ? given.exponentBits
                         : exponentBitsFor(scalar, job.schedule, given.curve->curve);
  checkFits(scalar, k, "the exponent", "--exponent-bits");
  return {given.modulusBits, k};
}

/// Those that the options give, or else the smallest that fit.
Sizes sizesFor(const run::Operands &operands, const Job &job) {
  const emit::Settings &given = job.settings;
  if (given.curve)
    return sizesOnCurve(operands.exponent, job);
  checkModulusBits(bitLength(operands.modulus), "the modulus");
  checkModulusBits(bitLength(operands.base), "the base");
  checkExponentBits(bitLength(operands.exponent), "the exponent");
  Sizes sizes{given.modulusBits, given.exponentBits};
  if (sizes.first == 0) {
    // Whole limbs run the same arithmetic, and let more lines of a batch share their code.
    const unsigned bits = std::max({bitLength(operands.base), bitLength(operands.modulus), 1U});
    sizes.first = llvm::alignTo(bits, given.target->microcontroller ? 8 : 64);
  }
  if (sizes.second == 0)
    sizes.second = std::max(bitLength(operands.exponent), 1U);
  checkFits(operands.modulus, sizes.first, "the modulus", "--bits");
  checkFits(operands.base, sizes.first, "the base", "--bits");
  checkFits(operands.exponent, sizes.second, "the exponent", "--exponent-bits");
  return sizes;
}

/// Those of a wrapper's further parameters too.
using AllSizes = std::pair<Sizes, std::vector<unsigned>>;

void applySizes(const AllSizes &sizes, emit::Settings &settings) {
  std::tie(settings.modulusBits, settings.exponentBits) = sizes.first;
  for (std::size_t at = 0; at < sizes.second.size(); ++at)
    settings.parameters[at].bits = sizes.second[at];
}

/// Throws Error if the operands do not fit, or break an assumption.
AllSizes admitOperands(const run::Operands &operands, const Job &job) {
  const Sizes sizes = sizesFor(operands, job);
  emit::Settings sized = job.settings;
  sized.modulusBits = sizes.first;
  AllSizes all{sizes, parameterBitsFor(operands, sized)};
  applySizes(all, sized);
  checkAssumptions(job.schedule, sized, operands);
  return all;
}

std::string explainStatus(int status, const run::Operands &operands, const ir::Schedule &schedule,
                          const emit::Settings &settings) {
  const unsigned exponentBits = settings.exponentBits;
  switch (static_cast<lower::Status>(status)) {
  case lower::Status::BadModulus:
    return "the modulus is even";
  case lower::Status::BadExponent:
    if (schedule.points && schedule.points->margin &&
        bitLength(operands.exponent) <= exponentBits &&
        eval::findValidExponent(schedule, exponentBits, operands.exponent) == operands.exponent)
      return "the exponent does not meet the schedule's 'requires " +
             ir::describeOrderBound(schedule) + "', and met an exceptional case";
    return bitLength(operands.exponent) > exponentBits
               ? "the exponent has more than " + std::to_string(exponentBits) + " bits"
               : "the exponent does not meet the schedule's 'requires' at a length of " +
                     std::to_string(exponentBits) + " bits";
  case lower::Status::BadBase:
    if (settings.curve)
      return explainBadPoint(settings.curve->curve, settings.curve->unpack(operands.base));
    return std::string("the base has no inverse, and the schedule uses 'inv'") +
           (schedule.wrapper ? " or assumes an order" : "");
  case lower::Status::CheckFailed:
    return "a 'check' failed";
  case lower::Status::GaveUp:
    return ir::describeFailure(schedule) +
           (settings.queueSizer->hasMetAQueue() ? "; --queue-size gives a queue more slots" : "");
  case lower::Status::BadParameter:
    return std::string("a further parameter is too long, is no valid element, or does not meet "
                       "'requires'") +
           (std::ranges::any_of(schedule.wrapper->callees, &ir::Wrapper::Callee::isProcedure)
                ? "; or the procedure does not compute the exponent from it"
                : "");
  case lower::Status::BadRandom:
    return "the random generator failed";
  default:
    return "the generated function returned " + std::to_string(status);
  }
}

bool isInfinity(const run::Execution &execution) {
  return execution.status == static_cast<int>(lower::Status::Infinity);
}

std::string resultText(const run::Execution &execution, const emit::Settings &settings) {
  if (!settings.curve)
    return toHex(execution.result);
  return toText(isInfinity(execution) ? curves::Point::infinity()
                                      : settings.curve->unpack(execution.result));
}

std::string toJson(const run::Execution &execution, const emit::Settings &settings) {
  const target::Target &target = *settings.target;
  std::string text;
  llvm::raw_string_ostream stream(text);
  llvm::json::OStream json(stream);
  json.object([&] {
    json.attribute("result", resultText(execution, settings));
    json.attribute("rounds", execution.rounds);
    if (const auto &measured = execution.measurements) {
      json.attribute("instructions", measured->exponentiation.instructions);
      json.attribute("cycles", measured->exponentiation.cycles);
      json.attribute("cycles_kind", target.microcontroller->exactCycles ? "exact" : "model");
      json.attribute("setup_instructions", measured->setup.instructions);
      json.attribute("setup_cycles", measured->setup.cycles);
      json.attribute("stack_bytes", measured->stackBytes);
      json.attribute("flash_bytes", measured->flashBytes);
    }
    json.attribute("format_version", 1);
  });
  return text;
}

/// The lines of a batch's output, which are printed in order however they are computed.
class BatchOutput {
public:
  BatchOutput(std::size_t count, bool json) : lines_(count), json_(json) {}

  void set(std::size_t index, std::string line) {
    lines_[index] = std::move(line);
    for (; printed_ < lines_.size() && lines_[printed_]; ++printed_)
      llvm::outs() << *lines_[printed_] << '\n';
    llvm::outs().flush();
  }

  void fail(std::size_t index, const std::string &message, ExitStatus status) {
    status_ = std::max(status_, status);
    std::string line = "error: " + message;
    if (json_) {
      line.clear();
      llvm::raw_string_ostream(line) << llvm::json::Value(llvm::json::Object{
          {"error", llvm::json::isUTF8(message) ? message : llvm::json::fixUTF8(message)}});
    }
    set(index, std::move(line));
  }

  ExitStatus status() const { return status_; }

private:
  std::vector<std::optional<std::string>> lines_;
  bool json_;
  std::size_t printed_ = 0;
  ExitStatus status_ = ExitStatus::Done;
};

class RunCommand : public Command {
public:
  RunCommand() : Command("run", "Prove a schedule, compile it, and run the compiled code") {}

  ExitStatus run() override {
    Job job = options_.read();
    emit::Settings &settings = job.settings;
    settings.name = "exponentiate";
    seed_ = readSeed();
    const target::Target &target = *settings.target;
    // Natively, an object needs no assembler.
    const bool throughLlvm =
        options_.choseForm() ? settings.form != emit::Form::C : !target.portable;
    if (throughLlvm && (!target.microcontroller || settings.form == emit::Form::Llvm))
      settings.form = emit::Form::Object;

    checkBaseOptions(settings.curve.get(), modulus_, base_, point_);
    parameters_.check(settings);
    run::Loader loader(compilerFlags(target));
    return batch_.getNumOccurrences() > 0 ? runBatch(job, loader) : runOnce(job, loader);
  }

private:
  std::vector<std::string> compilerFlags(const target::Target &target) const {
    if (limbBits_.getNumOccurrences() == 0)
      return {};
    if (!target.portable)
      throw Error("the limbs of '" + target.name + "' have a fixed size",
                  "--limb-bits needs --target portable");
    if (!llvm::is_contained({"8", "16", "32", "64"}, limbBits_.getValue()))
      throw Error("--limb-bits must be 8, 16, 32 or 64", "leave it out for the default");
    return {"-DATOMC_LIMB_BITS=" + limbBits_};
  }

  std::optional<std::uint64_t> readSeed() const {
    if (seedText_.getNumOccurrences() == 0)
      return std::nullopt;
    const mpz_class seed = readNaturalArgument(seedText_, "--seed");
    if (bitLength(seed) > 64)
      throw Error("--seed has more than 64 bits", "use a smaller number");
    return seed.get_ui();
  }

  mpz_class readOperand(const cl::opt<std::string> &option) const {
    const std::string name = "--" + option.ArgStr.str();
    if (option.getNumOccurrences() == 0)
      throw Error(name + " is missing",
                  "give --modulus, --base and --exponent; --curve and --exponent; or else --batch");
    return readNaturalArgument(option, name, radixAmong({base_, exponent_, modulus_}));
  }

  run::Operands readOperands(const arithmetic::Pairing *curve) const {
    if (curve)
      return {packChecked(*curve, readPoint(point_, curve->curve)), readOperand(exponent_)};
    return {readOperand(base_), readOperand(exponent_), readOperand(modulus_)};
  }

  /// The line to print, or an Error if the generated function returns one.
  std::string execute(run::Executable &code, run::Operands operands, const ir::Schedule &schedule,
                      const emit::Settings &settings) const {
    operands.seed = seed_;
    const run::Execution execution = code.run(operands);
    if (execution.status != 0 && !isInfinity(execution))
      throw Error(
          Diagnostic{.message = explainStatus(execution.status, operands, schedule, settings)},
          ExitStatus::Failed);
    return json_ ? toJson(execution, settings) : resultText(execution, settings);
  }

  ExitStatus runOnce(Job &job, run::Loader &loader) const {
    run::Operands operands = readOperands(job.settings.curve.get());
    operands.parameters = parameters_.read(job.settings);
    emit::Settings &settings = job.settings;
    applySizes(admitOperands(operands, job), settings);
    options_.arithmetic().applyToRun(job.schedule, settings, operands.modulus);
    options_.admit(job);
    const auto code = loader.load(emit::makePackage(job.schedule, settings));
    llvm::outs() << execute(*code, operands, job.schedule, settings) << '\n';
    return ExitStatus::Done;
  }

  std::vector<Column> furtherColumns(const emit::Settings &settings) const {
    std::vector<Column> columns;
    for (const lower::Parameter &parameter : parameters_.missing(settings))
      columns.push_back({parameter.name, parameter.isElement && settings.curve});
    return columns;
  }

  ExitStatus runBatch(Job &job, run::Loader &loader) const {
    const arithmetic::Pairing *curve = job.settings.curve.get();
    for (const auto *option : {&base_, &point_, &exponent_, &modulus_})
      if (option->getNumOccurrences() > 0)
        throw Error("--batch and --" + option->ArgStr.str() + " exclude each other",
                    std::string("each line of the batch holds ") + lineFormat(curve));
    std::vector<Vector> vectors = readVectors(batch_, curve, furtherColumns(job.settings));
    options_.admit(job);
    run::Loader::checkTools(*job.settings.target);

    BatchOutput output(vectors.size(), json_);
    const auto attempt = [&](llvm::ArrayRef<std::size_t> lines, const auto &action) {
      try {
        action();
      } catch (const Error &error) {
        for (const std::size_t line : lines)
          output.fail(line, headlineOf(error), error.status());
      }
    };
    // Lines share their code if they have the same sizes, and the same modulus if it is built in.
    std::map<std::pair<AllSizes, mpz_class>, std::vector<std::size_t>> linesByCode;
    for (std::size_t line = 0; line < vectors.size(); ++line) {
      if (vectors[line].problem)
        output.fail(line, *vectors[line].problem, vectors[line].status);
      else
        attempt(line, [&] {
          run::Operands &operands = vectors[line].operands;
          operands.parameters = parameters_.read(job.settings, vectors[line].further);
          const AllSizes sizes = admitOperands(operands, job);
          const bool fixed = options_.arithmetic().fixes(job.schedule, operands.modulus);
          linesByCode[{sizes, fixed ? operands.modulus : 0}].push_back(line);
        });
    }

    for (const auto &group : linesByCode) {
      emit::Settings settings = job.settings;
      applySizes(group.first.first, settings);
      attempt(group.second, [&] {
        options_.arithmetic().applyToRun(job.schedule, settings, group.first.second);
        const auto code = loader.load(emit::makePackage(job.schedule, settings));
        for (const std::size_t line : group.second)
          attempt(line, [&] {
            output.set(line, execute(*code, vectors[line].operands, job.schedule, settings));
          });
      });
    }
    return output.status();
  }

  CodeOptions options_{subcommand};
  ParameterValueOptions parameters_{subcommand};
  cl::opt<std::string> modulus_{"modulus", cl::desc("An odd modulus"), cl::value_desc("N"),
                                cl::sub(subcommand)};
  cl::opt<std::string> base_{"base", cl::desc("The base"), cl::value_desc("M"),
                             cl::sub(subcommand)};
  cl::opt<std::string> point_{"point", cl::desc("With --curve, the base; by default the generator"),
                              cl::value_desc("X,Y|SEC1"), cl::sub(subcommand)};
  cl::opt<std::string> exponent_{"exponent", cl::desc("The exponent"), cl::value_desc("D"),
                                 cl::sub(subcommand)};
  cl::opt<std::string> batch_{"batch",
                              cl::desc("A file of lines BASE EXPONENT MODULUS, or EXPONENT X Y"),
                              cl::value_desc("VECTORS"), cl::sub(subcommand)};
  cl::opt<std::string> limbBits_{"limb-bits", cl::desc("The limb size of the portable target"),
                                 cl::value_desc("8|16|32|64"), cl::sub(subcommand)};
  cl::opt<std::string> seedText_{"seed",
                                 cl::desc("Repeatable random values, in place of the system's"),
                                 cl::value_desc("S"), cl::sub(subcommand)};
  std::optional<std::uint64_t> seed_;
  cl::opt<bool> json_{"json", cl::desc("Print the result and what was counted as JSON"),
                      cl::sub(subcommand)};
};

} // namespace

std::unique_ptr<Command> makeRunCommand() {
  return std::make_unique<RunCommand>();
}

} // namespace atomc::tool
