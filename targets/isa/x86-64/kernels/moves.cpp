// Copies, masked moves and the table scan, in vectors.

#include "targets/isa/x86-64/kernels/kernels.h"

#include <algorithm>

namespace atomc::target::x86 {
namespace {

const Limbs first("rdi");
const Limbs second("rsi");

/// How many limbs a move takes in pairs. None of a short number: it has usually just been stored
/// limb by limb, and a vector load would wait for those stores to finish.
unsigned pairedLimbs(const Shape &shape) {
  return shape.limbs() <= 8 ? 0 : shape.limbs() / 2 * 2;
}

/// Puts the mask from rdx in xmm0, and in ZF for the limbs that are moved singly.
void spreadMask(Assembly &out, const Shape &shape) {
  if (pairedLimbs(shape) > 0) {
    out("movq", "xmm0", "rdx");
    out("punpcklqdq", "xmm0", "xmm0");
  }
  out("test", "rdx", "rdx");
}

/// `gather` for one vector width. A pass over the table collects as many vectors of the result as
/// there are registers for. The entry's number counts up in every lane, beside the index.
class Scan {
public:
  Scan(Assembly &out, unsigned limbs, bool avx)
      : out(out), limbs(limbs), avx(avx), lanes(avx ? 4 : std::min(limbs, 2u)) {}

  void write(const std::string &symbol) {
    out.begin(symbol);
    out(avx ? "vmovd" : "movd", "xmm" + std::to_string(Index), "ecx");
    if (avx)
      out("vpbroadcastd", vector(Index), "xmm" + std::to_string(Index));
    else
      out("pshufd", vector(Index), vector(Index), 0);
    combine("pcmpeqd", MinusOne, vector(MinusOne));
    const unsigned vectors = (limbs + lanes - 1) / lanes;
    for (unsigned done = 0; done < vectors; done += SumCount)
      pass(done, std::min<unsigned>(SumCount, vectors - done));
    if (avx)
      out("vzeroupper");
    out.end();
  }

private:
  enum Register : unsigned { SumCount = 8, Index = SumCount, Entry, MinusOne, Mask, Loaded };

  void pass(unsigned firstVector, unsigned count) {
    for (unsigned sum = 0; sum < count; ++sum)
      combine("pxor", sum, vector(sum));
    combine("pxor", Entry, vector(Entry));
    out("mov", "rax", "rsi");
    out("mov", "rcx", "rdx");
    // With one vector an entry, the loop would cost as much as its body.
    if (count == 1)
      scanWhileEntriesLast(8, firstVector, count);
    scanWhileEntriesLast(1, firstVector, count);
    for (unsigned sum = 0; sum < count; ++sum)
      out(moveMnemonic(), first.address(position(firstVector + sum)), vector(sum));
  }

  /// Takes entries from rax, so many at a time, and counts them off rcx.
  void scanWhileEntriesLast(unsigned entries, unsigned firstVector, unsigned count) {
    const std::string done = out.newLabel();
    out("sub", "rcx", entries);
    out("jb", done);
    const std::string again = out.loopHead();
    for (unsigned entry = 0; entry < entries; ++entry) {
      maskNextEntry();
      for (unsigned sum = 0; sum < count; ++sum) {
        loadMasked(Limbs("rax").address(entry * limbs + position(firstVector + sum)));
        combine("por", sum, vector(Loaded));
      }
    }
    out("add", "rax", 8 * limbs * entries);
    out("sub", "rcx", entries);
    out("jae", again);
    out.place(done);
    out("add", "rcx", entries);
  }

  void maskNextEntry() {
    if (avx) {
      out("vpcmpeqd", vector(Mask), vector(Entry), vector(Index));
    } else {
      out("movdqa", vector(Mask), vector(Entry));
      out("pcmpeqd", vector(Mask), vector(Index));
    }
    combine("psubd", Entry, vector(MinusOne));
  }

