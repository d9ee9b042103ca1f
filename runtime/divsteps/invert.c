#include "limb.h"

/* Bernstein and Yang's division steps, "Fast constant-time gcd computation and modular inversion",
   for 64-bit limbs. Which 62 steps come next follows from the lowest digits alone, so the long
   numbers are touched only once for all of them.

   The numbers here are signed, in digits of 62 bits. Only the top digit can be negative. */
#define ATOMC_DIGITS (64 * ATOMC_LIMBS / 62 + 1)
#define ATOMC_DIGIT_MASK (ATOMC_ALL_ONES >> 2)

__extension__ typedef __int128 atomc_digit_sum;

/* 62 steps take (f, g) to (a * f + b * g, c * f + d * g) / 2^62. The magnitudes in a row add up to
   at most 2^62. */
typedef struct {
  int64_t a, b, c, d;
} atomc_steps;

ATOMC_INLINE atomc_limb atomc_sign_mask(atomc_limb x) {
  return atomc_opaque((atomc_limb)((int64_t)x >> 63));
}

ATOMC_INLINE void atomc_to_digits(int64_t *x, const atomc_limb *limbs) {
  for (unsigned i = 0; i < ATOMC_DIGITS; i++) {
    const unsigned at = 62 * i / 64, shift = 62 * i % 64;
    const atomc_limb low = at < ATOMC_LIMBS ? limbs[at] : 0;
    const atomc_limb high = at + 1 < ATOMC_LIMBS ? limbs[at + 1] : 0;
    x[i] = (int64_t)((low >> shift | high << 1 << (63 - shift)) & ATOMC_DIGIT_MASK);
  }
}

/* Takes 62 steps on the lowest digits, and moves delta on. */
ATOMC_INLINE atomc_steps atomc_take_steps(atomc_limb *delta, atomc_limb f, atomc_limb g) {
  atomc_limb a = 1, b = 0, c = 0, d = 1;
  atomc_steps steps;
  for (unsigned i = 0; i < 62; i++) {
    /* An odd g gains f, or loses it if delta is positive; f then takes the old g. */
    const atomc_limb positive = atomc_sign_mask(0 - *delta);
    const atomc_limb odd = atomc_mask(g);
    const atomc_limb swap = positive & odd;
    g += ((f ^ positive) - positive) & odd;
    c += ((a ^ positive) - positive) & odd;
    d += ((b ^ positive) - positive) & odd;
    f += g & swap;
    a = (a + (c & swap)) << 1;
    b = (b + (d & swap)) << 1;
    g >>= 1;
    *delta = (*delta ^ swap) - swap + 1;
  }
  steps.a = (int64_t)a;
  steps.b = (int64_t)b;
  steps.c = (int64_t)c;
  steps.d = (int64_t)d;
  return steps;
}

/* Applies the steps to (x, y), adding p * n and q * n before the division. */
ATOMC_INLINE void atomc_apply_steps(int64_t *x, int64_t *y, const atomc_steps *steps, int64_t p,
                                    int64_t q, const int64_t *n) {
  atomc_digit_sum upper = 0, lower = 0;
  for (unsigned i = 0; i < ATOMC_DIGITS; i++) {
    upper += (atomc_digit_sum)steps->a * x[i] + (atomc_digit_sum)steps->b * y[i] +
             (atomc_digit_sum)p * n[i];
    lower += (atomc_digit_sum)steps->c * x[i] + (atomc_digit_sum)steps->d * y[i] +
             (atomc_digit_sum)q * n[i];
    if (i > 0) {
      x[i - 1] = (int64_t)((atomc_limb)upper & ATOMC_DIGIT_MASK);
      y[i - 1] = (int64_t)((atomc_limb)lower & ATOMC_DIGIT_MASK);
    }
    upper >>= 62;
    lower >>= 62;
  }
  x[ATOMC_DIGITS - 1] = (int64_t)upper;
  y[ATOMC_DIGITS - 1] = (int64_t)lower;
}

