#include "check/correct/algebra/prover.h"

#include "check/correct/algebra/bounds.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace atomc::audit::exact {
namespace {

// These bound the search, so that wrong code is given up on quickly. Right kernels stay well within
// them: a claim leaves a few carries, and a word is cleared by what was computed just before it.
constexpr unsigned mostLeftByClaim = 48;
constexpr unsigned mostLeftByFact = 12;
constexpr unsigned mostFacts = 96;
constexpr unsigned mostNearFacts = 20;
constexpr unsigned mostBitsCompared = 8;
constexpr unsigned mostStepsToZero = 4000;
/// So many bits below the width of a range, a term is not worth narrowing.
constexpr unsigned negligibleBits = 24;
constexpr double secondsPerQuestion = 2;

template <class Visit> void forEachAtom(const Polynomial &polynomial, const Visit &visit) {
  for (const Polynomial::Term &term : polynomial.terms())
    for (const Polynomial::Power power : term.monomial)
      visit(unsigned{power.variable});
}

} // namespace

bool Oracle::proves(const smt::Script &script) {
  const auto [answer, isNew] = answers_.try_emplace(script.body(), false);
  if (!isNew)
    return answer->second;
  try {
    answer->second =
        solver_.proves(script, Deadline(std::min(secondsPerQuestion, deadline.secondsLeft())));
  } catch (const GaveUp &) {
    deadline.enforce();
  }
  if (answer->second)
    proved.push_back(script);
  return answer->second;
}

/// Narrows to 0 those segments of the polynomial that are shown to be: carries that the code drops,
/// and low words that a reduction clears. A borrow that it drops is a carry of 1.
void Prover::findZeros(const Polynomial &polynomial) {
  std::set<std::pair<unsigned, unsigned>> oldestFirst;
  const auto seemsOne = [&](unsigned atom) {
    return equations_.isBit(atom) &&
           equations_.samplesOf(Polynomial::variable(atom) - Polynomial(1)) == Samples{};
  };
  forEachAtom(polynomial, [&](unsigned atom) {
    if (!equations_.isWhole(atom) && equations_.sourceOf(atom).value &&
        (equations_.seemsZero(atom) || seemsOne(atom)))
      oldestFirst.emplace(equations_.atoms[atom].source, atom);
  });
  for (const auto &[number, atom] : oldestFirst) {
    if (!triedAsZero_.insert(atom).second)
      continue;
    if (seemsOne(atom)) {
      if (isAboveZero(equations_, atom))
        equations_.atoms[atom].range = {1, 1};
      continue;
    }
    const Source &source = equations_.sources[number];
    const Atom segment = equations_.atoms[atom];
    bool zero = false;
    if (segment.from + segment.width < equations_.atoms[source.atoms[0]].width) {
      const std::optional<Dyadic> rest = rewrite(equations_, *source.value,
                                                 {.modulo = Rewriting::Modulo::PowerOfTwoToZero,
                                                  .bits = segment.from + segment.width,
                                                  .mostSteps = mostStepsToZero});
      zero = rest && rest->numerator.isZero();
    } else if (const std::size_t allowed = 8 * equations_.sources.size() + mostStepsToZero;
               wastedSteps_ < allowed) {
      std::size_t steps = allowed - wastedSteps_;
      zero = isBelowOne(equations_, atom, steps);
      if (!zero)
        wastedSteps_ = allowed - steps;
    }
    if (zero)
      equations_.atoms[atom].range = {};
  }
}

/// The numerator of the rewritten polynomial, which has the same sign.
std::optional<Polynomial> Prover::normalize(const Dyadic &polynomial, const Rewriting &rewriting,
                                            unsigned *shift) {
  oracle_.deadline.enforce();
  const std::optional<Dyadic> rewritten = rewrite(equations_, polynomial, rewriting);
  if (!rewritten)
    return std::nullopt;
  findZeros(rewritten->numerator);
  if (shift)
    *shift = rewritten->shift;
  return equations_.simplified(rewritten->numerator);
}

bool Prover::followsFromFact(const Polynomial &polynomial) {
  bool follows = !equations_.rangeOf(polynomial).isSigned();
  forEachAtom(polynomial, [&](unsigned atom) {
    for (const Polynomial &fact : equations_.sourceOf(atom).facts)
      follows = follows || !equations_.rangeOf(polynomial - fact).isSigned();
  });
  return follows;
}

