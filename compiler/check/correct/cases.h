#pragma once

#include "check/correct/signature.h"

namespace atomc::audit::exact {

/// One way to call a routine. The proof takes each by itself.
struct Case {
  /// The values of secret control, and the lowest bits that it is split by.
  Values control;
  std::map<std::string, bool> parities;
  /// For each parameter, the first that points to the same array.
  std::vector<unsigned> sharing;
};

/// All of them, the one with separate arrays first for each value of the control.
std::vector<Case> casesOf(const Signature &signature);

/// Each `sharing` that its contract allows.
std::vector<std::vector<unsigned>> sharingsOf(const Signature &signature);

} // namespace atomc::audit::exact
