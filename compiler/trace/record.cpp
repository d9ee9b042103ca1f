#include "trace/record.h"

#include "arithmetic/points/pairing.h"
#include "eval/valid_exponent.h"
#include "ir/walk.h"
#include "lower/worker.h"
#include "machine/image.h"
#include "run/simulated.h"
#include "support/wording.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Process.h>

#include <cmath>
#include <numbers>
#include <random>

namespace atomc::trace {
namespace {

/// Random numbers that are the same with every standard library.
class Chance {
public:
  explicit Chance(std::uint64_t seed) : engine_(seed) {}

  mpz_class bits(unsigned count) {
    mpz_class number;
    for (unsigned i = 0; i < count; ++i)
      if (engine_() >> 63)
        mpz_setbit(number.get_mpz_t(), i);
    return number;
  }

  /// A unit, since a schedule may invert its base.
  mpz_class unit(const mpz_class &modulus) {
    for (;;)
      if (const mpz_class base = bits(mpz_sizeinbase(modulus.get_mpz_t(), 2) + 32) % modulus;
          gcd(base, modulus) == 1)
        return base;
  }

  mpz_class point(const arithmetic::Pairing &pairing) {
    const curves::Curve &curve = pairing.curve;
    const mpz_class scalar = bits(mpz_sizeinbase(curve.order.get_mpz_t(), 2) + 32);
    return pairing.pack(curve.multiply(1 + scalar % (curve.order - 1), curve.generator));
  }

  /// By the method of Box and Muller.
  double gaussian() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

private:
  double uniform() { return std::ldexp(static_cast<double>(engine_() >> 11), -53); }

