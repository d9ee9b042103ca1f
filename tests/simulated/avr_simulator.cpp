// The simulators' shared measurements and checks, on small AVR programs with planted faults.
#include "tests/simulated/simulation.h"

#include <gtest/gtest.h>

#include <fstream>

namespace atomc::test {
namespace {

using namespace simulator;

class AvrSimulator : public testing::Test {
protected:
  void SetUp() override {
    if (!canSimulate(avr))
      GTEST_SKIP() << "needs libsimavr-dev";
  }

  /// Loads a function `f`, with `$` between its instructions.
  Client &assemble(const std::string &body) {
    return simulation.emplace(avr, "f.S", ".global f\nf: " + body + "\n").client();
  }

  static std::string faultOf(const std::function<void()> &action) {
    try {
      action();
    } catch (const Fault &fault) {
      return fault.what();
    }
    return "no fault";
  }

  const target::Target &avr = target::findTarget("avr");
  std::optional<Simulation> simulation;
};

TEST_F(AvrSimulator, CallsCUnderItsAbi) {
  simulation.emplace(avr, "f.c", R"(
    long bias = 1000, calls;
    long twice(long x) { return 2 * x; }
    long f(char *p, const char *alias, char c, long long wide, long (*g)(long), long last) {
      p[1] = c;
      return g(alias[0] + (long)wide + last) + bias + calls++;
    })");
  const Call call{.function = "f",
                  .buffers = {{1, 2, 3}},
                  .arguments = {Pointer{0}, Pointer{0, 1}, Integer{7, 1}, Integer{70000, 8},
                                SymbolAddress{"twice"}, Integer{std::uint32_t(-80000), 4}},
                  .resultBytes = 4};
  // Each call starts from the variables' initial values.
  for (int i = 0; i < 2; ++i) {
    const Outcome outcome = simulation->client().call(call);
    EXPECT_EQ(outcome.signedResult(4), 2 * (7 + 70000 - 80000) + 1000);
    EXPECT_EQ(outcome.buffers[0], (Bytes{1, 7, 3}));
  }
  EXPECT_EQ(simulation->client().greeting().staticRamBytes, 8U);
}

TEST_F(AvrSimulator, CountsAsTheDataSheetDoes) {
  Client &client = assemble("ldi r24, 3 $ 1: rcall g $ dec r24 $ brne 1b $ ret\n"
                            ".global g\ng: push r24 $ pop r0 $ ret");
  std::vector<std::uint64_t> progress;
  const Outcome outcome = client.call(
      {.function = "f", .count = {"g"}, .progressEvery = 8, .profile = true, .returnStack = true},
      [&](const Progress &now) { progress.push_back(now.instructions); });
  EXPECT_EQ(outcome.instructions, 20U);
  EXPECT_EQ(outcome.cycles, 1 + 3 * (4 + 2 + 2 + 5 + 1 + 2) - 1 + 5U);
  EXPECT_EQ(outcome.stackBytes, 7U);
  EXPECT_EQ(outcome.stack.at(0), 1);
  EXPECT_EQ(outcome.counts.at("g"), 3U);
  EXPECT_EQ(progress, (std::vector<std::uint64_t>{8, 16}));
  ASSERT_EQ(outcome.profile.size(), 2U);
  EXPECT_EQ(outcome.profile[0].symbol, "g");
  EXPECT_EQ(outcome.profile[0].cycles, 27U);
  EXPECT_EQ(client.call({.function = "f", .count = {"g"}, .countArgument = 2}).counts.at("g"), 1U);
}

TEST_F(AvrSimulator, NamesWhatWentWrong) {
  for (const auto &[body, message] : std::vector<std::pair<std::string, std::string>>{
           {"rjmp f", "has not returned after 100000 instructions, at 0x0 (f+0x0)"},
           {"rcall f", "the stack runs into data"},
           {"jmp 0x1000", "jumps out of its code, to 0x1000"},
           {"nop $ sts 0x2200, r0 $ ret", "0x2200 is past the end of the RAM, at 0x2 (f+0x2)"},
           {"sleep $ ret", "the instruction 0x9588 cannot be run"},
           {"inc r17 $ ret", "returns with r17 changed"},
           {"inc r1 $ ret", "returns with r1 changed"},
           {"cli $ ret", "returns with interrupts disabled"},
           {"pop r18 $ pop r19 $ pop r20 $ push r0 $ push r20 $ push r19 $ push r18 $ ret",
            "returns with the stack pointer changed"},
           {"movw r30, r24 $ std Z+2, r1 $ ret", "wrote just outside buffer 0"},
       }) {
    Client &client = assemble(body);
    const std::string fault = faultOf([&] {
      client.call({.function = "f",
                   .buffers = {{0, 0}},
                   .arguments = {Pointer{0}},
                   .stepLimit = 100000,
                   .guardBytes = 4});
    });
    EXPECT_NE(fault.find(message), std::string::npos) << body << ": " << fault;
  }
}

TEST_F(AvrSimulator, InterruptsDestroyWhatIsNotProtected) {
  const auto survives = [&](const std::string &body) {
    Client &client = assemble("ldi r24, 77 $ " + body + " $ ret");
    Call call{.function = "f", .resultBytes = 1};
    EXPECT_EQ(client.call(call).result, 77U) << body;
    call.interruptEvery = 1;
    return client.call(call).result == 77;
  };
  EXPECT_FALSE(survives("in r30, 0x3d $ in r31, 0x3e $ st Z, r24 $ ld r24, Z"));
  // Going down from 0x21xx to 0x20ff with the low byte first passes through 0x21ff.
  const std::string before = "push r24 $ in r30, 0x3d $ in r31, 0x3e $ ldi r26, 0xff $ "
                             "ldi r27, 0x20 $ ";
  const std::string after = "out 0x3d, r30 $ out 0x3e, r31 $ pop r24";
  Client &unsafe = assemble(before + "out 0x3d, r26 $ out 0x3e, r27 $ " + after + " $ ret");
  EXPECT_EQ(faultOf([&] { unsafe.call({.function = "f"}); }), "no fault");
  EXPECT_NE(faultOf([&] { unsafe.call({.function = "f", .interruptEvery = 1}); }), "no fault");
  EXPECT_TRUE(survives(before + "cli $ out 0x3d, r26 $ sei $ out 0x3e, r27 $ " + after));
}

TEST_F(AvrSimulator, DigestsTellBranchesFromAddresses) {
  const auto differ = [&](const std::string &body) {
    Client &client = assemble("movw r30, r24 $ " + body + " $ ret");
    const auto run = [&](std::uint8_t secret) {
      return client.call({.function = "f",
                          .buffers = {{5, 5}},
                          .arguments = {Pointer{0}, Integer{secret, 1}},
                          .digest = true});
    };
    const Outcome zero = run(0), one = run(1);
    EXPECT_EQ(zero.cycles, one.cycles) << body;
    return std::pair(zero.instructionDigest != one.instructionDigest,
                     zero.dataDigest != one.dataDigest);
  };
  EXPECT_EQ(differ("st Z, r22"), std::pair(false, false));
  EXPECT_EQ(differ("sbrc r22, 0 $ nop"), std::pair(true, false));
  for (const char *access : {"ld r0, Z", "ldd r0, Z+9", "st -Z, r0", "lpm r0, Z+"})
    EXPECT_EQ(differ(std::string("add r30, r22 $ ") + access), std::pair(false, true)) << access;
}

TEST_F(AvrSimulator, LeaksWhatEachInstructionWrites) {
  Client &client = assemble("movw r30, r24 $ ldi r22, 0x0f $ ldi r22, 0x0f\n"
                            "mark: ldi r22, 0x3c $ cpi r22, 1 $ st Z+, r22 $ mul r22, r22 $ "
                            "clr r1 $ ret");
  const std::string path = simulation->folder().path("samples");
  const auto samples = [&](LeakageModel model) {
    const Outcome outcome = client.call({.function = "f",
                                         .buffers = {{0x34}},
                                         .arguments = {Pointer{0}},
                                         .count = {"mark"},
                                         .leakage = Leakage{path, model}});
    EXPECT_EQ(outcome.positions.at("mark"), std::vector<std::uint64_t>{3});
    std::ifstream file(path, std::ios::binary);
    std::vector<int> values;
    while (file.peek() != EOF) {
      values.push_back(file.get());
      values.back() += 256 * file.get();
    }
    return values;
  };
  // The buffer is at 0x200, and 0x3c squared is 0xe10.
  EXPECT_EQ(samples(LeakageModel::HammingWeight), (std::vector{1, 4, 4, 4, 0, 4 + 2, 4, 0, 0}));
  const std::vector<int> distances = samples(LeakageModel::HammingDistance);
  ASSERT_EQ(distances.size(), 9U);
  EXPECT_EQ(std::vector(&distances[2], &distances[6]), (std::vector{0, 4, 0, 1 + 1}));
}

TEST_F(AvrSimulator, RefusesBadRequestsAndGoesOn) {
  Client &client = assemble("ret");
  for (const auto &[call, message] : std::vector<std::pair<Call, std::string>>{
           {{.function = "g"}, "the image has no symbol 'g'"},
           {{.function = "f", .arguments = {Pointer{0}}}, "an argument points outside the buffers"},
           {{.function = "f", .arguments = {Integer{0, 3}}},
            "an integer argument has 1, 2, 4 or 8 bytes"},
           {{.function = "f", .buffers = {Bytes(8192)}},
            "the buffers take 8192 bytes and leave no stack in the 8192 bytes of free RAM"},
       })
    EXPECT_EQ(faultOf([&, &request = call] { client.call(request); }), message);
  EXPECT_EQ(client.call({.function = "f"}).instructions, 1U);

  const std::string source = simulation->folder().path("f.S");
  EXPECT_EQ(faultOf([&] { Client(ATOMC_BIN "/atomc-sim-avr", source).greeting(); }),
            "'" + source + "' is not an ELF file");
  EXPECT_TRUE(faultOf([&] { Client(source + ".none", source).greeting(); }).starts_with("cannot"));
}

TEST_F(AvrSimulator, RefusesMalformedLines) {
  for (const auto &[line, message] : std::vector<std::pair<std::string, std::string>>{
           {"{", "the request is not JSON"},
           {"[]", "'request' must be an object"},
           {R"({"funtion": "f"})", "'request' has no field 'funtion'"},
           {R"({"buffers": ["123"]})", "'buffers' must be hexadecimal bytes"},
           {R"({"step_limit": -1})", "'step_limit' must be a natural number"},
           {R"({"count_argument": 256})", "'count_argument' must be smaller"},
           {R"({"arguments": [{}]})", "'arguments' must be of a known kind"},
       })
    EXPECT_TRUE(faultOf([&text = line] { decodeCall(text); }).starts_with(message)) << line;
}

} // namespace
} // namespace atomc::test
