/* Sums of the entries of a built-in base's tables, on a Weierstrass curve.

   A call moves the entries to a random isomorphic curve, by (x, y) -> (u^2 x, u^3 y), as Joye and
   Tymen do. There they are unknown to an attacker and yet affine, so each addition is mixed.

   The map is u^2, u^3, the other curve's constant a u^4, and u.
   An entry is its two coordinates, each in a span as a point's are.
   A sum is X, Y and Z in Jacobian coordinates of the other curve. It is neutral if Z is zero. That
   shows, as a sum of equal points does, and so the compiler uses these functions only where few
   scalars lead to either. */
#ifndef ATOMC_MAPPED_H
#define ATOMC_MAPPED_H

#include "coded.h"
#include "map_constants.h"

#define ATOMC_ENTRY (2 * ATOMC_SPAN)

/* Element number i of a map or of a sum. */
#define ATOMC_AT(elements, i) ((elements) + (i) * ATOMC_BELOW_LIMBS)

/* Where pick_entry leaves the padded coordinates. The third span is its own. */
#define ATOMC_PICKED (3 * ATOMC_SPAN)
#define ATOMC_PICKED_X(total) ((total) + ATOMC_SPAN)
#define ATOMC_PICKED_Y(total) (total)

#endif
