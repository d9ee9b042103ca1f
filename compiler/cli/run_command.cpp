#include "cli/command.h"

#include "arithmetic/points/pairing.h"
#include "cli/operands.h"
#include "cli/operation_inputs.h"
#include "driver/execute.h"
#include "ir/requirements.h"
#include "run/loader.h"
#include "support/number.h"
#include "support/wording.h"

#include <llvm/Support/JSON.h>

namespace atomc::cli {
namespace {

std::string resultText(const run::Execution &execution, const emit::Settings &settings) {
  if (!settings.curve)
    return toHex(execution.result);
  return driver::isInfinity(execution) ? toText(curves::Point::infinity())
                                       : settings.curve->resultText(execution.result);
}

std::string toJson(const std::string &result, const run::Execution &execution,
                   const emit::Settings &settings) {
  const target::Target &target = *settings.target;
  std::string text;
  llvm::raw_string_ostream stream(text);
  llvm::json::OStream json(stream);
  json.object([&] {
    json.attribute("result", result);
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
    driver::Job job = driver::openRun(options_.read(file_));
    const emit::Settings &settings = job.settings;
    const std::optional<std::uint64_t> seed = seed_.naturalOf(64);
    if (job.schedule.isOperation())
      return runOperation(job, seed);
    checkBaseOptions(settings.curve.get(), modulus_, base_, point_);
    const ParameterValues parameters(parameters_, order_, settings);
    run::Loader loader(compilerFlags(*settings.target));
    if (batch_.given())
      return runBatch(job, loader, parameters, seed);
    run::Operands operands = readOperands(job.schedule, settings.curve.get());
    operands.parameters = parameters.complete();
    operands.seed = seed;
    llvm::outs() << lineOf(driver::runOnce(job, loader, operands), settings) << '\n';
    return ExitStatus::Done;
  }

private:
  std::vector<std::string> compilerFlags(const target::Target &target) const {
    if (!limbBits_.given())
      return {};
    if (!target.portable)
      throw Error("the limbs of '" + target.name + "' have a fixed size",
                  "--limb-bits needs --target portable");
    if (!llvm::is_contained({"8", "16", "32", "64"}, limbBits_.getValue()))
      throw Error("--limb-bits must be 8, 16, 32 or 64", "leave it out for the default");
    return {"-DATOMC_LIMB_BITS=" + limbBits_};
  }

  mpz_class readOperand(const Text &option) const {
    if (!option.given())
      throw Error(option.spelled() + " is missing",
                  "give --modulus, --base and --exponent; --curve and --exponent; or else --batch");
    return *option.natural(radixAmong({base_, exponent_, modulus_}));
  }

  run::Operands readOperands(const ir::Schedule &schedule, const arithmetic::Pairing *curve) const {
    const auto exponent = [&] {
      const std::optional<mpz_class> required = ir::requiredExponent(schedule);
      return required && !exponent_.given() ? *required : readOperand(exponent_);
    };
    if (curve)
      return {readPoint(point_, *curve), exponent()};
    return {readOperand(base_), exponent(), readOperand(modulus_)};
  }

  std::string lineOf(const run::Execution &execution, const emit::Settings &settings) const {
    const std::string result = resultText(execution, settings);
    return json_ ? toJson(result, execution, settings) : result;
  }

  ExitStatus runOperation(driver::Job &job, std::optional<std::uint64_t> seed) const {
    for (const auto *option : {&base_, &point_, &exponent_, &modulus_, &order_})
      if (option->given())
        throw Error(quote(job.schedule.name) + " is an operation, and takes no " +
                        option->spelled(),
                    "give each of its inputs as --param NAME=VALUE");
    const driver::OperationCalls calls(job);
    const driver::OperationCalls::Texts given = readInputOptions(parameters_);
    const std::vector<OperationRow> rows = batch_.given()
                                               ? readOperationRows(batch_, calls, given)
                                               : std::vector<OperationRow>{calls.read(given)};
    run::Loader loader(compilerFlags(*job.settings.target));
    driver::admit(job);
    const auto code = loader.load(emit::makePackage(job.schedule, job.settings));
    const auto lineFor = [&](const eval::OperationInputs &inputs) {
      const run::Execution execution = code->run(calls.operandsOf(inputs, seed));
      calls.requireSuccess(execution, inputs);
      const std::string result = calls.resultText(execution);
      return json_ ? toJson(result, execution, job.settings) : result;
    };
    if (!batch_.given()) {
      llvm::outs() << lineFor(std::get<eval::OperationInputs>(rows.front())) << '\n';
      return ExitStatus::Done;
    }

    BatchOutput output(rows.size(), json_);
    for (const auto &[line, row] : llvm::enumerate(rows))
      try {
        if (const Error *problem = std::get_if<Error>(&row))
          output.fail(line, withHint(*problem), problem->status());
        else
          output.set(line, lineFor(std::get<eval::OperationInputs>(row)));
      } catch (const Error &error) {
        output.fail(line, headlineOf(error), error.status());
      }
    return output.status();
  }

  ExitStatus runBatch(driver::Job &job, run::Loader &loader, const ParameterValues &parameters,
                      std::optional<std::uint64_t> seed) const {
    const arithmetic::Pairing *curve = job.settings.curve.get();
    for (const auto *option : {&base_, &point_, &exponent_, &modulus_})
      if (option->given())
        throw Error("--batch and " + option->spelled() + " exclude each other",
                    std::string("each line of the batch holds ") + lineFormat(curve));
    std::vector<Vector> vectors = readVectors(batch_, curve, parameters.missing());
    BatchOutput output(vectors.size(), json_);
    const auto operandsOf = [&](std::size_t line) -> const run::Operands * {
      Vector &vector = vectors[line];
      if (vector.problem) {
        output.fail(line, *vector.problem, vector.status);
        return nullptr;
      }
      vector.operands.parameters = parameters.complete(vector.further);
      vector.operands.seed = seed;
      return &vector.operands;
    };
    driver::runBatch(
        job, loader, vectors.size(), operandsOf,
        [&](std::size_t line, const run::Execution &done) {
          output.set(line, lineOf(done, job.settings));
        },
        [&](std::size_t line, const Error &error) {
          output.fail(line, headlineOf(error), error.status());
        });
    return output.status();
  }

  cl::opt<std::string> file_{cl::Positional, cl::desc("FILE"), cl::sub(subcommand)};
  RequestOptions options_{subcommand, request::Run};
  List parameters_{subcommand, "param", "NAME=VALUE",
                   "An operation's input, or a further base, exponent or parameter", false};
  Text order_{subcommand, "order", "N", "Short for --param order=N"};
  Text modulus_{subcommand, "modulus", "N", "An odd modulus"};
  Text base_{subcommand, "base", "M", "The base"};
  Text point_{subcommand, "point", "X,Y|SEC1", "With --curve, the base; by default the generator"};
  Text exponent_{subcommand, "exponent", "D", "The exponent, unless the schedule requires one"};
  Text batch_{subcommand, "batch", "VECTORS",
              "A file of lines BASE EXPONENT MODULUS, or EXPONENT X Y"};
  Text limbBits_{subcommand, "limb-bits", "8|16|32|64", "The limb size of the portable target"};
  Text seed_{subcommand, "seed", "S", "Repeatable random values, in place of the system's"};
  Switch json_{subcommand, "json", "", "Print the result and what was counted as JSON"};
};

} // namespace

std::unique_ptr<Command> makeRunCommand() {
  return std::make_unique<RunCommand>();
}

} // namespace atomc::cli
