#include "arithmetic/power.h"

#include "arithmetic/stride.h"
#include "support/number.h"
#include "support/prime.h"

#include <llvm/Support/MathExtras.h>

namespace atomc::arithmetic {
namespace {

using target::CodeKernel;

/// The factor 2^16 - 1 of runtime/redundant/redundant.h, a bit for a sum of two elements, and one
/// for the bias of `blend`.
constexpr unsigned redundantBits = 18;

struct CodeFunction {
  const char *name;
  CodeKernel kernel;
  const char *parameters;
};

constexpr const char *halvingParameters =
    "void *to, const void *from, size_t count, const uint8_t *codes";
constexpr const char *multipleParameters =
    "atomc_limb *total, const atomc_limb *a, atomc_limb factor, const uint8_t *code";
constexpr const char *multipleNeeds =
    "(and (one_of code 3) (<= factor (- (mod 0xffff (span limb_bytes)) code)))";
constexpr CodeFunction codeFunctions[] = {
    {"encode", CodeKernel::Encode, "void *packed, const uint8_t *bytes, size_t length"},
    {"read_code", CodeKernel::Read, "uint8_t *code, const void *packed, size_t position"},
    {"copy_codes", CodeKernel::Copy, "void *to, const void *from, size_t bytes"},
    {"halve_code_bytes", CodeKernel::HalveBytes, halvingParameters},
    {"halve_code_limbs", CodeKernel::HalveLimbs, halvingParameters},
    {"load_limbs", CodeKernel::LoadLimbs, "atomc_limb *limbs, const uint8_t *bytes, size_t length"},
    {"store_limbs", CodeKernel::StoreLimbs,
     "const atomc_limb *limbs, uint8_t *bytes, size_t length, atomc_limb error"},
    {"add_to_limbs", CodeKernel::AddLimbs,
     "atomc_limb *total, size_t size, const atomc_limb *a, size_t a_size"},
    {"reaches", CodeKernel::Reaches,
     "uint8_t *code, const uint8_t *bytes, size_t length, size_t least"},
    {"at_least", CodeKernel::AtLeast,
     "uint8_t *code, const uint8_t *bytes, size_t length, const uint8_t *bound"},
    {"add_multiple", CodeKernel::AddMultiple, multipleParameters}};

Layer codesLayer(const std::map<std::string, target::Circuit> &circuits,
                 const LayerRequest &request) {
  const target::CodeGenerator &generator = request.target.isa().codes.value();
  Layer layer{.name = "codes", .folders = {"codes"}, .elementTerms = ""};
  const auto symbolOf = [&](const std::string &name) { return request.prefix + "codes_" + name; };
  const auto define = [&](const std::string &name, const std::string &parameters,
                          std::string assembly) {
    layer.foreign[name] = {"void ATOMC_FN(" + name + ")(" + parameters + ')', std::move(assembly),
                           generator.stackBytes};
  };
  for (const auto &[name, kernel, parameters] : codeFunctions)
    define(name, parameters, generator.writeKernel(symbolOf(name), kernel, request.belowLimbs));
  layer.foreign["add_multiple"].contract = {
      .needs = multipleNeeds,
      .gives = "(= total (mod (+ old_total (* (+ factor code) a)) R))",
      .tables = {{"code", "1"}}};
  for (const auto &[name, circuit] : circuits)
    define(name, "uint8_t *slots", generator.writeCircuit(symbolOf(name), circuit));
  return layer;
}

Layer redundantLayer(const std::optional<mpz_class> &stride, unsigned spareBits,
                     const LayerRequest &request) {
  const unsigned limbBits = request.target.limbBits;
  Layer layer{
      .name = "redundant",
      .folders = {"redundant"},
      .extra = {.elements = stride ? 2U : 1U, .bytes = (request.inverseLimbs + 1) * limbBits / 8}};
  // A selection needs the bit at this place and the next in one limb. After the top bit of a byte
  // comes a whole further byte, so there is room to move up by one.
  const unsigned least = request.modulusBits + spareBits - 2;
  const std::string wideBits = std::to_string(least % 8 == 7 ? least + 1 : least);
  layer.files["wide.h"] = "#define ATOMC_WIDE_BITS " + wideBits + '\n';
  layer.elementTerms =
      "(define wide_bits " + wideBits + ") " +
      (stride ? "(define step stride) (define has_stride (= stride " + toHex(*stride) + "))\n"
              : "(define step n) (define has_stride 1)\n") +
      runtimeFile("redundant/elements.terms")->str();
  if (stride) {
    const mpz_class wide = *stride * 0xffff;
    const mpz_class radix = mpz_class(1) << limbBits * request.inverseLimbs;
    mpz_class inverse = -wide;
    mpz_invert(inverse.get_mpz_t(), inverse.get_mpz_t(), radix.get_mpz_t());
    layer.files["stride.h"] = strideHeader({{*stride, request.belowLimbs},
                                            {wide, request.belowLimbs},
                                            {inverse, request.inverseLimbs}},
                                           request);
  }
  return layer;
}

Layer withSelections(Layer layer, const LayerRequest &request) {
  layer.folders.emplace_back("choice");
  const unsigned limbs = layer.element.elements * request.belowLimbs +
                         llvm::divideCeil(8 * layer.element.bytes, request.target.limbBits);
  addMultipleKernel(layer, "element_add_multiple", CodeKernel::AddMultiple, limbs, request);
  return layer;
}

Layer blindedLayer(const LayerRequest &request) {
  const bool isField = request.fixedModulus && passesAsPrime(*request.fixedModulus);
  return {.name = "blinded",
          .folders = {"blinded", isField ? "blinded/field" : "blinded/ring"},
          .elementTerms = ""};
}

} // namespace

Arithmetic redundantArithmetic(const std::optional<mpz_class> &fixedModulus) {
  Arithmetic arithmetic{.spareBits = redundantBits};
  const std::optional<mpz_class> stride = chooseStride(fixedModulus, arithmetic);
  arithmetic.layers.emplace_back(
      [stride, spareBits = arithmetic.spareBits](const LayerRequest &request) {
        return redundantLayer(stride, spareBits, request);
      });
  return arithmetic;
}

void declareOneForm(Arithmetic &arithmetic, const std::string &reason) {
  arithmetic.powerLeaks.push_back(
      "Equal and special operands, to power analysis: an element has one form, since " + reason +
      ". A selected operand equals a stored one, so comparing two parts of a trace may show the "
      "selection, and an operand of 0 or 1 may show.");
}

void addMultipleKernel(Layer &layer, const std::string &name, CodeKernel kernel, unsigned limbs,
                       const LayerRequest &request) {
  const target::CodeGenerator &generator = request.target.isa().codes.value();
  Function function{"void ATOMC_FN(" + name + ")(" + multipleParameters + ')',
                    generator.writeKernel(request.prefix + layer.name + '_' + name, kernel, limbs),
                    generator.stackBytes};
  if (const std::string bytes = std::to_string(limbs * request.target.limbBits / 8);
      kernel == CodeKernel::AddMultiple)
    function.contract = {.needs = multipleNeeds,
                         .gives = "(congruent_by total (+ old_total (* (+ factor code) a)) (span " +
                                  bytes + "))",
                         .tables = {{"code", "1"}},
                         .lengths = {{"total", bytes}, {"a", bytes}}};
  layer.foreign.emplace(name, std::move(function));
}

Arithmetic withPowerProtection(Arithmetic arithmetic,
                               std::map<std::string, target::Circuit> circuits) {
  auto &layers = arithmetic.layers;
  if (!layers.empty())
    layers.back() = [make = layers.back()](const LayerRequest &request) {
      return withSelections(make(request), request);
    };
  // A binary field inverts by a public power. Points that need no fresh forms have a fresh Z.
  if (arithmetic.forms != Forms::Any && arithmetic.name != "binary")
    layers.emplace_back(blindedLayer);
  layers.emplace(layers.begin(), [circuits = std::move(circuits)](const LayerRequest &request) {
    return codesLayer(circuits, request);
  });
  return arithmetic;
}

} // namespace atomc::arithmetic
