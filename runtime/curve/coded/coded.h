/* Points under --protect power. Each coordinate is followed by a limb of zero, so that the
   coordinates are one long number, the body, in which each has room for a carry. Three bytes
   follow: a code that says whether the point is neutral, whatever its body holds, and slots for
   circuits.

   A selection has two halves: a function pick_* gives the chosen point under a pad, and `lift_pad`
   gives it in fresh coordinates.

   The functions finite_* are the group's programs on bodies. They ignore flags, and return a mask:
   whether the result is at infinity. That mask comes from a test for zero, so it shows nothing
   that the zero does not.

   A function clears each code in its frame, lest a later frame overwrite one with other data. */
#ifndef ATOMC_CODED_H
#define ATOMC_CODED_H

#include "factor.h"
#include "point_shape.h"

#define ATOMC_SPAN (ATOMC_BELOW_LIMBS + 1)
#define ATOMC_BODY (ATOMC_COORDINATES * ATOMC_SPAN)
#define ATOMC_FLAG(point) ((uint8_t *)((point) + ATOMC_BODY))
#define ATOMC_FLAG_OF(point) ((const uint8_t *)((point) + ATOMC_BODY))

/* The pad follows its point, and is no tenth argument of `blend`: on an AVR that would be on the
   stack, where Clang 19 looks for it as if a return address always had two bytes. */
#define ATOMC_WITH_PAD (ATOMC_LIMBS + ATOMC_BELOW_LIMBS)
#define ATOMC_PAD_OF(point) ((point) + ATOMC_LIMBS)

#define ATOMC_WORD_LIMBS (32 / ATOMC_LIMB_BITS)

/* Zero is as far from one code as from the other. */
ATOMC_INLINE void atomc_clear_code(uint8_t *code) {
  *(volatile uint8_t *)code = 0;
}

ATOMC_INLINE void atomc_set_code(uint8_t *code, uint8_t value) {
  atomc_clear_code(code);
  *(volatile uint8_t *)code = value;
}

/* These take three limbs a pass, since a compiler that favours size spends most of a loop on
   counting. */
ATOMC_INLINE void atomc_fill(volatile atomc_limb *limbs, size_t count, atomc_limb value) {
  const volatile atomc_limb *const end = limbs + count;
  for (size_t i = 0; i != count % 3; i++, limbs++)
    *limbs = value;
  if (count < 3)
    return;
  do {
    limbs[0] = value;
    limbs[1] = value;
    limbs[2] = value;
  } while ((limbs += 3) != end);
}

ATOMC_INLINE void atomc_complement(atomc_limb *limbs, size_t count) {
  const atomc_limb *const end = limbs + count;
  for (size_t i = 0; i != count % 3; i++, limbs++)
    *limbs = (atomc_limb) ~*limbs;
  if (count < 3)
    return;
  do {
    limbs[0] = (atomc_limb)~limbs[0];
    limbs[1] = (atomc_limb)~limbs[1];
    limbs[2] = (atomc_limb)~limbs[2];
  } while ((limbs += 3) != end);
}

#endif
