// Kernels for one modulus, unrolled and in registers.
//
// Montgomery's reduction of t takes either of two forms, whichever has the fewer words that are not
// zero. One adds q * n, and then takes n away if it can. The other adds q * (R - n) and takes q * R
// away, which comes to t - q * n, and then adds n if it must.
#include "targets/isa/thumb/kernels/allocation.h"
#include "targets/isa/thumb/kernels/column_sum.h"
#include "targets/isa/thumb/kernels/kernels.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace atomc::target::cortex_m {
namespace {

using Value = StraightLine::Value;
using Values = StraightLine::Values;

std::uint32_t wordOf(const mpz_class &number, unsigned index) {
  return static_cast<std::uint32_t>(mpz_class(number >> 32 * index).get_ui());
}

/// What the quotient multiplies.
struct ReductionForm {
  ReductionForm(const mpz_class &n, unsigned limbs, bool subtracts) : subtracts(subtracts) {
    mpz_class number = subtracts ? (mpz_class(1) << 32 * limbs) - n : n;
    low = wordOf(number, 0);
    const mpz_class radix = mpz_class(1) << 32;
    mpz_class negated = -number;
    mpz_invert(negated.get_mpz_t(), negated.get_mpz_t(), radix.get_mpz_t());
    inverse = wordOf(negated, 0);
    if (inverse == 1)
      ++number;
    for (unsigned position = 1; position <= limbs; ++position)
      if (wordOf(number, position) != 0)
        words.emplace_back(position, wordOf(number, position));
  }

  std::size_t weight() const { return words.size() + (inverse == 1 ? 0 : 2); }

  bool subtracts;
  /// Its lowest word, and -1 over that. If it is all ones it counts as -1: a column is then its own
  /// limb of the quotient, and clearing it carries nothing.
  std::uint32_t low = 0, inverse = 0;
  /// The others that are not zero, each after its position.
  std::vector<std::pair<unsigned, std::uint32_t>> words;
};

/// Choices that change only the speed. A strip is a few factors that stay in registers while the
/// others pass by, and a width of 0 goes column by column.
struct ProductPlan {
  unsigned strip = 4, reductionStrip = 4;
  /// Whether a strip of the reduction takes the whole quotient before the next strip starts.
  unsigned longStrips = 0;
  /// The eighths of the product that come before the reduction starts.
  unsigned lead = 8;
  /// As in ColumnSum.
  unsigned closesEarly = 1;
  /// The columns in which the flag may carry: 0 for all, 1 for the upper half, and 2 for none.
  unsigned flaglessHalves = 1;
};

class BuiltInKernel {
public:
  BuiltInKernel(const mpz_class &n, unsigned limbs) : n(n), limbs(limbs) {}

  void mul(const ReductionForm &form, const ProductPlan &plan) {
    ColumnSum t(code, 2 * limbs + 1);
    t.postponesBelow = plan.strip;
    for (const auto &[strip, i, j] : pairsIn(plan.strip))
      t.planProduct(i + j, limbOf(a, i, strip), limbOf(b, j, strip));
    reduce(t, form, plan);
  }

  void sqr(const ReductionForm &form, const ProductPlan &plan) {
    ColumnSum cross(code, 2 * limbs), t(code, 2 * limbs + 1);
    cross.postponesBelow = limbs;
    t.postponesBelow = 2 * limbs;
    for (const auto &[strip, i, j] : pairsIn(plan.strip))
      if (j < i)
        cross.planProduct(i + j, limbOf(a, i, strip), limbOf(a, j, strip));
    for (unsigned column = 0; column < 2 * limbs - 1; ++column) {
      if (const unsigned i = column / 2; column % 2 == 0) {
        const ColumnSum::Factor limb = limbOf(a, i, plan.strip == 0 ? 0 : i / plan.strip);
        t.planProduct(column, limb, limb);
      }
      if (column != 0)
        t.planProduct(
            column, [&cross, column] { return cross.finish(column); },
            [this] { return code.constant(2); });
    }
    cross.writeProducts(8);
    reduce(t, form, plan);
  }

  void add() {
    const Values sum = combineOperands("adds", "adcs");
    subtractOnce(sum, hasSpareBit() ? std::nullopt : std::optional(carryAsWord()));
  }

  void sub() { addIfNegative(combineOperands("subs", "sbcs")); }

  void half() {
    Values x;
    for (unsigned i = 0; i < limbs; ++i)
      x.push_back(code.load(a, i));
    x = addMasked(x, code.compute("sbfx", {x[0]}, {0U, 1U}));
    for (unsigned i = limbs; i-- > 0;)
      x[i] = code.compute("rrxs", {x[i]});
    store(x);
  }

  StraightLine code;

private:
  bool hasSpareBit() const { return wordOf(n, limbs - 1) >> 31 == 0; }

