#pragma once

#include "curves/formulas/proof.h"
#include "curves/formulas/region_proof.h"

namespace atomc::formulas {

/// Gathers what was found on each region, and states it in few words.
class ExceptionList {
public:
  ExceptionList(const curves::Representation &representation, const curves::Formula &formula);

  void record(const Region &region, const RegionProof &proof);
  /// They cover every case that was not recorded as right or empty.
  std::vector<Exception> summary() const;

private:
  std::string describe(const Region &region, const RegionProof::Doubt &doubt) const;
  void recordDoubt(const Region &region, const RegionProof::Doubt &doubt);

  const curves::Formula &formula_;
  std::vector<std::string> names_;
  std::vector<Region> regions_;
  /// Sets of cases.
  unsigned generic_;
  unsigned right_ = 0;
  unsigned empty_ = 0;
  unsigned inexpressible_ = 0;
  std::vector<Exception> doubts_;
};

} // namespace atomc::formulas
