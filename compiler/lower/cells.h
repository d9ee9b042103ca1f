#pragma once

#include "lower/integers.h"

namespace atomc::lower {

/// Which cell of an array is meant.
struct Index {
  Integer value;
  /// What it can be, in order. They are all within the array.
  std::vector<unsigned> choices;

  Bounds span() const { return {choices.front(), choices.back()}; }
  /// Whether visiting the choices one by one beats a loop over their span.
  bool isSparse(unsigned few) const;
};

/// An index that can be anything within its bounds.
Index indexOver(const Integer &value);

/// Reaches the cells of arrays, so that under masked memory no address depends on a secret.
class Cells {
public:
  using Visit = llvm::function_ref<void(const Integer &position, const Integer &isChosen)>;

  Cells(Integers &integers, const Options &options)
      : integers_(integers), builder_(integers.builder()), options_(options) {}

  /// Whether the index may go into an address.
  bool isDirect(const Integer &index) const {
    return !index.secret || options_.memory == Memory::Indexed;
  }
  /// The same for a read of this array, which may be a table in flash.
  bool isDirect(ObjectId array, const Integer &index) const;
  Address addressOf(ObjectId array, const Integer &index);
  /// The same, for a cell that will be written.
  Address destinationOf(ObjectId array, const Integer &index);

  /// Visits every cell that the index can name, and perhaps some between them. There is no loop for
  /// a few cells, or for at most `unrolled`.
  void scan(const Index &index, Visit visit, unsigned unrolled = 0);

  /// The word `first + stride * index`, where `first` is public.
  Word read(ObjectId array, const Index &index, const Integer &first, unsigned stride);
  Word read(ObjectId array, const Index &index);
  void write(ObjectId array, const Index &index, Word word);

private:
  Integers &integers_;
  Builder &builder_;
  const Options &options_;
};

} // namespace atomc::lower
