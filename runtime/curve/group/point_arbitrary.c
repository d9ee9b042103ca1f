#include "limb.h"

/* r = a point for an unset register, which depends on a small public number. The doublings make
   every coordinate full-size, even if the generator's are short. */
void ATOMC_FN(point_arbitrary)(atomc_limb *r, atomc_limb number, const atomc_context *ctx) {
  ATOMC_FN(generator)(r, ctx);
  for (unsigned i = 0; i < 3u + number; i++)
    ATOMC_FN(sqr)(r, r, &ctx->modulus);
}
