#include "fault/judge.h"

#include "support/number.h"

#include <algorithm>
#include <set>

namespace atomc::fault {
namespace {

/// Any wrong result may share a small factor with the modulus, by chance.
constexpr unsigned leastFactorBits = 31;
/// So many different bytes of a key, in a row, are no accident.
constexpr unsigned keyPieceBytes = 8;

bool anyHolds(const std::vector<Bytes> &buffers, const Bytes &piece) {
  return std::ranges::any_of(
      buffers, [&](const Bytes &bytes) { return !std::ranges::search(bytes, piece).empty(); });
}

} // namespace

Judge::Judge(const Bench &bench)
    : subject_(bench.subject), right_(bench.right),
      untouched_(bench.endingOf(bench.board.start).outputs) {
  for (std::size_t output = 0; subject_.curve && output < right_.outputs.size(); ++output)
    for (const bool littleEndian : {false, true})
      if (isOnCurve(right_, {output, littleEndian})) {
        points_.push_back({output, littleEndian});
        break;
      }
  if (subject_.curve && points_.empty() && !subject_.isGenerated)
    throw Error("without a fault, no output is a point of " + subject_.curve->name,
                "--curve is for an output that ends with X and Y; give valid inputs with --param");

  // Limbs hold a key's bytes in the other order.
  for (const Key &key : subject_.keys)
    for (unsigned at = 0; at + keyPieceBytes <= key.bytes; ++at) {
      const auto first = subject_.call.buffers[key.buffer].begin() + key.offset + at;
      const Bytes piece(first, first + keyPieceBytes);
      for (const Bytes &form : {piece, Bytes(piece.rbegin(), piece.rend())})
        if (std::set(piece.begin(), piece.end()).size() > keyPieceBytes / 2 &&
            !anyHolds(right_.outputs, form) && !anyHolds(untouched_, form))
          keyPieces_.push_back(form);
    }
}

bool Judge::isOnCurve(const Ending &ending, PointLayout layout) const {
  const Bytes &bytes = ending.outputs[layout.output];
  // An odd byte in front is SEC 1's tag.
  const auto half = static_cast<std::ptrdiff_t>(bytes.size() / 2);
  const auto middle = bytes.end() - half;
  return subject_.curve->contains({numberOf({middle - half, middle}, layout.littleEndian),
                                   numberOf({middle, bytes.end()}, layout.littleEndian)});
}

/// A result that is right, or zero, modulo only some factors of n has those in common with it. For
/// a signature s', gcd(s' - s, n) is also Lenstra's gcd(s'^e - m, n), which needs no right one.
std::optional<mpz_class> Judge::factorFrom(const Ending &ending) const {
  for (const mpz_class &modulus : subject_.moduli)
    for (std::size_t output = 0; output < ending.outputs.size(); ++output)
      for (const bool littleEndian : {false, true}) {
        if (subject_.isGenerated && littleEndian != subject_.outputs[output].littleEndian)
          continue;
        const mpz_class wrong = numberOf(ending.outputs[output], littleEndian);
        const mpz_class right = numberOf(right_.outputs[output], littleEndian);
        const unsigned least = std::clamp(bitLength(modulus) / 2, 3U, leastFactorBits + 1) - 1;
        for (const mpz_class &multiple : {mpz_class(wrong - right), wrong})
          if (mpz_class factor = gcd(multiple, modulus);
              std::min(bitLength(factor), bitLength(modulus / factor)) >= least &&
              right % factor != 0)
            return factor;
      }
  return std::nullopt;
}

bool Judge::holdsKey(const Ending &ending) const {
  return std::ranges::any_of(keyPieces_,
                             [&](const Bytes &piece) { return anyHolds(ending.outputs, piece); });
}

Verdict Judge::judge(const Ending &ending) const {
  if (ending.way != Ending::Way::Returned)
    return {Outcome::Crashed};
  // The caller goes wrong if its registers are lost, but a wrong result is worse.
  const auto harmless = [&](Outcome outcome) {
    return Verdict{ending.keepsRegisters ? outcome : Outcome::Crashed};
  };
  const bool readsResult = subject_.success || subject_.outputs.empty();
  if (ending.outputs == right_.outputs && (!readsResult || ending.result == right_.result))
    return harmless(Outcome::NoEffect);

  const bool reportsError = subject_.success && ending.result != *subject_.success;
  bool givesNothing = true;
  for (const auto &[bytes, right, before] : llvm::zip(ending.outputs, right_.outputs, untouched_))
    givesNothing &= bytes == right || bytes == before || bytes == Bytes(bytes.size());
  if (reportsError && givesNothing)
    return harmless(Outcome::Detected);

  if (const std::optional<mpz_class> factor = factorFrom(ending))
    return {Outcome::Released, Harm::FactorsModulus, *factor};
  if (holdsKey(ending))
    return {Outcome::Released, Harm::HoldsKey};
  if (!std::ranges::all_of(points_, [&](PointLayout each) { return isOnCurve(ending, each); }))
    return {Outcome::Released, Harm::LeavesCurve};
  const Validity validity = subject_.validate ? subject_.validate(ending.outputs) : Validity::Wrong;
  if (validity == Validity::Valid)
    return harmless(reportsError ? Outcome::Detected : Outcome::OtherValid);
  return {Outcome::Released, validity == Validity::Weak ? Harm::WeakNonce : Harm::None};
}

} // namespace atomc::fault
