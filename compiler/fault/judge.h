#pragma once

#include "fault/bench.h"

namespace atomc::fault {

enum class Outcome { NoEffect, Detected, Crashed, OtherValid, Released };
inline constexpr unsigned outcomeCount = 5;

/// What a released result does, beyond being wrong.
enum class Harm { None, FactorsModulus, LeavesCurve, HoldsKey, WeakNonce };

struct Verdict {
  Outcome outcome = Outcome::NoEffect;
  Harm harm = Harm::None;
  /// With Harm::FactorsModulus.
  mpz_class factor;
};

/// Sorts the endings of faulty runs. Any thread may ask it.
class Judge {
public:
  /// Throws Error if the subject has a curve, and no output is a point of it.
  explicit Judge(const Bench &bench);

  Verdict judge(const Ending &ending) const;

  /// Which harms it can see.
  bool seeksFactors() const { return !subject_.moduli.empty() && !subject_.outputs.empty(); }
  bool seeksPoints() const { return !points_.empty(); }

private:
  /// X and then Y, at the end of an output.
  struct PointLayout {
    std::size_t output = 0;
    bool littleEndian = false;
  };

  bool isOnCurve(const Ending &ending, PointLayout layout) const;
  std::optional<mpz_class> factorFrom(const Ending &ending) const;
  bool holdsKey(const Ending &ending) const;

  const Subject &subject_;
  const Ending &right_;
  /// The outputs before the call.
  std::vector<Bytes> untouched_;
  std::vector<PointLayout> points_;
  /// Pieces of the keys that no output holds without a fault.
  std::vector<Bytes> keyPieces_;
};

} // namespace atomc::fault
