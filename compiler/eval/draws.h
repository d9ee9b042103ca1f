#pragma once

#include "ir/schedule.h"
#include "support/random_stream.h"

namespace atomc::eval {

/// What decides the random integers of a run.
struct Luck {
  /// Gives the values that compiled code draws under `run --seed`.
  std::uint64_t seed = 0;
  /// If not empty it takes the seed's place, and is repeated as needed. Each is taken modulo its
  /// bound, so {0} and {-1} are the two extremes.
  std::vector<mpz_class> values;
};

/// The random integers of one run.
class Draws {
public:
  explicit Draws(const Luck &luck = {}) : listed_(luck.values), stream_(luck.seed) {}
  explicit Draws(const RandomStream &stream) : stream_(stream) {}

  /// The value of `draw`, whose operand is `bound`. Throws Violation if that is not positive.
  mpz_class next(const mpz_class &bound, const ir::Expr &draw);
  const std::vector<mpz_class> &drawn() const { return drawn_; }

private:
  mpz_class takeBytes(unsigned count);

  std::vector<mpz_class> listed_;
  RandomStream stream_;
  std::vector<mpz_class> drawn_;
};

} // namespace atomc::eval
