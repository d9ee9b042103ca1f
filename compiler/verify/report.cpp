#include "verify/verify.h"

#include <algorithm>

namespace atomc::verify {

const char *nameOf(Verdict verdict) {
  if (verdict == Verdict::Proved)
    return "proved";
  return verdict == Verdict::Refuted ? "refuted" : "unknown";
}

bool Report::proves(ir::Property property) const {
  return std::ranges::any_of(outcomes, [&](const Outcome &outcome) {
    return outcome.property == property && outcome.verdict == Verdict::Proved;
  });
}

ExitStatus Report::status() const {
  const auto any = [&](Verdict verdict) {
    return std::ranges::count(outcomes, verdict, &Outcome::verdict) > 0;
  };
  if (any(Verdict::Refuted))
    return ExitStatus::Failed;
  return any(Verdict::Unknown) ? ExitStatus::Unknown : ExitStatus::Done;
}

} // namespace atomc::verify
