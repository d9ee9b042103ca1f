#pragma once

#include "check/correct/domain.h"

namespace atomc::audit::exact {

/// The paths of code that branches on the bits of `features`, which tell what a CPU has.
///
/// A run that asks for a new bit goes on with it clear, and leaves a path with it set for later. So
/// once no path is left, every value of the word has had its runs.
class FeaturePaths {
public:
  /// Goes to the next path, if there is one.
  bool next();
  /// Lets the core branch on this word until it is reset.
  void follow(ExactDomain &core, Word features);
  /// After a run: gives up if it has used an instruction that the path's CPU may lack.
  void checkDemands(const ExactDomain &core) const;

private:
  struct Path {
    Bits asked = 0;
    Bits set = 0;
  };

  Path path_;
  std::vector<Path> waiting_{Path{}};
  unsigned taken_ = 0;
};

} // namespace atomc::audit::exact
