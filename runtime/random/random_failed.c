#include "limb.h"
#include "random.h"

atomc_limb ATOMC_FN(random_failed)(const atomc_random *source) {
  return atomc_mask((atomc_limb)source->failure);
}
