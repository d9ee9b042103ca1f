#pragma once

#include <gmpxx.h>
#include <llvm/ADT/SmallVector.h>

#include <algorithm>
#include <tuple>

namespace atomc::eval {

/// A constant plus multiples of numbered variables.
template <class Number> struct Linear {
  using Term = std::pair<unsigned, Number>;

  /// In order of variable, and never with the coefficient zero.
  llvm::SmallVector<Term, 2> terms;
  Number constant{0};

  Linear() = default;
  Linear(const Number &value) : constant(value) {}
  Linear(int value) : constant(value) {}
  static Linear variable(unsigned id) {
    Linear form;
    form.terms.emplace_back(id, Number(1));
    return form;
  }

  bool isConstant() const { return terms.empty(); }
  bool isZero() const { return terms.empty() && constant == 0; }
  Number coefficient(unsigned id) const {
    const auto term = std::ranges::lower_bound(terms, id, {}, &Term::first);
    return term != terms.end() && term->first == id ? term->second : Number(0);
  }

  /// this + factor * other.
  Linear plus(const Number &factor, const Linear &other) const {
    Linear sum(Number(constant + factor * other.constant));
    auto mine = terms.begin();
    for (const auto &[id, coefficient] : other.terms) {
      for (; mine != terms.end() && mine->first < id; ++mine)
        sum.terms.push_back(*mine);
      Number total = factor * coefficient;
      if (mine != terms.end() && mine->first == id)
        total += (mine++)->second;
      if (total != 0)
        sum.terms.emplace_back(id, std::move(total));
    }
    sum.terms.append(mine, terms.end());
    return sum;
  }

  /// Replaces each variable by the form that `valueOf` gives for it.
  template <class ValueOf> Linear substitute(const ValueOf &valueOf) const {
    Linear result(constant);
    for (const auto &[id, coefficient] : terms)
      result = result.plus(coefficient, valueOf(id));
    return result;
  }

  friend Linear operator+(const Linear &a, const Linear &b) { return a.plus(Number(1), b); }
  friend Linear operator-(const Linear &a, const Linear &b) { return a.plus(Number(-1), b); }
  friend Linear operator-(const Linear &a) { return Linear() - a; }
  friend Linear operator*(const Number &factor, const Linear &a) {
    return Linear().plus(factor, a);
  }
  friend bool operator==(const Linear &a, const Linear &b) {
    return a.constant == b.constant && a.terms == b.terms;
  }
  friend bool operator<(const Linear &a, const Linear &b) {
    return a.terms == b.terms ? a.constant < b.constant : a.terms < b.terms;
  }
};

/// A logarithm to the base m.
using Logarithm = Linear<mpq_class>;

} // namespace atomc::eval
