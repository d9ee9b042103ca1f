#include "mixed_radix.h"

void ATOMC_FN(to_bytes)(uint8_t *bytes, const atomc_limb *a, atomc_limb error,
                        const atomc_context *ctx) {
  atomc_limb value[ATOMC_BELOW_LIMBS];
  ATOMC_FN(join)(value, a, ATOMC_REMAINDER(a));
  ATOMC_BELOW(to_bytes)(bytes, value, error, ctx);
}
