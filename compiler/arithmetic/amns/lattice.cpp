#include "arithmetic/amns/lattice.h"

#include <fplll/wrapper.h>

#include <stdexcept>

namespace atomc::amns {

std::vector<Polynomial> reducedZeros(const mpz_class &prime, unsigned n, const mpz_class &gamma) {
  const int size = static_cast<int>(n);
  fplll::ZZ_mat<mpz_t> basis(size, size);
  mpz_set(basis[0][0].get_data(), prime.get_mpz_t());
  mpz_class power = 1;
  for (int i = 1; i < size; ++i) {
    power = power * gamma % prime;
    mpz_neg(basis[i][0].get_data(), power.get_mpz_t());
    basis[i][i] = 1;
  }
  // Whatever basis comes out, the exact checks judge it, so fplll need not prove it reduced.
  if (fplll::lll_reduction(basis, 0.99, 0.51, fplll::LM_FAST) != fplll::RED_SUCCESS &&
      fplll::lll_reduction(basis) != fplll::RED_SUCCESS)
    throw std::logic_error("fplll could not reduce a lattice");

  std::vector<Polynomial> rows(n, Polynomial(n));
  for (int i = 0; i < size; ++i)
    for (int j = 0; j < size; ++j)
      basis[i][j].get_mpz(rows[i][j].get_mpz_t());
  return rows;
}

} // namespace atomc::amns
