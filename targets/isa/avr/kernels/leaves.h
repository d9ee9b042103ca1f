#pragma once

#include "targets/isa/avr/kernels/procedure.h"

/// The bodies of the products of 9 to 16 bytes, unrolled and kept in registers. Each returns what
/// the pointers hold at its end.
namespace atomc::target::avr {

constexpr int largestLeaf = 16;

/// a * b, for an even size, by one level of Karatsuba's method.
Pointers writeKaratsubaLeaf(Assembly &out, int bytes);
/// a * b, for a size of at most 10.
Pointers writeSchoolbookLeaf(Assembly &out, int bytes);
/// The square of the number in the registers from `heldNumber` up.
Pointers writeSquareLeaf(Assembly &out, int bytes);
/// Adds a * b to the result, modulo its `bytes` bytes.
Pointers writeLowLeaf(Assembly &out, int bytes);
/// An estimate of the high half of a * b, and of one byte below it: the sum of the byte products
/// from column `bytes` - 2 up, without that column's own byte. The byte below a counts as part of
/// a.
Pointers writeHighLeaf(Assembly &out, int bytes);

} // namespace atomc::target::avr
