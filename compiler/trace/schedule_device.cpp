#include "trace/schedule_device.h"

#include "arithmetic/points/pairing.h"
#include "eval/valid_exponent.h"
#include "ir/straight_line.h"
#include "ir/walk.h"
#include "lower/status.h"
#include "lower/wrapper.h"
#include "run/generator.h"
#include "run/simulated.h"
#include "support/number.h"
#include "trace/labels.h"
#include "trace/recorder.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Endian.h>

namespace atomc::trace {
namespace {

/// The schedule whose rounds are marked, as it is run.
struct Subject {
  const ir::Schedule *schedule = nullptr;
  unsigned exponentBits = 0;
  /// For a wrapper's callee: its function, and how often that is called.
  std::string symbol;
  bool hasFixedBase = false;
  unsigned runs = 1;
};

Subject subjectOf(const ir::Schedule &schedule, const emit::Settings &settings) {
  if (!schedule.isWrapper())
    return {&schedule, settings.exponentBits};
  const eval::WrapperSizes sizes =
      lower::sizesOf(schedule, settings.exponentBits, settings.parameters);
  Subject subject;
  const auto rankOf = [](const ir::Schedule &callee, unsigned length) {
    return std::pair(callee.parameters[ir::exponentParameter].secret, length);
  };
  for (const ir::VariableId call : ir::callsOf(schedule)) {
    const unsigned length = sizes.callLengths[call];
    const bool fixedBase = settings.fixedBase && ir::passesOwnBase(schedule, call);
    const std::string symbol =
        lower::calleeSymbol(settings.name, schedule.valueOf(call).index, length, fixedBase);
    if (symbol == subject.symbol)
      ++subject.runs;
    else if (!subject.schedule || rankOf(ir::calleeOf(schedule, call), length) >
                                      rankOf(*subject.schedule, subject.exponentBits))
      subject = {&ir::calleeOf(schedule, call), length, symbol, fixedBase};
  }
  if (!subject.schedule)
    throw Error(schedule.where, "this wrapper calls no schedule, so it has no rounds",
                "link its code, and trace the ELF file");
  return subject;
}

/// Labels come from the interpreter, which can follow the generator only if integers alone draw.
void requireLabels(const ir::Schedule &schedule) {
  bool followed = false;
  bool others = ir::uses(schedule.body, ir::Op::Random, ir::Type::Element);
  ir::forEachStmt(schedule.body, [&](const ir::Stmt &stmt) {
    const bool ofQueue = stmt.kind == ir::Stmt::Kind::Pop || stmt.kind == ir::Stmt::Kind::Drain;
    for (const std::vector<ir::Expr> *exprs : {&stmt.places, &stmt.values})
      for (const ir::Expr &expr : *exprs)
        (ofQueue ? others : followed) |= ir::uses(expr, ir::Op::Random, ir::Type::Integer);
  });
  if (followed && others)
    throw Error(schedule.where,
                "its rounds cannot be labelled: it draws random integers, and also "
                "random elements or a queue's order",
                "trace it with one kind of randomness at a time");
}

class ScheduleDevice final : public Device {
public:
  ScheduleDevice(const ir::Schedule &schedule, const Experiment &experiment, Subject subject,
                 const emit::Package &package)
      : schedule_(schedule), experiment_(experiment), subject_(std::move(subject)),
        settings_(package.settings), mark_(package.interface.declassify.value()),
        drawsIntegers_(ir::uses(subject_.schedule->body, ir::Op::Random, ir::Type::Integer)),
        program_(package, {"-gdwarf-2"}),
        recorder_(program_.image().path(),
                  [this](const simulator::Call &call) { return program_.perform(call); }) {
    const ir::Stmt &loop = *settings_.markedLoop;
    name = schedule.name;
    chip = settings_.target;
    randomized = package.interface.randomized;
    hasPublicExponent = !schedule.parameters[ir::exponentParameter].secret;
    loopLine = loop.where.line();
    recorder_.adopt(schedule, package);
    driver = recorder_.markFunctions(
        [&](const machine::Symbol &symbol) { return recorder_.isDriver(symbol.name); });
    std::vector<unsigned> queueSizes;
    for (const analysis::QueuePlan &plan : package.interface.queues)
      for (std::size_t id = 0; id < subject_.schedule->queues.size(); ++id)
        if (const SourceRange &where = subject_.schedule->queues[id].where;
            plan.k == subject_.exponentBits && where.file == plan.queue.where.file &&
            where.begin == plan.queue.where.begin) {
          queueSizes.resize(subject_.schedule->queues.size(), 1);
          queueSizes[id] = plan.size;
        }
    trellis = plainTrellis = labeller_ = std::make_shared<ScheduleTrellis>(
        *subject_.schedule, subject_.exponentBits, loop, queueSizes);
    if (schedule.isWrapper()) {
      for (unsigned run = 1; run <= subject_.runs; ++run)
        secrets.push_back({"the exponent of " +
                               (subject_.runs > 1 ? "call " + std::to_string(run) + " of " : "") +
                               subject_.schedule->name,
                           subject_.exponentBits});
      plainTrellis =
          std::make_shared<ScheduleTrellis>(*subject_.schedule, settings_.exponentBits, loop);
    }
    secrets.push_back({"the exponent", settings_.exponentBits});
  }

