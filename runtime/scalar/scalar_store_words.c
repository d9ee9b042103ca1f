#include "byte_limbs.h"
#include "scalar.h"

void ATOMC_FN(scalar_store_words)(uint8_t *bytes, size_t length, const atomc_limb *a, size_t size,
                                  atomc_limb error) {
  const atomc_limb kept = atomc_opaque((atomc_limb)~error);
  for (size_t rank = 0; rank < length; rank += ATOMC_LIMB_BYTES)
    atomc_write_limb(bytes, length, rank,
                     atomc_opaque(rank < size ? a[rank / ATOMC_LIMB_BYTES] & kept : 0));
}
