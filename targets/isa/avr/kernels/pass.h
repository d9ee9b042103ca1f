#pragma once

#include "targets/isa/avr/kernels/procedure.h"

namespace atomc::target::avr {

/// A register that holds a carry or a borrow as a mask, from one chunk to the next and afterwards.
struct Carry {
  Reg mask;
  /// Whether it holds one already when the pass starts.
  bool comesIn = false;
};

/// A carry chain that goes on from an earlier pass, or from a mask that the caller has set.
constexpr Carry continuing(Reg mask) {
  return {mask, true};
}

/// One trip over numbers of equal length, which does several additions for each load and store. It
/// works on a chunk of up to 16 bytes at a time, in r4 to r19. It also uses r0 and r25, and leaves
/// r1, r3 and r20 to r24 for masks and carries. A pointer must hold each base that it names.
class Pass {
public:
  Pass &load(Address from);
  Pass &store(Address to);
  Pass &add(Address from, Carry carry);
  Pass &subtract(Address from, Carry carry);
  /// Adds the number after an `eor` or an `and` of each byte with the mask.
  Pass &addFlipped(Address from, Reg mask, Carry carry);
  Pass &addMasked(Address from, Reg mask, Carry carry);
  /// Adds a number whose lowest byte is `low` and whose others are all `rest`. `low` is lost.
  Pass &addSmall(Reg low, Reg rest, Carry carry);
  /// Complements every bit if the mask is set.
  Pass &flip(Reg mask);
  /// Negates if the mask is set.
  Pass &negate(Reg mask, Carry carry);

  /// Writes the code. `chunkBytes` divides `bytes`.
  void write(Procedure &procedure, int bytes, int chunkBytes) const;

  /// Where the most significant byte is after the pass.
  static Reg topByte(int chunkBytes);

private:
  enum class Action { Load, Store, Add, Subtract, Flip };

  struct Step {
    Action action;
    /// The operand is in memory, or else `low` and `rest`.
    std::optional<Address> address;
    std::optional<Carry> carry;
    /// An instruction to apply to each byte from memory, with `rest`.
    const char *filter = nullptr;
    Reg low, rest;
  };

  Pass &then(const Step &step);
  static void writeStep(Procedure &procedure, const Step &step, int chunkBytes, bool looped);

  std::vector<Step> steps_;
};

} // namespace atomc::target::avr
