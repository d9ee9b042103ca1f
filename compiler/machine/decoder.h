#pragma once

#include "machine/architecture.h"

#include <functional>
#include <memory>
#include <span>
#include <unordered_map>

namespace atomc::machine {

/// Gives the bytes of code from an address on, or none.
using CodeReader = std::function<std::span<const std::uint8_t>(std::uint32_t address)>;

/// What to make of an encoding whose effects the manual calls unpredictable. A check must refuse
/// it.
enum class Unpredictable { Refuse, Decode };

/// Decodes instructions as they are reached, so that data among them is never misread.
class Decoder {
public:
  Decoder(const Architecture &architecture, CodeReader code,
          Unpredictable unpredictable = Unpredictable::Refuse);
  ~Decoder();

  /// The reference stays valid until `forget`, which must follow any change of the code.
  const Instruction &at(std::uint32_t address);
  void forget() { decoded_.clear(); }

private:
  struct Disassembler;

  Instruction decode(std::uint32_t address) const;
  void decodeBlock(Instruction &head);

  const Architecture &architecture_;
  CodeReader code_;
  Unpredictable unpredictable_;
  std::unique_ptr<Disassembler> llvm_;
  std::unordered_map<std::uint32_t, Instruction> decoded_;
};

} // namespace atomc::machine
