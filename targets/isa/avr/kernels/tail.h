#pragma once

#include "targets/isa/avr/kernels/procedure.h"

namespace atomc::target::avr {

constexpr unsigned largestTail = 3;

/// A number may have a tail: a few bytes above the core that Karatsuba's method splits. Products
/// with a tail are rows, each of which adds a long number times a factor of the tail's size. The
/// factor and the row's carry, which is as long, stay in registers.
class Tail {
public:
  /// Writes the routines for the rows.
  Tail(Assembly &out, int coreBytes, int tailBytes);

  int bytes() const { return bytes_; }

  /// Makes the product of the cores of the operands, at `product`, that of the whole operands.
  void completeProduct(Procedure &procedure, Address product) const;

  /// The two steps that let a reduction modulo the core of n serve for n. The first adds the
  /// multiple of n that clears the low bytes of the product, and leaves its carry on the stack.
  void clearLowBytes(Procedure &procedure, Address product, Address n, Address inverse) const;
  /// The second adds that carry, and the core's quotient times the tail of n, to the high half of
  /// the product. What is still to be added to the tail of that half goes to `carryOut`.
  void addQuotientRow(Procedure &procedure, Address highHalf, Address quotient, Address n,
                      Address carryOut) const;

private:
  Routine writeRow(int length) const;
  void writeRowByte(Reg from, Reg to) const;
  void load(Procedure &procedure, Reg to, Address from) const;
  void clear(Reg first) const;
  void storeCarry(Procedure &procedure, Address to) const;

  Assembly &out_;
  int core_;
  int bytes_;
  Routine coreRow_, wholeRow_;
};

} // namespace atomc::target::avr
