#include "targets/isa/thumb/semantics/rules.h"

#include <llvm/Support/MathExtras.h>

// Bit fields, extensions, reversals, saturation, and operations on the lanes of a word.

namespace atomc::audit::thumb {
namespace {

/// The operand, rotated by the number of bytes in the next operand if there is one.
template <unsigned width, bool isSigned> Value extended(Core &core, Insn i, unsigned at) {
  const unsigned rotation = at + 1 < i.operandCount ? 8 * i[at + 1] : 0;
  const Value rotated = rearranged(operand(core, i, at),
                                   [&](std::uint32_t bits) { return std::rotr(bits, rotation); });
  return isSigned ? signExtended(rotated, width) : field(rotated, 0, width);
}

template <unsigned width, bool isSigned> void extend(Core &core, Insn i) {
  assign(core, i[0], extended<width, isSigned>(core, i, 1));
}

template <unsigned width, bool isSigned> void extendAndAdd(Core &core, Insn i) {
  assign(core, i[0], operand(core, i, 1) + extended<width, isSigned>(core, i, 2));
}

template <bool isSigned> void extractField(Core &core, Insn i) {
  const unsigned width = i[3] + 1;
  if (i[2] + width > 32)
    core.giveUp("has an unpredictable result");
  const Value bits = field(operand(core, i, 1), i[2], width);
  assign(core, i[0], isSigned ? signExtended(bits, width) : bits);
}

/// `a` where the mask is set, and `b` elsewhere.
Value merged(Value mask, Value a, Value b) {
  return (a & mask) | (b & ~mask);
}

std::uint32_t swapBytes(std::uint32_t bits) {
  return llvm::byteswap(bits);
}

std::uint32_t swapBytesOfHalves(std::uint32_t bits) {
  return std::rotr(swapBytes(bits), 16);
}

std::uint32_t swapSignedHalf(std::uint32_t bits) {
  return static_cast<std::int16_t>(swapBytesOfHalves(bits));
}

/// The wide encodings name their source twice.
Value soleOperand(Core &core, Insn i) {
  if (i.size == 4 && (i.encoding & 0xf) != (i.encoding >> 16 & 0xf))
    core.giveUp("has an unpredictable result");
  return operand(core, i, 1);
}

template <std::uint32_t (*function)(std::uint32_t)> void rearrange(Core &core, Insn i) {
  assign(core, i[0], rearranged(soleOperand(core, i), function));
}

void countLeadingZeros(Core &core, Insn i) {
  const Value a = soleOperand(core, i);
  assign(core, i[0], derived(std::countl_zero(a.bits), a.known() ? 0 : lowBits(6), a));
}

/// A count of 0 means 32.
Value shiftedRight(Value a, unsigned count) {
  const unsigned distance = count == 0 ? 31 : std::min(count, 31U);
  return signExtended(a >> distance, 32 - distance);
}

/// Operands: the result, the width (less one if signed), the source, and its shift.
template <bool isSigned> void saturate(Core &core, Insn i) {
  constexpr unsigned rightShift = 0x20;
  const Value source = operand(core, i, 2);
  const Value a = i[3] & rightShift ? shiftedRight(source, i[3] % rightShift) : source << i[3];
  const std::int32_t most = lowBits(i[1]);
  const std::uint32_t clamped =
      std::clamp(static_cast<std::int32_t>(a.bits), isSigned ? -most - 1 : 0, most);
  core.set(Q, core.get(Q) | derived(clamped != a.bits, !a.known(), a));
  assign(core, i[0], derived(clamped, a.known() ? 0 : ~0U, a));
}

/// Each lane's carry goes to the GE bits of its bytes.
template <unsigned width, bool subtract> void addLanes(Core &core, Insn i) {
  const bool cancels = subtract && i[1] == i[2];
  const Value a = cancels ? Value{} : operand(core, i, 1);
  const Value b = cancels ? Value{} : operand(core, i, 2);
  Value result;
  Value carries;
  for (unsigned at = 0; at < 32; at += width) {
    const Sum sum =
        add(field(a, at, width), field(subtract ? ~b : b, at, width), constant(subtract), width);
    result = result | sum.value << at;
    carries = carries | field(signExtended(sum.carry, 1), 0, width / 8) << at / 8;
  }
  core.set(GE, carries);
  assign(core, i[0], result);
}

/// It takes one cycle either way, so GE is data here, and not a condition.
void selectBytes(Core &core, Insn i) {
  Value mask;
  for (unsigned byte = 0; byte < 4; ++byte)
    mask = mask | field(signExtended(bit(core.get(GE), byte), 1), 0, 8) << 8 * byte;
  assign(core, i[0], merged(mask, operand(core, i, 1), operand(core, i, 2)));
}

} // namespace

RuleTable bitRules() {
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
       [](Core &c, Insn i) { assign(c, i[0], extended<32, false>(c, i, 1) & constant(0xff00ff)); }},
      {"t2UBFX", extractField<false>},
      {"t2SBFX", extractField<true>},
      // LLVM gives these two the mask of the bits that stay.
      {"t2BFC", [](Core &c, Insn i) { assign(c, i[0], operand(c, i, 1) & constant(i[2])); }},
      {"t2BFI",
       [](Core &c, Insn i) {
         const Value inserted = operand(c, i, 2) << std::countr_one(i[3]);
         assign(c, i[0], merged(constant(i[3]), operand(c, i, 1), inserted));
       }},
      {"t2PKHBT",
       [](Core &c, Insn i) {
         assign(c, i[0], merged(constant(0xffff), operand(c, i, 1), operand(c, i, 2) << i[3]));
       }},
      {"t2PKHTB",
       [](Core &c, Insn i) {
         assign(c, i[0],
                merged(constant(0xffff), shiftedRight(operand(c, i, 2), i[3]), operand(c, i, 1)));
       }},
      {"tREV", rearrange<swapBytes>},
      {"t2REV", rearrange<swapBytes>},
      {"tREV16", rearrange<swapBytesOfHalves>},
      {"t2REV16", rearrange<swapBytesOfHalves>},
      {"tREVSH", rearrange<swapSignedHalf>},
      {"t2REVSH", rearrange<swapSignedHalf>},
      {"t2RBIT", rearrange<llvm::reverseBits<std::uint32_t>>},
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

} // namespace atomc::audit::thumb
