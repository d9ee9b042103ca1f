#ifndef ATOMC_FACTOR_H
#define ATOMC_FACTOR_H

#include "limb.h"

/* A factor for add_multiple. Far from zero and from overflow, one more or less changes little. */
#if ATOMC_LIMB_BITS == 8
#define ATOMC_FACTOR(draw) ((atomc_limb)(0x40 + ((draw) >> 16 & 0x7f)))
#else
#define ATOMC_FACTOR(draw) ((atomc_limb)(0x4000 + ((draw) >> 16 & 0x7fff)))
#endif

#endif
