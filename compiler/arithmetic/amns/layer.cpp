#include "arithmetic/amns/layer.h"

#include "arithmetic/amns/parameter_file.h"
#include "arithmetic/power.h"
#include "support/number.h"

#include <algorithm>
#include <bit>
#include <cassert>

namespace atomc::amns {
namespace {

/// Up to here, a product with every loop unrolled fits the instruction cache.
constexpr unsigned mostUnrolled = 12;

std::string macro(const std::string &name, long value) {
  return "#define AMNS_" + name + " (" + std::to_string(value) + ")\n";
}

/// The numbers in two's complement, as an initializer of digits, least significant first.
std::string digitsOf(const Polynomial &numbers, unsigned numberBits, unsigned digitBits) {
  std::string text;
  std::size_t count = 0;
  for (const mpz_class &number : numbers)
    for (unsigned shift = 0; shift < numberBits; shift += digitBits)
      text += (count++ % std::min(12U, 256 / digitBits) == 0 ? "\n  " : " ") +
              toHex((number >> shift) & ((mpz_class(1) << digitBits) - 1)) + "u,";
  return " ATOMC_IN_FLASH = {" + text + "\n};\n";
}

class LayerWriter {
public:
  LayerWriter(const System &system, Reduction reduction, bool fresh,
              const arithmetic::LayerRequest &request)
      : system_(system), request_(request), barrett_(reduction == Reduction::Barrett),
        fresh_(fresh), n_(system.ring.n), word_(system.coefficientBits),
        form_(mpz_class(1) << (barrett_ ? 0 : word_)) {}

  arithmetic::Layer write() const {
    arithmetic::Layer layer{
        .name = "amns", .folders = {"amns", "indirect"}, .element = {.bytes = n_ * word_ / 8}};
    layer.files["system.h"] = sizes();
    layer.files["tables.h"] = tables();
    layer.files["weights.h"] = weights();
    // Its arrays of words and double words, and what an unrolled product spills.
    const unsigned spills = unrolling() == 2 ? 2 * n_ * n_ : 0;
    for (const char *name : {"mul", "sqr", "mul_shifted", "mul_masked"})
      layer.extraStackBytes[name] = ((fresh_ ? 16 : 14) * n_ + 8 + spills) * word_ / 8;
    for (const char *name : {"add_lazy", "sub_lazy", "scale"})
      layer.extraStackBytes[name] = (2 * n_ + 4) * word_ / 8;
    layer.extraStackBytes["evaluate"] = modulusBytes() + word_ / 8;
    if (fresh_) {
      layer.folders.insert(layer.folders.begin(), "amns/fresh");
      layer.extraStackBytes["blend"] = (n_ + 4) * word_ / 8;
      arithmetic::addMultipleKernel(layer, "element_add_multiple", target::CodeKernel::AddMultiple,
                                    word_ / request_.target.limbBits, request_);
    }
    return layer;
  }

private:
  unsigned modulusBytes() const { return (request_.modulusBits + 7) / 8; }
  /// A coefficient leaves the system in pieces that fit a number.
  unsigned pieceBytes() const { return std::min(word_ / 8, std::bit_floor(modulusBytes())); }
  /// And bytes enter it in digits that are at most rho.
  unsigned digitBytes() const { return (bitLength(system_.rho) - 1) / 8; }

  /// How many levels of a product's loops to unroll, if a coefficient is a machine word.
  unsigned unrolling() const {
    if (request_.optimize == target::Optimize::Size)
      return 0;
    return n_ <= mostUnrolled && !request_.target.microcontroller ? 2 : 1;
  }

  std::string sizes() const {
    const BarrettConstants &barrett = system_.barrettConstants;
    return "/* The number system: n coefficients, with X^n = lambda. */\n" + macro("N", n_) +
           macro("LAMBDA", system_.ring.lambda) + macro("WORD_BITS", word_) +
           macro("BARRETT_FORM", barrett_) + macro("HAS_BARRETT", system_.barrett) +
           macro("FIRST_SHIFT", barrett.firstShift) + macro("SECOND_SHIFT", barrett.secondShift) +
           macro("PIECE_BYTES", pieceBytes()) + macro("INPUT_BYTES", digitBytes()) +
           macro("UNROLLING", unrolling()) + macro("FRESH", fresh_);
  }

