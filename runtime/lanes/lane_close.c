#include "handover.h"

void ATOMC_FN(lane_close)(atomc_lane *lane) {
  ATOMC_RELEASE(lane->closed, 1);
}
