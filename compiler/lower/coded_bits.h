#pragma once

#include "lower/cells.h"

namespace atomc::lower {

/// A secret byte string as packed codes: the way in for every secret that `balance` takes care of.
class CodedBits {
public:
  CodedBits(Integers &integers, Cells &cells, const std::string &name, unsigned bytes);

  /// Takes a big-endian string.
  void load(const Address &bytes);
  /// Takes a constant in its place, if the condition holds.
  void replaceIf(const Integer &condition, const mpz_class &value);
  /// The bit at a position within the string, as a word of the machine's width.
  Word bit(const Integer &position);
  /// So many bits from a constant position on, as a word of the given width.
  Word field(unsigned first, unsigned count, unsigned bits);

private:
  ObjectId addCodes(const std::string &name, unsigned bytes);
  Address byteOf(ObjectId codes, const Integer &index);
  void fill(ObjectId codes, unsigned firstByte);
  Word bitAtSecret(const Integer &position);

  Integers &integers_;
  Builder &builder_;
  Cells &cells_;
  unsigned length_;
  unsigned limbBytes_;
  ObjectId codes_;
  /// Where a secret position is searched for.
  std::optional<ObjectId> halves_;
};

} // namespace atomc::lower