/// The newest top segment that a sum has among its addends.
std::optional<unsigned> Prover::carryInto(unsigned number) {
  std::optional<unsigned> newest;
  for (const auto &[monomial, coefficient] : equations_.sources[number].value->numerator.terms()) {
    if (monomial.size() != 1 || abs(coefficient) != 1)
      continue;
    const Atom &atom = equations_.atoms[monomial[0].variable];
    const Source &source = equations_.sources[atom.source];
    if (source.value && atom.from != 0 && atom.from + atom.width == source.cuts.back() &&
        (!newest || equations_.atoms[*newest].source < atom.source))
      newest = unsigned{monomial[0].variable};
  }
  return newest;
}

/// The number whose top limb is this source's lower part, down the chain of its carries. If the
/// chain adds a constant, also the number that it adds it to.
std::vector<Polynomial> Prover::chainBelow(unsigned top) {
  std::vector<unsigned> limbs;
  for (std::optional<unsigned> carry = top; carry;
       carry = carryInto(equations_.atoms[*carry].source))
    limbs.push_back(
        equations_.sliceAtom(equations_.atoms[*carry].source, 0, equations_.atoms[*carry].from));
  std::vector<Polynomial::Term> terms, addends;
  unsigned at = 0;
  for (const unsigned limb : llvm::reverse(limbs)) {
    for (const auto &[monomial, coefficient] : equations_.sourceOf(limb).value->numerator.terms())
      if (!monomial.empty() && equations_.isLimb(monomial[0].variable))
        addends.push_back({monomial, coefficient << at});
    terms.push_back({{{limb, 1}}, twoTo(std::exchange(at, at + equations_.atoms[limb].width))});
  }
  std::vector<Polynomial> numbers{Polynomial(std::move(terms))};
  if (addends.size() == limbs.size())
    numbers.emplace_back(std::move(addends));
  return numbers;
}

/// Eliminating a segment loses its range, which is what ties the others to the source's value. For
/// the carry out of a chain of additions, that of the whole chain says it with no further carry.
std::vector<Polynomial> Prover::factsAbout(unsigned atom) {
  const unsigned number = equations_.atoms[atom].source;
  const Source &source = equations_.sources[number];
  std::vector<Polynomial> facts = source.facts;
  if (equations_.isWhole(atom) || !source.chosen || source.isQuotient)
    return facts;
  const auto bound = [&](const Polynomial &value, const Interval &range) {
    facts.insert(facts.end(), {value - Polynomial(range.low), Polynomial(range.high) - value});
  };
  bool addsLimbs = false;
  if (source.value)
    forEachAtom(source.value->numerator,
                [&](unsigned operand) { addsLimbs |= equations_.isLimb(operand); });
  if (const Atom &segment = equations_.atoms[atom];
      addsLimbs && source.pivot && segment.from + segment.width == source.cuts.back() &&
      *source.pivot < segment.from && carryInto(number)) {
    for (const Polynomial &chain : chainBelow(atom))
      bound(chain, equations_.rangeOf(chain));
    return facts;
  }
  Polynomial rest = Polynomial::variable(source.atoms[0]);
  Interval range;
  for (const unsigned segment : equations_.segmentsOf(number)) {
    const Atom other = equations_.atoms[segment];
    Polynomial kept = Polynomial::variable(segment);
    // A copy is not eliminated, and so shows that a short segment has whole values.
    if (other.from == source.pivot && !equations_.isLimb(segment))
      kept = equations_.unknown(other.range, equations_.samplesOf(kept));
    else if (other.from == source.pivot)
      std::tie(kept, range) =
          std::pair(Polynomial(), other.range * Interval::of(twoTo(other.from)));
    rest = rest - kept * twoTo(other.from);
  }
  bound(rest, range);
  return facts;
}

