#pragma once

#include "check/correct/algebra/equations.h"

#include <array>
#include <map>
#include <set>

namespace atomc::audit::exact {

/// Follows numbers that are known modulo a power of two, and that the code then cuts into digits,
/// as it does when one long sum stands for several short ones.
///
/// A slice is otherwise a new atom, which only the rewriting of a whole claim relates to its
/// source. Here it is worked out at once: the low terms of the sum carry a constant into it, or one
/// of a few values that comparisons tell apart.
class Digits {
public:
  explicit Digits(Equations &equations) : equations_(equations) {}

  bool followsAny() const { return !followed_.empty(); }
  /// For a whole atom that has its definition already.
  void follow(unsigned atom) { followed_.insert(equations_.atoms[atom].source); }
  /// Defines a whole atom by a number that it is congruent to modulo 2^bits, and follows it.
  void define(unsigned atom, const Polynomial &value, unsigned bits);
  /// The same, but it keeps the value as it is, so that a comparison of that decides the quotient.
  void defineWrapped(unsigned atom, const Polynomial &value, unsigned bits);

  /// Some bits of a whole atom that is followed, if they can be worked out.
  std::optional<Polynomial> sliceOf(const Polynomial &whole, unsigned from, unsigned width);
  /// The same number, with no unknown quotient if it is a whole atom that can be worked out.
  Polynomial unwrapped(const Polynomial &value);
  /// By intervals, with the definition of each atom that is followed in its place.
  bool isWithin(const Polynomial &value, const Interval &range);
  /// A bit for whether it is not negative, which is the same bit each time.
  Polynomial atLeastZero(const Polynomial &value);
  /// The remainder by 2^bits, or any number in its range.
  Polynomial remainderOf(const Polynomial &value, unsigned bits);
  /// All that is known is its length, and that equal operands give equal sums.
  Polynomial exclusiveOr(const Polynomial &a, const Polynomial &b);

private:
  std::optional<Polynomial> bitsOf(const Polynomial &value, unsigned from, unsigned width);
  Polynomial residueOf(const Polynomial &value, unsigned bits);
  std::optional<Polynomial> floorOf(const Polynomial &value, unsigned bits);
  bool hasUnknownQuotient(const Polynomial &value) const;

  Equations &equations_;
  /// Sources, and those of them whose definitions have a quotient that is no constant.
  std::set<unsigned> followed_, wrapped_;
  std::map<std::array<unsigned, 3>, std::optional<Polynomial>> slices_;
  std::vector<std::pair<Polynomial, Polynomial>> comparisons_;
  std::vector<std::array<Polynomial, 3>> exclusiveOrs_;
};

} // namespace atomc::audit::exact