  /// The diagonals of the matrix of multiplication by `a`.
  Polynomial diagonals(const Polynomial &a) const {
    Polynomial words;
    for (unsigned i = 1; i < n_; ++i)
      words.emplace_back(system_.ring.lambda * a[i]);
    words.insert(words.end(), a.begin(), a.end());
    return words;
  }

  std::string tablesIn(unsigned digitBits) const {
    const auto table = [&](const char *name, const Polynomial &words) {
      return "static const amns_digit amns_" + std::string(name) + "[] AMNS_MAY_BE_UNUSED" +
             digitsOf(words, word_, digitBits);
    };
    // In the order of `amns_constant_name`.
    Polynomial constants;
    for (const mpz_class &value :
         Polynomial{1, (system_.prime + 1) / 2, mpz_class(1) << 8 * digitBytes(), form_}) {
      const Polynomial element = system_.represent(value * form_);
      assert(largestCoefficient(element) < system_.rho);
      constants.insert(constants.end(), element.begin(), element.end());
    }
    return table("m", diagonals(system_.zero)) +
           table("m_inverse", diagonals(system_.negatedInverse)) +
           (system_.barrett ? table("v", diagonals(system_.barrettConstants.v)) : "") +
           table("constants", constants);
  }

  std::string tables() const {
    if (!request_.target.portable)
      return tablesIn(std::min(word_, request_.target.limbBits));
    std::string text;
    for (unsigned bits = 8; bits <= std::min(word_, 64U); bits *= 2)
      text += (text.empty() ? "#if" : "#elif") + (" AMNS_DIGIT_BITS == " + std::to_string(bits)) +
              '\n' + tablesIn(bits);
    return text + "#endif\n";
  }

  /// What each piece of each coefficient is worth, after a first number that takes away the bias
  /// that makes the coefficients unsigned. Their bytes are big-endian.
  std::string weights() const {
    const mpz_class &prime = system_.prime;
    mpz_class weight;
    mpz_invert(weight.get_mpz_t(), form_.get_mpz_t(), prime.get_mpz_t());
    const mpz_class bias = -weight << (word_ - 1);
    Polynomial numbers{evaluate(Polynomial(n_, bias), system_.gamma, prime)};
    for (unsigned i = 0; i < n_; ++i, weight = weight * system_.gamma % prime)
      for (unsigned shift = word_; shift > 0; shift -= 8 * pieceBytes())
        numbers.emplace_back((weight << (shift - 8 * pieceBytes())) % prime);
    Polynomial bytes;
    for (const mpz_class &number : numbers)
      for (unsigned byte = modulusBytes(); byte-- > 0;)
        bytes.emplace_back(number >> 8 * byte);
    return "static const uint8_t amns_weights[]" + digitsOf(bytes, 8, 8);
  }

  const System &system_;
  const arithmetic::LayerRequest &request_;
  bool barrett_;
  bool fresh_;
  unsigned n_;
  unsigned word_;
  /// An element is held times this.
  mpz_class form_;
};

/// Whether adding M changes the bits of a coefficient all over. Only so many of them differ from
/// their neighbours in a sparse one.
bool isDense(const System &system) {
  return std::ranges::any_of(system.zero, [&](const mpz_class &coefficient) {
    const mpz_class changes = abs(coefficient) ^ abs(coefficient) >> 1;
    return 4 * mpz_popcount(changes.get_mpz_t()) >= bitLength(system.rho);
  });
}

} // namespace

arithmetic::Arithmetic arithmeticOf(const System &system, Reduction reduction,
                                    arithmetic::Forms forms) {
  assert(system.barrett || reduction == Reduction::Montgomery);
  const bool wanted = forms == arithmetic::Forms::Fresh;
  const bool fresh = wanted && system.headroom >= freshHeadroom && isDense(system);
  const unsigned growth = fresh ? freshGrowth : 1;
  arithmetic::Arithmetic arithmetic{
      .name = reduction == Reduction::Barrett ? "amns-barrett" : "amns",
      .layers = {[system, reduction, fresh](const arithmetic::LayerRequest &request) {
        assert(request.fixedModulus == system.prime);
        return LayerWriter(system, reduction, fresh, request).write();
      }},
      .headroom = {system.headroom / growth, system.maskedHeadroom() / growth},
      .parameters = formatParameters(system)};
  if (wanted && !fresh)
    declareOneForm(arithmetic, isDense(system) ? "the number system has a headroom below " +
                                                     std::to_string(freshHeadroom)
                                               : "the number system's polynomial M is sparse");
  return arithmetic;
}

} // namespace atomc::amns
