#include "arithmetic/barrett.h"

namespace atomc::arithmetic {

Arithmetic barrettArithmetic() {
  return {.name = "barrett", .layers = {[](const LayerRequest &) {
                               return Layer{.name = "barrett",
                                            .folders = {"barrett", "indirect"},
                                            .extra = {.elements = 2}};
                             }}};
}

} // namespace atomc::arithmetic
