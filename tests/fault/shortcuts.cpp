// A campaign's speed comes from translated code and from stopping early. Neither may change what a
// fault leads to, so both are held against plain stepping, and that against the simulators.

#include "driver/fault_subject.h"
#include "fault/campaign.h"
#include "run/simulated.h"

#include <gtest/gtest.h>

#include <set>

namespace atomc::fault {
namespace {

Ending stepThrough(Bench &bench, std::uint64_t number) {
  emulator::Stepper &stepper = bench.workers.front().victim.stepper;
  State state = bench.board.start;
  while (state.pc != bench.board.returnAddress) {
    if (state.count == bench.stepLimit())
      return {Ending::Way::Hung};
    if (state.count + 1 == number)
      bench.inject(stepper, state);
    else if (stepper.step(state).crashed)
      return {Ending::Way::Crashed};
  }
  return bench.endingOf(state);
}

void translateAll(Bench &bench) {
  std::set<std::uint32_t> blocks;
  State state = bench.board.start;
  while (state.count < bench.length - 1)
    if (bench.workers.front().victim.stepper.step(state).endsBlock && state.conditionals == 0)
      blocks.insert(state.pc);
  bench.translator.translate(std::vector(blocks.begin(), blocks.end()));
}

class Shortcuts : public testing::TestWithParam<const char *> {};

TEST_P(Shortcuts, ChangeNoEnding) {
  request::Request request;
  request.scheduleName = "montgomery_ladder";
  request.target = &target::findTarget(GetParam());
  request.protect = request::Protection::Flow;
  if (!run::simulatorOf(*request.target))
    GTEST_SKIP() << "its simulator is not built";
  driver::Job job = driver::openJob(request);
  const Subject subject = driver::subjectOfSchedule(job, {.modulus = 0xfffffffb, .exponent = 5});

  for (const Model model : {Model::Skip, Model::Flip}) {
    Bench bench(subject, model, 1, {});
    Survey survey(bench);
    translateAll(bench);
    std::array<unsigned, 3> ways{};
    unsigned wrong = 0;
    unsigned compared = 0;
    for (const Hit hit : survey.sample(std::getenv("ATOMC_LONG_TESTS") ? survey.hits : 300)) {
      const Ending ending = follow(bench, survey, bench.workers.front(), hit.number);
      ASSERT_EQ(ending, stepThrough(bench, hit.number)) << "instruction " << hit.number;
      ++ways[static_cast<std::size_t>(ending.way)];
      if (ending.way != Ending::Way::Returned || !ending.keepsRegisters)
        continue;
      wrong += ending != bench.right ? 1 : 0;
      if (model != Model::Skip || hit.number % 2 != 0)
        continue;
      simulator::Call call = subject.call;
      call.returnStart = false;
      call.skip = hit.number;
      call.stepLimit = bench.stepLimit();
      try {
        const simulator::Outcome outcome = subject.perform(call);
        EXPECT_EQ(outcome.result, ending.result) << "instruction " << hit.number;
        EXPECT_EQ(outcome.buffers[0], ending.outputs[0]) << "instruction " << hit.number;
        ++compared;
      } catch (const Error &) {
        // A simulator is stricter, as about a stack that runs into data.
        EXPECT_NE(ending, bench.right) << "instruction " << hit.number;
      }
    }
    EXPECT_GT(wrong, 30U);
    EXPECT_GT(ways[static_cast<std::size_t>(Ending::Way::Crashed)], 0U);
    EXPECT_GE(compared, model == Model::Skip ? 50U : 0U);
  }
}

INSTANTIATE_TEST_SUITE_P(Chips, Shortcuts, testing::Values("avr", "cortex-m0", "cortex-m4"));

} // namespace
} // namespace atomc::fault
