#include "handover.h"

/* Not inlined, so that its frame is among those that are wiped. */
__attribute__((__noinline__)) static void atomc_serve_jobs(atomc_lane *lane) {
  atomc_limb value[ATOMC_LIMBS];
  atomc_limb finished = 0;
  ATOMC_RELEASE(lane->finished, finished);
  while (!ATOMC_ACQUIRE(lane->closed)) {
    if (ATOMC_ACQUIRE(lane->posted) == finished) {
      atomc_relax();
      continue;
    }
    /* A copy fetches the other core's cache lines all at once, and a product one by one. */
    ATOMC_FN(copy)(value, lane->a);
    ATOMC_FN(product)(lane->result, value, lane->squaring ? NULL : lane->b, &lane->modulus);
    ATOMC_RELEASE(lane->finished, ++finished);
  }
}

void ATOMC_FN(lane_serve)(atomc_lane *lane) {
  atomc_serve_jobs(lane);
  ATOMC_FN(wipe_stack)();
  ATOMC_FN(zeroize)((uint8_t *)lane + offsetof(atomc_lane, a),
                    offsetof(atomc_lane, before_finished) - offsetof(atomc_lane, a));
}
