#include "verify/relations.h"

namespace atomc::verify {

Logarithm withoutDenominators(const Logarithm &form) {
  mpz_class scale = form.constant.get_den();
  for (const auto &[coordinate, coefficient] : form.terms)
    scale = lcm(scale, coefficient.get_den());
  return mpq_class(scale) * form;
}

Relations Relations::spanning(const Points &points) {
  Relations relations;
  for (const auto &[coordinate, form] : points)
    relations.solved_[coordinate] = form.constant;
  relations.absorb(points);
  return relations;
}

Logarithm Relations::valueOf(unsigned coordinate) const {
  const auto entry = solved_.find(coordinate);
  return entry == solved_.end() ? Logarithm::variable(coordinate) : entry->second;
}

Logarithm Relations::reduce(const Logarithm &form) const {
  return form.substitute([&](unsigned coordinate) { return valueOf(coordinate); });
}

bool Relations::absorb(const Points &points) {
  std::map<unsigned, Logarithm> errors;
  for (const auto &[coordinate, form] : solved_) {
    Logarithm error = points.at(coordinate) -
                      form.substitute([&](unsigned free) -> auto & { return points.at(free); });
    if (!error.isZero())
      errors[coordinate] = std::move(error);
  }
  const bool changed = !errors.empty();

  // Give up the first broken relation, after using it to mend one part of the others' errors.
  while (!errors.empty()) {
    const auto broken = errors.extract(errors.begin());
    const Logarithm &error = broken.mapped();
    if (error.isZero())
      continue;
    const auto part = [&](const Logarithm &form) {
      return error.isConstant() ? form.constant : form.coefficient(error.terms.front().first);
    };
    const Logarithm slack =
        Logarithm::variable(broken.key()) - solved_.extract(broken.key()).mapped();
    for (auto &[coordinate, other] : errors)
      if (const mpq_class ratio = part(other) / part(error); ratio != 0) {
        solved_[coordinate] = solved_[coordinate].plus(ratio, slack);
        other = other.plus(-ratio, error);
      }
  }
  return changed;
}

bool Relations::constrain(const Logarithm &form, unsigned preferredBelow) {
  const Logarithm zero = reduce(form);
  if (zero.isConstant())
    return zero.constant == 0;
  const auto above =
      std::ranges::lower_bound(zero.terms, preferredBelow, {}, &Logarithm::Term::first);
  const auto &[pivot, coefficient] = above == zero.terms.begin() ? zero.terms.back() : above[-1];
  solved_[pivot] = Logarithm::variable(pivot);
  for (auto &[coordinate, value] : solved_)
    if (const mpq_class share = value.coefficient(pivot); share != 0)
      value = value.plus(-share / coefficient, zero);
  return true;
}

} // namespace atomc::verify
