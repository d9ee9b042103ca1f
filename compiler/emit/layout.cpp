#include "emit/layout.h"

#include <llvm/Support/MathExtras.h>

namespace atomc::emit {

namespace {

/// A bound on what a lane's few numbers and flags gain from the widest limbs. The C checks it.
constexpr unsigned laneGrowthBytes = 128;

} // namespace

Layout::Layout(const target::Target &target, const target::Runtime &runtime)
    : limbBits(runtime.limbBits), elementBytes(runtime.limbs * limbBits / 8),
      contextBytes(runtime.contextLimbs * limbBits / 8),
      laneBytes(runtime.laneLimbs * limbBits / 8), validOffset(runtime.validLimb * limbBits / 8),
      alignment(limbBits / 8),
      tablesInFlash(target.microcontroller && target.microcontroller->separateFlash),
      byteProduct(target.microcontroller ? target.microcontroller->byteProduct : ""),
      runtimePrefix(runtime.prefix) {
  if (target.portable) {
    const unsigned otherLimbs = runtime.contextLimbs - 2 * runtime.limbs;
    elementBytes = llvm::alignTo(elementBytes, 8);
    contextBytes = 2 * elementBytes + 8 * otherLimbs;
    laneBytes = llvm::alignTo(laneBytes, 8) + laneGrowthBytes;
  } else if (!target.microcontroller) {
    // No vector of a table scan should straddle two cache lines.
    alignment = 64;
  }
}

unsigned Layout::cellBytes(const lower::Object &object) const {
  switch (object.cell) {
  case lower::Object::Cell::Word:
    return object.bits / 8;
  case lower::Object::Cell::Element:
    return elementBytes;
  case lower::Object::Cell::Context:
    return contextBytes;
  case lower::Object::Cell::Lane:
    return laneBytes;
  }
  return 0;
}

std::uint64_t Layout::bytesOf(const lower::Object &object) const {
  return std::uint64_t{object.count} * cellBytes(object);
}

} // namespace atomc::emit
