#include "coded.h"

void ATOMC_FN(neutral)(atomc_limb *r, const atomc_context *ctx) {
  ATOMC_FN(seal)(r, NULL, ATOMC_FN(finite_neutral)(r, ctx));
}
