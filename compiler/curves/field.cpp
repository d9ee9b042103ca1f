#include "curves/field.h"

#include "support/number.h"
#include "support/prime.h"

#include <stdexcept>

namespace atomc::curves {
namespace {

/// The product of two polynomials over GF(2), by the right-to-left comb.
mpz_class carrylessProduct(const mpz_class &a, const mpz_class &b) {
  const auto aLimbs = static_cast<mp_size_t>(mpz_size(a.get_mpz_t()));
  const auto bLimbs = static_cast<mp_size_t>(mpz_size(b.get_mpz_t()));
  if (aLimbs == 0 || bLimbs == 0)
    return 0;
  const mp_limb_t *aData = mpz_limbs_read(a.get_mpz_t());
  const mp_limb_t *bData = mpz_limbs_read(b.get_mpz_t());
  std::vector<mp_limb_t> shifted(aData, aData + aLimbs);
  shifted.push_back(0);

  mpz_class product;
  mp_limb_t *sum = mpz_limbs_write(product.get_mpz_t(), aLimbs + bLimbs);
  mpn_zero(sum, aLimbs + bLimbs);
  const unsigned columns = bLimbs == 1 ? bitLength(b) : GMP_NUMB_BITS;
  for (unsigned bit = 0; bit < columns; ++bit) {
    for (mp_size_t limb = 0; limb < bLimbs; ++limb)
      if ((bData[limb] >> bit) & 1)
        mpn_xor_n(sum + limb, sum + limb, shifted.data(), aLimbs + 1);
    mpn_lshift(shifted.data(), shifted.data(), aLimbs + 1, 1);
  }
  mpz_limbs_finish(product.get_mpz_t(), aLimbs + bLimbs);
  return product;
}

/// Euclid's algorithm over GF(2). Nothing if the two have a common factor.
std::optional<mpz_class> carrylessInverse(const mpz_class &a, const mpz_class &modulus) {
  mpz_class u = a, v = modulus, uFactor = 1, vFactor = 0, shifted;
  while (u > 1) {
    if (u < v) {
      u.swap(v);
      uFactor.swap(vFactor);
    }
    const unsigned shift = bitLength(u) - bitLength(v);
    u ^= (shifted = v << shift);
    uFactor ^= (shifted = vFactor << shift);
  }
  return u == 1 ? std::optional(uFactor) : std::nullopt;
}

} // namespace

Field Field::prime(const mpz_class &p) {
  Field field;
  field.modulus_ = field.size_ = p;
  return field;
}

Field Field::binary(const mpz_class &polynomial) {
  Field field;
  field.modulus_ = polynomial;
  for (unsigned bit = bitLength(polynomial); bit-- > 0;)
    if (mpz_tstbit(polynomial.get_mpz_t(), bit))
      field.exponents_.push_back(bit);
  field.size_ = mpz_class(1) << field.exponents_.at(0);
  return field;
}

unsigned Field::bits() const {
  return bitLength(size_ - 1);
}

bool Field::isField() const {
  if (!isBinary())
    return passesAsPrime(modulus_);
  // Rabin's test: t^(2^m) = t, and t^(2^i) - t is a unit for each proper divisor i of m.
  const unsigned degree = bits();
  if (degree < 2)
    return false;
  const mpz_class t = 2;
  mpz_class frobenius = t;
  for (unsigned i = 1; i < degree; ++i) {
    frobenius = square(frobenius);
    if (degree % i == 0 && !invert(frobenius ^ t))
      return false;
  }
  return square(frobenius) == t;
}

std::string Field::describe() const {
  if (!isBinary())
    return "GF(" + (bits() <= 64 ? modulus_.get_str() : toHex(modulus_)) + ")";
  std::string polynomial;
  for (const unsigned exponent : exponents_) {
    polynomial += polynomial.empty() ? "" : " + ";
    polynomial += exponent > 1 ? "t^" + std::to_string(exponent) : exponent == 1 ? "t" : "1";
  }
  return "GF(2^" + std::to_string(bits()) + ") modulo " + polynomial;
}

mpz_class Field::integer(const mpz_class &n) const {
  if (isBinary())
    return n & 1;
  mpz_class residue;
  mpz_mod(residue.get_mpz_t(), n.get_mpz_t(), modulus_.get_mpz_t());
  return residue;
}

mpz_class Field::add(const mpz_class &a, const mpz_class &b) const {
  return isBinary() ? mpz_class(a ^ b) : integer(a + b);
}

mpz_class Field::subtract(const mpz_class &a, const mpz_class &b) const {
  return isBinary() ? mpz_class(a ^ b) : integer(a - b);
}

mpz_class Field::multiply(const mpz_class &a, const mpz_class &b) const {
  if (!isBinary())
    return integer(a * b);
  mpz_class product = carrylessProduct(a, b), high, shifted;
  while (product >= size_) {
    high = product >> exponents_.front();
    for (const unsigned exponent : exponents_)
      product ^= (shifted = high << exponent);
  }
  return product;
}

mpz_class Field::power(const mpz_class &a, const mpz_class &natural) const {
  mpz_class result = 1;
  for (unsigned bit = bitLength(natural); bit-- > 0;) {
    result = square(result);
    if (mpz_tstbit(natural.get_mpz_t(), bit))
      result = multiply(result, a);
  }
  return result;
}

std::optional<mpz_class> Field::invert(const mpz_class &a) const {
  if (isBinary())
    return carrylessInverse(a, modulus_);
  mpz_class inverse;
  if (!mpz_invert(inverse.get_mpz_t(), a.get_mpz_t(), modulus_.get_mpz_t()))
    return std::nullopt;
  return inverse;
}

mpz_class Field::divide(const mpz_class &a, const mpz_class &divisor) const {
  const std::optional<mpz_class> inverse = invert(divisor);
  if (!inverse)
    throw std::logic_error("a division by zero in the reference field");
  return multiply(a, *inverse);
}

bool Field::isSquare(const mpz_class &a) const {
  return isBinary() || mpz_legendre(a.get_mpz_t(), modulus_.get_mpz_t()) >= 0;
}

mpz_class Field::squareRoot(const mpz_class &a) const {
  if (!isBinary())
    throw std::logic_error("a square root in a prime field");
  return power(a, size_ / 2);
}

} // namespace atomc::curves
