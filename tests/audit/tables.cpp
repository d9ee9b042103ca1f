#include "comparison.h"

#include "check/flow/domain.h"
#include "targets/isa/avr/semantics/description.h"
#include "targets/isa/thumb/semantics/arithmetic.h"

#include <gtest/gtest.h>

namespace atomc::audit::testing {
namespace {

using machine::Insn;
using Rule = machine::Rule<FlowDomain>;

const Architecture &named(const char *core) {
  return machine::architectureOf(target::findCore(core));
}

const Encodings &encodingsOf(const Architecture &architecture) {
  static std::map<std::string, Encodings> cache;
  Random random(1);
  if (!cache.contains(architecture.core->name))
    cache[architecture.core->name] =
        findEncodings(architecture, *referenceFor(architecture), random);
  return cache[architecture.core->name];
}

/// Returns the opcodes of the table that never ran.
std::vector<std::string> expectAgreement(const Architecture &architecture,
                                         unsigned casesPerOpcode) {
  Random random(2);
  const unsigned effort = std::getenv("ATOMC_LONG_TESTS") ? 20 : 1;
  const Comparison comparison = compare(architecture, flowSemantics(architecture),
                                        encodingsOf(architecture), casesPerOpcode * effort, random);
  for (const auto &[opcode, mismatch] : comparison.mismatches)
    ADD_FAILURE() << opcode << ": " << mismatch;
  std::vector<std::string> untested;
  for (const auto &[opcode, rule] : flowSemantics(architecture).rules)
    if (!comparison.runs.contains(opcode))
      untested.push_back(opcode);
  return untested;
}

TEST(InstructionTables, AvrAgreesWithSimavr) {
  // These reach only peripherals, so they always give a finding, and no clean verdict rests on
  // them.
  EXPECT_EQ(expectAgreement(named("avr6"), 250),
            (std::vector<std::string>{"CBIAb", "SBIAb", "SBICAb", "SBISAb"}));
}

TEST(InstructionTables, CortexM4AgreesWithUnicorn) {
  EXPECT_EQ(::testing::PrintToString(expectAgreement(named("cortex-m4"), 100)), "{}");
}

TEST(InstructionTables, CortexM0AgreesWithUnicorn) {
  for (const std::string &opcode : expectAgreement(named("cortex-m0"), 100))
    EXPECT_TRUE(opcode.starts_with("t2") || opcode.starts_with("V") || opcode.starts_with("tCB"))
        << opcode << " never ran";
}

/// What the comparison says of a table in which this rule is replaced.
std::string verdictOn(const Architecture &original, const std::string &opcode, Rule planted) {
  Semantics semantics = flowSemantics(original);
  semantics.rules.at(opcode) = planted;
  Random random(3);
  auto comparison =
      compare(original, semantics, {{opcode, encodingsOf(original).at(opcode)}}, 300, random);
  return comparison.mismatches[opcode];
}

void expectCaught(const std::string &verdict, const std::string &reason) {
  EXPECT_NE(verdict.find(reason), std::string::npos) << verdict;
}

TEST(PlantedRule, WrongResultIsCaught) {
  expectCaught(verdictOn(named("avr6"), "SWAPRd", [](FlowDomain &, Insn) {}), ", not ");
  expectCaught(
      verdictOn(named("cortex-m4"), "t2MLS", flowSemantics(named("cortex-m4")).rules.at("t2MLA")),
      ", not ");
}

TEST(PlantedRule, FlagWronglyCalledPublicIsCaught) {
  // It is right on known values, and drops the taint of the carry.
  const Rule planted = [](FlowDomain &core, Insn i) {
    flowSemantics(named("avr6")).rules.at("ADDRdRr")(core, i);
    core.set(avr::C, constant(core.get(avr::C).bits));
  };
  expectCaught(verdictOn(named("avr6"), "ADDRdRr", planted), "flag C is");
}

TEST(PlantedRule, InputWronglyCalledIrrelevantIsCaught) {
  // The result's unknown bits are right, but it does not name the carry's secret.
  const Rule planted = [](FlowDomain &core, Insn i) {
    const Labels operands = core.get(i[1]).labels | core.get(i[2]).labels;
    flowSemantics(named("cortex-m0")).rules.at("tADC")(core, i);
    Value result = core.get(i[0]);
    result.labels &= operands;
    core.set(i[0], result);
  };
  expectCaught(verdictOn(named("cortex-m0"), "tADC", planted), "calls irrelevant");
}

/// The flow domain never evaluates the function that the rules give for a shift by an unknown
/// count.
template <thumb::Shift kind> void shiftNumbers(FlowDomain &core, Insn i) {
  const Value a = core.get(i[1]);
  const Value count = field(core.get(i[2]), 0, 8);
  const Value carry = core.get(thumb::C);
  flowSemantics(core.architecture()).rules.at(i.opcode)(core, i);
  if (!a.known() || !count.known() || !carry.known())
    return;
  const Bits shifted = thumb::shiftedBits(kind, a.bits, count.bits, carry.bits);
  core.set(i[0], constant(shifted));
  core.set(thumb::C, constant(shifted >> 32));
}

TEST(InstructionTables, ShiftsOfNumbersAgreeWithUnicorn) {
  using enum thumb::Shift;
  EXPECT_EQ(verdictOn(named("cortex-m0"), "tLSLrr", shiftNumbers<Lsl>), "");
  EXPECT_EQ(verdictOn(named("cortex-m0"), "tLSRrr", shiftNumbers<Lsr>), "");
  EXPECT_EQ(verdictOn(named("cortex-m0"), "tASRrr", shiftNumbers<Asr>), "");
  EXPECT_EQ(verdictOn(named("cortex-m0"), "tROR", shiftNumbers<Ror>), "");
  expectCaught(verdictOn(named("cortex-m0"), "tASRrr", shiftNumbers<Lsr>), ", not ");
}

TEST(PlantedRule, UnreportedSkipIsCaught) {
  const Rule planted = [](FlowDomain &core, Insn i) {
    if (bit(core.get(i[0]), i[1]).bits != 0)
      core.skipNext();
  };
  expectCaught(verdictOn(named("avr6"), "SBRSRrB", planted), "goes to");
}

} // namespace
} // namespace atomc::audit::testing
