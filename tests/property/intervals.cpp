#include "algebra/interval.h"
#include "ir/integer_ops.h"
#include "ir/operators.h"

#include <gtest/gtest.h>

#include <cmath>
#include <optional>
#include <vector>

namespace atomc::test {
namespace {

using Small = algebra::Interval<long>;

std::vector<Small> intervalsWithin(long low, long high) {
  std::vector<Small> all;
  for (; low <= high; ++low)
    for (long end = low; end <= high; ++end)
      all.push_back({low, end});
  return all;
}

long toLong(const mpz_class &value) {
  return value.get_si();
}
long toLong(algebra::Wide value) {
  return static_cast<long>(value);
}

/// The smallest interval that holds every result, if any pair of operands has one.
std::optional<Small> byBruteForce(ir::Op op, Small left, Small right) {
  std::optional<Small> all;
  for (long x = left.low; x <= left.high; ++x)
    for (long y = right.low; y <= right.high; ++y)
      if (!ir::faultOf(op, x, y)) {
        const Small result = Small::of(toLong(ir::applyBinary(op, x, y)));
        all = join(all.value_or(result), result);
      }
  return all;
}

template <class Int> std::optional<Small> byIntervals(ir::Op op, Small left, Small right) {
  using Interval = algebra::Interval<Int>;
  std::optional<Small> all;
  ir::forEachFaultlessPart(op, Interval{right.low, right.high}, [&](const Interval &part) {
    const auto [low, high] = ir::applyToIntervals(op, Interval{left.low, left.high}, part);
    const Small results{toLong(low), toLong(high)};
    all = join(all.value_or(results), results);
  });
  return all;
}

TEST(Intervals, HoldEveryResultAndMostOperatorsNoMore) {
  using enum ir::Op;
  for (const auto &[op, spelling, precedence] : ir::binaryOperators)
    for (const Small left : intervalsWithin(-5, 5))
      for (const Small right : intervalsWithin(-3, 4)) {
        const bool mayBeLoose = (op == Modulo || op == BitAnd || op == BitOr || op == BitXor) &&
                                !(left.isSingle() && right.isSingle());
        const std::optional<Small> exact = byBruteForce(op, left, right);
        for (const std::optional<Small> found :
             {byIntervals<algebra::Wide>(op, left, right), byIntervals<mpz_class>(op, left, right)})
          ASSERT_TRUE(exact
                          ? found && exact->within(*found) && (mayBeLoose || found->within(*exact))
                          : !found)
              << left.low << ".." << left.high << ' ' << spelling << ' ' << right.low << ".."
              << right.high;
      }
}

TEST(Intervals, SumsAndProductsAreThoseOfTheLanguage) {
  const auto expect = [](ir::Op op, Small left, Small right, Small found) {
    const Small exact = byBruteForce(op, left, right).value();
    EXPECT_TRUE(exact.low == found.low && exact.high == found.high);
  };
  for (const Small left : intervalsWithin(-3, 3))
    for (const Small right : intervalsWithin(-3, 3)) {
      expect(ir::Op::Add, left, right, left + right);
      expect(ir::Op::Subtract, left, right, left - right);
      expect(ir::Op::Multiply, left, right, left * right);
    }
}

TEST(Intervals, TakeTheFewestBits) {
  for (const Small each : intervalsWithin(-33, 33)) {
    unsigned bits = each.isSigned();
    while (!each.within(each.isSigned() ? Small{-(1L << (bits - 1)), (1L << (bits - 1)) - 1}
                                        : Small::ofBits(bits)))
      ++bits;
    ASSERT_EQ((algebra::Interval<algebra::Wide>{each.low, each.high}.bits()), bits);
    ASSERT_EQ((algebra::Interval<mpz_class>{each.low, each.high}.bits()), bits);
  }
  EXPECT_EQ(algebra::Interval<algebra::Wide>::ofBits(64).storageBits(), 64U);
  EXPECT_EQ(algebra::Interval<algebra::Wide>::ofBits(65).storageBits(), 128U);
}

TEST(Intervals, QuotientsRoundDown) {
  for (long x = -20; x <= 20; ++x)
    for (const long y : {-7, -2, -1, 1, 2, 7}) {
      const long quotient = std::lround(std::floor(double(x) / double(y)));
      EXPECT_EQ(ir::applyBinary(ir::Op::Divide, x, y), quotient);
      EXPECT_EQ(ir::applyBinary(ir::Op::Modulo, x, y), x - quotient * y);
    }
}

} // namespace
} // namespace atomc::test
