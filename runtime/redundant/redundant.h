/* An element is a Montgomery form modulo n, held as any number below N = (2^16 - 1) * n. So each
   residue has 65,535 forms, and the kernels, which are given N, keep all their contracts. R is at
   least 2 * N. */
#ifndef ATOMC_REDUNDANT_H
#define ATOMC_REDUNDANT_H

#include "limb.h"

/* N, as the members of a modulus that a kernel reads. */
#define ATOMC_WIDE_LIMBS (ATOMC_LIMBS + ATOMC_INVERSE_LIMBS + 1)
#define ATOMC_WIDE(m) ((atomc_modulus *)((m)->extra + ATOMC_EXTRA_LIMBS - ATOMC_WIDE_LIMBS))

/* A factor for add_multiple. Far from zero and from overflow, one more or less changes little. */
#if ATOMC_LIMB_BITS == 8
#define ATOMC_FACTOR(draw) ((atomc_limb)(0x40 + ((draw) >> 16 & 0x7f)))
#else
#define ATOMC_FACTOR(draw) ((atomc_limb)(0x4000 + ((draw) >> 16 & 0x7fff)))
#endif

#endif