/* The multiple of n that makes a * x + b * y divisible by 2^62, and keeps the quotient between -2n
   and n if x and y are: it adds n to each that is negative, and then takes less than 2^62 n off. */
ATOMC_INLINE int64_t atomc_multiple_for(int64_t a, int64_t b, const int64_t *x, const int64_t *y,
                                        const atomc_modulus *m) {
  const atomc_limb lift = ((atomc_limb)a & atomc_sign_mask((atomc_limb)x[ATOMC_DIGITS - 1])) +
                          ((atomc_limb)b & atomc_sign_mask((atomc_limb)y[ATOMC_DIGITS - 1]));
  const atomc_limb low = (atomc_limb)a * (atomc_limb)x[0] + (atomc_limb)b * (atomc_limb)y[0];
  return (int64_t)atomc_opaque(lift - ((lift - low * m->inverse[0]) & ATOMC_DIGIT_MASK));
}

/* x = x + (n & lift), negated if that mask is set. */
ATOMC_INLINE void atomc_lift_digits(int64_t *x, const int64_t *n, atomc_limb lift,
                                    atomc_limb negate) {
  atomc_limb sum = 0;
  for (unsigned i = 0; i < ATOMC_DIGITS; i++) {
    sum = (atomc_limb)((int64_t)sum >> 62) +
          ((((atomc_limb)x[i] + ((atomc_limb)n[i] & lift)) ^ negate) - negate);
    x[i] = (int64_t)(sum & ATOMC_DIGIT_MASK);
  }
  x[ATOMC_DIGITS - 1] = (int64_t)sum;
}

/* It keeps f odd, f * R^2 = u * a and g * R^2 = v * a modulo n. Within the paper's bound, g
   reaches 0, and f the GCD or its negative; if that is 1, then u or -u is R^2 / a. */
atomc_limb ATOMC_FN(invert)(atomc_limb *r, const atomc_limb *a, const atomc_context *ctx) {
  const atomc_modulus *m = &ctx->modulus;
  int64_t n[ATOMC_DIGITS], f[ATOMC_DIGITS], g[ATOMC_DIGITS], u[ATOMC_DIGITS], v[ATOMC_DIGITS];
  atomc_limb delta = 1, negative, rest;
  atomc_to_digits(n, m->n);
  atomc_to_digits(f, m->n);
  atomc_to_digits(g, a);
  atomc_to_digits(v, ctx->r_squared);
  for (unsigned i = 0; i < ATOMC_DIGITS; i++)
    u[i] = (int64_t)atomc_opaque(0);
  for (unsigned done = 0; done < (49 * 8u * ATOMC_BYTES + 80) / 17; done += 62) {
    const atomc_steps steps = atomc_take_steps(&delta, (atomc_limb)f[0], (atomc_limb)g[0]);
    atomc_apply_steps(f, g, &steps, 0, 0, n);
    atomc_apply_steps(u, v, &steps, atomc_multiple_for(steps.a, steps.b, u, v, m),
                      atomc_multiple_for(steps.c, steps.d, u, v, m), n);
  }

  negative = atomc_sign_mask((atomc_limb)f[ATOMC_DIGITS - 1]);
  atomc_lift_digits(u, n, atomc_sign_mask((atomc_limb)u[ATOMC_DIGITS - 1]), negative);
  atomc_lift_digits(u, n, atomc_sign_mask((atomc_limb)u[ATOMC_DIGITS - 1]), 0);
  for (unsigned i = 0; i < ATOMC_LIMBS; i++) {
    const unsigned at = 64 * i / 62, shift = 64 * i % 62;
    r[i] = (atomc_limb)u[at] >> shift | (atomc_limb)u[at + 1] << (62 - shift);
  }
  atomc_lift_digits(f, n, 0, negative);
  rest = (atomc_limb)f[0] ^ 1;
  for (unsigned i = 1; i < ATOMC_DIGITS; i++)
    rest |= (atomc_limb)f[i];
  return ~atomc_sign_mask(rest | atomc_opaque(0 - rest));
}
