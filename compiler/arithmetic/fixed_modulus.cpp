#include "arithmetic/fixed_modulus.h"

#include "arithmetic/power_chain.h"
#include "support/number.h"
#include "support/prime.h"
#include "targets/isa/sparse_modulus.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>

namespace atomc::arithmetic {
namespace {

/// A compiler makes a product with 1 an addition.
unsigned costInC(std::uint64_t magnitude) {
  return magnitude == 1 ? 1 : 2;
}

std::string signedWordMacros(const target::SparseModulus &n) {
  const auto literal = [](std::uint64_t word) { return toHex(mpz_class(word)) + 'u'; };
  const bool subtracts = n.low != 1 || std::ranges::any_of(n.words, &target::SignedWord::negative);
  std::string text = "#define ATOMC_LOW_WORD " + literal(n.low) + "\n#define ATOMC_LOW_INVERSE " +
                     literal(n.inverse) + "\n#define ATOMC_SUBTRACTS " + (subtracts ? '1' : '0') +
                     "\n#define ATOMC_WORD_COUNT " + std::to_string(n.words.size()) +
                     "\n#define ATOMC_SIGNED_WORDS";
  for (unsigned index = 0; const target::SignedWord &word : n.words)
    text += " \\\n  ATOMC_WORD(" + std::to_string(index++) +
            (word.negative ? ", minus, " : ", plus, ") + std::to_string(word.position) + ", " +
            literal(word.magnitude) + ')';
  return text + '\n';
}

std::optional<std::string> signedWordsHeader(const target::Target &target,
                                             const RuntimeRequest &request) {
  const auto limbsOf = [&](unsigned bits) { return llvm::divideCeil(request.modulusBits, bits); };
  const target::KernelRequest kernels{.modulusBits = request.modulusBits,
                                      .optimize = request.optimize,
                                      .fixedModulus = request.fixedModulus};
  const unsigned limbs = limbsOf(target.limbBits);
  const std::optional<target::SparseModulus> n =
      target::sparseModulusOf(kernels, target.limbBits, limbs, costInC, limbs);
  if (!n)
    return std::nullopt;
  if (!request.anyLimbSize)
    return signedWordMacros(*n);
  std::string text;
  for (const unsigned bits : {8, 16, 32, 64})
    text += (text.empty() ? "#if" : "#elif") + (" ATOMC_LIMB_BITS == " + std::to_string(bits)) +
            '\n' + signedWordMacros(target::SparseModulus(n->n, bits, limbsOf(bits), costInC));
  return text + "#endif\n";
}

} // namespace

Layer baseLayer(const target::Target &target, const RuntimeRequest &request,
                const target::KernelSet &kernels) {
  Layer layer{.folders = {"include", "mp", "mp/kernels", "random", "scalar"}};
  // Division steps need 128-bit integers, which C99 lacks.
  if (target.limbBits == 64 && !target.portable) {
    layer.folders.insert(layer.folders.begin(), "divsteps");
    // Five numbers, in digits of 62 bits.
    layer.extraStackBytes["invert"] = 5 * 8 * (64 * kernels.limbs / 62 + 1);
  }
  // The quicker set-up computes modulo a multiple of n, which kernels for one modulus cannot.
  if (request.optimize == target::Optimize::Size || request.fixedModulus)
    layer.folders.insert(layer.folders.begin(), "mp/compact");
  if (!request.fixedModulus || request.optimize != target::Optimize::Speed)
    return layer;
  const std::optional<std::string> header =
      target.isa().generateKernels ? std::nullopt : signedWordsHeader(target, request);
  if (header) {
    layer.folders.insert(layer.folders.begin(), "sparse");
    layer.files["signed_words.h"] = *header;
  }
  const mpz_class &n = *request.fixedModulus;
  if ((header || kernels.invertsByPower) && n > 3 && passesAsPrime(n))
    layer.functions["invert"] = inverseByPower(n);
  return layer;
}

} // namespace atomc::arithmetic
