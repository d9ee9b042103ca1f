#include "coded.h"

void ATOMC_FN(from_affine)(atomc_limb *r, const atomc_limb *a, const atomc_context *ctx) {
  ATOMC_FN(seal)(r, NULL, ATOMC_FN(finite_from_affine)(r, a, ctx));
}
