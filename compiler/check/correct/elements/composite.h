#pragma once

#include "check/correct/driver/driver_run.h"

/// Proves a function of the runtime by algebra on elements, from the contracts of the operations
/// that it calls.
namespace atomc::audit::exact {

/// Answers what nothing else decides, so that repeated runs take every path.
class Paths {
public:
  /// A number below `count`. A run must ask as the one before did, as long as it is answered alike.
  unsigned choose(unsigned count = 2);
  /// Prepares the next run. Tells whether one is left.
  bool advance();

private:
  /// Each answer, and its count.
  std::vector<std::pair<unsigned, unsigned>> answers_;
  std::size_t next_ = 0;
  unsigned runs_ = 0;
};

/// One call of such a function, along one path.
class Composite {
public:
  /// Each input is the case's control, or else garbage until `assume` has given it a meaning.
  Composite(ExactDomain &core, const Use &use, const Case &each, const StandIns &standIns);
  virtual ~Composite() = default;

  /// Both throw GaveUp unless the contract holds on this path: what it always gives, for inputs
  /// that mean nothing, and what it gives for those that meet its needs.
  void proveAlways();
  void proveGiven();

  DriverRun run;

protected:
  /// Makes the inputs meet a need in the most general way, or in one of the ways that `Paths`
  /// offers. It gives up at a need that it does not know.
  virtual void assume(const Formula &need);
  /// Is called between the needs and the call.
  virtual void prepare(const Formula & /*gives*/) {}
  /// Whether a claim that has no implication or conjunction holds after the call.
  virtual bool shows(const Formula &claim);
  virtual Node truthOf(const Formula &condition);

  const Slot &slotOf(const Formula &name) const;
  /// Of the slots that share an array with this input, the one whose word counts.
  const Slot &ownerOf(const Formula &name) const;
  /// Also sets those that share its array.
  void setInput(const Formula &name, Word word);

  const Signature &signature_;
  Words words_;

private:
  void call();
  void check(const Formula &formula);
  Formula instance(const Formula &formula) const;

  const std::string &symbol_;
  const Case &case_;
  std::set<const Slot *> assumed_;
};

/// Runs `attempt` on each case and path of a routine, and shows that it is harmless. Gives the
/// contracts that all this rests on.
std::set<Use>
proveComposite(ExactDomain &core, Oracle &oracle, const Use &use, const StandIns &standIns,
               llvm::function_ref<std::unique_ptr<Composite>(const Case &, Paths &)> start);

} // namespace atomc::audit::exact
