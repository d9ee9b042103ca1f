#pragma once

#include "support/deadline.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/Support/Allocator.h>

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

namespace atomc::audit::exact {

/// Bits as polynomials over GF(2) of degree at most 2, in algebraic normal form. A product in a
/// binary field never leaves that degree.
///
/// A variable stands for one function of the inputs, and what has a higher degree becomes a new
/// variable. That forgets how variables are related, which may lose a proof but makes none false:
/// an identity of polynomials holds whatever the variables are. An operation throws GaveUp once
/// there has been too much work, or the time has run out.
class BitForms {
public:
  /// Different ones may have the same normal form.
  using Bit = std::uint32_t;
  static constexpr Bit zero = 0;
  static constexpr Bit one = 1;
  /// The numbers of two different variables, the greater in the upper half. The number 0 stands for
  /// no factor, and goes in the upper half if it is one of the two.
  using Monomial = std::uint32_t;
  /// A sum of different monomials, in ascending order: 1, the variables, and then the products.
  using Form = llvm::ArrayRef<Monomial>;

  explicit BitForms(const Deadline &deadline);

  Bit variable();
  Bit sum(Bit a, Bit b);
  Bit product(Bit a, Bit b);
  /// Bit `index` of the carry-less product.
  Bit column(llvm::ArrayRef<Bit> a, llvm::ArrayRef<Bit> b, unsigned index);
  /// The bit that tells whether all of these are 0.
  Bit noneOf(llvm::ArrayRef<Bit> bits);

  Form formOf(Bit bit);
  /// Whether all of them have the normal form 0. It writes none out, which for the bits of a long
  /// product would take gigabytes.
  bool vanish(llvm::ArrayRef<Bit> bits);

private:
  /// It has a form, or is the sum of two older ones, or both.
  struct Node {
    std::optional<Form> form;
    Bit left = zero;
    Bit right = zero;
  };
  using Monomials = std::vector<Monomial>;

  void spend(std::size_t work);
  Bit add(const Node &node);
  Form keep(const Monomials &monomials);
  Bit withForm(Monomials monomials);
  Monomial newVariable();
  Form asFactor(Bit bit);
  void multiply(Bit a, Bit b, Monomials &sum);

  const Deadline deadline_;
  std::vector<Node> nodes_;
  llvm::DenseMap<Bit, Form> factors_;
  llvm::BumpPtrAllocator forms_;
  /// The variables that stand for forms, and for the tests of several for zero.
  std::map<Monomials, Monomial> names_;
  std::map<std::vector<Monomials>, Bit> zeroTests_;
  Monomial variables_ = 0;
  std::size_t work_ = 0;
};

} // namespace atomc::audit::exact
