#include "lower/randomness.h"

#include "ir/randomness.h"
#include "support/diagnostic.h"

#include <llvm/Support/MathExtras.h>

namespace atomc::lower {

ObjectId Randomness::drawBytes(unsigned length) {
  const auto [entry, isNew] = buffers_.try_emplace(length);
  if (isNew)
    entry->second = builder_.add({.name = "random_bytes", .bits = 8, .count = length});
  builder_.callRuntime("draw", {pointerTo({entry->second}),
                                {Argument::Kind::Size, {}, integers_.constant(length).word},
                                pointerTo({source_.value()})});
  return entry->second;
}

Word Randomness::readByte(const Address &byte) {
  if (!builder_.machine().usesCodes())
    return builder_.load(byte);
  if (!codedByte_)
    codedByte_.emplace(integers_, cells_, "drawn_codes", 1);
  codedByte_->load(byte);
  return codedByte_->field(0, 8, 8);
}

Integer Randomness::drawInteger(const ir::Expr &draw, const Integer &bound) {
  const Bounds values{0, std::max<Wide>(bound.bounds.high, 1) - 1};
  const unsigned bits = integers_.widthOf(values);
  if (const std::optional<unsigned> exact = ir::exactDrawBits(draw)) {
    if (*exact == 0)
      return integers_.constant(0);
    const ObjectId bytes = drawBytes((*exact + 7) / 8);
    Word word = constantWord(bits, 0);
    for (unsigned byte = 0; 8 * byte < *exact; ++byte) {
      const Word part = builder_.resize(readByte({bytes, byte}), bits);
      word = builder_.binary(Op::Or, word, builder_.binary(Op::ShiftLeft, part, 8 * byte));
    }
    return integers_.fromWord(builder_.binary(Op::And, word, allOnes(*exact)), values, true);
  }
  if (bound.bounds.high > ir::maxRandomBound)
    throw Error(draw.where, "this may draw from more than 2^32 values",
                "only a constant power of two may be larger");

  // The part of bound * x that lies above x's own bytes.
  const Integer factor = integers_.narrow(bound, {1, values.high + 1});
  const ObjectId bytes = drawBytes(ir::scaledDrawBytes);
  const Address carry{builder_.addScalar("drawn", bits)};
  const auto carried = [&] { return integers_.fromWord(builder_.load(carry), values, true); };
  builder_.store(carry, constantWord(bits, 0));
  integers_.forEach({0, ir::scaledDrawBytes - 1}, [&](const Integer &index) {
    const Integer byte =
        integers_.fromWord(readByte(cells_.addressOf(bytes, index)), {0, 255}, true);
    const Integer product = integers_.multiply(byte, factor, {0, 255 * factor.bounds.high});
    const Integer sum = integers_.add(product, carried());
    const Integer high = integers_.shiftRight(sum, integers_.constant(8), values);
    builder_.store(carry, builder_.barrier(integers_.toWord(high, bits)));
  });
  return carried();
}

void Randomness::drawElement(const Address &to, const Address &scratch, ObjectId context,
                             const Options &options) {
  const Argument ctx = pointerTo({context});
  const unsigned length = options.modulusBytes();
  if (options.pointElements)
    return builder_.callRuntime("point_random",
                                {pointerTo(to), pointerTo({drawBytes(length)}), ctx});
  const bool isBinary = options.field == Field::Binary;
  const unsigned drawn = isBinary ? length : length + spareElementBytes;
  const Argument bytes = pointerTo({drawBytes(drawn)});
  const Argument element = pointerTo(to);
  const Argument other = pointerTo(scratch);
  if (isBinary) {
    builder_.callRuntime("from_bytes", {element, bytes, ctx});
  } else {
    const Argument size{Argument::Kind::Size, {}, integers_.constant(drawn).word};
    builder_.callRuntime("from_integer", {element, bytes, size, ctx});
  }

  // What is no unit is mended, since drawing again would take a branch. In a field that is only 0.
  const auto limb = [&](unsigned literal) {
    return Argument{Argument::Kind::Limb, {}, integers_.constant(literal).word};
  };
  if (options.field != Field::None) {
    builder_.callRuntime("from_limb", {other, limb(0), ctx});
    const Word isZero = builder_.callRuntimeForMask("equal", {other, element, ctx});
    builder_.callRuntime("from_limb", {other, limb(1), ctx});
    return builder_.callRuntime("cmov", {element, other, {Argument::Kind::Limb, {}, isZero}});
  }
  // Add the largest divisor of the modulus that is coprime to the draw. Each prime of the modulus
  // divides just one of the two, so the sum is a unit, and it keeps the draw modulo that divisor. A
  // power of the draw holds each common prime as often as the modulus can.
  const Argument modulus{Argument::Kind::Modulus, {context}};
  builder_.callRuntime("copy", {other, element});
  integers_.forEach({1, llvm::Log2_32_Ceil(8 * length)},
                    [&](const Integer &) { builder_.callRuntime("sqr", {other, other, modulus}); });
  builder_.callRuntime("to_bytes", {bytes, other, limb(0), ctx});
  builder_.callRuntimeForMask("coprime_part", {bytes, bytes, ctx});
  builder_.callRuntime("from_bytes", {other, bytes, ctx});
  builder_.callRuntime("add", {element, element, other, modulus});
}

Integer Randomness::hasFailed() {
  if (!source_)
    return integers_.constant(0);
  return integers_.fromMask(builder_.callRuntimeForMask("random_failed", {pointerTo({*source_})}));
}

} // namespace atomc::lower
