#include "curves/formulas/locus.h"
#include "smt/solver.h"

#include <gtest/gtest.h>

namespace atomc::formulas {
namespace {

algebra::Graph graph(2);
const Expression u = graph.numbered(0), v = graph.numbered(1);
const Expression one = graph.integer(1);

bool z3Confirms(const smt::Script &script) {
  return smt::Solver().proves(script, Deadline::never());
}

TEST(Relations, TwoIsZeroOnlyInCharacteristicTwo) {
  const Expression frobenius = (u + v).power(2) - u * u - v * v;
  Relations binary(graph, {}, true), odd(graph, {}, false);
  EXPECT_FALSE(odd.claimZero(frobenius));
  ASSERT_TRUE(binary.claimZero(frobenius));
  EXPECT_TRUE(z3Confirms(binary.script("")));
}

TEST(Relations, WhatHoldsOnlyForRealNumbersIsNotClaimed) {
  // Over the reals u^2 + v^2 = 0 makes u zero. Modulo 5, u = 1 and v = 2 do not.
  Relations relations(graph, {{u * u + v * v, 1}}, false);
  EXPECT_FALSE(relations.claimZero(u));
  EXPECT_TRUE(relations.claimZero(u.power(4) - v.power(4)));
}

TEST(Relations, Z3RejectsAWrongExpansion) {
  // The search reads the expansion, and Z3 the computation. Make the first lie about the second.
  const Expression product = (u + one) * (u - one);
  const_cast<Polynomial &>(product.expanded()) = (u * u).expanded();
  Relations relations(graph, {}, false);
  ASSERT_TRUE(relations.claimZero(product - u * u));
  EXPECT_FALSE(z3Confirms(relations.script("")));
}

TEST(Locus, DoubtsEachFactorThatNothingAccountsFor) {
  Locus locus(Relations(graph, {}, false));
  locus.assumeNonZero(u * (u - v));
  const Expression value = graph.integer(60) * u * u * (v - u) * (v + one);
  ASSERT_TRUE(locus.requireNonZero(graph.leaf(value.expanded())));
  EXPECT_EQ(locus.doubts(), (std::vector{Polynomial(5), (v + one).expanded()}));
  EXPECT_TRUE(z3Confirms(locus.script("")));
  EXPECT_FALSE(locus.requireNonZero(u * (v - v)));
}

} // namespace
} // namespace atomc::formulas
