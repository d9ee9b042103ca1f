#include "limb.h"

ATOMC_NOT_INLINED
atomc_limb ATOMC_FN(reveal)(const uint8_t *code) {
  return atomc_mask(*code >> 1);
}
