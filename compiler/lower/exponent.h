#pragma once

#include "ir/requirements.h"
#include "lower/coded_bits.h"

namespace atomc::lower {

/// The function's own copy of the exponent: words, least significant first, with no bit at or
/// above k.
class Exponent {
public:
  /// `scanned` says whether it will be searched for a secret position, which wide words speed up.
  Exponent(Integers &integers, Cells &cells, const Options &options, unsigned pair, bool secret,
           bool scanned);

  /// Copies the caller's bytes. Gives the condition that they have a bit at or above k.
  Integer load(ObjectId bytes);
  /// Puts the valid exponent of the options in its place, if the condition holds.
  void replaceIf(const Integer &condition);
  /// From now on, only so many of the lowest bits count if the condition holds, and perhaps the top
  /// one.
  void shortenIf(const Integer &condition, unsigned bits, bool keepsTopBit);
  /// `d[position]`, for any position.
  Integer bit(const Integer &position);
  /// The condition that a slice compares with a constant as the test says.
  Integer passes(const ir::SliceTest &test);

private:
  Integer loadWords(ObjectId bytes);
  bool hasWords() const { return !coded_ || !secret_; }
  bool isCodedAt(const Integer &position) const { return coded_ && (secret_ || position.secret); }
  Word readBit(const Integer &position);

  Integers &integers_;
  Builder &builder_;
  Cells &cells_;
  const Options &options_;
  unsigned pair_;
  bool secret_;
  unsigned wordBits_;
  unsigned words_;
  ObjectId array_;
  /// Where secrets are held as codes: in place of the words, or for a public exponent beside them,
  /// if it is read at a secret position.
  std::optional<CodedBits> coded_;
  /// Whether the bits at the `dropped_` positions count.
  std::optional<Address> isWhole_;
  Bounds dropped_;
  /// Counts replacements, after which the bits read so far are stale.
  std::uint64_t version_ = 0;
};

} // namespace atomc::lower
