#include "check/correct/algebra/rewriting.h"

#include <llvm/ADT/STLExtras.h>

#include <map>
#include <set>

namespace atomc::audit::exact {
namespace {

using Modulo = Rewriting::Modulo;
/// The coefficient of each monomial. Its denominator is a power of two.
using Sum = std::map<Monomial, mpq_class>;

void addTo(Sum &sum, Monomial monomial, const mpq_class &coefficient) {
  const auto [entry, isNew] = sum.try_emplace(std::move(monomial), coefficient);
  if (isNew)
    return;
  entry->second += coefficient;
  if (entry->second == 0)
    sum.erase(entry);
}

class Rewriter {
public:
  Rewriter(Equations &equations, const Rewriting &options)
      : equations_(equations), options_(options) {
    if (const auto &modulus = equations.modulus) {
      modulusAtom_ = Equations::atomOf(*modulus);
      constantModulus_ = constantOf(*modulus);
    }
    assert(options.modulo != Modulo::N || equations.modulus);
  }

  std::optional<Dyadic> run(const Dyadic &polynomial) {
    for (const auto &[monomial, coefficient] : polynomial.numerator.terms())
      put(monomial, mpq_class(coefficient) >> polynomial.shift, ~0U);
    for (unsigned steps = 0; !pending_.empty(); ++steps) {
      if (steps == options_.mostSteps || leftOver_ > options_.mostLeftOver)
        return std::nullopt;
      auto newest = pending_.extract(std::prev(pending_.end()));
      dropMultiples(newest.mapped());
      if (!newest.mapped().empty())
        replace(newest.key(), std::move(newest.mapped()));
    }
    dropMultiples(done_);
    Dyadic result;
    for (const mpq_class &coefficient : llvm::make_second_range(done_))
      result.shift = std::max(result.shift, bitLength(coefficient.get_den()) - 1);
    std::vector<Polynomial::Term> terms;
    for (const auto &[monomial, coefficient] : done_)
      terms.push_back({monomial, mpq_class(coefficient << result.shift).get_num()});
    result.numerator = Polynomial(std::move(terms));
    return result;
  }

private:
  using Replacements = std::map<unsigned, Dyadic>;

  bool byPowerOfTwo() const { return options_.bits != 0; }
  bool toZero() const { return options_.modulo == Modulo::PowerOfTwoToZero; }

  bool isInverted(unsigned source) const {
    return llvm::any_of(equations_.inverses, [&](const Inverse &inverse) {
      return equations_.atoms[inverse.x].source == source ||
             equations_.atoms[inverse.y].source == source;
    });
  }

  const std::optional<Dyadic> &definitionOf(const Source &source) const {
    static const std::optional<Dyadic> none;
    if (options_.modulo == Modulo::Odd && source.isRemainder)
      return none;
    return options_.modulo == Modulo::N && source.residue ? source.residue : source.value;
  }

  bool isReplaced(unsigned number) const {
    const Source &source = equations_.sources[number];
    if (options_.only && !options_.only->contains(number))
      return false;
    if (options_.keepsFactors &&
        (!source.value || 2 * equations_.atoms[source.atoms[0]].width < options_.bits))
      return false;
    // A division would undo the multiples that are dropped.
    if ((byPowerOfTwo() && source.value && source.value->shift != 0) ||
        (toZero() && isInverted(number)))
      return false;
    return definitionOf(source) || !source.cuts.empty();
  }

  /// Every monomial is an integer. Modulo an odd number, a power of two is a unit.
  void dropMultiples(Sum &sum) const {
    if (byPowerOfTwo())
      std::erase_if(sum, [&](auto &term) { return isMultiple(term.second, options_.bits); });
    else if (options_.modulo == Modulo::N && constantModulus_)
      std::erase_if(sum,
                    [&](auto &term) { return term.second.get_num() % *constantModulus_ == 0; });
    else if (options_.modulo == Modulo::Odd)
      std::erase_if(sum, [&](auto &term) { return term.second.get_num() % options_.odd == 0; });
    if (options_.modulo == Modulo::PowerOfTwo)
      for (mpq_class &coefficient : llvm::make_second_range(sum))
        if (coefficient.get_den() == 1)
          coefficient = leastResidue(coefficient.get_num(), options_.bits);
  }

  static bool isMultiple(const mpq_class &value, unsigned bits) {
    return value.get_den() == 1 && mpz_divisible_2exp_p(value.get_num_mpz_t(), bits);
  }

