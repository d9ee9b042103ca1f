#pragma once

#include "targets/isa/avr/kernels/linear.h"

namespace atomc::target::avr {

/// The limbs of -1/n that the compact kernels read. They work on words of as many bytes.
constexpr unsigned compactWordBytes = 2;

/// As writeFastProduct, in the least flash and RAM: by finely integrated product scanning (Koç,
/// Acar and Kaliski), on an even number of bytes.
Function writeCompactProduct(Assembly &out, LinearKernels &linear, unsigned bytes, bool withSquare);

} // namespace atomc::target::avr
