// A register or a byte that takes a code is first given a public value, so that the distance of
// the write does not depend on what it held. Registers and flags are cleared before each return.

#include "targets/isa/thumb/kernels/kernels.h"

#include <llvm/Support/FormatVariadic.h>

#include <algorithm>

namespace atomc::target::cortex_m {
namespace {

/// A circuit has its slots in r0, its codes in r1 to r5, and these constants.
constexpr unsigned circuitRegisters = 5;
constexpr const char *three = "r6";
constexpr const char *one = "r7";
/// The offsets that a load of the wide core takes are below this.
constexpr unsigned loadReach = 4096;

class CodeText {
public:
  explicit CodeText(std::string symbol) : symbol_(std::move(symbol)) {}

  template <class... Values> void operator()(const char *format, const Values &...values) {
    text_ += '\t' + llvm::formatv(format, values...).str() + '\n';
  }
  void label(unsigned number) { text_ += std::to_string(number) + ":\n"; }
  /// It leaves the carry as it is.
  void clear(std::initializer_list<unsigned> registers) {
    for (const unsigned index : registers)
      (*this)("movs r{0}, #0", index);
  }
  /// `scratch` is cleared by a subtraction, which sets every flag.
  std::string finish(unsigned scratch, const char *leave) {
    (*this)("subs r{0}, r{0}, r{0}", scratch);
    return llvm::formatv("\n\t.global {0}\n\t.hidden {0}\n\t.type {0}, %function\n"
                         "\t.thumb_func\n{0}:\n{1}\t{2}\n\t.size {0}, .-{0}\n",
                         symbol_, text_, leave);
  }

private:
  std::string symbol_;
  std::string text_;
};

template <bool wide> std::string writeCircuit(const std::string &symbol, const Circuit &circuit) {
  CodeText out(symbol);
  out("push {{r4-r7, lr}");
  out("movs {0}, #3", three);
  out("movs {0}, #1", one);
  // r0 moves where a slot is out of a load's reach.
  constexpr unsigned reach = wide ? loadReach : 32;
  unsigned base = 0;
  const auto offsetOf = [&](unsigned slot) {
    const unsigned wanted = slot - base < reach ? base : slot - std::min(slot, reach / 2);
    while (base != wanted) {
      const unsigned step = std::min(std::max(base, wanted) - std::min(base, wanted), 255U);
      out(base < wanted ? "adds r0, #{0}" : "subs r0, #{0}", step);
      base = base < wanted ? base + step : base - step;
    }
    return slot - base;
  };
  unsigned used = 1;
  for (const CodeStep &step : circuit) {
    const unsigned to = step.to + 1;
    // On entry a register holds nothing secret.
    const auto vacate = [&] {
      if (std::exchange(used, used | 1U << to) >> to & 1)
        out.clear({to});
    };
    switch (step.op) {
    case CodeStep::Op::Load:
      used |= 1U << to;
      out.clear({to});
      out("ldrb r{0}, [r0, #{1}]", to, offsetOf(step.slot));
      break;
    case CodeStep::Op::LoadPublic:
      vacate();
      out("ldrb r{0}, [r0, #{1}]", to, offsetOf(step.slot));
      out("lsrs r{0}, r{0}, #{1}", to, step.left + 1);
      out.clear({to});
      out("adcs r{0}, {1}", to, one);
      break;
    case CodeStep::Op::Constant:
      vacate();
      out("movs r{0}, #{1}", to, step.left + 1);
      break;
    case CodeStep::Op::Not:
      out("eors r{0}, {1}", to, three);
      break;
    case CodeStep::Op::AtLeast:
      used |= 1U << to;
      out("cmp r{0}, r{1}", step.left + 1, step.right + 1);
      out.clear({to});
      out("adcs r{0}, {1}", to, one);
      break;
    case CodeStep::Op::Store: {
      const unsigned offset = offsetOf(step.slot);
      out("strb {0}, [r0, #{1}]", three, offset);
      out("strb r{0}, [r0, #{1}]", to, offset);
      break;
    }
    }
  }
  for (unsigned index = 2; index <= circuitRegisters; ++index)
    if (used >> index & 1)
      out.clear({index});
  return out.finish(1, "pop {r4-r7, pc}");
}

/// Encodes the byte of r3 that starts at the bit `first`, into two bytes at r0.
void encodeByte(CodeText &out, bool wide, unsigned first) {
  for (unsigned bit = 0; bit < 8; ++bit) {
    // The bit goes to the carry, and no write shows more than the weight of r3.
    if (wide) {
      out("tst r3, r3, lsr #{0}", first + bit + 1);
    } else {
      out("lsls r4, r3, #8");
      out("movs r5, #{0}", 9 + bit);
      out("rors r4, r5");
      out.clear({4, 5});
    }
    out("adcs r5, {0}", one);
    if (bit % 4 != 0)
      out("lsls r5, r5, #{0}", 2 * (bit % 4));
    out("orrs r6, r5");
    out.clear({5});
    if (bit % 4 == 3) {
      out("strb r5, [r0, #{0}]", bit / 4);
      out("strb r6, [r0, #{0}]", bit / 4);
      out.clear({6});
    }
  }
  out("adds r0, #2");
}

/// The weight of a word tells less of each bit than that of a byte, so the wide core loads words.
std::string writeEncode(CodeText &out, bool wide) {
  out("push {{r4-r7, lr}");
  out("movs {0}, #1", one);
  out.clear({3, 4, 5, 6});
  if (wide) {
    out.label(1);
    out("cmp r2, #4");
    out("blo 2f");
    out("subs r2, #4");
    out("ldr r3, [r1, r2]");
    for (const unsigned first : {24, 16, 8, 0})
      encodeByte(out, wide, first);
    out.clear({3});
    out("b 1b");
  }
  out.label(2);
  out("subs r2, #1");
  out("bhs 3f");
  out("b 4f");
  out.label(3);
  out("ldrb r3, [r1, r2]");
  encodeByte(out, wide, 0);
  out.clear({3});
  out("b 2b");
  out.label(4);
  return out.finish(3, "pop {r4-r7, pc}");
}

std::string writeRead(CodeText &out) {
  out("lsrs r3, r2, #2");
  out("adds r1, r3");
  out("lsls r2, r2, #30");
  out("lsrs r2, r2, #29");
  out.clear({3});
  out("strb r3, [r0]");
  out("ldrb r3, [r1]");
  out("movs r1, #3");
  out("lsls r1, r2");
  out("ands r3, r1");
  out("lsrs r3, r2");
  out("strb r3, [r0]");
  return out.finish(3, "bx lr");
}

std::string writeCopy(CodeText &out) {
  out.label(1);
  out("subs r2, #1");
  out("bmi 2f");
  out.clear({3});
  out("strb r3, [r0, r2]");
  out("ldrb r3, [r1, r2]");
  out("strb r3, [r0, r2]");
  out("b 1b");
  out.label(2);
  return out.finish(3, "bx lr");
}

/// A mask of 0x33... or 0xcc... keeps half of the codes of a word, whichever it is. It deals those
/// of the two words into two mixed ones, each of which holds half of the chosen word.
std::string writeHalve(CodeText &out, unsigned bytes) {
  const char *size = bytes == 1 ? "b" : "";
  out("push {{r4-r7, lr}");
  out("lsls r2, r2, #{0}", bytes == 1 ? 0 : 2);
  out("adds r2, r0");
  out("mov r12, r2");
  out("movs r2, #0x33");
  for (const unsigned shift : {8, 16}) {
    out("lsls r4, r2, #{0}", shift);
    out("orrs r2, r4");
  }
  out.clear({4});
  out("ldrb r4, [r3, #1]");
  out("lsls r4, r4, #1");
  out("adds r4, #1");
  // 0x99... is as far from one mask as from the other. It is rotated by 3 or by 5.
  out("movs r3, r2");
  out("movs r5, #1");
  out("rors r3, r5");
  out("rors r3, r4");
  out.label(1);
  out.clear({4, 5, 6, 7});
  out("ldr{0} r4, [r1]", size);
  out("ldr{0} r5, [r1, #{1}]", size, bytes);
  out("str{0} r6, [r0]", size);
  for (const char *line :
       {"movs r6, r4", "ands r6, r3", "eors r4, r6", "movs r7, r5", "ands r7, r3", "eors r5, r7",
        "orrs r6, r5", "orrs r4, r7", "ands r6, r2", "bics r4, r2", "orrs r6, r4"})
    out(line);
  out("str{0} r6, [r0]", size);
  out("adds r0, #{0}", bytes);
  out("adds r1, #{0}", 2 * bytes);
  out("cmp r0, r12");
  out("bne 1b");
  out.clear({4, 5, 6, 7});
  return out.finish(3, "pop {r4-r7, pc}");
}

void addWideMultiple(CodeText &out, unsigned limbs) {
  const auto block = [&](unsigned count) {
    constexpr const char *sums[] = {"r4", "r5", "r6", "r7"};
    constexpr const char *terms[] = {"r8", "r10", "r12", "lr"};
    const auto list = [&](const char *const *names) {
      std::string text = names[0];
      for (unsigned i = 1; i < count; ++i)
        text += std::string(", ") + names[i];
      return text;
    };
    out(count == 1 ? "ldr {0}, [r0]" : "ldm r0, {{{0}}", list(sums));
    out(count == 1 ? "ldr {0}, [r1], #4" : "ldm r1!, {{{0}}", list(terms));
    for (unsigned i = 0; i < count; ++i)
      out("umaal {0}, r3, {1}, r2", sums[i], terms[i]);
    out("stm r0!, {{{0}}", list(sums));
  };
  for (unsigned done = 0; done < limbs; done += 4)
    block(std::min(4U, limbs - done));
}

/// The factor has 16 bits, so the carry has 16 too, and joins the low product without overflow.
void addNarrowMultiple(CodeText &out, unsigned limbs) {
  out("movs r7, #{0}", limbs >> 8);
  out("lsls r7, r7, #8");
  out("adds r7, #{0}", limbs & 0xff);
  out.clear({6});
  out.label(1);
  for (const char *line :
       {"ldm r1!, {{r4}", "uxth r5, r4", "lsrs r4, r4, #16", "muls r5, r2", "muls r4, r2",
        "adds r5, r3", "lsrs r3, r4, #16", "lsls r4, r4, #16", "adds r5, r4", "adcs r3, r6",
        "ldr r4, [r0]", "adds r5, r4", "adcs r3, r6", "stm r0!, {{r5}", "subs r7, #1", "bne 1b"})
    out(line);
}

std::string writeAddMultiple(CodeText &out, bool wide, unsigned limbs) {
  out(wide ? "push {{r4-r8, r10, lr}" : "push {{r4-r7, lr}");
  out.clear({4});
  out("ldrb r4, [r3]");
  out("adds r2, r4");
  out.clear({3, 4});
  if (wide)
    addWideMultiple(out, limbs);
  else
    addNarrowMultiple(out, limbs);
  return out.finish(2, wide ? "pop {r4-r8, r10, pc}" : "pop {r4-r7, pc}");
}

/// The factors stay in r4 to r7, so each limb of the total is loaded and stored once. r2 is that
/// limb, and r3 its carry.
std::string writeAddFourMultiples(CodeText &out, unsigned limbs) {
  constexpr const char *terms[] = {"r8", "r10", "r12", "lr"};
  const auto forEachEntry = [&](const char *format, unsigned first = 0, unsigned step = 1) {
    for (unsigned entry = 0; entry < 4; ++entry)
      out(format, terms[entry], 4 + entry, first + step * entry);
  };
  out("push {{r4-r8, r10, lr}");
  for (const char *format :
       {"mov r{1}, r2", "mov {0}, #0", "ldrb {0}, [r3, #{2}]", "add r{1}, {0}", "mov {0}, #0"})
    forEachEntry(format);
  out.clear({3});
  for (unsigned at = 0; at < 4 * limbs; at += 4) {
    out("ldr r2, [r0, #{0}]", at);
    forEachEntry("ldr {0}, [r1, #{2}]", at, 4 * limbs);
    for (unsigned entry = 0; entry < 4; ++entry)
      out("{0} r2, r3, {1}, r{2}", entry == 0 ? "umaal" : "umlal", terms[entry], 4 + entry);
    out("str r2, [r0, #{0}]", at);
  }
  out.clear({4, 5, 6, 7});
  return out.finish(2, "pop {r4-r8, r10, pc}");
}

/// With u = a + (s + code) * r, this is Montgomery's reduction by one limb of
/// scale * (s + 1) * r - scale * u. The quotient hides how large the chosen number is, since the
/// outcome is negative in only one case of 2^16.
///
/// r2 is the scale, r3 is s + code, r4 is scale * (s + 1), r5 the quotient and r6 the modulus. r7,
/// r8 and r10 are the carries of u and of the two products, and the flag has their borrow.
std::string writeScaleChosen(CodeText &out, unsigned limbs) {
  for (const char *line :
       {"push {{r4-r8, r10, r11, lr}", "ldrd r5, r6, [sp, #32]", "mla r4, r2, r3, r2",
        "movs r7, #0", "ldrb r7, [r5]", "adds r3, r7", "movs r7, #0", "mov r8, #0"})
    out(line);
  const char *column = "r11", *spare = "r12";
  for (unsigned at = 0; at < 4 * limbs; at += 4) {
    out("ldr {0}, [r1, #{1}]", spare, at);
    out("ldr lr, [r0, #{0}]", at);
    out("umaal {0}, r7, lr, r3", spare);
    out("{0} {1}, r10, lr, r4", at == 0 ? "umull" : "umaal", column);
    out("mov lr, #0");
    out("umaal lr, r8, {0}, r2", spare);
    out("{0} {1}, {1}, lr", at == 0 ? "subs" : "sbcs", column);
    out("ldr lr, [r6, #{0}]", at);
    if (at == 0) {
      out("ldr r5, [r6, #{0}]", 4 * limbs);
      out("mul r5, {0}, r5", column);
    }
    out("mov {0}, #0", spare);
    out("umaal {0}, {1}, lr, r5", column, spare);
    if (at != 0)
      out("str {0}, [r0, #{1}]", column, at - 4);
    std::swap(column, spare);
  }
  out.clear({3});
  out("mla r7, r7, r2, r8");
  out("umaal {0}, r10, r3, r3", column);
  out("sbcs {0}, {0}, r7", column);
  out("str {0}, [r0, #{1}]", column, 4 * limbs - 4);
  out("sbc r1, r10, #0");

  // r += n & r1.
  for (unsigned done = 0; done < limbs; done += 4) {
    constexpr const char *terms[] = {"r7", "r8", "r10", "r11"};
    constexpr const char *lists[] = {"r7", "r7, r8", "r7, r8, r10", "r7, r8, r10, r11"};
    const unsigned last = std::min(3U, limbs - done - 1);
    out(last == 0 ? "ldr r2, [r0]" : "ldm r0, {{r2-r{0}}", 2 + last);
    out(last == 0 ? "ldr {0}, [r6]" : "ldm r6!, {{{0}}", lists[last]);
    for (unsigned i = 0; i <= last; ++i) {
      out("and {0}, r1", terms[i]);
      out("{0} r{1}, {2}", done + i == 0 ? "adds" : "adcs", 2 + i, terms[i]);
    }
    out(last == 0 ? "str r2, [r0]" : "stm r0!, {{r2-r{0}}", 2 + last);
  }
  return out.finish(2, "pop {r4-r8, r10, r11, pc}");
}

std::string writeXorMultiple(CodeText &out, unsigned limbs) {
  out("push {{r4-r7, lr}");
  out("movs r7, #{0}", limbs >> 6);
  out("lsls r7, r7, #8");
  out("adds r7, #{0}", 4 * limbs & 0xff);
  out("adds r7, r0");
  out("mov r12, r7");
  out("movs r5, #0x55");
  for (const unsigned shift : {8, 16}) {
    out("lsls r6, r5, #{0}", shift);
    out("orrs r5, r6");
  }
  // r3 = s ^ mask, and r4 = s with its halves exchanged.
  for (const char *line :
       {"movs r4, #0", "ldrb r4, [r3]", "muls r4, r5", "movs r3, r2", "eors r3, r4", "movs r4, #0",
        "movs r4, r2", "movs r5, #16", "rors r4, r5"})
    out(line);
  out.label(1);
  for (const char *line :
       {"ldm r1!, {{r5}", "ldr r6, [r0]", "eors r6, r4", "movs r7, r5", "ands r7, r3",
        "eors r6, r7", "ands r5, r2", "eors r6, r5", "stm r0!, {{r6}", "cmp r0, r12", "bne 1b"})
    out(line);
  return out.finish(3, "pop {r4-r7, pc}");
}

std::string writeKeepChosen(CodeText &out, unsigned limbs) {
  out("push {{r4-r7, lr}");
  out("movs r7, #{0}", limbs >> 6);
  out("lsls r7, r7, #8");
  out("adds r7, #{0}", 4 * limbs & 0xff);
  for (const char *line :
       {"mov r12, r7", "mov lr, r0", "movs r7, #1", "movs r4, #0", "ldrb r4, [r0]", "movs r0, #3"})
    out(line);
  out.label(1);
  // r5 = not both of the code and its flag, and then r4 = r4 or not r5. The rotation makes a true
  // code 1, and a false one more than any byte.
  for (const char *line :
       {"movs r5, #0", "ldrb r5, [r1]", "rors r5, r7", "movs r6, #0", "ldrb r6, [r2]", "cmp r5, r6",
        "movs r5, #0", "adcs r5, r7", "cmp r4, r5", "movs r4, #0", "adcs r4, r7", "adds r1, #1",
        "add r2, r12", "subs r3, #1", "bne 1b"})
    out(line);
  for (const char *line : {"mov r1, lr", "strb r0, [r1]", "strb r4, [r1]"})
    out(line);
  out.clear({4, 5, 6});
  return out.finish(3, "pop {r4-r7, pc}");
}

/// Goes down the r2 bytes at r1, as `writeEncode` does. `body` gets the suffix of the accesses.
template <class Body> void forEachUnit(CodeText &out, bool wide, Body body) {
  if (wide) {
    out.label(1);
    out("cmp r2, #4");
    out("blo 2f");
    out("subs r2, #4");
    body("");
    out("b 1b");
  }
  out.label(2);
  out("subs r2, #1");
  out("blo 3f");
  body("b");
  out("b 2b");
  out.label(3);
}

std::string writeMoveLimbs(CodeText &out, bool wide, bool stores) {
  out("push {{r4, r5, lr}");
  out.clear({4, 5});
  // A product with 0 or 1 keeps a limb whole, and a mask might not.
  if (stores)
    for (const char *line : {"adds r3, #1", "lsls r3, r3, #31", "lsrs r3, r3, #31"})
      out(line);
  const char *from = stores ? "r0" : "r1, r2";
  const char *to = stores ? "r1, r2" : "r0";
  forEachUnit(out, wide, [&](llvm::StringRef size) {
    out("ldr{0} r4, [{1}]", size, from);
    out("str{0} r5, [{1}]", size, to);
    if (stores)
      out("muls r4, r3");
    out(size.empty() ? "rev r5, r4" : "movs r5, r4");
    out("str{0} r5, [{1}]", size, to);
    out.clear({4, 5});
    out("adds r0, #{0}", size.empty() ? 4 : 1);
  });
  return out.finish(3, "pop {r4, r5, pc}");
}

/// The loops end on an exclusive or, which leaves the carry as it is.
std::string writeAddLimbs(CodeText &out) {
  for (const char *line :
       {"push {{r4-r6, lr}", "adds r1, r0", "adds r3, r2", "movs r6, #0", "adds r4, r6, r6"})
    out(line);
  const auto addLimb = [&] {
    for (const char *line :
         {"ldr r5, [r0]", "str r6, [r0]", "adcs r4, r5", "stm r0!, {{r4}", "movs r4, #0"})
      out(line);
  };
  out.label(1);
  out("ldm r2!, {{r4}");
  addLimb();
  for (const char *line : {"movs r5, r2", "eors r5, r3", "bne 1b", "b 3f"})
    out(line);
  out.label(2);
  addLimb();
  out.label(3);
  for (const char *line : {"movs r5, r0", "eors r5, r1", "bne 2b"})
    out(line);
  return out.finish(3, "pop {r4-r6, pc}");
}

/// r5 is the code so far, and r4 that of the next unit.
std::string writeReaches(CodeText &out, bool wide) {
  out("push {{r4-r7, lr}");
  out("movs {0}, #3", three);
  out("movs {0}, #1", one);
  out("movs r5, #1");
  out.clear({4});
  forEachUnit(out, wide, [&](llvm::StringRef size) {
    out("ldr{0} r4, [r1, r2]", size);
    out("cmp r4, r3");
    out.clear({4});
    out("adcs r4, {0}", one);
    out("eors r5, {0}", three);
    out("cmp r4, r5");
    out.clear({4, 5});
    out("adcs r5, {0}", one);
  });
  out("strb r4, [r0]");
  out("strb r5, [r0]");
  return out.finish(5, "pop {r4-r7, pc}");
}

/// r5 is the code of whether the units so far are at least the bound's. A comparison of two codes
/// gives "the first or not the second".
std::string writeAtLeast(CodeText &out, bool wide) {
  out("push {{r4-r7, lr}");
  out("mov r12, r0");
  out("movs {0}, #3", three);
  out("movs {0}, #1", one);
  out("movs r5, #2");
  out.clear({0, 4});
  forEachUnit(out, wide, [&](llvm::StringRef size) {
    const auto loadBound = [&] {
      out.clear({0});
      out("ldr{0} r0, [r3, r2]", size);
      if (size.empty())
        out("rev r0, r0");
    };
    out(size.empty() ? "ldr r0, [r1, r2]" : "ldrb r4, [r1, r2]");
    if (size.empty())
      out("rev r4, r0");
    loadBound();
    out("cmp r0, r4");
    out.clear({0});
    out("adcs r0, {0}", one);
    // r5 = r5 or this unit is greater, negated.
    out("cmp r5, r0");
    out.clear({5});
    out("adcs r5, {0}", one);
    out("eors r5, {0}", three);
    loadBound();
    out("cmp r4, r0");
    out.clear({0, 4});
    out("adcs r4, {0}", one);
    out("cmp r5, r4");
    out.clear({4, 5});
    out("adcs r5, {0}", one);
    out("eors r5, {0}", three);
  });
  out("mov r0, r12");
  out("strb r4, [r0]");
  out("strb r5, [r0]");
  return out.finish(5, "pop {r4-r7, pc}");
}

template <bool wide>
std::string writeKernel(const std::string &symbol, CodeKernel kernel, unsigned limbs) {
  CodeText out(symbol);
  switch (kernel) {
  case CodeKernel::Encode:
    return writeEncode(out, wide);
  case CodeKernel::Read:
    return writeRead(out);
  case CodeKernel::Copy:
    return writeCopy(out);
  case CodeKernel::HalveBytes:
    return writeHalve(out, 1);
  case CodeKernel::HalveLimbs:
    return writeHalve(out, 4);
  case CodeKernel::AddMultiple:
    return writeAddMultiple(out, wide, limbs);
  case CodeKernel::AddFourMultiples:
    return wide && 4 * 4 * limbs <= loadReach ? writeAddFourMultiples(out, limbs) : "";
  case CodeKernel::ScaleChosen:
    return wide && 4 * limbs < loadReach ? writeScaleChosen(out, limbs) : "";
  case CodeKernel::XorMultiple:
    return writeXorMultiple(out, limbs);
  case CodeKernel::LoadLimbs:
  case CodeKernel::StoreLimbs:
    return writeMoveLimbs(out, wide, kernel == CodeKernel::StoreLimbs);
  case CodeKernel::AddLimbs:
    return writeAddLimbs(out);
  case CodeKernel::AtLeast:
    return writeAtLeast(out, wide);
  case CodeKernel::Reaches:
    return writeReaches(out, wide);
  case CodeKernel::KeepChosen:
    return writeKeepChosen(out, limbs);
  }
  return "";
}

} // namespace

CodeGenerator codeGenerator(bool wide) {
  return {.registers = circuitRegisters,
          .stackBytes = 28,
          .writeCircuit = wide ? writeCircuit<true> : writeCircuit<false>,
          .writeKernel = wide ? writeKernel<true> : writeKernel<false>};
}

} // namespace atomc::target::cortex_m
