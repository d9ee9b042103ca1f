#include "check/power/form.h"
#include "check/power/word.h"

#include <gtest/gtest.h>

#include <bit>
#include <random>
#include <set>

namespace atomc::audit::power {
namespace {

/// Words over a few variables, of which the first two are public.
class PowerWords : public testing::Test {
protected:
  static constexpr unsigned variables = 5;

  PowerWords() {
    for (unsigned index = 0; index < variables; ++index)
      support.push_back(
          functions.supportOf(functions.variable(index < 2 ? Source::Public : Source::Code))[0]);
  }

  Node drawBit() {
    const unsigned table = random();
    const unsigned used = random() & random();
    return functions.fromTable(support,
                               [&](unsigned row) { return (table >> (row & used) & 1) != 0; });
  }
  Word draw(unsigned width) {
    Word word{.functions = &functions};
    for (unsigned index = 0; index < width; ++index)
      word.bits[index] = drawBit();
    return word;
  }
  Bits valueOf(const Word &word, unsigned row) const {
    Bits value = 0;
    for (unsigned index = 0; index < Word::width; ++index)
      value |= Bits{functions.evaluate(word.bits[index], support, row)} << index;
    return value;
  }

  Functions functions;
  Support support;
  std::mt19937 random{1};
};

TEST_F(PowerWords, OperationsAreThoseOnNumbers) {
  for (unsigned round = 0; round < 100; ++round) {
    const unsigned width = round % 2 == 0 ? 8 : 32;
    const unsigned count = random() % width;
    const Word a = draw(width);
    const Word b = round % 3 == 0 ? Word::constant(Bits{1} << count) : draw(width);
    const Word carry = draw(1);
    if (!a.dependsOnKey())
      continue;
    const machine::Sum<Word> sum = add(a, b, carry, width);
    const machine::Product<Word> product = multiply(a, b, width);
    const Word mixed = (a & b) ^ (a >> count | b);
    for (unsigned row = 0; row < 1U << variables; ++row) {
      const Bits x = valueOf(a, row);
      const Bits y = valueOf(b, row);
      ASSERT_EQ(valueOf(sum.value, row) | valueOf(sum.carry, row) << width,
                x + y + valueOf(carry, row));
      ASSERT_EQ(valueOf(product.low, row) | valueOf(product.high, row) << width, x * y);
      ASSERT_EQ(valueOf(mixed, row), (x & y) ^ (x >> count | y));
      ASSERT_EQ(valueOf(isZero(field(a, 1, 2)), row), Bits{(x & 6) == 0});
      ASSERT_EQ(valueOf(signExtended(a, 3, 8), row), (x & 3) | (x & 4 ? 0xfc : 0));
    }
  }
}

TEST_F(PowerWords, BalanceIsThatOfEveryCase) {
  unsigned evenCases = 0;
  for (unsigned round = 0; round < 2000; ++round) {
    // a + b is (a & b) + (a | b), so these have one weight, unless a bit is drawn anew.
    const Word a = draw(1);
    const Word b = draw(1);
    Word word = a | b << 2 | (!(a & b)) << 4 | (!(a | b)) << 6;
    if (round % 2 != 0)
      word.bits[random() % 8] = drawBit();
    word.functions = &functions;
    std::set<std::pair<unsigned, int>> weights;
    for (unsigned row = 0; row < 1U << variables; ++row)
      weights.emplace(row % 4, std::popcount(valueOf(word, row)));
    const bool even = weights.size() == 4;
    ASSERT_EQ(functions.balanceOf(word.bits), even ? Balance::Even : Balance::Uneven);
    evenCases += even;
  }
  EXPECT_GE(evenCases, 1000U);
  EXPECT_LT(evenCases, 1900U);
}

TEST(PowerForms, AJoinHoldsCodesOnlyIfBothSidesDo) {
  const Value code = withForm(unknownValue(2, 1), Form::Codes);
  EXPECT_EQ(joinForms(code, constant(2)), Form::Codes);
  EXPECT_EQ(joinForms(code, constant(0)), Form::Paired);
  EXPECT_EQ(joinForms(code, constant(6)), Form::Paired);
  EXPECT_EQ(joinForms(unknownValue(2), code), Form::Paired);
  EXPECT_EQ(joinForms(code, withForm(unknownValue(8, 1), Form::Key)), Form::Tangled);
}

} // namespace
} // namespace atomc::audit::power
