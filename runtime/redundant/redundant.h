/* An element is a Montgomery form modulo n, held as any number below N = (2^16 - 1) * n. So each
   residue has 65,535 forms, and the kernels, which are given N, keep all their contracts. R is at
   least 4 * N. */
#ifndef ATOMC_REDUNDANT_H
#define ATOMC_REDUNDANT_H

#include "factor.h"
#include "stride.h"

/* N, as the members of a modulus that a kernel reads. */
#define ATOMC_WIDE_LIMBS (ATOMC_LIMBS + ATOMC_INVERSE_LIMBS + 1)
#define ATOMC_WIDE(m) atomc_as_modulus((m)->extra + ATOMC_EXTRA_LIMBS - ATOMC_WIDE_LIMBS)

/* A modulus consists of limbs. An older GCC warns of the cast if it sees the array. */
ATOMC_INLINE atomc_modulus *atomc_as_modulus(const atomc_limb *limbs) {
  return (atomc_modulus *)limbs;
}

/* What takes the place of n in N, and in the multiple that a selection adds. */
#ifdef ATOMC_STRIDE_LIMBS
#define ATOMC_STRIDE(m) ((m)->extra + ATOMC_EXTRA_LIMBS - ATOMC_WIDE_LIMBS - ATOMC_LIMBS)
#else
#define ATOMC_STRIDE(m) ((m)->n)
#endif

#endif
