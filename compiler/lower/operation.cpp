#include "lower/operation.h"

#include "ir/call_graph.h"
#include "ir/straight_line.h"
#include "lower/built_in_base.h"
#include "lower/lower.h"
#include "lower/operation_frame.h"
#include "lower/random_exponents.h"
#include "lower/wrapper.h"
#include "support/wording.h"

#include <llvm/ADT/STLExtras.h>

namespace atomc::lower {
namespace {

std::string stageSymbol(const OperationPlan &plan, unsigned index, const Options &options) {
  return workerSymbol(partPrefix(options.name, plan.stages[index].part),
                      "stage" + std::to_string(index + 1));
}

/// The caller's buffers, as the parameters of a function.
struct OperationBuffers {
  std::optional<ObjectId> output;
  std::vector<StageFrame::Input> inputs;

  OperationBuffers(Definition &function, const OperationPlan &plan) {
    if (!plan.outputs.empty())
      output = function.add({FormalParameter::Role::Result, "output"});
    inputs.reserve(plan.operation().inputs.size());
    for (unsigned buffer = 0; buffer < plan.operation().inputs.size(); ++buffer)
      inputs.push_back(addInput(function, plan, buffer));
  }

  void pass(unsigned buffer, std::vector<Argument> &arguments) const {
    arguments.push_back(pointerTo({inputs[buffer].bytes}));
    if (const std::optional<ObjectId> length = inputs[buffer].length)
      arguments.push_back(pointerTo({*length}));
  }
};

/// A function's status, in memory, where the optimiser cannot merge its tests.
class KeptStatus : public ByteStrings {
public:
  KeptStatus(Integers &arithmetic, const Options &options)
      : ByteStrings(arithmetic, options), options_(options) {}

  /// After the function has all its parameters.
  void start(const Integer &value) {
    status_ = {builder.addScalar("status", options_.statusBits())};
    setStatus(value);
  }

  Integer status() { return integers.fromWord(builder.load(status_), FirstFailure::bounds, true); }
  void setStatus(const Integer &value) {
    builder.store(status_, builder.barrier(integers.toWord(value, options_.statusBits())));
  }

  void failIf(const Integer &condition) {
    FirstFailure first(integers);
    first.add(status());
    first.add(Status::CheckFailed, condition);
    setStatus(first.value());
  }

  Word declassify(const Integer &condition) {
    // The mask tells the audit that one bit is revealed.
    const Word bit = builder.binary(Op::And, builder.resize(condition.word, 8), 1);
    const Word test = builder.binary(Op::Multiply, bit, static_cast<std::uint64_t>(Test::Other));
    return builder.call(declassifySymbol(options_), {{Argument::Kind::Word, {}, test, true}}, 8);
  }

  void withholdIf(const Integer &failure, ObjectId output, unsigned bytes) {
    builder.comment("Nothing else writes the result after its tests");
    const auto withhold = [&] {
      builder.callRuntime("zeroize", {pointerTo({output}), size(bytes)});
      failIf(integers.constant(1));
    };
    builder.branch(declassify(integers.isNonZero(failure)), withhold, [] {});
  }

protected:
  const Options &options_;
  Address status_;
};

/// Calls the stages in order, and stops at the first whose status is not 0. Statuses are public.
///
/// No one skipped branch gives the status 0 without the result: the status is that of every stage
/// that has run, and an error too unless the last has.
class OperationWorker : KeptStatus {
public:
  OperationWorker(Definition &function, const OperationPlan &plan, const Options &options)
      : KeptStatus(function.integers(), options), plan_(plan), buffers_(function, plan),
        source_(ir::takesGenerator(plan.schedule) ? std::optional(function.addSource())
                                                  : std::nullopt),
        slots_(builder.add({.name = "slots", .bits = 8, .count = std::max(plan.slotBytes, 1U)})) {}

