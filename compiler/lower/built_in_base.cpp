#include "lower/built_in_base.h"

#include "ir/walk.h"
#include "support/diagnostic.h"
#include "support/wording.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace atomc::lower {
namespace {

KnownElements knownElementsOf(const FixedSetting &setting, const ir::Schedule &schedule) {
  using enum ir::CurveValue;
  KnownElements elements{setting.field};
  if (!setting.curve) {
    elements.base[X] = {setting.base};
    return elements;
  }
  const curves::Point base = setting.curve->unpack(setting.base);
  if (!schedule.points) {
    elements.curve = &setting.curve->curve;
    elements.base[X] = base;
    return elements;
  }
  for (const auto &[which, constant] : setting.curveConstants)
    elements.base[which] = {constant};
  elements.base[X] = {base.x};
  elements.base[Y] = {base.y};
  return elements;
}

/// A set's own negation may rescale its point.
bool negationKeepsZ(const arithmetic::Pairing &pairing) {
  const arithmetic::FieldProgram &negation = pairing.group.value().negate;
  const auto &coordinates = pairing.formulas.value().set.coordinates;
  for (const auto &[index, coordinate] : llvm::enumerate(coordinates)) {
    const arithmetic::FieldStep &step = negation.steps[negation.coordinates[index]];
    if (coordinate.isOfZ() &&
        (step.op != arithmetic::FieldStep::Op::Coordinate || step.coordinate != index))
      return false;
  }
  return true;
}

/// Finds the single registers that only ever hold affine points, and counts the mixed additions.
unsigned findAffineRegisters(FixedPlan &plan) {
  const ir::Schedule &schedule = plan.schedule;
  std::set<ir::VariableId> &affine = plan.affineRegisters;
  affine.clear();
  ir::forEachStmt(schedule.body, [&](const ir::Stmt &stmt) {
    if (stmt.kind == ir::Stmt::Kind::Declare && stmt.values.size() == 1 &&
        stmt.values[0].isElement() && schedule.variables[stmt.variable].dimensions.empty())
      affine.insert(stmt.variable);
  });
  for (const ir::Queue &queue : schedule.queues)
    affine.erase(queue.targets);
  for (std::size_t before = 0; std::exchange(before, affine.size()) != affine.size();)
    ir::forEachStmt(schedule.body, [&](const ir::Stmt &stmt) {
      if (stmt.kind == ir::Stmt::Kind::Declare && affine.contains(stmt.variable) &&
          !plan.isAffine(stmt.values[0]))
        affine.erase(stmt.variable);
      for (const auto &[place, value] : llvm::zip(stmt.places, stmt.values))
        if (affine.contains(place.variable) && !plan.isAffine(value))
          affine.erase(place.variable);
    });
  unsigned mixed = 0;
  ir::forEachExpr(schedule.body, [&](const ir::Expr &expr) {
    mixed += expr.isElement() && expr.op == ir::Op::Multiply && plan.affineOperandOf(expr);
  });
  return mixed;
}

/// An addition that may be given the neutral element has one more guard, so that counts as affine
/// only if it makes more of them mixed.
void planMixedAdditions(FixedPlan &plan, const arithmetic::Pairing &pairing) {
  plan.mixes = true;
  plan.inverseIsAffine = negationKeepsZ(pairing);
  const unsigned without = findAffineRegisters(plan);
  plan.neutralIsAffine = pairing.group.value().flagged;
  if (findAffineRegisters(plan) > without)
    return;
  plan.neutralIsAffine = false;
  findAffineRegisters(plan);
}

void planResidentTables(FixedPlan &plan) {
  std::size_t resident = 0;
  const auto keep = [&](std::set<ir::VariableId> &kept, ir::VariableId id, std::uint64_t limit) {
    const FixedTable &table = plan.tables.at(id);
    if (!table.isReread || plan.bytesOf(resident + table.entries.size()) > limit)
      return;
    kept.insert(id);
    resident += table.entries.size();
  };
  for (const ir::VariableId id : plan.mapped.tables)
    keep(plan.mappedResident, id, plan.setting->mappedBytes);
  for (const ir::VariableId id : llvm::make_first_range(plan.tables))
    if (plan.setting->stagesEntries() &&
        (!plan.mapped.tables.contains(id) || plan.mapped.plainTables.contains(id)))
      keep(plan.resident, id, plan.setting->residentBytes);
}

[[noreturn]] void refuseTables(const FixedPlan &plan, std::uint64_t bytes) {
  const auto &[id, largest] = *std::ranges::max_element(
      plan.tables, {}, [](const auto &each) { return each.second.entries.size(); });
  throw Error(plan.source->where,
              "the tables of the built-in base need " + std::to_string(bytes) +
                  " bytes of flash, and the limit is " + std::to_string(plan.setting->mostBytes) +
                  "; " + quote(plan.schedule.variables[id].name) + " has " +
                  countOf(largest.entries.size(), "entry", "entries") + " of " +
                  std::to_string(plan.bytesOf(1)) + " bytes",
              "use smaller tables or a shorter exponent, or raise --max-tables");
}

} // namespace

