#include "carry.h"
#include "scalar.h"

/* Takes the scalar as a natural number, so that a sum may reach the sign bit. */
static void atomc_halve_scalar(atomc_limb *r, size_t limbs) {
  atomc_limb above = 0;
  for (size_t i = limbs; i-- > 0;) {
    const atomc_limb low = atomc_mask(r[i]);
    r[i] = (atomc_limb)(r[i] >> 1 | (above & ~(ATOMC_ALL_ONES >> 1)));
    above = low;
  }
}

static void atomc_swap_scalars(atomc_limb *a, atomc_limb *b, size_t limbs, atomc_limb mask) {
  for (size_t i = 0; i < limbs; i++) {
    const atomc_limb difference = (a[i] ^ b[i]) & atomc_opaque(mask);
    a[i] ^= difference;
    b[i] ^= difference;
  }
}

/* The binary GCD of invert.c. With x in a's place, it keeps y odd, x = u * a and y = r * a. */
atomc_limb ATOMC_FN(scalar_invert)(atomc_limb *r, atomc_limb *a, const atomc_limb *m,
                                   atomc_limb *scratch, size_t size) {
  const size_t limbs = size / ATOMC_LIMB_BYTES;
  atomc_limb *y = scratch;
  atomc_limb *u = scratch + limbs;
  for (size_t i = 0; i < limbs; i++) {
    y[i] = atomc_opaque(m[i]);
    u[i] = atomc_opaque(i == 0);
    r[i] = atomc_opaque(0);
  }
  for (uint32_t step = 0; step < (uint32_t)size << 4; step++) {
    const atomc_limb odd = atomc_mask(a[0]);
    ATOMC_FN(scalar_add)(a, size, y, size, odd, ATOMC_ALL_ONES);
    const atomc_limb smaller = ATOMC_FN(scalar_negative)(a, size);
    ATOMC_FN(scalar_add)(a, size, y, size, smaller, 0);
    atomc_swap_scalars(a, y, limbs, smaller);
    ATOMC_FN(scalar_add)(a, size, y, size, smaller, ATOMC_ALL_ONES);
    atomc_halve_scalar(a, limbs);

    atomc_swap_scalars(u, r, limbs, smaller);
    ATOMC_FN(scalar_add)(u, size, r, size, odd, ATOMC_ALL_ONES);
    ATOMC_FN(scalar_add)(u, size, m, size, ATOMC_FN(scalar_negative)(u, size), 0);
    ATOMC_FN(scalar_add)(u, size, m, size, atomc_mask(u[0]), 0);
    atomc_halve_scalar(u, limbs);
  }
  atomc_limb excess = y[0] ^ 1;
  for (size_t i = 1; i < limbs; i++)
    excess |= y[i];
  return atomc_limb_is_zero(excess);
}
