// Leaves by product scanning (Comba): the byte products of one column at a time go into a sum of
// three registers.
#include "targets/isa/avr/kernels/leaves.h"

#include <algorithm>
#include <cassert>
#include <map>

namespace atomc::target::avr {
namespace {

/// The running sum. Its bytes take registers from a pool as the products reach them.
class Columns {
public:
  /// No byte from `limit` on can be other than zero.
  Columns(Assembly &out, std::vector<Reg> pool, int limit)
      : out_(out), pool_(std::move(pool)), limit_(limit) {}

  std::size_t freeRegisters() const { return pool_.size(); }
  void release(Reg reg) { pool_.push_back(reg); }
  Reg take() {
    assert(!pool_.empty());
    const Reg reg = pool_.back();
    pool_.pop_back();
    return reg;
  }

  /// Columns must come in rising order.
  void addProduct(int column, Reg x, Reg y) {
    for (; column_ < column; ++column_)
      bound_ >>= 8;
    bound_ += 255 * 255;
    out_("mul", x, y);
    if (!cells_.contains(column)) {
      out_("mov", cells_[column] = take(), r0);
      out_("mov", cells_[column + 1] = take(), r1);
      return;
    }
    out_("add", cell(column), r0);
    out_("adc", cell(column + 1), r1);
    if (bound_ > 0xffff && column + 2 < limit_)
      out_("adc", cell(column + 2), zero);
  }

  /// The register of a byte, cleared if nothing has reached it. That leaves the carry flag alone.
  Reg cell(int column) {
    if (!cells_.contains(column))
      out_("clr", cells_[column] = take());
    return cells_[column];
  }

  /// Gives up a byte's register, once it is stored at `Z + place` if that is not negative.
  void retire(int column, int place) {
    const Reg reg = cell(column);
    if (place >= 0)
      out_("std", displaced(Z, place), reg);
    release(reg);
    cells_.erase(column);
  }

  /// How many more registers the three bytes from this column on will take.
  std::size_t missing(int column) const {
    return !cells_.contains(column) + !cells_.contains(column + 1) + !cells_.contains(column + 2);
  }

private:
  Assembly &out_;
  std::vector<Reg> pool_;
  int limit_;
  std::map<int, Reg> cells_;
  /// The most that the sum can be from `column_` up.
  int column_ = 0;
  unsigned bound_ = 0;
};

/// The columns of a * b from `firstColumn` on, stored from `firstStored` on. All of b stays in
/// registers until it is done with, and the bytes of a share those that are left.
class ProductScan {
public:
  ProductScan(Assembly &out, int bytes, int firstColumn, int lowestOfA)
      : out_(out), bytes_(bytes), lowestOfA_(lowestOfA), column_(firstColumn),
        sum_(out, registers(Reg{3}, 23), 2 * bytes) {}

  void write(int firstStored) {
    out_.addToPair(Y, lowestOfA_);
    for (int j = 0; j < bytes_; ++j)
      out_("ld", b_.emplace_back(sum_.take()), postIncrement(X));
    sum_.release(X);
    sum_.release(X + 1);
    const int firstColumn = column_;
    for (; column_ < 2 * bytes_; ++column_) {
      // Only the first column reaches below a.
      scanColumn(std::max(column_ == firstColumn ? lowestOfA_ : 0, column_ - bytes_ + 1));
      sum_.retire(column_, column_ - firstStored);
    }
  }

private:
  void scanColumn(int lowest) {
    // The bytes at hand go first, so that any of them may give way to those that are not.
    std::vector<int> order;
    for (const bool cached : {true, false})
      for (int i = lowest; i <= std::min(column_, bytes_ - 1); ++i)
        if (a_.contains(i) == cached)
          order.push_back(i);
    for (const int i : order) {
      if (!a_.contains(i)) {
        makeRoom(1 + sum_.missing(column_));
        out_("ldd", a_[i] = sum_.take(), displaced(Y, i - lowestOfA_));
      }
      sum_.addProduct(column_, a_[i], b_[column_ - i]);
      if (column_ - i == bytes_ - 1)
        drop(i);
      if (i == bytes_ - 1)
        sum_.release(b_[column_ - i]);
    }
  }

  /// The lowest bytes of a have the fewest uses left.
  void makeRoom(std::size_t count) {
    while (sum_.freeRegisters() < count)
      drop(a_.begin()->first);
  }

  void drop(int i) {
    sum_.release(a_.at(i));
    a_.erase(i);
  }

  Assembly &out_;
  int bytes_;
  int lowestOfA_;
  int column_;
  Columns sum_;
  std::vector<Reg> b_;
  std::map<int, Reg> a_;
};

/// Sums the products of different bytes. Every four columns, it doubles them and adds the squares.
class SquareScan {
public:
  SquareScan(Assembly &out, int bytes)
      : out_(out), bytes_(bytes), sum_(out, registers(heldNumber + largestLeaf, 6), 2 * bytes),
        a_(registers(heldNumber, bytes)) {}

  void write() {
    for (int first = 0; first < 2 * bytes_; first += 4) {
      const int end = std::min(first + 4, 2 * bytes_);
      for (int column = first; column < end; ++column)
        for (int i = std::max(0, column - bytes_ + 1); 2 * i < column; ++i)
          sum_.addProduct(column, a_[i], a_[column - i]);
      finishColumns(first, end);
    }
  }

private:
  static constexpr Reg carries{3}, firstSquare = X;

  void finishColumns(int first, int end) {
    std::vector<Reg> squares{r0, r1};
    out_("mul", a_[first / 2], a_[first / 2]);
    if (end - first > 2) {
      out_("movw", firstSquare, r0);
      out_("mul", a_[first / 2 + 1], a_[first / 2 + 1]);
      squares.insert(squares.begin(), {firstSquare, firstSquare + 1});
    }
    // Both chains' carries go into the next column, so either may take either. Each rotation hands
    // out one and takes in another, and the direction turns each time.
    const char *rotate = first % 8 == 0 ? "ror" : "rol";
    if (first != 0)
      out_(rotate, carries);
    for (int column = std::max(first, 1); column < end; ++column)
      out_(column == 1 ? "lsl" : "rol", sum_.cell(column));
    out_(rotate, carries);
    for (int column = first; column < end; ++column) {
      if (column == 0) {
        out_("std", displaced(Z, 0), firstSquare);
        continue;
      }
      out_(column == 1 ? "add" : "adc", sum_.cell(column), squares[column - first]);
      sum_.retire(column, column);
    }
    if (end < 2 * bytes_)
      out_(rotate, carries);
  }

  Assembly &out_;
  int bytes_;
  Columns sum_;
  std::vector<Reg> a_;
};

} // namespace

Pointers writeSchoolbookLeaf(Assembly &out, int bytes) {
  ProductScan(out, bytes, /*firstColumn=*/0, /*lowestOfA=*/0).write(/*firstStored=*/0);
  return {{std::nullopt, operandA, result}};
}

Pointers writeHighLeaf(Assembly &out, int bytes) {
  ProductScan(out, bytes, /*firstColumn=*/bytes - 2, /*lowestOfA=*/-1).write(bytes - 1);
  return {{std::nullopt, operandA + -1, result}};
}

Pointers writeSquareLeaf(Assembly &out, int bytes) {
  SquareScan(out, bytes).write();
  return {{std::nullopt, operandA, result}};
}

} // namespace atomc::target::avr
