#include "gcd.h"
#include "scalar.h"

/* m over a power of two has the same factors in common with a. */
atomc_limb ATOMC_FN(scalar_coprime)(const atomc_limb *a, size_t length, const atomc_limb *m,
                                    size_t m_size, atomc_limb *scratch) {
  const size_t limbs = (length + ATOMC_LIMB_BYTES - 1) / ATOMC_LIMB_BYTES;
  atomc_limb *odd = scratch + limbs;
  atomc_limb *residue = scratch + ATOMC_TIMES(limbs, 2);
  for (size_t i = 0; i < limbs; i++)
    odd[i] = atomc_opaque(a[i]);
  ATOMC_FN(scalar_residue)(residue, limbs * ATOMC_LIMB_BYTES, a, length, m, m_size);
  return ATOMC_FN(gcd)(odd, residue, scratch, limbs, length);
}
