// Leaves by operand scanning: up to eight bytes of b stay in registers, and each byte of a adds a
// row to a sliding window of the sum.
#include "targets/isa/avr/kernels/leaves.h"

#include <algorithm>

namespace atomc::target::avr {
namespace {

constexpr int widestRow = 8;
constexpr Reg multiplier{3}, window{4}, multiplicand{12}, stash{20};

/// `mul` destroys the carry flag, so a row's even products are set aside and added in one chain,
/// and its odd products in another. That makes five cycles for each.
class Rows {
public:
  /// Disposes of a column of the sum that is complete. It must leave the carry flag alone.
  using Retire = std::function<void(int column, Reg)>;

  /// Columns from `limit` on are not computed.
  Rows(Assembly &out, int width, int limit) : out_(out), width_(width), limit_(limit) {}

  /// Each column takes over the register of the one that has left the window.
  Reg cell(int column) const { return window + column % width_; }

  /// Adds multiplier * multiplicand at a column. The window must hold that column and the next
  /// `width` - 1, as far as the limit.
  void add(int column, const Retire &retire) {
    const int top = column + width_;
    const int end = chain(column, 0, [&] { retire(column, cell(column)); });
    if (end == top && top < limit_) {
      retire(column, cell(column));
      out_("clr", cell(top));
      out_("rol", cell(top));
    }
    if (chain(column, 1, nullptr) == top && top < limit_)
      out_("adc", cell(top), zero);
  }

  /// As `add` at column 0, into an empty window.
  void start(const Retire &retire) {
    for (int j = 0; j + 1 < width_; j += 2) {
      out_("mul", multiplier, multiplicand + j);
      out_("movw", cell(j), r0);
    }
    retire(0, cell(0));
    if (width_ % 2 == 0) {
      chain(0, 1, [] {});
      return;
    }
    out_("mul", multiplier, multiplicand + (width_ - 1));
    out_("mov", cell(width_ - 1), r0);
    out_("mov", cell(width_), r1);
    chain(0, 1, nullptr);
    out_("adc", cell(width_), zero);
  }

private:
  /// Adds every second product, and returns the column after the last that it reached. With
  /// `freeTop`, the window does not hold the row's top column yet, and that makes room for it.
  int chain(int column, int parity, const std::function<void()> &freeTop) {
    const int count = std::min(width_, limit_ - column);
    std::vector<Reg> bytes;
    for (int j = parity; j < count; j += 2) {
      const Reg place = j + 2 < count ? stash + (j - parity) : r0;
      out_("mul", multiplier, multiplicand + j);
      if (place != r0)
        out_("movw", place, r0);
      bytes.insert(bytes.end(), {place, place + 1});
    }
    const int first = column + parity;
    const int end = std::min<int>(first + bytes.size(), limit_);
    for (int at = first; at < end; ++at) {
      if (freeTop && at == column + width_) {
        out_("adc", r1, zero);
        freeTop();
        out_("mov", cell(at), r1);
      } else {
        out_(at == first ? "add" : "adc", cell(at), bytes[at - first]);
      }
    }
    return end;
  }

  Assembly &out_;
  int width_;
  int limit_;
};

void loadMultiplicand(Assembly &out, int bytes) {
  for (int j = 0; j < bytes; ++j)
    out("ld", multiplicand + j, postIncrement(X));
}

/// With a = a0 + a1 B and b likewise, L = a0 b0 and H = a1 b1 + (L / B):
///   a b = L mod B + (L mod B + H + (a0 - a1)(b1 - b0)) B + H B^2.
/// That is Hutter and Schwabe's arrangement, but a0 - a1 is used as it comes, and corrected after.
class KaratsubaLeaf {
public:
  KaratsubaLeaf(Assembly &out, int bytes)
      : out_(out), half_(bytes / 2), rows_(out, half_, 2 * bytes) {}

  void write() {
    outerProducts();
    absoluteDifferenceOfB();
    middleProduct();
    finishUpperHalf();
  }

private:
  /// X is free for these once b has been read. `carries` is a stack of bits.
  static constexpr Reg negative = X, carries = X + 1;

  /// The quarter of the result that holds L mod B, the middle, and the two halves of H.
  std::string quarter(int which, int i) const { return displaced(Z, which * half_ + i); }

