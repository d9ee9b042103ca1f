#pragma once

#include "targets/isa/avr/kernels/assembly.h"
#include "targets/isa/instruction_set.h"

#include <optional>

namespace atomc::target::avr {

/// The kernels that go once through their operands, a byte at a time: all but mul and sqr.
class LinearKernels {
public:
  /// Loops handle `unroll` bytes a turn. With `gatherBytes`, `gather` scans the table for that many
  /// bytes at a time, held in registers.
  LinearKernels(Assembly &out, unsigned bytes, unsigned unroll, unsigned gatherBytes)
      : out_(out), bytes_(bytes), unroll_(unroll), gatherBytes_(gatherBytes) {}

  Function write(Kernel kernel);

  /// The registers of the two routines below.
  static constexpr Reg result = argument1, modulus = argument4, mask{20}, carried{21};

  /// `result` = X + (Y & mask), or the difference. The mask becomes the carry or the borrow.
  const Function &masked(bool subtract);
  /// `result` = X mod `modulus`, where X with the carry in the mask `carried` is below twice that.
  const Function &reduceOnce();

private:
  void forEachByte(const std::function<void()> &body);
  void beginWithOperands(const std::string &name, std::string_view purpose);
  Function endRestoring();

  Function add();
  Function subtract();
  Function half();
  Function combineLimbs(bool subtract);
  const Function &shiftRight();
  Function isZero();
  Function copy();
  Function move();
  Function swap();
  Function gatherByMoves();
  Function gatherInRegisters();
  void moveMasked(Reg condition);

  Assembly &out_;
  unsigned bytes_;
  unsigned unroll_;
  unsigned gatherBytes_;
  std::optional<Function> addMasked_, subtractMasked_, reduceOnce_, shiftRight_;
};

} // namespace atomc::target::avr
