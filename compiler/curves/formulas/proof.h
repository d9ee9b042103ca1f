#pragma once

#include "algebra/polynomial.h"
#include "curves/formula_set.h"
#include "smt/script.h"
#include "support/deadline.h"
#include "support/diagnostic.h"

/// Proves formulas against the affine addition law, for every curve of their form, and finds the
/// inputs for which they fail. docs/formulas.md has the method.
namespace atomc::formulas {

enum class Verdict { Proved, Refuted, Unknown };

/// Inputs for which a formula may fail. Several may overlap.
struct Exception {
  enum class Kind {
    FirstNeutral,  ///< P is at infinity
    SecondNeutral, ///< Q is at infinity
    Equal,         ///< P = Q, not at infinity
    Opposite,      ///< P = -Q, and P != Q
    FirstOrderTwo, ///< P has order 2
    SecondOrderTwo,
    Constants, ///< `vanishing` is zero, which the curve alone decides
    Other,     ///< `vanishing` is zero
  };

  Kind kind = Kind::Other;
  /// As in "P = Q", "P - Q has order 2" or "y1 + y2 = 0".
  std::string text;
  /// It takes a point of order 2, so a curve of odd order is safe from it.
  bool needsEvenOrder = false;
  /// The formula's inputs cannot hold such points, as an affine Q cannot be at infinity.
  bool inexpressible = false;
  /// The cases of cases.h in which it occurs, one bit for each.
  unsigned cases = 0;
  /// A polynomial in the variables of cases.h.
  std::optional<algebra::Polynomial> vanishing;
};

/// Inputs on a small curve for which the formula has been run, and has given a wrong result.
struct Witness {
  curves::CurveGroup curve;
  /// P, and Q if there is one.
  std::vector<curves::Point> points;
  /// The values of the Input steps.
  std::vector<mpz_class> inputs;
  /// The index of the wrong output, its point, and its values: none after a division by zero.
  unsigned output = 0;
  curves::Point expected;
  std::vector<mpz_class> found;
};

struct FormulaProof {
  /// Proved: outside `exceptions`, the formula inverts no zero, and each output holds coordinates
  /// of its point, with Z not zero, or the scaled `infinity`.
  Verdict verdict = Verdict::Unknown;
  std::vector<Exception> exceptions;
  /// Guards, found only if Equal or Opposite is an exception. While neither input is at infinity,
  /// `sameX` is zero exactly if P = Q or P = -Q; and if it is, `samePoint` is zero exactly if P =
  /// Q. Neither depends on an inverse.
  std::optional<curves::ValueId> sameX;
  std::optional<curves::ValueId> samePoint;

  /// Why it is refuted or unknown.
  Diagnostic explanation;
  std::optional<Witness> witness;
  /// What Z3 has confirmed.
  std::vector<smt::Script> obligations;
};

/// The formula need not come from a set: any straight-line program that claims to map points to
/// sums of them will do. An output's point may be any small combination.
FormulaProof prove(const curves::Representation &representation, const curves::Formula &formula,
                   const Deadline &deadline);

/// One for each of the set's formulas.
std::vector<FormulaProof> prove(const curves::FormulaSet &set, const Deadline &deadline);

/// Those of a proof's exceptions that the curve has points for.
std::vector<Exception> exceptionsOn(const curves::Curve &curve, const FormulaProof &proof);

} // namespace atomc::formulas
