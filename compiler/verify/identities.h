#pragma once

#include "algebra/fraction.h"
#include "smt/script.h"
#include "verify/invariants.h"

namespace atomc::verify {

/// Terms that are to be added, kept apart even where they are alike.
using Sum = std::vector<std::pair<eval::Monomial, mpq_class>>;

/// Writes claims about the nodes of one tape as polynomial identities, in which Z3 carries out the
/// tape's operations itself. Each coordinate x has a variable that stands for m^(x/n), with n such
/// that all powers are whole, and negative powers are multiplied out.
///
/// That is sound for residues: all that is ever multiplied out is 2 and powers of m and of the
/// other units, and never a symbol, which may stand for any element.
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
  std::map<eval::NodeId, std::optional<Sum>> neededNodes() const;
  void noteScales(const Sum &sum);
  algebra::Fraction fractionOf(const Sum &sum);

  const eval::Tape &tape_;
  std::function<std::optional<Sum>(eval::NodeId)> leaves_;
  std::vector<std::pair<eval::NodeId, Sum>> values_;
  std::vector<std::pair<eval::NodeId, eval::NodeId>> pairs_;
  algebra::Graph graph_;
  /// For each coordinate, the largest number of which all its coefficients are multiples.
  std::map<unsigned, mpq_class> units_;
};

} // namespace atomc::verify
