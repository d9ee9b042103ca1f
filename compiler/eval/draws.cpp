#include "eval/draws.h"

#include "eval/interpreter.h"
#include "ir/randomness.h"

namespace atomc::eval {

mpz_class Draws::takeBytes(unsigned count) {
  std::vector<std::uint8_t> bytes(count);
  stream_.fill(bytes.data(), count);
  mpz_class number;
  mpz_import(number.get_mpz_t(), count, -1, 1, 0, 0, bytes.data());
  return number;
}

mpz_class Draws::next(const mpz_class &bound, const ir::Expr &draw) {
  if (bound <= 0)
    throw Violation{draw.where, "this draws from " + bound.get_str() + " values"};
  mpz_class value;
  if (!listed_.empty())
    value = listed_[drawn_.size() % listed_.size()];
  else if (const std::optional<unsigned> bits = ir::exactDrawBits(draw))
    value = takeBytes((*bits + 7) / 8);
  else
    value = bound * takeBytes(ir::scaledDrawBytes) >> 8 * ir::scaledDrawBytes;
  mpz_mod(value.get_mpz_t(), value.get_mpz_t(), bound.get_mpz_t());
  return drawn_.emplace_back(std::move(value));
}

} // namespace atomc::eval
