#include "encodings.h"

#include "targets/isa/semantics.h"

namespace atomc::audit::testing {
namespace {

/// The search ends after this many generations with no new opcode.
constexpr unsigned patience = 3;
constexpr unsigned candidatesPerGeneration = 20000;
constexpr std::size_t copiesOfRare = 10;
constexpr std::size_t keptPerOpcode = 100;

} // namespace

const Semantics &flowSemantics(const Architecture &architecture) {
  return machine::semanticsOf<FlowDomain>(architecture);
}

machine::Decoder decoderOf(const Image &image) {
  return {*image.architecture, [&image](std::uint32_t address) { return image.codeAt(address); }};
}

Image imageOf(const Architecture &architecture, const std::vector<std::uint32_t> &encodings) {
  Section code{.size = static_cast<std::uint32_t>(encodings.size() * slotBytes),
               .executable = true};
  code.bytes.resize(code.size);
  for (std::size_t slot = 0; slot < encodings.size(); ++slot)
    for (unsigned byte = 0; byte < 4; ++byte)
      code.bytes[slot * slotBytes + byte] = encodings[slot] >> 8 * byte;
  return {.architecture = &architecture, .sections = {code}};
}

Encodings findEncodings(const Architecture &architecture, const Reference &reference,
                        Random &random) {
  Encodings found;
  for (unsigned generation = 0, lastFruitful = 0; generation <= lastFruitful + patience;
       ++generation) {
    const std::size_t before = found.size();
    std::vector<std::uint32_t> candidates;
    for (const auto &[opcode, encodings] : found)
      for (unsigned n = 0; n < (encodings.size() < keptPerOpcode ? 128 : 32); ++n) {
        // One draw for each statement, since compilers order the operands of an expression apart.
        const std::uint32_t parent = encodings[random() % encodings.size()];
        const std::uint32_t secondFlip = random() % 2;
        candidates.push_back(parent ^ 1U << n % 32 ^ secondFlip << random() % 32);
      }
    while (candidates.size() < candidatesPerGeneration)
      candidates.push_back(reference.likelyEncoding(random));
    std::ranges::shuffle(candidates, random);
    if (generation == 0)
      for (const std::uint32_t encoding : reference.rareEncodings())
        candidates.insert(candidates.begin(), copiesOfRare, encoding);

    const Image image = imageOf(architecture, candidates);
    machine::Decoder decoder = decoderOf(image);
    for (std::size_t slot = 0; slot < candidates.size(); ++slot) {
      const Instruction &instruction = decoder.at(slot * slotBytes);
      if (instruction.regular && flowSemantics(architecture).rules.contains(instruction.opcode) &&
          found[instruction.opcode].size() < keptPerOpcode)
        found[instruction.opcode].push_back(candidates[slot]);
    }
    if (found.size() != before)
      lastFruitful = generation;
  }
  return found;
}

} // namespace atomc::audit::testing