  /// Each pair of limbs after the number of its strip, in the order of their products.
  std::vector<std::tuple<unsigned, unsigned, unsigned>> pairsIn(unsigned width) const {
    std::vector<std::tuple<unsigned, unsigned, unsigned>> pairs;
    const unsigned step = width == 0 ? limbs : width;
    for (unsigned first = 0; first < limbs; first += step)
      for (unsigned i = 0; i < limbs; ++i)
        for (unsigned j = first; j < std::min(first + step, limbs); ++j)
          pairs.emplace_back(first / step, i, j);
    if (width == 0)
      std::ranges::sort(pairs, {}, [](const auto &pair) {
        return std::pair(std::get<1>(pair) + std::get<2>(pair), std::get<1>(pair));
      });
    return pairs;
  }

  /// Each strip loads its limbs anew, which is cheaper than to keep them on the stack.
  ColumnSum::Factor limbOf(Value pointer, unsigned index, unsigned strip) {
    return [this, pointer, index, strip] {
      const auto [entry, isNew] = loaded.try_emplace({pointer.number, index, strip});
      if (isNew)
        entry->second = code.load(pointer, index);
      return entry->second;
    };
  }

  void planMultiples(ColumnSum &t, const ReductionForm &form, const ProductPlan &plan) const {
    const unsigned width = plan.reductionStrip;
    std::map<std::tuple<unsigned, unsigned, unsigned, unsigned>, std::uint32_t> ordered;
    for (unsigned k = 0; k < limbs; ++k)
      for (unsigned count = form.inverse == 1 ? 0 : 1; const auto &[position, word] : form.words) {
        ordered[{width == 0        ? k + position
                 : plan.longStrips ? 0
                                   : k / width,
                 width == 0 ? 0 : count / width, k, position}] = word;
        count += word == 1 ? 0 : 1;
      }
    for (const auto &[key, word] : ordered)
      t.planMultiple(std::get<2>(key) + std::get<3>(key), std::get<2>(key), word);
  }

  /// One word for a column. Once the flag carries, it does so through all further columns.
  Value addUp(ColumnSum &t, unsigned column, bool mayCarry) {
    const Values words = t.fold(column, mayCarry ? 2 : 1);
    if (words.size() == 2)
      return code.compute(std::exchange(carries, true) ? "adcs" : "adds", words);
    return carries ? code.compute("adcs", words, {0U}) : words[0];
  }

  /// The same for a column from which nothing can carry.
  Value addUpLast(ColumnSum &t, unsigned column) {
    Values words = t.fold(column, ~0U);
    Value sum = words.pop_back_val();
    for (const Value word : words)
      sum = code.compute(std::exchange(carries, false) ? "adc" : "add", {sum, word});
    return std::exchange(carries, false) ? code.compute("adc", {sum}, {0U}) : sum;
  }

  /// Finds a limb of the quotient, and clears the column with it.
  Value clear(ColumnSum &t, unsigned column, const ReductionForm &form, bool mayCarry) {
    if (form.inverse == 1)
      return addUp(t, column, mayCarry);
    const Values words = mayCarry ? Values{addUp(t, column, true)} : t.fold(column, 2);
    const Value sum = words.size() == 2 ? code.compute("add", words) : words[0];
    const Value q = code.compute("mul", {sum, code.constant(form.inverse)});
    const auto [low, high] = code.multiplyAdd(q, code.constant(form.low), words);
    code.noteZero(low);
    t.add(column + 1, high);
    return q;
  }

  /// As t is below n * R, t + q * n is below 2n * R. And t + q * (R - n) is below R^2, but too
  /// narrowly for the proof to see, so its last carry is kept.
  void reduce(ColumnSum &t, const ReductionForm &form, const ProductPlan &plan) {
    const unsigned last = 2 * limbs - (!form.subtracts && hasSpareBit() ? 1 : 0);
    // A flag that carries nothing can borrow on the way.
    const bool borrowsEarly = form.subtracts && plan.flaglessHalves == 2;
    const auto lessQuotient = [&](Value word, unsigned i) {
      return code.compute(i == 0 ? "subs" : "sbcs", {word, t.finish(i)});
    };
    t.closesEarly = plan.closesEarly != 0;
    t.close = [&](unsigned column) {
      const bool mayCarry = column >= plan.flaglessHalves * limbs;
      if (column < limbs)
        return clear(t, column, form, mayCarry);
      const Value word = column == last ? addUpLast(t, column) : addUp(t, column, mayCarry);
      return borrowsEarly && column != last ? lessQuotient(word, column - limbs) : word;
    };
    planMultiples(t, form, plan);
    t.writeProducts(plan.lead);
    t.writeMultiples();
    const Value top = t.finish(last);

    Values high;
    for (unsigned i = 0; i < limbs; ++i)
      high.push_back(form.subtracts && !borrowsEarly ? lessQuotient(t.finish(limbs + i), i)
                                                     : t.finish(limbs + i));
    if (form.subtracts)
      addIfNegative(high, top);
    else
      subtractOnce(high, last == 2 * limbs ? std::optional(top) : std::nullopt);
  }

  Value carryAsWord() { return code.compute("adc", {code.constant(0)}, {0U}); }

