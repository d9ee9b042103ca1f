#include "limb.h"
#include "scalar.h"

void ATOMC_FN(scalar_leftmost)(uint8_t *out, size_t out_length, const uint8_t *bytes, size_t length,
                               size_t spare) {
  const size_t zeros = length < out_length ? out_length - length : 0;
  const size_t shift = zeros == 0 ? spare : 0;
  unsigned recent = 0;
  for (size_t i = 0; i < out_length; i++) {
    recent = (recent << 8 | (i < zeros ? 0 : bytes[i - zeros])) & 0xffff;
    out[i] = (uint8_t)atomc_opaque((uint8_t)(recent >> shift));
  }
}
