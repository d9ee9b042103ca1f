#include "targets/isa/thumb/kernels/kernels.h"
#include "targets/isa/thumb/kernels/sparse.h"
#include "targets/isa/thumb/kernels/straight_line.h"

#include <algorithm>

namespace atomc::target::cortex_m {
namespace {

using Value = StraightLine::Value;
using Values = StraightLine::Values;

/// A sum in the making: for each column, the words that are still to be added up. `umaal` takes two
/// of them along with a product, and leaves one in this column and one in the next.
class ColumnSums {
public:
  explicit ColumnSums(StraightLine &code) : code(code) {}

  void add(unsigned column, Value word) { pending[column].push_back(word); }

  void addProduct(unsigned column, Value x, Value y) {
    Values addends;
    while (addends.size() < 2 && !isEmpty(column))
      addends.push_back(take(column));
    const auto [low, high] = code.multiplyAdd(x, y, addends);
    add(column, low);
    add(column + 1, high);
  }

  bool isEmpty(unsigned column) { return pending[column].empty(); }

  /// Adds up a column, once the lower ones are finished.
  Value finish(unsigned column) {
    while (pending[column].size() > 1) {
      const Value one = code.constant(1);
      addProduct(column, take(column), one);
    }
    return isEmpty(column) ? code.constant(0) : take(column);
  }

private:
  Value take(unsigned column) {
    const Value word = pending[column].back();
    pending[column].pop_back();
    return word;
  }

  StraightLine &code;
  std::map<unsigned, Values> pending;
};

class SparseKernel {
public:
  explicit SparseKernel(const SparseModulus &n) : n(n), limbs(n.limbs) {}

  void mul() {
    ColumnSums t(code);
    addStrips(t, code.argument(r2), false);
    reduce(t);
  }

  void sqr() {
    ColumnSums cross(code), t(code);
    addStrips(cross, a, true);
    Values loaded;
    for (unsigned i = 0; i < limbs; ++i) {
      if (i % 2 == 0)
        loaded = code.load(a, i, std::min(2U, limbs - i));
      const auto [low, high] = code.multiplyAdd(loaded[i % 2], loaded[i % 2], {});
      t.add(2 * i, low);
      t.add(2 * i + 1, high);
      for (const unsigned column : {2 * i, 2 * i + 1}) {
        if (!cross.isEmpty(column)) {
          const Value two = code.constant(2);
          t.addProduct(column, cross.finish(column), two);
        }
        t.add(column, t.finish(column));
      }
    }
    reduce(t);
  }

  void add() {
    const Values sum = combineOperands("adds", "adcs");
    subtractOnce(sum, code.compute("adc", {code.constant(0)}, {0U}));
  }

  void sub() {
    const Values difference = combineOperands("subs", "sbcs");
    store(addMasked(difference, code.compute("sbc", {difference.back(), difference.back()})));
  }

  void half() {
    const Values x = code.load(a, 0, limbs);
    Values sum = addMasked(x, code.compute("sbfx", {x[0]}, {0U, 1U}));
    for (unsigned i = limbs; i-- > 0;)
      sum[i] = code.compute("rrxs", {sum[i]});
    store(sum);
  }

  StraightLine code;

private:
  /// With as many carries, a limb of a, a column and the pointers, a strip fills the registers.
  static constexpr unsigned stripLimbs = 4;

  /// Adds a * b, or for a square the products of two different limbs.
  void addStrips(ColumnSums &t, Value b, bool squaring) {
    for (unsigned first = 0; first < limbs; first += stripLimbs) {
      const Values strip = code.load(b, first, std::min(stripLimbs, limbs - first));
      const auto addRow = [&](unsigned i, Value limb) {
        for (unsigned j = 0; j < strip.size() && (!squaring || first + j < i); ++j)
          t.addProduct(i + first + j, limb, strip[j]);
      };
      for (unsigned i = 1; squaring && i < strip.size(); ++i)
        addRow(first + i, strip[i]);
      for (unsigned i = squaring ? first + strip.size() : 0; i < limbs;)
        for (const Value limb : code.load(a, i, std::min(2U, limbs - i)))
          addRow(i++, limb);
    }
  }

