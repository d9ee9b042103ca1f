#include "check/correct/algebra/logic.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace atomc::audit::exact {
namespace {

constexpr unsigned widestWord = 1 << 21;

std::optional<unsigned> exponentOf(const std::optional<mpz_class> &value) {
  if (!value || *value < 1 || mpz_popcount(value->get_mpz_t()) != 1)
    return std::nullopt;
  return bitLength(*value) - 1;
}

Dyadic plus(const Dyadic &a, int sign, const Dyadic &b) {
  const unsigned shift = std::max(a.shift, b.shift);
  return {a.numerator * twoTo(shift - a.shift) + b.numerator * (sign * twoTo(shift - b.shift)),
          shift};
}

[[noreturn]] void cannotRead(const Formula &formula) {
  throw GaveUp("the proof has no rule for '" + formula.head + "'");
}

} // namespace

// Terms

Polynomial Logic::atLeastZero(const Polynomial &value) {
  return translator_.digits().atLeastZero(value);
}

Polynomial Logic::integerOf(const Formula &formula, const Words &words) {
  Dyadic value = valueOf(formula, words);
  if (value.shift != 0)
    cannotRead(formula);
  return std::move(value.numerator);
}

/// A number below n is zero just if a unit times it is a multiple of n.
Polynomial Logic::isCongruent(const Dyadic &difference) {
  const Rewriting byN{Rewriting::Modulo::N};
  const auto residueOf = [&](const Dyadic &value) {
    return rewrite(equations_, value, byN)->numerator;
  };
  const Polynomial wanted = equations_.modulus ? residueOf(difference) : Polynomial();
  for (const auto &[number, isZero] : std::vector(zeroTests_)) {
    const Polynomial tested = equations_.modulus ? residueOf({number}) : Polynomial();
    if (wanted.isZero() || tested.isZero())
      continue;
    const mpz_class &own = tested.terms()[0].coefficient;
    const mpz_class &other = wanted.terms()[0].coefficient;
    const std::optional<mpz_class> n = constantOf(*equations_.modulus);
    const auto isUnit = [&](const mpz_class &factor) {
      return n ? gcd(factor, *n) == 1 : exponentOf(mpz_class(abs(factor))).has_value();
    };
    if (isUnit(own) && isUnit(other) && prover_.isMultipleOfN({tested * other - wanted * own}) &&
        prover_.isAtLeastZero(number) &&
        prover_.isAtLeastZero(*equations_.modulus - number - Polynomial(1)))
      return isZero;
  }
  throw GaveUp("no comparison with zero is shown to decide the congruence");
}

/// A formula with `some_inverse` says that there is such a number. So an assumption gives it a
/// name, and a claim needs an example.
Dyadic Logic::valueByDivisors(const Formula &formula, const Words &words) {
  const bool divides = formula.head == "quotient";
  const Dyadic number = valueOf(formula[divides ? 1 : 0], words);
  if (!equations_.modulus ||
      !prover_.isZero(integerOf(formula[divides ? 0 : 1], words) - *equations_.modulus))
    cannotRead(formula);
  if (divides) {
    const std::optional<Polynomial> cofactor = divisors_.cofactorOf(number.numerator, prover_);
    if (!cofactor || number.shift != 0)
      throw GaveUp("no proof was found that " + formula[1].text() + " divides the modulus");
    return {*cofactor};
  }
  if (formula.head == "gcd")
    return {divisors_.gcdOf(number)};
  if (formula.head == "coprime")
    return {divisors_.isUnit(number)};
  if (assumes_)
    return {divisors_.assumeInverse(number)};
  if (const std::optional<Dyadic> inverse = divisors_.findInverse(number))
    return *inverse;
  throw GaveUp("no call is shown to give the inverse of " + formula[0].text());
}

