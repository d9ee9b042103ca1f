#include "comparison.h"

#include "check/flow/core.h"
#include "targets/isa/avr/semantics/instructions.h"
#include "targets/isa/thumb/semantics/instructions.h"

#include <gtest/gtest.h>

namespace atomc::audit::testing {
namespace {

using Insn = const Instruction &;

const Encodings &encodingsOf(const Architecture &chip) {
  static std::map<std::string, Encodings> cache;
  Random random(1);
  if (!cache.contains(chip.target))
    cache[chip.target] = findEncodings(chip, *referenceFor(chip), random);
  return cache[chip.target];
}

/// Returns the opcodes of the table that never ran.
std::vector<std::string> expectAgreement(const Architecture &chip, unsigned casesPerOpcode) {
  Random random(2);
  const unsigned effort = std::getenv("ATOMC_LONG_TESTS") ? 20 : 1;
  const Comparison comparison = compare(chip, encodingsOf(chip), casesPerOpcode * effort, random);
  for (const auto &[opcode, mismatch] : comparison.mismatches)
    ADD_FAILURE() << opcode << ": " << mismatch;
  std::vector<std::string> untested;
  for (const auto &[opcode, rule] : chip.rules)
    if (!comparison.runs.contains(opcode))
      untested.push_back(opcode);
  return untested;
}

TEST(InstructionTables, AvrAgreesWithSimavr) {
  // These reach only peripherals, so they always give a finding, and no clean verdict rests on
  // them.
  EXPECT_EQ(expectAgreement(avrArchitecture(), 250),
            (std::vector<std::string>{"CBIAb", "SBIAb", "SBICAb", "SBISAb"}));
}

TEST(InstructionTables, CortexM4AgreesWithUnicorn) {
  EXPECT_EQ(::testing::PrintToString(expectAgreement(cortexM4Architecture(), 100)), "{}");
}

TEST(InstructionTables, CortexM0AgreesWithUnicorn) {
  for (const std::string &opcode : expectAgreement(cortexM0Architecture(), 100))
    EXPECT_TRUE(opcode.starts_with("t2") || opcode.starts_with("V") || opcode.starts_with("tCB"))
        << opcode << " never ran";
}

/// What the comparison says of a table in which this rule is replaced.
std::string verdictOn(const Architecture &original, const std::string &opcode, Rule planted) {
  Architecture chip = original;
  chip.rules.at(opcode) = planted;
  Random random(3);
  auto comparison = compare(chip, {{opcode, encodingsOf(original).at(opcode)}}, 300, random);
  return comparison.mismatches[opcode];
}

void expectCaught(const std::string &verdict, const std::string &reason) {
  EXPECT_NE(verdict.find(reason), std::string::npos) << verdict;
}

TEST(PlantedRule, WrongResultIsCaught) {
  expectCaught(verdictOn(avrArchitecture(), "SWAPRd", [](Core &, Insn) {}), ", not ");
  expectCaught(verdictOn(cortexM4Architecture(), "t2MLS", cortexM4Architecture().rules.at("t2MLA")),
               ", not ");
}

TEST(PlantedRule, FlagWronglyCalledPublicIsCaught) {
  // It is right on known values, and drops the taint of the carry.
  const Rule planted = [](Core &core, Insn i) {
    avrArchitecture().rules.at("ADDRdRr")(core, i);
    core.set(avr::C, constant(core.get(avr::C).bits));
  };
  expectCaught(verdictOn(avrArchitecture(), "ADDRdRr", planted), "flag C is");
}

TEST(PlantedRule, InputWronglyCalledIrrelevantIsCaught) {
  // The result's unknown bits are right, but it does not name the carry's secret.
  const Rule planted = [](Core &core, Insn i) {
    const Labels operands = core.get(i[1]).labels | core.get(i[2]).labels;
    cortexM0Architecture().rules.at("tADC")(core, i);
    Value result = core.get(i[0]);
    result.labels &= operands;
    core.set(i[0], result);
  };
  expectCaught(verdictOn(cortexM0Architecture(), "tADC", planted), "calls irrelevant");
}

TEST(PlantedRule, UnreportedSkipIsCaught) {
  const Rule planted = [](Core &core, Insn i) {
    if (bit(core.get(i[0]), i[1]).bits != 0)
      core.skipNext();
  };
  expectCaught(verdictOn(avrArchitecture(), "SBRSRrB", planted), "goes to");
}

} // namespace
} // namespace atomc::audit::testing
