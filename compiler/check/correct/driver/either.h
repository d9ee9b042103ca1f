#pragma once

#include "check/correct/driver/driver_run.h"

namespace atomc::audit::exact {

/// Selects among the words of a driver by one condition, and keeps the meanings of elements.
class Either {
public:
  Either(DriverRun &run, Node condition)
      : run_(run), condition_(condition), bit_(run.control.wordOf(run.terms, condition)) {}

  /// The first where the condition holds, and else the second. Both are at most `width` wide.
  Word of(Word chosen, Word other, unsigned width);

private:
  DriverRun &run_;
  const Node condition_;
  const Word bit_;
  /// For two elements, the one that is either.
  llvm::DenseMap<std::pair<const Term *, const Term *>, Word> elements_;
};

} // namespace atomc::audit::exact
