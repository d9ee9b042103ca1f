#include "arithmetic/stride.h"

#include "arithmetic/runtime.h"

#include <algorithm>

namespace atomc::arithmetic {
namespace {

/// A factor of 16 bits changes all but 8 bits of such a run.
constexpr unsigned longestRunInStride = 24;
/// Where a factor is needed anyway, one that leaves no bit unchanged is little longer.
constexpr unsigned longestRunInMultiple = 16;
/// A kernel loads limbs that are up to so many bits apart into one register in turn.
constexpr unsigned farthestNeighbour = 128;
/// Enough for the prime of any curve, and little beside a modulus of RSA's size.
constexpr unsigned mostStrideFactorBits = 640;

bool hasLongRun(const mpz_class &number, unsigned longest) {
  const std::string bits = number.get_str(2);
  return std::ranges::any_of(std::string("01"), [&](char bit) {
    return bits.find(std::string(longest + 1, bit)) != std::string::npos;
  });
}

/// A short multiple of a sparse number has copies of the factor in it, and so has each multiple of
/// that. The distance between two copies would be much the same for all forms of a residue.
bool isDense(const mpz_class &multiple) {
  for (unsigned apart = 8; apart <= farthestNeighbour; apart += 8)
    if (hasLongRun(multiple ^ multiple >> apart, longestRunInMultiple))
      return false;
  return !hasLongRun(multiple, longestRunInMultiple);
}

} // namespace

std::optional<mpz_class> chooseStride(const std::optional<mpz_class> &modulus,
                                      Arithmetic &arithmetic) {
  // Only numbers of twice the length would give every modulus a dense multiple.
  if (!modulus)
    arithmetic.powerLeaks.push_back(
        "The exponent, to power analysis, if the modulus has more than " +
        std::to_string(longestRunInStride) +
        " equal bits in a row, as the primes of most curves do: the forms of a residue "
        "then share limbs. Build such a modulus in with --modulus.");
  if (!modulus || !hasLongRun(*modulus, longestRunInStride))
    return std::nullopt;
  for (unsigned bits = 8; bits <= mostStrideFactorBits; bits += 8) {
    // The first bits of the root of 3 have no pattern.
    const mpz_class factor = mpz_class(sqrt(mpz_class(3) << 2 * (bits - 1))) | 1;
    if (mpz_class stride = factor * *modulus; isDense(stride)) {
      arithmetic.spareBits += bits;
      return stride;
    }
  }
  arithmetic.powerLeaks.emplace_back(
      "Equal operands, to power analysis: the modulus has so long a run of equal bits that the "
      "forms of a residue share limbs. Comparing two parts of a trace may show a selection.");
  return std::nullopt;
}

std::string strideHeader(std::initializer_list<std::pair<mpz_class, unsigned>> numbers,
                         const LayerRequest &request) {
  return "#define ATOMC_STRIDE_LIMBS " + listLimbs(numbers, request.target.limbBits) + '\n';
}

} // namespace atomc::arithmetic
