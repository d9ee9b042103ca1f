#include "arithmetic/shares.h"

#include "arithmetic/power.h"

#include <string>

namespace atomc::arithmetic {
namespace {

Layer sharesLayer(unsigned bytes, const LayerRequest &request) {
  Layer layer{.name = "logarithms",
              .folders = {"shares"},
              .extraStackBytes = {{"shares_blend", 3 * bytes}, {"shares_compare", bytes}}};
  layer.files["share_bytes.h"] = "#define ATOMC_SHARE_BYTES " + std::to_string(bytes) + '\n';
  addMultipleKernel(layer, "share_add_multiple", target::CodeKernel::AddMultiple,
                    8 * bytes / request.target.limbBits, request);
  return layer;
}

} // namespace

void addShares(Arithmetic &arithmetic, unsigned bytes) {
  arithmetic.layers.emplace(arithmetic.layers.begin(), [bytes](const LayerRequest &request) {
    return sharesLayer(bytes, request);
  });
}

} // namespace atomc::arithmetic
