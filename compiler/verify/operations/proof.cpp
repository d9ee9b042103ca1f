#include "verify/operations/proof.h"

#include "ir/operation.h"
#include "ir/randomness.h"
#include "ir/straight_line.h"
#include "ir/walk.h"
#include "verify/operations/congruences.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <map>
#include <set>

// The tests are taken in the order of the source, and then the output and the postconditions. A
// node is defined only once it is proved safe, and a test is assumed only once all its nodes are
// defined. So nothing rests on itself: in a run that passes the tests so far, every fact so far is
// true. A run that fails one gives no result, whatever the code computes after it. An assumption is
// taken as soon as it is proved to have a value.
//
// A coordinate of infinity counts as 0, and a callee that fails as giving the power. Neither run
// gives a result, so this only claims more than is needed.
//
// When a node is defined, it is compared with the earlier ones that have its values in the samples.
// What is proved equal is merged. After that, each condition is a matter of linear arithmetic.

namespace atomc::verify::operations {
namespace {

constexpr std::size_t maxCandidates = 3;
/// Each doubles the cases.
constexpr std::size_t maxDecisions = 5;

/// The conditions whose outcomes make up one case.
using Decisions = std::map<ir::VariableId, bool>;

/// Whether every curve that the operation runs on gives a point and its negative one x. An Edwards
/// curve does not.
bool negationKeepsX(const ir::Schedule &operation, const curves::Curve *curve) {
  if (curve)
    return curve->form != curves::CurveForm::Edwards;
  return llvm::any_of(ir::codeOf(operation), [&](ir::VariableId id) {
    const ir::Op op = operation.valueOf(id).op;
    return op == ir::Op::PointAt || (op == ir::Op::Call && ir::calleeOf(operation, id).points);
  });
}

class CaseProof {
public:
  CaseProof(const ir::Schedule &operation, const curves::Curve *curve,
            const std::vector<Sample> &samples, const Decisions &decisions, Ledger &ledger)
      : schedule_(operation), operation_(*operation.operation), samples_(samples),
        decisions_(decisions), facts_(operation, curve, ledger), code_(ir::codeOf(operation)),
        negationKeepsX_(negationKeepsX(operation, curve)), waiting_(operation_.assumptions) {
    for (const Sample &sample : samples)
      if (llvm::all_of(decisions, [&](const auto &decision) {
            const std::optional<eval::OperationValue> &value = sample[decision.first];
            return value && (value->number != 0) == decision.second;
          }))
        ofCase_.push_back(&sample);
  }

  Findings prove(bool wantsCorrect) {
    Findings findings;
    findings.safe = proveCode(wantsCorrect, findings.correct);
    if (!findings.safe && wantsCorrect)
      for (const ir::Condition &postcondition : operation_.postconditions) {
        if (!findings.correct)
          findings.correct = visit(postcondition.holds);
        if (!findings.correct && !facts_.bounds().provesAtLeast(postcondition.holds, 1))
          findings.correct = Stuck{postcondition.where, "this could not be shown of the result"};
      }
    return findings;
  }

  std::optional<ir::VariableId> findOpenCondition() const {
    for (const VariableId id : facts_.openConditions())
      if (!decisions_.contains(id))
        return id;
    return std::nullopt;
  }

private:
  using VariableId = ir::VariableId;
  using Op = ir::Op;

