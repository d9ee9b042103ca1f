#include "automaton/graph.h"
#include "ir/walk.h"
#include "verify/lockstep.h"
#include "verify/properties.h"

// Two operands are equal if their images are one polynomial. They differ if some term of the
// difference can meet no term of the other sign, since nothing else could cancel it. Whether two
// logarithms can meet is put to Z3 over the integers, which is sound only if each variable is a
// whole number in every run. The exponent and a register's logarithm are; where masks or random
// units take part, they are read as 1, and what differs then differs in general. A ghost is a whole
// multiple of 2^scale, and the scale may be negative, so each ghost is counted in units of its
// least power of two.

namespace atomc::verify {
namespace {

using automaton::Ghost;

/// A ghost that may be a smaller fraction than 2 to this power is left out of the argument.
constexpr int leastScale = -64;

/// What the coordinates on one transition are known to be as integers.
class IntegerFacts {
public:
  IntegerFacts(Model &model, automaton::StateId id, const automaton::Transition &transition,
               const Image &image)
      : script(smt::Script::Logic::LinearIntegers, "the operands of a product differ"),
        guard_(transition.guard), prover_(model.prover()) {
    const automaton::State &state = model.automaton().states[id];
    for (const automaton::Atom &atom : state.atoms)
      if (atom.value.terms.size() == 1)
        scales_[atom.value.terms.front().first] = atom.scale;
    if (transition.target)
      for (const automaton::Atom &atom : model.automaton().states[*transition.target].atoms)
        if (atom.value.terms.size() == 1)
          scales_[automaton::nextOf(atom.value.terms.front().first)] =
              onArrival(atom.scale, transition);

    // A relation that only defines one of the target's ghosts is of no use.
    for (const auto &[coordinate, form] : image.relations.solved())
      if (coordinate != Ghost::NextPassed && coordinate != Ghost::NextWeight)
        assume("=", Logarithm::variable(coordinate) - form);
    if (!ir::usesInverse(model.schedule()))
      for (const auto &[cell, shape] : model.invariants()[id]->registers)
        if (shape.terms.size() == 1)
          assume(">=", shape.power());
    assume(">=", Logarithm::variable(Ghost::Exponent));
    if (state.position)
      assume(">=", Logarithm::variable(Ghost::Passed));
    if (state.position && state.position->head.direction == automaton::Direction::RightToLeft)
      describeWeight();
  }

  /// `form` against 0, unless it has a ghost that cannot be made a whole number.
  std::optional<smt::Term> compare(const std::string &relation, Logarithm form) {
    for (auto &[coordinate, coefficient] : form.terms) {
      const std::optional<unsigned> halvings = halvingsOf(coordinate);
      if (!halvings)
        return std::nullopt;
      coefficient >>= *halvings;
    }
    return smt::apply(relation, {logarithmTerm(script, withoutDenominators(form)), "0"});
  }

  smt::Script script;

private:
  void assume(const std::string &relation, const Logarithm &form) {
    if (const std::optional<smt::Term> fact = compare(relation, form))
      script.assume(*fact);
  }

  /// An n for which 2^n times the coordinate is a whole number.
  std::optional<unsigned> halvingsOf(unsigned coordinate) {
    if (!scales_.contains(coordinate))
      return 0;
    const automaton::Affine &scale = scales_.at(coordinate);
    const auto range = guard_.range(scale);
    if (!range || !range->low || *range->low < leastScale)
      return std::nullopt;
    const automaton::Whole least = std::min(*range->low, automaton::Whole(0));
    if (!scale.isConstant())
      prover_.confirm("operands", "the cursor is bounded", {{guard_, {scale - least}}});
    return static_cast<std::int64_t>(-least);
  }

  /// As much of "a power of two above the bits passed" as is linear.
  void describeWeight() {
    assume(">", Logarithm::variable(Ghost::Weight) - Logarithm::variable(Ghost::Passed));
    const smt::Term weight = logarithmTerm(script, Logarithm::variable(Ghost::Weight));
    const auto remainder = [&](const std::string &divisor) {
      return smt::apply("-", {weight, smt::apply("*", {divisor, script.variable("q" + divisor)})});
    };
    script.assume(
        smt::anyOf({smt::apply("=", {weight, "1"}), smt::apply("=", {remainder("2"), "0"})}));
    for (const char *prime : {"3", "5", "7"})
      script.assume(smt::apply("<", {"0", remainder(prime), prime}));
  }

  const automaton::Polyhedron &guard_;
  Prover &prover_;
  /// By ghost.
  std::map<unsigned, automaton::Affine> scales_;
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
  std::vector<smt::Term> alone;
  for (const std::vector<Logarithm> &gaps : meetings) {
    std::vector<smt::Term> apart;
    apart.reserve(gaps.size());
    for (const Logarithm &gap : gaps)
      apart.push_back(facts.compare("distinct", gap).value_or("false"));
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
    const auto integerFacts = [&] { return IntegerFacts(model, id, transition, image); };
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
