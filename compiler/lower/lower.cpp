#include "lower/lower.h"

#include "ir/residue_functions.h"
#include "ir/straight_line.h"
#include "lower/definition.h"
#include "lower/logarithms.h"
#include "lower/residue_functions.h"
#include "lower/wrapper.h"

#include <llvm/ADT/STLExtras.h>

#include <utility>

namespace atomc::lower {
namespace {

using ParameterRole = FormalParameter::Role;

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
  own.twoLanes = own.pairsProducts = own.fixedBase = false;
  own.field = Field::None;
  // Only kernels take a secret address.
  own.memory = Memory::Masked;
  Definition test(program, own, symbol, false);
  const WorkerParameters parameters = test.addWorkerParameters(procedure);
  std::optional<ObjectId> seed;
  if (own.machine.usesCodes())
    seed = test.add({ParameterRole::Operand, "seed"});
  const Integer status = lowerWorker(test.integers(), forLogarithms(procedure), own, parameters);
  moveToLogarithms(test.function(), parameters, exponentBits, seed, own.machine);
  test.finish(status, Caller::Wrapper);
}

void defineWrapper(Program &program, const ir::Schedule &wrapper, const Options &options) {
  const WrapperPlan plan(wrapper, options);
  for (const auto &[call, symbol] : plan.symbols) {
    if (std::ranges::count(program.functions, symbol, &Function::symbol) > 0)
      continue;
    const ir::Schedule &callee = ir::calleeOf(wrapper, call);
    Options own = optionsOfCallee(callee, plan.sizes.callLengths[call], options);
    own.pointElements &= !callee.points;
    own.fixedBase = plan.hasFixedBase(call);
    // A procedure and its test share one plan for each queue.
    std::map<ir::QueueId, unsigned> slots;
    own.queueSize = [&](const ir::Schedule &, ir::QueueId queue, unsigned k) {
      if (!slots.contains(queue))
        slots[queue] = options.queueSize(callee, queue, k);
      return slots.at(queue);
    };
    defineWorker(program, callee, own, symbol, Caller::Wrapper);
    if (callee.points)
      moveToField(program.functions.back());
    if (ir::callsProcedure(wrapper, call))
      defineTest(program, callee, own, options.exponentBits, plan.testSymbol(call));
  }
  Definition scalars(program, options, plan.scalarsSymbol(), false);
  scalars.finish(lowerExponents(scalars.integers(), plan));
  nameTablesApart(program);

  // Its exponents and the flags of its points must be cleared too.
  Definition worker(program, options, workerSymbol(options.name), false);
  worker.finish(lowerWrapperWorker(worker.integers(), plan, worker.addWorkerParameters(wrapper)),
                Caller::Wrapper);
}

/// It passes its parameters on to its worker, and then wipes the stack. If it is given no context,
/// it sets one up in its own frame.
void defineEntryPoint(Program &program, const Options &options, EntryPoint entry) {
  Definition function(program, options, entry.symbol, true);
  Builder &builder = function.builder();
  const bool ownsContext = entry.signature.front().role == ParameterRole::Result;
  std::vector<Argument> arguments;
  std::optional<Argument> modulus;
  for (const FormalParameter &formal : entry.signature) {
    const Argument argument = pointerTo({function.add(formal)});
    if (formal.role == ParameterRole::Modulus && ownsContext) {
      modulus = argument;
    } else if (formal.role == ParameterRole::State) {
      const Argument source =
          pointerTo({builder.add({.name = "source", .cell = Object::Cell::RandomSource})});
      builder.callRuntime("random_open",
                          {source, std::exchange(arguments.back(), source), argument});
    } else {
      arguments.push_back(argument);
    }
  }
  if (ownsContext)
    arguments.insert(arguments.begin(),
                     pointerTo({builder.add({.name = "ctx", .cell = Object::Cell::Context})}));
  const Argument context = arguments.front();
  if (modulus)
    builder.callRuntime("setup", {context, *modulus});
  else if (ownsContext)
    builder.callRuntime("setup_fixed", {context});
  const Word status = builder.call(entry.worker, std::move(arguments), options.statusBits());
  if (modulus)
    function.zeroize(context);
  builder.callRuntime("wipe_stack", {});
  builder.returnWord(status);
  function.finish();
  program.entryPoints.push_back(std::move(entry));
}

void defineTwoSteps(Program &program, const ir::Schedule &schedule, const Options &options) {
  const std::string &name = options.name;
  const FormalParameter context{ParameterRole::NewContext, "ctx"};
  const FormalParameter modulus{ParameterRole::Modulus, "modulus", options.modulusBytes()};
  // The audit takes what a worker returns to be the public status, so NAME_init has one too.
  Definition setup(program, options, workerSymbol(name, "setup"), false);
  const ObjectId made = setup.add(context);
  setup.builder().callRuntime("setup", {pointerTo({made}), pointerTo({setup.add(modulus)})});
  setup.finish(checkContext(setup.integers(), made, setup.integers().constant(0)));

  defineEntryPoint(program, options,
                   {name + "_init", {context, modulus}, workerSymbol(name, "setup")});
  defineEntryPoint(program, options,
                   {name + "_exp", signatureOf(schedule, options, true), workerSymbol(name)});

  Definition wipe(program, options, name + "_wipe", true);
  wipe.zeroize(pointerTo({wipe.add(context)}));
  wipe.finish();
  program.entryPoints.push_back({name + "_wipe", {context}});
}

void defineResidueFunction(Program &program, const ir::Schedule &function, const Options &options) {
  const std::string symbol = workerSymbol(options.name, function.name);
  Definition worker(program, options, symbol, false);
  worker.finish(
      lowerResidueFunction(worker.integers(), function, worker.addWorkerParameters(function)));
  defineEntryPoint(program, options,
                   {options.name + '_' + function.name,
                    signatureOf(function, options, !options.fixedModulus), symbol});
}

void defineLaneFunctions(Program &program, const Options &options) {
  for (const std::string name : {"lane_open", "lane_serve", "lane_close"}) {
    Definition function(program, options, options.name + '_' + name, true);
    function.builder().callRuntime(name,
                                   {pointerTo({function.add({ParameterRole::Lane, "lane"})})});
    function.finish();
  }
}

} // namespace

Program lowerSchedule(const ir::Schedule &schedule, const Options &options) {
  Program program;
  if (schedule.isWrapper())
    defineWrapper(program, schedule, options);
  else
    defineWorker(program, schedule, options, workerSymbol(options.name), Caller::Other);
  noteHelpers(program, options);
  defineEntryPoint(
      program, options,
      {options.name, signatureOf(schedule, options, false), workerSymbol(options.name)});
  if (!options.fixedModulus)
    defineTwoSteps(program, schedule, options);
  for (const ir::Schedule *function : options.functions)
    defineResidueFunction(program, *function, options);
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