  Attempt proveCode(bool provesChecks, Attempt &failedCheck) {
    using enum ir::Test::Kind;
    for (const ir::Buffer &buffer :
         llvm::concat<const ir::Buffer>(operation_.inputs, llvm::ArrayRef(operation_.output)))
      for (const ir::Field &field : buffer.fields)
        if (field.bytes)
          if (Attempt stuck =
                  visit(&buffer == &operation_.output ? *field.bytes : field.value.value()))
            return stuck;
    auto requirementsLeft = std::ranges::count(operation_.tests, Requirement, &ir::Test::kind);
    for (const ir::Test &test : operation_.tests) {
      takeAssumptions();
      compares_ = test.kind != Requirement;
      if (Attempt stuck = visit(test.holds))
        return stuck;
      if (Attempt stuck = requirementsLeft == 0 ? proveOddModuli() : std::nullopt)
        return stuck;
      if (test.kind == Check && provesChecks && !failedCheck &&
          !facts_.bounds().provesAtLeast(test.holds, 1))
        failedCheck = Stuck{test.where, "this could not be shown to hold without a fault"};
      // A check that is proved follows from the facts already.
      if (test.kind != Check || !provesChecks || failedCheck)
        facts_.assume(test.holds, true);
      requirementsLeft -= test.kind == Requirement ? 1 : 0;
      if (Attempt stuck = requirementsLeft == 0 ? proveOddModuli() : std::nullopt)
        return stuck;
    }
    if (Attempt stuck = takeAssumptions())
      return stuck;
    compares_ = true;
    for (const ir::Field &field : operation_.output.fields) {
      const VariableId value = field.value.value();
      if (Attempt stuck = visit(value))
        return stuck;
      if (field.bytes && !facts_.isPoint(value) && !facts_.bounds().provesFits(value, *field.bytes))
        return Stuck{field.where, "it could not be shown that the result fits this field",
                     "return a 'lift', or a remainder, under a modulus that fits it"};
    }
    return proveOddModuli();
  }

  /// Whether no run of this case gets here.
  bool isImpossible() { return facts_.bounds().proves("false"); }

  /// Says why one is left.
  Attempt takeAssumptions() {
    compares_ = false;
    Attempt stuck;
    for (std::size_t before = 0; before != waiting_.size();) {
      before = waiting_.size();
      stuck.reset();
      for (const ir::Condition &assumption : std::exchange(waiting_, {})) {
        const Attempt undefined = visit(assumption.holds);
        if (undefined)
          waiting_.push_back(assumption);
        else
          facts_.assume(assumption.holds, true);
        stuck = stuck ? stuck : undefined;
      }
    }
    return stuck;
  }

  /// The code tests them too, so it does no harm that any requirement may serve here. On a curve
  /// whose order is even, code that computes modulo the order gives no result at all.
  Attempt proveOddModuli() {
    for (const VariableId id : facts_.nodes()) {
      const std::optional<VariableId> modulus = facts_.modulusOf(id);
      if (modulus && llvm::binary_search(code_, id) && odd_.insert(*modulus).second &&
          !ir::isCurveOrder(schedule_.valueOf(*modulus)) && !provesOdd(facts_, *modulus) &&
          !isImpossible())
        return Stuck{schedule_.valueOf(id).where, "it could not be shown that this modulus is odd",
                     "state it, as in 'requires n % 2 == 1'"};
    }
    return std::nullopt;
  }

  Attempt visit(VariableId id) {
    if (facts_.isDefined(id))
      return std::nullopt;
    for (const ir::Expr &operand : schedule_.valueOf(id).operands)
      if (Attempt stuck = visit(operand.variable))
        return stuck;
    if (Attempt stuck = proveSafe(id))
      return stuck;
    facts_.define(id);
    if (const auto decision = decisions_.find(id); decision != decisions_.end())
      facts_.assume(id, decision->second);
    try {
      compare(id);
    } catch (const GaveUp &) {
      // The proof may do without it.
      facts_.ledger().prover().deadline().enforce();
    }
    return std::nullopt;
  }

  bool provesAtLeast(VariableId id, int least) {
    if (facts_.bounds().provesAtLeast(id, least))
      return true;
    for (const VariableId part : ir::partsOf(schedule_, id))
      if (const Op op = schedule_.valueOf(part).op;
          op == Op::Scalar || op == Op::Modulo || op == Op::Lift)
        provesPositive(facts_, part);
    return facts_.bounds().provesAtLeast(id, least);
  }

