#include "lower/worker.h"

#include "ir/masks.h"
#include "ir/queues.h"
#include "ir/secrecy.h"
#include "ir/walk.h"
#include "lower/built_in_base.h"
#include "lower/elements.h"
#include "lower/last_uses.h"
#include "lower/queue.h"

#include <llvm/ADT/StringRef.h>

namespace atomc::lower {
namespace {

class Worker {
public:
  Worker(Integers &integers, const ir::Schedule &schedule, const Options &options,
         const WorkerParameters &parameters)
      : integers_(integers), builder_(integers.builder()), schedule_(schedule), options_(options),
        parameters_(parameters), cells_(integers, options),
        expressions_(integers, cells_, schedule, options, parameters.randomSource),
        elements_(integers, cells_, expressions_, schedule, options, parameters.context,
                  parameters.lane),
        status_(integers.constant(0)) {}

  Integer run();

private:
  /// Whether some statement of one kind has fired.
  struct Failure {
    Status status;
    Address flag;
  };

  void addFailure(Status status, const Integer &condition);
  void checkExponent();
  void declareFailure(ir::Stmt::Kind kind, Status status);
  void raise(ir::Stmt::Kind kind, const Integer &condition);
  /// Gives the condition under which the result is written as zeros.
  Integer settleStatus();
  Integer hasFailed() { return integers_.less(status_, integers_.constant(0)); }
  bool releasesPoint() const {
    return options_.field != Field::None && options_.pointFormat.resultHasY;
  }
  /// The test that a result is on the curve multiplies, and the audit lets no revealed condition
  /// into a product. So only a failed check withholds the result before that test.
  bool withholdsLate() const { return options_.machine.usesCodes() && releasesPoint(); }

  void quote(const SourceRange &where);
  Word declassify(const Integer &condition, Test test);
  void markForProof(Test mark);
  Word reveal(const Integer &condition);
  void lowerBlock(const ir::Block &block);
  void lowerBody(const ir::Stmt &loop);
  void lowerStatement(const ir::Stmt &stmt);
  void lowerAssign(const ir::Stmt &stmt);
  void lowerFor(const ir::Stmt &stmt);
  void lowerAtomicWhile(const ir::Stmt &stmt);
  void lowerIf(const ir::Stmt &stmt);
  void returnPoint(const ir::Expr &value);
  void declareQueue(ir::QueueId id);

