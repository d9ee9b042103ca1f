#include "limb.h"

/* This folder serves a layer in which a residue has several forms. Its `export` gives the one
   Montgomery form, and its `from_integer` converts bytes. */
void ATOMC_FN(to_bytes)(uint8_t *bytes, const atomc_limb *a, atomc_limb error,
                        const atomc_context *ctx) {
  atomc_limb value[ATOMC_BELOW_LIMBS];
  ATOMC_FN(export)(value, a, ctx);
  ATOMC_BELOW(to_bytes)(bytes, value, error, ctx);
}
