#include "lower/lower.h"

#include "eval/valid_exponent.h"
#include "lower/lazy_sums.h"
#include "lower/logarithms.h"
#include "lower/prune.h"
#include "lower/residue_functions.h"
#include "lower/wrapper.h"

namespace atomc::lower {
namespace {

/// Builds one function of the program.
class Definition {
public:
  Definition(Program &program, const Options &options, const std::string &symbol, bool exported)
      : program_(program), options_(options), function_{.symbol = symbol, .exported = exported},
        builder_(function_, options.machine), integers_(builder_) {}

  Builder &builder() { return builder_; }
  Integers &integers() { return integers_; }

  ObjectId addBytes(const std::string &name, bool readOnly = true) {
    return builder_.add(
        {.name = name, .storage = Object::Storage::Parameter, .bits = 8, .readOnly = readOnly});
  }

  ObjectId addContext(Object::Storage storage, bool readOnly = false) {
    return builder_.add(
        {.name = "ctx", .storage = storage, .cell = Object::Cell::Context, .readOnly = readOnly});
  }

  ObjectId addLane() {
    return builder_.add(
        {.name = "lane", .storage = Object::Storage::Parameter, .cell = Object::Cell::Lane});
  }

  ObjectId addRandomSource() {
    Object source{.name = "source", .cell = Object::Cell::RandomSource};
    if (!function_.exported) {
      source.storage = Object::Storage::Parameter;
      return builder_.add(source);
    }
    const auto addParameter = [&](const char *name, Object::Cell cell) {
      return pointerTo(
          {builder_.add({.name = name, .storage = Object::Storage::Parameter, .cell = cell})});
    };
    const Argument generator = addParameter("random", Object::Cell::Generator);
    const Argument state = addParameter("state", Object::Cell::GeneratorState);
    const ObjectId id = builder_.add(source);
    builder_.callRuntime("random_open", {pointerTo({id}), generator, state});
    return id;
  }

  /// The parameters of NAME_exp; or those of NAME, and a context on its stack.
  WorkerParameters addWorkerParameters(bool takesContext) {
    WorkerParameters parameters;
    if (takesContext)
      parameters.context = addContext(Object::Storage::Parameter, true);
    parameters.result = addBytes("result", false);
    parameters.base = addBytes("base");
    parameters.exponent = addBytes("exponent");
    if (!takesContext && !options_.fixedModulus)
      parameters.modulus = addBytes("modulus");
    for (const Parameter &further : options_.parameters)
      if (!further.value)
        parameters.further.push_back(addBytes(further.identifier()));
    if (options_.twoLanes)
      parameters.lane = addLane();
    if (options_.randomized)
      parameters.randomSource = addRandomSource();
    if (!takesContext)
      parameters.context = addContext(Object::Storage::Frame);
    return parameters;
  }

  unsigned statusBits() const { return options_.statusBits(); }

  Word callWorker(const WorkerParameters &parameters) {
    std::vector<Argument> arguments{pointerTo({parameters.context}), pointerTo({parameters.result}),
                                    pointerTo({parameters.base}), pointerTo({parameters.exponent})};
    for (const ObjectId further : parameters.further)
      arguments.push_back(pointerTo({further}));
    if (parameters.lane)
      arguments.push_back(pointerTo({*parameters.lane}));
    if (parameters.randomSource)
      arguments.push_back(pointerTo({*parameters.randomSource}));
    return builder_.call(workerSymbol(options_.name), std::move(arguments), statusBits());
  }

  void zeroize(ObjectId context) {
    builder_.callRuntime("zeroize",
                         {pointerTo({context}), {Argument::Kind::ContextSize, {context}}});
  }

  void wipeAndReturn(Word status) {
    builder_.callRuntime("wipe_stack", {});
    builder_.returnWord(status);
  }

  void finish(const Integer &status) {
    builder_.returnWord(integers_.toWord(status, statusBits()));
    finish();
  }

