// A register or a byte that takes a code is first given a public value, so that the distance of
// the write does not depend on what it held. Registers and flags are cleared before each return,
// the flags because a prologue copies them to r0.

#include "targets/isa/avr/kernels/generate.h"

#include <llvm/Support/FormatVariadic.h>

#include <array>

namespace atomc::target::avr {
namespace {

/// A circuit has its slots in Z, and the constant 3 in r25.
constexpr std::array<unsigned, 9> circuitRegisters{18, 19, 20, 21, 22, 23, 24, 26, 27};

class CodeText {
public:
  explicit CodeText(std::string symbol) : symbol_(std::move(symbol)) {}

  template <class... Values> void operator()(const char *format, const Values &...values) {
    text_ += '\t' + llvm::formatv(format, values...).str() + '\n';
  }
  void lines(std::initializer_list<const char *> instructions) {
    for (const char *instruction : instructions)
      (*this)(instruction);
  }
  void label(unsigned number) { text_ += std::to_string(number) + ":\n"; }
  /// It leaves the flags as they are.
  void clear(std::initializer_list<unsigned> registers) {
    for (const unsigned index : registers)
      (*this)("ldi r{0}, 0", index);
  }
  std::string finish() {
    return llvm::formatv("\n\t.global {0}\n\t.type {0}, @function\n{0}:\n{1}"
                         "\tcp r1, r1\n\tret\n\t.size {0}, .-{0}\n",
                         symbol_, text_);
  }

private:
  std::string symbol_;
  std::string text_;
};

/// The code of a cleared carry. 3 is as far from one code as from the other.
void encodeNoCarry(CodeText &out, unsigned to) {
  out("ldi r{0}, 3", to);
  out("sbci r{0}, 1", to);
}

std::string writeCircuit(const std::string &symbol, const Circuit &circuit) {
  CodeText out(symbol);
  out.lines({"movw r30, r24", "ldi r25, 3"});
  // Z moves where a slot is out of a load's reach.
  constexpr unsigned reach = 64;
  unsigned base = 0;
  const auto offsetOf = [&](unsigned slot) {
    if (slot - base >= reach) {
      const unsigned wanted = slot - std::min(slot, reach / 2);
      out("subi r30, {0}", (base - wanted) & 0xff);
      out("sbci r31, {0}", (base - wanted) >> 8 & 0xff);
      base = wanted;
    }
    return slot - base;
  };
  std::array<bool, circuitRegisters.size()> used{};
  for (const CodeStep &step : circuit) {
    const unsigned to = circuitRegisters[step.to];
    used[step.to] = true;
    switch (step.op) {
    case CodeStep::Op::Load:
      out.clear({to});
      out("ldd r{0}, Z+{1}", to, offsetOf(step.slot));
      break;
    case CodeStep::Op::LoadPublic:
      out.clear({to});
      out("ldd r{0}, Z+{1}", to, offsetOf(step.slot));
      out("andi r{0}, {1}", to, 1U << step.left);
      out("cpi r{0}, 1", to);
      encodeNoCarry(out, to);
      break;
    case CodeStep::Op::Constant:
      out.clear({to});
      out("ldi r{0}, {1}", to, step.left + 1);
      break;
    case CodeStep::Op::Not:
      out("eor r{0}, r25", to);
      break;
    case CodeStep::Op::AtLeast:
      out("cp r{0}, r{1}", circuitRegisters[step.left], circuitRegisters[step.right]);
      encodeNoCarry(out, to);
      break;
    case CodeStep::Op::Store: {
      const unsigned offset = offsetOf(step.slot);
      out("std Z+{0}, r25", offset);
      out("std Z+{0}, r{1}", offset, to);
      break;
    }
    }
  }
  for (unsigned index = 0; index < used.size(); ++index)
    if (used[index])
      out.clear({circuitRegisters[index]});
  return out.finish();
}

/// A product with a power of two is a shift that loses no bit, so it shows only the byte's weight.
/// A product with zero clears both of its halves at once.
void writeEncode(CodeText &out) {
  out.lines({"movw r26, r24", "movw r30, r22", "add r30, r20", "adc r31, r21", "movw r24, r20"});
  out.clear({18, 19, 20, 22, 23});
  out("mul r23, r23");
  out.label(1);
  out("ld r18, -Z");
  for (unsigned bit = 0; bit < 8; ++bit) {
    out("ldi r21, {0}", 0x80 >> bit);
    out.lines({"mul r18, r21", "ldi r21, 0x80", "cp r0, r21"});
    encodeNoCarry(out, 19);
    out("mul r23, r23");
    out("ldi r21, {0}", 1 << 2 * (bit % 4));
    out.lines({"mul r19, r21", "or r20, r0", "mul r23, r23"});
    if (bit % 4 == 3)
      out.lines({"st X, r23", "st X+, r20", "ldi r20, 0"});
  }
  out.lines({"ldi r18, 0", "sbiw r24, 1", "breq 2f", "rjmp 1b"});
  out.label(2);
  out.clear({19});
}

/// It has no skip, so that every round of a public loop takes as many instructions.
void writeRead(CodeText &out) {
  // r18 = 64 >> 2 * (position % 4), which moves the code to the top of r0.
  out.lines({"mov r18, r20", "andi r18, 1", "dec r18", "andi r18, 3", "inc r18", "lsr r21",
             "ror r20", "mov r19, r20", "andi r19, 1", "dec r19", "andi r19, 15", "inc r19",
             "mul r18, r19", "mov r18, r0", "lsr r21", "ror r20", "movw r30, r22", "add r30, r20",
             "adc r31, r21"});
  out.clear({19, 20});
  out.lines({"mul r20, r20", "ld r19, Z", "mul r19, r18", "ldi r19, 0", "mov r19, r0",
             "mul r20, r20", "cpi r19, 0x80"});
  out.clear({19});
  encodeNoCarry(out, 19);
  out.lines({"movw r30, r24", "st Z, r20", "st Z, r19", "ldi r19, 0"});
}

void writeCopy(CodeText &out) {
  out.lines({"movw r26, r24", "movw r30, r22", "movw r24, r20"});
  out.label(1);
  out.lines({"ldi r18, 0", "st X, r18", "ld r18, Z+", "st X+, r18", "sbiw r24, 1", "brne 1b",
             "ldi r18, 0"});
}

/// A mask of 0x33 or 0xcc keeps half of the codes of a byte, whichever it is. It deals those of the
/// two bytes into two mixed ones, each of which holds half of the chosen byte.
void writeHalve(CodeText &out) {
  out.lines({"movw r30, r18", "movw r26, r24", "movw r24, r20"});
  out.clear({18, 19, 20});
  // The square of the code is 1 or 4.
  out.lines({"mul r20, r20", "ldd r18, Z+1", "mul r18, r18", "mov r19, r0", "mul r20, r20",
             "ldi r21, 0x33", "mul r19, r21", "movw r30, r22", "ldi r22, 0", "mov r22, r0",
             "mul r20, r20"});
  out.label(1);
  out.clear({18, 19, 20, 21});
  out.lines({"ld r18, Z+", "ld r19, Z+", "st X, r20", "mov r20, r18", "and r20, r22",
             "eor r18, r20", "mov r21, r19", "and r21, r22", "eor r19, r21", "or r20, r19",
             "or r18, r21", "andi r20, 0x33", "andi r18, 0xcc", "or r20, r18", "st X+, r20",
             "sbiw r24, 1", "brne 1b"});
  out.clear({18, 19, 20, 21, 22});
}

void writeAddMultiple(CodeText &out, unsigned limbs) {
  constexpr unsigned unrolled = 4;
  out.lines({"movw r30, r18", "ldi r21, 0", "ld r21, Z", "add r20, r21", "ldi r21, 0",
             "movw r30, r24", "movw r26, r22", "ldi r22, 0"});
  const auto addBytes = [&](unsigned count) {
    for (unsigned byte = 0; byte < count; ++byte)
      out.lines({"ld r18, X+", "ld r19, Z", "mul r18, r20", "add r0, r22", "adc r1, r21",
                 "add r19, r0", "adc r1, r21", "mov r22, r1", "st Z+, r19"});
  };
  addBytes(limbs % unrolled);
  if (limbs >= unrolled) {
    out("ldi r24, {0}", limbs / unrolled & 0xff);
    out("ldi r25, {0}", limbs / unrolled >> 8);
    out.label(1);
    addBytes(unrolled);
    out.lines({"sbiw r24, 1", "brne 1b"});
  }
  out.lines({"ldi r20, 0", "clr r1"});
}

void writeXorMultiple(CodeText &out, unsigned limbs) {
  // r21 = s ^ mask, and r22 = s with its halves exchanged.
  out.lines({"movw r30, r18", "ldi r18, 0", "ldi r19, 0x55", "mul r18, r18", "ld r18, Z",
             "mul r18, r19", "ldi r18, 0", "mov r21, r20", "eor r21, r0", "mul r18, r18",
             "movw r30, r24", "movw r26, r22", "mov r22, r20", "swap r22"});
  out("ldi r24, {0}", limbs & 0xff);
  out("ldi r25, {0}", limbs >> 8);
  out.label(1);
  out.lines({"ld r18, X+", "ld r19, Z", "eor r19, r22", "mov r23, r18", "and r23, r21",
             "eor r19, r23", "and r18, r20", "eor r19, r18", "st Z+, r19", "sbiw r24, 1",
             "brne 1b"});
  out.clear({21});
}

void writeKeepChosen(CodeText &out, unsigned limbs) {
  out.lines({"movw r30, r24", "movw r26, r22", "ldi r23, 2", "mov r0, r23", "ldi r23, 1",
             "ldi r22, 0", "ld r22, Z", "movw r30, r20"});
  out.label(1);
  // r20 = not both of the code and its flag, and then r22 = r22 or not r20. The flag adds at most 1
  // to the code.
  out.lines({"ldi r20, 0", "ld r20, X+", "ldi r21, 0", "ld r21, Z", "cp r23, r21", "cpc r0, r20"});
  encodeNoCarry(out, 20);
  out("cp r22, r20");
  encodeNoCarry(out, 22);
  out("subi r30, {0}", -limbs & 0xff);
  out("sbci r31, {0}", -limbs >> 8 & 0xff);
  out.lines({"subi r18, 1", "sbci r19, 0", "brne 1b", "movw r30, r24", "ldi r23, 3", "st Z, r23",
             "st Z, r22"});
  out.clear({20, 21, 22});
}

void writeMoveLimbs(CodeText &out, bool stores) {
  out.lines({"movw r26, r24", "movw r30, r22", "add r30, r20", "adc r31, r21", "movw r24, r20"});
  out.clear({19, 20});
  // A product with 0 or 1 keeps a limb whole, and a mask might not.
  if (stores)
    out.lines({"inc r18", "andi r18, 1", "mul r20, r20"});
  out.label(1);
  if (stores)
    out.lines({"ld r19, X+", "st -Z, r20", "mul r19, r18", "st Z, r0", "mul r20, r20"});
  else
    out.lines({"ld r19, -Z", "st X, r20", "st X+, r19"});
  out.lines({"ldi r19, 0", "sbiw r24, 1", "brne 1b"});
}

/// The loops end on skips that compare pointers, which leave the carry as it is.
void writeAddLimbs(CodeText &out) {
  out.lines({"movw r30, r24", "movw r26, r20", "add r22, r24", "adc r23, r25", "add r18, r20",
             "adc r19, r21", "sub r24, r24"});
  const auto addLimb = [&] {
    out.lines({"ld r25, Z", "st Z, r1", "adc r24, r25", "st Z+, r24", "ldi r24, 0"});
  };
  out.label(1);
  out("ld r24, X+");
  addLimb();
  out.lines({"cpse r26, r18", "rjmp 1b", "cpse r27, r19", "rjmp 1b", "rjmp 3f"});
  out.label(2);
  addLimb();
  out.label(3);
  out.lines({"cpse r30, r22", "rjmp 2b", "cpse r31, r23", "rjmp 2b"});
}

/// r22 is the code so far, and r19 that of the next byte.
void writeReaches(CodeText &out) {
  out.lines({"movw r26, r24", "movw r30, r22", "movw r24, r20", "ldi r22, 1", "ldi r23, 3"});
  out.clear({19});
  out.label(1);
  out.lines({"ld r19, Z+", "cp r19, r18", "ldi r19, 0"});
  encodeNoCarry(out, 19);
  out.lines({"eor r22, r23", "cp r19, r22", "ldi r19, 0"});
  encodeNoCarry(out, 22);
  out.lines({"sbiw r24, 1", "brne 1b", "st X, r19", "st X, r22", "ldi r22, 0"});
}

/// The borrow stays in the flags until the end.
void writeAtLeast(CodeText &out) {
  out.lines({"movw r30, r22", "add r30, r20", "adc r31, r21", "movw r26, r18", "add r26, r20",
             "adc r27, r21", "cp r1, r1"});
  out.clear({19});
  out.label(1);
  out.lines({"ld r18, -X", "ld r19, -Z", "cpc r19, r18", "ldi r19, 0"});
  out.lines({"cpse r30, r22", "rjmp 1b", "cpse r31, r23", "rjmp 1b", "movw r26, r24"});
  encodeNoCarry(out, 18);
  out.lines({"st X, r19", "st X, r18", "ldi r18, 0"});
}

std::string writeKernel(const std::string &symbol, CodeKernel kernel, unsigned limbs) {
  CodeText out(symbol);
  switch (kernel) {
  case CodeKernel::Encode:
    writeEncode(out);
    break;
  case CodeKernel::Read:
    writeRead(out);
    break;
  case CodeKernel::Copy:
    writeCopy(out);
    break;
  case CodeKernel::HalveBytes:
  case CodeKernel::HalveLimbs:
    writeHalve(out);
    break;
  case CodeKernel::AddMultiple:
    writeAddMultiple(out, limbs);
    break;
  case CodeKernel::AddFourMultiples:
  case CodeKernel::ScaleChosen:
    return "";
  case CodeKernel::XorMultiple:
    writeXorMultiple(out, limbs);
    break;
  case CodeKernel::LoadLimbs:
  case CodeKernel::StoreLimbs:
    writeMoveLimbs(out, kernel == CodeKernel::StoreLimbs);
    break;
  case CodeKernel::AddLimbs:
    writeAddLimbs(out);
    break;
  case CodeKernel::AtLeast:
    writeAtLeast(out);
    break;
  case CodeKernel::Reaches:
    writeReaches(out);
    break;
  case CodeKernel::KeepChosen:
    writeKeepChosen(out, limbs);
    break;
  }
  return out.finish();
}

} // namespace

CodeGenerator codeGenerator() {
  return {.registers = circuitRegisters.size(),
          .stackBytes = 3,
          .writeCircuit = writeCircuit,
          .writeKernel = writeKernel};
}

} // namespace atomc::target::avr
