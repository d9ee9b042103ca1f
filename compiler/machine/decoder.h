#pragma once

#include "machine/image.h"

#include <memory>
#include <unordered_map>

namespace atomc::audit {

/// Decodes an image's instructions as they are reached, so that data among them is never misread.
class Decoder {
public:
  explicit Decoder(const Image &image);
  ~Decoder();

  /// The reference stays valid. What cannot be decoded has no rule.
  Instruction &at(std::uint32_t address);

private:
  struct Disassembler;

  Instruction decode(std::uint32_t address) const;
  void decodeBlock(Instruction &head);

  const Image &image_;
  std::unique_ptr<Disassembler> llvm_;
  std::unordered_map<std::uint32_t, Instruction> decoded_;
};

} // namespace atomc::audit
