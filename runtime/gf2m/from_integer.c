#include "gf2m.h"

void ATOMC_FN(from_integer)(atomc_limb *r, const uint8_t *bytes, size_t length,
                            const atomc_context *ctx) {
  ATOMC_FN(from_limb)(r, length == 0 ? 0 : bytes[length - 1], ctx);
}