  std::mt19937_64 engine_;
};

/// Labels come from the interpreter, which can follow the generator only if integers alone draw.
void requireLabels(const ir::Schedule &schedule) {
  if (schedule.isWrapper())
    throw Error(schedule.where, "a wrapper has no rounds that read bits of its own exponent",
                "trace the schedule that it calls");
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

Recording drawInputs(const ir::Schedule &schedule, const emit::Settings &settings,
                     const Experiment &experiment, Chance &chance) {
  const unsigned k = settings.exponentBits;
  const auto drawExponent = [&] {
    // If none will do, labelling the rounds says so.
    return eval::findValidExponent(schedule, k, chance.bits(k)).value_or(0);
  };
  const mpz_class topBit = mpz_class(1) << (settings.modulusBits - 1);
  Recording recording{experiment.modulus.value_or(chance.bits(settings.modulusBits) | topBit | 1)};
  const auto drawBase = [&] {
    return settings.curve ? chance.point(*settings.curve) : chance.unit(recording.modulus);
  };
  for (unsigned i = 0; i < experiment.traces; ++i)
    recording.traces.push_back({experiment.base ? *experiment.base : drawBase(),
                                experiment.exponent ? *experiment.exponent : drawExponent()});
  return recording;
}

/// The little-endian numbers in a file that the simulator wrote.
template <class Number> class NumberFile {
public:
  explicit NumberFile(const std::string &path) {
    auto buffer = llvm::MemoryBuffer::getFile(path, false, /*RequiresNullTerminator=*/false);
    if (!buffer)
      throw Error("cannot read '" + path + "': " + buffer.getError().message(), "");
    buffer_ = std::move(*buffer);
  }

  std::size_t size() const { return buffer_->getBufferSize() / sizeof(Number); }
  Number operator[](std::size_t index) const {
    return llvm::support::endian::read<Number>(buffer_->getBufferStart() + index * sizeof(Number),
                                               llvm::endianness::little);
  }

private:
  std::unique_ptr<llvm::MemoryBuffer> buffer_;
};

class Recorder {
public:
  Recorder(const emit::Package &package, const Experiment &experiment)
      : package_(package), experiment_(experiment), program_(package),
        image_(machine::readImage(program_.image().path(), machine::Demand::Linked)) {}

  /// Those that the rounds so far have taken.
  const std::vector<Path> &paths() const { return paths_; }

  /// Fills in the samples and the rounds.
  void capture(Trace &trace, const mpz_class &modulus, const std::vector<Label> &labels,
               std::uint64_t seed, Chance &chance) {
    simulator::Call call = program_.prepare(
        {.base = trace.base, .exponent = trace.exponent, .modulus = modulus, .seed = seed});
    call.countArgument = static_cast<std::uint8_t>(lower::Test::Mark);
    call.leakage = {folder_.path() / "samples", experiment_.model, folder_.path() / "addresses"};
    call.progressEvery = share() + 1;
    const simulator::Outcome outcome =
        program_.perform(call, [&](const simulator::Progress &) { refuseLength(); });
    if (const int status = program_.interpret(outcome).status;
        status != 0 && status != static_cast<int>(lower::Status::Infinity))
      throw Error({.message = "the generated function returned the error " + std::to_string(status),
                   .hint = "'atomc run' explains it for the same inputs"},
                  ExitStatus::Failed);

    const NumberFile<std::uint16_t> levels(call.leakage->path);
    trace.samples.reserve(levels.size());
    for (std::size_t i = 0; i < levels.size(); ++i)
      trace.samples.push_back(
          static_cast<float>(levels[i] + experiment_.noise * chance.gaussian()));

    const std::vector<std::uint64_t> &marks = outcome.positions.at(*package_.interface.declassify);
    if (marks.size() != 2 * labels.size())
      throw std::logic_error("the compiled code and the interpreter run different rounds");
    const Addresses addresses(*call.leakage->addressPath);
    for (std::size_t i = 0; i < labels.size(); ++i) {
      Round &round = trace.rounds.emplace_back(Round{{marks[2 * i], marks[2 * i + 1]}, labels[i]});
      if (round.label.value != Label::none)
        round.path = numberOf(pathOf(round.stretch, addresses));
    }
  }

private:
  using Addresses = NumberFile<std::uint32_t>;

  Path pathOf(Stretch round, const Addresses &addresses) const {
    // A round starts as the driver calls its mark.
    const machine::Symbol *driver = image_.entryBefore(addresses[round.begin - 1]);
    const machine::Symbol *mark = image_.entryBefore(addresses[round.begin]);
    Path path;
    bool calling = false;
    for (std::size_t i = round.begin; i < round.end; ++i) {
      const machine::Symbol *function = image_.entryBefore(addresses[i]);
      const bool called = function != driver && function != mark;
      if (!called || !calling)
        path.push_back({addresses[i], 0, called ? shortName(function->name) : driverName});
      calling = called;
      ++path.back().samples;
    }
    return path;
  }

  std::size_t numberOf(const Path &path) {
    const auto [entry, isNew] = pathNumbers_.try_emplace(path, paths_.size());
    if (isNew)
      paths_.push_back(path);
    return entry->second;
  }

  std::size_t share() const { return mostSamples / experiment_.traces; }

  std::string shortName(llvm::StringRef symbol) const {
    if (symbol.consume_front(package_.settings.name + "_"))
      symbol.consume_front("rt_");
    return symbol.str();
  }

  [[noreturn]] void refuseLength() const {
    throw Error("a trace has more than " + std::to_string(share()) +
                    " samples, and the limit for " +
                    countOf(experiment_.traces, "trace", "traces together") + " is " +
                    std::to_string(mostSamples),
                "lower --traces, --exponent-bits or --bits");
  }

  const emit::Package &package_;
  const Experiment &experiment_;
  run::SimulatedProgram program_;
  machine::Image image_;
  emit::TemporaryFolder folder_;
  std::vector<Path> paths_;
  std::map<Path, std::size_t> pathNumbers_;
};

} // namespace

Recording record(const ir::Schedule &schedule, emit::Settings settings,
                 const Experiment &experiment) {
  requireLabels(schedule);
  Chance chance(experiment.seed);
  Recording recording = drawInputs(schedule, settings, experiment, chance);
  const unsigned k = settings.exponentBits;
  const ir::Stmt &loop = chooseLoop(schedule, k, recording.traces[0].exponent, experiment.loopLine);
  recording.loopLine = loop.where.line();
  settings.markedLoop = &loop;
  const emit::Package package = emit::makePackage(schedule, settings);
  Recorder recorder(package, experiment);

  const bool showProgress = llvm::sys::Process::StandardErrIsDisplayed();
  const auto eraseProgress =
      llvm::make_scope_exit([&] { llvm::errs() << (showProgress ? "\r\033[K" : ""); });
  for (unsigned i = 0; i < experiment.traces; ++i) {
    if (showProgress)
      llvm::errs() << "\rrecording trace " << i + 1 << " of " << experiment.traces;
    Trace &trace = recording.traces[i];
    const std::uint64_t seed = package.interface.randomized ? chance.bits(64).get_ui() : 0;
    recorder.capture(trace, recording.modulus, labelRounds(schedule, k, trace.exponent, loop, seed),
                     seed, chance);
  }
  recording.alignment = align(recorder.paths());
  return recording;
}

} // namespace atomc::trace
