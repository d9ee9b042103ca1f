#include "lower/mapped_sums.h"

#include "lower/built_in_base.h"

namespace atomc::lower {
namespace {

constexpr unsigned elementsOfMap = 4;
constexpr unsigned elementsOfSum = 3;

} // namespace

MappedSums::MappedSums(Integers &integers, Cells &cells, IntegerExpressions &expressions,
                       StoredTables &tables, const Options &options, ObjectId context,
                       ObjectId stream)
    : integers_(integers), builder_(integers.builder()), cells_(cells), expressions_(expressions),
      tables_(tables), plan_(*options.plan), limbBits_(options.machine.wordBits),
      entryLimbs_(2 * (plan_.setting->limbs.at(limbBits_) + 1)),
      modulus_{Argument::Kind::Modulus, {context}}, stream_(pointerTo({stream})),
      map_(pointerTo({addElements("map", elementsOfMap)})),
      spare_(addElements("sum", elementsOfSum)) {
  if (!plan_.mapped.unguarded.empty()) {
    lost_ = {builder_.addScalar("lost", limbBits_)};
    builder_.store(*lost_, integers_.constant(0).word);
  }
  builder_.callRuntime("draw_map", {map_, stream_, modulus_});
  for (const ir::VariableId table : plan_.mappedResident) {
    const unsigned width = widthOf(table);
    const unsigned count = plan_.tables.at(table).entries.size() / width;
    const ObjectId rows = resident_[table] =
        addRows("mapped_" + plan_.schedule.variables[table].name, count, width);
    integers_.forEach({0, count - 1}, [&](const Integer &row) {
      const Integer start = times(row, width + 1);
      loadRow(rows, start, table, times(row, width), width);
    });
  }
}

unsigned MappedSums::widthOf(ir::VariableId table) const {
  return plan_.tables.at(table).width;
}

ObjectId MappedSums::addElements(const std::string &name, unsigned count) {
  return builder_.add({.name = name, .cell = Object::Cell::Element, .count = count, .below = true});
}

ObjectId MappedSums::addRows(const std::string &name, unsigned rows, unsigned width) {
  return builder_.add(
      {.name = name, .bits = limbBits_, .count = rows * (width + 1) * entryLimbs_, .below = true});
}

Integer MappedSums::times(const Integer &value, unsigned factor) {
  return integers_.multiply(value, integers_.constant(factor), value.bounds * Bounds::of(factor));
}

Argument MappedSums::entryAt(ObjectId rows, const Integer &entry) {
  return pointerTo(cells_.addressOf(rows, times(entry, entryLimbs_)));
}

void MappedSums::loadRow(ObjectId rows, const Integer &start, ir::VariableId table,
                         const Integer &first, unsigned width) {
  integers_.forEach({0, width - 1}, [&](const Integer &column) {
    const Address point = tables_.readAffine(table, first, {column});
    builder_.callRuntime("map_entry", {entryAt(rows, integers_.add(start, column)),
                                       pointerTo(point), map_, stream_, modulus_});
  });
  const Integer count = integers_.constant(width);
  builder_.callRuntime("negate_entries", {entryAt(rows, integers_.add(start, count)),
                                          entryAt(rows, start),
                                          {Argument::Kind::Size, {}, count.word}});
}

MappedSums::Entry MappedSums::entryOf(const ir::Expr &expr) {
  if (expr.op == ir::Op::Load) {
    if (const auto held = entries_.find(expr.variable); held != entries_.end())
      return held->second;
    return {expr.variable, expressions_.indexOf(expr, 0).value, expressions_.indexOf(expr, 1),
            integers_.constant(0)};
  }
  unsigned operand = 0;
  Integer negated = integers_.constant(1);
  if (expr.op == ir::Op::Select) {
    operand = signedOperandOf(expr).value();
    const Integer condition = expressions_.condition(expr.operands[0]);
    negated = operand == 2 ? condition : integers_.invert(condition);
  }
  Entry entry = entryOf(expr.operands[operand]);
  entry.negated = negated;
  return entry;
}

std::vector<Argument> MappedSums::pick(ObjectId sum, const Entry &entry) {
  unsigned width = widthOf(entry.table);
  Integer column = entry.column.value;
  Integer start = integers_.constant(0);
  ObjectId rows = 0;
  if (resident_.contains(entry.table)) {
    rows = resident_.at(entry.table);
    start = times(entry.row, width + 1);
  } else {
    Integer first = times(entry.row, width);
    if (!column.secret) {
      first = integers_.add(first, std::exchange(column, start));
      width = 1;
    }
    if (!staged_.contains(width))
      staged_[width] = addRows("mapped_row", 1, width);
    rows = staged_.at(width);
    loadRow(rows, start, entry.table, first, width);
  }
  const Integer count = integers_.constant(width);
  return {pointerTo({sum}),
          entryAt(rows, start),
          {Argument::Kind::Size, {}, count.word},
          oneHot(column.word, width),
          entryAt(rows, integers_.add(start, count)),
          oneHot(entry.negated.word, 2),
          map_,
          stream_,
          modulus_};
}

ObjectId MappedSums::place(const ir::Expr &term, ObjectId spare) {
  if (term.op == ir::Op::Load && isSum(term))
    return sums_.at(term.variable);
  compute(term, spare);
  return spare;
}

/// A sum reads at most one register of a sum, and does so first. So `to` may be that register.
void MappedSums::compute(const ir::Expr &term, ObjectId to) {
  if (!isSum(term))
    return builder_.callRuntime("start_sum", pick(to, entryOf(term)));
  if (term.op == ir::Op::Load) {
    if (const ObjectId from = sums_.at(term.variable); from != to)
      builder_.callRuntime("copy_sum", {pointerTo({to}), pointerTo({from}), map_});
  } else if (term.op == ir::Op::Square) {
    const ObjectId from = place(term.operands[0], to);
    builder_.callRuntime("double_sum", {pointerTo({to}), pointerTo({from}), map_, modulus_});
  } else {
    const unsigned added = isSum(term.operands[1]) ? 0 : 1;
    compute(term.operands[1 - added], to);
    std::vector<Argument> arguments = pick(to, entryOf(term.operands[added]));
    if (!plan_.mapped.unguarded.contains(&term))
      return builder_.callRuntime("add_entry", std::move(arguments));
    const Integer lost =
        integers_.fromMask(builder_.callRuntimeForMask("try_entry", std::move(arguments)));
    builder_.store(lost_.value(), builder_.binary(Op::Or, builder_.load(lost_.value()), lost.word));
  }
}

bool MappedSums::assign(ir::VariableId variable, const ir::Expr &value) {
  if (plan_.mapped.entryRegisters.contains(variable)) {
    entries_.insert_or_assign(variable, entryOf(value));
    return true;
  }
  if (!plan_.mapped.sumRegisters.contains(variable))
    return false;
  if (!sums_.contains(variable))
    sums_[variable] = addElements("sum_" + plan_.schedule.variables[variable].name, elementsOfSum);
  compute(value, sums_.at(variable));
  return true;
}

bool MappedSums::isSum(const ir::Expr &expr) const {
  return plan_.mapped.sums.contains(&expr);
}

Integer MappedSums::hasLostSum() {
  return lost_ ? integers_.fromWord(builder_.load(*lost_), {0, 1}, true) : integers_.constant(0);
}

void MappedSums::unmap(const Address &to, const ir::Expr &sum) {
  const ObjectId from = place(sum, spare_);
  builder_.callRuntime("unmap_sum", {pointerTo(to), pointerTo({from}), map_, modulus_});
}

} // namespace atomc::lower