  Integer run(const std::set<unsigned> &infallible) {
    const Address unfinished{builder.addScalar("unfinished", options_.machine.wordBits)};
    start(integers.constant(0));
    builder.store(unfinished, integers.constant(1).word);
    builder.loop([&] {
      const auto runStages = [&](unsigned from, std::size_t to) {
        for (unsigned index = from; index < to; ++index)
          if (const Integer own = callStage(index); !infallible.contains(index))
            stopUnlessOk(own);
      };
      runStages(0, plan_.firstRelease);
      writeOutput();
      runStages(plan_.firstRelease, plan_.stages.size());
      builder.store(unfinished, integers.constant(0).word);
      builder.exitUnless(constantWord(8, 0));
    });
    failIf(integers.fromWord(builder.barrier(builder.load(unfinished)), {0, 1}, true));

    if (buffers_.output)
      withholdIf(status(), *buffers_.output, plan_.bytesOf(plan_.operation().output));
    return status();
  }

private:
  void stopUnlessOk(const Integer &own) {
    const Word word = integers.toWord(own, options_.statusBits());
    builder.store(status_, builder.barrier(builder.binary(Op::Or, builder.load(status_), word)));
    builder.exitUnless(declassify(integers.invert(integers.isNonZero(status()))));
  }

  Integer callStage(unsigned index) {
    const OperationStage &stage = plan_.stages[index];
    std::vector<Argument> arguments;
    if (stage.setup) {
      const auto [context, isNew] = contexts_.try_emplace(*stage.setup);
      if (isNew)
        context->second =
            builder.add({.name = "ctx", .cell = Object::Cell::Context, .part = stage.part});
      arguments.push_back(pointerTo({context->second}));
    }
    arguments.push_back(pointerTo({slots_}));
    for (const unsigned buffer : buffersOf(plan_, stage))
      buffers_.pass(buffer, arguments);
    if (index >= plan_.firstRelease)
      arguments.push_back(pointerTo({buffers_.output.value()}));
    if (source_)
      arguments.push_back(pointerTo({*source_}));
    const Word own = builder.call(stageSymbol(plan_, index, options_), std::move(arguments),
                                  options_.statusBits());

    // The next value in such a slot would show this one in its distance.
    for (const TaskId id : stage.spent)
      if (const Task &task = plan_.tasks[id]; plan_.protects && plan_.sources[task.node].key)
        builder.callRuntime("zeroize", {pointerTo({slots_, task.slot.value()}), size(task.bytes)});
    return integers.fromWord(builder.barrier(own), FirstFailure::bounds, true);
  }

  /// No input is read from here on, so the result may overlap any.
  void writeOutput() {
    for (const TaskId id : plan_.outputs)
      if (const Task &task = plan_.tasks[id]; task.flagged) {
        FirstFailure own(integers);
        own.add(Status::Infinity, loadCondition({slots_, task.slot.value() + task.bytes - 1}));
        stopUnlessOk(own.value());
      }
    unsigned offset = 0;
    for (const auto &[id, field] : llvm::zip(plan_.outputs, plan_.operation().output.fields)) {
      copy({buffers_.output.value(), offset}, {slots_, plan_.tasks[id].slot.value()},
           plan_.bytesOf(field), field.encoding == ir::Field::Encoding::LittleEndian);
      offset += plan_.bytesOf(field);
    }
  }

