#include "handover.h"

void ATOMC_FN(lane_begin)(atomc_lane *lane) {
  if (lane)
    lane->has_modulus = 0;
}
