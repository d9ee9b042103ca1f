#include "gcd.h"

/* An odd g gains f, or loses it if delta is positive; f then takes the old g. */
void ATOMC_FN(gcd_step)(void *s) {
  atomc_gcd_state *const state = (atomc_gcd_state *)s;
  const atomc_limb positive = state->positive;
  const atomc_limb odd = atomc_mask(state->g);
  const atomc_limb swap = positive & odd;
  const atomc_limb g = (atomc_limb)(state->g + (((state->f ^ positive) - positive) & odd));
  state->f = (atomc_limb)(state->f + (g & swap));
  state->sum = g;
  state->g = g >> 1;
  state->c = (atomc_limb)(state->c + (((state->a ^ positive) - positive) & odd));
  state->a = (atomc_limb)(1u * (state->a + (state->c & swap)) << 1);
  state->d = (atomc_limb)(state->d + (((state->b ^ positive) - positive) & odd));
  state->b = (atomc_limb)(1u * (state->b + (state->d & swap)) << 1);
  /* delta becomes 1 - delta for a swap, and else 1 + delta. */
  const uint32_t flip = 0 - (uint32_t)atomc_opaque(swap & 1);
  state->minus_delta = (state->minus_delta ^ flip) + ~flip;
  state->positive = atomc_mask(atomc_opaque((uint8_t)(state->minus_delta >> 24)) >> 7);
}