  /// Writes each slice of an inverse, or of what it inverts, as the difference of two that run to
  /// the top. Those of neighbouring slices cancel, so the wholes meet, and their product is -1.
  bool putThroughInverse(const Monomial &monomial, const mpq_class &coefficient, unsigned below) {
    const auto without = [](Monomial rest, unsigned atom) {
      auto *power = llvm::find_if(rest, [&](auto each) { return each.variable == atom; });
      if (power != rest.end() && --power->exponent == 0)
        rest.erase(power);
      return rest;
    };
    for (const Polynomial::Power power : monomial) {
      const Atom atom = equations_.atoms[power.variable];
      const unsigned top = equations_.atoms[equations_.sources[atom.source].atoms[0]].width;
      if (atom.from + atom.width == top || !isInverted(atom.source))
        continue;
      const auto putUpper = [&](unsigned from, const mpq_class &factor) {
        put(Polynomial::product(without(monomial, power.variable),
                                {{equations_.sliceAtom(atom.source, from, top - from), 1}}),
            factor, below);
      };
      putUpper(atom.from, coefficient);
      putUpper(atom.from + atom.width, -coefficient << atom.width);
      return true;
    }
    for (const auto &[x, y, bits] : equations_.inverses)
      if (const Monomial rest = without(without(monomial, x), y);
          Polynomial::product(rest, Polynomial::product({{x, 1}}, {{y, 1}})) == monomial &&
          isMultiple(coefficient << bits, options_.bits)) {
        put(rest, -coefficient, below);
        return true;
      }
    return false;
  }

  /// Files a term under the newest of its sources that is older than `below`, and is to be
  /// replaced.
  void put(const Monomial &monomial, mpq_class coefficient, unsigned below) {
    Monomial kept;
    std::optional<unsigned> newest;
    for (const Polynomial::Power power : monomial) {
      const Atom &atom = equations_.atoms[power.variable];
      if (options_.modulo == Modulo::N && power.variable == modulusAtom_)
        return;
      if (atom.range.isSingle()) {
        coefficient *= equations_.rangeOf(Monomial{power}).low;
        continue;
      }
      kept.push_back({power.variable, power.exponent > 1 && equations_.isBit(power.variable)
                                          ? 1U
                                          : power.exponent});
      if (atom.source < below && newest < atom.source && isReplaced(atom.source))
        newest = atom.source;
    }
    if (coefficient != 0 && !(toZero() && putThroughInverse(kept, coefficient, below)))
      addTo(newest ? pending_[*newest] : done_, std::move(kept), coefficient);
  }

  template <class Add>
  static void substitute(const Sum &sum, const Replacements &replacements, const Add &add) {
    for (const auto &[monomial, coefficient] : sum) {
      Monomial kept;
      llvm::SmallVector<const Dyadic *, 2> factors;
      for (const Polynomial::Power power : monomial)
        if (const auto found = replacements.find(power.variable); found != replacements.end())
          factors.append(power.exponent, &found->second);
        else
          kept.push_back(power);
      multiplyOut(kept, coefficient, factors, add);
    }
  }

  template <class Add>
  static void multiplyOut(const Monomial &monomial, const mpq_class &coefficient,
                          llvm::ArrayRef<const Dyadic *> factors, const Add &add) {
    if (factors.empty())
      return add(monomial, coefficient);
    mpq_class product;
    for (const Polynomial::Term &term : factors[0]->numerator.terms()) {
      product = coefficient;
      product.get_num() *= term.coefficient;
      product.canonicalize();
      multiplyOut(Polynomial::product(monomial, term.monomial), product >>= factors[0]->shift,
                  factors.drop_front(), add);
    }
  }

  Sum substituted(const Sum &sum, const Replacements &replacements) const {
    Sum result;
    substitute(sum, replacements, [&](const Monomial &monomial, const mpq_class &coefficient) {
      addTo(result, monomial, coefficient);
    });
    // Multiples of n stay for now, since they show which segments are a quotient's.
    if (byPowerOfTwo())
      dropMultiples(result);
    return result;
  }

  /// The slices of this source in a sum, the lowest first.
  std::vector<unsigned> slicesIn(const Sum &sum, unsigned source) const {
    std::vector<unsigned> slices;
    for (const Monomial &monomial : llvm::make_first_range(sum))
      for (const Polynomial::Power power : monomial)
        if (equations_.atoms[power.variable].source == source &&
            !equations_.isWhole(power.variable) &&
            !equations_.atoms[power.variable].range.isSingle())
          slices.push_back(power.variable);
    std::ranges::sort(slices, {},
                      [&](unsigned atom) { return std::pair(equations_.atoms[atom].from, atom); });
    slices.erase(llvm::unique(slices), slices.end());
    return slices;
  }

