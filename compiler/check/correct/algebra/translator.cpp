#include "check/correct/algebra/translator.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

namespace atomc::audit::exact {
namespace {

/// A longer polynomial gets a name, and so does a factor that is longer than the second.
constexpr std::size_t longestUnnamed = 10;
constexpr std::size_t longestFactor = 3;
constexpr unsigned mostOrs = 1 << 12;

mpz_class allOnes(unsigned width) {
  return twoTo(width) - 1;
}

bool isLinear(const Polynomial &polynomial) {
  return llvm::all_of(polynomial.terms(), [](const Polynomial::Term &term) {
    return term.monomial.empty() || (term.monomial.size() == 1 && term.monomial[0].exponent == 1);
  });
}

mpz_class lengthOf(const Interval &range) {
  return range.high - range.low;
}

mpz_class applyLogic(Term::Op op, const mpz_class &a, const mpz_class &b) {
  return op == Term::Op::And ? mpz_class(a & b) : op == Term::Op::Or ? mpz_class(a | b) : a ^ b;
}

/// Words whose or is this one, each with its lowest position in it.
std::vector<std::pair<Word, unsigned>> oredInto(Word word) {
  std::vector<std::pair<Word, unsigned>> leaves;
  std::vector<std::pair<Word, unsigned>> waiting{{word, 0}};
  for (unsigned steps = 0; !waiting.empty(); ++steps) {
    auto [next, at] = waiting.back();
    waiting.pop_back();
    if (is(next, Term::Op::Concat))
      for (const Part &part : next.term->operands)
        waiting.emplace_back(part.word, std::exchange(at, at + part.width));
    else if (is(next, Term::Op::Or) && steps < mostOrs)
      for (const Part &operand : next.term->operands)
        waiting.emplace_back(field(operand.word, next.from(), next.width()), at);
    else
      leaves.emplace_back(next, at);
  }
  // An operand that was cut into pieces has a tighter range as a whole.
  std::ranges::sort(leaves, {}, [](const auto &leaf) {
    return std::pair(leaf.first.term ? leaf.first.term->id : 0, leaf.second);
  });
  std::vector<std::pair<Word, unsigned>> joined;
  for (const auto &[leaf, at] : leaves) {
    auto *last = joined.empty() ? nullptr : &joined.back();
    if (last && leaf.term && last->first.term == leaf.term &&
        last->second + last->first.width() == at)
      last->first = concat({{last->first, last->first.width()}, {leaf, leaf.width()}});
    else
      joined.emplace_back(leaf, at);
  }
  return joined;
}

} // namespace

Value Translator::withRange(const Polynomial &polynomial, const Interval &range) const {
  return {polynomial, meet(range, equations_.rangeOf(polynomial))};
}

Value Translator::opaque(unsigned width, const Samples &samples) {
  const Interval range = Interval::ofBits(width);
  return {equations_.unknown(range, samples), range};
}

void Translator::introduce(const Term &input, const Samples &samples) {
  const Value value = opaque(input.width, samples);
  numbers_[&input] = {.exact = value, .exactAtom = value.polynomial};
  if (input.op != Term::Op::Input || input.detail == 0)
    return;
  // Its parity is known, and it is no less than its lowest bit.
  const unsigned source = equations_.sources.size() - 1, parity = input.detail - 1;
  equations_.atoms[equations_.sliceAtom(source, 0, 1)].range = Interval::of(parity);
  equations_.atoms[equations_.sources[source].atoms[0]].range.low = parity;
}

Value Translator::valueOf(Word word) {
  std::vector<const Term *> cone;
  llvm::DenseSet<const Term *> seen;
  const auto reach = [&](Word next) {
    if (next.term && !knows(*next.term) && seen.insert(next.term).second)
      cone.push_back(next.term);
  };
  reach(word);
  for (std::size_t next = 0; next < cone.size(); ++next)
    for (const Part &operand : cone[next]->operands)
      reach(operand.word);
  std::ranges::sort(cone, {}, &Term::id);
  for (const Term *term : cone)
    translate(*term);
  return sliceOf(word);
}

/// Some bits of any integer, in two's complement. Above some bit k it has at most two values, so
/// every higher bit follows from one. Less the lower of those, it is natural, and `atom` names
/// that.
Value Translator::bitsOf(const Value &value, std::optional<Polynomial> &atom, unsigned from,
                         unsigned width) {
  const auto &[low, high] = value.range;
  const Interval bounds = Interval::ofBits(width);
  if (const mpz_class above = low >> width; from == 0 && above == (high >> width)) {
    const mpz_class base = above << width;
    const Value rest{value.polynomial - Polynomial(base), value.range - Interval::of(base)};
    if (rest.polynomial.terms().size() <= longestUnnamed)
      return rest;
  }
  const auto exactly = [&](llvm::ArrayRef<mpz_class> values) -> mpz_class {
    return values[0] >> from & bounds.high;
  };
  if (const auto table = equations_.tabulate({value.polynomial}, exactly);
      table && isLinear(*table))
    return withRange(*table, bounds);

  unsigned k = std::max(bitLength(lengthOf(value.range)), 1U) - 1;
  while ((high >> k) - (low >> k) > 1)
    ++k;
  const mpz_class base = low >> k;
  const mpz_class offset = base == 0 ? 0 : mpz_class(base << k);
  if (!atom)
    atom =
        equations_.named(value.polynomial - Polynomial(offset), value.range - Interval::of(offset));
  if (base == 0)
    return withRange(equations_.slice(*atom, from, width), bounds);
  const Polynomial lower =
      from < k ? equations_.slice(*atom, from, std::min(width, k - from)) : Polynomial();
  const auto upperBits = [&](int bit) -> mpz_class {
    return (base + bit) << k >> from & bounds.high;
  };
  const mpz_class step = upperBits(1) - upperBits(0);
  return withRange(lower + Polynomial(upperBits(0)) +
                       (step == 0 ? Polynomial() : equations_.slice(*atom, k, 1) * step),
                   bounds);
}

/// The reduced form of a sum, divided by 2^width. Its range is shorter than that, so the quotient
/// has at most two values, which its lowest bit tells apart.
Polynomial Translator::floorOf(Number &sum, unsigned width) {
  const Value &near = sum.reduced->near;
  const mpz_class least = near.range.low >> width;
  const Polynomial bit = bitsOf(near, sum.reducedAtom, width, 1).polynomial;
  return Polynomial(least) + (mpz_even_p(least.get_mpz_t()) ? bit : Polynomial(1) - bit);
}

Value Translator::sliceOf(Word word) {
  if (!word.term)
    return {Polynomial(word.bits), Interval::of(word.bits)};
  const Term &term = *word.term;
  const unsigned from = word.from();
  const unsigned width = word.width();
  if (term.op == Term::Op::Concat) {
    std::vector<Polynomial::Term> terms;
    Interval range;
    unsigned at = 0;
    for (const Part &part : term.operands) {
      const Value value = sliceOf(part.word);
      llvm::append_range(terms, (value.polynomial * twoTo(at)).terms());
      range = range + value.range * Interval::of(twoTo(at));
      at += part.width;
    }
    return {Polynomial(std::move(terms)), range};
  }
  if (term.op == Term::Op::Not) {
    const Value value = sliceOf(field(term.operand(0), from, width));
    return {Polynomial(allOnes(width)) - value.polynomial,
            Interval::of(allOnes(width)) - value.range};
  }
  if (term.op == Term::Op::Copies) {
    const Value bit = sliceOf(term.operand(0));
    return {bit.polynomial * allOnes(width), bit.range * Interval::of(allOnes(width))};
  }
  Number &number = numbers_.at(&term);
  const Interval bounds = Interval::ofBits(width);
  // An input's range may have been narrowed since.
  if (term.op == Term::Op::Input) {
    const std::optional<Polynomial> digit = digits_.sliceOf(*number.exactAtom, from, width);
    return withRange(digit ? *digit : equations_.slice(*number.exactAtom, from, width), bounds);
  }
  if (number.high && from == term.operand(0).width() && from + width == term.width)
    return *number.high;
  if (number.high && from == 0 && width == term.operand(0).width())
    return sliceOf(term.operand(0).term->operand(0));
  if (number.reduced && from + width <= term.detail)
    return bitsOf(number.reduced->near, number.reducedAtom, from, width);
  if (number.reduced && from == term.detail)
    return withRange(number.reduced->excess + floorOf(number, from), bounds);
  return bitsOf(number.exact, number.exactAtom, from, width);
}

Translator::Signed Translator::signedOf(Word word, unsigned width) {
  const Value exact = sliceOf(word);
  std::vector<Polynomial::Term> near, excess;
  for (const auto &[monomial, coefficient] : exact.polynomial.terms()) {
    near.push_back({monomial, leastResidue(coefficient, width)});
    excess.push_back({monomial, (coefficient - near.back().coefficient) >> width});
  }
  Signed best{{Polynomial(std::move(near))}, Polynomial(std::move(excess))};
  best.near.range = equations_.rangeOf(best.near.polynomial);
  if (best.excess.isConstant())
    best.near.range =
        meet(best.near.range, exact.range - Interval::of(*constantOf(best.excess) << width));
  if (lengthOf(exact.range) < lengthOf(best.near.range))
    best = {exact};

  // The sum that the word was cut from knows its range better than the atoms of its bits do.
  const bool inverted = is(word, Term::Op::Not);
  const Word plain = inverted ? field(word.term->operand(0), word.from(), word.width()) : word;
  if (!is(plain, Term::Op::Add) || plain.bits != width || plain.term->detail != width)
    return best;
  Number &sum = numbers_.at(plain.term);
  if (!sum.reduced || sum.reduced->near.polynomial.terms().size() > longestUnnamed ||
      lengthOf(sum.reduced->near.range) >= lengthOf(best.near.range))
    return best;
  const Value &inner = sum.reduced->near;
  if (!inverted)
    return {inner, Polynomial() - floorOf(sum, width)};
  return {{Polynomial(-1) - inner.polynomial, Interval::of(-1) - inner.range},
          Polynomial(1) + floorOf(sum, width)};
}

Translator::Number Translator::sumOf(const Term &term) {
  Number number;
  Signed reduced;
  for (const Part &operand : term.operands) {
    const Value value = sliceOf(operand.word);
    number.exact = {number.exact.polynomial + value.polynomial, number.exact.range + value.range};
  }
  number.exact = withRange(number.exact.polynomial, number.exact.range);
  if (number.exact.range.high <= allOnes(term.detail))
    return number;
  // Two whole limbs have no narrower form, and most sums are of those.
  const auto isLimb = [&](const Part &operand) {
    return operand.width == term.detail && Equations::atomOf(sliceOf(operand.word).polynomial) &&
           lengthOf(sliceOf(operand.word).range) == allOnes(term.detail);
  };
  if (llvm::count_if(term.operands, isLimb) == 2)
    return number;
  for (const Part &operand : term.operands) {
    const Signed part = signedOf(operand.word, term.detail);
    reduced = {
        {reduced.near.polynomial + part.near.polynomial, reduced.near.range + part.near.range},
        reduced.excess + part.excess};
  }
  reduced.near = withRange(reduced.near.polynomial, reduced.near.range);
  if (lengthOf(reduced.near.range) < allOnes(term.detail) &&
      lengthOf(reduced.near.range) < lengthOf(number.exact.range))
    number.reduced = reduced;
  else if (lengthOf(number.exact.range) < allOnes(term.detail))
    number.reduced = {number.exact};
  return number;
}

Value Translator::productOf(const Value &a, const Value &b) {
  const auto factorOf = [&](const Value &value) {
    const bool simple =
        isLinear(value.polynomial) && value.polynomial.terms().size() <= longestFactor;
    return simple ? value.polynomial : equations_.named(value.polynomial, value.range);
  };
  const Polynomial left = factorOf(a);
  return withRange(equations_.times(left, factorOf(b)), a.range * b.range);
}

/// For (x c mod 2^w) / c, the low w bits are x again. A reduction that knows this takes only the
/// high ones, and they are then the product less x, divided by 2^w.
std::optional<Value> Translator::highAbove(const Term &product, const Value &value) {
  const Word digit = product.operand(0);
  const unsigned width = digit.width();
  if (product.operand(1).term || !is(digit, Term::Op::Multiply) || digit.from() != 0)
    return std::nullopt;
  const Word x = digit.term->operand(0);
  const Word factor = digit.term->operand(1);
  if (factor.term || x.width() > width ||
      ((factor.bits * product.operand(1).bits) & machine::lowBits(width)) != 1)
    return std::nullopt;
  const Polynomial difference = value.polynomial - sliceOf(x).polynomial;
  Samples samples = equations_.samplesOf(difference);
  for (mpz_class &sample : samples)
    sample >>= width;
  const Interval range{value.range.low >> width, value.range.high >> width};
  const Polynomial high = equations_.unknown(range, samples);
  equations_.sources.back().value = {difference, width};
  return Value{high, range};
}

/// The bit that every bit of a word is, if there is one. Where only a bound on a carry makes it so,
/// that is proved.
std::optional<Polynomial> Translator::bitOfMask(Word word, const Value &value, unsigned width) {
  const mpz_class ones = allOnes(width);
  if (width == 1)
    return value.polynomial;
  const auto [known, isNew] = masks_.try_emplace({word.term, word.bits});
  std::optional<Polynomial> &bit = known->second;
  if (!isNew)
    return bit;
  Samples samples = equations_.samplesOf(value.polynomial);
  for (mpz_class &sample : samples) {
    if (sample != 0 && sample != ones)
      return bit;
    sample /= ones;
  }
  // It is a natural number below 2^width, so if `ones` divides it, it is 0 or that.
  bit = value.polynomial.dividedBy(Polynomial(ones), false);
  if (bit || !prover_.isZeroOr(value.polynomial, ones))
    return bit;
  bit = equations_.unknown({0, 1}, samples);
  const Polynomial difference = value.polynomial - *bit * ones;
  equations_.sources.back().facts = {difference, Polynomial() - difference};
  return bit;
}

Translator::Number Translator::logicOf(const Term &term) {
  const std::array values{sliceOf(term.operand(0)), sliceOf(term.operand(1))};
  const Interval bounds = Interval::ofBits(term.width);
  const auto function = [&](llvm::ArrayRef<mpz_class> operands) {
    return applyLogic(term.op, operands[0], operands[1]);
  };
  if (const auto table =
          equations_.tabulate({values[0].polynomial, values[1].polynomial}, function))
    return {withRange(*table, bounds)};
  // Where one of the two is always zero, as in a selection by a mask and its opposite.
  if (values[0].polynomial.terms().size() * values[1].polynomial.terms().size() <=
          longestUnnamed * longestUnnamed &&
      equations_.times(values[0].polynomial, values[1].polynomial).isZero())
    return {withRange(term.op == Term::Op::And ? Polynomial()
                                               : values[0].polynomial + values[1].polynomial,
                      {0, std::max(values[0].range.high, values[1].range.high)})};
  for (const unsigned index : {0, 1}) {
    const std::optional<Polynomial> bit = bitOfMask(term.operand(index), values[index], term.width);
    if (!bit)
      continue;
    const Value &other = values[1 - index];
    const Value both = productOf({*bit, {0, 1}}, other);
    if (term.op == Term::Op::And)
      return {both};
    const Value result = withRange(other.polynomial + *bit * bounds.high -
                                       both.polynomial * (term.op == Term::Op::Or ? 1 : 2),
                                   bounds);
    // The intervals of a limb that may be complemented lose its range, unless it has a name.
    if (term.op == Term::Op::Xor && Equations::atomOf(other.polynomial))
      return {{equations_.named(result.polynomial, result.range), result.range}};
    return {result};
  }

  Samples samples = equations_.samplesOf(values[0].polynomial);
  const Samples others = equations_.samplesOf(values[1].polynomial);
  for (unsigned run = 0; run < sampleCount; ++run)
    samples[run] = function({samples[run], others[run]});
  return {opaque(term.width, samples)};
}

/// A natural number that is zero just when the word is: the sum of all that was or-ed into it.
Value Translator::sumBehind(Word word) {
  std::vector<Polynomial::Term> terms;
  Interval range;
  for (const auto &[addend, at] : oredInto(word)) {
    const Value value = valueOf(addend);
    llvm::append_range(terms, (value.polynomial * twoTo(at)).terms());
    range = range + value.range * Interval::of(twoTo(at));
  }
  return withRange(Polynomial(std::move(terms)), range);
}

/// Words that add up to a multiple of 2^width carry unless all are zero. Montgomery's reduction may
/// find its carry so.
Polynomial Translator::isZeroWord(Word word) {
  const Value sum = sumBehind(word);
  const unsigned width = word.width();
  const auto isMultiple = [&](const mpz_class &value) { return value % twoTo(width) == 0; };
  if ((sum.range.high >> width) != 1 ||
      !llvm::all_of(equations_.samplesOf(sum.polynomial), isMultiple) ||
      !prover_.isMultipleOfTwoTo(sum.polynomial, width))
    return isZero(sum);
  const Polynomial whole = equations_.named(sum.polynomial, sum.range);
  if (const std::optional<unsigned> low = Equations::atomOf(equations_.slice(whole, 0, width)))
    equations_.atoms[*low].range = {};
  return Polynomial(1) - equations_.slice(whole, width, 1);
}

Polynomial Translator::isZero(const Value &value) {
  return Polynomial(1) -
         equations_.atLeastZero(value.polynomial - Polynomial(1), value.range - Interval::of(1));
}

void Translator::translate(const Term &term) {
  switch (term.op) {
  case Term::Op::Concat:
  case Term::Op::Not:
  case Term::Op::Copies:
    numbers_[&term];
    return;
  case Term::Op::Add:
    numbers_[&term] = sumOf(term);
    return;
  case Term::Op::Multiply: {
    const Value left = sliceOf(term.operand(0));
    Number number{productOf(left, sliceOf(term.operand(1)))};
    number.high = highAbove(term, number.exact);
    numbers_[&term] = number;
    return;
  }
  case Term::Op::And:
  case Term::Op::Or:
  case Term::Op::Xor:
    numbers_[&term] = logicOf(term);
    return;
  case Term::Op::IsZero:
    numbers_[&term] = {withRange(isZeroWord(term.operand(0)), {0, 1})};
    return;
  case Term::Op::Input:
  case Term::Op::Address:
  case Term::Op::Function:
    break;
  }
  Samples samples;
  for (mpz_class &sample : samples)
    sample = randomBits(term.width);
  introduce(term, samples);
}

} // namespace atomc::audit::exact