/// A condition is 1 or 0.
Dyadic Logic::valueOf(const Formula &formula, const Words &words) {
  const auto integer = [&](unsigned index) { return integerOf(formula[index], words); };
  if (formula.isNumber())
    return {Polynomial(formula.value)};
  if (const auto word = words.find(formula.head); formula.isName() && word != words.end())
    return {translator_.valueOf(word->second).polynomial};
  if (((formula.head == "+" || formula.head == "*") && !formula.isName()) || formula.is("-", 2)) {
    Dyadic result = valueOf(formula.operands.at(0), words);
    for (const Formula &operand : llvm::drop_begin(formula.operands)) {
      const Dyadic next = valueOf(operand, words);
      result = formula.head == "*" ? Dyadic{equations_.times(result.numerator, next.numerator),
                                            result.shift + next.shift}
                                   : plus(result, formula.head == "+" ? 1 : -1, next);
    }
    return result;
  }
  if (formula.operands.size() == 2 && formula[1].isNumber() && exponentOf(formula[1].value)) {
    const unsigned bits = bitLength(formula[1].value) - 1;
    if (formula.head == "over") {
      const Dyadic dividend = valueOf(formula[0], words);
      return {dividend.numerator, dividend.shift + bits};
    }
    if (formula.head == "mod" && formula[0].isName() && words.contains(formula[0].head))
      return {translator_.valueOf(field(words.at(formula[0].head), 0, bits)).polynomial};
    if (formula.head == "mod" && bits != 0)
      return {translator_.digits().remainderOf(integer(0), bits)};
  }
  if (formula.is("xor", 2)) {
    const Polynomial left = integer(0);
    return {translator_.digits().exclusiveOr(left, integer(1))};
  }
  if (formula.is("bits", 3) && formula[0].isName() && words.contains(formula[0].head) &&
      formula[1].isNumber() && formula[2].isNumber()) {
    const Word word = words.at(formula[0].head);
    if (formula[1].value >= 0 && formula[2].value > 0 &&
        formula[1].value + formula[2].value <= widestWord)
      return {translator_.valueOf(field(word, formula[1].value.get_ui(), formula[2].value.get_ui()))
                  .polynomial};
  }
  if (formula.is("ite", 3)) {
    const Polynomial otherwise = integer(2);
    const Polynomial change = integer(1) - otherwise;
    const Polynomial condition = integer(0);
    if (!equations_.rangeOf(condition).within({0, 1}))
      cannotRead(formula);
    return {otherwise + equations_.times(condition, change)};
  }
  if (formula.is("<", 2) || formula.is("<=", 2) || formula.is("=", 2)) {
    const Polynomial left = integer(0);
    const Polynomial difference = integer(1) - left;
    if (formula.head != "=")
      return {atLeastZero(difference - Polynomial(formula.head == "<" ? 1 : 0))};
    if (formula[1] != Formula{} || equations_.rangeOf(left).isSigned())
      cannotRead(formula);
    // A mask that a call has returned.
    if (const std::optional<unsigned> atom = Equations::atomOf(left);
        atom && equations_.isWhole(*atom) && equations_.sourceOf(*atom).value)
      if (const auto table =
              equations_.tabulate({equations_.sourceOf(*atom).value->numerator},
                                  [](auto values) { return values[0] == 0 ? 1 : 0; }))
        return {*table};
    return {
        zeroTests_.emplace_back(left, translator_.isZero({left, equations_.rangeOf(left)})).second};
  }
  if (formula.is("congruent_by", 3) && integer(2) == equations_.modulus) {
    const Dyadic left = valueOf(formula[0], words);
    return {isCongruent(plus(left, -1, valueOf(formula[1], words)))};
  }
  if (formula.is("gcd", 2) || formula.is("coprime", 2) || formula.is("some_inverse", 2) ||
      formula.is("quotient", 2))
    return valueByDivisors(formula, words);
  cannotRead(formula);
}

// Assumptions

void Logic::introduce(const Formula &formula, const Words &words,
                      const std::vector<std::string> &unknowns) {
  std::set<std::string> names;
  formula.collectNames(names);
  std::array<Values, sampleCount> runs;
  for (const auto &[name, word] : words) {
    const bool isNew = llvm::is_contained(unknowns, name);
    if (!isNew && !names.contains(name))
      continue;
    const Samples samples =
        isNew ? Samples{} : equations_.samplesOf(translator_.valueOf(word).polynomial);
    for (unsigned run = 0; run < sampleCount; ++run) {
      mpz_class &value = runs[run][name] =
          isNew ? translator_.randomBits(word.width()) : samples[run];
      if (isNew && word.term->detail != 0)
        value += word.term->detail - 1 - value % 2;
    }
  }
  for (Values &values : runs)
    meet(formula, values, {unknowns.begin(), unknowns.end()});
  for (const std::string &name : unknowns) {
    Samples samples;
    for (unsigned run = 0; run < sampleCount; ++run)
      samples[run] = runs[run].at(name);
    if (const Term &input = *words.at(name).term; !translator_.knows(input))
      translator_.introduce(input, samples);
  }
}

