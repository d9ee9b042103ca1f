#include "verify/fault_flow.h"
#include "verify/fault_polynomials.h"
#include "verify/properties.h"

namespace atomc::verify {

// An operation gets the answer Yes or No only if every way on from it agrees. Two runs that take
// the same branches then need only agree on those answers.
Attempt proveSafeErrors(Model &model) {
  FaultFlow faults(model);
  FaultPolynomials polynomials(model);
  Answers answers;
  forEachImage(model,
               [&](automaton::StateId, const automaton::Transition &transition, const Image &) {
                 auto &list = answers[&transition];
                 for (eval::NodeId id = 0; id < transition.tape().nodes.size(); ++id) {
                   if (!transition.tape().nodes[id].isOperation())
                     continue;
                   FaultOutcomes outcomes = faults.follow(transition, id);
                   if (outcomes.mayGoUnnoticed && outcomes.mayBeNoticed)
                     outcomes.mayGoUnnoticed = !polynomials.isAlwaysNoticed(transition, id);
                   list.emplace_back(id, !outcomes.mayGoUnnoticed ? Answer::No
                                         : outcomes.mayBeNoticed  ? Answer::Varies
                                                                  : Answer::Yes);
                 }
                 return std::nullopt;
               });
  return proveSameAnswers(model, answers, "a fault in this operation goes unnoticed");
}

} // namespace atomc::verify