  void outerProducts() {
    for (const int upper : {0, 1}) {
      out_.comment(upper ? "H = a1 * b1, on top of the high half of L." : "L = a0 * b0.");
      loadMultiplicand(out_, half_);
      const auto store = [&](int i, Reg cell) { out_("std", quarter(2 * upper, i), cell); };
      for (int i = 0; i < half_; ++i) {
        out_("ldd", multiplier, displaced(Y, upper * half_ + i));
        if (upper == 0 && i == 0)
          rows_.start(store);
        else
          rows_.add(i, store);
      }
    }
    for (int i = 0; i < half_; ++i)
      out_("std", quarter(3, i), rows_.cell(i));
  }

  void absoluteDifferenceOfB() {
    out_.comment("|b1 - b0|, and its sign.");
    out_.addToPair(X, -2 * half_);
    for (int j = 0; j < half_; ++j) {
      out_("ld", r0, postIncrement(X));
      out_(j == 0 ? "sub" : "sbc", multiplicand + j, r0);
    }
    out_("sbc", negative, negative);
    for (int j = 0; j < half_; ++j) {
      out_("eor", multiplicand + j, negative);
      out_(j == 0 ? "sub" : "sbc", multiplicand + j, negative);
    }
  }

  void middleProduct() {
    out_.comment("The middle. To subtract a product, add it to the complement.");
    for (int i = 0; i < half_; ++i) {
      out_("ldd", rows_.cell(i), quarter(0, i));
      out_("ldd", r0, quarter(2, i));
      out_(i == 0 ? "add" : "adc", rows_.cell(i), r0);
      out_("eor", rows_.cell(i), negative);
    }
    out_("rol", carries);
    for (int i = 0; i < half_; ++i) {
      out_("ldd", multiplier, displaced(Y, i));
      out_("ldd", r0, displaced(Y, half_ + i));
      if (i != 0)
        out_("lsr", carries);
      out_(i == 0 ? "sub" : "sbc", multiplier, r0);
      out_("rol", carries);
      rows_.add(i, [&](int column, Reg cell) {
        out_("eor", cell, negative);
        out_("std", quarter(1, column), cell);
      });
    }
  }

  void finishUpperHalf() {
    const Reg overflow = multiplier;
    out_.comment("If a0 - a1 borrowed, the product is too large by |b1 - b0| B.");
    out_("lsr", carries);
    out_("sbc", r0, r0);
    for (int i = 0; i < half_; ++i) {
      out_("and", multiplicand + i, r0);
      out_(i == 0 ? "sub" : "sbc", rows_.cell(i), multiplicand + i);
    }
    out_("sbc", overflow, overflow);
    out_("eor", overflow, negative);
    out_.comment("Add both halves of H, and carry into the top quarter.");
    out_("lsr", carries);
    for (int i = 0; i < half_; ++i) {
      out_("eor", rows_.cell(i), negative);
      out_("ldd", r0, quarter(2, i));
      out_("adc", rows_.cell(i), r0);
    }
    out_("adc", overflow, zero);
    out_("lsr", negative);
    for (int i = 0; i < half_; ++i) {
      out_("ldd", multiplicand + i, quarter(3, i));
      out_("adc", rows_.cell(i), multiplicand + i);
      out_("std", quarter(2, i), rows_.cell(i));
    }
    out_("adc", overflow, zero);
    extendSign(out_, r0, overflow);
    for (int i = 0; i < half_; ++i) {
      out_(i == 0 ? "add" : "adc", multiplicand + i, i == 0 ? overflow : r0);
      out_("std", quarter(3, i), multiplicand + i);
    }
  }

  Assembly &out_;
  int half_;
  Rows rows_;
};

} // namespace

Pointers writeKaratsubaLeaf(Assembly &out, int bytes) {
  KaratsubaLeaf(out, bytes).write();
  return {{std::nullopt, operandA, result}};
}

Pointers writeLowLeaf(Assembly &out, int bytes) {
  Rows rows(out, widestRow, bytes);
  const auto store = [&](int column, Reg cell) { out("std", displaced(Z, column), cell); };
  for (int column = 0; column < widestRow; ++column)
    out("ldd", rows.cell(column), displaced(Z, column));
  for (const int strip : {0, widestRow}) {
    loadMultiplicand(out, std::min(widestRow, bytes - strip));
    for (int i = 0; strip + i < bytes; ++i) {
      out("ldd", multiplier, displaced(Y, i));
      rows.add(strip + i, store);
    }
  }
  // The window has stopped at the last columns, and the second strip lies wholly within them.
  for (int column = bytes - widestRow; column < bytes; ++column) {
    if (column >= widestRow) {
      out("ldd", r0, displaced(Z, column));
      out(column == widestRow ? "add" : "adc", rows.cell(column), r0);
    }
    store(column, rows.cell(column));
  }
  return {{operandB + bytes, operandA, result}};
}

} // namespace atomc::target::avr