  Attempt proveSafe(VariableId id) {
    const ir::Expr &node = schedule_.valueOf(id);
    const auto atLeast = [&](unsigned operand, int least, const char *what) -> Attempt {
      if (provesAtLeast(node.input(operand), least))
        return std::nullopt;
      return Stuck{node.where, std::string("it could not be shown that ") + what,
                   "state what it rests on in an earlier 'requires' or in 'assumes', or reduce the "
                   "value with '%'"};
    };
    const auto isUnit = [&](unsigned operand, const char *what) -> Attempt {
      const std::optional<VariableId> modulus = facts_.modulusOf(node.input(operand));
      if (!modulus || provesUnit(facts_, node.input(operand), *modulus) || isImpossible())
        return std::nullopt;
      return Stuck{node.where, std::string("it could not be shown that ") + what,
                   "assume that the modulus is prime, and rule out 0 with 'requires' or 'fail if'"};
    };
    switch (node.op) {
    case Op::PowerOfTwo:
      return atLeast(0, 0, "this count is not negative");
    case Op::PointAt:
      return atLeast(0, 0, "this coordinate is not negative");
    case Op::Divide:
    case Op::Modulo:
      return atLeast(1, 1, "this divisor is positive");
    case Op::Coprime:
      if (Attempt stuck = atLeast(0, 1, "this bound is positive"))
        return stuck;
      [[fallthrough]];
    case Op::Residue:
      return atLeast(1, 1, "this modulus is positive");
    case Op::Random:
    case Op::Hedged:
      return node.operands.empty() ? std::nullopt : atLeast(0, 1, "this bound is positive");
    case Op::Invert:
      return isUnit(0, "this is the inverse of a unit");
    case Op::Power:
      return facts_.isPoint(node.input(0)) ? std::nullopt
                                           : atLeast(1, 0, "this exponent is not negative");
    case Op::Call:
      for (unsigned at = 0; at + 1 < node.operands.size(); at += 2) {
        if (Attempt stuck = atLeast(at + 1, 0, "this exponent is not negative"))
          return stuck;
        if (ir::usesInverse(ir::calleeOf(schedule_, id)))
          if (Attempt stuck = isUnit(at, "the base is a unit, which this schedule inverts"))
            return stuck;
      }
      return node.setsTopBit() ? atLeast(2, 1, "the order of this base is positive") : std::nullopt;
    default:
      return std::nullopt;
    }
  }

  /// Untrusted. Whether the test holds in each sample of this case that has both nodes.
  template <class Test> bool seems(VariableId a, VariableId b, Test test) const {
    return llvm::all_of(ofCase_, [&](const Sample *sample) {
      return !(*sample)[a] || !(*sample)[b] || test((*sample)[a]->number, (*sample)[b]->number);
    });
  }

  /// Untrusted. The earlier nodes of a kind that seem to have this one's number, the likeliest
  /// first.
  template <class Kind> std::vector<VariableId> findCandidates(VariableId id, Kind isOfKind) const {
    std::multimap<long, VariableId> ranked;
    for (const VariableId other : distinct_)
      if (isOfKind(other) && seems(id, other, std::equal_to<>()))
        ranked.emplace(llvm::count_if(samples_,
                                      [&](const Sample &sample) {
                                        return !sample[id] || !sample[other] ||
                                               sample[id]->number != sample[other]->number;
                                      }),
                       other);
    std::vector<VariableId> candidates;
    for (const auto &[differences, other] : ranked)
      if (candidates.size() < maxCandidates)
        candidates.push_back(other);
    return candidates;
  }

  bool provesSame(Facts &facts, VariableId a, VariableId b) const {
    if (facts.isPoint(a))
      return provesSamePoint(facts, a, b,
                             !ir::hasOrdinate(schedule_, a) || !ir::hasOrdinate(schedule_, b));
    const ir::Expr &left = schedule_.valueOf(a);
    const ir::Expr &right = schedule_.valueOf(b);
    if (left.op == Op::Coordinate && right.op == Op::Coordinate && left.index == right.index &&
        provesSamePoint(facts, left.input(0), right.input(0), left.index == 0 && negationKeepsX_))
      return true;
    std::vector<VariableId> moduli = moduliOf(facts);
    llvm::erase_if(moduli, [&](VariableId modulus) { return !seems(a, modulus, std::less<>()); });
    return provesSameNumber(facts, a, b, moduli);
  }

