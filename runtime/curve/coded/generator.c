#include "coded.h"

void ATOMC_FN(generator)(atomc_limb *r, const atomc_context *ctx) {
  ATOMC_FN(seal)(r, NULL, ATOMC_FN(finite_generator)(r, ctx));
}
