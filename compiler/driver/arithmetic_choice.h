#pragma once

#include "arithmetic/amns/search.h"
#include "arithmetic/external.h"
#include "emit/settings.h"

#include <llvm/Support/CommandLine.h>

namespace atomc::tool {

/// `--arith NAME`, and the options of each arithmetic.
class ArithmeticOption {
public:
  explicit ArithmeticOption(llvm::cl::SubCommand &subcommand);

  /// Throws Error if the options contradict each other, or name a file that is wrong.
  void check() const;

  /// The prime of the parameter file, if there is one.
  std::optional<mpz_class> primeOfFile() const;

  /// Whether the schedule's arithmetic needs this modulus built in.
  bool fixes(const ir::Schedule &schedule, const std::optional<mpz_class> &modulus) const;

  /// Sets the arithmetic of the ring or prime field, in settings that have their sizes. Throws
  /// Error if there is none for their modulus.
  void apply(const ir::Schedule &schedule, emit::Settings &settings) const;

  /// The same for code that atomc itself is to run, under this modulus. It builds the modulus in,
  /// or supplies a back end, where that is needed.
  void applyToRun(const ir::Schedule &schedule, emit::Settings &settings,
                  const std::optional<mpz_class> &modulus) const;

private:
  using Text = llvm::cl::opt<std::string>;

  bool namesAmns() const { return name_ == "amns" || name_ == "amns-barrett"; }
  const amns::System &systemOfFile() const;
  const amns::System &systemFor(const amns::Requirements &wanted) const;
  arithmetic::Arithmetic chooseAmns(const ir::Schedule &schedule,
                                    const emit::Settings &settings) const;
  arithmetic::Backend readBackend() const;

  Text name_;
  Text parameters_;
  Text coefficientBits_;
  Text backend_;
  Text elementBytes_;
  Text backendStack_;
  /// A file may be a pipe, and a batch may ask for one prime again and again.
  mutable std::optional<amns::System> loaded_;
  mutable std::optional<arithmetic::Backend> backendRead_;
  mutable std::map<mpz_class, amns::System> found_;
  mutable std::set<mpz_class> warnedOf_;
};

/// Nothing if the option was not given.
std::optional<unsigned> readCoefficientBits(const llvm::cl::opt<std::string> &option);

} // namespace atomc::tool
