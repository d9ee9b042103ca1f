#include "check/correct/algebra/equations.h"

#include "algebra/integers.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

namespace atomc::audit::exact {
namespace {

/// The most bits that a truth table is made for.
constexpr unsigned tableBits = 6;
/// With more segments, Z3 is slow to see that a number is zero just if they all are.
constexpr unsigned mostSegmentsCompared = 16;

mpz_class bitsOf(const mpz_class &value, unsigned from, unsigned width) {
  mpz_class bits = value >> from;
  mpz_fdiv_r_2exp(bits.get_mpz_t(), bits.get_mpz_t(), width);
  return bits;
}

mpz_class valueAt(const Polynomial &polynomial, const std::vector<unsigned> &bits,
                  unsigned assignment) {
  mpz_class sum;
  for (const Polynomial::Term &term : polynomial.terms())
    if (llvm::all_of(term.monomial, [&](Polynomial::Power power) {
          return assignment >> (llvm::find(bits, power.variable) - bits.begin()) & 1;
        }))
      sum += term.coefficient;
  return sum;
}

} // namespace

mpz_class leastResidue(const mpz_class &value, unsigned bits) {
  const mpz_class residue = bitsOf(value, 0, bits);
  return residue > twoTo(bits - 1) ? mpz_class(residue - twoTo(bits)) : residue;
}

Polynomial Equations::unknown(const Interval &range, Samples samples) {
  const unsigned atom = atoms.size();
  atoms.push_back({static_cast<unsigned>(sources.size()), 0, range.length(), range});
  sources.push_back({.atoms = {atom}, .samples = std::move(samples)});
  return Polynomial::variable(atom);
}

Polynomial Equations::named(const Polynomial &value, const Interval &range) {
  assert(!range.isSigned());
  if (const std::optional<unsigned> atom = atomOf(value); value.isConstant() || atom)
    return value;
  Polynomial name = unknown(range, samplesOf(value));
  sources.back().value = {value};
  return name;
}

unsigned Equations::sliceAtom(unsigned number, unsigned from, unsigned width) {
  Source &source = sources[number];
  for (const unsigned atom : source.atoms)
    if (atoms[atom].from == from && atoms[atom].width == width)
      return atom;
  const Atom &whole = atoms[source.atoms[0]];
  assert(!whole.range.isSigned() && width != 0 && from + width <= whole.width);
  for (const unsigned cut : {0U, from, from + width, whole.width})
    if (const auto *at = std::ranges::lower_bound(source.cuts, cut);
        at == source.cuts.end() || *at != cut)
      source.cuts.insert(source.cuts.begin() + (at - source.cuts.begin()), cut);
  // While the bits above a slice stay the same, it grows with the whole.
  const auto &[low, high] = whole.range;
  const bool ordered = (low >> (from + width)) == (high >> (from + width));
  atoms.push_back({number, from, width,
                   ordered ? Interval{bitsOf(low, from, width), bitsOf(high, from, width)}
                           : Interval::ofBits(width)});
  return source.atoms.emplace_back(atoms.size() - 1);
}

Polynomial Equations::slice(const Polynomial &whole, unsigned from, unsigned width) {
  if (const std::optional<mpz_class> constant = constantOf(whole))
    return Polynomial(bitsOf(*constant, from, width));
  const Atom &atom = atoms[atomOf(whole).value()];
  if (atom.range.isSingle())
    return Polynomial(bitsOf(atom.range.low, from, width));
  if (from >= atom.range.length())
    return {};
  if (from == 0 && width >= atom.range.length())
    return whole;
  return simplified(Polynomial::variable(
      sliceAtom(atom.source, atom.from + from, std::min(width, atom.width - from))));
}

llvm::SmallVector<unsigned, 4> Equations::segmentsOf(unsigned source) {
  llvm::SmallVector<unsigned, 4> segments;
  const auto &cuts = sources[source].cuts;
  for (std::size_t index = 1; index < cuts.size(); ++index)
    segments.push_back(sliceAtom(source, cuts[index - 1], cuts[index] - cuts[index - 1]));
  return segments;
}

Polynomial Equations::atLeastZero(const Polynomial &value, const Interval &range) {
  if (range.low >= 0 || range.high < 0)
    return Polynomial(range.low >= 0 ? 1 : 0);
  if (const auto table = tabulate({value}, [](auto values) { return values[0] >= 0 ? 1 : 0; }))
    return *table;
  const Polynomial one(1);
  const auto factsOf = [&](const Polynomial &bit, const Polynomial &number, const Interval &in) {
    return std::vector{number - (one - bit) * in.low, bit * (in.high + 1) - one - number};
  };
  // A number is positive just if the sum of its segments is, which the code may have tested.
  if (const std::optional<unsigned> whole = atomOf(value + one);
      whole && isWhole(*whole) && sourceOf(*whole).cuts.size() > mostSegmentsCompared) {
    Polynomial sum(-1);
    for (const unsigned segment : segmentsOf(atoms[*whole].source))
      sum = sum + Polynomial::variable(segment);
    for (const Source &source : sources)
      if (Polynomial bit = Polynomial::variable(source.atoms[0]);
          !source.facts.empty() && isBit(source.atoms[0]) &&
          source.facts == factsOf(bit, sum, rangeOf(sum)))
        return bit;
  }
  Samples samples = samplesOf(value);
  for (mpz_class &sample : samples)
    sample = sample >= 0 ? 1 : 0;
  Polynomial bit = unknown({0, 1}, samples);
  sources.back().facts = factsOf(bit, value, range);
  return bit;
}

std::optional<unsigned> Equations::atomOf(const Polynomial &polynomial) {
  if (polynomial.terms().size() != 1)
    return std::nullopt;
  const auto &[monomial, coefficient] = polynomial.terms()[0];
  if (coefficient != 1 || monomial.size() != 1 || monomial[0].exponent != 1)
    return std::nullopt;
  return unsigned{monomial[0].variable};
}

Polynomial Equations::simplified(const Polynomial &polynomial) const {
  std::vector<Polynomial::Term> terms;
  for (const auto &[monomial, coefficient] : polynomial.terms()) {
    Polynomial::Term &term = terms.emplace_back(Polynomial::Term{{}, coefficient});
    for (const Polynomial::Power power : monomial)
      if (atoms[power.variable].range.isSingle())
        term.coefficient *= rangeOf(Monomial{power}).low;
      else
        term.monomial.push_back({power.variable, isBit(power.variable) ? 1U : power.exponent});
  }
  return Polynomial(std::move(terms));
}

Interval Equations::rangeOf(const Monomial &monomial) const {
  if (monomial.size() == 1 && monomial[0].exponent == 1)
    return atoms[monomial[0].variable].range;
  Interval range = Interval::of(1);
  for (const Polynomial::Power power : monomial)
    for (unsigned count = 0; count < power.exponent; ++count)
      range = range * atoms[power.variable].range;
  return range;
}

Interval Equations::rangeOf(const Polynomial &polynomial) const {
  Interval range;
  bool linear = true;
  for (const auto &[monomial, coefficient] : polynomial.terms()) {
    const Interval part = rangeOf(monomial);
    range.low += coefficient * (coefficient > 0 ? part.low : part.high);
    range.high += coefficient * (coefficient > 0 ? part.high : part.low);
    linear &= monomial.size() <= 1;
  }
  if (const auto bits = linear ? std::nullopt : bitsIn({polynomial})) {
    range = Interval::of(valueAt(polynomial, *bits, 0));
    for (unsigned assignment = 1; assignment < 1U << bits->size(); ++assignment)
      range = join(range, Interval::of(valueAt(polynomial, *bits, assignment)));
  }
  return range;
}

mpz_class Equations::sampleOf(unsigned atom, unsigned run) const {
  const mpz_class &whole = sources[atoms[atom].source].samples[run];
  return isWhole(atom) ? whole : bitsOf(whole, atoms[atom].from, atoms[atom].width);
}

mpz_class Equations::sampleOf(const Monomial &monomial, unsigned run) const {
  mpz_class product = 1;
  for (const Polynomial::Power power : monomial)
    for (unsigned count = 0; count < power.exponent; ++count)
      product *= sampleOf(power.variable, run);
  return product;
}

Samples Equations::samplesOf(const Polynomial &polynomial) const {
  Samples samples;
  for (unsigned run = 0; run < sampleCount; ++run)
    for (const auto &[monomial, coefficient] : polynomial.terms())
      samples[run] += coefficient * sampleOf(monomial, run);
  return samples;
}

bool Equations::seemsZero(unsigned atom) const {
  return llvm::all_of(llvm::seq(0U, sampleCount),
                      [&](unsigned run) { return sampleOf(atom, run) == 0; });
}

std::optional<std::vector<unsigned>>
Equations::bitsIn(llvm::ArrayRef<Polynomial> polynomials) const {
  std::vector<unsigned> bits;
  for (const Polynomial &polynomial : polynomials)
    for (const Polynomial::Term &term : polynomial.terms())
      for (const Polynomial::Power power : term.monomial)
        if (!llvm::is_contained(bits, power.variable)) {
          if (!isBit(power.variable) || bits.size() == tableBits)
            return std::nullopt;
          bits.push_back(power.variable);
        }
  std::ranges::sort(bits, std::greater<>());
  return bits;
}

/// Möbius inversion turns the values into the coefficients.
std::optional<Polynomial> Equations::tabulate(llvm::ArrayRef<Polynomial> operands,
                                              Table function) const {
  const std::optional<std::vector<unsigned>> bits = bitsIn(operands);
  if (!bits)
    return std::nullopt;
  std::vector<Polynomial::Term> terms(1U << bits->size());
  for (unsigned assignment = 0; assignment < terms.size(); ++assignment) {
    std::vector<mpz_class> values;
    for (const Polynomial &operand : operands)
      values.push_back(valueAt(operand, *bits, assignment));
    const std::optional<mpz_class> value = function(values);
    if (!value)
      return std::nullopt;
    terms[assignment].coefficient = *value;
  }
  for (unsigned index = 0; index < bits->size(); ++index)
    for (unsigned assignment = 0; assignment < terms.size(); ++assignment)
      if (assignment >> index & 1) {
        terms[assignment].coefficient -= terms[assignment ^ 1U << index].coefficient;
        terms[assignment].monomial.push_back({(*bits)[index], 1});
      }
  return Polynomial(std::move(terms));
}

} // namespace atomc::audit::exact
