#pragma once

#include "ir/schedule.h"
#include "support/diagnostic.h"

#include <optional>
#include <string>
#include <vector>

namespace atomc::verify {

class Models;

enum class Verdict { Proved, Refuted, Unknown };

const char *nameOf(Verdict verdict);

/// Inputs on which the interpreter has seen a property fail.
struct Witness {
  unsigned k = 1;
  /// One for `safe` and `correct`, two for the others. Each is joined as in eval::Input, but of a
  /// wrapper it is the first alone.
  std::vector<mpz_class> exponents;
  std::optional<mpz_class> base;
  std::optional<mpz_class> modulus;
  /// For each exponent, the random integers that its run draws.
  std::vector<std::vector<mpz_class>> draws;
  /// The other inputs, by name: further bases, or a wrapper's further parameters and their lengths.
  std::vector<std::pair<std::string, mpz_class>> parameters;
  /// If the base is a point. `modulus` is then that of the field: p, or a polynomial over GF(2).
  struct OnCurve {
    mpz_class a;
    mpz_class b;
    mpz_class x;
    mpz_class y;
  };
  std::optional<OnCurve> onCurve;
  /// Of an operation: the name of its curve, or its equation and its generator. It has no
  /// exponents, `parameters` has its inputs, and k is what --bits gives, or 0.
  std::string curve;
};

struct Outcome {
  ir::Property property = ir::Property::Safe;
  Verdict verdict = Verdict::Unknown;
  /// Why the property is refuted or unknown.
  Diagnostic explanation;
  std::optional<Witness> witness;
};

/// A standalone SMT-LIB script whose answer is `unsat`.
struct Obligation {
  std::string name;
  std::string script;
};

struct Options {
  double timeoutSeconds = 60;
  bool keepObligations = false;
  /// If not null, where to find and to leave the work that others share.
  Models *models = nullptr;
};

struct Report {
  /// `safe`, `correct`, `uniform`, then what the schedule lists under `resists`.
  std::vector<Outcome> outcomes;
  /// What the proofs rest on, if Options::keepObligations asked for it.
  std::vector<Obligation> obligations;

  bool proves(ir::Property property) const;
  /// Failed if a claim is refuted, else Unknown if one is, else Done.
  ExitStatus status() const;
};

/// Throws Error if no input meets `requires`.
Report verifySchedule(const ir::Schedule &schedule, const Options &options);

} // namespace atomc::verify