/// The subject, the facts about its atoms, and those about the atoms in the facts. If it is
/// `closed`, they are few, and have no limb that is not in the subject or a hint.
std::vector<Polynomial> Prover::rowsFor(const Polynomial &subject, bool closed) {
  // A segment that has been cut since would no longer be tied to its parts.
  llvm::erase_if(rewrittenFacts_, [&](const auto &entry) {
    bool isStale = false;
    if (entry.second)
      forEachAtom(entry.second->numerator, [&](unsigned number) {
        const Atom &atom = equations_.atoms[number];
        const auto &cuts = equations_.sourceOf(number).cuts;
        isStale |= !equations_.isWhole(number) &&
                   *std::ranges::upper_bound(cuts, atom.from) < atom.from + atom.width;
      });
    return isStale;
  });
  std::vector<Polynomial> rows{subject};
  std::optional<std::set<unsigned>> allowed;
  const auto isAllowed = [&](const Polynomial &row) {
    bool within = true;
    forEachAtom(row, [&](unsigned atom) {
      within &= !allowed || !equations_.isLimb(atom) || allowed->contains(atom);
    });
    return within;
  };
  const auto addFact = [&](const Polynomial &fact) {
    // Two bounds on one number differ only in sign and in a constant, so one rewriting serves.
    Polynomial key = fact;
    if (!key.isZero() && key.terms().back().monomial.empty())
      key = key - Polynomial(key.terms().back());
    if (key.isZero())
      return;
    const Polynomial constant = fact - key;
    const int sign = sgn(key.terms()[0].coefficient);
    key = key * sign;
    auto known = llvm::find_if(rewrittenFacts_, [&](auto &entry) { return entry.first == key; });
    if (known == rewrittenFacts_.end()) {
      Dyadic rewritten;
      const auto rest = normalize({key}, {.mostLeftOver = mostLeftByFact}, &rewritten.shift);
      rewritten.numerator = rest.value_or(Polynomial());
      known = rewrittenFacts_.insert(known, {key, rest ? std::optional(rewritten) : std::nullopt});
    }
    if (const std::optional<Dyadic> &rewritten = known->second)
      if (Polynomial row = rewritten->numerator * sign + constant * twoTo(rewritten->shift);
          !llvm::is_contained(llvm::drop_begin(rows), row) && isAllowed(row))
        rows.push_back(std::move(row));
  };
  if (closed) {
    llvm::for_each(hints, addFact);
    allowed.emplace();
    for (const Polynomial &row : rows)
      forEachAtom(row, [&](unsigned atom) { allowed->insert(atom); });
  }
  // The lower segments of a source all have the same facts.
  std::set<std::tuple<unsigned, bool, bool>> seen;
  const auto isNew = [&](unsigned number) {
    const Atom &atom = equations_.atoms[number];
    const bool isTop =
        atom.from + atom.width == equations_.atoms[equations_.sourceOf(number).atoms[0]].width;
    return seen.emplace(atom.source, equations_.isWhole(number), isTop).second;
  };
  for (std::size_t next = 0; next < rows.size(); ++next) {
    std::set<unsigned> left;
    forEachAtom(equations_.simplified(rows[next]), [&](unsigned atom) { left.insert(atom); });
    for (const unsigned atom : llvm::reverse(left))
      if (rows.size() < (closed ? mostNearFacts : mostFacts) && isNew(atom))
        llvm::for_each(factsAbout(atom), addFact);
    if (next == 0)
      llvm::for_each(hints, addFact);
  }
  for (Polynomial &row : rows)
    row = equations_.simplified(row);
  return rows;
}

bool Prover::decide(const Polynomial &subject, const Claim &claim) {
  const auto follows = [&](const std::vector<Polynomial> &rows) {
    const std::optional<smt::Script> script =
        linearize(equations_, rows[0], claim, {rows.begin() + 1, rows.end()}, title_);
    return script && oracle_.proves(*script);
  };
  // Where each carry leads to those of the column before, Z3 gets lost among them all.
  const std::vector<Polynomial> rows = rowsFor(subject, /*closed=*/false);
  return (rows.size() >= mostFacts && follows(rowsFor(subject, /*closed=*/true))) || follows(rows);
}

bool Prover::isAtLeastZero(const Polynomial &polynomial) {
  if (followsFromFact(polynomial))
    return true;
  unsigned shift = 0;
  const auto rest = normalize({polynomial}, {.mostLeftOver = mostLeftByClaim}, &shift);
  return rest && (followsFromFact(*rest) || decide(*rest, {.unit = twoTo(shift)}));
}

bool Prover::isZero(const Polynomial &polynomial) {
  return isZeroOr(polynomial, 0);
}

bool Prover::isZeroOr(const Polynomial &polynomial, const mpz_class &other) {
  findZeros(polynomial);
  unsigned shift = 0;
  const auto rest = normalize({polynomial}, {.mostLeftOver = mostLeftByClaim}, &shift);
  return rest && (rest->isZero() || decide(*rest, {{0, other}, twoTo(shift)}));
}

bool Prover::isMultipleOfN(const Dyadic &polynomial) {
  if (!equations_.modulus)
    return false;
  auto rest =
      normalize(polynomial, {.modulo = Rewriting::Modulo::N, .mostLeftOver = mostLeftByClaim});
  if (!rest || rest->isZero())
    return rest.has_value();
  const std::optional<mpz_class> modulus = constantOf(*equations_.modulus);
  // A power of two is a unit.
  *rest = *rest->dividedBy(Polynomial(twoTo(mpz_scan1(rest->content().get_mpz_t(), 0))), false);
  if (!modulus)
    return decide(*rest, {{0}});
  // If only a few carries are left, each multiple that they can make is allowed.
  std::set<mpz_class> multiples{0, *modulus, -*modulus};
  equations_.tabulate({*rest}, [&](llvm::ArrayRef<mpz_class> values) {
    if (values[0] % *modulus == 0)
      multiples.insert(values[0]);
    return 0;
  });
  return decide(*rest, {{multiples.begin(), multiples.end()}});
}

