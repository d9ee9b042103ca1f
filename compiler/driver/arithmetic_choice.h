#pragma once

#include "arithmetic/amns/search.h"
#include "arithmetic/external.h"
#include "emit/settings.h"

#include <set>

namespace atomc::driver {

/// Chooses the arithmetic that a request asks for, or that its schedule needs.
class ArithmeticChoice {
public:
  /// Reads each file once, since it may be a pipe. Throws Error if the options contradict each
  /// other, or name a file that is wrong.
  explicit ArithmeticChoice(const request::Request &request);

  /// The prime of the parameter file, if there is one.
  std::optional<mpz_class> primeOfFile() const {
    return ofFile_ ? std::optional(ofFile_->prime) : std::nullopt;
  }

  /// Whether the schedule's arithmetic needs this modulus built in.
  bool fixes(const ir::Schedule &schedule, const std::optional<mpz_class> &modulus) const;

  /// Sets the arithmetic of the ring or prime field, in settings that have their sizes. Throws
  /// Error if there is none for their modulus.
  void apply(const ir::Schedule &schedule, emit::Settings &settings);

  /// The same for code that atomc itself is to run, under this modulus. It builds the modulus in,
  /// or supplies a back end, where that is needed.
  void applyToRun(const ir::Schedule &schedule, emit::Settings &settings,
                  const std::optional<mpz_class> &modulus);

private:
  bool namesAmns() const { return asked_.arith == "amns" || asked_.arith == "amns-barrett"; }
  bool scales(const ir::Schedule &schedule, const emit::Settings &settings);
  arithmetic::Forms formsFor(const ir::Schedule &schedule, const emit::Settings &settings);
  const amns::System &systemFor(const amns::Requirements &wanted, arithmetic::Forms forms);
  arithmetic::Arithmetic chooseAmns(const ir::Schedule &schedule, const emit::Settings &settings);
  arithmetic::Arithmetic choose(const ir::Schedule &schedule, const emit::Settings &settings);

  request::Request asked_;
  std::optional<amns::System> ofFile_;
  arithmetic::Backend backend_;
  /// A batch may ask for one prime again and again.
  std::map<mpz_class, amns::System> found_;
  std::set<mpz_class> warnedOf_;
  /// By the text of a schedule, since the answer takes a proof.
  std::map<std::string, bool> allowsScaling_;
};

} // namespace atomc::driver
