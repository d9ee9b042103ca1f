#include "support/version.h"

namespace atomc {

const char *version() {
  return ATOMC_VERSION;
}

} // namespace atomc
