#include "verify/fault_polynomials.h"

#include "verify/properties.h"

// Trusted. A register that does not vary with F has its fault-free value, since the right value is
// one choice of F, and so its invariant still holds. The fault may pass from register to register
// in a cycle, but a run ends, and each way to its end has been shown to notice. A value that is not
// followed exactly gets a symbol, and never counts as varying.

namespace atomc::verify {
namespace {

using Kind = eval::Node::Kind;

/// Above the symbol of every register and node.
constexpr unsigned faultSymbol = 1U << 30;
/// From one tainted register to the next ones.
constexpr unsigned maxCrossings = 200;

/// Whether it is a polynomial in m and the fault alone. Another symbol may hide the fault.
bool isExact(const Polynomial &value) {
  return std::ranges::all_of(value.terms, [](const auto &term) {
    return term.first.symbols.isConstant() || term.first.symbols.terms.front().first == faultSymbol;
  });
}

bool isFaultless(const Polynomial &value) {
  return std::ranges::all_of(value.terms,
                             [](const auto &term) { return term.first.symbols.isConstant(); });
}

/// True if some power of the fault has a coefficient that is not zero at m = 1.
bool surelyVaries(const Polynomial &value) {
  std::map<mpq_class, mpq_class> atOne;
  for (const auto &[monomial, coefficient] : value.terms)
    atOne[monomial.symbols.coefficient(faultSymbol)] += coefficient;
  return isExact(value) && std::ranges::any_of(atOne, [](const auto &power) {
           return power.first != 0 && power.second != 0;
         });
}

struct FaultyAlgebra : eval::Polynomials {
  Polynomial apply(const eval::Node &node, eval::NodeId id, const Polynomial &left,
                   const Polynomial &right) const {
    return id == faulty ? Polynomial::symbol(faultSymbol)
                        : Polynomials::apply(node, id, left, right);
  }
};

} // namespace

FaultPolynomials::FaultPolynomials(Model &model)
    : automaton_(model.automaton()), deadline_(model.prover().deadline()),
      needed_(automaton_, automaton::Liveness::asWritten(automaton_), deadline_) {
  forEachImage(
      model, [&](automaton::StateId, const automaton::Transition &transition, const Image &image) {
        Shapes &known = inputs_[&transition];
        for (eval::NodeId id = 0; id < image.values.size(); ++id)
          if (transition.tape().nodes[id].kind == Kind::Input && isFaultless(image.values[id]))
            known[transition.tape().nodes[id].cell] = image.values[id];
        return std::nullopt;
      });
}

bool FaultPolynomials::cross(const automaton::Transition &transition, const Shapes &registers,
                             std::optional<eval::NodeId> faulty, Spread &spread) const {
  deadline_.enforce();
  if (++spread.crossings > maxCrossings)
    return false;
  const auto input = [&](unsigned cell) {
    return registers.contains(cell) ? std::optional(registers.at(cell)) : std::nullopt;
  };
  const std::vector<Polynomial> values = eval::evaluate(
      transition.tape(), FaultyAlgebra{{.cells = automaton_.flow->cellCount(ir::Type::Element),
                                        .input = input,
                                        .faulty = faulty}});
  for (const eval::Tape::Check &check : transition.tape().checks) {
    Polynomial difference = values[check.left];
    for (const auto &[monomial, coefficient] : values[check.right].terms)
      difference.add(monomial, -coefficient);
    if (surelyVaries(difference))
      return true;
  }
  if (!transition.target)
    return surelyVaries(values[*transition.tape().result]);

  Shapes next;
  std::vector<unsigned> suspects;
  for (const unsigned cell : needed_.cellsAt(*transition.target)) {
    const Polynomial &value = values[transition.outputs().at(cell)];
    if (isExact(value))
      next[cell] = value;
    if (!isFaultless(value))
      suspects.push_back(cell);
  }
  if (suspects.size() == 1 && surelyVaries(values[transition.outputs().at(suspects[0])])) {
    spread.tainted.emplace(*transition.target, suspects[0]);
    return true;
  }
  return !suspects.empty() &&
         std::ranges::all_of(automaton_.states[*transition.target].transitions,
                             [&](const automaton::Transition &onward) {
                               return !inputs_.contains(&onward) ||
                                      cross(onward, next, std::nullopt, spread);
                             });
}

const std::optional<std::set<FaultPolynomials::TaintedRegister>> &
FaultPolynomials::taintedAfter(const TaintedRegister &faulty) {
  const auto [entry, isNew] = followed_.try_emplace(faulty);
  if (!isNew)
    return entry->second;
  std::set<TaintedRegister> tainted;
  for (const automaton::Transition &transition : automaton_.states[faulty.first].transitions) {
    if (!inputs_.contains(&transition))
      continue;
    Shapes registers = inputs_.at(&transition);
    std::erase_if(registers, [&](const auto &one) {
      return !needed_.cellsAt(faulty.first).contains(one.first);
    });
    registers[faulty.second] = Polynomial::symbol(faultSymbol);
    Spread spread;
    if (!cross(transition, registers, std::nullopt, spread))
      return entry->second;
    tainted.merge(spread.tainted);
  }
  return entry->second = std::move(tainted);
}

bool FaultPolynomials::isAlwaysNoticed(const automaton::Transition &transition,
                                       eval::NodeId faulty) {
  Spread spread;
  if (!cross(transition, inputs_.at(&transition), faulty, spread))
    return false;
  std::vector<TaintedRegister> waiting(spread.tainted.begin(), spread.tainted.end());
  while (!waiting.empty()) {
    const std::optional<std::set<TaintedRegister>> &next = taintedAfter(waiting.back());
    waiting.pop_back();
    if (!next)
      return false;
    for (const TaintedRegister &later : *next)
      if (spread.tainted.insert(later).second)
        waiting.push_back(later);
  }
  return true;
}

} // namespace atomc::verify
