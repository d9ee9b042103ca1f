#pragma once

#include <string>
#include <vector>

/// Under `--protect power` a secret bit is held as a code: a byte that is 1 for false and 2 for
/// true, so that both have one weight. Only the assembly of these generators touches a code, since
/// a compiler decides what each register held before, and so the distance of each write.
namespace atomc::target {

/// One step of a circuit. Its registers are numbered from 0, and a slot is a byte of the array that
/// the circuit is given. Every write has the same weight and the same distance for all secrets.
struct CodeStep {
  enum class Op {
    /// `to` = the code in `slot`.
    Load,
    /// `to` = the code of the bit `left` of the public byte in `slot`.
    LoadPublic,
    /// `to` = the code of the truth value `left`.
    Constant,
    /// `to` = not `to`.
    Not,
    /// `to` = `left` or not `right`, which is whether the first code is at least the second.
    AtLeast,
    /// `slot` = `to`.
    Store,
  };

  Op op = Op::Load;
  unsigned to = 0;
  unsigned left = 0;
  unsigned right = 0;
  unsigned slot = 0;

  bool operator==(const CodeStep &) const = default;
};

using Circuit = std::vector<CodeStep>;

/// The other functions that touch codes. Packed codes lie four to a byte, the first lowest. Each
/// writes only values whose weight, and whose distance from what they replace, are the same for all
/// codes, except where it says otherwise.
enum class CodeKernel {
  /// (packed, bytes, length): packs the bits of a big-endian integer of at least one byte. It shows
  /// the weight of each word that it loads.
  Encode,
  /// (code, packed, position): copies the code at a public position.
  Read,
  /// (to, from, bytes): copies at least one byte of codes, packed or not, to other memory.
  Copy,
  /// (to, from, count, codes): of each of so many pairs of bytes, or of limbs, keeps the second if
  /// codes[1] is true, and else the first. `to` may be `from`.
  HalveBytes,
  HalveLimbs,
  /// (total, a, factor, code): total += (factor + *code) * a, with no carry out. The sum in
  /// parentheses fits a limb and 16 bits. It hides the code as far as the factor is unknown.
  AddMultiple,
  /// (total, table, factor, codes): the same for four numbers in a row, each with its own code, in
  /// one pass. Its text is empty where four calls of AddMultiple do as well.
  AddFourMultiples,
  /// (r, a, scale, s, code, m): r = -scale * (a + (*code - 1) * r) / 2^32 modulo n, for a scale and
  /// an s of 16 bits. The sum in parentheses is never in a register, and the code is hidden as far
  /// as s is unknown. Its text is empty where calls of AddMultiple do nearly as well.
  ScaleChosen,
  /// (total, a, s, code): adds without carries the even bits of `a` for false and the odd bits for
  /// true, as a & (s ^ mask) and a & s. It also adds s, with its halves exchanged, to every limb,
  /// so
  /// that two values of the total have nothing in common. It hides the code as far as s is unknown.
  XorMultiple,
  // The rest are for a wrapper's exponents. They show the weight of each word that they handle.
  /// (limbs, bytes, length): copies a big-endian integer of at least one byte to so many bytes of
  /// limbs.
  LoadLimbs,
  /// (limbs, bytes, length, error): copies it back, or writes zeros if the mask `error` is set.
  StoreLimbs,
  /// (total, size, a, a_size): total += a, for a natural number that is no longer. Both sizes are
  /// in bytes. No carry leaves the flags, and no sum replaces a limb of the total in a register.
  AddLimbs,
  /// (code, bytes, length, least): the code of whether a byte is at least `least`, which is 1
  /// unless the length is.
  Reaches,
  /// (code, bytes, length, bound): the code of whether a big-endian integer of at least one byte is
  /// at least a public one of the same length.
  AtLeast,
  /// (code, codes, flags, count): makes the code true if one of so many codes is, and its flag is
  /// too. The codes are bytes in a row, and there is at least one. The flags lie a number apart,
  /// and that of a false code may be any byte, as in an entry that was never written.
  KeepChosen,
};

/// Each function gives text that follows the target's kernels in their file.
struct CodeGenerator {
  /// How many registers a circuit may use.
  unsigned registers = 0;
  /// The most stack that a call of any of these uses, its return address included.
  unsigned stackBytes = 0;
  /// Writes `void symbol(uint8_t *slots)`.
  std::string (*writeCircuit)(const std::string &symbol, const Circuit &) = nullptr;
  /// `limbs` is the length of the numbers of the multiples and of KeepChosen.
  std::string (*writeKernel)(const std::string &symbol, CodeKernel, unsigned limbs) = nullptr;
};

} // namespace atomc::target
