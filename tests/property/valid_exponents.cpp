#include "eval/requirement_solver.h"
#include "eval/valid_exponent.h"
#include "frontend/sema/sema.h"
#include "ir/operators.h"
#include "support/diagnostic.h"

#include <gtest/gtest.h>

#include <random>

namespace atomc::test {
namespace {

ir::Schedule requiring(const std::string &clauses) {
  return sema::readSchedule(
      std::make_shared<SourceFile>("s.sched", "schedule s(m: group, d: secret bits[k]) -> group "
                                              "computes m ** d " +
                                                  clauses + " { return m; }"),
      {});
}

std::string randomInteger(std::mt19937 &random, unsigned depth) {
  const auto below = [&] { return randomInteger(random, depth - 1); };
  if (depth == 0) {
    const std::string number = std::to_string(random() % 5);
    const std::string leaves[] = {"k", number, "d[" + number + "]", "d[k - " + number + "]",
                                  "(3 * d[" + number + "] - 2)"};
    return leaves[random() % std::size(leaves)];
  }
  const std::string left = below();
  const std::string right = below();
  const unsigned pick = random() % (std::size(ir::binaryOperators) + 2);
  if (pick == std::size(ir::binaryOperators))
    return "d[" + left + "]";
  if (pick > std::size(ir::binaryOperators))
    return "(not " + left + " ? -" + right + " : " + below() + ")";
  return "(" + left + " " + std::string(ir::binaryOperators[pick].spelling) + " " + right + ")";
}

/// By the interpreter, which shares no code with the search.
bool anyExponentRuns(const ir::Schedule &schedule, unsigned k) {
  const eval::Flow flow(schedule);
  for (unsigned d = 0; d < 1U << k; ++d)
    if (eval::run(flow, {k, d}).end == eval::Run::End::Returned)
      return true;
  return false;
}

TEST(ValidExponents, AreFoundJustWhenBruteForceFindsOne) {
  std::mt19937 random(1);
  unsigned outcomes[2] = {};
  for (unsigned trial = 0; trial < 150; ++trial) {
    std::string clauses = "requires " + randomInteger(random, 2);
    clauses += " == " + randomInteger(random, 1);
    clauses += " requires " + randomInteger(random, 2);
    ir::Schedule schedule;
    try {
      schedule = requiring(clauses);
    } catch (const Error &) {
      continue; // It divides by a constant zero.
    }
    SCOPED_TRACE(clauses);
    const bool atFive = anyExponentRuns(schedule, 5);
    ++outcomes[atFive];
    EXPECT_EQ(eval::findValidExponent(schedule, 5, trial % 32).has_value(), atFive);
    const auto input = eval::solveRequirements(schedule, 4, 5, 0, Deadline::never());
    ASSERT_EQ(input.has_value(), atFive || anyExponentRuns(schedule, 4));
    if (input) {
      EXPECT_EQ(eval::run(eval::Flow(schedule), *input).end, eval::Run::End::Returned);
    }
  }
  EXPECT_GT(std::min(outcomes[0], outcomes[1]), 20U);
}

TEST(ValidExponents, MeetAChainThroughEveryBitOfALongExponent) {
  std::string clauses;
  for (unsigned at = 0; at + 1 < 2048; ++at)
    clauses += "requires d[" + std::to_string(at) + "] != d[" + std::to_string(at + 1) + "] ";
  const mpz_class odd = ((mpz_class(1) << 2048) - 1) / 3;
  EXPECT_EQ(eval::findValidExponent(requiring(clauses + "requires d[k - 1]"), 2048), 2 * odd);
  EXPECT_EQ(eval::findValidExponent(requiring(clauses + "requires d[k - 2]"), 2048), odd);
  EXPECT_FALSE(eval::findValidExponent(requiring(clauses + "requires d[0] == d[k - 1]"), 2048));
}

TEST(ValidExponents, KeepTheBitsThatAreNotRead) {
  const ir::Schedule schedule = requiring("requires d[0] != d[1] requires d[0]");
  EXPECT_EQ(eval::findValidExponent(schedule, 8, 0xa2), 0xa1);
}

} // namespace
} // namespace atomc::test
