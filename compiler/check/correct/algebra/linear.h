#pragma once

#include "check/correct/algebra/equations.h"
#include "smt/script.h"

namespace atomc::audit::exact {

/// Of a polynomial that is `unit` times an integer: that the integer is one of the `values` or,
/// with none, that it is not negative.
struct Claim {
  std::vector<mpz_class> values;
  mpz_class unit = 1;
};

/// A script in linear arithmetic, which claims something of `subject` given that no fact is
/// negative. Nothing if it would be too large to be worth asking.
///
/// Monomials whose coefficients are proportional throughout become one variable, with the range
/// that intervals give it. So a few variables serve at any size. Every run gives these variables
/// values that meet the script's hypotheses, so what Z3 proves holds in every run. They are
/// declared real, since Z3 gets lost among integers with such coefficients; a carry is told its few
/// values.
std::optional<smt::Script> linearize(const Equations &equations, const Polynomial &subject,
                                     const Claim &claim, std::vector<Polynomial> facts,
                                     const std::string &title);

} // namespace atomc::audit::exact