void Logic::sampleLike(Word input, Word word) {
  translator_.introduce(*input.term, equations_.samplesOf(translator_.valueOf(word).polynomial));
}

void Logic::assumeBelow(unsigned atom, const Polynomial &bound) {
  Interval &range = equations_.atoms[atom].range;
  range.high = std::clamp<mpz_class>(equations_.rangeOf(bound).high - 1, range.low, range.high);
  if (!bound.isConstant())
    equations_.sourceOf(atom).facts.push_back(bound - Polynomial::variable(atom) - Polynomial(1));
}

/// Reducing the dividend first keeps one quotient in place of all that came before. Its factors
/// stay, since a sum over a table would otherwise rewrite those of all its entries at each step.
void Logic::assumeRemainder(unsigned atom, const Polynomial &dividend, unsigned bits) {
  if (Digits &digits = translator_.digits(); digits.followsAny())
    return digits.defineWrapped(atom, dividend, bits);
  const Dyadic reduced =
      *rewrite(equations_, {dividend},
               {.modulo = Rewriting::Modulo::PowerOfTwo, .bits = bits, .keepsFactors = true});
  const Polynomial &near = reduced.shift == 0 ? reduced.numerator : dividend;
  const Interval range = equations_.rangeOf(near);
  const Polynomial remainder = Polynomial::variable(atom);
  if (const Interval quotients{range.low >> bits, range.high >> bits}; quotients.isSingle()) {
    equations_.sourceOf(atom).value = {near - Polynomial(quotients.low << bits)};
    equations_.atoms[atom].range =
        meet(equations_.atoms[atom].range, range - Interval::of(quotients.low << bits));
  } else {
    Samples samples = equations_.samplesOf(near);
    for (mpz_class &sample : samples)
      sample >>= bits;
    equations_.sourceOf(atom).value = {near - equations_.unknown(quotients, samples) * twoTo(bits)};
    equations_.sourceOf(atom).isRemainder = true;
    equations_.sources.back().facts = {remainder, Polynomial(twoTo(bits) - 1) - remainder};
  }
}

void Logic::assumeResidue(unsigned atom, const Dyadic &value, const Polynomial &modulus) {
  const Rewriting byN{Rewriting::Modulo::N};
  if (equations_.modulus && rewrite(equations_, {modulus}, byN)->numerator.isZero())
    equations_.sourceOf(atom).residue = rewrite(equations_, value, byN);
}

