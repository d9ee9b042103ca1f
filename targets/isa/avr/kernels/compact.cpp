#include "targets/isa/avr/kernels/compact.h"

namespace atomc::target::avr {
namespace {

// Column k sums a[i] * b[k - i] and q[i] * n[k - i]. Its walks start at `a` and Y going up, and
// below `b` and `n` going down. The first three stay where the arguments came.
constexpr Reg a = argument2, b = argument3, n = argument4, q = Y;
/// The products in the column, and those left in a walk: pairs only for long numbers.
constexpr Reg terms = argument1, termsLeft{16};
constexpr Reg up{14}, down{12}, lowProduct{10};
constexpr Reg compactZero{9};

class CompactWriter {
public:
  CompactWriter(Assembly &out, unsigned bytes, bool withSquare)
      : out_(out), bytes_(bytes), words_(bytes / compactWordBytes), withSquare_(withSquare),
        wide_(words_ > 255) {
    // 256 products and a carry fit five bytes. Long numbers have no pair left for a whole product.
    sum_ = wide_ ? registers(Reg{2}, 6) : registers(Reg{4}, 5);
    if (!wide_ && words_ > 128)
      sum_.push_back(termsLeft + 1);
  }

  Function writeProduct(const Function &reduceOnce);

private:
  void addWordProduct();
  void addTo(std::size_t position, const std::vector<Reg> &value);
  Function writeWalk();
  Function writeColumn(const Function &walk);
  void squareColumn(const Function &walk);
  void chooseQuotientWord(const Function &walk);
  void shiftSum();
  void setTermsLeft();

