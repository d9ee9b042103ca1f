/* What both threads of a lane use. */
#ifndef ATOMC_HANDOVER_H
#define ATOMC_HANDOVER_H

#include "lanes.h"
#include "limb.h"

#ifndef __GNUC__
#error "two lanes need the atomic built-ins of GCC or Clang"
#endif

#define ATOMC_ACQUIRE(word) __atomic_load_n(&(word), __ATOMIC_ACQUIRE)
#define ATOMC_RELEASE(word, value) __atomic_store_n(&(word), (value), __ATOMIC_RELEASE)

/* Idles for some tens of cycles. */
ATOMC_INLINE void atomc_relax(void) {
#if defined(__x86_64__) || defined(__i386__)
  __builtin_ia32_pause();
#else
  for (unsigned i = 0; i < 64; i++)
    atomc_opaque(0);
#endif
}

/* r = a * b, or the square of a if b is null. */
void ATOMC_FN(product)(atomc_limb *r, const atomc_limb *a, const atomc_limb *b,
                       const atomc_modulus *m);

#endif
