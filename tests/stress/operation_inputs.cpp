// The finder of inputs, and the interpreter of operations, at the sizes that users ship.

#include "eval/operation_inputs.h"
#include "curves/curve_file.h"
#include "frontend/sema/library.h"
#include "frontend/sema/sema.h"
#include "ir/straight_line.h"
#include "support/number.h"

#include <gtest/gtest.h>

namespace atomc::test {
namespace {

ir::Schedule libraryOperation(const std::string &name) {
  return sema::readSchedule(sema::findInLibrary(name), {});
}

TEST(OperationInputs, GiveResultsOfTheLibrarysOperations) {
  for (const std::string &name : sema::libraryOperations()) {
    const ir::Schedule operation = libraryOperation(name);
    for (const char *curve : {"p256", "ed25519"}) {
      const eval::SizedOperation sized(
          operation, 33, curves::findNamedCurve(operation.operation->curve.value_or(curve)));
      const eval::OperationRun run =
          runOperation(sized, findOperationInputs(sized, {.seed = 1}).value(), {.seed = 2});
      EXPECT_EQ(run.end, eval::OperationRun::End::Result) << name << ": " << run.what;
      EXPECT_TRUE(run.meetsAssumptions) << name;
      EXPECT_FALSE(run.falsePostcondition) << name;
    }
  }
}

TEST(OperationInputs, IncludeRsaKeysOfFullLength) {
  const ir::Schedule operation = libraryOperation("rsa_private");
  const auto index = [&](const char *name) { return ir::findParameter(operation, name).value(); };
  for (const unsigned bytes : {32, 33, 64, 128}) {
    const eval::SizedOperation sized(operation, bytes, std::nullopt);
    const eval::OperationInputs inputs =
        findOperationInputs(sized, {.seed = bytes, .fixed = {{index("e"), {.number = 3}}}}).value();
    EXPECT_EQ(bitLength(inputs[index("n")].number), 8 * bytes);
    EXPECT_EQ(inputs[index("n")].number, inputs[index("p")].number * inputs[index("q")].number);
    EXPECT_EQ(encodeInputs(sized, inputs)[index("e")], (std::vector<std::uint8_t>{0, 0, 0, 3}));
  }
}

TEST(OperationInterpreter, GivesTheFirstVectorOfRfc7748) {
  const ir::Schedule operation = libraryOperation("x25519");
  const eval::SizedOperation sized(operation, 0, curves::findNamedCurve("curve25519"));
  const auto number = [](const char *digits) { return mpz_class(digits, 16); };
  const eval::OperationRun run = runOperation(
      sized,
      {{.number = number("4c1cabd0a603a9103b35b326ec2466727c5fb124a4c19435db3030586768dbe6")},
       {.number = number("c49a44ba44226a50185afcc10a4c1462dd5e46824b15163b9d7c52f06be346a5")}});
  ASSERT_EQ(run.end, eval::OperationRun::End::Result);
  EXPECT_EQ(run.output[0].number,
            number("5285a2775507b454f7711c4903cfec324f088df24dea948e90c6e99d3755dac3"));
}

} // namespace
} // namespace atomc::test
