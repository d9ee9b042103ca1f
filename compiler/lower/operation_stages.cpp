// The part, the stage and the slot of each task of an operation.

#include "lower/operation_plan.h"

#include "ir/call_graph.h"
#include "ir/straight_line.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <tuple>

namespace atomc::lower {

/// Codes and fresh forms hide an exponent, and their arithmetic also blinds its GCDs.
bool OperationPlan::needsProtection(const Task &task) const {
  const ir::Expr &node = schedule.valueOf(task.node);
  if (!protects || !node.isElement() || sources[task.node].isPublic())
    return false;
  if (task.kind == Task::Kind::Element)
    return task.modulus &&
           (node.op == ir::Op::Random || (node.op == ir::Op::Invert && !invertsByPower(task.node)));
  if (task.kind != Task::Kind::Call)
    return false;
  const auto isPublic = [&](ir::VariableId id) { return sources[id].isPublic(); };
  return !llvm::all_of(ir::exponentsOf(node), isPublic) ||
         (task.modulus ? ir::usesInverse(ir::calleeOf(schedule, task.node))
                       : sources[task.node].isUnknown());
}

bool OperationPlan::randomizesBase(ir::VariableId call) const {
  return llvm::any_of(ir::basesOf(schedule.valueOf(call)), [&](ir::VariableId base) {
    const ir::Expr *node = &schedule.valueOf(base);
    while (node->op == ir::Op::Select && isConstant(node->input(0)))
      node = &schedule.valueOf(node->input(rangeOf(node->input(0)).low != 0 ? 1 : 2));
    return node->op == ir::Op::Randomize;
  });
}

unsigned OperationPlan::partFor(OperationPart wanted) {
  const auto keyOf = [](const OperationPart &part) {
    return std::tuple(part.kind, part.modulus, part.modulusBits, part.callee, part.protects,
                      part.randomizes, part.callee && part.fixedBase);
  };
  const auto found = std::ranges::find(parts, keyOf(wanted), keyOf);
  if (found == parts.end()) {
    parts.push_back(std::move(wanted));
    return parts.size() - 1;
  }
  found->fixedBase |= wanted.fixedBase;
  if (wanted.call &&
      (!found->call || sizes.callLengths[*wanted.call] > sizes.callLengths[*found->call]))
    found->call = wanted.call;
  return found - parts.begin();
}

void OperationPlan::assignParts() {
  using Kind = OperationPart::Kind;
  parts = {{.protects = protects}};
  std::set<ir::VariableId> protectedModuli;
  for (const Task &task : tasks)
    if (task.modulus && needsProtection(task))
      protectedModuli.insert(*task.modulus);

  for (Task &task : tasks) {
    OperationPart part{.kind = Kind::Group};
    if (task.kind == Task::Kind::Call)
      part.call = task.node;
    if (task.modulus) {
      const eval::ScalarRange &range = rangeOf(*task.modulus);
      part.kind = Kind::Ring;
      part.modulus = range.isSingle() ? std::optional(range.low) : std::nullopt;
      part.modulusBits = range.length();
      part.protects = protectedModuli.contains(*task.modulus);
    } else if (task.kind == Task::Kind::Twist) {
      part = {Kind::Ring, curve.value().field.modulus(), curve.value().field.bits()};
    } else if (task.kind == Task::Kind::Call) {
      part.protects = needsProtection(task);
      part.fixedBase = hasFixedBase(task.node);
      if (ir::calleeOf(schedule, task.node).points)
        part.kind = Kind::Field;
      part.randomizes = part.kind == Kind::Group && randomizesBase(task.node);
      if (part.protects || part.kind == Kind::Field)
        part.callee = schedule.valueOf(task.node).index;
    } else if (task.kind == Task::Kind::Element) {
      // The Z of a sum goes through a GCD.
      part.randomizes = protects && sources[task.node].isUnknown();
    } else {
      continue;
    }
    task.part = partFor(std::move(part));
  }

  // Any part on the curve can test a point.
  for (Task &task : tasks)
    if (task.kind == Task::Kind::Input || task.kind == Task::Kind::Release) {
      const auto found = llvm::find_if(parts, [](const OperationPart &part) {
        return part.kind == Kind::Group || part.kind == Kind::Field;
      });
      task.part = found != parts.end() ? found - parts.begin() : partFor({.kind = Kind::Field});
    }
}

/// A call has a stage to itself, so that no other value is on the stack while it runs.
bool OperationPlan::shareStage(TaskId one, TaskId other) const {
  const Task &first = tasks[one];
  const Task &second = tasks[other];
  return first.part == second.part && first.setup == second.setup &&
         first.kind != Task::Kind::Call && second.kind != Task::Kind::Call &&
         (first.kind == Task::Kind::Release) == (second.kind == Task::Kind::Release);
}

/// A value is computed when it is first needed, which keeps few slots in use. All that other stages
/// must give comes first, so that the tasks which can share this one's stage do.
void OperationPlan::place(TaskId id, std::vector<bool> &placed) {
  if (placed[id])
    return;
  std::set<TaskId> own{id};
  std::set<TaskId> others;
  for (auto next = own.rbegin(); next != own.rend(); ++next) {
    std::vector<TaskId> inputs = tasks[*next].inputs;
    if (const std::optional<TaskId> setup = tasks[*next].setup)
      inputs.push_back(*setup);
    for (const TaskId input : inputs)
      if (!placed[input] && input != *next)
        (shareStage(id, input) ? own : others).insert(input);
  }
  for (const TaskId other : others)
    place(other, placed);

  // The inverse of a unit needs what its draw has found out.
  for (const auto &[node, task] : taskOfNode_)
    if (const ir::Expr &inverse = schedule.valueOf(node); inverse.op == ir::Op::ModularInverse &&
                                                          !isConstant(inverse.input(0)) &&
                                                          own.contains(taskOf(inverse.input(0))))
      own.insert(task);
  for (const TaskId task : own) {
    if (placed[task])
      continue;
    placed[task] = true;
    if (stages.empty() || !shareStage(stages.back().tasks.back(), task))
      stages.push_back({tasks[task].part, tasks[task].setup});
    stages.back().tasks.push_back(task);
    tasks[task].stage = stages.size() - 1;
  }
}

void OperationPlan::assignSlots() {
  std::vector<unsigned> lastStage(tasks.size());
  for (const Task &task : tasks)
    for (const TaskId input : task.inputs)
      lastStage[input] = std::max(lastStage[input], task.stage);
  for (const TaskId output : outputs)
    lastStage[output] = stages.size();

  std::vector<TaskId> stored;
  for (TaskId id = 0; id < tasks.size(); ++id) {
    const Task &task = tasks[id];
    const bool mayStayInside = task.kind == Task::Kind::Scalar || task.kind == Task::Kind::Element;
    if (task.bytes != 0 && (!mayStayInside || lastStage[id] > task.stage))
      stored.push_back(id);
    lastStage[id] = std::max(lastStage[id], task.stage);
  }

  // The longest go first, and the others fill their gaps.
  std::ranges::sort(stored, std::greater(),
                    [&](TaskId id) { return std::pair(tasks[id].bytes, id); });
  for (const TaskId id : stored) {
    Task &task = tasks[id];
    std::set<std::pair<unsigned, unsigned>> taken;
    for (const TaskId other : stored)
      if (const std::optional<unsigned> slot = tasks[other].slot;
          slot && tasks[other].stage <= lastStage[id] && task.stage <= lastStage[other])
        taken.emplace(*slot, *slot + tasks[other].bytes);
    unsigned start = 0;
    for (const auto &[begin, end] : taken)
      if (begin < start + task.bytes)
        start = std::max(start, end);
    task.slot = start;
    slotBytes = std::max(slotBytes, start + task.bytes);
    if (lastStage[id] < stages.size())
      stages[lastStage[id]].spent.push_back(id);
  }
}

} // namespace atomc::lower
