#include "limb.h"
#include "random.h"

atomc_limb ATOMC_FN(random_failed)(const atomc_random *source) {
  const unsigned spread = source->failure | (0u - source->failure);
  return atomc_mask(atomc_opaque((uint8_t)(spread >> (8 * sizeof spread - 8))) >> 7);
}
