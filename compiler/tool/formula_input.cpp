#include "tool/formula_input.h"

#include "sema/formulas.h"
#include "sema/library.h"
#include "tool/schedule_input.h"

namespace atomc::tool {
namespace {

/// In rough hundredths of a multiplication.
unsigned workOf(const arith::Formula &formula, const arith::Field &field) {
  using Op = arith::Step::Op;
  unsigned work = 0;
  for (const arith::Step &step : formula.steps)
    if (!step.precomputed && step.op != Op::Input)
      work += step.op == Op::Invert     ? 5000
              : step.op == Op::Multiply ? 100
              : step.op == Op::Square   ? (field.isBinary() ? 30 : 80)
                                        : 15;
  return work;
}

} // namespace

arith::FormulaSet loadFormulas(const std::string &fileOrLibraryName) {
  return sema::readFormulas(findSource(fileOrLibraryName, "formula set", sema::libraryFormulas()));
}

arith::FormulaSet defaultFormulas(const arith::Curve &curve) {
  std::optional<arith::FormulaSet> best;
  unsigned leastWork = 0;
  for (const std::string &name : sema::libraryFormulas()) {
    const std::shared_ptr<const SourceFile> source = sema::findInLibrary(name);
    // Parsing is most of the time here, and a set's header names its form.
    if (source->text().find(arith::nameOf(curve.form)) == std::string::npos)
      continue;
    arith::FormulaSet set = sema::readFormulas(source);
    const arith::Formula *add = set.find(arith::Role::Add), *twice = set.find(arith::Role::Double);
    if (set.mismatch(curve) || !add || !twice || !set.find(arith::Role::Negate))
      continue;
    const unsigned work = workOf(*add, curve.field) + 2 * workOf(*twice, curve.field);
    if (!best || work < leastWork) {
      best = std::move(set);
      leastWork = work;
    }
  }
  return std::move(best).value();
}

} // namespace atomc::tool
