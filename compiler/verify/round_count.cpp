#include "verify/round_count.h"

#include "verify/relations.h"

#include <cassert>
#include <utility>

// If each transition lowers a form by exactly its rounds, and the last one brings it to 0, a run's
// rounds add up to the form of its entry state, whose only symbol stands for k. Solving for the
// forms is untrusted, since Z3 checks each transition. The summing is trusted.

namespace atomc::verify {
namespace {

using automaton::overRationals;

/// A positive multiple of the form.
automaton::Affine overIntegers(const Logarithm &form) {
  const Logarithm whole = withoutDenominators(form);
  automaton::Affine result(automaton::toWhole(whole.constant.get_num()));
  for (const auto &[symbol, coefficient] : whole.terms)
    result.terms.emplace_back(symbol, automaton::toWhole(coefficient.get_num()));
  return result;
}

/// The unknowns are, for each state, the constant of its form and a coefficient for each symbol.
class RoundCounter {
public:
  explicit RoundCounter(Model &model) : automaton_(model.automaton()), prover_(model.prover()) {
    unsigned next = 0;
    for (const automaton::State &state : automaton_.states) {
      assert(!state.isEntry() || state.symbolCount() == 1);
      firstUnknown_.push_back(std::exchange(next, next + 1 + state.symbolCount()));
    }
  }

  bool prove() {
    for (automaton::StateId id = 0; id < automaton_.states.size(); ++id)
      for (const automaton::Transition &transition : automaton_.states[id].transitions)
        if (!requireBalance(id, transition))
          return false;

    std::set<automaton::Lemma> lemmas;
    for (automaton::StateId id = 0; id < automaton_.states.size(); ++id)
      for (const automaton::Transition &transition : automaton_.states[id].transitions) {
        Logarithm error(-mpq_class(transition.tape().rounds()));
        for (const auto &[unknown, factor] : drop(id, transition))
          error = error.plus(solution_.valueOf(unknown).constant, factor);
        lemmas.insert({transition.guard, {overIntegers(error), overIntegers(-error)}});
      }
    prover_.confirm("rounds", "each transition takes its rounds off a count of those left", lemmas);
    return true;
  }

private:
  /// The source's form less the target's, as a sum of unknowns times forms over the symbols.
  std::vector<std::pair<unsigned, Logarithm>> drop(automaton::StateId source,
                                                   const automaton::Transition &transition) const {
    std::vector<std::pair<unsigned, Logarithm>> parts{{firstUnknown_[source], 1}};
    for (unsigned symbol = 0; symbol < automaton_.states[source].symbolCount(); ++symbol)
      parts.emplace_back(firstUnknown_[source] + 1 + symbol, Logarithm::variable(symbol));
    if (!transition.target)
      return parts;
    unsigned unknown = firstUnknown_[*transition.target];
    parts.emplace_back(unknown, -1);
    for (const automaton::Affine &value : transition.arrival)
      parts.emplace_back(++unknown, -overRationals(value));
    return parts;
  }

  /// Asks that the drop be the transition's rounds wherever it is taken. False if nothing fits.
  bool requireBalance(automaton::StateId source, const automaton::Transition &transition) {
    prover_.deadline().enforce();
    Relations equations;
    for (const automaton::Affine &constraint : transition.guard.constraints())
      if (const auto range = ranges_.range(transition.guard, constraint);
          range && range->holdsAtMost(1))
        equations.constrain(overRationals(constraint - *range->low));

    Logarithm constant(-mpq_class(transition.tape().rounds()));
    std::map<unsigned, Logarithm> bySymbol;
    for (const auto &[unknown, factor] : drop(source, transition)) {
      const Logarithm reduced = equations.reduce(factor);
      constant = constant.plus(reduced.constant, Logarithm::variable(unknown));
      for (const auto &[symbol, coefficient] : reduced.terms)
        bySymbol[symbol] = bySymbol[symbol].plus(coefficient, Logarithm::variable(unknown));
    }
    return solution_.constrain(constant) && std::ranges::all_of(bySymbol, [&](const auto &entry) {
             return solution_.constrain(entry.second);
           });
  }

  const automaton::Automaton &automaton_;
  Prover &prover_;
  std::vector<unsigned> firstUnknown_;
  Relations solution_;
  automaton::RangeCache ranges_;
};

} // namespace

bool proveRoundsFollowFromLength(Model &model) {
  return RoundCounter(model).prove();
}

} // namespace atomc::verify
