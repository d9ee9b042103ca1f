#pragma once

#include "targets/isa/thumb/semantics/operands.h"

// A division ends early, and so does a long multiplication on some cores.

namespace atomc::machine::thumb {

enum class Addend { None, Long, Both };

template <typename Domain> struct ProductRules {
  using Word = Domain::Word;
  static constexpr auto constant = Word::constant;

  static Word lowProduct(Domain &core, Insn i) {
    return multiply(operand(core, i, 1), operand(core, i, 2), 32).low;
  }

  static Product<Word> signedProduct(Word a, Word b) {
    const Product<Word> product = multiply(a, b, 32);
    const Word excess = (signExtended(bit(a, 31), 1) & b) + (signExtended(bit(b, 31), 1) & a);
    return {product.low, add(product.high, ~excess, constant(1), 32).value};
  }

  static Product<Word> plus(Product<Word> a, Word low, Word high = {}) {
    const Sum<Word> sum = add(a.low, low, {}, 32);
    return {sum.value, add(a.high, high, sum.carry, 32).value};
  }

  /// A product with two more words still fits.
  static Product<Word> plusWords(Product<Word> a, Word b, Word c) {
    if constexpr (!Domain::isExact)
      return plus(plus(a, b), c);
    const Word sum = add(add(a.low | a.high << 32, b, {}, 64).value, c, {}, 64).value;
    return {field(sum, 0, 32), sum >> 32};
  }

  template <bool isSigned, Addend addend> static void multiplyLong(Domain &core, Insn i) {
    if (core.architecture().core->productsEndEarly)
      for (unsigned index = addend == Addend::None ? 2 : 0; index < 4; ++index)
        core.timedBy(operand(core, i, index));
    if (i[0] == i[1])
      core.giveUp("has an unpredictable result");
    const Word a = operand(core, i, 2);
    const Word b = operand(core, i, 3);
    Product<Word> result = isSigned ? signedProduct(a, b) : multiply(a, b, 32);
    if (addend == Addend::Long)
      result = plus(result, operand(core, i, 0), operand(core, i, 1));
    if (addend == Addend::Both)
      result = plusWords(result, operand(core, i, 0), operand(core, i, 1));
    assign(core, i[0], result.low);
    assign(core, i[1], result.high);
  }

  static Word signedHalf(Domain &core, Insn i, unsigned index, bool top) {
    return signExtended(field(operand(core, i, index), top ? 16 : 0, 16), 16);
  }

  template <bool topA, bool topB, bool accumulate>
  static void multiplyHalves(Domain &core, Insn i) {
    const Word product =
        multiply(signedHalf(core, i, 1, topA), signedHalf(core, i, 2, topB), 32).low;
    if (!accumulate)
      return assign(core, i[0], product);
    const Word addend = operand(core, i, 3);
    core.set(Q, core.get(Q) | overflowed(product, addend, product + addend, 32));
    assign(core, i[0], product + addend);
  }

  template <bool accumulate> static void multiplyHigh(Domain &core, Insn i) {
    const Word high = signedProduct(operand(core, i, 1), operand(core, i, 2)).high;
    assign(core, i[0], accumulate ? high + operand(core, i, 3) : high);
  }

  template <typename Integer> static void divide(Domain &core, Insn i) {
    const Word a = operand(core, i, 1);
    const Word b = operand(core, i, 2);
    core.timedBy(a);
    core.timedBy(b);
    const auto quotient = [](Bits dividend, Bits divisor) {
      return divisor == 0
                 ? 0
                 : std::int64_t{static_cast<Integer>(dividend)} / static_cast<Integer>(divisor);
    };
    assign(core, i[0], computed(32, quotient, a, b));
  }

  static RuleTable<Domain> table() {
    return {
        {"tMUL",
         [](Domain &c, Insn i) {
           const Word product = lowProduct(c, i);
           if (i.setsFlags)
             setNegativeAndZero(c, product);
           c.set(i[0], product);
         }},
        {"t2MUL", [](Domain &c, Insn i) { assign(c, i[0], lowProduct(c, i)); }},
        {"t2MLA", [](Domain &c, Insn i) { assign(c, i[0], operand(c, i, 3) + lowProduct(c, i)); }},
        {"t2MLS",
         [](Domain &c, Insn i) {
           assign(c, i[0], add(operand(c, i, 3), ~lowProduct(c, i), constant(1), 32).value);
         }},
        {"t2UMULL", multiplyLong<false, Addend::None>},
        {"t2SMULL", multiplyLong<true, Addend::None>},
        {"t2UMLAL", multiplyLong<false, Addend::Long>},
        {"t2SMLAL", multiplyLong<true, Addend::Long>},
        {"t2UMAAL", multiplyLong<false, Addend::Both>},
        {"t2SMULBB", multiplyHalves<false, false, false>},
        {"t2SMULBT", multiplyHalves<false, true, false>},
        {"t2SMULTB", multiplyHalves<true, false, false>},
        {"t2SMULTT", multiplyHalves<true, true, false>},
        {"t2SMLABB", multiplyHalves<false, false, true>},
        {"t2SMLABT", multiplyHalves<false, true, true>},
        {"t2SMLATB", multiplyHalves<true, false, true>},
        {"t2SMLATT", multiplyHalves<true, true, true>},
        {"t2SMMUL", multiplyHigh<false>},
        {"t2SMMLA", multiplyHigh<true>},
        {"t2UDIV", divide<std::uint32_t>},
        {"t2SDIV", divide<std::int32_t>},
    };
  }
};

} // namespace atomc::machine::thumb
