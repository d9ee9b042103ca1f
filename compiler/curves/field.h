#pragma once

#include <gmpxx.h>

#include <optional>
#include <string>
#include <vector>

namespace atomc::curves {

/// GF(p) or GF(2^m), as a reference: plain, and not in constant flow. An element is a natural
/// number below size(). In GF(2^m), its bit i is the coefficient of t^i.
class Field {
public:
  Field() = default;
  /// Neither tests that the result is a field; isField() does.
  static Field prime(const mpz_class &p);
  static Field binary(const mpz_class &polynomial);

  bool isBinary() const { return !exponents_.empty(); }
  /// p, or the reduction polynomial with its leading term.
  const mpz_class &modulus() const { return modulus_; }
  /// The powers of t in the reduction polynomial, m first and 0 last. Empty for GF(p).
  const std::vector<unsigned> &exponents() const { return exponents_; }
  const mpz_class &size() const { return size_; }
  /// The bits of the largest element.
  unsigned bits() const;
  unsigned bytes() const { return (bits() + 7) / 8; }
  bool contains(const mpz_class &value) const { return value >= 0 && value < size_; }
  /// Whether p is a probable prime, or the polynomial is irreducible.
  bool isField() const;
  /// "GF(97)", or "GF(2^5) modulo t^5 + t^2 + 1".
  std::string describe() const;

  /// 1 added to itself n times, so in GF(2^m) the parity of n.
  mpz_class integer(const mpz_class &n) const;
  mpz_class add(const mpz_class &a, const mpz_class &b) const;
  mpz_class subtract(const mpz_class &a, const mpz_class &b) const;
  mpz_class negate(const mpz_class &a) const { return subtract(0, a); }
  mpz_class multiply(const mpz_class &a, const mpz_class &b) const;
  mpz_class square(const mpz_class &a) const { return multiply(a, a); }
  mpz_class power(const mpz_class &a, const mpz_class &natural) const;
  /// Nothing for 0.
  std::optional<mpz_class> invert(const mpz_class &a) const;
  /// The divisor must not be 0.
  mpz_class divide(const mpz_class &a, const mpz_class &divisor) const;
  /// Whether it has a square root, as 0 has.
  bool isSquare(const mpz_class &a) const;
  /// In GF(2^m) only, where every element has exactly one.
  mpz_class squareRoot(const mpz_class &a) const;

  bool operator==(const Field &) const = default;

private:
  mpz_class modulus_;
  mpz_class size_;
  std::vector<unsigned> exponents_;
};

} // namespace atomc::curves
