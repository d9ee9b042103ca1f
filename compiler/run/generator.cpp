#include "run/generator.h"

#include "support/random_stream.h"

#include <llvm/Support/RandomNumberGenerator.h>

namespace atomc::run {

int generateNatively(void *state, std::uint8_t *out, std::size_t length) {
  if (!state)
    return llvm::getRandomBytes(out, length).value();
  static_cast<RandomStream *>(state)->fill(out, length);
  return 0;
}

emit::File simulatedGeneratorSource() {
  return {"simulated-generator.c", R"(#include <stddef.h>
#include <stdint.h>

int )" + std::string(simulatedGenerator) +
                                       R"((void *state, uint8_t *out, size_t length) {
  uint32_t *s = state;
  uint32_t word = 0;
  for (size_t i = 0; i < length; i++) {
    word >>= 8;
    if (i % 4 == 0) {
      const uint32_t sum = s[0] + s[3];
      const uint32_t shifted = s[1] << 9;
      word = (sum << 7 | sum >> 25) + s[0];
      s[2] ^= s[0];
      s[3] ^= s[1];
      s[1] ^= s[2];
      s[0] ^= s[3];
      s[2] ^= shifted;
      s[3] = s[3] << 11 | s[3] >> 21;
    }
    out[i] = (uint8_t)word;
  }
  return 0;
}
)"};
}

Bytes simulatedGeneratorState(std::optional<std::uint64_t> seed) {
  Bytes bytes(sizeof(RandomStream::State));
  if (seed) {
    const RandomStream stream(*seed);
    for (std::size_t i = 0; i < bytes.size(); ++i)
      bytes[i] = stream.state()[i / 4] >> 8 * (i % 4);
  } else if (generateNatively(nullptr, bytes.data(), bytes.size()) != 0) {
    throw Error("the system gives no random bytes", "give --seed");
  }
  return bytes;
}

} // namespace atomc::run
