#include "check/correct/algebra/bit_logic.h"

#include "support/deadline.h"
#include "support/number.h"

#include <llvm/ADT/STLExtras.h>

namespace atomc::audit::exact {
namespace {

constexpr unsigned widestNumber = 1 << 21;
/// The time for a product grows with the square of this.
constexpr unsigned widestFactor = 1 << 13;

/// The k of a number 2^k - `less`.
std::optional<unsigned> logarithmOf(const Formula &formula, unsigned less = 0) {
  const mpz_class power = formula.value + less;
  if (!formula.isNumber() || power < 1 || mpz_popcount(power.get_mpz_t()) != 1)
    return std::nullopt;
  return bitLength(power) - 1;
}

/// The word that a name is, or some bits of one.
std::optional<Word> wordOf(const Formula &formula, const Words &words) {
  if (const auto word = words.find(formula.head); formula.isName() && word != words.end())
    return word->second;
  const auto isCount = [](const Formula &count) {
    return count.isNumber() && count.value >= 0 && count.value <= widestNumber;
  };
  if (formula.is("bits", 3) && isCount(formula[1]) && isCount(formula[2]))
    if (const std::optional<Word> word = wordOf(formula[0], words))
      return field(*word, formula[1].value.get_ui(), formula[2].value.get_ui());
  return std::nullopt;
}

[[noreturn]] void cannotReadBits(const Formula &formula) {
  throw GaveUp("the proof by bits has no rule for '" + formula.head + "'");
}

} // namespace

/// Without carries.
BitLogic::Number BitLogic::sumOf(Number a, const Number &b) {
  a.resize(std::max(a.size(), b.size()));
  for (const auto &[index, bit] : llvm::enumerate(b))
    a[index] = forms_.sum(a[index], bit);
  return a;
}

/// The schoolbook product, and then long division.
BitLogic::Number BitLogic::productOf(const Number &a, const Number &b,
                                     const mpz_class &polynomial) {
  const unsigned degree = bitLength(polynomial) - 1;
  Number product;
  for (unsigned index = 0; index < a.size() + b.size(); ++index)
    product.push_back(forms_.column(a, b, index));
  for (; product.size() > degree; product.pop_back())
    for (unsigned term = 0; term < degree; ++term)
      if (Bit &bit = product[product.size() - 1 - degree + term];
          mpz_tstbit(polynomial.get_mpz_t(), term))
        bit = forms_.sum(bit, product.back());
  return product;
}

/// All that it knows of an inverse is its width, and that equal numbers have the same.
BitLogic::Number BitLogic::inverseOf(const Number &value, const mpz_class &polynomial) {
  for (const auto &[inverse, inverted, modulus] : inverses_)
    if (modulus == polynomial && forms_.vanish(sumOf(value, inverted)))
      return inverse;
  Number inverse(bitLength(polynomial) - 1);
  for (Bit &bit : inverse)
    bit = forms_.variable();
  inverses_.emplace_back(inverse, value, polynomial);
  return inverse;
}

/// Modulo 2^width, where a difference may be negative.
BitLogic::Number BitLogic::remainderOf(const Formula &formula, unsigned width, const Words &words) {
  if (!formula.is("-", 2)) {
    Number value = valueOf(formula, words);
    value.resize(width);
    return value;
  }
  Number difference = remainderOf(formula[0], width, words);
  const Number taken = remainderOf(formula[1], width, words);
  Bit borrow = BitForms::zero;
  for (const auto &[bit, other] : llvm::zip(difference, taken)) {
    const Bit differ = forms_.sum(bit, other);
    bit = forms_.sum(differ, borrow);
    // The last borrow occurs only in a factor, where one variable names it.
    const Bit agree = forms_.sum(differ, BitForms::one);
    borrow = forms_.sum(other, forms_.product(agree, forms_.sum(other, borrow)));
  }
  return difference;
}

std::optional<BitLogic::Number> BitLogic::violationsOf(const Formula &formula, const Words &words) {
  if (formula.is("=", 2)) {
    Number left = valueOf(formula[0], words);
    return sumOf(std::move(left), valueOf(formula[1], words));
  }
  const bool isMask = formula.is("is_mask_of", 2);
  const std::optional<unsigned> width =
      isMask || formula.is("<", 2) ? logarithmOf(formula[1], isMask ? 1 : 0) : std::nullopt;
  if (!width)
    return std::nullopt;
  Number bits = valueOf(formula[0], words);
  bits.resize(std::max<std::size_t>(bits.size(), *width));
  for (unsigned index = *width; index-- > 0;)
    bits[index] = isMask ? forms_.sum(bits[index], bits[0]) : BitForms::zero;
  return bits;
}

BitLogic::Bit BitLogic::conditionOf(const Formula &formula, const Words &words) {
  const Number value = valueOf(formula, words);
  if (value.size() > 1)
    cannotReadBits(formula);
  return value.empty() ? BitForms::zero : value[0];
}

BitLogic::Number BitLogic::valueOf(const Formula &formula, const Words &words) {
  Number value;
  if (formula.isNumber() && formula.value >= 0) {
    for (unsigned index = 0; index < bitLength(formula.value); ++index)
      value.push_back(mpz_tstbit(formula.value.get_mpz_t(), index));
    return value;
  }
  if (const std::optional<Word> word = wordOf(formula, words))
    return bits_.bitsOf(*word);
  if (formula.head == "xor" && !formula.isName()) {
    for (const Formula &operand : formula.operands)
      value = sumOf(std::move(value), valueOf(operand, words));
    return value;
  }
  if (formula.is("binary_product", 3) && formula[2].isNumber() && formula[2].value > 1) {
    const Number a = valueOf(formula[0], words), b = valueOf(formula[1], words);
    if (std::max(a.size(), b.size()) <= widestFactor)
      return productOf(a, b, formula[2].value);
  }
  if (formula.is("binary_inverse", 2) && formula[1].isNumber() && formula[1].value > 1)
    return inverseOf(valueOf(formula[0], words), formula[1].value);
  if (const auto width = formula.is("mod", 2) ? logarithmOf(formula[1]) : std::nullopt)
    return remainderOf(formula[0], *width, words);
  if (formula.is("ite", 3)) {
    const Bit condition = conditionOf(formula[0], words);
    const Number otherwise = valueOf(formula[2], words);
    for (const Bit change : sumOf(valueOf(formula[1], words), otherwise))
      value.push_back(forms_.product(condition, change));
    return sumOf(std::move(value), otherwise);
  }
  if (const std::optional<Number> violations = violationsOf(formula, words))
    return {forms_.noneOf(*violations)};
  cannotReadBits(formula);
}

void BitLogic::assume(const Formula &formula, const Words &words,
                      const std::vector<std::string> & /*unknowns*/) {
  for (const Formula &conjunct : formula.conjuncts()) {
    const bool isEquation = conjunct.is("=", 2);
    const std::optional<unsigned> free = isEquation            ? 0
                                         : conjunct.is("<", 2) ? logarithmOf(conjunct[1])
                                                               : std::nullopt;
    const std::optional<Word> word = free ? wordOf(conjunct[0], words) : std::nullopt;
    if (!free || !word)
      continue;
    Number value = isEquation ? valueOf(conjunct[1], words) : Number();
    value.resize(word->width());
    for (unsigned index = *free; index < value.size(); ++index)
      bits_.define(*word, index, value[index]);
  }
}

std::optional<Formula> BitLogic::unproved(const Formula &formula, const Words &words) {
  for (const Formula &conjunct : formula.conjuncts()) {
    const std::optional<Number> violations = violationsOf(conjunct, words);
    if (!violations || !forms_.vanish(*violations))
      return conjunct;
  }
  return std::nullopt;
}

} // namespace atomc::audit::exact
