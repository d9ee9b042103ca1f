#pragma once

#include "targets/isa/avr/kernels/pass.h"

/// The linear steps of Karatsuba's method, before and after its three products.
namespace atomc::target::avr {

/// The sign of a difference, as a mask. Taking another leaves `keptSign` alone.
constexpr Reg sign{20}, keptSign{21};

/// Stores |a0 - a1|, for the two halves at `from`, and sets `sign`. With no place to store it, a
/// difference of one chunk stays in the registers from `heldNumber` up.
void writeDifference(Procedure &procedure, Address from, std::optional<Address> to, int half,
                     int chunk);

/// The result holds a0 b0 and then a1 b1, and Y points at the product of the differences. Adds the
/// first two at the result's second quarter, and subtracts the third there if `sign` is set or else
/// adds it.
void writeMiddle(Procedure &procedure, Address product, int half, int chunk);

/// The same for quarters that fit the registers. A square always subtracts, and has no `sign`.
void writeHeldMiddle(Procedure &procedure, Address product, int half, bool squaring);

} // namespace atomc::target::avr
