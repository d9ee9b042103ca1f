#include "lower/exponent.h"
#include "eval/run.h"

#include <llvm/Support/MathExtras.h>

namespace atomc::lower {
namespace {

unsigned wordBitsFor(const Options &options, bool scanned) {
  if (!scanned)
    return 8;
  const Machine &machine = options.machine;
  // Even an 8-bit machine gains from sharing one mask among four bytes.
  return options.optimize == target::Optimize::Size ? machine.wordBits
                                                    : std::max(machine.registerBits, 32U);
}

} // namespace

Exponent::Exponent(Integers &integers, Cells &cells, const Options &options, unsigned pair,
                   bool secret, bool scanned)
    : integers_(integers), builder_(integers.builder()), cells_(cells), options_(options),
      pair_(pair), secret_(secret), wordBits_(wordBitsFor(options, scanned)),
      words_(llvm::divideCeil(options.exponentBits, wordBits_)),
      array_(builder_.add({.name = "exponent_words", .bits = wordBits_, .count = words_})) {
  if (options.machine.usesCodes() && (secret || scanned))
    coded_.emplace(integers, cells, "exponent_codes", options.exponentBytes());
}

Integer Exponent::load(ObjectId bytes) {
  if (coded_)
    coded_->load({bytes});
  if (hasWords())
    return loadWords(bytes);
  const unsigned excess = 8 * options_.exponentBytes() - options_.exponentBits;
  return integers_.isNonZero(
      integers_.fromWord(coded_->field(options_.exponentBits, excess, 8), {0, 255}, true));
}

Integer Exponent::loadWords(ObjectId bytes) {
  const unsigned last = options_.exponentBytes() - 1;
  const Address recent{builder_.addScalar("recent_bytes", wordBits_)};
  builder_.store(recent, constantWord(wordBits_, 0));
  // Each word is stored once for each of its bytes, and is complete the last time.
  integers_.forEach({0, last}, [&](const Integer &position) {
    Word word = builder_.resize(builder_.load(cells_.addressOf(bytes, position)), wordBits_);
    if (wordBits_ > 8)
      word =
          builder_.binary(Op::Or, word, builder_.binary(Op::ShiftLeft, builder_.load(recent), 8));
    builder_.store(recent, word);
    const Integer rank =
        integers_.apply(Op::Subtract, integers_.constant(last), position, {0, last});
    const Integer index =
        integers_.divide(rank, integers_.constant(wordBits_ / 8), {0, words_ - 1});
    builder_.store(cells_.addressOf(array_, index), word);
  });

  const unsigned usedBits = options_.exponentBits % 8;
  if (usedBits == 0)
    return integers_.constant(0);
  const Address top{array_, words_ - 1};
  builder_.store(top, builder_.binary(Op::And, builder_.load(top),
                                      allOnes(options_.exponentBits % wordBits_)));
  const Integer first = integers_.fromWord(builder_.load({bytes}), {0, 255}, true);
  const Integer excess =
      integers_.apply(Op::And, first, integers_.constant(256 - (1 << usedBits)), {0, 255});
  return integers_.isNonZero(excess);
}

void Exponent::replaceIf(const Integer &condition) {
  ++version_;
  const mpz_class value =
      eval::Input{options_.exponentBits, options_.validExponent}.exponentOf(pair_);
  if (coded_)
    coded_->replaceIf(condition, value);
  if (!hasWords())
    return;
  Object valid{.name = "valid_exponent",
               .storage = Object::Storage::Table,
               .bits = wordBits_,
               .count = words_,
               .entries = std::vector<std::uint64_t>(words_)};
  for (unsigned bit = 0; bit < options_.exponentBits; ++bit)
    if (mpz_tstbit(value.get_mpz_t(), bit))
      valid.entries[bit / wordBits_] |= std::uint64_t{1} << (bit % wordBits_);
  const ObjectId table = builder_.add(std::move(valid));

  integers_.forEach({0, words_ - 1}, [&](const Integer &index) {
    const Address own = cells_.addressOf(array_, index);
    const Word replacement = builder_.load(cells_.addressOf(table, index));
    builder_.store(own, integers_.selectWord(condition, replacement, builder_.load(own)));
  });
}

void Exponent::shortenIf(const Integer &condition, unsigned bits, bool keepsTopBit) {
  ++version_;
  dropped_ = {bits, Wide{options_.exponentBits} - 1 - keepsTopBit};
  isWhole_ = {builder_.addScalar("exponent_is_whole", options_.machine.wordBits)};
  builder_.store(*isWhole_, integers_.invert(condition).word);
}

Word Exponent::readBit(const Integer &position) {
  if (isCodedAt(position))
    return coded_->bit(position);
  const Bounds bounds = position.bounds;
  const Integer width = integers_.constant(wordBits_);
  const Integer index =
      integers_.divide(position, width, {bounds.low / wordBits_, bounds.high / wordBits_});
  const unsigned machineBits = options_.machine.wordBits;
  Word word =
      builder_.resize(cells_.read(array_, indexOver(index)), std::max(wordBits_, machineBits));

  // Halving a wide word first leaves less to shift.
  while (word.bits > machineBits && !options_.machine.barrelShifter) {
    const unsigned half = word.bits / 2;
    const Word high = builder_.resize(builder_.binary(Op::ShiftRight, word, half), half);
    const Word low = builder_.resize(word, half);
    word = integers_.selectWord(integers_.bitOf(position, llvm::Log2_32(half)), high, low);
  }
  const unsigned span = std::min(word.bits, wordBits_);
  const Integer count = integers_.modulo(position, integers_.constant(span), {0, span - 1});
  const Word shifted = integers_.shiftWord(Op::ShiftRight, word, count);
  return builder_.binary(Op::And, builder_.resize(shifted, machineBits), 1);
}

Integer Exponent::bit(const Integer &position) {
  if (position.bounds.high < 0 || position.bounds.low >= options_.exponentBits)
    return integers_.constant(0);
  const Builder::Key key{
      "bit",
      version_,
      {pair_, position.word.isConstant, position.word.value, position.bounds.isSigned()}};
  const Word word = builder_.remember(key, [&] {
    const Bounds stored{0, (isCodedAt(position) ? options_.exponentBits : words_ * wordBits_) - 1};
    const Integer zero = integers_.constant(0);
    const Integer notBelow = integers_.invert(integers_.less(position, zero));
    const Integer notAbove = integers_.less(position, integers_.constant(stored.high + 1));
    const Integer inside = integers_.apply(Op::And, notBelow, notAbove, {0, 1});
    Word bit = readBit(integers_.narrow(integers_.select(inside, position, zero), stored));
    if (isWhole_) {
      const Word isKept =
          builder_.binary(Op::Or, integers_.less(position, integers_.constant(dropped_.low)).word,
                          integers_.less(integers_.constant(dropped_.high), position).word);
      const Word counts = builder_.binary(Op::Or, builder_.load(*isWhole_), isKept);
      bit = builder_.binary(Op::And, bit, builder_.binary(Op::And, counts, 1));
    }
    return builder_.barrier(inside.isConstant() ? bit : builder_.binary(Op::And, bit, inside.word));
  });
  return integers_.fromWord(word, {0, 1}, secret_ || position.secret);
}

/// From the lowest digit up, so that the highest that differs has the last word. A digit is a byte
/// where the slice is made of whole words of that size, and else a bit. Even a public exponent is
/// tested with masks, so that the machine code has one path to prove.
Integer Exponent::passes(const ir::SliceTest &test) {
  if (test.count == 0)
    return integers_.constant(test.ifSame);
  const bool byBytes = hasWords() && wordBits_ == 8 && test.from % 8 == 0 &&
                       test.from + test.count == options_.exponentBits;
  const unsigned width = byBytes ? 8 : 1;
  const unsigned digits = llvm::divideCeil(test.count, width);
  const Bounds values{0, allOnes(width)};
  Object bound{.name = "bound", .storage = Object::Storage::Table, .bits = 8, .count = digits};
  bound.entries.reserve(digits);
  for (unsigned at = 0; at < digits; ++at)
    bound.entries.push_back(mpz_class(test.bound >> at * width & allOnes(width)).get_ui());
  const ObjectId table = builder_.add(std::move(bound));

  const Address outcome{builder_.addScalar("meets", options_.machine.wordBits)};
  const auto soFar = [&] { return integers_.fromWord(builder_.load(outcome), {0, 1}, true); };
  builder_.store(outcome, integers_.constant(test.ifSame).word);
  integers_.forEach({0, digits - 1}, [&](const Integer &at) {
    const Integer place = integers_.add(at, integers_.constant(test.from / width));
    const Integer own = integers_.fromWord(
        byBytes ? builder_.load(cells_.addressOf(array_, place)) : bit(place).word, values, true);
    const Integer other =
        integers_.fromWord(builder_.load(cells_.addressOf(table, at)), values, false);
    const Integer ifDiffers = test.ifDiffers(true) == test.ifDiffers(false)
                                  ? integers_.constant(test.ifDiffers(true))
                              : test.ifDiffers(true) ? integers_.less(other, own)
                                                     : integers_.less(own, other);
    builder_.store(outcome, integers_.select(integers_.equal(own, other), soFar(), ifDiffers).word);
  });
  return soFar();
}

} // namespace atomc::lower
