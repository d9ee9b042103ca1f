#include "ir/walk.h"
#include "verify/lockstep.h"
#include "verify/properties.h"

namespace atomc::verify {
namespace {

using automaton::Ghost;

/// What the coordinates of one state are known to be as integers.
class IntegerFacts {
public:
  IntegerFacts(const ir::Schedule &schedule, const automaton::State &state,
               const Invariant &invariant, const Image &image,
               const automaton::Transition &transition, Prover &prover)
      : script(smt::Script::Logic::LinearIntegers, "the operands of a product differ") {
    const bool weighted =
        state.position && state.position->head.direction == automaton::Direction::RightToLeft;
    if (weighted && !scaleWeight(state, transition, prover))
      return;
    usable = true;
    // The next state's ghosts need not be whole numbers, and no other coordinate is solved by them.
    for (const auto &[coordinate, form] : image.relations.solved())
      if (coordinate != Ghost::NextPassed && coordinate != Ghost::NextWeight)
        script.assume(compare("=", Logarithm::variable(coordinate) - form));
    if (!ir::usesInverse(schedule))
      for (const auto &[cell, shape] : invariant.registers)
        if (shape.terms.size() == 1)
          script.assume(compare(">=", shape.power()));
    script.assume(compare(">=", Logarithm::variable(Ghost::Exponent)));
    if (state.position)
      script.assume(compare(">=", Logarithm::variable(Ghost::Passed)));
    if (weighted)
      describeWeight();
  }

  /// `form` against 0, with its denominators cleared.
  smt::Term compare(const std::string &relation, const Logarithm &form) {
    Logarithm whole = form.substitute([&](unsigned coordinate) {
      return (coordinate == Ghost::Weight ? weightUnit_ : 1) * Logarithm::variable(coordinate);
    });
    mpz_class denominator = whole.constant.get_den();
    for (const auto &[coordinate, coefficient] : whole.terms)
      denominator = lcm(denominator, coefficient.get_den());
    const auto termOf = [&](unsigned coordinate) { return variable(coordinate); };
    return smt::apply(relation, {linearTerm(script, mpq_class(denominator) * whole, termOf), "0"});
  }

  smt::Script script;
  bool usable = false;

private:
  smt::Term variable(unsigned coordinate) {
    return script.variable("x" + std::to_string(coordinate));
  }

  /// The Weight is a fraction below the exponent's end, so count it in units of its least value.
  bool scaleWeight(const automaton::State &state, const automaton::Transition &transition,
                   Prover &prover) {
    const auto range = transition.guard.range(state.position->cursor);
    if (!range || !range->low || *range->low < -64)
      return false;
    const automaton::Whole least = std::min(*range->low, automaton::Whole(0));
    prover.confirm("operands", "the cursor is bounded",
                   {{transition.guard, {state.position->cursor - least}}});
    weightUnit_ = mpq_class(1, mpz_class(1) << static_cast<std::int64_t>(-least));
    return true;
  }

  /// As much of "a power of two above the bits passed" as is linear.
  void describeWeight() {
    script.assume(
        compare(">", Logarithm::variable(Ghost::Weight) - Logarithm::variable(Ghost::Passed)));
    const smt::Term weight = variable(Ghost::Weight);
    const auto remainder = [&](const std::string &divisor) {
      return smt::apply("-", {weight, smt::apply("*", {divisor, script.variable("q" + divisor)})});
    };
    script.assume(
        smt::anyOf({smt::apply("=", {weight, "1"}), smt::apply("=", {remainder("2"), "0"})}));
    for (const char *prime : {"3", "5", "7"})
      script.assume(smt::apply("<", {"0", remainder(prime), prime}));
  }

  mpq_class weightUnit_ = 1;
};

/// Whether the two values differ as polynomials in every run, whatever the logarithms are.
bool alwaysDiffer(const Polynomial &difference, const std::function<IntegerFacts()> &integerFacts,
                  Prover &prover) {
  // They can only be equal if each term of the difference meets one of the other sign.
  std::vector<std::vector<Logarithm>> meetings;
  for (const auto &[monomial, coefficient] : difference.terms) {
    std::vector<Logarithm> &gaps = meetings.emplace_back();
    for (const auto &[other, otherCoefficient] : difference.terms)
      if (other.symbols == monomial.symbols && sgn(otherCoefficient) != sgn(coefficient) &&
          !(other.power - monomial.power).isConstant())
        gaps.push_back(other.power - monomial.power);
    if (gaps.empty())
      return true;
  }
  IntegerFacts facts = integerFacts();
  if (!facts.usable)
    return false;
  std::vector<smt::Term> alone;
  for (const std::vector<Logarithm> &gaps : meetings) {
    std::vector<smt::Term> apart;
    apart.reserve(gaps.size());
    for (const Logarithm &gap : gaps)
      apart.push_back(facts.compare("distinct", gap));
    alone.push_back(smt::allOf(apart));
  }
  facts.script.claim(smt::anyOf(alone));
  return prover.proves("operands", facts.script);
}

} // namespace

Attempt proveSquareDistinguisher(Model &model) {
  Answers answers;
  forEachImage(model, [&](automaton::StateId id, const automaton::Transition &transition,
                          const Image &image) {
    const auto integerFacts = [&] {
      return IntegerFacts(model.schedule(), model.automaton().states[id], *model.invariants()[id],
                          image, transition, model.prover());
    };
    auto &list = answers[&transition];
    for (eval::NodeId at = 0; at < transition.tape().nodes.size(); ++at) {
      const eval::Node &node = transition.tape().nodes[at];
      if (node.kind != eval::Node::Kind::Multiply)
        continue;
      Polynomial difference = image.values[node.left.node];
      for (const auto &[monomial, coefficient] : image.values[node.right.node].terms)
        difference.add(monomial, -coefficient);
      const bool known = image.isKnown(node.left.node) && image.isKnown(node.right.node);
      if (difference.terms.empty())
        list.emplace_back(at, Answer::Yes);
      else if (known && alwaysDiffer(difference, integerFacts, model.prover()))
        list.emplace_back(at, Answer::No);
      else
        list.emplace_back(at, Answer::Varies);
    }
    return std::nullopt;
  });
  return proveSameAnswers(model, answers, "this product has equal operands");
}

} // namespace atomc::verify
