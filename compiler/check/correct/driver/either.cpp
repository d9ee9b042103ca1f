#include "check/correct/driver/either.h"

namespace atomc::audit::exact {

/// A new input may be any number, so it is sound wherever the bits are of no interest.
Word Either::of(Word chosen, Word other, unsigned width) {
  if (chosen == other || !bit_.term)
    return condition_ == Diagrams::no ? other : chosen;
  const auto isElement = [&](Word word) {
    return is(word, Term::Op::Input) &&
           run_.meaningOf(word.term->whole()) != run_.meanings.garbage();
  };
  const auto either = [&](Word a, Word b, unsigned bits) {
    return run_.wordFor(run_.diagrams.select(condition_, run_.meaningOf(a), run_.meaningOf(b)),
                        bits);
  };
  if (isElement(chosen) && isElement(other) && chosen.bits == other.bits &&
      chosen.term->width == other.term->width) {
    const auto [entry, isNew] = elements_.try_emplace({chosen.term, other.term});
    if (isNew)
      entry->second = either(chosen.term->whole(), other.term->whole(), chosen.term->width);
    return field(entry->second, chosen.from(), chosen.width());
  }
  const auto isWhole = [&](Word word) {
    return isElement(word) && word.width() == word.term->width;
  };
  if (width > 8 * sizeof(Bits) || isWhole(chosen) || isWhole(other))
    return either(chosen.width() == width ? chosen : Word{},
                  other.width() == width ? other : Word{}, width);
  return (signExtended(bit_, 1, width) & chosen) | (signExtended(!bit_, 1, width) & other);
}

} // namespace atomc::audit::exact