  /// The sum of the segments within some bits of their source.
  Polynomial sumOf(llvm::ArrayRef<unsigned> segments, unsigned from, unsigned end) const {
    std::vector<Polynomial::Term> terms;
    for (const unsigned segment : segments)
      if (const unsigned at = equations_.atoms[segment].from; at >= from && at < end)
        terms.push_back({{{segment, 1}}, twoTo(at - from)});
    return Polynomial(std::move(terms));
  }

  Sum eliminated(const Sum &sum, llvm::ArrayRef<unsigned> segments, unsigned pivot) const {
    const Atom &atom = equations_.atoms[pivot];
    const Polynomial whole = Polynomial::variable(equations_.sources[atom.source].atoms[0]);
    return substituted(
        sum, {{pivot,
               {whole - sumOf(segments, 0, ~0U) + Polynomial::variable(pivot) * twoTo(atom.from),
                atom.from}}});
  }

  /// The bits of the segments whose terms do not seem to add up to a multiple of n.
  unsigned bitsThatMatter(const Sum &sum, unsigned source) const {
    // A condition may be the same in every sample, so the terms under each are taken apart.
    std::map<unsigned, std::map<Monomial, std::array<mpq_class, sampleCount>>> totals;
    for (const auto &[monomial, coefficient] : sum)
      for (const Polynomial::Power power : monomial)
        if (equations_.atoms[power.variable].source == source &&
            !equations_.isWhole(power.variable) &&
            !equations_.atoms[power.variable].range.isSingle()) {
          Monomial conditions, rest;
          for (const Polynomial::Power factor : monomial)
            (factor.variable != power.variable && equations_.isBit(factor.variable) ? conditions
                                                                                    : rest)
                .push_back(factor);
          for (unsigned run = 0; run < sampleCount; ++run)
            totals[power.variable][conditions][run] += coefficient * equations_.sampleOf(rest, run);
        }
    const Samples moduli = equations_.samplesOf(equations_.modulus.value_or(Polynomial()));
    unsigned bits = 0;
    const auto seemsMultiple = [&](const auto &values) {
      return std::ranges::equal(values, moduli, [](const mpq_class &value, const mpz_class &n) {
        return mpz_divisible_p(value.get_num_mpz_t(), n.get_mpz_t()) != 0;
      });
    };
    for (const auto &[atom, sums] : totals)
      if (!llvm::all_of(llvm::make_second_range(sums), seemsMultiple))
        bits += equations_.atoms[atom].width;
    return bits;
  }

  /// Eliminates the segment that leaves the least behind. A digit of a Montgomery quotient only
  /// multiplies n, and is best left as it is.
  Sum eliminateBest(const Sum &sum, unsigned number, llvm::ArrayRef<unsigned> segments,
                    unsigned lowest, llvm::ArrayRef<unsigned> present, Source &choice) {
    const auto choose = [&](std::optional<unsigned> pivot) {
      choice.pivot = pivot ? std::optional(equations_.atoms[*pivot].from) : std::nullopt;
    };
    for (const unsigned pivot : {present.front(), present.back()}) {
      Sum trial = eliminated(sum, segments, pivot);
      choose(pivot);
      const std::vector<unsigned> left = slicesIn(trial, number);
      // The carry that a quotient's digit drops may be zero by chance.
      if (left.empty() ||
          (llvm::all_of(left, [&](unsigned atom) { return equations_.seemsZero(atom); }) &&
           (equations_.seemsZero(lowest) || bitsThatMatter(sum, number) != 0)))
        return trial;
    }
    std::vector<std::optional<unsigned>> candidates;
    if (present.front() == lowest) {
      candidates.emplace_back();
      // A digit is whole bytes. Below a sign, the bits of a word are none.
      if (constantModulus_ && present.size() > 1 && equations_.atoms[present.back()].from % 8 == 0)
        candidates.emplace_back(present.back());
    }
    candidates.insert(candidates.end(), {lowest, present.front()});
    Sum best;
    unsigned least = ~0U;
    for (const std::optional<unsigned> &pivot : candidates) {
      Sum trial = pivot ? eliminated(sum, segments, *pivot) : sum;
      if (const unsigned bits = bitsThatMatter(trial, number); bits < least) {
        least = bits;
        best = std::move(trial);
        choose(pivot);
        choice.isQuotient = bits == 0 && llvm::any_of(slicesIn(best, number), [&](unsigned atom) {
                              return equations_.isLimb(atom);
                            });
      }
    }
    return best;
  }

