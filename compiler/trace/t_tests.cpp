#include "trace/t_tests.h"

#include "trace/recorder.h"

#include <llvm/ADT/STLExtras.h>

namespace atomc::trace {
namespace {

/// Draws the groups a batch at a time, and has them recorded in one way or the other.
class GroupRecorder {
public:
  GroupRecorder(Device &device, const Experiment &experiment, const Inputs &fixed,
                std::size_t others, Progress &progress)
      : device_(device), experiment_(experiment), fixed_(fixed), others_(others),
        progress_(progress), call_(device.callOf(fixed)) {
    call_.returnStart = true;
    outcome_ = device.recorder().record(call_, first_);
  }

  TTests inLockstep() {
    const machine::Image &image = device_.recorder().image();
    const lockstep::Reference reference{&machine::architectureOf(*device_.chip->core),
                                        outcome_.start.value(),
                                        first_.addresses,
                                        {first_.levels[Weight], first_.levels[Distance]}};
    lockstep::Runner runner(image, reference);
    lockstep::InevitableWrites inevitable;
    if (device_.isOperation) {
      // These calls are valid, so they also show that no key changes the path.
      progress_.show("following the key");
      Chance chance(experiment_.seed, Chance::Use::KeyFlow);
      std::vector<Inputs> inputs(2 * lockstep::leastCallsToFollow + 1);
      for (Inputs &each : inputs)
        each = device_.draw(chance);
      inevitable = findInevitable(runner, reference, buffersOf(inputs), device_.rolesOf(outcome_));
    }
    TTests tests = compare(
        inevitable, [&](FixedRandomTest &test, bool isFixed, const std::vector<Inputs> &inputs) {
          runner.run({.calls = buffersOf(inputs),
                      .sums = &test.sumsToAddTo(isFixed, inputs.size()),
                      .apart = inevitable.writes,
                      .forced = !isFixed && device_.tiesKnownToSecret});
        });
    tests.inLockstep = true;
    return tests;
  }

  TTests oneByOne() {
    recordsSingly_ = true;
    keepsCallsValid_ = device_.tiesKnownToSecret;
    return compare({}, [&](FixedRandomTest &test, bool isFixed, const std::vector<Inputs> &inputs) {
      for (const Inputs &each : inputs)
        test.add(device_.capture(each), isFixed);
    });
  }

private:
  std::vector<lockstep::Buffers> buffersOf(const std::vector<Inputs> &inputs) {
    std::vector<lockstep::Buffers> all;
    all.reserve(inputs.size());
    for (const Inputs &each : inputs) {
      simulator::Call call = device_.callOf(each);
      for (const auto &[own, first] : llvm::zip_equal(call.arguments, call_.arguments))
        if (const auto *integer = std::get_if<simulator::Integer>(&own);
            integer && integer->value != std::get<simulator::Integer>(first).value)
          throw lockstep::OutOfStep();
      all.push_back(std::move(call.buffers));
    }
    return all;
  }

  template <class Record>
  TTests compare(const lockstep::InevitableWrites &inevitable, const Record &record) {
    std::vector<FixedRandomTest> tests(device_.isOperation ? 2 : 1,
                                       FixedRandomTest(device_, first_, inevitable.positions));
    Chance chance(experiment_.seed, Chance::Use::Groups);
    const std::size_t size = recordsSingly_ ? 1 : lockstep::mostLanes - 1;
    for (std::size_t done = 0; done < others_; done += size) {
      progress_.show("t-test: trace", done, others_);
      // By test, the random group and then the fixed one.
      std::array<std::array<std::vector<Inputs>, 2>, 2> groups;
      for (std::size_t i = done; i < std::min(others_, done + size); ++i) {
        const Inputs random = device_.draw(chance);
        const std::vector<mpz_class> varying = device_.drawKnownFor(fixed_, random, chance);
        for (std::size_t test = 0; test < tests.size(); ++test) {
          const std::vector<mpz_class> &known = test == 0 ? varying : fixed_.known;
          groups[test][0].push_back(
              {random.secret, keepsCallsValid_ ? random.known : known, chance.word()});
          if (i < experiment_.traces)
            groups[test][1].push_back({fixed_.secret,
                                       device_.hasPublicExponent ? withFixedBase(known) : known,
                                       chance.word()});
        }
      }
      for (std::size_t test = 0; test < tests.size(); ++test)
        for (const bool isFixed : {false, true})
          if (!groups[test][isFixed].empty())
            record(tests[test], isFixed, groups[test][isFixed]);
    }

    progress_.show("t-test: comparing");
    Chance noise(experiment_.seed, Chance::Use::TTest);
    TTests results;
    for (const auto &[index, test] : llvm::enumerate(tests)) {
      ByModel<TTest> &byModel = index == 0 ? results.varying : results.fixedInput.emplace();
      for (const Model model : models)
        byModel[model] = test.result(model, experiment_.noise, experiment_.alpha, noise);
    }
    return results;
  }

  std::vector<mpz_class> withFixedBase(std::vector<mpz_class> known) const {
    known[0] = fixed_.known[0];
    return known;
  }

  Device &device_;
  const Experiment &experiment_;
  const Inputs &fixed_;
  std::size_t others_;
  Progress &progress_;
  simulator::Call call_;
  simulator::Outcome outcome_;
  Capture first_;
  bool recordsSingly_ = false;
  /// A simulator cannot be made to follow the path of a valid call.
  bool keepsCallsValid_ = false;
};

} // namespace

TTests runTTests(Device &device, const Experiment &experiment, const Inputs &fixed,
                 std::size_t others, Progress &progress) {
  GroupRecorder recorder(device, experiment, fixed, others, progress);
  try {
    return recorder.inLockstep();
  } catch (const lockstep::OutOfStep &) {
    return recorder.oneByOne();
  }
}

} // namespace atomc::trace
