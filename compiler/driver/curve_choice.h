#pragma once

#include "arithmetic/points/pairing.h"
#include "frontend/sema/sema.h"

#include <llvm/Support/CommandLine.h>

namespace atomc::tool {

/// `--curve NAME|FILE`, `--formulas NAME|FILE` and `--randomize-coordinates`.
class CurveOption {
public:
  explicit CurveOption(llvm::cl::SubCommand &subcommand);

  bool given() const { return curve_.getNumOccurrences() + formulas_.getNumOccurrences() > 0; }

  /// Null without --curve. The formulas pass the same gate as a schedule: unless they are proved,
  /// it explains why, and throws Error or, if that is allowed, warns.
  std::shared_ptr<const arithmetic::Pairing> load(const ir::Schedule &schedule, double seconds,
                                                  bool allowUnproved) const;
  /// The schedule with the constants that ask about the curve set, if it has any.
  ir::Schedule specialise(ir::Schedule schedule, const sema::Definitions &definitions) const;

private:
  llvm::cl::opt<std::string> curve_;
  llvm::cl::opt<std::string> formulas_;
  llvm::cl::opt<bool> randomize_;
};

/// The k of a curve where no option gives one: every scalar that has as many bytes as the order.
/// A schedule whose `requires` needs it gets the order's own length.
unsigned defaultExponentBits(const ir::Schedule &schedule, const curves::Curve &curve);

/// That k if its code takes the scalar, and else the scalar's own length.
unsigned exponentBitsFor(const mpz_class &scalar, const ir::Schedule &schedule,
                         const curves::Curve &curve);

/// Throws Error if the option was given together with a curve.
void refuseOnCurve(const llvm::cl::Option &option, const std::string &hint);

/// Throws Error unless the options that were given are for a curve if there is one, and else not.
void checkBaseOptions(const arithmetic::Pairing *curve, const llvm::cl::Option &modulus,
                      const llvm::cl::Option &base, const llvm::cl::Option &point);

/// Reads `--point`, which need not lie on the curve; the generator if it was not given.
curves::Point readPoint(const llvm::cl::opt<std::string> &option, const curves::Curve &curve);

/// Why a point is not on the curve.
std::string explainBadPoint(const curves::Curve &curve, const curves::Point &point);

/// As Pairing::pack. Throws Error if a coordinate does not fit its bytes.
mpz_class packChecked(const arithmetic::Pairing &pairing, const curves::Point &point);

} // namespace atomc::tool
