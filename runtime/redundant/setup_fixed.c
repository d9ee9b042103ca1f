#include "redundant.h"

void ATOMC_FN(setup_fixed)(atomc_context *ctx) {
  ATOMC_BELOW(setup_fixed)(ctx);
  ATOMC_FN(prepare)(&ctx->modulus);
}
