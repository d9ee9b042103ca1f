#pragma once

#include "machine/domain.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/IRBuilder.h>

#include <bit>
#include <deque>
#include <functional>
#include <tuple>

/// The words of a domain whose operations write LLVM IR.
namespace atomc::emulator::translation {

using machine::Bits;
using machine::lowBits;

struct Writer;

/// A constant, or an i64.
struct Word {
  Bits bits = 0;
  /// It is below 2^width.
  unsigned width = 0;
  llvm::Value *value = nullptr;
  Writer *writer = nullptr;

  static Word constant(Bits number) {
    return {number, static_cast<unsigned>(std::bit_width(number))};
  }
};

using Computation = std::function<Bits(Bits, Bits, Bits)>;

/// Writes one function, and notes how values were made, so that accesses through one pointer can
/// share one test of their bounds.
struct Writer : llvm::IRBuilder<> {
  Writer(llvm::LLVMContext &context, std::deque<Computation> &kept)
      : IRBuilder(context), computations(kept) {}

  llvm::Value *valueOf(Word a) { return a.value ? a.value : getInt64(a.bits); }
  Word wordOf(llvm::Value *value, unsigned width) {
    return {0, std::min(width, 64U), CreateZExt(value, getInt64Ty()), this};
  }
  llvm::Value *pointerTo(const void *host) {
    return CreateIntToPtr(getInt64(reinterpret_cast<std::uintptr_t>(host)), getPtrTy());
  }

  /// `count` bits of a word, from `lowest` on.
  struct Part {
    Word whole;
    unsigned lowest = 0;
    unsigned count = 0;
  };
  /// A sum, modulo 2^width.
  struct Offset {
    Word base;
    std::int64_t displacement = 0;
    unsigned width = 0;
  };

