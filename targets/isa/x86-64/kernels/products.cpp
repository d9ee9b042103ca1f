// Montgomery's multiplication and squaring: a whole product, then its reduction. Both go in strips.
// A strip multiplies one block by a long operand, a limb a row, and keeps its running sum in a
// window of registers, so that a row of eight products loads and stores only one limb of the sum.

#include "targets/isa/x86-64/kernels/kernels.h"
#include "targets/isa/x86-64/kernels/rows.h"

namespace atomc::target::x86 {
namespace {

const std::vector<std::string> calleeSaved{"rbx", "rbp", "r12", "r13", "r14", "r15"};

/// What the two layouts share: the rows that start a strip.
class Product {
protected:
  Product(Assembly &out, const Shape &shape, bool adx)
      : out(out), rows(out, adx), shape(shape), width(shape.width), limbs(shape.limbs()), adx(adx) {
  }

  /// The products of two different limbs of a block. The low half goes to t, or is added to it,
  /// and the high half is left in `high`.
  void triangle(const Limbs &block, const Limbs &t, const Limbs &high, bool accumulate) {
    out.comment("the products within a block");
    if (!accumulate)
      out("mov", t[0], 0);
    for (unsigned i = 1; i < width; ++i) {
      out("mov", rows.multiplier(), block[i]);
      rows.write(
          {high, block, i, Row::TopEmpty, accumulate ? std::optional(t[i]) : std::nullopt, t[i]});
    }
    out("mov", high[width - 1], 0);
  }

  /// Adds the multiple of n's first block that clears the window, and moves up by a block. The
  /// multipliers are kept if there is a place for them.
  void clearWindow(const Limbs &n, const std::optional<Limbs> &multipliers,
                   const std::string &spare) {
    out.comment("clear a block of the product with a multiple of n");
    const bool paired = adx && shape.inverseLimbs() == 2;
    for (unsigned i = 0; i < width; ++i) {
      if (paired && i % 2 == 1) {
        out("mov", "rdx", spare);
      } else if (paired && i + 1 < width) {
        findTwoMultipliers(shape.inverse(n), spare);
      } else {
        out("mov", rows.multiplier(), window[0]);
        out("imul", rows.multiplier(), shape.inverse(n)[0]);
      }
      if (multipliers)
        out("mov", (*multipliers)[i], rows.multiplier());
      rows.write({window, n, width});
    }
  }

  /// The multipliers of two rows, in rdx and `second`, so that the second row need not wait for the
  /// first.
  void findTwoMultipliers(const Limbs &inverse, const std::string &second) {
    out("mov", "rdx", window[0]);
    out("mulx", second, "rdx", inverse[0]);
    for (unsigned i = 0; i < 2; ++i) {
      out("mov", "rax", window[i]);
      out("imul", "rax", inverse[1 - i]);
      out("add", second, "rax");
    }
  }

  void moveBlock(const Limbs &to, const Limbs &from) {
    for (unsigned i = 0; i < width; ++i)
      out.move(to[i], from[i]);
  }

  Assembly &out;
  RowWriter rows;
  const Shape &shape;
  const unsigned width;
  const unsigned limbs;
  const bool adx;
  const Limbs window = Limbs::inRegisters(8);
};

/// Operands of one block: no loops, and up to four limbs the whole product stays in registers.
class ShortProduct : Product {
public:
  ShortProduct(Assembly &out, const Shape &shape, bool adx)
      : Product(out, shape, adx), inRegisters(limbs <= 4), t(inRegisters ? window : "rsp"),
        high(inRegisters ? t.from(limbs) : window) {}

  void mul(const std::string &symbol) {
    begin(symbol, 1);
    out("mov", resultSlot(), "rdi");
    out("mov", "rdi", "rdx");
    // The first operand is usually the last result, whose low limbs are ready first.
    for (unsigned i = 0; i < limbs; ++i) {
      out("mov", rows.multiplier(), Limbs("rsi")[i]);
      rows.write({high, "rdi", width, i == 0 ? Row::Empty : Row::Full, std::nullopt, t[i]});
    }
    moveBlock(t.from(limbs), high);
    out("mov", "rdi", resultSlot());
    reduce();
  }

  void sqr(const std::string &symbol) {
    begin(symbol, 0);
    out("mov", "rcx", "rdx");
    triangle("rsi", t, high, false);
    moveBlock(t.from(limbs), high);
    rows.doubleAndAddSquares(t, "rsi", limbs);
    reduce();
  }

private:
  unsigned stackLimbs() const { return inRegisters ? 0 : 2 * limbs; }
  std::string resultSlot() const { return Limbs("rsp")[stackLimbs()]; }

  void begin(const std::string &symbol, unsigned slots) {
    out.begin(symbol, stackLimbs() + slots, calleeSaved);
  }

  /// The result is at rdi, and the modulus at rcx.
  void reduce() {
    moveBlock(window, t);
    if (shape.sparse && adx)
      clearWindowOfSparse(out, *shape.sparse, window,
                          shape.inverseLimbs() == 2 ? std::optional(shape.inverse("rcx"))
                                                    : std::nullopt);
    else
      clearWindow("rcx", std::nullopt, "rsi");
    out("xor", "ebx", "ebx");
    const Limbs sum = inRegisters ? high : window;
    for (unsigned i = 0; i < limbs; ++i)
      out(i == 0 ? "add" : "adc", sum[i], inRegisters ? window[i] : t[limbs + i]);
    out("adc", "ebx", "ebx");
    reduceOnce(out, "rdi", sum, "rbx", "rcx", t, limbs);
    out.end();
  }

