#pragma once

#include "machine/domain.h"

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <vector>

/// Code with constant flow takes one path for all inputs, so many calls can be run at once, with a
/// lane of each word for each call. Decoding is then paid once, and the rest is done on vectors.
namespace atomc::lockstep {

using machine::Bits;

inline constexpr unsigned mostLanes = 256, lanesInVector = 8;

class Pool;

struct Lanes {
  alignas(4 * lanesInVector) std::array<std::uint32_t, mostLanes> values;
  Pool *pool = nullptr;
  /// The registers and the cells of memory that have it, and its entries in Pool::loose_.
  unsigned holders = 0;
};

/// A machine::DomainWord. Its lanes never change, so a move copies only the pointer.
struct Word {
  /// The value of every lane, if `lanes` is null.
  std::uint32_t bits = 0;
  /// An Observer's name for a word that was read and has not been changed; else 0.
  std::uint32_t origin = 0;
  Lanes *lanes = nullptr;

  static Word constant(Bits bits) { return {static_cast<std::uint32_t>(bits)}; }
  std::uint32_t operator[](unsigned lane) const { return lanes ? lanes->values[lane] : bits; }
};

class Pool {
public:
  /// Those in use: a multiple of lanesInVector.
  unsigned lanes = mostLanes;

  /// They last until `sweep`, unless they are held by then.
  Lanes *take() {
    if (free_.empty())
      free_.push_back(&all_.emplace_back(Lanes{.pool = this}));
    Lanes *taken = free_.back();
    free_.pop_back();
    taken->holders = 1;
    loose_.push_back(taken);
    return taken;
  }
  /// The old word lasts until `sweep`, since a rule may still have it.
  void replace(Word &place, Word word) {
    if (word.lanes)
      ++word.lanes->holders;
    if (place.lanes)
      loose_.push_back(place.lanes);
    place = word;
  }
  void sweep() {
    for (Lanes *each : loose_)
      if (--each->holders == 0)
        free_.push_back(each);
    loose_.clear();
  }

private:
  std::deque<Lanes> all_;
  std::vector<Lanes *> free_;
  std::vector<Lanes *> loose_;
};

enum class Operator { And, Or, Xor, ShiftLeft, Field, SignExtend, IsZero };

// At least one operand of these has lanes.
/// `b` is the mask of the result where the operator takes a `count`.
Word applyToLanes(Operator op, Word a, Word b, unsigned count = 0);
machine::Sum<Word> addLanes(Word a, Word b, Word carry);
machine::Product<Word> multiplyLanes(Word a, Word b);

/// The bits in which any lane differs from the first.
std::uint32_t varyingBits(Word a);

/// A level is the number of bits in which the two words of each pair differ.
struct Levels {
  std::uint32_t first = 0;
  /// Over all lanes.
  std::uint32_t sum = 0;
  std::uint32_t squares = 0;
};
/// For at most 31 pairs.
Levels levelsOf(std::span<const std::array<Word, 2>> pairs, unsigned lanes);

inline std::optional<Bits> constantOf(Word a) {
  return a.lanes ? std::nullopt : std::optional<Bits>(a.bits);
}

inline Word operator&(Word a, Word b) {
  return a.lanes || b.lanes ? applyToLanes(Operator::And, a, b) : Word{a.bits & b.bits};
}

inline Word operator|(Word a, Word b) {
  if (!a.lanes && !b.lanes)
    return {a.bits | b.bits};
  return constantOf(a) == 0U ? b : constantOf(b) == 0U ? a : applyToLanes(Operator::Or, a, b);
}

inline Word operator^(Word a, Word b) {
  return a.lanes || b.lanes ? applyToLanes(Operator::Xor, a, b) : Word{a.bits ^ b.bits};
}

inline Word operator!(Word a) {
  return a ^ Word { 1 };
}

inline Word field(Word a, unsigned lowest, unsigned width) {
  const Word mask = Word::constant(machine::lowBits(width));
  if (lowest >= 32)
    return {};
  if (lowest == 0 && width >= 32)
    return a;
  return a.lanes ? applyToLanes(Operator::Field, a, mask, lowest)
                 : Word{a.bits >> lowest & mask.bits};
}

inline Word operator>>(Word a, unsigned count) {
  return field(a, count, 32);
}

inline Word operator<<(Word a, unsigned count) {
  if (count == 0 || count >= 32)
    return count == 0 ? a : Word{};
  return a.lanes ? applyToLanes(Operator::ShiftLeft, a, {~0U}, count) : Word{a.bits << count};
}

inline Word isZero(Word a) {
  return a.lanes ? applyToLanes(Operator::IsZero, a, {1}) : Word{a.bits == 0 ? 1U : 0U};
}

inline Word signExtended(Word a, unsigned from, unsigned width) {
  const Word mask = Word::constant(machine::lowBits(width));
  const unsigned above = 32 - from;
  return a.lanes ? applyToLanes(Operator::SignExtend, a, mask, above)
                 : Word::constant(static_cast<std::int32_t>(a.bits << above) >> above & mask.bits);
}

inline machine::Sum<Word> add(Word a, Word b, Word carry, unsigned width) {
  if (!a.lanes && !b.lanes && !carry.lanes) {
    const Bits sum = Bits{a.bits} + b.bits + carry.bits;
    return {Word::constant(sum & machine::lowBits(width)), Word::constant(sum >> width)};
  }
  const machine::Sum<Word> sum = addLanes(a, b, carry);
  return width == 32 ? sum : machine::Sum<Word>{field(sum.value, 0, width), sum.value >> width};
}

/// The width is 32, or at most 16.
inline machine::Product<Word> multiply(Word a, Word b, unsigned width) {
  if (!a.lanes && !b.lanes) {
    const Bits product = Bits{a.bits} * b.bits;
    return {Word::constant(product & machine::lowBits(width)), Word::constant(product >> width)};
  }
  const machine::Product<Word> product = multiplyLanes(a, b);
  return width == 32 ? product
                     : machine::Product<Word>{field(product.low, 0, width), product.low >> width};
}

template <typename Function, typename... Words>
Word computed(unsigned width, Function function, Words... words) {
  const auto valueAt = [&](unsigned lane) {
    return static_cast<Bits>(function(Bits{words[lane]}...)) & machine::lowBits(width);
  };
  for (const Word &word : {words...})
    if (word.lanes) {
      Lanes *result = word.lanes->pool->take();
      for (unsigned lane = 0; lane < result->pool->lanes; ++lane)
        result->values[lane] = valueAt(lane);
      return {.lanes = result};
    }
  return Word::constant(valueAt(0));
}

} // namespace atomc::lockstep