  Integers &integers_;
  Builder &builder_;
  const ir::Schedule &schedule_;
  const Options &options_;
  WorkerParameters parameters_;
  Cells cells_;
  IntegerExpressions expressions_;
  Elements elements_;
  Integer status_;
  std::map<ir::Stmt::Kind, Failure> failures_;
  std::map<ir::QueueId, Queue> queues_;
  std::pair<const SourceFile *, unsigned> quotedLine_;
};

/// An earlier failure keeps the status.
void Worker::addFailure(Status status, const Integer &condition) {
  if (condition.word.is(0))
    return;
  const Integer zero = integers_.constant(0);
  const Integer own = integers_.select(integers_.reveal(condition),
                                       integers_.constant(static_cast<int>(status)), zero);
  status_ = integers_.select(integers_.less(status_, zero), status_, own);
}

void Worker::checkExponent() {
  std::vector<Exponent> &exponents = expressions_.exponents();
  Integer tooLong = integers_.constant(0);
  for (unsigned pair = 0; pair < exponents.size(); ++pair) {
    const Integer excess = exponents[pair].load(parameters_.bytesOf(ir::exponentOfPair(pair)));
    if (!parameters_.exponentFits)
      tooLong = pair == 0 ? excess : integers_.apply(Op::Or, tooLong, excess, {0, 1});
  }
  // No secret may decide what a public exponent holds. No requirement reads both kinds, so each
  // kind is tested and replaced by itself.
  const ir::Secrecy secrecy(schedule_);
  Integer refused = tooLong;
  for (const bool secret : {false, true}) {
    Integer met = integers_.constant(1);
    for (const ir::Expr &requirement : schedule_.requirements)
      if (secrecy.isSecret(requirement) == secret) {
        quote(requirement.where);
        met = integers_.apply(Op::And, met, expressions_.condition(requirement), {0, 1});
      }
    const Integer unmet = integers_.invert(met);
    if (unmet.word.is(0))
      continue;
    for (unsigned pair = 0; pair < exponents.size(); ++pair)
      if (schedule_.parameters[ir::exponentOfPair(pair)].secret == secret)
        exponents[pair].replaceIf(unmet);
    refused = integers_.apply(Op::Or, refused, unmet, {0, 1});
  }
  addFailure(Status::BadExponent, refused);
}

void Worker::declareFailure(ir::Stmt::Kind kind, Status status) {
  bool used = false;
  ir::forEachStmt(schedule_.body, [&](const ir::Stmt &stmt) { used |= stmt.kind == kind; });
  if (!used)
    return;
  const Address flag{builder_.addScalar("failed", options_.machine.wordBits)};
  builder_.store(flag, integers_.constant(0).word);
  failures_.emplace(kind, Failure{status, flag});
}

void Worker::raise(ir::Stmt::Kind kind, const Integer &condition) {
  const Address &flag = failures_.at(kind).flag;
  builder_.store(flag, builder_.binary(Op::Or, builder_.load(flag), condition.word));
}

/// Gives the condition that the call failed.
Integer Worker::settleStatus() {
  if (parameters_.randomSource)
    addFailure(Status::BadRandom, expressions_.randomness().hasFailed());
  addFailure(Status::GaveUp, elements_.hasLostSum());
  // A queue that drops an entry makes checks fail with no fault.
  for (const auto kind : {ir::Stmt::Kind::Push, ir::Stmt::Kind::Check, ir::Stmt::Kind::FailIf})
    if (const auto found = failures_.find(kind); found != failures_.end())
      addFailure(found->second.status,
                 integers_.fromWord(builder_.load(found->second.flag), {0, 1}, true));
  status_ = checkContext(integers_, parameters_.context, status_);
  if (!withholdsLate())
    return hasFailed();
  const auto check = failures_.find(ir::Stmt::Kind::Check);
  if (check == failures_.end())
    return integers_.constant(0);
  return integers_.reveal(integers_.fromWord(builder_.load(check->second.flag), {0, 1}, true));
}

Integer Worker::run() {
  builder_.comment("The inputs");
  if (parameters_.lane)
    builder_.callRuntime("lane_begin", {pointerTo({*parameters_.lane})});
  checkExponent();
  addFailure(Status::BadBase, elements_.prepare(parameters_));
  if (!options_.pointElements &&
      ir::needsUnitBase(options_.plan ? *options_.plan->source : schedule_))
    // The compiler has tested a base that is built in.
    for (unsigned pair = options_.fixedBase ? 1 : 0; pair < schedule_.pairs(); ++pair)
      addFailure(Status::BadBase, elements_.requireUnitBase(pair));
  declareFailure(ir::Stmt::Kind::Check, Status::CheckFailed);
  declareFailure(ir::Stmt::Kind::FailIf, Status::GaveUp);
  declareFailure(ir::Stmt::Kind::Push, Status::GaveUp);
  lowerBlock(schedule_.body);
  if (releasesPoint())
    addFailure(Status::CheckFailed,
               withholdOffCurve(integers_, parameters_.result, parameters_.context, hasFailed()));
  return status_;
}

void Worker::quote(const SourceRange &where) {
  const unsigned line = where.line();
  if (line == 0 || std::pair(where.file, line) == std::exchange(quotedLine_, {where.file, line}))
    return;
  const llvm::StringRef text = where.file->lineText(line);
  std::string file;
  for (const ir::Import &import : schedule_.imports)
    if (import.source.get() == where.file)
      file = import.name + ".sched:";
  builder_.comment(file + std::to_string(line) + ": " + text.trim().str());
}

Word Worker::declassify(const Integer &condition, Test test) {
  // The mask tells the audit that one bit is revealed.
  const Word bit =
      builder_.binary(Op::And, builder_.resize(integers_.reveal(condition).word, 8), 1);
  const Word argument = builder_.binary(Op::Multiply, bit, static_cast<std::uint64_t>(test));
  return builder_.call(declassifySymbol(options_),
                       {{Argument::Kind::Word, {}, argument, condition.secret}}, 8);
}

void Worker::markForProof(Test mark) {
  if (options_.marksForProof)
    declassify(integers_.constant(1), mark);
}

/// The word to branch on. A secret that no proof covers is left for memcheck and the audit to find.
Word Worker::reveal(const Integer &condition) {
  const bool justified = condition.secret && options_.declassify == Declassify::Everything;
  if (justified)
    markForProof(Test::Aside);
  return justified ? declassify(condition, Test::Other) : integers_.reveal(condition).word;
}

void Worker::lowerBlock(const ir::Block &block) {
  const std::vector<std::vector<ir::VariableId>> lastUses = findLastUses(block);
  for (std::size_t at = 0; at < block.size(); ++at) {
    lowerStatement(block[at]);
    for (const ir::VariableId variable : lastUses[at])
      elements_.retire(variable);
  }
}

void Worker::lowerBody(const ir::Stmt &loop) {
  const auto mark = [&] {
    if (&loop == options_.markedLoop)
      declassify(integers_.constant(1), Test::Mark);
  };
  mark();
  lowerBlock(loop.body);
  mark();
}

void Worker::lowerAssign(const ir::Stmt &stmt) {
  std::vector<std::tuple<ir::VariableId, Index, Integer>> stores;
  std::vector<const ir::Expr *> places;
  std::vector<const ir::Expr *> values;
  std::vector<BigExpressions::Lane> big;
  for (std::size_t i = 0; i < stmt.places.size(); ++i) {
    const ir::Expr &place = stmt.places[i];
    if (place.type == ir::Type::Element) {
      places.push_back(&place);
      values.push_back(&stmt.values[i]);
    } else if (expressions_.isBig(place)) {
      big.emplace_back(&place, &stmt.values[i]);
    } else {
      const Index index = expressions_.indexOf(place);
      stores.emplace_back(place.variable, index, expressions_.evaluate(stmt.values[i]));
    }
  }
  // The registers' indices read the integers as they were.
  elements_.assign(places, values);
  expressions_.assignBig(big);
  for (const auto &[variable, index, value] : stores)
    expressions_.assign(variable, index, value);
}

void Worker::lowerFor(const ir::Stmt &stmt) {
  const Integer from = expressions_.evaluate(stmt.values[0]);
  const Integer to = expressions_.evaluate(stmt.values[1]);
  if (from.bounds.low >= to.bounds.high)
    return;
  const Bounds inside{from.bounds.low, to.bounds.high - 1};
  const Integer &start = stmt.reverse ? to : from;
  const Bounds positions = join(start.bounds, {inside.low, inside.high + 1});
  const unsigned bits = integers_.widthOf(positions);
  const Address counter{builder_.addScalar("for_" + schedule_.variables[stmt.variable].name, bits)};
  builder_.store(counter, integers_.toWord(start, bits));

  expressions_.forgetVariables();
  builder_.loop([&] {
    const Integer position = integers_.fromWord(builder_.load(counter), positions, start.secret);
    builder_.exitUnless(
        reveal(stmt.reverse ? integers_.less(from, position) : integers_.less(position, to)));
    // The barrier keeps a compiler from rewriting the loop's test in terms of a secret.
    const auto step = [&](Op op) {
      const Word next = builder_.barrier(builder_.binary(op, position.word, 1));
      builder_.store(counter, next);
      return next;
    };
    const Word value = stmt.reverse ? step(Op::Subtract) : position.word;
    expressions_.bind(stmt.variable, integers_.fromWord(value, inside, start.secret));
    if (marksRounds(stmt))
      markForProof(Test::Queued);
    lowerBody(stmt);
    if (!stmt.reverse)
      step(Op::Add);
  });
  expressions_.forgetVariables();
}

void Worker::lowerAtomicWhile(const ir::Stmt &stmt) {
  expressions_.forgetVariables();
  builder_.loop([&] {
    expressions_.drawFor(stmt);
    const Integer condition = expressions_.condition(stmt.values[0]);
    if (options_.declassify != Declassify::Nothing) {
      builder_.exitUnless(declassify(condition, Test::Round));
    } else {
      builder_.exitUnless(integers_.reveal(condition).word);
      declassify(integers_.constant(1), Test::Round);
    }
    if (!condition.word.is(0))
      lowerBody(stmt);
  });
  expressions_.forgetVariables();
}

void Worker::lowerIf(const ir::Stmt &stmt) {
  const Integer condition = expressions_.condition(stmt.values[0]);
  if (condition.isConstant())
    return lowerBlock(condition.word.is(0) ? stmt.otherwise : stmt.body);
  const auto lowerSide = [&](const ir::Block &side) {
    lowerBlock(side);
    expressions_.forgetVariables();
  };
  builder_.branch(
      reveal(condition), [&] { lowerSide(stmt.body); }, [&] { lowerSide(stmt.otherwise); });
}

void Worker::declareQueue(ir::QueueId id) {
  const auto ofDrain = [this, id](const Integer &more) {
    const bool justified =
        ir::declaresDrain(schedule_, id) || options_.declassify == Declassify::Everything;
    return justified ? declassify(more, Test::Round) : integers_.reveal(more).word;
  };
  queues_.try_emplace(id, integers_, cells_, expressions_, elements_, schedule_, options_, id,
                      Queue::Tests{[this](const Integer &test) { return reveal(test); }, ofDrain,
                                   [this] { markForProof(Test::Queued); }});
}

/// Where the proof rules out a lost point, it is the sign of a fault.
void Worker::returnPoint(const ir::Expr &value) {
  const Status ifLost = schedule_.points->margin ? Status::BadExponent
                        : schedule_.mayFail      ? Status::GaveUp
                                                 : Status::CheckFailed;
  const Elements::AffinePoint point = elements_.evaluateAffine(value);
  const Integer accepted = releasesPoint()
                               ? integers_.constant(1)
                               : elements_.acceptsAbscissa(point.coordinates[0].address);
  addFailure(ifLost, point.lost);
  const Integer failed = settleStatus();
  if (releasesPoint())
    elements_.outputPoint(parameters_.result, point,
                          integers_.apply(Op::Or, failed, point.meaningless, {0, 1}));
  addFailure(Status::Infinity, point.infinite);
  addFailure(Status::CheckFailed, integers_.invert(accepted));
  if (!releasesPoint())
    elements_.outputPoint(parameters_.result, point, hasFailed());
}

void Worker::lowerStatement(const ir::Stmt &stmt) {
  using Kind = ir::Stmt::Kind;
  if (stmt.kind != Kind::Declare ||
      schedule_.variables[stmt.variable].kind != ir::Variable::Kind::Matrix)
    quote(stmt.where);
  // These draw for each round or multiplication.
  if (stmt.kind != Kind::AtomicWhile && stmt.kind != Kind::Pop && stmt.kind != Kind::Drain)
    expressions_.drawFor(stmt);
  elements_.drawScaleFor(stmt);
  switch (stmt.kind) {
  case Kind::Declare:
    if (schedule_.variables[stmt.variable].type() == ir::Type::Element)
      return elements_.declare(stmt);
    return expressions_.declare(stmt);
  case Kind::Assign:
    return lowerAssign(stmt);
  case Kind::For:
    return lowerFor(stmt);
  case Kind::AtomicWhile:
    return lowerAtomicWhile(stmt);
  case Kind::If:
    return lowerIf(stmt);
  case Kind::Check:
    return raise(stmt.kind, integers_.invert(elements_.equal(stmt.values[0], stmt.values[1])));
  case Kind::FailIf:
    return raise(stmt.kind, expressions_.condition(stmt.values[0]));
  case Kind::Queue:
    return declareQueue(stmt.queue);
  case Kind::Push:
    return raise(stmt.kind, queues_.at(stmt.queue).push(stmt));
  case Kind::Pop:
    return queues_.at(stmt.queue).pop(stmt);
  case Kind::Drain:
    return queues_.at(stmt.queue).drain(stmt);
  case Kind::View:
    return;
  case Kind::Return:
    if (schedule_.points)
      return returnPoint(stmt.values[0]);
    return addFailure(Status::Infinity, elements_.output(parameters_.result, stmt.values[0],
                                                         [&] { return settleStatus(); }));
  }
}

} // namespace

Integer lowerWorker(Integers &integers, const ir::Schedule &schedule, const Options &options,
                    const WorkerParameters &parameters) {
  return Worker(integers, schedule, options, parameters).run();
}

Integer withholdOffCurve(Integers &integers, ObjectId result, ObjectId context,
                         const Integer &failed) {
  Builder &builder = integers.builder();
  builder.comment("The result must be on the curve");
  const Argument error{
      Argument::Kind::Limb, {}, integers.maskOf(failed, builder.machine().wordBits)};
  return integers.invert(integers.fromMask(builder.callRuntimeForMask(
      "release_point", {pointerTo({result}), error, pointerTo({context})})));
}

Integer checkContext(Integers &integers, ObjectId context, const Integer &otherwise) {
  Builder &builder = integers.builder();
  const Integer valid = integers.fromMask(builder.barrier(builder.loadValid({context})));
  return integers.select(valid, otherwise, integers.constant(static_cast<int>(Status::BadModulus)));
}

} // namespace atomc::lower
