#include "gcd.h"

/* Bernstein and Yang's division steps, "Fast constant-time gcd computation and modular inversion",
   for any limb. Within the paper's bound, g reaches 0, and f the GCD or its negative. */
atomc_limb ATOMC_FN(gcd)(atomc_limb *f, atomc_limb *g, atomc_limb *scratch, size_t limbs,
                         size_t length) {
  atomc_limb *const result = f;
  atomc_limb f_sign = 0, g_sign = 0;
  atomc_gcd_state state;
  atomc_gcd_row row;
  state.positive = ATOMC_ALL_ONES;
  state.minus_delta = 0xffffffff;
  /* The bound is (49 * bits + 80) / 17, which is below 24 for each byte and 5 more. */
  for (uint32_t done = 0; done < ((uint32_t)ATOMC_TIMES(length, 3) << 3) + 5;
       done += ATOMC_GCD_STEPS) {
    state.f = f[0];
    state.g = g[0];
    state.a = state.d = 1;
    state.b = state.c = 0;
    for (uint8_t step = 0; step < ATOMC_GCD_STEPS; step++)
      ATOMC_FN(gcd_step)(&state);

    row.f_sign = f_sign;
    row.g_sign = g_sign;
    row.a_sign = ATOMC_FN(gcd_magnitude)(&row.a, state.a);
    row.b_sign = ATOMC_FN(gcd_magnitude)(&row.b, state.b);
    const atomc_limb sign = ATOMC_FN(gcd_combine)(scratch, f, g, limbs, &row);
    row.f_sign = f_sign;
    row.g_sign = g_sign;
    row.a_sign = ATOMC_FN(gcd_magnitude)(&row.a, state.c);
    row.b_sign = ATOMC_FN(gcd_magnitude)(&row.b, state.d);
    g_sign = ATOMC_FN(gcd_combine)(g, f, g, limbs, &row);
    f_sign = sign;

    atomc_limb *const old = f;
    f = scratch;
    scratch = old;
  }
  return ATOMC_FN(gcd_absolute)(result, f, limbs, f_sign);
}
