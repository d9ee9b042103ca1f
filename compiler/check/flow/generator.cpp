#include "check/flow/domain.h"

namespace atomc::audit {
namespace {

/// Room for a generator to save every register that it must preserve.
constexpr std::uint32_t generatorFrameBytes = 48;

} // namespace

/// Acts as `int generator(void *state, uint8_t *out, size_t length)`. The registers keep what they
/// hold, which is the worst that a generator can do with our secrets.
void FlowDomain::callGenerator(Value codePointer) {
  leaveFunction();
  // This shows that an argument which was taken for a buffer is no secret value.
  cellsAt(knownAddress(inspect(codePointer), Finding::Kind::Branch, "goes to"), 1);
  const Value out = argument(1);
  const Value length = argument(2);
  recover(length);
  if (!length.known())
    giveUp("asks for a number of random bytes that is not known");
  const std::uint32_t first = knownAddress(out, Finding::Kind::Address, "puts random bytes at");
  const std::uint32_t top = copyOf(architecture_.stackPointer).bits + architecture_.stackBias;
  const Value secret = unknownValue(8, secrets.labelFor("random bytes"));
  for (std::uint32_t offset = 0; offset < length.bits; ++offset)
    store(constant(first + offset), 1, secret);
  for (std::uint32_t depth = 1; depth <= generatorFrameBytes; ++depth)
    store(constant(top - depth), 1, secret);
  setResult(unknownValue(8 * architecture_.pointerBytes));
  seen.drew = true;
}

void FlowDomain::callThrough(Value codePointer) {
  const Symbol *function = image_.functionAt(current_->address);
  if (function &&
      std::ranges::count(policy_.drawers, function->address & ~architecture_.codeTag) != 0)
    callGenerator(codePointer);
  else
    call(codeAddress(codePointer));
}

} // namespace atomc::audit
