#include "coded.h"

void ATOMC_FN(opposite)(atomc_limb *r, const atomc_limb *a, const atomc_context *ctx) {
  ATOMC_FN(seal)(r, a, ATOMC_FN(finite_opposite)(r, a, ctx));
}