  /// Stores x mod n, where x is below 2n and may have `top` as one more limb.
  void subtractOnce(Values x, std::optional<Value> top) {
    for (unsigned i = 0; i < limbs; ++i) {
      const std::uint32_t word = wordOf(n, i);
      const char *subtract = i == 0 ? "subs" : "sbcs";
      // Adding the complement with a carry is the same subtraction.
      if (const std::uint32_t complement = ~word + (i == 0); isImmediate(word))
        x[i] = code.compute(subtract, {x[i]}, {word});
      else if (isImmediate(complement))
        x[i] = code.compute(i == 0 ? "adds" : "adcs", {x[i]}, {complement});
      else
        x[i] = code.compute(subtract, {x[i], code.constant(word)});
    }
    addIfNegative(x, top);
  }

  /// Stores x mod n, for a difference whose last borrow is still to be taken from `top`.
  void addIfNegative(const Values &x, std::optional<Value> top = std::nullopt) {
    store(addMasked(x, top ? code.compute("sbc", {*top}, {0U})
                           : code.compute("sbc", {x.back(), x.back()})));
  }

  /// x + (n & mask), with the carry in the flag.
  Values addMasked(Values x, Value mask) {
    for (unsigned i = 0; i < limbs; ++i) {
      const std::uint32_t word = wordOf(n, i);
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
    Values x;
    for (unsigned i = 0; i < limbs; ++i) {
      const Value limb = code.load(a, i);
      x.push_back(code.compute(i == 0 ? first : others, {limb, code.load(b, i)}));
    }
    return x;
  }

  void store(const Values &x) {
    for (unsigned i = 0; i < limbs; ++i)
      code.store(result, i, x[i]);
  }

  const mpz_class &n;
  const unsigned limbs;
  const Value result = code.argument(r0), a = code.argument(r1), b = code.argument(r2);
  std::map<std::tuple<unsigned, unsigned, unsigned>, Value> loaded;
  /// Whether the flag holds a carry into the next column.
  bool carries = false;
};

/// Tries the other values of each choice in turn, and keeps what gains. Those that depend on
/// others come twice.
Allocation quickestProduct(const mpz_class &n, unsigned limbs, bool squares,
                           const ReductionForm &form) {
  const auto allocate = [&](const ProductPlan &plan) {
    BuiltInKernel kernel(n, limbs);
    squares ? kernel.sqr(form, plan) : kernel.mul(form, plan);
    return Allocation(kernel.code);
  };
  const std::pair<unsigned ProductPlan::*, std::vector<unsigned>> choices[] = {
      {&ProductPlan::strip, {3, squares ? 4U : 5U}},
      {&ProductPlan::lead, {0, 6}},
      {&ProductPlan::flaglessHalves, {0, 2}},
      {&ProductPlan::closesEarly, {0}},
      {&ProductPlan::longStrips, {1}},
      {&ProductPlan::reductionStrip, {0, 3}},
      {&ProductPlan::lead, {0, 4, 8}},
      {&ProductPlan::strip, {3, squares ? 0U : 4U}},
      {&ProductPlan::flaglessHalves, {1, 2}}};
  ProductPlan plan{.strip = squares ? 0U : 4U};
  Allocation best = allocate(plan);
  for (const auto &[member, values] : choices)
    for (const unsigned value : values) {
      ProductPlan other = plan;
      if (std::exchange(other.*member, value) == value)
        continue;
      if (Allocation trial = allocate(other); trial.cycles() < best.cycles()) {
        best = std::move(trial);
        plan = other;
      }
    }
  return best;
}

} // namespace

void writeBuiltInKernel(Writer &out, Kernel kernel, const mpz_class &n) {
  std::vector<Allocation> candidates;
  if (kernel == Kernel::Mul || kernel == Kernel::Sqr) {
    const ReductionForm forms[] = {{n, out.limbs, false}, {n, out.limbs, true}};
    for (const ReductionForm &form : forms)
      if (form.weight() <= std::min(forms[0].weight(), forms[1].weight()) + 1)
        candidates.push_back(quickestProduct(n, out.limbs, kernel == Kernel::Sqr, form));
  } else {
    BuiltInKernel program(n, out.limbs);
    kernel == Kernel::Add ? program.add() : kernel == Kernel::Sub ? program.sub() : program.half();
    // Each register costs a push and a pop.
    for (unsigned registers = 6; registers <= Allocation::mostRegisters; ++registers)
      candidates.emplace_back(program.code, registers);
  }
  static const std::map<Kernel, std::string_view> contracts{
      {Kernel::Mul, mulContract},
      {Kernel::Sqr, sqrContract},
      {Kernel::Add, "add(r, a, b, m): r = a + b mod n."},
      {Kernel::Sub, "sub(r, a, b, m): r = a - b mod n."},
      {Kernel::Half, "half(r, a, m): r = a / 2 mod n."}};
  std::ranges::min_element(candidates, {}, &Allocation::cycles)
      ->write(out, kernelName(kernel), contracts.at(kernel));
}

} // namespace atomc::target::cortex_m
