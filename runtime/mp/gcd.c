#include "gcd.h"

/* Bernstein and Yang's division steps, "Fast constant-time gcd computation and modular inversion",
   for any limb. The lowest limbs decide this many steps, which take (f, g) to
   (a * f + b * g, c * f + d * g) / 2^ATOMC_GCD_STEPS. The factors fit in a signed limb. */
#define ATOMC_GCD_STEPS (ATOMC_LIMB_BITS - 2)

typedef struct {
  /* a, b, c and d. */
  atomc_limb factors[4];
  /* The masks that continue f and g above their limbs. */
  atomc_limb signs[2];
  uint32_t delta;
} atomc_gcd_state;

ATOMC_NOT_INLINED static void atomc_gcd_steps(atomc_gcd_state *state, atomc_limb f, atomc_limb g) {
  atomc_limb a = 1, b = 0, c = 0, d = 1;
  uint32_t delta = state->delta;
  for (unsigned i = 0; i < ATOMC_GCD_STEPS; i++) {
    /* An odd g gains f, or loses it if delta is positive; f then takes the old g. */
    const atomc_limb positive = atomc_mask(atomc_opaque((uint8_t)((0 - delta) >> 24)) >> 7);
    const atomc_limb odd = atomc_mask(g);
    const atomc_limb swap = positive & odd;
    const uint32_t flip = 0 - (uint32_t)atomc_opaque(swap & 1);
    g = (atomc_limb)(g + (((f ^ positive) - positive) & odd));
    c = (atomc_limb)(c + (((a ^ positive) - positive) & odd));
    d = (atomc_limb)(d + (((b ^ positive) - positive) & odd));
    f = (atomc_limb)(f + (g & swap));
    a = (atomc_limb)(1u * (a + (c & swap)) << 1);
    b = (atomc_limb)(1u * (b + (d & swap)) << 1);
    g >>= 1;
    delta = (delta ^ flip) - flip + 1;
  }
  state->factors[0] = a;
  state->factors[1] = b;
  state->factors[2] = c;
  state->factors[3] = d;
  state->delta = delta;
}

/* r = (row[0] * f + row[1] * g) / 2^ATOMC_GCD_STEPS, which is no larger than both. r may be f or g.
   Returns its sign. A negative factor gives its sign to the long number: -x is ~x + 1. */
ATOMC_NOT_INLINED static atomc_limb atomc_gcd_combine(atomc_limb *r, const atomc_limb *f,
                                                      const atomc_limb *g, size_t limbs,
                                                      const atomc_limb *row,
                                                      const atomc_limb *signs) {
  const atomc_limb flip_f = atomc_mask(atomc_top_bit(row[0]));
  const atomc_limb flip_g = atomc_mask(atomc_top_bit(row[1]));
  const atomc_limb a = (atomc_limb)((row[0] ^ flip_f) - flip_f);
  const atomc_limb b = (atomc_limb)((row[1] ^ flip_g) - flip_g);
  atomc_limb carry_f = a & flip_f, carry_g = b & flip_g, below = 0;
  for (size_t i = 0; i <= limbs; i++) {
    atomc_limb sum = atomc_multiply_add(a, (i < limbs ? f[i] : signs[0]) ^ flip_f, 0, &carry_f);
    sum = atomc_multiply_add(b, (i < limbs ? g[i] : signs[1]) ^ flip_g, sum, &carry_g);
    if (i > 0)
      r[i - 1] = (atomc_limb)(below >> ATOMC_GCD_STEPS | 1u * sum << 2);
    below = sum;
  }
  return atomc_mask(atomc_top_bit(below));
}

/* Within the paper's bound, g reaches 0, and f the GCD or its negative. */
atomc_limb ATOMC_FN(gcd)(atomc_limb *f, atomc_limb *g, atomc_limb *scratch, size_t limbs,
                         size_t length) {
  atomc_gcd_state state;
  state.signs[0] = state.signs[1] = atomc_opaque(0);
  state.delta = 1;
  /* The bound is (49 * bits + 80) / 17, which is below 24 for each byte and 5 more. */
  for (uint32_t done = 0; done < ((uint32_t)ATOMC_TIMES(length, 3) << 3) + 5;
       done += ATOMC_GCD_STEPS) {
    atomc_gcd_steps(&state, f[0], g[0]);
    const atomc_limb sign = atomc_gcd_combine(scratch, f, g, limbs, state.factors, state.signs);
    state.signs[1] = atomc_gcd_combine(g, f, g, limbs, state.factors + 2, state.signs);
    state.signs[0] = sign;
    for (size_t i = 0; i < limbs; i++)
      f[i] = atomc_opaque(scratch[i]);
  }
  /* f is odd, so negating it carries nothing. */
  f[0] = (atomc_limb)((f[0] ^ state.signs[0]) | 1);
  atomc_limb excess = f[0] ^ 1;
  for (size_t i = 1; i < limbs; i++)
    excess |= f[i] ^= state.signs[0];
  return atomc_limb_is_zero(excess);
}
