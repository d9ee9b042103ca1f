#include "handover.h"

static int atomc_lane_is_idle(atomc_lane *lane) {
  return ATOMC_ACQUIRE(lane->finished) == lane->jobs;
}

static void atomc_post(atomc_lane *lane, const atomc_limb *a, const atomc_limb *b,
                       const atomc_modulus *m) {
  if (!lane->has_modulus) {
    for (size_t i = 0; i < sizeof *m / sizeof(atomc_limb); i++)
      ((atomc_limb *)&lane->modulus)[i] = atomc_opaque(((const atomc_limb *)m)[i]);
    lane->has_modulus = 1;
  }
  lane->squaring = b == NULL;
  ATOMC_FN(copy)(lane->a, a);
  if (b)
    ATOMC_FN(copy)(lane->b, b);
  ATOMC_RELEASE(lane->posted, ++lane->jobs);
}

/* Waits for about as long as the hand-over and one product take. */
static int atomc_finishes_soon(atomc_lane *lane) {
  for (uint32_t patience = 64 + (uint32_t)ATOMC_LIMBS * ATOMC_LIMBS / 32; patience > 0;
       patience--) {
    if (atomc_lane_is_idle(lane))
      return 1;
    atomc_relax();
  }
  return 0;
}

void ATOMC_FN(pair)(atomc_limb *r0, const atomc_limb *a0, const atomc_limb *b0, atomc_limb *r1,
                    const atomc_limb *a1, const atomc_limb *b1, const atomc_context *ctx,
                    atomc_lane *lane) {
  const atomc_modulus *m = &ctx->modulus;
  if (!lane || !atomc_lane_is_idle(lane)) {
    atomc_limb second[ATOMC_LIMBS];
    ATOMC_FN(product)(second, a1, b1, m);
    ATOMC_FN(product)(r0, a0, b0, m);
    ATOMC_FN(copy)(r1, second);
    return;
  }
  atomc_post(lane, a1, b1, m);
  ATOMC_FN(product)(r0, a0, b0, m);
  if (atomc_finishes_soon(lane))
    ATOMC_FN(copy)(r1, lane->result);
  else
    ATOMC_FN(product)(r1, lane->a, b1 ? lane->b : NULL, m);
}
