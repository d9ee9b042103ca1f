#pragma once

#include "cli/command.h"
#include "cli/vectors.h"
#include "emit/settings.h"

/// The inputs of `run` and `trace` on the command line.
namespace atomc::cli {

/// Throws Error unless the options that were given are for a curve if there is one, and else not.
void checkBaseOptions(const arithmetic::Pairing *curve, const Text &modulus, const Text &base,
                      const Text &point);

/// Reads `--point`, which need not lie on the curve, as bytes; the generator if it was not given.
mpz_class readPoint(const Text &option, const arithmetic::Pairing &pairing);

/// The values of a wrapper's further parameters, from --param and --order.
class ParameterValues {
public:
  /// Throws Error if an option names no parameter that the caller passes.
  ParameterValues(const List &named, const Text &order, const emit::Settings &settings);

  /// One for each parameter.
  std::vector<std::optional<mpz_class>> given() const;
  /// The columns of a batch for those that no option or curve gives.
  std::vector<Column> missing() const;
  /// One for each parameter. The missing ones are read from `cells`, in order.
  std::vector<mpz_class> complete(llvm::ArrayRef<std::string> cells = {}) const;

private:
  mpz_class read(const lower::Parameter &parameter, llvm::StringRef text) const;

  const arithmetic::Pairing *curve_;
  /// Each has its value, if that is known.
  std::vector<lower::Parameter> parameters_;
};

} // namespace atomc::cli
