#include "emit/layout.h"

namespace atomc::emit {

Layout::Layout(const target::Target &target, const arithmetic::Runtime &runtime)
    : limbBits(runtime.limbBits),
      elementBytes(runtime.largest.limbs * runtime.largest.limbBits / 8),
      belowElementBytes(runtime.largest.belowLimbs * runtime.largest.limbBits / 8),
      contextBytes(runtime.largest.contextLimbs * runtime.largest.limbBits / 8),
      laneBytes(runtime.largest.laneLimbs * runtime.largest.limbBits / 8),
      validOffset(runtime.validLimb * limbBits / 8), alignment(limbBits / 8),
      anyMachine(target.portable), flashRead(target.isa().emission.flashRead),
      byteProduct(target.isa().emission.byteProduct),
      argumentsBeforeGap(target.isa().emission.argumentsBeforeGap), limbsMacro(runtime.limbsMacro),
      belowLimbsMacro(runtime.belowLimbsMacro), runtimeSymbols(runtime.symbols),
      runtimeStackBytes(runtime.stackBytes) {
  // No vector of a table scan should straddle two cache lines.
  if (target.cached == target::Cached::Everything)
    alignment = 64;
}

unsigned Layout::cellBytes(const lower::Object &object) const {
  switch (object.cell) {
  case lower::Object::Cell::Word:
    return object.bits / 8;
  case lower::Object::Cell::Element:
    if (object.logarithmBytes != 0)
      return object.logarithmBytes;
    return object.below ? belowElementBytes : elementBytes;
  case lower::Object::Cell::Context:
    return of(object.part).contextBytes;
  case lower::Object::Cell::Lane:
    return laneBytes;
  case lower::Object::Cell::Scalar:
    return 1;
  case lower::Object::Cell::Length:
    return 8;
  case lower::Object::Cell::Generator:
  case lower::Object::Cell::GeneratorState:
  case lower::Object::Cell::RandomSource:
    // Two pointers and an int, on any machine.
    return 3 * 8;
  }
  return 0;
}

std::uint64_t Layout::bytesOf(const lower::Object &object) const {
  return std::uint64_t{object.count} * cellBytes(object);
}

} // namespace atomc::emit