  const bool inRegisters;
  const Limbs t;
  const Limbs high;
};

/// Operands of several blocks. The product t is on the stack. In a strip rcx is the block, rsi runs
/// through the long operand, and rdi through t.
class LongProduct : Product {
public:
  LongProduct(Assembly &out, const Shape &shape, bool adx) : Product(out, shape, adx) {}

  void mul(const std::string &symbol) {
    begin(symbol, "rcx");
    out("mov", "rcx", "rdx");
    startOperand();
    forEachStrip([&] {
      for (unsigned i = 0; i < width; ++i)
        out("xor", window[i] + "d", window[i] + "d");
      rowsToEnd();
      moveBlock("rdi", window);
      out("add", "rcx", 8 * width);
      out("sub", "rsi", 8 * limbs);
      out("sub", "rdi", 8 * (limbs - width));
    });
    reduce();
  }

  void sqr(const std::string &symbol) {
    begin(symbol, "rdx");
    out("mov", "rcx", "rsi");
    startOperand();
    forEachStrip([&] {
      out("mov", slot(Spare), "rdi");
      triangle("rcx", "rdi", window, true);
      out("lea", "rsi", Limbs("rcx").address(width));
      out("add", "rdi", 8 * width);
      const std::string lastBlock = out.newLabel();
      out("cmp", "rsi", slot(End));
      out("je", lastBlock);
      rowsToEnd();
      out.place(lastBlock);
      moveBlock("rdi", window);
      out("add", "rcx", 8 * width);
      out("mov", "rdi", slot(Spare));
      out("add", "rdi", 16 * width);
    });
    rows.doubleAndAddSquares(t, Limbs("rcx", -static_cast<int>(limbs)), limbs);
    reduce();
  }

private:
  enum Slot : unsigned { Result, Modulus, End, StripsLeft, Spare, SlotCount };
  static std::string slot(Slot which) { return Limbs("rsp")[which]; }

  void begin(const std::string &symbol, const std::string &modulus) {
    out.begin(symbol, SlotCount + 2 * limbs, calleeSaved);
    out("mov", slot(Result), "rdi");
    out("mov", slot(Modulus), modulus);
    out("pxor", "xmm0", "xmm0");
    for (unsigned i = 0; i < limbs; i += 2)
      out("movups", t.address(i), "xmm0");
  }

  /// Prepares the first strip over the long operand at rsi.
  void startOperand() {
    out("lea", "rax", Limbs("rsi").address(limbs));
    out("mov", slot(End), "rax");
    out("lea", "rdi", t.address());
  }

  template <typename Body> void forEachStrip(const Body &body) {
    out("mov", slot(StripsLeft), shape.blocks);
    const std::string again = out.loopHead();
    body();
    out("dec", slot(StripsLeft));
    out("jnz", again);
  }

  void rowsToEnd() {
    out.comment("a block times the rest of the long operand");
    const std::string again = out.loopHead();
    for (unsigned i = 0; i < width; ++i) {
      const std::string sum = Limbs("rdi")[i];
      out("mov", rows.multiplier(), Limbs("rsi")[i]);
      rows.write({window, "rcx", width, Row::Full, sum, sum});
    }
    out("add", "rsi", 8 * width);
    out("add", "rdi", 8 * width);
    out("cmp", "rsi", slot(End));
    out("jne", again);
  }

  void reduce() {
    out("mov", "rsi", slot(Modulus));
    if (shape.sparse)
      reduceSparseInMemory(out, *shape.sparse, t);
    else
      reduceInStrips();
    out("mov", "rcx", slot(Result));
    reduceOnce(out, "rcx", t.from(limbs), "rbx", "rsi", t, limbs);
    out.end();
  }

  /// A strip's multipliers replace the block of t that they clear, and Spare carries between the
  /// ends of strips.
  void reduceInStrips() {
    out("mov", slot(Spare), 0);
    startOperand();
    forEachStrip([&] {
      moveBlock(window, "rdi");
      clearWindow("rsi", "rdi", "rcx");
      out("mov", "rcx", "rdi");
      out("add", "rsi", 8 * width);
      out("add", "rdi", 8 * width);
      rowsToEnd();
      out("mov", "rbx", slot(Spare));
      out("neg", "rbx");
      out("mov", "ebx", 0);
      for (unsigned i = 0; i < width; ++i)
        out("adc", window[i], Limbs("rdi")[i]);
      moveBlock("rdi", window);
      out("adc", "ebx", "ebx");
      out("mov", slot(Spare), "rbx");
      out("sub", "rsi", 8 * limbs);
      out("lea", "rdi", Limbs("rcx").address(width));
    });
  }

  const Limbs t{"rsp", SlotCount};
};

/// Writes a product for each instruction set, and the function that chooses between them.
template <typename Write>
void writeVariants(Assembly &out, const std::string &symbol, const Shape &shape,
                   const Limbs &modulus, const Write &write) {
  out.dispatch(symbol, shape.features(modulus), MulxAdx, "adx");
  for (const bool adx : {true, false}) {
    const std::string variant = symbol + (adx ? "_adx" : "_baseline");
    if (shape.blocks == 1)
      write(ShortProduct(out, shape, adx), variant);
    else
      write(LongProduct(out, shape, adx), variant);
  }
}

} // namespace

void writeMul(Assembly &out, const std::string &symbol, const Shape &shape) {
  writeVariants(out, symbol, shape, "rcx",
                [](auto product, const std::string &variant) { product.mul(variant); });
}

void writeSqr(Assembly &out, const std::string &symbol, const Shape &shape) {
  writeVariants(out, symbol, shape, "rdx",
                [](auto product, const std::string &variant) { product.sqr(variant); });
}

} // namespace atomc::target::x86