  void loadMasked(const std::string &address) {
    if (avx)
      return out("vpand", vector(Loaded), vector(Mask), address);
    out(moveMnemonic(), vector(Loaded), address);
    out("pand", vector(Loaded), vector(Mask));
  }

  void combine(const std::string &mnemonic, unsigned target, const std::string &source) {
    if (avx)
      out("v" + mnemonic, vector(target), vector(target), source);
    else
      out(mnemonic, vector(target), source);
  }

  /// The last vector overlaps the one before it, rather than pass the end of the number.
  unsigned position(unsigned number) const { return std::min(number * lanes, limbs - lanes); }
  std::string vector(unsigned number) const {
    return (avx ? "ymm" : "xmm") + std::to_string(number);
  }
  const char *moveMnemonic() const {
    if (avx)
      return "vmovdqu";
    return lanes == 1 ? "movq" : "movdqu";
  }

  Assembly &out;
  unsigned limbs;
  bool avx;
  unsigned lanes;
};

} // namespace

void writeCopy(Assembly &out, const std::string &symbol, const Shape &shape) {
  out.begin(symbol);
  for (unsigned i = 0; i < pairedLimbs(shape); i += 2) {
    out("movups", "xmm0", second.address(i));
    out("movups", first.address(i), "xmm0");
  }
  for (unsigned i = pairedLimbs(shape); i < shape.limbs(); ++i)
    out.move(first[i], second[i]);
  out.end();
}

void writeCmov(Assembly &out, const std::string &symbol, const Shape &shape) {
  out.begin(symbol);
  spreadMask(out, shape);
  if (pairedLimbs(shape) > 0) {
    out("pcmpeqd", "xmm1", "xmm1");
    out("xorps", "xmm1", "xmm0");
  }
  for (unsigned i = 0; i < pairedLimbs(shape); i += 2) {
    out("movups", "xmm2", second.address(i));
    out("movups", "xmm3", first.address(i));
    out("andps", "xmm2", "xmm0");
    out("andps", "xmm3", "xmm1");
    out("orps", "xmm2", "xmm3");
    out("movups", first.address(i), "xmm2");
  }
  for (unsigned i = pairedLimbs(shape); i < shape.limbs(); ++i) {
    out("mov", "rax", first[i]);
    out("cmovnz", "rax", second[i]);
    out("mov", first[i], "rax");
  }
  out.end();
}

void writeCswap(Assembly &out, const std::string &symbol, const Shape &shape) {
  out.begin(symbol);
  spreadMask(out, shape);
  for (unsigned i = 0; i < pairedLimbs(shape); i += 2) {
    out("movups", "xmm1", first.address(i));
    out("movups", "xmm2", second.address(i));
    out("movaps", "xmm3", "xmm1");
    out("xorps", "xmm3", "xmm2");
    out("andps", "xmm3", "xmm0");
    out("xorps", "xmm1", "xmm3");
    out("xorps", "xmm2", "xmm3");
    out("movups", first.address(i), "xmm1");
    out("movups", second.address(i), "xmm2");
  }
  for (unsigned i = pairedLimbs(shape); i < shape.limbs(); ++i) {
    out("mov", "rax", first[i]);
    out("mov", "rcx", second[i]);
    out("mov", "rdx", "rax");
    out("cmovnz", "rax", "rcx");
    out("cmovnz", "rcx", "rdx");
    out("mov", first[i], "rax");
    out("mov", second[i], "rcx");
  }
  out.end();
}

void writeGather(Assembly &out, const std::string &symbol, const Shape &shape) {
  if (shape.limbs() < 4)
    return Scan(out, shape.limbs(), false).write(symbol);
  out.dispatch(symbol, shape.features("r8"), Avx2, "avx2");
  Scan(out, shape.limbs(), true).write(symbol + "_avx2");
  Scan(out, shape.limbs(), false).write(symbol + "_baseline");
}

} // namespace atomc::target::x86
