#include "automaton/state_space.h"

#include <llvm/ADT/STLExtras.h>

namespace atomc::automaton {
namespace {

/// Pairs of counters are bounded only while there are few of them.
constexpr std::size_t maxPairedCounters = 8;

Affine divideExactly(const Affine &numerator, const Whole &denominator) {
  if (content(numerator) % denominator != 0)
    throw GaveUp("its counters are related in a way that is not linear");
  return divideDown(numerator, denominator);
}

} // namespace

State makeState(const Layout &layout, const Control &control) {
  State state{control};
  static const CutLayout entry;
  const CutLayout &cut = state.isEntry() ? entry : layout.cuts.at(control.step);
  for (const auto &[symbol, quantity] : llvm::enumerate(cut.symbols))
    state.quantities[quantity] =
        layout.modulusOf(quantity) * Affine::variable(symbol) + control.residues[symbol];
  for (const auto &[tie, offset] : llvm::zip_equal(cut.tied, control.offsets))
    state.quantities[quantityOf(tie.first)] =
        divideExactly(state.inSymbols(tie.second.numerator) + offset, tie.second.denominator);
  if (cut.head) {
    Head head = *cut.head;
    head.cursor.numerator.constant += head.cursor.denominator * control.lead;
    state.position = {
        head, divideExactly(state.inSymbols(head.cursor.numerator), head.cursor.denominator)};
  }
  return state;
}

std::vector<Affine> boundingDirections(const Layout &layout, const State &state) {
  std::set<Affine> counters;
  const auto count = [&](Affine form) {
    form.constant = 0;
    if (!form.isConstant())
      counters.insert(form);
  };
  for (const auto &[quantity, value] : state.quantities)
    count(value);
  if (state.position)
    count(state.position->cursor);

  std::set<Affine> directions;
  for (const Affine &a : counters) {
    directions.insert(directionOf(a));
    if (counters.size() <= maxPairedCounters)
      for (const Affine &b : counters)
        directions.insert(directionOf(a - b));
  }
  if (state.position)
    directions.insert(directionOf(state.position->cursor - state.length()));
  for (const Affine &tested : layout.cuts.at(state.control.step).tested) {
    const Affine form = state.inSymbols(tested);
    directions.insert(directionOf(form));
    // A counter that is tested against a multiple of k tends to keep pace with the bits passed.
    if (const std::optional<Position> &position = state.position) {
      const Affine left = position->head.direction == Direction::LeftToRight
                              ? position->cursor
                              : state.length() - position->cursor;
      directions.insert(directionOf(form.plus(-tested.coefficient(lengthQuantity), left)));
    }
  }
  directions.erase(Affine());
  return {directions.begin(), directions.end()};
}

std::vector<Affine> predicatesAt(const Layout &layout, const CutLayout &cut) {
  const auto hasValue = [&](const Affine::Term &term) {
    return std::ranges::count(cut.symbols, term.first) > 0 || cut.tied.contains(term.first - 1);
  };
  std::vector<Affine> predicates;
  for (const Affine &predicate : layout.predicates)
    if (std::ranges::all_of(predicate.terms, hasValue))
      predicates.push_back(predicate);
  return predicates;
}

Affine pinIndex(Path &path, const Ratio &pin) {
  return path.divide(pin.numerator.substitute([&](unsigned) { return path.length(); }),
                     pin.denominator);
}

void assumeControl(Path &path, const Layout &layout, const State &state) {
  path.assume(state.length() - 1);
  if (state.isEntry())
    return;
  const std::vector<Affine> predicates = predicatesAt(layout, layout.cuts.at(state.control.step));
  for (std::size_t at = 0; at < predicates.size(); ++at) {
    const Affine form = state.inSymbols(predicates[at]);
    path.assume(state.control.predicates[at] ? form : -form - 1);
  }
  for (std::size_t at = 0; at < layout.pins.size(); ++at)
    path.assumeBit(pinIndex(path, layout.pins[at]), state.control.pins[at]);
  for (const auto &[offset, value] : state.control.window)
    path.assumeBit(state.position->cursor + offset, value);
}

} // namespace atomc::automaton
