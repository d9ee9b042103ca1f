#include "lower/definition.h"

#include "eval/valid_exponent.h"
#include "ir/residue_functions.h"
#include "lower/balance.h"
#include "lower/built_in_base.h"
#include "lower/lazy_sums.h"
#include "lower/prune.h"
#include "lower/table_sums.h"

#include <llvm/ADT/STLExtras.h>

namespace atomc::lower {
namespace {

/// The options for what is left of a schedule whose base is built in.
Options withPlan(const ir::Schedule &schedule, const Options &options) {
  Options own = options;
  own.plan = &options.builtIn->plan(schedule, options.exponentBits);
  const auto marked = own.plan->loops.find(options.markedLoop);
  own.markedLoop = marked != own.plan->loops.end() ? marked->second : nullptr;
  // What is proved of a schedule is asked of its source.
  own.queueSize = [&](const ir::Schedule &, ir::QueueId queue, unsigned k) {
    return options.queueSize(schedule, queue, k);
  };
  own.bigBound = [&](const ir::Schedule &, unsigned k) { return options.bigBound(schedule, k); };
  return own;
}

} // namespace

ObjectId Definition::add(const FormalParameter &formal) {
  using enum FormalParameter::Role;
  static const std::map<FormalParameter::Role, Object::Cell> cells{
      {NewContext, Object::Cell::Context},  {Context, Object::Cell::Context},
      {Length, Object::Cell::Length},       {Lane, Object::Cell::Lane},
      {Generator, Object::Cell::Generator}, {State, Object::Cell::GeneratorState}};
  const bool isBytes = !cells.contains(formal.role);
  return builder_.add({.name = formal.name,
                       .storage = Object::Storage::Parameter,
                       .cell = isBytes ? Object::Cell::Word : cells.at(formal.role),
                       .bits = isBytes ? 8U : 0U,
                       .readOnly = isBytes ? formal.role != Result : formal.role == Context});
}

ObjectId Definition::addSource() {
  return builder_.add({"source", Object::Storage::Parameter, Object::Cell::RandomSource});
}

WorkerParameters Definition::addWorkerParameters(const ir::Schedule &function) {
  using Role = FormalParameter::Role;
  WorkerParameters parameters;
  const Signature signature = signatureOf(function, options_, true);
  parameters.context = add(signature[0]);
  parameters.result = add(signature[1]);
  const bool isPower = ir::computesPowers(function);
  std::size_t next = 2;
  if (isPower && !options_.fixedBase)
    parameters.base = add(signature[next++]);
  if (isPower)
    parameters.exponent = add(signature[next++]);
  for (const FormalParameter &formal : llvm::drop_begin(signature, next))
    if (formal.role == Role::Lane)
      parameters.lane = add(formal);
    else if (formal.role == Role::State)
      parameters.randomSource = addSource();
    else if (formal.role != Role::Generator)
      parameters.further.push_back(add(formal));
  return parameters;
}

void Definition::zeroize(const Argument &object) {
  builder_.callRuntime("zeroize", {object, {Argument::Kind::ObjectSize, object.address}});
}

void Definition::finish(const Integer &status, Caller caller) {
  builder_.returnWord(integers_.toWord(status, options_.statusBits()));
  finish(caller);
}

void Definition::finish(Caller caller) {
  prune(function_);
  makeSumsLazy(function_, options_.headroom);
  if (options_.machine.usesCodes()) {
    hoistTableSums(function_);
    balance(function_, options_.machine, program_.circuits);
    prune(function_);
    if (caller == Caller::Wrapper)
      clearCodesOnReturn();
  }
  program_.functions.push_back(std::move(function_));
}

/// A wrapper's next call would write its own frame over these codes, and the distance would show
/// them.
void Definition::clearCodesOnReturn() {
  Step last = std::move(function_.steps.back());
  function_.steps.pop_back();
  for (ObjectId id = 0; id < function_.objects.size(); ++id) {
    const Object &object = function_.objects[id];
    const bool mayHoldCodes = object.cell == Object::Cell::Word ||
                              (object.cell == Object::Cell::Element && options_.pointElements);
    if (object.used && object.storage == Object::Storage::Frame && mayHoldCodes && !object.below)
      zeroize(pointerTo({id}));
  }
  function_.steps.push_back(std::move(last));
}

Options optionsOfCallee(const ir::Schedule &callee, unsigned exponentBits, Options options) {
  options.exponentBits = exponentBits;
  options.parameters = furtherParametersOf(callee, exponentBits);
  options.validExponent = eval::findValidExponent(callee, exponentBits).value();
  return options;
}

void defineWorker(Program &program, const ir::Schedule &schedule, const Options &options,
                  const std::string &symbol, Caller caller) {
  if (options.fixedBase && !options.plan) {
    const Options own = withPlan(schedule, options);
    return defineWorker(program, own.plan->schedule, own, symbol, caller);
  }
  Definition worker(program, options, symbol, false);
  WorkerParameters parameters = worker.addWorkerParameters(schedule);
  parameters.exponentFits = caller == Caller::Wrapper && options.machine.usesCodes();
  worker.finish(lowerWorker(worker.integers(), schedule, options, parameters), caller);
}

void nameTablesApart(Program &program) {
  for (std::size_t at = 0; at < program.functions.size(); ++at)
    for (Object &object : program.functions[at].objects)
      if (object.storage == Object::Storage::Table)
        object.name = "part" + std::to_string(at) + '_' + object.name;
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

} // namespace atomc::lower
