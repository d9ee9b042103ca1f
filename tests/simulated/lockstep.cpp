#include "machine/decoder.h"
#include "tests/simulated/simulation.h"
#include "trace/lockstep/inevitable.h"

#include <gtest/gtest.h>

#include <fstream>
#include <random>

namespace atomc::test {
namespace {

using lockstep::Buffers;
using lockstep::Inevitable;

constexpr const char *lockstepSource = R"(#include <stdint.h>
#define FUNCTION(name) void name(volatile uint8_t *out, const uint8_t *key, const uint8_t *known)
volatile uint8_t sink;

FUNCTION(mixes) {
  uint32_t a = *(const uint32_t *)key;
  int32_t b = *(const int32_t *)known;
  for (uint8_t i = 0; i < 8; i++) {
    const uint32_t product = (a & 0xffff) * (uint16_t)b;
    a = (a << 5 | a >> 27) + product - (uint32_t)(b >> 3);
    b = (int32_t)(a ^ (uint32_t)(int8_t)key[i]) - (int16_t)product;
#ifdef __thumb2__
    a += (uint64_t)a * (uint32_t)b >> 32;
    b ^= __builtin_clz(a | 1) + (a << (b & 31));
#endif
    out[i] = a ^ b;
  }
}
FUNCTION(branches) { if (key[0] & 1) { sink = 1; sink = 2; sink = 3; sink = 4; sink = 5; } }
FUNCTION(indexes) { sink = known[key[0] & 7]; }

FUNCTION(copies) { sink = key[0]; }
FUNCTION(clamps) { sink = key[0] & 0xf8; }
FUNCTION(isolates) { sink = key[0] & 0x03; }
FUNCTION(shifts) { sink = key[0] >> 1; }
FUNCTION(adds) { sink = key[0] + known[0]; }
FUNCTION(covers) { sink = key[0]; sink = known[0]; }

__attribute__((noinline)) FUNCTION(make) { for (uint8_t i = 0; i < 8; i++) out[i] = key[i] ^ known[i]; }
FUNCTION(checks) { make(out, key, known); sink = out[0] + out[1]; }
FUNCTION(recovers) { make(out, key, known); sink = out[0] + key[1]; }
)";

class Lockstep : public testing::TestWithParam<std::string> {
protected:
  struct Recording {
    simulator::Outcome outcome;
    std::vector<std::uint32_t> addresses;
    lockstep::Both<std::vector<std::uint8_t>> levels;
  };

  void SetUp() override {
    if (!canSimulate(chip_))
      GTEST_SKIP() << "its simulator is not built";
    simulation_.emplace(chip_, "functions.c", lockstepSource);
    image_ = machine::readImage(simulation_->folder().path("image.elf"), machine::Demand::Linked);
    std::mt19937 engine(1);
    for (Buffers &buffers : calls_) {
      buffers.assign(3, simulator::Bytes(8));
      for (const unsigned input : {1, 2})
        std::ranges::generate(buffers[input], std::ref(engine));
    }
  }

  template <class Stored, class Number> std::vector<Number> readFile(const char *name) {
    std::ifstream file(simulation_->folder().path(name), std::ios::binary);
    std::vector<Number> numbers;
    for (Stored number = 0; file.read(reinterpret_cast<char *>(&number), sizeof number);)
      numbers.push_back(number);
    return numbers;
  }

  Recording record(const std::string &function, const Buffers &buffers) {
    using simulator::Pointer;
    const ScratchFolder &folder = simulation_->folder();
    simulator::Call call{function, buffers, {Pointer{0}, Pointer{1}, Pointer{2}}};
    call.returnStart = true;
    call.leakage = {.path = folder.path("weights"),
                    .addressPath = folder.path("addresses"),
                    .otherPath = folder.path("distances")};
    return {simulation_->client().call(call),
            readFile<std::uint32_t, std::uint32_t>("addresses"),
            {readFile<std::uint16_t, std::uint8_t>("weights"),
             readFile<std::uint16_t, std::uint8_t>("distances")}};
  }

  lockstep::Reference referTo(const std::string &function) {
    first_ = record(function, calls_.front());
    return {&machine::architectureOf(*chip_.core),
            first_.outcome.start.value(),
            first_.addresses,
            {first_.levels[0], first_.levels[1]}};
  }

