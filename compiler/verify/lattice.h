#pragma once

#include "eval/linear.h"

#include <map>

namespace atomc::verify {

/// The whole multiples of some forms, and their sums. Constants are ignored.
class Lattice {
public:
  using Form = eval::Linear<mpz_class>;

  /// Returns whether the lattice grew.
  bool insert(Form form);
  /// Independent forms that generate it, each under its first variable.
  const std::map<unsigned, Form> &basis() const { return rows_; }
  /// A member, as a form over the keys of the basis.
  Form inBasis(Form member) const;

private:
  std::map<unsigned, Form> rows_;
};

} // namespace atomc::verify
