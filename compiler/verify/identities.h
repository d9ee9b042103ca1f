#pragma once

#include "smt/script.h"
#include "verify/invariants.h"

namespace atomc::verify {

/// Terms that are to be added, kept apart even where they are alike.
using Sum = std::vector<std::pair<eval::Monomial, mpq_class>>;

/// Writes claims about the nodes of one tape as polynomial identities, in which Z3 carries out the
/// tape's operations itself. Each coordinate x has a variable that stands for m^(x/n), with n such
/// that all powers are whole, and negative powers are multiplied out.
class Identities {
public:
  /// `leaves` gives the value of each node that is not to be computed from its operands. Claims are
  /// written by `finish`.
  Identities(const eval::Tape &tape, std::function<std::optional<Sum>(eval::NodeId)> leaves)
      : tape_(tape), leaves_(std::move(leaves)) {}

  void claimValue(eval::NodeId node, Sum value) { values_.emplace_back(node, std::move(value)); }
  void claimEqual(eval::NodeId a, eval::NodeId b) { pairs_.emplace_back(a, b); }

  /// Throws GaveUp if a power is too high to write out.
  void finish(smt::Script &script);

private:
  /// `numerator / m^denominator`, where no coefficient of the denominator is negative.
  struct Fraction {
    smt::Term numerator;
    Logarithm denominator;
  };

  std::map<eval::NodeId, std::optional<Sum>> neededNodes() const;
  void noteScales(const Sum &sum);
  smt::Term power(const smt::Term &base, const mpq_class &exponent);
  smt::Term over(const Fraction &value, const Logarithm &denominator);
  Fraction fractionOf(const Sum &sum);
  Fraction apply(const eval::Node &node, const Fraction &left, const Fraction &right);

  const eval::Tape &tape_;
  std::function<std::optional<Sum>(eval::NodeId)> leaves_;
  std::vector<std::pair<eval::NodeId, Sum>> values_;
  std::vector<std::pair<eval::NodeId, eval::NodeId>> pairs_;
  smt::Script *script_ = nullptr;
  /// For each coordinate, the largest number of which all its coefficients are multiples.
  std::map<unsigned, mpq_class> units_;
};

} // namespace atomc::verify
