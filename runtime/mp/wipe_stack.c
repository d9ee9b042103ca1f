#include "limb.h"

/* Inlined, this would clear a part of the caller's own frame instead. */
#ifdef __GNUC__
__attribute__((__noinline__))
#endif
void ATOMC_FN(wipe_stack)(void) {
  volatile atomc_limb dead[ATOMC_WIPE_BYTES / ATOMC_LIMB_BYTES + 1];
  for (size_t i = 0; i < sizeof dead / sizeof dead[0]; i++)
    dead[i] = 0;
}
