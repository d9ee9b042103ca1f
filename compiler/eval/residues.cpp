#include "eval/residues.h"

#include "support/prime.h"

namespace atomc::eval {
namespace {

/// A value for each node that no schedule's arithmetic relates to another.
mpz_class unrelated(NodeId id) {
  // The finaliser of Steele, Lea and Flood's SplitMix64.
  std::uint64_t mixed = (id + 1ULL) * 0x9e3779b97f4a7c15;
  mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
  mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
  return static_cast<unsigned long>(mixed ^ mixed >> 31);
}

/// g or f of a masked product, to a power: some unit that nothing else is related to.
mpz_class maskPower(NodeId which, unsigned exponent, const mpz_class &modulus) {
  mpz_class unit = unrelated(~which);
  while (gcd(unit, modulus) != 1)
    ++unit;
  mpz_pow_ui(unit.get_mpz_t(), unit.get_mpz_t(), exponent);
  return unit;
}

} // namespace

mpz_class Residues::baseOf(unsigned pair) const {
  if (pair > furtherBases.size())
    return maskPower(2 + pair, 1, modulus) % modulus;
  return pair == 0 ? base : furtherBases[pair - 1];
}

mpz_class Residues::leaf(const Node &node, NodeId id) const {
  mpz_class value = baseOf(node.pair);
  if (node.kind == Node::Kind::Literal)
    value = node.expr->value;
  else if (node.kind == Node::Kind::Random)
    for (value = unrelated(id); gcd(value, modulus) != 1;)
      ++value;
  else if (node.kind != Node::Kind::Base)
    value = unsetIsZero ? 0 : unrelated(id);
  mpz_mod(value.get_mpz_t(), value.get_mpz_t(), modulus.get_mpz_t());
  return value;
}

mpz_class Residues::apply(const Node &node, NodeId id, const mpz_class &left,
                          const mpz_class &right) {
  mpz_class value;
  if (id == faulty) {
    value = unrelated(id);
  } else if (node.isProduct()) {
    value = left * right;
  } else if (node.kind == Node::Kind::Add) {
    value = left + right;
  } else if (node.kind == Node::Kind::Subtract) {
    value = left - right;
  } else if (node.kind == Node::Kind::Negate) {
    value = -left;
  } else if (node.kind == Node::Kind::Mask) {
    value = left * maskPower(1, node.mask.s, modulus) * maskPower(2, node.mask.t, modulus);
  } else if (node.kind == Node::Kind::Halve) {
    value = (mpz_odd_p(left.get_mpz_t()) ? mpz_class(left + modulus) : left) / 2;
  } else if (mpz_invert(value.get_mpz_t(), left.get_mpz_t(), modulus.get_mpz_t()) == 0) {
    value = 0;
    nonUnit = nonUnit.value_or(id);
  }
  mpz_mod(value.get_mpz_t(), value.get_mpz_t(), modulus.get_mpz_t());
  return value;
}

mpz_class Residues::power(const mpz_class &exponent) const {
  mpz_class value;
  mpz_powm(value.get_mpz_t(), base.get_mpz_t(), exponent.get_mpz_t(), modulus.get_mpz_t());
  return value;
}

mpz_class Residues::expected(const ir::Schedule &schedule, const Input &input) const {
  mpz_class product = 1;
  for (unsigned pair = 0; pair < schedule.pairs(); ++pair)
    product = product * Residues{modulus, baseOf(pair)}.power(input.exponentOf(pair)) % modulus;
  return product;
}

Residues Residues::generic() {
  // A safe prime, so that repeated squaring does not soon come round.
  static const mpz_class prime = [] {
    mpz_class half("0x2b7e151628aed2a6abf7158809cf4f3");
    do
      mpz_nextprime(half.get_mpz_t(), half.get_mpz_t());
    while (!passesAsPrime(2 * half + 1));
    return mpz_class(2 * half + 1);
  }();
  return {prime, mpz_class("0x243f6a8885a308d313198a2e0370734")};
}

} // namespace atomc::eval
