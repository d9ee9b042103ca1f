#include "target/barrett.h"

namespace atomc::target {

Arithmetic barrettArithmetic() {
  return {.name = "barrett", .layers = {[](const LayerRequest &) {
                               return Layer{.name = "barrett",
                                            .folders = {"barrett", "indirect"},
                                            .extra = {.elements = 2}};
                             }}};
}

} // namespace atomc::target