void Logic::assumeConjunct(const Formula &conjunct, const Subject &subject, const Words &words) {
  const Term &input = *words.at(subject.name).term;
  const std::optional<unsigned> whole =
      Equations::atomOf(translator_.valueOf(input.whole()).polynomial);
  const std::optional<unsigned> shift = exponentOf(subject.factor);
  if (!whole || !shift)
    return;
  const unsigned atom = *whole;
  const Formula &other = conjunct[1];
  if (conjunct[0].is("mod", 2)) {
    if (conjunct.is("=", 2) && conjunct[0][1].value == 2 && other == Formula{.value = 1}) {
      equations_.atoms[equations_.sliceAtom(equations_.atoms[atom].source, 0, 1)].range = {1, 1};
      equations_.atoms[atom].range.low |= 1;
    }
  } else if (conjunct.is("congruent_by", 3)) {
    const Dyadic value = valueOf(other, words);
    const Polynomial modulus = integerOf(conjunct[2], words);
    if (const auto bits = exponentOf(constantOf(modulus)); bits > 0U && value.shift + *shift == 0)
      return translator_.digits().define(atom, value.numerator, *bits);
    assumeResidue(atom, {value.numerator, value.shift + *shift}, modulus);
  } else if (conjunct.is("=", 2) && other.is("mod", 2) && *shift == 0) {
    const Polynomial modulus = integerOf(other[1], words);
    if (const std::optional<unsigned> bits = exponentOf(constantOf(modulus)); bits > 0U)
      return assumeRemainder(atom, integerOf(other[0], words), *bits);
    assumeBelow(atom, modulus);
    assumeResidue(atom, valueOf(other[0], words), modulus);
  } else if (conjunct.is("=", 2) || conjunct.head == "equal_by" || conjunct.is("short_of", 3)) {
    Polynomial value = integerOf(other, words);
    if (conjunct.head == "short_of")
      value =
          value - equations_.unknown(
                      {0, equations_.rangeOf(integerOf(conjunct[2], words)).high},
                      equations_.samplesOf(value - Polynomial::variable(atom) * subject.factor));
    const Interval range = equations_.rangeOf(value);
    equations_.sourceOf(atom).value = {value, *shift};
    if (conjunct.head == "short_of" && *shift == 0)
      translator_.digits().follow(atom);
    if (const Interval both =
            meet(equations_.atoms[atom].range, {range.low >> *shift, range.high >> *shift});
        !both.isEmpty())
      equations_.atoms[atom].range = both;
  } else if ((conjunct.is("<", 2) || conjunct.is("<=", 2)) && *shift == 0) {
    assumeBelow(atom, integerOf(other, words) + Polynomial(conjunct.head == "<=" ? 1 : 0));
  } else if (conjunct.is("coprime", 2) && integerOf(other, words) == equations_.modulus) {
    divisors_.assumeUnit(atom);
  } else if (conjunct.is("inverts", 3) && *shift == 0) {
    const Polynomial inverted = integerOf(other, words);
    const std::optional<unsigned> bits = exponentOf(constantOf(integerOf(conjunct[2], words)));
    const std::optional<unsigned> partner = Equations::atomOf(inverted);
    if (bits && partner && equations_.isWhole(*partner))
      equations_.inverses.push_back({atom, *partner, *bits});
    // It is the one number below 2^bits that the samples have.
    else if (const mpz_class sample = equations_.sampleOf(atom, 0);
             bits >= input.width && inverted.isConstant() && sample >= 0 &&
             sample < twoTo(input.width) &&
             mpz_divisible_2exp_p(mpz_class(sample * *constantOf(inverted) + 1).get_mpz_t(), *bits))
      equations_.atoms[atom].range = Interval::of(sample);
  }
}

void Logic::assume(const Formula &formula, const Words &words,
                   const std::vector<std::string> &unknowns) {
  const llvm::SaveAndRestore assuming(assumes_, true);
  introduce(formula, words, unknowns);
  for (const Formula &conjunct : formula.conjuncts()) {
    if (conjunct.is("<=", 2) && conjunct[0].isNumber() &&
        llvm::is_contained(unknowns, conjunct[1].head) && conjunct[1].isName())
      if (const std::optional<unsigned> atom = Equations::atomOf(integerOf(conjunct[1], words))) {
        Interval &range = equations_.atoms[*atom].range;
        range.low = std::clamp(conjunct[0].value, range.low, range.high);
      }
    const std::optional<Subject> subject = subjectOf(conjunct);
    if (!subject || !llvm::is_contained(unknowns, subject->name))
      continue;
    assumeConjunct(conjunct, *subject, words);
    if (subject->name == "n" && !equations_.modulus)
      setModulus(words.at("n"));
  }
}

void Logic::setModulus(Word word) {
  const Polynomial modulus = translator_.valueOf(word).polynomial;
  const std::optional<unsigned> atom = Equations::atomOf(modulus);
  if ((modulus.isConstant() || (atom && equations_.isWhole(*atom))) &&
      translator_.valueOf(field(word, 0, 1)).polynomial == Polynomial(1))
    equations_.modulus = modulus;
}

// Proofs

bool Logic::provesCongruent(const Dyadic &difference, const Polynomial &modulus) {
  if (const std::optional<unsigned> bits = exponentOf(constantOf(modulus)); bits > 0U)
    return difference.shift == 0 && prover_.isMultipleOfTwoTo(difference.numerator, *bits);
  return modulus == equations_.modulus && prover_.isMultipleOfN(difference);
}

bool Logic::provesEqualBy(const Formula &conjunct, const Words &words) {
  const Polynomial left = integerOf(conjunct[0], words);
  const Polynomial right = integerOf(conjunct[1], words);
  Interval range = equations_.rangeOf(left);
  if (const auto word = words.find(conjunct[0].head); conjunct[0].isName() && word != words.end())
    range = Interval::ofBits(word->second.width());
  std::vector<Polynomial> kept;
  for (const Formula &operand : llvm::drop_begin(conjunct.operands, 3))
    kept.push_back(integerOf(operand, words));
  // The only multiple of m that is closer to zero than m is zero.
  const mpz_class &modulus = conjunct[2].value;
  const Interval near{1 - modulus, modulus - 1};
  return modulus > 0 &&
         ((range - equations_.rangeOf(right)).within(near) ||
          prover_.isWithin(left - right, near, kept)) &&
         prover_.isMultipleOf(left - right, modulus);
}

