#include "automaton/layout.h"

namespace atomc::automaton {

Whole Layout::modulusOf(unsigned quantity) const {
  const auto known = moduli.find(quantity);
  return known == moduli.end() ? Whole(1) : known->second;
}

void Layout::untie(unsigned cell) {
  for (auto &[step, cut] : cuts)
    if (cut.tied.erase(cell) > 0)
      cut.symbols.push_back(quantityOf(cell));
}

void Layout::makeLinear(const Ratio &ratio, const CutLayout &cut) {
  for (const auto &[quantity, coefficient] : ratio.numerator.terms)
    if (std::ranges::count(cut.symbols, quantity) > 0)
      moduli[quantity] =
          lcm(modulusOf(quantity), ratio.denominator / gcd(ratio.denominator, abs(coefficient)));
}

} // namespace atomc::automaton
