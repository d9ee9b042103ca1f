#include "targets/host/description.h"

namespace atomc::target {

Target hostTarget() {
  return {.name = "host", .limbBits = 64};
}

} // namespace atomc::target
