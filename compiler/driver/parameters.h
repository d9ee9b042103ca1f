#pragma once

#include "emit/settings.h"
#include "run/executable.h"

#include <llvm/Support/CommandLine.h>

/// The further parameters of a wrapper on the command line.
namespace atomc::tool {

/// Owns --param-bits and --order-bits.
class ParameterSizeOptions {
public:
  explicit ParameterSizeOptions(llvm::cl::SubCommand &subcommand);

  std::map<std::string, unsigned> given() const;
  /// Fills in `settings.parameters`, with 0 bits where no option says. A curve gives those named
  /// `order`, `cofactor` and `torsion`, and settles what is assumed of them, or Error is thrown.
  void read(const ir::Schedule &schedule, emit::Settings &settings) const;

private:
  llvm::cl::list<std::string> bits_;
  llvm::cl::opt<std::string> orderBits_;
};

/// Owns --param and --order.
class ParameterValueOptions {
public:
  explicit ParameterValueOptions(llvm::cl::SubCommand &subcommand);

  /// Throws Error if an option names no parameter that the caller passes.
  void check(const emit::Settings &settings) const;
  /// One for each parameter. Those that no option or curve gives are read from `columns`, in order.
  std::vector<mpz_class> read(const emit::Settings &settings,
                              llvm::ArrayRef<std::string> columns = {}) const;
  /// The parameters of those columns.
  std::vector<lower::Parameter> missing(const emit::Settings &settings) const;

private:
  std::map<std::string, std::string> given() const;

  llvm::cl::list<std::string> values_;
  llvm::cl::opt<std::string> order_;
};

/// The bits that hold each parameter of a run. Throws Error if one exceeds what was asked for.
std::vector<unsigned> parameterBitsFor(const run::Operands &operands, const emit::Settings &given);

/// Throws Error if the operands break what a wrapper assumes. The generated code would not notice.
/// The settings have all their sizes.
void checkAssumptions(const ir::Schedule &schedule, const emit::Settings &settings,
                      const run::Operands &operands);

} // namespace atomc::tool
