#include "verify/fault_flow.h"

#include "ir/walk.h"
#include "verify/properties.h"

// Trusted, with Relations: Z3 sees none of this. It is an abstract interpretation over all paths of
// the automaton, so an outcome that it does not report cannot happen.
//
// Without sums or zeros no value is 0 for a generic base, so a faulty value is the right one times
// a power of G, and the powers add as the logarithms do. Without the fault each check holds and the
// result is right, so with it they do exactly when the powers agree. With sums, values are
// polynomials in the fault over an integral domain. One that is not constant stays so when a
// constant is added, and when it is multiplied by one that is not 0. Anything else is Unknown,
// which allows both outcomes.

namespace atomc::verify {
namespace {

using Kind = eval::Node::Kind;

/// Beyond this the search reports both outcomes, which proves nothing.
constexpr std::size_t maxFaultStates = 20000;

bool onlyMultiplies(const ir::Schedule &schedule) {
  bool only = true;
  ir::forEachExpr(schedule.body, [&](const ir::Expr &expr) {
    if (expr.type == ir::Type::Element)
      only &= expr.op != ir::Op::Add && expr.op != ir::Op::Subtract &&
              !(expr.op == ir::Op::Constant && expr.value == 0);
  });
  return only;
}

/// True if the value is not zero when m and every unset register are 1.
bool isSurelyNonZero(const Image &image, eval::NodeId id) {
  mpq_class atOne;
  for (const auto &[monomial, coefficient] : image.values[id].terms)
    atOne += coefficient;
  return image.isKnown(id) && atOne != 0;
}

} // namespace

struct FaultFlow::Algebra {
  const Signs &signs;
  const Relations &relations;
  std::optional<eval::NodeId> faulty;
  bool onlyMultiplies;
  const std::vector<bool> &nonZero;

  Taint leaf(const eval::Node &node, eval::NodeId /*id*/) const {
    if (node.kind != Kind::Input || !signs.contains(node.cell))
      return {};
    return {signs.at(node.cell), relations.valueOf(node.cell)};
  }

  Taint apply(const eval::Node &node, eval::NodeId id, const Taint &left,
              const Taint &right) const {
    if (id == faulty)
      return {Sign::Positive, onlyMultiplies ? 1 : 0};
    if (!onlyMultiplies)
      return {dependence(node, left.sign, right.sign)};
    if (node.kind == Kind::Negate || node.kind == Kind::Halve || node.kind == Kind::Mask)
      return left;
    if (node.kind == Kind::Invert)
      return {left.sign == Sign::Positive   ? Sign::Negative
              : left.sign == Sign::Negative ? Sign::Positive
                                            : left.sign,
              -left.power};
    const Logarithm power = left.power + right.power;
    if (power.isConstant())
      return {power.constant == 0  ? Sign::Zero
              : power.constant > 0 ? Sign::Positive
                                   : Sign::Negative,
              power};
    if (left.sign == Sign::Zero || right.sign == Sign::Zero || left.sign == right.sign)
      return {std::max(left.sign, right.sign), power};
    return {Sign::Unknown, power};
  }

