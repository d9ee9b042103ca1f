#include "seed.h"

atomc_limb ATOMC_FN(to_affine)(atomc_limb *r, const atomc_limb *a, const atomc_context *ctx) {
  atomc_limb bare[ATOMC_LIMBS];
  uint32_t stream[4];
  atomc_seed_stream(stream, a);
  ATOMC_FN(unflag)(bare, a, ATOMC_FLAG_OF(a), stream, ctx);
  return ATOMC_FN(finite_to_affine)(r, bare, ctx);
}
