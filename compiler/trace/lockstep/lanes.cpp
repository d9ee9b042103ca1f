#include "trace/lockstep/lanes.h"

#include <bit>

// The loader picks the wider version where the processor has it.
#ifdef __x86_64__
#define ATOMC_ON_VECTORS __attribute__((target_clones("avx2", "default")))
#else
#define ATOMC_ON_VECTORS
#endif

namespace atomc::lockstep {
namespace {

// Vectors go through no call by value, since the two versions would pass them differently.
using Vector [[gnu::vector_size(4 * lanesInVector), gnu::may_alias]] = std::uint32_t;
using SignedVector [[gnu::vector_size(4 * lanesInVector)]] = std::int32_t;
using WideVector [[gnu::vector_size(4 * lanesInVector)]] = std::uint64_t;

/// The vectors of a word, of which a constant has the same at every index.
struct Vectors {
  alignas(4 * lanesInVector) Vector constant;
  const Vector *lanes;

  [[gnu::always_inline]] const Vector &operator[](std::size_t index) const {
    return *(lanes ? lanes + index : &constant);
  }
};

[[gnu::always_inline]] inline Vectors vectorsOf(const Word &word) {
  return {Vector{} + word.bits,
          word.lanes ? reinterpret_cast<const Vector *>(word.lanes->values.data()) : nullptr};
}

struct Output {
  explicit Output(const Lanes &operand)
      : word{.lanes = operand.pool->take()},
        vectors(reinterpret_cast<Vector *>(word.lanes->values.data())),
        count(operand.pool->lanes / lanesInVector) {}

  Word word;
  Vector *vectors;
  std::size_t count;
};

ATOMC_ON_VECTORS void applyToVectors(Operator op, const Word &left, const Word &right,
                                     unsigned shift, Vector *out, std::size_t count) {
  const Vectors a = vectorsOf(left);
  const Vectors b = vectorsOf(right);
  switch (op) {
  case Operator::And:
    for (std::size_t i = 0; i < count; ++i)
      out[i] = a[i] & b[i];
    return;
  case Operator::Or:
    for (std::size_t i = 0; i < count; ++i)
      out[i] = a[i] | b[i];
    return;
  case Operator::Xor:
    for (std::size_t i = 0; i < count; ++i)
      out[i] = a[i] ^ b[i];
    return;
  case Operator::ShiftLeft:
    for (std::size_t i = 0; i < count; ++i)
      out[i] = a[i] << shift;
    return;
  case Operator::Field:
    for (std::size_t i = 0; i < count; ++i)
      out[i] = a[i] >> shift & b[0];
    return;
  case Operator::SignExtend:
    for (std::size_t i = 0; i < count; ++i)
      out[i] = Vector(SignedVector(a[i] << shift) >> shift) & b[0];
    return;
  case Operator::IsZero:
    for (std::size_t i = 0; i < count; ++i)
      out[i] = Vector(a[i] == 0) & 1;
    return;
  }
}

ATOMC_ON_VECTORS void addVectors(const Word &left, const Word &right, const Word &carry,
                                 Vector *sums, Vector *carries, std::size_t count) {
  const Vectors a = vectorsOf(left);
  const Vectors b = vectorsOf(right);
  const Vectors c = vectorsOf(carry);
  for (std::size_t i = 0; i < count; ++i) {
    const Vector x = a[i];
    const Vector y = b[i];
    const Vector sum = x + y + c[i];
    sums[i] = sum;
    carries[i] = ((x & y) | ((x | y) & ~sum)) >> 31;
  }
}

ATOMC_ON_VECTORS void multiplyVectors(const Word &left, const Word &right, Vector *lows,
                                      Vector *highs, std::size_t count) {
  constexpr std::uint64_t half = 0xffffffff;
  const Vectors a = vectorsOf(left);
  const Vectors b = vectorsOf(right);
  for (std::size_t i = 0; i < count; ++i) {
    const auto x = WideVector(a[i]);
    const auto y = WideVector(b[i]);
    const WideVector even = (x & half) * (y & half);
    const WideVector odd = (x >> 32) * (y >> 32);
    lows[i] = Vector((even & half) | odd << 32);
    highs[i] = Vector(even >> 32 | (odd & ~half));
  }
}

ATOMC_ON_VECTORS Levels levelsOfVectors(const std::array<Word, 2> *pairs, std::size_t pairCount,
                                        std::size_t count) {
  // Each byte counts its own ones, over all the pairs.
  alignas(4 * lanesInVector) Vector ones[mostLanes / lanesInVector];
  for (std::size_t pair = 0; pair < pairCount; ++pair) {
    const Vectors a = vectorsOf(pairs[pair][0]);
    const Vectors b = vectorsOf(pairs[pair][1]);
    for (std::size_t i = 0; i < count; ++i) {
      Vector x = a[i] ^ b[i];
      x -= x >> 1 & 0x55555555;
      x = (x & 0x33333333) + (x >> 2 & 0x33333333);
      x = (x + (x >> 4)) & 0x0f0f0f0f;
      ones[i] = pair == 0 ? x : x + ones[i];
    }
  }
  Vector level{};
  Vector sums{};
  Vector squares{};
  for (std::size_t i = count; i-- > 0;) {
    level = (ones[i] & 0x00ff00ff) + (ones[i] >> 8 & 0x00ff00ff);
    level = (level + (level >> 16)) & 0xffff;
    sums += level;
    squares += level * level;
  }
  Levels levels{level[0]};
  for (unsigned lane = 0; lane < lanesInVector; ++lane) {
    levels.sum += sums[lane];
    levels.squares += squares[lane];
  }
  return levels;
}

} // namespace

Word applyToLanes(Operator op, Word a, Word b, unsigned count) {
  const Output out(*(a.lanes ? a : b).lanes);
  applyToVectors(op, a, b, count, out.vectors, out.count);
  return out.word;
}

machine::Sum<Word> addLanes(Word a, Word b, Word carry) {
  const Lanes &operand = *(a.lanes ? a : b.lanes ? b : carry).lanes;
  const Output sums(operand);
  const Output carries(operand);
  addVectors(a, b, carry, sums.vectors, carries.vectors, sums.count);
  return {sums.word, carries.word};
}

machine::Product<Word> multiplyLanes(Word a, Word b) {
  const Lanes &operand = *(a.lanes ? a : b).lanes;
  const Output lows(operand);
  const Output highs(operand);
  multiplyVectors(a, b, lows.vectors, highs.vectors, lows.count);
  return {lows.word, highs.word};
}

std::uint32_t varyingBits(Word a) {
  if (!a.lanes)
    return 0;
  const Vectors vectors = vectorsOf(a);
  Vector differences{};
  for (std::size_t i = 0; i < a.lanes->pool->lanes / lanesInVector; ++i)
    differences |= vectors[i] ^ a[0];
  std::uint32_t bits = 0;
  for (unsigned lane = 0; lane < lanesInVector; ++lane)
    bits |= differences[lane];
  return bits;
}

Levels levelsOf(std::span<const std::array<Word, 2>> pairs, unsigned lanes) {
  std::uint32_t level = 0;
  for (const auto &[a, b] : pairs) {
    if (a.lanes || b.lanes)
      return levelsOfVectors(pairs.data(), pairs.size(), lanes / lanesInVector);
    level += std::popcount(a.bits ^ b.bits);
  }
  return {level, lanes * level, lanes * level * level};
}

} // namespace atomc::lockstep