  Inputs draw(Chance &chance) const override {
    const unsigned k = settings_.exponentBits;
    Inputs inputs{chance.bits(k), {experiment_.base ? *experiment_.base : drawElement(chance)}};
    if (hasPublicExponent)
      inputs.secret =
          experiment_.exponent.value_or(Chance(experiment_.seed, Chance::Use::Setup).bits(k));
    // If none will do, labelling the rounds says so.
    if (!schedule_.isWrapper() || hasPublicExponent)
      inputs.secret = eval::findValidExponent(schedule_, k, inputs.secret).value_or(0);
    for (const std::optional<mpz_class> &parameter : experiment_.parameters)
      inputs.known.push_back(parameter ? *parameter : drawElement(chance));
    inputs.seed = chance.word();
    return inputs;
  }

  simulator::Call callOf(const Inputs &inputs) override {
    return program_.prepare({.base = inputs.known[0],
                             .exponent = inputs.secret,
                             .modulus = experiment_.modulus.value_or(0),
                             .parameters = {inputs.known.begin() + 1, inputs.known.end()},
                             .seed = inputs.seed});
  }

  Recorder &recorder() override { return recorder_; }

  Capture capture(const Inputs &inputs) override {
    simulator::Call call = callOf(inputs);
    call.countArgument = static_cast<std::uint8_t>(lower::Test::Mark);
    // A worker takes the context, the result, any base and then the exponent.
    if (schedule_.isWrapper())
      call.watch.push_back(
          {subject_.symbol, subject_.hasFixedBase ? 2U : 3U, (subject_.exponentBits + 7) / 8});
    if (drawsIntegers_)
      call.watch.push_back({run::simulatedGenerator, 0, sizeof(RandomStream::State)});
    Capture capture;
    simulator::Outcome outcome = recorder_.record(call, capture);
    using enum lower::Status;
    if (const auto status = static_cast<lower::Status>(program_.interpret(outcome).status);
        status != lower::Status{} && status != Infinity && status != GaveUp) {
      if (!schedule_.isWrapper())
        requireGoodRun(schedule_, settings_.exponentBits, inputs.secret, inputs.seed);
      throw Error({.message = "the generated function returned the error " +
                              std::to_string(static_cast<int>(status)),
                   .hint = "'atomc run' explains it for the same inputs"},
                  ExitStatus::Failed);
    }
    for (const simulator::Bytes &bytes : outcome.watched[subject_.symbol])
      capture.secrets.push_back(run::fromBytes(bytes));
    capture.secrets.push_back(inputs.secret);
    if (capture.secrets.size() != secrets.size())
      throw std::logic_error("the wrapper makes other calls than it lists");
    findRounds(capture, outcome.positions.at(mark_),
               streamsOf(capture, outcome.watched[run::simulatedGenerator]));
    return capture;
  }

  std::vector<std::uint8_t> predict(const Inputs &inputs, Model model, std::size_t limit) override {
    return recorder_.predict(callOf(inputs), model, limit);
  }

  Location locate(const Site &site) override { return recorder_.locate(site); }

  std::string describe(const Inputs &inputs) const override {
    const auto element = [&](const mpz_class &value) {
      return settings_.curve ? settings_.curve->baseText(value) : toHex(value);
    };
    std::string line = settings_.curve ? toHex(inputs.secret) + ' ' + element(inputs.known[0])
                                       : element(inputs.known[0]) + ' ' + toHex(inputs.secret) +
                                             ' ' + toHex(*experiment_.modulus);
    for (std::size_t at = 0; at < settings_.parameters.size(); ++at)
      if (const lower::Parameter &parameter = settings_.parameters[at]; !parameter.value)
        line += ' ' +
                (parameter.isElement ? element(inputs.known[at + 1]) : toHex(inputs.known[at + 1]));
    return line;
  }

private:
  /// A point of the generator's group, or a unit, since a schedule may invert its base.
  mpz_class drawElement(Chance &chance) const {
    if (const auto &pairing = settings_.curve) {
      const curves::Curve &curve = pairing->curve;
      const mpz_class scalar = chance.bits(bitLength(curve.order) + 32);
      return pairing->pack(curve.multiply(1 + scalar % (curve.order - 1), curve.generator));
    }
    const mpz_class &modulus = *experiment_.modulus;
    for (;;)
      if (const mpz_class unit = chance.bits(bitLength(modulus) + 32) % modulus;
          gcd(unit, modulus) == 1)
        return unit;
  }