  bool provesImplication(VariableId premise, VariableId conclusion) const {
    Facts supposed = facts_;
    supposed.assume(premise, true);
    const ir::Expr &equation = schedule_.valueOf(conclusion);
    return provesSame(supposed, equation.input(0), equation.input(1));
  }

  void compareEquation(VariableId id) {
    const ir::Expr &node = schedule_.valueOf(id);
    Bounds &bounds = facts_.bounds();
    const bool ofConditions = ir::isCondition(schedule_.valueOf(node.input(0)));
    if (!compares_ || ofConditions)
      return;
    if (seems(id, id, [](const mpz_class &truth, const mpz_class &) { return truth != 0; }) &&
        provesSame(facts_, node.input(0), node.input(1)))
      return bounds.assume(smt::apply("=", {bounds.term(id), "1"}));
    for (const VariableId other : findCandidates(id, [&](VariableId each) {
           const ir::Expr &earlier = schedule_.valueOf(each);
           return earlier.op == Op::Equal &&
                  facts_.isPoint(earlier.input(0)) == facts_.isPoint(node.input(0));
         }))
      if (provesImplication(id, other) && provesImplication(other, id))
        return facts_.merge(id, other);
    distinct_.push_back(id);
  }

  void compare(VariableId id) {
    const ir::Expr &node = schedule_.valueOf(id);
    if (node.op == Op::Equal)
      return compareEquation(id);
    if (facts_.isPoint(id) || ir::isCondition(node) || node.op == Op::Lift)
      return;
    const auto isNumber = [&](VariableId each) { return schedule_.valueOf(each).op != Op::Equal; };
    if (!facts_.bounds().constantOf(id)) {
      for (const VariableId other : facts_.nodes())
        if (other != id && !facts_.isPoint(other) &&
            (facts_.numberOf(id) == facts_.numberOf(other) ||
             (facts_.modulusOf(id) && facts_.modulusOf(id) == facts_.modulusOf(other) &&
              facts_.valueOf(id) == facts_.valueOf(other))))
          return facts_.merge(id, other);
      if (compares_ && !ir::drawsRandom(node))
        for (const VariableId other : findCandidates(id, isNumber))
          if (provesSame(facts_, id, other))
            return facts_.merge(id, other);
    }
    distinct_.push_back(id);
  }

  const ir::Schedule &schedule_;
  const ir::Operation &operation_;
  const std::vector<Sample> &samples_;
  std::vector<const Sample *> ofCase_;
  const Decisions &decisions_;
  Facts facts_;
  const std::vector<VariableId> code_;
  const bool negationKeepsX_;
  /// The assumptions that are not yet known to have a value.
  std::vector<ir::Condition> waiting_;
  /// Nothing is sought of a requirement or an assumption, which every sample meets.
  bool compares_ = false;
  /// The nodes that were merged with no earlier one.
  std::vector<VariableId> distinct_;
  std::set<VariableId> odd_;
};

} // namespace

Findings prove(const ir::Schedule &operation, const curves::Curve *curve,
               const std::vector<Sample> &samples, bool wantsCorrect, Prover &prover) {
  Ledger ledger(prover);
  // A condition that has a value is true or false, so the two cases cover every run.
  const auto proveCase = [&](const auto &self, Decisions decisions, bool wanted) -> Findings {
    CaseProof proof(operation, curve, samples, decisions, ledger);
    Findings whole = proof.prove(wanted);
    const std::optional<ir::VariableId> open = proof.findOpenCondition();
    if ((!whole.safe && !whole.correct) || !open || decisions.size() == maxDecisions)
      return whole;
    Findings both;
    for (const bool truth : {true, false}) {
      decisions[*open] = truth;
      const Findings part = self(self, decisions, wanted && !both.correct);
      if (part.safe || (part.correct && !whole.safe))
        return whole.safe ? part : whole;
      both.correct = both.correct ? both.correct : part.correct;
    }
    return both;
  };
  Findings findings = proveCase(proveCase, {}, wantsCorrect);
  ledger.confirm();
  return findings;
}

} // namespace atomc::verify::operations