bool Logic::proves(const Formula &conjunct, const Words &words) {
  const auto integer = [&](const Formula &formula) { return integerOf(formula, words); };
  const auto difference = [&](const Formula &a, const Formula &b) {
    const Dyadic left = valueOf(a, words);
    return plus(left, -1, valueOf(b, words));
  };
  if (conjunct.is("<", 2) || conjunct.is("<=", 2)) {
    const Polynomial left = integer(conjunct[0]);
    return prover_.isAtLeastZero(integer(conjunct[1]) - left -
                                 Polynomial(conjunct.head == "<" ? 1 : 0));
  }
  if (conjunct.head == "equal_by" && conjunct.operands.size() >= 3 && conjunct[2].isNumber())
    return provesEqualBy(conjunct, words);
  if (conjunct.is("short_of", 3) && conjunct[2].isNumber() && conjunct[2].value >= 0) {
    const Polynomial left = integer(conjunct[0]);
    const Polynomial shortfall = integer(conjunct[1]) - left;
    const Interval range{0, conjunct[2].value};
    return translator_.digits().followsAny() ? translator_.digits().isWithin(shortfall, range)
                                             : prover_.isWithin(shortfall, range, {});
  }
  if (conjunct.is("any_parity", 1))
    return true;
  if (conjunct.is("is_mask_of", 2) && conjunct[1].isNumber())
    return prover_.isZeroOr(integer(conjunct[0]), conjunct[1].value);
  if (conjunct.is("congruent_by", 3)) {
    const Polynomial modulus = integer(conjunct[2]);
    return provesCongruent(difference(conjunct[0], conjunct[1]), modulus);
  }
  if (conjunct.is("inverts", 3)) {
    const Polynomial modulus = integer(conjunct[2]);
    const Polynomial inverse = integer(conjunct[0]);
    // A number that was computed limb by limb is a much shorter factor once it is rewritten.
    Dyadic inverted{integer(conjunct[1])};
    if (inverted.numerator.terms().size() > 1)
      inverted = *rewrite(equations_, inverted);
    return provesCongruent(plus({inverse * inverted.numerator, inverted.shift}, 1, {Polynomial(1)}),
                           modulus);
  }
  if (!conjunct.is("=", 2))
    return false;
  for (const unsigned side : {0, 1})
    if (const Formula &remainder = conjunct[side]; remainder.is("mod", 2)) {
      const Formula &other = conjunct[1 - side];
      if (remainder[0].isName() && other.isNumber() &&
          integer(remainder) == Polynomial(other.value))
        return true;
      const Polynomial modulus = integer(remainder[1]);
      const Polynomial value = translator_.digits().unwrapped(integer(other));
      // A copy of n is odd.
      if (modulus == Polynomial(2) && value == Polynomial(1) && equations_.modulus &&
          rewrite(equations_, {integer(remainder[0]) - *equations_.modulus})->numerator.isZero())
        return true;
      return provesCongruent(plus({value}, -1, valueOf(remainder[0], words)), modulus) &&
             prover_.isAtLeastZero(value) && prover_.isAtLeastZero(modulus - value - Polynomial(1));
    }
  return prover_.isZero(difference(conjunct[0], conjunct[1]).numerator);
}

std::optional<Formula> Logic::unproved(const Formula &formula, const Words &words,
                                       const std::vector<std::string> &outputs) {
  std::vector<Polynomial> hints;
  for (const std::string &name : outputs) {
    const Value value = translator_.valueOf(words.at(name));
    hints.insert(hints.end(), {value.polynomial - Polynomial(value.range.low),
                               Polynomial(value.range.high) - value.polynomial});
  }
  prover_.hints = std::move(hints);
  // A congruence tells a quotient's digits from other words, so it goes first.
  std::vector<Formula> conjuncts = formula.conjuncts();
  std::ranges::rotate(conjuncts, std::ranges::find(conjuncts, "congruent_by", &Formula::head));
  for (const Formula &conjunct : conjuncts)
    if (!proves(conjunct, words))
      return conjunct;
  return std::nullopt;
}

} // namespace atomc::audit::exact
