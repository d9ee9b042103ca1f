#pragma once

#include "eval/operation_run.h"
#include "verify/operations/proof.h"
#include "verify/replay.h"

#include <deque>
#include <map>
#include <vector>

namespace atomc::verify::operations {

/// Untrusted. Runs an operation at tiny sizes and on tiny curves, and then at some larger ones. It
/// can only refute a claim, by a run of the interpreter.
class WitnessSearch {
public:
  /// `curve` is the only one that the operation is for, or null.
  WitnessSearch(const ir::Schedule &operation, const curves::Curve *curve)
      : operation_(operation), curve_(curve) {}

  /// A few runs, before any proof.
  void sample(const Deadline &deadline);
  /// Many more, until these claims are refuted.
  void search(const std::vector<ir::Property> &open, const Deadline &deadline);

  const std::vector<Sample> &samples() const { return samples_; }
  const std::map<ir::Property, Refutation> &found() const { return found_; }
  /// Why no sample was found.
  Stuck explainLack() const;

private:
  using Settings = std::deque<eval::SizedOperation>;

  Settings findSettings(bool large);
  void spend(const Settings &settings, unsigned effort, const std::vector<ir::Property> &open,
             const Deadline &deadline);
  void tryOnce(const eval::SizedOperation &sized, const Deadline &deadline);
  void judge(const eval::SizedOperation &sized, const eval::OperationInputs &inputs,
             const eval::Luck &luck);

  const ir::Schedule &operation_;
  const curves::Curve *curve_;
  std::uint64_t trials_ = 0;
  bool foundInputs_ = false;
  bool ranOutOfTime_ = false;
  /// Why a size was refused.
  std::string refusal_;
  std::vector<Sample> samples_;
  std::map<ir::Property, Refutation> found_;
};

/// Curves of every form over fields of up to 7 bits, with orders that are prime and others.
const std::vector<curves::Curve> &tinyCurves();

} // namespace atomc::verify::operations