/// Two carries may be equal for a reason that no equation gives: a negative difference is not zero,
/// so its negation borrows.
Polynomial Prover::withEqualBitsJoined(const Polynomial &polynomial) {
  std::set<unsigned> bits;
  forEachAtom(polynomial, [&](unsigned atom) {
    if (equations_.isBit(atom))
      bits.insert(atom);
  });
  if (bits.size() > mostBitsCompared)
    return polynomial;
  // The ranges of the outputs would only bring in the rest of the routine.
  const llvm::SaveAndRestore withoutHints(hints, {});
  std::map<unsigned, unsigned> equals;
  for (const unsigned bit : bits)
    for (const unsigned other : llvm::make_range(bits.begin(), bits.find(bit)))
      if (const Polynomial difference = Polynomial::variable(bit) - Polynomial::variable(other);
          !equals.contains(bit) && equations_.samplesOf(difference) == Samples{} &&
          isZero(difference))
        equals[bit] = other;
  std::vector<Polynomial::Term> terms;
  for (const auto &[monomial, coefficient] : polynomial.terms()) {
    Monomial joined;
    for (const Polynomial::Power power : monomial) {
      const auto equal = equals.find(power.variable);
      joined = Polynomial::product(
          joined, {{equal == equals.end() ? power.variable : equal->second, power.exponent}});
    }
    terms.push_back({joined, coefficient});
  }
  return equations_.simplified(Polynomial(std::move(terms)));
}

bool Prover::isMultipleOfTwoTo(const Polynomial &polynomial, unsigned bits) {
  if (llvm::is_contained(knownMultiples_, std::pair(polynomial, bits)))
    return true;
  Dyadic rest;
  rest.numerator =
      *normalize({polynomial}, {Rewriting::Modulo::PowerOfTwoToZero, bits}, &rest.shift);
  const auto isMultiple = [&](const Dyadic &value) {
    return mpz_divisible_2exp_p(value.numerator.content().get_mpz_t(), bits + value.shift) != 0;
  };
  bool proved = isMultiple(rest);
  // A halving shows that something is even. The last of a series may show that all this is a
  // multiple, and adding 2^bits times it changes no residue.
  unsigned newest = 0;
  forEachAtom(rest.numerator,
              [&](unsigned atom) { newest = std::max(newest, equations_.atoms[atom].source); });
  const auto half = std::find_if(
      equations_.sources.begin() + std::min<std::size_t>(newest + 1, equations_.sources.size()),
      equations_.sources.end(),
      [](const Source &source) { return source.value && source.value->shift != 0; });
  for (const int sign : {1, -1})
    if (!proved && half != equations_.sources.end())
      proved =
          isMultiple(*rewrite(equations_, {rest.numerator + Polynomial::variable(half->atoms[0]) *
                                                                (sign * twoTo(bits + rest.shift)),
                                           rest.shift}));
  proved = proved || isMultiple({withEqualBitsJoined(rest.numerator), rest.shift});
  if (proved)
    knownMultiples_.emplace_back(polynomial, bits);
  return proved;
}

bool Prover::isMultipleOf(const Polynomial &polynomial, const mpz_class &modulus) {
  const unsigned bits = mpz_scan1(modulus.get_mpz_t(), 0);
  const mpz_class odd = modulus >> bits;
  return (odd == 1 ||
          normalize({polynomial}, {.modulo = Rewriting::Modulo::Odd, .odd = odd})->isZero()) &&
         (bits == 0 || isMultipleOfTwoTo(polynomial, bits));
}

bool Prover::isWithin(const Polynomial &polynomial, const Interval &range,
                      llvm::ArrayRef<Polynomial> kept) {
  Rewriting::Narrowing narrowing{.negligible = (range.high - range.low) >> negligibleBits};
  for (const Polynomial &number : kept)
    forEachAtom(number,
                [&](unsigned atom) { narrowing.kept.insert(equations_.atoms[atom].source); });
  unsigned shift = 0;
  const Polynomial rest = *normalize({polynomial}, {.narrowing = narrowing}, &shift);
  return equations_.rangeOf(rest).within(range * Interval::of(twoTo(shift)));
}

} // namespace atomc::audit::exact
