#include "seed.h"

/* Only the answer shows. Complete formulas may also give the neutral element with no flag.
   The answer is a code, which selects a point that a test then tells from the generator. */
atomc_limb ATOMC_FN(equal)(const atomc_limb *a, const atomc_limb *b, const atomc_context *ctx) {
  atomc_limb generator[ATOMC_LIMBS];
  atomc_limb answer[ATOMC_LIMBS];
  uint32_t stream[4];
  uint8_t slots[5];
  slots[1] = (uint8_t)ATOMC_FN(finite_is_neutral)(a, ctx);
  slots[3] = (uint8_t)ATOMC_FN(finite_is_neutral)(b, ctx);
  slots[4] = (uint8_t)ATOMC_FN(finite_equal)(a, b, ctx);
  ATOMC_FN(copy_codes)(slots, ATOMC_FLAG_OF(a), 1);
  ATOMC_FN(copy_codes)(slots + 2, ATOMC_FLAG_OF(b), 1);
  ATOMC_FN(flag_or_mask)(slots);
  ATOMC_FN(flag_or_mask)(slots + 2);
  ATOMC_FN(flag_equal)(slots);
  ATOMC_FN(generator)(generator, ctx);
  atomc_seed_stream(stream, a);
  ATOMC_FN(refresh)(generator, stream, &ctx->modulus);
  ATOMC_FN(unflag)(answer, generator, slots, stream, ctx);
  atomc_clear_code(slots);
  atomc_clear_code(slots + 2);
  return ATOMC_FN(finite_is_neutral)(answer, ctx);
}