  void finish() {
    prune(function_);
    makeSumsLazy(function_, options_.headroom);
    program_.functions.push_back(std::move(function_));
  }

private:
  Program &program_;
  const Options &options_;
  Function function_;
  Builder builder_;
  Integers integers_;
};

void defineWorker(Program &program, const ir::Schedule &schedule, const Options &options,
                  const std::string &symbol) {
  Definition worker(program, options, symbol, false);
  worker.finish(
      lowerWorker(worker.integers(), schedule, options, worker.addWorkerParameters(true)));
}

/// Among functions whose elements are points, makes one work on the field below them.
void moveToField(Steps &steps) {
  for (Step &step : steps) {
    if (step.op == Op::CallRuntime)
      step.text = arithmetic::belowPrefix + step.text;
    moveToField(step.body);
    moveToField(step.otherwise);
  }
}

void moveToField(Function &function) {
  for (Object &object : function.objects)
    object.below = true;
  moveToField(function.steps);
}

/// `own` are the options of the procedure's worker.
void defineTest(Program &program, const ir::Schedule &procedure, Options own, unsigned exponentBits,
                const std::string &symbol) {
  own.pointElements = own.randomCoordinates = own.randomized = false;
  own.twoLanes = own.pairsProducts = false;
  own.field = Field::None;
  // Only kernels take a secret address.
  own.memory = Memory::Masked;
  Definition test(program, own, symbol, false);
  const WorkerParameters parameters = test.addWorkerParameters(true);
  test.finish(lowerWorker(test.integers(), forLogarithms(procedure), own, parameters));
  moveToLogarithms(program.functions.back(), parameters, exponentBits, own.machine);
}

void defineWrapper(Program &program, const ir::Wrapper &wrapper, const Options &options) {
  const WrapperPlan plan(wrapper, options);
  for (const auto &[call, symbol] : plan.symbols) {
    if (std::ranges::count(program.functions, symbol, &Function::symbol) > 0)
      continue;
    const ir::Schedule &callee = wrapper.calleeOf(call);
    Options own = options;
    own.parameters.clear();
    own.exponentBits = plan.sizes.callLengths[call];
    own.validExponent = eval::findValidExponent(callee, own.exponentBits).value();
    own.pointElements &= !callee.points;
    // A procedure and its test share one plan for each queue.
    std::map<ir::QueueId, unsigned> slots;
    own.queueSize = [&](const ir::Schedule &, ir::QueueId queue, unsigned k) {
      if (!slots.contains(queue))
        slots[queue] = options.queueSize(callee, queue, k);
      return slots.at(queue);
    };
    defineWorker(program, callee, own, symbol);
    if (callee.points)
      moveToField(program.functions.back());
    if (wrapper.callsProcedure(call))
      defineTest(program, callee, own, options.exponentBits, plan.testSymbol(call));
  }
  Definition scalars(program, options, plan.scalarsSymbol(), false);
  scalars.finish(lowerExponents(scalars.integers(), plan));
  // Tables are outside the functions in C, so their names must differ.
  for (std::size_t at = 0; at < program.functions.size(); ++at)
    for (Object &object : program.functions[at].objects)
      if (object.storage == Object::Storage::Table)
        object.name = "part" + std::to_string(at) + '_' + object.name;

  Definition worker(program, options, workerSymbol(options.name), false);
  worker.finish(lowerWrapperWorker(worker.integers(), plan, worker.addWorkerParameters(true)));
}

void defineOneStep(Program &program, const Options &options) {
  Definition function(program, options, options.name, true);
  const WorkerParameters parameters = function.addWorkerParameters(false);
  const Argument context = pointerTo({parameters.context});
  if (parameters.modulus)
    function.builder().callRuntime("setup", {context, pointerTo({*parameters.modulus})});
  else
    function.builder().callRuntime("setup_fixed", {context});
  const Word status = function.callWorker(parameters);
  if (parameters.modulus)
    function.zeroize(parameters.context);
  function.wipeAndReturn(status);
  function.finish();
}

/// The audit takes what a worker returns to be the public status, so NAME_init has one too.
void defineInit(Program &program, const Options &options) {
  const auto addParameters = [](Definition &function) {
    return std::vector{pointerTo({function.addContext(Object::Storage::Parameter)}),
                       pointerTo({function.addBytes("modulus")})};
  };
  Definition worker(program, options, options.name + "_run_setup", false);
  const std::vector<Argument> arguments = addParameters(worker);
  worker.builder().callRuntime("setup", arguments);
  Integers &integers = worker.integers();
  worker.finish(checkContext(integers, arguments[0].address.object, integers.constant(0)));

  Definition init(program, options, options.name + "_init", true);
  init.wipeAndReturn(
      init.builder().call(program.functions.back().symbol, addParameters(init), init.statusBits()));
  init.finish();
}

void defineTwoSteps(Program &program, const Options &options) {
  defineInit(program, options);

  Definition exp(program, options, options.name + "_exp", true);
  exp.wipeAndReturn(exp.callWorker(exp.addWorkerParameters(true)));
  exp.finish();

  Definition wipe(program, options, options.name + "_wipe", true);
  wipe.zeroize(wipe.addContext(Object::Storage::Parameter));
  wipe.finish();
}

ResidueParameters addResidueParameters(Definition &definition, const ResidueFunction &function,
                                       bool takesContext) {
  ResidueParameters parameters;
  if (takesContext)
    parameters.context = definition.addContext(Object::Storage::Parameter, true);
  parameters.result = definition.addBytes("result", false);
  for (const char *operand : function.operands)
    parameters.operands.push_back(definition.addBytes(operand));
  if (function.kind == ResidueFunction::Kind::Reduce)
    parameters.length = definition.builder().add(
        {.name = "length", .storage = Object::Storage::Parameter, .cell = Object::Cell::Length});
  if (!takesContext)
    parameters.context = definition.addContext(Object::Storage::Frame);
  return parameters;
}

void defineResidueFunction(Program &program, const Options &options,
                           const ResidueFunction &function) {
  Definition worker(program, options, residueWorkerSymbol(options.name, function), false);
  worker.finish(lowerResidueFunction(worker.integers(), function,
                                     addResidueParameters(worker, function, true)));

  Definition entry(program, options, options.name + '_' + function.name, true);
  const ResidueParameters parameters = addResidueParameters(entry, function, !options.fixedModulus);
  std::vector arguments{pointerTo({parameters.context}), pointerTo({parameters.result})};
  for (const ObjectId operand : parameters.operands)
    arguments.push_back(pointerTo({operand}));
  if (parameters.length)
    arguments.push_back(pointerTo({*parameters.length}));
  if (options.fixedModulus)
    entry.builder().callRuntime("setup_fixed", {arguments.front()});
  entry.wipeAndReturn(entry.builder().call(residueWorkerSymbol(options.name, function), arguments,
                                           entry.statusBits()));
  entry.finish();
}

void defineLaneFunctions(Program &program, const Options &options) {
  for (const std::string name : {"lane_open", "lane_serve", "lane_close"}) {
    Definition function(program, options, options.name + '_' + name, true);
    function.builder().callRuntime(name, {pointerTo({function.addLane()})});
    function.finish();
  }
}

void noteHelpers(Program &program, const Options &options) {
  const auto note = [&](const Address &address) {
    if (address.located)
      program.locate = options.name + "_locate";
  };
  for (const Function &function : program.functions)
    forEachStep(function.steps, [&](const Step &step) {
      if (step.op == Op::Call && step.text == declassifySymbol(options))
        program.declassify = declassifySymbol(options);
      if (step.address)
        note(*step.address);
      for (const Argument &argument : step.arguments) {
        note(argument.address);
        program.declassifiesSecrets |= argument.secret;
      }
    });
}

} // namespace

Program lowerSchedule(const ir::Schedule &schedule, const Options &options) {
  Program program;
  if (schedule.wrapper)
    defineWrapper(program, *schedule.wrapper, options);
  else
    defineWorker(program, schedule, options, workerSymbol(options.name));
  noteHelpers(program, options);
  defineOneStep(program, options);
  if (!options.fixedModulus)
    defineTwoSteps(program, options);
  for (const ResidueFunction *function : options.functions)
    defineResidueFunction(program, options, *function);
  if (options.twoLanes)
    defineLaneFunctions(program, options);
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
