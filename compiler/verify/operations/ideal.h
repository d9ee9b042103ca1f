#pragma once

#include "algebra/polynomial.h"
#include "support/deadline.h"

#include <vector>

namespace atomc::verify::operations {

/// Untrusted. Divides by the beginning of a Gröbner basis over the integers, which Buchberger's
/// algorithm gives within a fixed effort. Later variables are rewritten in terms of earlier ones.
class Ideal {
public:
  /// A polynomial, and what multiplies each generator in it.
  struct Combination {
    algebra::Polynomial value;
    std::vector<algebra::Polynomial> cofactors;

    void subtract(const algebra::Polynomial &factor, const Combination &other);
  };

  void add(const algebra::Polynomial &generator, const Deadline &deadline);
  std::size_t generators() const { return generators_; }
  /// The remainder, which is the dividend plus those multiples of the generators.
  Combination divide(const algebra::Polynomial &dividend) const { return reduce({dividend}); }

private:
  Combination reduce(Combination rest) const;
  void insert(Combination member, std::vector<Combination> &pending);

  std::vector<Combination> basis_;
  std::size_t generators_ = 0;
};

unsigned degreeOf(const algebra::Polynomial &polynomial);

} // namespace atomc::verify::operations
