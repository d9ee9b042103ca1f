#pragma once

#include <gmpxx.h>

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace atomc::verify::points {

/// An index into a Circuit. Equal expressions have the same one.
using Ref = unsigned;

/// Expressions over named variables, each kept once.
class Circuit {
public:
  struct Gate {
    enum class Kind { Variable, Literal, Add, Subtract, Multiply, Halve };

    Kind kind = Kind::Literal;
    Ref left = 0;
    Ref right = 0;
    /// A variable's name, or a literal in decimal.
    std::string text;

    bool isLeaf() const { return kind <= Kind::Literal; }
    auto operator<=>(const Gate &) const = default;
  };

  Ref variable(const std::string &name) { return intern({Gate::Kind::Variable, 0, 0, name}); }
  Ref literal(const mpz_class &value) {
    return intern({Gate::Kind::Literal, 0, 0, value.get_str()});
  }
  Ref add(Ref a, Ref b);
  Ref subtract(Ref a, Ref b);
  Ref multiply(Ref a, Ref b);
  Ref halve(Ref a) { return intern({Gate::Kind::Halve, a, a}); }
  Ref power(Ref a, unsigned exponent);

  const Gate &operator[](Ref ref) const { return gates_[ref]; }
  /// The gates that the roots need, operands first.
  std::vector<Ref> cone(const std::vector<Ref> &roots) const;

private:
  Ref intern(const Gate &gate);
  bool is(Ref ref, const char *literal) const;

  std::vector<Gate> gates_;
  std::map<Gate, Ref> known_;
};

/// A quotient of gates that do not halve. The denominator stays a product, so that sums need no
/// gcd.
struct Fraction {
  Circuit *circuit = nullptr;
  Ref numerator = 0;
  /// Factors, and their exponents.
  std::map<Ref, unsigned> denominator;

  Fraction integer(const mpz_class &value) const { return {circuit, circuit->literal(value)}; }
  /// The exponent may be negative.
  Fraction power(long exponent) const;
  /// The numerator and each factor.
  std::vector<Ref> gates() const;

  auto operator<=>(const Fraction &) const = default;
};

Fraction operator+(const Fraction &a, const Fraction &b);
Fraction operator-(const Fraction &a, const Fraction &b);
Fraction operator*(const Fraction &a, const Fraction &b);
/// The divisor must not be the zero function.
Fraction operator/(const Fraction &a, const Fraction &b);

/// The gate's value where some variables are replaced.
Fraction substitute(Circuit &circuit, Ref root, const std::map<Ref, Fraction> &replaced);

} // namespace atomc::verify::points
