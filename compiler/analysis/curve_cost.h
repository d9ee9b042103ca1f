#pragma once

#include "analysis/steady.h"

namespace atomc::arithmetic {
struct Pairing;
}

/// What a group schedule costs in a curve's field. There an inverse is a division: it includes the
/// product `a * inv(b)`, if nothing else uses it.
namespace atomc::analysis {

struct FieldCounts {
  Counts formulas;
  /// What only handles exceptional inputs, or checks the caller's point.
  Counts guards;

  void add(const mpq_class &factor, const FieldCounts &other);
};

/// The field operations behind each operation on points.
class PointCosts {
public:
  explicit PointCosts(const arithmetic::Pairing &pairing);

  /// By their names in JSON.
  std::vector<std::pair<const char *, const FieldCounts *>> operations() const;

  FieldCounts expand(const Counts &pointOperations) const;
  CostPerBit expand(const CostPerBit &pointOperations) const;
  /// The weights of operations on points, from those of the field. Guards weigh nothing.
  Weights weigh(const Weights &field) const;
  /// A whole call, with the conversions at both ends.
  FieldCounts ofCall(const Counts &pointOperations) const;

private:
  FieldCounts add_;
  FieldCounts mixedAdd_;
  FieldCounts mixedSubtract_;
  FieldCounts twice_;
  FieldCounts negate_;
  FieldCounts input_;
  FieldCounts output_;
};

struct CurveCost {
  std::string curve;
  std::string formulas;
  PointCosts each;
  /// The expected operations on points for a bit.
  std::optional<Counts> pointsPerBit;
  /// One call at the report's k.
  std::optional<FieldCounts> total;
  /// How many random exponents that is the mean of. 1 if all cost the same.
  unsigned samples = 1;
};

/// The mean operations of so many runs on seeded random exponents. Nothing if one does not return.
std::optional<Counts> meanOfRuns(const eval::Flow &flow, unsigned k, unsigned samples,
                                 const Deadline &deadline);

} // namespace atomc::analysis
