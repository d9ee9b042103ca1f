#include "arithmetic/power.h"

#include <llvm/Support/MathExtras.h>

namespace atomc::arithmetic {
namespace {

using target::CodeKernel;

/// The factor 2^16 - 1 of runtime/redundant/redundant.h, and a bit for a sum of two elements.
constexpr unsigned redundantBits = 17;

struct CodeFunction {
  const char *name;
  CodeKernel kernel;
  const char *parameters;
};

constexpr const char *halvingParameters =
    "void *to, const void *from, size_t count, const uint8_t *codes";
constexpr CodeFunction codeFunctions[] = {
    {"encode", CodeKernel::Encode, "void *packed, const uint8_t *bytes, size_t length"},
    {"read_code", CodeKernel::Read, "uint8_t *code, const void *packed, size_t position"},
    {"copy_codes", CodeKernel::Copy, "void *to, const void *from, size_t bytes"},
    {"halve_code_bytes", CodeKernel::HalveBytes, halvingParameters},
    {"halve_code_limbs", CodeKernel::HalveLimbs, halvingParameters},
    {"add_multiple", CodeKernel::AddMultiple,
     "atomc_limb *total, const atomc_limb *a, atomc_limb factor, const uint8_t *code"}};

Layer codesLayer(const std::map<std::string, target::Circuit> &circuits,
                 const LayerRequest &request) {
  const target::CodeGenerator &generator = request.target.isa().codes.value();
  const unsigned limbs =
      llvm::divideCeil(request.modulusBits + redundantBits, request.target.limbBits);
  Layer layer{.name = "codes", .folders = {"codes"}};
  const auto symbolOf = [&](const std::string &name) { return request.prefix + "codes_" + name; };
  const auto define = [&](const std::string &name, const std::string &parameters,
                          std::string assembly) {
    layer.foreign[name] = {"void ATOMC_FN(" + name + ")(" + parameters + ')', std::move(assembly),
                           generator.stackBytes};
  };
  for (const auto &[name, kernel, parameters] : codeFunctions)
    define(name, parameters, generator.writeKernel(symbolOf(name), kernel, limbs));
  for (const auto &[name, circuit] : circuits)
    define(name, "uint8_t *slots", generator.writeCircuit(symbolOf(name), circuit));
  return layer;
}

Layer redundantLayer(const LayerRequest &request) {
  const unsigned limbBytes = request.target.limbBits / 8;
  return {.name = "redundant",
          .folders = {"redundant"},
          .extra = {.elements = 1, .bytes = (request.inverseLimbs + 1) * limbBytes}};
}

} // namespace

Arithmetic withPowerProtection(Arithmetic arithmetic,
                               std::map<std::string, target::Circuit> circuits) {
  arithmetic.spareBits = redundantBits;
  arithmetic.layers.emplace_back([circuits = std::move(circuits)](const LayerRequest &request) {
    return codesLayer(circuits, request);
  });
  arithmetic.layers.emplace_back(redundantLayer);
  return arithmetic;
}

} // namespace atomc::arithmetic
