#include "targets/isa/avr/kernels/linear.h"

#include <stdexcept>

namespace atomc::target::avr {
namespace {

/// The second argument's pair is free once that has moved to a pointer.
constexpr Reg counter = argument2;

} // namespace

Function LinearKernels::write(Kernel kernel) {
  switch (kernel) {
  case Kernel::Add:
    return add();
  case Kernel::Sub:
    return subtract();
  case Kernel::Half:
    return half();
  case Kernel::Copy:
    return copy();
  case Kernel::Cmov:
    return move();
  case Kernel::Cswap:
    return swap();
  case Kernel::Gather:
    return gatherBytes_ != 0 ? gatherInRegisters() : gatherByMoves();
  case Kernel::AddLimbs:
  case Kernel::SubLimbs:
    return combineLimbs(kernel == Kernel::SubLimbs);
  case Kernel::ShiftRight:
    return shiftRight();
  case Kernel::IsZero:
    return isZero();
  default:
    throw std::logic_error("not a linear kernel");
  }
}

void LinearKernels::forEachByte(const std::function<void()> &body) {
  out_.repeat(bytes_ / unroll_, counter, [&] {
    for (unsigned i = 0; i < unroll_; ++i)
      body();
  });
  for (unsigned i = 0; i < bytes_ % unroll_; ++i)
    body();
}

const Function &LinearKernels::masked(bool subtract) {
  std::optional<Function> &function = subtract ? subtractMasked_ : addMasked_;
  if (function)
    return *function;
  out_.begin(subtract ? "subtract_masked" : "add_masked",
             subtract ? "r25:r24 = X - (Y & r20). r20 becomes the borrow, as a mask."
                      : "r25:r24 = X + (Y & r20). r20 becomes the carry, as a mask.");
  out_("movw", Z, result);
  out_("clc");
  forEachByte([&] {
    out_("ld", r0, postIncrement(X));
    out_("ld", r1, postIncrement(Y));
    out_("and", r1, mask);
    out_(subtract ? "sbc" : "adc", r0, r1);
    out_("st", postIncrement(Z), r0);
  });
  out_("sbc", mask, mask);
  out_("clr", r1);
  return function.emplace(out_.end());
}

const Function &LinearKernels::reduceOnce() {
  if (reduceOnce_)
    return *reduceOnce_;
  const Function &subtractMasked = masked(true), &addMasked = masked(false);
  out_.begin("reduce_once",
             "r25:r24 = X modulo r19:r18, for X below twice that; r21 is its carry.");
  out_("movw", Y, modulus);
  out_("ldi", mask, 0xff);
  out_.call(subtractMasked);
  out_.comment("A borrow that the carry does not cancel gives the modulus back.");
  out_("eor", mask, carried);
  out_("movw", X, result);
  out_("movw", Y, modulus);
  return reduceOnce_.emplace(out_.endIn(addMasked));
}

/// Starts a kernel whose second and third arguments go to X and Y.
void LinearKernels::beginWithOperands(const std::string &name, std::string_view purpose) {
  out_.begin(name, purpose, /*exported=*/true);
  out_.push({Y, Y + 1});
  out_("movw", X, argument2);
  out_("movw", Y, argument3);
}

Function LinearKernels::endRestoring() {
  out_.pop({Y, Y + 1});
  return out_.end();
}

Function LinearKernels::add() {
  const Function &addMasked = masked(false), &reduce = reduceOnce();
  beginWithOperands("add", "add(r, a, b, m): r = a + b mod n.");
  out_("ldi", mask, 0xff);
  out_.call(addMasked);
  out_("mov", carried, mask);
  out_("movw", X, result);
  out_.call(reduce);
  return endRestoring();
}

Function LinearKernels::subtract() {
  const Function &subtractMasked = masked(true), &addMasked = masked(false);
  beginWithOperands("sub", "sub(r, a, b, m): r = a - b mod n.");
  out_("ldi", mask, 0xff);
  out_.call(subtractMasked);
  out_("movw", X, result);
  out_("movw", Y, modulus);
  out_.call(addMasked);
  return endRestoring();
}

Function LinearKernels::half() {
  const Function &addMasked = masked(false), &shift = shiftRight();
  beginWithOperands("half", "half(r, a, m): r = a / 2 mod n. An odd a gets n added first.");
  out_("ld", mask, at(X));
  out_("lsr", mask);
  out_("sbc", mask, mask);
  out_.call(addMasked);
  out_("mov", argument2, mask);
  out_.pop({Y, Y + 1});
  return out_.endIn(shift);
}

Function LinearKernels::combineLimbs(bool subtract) {
  const Function &combine = masked(subtract);
  if (subtract)
    beginWithOperands("sub_limbs", "sub_limbs(r, a, b, mask): r = a - (b & mask); the borrow.");
  else
    beginWithOperands("add_limbs", "add_limbs(r, a, b, mask): r = a + (b & mask); the carry.");
  out_("mov", mask, argument4);
  out_.call(combine);
  out_("mov", argument1, mask);
  return endRestoring();
}

const Function &LinearKernels::shiftRight() {
  if (shiftRight_)
    return *shiftRight_;
  out_.begin("shift_right", "shift_right(r, top): returns the bit shifted out.", /*exported=*/true);
  out_("movw", Z, argument1);
  out_.addToPair(Z, bytes_);
  out_("lsr", argument2);
  forEachByte([&] {
    out_("ld", r0, preDecrement(Z));
    out_("ror", r0);
    out_("st", at(Z), r0);
  });
  out_("sbc", argument1, argument1);
  return shiftRight_.emplace(out_.end());
}

Function LinearKernels::isZero() {
  out_.begin("is_zero", "is_zero(a): a mask.", /*exported=*/true);
  out_("movw", Z, argument1);
  out_("clr", argument1);
  forEachByte([&] {
    out_("ld", r0, postIncrement(Z));
    out_("or", argument1, r0);
  });
  out_("subi", argument1, 1);
  out_("sbc", argument1, argument1);
  return out_.end();
}

Function LinearKernels::copy() {
  out_.begin("copy", "copy(r, a): r = a.", /*exported=*/true);
  out_("movw", Z, argument1);
  out_("movw", X, argument2);
  forEachByte([&] {
    out_("ld", r0, postIncrement(X));
    out_("st", postIncrement(Z), r0);
  });
  return out_.end();
}

/// Z = X if the mask is set. Both end past their numbers.
void LinearKernels::moveMasked(Reg condition) {
  const Reg old = argument1;
  forEachByte([&] {
    out_("ld", r0, postIncrement(X));
    out_("ld", old, at(Z));
    out_("eor", r0, old);
    out_("and", r0, condition);
    out_("eor", r0, old);
    out_("st", postIncrement(Z), r0);
  });
}

Function LinearKernels::move() {
  out_.begin("cmov", "cmov(r, a, mask): r = a if the mask is set.", /*exported=*/true);
  out_("movw", Z, argument1);
  out_("movw", X, argument2);
  moveMasked(argument3);
  return out_.end();
}

Function LinearKernels::swap() {
  const Reg first = argument1, second = argument1 + 1;
  out_.begin("cswap", "cswap(a, b, mask): exchanges them if the mask is set.", /*exported=*/true);
  out_("movw", Z, argument1);
  out_("movw", X, argument2);
  forEachByte([&] {
    out_("ld", first, at(Z));
    out_("ld", second, at(X));
    out_("mov", r0, first);
    out_("eor", r0, second);
    out_("and", r0, argument3);
    out_("eor", first, r0);
    out_("eor", second, r0);
    out_("st", postIncrement(Z), first);
    out_("st", postIncrement(X), second);
  });
  return out_.end();
}

Function LinearKernels::gatherByMoves() {
  const Reg count = argument3, index = argument4, chosen = argument1 + 1;
  out_.begin("gather", "gather(r, table, count, index): reads every entry.", /*exported=*/true);
  out_("movw", Z, argument1);
  out_("movw", X, argument2);
  const Label nextEntry = out_.label();
  out_.comment("The index counts down, and borrows at the chosen entry.");
  out_.addToPair(index, -1);
  out_("sbc", chosen, chosen);
  moveMasked(chosen);
  out_.addToPair(Z, -static_cast<int>(bytes_));
  out_.addToPair(count, -1);
  out_.branchBack("ne", nextEntry);
  return out_.end();
}

Function LinearKernels::gatherInRegisters() {
  const Reg count = argument3, index = argument4, chosen = r1;
  const Reg entriesLeft = argument1, indexLeft = argument2;
  const std::vector<Reg> slice = registers(Reg{2}, gatherBytes_);
  std::vector<Reg> saved = slice;
  saved.insert(saved.end(), {Y, Y + 1});

  out_.begin("gather", "gather(r, table, count, index): reads every entry, a slice at a time.",
             /*exported=*/true);
  out_.push(saved);
  out_("movw", X, argument1);
  out_("movw", Y, argument2);
  const auto gatherSlice = [&](unsigned length) {
    out_("movw", Z, Y);
    out_("movw", entriesLeft, count);
    out_("movw", indexLeft, index);
    for (const Reg reg : registers(slice.front(), length))
      out_("clr", reg);
    const Label nextEntry = out_.label();
    out_.comment("The index counts down, and borrows at the chosen entry.");
    out_.addToPair(indexLeft, -1);
    out_("sbc", chosen, chosen);
    for (unsigned i = 0; i < length; ++i) {
      out_("ldd", r0, displaced(Z, i));
      out_("and", r0, chosen);
      out_("or", slice[i], r0);
    }
    out_.addToPair(Z, bytes_);
    out_.addToPair(entriesLeft, -1);
    out_.branchBack("ne", nextEntry);
    for (const Reg reg : registers(slice.front(), length))
      out_("st", postIncrement(X), reg);
  };
  out_.repeat(bytes_ / gatherBytes_, counter, [&] {
    out_("push", counter);
    gatherSlice(gatherBytes_);
    out_.addToPair(Y, gatherBytes_);
    out_("pop", counter);
  });
  if (bytes_ % gatherBytes_ != 0)
    gatherSlice(bytes_ % gatherBytes_);
  out_("clr", r1);
  out_.pop(saved);
  return out_.end();
}

} // namespace atomc::target::avr
