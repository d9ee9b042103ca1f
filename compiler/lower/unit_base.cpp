#include "lower/unit_base.h"

#include "lower/scalars.h"

namespace atomc::lower {

UnitBase::UnitBase(Integers &integers, Cells &cells, const Options &options,
                   const WorkerParameters &parameters)
    : integers_(integers), builder_(integers.builder()), cells_(cells),
      length_(options.modulusBytes()),
      bytes_(builder_.add({.name = "unit_base", .bits = 8, .count = length_})) {
  builder_.comment("The base must be a unit, or 0");
  isNoUnit_ = integers_.invert(integers_.fromMask(builder_.callRuntimeForMask(
      "coprime_part",
      {pointerTo({bytes_}), pointerTo({parameters.base}), pointerTo({parameters.context})})));
  // That leaves 1 just for a multiple of the modulus. Modulo 1 this is a unit like any other.
  const Address last{bytes_, length_ - 1};
  builder_.store(last, builder_.binary(Op::Xor, builder_.load(last), 1));
  isZero_ = integers_.apply(Op::And, isNoUnit_, areZero(bytes_, length_), {0, 1});
  exponentIsZero_ = builder_.machine().usesCodes()
                        ? integers_.invert(revealReaches(integers_, parameters.exponent,
                                                         options.exponentBytes(), 1))
                        : areZero(parameters.exponent, options.exponentBytes());
  replaceIf(bytes_, parameters.base, isNoUnit_, integers_.constant(1));
}

Integer UnitBase::isRefused() const {
  return integers_.apply(Op::Xor, isNoUnit_, isZero_, {0, 1});
}

void UnitBase::mendResult(ObjectId result) const {
  replaceIf(result, result, isZero_, exponentIsZero_);
}

Integer UnitBase::areZero(ObjectId bytes, unsigned length) const {
  const Address seen{builder_.addScalar("seen", 8)};
  builder_.store(seen, constantWord(8, 0));
  integers_.forEach({0, length - 1}, [&](const Integer &index) {
    const Word byte = builder_.load(cells_.addressOf(bytes, index));
    builder_.store(seen, builder_.barrier(builder_.binary(Op::Or, builder_.load(seen), byte)));
  });
  return integers_.invert(
      integers_.isNonZero(integers_.fromWord(builder_.load(seen), {0, 255}, true)));
}

void UnitBase::replaceIf(ObjectId to, ObjectId from, const Integer &condition,
                         const Integer &small) const {
  const Word taken = integers_.maskOf(condition, 8);
  const Word kept = builder_.barrier(builder_.complement(taken));
  integers_.forEach({0, length_ - 1}, [&](const Integer &index) {
    const Word byte = builder_.load(cells_.addressOf(from, index));
    builder_.store(cells_.addressOf(to, index),
                   builder_.barrier(builder_.binary(Op::And, byte, kept)));
  });
  const Address last{to, length_ - 1};
  const Word low = builder_.binary(Op::And, integers_.toWord(small, 8), taken);
  builder_.store(last, builder_.binary(Op::Or, builder_.load(last), low));
}

} // namespace atomc::lower
