#include "gcd.h"
#include "scalar.h"

/* r = (a * f + b * g) / 2^ATOMC_GCD_STEPS, for signed factors. r may be g. Returns what the
   division leaves over. */
ATOMC_NOT_INLINED static atomc_limb atomc_apply_row(atomc_limb *r, const atomc_limb *f,
                                                    const atomc_limb *g, size_t size,
                                                    const atomc_limb *a, const atomc_limb *b) {
  atomc_gcd_row row;
  row.f_sign = ATOMC_FN(scalar_negative)(f, size);
  row.g_sign = ATOMC_FN(scalar_negative)(g, size);
  row.a_sign = ATOMC_FN(gcd_magnitude)(&row.a, *a);
  row.b_sign = ATOMC_FN(gcd_magnitude)(&row.b, *b);
  (void)ATOMC_FN(gcd_combine)(r, f, g, size / ATOMC_LIMB_BYTES, &row);
  return row.dropped;
}

/* Makes that division one modulo m, by the multiple of m that cancels what was left over. It adds 0
   to m, so an r from -m to m is first moved below 1, and then stays within those bounds. */
ATOMC_NOT_INLINED static void atomc_mend_quotient(atomc_limb *r, const atomc_limb *m, size_t size,
                                                  atomc_limb dropped, atomc_limb inverse) {
  const size_t limbs = size / ATOMC_LIMB_BYTES;
  const atomc_limb factor = atomc_low_product(dropped, inverse) & ATOMC_ALL_ONES >> 2;
  const atomc_limb natural = (atomc_limb)~ATOMC_FN(scalar_negative)(r, size);
  ATOMC_FN(scalar_add)(r, size, m, size, natural, ATOMC_ALL_ONES);
  atomc_limb high = 0, carry = 0;
  atomc_limb below = atomc_multiply_add(factor, m[0], dropped, &high);
  for (size_t i = 1; i <= limbs; i++) {
    const atomc_limb limb = atomc_multiply_add(factor, i < limbs ? m[i] : 0, 0, &high);
    r[i - 1] =
        atomc_add_carry(r[i - 1], (atomc_limb)(below >> ATOMC_GCD_STEPS | 1u * limb << 2), &carry);
    below = limb;
  }
}

/* The division steps of gcd.c. With g in a's place, they keep f = r * a and g = e * a modulo m. */
atomc_limb ATOMC_FN(scalar_invert)(atomc_limb *r, atomc_limb *a, const atomc_limb *m,
                                   atomc_limb *scratch, size_t size) {
  const size_t limbs = size / ATOMC_LIMB_BYTES;
  atomc_limb *const f = scratch, *const e = f + limbs, *const next = e + limbs;
  const atomc_limb inverse = atomc_negated_inverse(m);
  for (size_t i = 0; i < limbs; i++) {
    f[i] = atomc_opaque(m[i]);
    e[i] = atomc_opaque(i == 0);
    r[i] = atomc_opaque(0);
  }
  atomc_gcd_state state;
  state.positive = ATOMC_ALL_ONES;
  state.minus_delta = 0xffffffff;
  for (uint32_t done = 0; done < ((uint32_t)ATOMC_TIMES(size, 3) << 3) + 5;
       done += ATOMC_GCD_STEPS) {
    state.f = f[0];
    state.g = a[0];
    state.a = state.d = 1;
    state.b = state.c = 0;
    for (uint8_t step = 0; step < ATOMC_GCD_STEPS; step++)
      ATOMC_FN(gcd_step)(&state);

    (void)atomc_apply_row(next, f, a, size, &state.a, &state.b);
    (void)atomc_apply_row(a, f, a, size, &state.c, &state.d);
    ATOMC_FN(scalar_copy)(f, size, next, size);
    atomc_mend_quotient(next, m, size, atomc_apply_row(next, r, e, size, &state.a, &state.b),
                        inverse);
    atomc_mend_quotient(e, m, size, atomc_apply_row(e, r, e, size, &state.c, &state.d), inverse);
    ATOMC_FN(scalar_copy)(r, size, next, size);
  }

  const atomc_limb sign = ATOMC_FN(scalar_negative)(f, size);
  for (size_t i = 0; i < limbs; i++)
    r[i] = atomc_opaque(0);
  ATOMC_FN(scalar_add)(r, size, next, size, ATOMC_ALL_ONES, sign);
  ATOMC_FN(scalar_add)(r, size, m, size, ATOMC_FN(scalar_negative)(r, size), 0);
  return ATOMC_FN(gcd_absolute)(f, f, limbs, sign);
}
