#pragma once

#include "targets/isa/thumb/semantics/operands.h"

#include <algorithm>
#include <bit>

// Bit fields, extensions, reversals, saturation, and operations on the lanes of a word.

namespace atomc::machine::thumb {

template <typename Domain> struct BitRules {
  using Word = Domain::Word;
  static constexpr auto constant = Word::constant;

  /// The operand, rotated by the number of bytes in the next operand if there is one.
  template <unsigned width, bool isSigned> static Word extended(Domain &core, Insn i, unsigned at) {
    const unsigned rotation = at + 1 < i.operandCount ? 8 * i[at + 1] : 0;
    const Word rotated = rotatedRight(operand(core, i, at), rotation);
    return isSigned ? signExtended(rotated, width) : field(rotated, 0, width);
  }

  template <unsigned width, bool isSigned> static void extend(Domain &core, Insn i) {
    assign(core, i[0], extended<width, isSigned>(core, i, 1));
  }

  template <unsigned width, bool isSigned> static void extendAndAdd(Domain &core, Insn i) {
    assign(core, i[0], operand(core, i, 1) + extended<width, isSigned>(core, i, 2));
  }

  template <bool isSigned> static void extractField(Domain &core, Insn i) {
    const unsigned width = i[3] + 1;
    if (i[2] + width > 32)
      core.giveUp("has an unpredictable result");
    const Word bits = field(operand(core, i, 1), i[2], width);
    assign(core, i[0], isSigned ? signExtended(bits, width) : bits);
  }

  /// `a` where the mask is set, and `b` elsewhere.
  static Word merged(Word mask, Word a, Word b) { return (a & mask) | (b & ~mask); }

  /// The wide encodings name their source twice.
  static Word soleOperand(Domain &core, Insn i) {
    if (i.size == 4 && (i.encoding & 0xf) != (i.encoding >> 16 & 0xf))
      core.giveUp("has an unpredictable result");
    return operand(core, i, 1);
  }

  /// Reverses the order of the lanes, rotates, and extends the sign of the low `kept` bits.
  template <unsigned width, unsigned rotation = 0, unsigned kept = 32>
  static void reverse(Domain &core, Insn i) {
    const Word a = soleOperand(core, i);
    Word result;
    for (unsigned at = 0; at < 32; at += width)
      result = result | field(a, at, width) << (32 - width - at);
    assign(core, i[0], signExtended(rotatedRight(result, rotation), kept));
  }

  static void countLeadingZeros(Domain &core, Insn i) {
    const auto zeros = [](Bits a) { return std::countl_zero(static_cast<std::uint32_t>(a)); };
    assign(core, i[0], computed(6, zeros, soleOperand(core, i)));
  }

  /// A count of 0 means 32.
  static Word shiftedRight(Word a, unsigned count) {
    const unsigned distance = count == 0 ? 31 : std::min(count, 31U);
    return signExtended(a >> distance, 32 - distance);
  }

  /// Operands: the result, the width (less one if signed), the source, and its shift.
  template <bool isSigned> static void saturate(Domain &core, Insn i) {
    constexpr unsigned rightShift = 0x20;
    const Word source = operand(core, i, 2);
    const Word a =
        i[3] & rightShift ? shiftedRight(source, i[3] % rightShift) : shiftedLeft(source, i[3]);
    const std::int32_t most = lowBits(i[1]);
    const auto clamped = [most](Bits bits) -> std::uint32_t {
      return std::clamp(static_cast<std::int32_t>(bits), isSigned ? -most - 1 : 0, most);
    };
    const auto saturates = [clamped](Bits bits) { return clamped(bits) != bits; };
    core.set(Q, core.get(Q) | computed(1, saturates, a));
    assign(core, i[0], computed(32, clamped, a));
  }

  /// Each lane's carry goes to the GE bits of its bytes.
  template <unsigned width, bool subtract> static void addLanes(Domain &core, Insn i) {
    const bool cancels = subtract && i[1] == i[2];
    const Word a = cancels ? Word{} : operand(core, i, 1);
    const Word b = cancels ? Word{} : operand(core, i, 2);
    Word result;
    Word carries;
    for (unsigned at = 0; at < 32; at += width) {
      const Sum<Word> sum =
          add(field(a, at, width), field(subtract ? ~b : b, at, width), constant(subtract), width);
      result = result | sum.value << at;
      carries = carries | field(signExtended(sum.carry, 1), 0, width / 8) << at / 8;
    }
    core.set(GE, carries);
    assign(core, i[0], result);
  }

  /// It takes one cycle either way, so GE is data here, and not a condition.
  static void selectBytes(Domain &core, Insn i) {
    Word mask;
    for (unsigned byte = 0; byte < 4; ++byte)
      mask = mask | field(signExtended(bit(core.get(GE), byte), 1), 0, 8) << 8 * byte;
    assign(core, i[0], merged(mask, operand(core, i, 1), operand(core, i, 2)));
  }

  static RuleTable<Domain> table() {
    return {
        {"tUXTB", extend<8, false>},
        {"tUXTH", extend<16, false>},
        {"tSXTB", extend<8, true>},
        {"tSXTH", extend<16, true>},
        {"t2UXTB", extend<8, false>},
        {"t2UXTH", extend<16, false>},
        {"t2SXTB", extend<8, true>},
        {"t2SXTH", extend<16, true>},
        {"t2UXTAB", extendAndAdd<8, false>},
        {"t2UXTAH", extendAndAdd<16, false>},
        {"t2SXTAB", extendAndAdd<8, true>},
        {"t2SXTAH", extendAndAdd<16, true>},
        {"t2UXTB16",
         [](Domain &c, Insn i) {
           assign(c, i[0], extended<32, false>(c, i, 1) & constant(0xff00ff));
         }},
        {"t2UBFX", extractField<false>},
        {"t2SBFX", extractField<true>},
        // LLVM gives these two the mask of the bits that stay.
        {"t2BFC", [](Domain &c, Insn i) { assign(c, i[0], operand(c, i, 1) & constant(i[2])); }},
        {"t2BFI",
         [](Domain &c, Insn i) {
           const Word inserted = shiftedLeft(operand(c, i, 2), std::countr_one(i[3]));
           assign(c, i[0], merged(constant(i[3]), operand(c, i, 1), inserted));
         }},
        {"t2PKHBT",
         [](Domain &c, Insn i) {
           assign(c, i[0],
                  merged(constant(0xffff), operand(c, i, 1), shiftedLeft(operand(c, i, 2), i[3])));
         }},
        {"t2PKHTB",
         [](Domain &c, Insn i) {
           assign(c, i[0],
                  merged(constant(0xffff), shiftedRight(operand(c, i, 2), i[3]), operand(c, i, 1)));
         }},
        {"tREV", reverse<8>},
        {"t2REV", reverse<8>},
        {"tREV16", reverse<8, 16>},
        {"t2REV16", reverse<8, 16>},
        {"tREVSH", reverse<8, 16, 16>},
        {"t2REVSH", reverse<8, 16, 16>},
        {"t2RBIT", reverse<1>},
        {"t2CLZ", countLeadingZeros},
        {"t2USAT", saturate<false>},
        {"t2SSAT", saturate<true>},
        {"t2UADD8", addLanes<8, false>},
        {"t2USUB8", addLanes<8, true>},
        {"t2UADD16", addLanes<16, false>},
        {"t2USUB16", addLanes<16, true>},
        {"t2SEL", selectBytes},
    };
  }
};

} // namespace atomc::machine::thumb