  /// What has been computed on the way to the place of insertion.
  llvm::DenseMap<std::tuple<unsigned, llvm::Value *, llvm::Value *>, llvm::Value *> available;
  llvm::DenseMap<llvm::Value *, Part> parts;
  /// Parts that were shifted back to where they lay.
  llvm::DenseMap<llvm::Value *, Part> replaced;
  llvm::DenseMap<llvm::Value *, Offset> offsets;
  /// They must live as long as the code.
  std::deque<Computation> &computations;
};

inline std::optional<Bits> constantOf(Word a) {
  return a.value ? std::nullopt : std::optional(a.bits);
}

/// One of the two is no constant.
inline Word combine(llvm::Instruction::BinaryOps op, Word a, Word b, unsigned width) {
  Writer &writer = *(a.value ? a : b).writer;
  llvm::Value *&value = writer.available[{op, writer.valueOf(a), writer.valueOf(b)}];
  if (!value)
    value = writer.CreateBinOp(op, writer.valueOf(a), writer.valueOf(b));
  return writer.wordOf(value, width);
}

inline Word operator&(Word a, Word b) {
  if (!a.value && !b.value)
    return Word::constant(a.bits & b.bits);
  const unsigned width = std::min(a.width, b.width);
  return width == 0 ? Word{} : combine(llvm::Instruction::And, a, b, width);
}

inline Word operator|(Word a, Word b) {
  if (!a.value && !b.value)
    return Word::constant(a.bits | b.bits);
  if (a.width == 0 || b.width == 0)
    return a.width == 0 ? b : a;
  if (a.value && b.value) {
    const Writer::Part low = a.writer->parts.lookup(a.value);
    const Writer::Part high = a.writer->replaced.lookup(b.value);
    if (low.whole.value && low.whole.value == high.whole.value && low.lowest == 0 &&
        low.count == high.lowest && high.lowest + high.count >= low.whole.width)
      return low.whole;
  }
  return combine(llvm::Instruction::Or, a, b, std::max(a.width, b.width));
}

inline Word operator^(Word a, Word b) {
  if (!a.value && !b.value)
    return Word::constant(a.bits ^ b.bits);
  return combine(llvm::Instruction::Xor, a, b, std::max(a.width, b.width));
}

inline Word operator!(Word a) {
  return a ^ Word::constant(1);
}

inline Word operator<<(Word a, unsigned count) {
  if (!a.value || count >= 64)
    return Word::constant(count < 64 ? a.bits << count : 0);
  if (count == 0)
    return a;
  const Word result = combine(llvm::Instruction::Shl, a, Word::constant(count), a.width + count);
  if (const Writer::Part part = a.writer->parts.lookup(a.value); part.lowest == count)
    a.writer->replaced[result.value] = part;
  return result;
}

inline Word field(Word a, unsigned lowest, unsigned width) {
  if (lowest >= a.width || width == 0)
    return {};
  if (!a.value)
    return Word::constant(a.bits >> lowest & lowBits(width));
  Word result = a;
  if (lowest != 0)
    result = combine(llvm::Instruction::LShr, a, Word::constant(lowest), a.width - lowest);
  if (result.width > width)
    result = result & Word::constant(lowBits(width));
  if (result.value != a.value)
    a.writer->parts[result.value] = {a, lowest, result.width};
  return result;
}

inline Word operator>>(Word a, unsigned count) {
  return field(a, count, 64);
}

inline Word isZero(Word a) {
  return a.value ? a.writer->wordOf(a.writer->CreateIsNull(a.value), 1)
                 : Word::constant(a.bits == 0);
}

inline Word signExtended(Word a, unsigned from, unsigned width) {
  if (!a.value)
    return Word::constant(llvm::SignExtend64(a.bits, from) & lowBits(width));
  if (from >= width)
    return field(a, 0, width);
  Writer &writer = *a.writer;
  return writer.wordOf(writer.CreateSExt(writer.CreateTrunc(a.value, writer.getIntNTy(from)),
                                         writer.getIntNTy(width)),
                       width);
}

inline Word plus(Word a, Word b) {
  if (!a.value && !b.value)
    return Word::constant(a.bits + b.bits);
  if (a.width == 0 || b.width == 0)
    return a.width == 0 ? b : a;
  return combine(llvm::Instruction::Add, a, b, std::max(a.width, b.width) + 1);
}

/// The rules add at 64 bits only what fits.
inline machine::Sum<Word> add(Word a, Word b, Word carry, unsigned width) {
  const Word addend = plus(b, carry);
  const Word sum = plus(a, addend);
  const Word low = field(sum, 0, width);
  if (a.value && !addend.value && low.value != a.value) {
    Writer::Offset offset = a.writer->offsets.lookup(a.value);
    if (offset.width != width)
      offset = {a, 0, width};
    offset.displacement = llvm::SignExtend64(offset.displacement + addend.bits, width);
    a.writer->offsets[low.value] = offset;
  }
  return {low, field(sum, width, 1)};
}

inline machine::Product<Word> multiply(Word a, Word b, unsigned width) {
  const Word product = a.value || b.value ? combine(llvm::Instruction::Mul, a, b, a.width + b.width)
                                          : Word::constant(a.bits * b.bits);
  return {field(product, 0, width), product >> width};
}

/// Calls back into this program.
inline Word compute(Computation computation, const std::array<Word, 3> &operands) {
  const auto *variable = std::ranges::find_if(operands, [](Word each) { return each.value; });
  if (variable == operands.end())
    return Word::constant(computation(operands[0].bits, operands[1].bits, operands[2].bits));
  Writer &writer = *variable->writer;
  const auto invoke =
      +[](const Computation *kept, Bits a, Bits b, Bits c) { return (*kept)(a, b, c); };
  llvm::Type *word = writer.getInt64Ty();
  llvm::CallInst *call = writer.CreateCall(
      llvm::FunctionType::get(word, {writer.getPtrTy(), word, word, word}, false),
      writer.pointerTo(reinterpret_cast<const void *>(invoke)),
      {writer.pointerTo(&writer.computations.emplace_back(std::move(computation))),
       writer.valueOf(operands[0]), writer.valueOf(operands[1]), writer.valueOf(operands[2])});
  // So that it goes if its result is not used, as a carry seldom is.
  call->setDoesNotAccessMemory();
  call->setDoesNotThrow();
  call->addFnAttr(llvm::Attribute::WillReturn);
  return writer.wordOf(call, 64);
}

template <typename Function, typename... Words>
Word computed(unsigned width, Function function, Words... operands) {
  const auto padded = [function](Bits a, [[maybe_unused]] Bits b, [[maybe_unused]] Bits c) -> Bits {
    if constexpr (sizeof...(Words) == 1)
      return function(a);
    else if constexpr (sizeof...(Words) == 2)
      return function(a, b);
    else
      return function(a, b, c);
  };
  return field(compute(padded, {operands...}), 0, width);
}

} // namespace atomc::emulator::translation
