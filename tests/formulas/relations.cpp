#include "curves/formulas/locus.h"
#include "smt/solver.h"

#include <gtest/gtest.h>

namespace atomc::formulas {
namespace {

const Expression u = Expression::variable(0), v = Expression::variable(1);
const Expression one = Expression::constant(1);

bool z3Confirms(const smt::Script &script) {
  return smt::Solver().proves(script, Deadline::never());
}

TEST(Relations, TwoIsZeroOnlyInCharacteristicTwo) {
  const Expression frobenius = (u + v).power(2) - u * u - v * v;
  Relations binary({}, true), odd({}, false);
  EXPECT_FALSE(odd.claimZero(frobenius));
  ASSERT_TRUE(binary.claimZero(frobenius));
  EXPECT_TRUE(z3Confirms(binary.script("")));
}

TEST(Relations, WhatHoldsOnlyForRealNumbersIsNotClaimed) {
  // Over the reals u^2 + v^2 = 0 makes u zero. Modulo 5, u = 1 and v = 2 do not.
  Relations relations({{u * u + v * v, 1}}, false);
  EXPECT_FALSE(relations.claimZero(u));
  EXPECT_TRUE(relations.claimZero(u.power(4) - v.power(4)));
}

TEST(Relations, Z3RejectsAWrongExpansion) {
  // The search reads the expansion, and Z3 the computation. Make the first lie about the second.
  const Expression product = (u + one) * (u - one);
  const_cast<Polynomial &>(product.expanded()) = (u * u).expanded();
  Relations relations({}, false);
  ASSERT_TRUE(relations.claimZero(product - u * u));
  EXPECT_FALSE(z3Confirms(relations.script("")));
}

TEST(Locus, DoubtsEachFactorThatNothingAccountsFor) {
  Locus locus(Relations({}, false));
  locus.assumeNonZero(u * (u - v));
  const Expression value = Expression::constant(60) * u * u * (v - u) * (v + one);
  ASSERT_TRUE(locus.requireNonZero(Expression(value.expanded())));
  EXPECT_EQ(locus.doubts(), (std::vector{Polynomial(5), (v + one).expanded()}));
  EXPECT_TRUE(z3Confirms(locus.script("")));
  EXPECT_FALSE(locus.requireNonZero(u * (v - v)));
}

TEST(Polynomial, GivesUpBeforeAnExponentOverflows) {
  const Polynomial high = Polynomial::variable(3, 100);
  EXPECT_THROW(high * high, GaveUp);
  EXPECT_FALSE(Polynomial::variable(4).dividedBy(high, false));
}

} // namespace
} // namespace atomc::formulas
