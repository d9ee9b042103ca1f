#pragma once

#include <gmpxx.h>

namespace atomc {

/// The Baillie-PSW test, which no composite is known to pass, and 16 rounds of Miller-Rabin.
inline bool passesAsPrime(const mpz_class &number) {
  // GMP counts Baillie-PSW as 24 rounds, and would test a negative number's absolute value.
  return number > 1 && mpz_probab_prime_p(number.get_mpz_t(), 40) != 0;
}

} // namespace atomc
