#include "arithmetic/barrett.h"

#include "arithmetic/stride.h"

namespace atomc::arithmetic {

Arithmetic barrettArithmetic() {
  return {.name = "barrett", .layers = {[](const LayerRequest &) {
                               return Layer{.name = "barrett",
                                            .folders = {"barrett", "indirect"},
                                            .extra = {.elements = 2}};
                             }}};
}

Arithmetic freshBarrettArithmetic(const std::optional<mpz_class> &fixedModulus) {
  // See runtime/barrett/fresh/fresh.h.
  Arithmetic arithmetic{.name = "barrett", .spareBits = 27};
  const std::optional<mpz_class> stride = chooseStride(fixedModulus, arithmetic);
  arithmetic.layers.emplace_back([stride](const LayerRequest &request) {
    Layer layer{.name = "barrett",
                .folders = {"barrett/fresh", "barrett", "indirect"},
                .extra = {.elements = 4}};
    if (stride)
      layer.files["stride.h"] = strideHeader({{*stride, request.belowLimbs}}, request);
    return layer;
  });
  return arithmetic;
}

} // namespace atomc::arithmetic