  Assembly &out_;
  int bytes_;
  unsigned words_;
  bool withSquare_;
  bool wide_;
  std::vector<Reg> sum_;
};

void CompactWriter::addTo(std::size_t position, const std::vector<Reg> &value) {
  for (std::size_t i = 0; position + i < sum_.size(); ++i)
    out_(i == 0 ? "add" : "adc", sum_[position + i], i < value.size() ? value[i] : compactZero);
}

void CompactWriter::addWordProduct() {
  const Reg highProduct{2};
  out_("mul", up, down);
  out_("movw", lowProduct, r0);
  out_("mul", up + 1, down + 1);
  if (wide_)
    addTo(0, {lowProduct, lowProduct + 1, r0, r1});
  else
    out_("movw", highProduct, r0);
  for (const int i : {0, 1}) {
    out_("mul", up + i, down + (1 - i));
    if (wide_) {
      addTo(1, {r0, r1});
    } else {
      out_("add", lowProduct + 1, r0);
      out_("adc", highProduct, r1);
      out_("adc", highProduct + 1, compactZero);
    }
  }
  if (!wide_)
    addTo(0, {lowProduct, lowProduct + 1, highProduct, highProduct + 1});
}

Function CompactWriter::writeWalk() {
  out_.begin("walk", "Adds r16 products to the sum, of words from X up and from Z down.");
  const auto countDown = [&] {
    if (wide_)
      out_.addToPair(termsLeft, -1);
    else
      out_("subi", termsLeft, 1);
  };
  countDown();
  out_.unless("cs", [&] {
    const Label next = out_.label();
    out_("ld", up, postIncrement(X));
    out_("ld", up + 1, postIncrement(X));
    out_("ld", down + 1, preDecrement(Z));
    out_("ld", down, preDecrement(Z));
    addWordProduct();
    countDown();
    out_.branchBack("cc", next);
  });
  return out_.end();
}

void CompactWriter::setTermsLeft() {
  out_(wide_ ? "movw" : "mov", termsLeft, terms);
}

/// Walks up to the middle of the column, which leaves the middle term of an odd one.
void CompactWriter::squareColumn(const Function &walk) {
  out_.comment("A square: halve the sum, add each product of two words once, and double it.");
  for (std::size_t i = sum_.size(); i-- > 0;)
    out_(i + 1 == sum_.size() ? "lsr" : "ror", sum_[i]);
  out_("rol", r0);
  out_("push", r0);
  if (wide_)
    out_("lsr", termsLeft + 1);
  out_(wide_ ? "ror" : "lsr", termsLeft);
  out_.call(walk);
  out_("pop", r0);
  out_("lsr", r0);
  for (const Reg reg : sum_)
    out_("rol", reg);
  out_("mov", termsLeft, terms);
  out_("andi", termsLeft, 1);
  if (wide_)
    out_("clr", termsLeft + 1);
}

Function CompactWriter::writeColumn(const Function &walk) {
  out_.begin("column", "Adds a column of a * b to the sum, and points X and Z at that of q * n.");
  out_("movw", X, a);
  out_("movw", Z, b);
  setTermsLeft();
  if (withSquare_)
    out_.unless("tc", [&] { squareColumn(walk); });
  out_.call(walk);
  out_("movw", X, q);
  out_("movw", Z, n);
  setTermsLeft();
  return out_.end();
}

/// X is at the word's place in q, and Z one word into n.
void CompactWriter::chooseQuotientWord(const Function &walk) {
  out_.comment("The next word of q clears the low word of the sum.");
  out_.addToPair(Z, bytes_ - 2);
  out_("ld", down, at(Z));
  out_("ldd", down + 1, displaced(Z, 1));
  out_.addToPair(Z, 2 - bytes_);
  out_("mul", sum_[0], down);
  out_("movw", up, r0);
  out_("mul", sum_[0], down + 1);
  out_("add", up + 1, r0);
  out_("mul", sum_[1], down);
  out_("add", up + 1, r0);
  out_("st", postIncrement(X), up);
  out_("st", postIncrement(X), up + 1);
  out_.addToPair(X, -2);
  out_("ldi", termsLeft, 1);
  if (wide_)
    out_("clr", termsLeft + 1);
  out_.call(walk);
}

void CompactWriter::shiftSum() {
  out_("movw", sum_[0], sum_[2]);
  for (std::size_t i = 2; i < sum_.size(); ++i)
    out_("mov", sum_[i], i + 2 < sum_.size() ? sum_[i + 2] : compactZero);
}

Function CompactWriter::writeProduct(const Function &reduceOnce) {
  const Function walk = writeWalk();
  const Function column = writeColumn(walk);

  out_.begin("product", "r = a * b / R mod n, a column at a time. The T flag is set for a square.");
  out_.push(calleeSaved());
  out_.growStack(bytes_, q);
  out_.addToPair(q, 1);
  out_.push({argument1, argument1 + 1});
  for (const Reg reg : {compactZero, terms, terms + 1})
    out_("clr", reg);
  for (const Reg reg : sum_)
    out_("clr", reg);

  out_.comment("The low columns grow, and each gives a word of q.");
  const Label lowColumn = out_.label();
  out_.addToPair(terms, 1);
  out_.addToPair(b, 2);
  out_.addToPair(n, 2);
  out_.call(column);
  if (wide_)
    out_.addToPair(termsLeft, -1);
  else
    out_("dec", termsLeft);
  out_.call(walk);
  chooseQuotientWord(walk);
  shiftSum();
  out_("cpi", terms, words_ % 256);
  if (wide_) {
    out_("ldi", termsLeft, words_ / 256);
    out_("cpc", terms + 1, termsLeft);
  }
  out_.branchBack("ne", lowColumn);

  out_.comment("The high columns shrink, and each replaces the word of q that is done with.");
  const Label highColumn = out_.label();
  out_.addToPair(terms, -1);
  out_.addToPair(a, 2);
  out_.addToPair(q, 2);
  out_.call(column);
  out_.call(walk);
  out_.addToPair(q, -2);
  out_("st", postIncrement(q), sum_[0]);
  out_("st", postIncrement(q), sum_[1]);
  shiftSum();
  out_("sbiw", terms, 0);
  out_.branchBack("ne", highColumn);

  out_.pop({argument1, argument1 + 1});
  out_("movw", X, q);
  out_.addToPair(X, -bytes_);
  out_.addToPair(n, -bytes_);
  out_("mov", LinearKernels::carried, sum_[0]);
  out_("neg", LinearKernels::carried);
  out_.call(reduceOnce);
  out_.growStack(-bytes_, Y);
  out_.pop(calleeSaved());
  return out_.end();
}

} // namespace

Function writeCompactProduct(Assembly &out, LinearKernels &linear, unsigned bytes,
                             bool withSquare) {
  return CompactWriter(out, bytes, withSquare).writeProduct(linear.reduceOnce());
}

} // namespace atomc::target::avr
