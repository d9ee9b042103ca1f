#include "lower/coded_bits.h"

#include <llvm/Support/MathExtras.h>

namespace atomc::lower {
namespace {

constexpr unsigned codesPerByte = 4;
/// Four codes of false.
constexpr std::uint64_t falseCodes = 0x55;

Argument lengthArgument(unsigned count) {
  return {Argument::Kind::Size, {}, constantWord(32, count)};
}

} // namespace

CodedBits::CodedBits(Integers &integers, Cells &cells, const std::string &name, unsigned bytes)
    : integers_(integers), builder_(integers.builder()), cells_(cells), length_(bytes),
      limbBytes_(builder_.machine().wordBits / 8), codes_(addCodes(name, 2 * bytes)) {}

/// Whole pairs of limbs, since they are halved.
ObjectId CodedBits::addCodes(const std::string &name, unsigned bytes) {
  return builder_.add({.name = name,
                       .bits = 8 * limbBytes_,
                       .count = static_cast<unsigned>(2 * llvm::divideCeil(bytes, 2 * limbBytes_)),
                       .holdsCodes = true});
}

Address CodedBits::byteOf(ObjectId codes, const Integer &index) {
  Address byte = cells_.addressOf(codes, index);
  byte.asBytes = true;
  return byte;
}

/// Padding takes part in the halving, and keeps the weights only if it is codes too.
void CodedBits::fill(ObjectId codes, unsigned firstByte) {
  integers_.forEach({firstByte, Wide{builder_.object(codes).count} * limbBytes_ - 1},
                    [&](const Integer &index) {
                      builder_.store(byteOf(codes, index), constantWord(8, falseCodes));
                    });
}

void CodedBits::load(const Address &bytes) {
  builder_.callRuntime("encode", {pointerTo({codes_}), pointerTo(bytes), lengthArgument(length_)});
  fill(codes_, 2 * length_);
}

void CodedBits::replaceIf(const Integer &condition, const mpz_class &value) {
  Object constant{.name = "valid_codes",
                  .storage = Object::Storage::Table,
                  .bits = 8,
                  .count = 2 * length_,
                  .entries = std::vector(2 * length_, falseCodes)};
  for (unsigned bit = 0; bit < 8 * length_; ++bit)
    constant.entries[bit / codesPerByte] += mpz_tstbit(value.get_mpz_t(), bit)
                                            << 2 * (bit % codesPerByte);
  const ObjectId table = builder_.add(std::move(constant));
  const ObjectId pair = addCodes("pair_of_codes", 2);
  integers_.forEach({0, 2 * length_ - 1}, [&](const Integer &index) {
    const Argument own = pointerTo(byteOf(codes_, index));
    builder_.callRuntime("copy_codes", {pointerTo({pair}), own, lengthArgument(1)});
    builder_.store(byteOf(pair, integers_.constant(1)),
                   builder_.load(cells_.addressOf(table, index)));
    builder_.callRuntime("halve_code_bytes",
                         {own, pointerTo({pair}), lengthArgument(1), oneHot(condition.word, 2)});
  });
}

Word CodedBits::bit(const Integer &position) {
  return position.secret ? bitAtSecret(position) : builder_.readCode(codes_, position.word);
}

Word CodedBits::field(unsigned first, unsigned count, unsigned bits) {
  Word word = constantWord(bits, 0);
  for (unsigned i = 0; i < count; ++i) {
    const Word code = builder_.resize(bit(integers_.constant(first + i)), bits);
    word = builder_.binary(Op::Or, word, builder_.binary(Op::ShiftLeft, code, i));
  }
  return word;
}

/// Each bit of the position drops half of the codes: first among limbs, then among the bytes of the
/// last limb, and then among the codes of the last byte. That reads each limb about twice.
Word CodedBits::bitAtSecret(const Integer &position) {
  const unsigned limbs = position.bounds.high / (codesPerByte * limbBytes_) + 1;
  if (!halves_)
    halves_ = addCodes("halved_codes", length_ + 2 * limbBytes_);
  ObjectId from = codes_;
  const auto halve = [&](const char *kernel, unsigned count, unsigned unitBytes) {
    for (unsigned stage = llvm::Log2_32(codesPerByte * unitBytes); count > 1; ++stage) {
      const bool padded = count % 2 != 0 && from != codes_;
      // The last has no partner, and what follows it may be no codes.
      if (padded)
        builder_.callRuntime("copy_codes",
                             {pointerTo(byteOf(from, integers_.constant(count * unitBytes))),
                              pointerTo({from}), lengthArgument(unitBytes)});
      count = (count + 1) / 2;
      builder_.callRuntime(kernel, {pointerTo({*halves_}), pointerTo({from}), lengthArgument(count),
                                    oneHot(integers_.bitOf(position, stage).word, 2)});
      from = *halves_;
    }
  };
  halve("halve_code_limbs", limbs, limbBytes_);
  halve("halve_code_bytes",
        std::min<unsigned>(limbBytes_,
                           llvm::bit_ceil<unsigned>(position.bounds.high / codesPerByte + 1)),
        1);

  std::vector<Word> codes;
  codes.reserve(codesPerByte);
  for (unsigned index = 0; index < codesPerByte; ++index)
    codes.push_back(builder_.readCode(from, integers_.constant(index).word));
  const Integer odd = integers_.bitOf(position, 0);
  const Word low = integers_.selectWord(odd, codes[1], codes[0]);
  const Word high = integers_.selectWord(odd, codes[3], codes[2]);
  return integers_.selectWord(integers_.bitOf(position, 1), high, low);
}

} // namespace atomc::lower
