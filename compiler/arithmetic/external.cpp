#include "arithmetic/external.h"

#include "arithmetic/function.h"
#include "support/diagnostic.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/MathExtras.h>

namespace atomc::arithmetic {
namespace {

/// ATOMC_BACKEND_STATE_ELEMENTS.
constexpr unsigned backendStateElements = 4;

Layer externalLayer(const Backend &backend, const LayerRequest &request) {
  const unsigned least = llvm::alignTo(request.modulusBits, 64) / 8;
  const unsigned element = backend.elementBytes != 0 ? backend.elementBytes : least;
  if (element < least || element % 8 != 0)
    throw Error("--element-bytes cannot be " + std::to_string(element),
                "it is a multiple of 8, and at least " + std::to_string(least) + " at this size");
  Layer layer{.name = "external",
              .folders = {"external", "indirect", "backend"},
              .element = {.bytes = element},
              .extra = {.bytes = backendStateElements * element}};
  // A dynamic linker saves every vector register when it binds a call.
  const unsigned guess = request.target.microcontroller ? 6 * element + 128 : 16 * element + 8192;
  for (const char *caller : {"prepare", "from_bytes", "to_bytes", "add", "sub", "half", "mul",
                             "sqr", "mul_pair", "invert"})
    layer.extraStackBytes[caller] = backend.stackBytes != 0 ? backend.stackBytes : guess;
  return layer;
}

} // namespace

std::string gmpBackendSource() {
  return runtimeFile("backend/gmp_backend.c")->str();
}

Arithmetic externalArithmetic(const Backend &backend) {
  Arithmetic arithmetic{
      .name = "external",
      .layers = {[backend](const LayerRequest &request) {
        return externalLayer(backend, request);
      }},
      .pairsProducts = true,
      .isComplete = !backend.source.empty(),
      .assumption = "The back end behind atomc_backend.h is right, has constant flow, and keeps "
                    "within --backend-stack.",
      .files = {{"atomc_backend.h", runtimeFile("backend/atomc_backend.h")->str()}}};
  llvm::json::Object given;
  if (backend.elementBytes != 0)
    given["element_bytes"] = backend.elementBytes;
  if (backend.stackBytes != 0)
    given["stack_bytes"] = backend.stackBytes;
  arithmetic.parameters = llvm::formatv("{0}", llvm::json::Value(std::move(given)));
  if (!backend.source.empty())
    arithmetic.files["atomc_backend.c"] = backend.source;
  return arithmetic;
}

} // namespace atomc::arithmetic
