#include "targets/isa/binary_plan.h"

#include "support/number.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>

namespace atomc::target {
namespace {

BinaryStep sumOf(WordPlace to, const std::vector<WordPlace> &places) {
  BinaryStep step{.to = to};
  step.terms.reserve(places.size());
  for (const WordPlace place : places)
    step.terms.push_back({place});
  return step;
}

void groupByPlace(std::vector<ShiftedWord> &terms) {
  std::ranges::sort(terms, {},
                    [](const ShiftedWord &term) { return std::pair(term.from.index, term.shift); });
}

} // namespace

BinaryPolynomial::BinaryPolynomial(const mpz_class &coefficients)
    : degree(bitLength(coefficients) - 1) {
  for (unsigned i = 0; i < degree; ++i)
    if (mpz_tstbit(coefficients.get_mpz_t(), i))
      lowTerms.push_back(i);
}

/// With g the sum of the shifts down by m - k for each low term x^k, the part above x^m is
/// (1 + g) q. Some power of g is zero, so 1 / (1 + g) = (1 + g)(1 + g^2)(1 + g^4)..., and squaring
/// g doubles its distances. A high middle term thus costs a few more passes, and nothing else.
std::vector<std::vector<unsigned>> BinaryPolynomial::quotientPasses() const {
  std::vector<std::vector<unsigned>> passes;
  for (unsigned scale = 1;; scale *= 2) {
    std::vector<unsigned> shifts;
    for (const unsigned term : lowTerms)
      if ((degree - term) * scale < degree - 1)
        shifts.push_back((degree - term) * scale);
    if (shifts.empty())
      return passes;
    passes.push_back(std::move(shifts));
  }
}

BinaryPlan::BinaryPlan(const mpz_class &polynomial, unsigned wordBits, unsigned limbs,
                       unsigned mostBlockWords)
    : polynomial(polynomial), wordBits(wordBits), limbs(limbs),
      words(llvm::divideCeil(this->polynomial.degree, wordBits)),
      blocks(llvm::divideCeil(words, mostBlockWords)), blockWords(llvm::divideCeil(words, blocks)),
      leafA{}, leafB(leafA + blockWords), leafProduct(leafB + blockWords),
      product(leafProduct + 2 * blockWords), copyOfA(product + 2 * blocks * blockWords),
      copyOfB(copyOfA + words), scratchWords(copyOfB.index + words) {}

/// Adds what one word of `number << shift` is made of, where the number has `count` words.
void BinaryPlan::addShifted(std::vector<ShiftedWord> &terms, WordPlace number, unsigned count,
                            unsigned word, int shift) const {
  const int width = static_cast<int>(wordBits);
  for (unsigned i = 0; i < count; ++i)
    if (const int distance = shift + (static_cast<int>(i) - static_cast<int>(word)) * width;
        std::abs(distance) < width)
      terms.push_back({number + i, distance});
}

std::vector<BinaryStep> BinaryPlan::reduction() const {
  const unsigned degree = polynomial.degree;
  const WordPlace quotient = copyOfA;
  const unsigned productWords = llvm::divideCeil(2 * degree - 1, wordBits);
  const unsigned quotientWords = llvm::divideCeil(degree - 1, wordBits);
  std::vector<BinaryStep> steps;
  for (unsigned i = 0; i < quotientWords; ++i) {
    steps.push_back({.to = quotient + i});
    addShifted(steps.back().terms, product, productWords, i, -static_cast<int>(degree));
  }
  for (const std::vector<unsigned> &shifts : polynomial.quotientPasses())
    for (unsigned i = 0; i < quotientWords; ++i) {
      BinaryStep step = sumOf(quotient + i, {quotient + i});
      for (const unsigned shift : shifts)
        addShifted(step.terms, quotient, quotientWords, i, -static_cast<int>(shift));
      groupByPlace(step.terms);
      if (step.terms.size() > 1)
        steps.push_back(std::move(step));
    }
  for (unsigned i = 0; i < limbs; ++i) {
    BinaryStep &step = steps.emplace_back(BinaryStep{.to = {WordPlace::Result, i}});
    if (i >= words)
      continue;
    step.terms.push_back({product + i});
    for (const unsigned term : polynomial.lowTerms)
      addShifted(step.terms, quotient, quotientWords, i, static_cast<int>(term));
    groupByPlace(step.terms);
    if (i == degree / wordBits)
      step.mask = (std::uint64_t{1} << degree % wordBits) - 1;
  }
  return steps;
}

std::vector<BinaryStep> BinaryPlan::squaring() const {
  std::vector<BinaryStep> steps = reduction();
  for (unsigned i = 0; i < words; ++i)
    steps.insert(steps.begin() + i, {BinaryStep::Square, product + 2 * i, {{{WordPlace::A, i}}}});
  return steps;
}

/// Multiplies the sums of the blocks i and j, or block i alone if they are the same.
void BinaryPlan::addLeaf(std::vector<BinaryStep> &steps, unsigned i, unsigned j) const {
  for (const auto &[from, to] : {std::pair(copyOfA, leafA), std::pair(copyOfB, leafB)})
    for (unsigned word = 0; word < blockWords; ++word) {
      BinaryStep &step = steps.emplace_back(BinaryStep{.to = to + word});
      for (const unsigned block : i == j ? std::vector{i} : std::vector{i, j})
        if (block * blockWords + word < words)
          step.terms.push_back({from + (block * blockWords + word)});
    }
  steps.push_back({BinaryStep::Leaf});
}

/// Karatsuba's identity on every pair of blocks, as Weimerskirch and Paar arrange it. The product
/// of the blocks i belongs in `blocks` columns from i on, so the low half is a running sum of those
/// products, and the high half is what that still lacks.
std::vector<BinaryStep> BinaryPlan::multiplication() const {
  std::vector<BinaryStep> steps;
  for (const auto &[from, to] :
       {std::pair(WordPlace::A, copyOfA), std::pair(WordPlace::B, copyOfB)})
    for (unsigned i = 0; i < words; ++i)
      steps.push_back(sumOf(to + i, {{from, i}}));

  const auto column = [&](unsigned block) { return product + block * blockWords; };
  for (unsigned i = 0; i < blocks; ++i) {
    addLeaf(steps, i, i);
    for (unsigned word = 0; word < blockWords; ++word) {
      const WordPlace here = column(i) + word, low = leafProduct + word;
      steps.push_back(i == 0 ? sumOf(here, {low}) : sumOf(here, {here, low}));
      steps.push_back(sumOf(here + blockWords, {here, low + blockWords}));
    }
  }
  for (unsigned i = blocks; i-- > 0;)
    for (unsigned word = 0; word < blockWords; ++word)
      steps.push_back(sumOf(column(blocks + i) + word, {column(blocks) + word, column(i) + word}));

  for (unsigned i = 0; i < blocks; ++i)
    for (unsigned j = i + 1; j < blocks; ++j) {
      addLeaf(steps, i, j);
      for (unsigned word = 0; word < 2 * blockWords; ++word)
        steps.push_back(sumOf(column(i + j) + word, {column(i + j) + word, leafProduct + word}));
    }
  std::ranges::move(reduction(), std::back_inserter(steps));
  return steps;
}

} // namespace atomc::target
