#include "verify/lattice.h"

// Untrusted: Z3 checks the projection that is built on it.

namespace atomc::verify {

bool Lattice::insert(Form form) {
  form.constant = 0;
  bool grew = false;
  while (!form.isConstant()) {
    const unsigned pivot = form.terms.front().first;
    const auto [row, isNew] = rows_.try_emplace(pivot, form);
    if (isNew)
      return true;
    // Euclid's algorithm on the two leading coefficients.
    form = form.plus(-(form.coefficient(pivot) / row->second.coefficient(pivot)), row->second);
    if (form.coefficient(pivot) != 0) {
      std::swap(form, row->second);
      grew = true;
    }
  }
  return grew;
}

Lattice::Form Lattice::inBasis(Form member) const {
  Form result(member.constant);
  for (const auto &[pivot, row] : rows_) {
    const mpz_class multiple = member.coefficient(pivot) / row.coefficient(pivot);
    member = member.plus(-multiple, row);
    result = result.plus(multiple, Form::variable(pivot));
  }
  return result;
}

} // namespace atomc::verify