std::vector<std::uint64_t> FixedSetting::limbsOf(const mpz_class &element,
                                                 unsigned limbBits) const {
  const unsigned count = limbs.at(limbBits);
  mpz_class number =
      form == Form::Montgomery ? field.integer(element << limbBits * count) : element;
  std::vector<std::uint64_t> stored(count);
  for (std::uint64_t &limb : stored) {
    limb = number.get_ui() & ~std::uint64_t{0} >> (64 - limbBits);
    number >>= limbBits;
  }
  return stored;
}

bool FixedPlan::isAffine(const ir::Expr &point) const {
  switch (point.op) {
  case ir::Op::Base:
    return true;
  case ir::Op::Constant:
    return neutralIsAffine;
  case ir::Op::Invert:
    return inverseIsAffine && isAffine(point.operands[0]);
  case ir::Op::Select:
    return isAffine(point.operands[1]) && isAffine(point.operands[2]);
  case ir::Op::Load:
    if (const auto table = tables.find(point.variable); table != tables.end())
      return neutralIsAffine || std::ranges::none_of(table->second.entries, &Known::infinite);
    return affineRegisters.contains(point.variable);
  default:
    return false;
  }
}

std::optional<unsigned> FixedPlan::affineOperandOf(const ir::Expr &product) const {
  for (const unsigned index : {1, 0})
    if (mixes && isAffine(product.operands[index]))
      return index;
  return std::nullopt;
}

FixedPlan BuiltInBase::fold(const ir::Schedule &schedule, unsigned k, Folding folding) const {
  const KnownElements elements = knownElementsOf(setting_, schedule);
  return {foldBase(schedule, k, elements, folding), &schedule, &setting_, elements.curve ? 2U : 1U};
}

const FixedPlan &BuiltInBase::plan(const ir::Schedule &schedule, unsigned k) {
  FixedPlan &plan = plans_.emplace_back(fold(schedule, k, Folding::Tables));
  if (bytes_ + plan.bytesOf(plan.entries()) > setting_.mostBytes)
    refuseTables(plan, bytes_ + plan.bytesOf(plan.entries()));
  try {
    if (FixedPlan more = fold(schedule, k, Folding::Running);
        bytes_ + more.bytesOf(more.entries()) <=
        std::max(setting_.runningBytes, bytes_ + plan.bytesOf(plan.entries())))
      plan = std::move(more);
  } catch (const Error &) { // NOLINT(bugprone-empty-catch): what is too much stays for run time.
  }
  bytes_ += plan.bytesOf(plan.entries());

  // A queue starts with copies of the base.
  plan.readsBase = schedule.points || !schedule.queues.empty();
  ir::forEachExpr(plan.schedule.body, [&](const ir::Expr &expr) {
    plan.readsBase |= expr.op == ir::Op::Base && expr.index == ir::baseParameter;
  });
  if (setting_.maps && plan.coordinates == 2)
    plan.mapped = planMappedSums(plan, mayGiveUp);
  planResidentTables(plan);
  if (plan.coordinates == 2 && !setting_.stagesEntries() &&
      !setting_.curve->randomizesCoordinates())
    planMixedAdditions(plan, *setting_.curve);
  return plan;
}

} // namespace atomc::lower
