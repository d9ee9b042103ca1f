#include "tests/cortex-m/program.h"

#include <gtest/gtest.h>

#include <fstream>
#include <random>

namespace atomc::test {
namespace {

using namespace simulator;

/// The function `f`. The assembler accepts every Cortex-M4 instruction in it, whatever the core.
ThumbProgram function(Core core, const std::string &body) {
  return {core, ".syntax unified; .cpu cortex-m4; .fpu fpv4-sp-d16; .thumb\n"
                ".global f; .thumb_func; f: " +
                    body + "\n bx lr\n"};
}

Call callWith(std::uint32_t argument) {
  return {.function = "f", .arguments = {Integer{argument}}, .resultBytes = 4, .digest = true};
}

std::string faultOf(Core core, const std::string &body) {
  Call call = callWith(0);
  call.buffers = {Bytes(16)};
  call.arguments = {Pointer{0, 1}};
  call.stepLimit = 100;
  try {
    function(core, body).call(call);
    return "none";
  } catch (const Fault &fault) {
    return fault.what();
  }
}

#define EXPECT_FAULT(core, body, words)                                                            \
  EXPECT_PRED_FORMAT2(testing::IsSubstring, words, faultOf(core, body))

TEST(CortexSimulator, TheM0LacksThumb2) {
  for (const char *body : {"it eq; moveq r0, r0", "cbz r0, 1f; nop; 1:", "movw r0, #1",
                           "umull r0, r1, r2, r3", "b.w 1f; 1:"}) {
    EXPECT_FAULT(Core::M0, body, "does not have this instruction, at 0x100 (f");
    EXPECT_FAULT(Core::M4, body, "none");
  }
  EXPECT_FAULT(Core::M0, "dmb; mrs r0, apsr", "none");
  EXPECT_FAULT(Core::M4, "vmov s0, r0", "no FPU");
}

TEST(CortexSimulator, UnalignedAccessesFaultAsOnTheChips) {
  for (const char *body : {"ldr r1, [r0]", "strh r1, [r0]"}) {
    EXPECT_FAULT(Core::M0, body, "unaligned");
    EXPECT_FAULT(Core::M4, body, "none");
  }
  EXPECT_FAULT(Core::M4, "ldm r0!, {r1, r2}", "unaligned");
  EXPECT_FAULT(Core::M4, "strd r2, r3, [r0]", "unaligned");
}

TEST(CortexSimulator, CrashesAreFaults) {
  EXPECT_FAULT(Core::M0, "movs r0, #0; str r0, [r0]", "writes outside the RAM");
  EXPECT_FAULT(Core::M4, "mov r0, #0x40000000; ldr r0, [r0]", "reads outside");
  EXPECT_FAULT(Core::M4, "udf #0", "cannot be run");
  EXPECT_FAULT(Core::M4, "1: b 1b", "has not returned");
  EXPECT_FAULT(Core::M0, "mov r8, r0", "r8 changed");
}

TEST(CortexSimulator, UntakenInstructionsCountAndShowInTheDigest) {
  ThumbProgram program =
      function(Core::M4, "cmp r0, #0; itee eq; moveq r0, #5; movne r0, #6; addne.w r0, r0, #1");
  const Outcome zero = program.call(callWith(0));
  const Outcome one = program.call(callWith(1));
  EXPECT_EQ(zero.result, 5U);
  EXPECT_EQ(one.result, 7U);
  for (const Outcome &outcome : {zero, one}) {
    EXPECT_EQ(outcome.instructions, 6U);
    // `it` folds onto the comparison.
    EXPECT_EQ(outcome.cycles, 4U + 3);
  }
  EXPECT_NE(zero.dataDigest, one.dataDigest);
  EXPECT_EQ(one.dataDigest, program.call(callWith(2)).dataDigest);
}

TEST(CortexSimulator, CyclesFollowTheModel) {
  const std::string body = "push {r4, lr}; sub sp, #8; 1: ldr r1, [sp]; muls r1, r0, r1;"
                           "subs r0, #1; bne 1b; bl 2f; add sp, #8; pop {r4, pc}; 2:";
  const Outcome m0 = function(Core::M0, body).call(callWith(2));
  EXPECT_EQ(m0.instructions, 14U);
  EXPECT_EQ(m0.stackBytes, 16U);
  EXPECT_EQ(m0.cycles, 3U + 1 + (4 + 3) + (4 + 1) + 4 + 3 + 1 + 6);
  // `bl` and the return are quicker, and each move of sp delays the access after it.
  EXPECT_EQ(function(Core::M4, body).call(callWith(2)).cycles, m0.cycles - 2 + 2);
}

/// Instructions and their cycles in Arm's manuals, with a refill of 2. The M0's is 0 if it lacks
/// them. r0 and r1 point to memory, and r2 is 0.
struct Timing {
  const char *code;
  unsigned m0, m4;
};

constexpr Timing timings[] = {
    {"adds r3, r1, r2", 1, 1},
    {"mov r12, r1", 1, 1},
    {"muls r3, r1, r3", 1, 1},
    {"rev r3, r1", 1, 1},
    {"umaal r2, r3, r0, r1", 0, 1},
    {"mla r2, r3, r0, r1", 0, 1},
    {"sel r2, r0, r1", 0, 1},
    {"udiv r2, r0, r1", 0, 12},
    {"ldr r3, [r0]", 2, 2},
    {"ldrsh r3, [r0, r2]", 2, 2},
    {"ldr r3, =0x12345678", 2, 2},
    {"ldr r3, [r0], #4", 0, 2},
    {"str r3, [r0, #4]", 2, 1},
    {"strb r3, [r0, #1]", 2, 1},
    {"strh r3, [r0, #2]", 2, 1},
    {"str r12, [r0, #4]", 0, 1},
    {"str r3, [sp, #-4]", 0, 1},
    {"str r3, [r0, r2]", 2, 2},
    {"str r12, [r0, r2]", 0, 2},
    {"str r3, [r0], #4", 0, 2},
    {"ldrd r2, r3, [r0]", 0, 3},
    {"strd r2, r2, [r0]", 0, 3},
    {"ldm r0!, {r1-r3}", 4, 4},
    {"stm r0, {r1-r3, r12}", 0, 5},
    {"push {r3}; str r3, [sp]; pop {r3}", 6, 5},
    // Neighbours.
    {"ldr r3, [r0]; ldr r2, [r1]", 4, 3},
    {"ldr r3, [r0, r2]; ldr r0, [r1]; ldr r2, [r1, #4]", 6, 4},
    {"ldr r3, [r0, r2]; str r3, [r1, #20]", 4, 3},
    {"ldr r3, [r0, r2]; str r3, [r1, r2]", 4, 3},
    {"ldr r2, [r0]; ldr r3, [r1, r2]", 4, 4},
    {"str r3, [r0, r2]; ldr r3, [r1]", 4, 4},
    {"ldr r3, [r0]; ldm r1!, {r2, r3}; ldr r3, [r0]", 7, 7},
    {"adds r0, #4; ldr r3, [r0]", 3, 4},
    {"adds r0, #4; stm r0!, {r2, r3}", 4, 5},
    {"adds r3, #4; str r3, [r0]", 3, 2},
    {"cmp r2, #0; it eq; moveq r3, #1", 0, 2},
    {"cmp.w r2, #0; it ne; ldrne r3, [r0]", 0, 3},
    // Branches.
    {"cmp r2, #0; bne 1f; nop; 1:", 3, 3},
    {"cmp r2, #0; beq 1f; nop; 1:", 4, 4},
    {"cbz r2, 1f; nop; 1:", 0, 3},
    {"b 1f; 1:", 3, 3},
    {"add pc, r2; nop", 3, 3},
    {"mov r3, lr; bl 1f; 1: mov lr, r3", 6, 5},
    {"push {lr}; pop {pc}", 2 + 5 - 3, 2 + 4 - 3},
    {"str lr, [r0]; ldr pc, [r0]", 0, 1 + 5 - 3},
    {"tbb [pc, r2]; .byte 1, 0", 0, 6},
    // The system.
    {"mrs r3, apsr", 4, 2},
    {"msr apsr_nzcvq, r2", 4, 2},
    {"cpsie i", 1, 2},
    {"dmb", 4, 1},
    {"dsb", 4, 1},
    {"isb", 4, 3},
    {"nop.w", 0, 1},
};

TEST(CortexSimulator, EachInstructionTakesWhatItsManualSays) {
  std::string assembly = ".syntax unified; .cpu cortex-m4; .thumb\n";
  for (std::size_t i = 0; i < std::size(timings); ++i)
    assembly += ".global f" + std::to_string(i) + "; .thumb_func; f" + std::to_string(i) + ": " +
                timings[i].code + "\n bx lr\n";
  for (const Core core : {Core::M0, Core::M4}) {
    ThumbProgram program(core, assembly);
    for (std::size_t i = 0; i < std::size(timings); ++i) {
      const unsigned cycles = core == Core::M0 ? timings[i].m0 : timings[i].m4;
      if (cycles == 0)
        continue;
      const Call call{.function = 'f' + std::to_string(i),
                      .buffers = {Bytes(32)},
                      .arguments = {Pointer{0, 0}, Pointer{0, 0}, Integer{0}}};
      // The 3 are for `bx lr`, which a row that returns by itself takes off.
      EXPECT_EQ(program.call(call).cycles, cycles + 3) << timings[i].code;
    }
  }
}

TEST(CortexSimulator, LaterArgumentsGoOnTheStack) {
  Call call = callWith(0);
  call.arguments = {Integer{1}, Integer{0x300000002, 8}, Integer{4, 1}, Integer{0x50}};
  EXPECT_EQ(
      function(Core::M0, "ldr r0, [sp]; ldr r1, [sp, #4]; adds r0, r1; lsls r3, #8; adds r0, r3")
          .call(call)
          .result,
      0x354U);
}

TEST(CortexSimulator, LeakageIsWhatEachInstructionWrites) {
  ThumbProgram program =
      function(Core::M4, "movs r0, #0xf0; movs r0, #0xf0; cmp r0, #1; movs r0, #7;"
                         "strb r0, [sp, #-1]; it eq; moveq r0, #0xff");
  const ScratchFolder folder;
  const auto samples = [&](LeakageModel model) {
    Call call = callWith(0);
    call.leakage = {folder.path("samples"), model};
    program.call(call);
    std::ifstream file(folder.path("samples"), std::ios::binary);
    std::vector<int> values;
    for (int low = file.get(); low != EOF; low = file.get())
      values.push_back(low + 256 * file.get());
    return values;
  };
  EXPECT_EQ(samples(LeakageModel::HammingWeight), (std::vector{4, 4, 0, 3, 3, 0, 0, 0}));
  // Unused memory holds 0xa5.
  EXPECT_EQ(samples(LeakageModel::HammingDistance), (std::vector{4, 0, 0, 7, 3, 0, 0, 0}));
}

/// The leakage model and the stack figure rest on the rules' list of written registers.
TEST(CortexSimulator, TheDecoderKnowsEveryRegisterThatChanges) {
  cortex_m::CortexMachine machine(targetOf(Core::M4));
  const auto &architecture = atomc::machine::architectureOf(*targetOf(Core::M4).core);
  Bytes encoding;
  atomc::machine::Decoder decoder(
      architecture,
      [&](std::uint32_t at) {
        return std::span(encoding).subspan(std::min<std::size_t>(at, encoding.size()));
      },
      atomc::machine::Unpredictable::Decode);
  std::mt19937 random(1);
  unsigned ran = 0;
  for (unsigned trial = 0; trial < 8000; ++trial) {
    const std::uint16_t first = trial % 2 ? random() : 0xe800 + random() % 0x1800;
    const std::uint16_t second = random();
    Bytes code{0, 0, 0, 0, 0x00, 0xbf, 0xfe, 0xe7};
    for (unsigned i = 0; i < 4; ++i)
      code[i] = (first | (first >= 0xe800 ? second : 0xbf00U) << 16) >> 8 * i;
    encoding = code;
    decoder.forget();
    const cortex_m::Timing effects = cortex_m::timingOf(architecture, decoder.at(0));
    // The system instructions would change the processor's mode for the later trials.
    if (effects.conditionals || (first & 0xff80) == 0xf380 || (first & 0xff00) == 0xb600)
      continue;
    const std::uint32_t address = 0x1000 + 8 * trial;
    machine.writeFlash(address, code);
    std::array<std::uint32_t, cortex_m::programRegister> before;
    for (unsigned i = 0; i < before.size(); ++i)
      machine.setReg(i, before[i] = machine.platform().ram.begin + 0x8000 + 4 * (random() % 999));
    try {
      machine.step(address);
    } catch (const Fault &) {
      continue;
    }
    ++ran;
    for (unsigned i = 0; i < before.size(); ++i)
      ASSERT_TRUE(machine.reg(i) == before[i] || (effects.registers >> i & 1))
          << std::hex << first << " " << second << " changes r" << std::dec << i;
  }
  EXPECT_GT(ran, 3000U);
}

} // namespace
} // namespace atomc::test
