#include "lower/lower.h"

#include "lower/prune.h"
#include "lower/worker.h"

namespace atomc::lower {
namespace {

/// Builds one function of the program.
class Definition {
public:
  Definition(Program &program, const Options &options, const std::string &suffix, bool exported)
      : program_(program), options_(options),
        function_{.symbol = options.name + suffix, .exported = exported},
        builder_(function_, options.machine), integers_(builder_) {}

  Builder &builder() { return builder_; }
  Integers &integers() { return integers_; }

  ObjectId addBytes(const char *name, bool readOnly = true) {
    return builder_.add(
        {.name = name, .storage = Object::Storage::Parameter, .bits = 8, .readOnly = readOnly});
  }

  ObjectId addContext(Object::Storage storage, bool readOnly = false) {
    return builder_.add(
        {.name = "ctx", .storage = storage, .cell = Object::Cell::Context, .readOnly = readOnly});
  }

  /// The parameters of NAME_exp, or without the context the first three of NAME.
  WorkerParameters addWorkerParameters(bool withContext) {
    WorkerParameters parameters;
    if (withContext)
      parameters.context = addContext(Object::Storage::Parameter, true);
    parameters.result = addBytes("result", false);
    parameters.base = addBytes("base");
    parameters.exponent = addBytes("exponent");
    return parameters;
  }

  /// No narrower than an `int` need be, so that nothing is left to compute after the wipe.
  unsigned statusBits() const { return std::max(options_.machine.wordBits, 16U); }

  Word callWorker(const WorkerParameters &parameters) {
    return builder_.call(program_.functions.front().symbol,
                         {pointerTo({parameters.context}), pointerTo({parameters.result}),
                          pointerTo({parameters.base}), pointerTo({parameters.exponent})},
                         statusBits());
  }

  void zeroize(ObjectId context) {
    builder_.callRuntime("zeroize",
                         {pointerTo({context}), {Argument::Kind::ContextSize, {context}}});
  }

  void wipeAndReturn(Word status) {
    builder_.callRuntime("wipe_stack", {});
    builder_.returnWord(status);
  }

  void finish() {
    prune(function_);
    program_.functions.push_back(std::move(function_));
  }

private:
  Program &program_;
  const Options &options_;
  Function function_;
  Builder builder_;
  Integers integers_;
};

void defineWorker(Program &program, const ir::Schedule &schedule, const Options &options) {
  Definition worker(program, options, "_run_schedule", false);
  const WorkerParameters parameters = worker.addWorkerParameters(true);
  const Integer status = lowerWorker(worker.integers(), schedule, options, parameters);
  worker.builder().returnWord(worker.integers().toWord(status, worker.statusBits()));
  worker.finish();
}

void defineOneStep(Program &program, const Options &options) {
  Definition function(program, options, "", true);
  WorkerParameters parameters = function.addWorkerParameters(false);
  std::vector<Argument> setupArguments;
  if (!options.fixedModulus)
    setupArguments.push_back(pointerTo({function.addBytes("modulus")}));
  parameters.context = function.addContext(Object::Storage::Frame);
  setupArguments.insert(setupArguments.begin(), pointerTo({parameters.context}));

  function.builder().callRuntime(options.fixedModulus ? "setup_fixed" : "setup", setupArguments);
  const Word status = function.callWorker(parameters);
  if (!options.fixedModulus)
    function.zeroize(parameters.context);
  function.wipeAndReturn(status);
  function.finish();
}

void defineTwoSteps(Program &program, const Options &options) {
  Definition init(program, options, "_init", true);
  const ObjectId context = init.addContext(Object::Storage::Parameter);
  const ObjectId modulus = init.addBytes("modulus");
  init.builder().callRuntime("setup", {pointerTo({context}), pointerTo({modulus})});
  Integers &integers = init.integers();
  const Integer status = checkContext(integers, context, integers.constant(0));
  init.wipeAndReturn(init.builder().barrier(integers.toWord(status, init.statusBits())));
  init.finish();

  Definition exp(program, options, "_exp", true);
  exp.wipeAndReturn(exp.callWorker(exp.addWorkerParameters(true)));
  exp.finish();

  Definition wipe(program, options, "_wipe", true);
  wipe.zeroize(wipe.addContext(Object::Storage::Parameter));
  wipe.finish();
}

void noteHelpers(Program &program, const Options &options) {
  const auto note = [&](const Address &address) {
    if (address.located)
      program.locate = options.name + "_locate";
  };
  forEachStep(program.functions.front().steps, [&](const Step &step) {
    if (step.op == Op::Call)
      program.declassify = declassifySymbol(options);
    if (step.address)
      note(*step.address);
    for (const Argument &argument : step.arguments)
      note(argument.address);
  });
}

} // namespace

Program lowerSchedule(const ir::Schedule &schedule, const Options &options) {
  Program program;
  defineWorker(program, schedule, options);
  noteHelpers(program, options);
  defineOneStep(program, options);
  if (!options.fixedModulus)
    defineTwoSteps(program, options);
  return program;
}

std::set<std::string> runtimeCallsOf(const Program &program) {
  std::set<std::string> calls;
  for (const Function &function : program.functions)
    forEachStep(function.steps, [&](const Step &step) {
      if (step.op == Op::CallRuntime)
        calls.insert(step.text);
    });
  return calls;
}

} // namespace atomc::lower
