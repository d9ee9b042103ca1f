#include "handover.h"

void ATOMC_FN(lane_open)(atomc_lane *lane) {
  ATOMC_FN(zeroize)(lane, sizeof *lane);
  /* The lane looks busy until a thread comes to serve it. */
  lane->finished = ATOMC_ALL_ONES;
}
