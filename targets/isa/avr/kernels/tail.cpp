#include "targets/isa/avr/kernels/tail.h"

#include <optional>
#include <string>
#include <utility>

namespace atomc::target::avr {
namespace {

/// The sum for a byte of a row is that byte, and then the carry. Two places take turns to hold it.
constexpr Reg rowSum{4}, otherRowSum{8}, rowCarry = rowSum + 1;
constexpr Reg rowFactor{12}, rowOperand{16}, rowTarget{17}, rowCounter{25};
/// Even, so that a turn of the loop leaves the sum where it found it.
constexpr int rowUnroll = 8;

} // namespace

Tail::Tail(Assembly &out, int coreBytes, int tailBytes)
    : out_(out), core_(coreBytes), bytes_(tailBytes), coreRow_(writeRow(core_)),
      wholeRow_(writeRow(core_ + bytes_)) {}

/// With F = 256^bytes, the sum is at most 255 (F - 1) + 255 + (F - 1), so one more byte holds it.
void Tail::writeRowByte(Reg from, Reg to) const {
  out_("ld", rowOperand, postIncrement(Y));
  out_("ld", rowTarget, at(Z));
  for (int i = 0; i < bytes_; i += 2) {
    out_("mul", rowOperand, rowFactor + i);
    out_("movw", to + i, r0);
  }
  if (bytes_ == 2)
    out_("clr", to + 2);
  if (bytes_ > 1)
    out_("mul", rowOperand, rowFactor + 1);
  out_("add", to, rowTarget);
  for (int i = 1; i <= bytes_; ++i)
    out_("adc", to + i, bytes_ > 1 && i <= 2 ? r0 + (i - 1) : zero);
  for (int i = 0; i <= bytes_; ++i)
    out_(i == 0 ? "add" : "adc", to + i, i < bytes_ ? from + (i + 1) : zero);
  out_("st", postIncrement(Z), to);
}

Routine Tail::writeRow(int length) const {
  out_.begin("row_" + std::to_string(length),
             "Z += Y * the factor in r12 and up, with a carry in and out in r5 and up.");
  Reg from = rowSum, to = otherRowSum;
  const auto addBytes = [&](int count) {
    for (int i = 0; i < count; ++i, std::swap(from, to))
      writeRowByte(from, to);
  };
  out_.repeat(length / rowUnroll, rowCounter, [&] { addBytes(rowUnroll); });
  addBytes(length % rowUnroll);
  if (from != rowSum)
    for (int i = 0; i <= bytes_; i += 2)
      out_("movw", rowSum + i, from + i);
  Pointers pointers;
  pointers[Y] = operandA + length;
  pointers[Z] = result + length;
  return {out_.end(), pointers};
}

void Tail::load(Procedure &procedure, Reg to, Address from) const {
  procedure.bind(Y, from.base);
  const Reg pointer = procedure.reach(from, bytes_);
  for (int i = 0; i < bytes_; ++i)
    procedure.load(to + i, pointer, from + i);
}

void Tail::clear(Reg first) const {
  for (int i = 0; i < bytes_; ++i)
    out_("clr", first + i);
}

void Tail::storeCarry(Procedure &procedure, Address to) const {
  procedure.bind(Z, to.base);
  const Reg pointer = procedure.reach(to, bytes_);
  for (int i = 0; i < bytes_; ++i)
    procedure.store(pointer, to + i, rowCarry + i);
}

void Tail::completeProduct(Procedure &procedure, Address product) const {
  out_.comment("The core of a times the tail of b, and b times the tail of a.");
  load(procedure, rowFactor, operandB + core_);
  clear(rowCarry);
  procedure.call(coreRow_, operandA, std::nullopt, product + core_);
  storeCarry(procedure, product + 2 * core_);
  load(procedure, rowFactor, operandA + core_);
  clear(rowCarry);
  procedure.call(wholeRow_, operandB, std::nullopt, product + core_);
  storeCarry(procedure, product + (2 * core_ + bytes_));
}

void Tail::clearLowBytes(Procedure &procedure, Address product, Address n, Address inverse) const {
  out_.comment("A multiple of n clears as many low bytes of T as the tail has.");
  load(procedure, rowSum, product);
  load(procedure, otherRowSum, inverse);
  clear(rowFactor);
  for (int i = 0; i < bytes_; ++i)
    for (int j = 0; i + j < bytes_; ++j) {
      out_("mul", rowSum + i, otherRowSum + j);
      for (int k = 0; i + j + k < bytes_; ++k)
        out_(k == 0 ? "add" : "adc", rowFactor + (i + j + k), k < 2 ? r0 + k : zero);
    }
  clear(rowCarry);
  procedure.call(wholeRow_, n, std::nullopt, product);
  out_.mark({"f", "registers", rowFactor.number, static_cast<unsigned>(bytes_)});
  out_.mark({"cleared", "t", 0, static_cast<unsigned>(bytes_)});
  out_.push(registers(rowCarry, bytes_));
}

void Tail::addQuotientRow(Procedure &procedure, Address highHalf, Address quotient, Address n,
                          Address carryOut) const {
  out_.comment("The high half of T takes that row's carry, and q times the tail of n.");
  out_.pop(registers(rowCarry, bytes_));
  load(procedure, rowFactor, n + core_);
  procedure.call(coreRow_, quotient, std::nullopt, highHalf);
  storeCarry(procedure, carryOut);
}

} // namespace atomc::target::avr
