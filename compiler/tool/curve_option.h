#pragma once

#include "curves/pairing.h"
#include "sema/sema.h"

#include <llvm/Support/CommandLine.h>

namespace atomc::tool {

/// `--curve NAME|FILE`, `--formulas NAME|FILE` and `--randomize-coordinates`.
class CurveOption {
public:
  explicit CurveOption(llvm::cl::SubCommand &subcommand);

  bool given() const { return curve_.getNumOccurrences() + formulas_.getNumOccurrences() > 0; }

  /// Null without --curve. The formulas pass the same gate as a schedule: unless they are proved,
  /// it explains why, and throws Error or, if that is allowed, warns.
  std::shared_ptr<const curves::Pairing> load(const ir::Schedule &schedule, double seconds,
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
unsigned defaultExponentBits(const ir::Schedule &schedule, const arith::Curve &curve);

/// That k if its code takes the scalar, and else the scalar's own length.
unsigned exponentBitsFor(const mpz_class &scalar, const ir::Schedule &schedule,
                         const arith::Curve &curve);

/// Throws Error if the option was given together with a curve.
void refuseOnCurve(const llvm::cl::Option &option, const std::string &hint);

/// Throws Error unless the options that were given are for a curve if there is one, and else not.
void checkBaseOptions(const curves::Pairing *curve, const llvm::cl::Option &modulus,
                      const llvm::cl::Option &base, const llvm::cl::Option &point);

/// Reads `--point`, which need not lie on the curve; the generator if it was not given.
arith::Point readPoint(const llvm::cl::opt<std::string> &option, const arith::Curve &curve);

/// Why a point is not on the curve.
std::string explainBadPoint(const arith::Curve &curve, const arith::Point &point);

/// As Pairing::pack. Throws Error if a coordinate does not fit its bytes.
mpz_class packChecked(const curves::Pairing &pairing, const arith::Point &point);

} // namespace atomc::tool