  lockstep::Both<std::vector<lockstep::LevelSum>> sumsOf(const lockstep::Reference &reference) {
    lockstep::Both<std::vector<lockstep::LevelSum>> sums;
    sums.fill(std::vector<lockstep::LevelSum>(reference.addresses.size()));
    lockstep::Runner(image_, reference).run({.calls = others(), .sums = &sums});
    return sums;
  }

  /// Why the last store to `sink` is set apart in a model, if it is.
  std::optional<Inevitable> reasonOfLastStore(const std::string &function, unsigned model = 0) {
    using Role = lockstep::Roles::Buffer;
    const lockstep::Reference reference = referTo(function);
    lockstep::Roles roles{{Role::Other, Role::Key, Role::Known}, {0}, {(mpz_class(1) << 64) - 59}};
    mpz_import(roles.results[0].get_mpz_t(), 8, -1, 1, 0, 0, first_.outcome.buffers[0].data());
    lockstep::Runner runner(image_, reference);
    const auto found = findInevitable(runner, reference, others(), roles).positions[model];
    machine::Decoder decoder(*reference.architecture,
                             [&](std::uint32_t address) { return image_.codeAt(address); });
    std::size_t store = first_.addresses.size() - 1;
    while (!decoder.at(first_.addresses[store]).text.starts_with("st"))
      --store;
    for (const auto &[position, reason] : found)
      if (position == store)
        return reason;
    return std::nullopt;
  }

  std::span<const Buffers> others() const { return std::span(calls_).subspan(1); }

  const target::Target &chip_ = target::findTarget(GetParam());
  std::optional<Simulation> simulation_;
  machine::Image image_;
  /// They do not fill the last vector.
  std::vector<Buffers> calls_{70};
  Recording first_;
};

TEST_P(Lockstep, GivesTheSimulatorsLevelsInEveryLane) {
  const auto sums = sumsOf(referTo("mixes"));
  auto expected = sums;
  expected.fill(std::vector<lockstep::LevelSum>(first_.addresses.size()));
  for (const Buffers &buffers : others()) {
    const Recording recording = record("mixes", buffers);
    ASSERT_EQ(recording.addresses, first_.addresses);
    for (unsigned model = 0; model < 2; ++model)
      for (std::size_t at = 0; at < first_.addresses.size(); ++at) {
        const std::uint64_t level = recording.levels[model][at];
        expected[model][at].add(level, level * level);
      }
  }
  for (unsigned model = 0; model < 2; ++model)
    for (std::size_t at = 0; at < first_.addresses.size(); ++at) {
      ASSERT_EQ(sums[model][at].plain(), expected[model][at].plain()) << at;
      ASSERT_EQ(sums[model][at].squares(), expected[model][at].squares()) << at;
    }

  EXPECT_THROW(sumsOf(referTo("branches")), lockstep::OutOfStep);
  EXPECT_THROW(sumsOf(referTo("indexes")), lockstep::OutOfStep);
  const lockstep::Reference changed = referTo("mixes");
  ++first_.levels[1][20];
  EXPECT_THROW(sumsOf(changed), lockstep::OutOfStep);
}

TEST_P(Lockstep, SetsApartOnlyTheLoadingAndTheResult) {
  EXPECT_EQ(reasonOfLastStore("copies"), Inevitable::Loading);
  EXPECT_EQ(reasonOfLastStore("copies", 1), Inevitable::Loading);
  EXPECT_EQ(reasonOfLastStore("clamps"), Inevitable::Loading);
  EXPECT_EQ(reasonOfLastStore("checks"), Inevitable::Result);
  for (const char *function : {"isolates", "shifts", "adds", "recovers"})
    EXPECT_EQ(reasonOfLastStore(function), std::nullopt) << function;
  EXPECT_EQ(reasonOfLastStore("covers", 1), std::nullopt);
}

INSTANTIATE_TEST_SUITE_P(Chips, Lockstep, testing::ValuesIn(chipNames),
                         [](const auto &info) { return identifierFor(info.param); });

} // namespace
} // namespace atomc::test