  /// `umaal` leaves the flags alone, so the negative words have a sum of their own, which one chain
  /// of borrows takes away.
  void reduce(ColumnSums &t) {
    ColumnSums negative(code);
    Values quotient, high;
    bool borrowing = false;
    for (unsigned column = 0; column <= 2 * limbs; ++column) {
      for (const SignedWord &word : n.wordsIn(column)) {
        const Value q = quotient[column - word.position];
        ColumnSums &sum = word.negative ? negative : t;
        if (word.magnitude == 1 && sum.isEmpty(column))
          sum.add(column, q);
        else
          sum.addProduct(column, q, code.constant(word.magnitude));
      }
      Value value = t.finish(column);
      if (!negative.isEmpty(column)) {
        value = code.compute(borrowing ? "sbcs" : "subs", {value, negative.finish(column)});
        borrowing = true;
      } else if (borrowing) {
        value = code.compute("sbcs", {value}, {0U});
      }
      if (column < limbs && n.low != 1) {
        value = code.compute("mul", {value, code.constant(n.inverse)});
        negative.add(column + 1, code.multiplyAdd(value, code.constant(n.low), {}).second);
      }
      (column < limbs ? quotient : high).push_back(value);
    }
    const Value top = high.back();
    high.pop_back();
    subtractOnce(high, top);
  }

  /// Stores x mod n, where x is below 2n and has `top` as one more limb.
  void subtractOnce(Values x, Value top) {
    for (unsigned i = 0; i < limbs; ++i) {
      const std::uint32_t word = n.limb(i);
      const char *subtract = i == 0 ? "subs" : "sbcs";
      // Adding the complement with a carry is the same subtraction.
      if (const std::uint32_t complement = ~word + (i == 0); isImmediate(word))
        x[i] = code.compute(subtract, {x[i]}, {word});
      else if (isImmediate(complement))
        x[i] = code.compute(i == 0 ? "adds" : "adcs", {x[i]}, {complement});
      else
        x[i] = code.compute(subtract, {x[i], code.constant(word)});
    }
    store(addMasked(x, code.compute("sbc", {top}, {0U})));
  }

  /// x + (n & mask), with the carry in the flag.
  Values addMasked(Values x, Value mask) {
    for (unsigned i = 0; i < limbs; ++i) {
      const std::uint32_t word = n.limb(i);
      const char *add = i == 0 ? "adds" : "adcs";
      x[i] = word == 0 ? code.compute(add, {x[i]}, {0U})
                       : code.compute(add, {x[i], masked(word, mask)});
    }
    return x;
  }

  Value masked(std::uint32_t word, Value mask) {
    if (~word == 0)
      return mask;
    if (isImmediate(word))
      return code.compute("and", {mask}, {word});
    return isImmediate(~word) ? code.compute("bic", {mask}, {~word})
                              : code.compute("and", {mask, code.constant(word)});
  }

  Values combineOperands(const char *first, const char *others) {
    const Value b = code.argument(r2);
    Values x = code.load(a, 0, limbs <= 10 ? limbs : 4);
    for (unsigned i = 0; i < limbs;) {
      const unsigned count = std::min(i == 0 && limbs <= 8 ? 4U : 2U, limbs - i);
      if (i == x.size())
        std::ranges::copy(code.load(a, i, count), std::back_inserter(x));
      for (const Value limb : code.load(b, i, count)) {
        x[i] = code.compute(i == 0 ? first : others, {x[i], limb});
        ++i;
      }
    }
    return x;
  }

  void store(const Values &x) {
    for (unsigned i = 0; i < limbs; i += 2)
      code.store(result, i, {x.begin() + i, x.begin() + std::min(i + 2, limbs)});
  }

  const SparseModulus &n;
  const unsigned limbs;
  const Value result = code.argument(r0);
  const Value a = code.argument(r1);
};

} // namespace

void writeSparseKernel(Writer &out, Kernel kernel, const SparseModulus &n) {
  static const std::map<Kernel, std::pair<std::string_view, void (SparseKernel::*)()>> kernels{
      {Kernel::Mul, {mulContract, &SparseKernel::mul}},
      {Kernel::Sqr, {sqrContract, &SparseKernel::sqr}},
      {Kernel::Add, {"add(r, a, b, m): r = a + b mod n.", &SparseKernel::add}},
      {Kernel::Sub, {"sub(r, a, b, m): r = a - b mod n.", &SparseKernel::sub}},
      {Kernel::Half, {"half(r, a, m): r = a / 2 mod n.", &SparseKernel::half}}};
  const auto &[contract, build] = kernels.at(kernel);
  SparseKernel program(n);
  (program.*build)();
  out.kernel(kernelName(kernel), contract, Writer::Saves::All, [&] { program.code.write(out); });
}

} // namespace atomc::target::cortex_m
