#include "tests/queues/simulation.h"

#include "eval/run.h"

namespace atomc::test {

std::optional<QueueRun> simulateQueue(const eval::Flow &flow, unsigned size, unsigned k,
                                      const mpz_class &exponent) {
  using Kind = ir::Stmt::Kind;
  const eval::Run run = eval::run(flow, {k, exponent});
  if (run.end != eval::Run::End::Returned)
    return std::nullopt;
  const ir::Queue &queue = flow.schedule().queues.at(0);
  const auto dueAfter = [&](unsigned pops) -> mpz_class {
    return mpz_class(queue.rate * pops) - mpz_class(queue.prefill * size);
  };
  QueueRun seen{.rounds = run.tape.rounds()};
  unsigned entries = 0;
  unsigned pops = 0;
  for (const eval::Tape::QueueEvent &event : run.tape.queueEvents) {
    if (event.stmt->kind == Kind::Queue) {
      pops = 0;
    } else if (event.pushed) {
      ++seen.pushes;
      seen.overflowed |= entries == size;
      entries = std::min(entries + 1, size);
    } else if (event.stmt->kind == Kind::Pop) {
      ++pops;
      if (dueAfter(pops) > 0 && dueAfter(pops) > dueAfter(pops - 1))
        entries > 0 ? --entries : ++seen.dummies;
    } else if (event.stmt->kind == Kind::Drain) {
      seen.drained += entries;
      seen.dummies += queue.padded ? size - entries : 0;
      entries = 0;
    }
  }
  return seen;
}

emit::Settings queueSettings(unsigned k, const analysis::QueueRequest &request) {
  emit::Settings settings{request::withDefaults(
      {.form = emit::Form::Object, .name = "queued", .modulusBits = 64, .exponentBits = k})};
  settings.queueSizer = std::make_shared<analysis::QueueSizer>(request);
  settings.verdicts = {{ir::Property::Safe, verify::Verdict::Proved},
                       {ir::Property::Uniform, verify::Verdict::Proved}};
  return settings;
}

} // namespace atomc::test
