#pragma once

#include "ir/schedule.h"
#include "lower/worker.h"

/// The test that a procedure raises every base to one exponent: its own worker runs once more, with
/// each element replaced by its logarithm to the base. No integer depends on an element, so both
/// runs take the same steps.
namespace atomc::lower {

/// The procedure without its checks, and with the literal 0, which is no power, in each register
/// that starts unset.
ir::Schedule forLogarithms(ir::Schedule procedure);

/// The size of a logarithm, or of each of its two shares: at least 64 bits above the exponent's,
/// and a limb of any size for the mark.
constexpr unsigned bytesOfLogarithm(unsigned exponentBits) {
  return (exponentBits + 63) / 64 * 8 + 16;
}

/// Makes the worker of such a schedule compute on logarithms. In place of the base it then takes
/// the bytes of an exponent of this many bits. Its result is one byte: 0 if that is the logarithm
/// of the procedure's result, and else 1. With codes the logarithms are held in shares, whose
/// stream starts from the bytes of `seed`.
void moveToLogarithms(Function &worker, const WorkerParameters &parameters, unsigned exponentBits,
                      std::optional<ObjectId> seed, const Machine &machine);

} // namespace atomc::lower
