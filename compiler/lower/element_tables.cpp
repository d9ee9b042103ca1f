// What Elements does for a built-in base: reads of its tables, and mixed additions.

#include "lower/built_in_base.h"
#include "lower/elements.h"

namespace atomc::lower {

bool Elements::isTable(ir::VariableId variable) const {
  return options_.plan && options_.plan->tables.contains(variable);
}

/// A selection multiplies each entry by a factor that holds its code, and the product with a public
/// number would show that factor. So each entry is disguised first.
void Elements::stage(ObjectId array, ir::VariableId table, const Integer &first, Bounds entries) {
  integers_.forEach(entries, [&](const Integer &entry) {
    const Address cell = cells_.addressOf(array, entry);
    tables_->read(cell, table, first, {entry});
    disguise(cell);
  });
}

void Elements::loadResidentTables() {
  for (const ir::VariableId table : options_.plan->resident) {
    const unsigned count = options_.plan->tables.at(table).entries.size();
    registers_[table] = addElements("loaded_" + schedule_.variables[table].name, count);
    stage(registers_[table], table, integers_.constant(0), {0, count - 1});
  }
  if (!options_.plan->mapped.sums.empty())
    mapped_.emplace(integers_, cells_, expressions_, *tables_, options_, context_.address.object,
                    stream_.value());
}

Elements::Value Elements::readTable(const ir::Expr &load, const Destination &destination) {
  const FixedPlan &plan = *options_.plan;
  const unsigned width = plan.tables.at(load.variable).width;
  const Integer row = expressions_.indexOf(load, 0).value;
  const Integer first =
      integers_.multiply(row, integers_.constant(width), row.bounds * Bounds::of(width));
  const Index column = expressions_.indexOf(load, 1);
  const bool resident = plan.resident.contains(load.variable);
  if (!column.value.secret) {
    const Integer entry = integers_.add(first, column.value);
    if (resident)
      return {cells_.addressOf(registers_.at(load.variable), entry)};
    if (const std::optional<Address> address = tables_->addressOf(load.variable, entry))
      return {*address};
  }
  const Value result = destination && !destination->atSecretAddress ? *destination : acquire();
  const Bounds span = column.span();
  if (resident) {
    const Integer lowest = integers_.add(first, integers_.constant(span.low));
    chooseAmong(result.address, cells_.addressOf(registers_.at(load.variable), lowest), column);
  } else if (column.value.secret && plan.setting->stagesEntries()) {
    const ObjectId staged = reuseElements("row", width);
    stage(staged, load.variable, first, span);
    chooseAmong(result.address, {staged, static_cast<unsigned>(span.low)}, column);
    retired_.emplace(width, staged);
  } else {
    tables_->read(result.address, load.variable, first, column);
    disguise(result.address);
  }
  return result;
}

Elements::Value Elements::addAffine(const ir::Expr &product, unsigned affine,
                                    const Destination &destination) {
  const std::vector operands{evaluate(product.operands[0]), evaluate(product.operands[1])};
  // The result may lie over the other operand only.
  const bool apart = destination && destination->address.object != operands[affine].address.object;
  const Value result = resultFor({operands[1 - affine]}, apart ? destination : Destination{});
  release(operands[affine]);
  builder_.callRuntime("mul_base",
                       {pointerTo(result.address), pointerTo(operands[1 - affine].address),
                        pointerTo(operands[affine].address), modulus_});
  return result;
}

} // namespace atomc::lower