  /// For each run, the generator as the schedule's own statements first find it. A wrapper and the
  /// protection of the inputs have drawn from it by then.
  std::vector<RandomStream> streamsOf(const Capture &capture,
                                      const std::vector<simulator::Bytes> &states) {
    std::vector<RandomStream> streams(subject_.runs, RandomStream(0));
    if (states.empty())
      return streams;
    const machine::Image &image = recorder_.image();
    const std::uint32_t generator = image.find(run::simulatedGenerator)->address;
    const machine::Symbol *callee = image.find(subject_.symbol);
    std::size_t begun = schedule_.isWrapper() ? 0 : 1;
    std::size_t settled = 0;
    auto state = states.begin();
    Site site;
    for (const std::uint32_t address : capture.addresses) {
      site = {address, driver[address / 2] ? address : site.caller};
      begun += schedule_.isWrapper() && address == callee->address;
      if (address != generator)
        continue;
      if (settled < begun && isStatement(locate(site))) {
        RandomStream::State words;
        for (std::size_t i = 0; i < words.size(); ++i)
          words[i] = llvm::support::endian::read32le(&(*state)[4 * i]);
        streams[begun - 1] = RandomStream(words);
        settled = begun;
      }
      ++state;
    }
    return streams;
  }

  bool isStatement(const Location &location) const {
    bool found = false;
    ir::forEachStmt(subject_.schedule->body, [&](const ir::Stmt &stmt) {
      found |= stmt.where.line() == location.line && stmt.where.file->path() == location.file;
    });
    return found;
  }

  void findRounds(Capture &capture, std::vector<std::uint64_t> marks,
                  const std::vector<RandomStream> &streams) const {
    // The same schedule may also be called with another length.
    std::erase_if(marks, [&](std::uint64_t mark) {
      return schedule_.isWrapper() &&
             recorder_.image().entryBefore(capture.addresses[mark - 1])->name != subject_.symbol;
    });
    std::size_t next = 0;
    for (unsigned number = 0; number < subject_.runs; ++number) {
      Run &run =
          capture.runs.emplace_back(Run{.labels = label(capture.secrets[number], streams[number])});
      for (std::size_t left = run.labels.rounds.size(); left > 0; --left, next += 2)
        if (next + 1 < marks.size())
          run.rounds.push_back({marks[next], marks[next + 1]});
    }
    if (next != marks.size())
      throw std::logic_error("the compiled code and the interpreter run different rounds");
  }

  Labels label(const mpz_class &exponent, const RandomStream &stream) const {
    try {
      return labeller_->label(exponent, eval::Draws(stream));
    } catch (const eval::Violation &violation) {
      throw Error({violation.where, violation.what, "'atomc verify' gives a short witness"},
                  ExitStatus::Failed);
    } catch (const GaveUp &) {
      throw Error("the schedule runs too long to trace", "choose a shorter exponent");
    }
  }

  const ir::Schedule &schedule_;
  const Experiment &experiment_;
  Subject subject_;
  emit::Settings settings_;
  std::string mark_;
  bool drawsIntegers_;
  run::SimulatedProgram program_;
  Recorder recorder_;
  std::shared_ptr<ScheduleTrellis> labeller_;
};

} // namespace

std::unique_ptr<Device> openSchedule(const ir::Schedule &schedule, emit::Settings settings,
                                     const Experiment &experiment) {
  const Subject subject = subjectOf(schedule, settings);
  requireLabels(*subject.schedule);
  const unsigned k = subject.exponentBits;
  const mpz_class drawn = Chance(experiment.seed, Chance::Use::Setup).bits(k);
  const mpz_class exponent = experiment.exponent && !schedule.isWrapper()
                                 ? *experiment.exponent
                                 : eval::findValidExponent(*subject.schedule, k, drawn).value_or(0);
  settings.markedLoop = &chooseLoop(*subject.schedule, k, exponent, experiment.loopLine);
  return std::make_unique<ScheduleDevice>(schedule, experiment, subject,
                                          emit::makePackage(schedule, settings));
}

} // namespace atomc::trace