  /// Positive stands for a polynomial in the fault that is not constant in it.
  Sign dependence(const eval::Node &node, Sign left, Sign right) const {
    if (left == Sign::Zero && right == Sign::Zero)
      return Sign::Zero;
    if (left == Sign::Unknown || right == Sign::Unknown || node.kind == Kind::Invert)
      return Sign::Unknown;
    if (node.kind == Kind::Add || node.kind == Kind::Subtract)
      return left == right ? Sign::Unknown : Sign::Positive;
    const bool mayVanish = (left == Sign::Zero && !nonZero[node.left.node]) ||
                           (right == Sign::Zero && !nonZero[node.right.node]);
    return mayVanish ? Sign::Unknown : Sign::Positive;
  }
};

FaultFlow::FaultFlow(Model &model)
    : automaton_(model.automaton()), deadline_(model.prover().deadline()),
      onlyMultiplies_(onlyMultiplies(model.schedule())) {
  forEachImage(
      model, [&](automaton::StateId, const automaton::Transition &transition, const Image &image) {
        std::vector<bool> &nodes = nonZero_[&transition];
        for (eval::NodeId id = 0; id < image.values.size(); ++id)
          nodes.push_back(isSurelyNonZero(image, id));
        return std::nullopt;
      });
}

/// Takes the fault across one transition, in the runs that do not notice it there.
std::optional<FaultFlow::Arrival> FaultFlow::cross(const automaton::Transition &transition,
                                                   const Signs &signs, Relations relations,
                                                   std::optional<eval::NodeId> faulty,
                                                   FaultOutcomes &outcomes) const {
  const auto nonZero = nonZero_.find(&transition);
  if (nonZero == nonZero_.end())
    return std::nullopt;
  const eval::Tape &tape = transition.tape();
  const std::vector<Taint> taints =
      eval::evaluate(tape, Algebra{signs, relations, faulty, onlyMultiplies_, nonZero->second});

  const auto mayAgree = [&](const Taint &a, const Taint &b) {
    const bool surely = onlyMultiplies_ ? relations.reduce(a.power - b.power).isZero()
                                        : a.sign == Sign::Zero && b.sign == Sign::Zero;
    outcomes.mayBeNoticed |= !surely;
    const bool apart = a.sign != b.sign && a.sign != Sign::Unknown && b.sign != Sign::Unknown;
    outcomes.mayBeNoticed |= apart;
    return !apart && relations.constrain(a.power - b.power);
  };
  for (const eval::Tape::Check &check : tape.checks)
    if (!mayAgree(taints[check.left], taints[check.right]))
      return std::nullopt;
  outcomes.mayBeNoticed |= transition.failed;
  if (transition.failed || (tape.result && !mayAgree(taints[*tape.result], {})))
    return std::nullopt;
  // Passing the checks may have forced to zero a power that cannot be.
  for (const Taint &taint : taints)
    if (onlyMultiplies_ && (taint.sign == Sign::Positive || taint.sign == Sign::Negative) &&
        relations.reduce(taint.power).isZero())
      return std::nullopt;
  if (!transition.target) {
    outcomes.mayGoUnnoticed = true;
    return std::nullopt;
  }

  Arrival arrival{*transition.target};
  for (const auto &[cell, node] : transition.outputs())
    if (taints[node].sign != Sign::Zero) {
      arrival.signs[cell] = taints[node].sign;
      arrival.powers[cell] = relations.reduce(taints[node].power);
    }
  return arrival;
}

FaultOutcomes FaultFlow::explore(const Arrival &start) const {
  using Key = std::pair<automaton::StateId, Signs>;
  std::map<Key, Relations> reached;
  std::set<Key> waiting;
  const auto reach = [&](const Arrival &arrival) {
    const Key key{arrival.state, arrival.signs};
    const auto [entry, isNew] = reached.try_emplace(key);
    if (isNew)
      entry->second = Relations::spanning(arrival.powers);
    if (isNew || entry->second.absorb(arrival.powers))
      waiting.insert(key);
  };

  FaultOutcomes outcomes;
  for (reach(start); !waiting.empty();) {
    deadline_.enforce();
    if (reached.size() > maxFaultStates || (outcomes.mayBeNoticed && outcomes.mayGoUnnoticed))
      return {true, true};
    const Key key = waiting.extract(waiting.begin()).value();
    for (const automaton::Transition &transition : automaton_.states[key.first].transitions)
      if (const auto arrival =
              cross(transition, key.second, reached.at(key), std::nullopt, outcomes))
        reach(*arrival);
  }
  return outcomes;
}

FaultOutcomes FaultFlow::follow(const automaton::Transition &transition, eval::NodeId faulty) {
  FaultOutcomes outcomes;
  if (const std::optional<Arrival> arrival = cross(transition, {}, {}, faulty, outcomes)) {
    if (!explored_.contains(*arrival))
      explored_.emplace(*arrival, explore(*arrival));
    outcomes.mayBeNoticed |= explored_.at(*arrival).mayBeNoticed;
    outcomes.mayGoUnnoticed |= explored_.at(*arrival).mayGoUnnoticed;
  }
  return outcomes;
}

} // namespace atomc::verify