  /// By how much the terms that have an atom of this source can vary.
  mpq_class variationOf(const Sum &sum, unsigned source, bool withWhole) const {
    mpq_class total;
    for (const auto &[monomial, coefficient] : sum)
      if (llvm::any_of(monomial, [&](Polynomial::Power power) {
            return equations_.atoms[power.variable].source == source &&
                   (withWhole || !equations_.isWhole(power.variable));
          })) {
        const Interval range = equations_.rangeOf(monomial);
        total += abs(coefficient) * mpz_class(range.high - range.low);
      }
    return total;
  }

  /// A source that stays is written in its segments, which vary independently.
  Sum eliminateSegment(Sum sum, unsigned number, bool stays) {
    const auto segments = equations_.segmentsOf(number);
    Replacements parts;
    // An odd number is 1 modulo 2.
    if (const Atom &low = equations_.atoms[segments.front()];
        stays || (toZero() && low.range.isSingle() && low.width >= options_.bits))
      parts[equations_.sources[number].atoms[0]] = {equations_.simplified(sumOf(segments, 0, ~0U))};
    for (const unsigned slice : slicesIn(sum, number))
      if (const Atom &atom = equations_.atoms[slice]; !llvm::is_contained(segments, slice))
        parts[slice] = {equations_.simplified(sumOf(segments, atom.from, atom.from + atom.width))};
    if (!parts.empty())
      sum = substituted(sum, parts);
    std::vector<unsigned> present = slicesIn(sum, number);
    if (present.empty() || stays)
      return sum;
    if (options_.narrowing) {
      Sum lower = eliminated(sum, segments, present.front());
      Sum upper = eliminated(sum, segments, present.back());
      return variationOf(lower, number, false) <= variationOf(upper, number, false) ? lower : upper;
    }
    std::vector<unsigned> open(segments.begin(), segments.end());
    std::erase_if(open, [&](unsigned atom) { return equations_.atoms[atom].range.isSingle(); });
    if (toZero() || options_.modulo == Modulo::Odd)
      return eliminated(sum, segments, open.front());
    // A low bit may be a factor elsewhere, which must stay one atom.
    for (std::vector<unsigned> *list : {&open, &present})
      if (const auto wide =
              llvm::find_if(*list, [&](unsigned atom) { return equations_.isLimb(atom); });
          wide != list->end())
        list->erase(list->begin(), wide);
    const unsigned lowest = open.front();
    // Polynomials that meet in one question must have the same segments left.
    Source passing;
    Source &choice = byPowerOfTwo() ? passing : equations_.sources[number];
    if (!std::exchange(choice.chosen, true))
      sum = eliminateBest(sum, number, segments, lowest, present, choice);
    else if (choice.pivot)
      sum = eliminated(sum, segments, *llvm::find_if(segments, [&](unsigned atom) {
                         return equations_.atoms[atom].from == choice.pivot;
                       }));
    leftOver_ += !choice.isQuotient && llvm::any_of(slicesIn(sum, number), [&](unsigned atom) {
      return !equations_.seemsZero(atom);
    });
    return sum;
  }

  void replace(unsigned number, Sum sum) {
    const Source &source = equations_.sources[number];
    const auto &narrowing = options_.narrowing;
    const bool stays = narrowing && (!source.value || narrowing->kept.contains(number) ||
                                     variationOf(sum, number, true) <= narrowing->negligible);
    if (!source.cuts.empty())
      sum = eliminateSegment(std::move(sum), number, stays);
    Replacements whole;
    if (const std::optional<Dyadic> &definition = definitionOf(source); definition && !stays)
      whole.emplace(source.atoms[0], *definition);
    substitute(sum, whole, [&](const Monomial &monomial, const mpq_class &coefficient) {
      put(monomial, coefficient, number);
    });
  }

  Equations &equations_;
  const Rewriting &options_;
  std::optional<unsigned> modulusAtom_;
  std::optional<mpz_class> constantModulus_;
  /// By the source that is replaced next in them.
  std::map<unsigned, Sum> pending_;
  Sum done_;
  unsigned leftOver_ = 0;
};

} // namespace

std::optional<Dyadic> rewrite(Equations &equations, const Dyadic &polynomial,
                              const Rewriting &rewriting) {
  return Rewriter(equations, rewriting).run(polynomial);
}

} // namespace atomc::audit::exact
