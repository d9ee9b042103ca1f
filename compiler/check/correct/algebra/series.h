#pragma once

#include "check/correct/signature.h"

#include <list>

namespace atomc::audit::exact {

using Calls = std::vector<std::pair<const Callee *, Callee::Call>>;

/// Gives one contract to a series of calls that each take the next step of a GCD or a division.
///
/// A step is proved like any routine, and its contract says just what becomes of the numbers. What
/// enough such steps come to is a theorem. series.cpp has each, with its proof or its source, and
/// they are trusted.
class Series {
public:
  explicit Series(const Vocabulary &sizes);

  /// Puts one call in the place of each series. Those last as long as this does.
  void join(Calls &calls);

private:
  using Rest = llvm::ArrayRef<Calls::value_type>;

  Formula read(const char *text, const Values &values) const;
  bool gives(const Callee::Call &call, const char *step);
  std::optional<Callee::Call> joinRepeats(Rest &rest);
  std::optional<Callee::Call> joinDivisionSteps(Rest &rest);

  unsigned limbBits_ = 0;
  Vocabulary vocabulary_;
  std::map<std::pair<const Signature *, std::string>, bool> known_;
  std::list<Signature> signatures_;
};

} // namespace atomc::audit::exact
