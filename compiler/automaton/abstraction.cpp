#include "automaton/abstraction.h"

namespace atomc::automaton {

Whole Abstraction::modulusOf(unsigned quantity) const {
  const auto known = moduli.find(quantity);
  return known == moduli.end() ? Whole(1) : known->second;
}

void Abstraction::untie(unsigned cell) {
  for (auto &[step, cut] : cuts)
    if (cut.tied.erase(cell) > 0)
      cut.symbols.push_back(quantityOf(cell));
}

void Abstraction::makeLinear(const Ratio &ratio, const CutAbstraction &cut) {
  for (const auto &[quantity, coefficient] : ratio.numerator.terms)
    if (std::ranges::count(cut.symbols, quantity) > 0)
      moduli[quantity] =
          lcm(modulusOf(quantity), ratio.denominator / gcd(ratio.denominator, abs(coefficient)));
}

} // namespace atomc::automaton