  const OperationPlan &plan_;
  OperationBuffers buffers_;
  std::optional<ObjectId> source_;
  ObjectId slots_;
  /// By their Setup.
  std::map<TaskId, ObjectId> contexts_;
};

Options optionsOfCall(const OperationPlan &plan, ir::VariableId call, const Options &ofPart) {
  const ir::Schedule &callee = ir::calleeOf(plan.schedule, call);
  Options own = optionsOfCallee(callee, plan.sizes.callLengths[call], ofPart);
  own.fixedBase = plan.hasFixedBase(call);
  // An attacker may know the base, so fresh forms come from the generator unless nothing blinds.
  own.randomized |= ir::isRandomized(callee) || (own.machine.usesCodes() && plan.blinds());
  if (own.randomized && !ir::takesGenerator(plan.schedule))
    throw Error(plan.schedule.valueOf(call).where,
                "this call needs random values, and " + quote(plan.schedule.name) +
                    " takes no generator",
                "leave out --randomize-coordinates");
  return own;
}

} // namespace

void OperationLowering::defineStage(Program &program, unsigned index, const Options &options) {
  const OperationStage &stage = plan_.stages[index];
  const Task &first = plan_.tasks[stage.tasks.front()];
  std::optional<Options> ofWorker;
  std::string worker;
  if (first.kind == Task::Kind::Call) {
    ofWorker = optionsOfCall(plan_, first.node, options);
    if (ofWorker->fixedBase)
      options.builtIn->mayGiveUp = mayGiveUpAtExceptions(plan_);
    worker =
        calleeSymbol(partPrefix(options.name, stage.part), plan_.schedule.valueOf(first.node).index,
                     ofWorker->exponentBits, ofWorker->fixedBase);
    if (std::ranges::count(program.functions, worker, &Function::symbol) == 0)
      lower::defineWorker(program, ir::calleeOf(plan_.schedule, first.node), *ofWorker, worker,
                          Caller::Wrapper);
  }

  Definition function(program, options, stageSymbol(plan_, index, options), false);
  StageFrame frame(function, plan_, index, options);
  if (ofWorker)
    lowerCallStage(frame, worker, *ofWorker);
  else if (stage.part == 0)
    lowerScalarStage(frame);
  else
    lowerElementStage(frame);
  if (frame.status.value().word.is(0))
    infallible_.insert(index);
  function.finish(frame.status.value());
}

void OperationLowering::defineWorker(Program &program, const Options &options) const {
  Definition function(program, options, workerSymbol(options.name), false);
  function.finish(OperationWorker(function, plan_, options).run(infallible_));
}

/// The function passes its parameters on to its worker, and then wipes the stack of all parts.
void OperationLowering::defineEntryPoints(Program &program, const Options &options) const {
  using enum FormalParameter::Role;
  Definition function(program, options, options.name, true);
  Builder &builder = function.builder();
  const OperationBuffers buffers(function, plan_);
  std::vector<Argument> arguments;
  if (buffers.output)
    arguments.push_back(pointerTo({*buffers.output}));
  for (unsigned buffer = 0; buffer < buffers.inputs.size(); ++buffer)
    buffers.pass(buffer, arguments);
  if (ir::takesGenerator(plan_.schedule)) {
    const Argument generator = pointerTo({function.add({Generator, "random"})});
    const Argument state = pointerTo({function.add({State, "state"})});
    arguments.push_back(
        pointerTo({builder.add({.name = "source", .cell = Object::Cell::RandomSource})}));
    builder.callRuntime("random_open", {arguments.back(), generator, state});
  }
  const std::optional<Argument> source =
      ir::takesGenerator(plan_.schedule) ? std::optional(arguments.back()) : std::nullopt;
  Word status =
      builder.call(workerSymbol(options.name), std::move(arguments), options.statusBits());

  // A fault in the worker's copy of the pointer sends the result and its tests to another place
  // alike. So the tests that read only the result run again here, on the caller's own pointer.
  Integers &integers = function.integers();
  for (unsigned index = plan_.firstRelease; index < plan_.stages.size(); ++index) {
    std::vector again{pointerTo({builder.add({.name = "no_slots", .bits = 8, .count = 1})}),
                      pointerTo({buffers.output.value()})};
    if (source)
      again.push_back(*source);
    const Word own =
        builder.call(stageSymbol(plan_, index, options), std::move(again), options.statusBits());
    // The outcome reaches the status only through the declared branch, so the status stays public.
    KeptStatus kept(integers, options);
    kept.start(integers.fromWord(status, FirstFailure::bounds, true));
    kept.withholdIf(integers.fromWord(own, FirstFailure::bounds, true), *buffers.output,
                    plan_.bytesOf(plan_.operation().output));
    status = integers.toWord(kept.status(), options.statusBits());
  }
  builder.callRuntime("wipe_stack", {});
  builder.returnWord(status);
  function.finish();
  program.entryPoints.push_back({options.name, signature_, workerSymbol(options.name)});

  Definition wipe(program, options, options.name + "_wipe", true);
  wipe.builder().callRuntime("zeroize", {pointerTo({wipe.add({State, "object"})}),
                                         pointerTo({wipe.add({Length, "bytes"})})});
  wipe.finish();
}

Program OperationLowering::lowerPart(unsigned part, const Options &options) {
  Program program;
  for (unsigned index = 0; index < plan_.stages.size(); ++index)
    if (plan_.stages[index].part == part)
      defineStage(program, index, options);
  if (part == 0) {
    defineWorker(program, options);
    defineEntryPoints(program, options);
  }
  for (Function &function : program.functions)
    function.part = part;
  return program;
}

} // namespace atomc::lower
