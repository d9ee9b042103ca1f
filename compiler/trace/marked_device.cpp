#include "trace/marked_device.h"

#include "eval/valid_exponent.h"
#include "ir/walk.h"
#include "lower/worker.h"
#include "run/generator.h"
#include "trace/labels.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Endian.h>

namespace atomc::trace {
namespace {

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

} // namespace

void Subject::consider(const Subject &call) {
  const auto rankOf = [](const Subject &one) {
    return std::pair(one.schedule->parameters[ir::exponentParameter].secret, one.exponentBits);
  };
  if (call.symbol == symbol)
    ++runs;
  else if (!schedule || rankOf(call) > rankOf(*this))
    *this = call;
}

const ir::Stmt &loopToMark(const Subject &subject, const std::optional<mpz_class> &exponent,
                           std::uint64_t seed, std::optional<unsigned> line) {
  const ir::Schedule &schedule = *subject.schedule;
  requireLabels(schedule);
  const unsigned k = subject.exponentBits;
  const mpz_class drawn = Chance(seed, Chance::Use::Setup).bits(k);
  return chooseLoop(schedule, k,
                    exponent ? *exponent : eval::findValidExponent(schedule, k, drawn).value_or(0),
                    line);
}

MarkedDevice::MarkedDevice(const ir::Schedule &schedule, Subject subject,
                           const emit::Package &package)
    : schedule_(schedule), subject_(std::move(subject)), settings_(package.settings),
      program_(package, {"-gdwarf-2"}),
      recorder_(program_.image().path(),
                [this](const simulator::Call &call) { return program_.perform(call); }) {
  name = schedule.name;
  chip = settings_.target;
  randomized = package.interface.randomized;
  recorder_.adopt(schedule, package);
  driver = recorder_.markFunctions(
      [&](const machine::Symbol &symbol) { return recorder_.isDriver(symbol.name); });
  if (!subject_.schedule)
    return;

  const ir::Stmt &loop = *settings_.markedLoop;
  mark_ = package.interface.declassify.value();
  drawsIntegers_ = ir::uses(subject_.schedule->body, ir::Op::Random, ir::Type::Integer);
  loopLine = loop.where.line();
  std::vector<unsigned> queueSizes;
  for (const analysis::QueuePlan &plan : package.interface.queues)
    for (std::size_t id = 0; id < subject_.schedule->queues.size(); ++id)
      if (const SourceRange &where = subject_.schedule->queues[id].where;
          plan.k == subject_.exponentBits && where.file == plan.queue.where.file &&
          where.begin == plan.queue.where.begin) {
        queueSizes.resize(subject_.schedule->queues.size(), 1);
        queueSizes[id] = plan.size;
      }
  trellis = labeller_ = std::make_shared<ScheduleTrellis>(*subject_.schedule, subject_.exponentBits,
                                                          loop, queueSizes);
  for (unsigned run = 1; isCalled() && run <= subject_.runs; ++run)
    secrets.push_back({"the exponent of " +
                           (subject_.runs > 1 ? "call " + std::to_string(run) + " of " : "") +
                           subject_.schedule->name,
                       subject_.exponentBits});
}

void MarkedDevice::refuseStatus(int status) {
  throw Error({.message = "the generated function returned the error " + std::to_string(status),
               .hint = "'atomc run' explains it for the same inputs"},
              ExitStatus::Failed);
}

Capture MarkedDevice::capture(const Inputs &inputs) {
  simulator::Call call = callOf(inputs);
  call.countArgument = static_cast<std::uint8_t>(lower::Test::Mark);
  // A worker takes the context, the result, any base and then the exponent.
  if (isCalled())
    call.watch.push_back(
        {subject_.symbol, subject_.hasFixedBase ? 2U : 3U, (subject_.exponentBits + 7) / 8});
  if (drawsIntegers_)
    call.watch.push_back({run::simulatedGenerator, 0, sizeof(RandomStream::State)});
  Capture capture;
  simulator::Outcome outcome = recorder_.record(call, capture);
  if (const int status = program_.interpret(outcome).status; status != 0)
    judgeStatus(status, inputs);
  for (const simulator::Bytes &bytes : outcome.watched[subject_.symbol])
    capture.secrets.push_back(run::fromBytes(bytes));
  llvm::append_range(capture.secrets, ownSecretsOf(inputs));
  if (capture.secrets.size() != secrets.size())
    throw std::logic_error("the code makes other calls than it lists");
  if (subject_.schedule)
    findRounds(capture, outcome.positions.at(mark_),
               streamsOf(capture, outcome.watched[run::simulatedGenerator]));
  return capture;
}

std::vector<std::uint8_t> MarkedDevice::predict(const Inputs &inputs, Model model,
                                                std::size_t limit) {
  return recorder_.predict(callOf(inputs), model, limit);
}

/// For each run, the generator as the schedule's own statements first find it. A wrapper and the
/// protection of the inputs have drawn from it by then.
std::vector<RandomStream> MarkedDevice::streamsOf(const Capture &capture,
                                                  const std::vector<simulator::Bytes> &states) {
  std::vector<RandomStream> streams(subject_.runs, RandomStream(0));
  if (states.empty())
    return streams;
  const machine::Image &image = recorder_.image();
  const std::uint32_t generator = image.find(run::simulatedGenerator)->address;
  const machine::Symbol *callee = image.find(subject_.symbol);
  std::size_t begun = isCalled() ? 0 : 1;
  std::size_t settled = 0;
  auto state = states.begin();
  Site site;
  for (const std::uint32_t address : capture.addresses) {
    site = {address, driver[address / 2] ? address : site.caller};
    begun += isCalled() && address == callee->address;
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

bool MarkedDevice::isStatement(const Location &location) const {
  bool found = false;
  ir::forEachStmt(subject_.schedule->body, [&](const ir::Stmt &stmt) {
    found |= stmt.where.line() == location.line && stmt.where.file->path() == location.file;
  });
  return found;
}

void MarkedDevice::findRounds(Capture &capture, std::vector<std::uint64_t> marks,
                              const std::vector<RandomStream> &streams) const {
  // The same schedule may also be called with another length.
  std::erase_if(marks, [&](std::uint64_t mark) {
    return isCalled() &&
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

Labels MarkedDevice::label(const mpz_class &exponent, const RandomStream &stream) const {
  try {
    return labeller_->label(exponent, eval::Draws(stream));
  } catch (const eval::Violation &violation) {
    throw Error({violation.where, violation.what, "'atomc verify' gives a short witness"},
                ExitStatus::Failed);
  } catch (const GaveUp &) {
    throw Error("the schedule runs too long to trace", "choose a shorter exponent");
  }
}

} // namespace atomc::trace
