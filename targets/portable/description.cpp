#include "targets/portable/description.h"

namespace atomc::target {

Target portableTarget() {
  return {.name = "portable", .limbBits = 32, .portable = true};
}

} // namespace atomc::target
