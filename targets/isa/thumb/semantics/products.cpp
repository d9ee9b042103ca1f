#include "targets/isa/thumb/semantics/rules.h"

// A division ends early, and so does a long multiplication on the Cortex-M3.

namespace atomc::audit::thumb {
namespace {

Value lowProduct(Core &core, Insn i) {
  return multiply(operand(core, i, 1), operand(core, i, 2)).low;
}

Product signedProduct(Value a, Value b) {
  const Product product = multiply(a, b);
  const Value excess = (signExtended(bit(a, 31), 1) & b) + (signExtended(bit(b, 31), 1) & a);
  return {product.low, add(product.high, ~excess, constant(1), 32).value};
}

Product plus(Product a, Value low, Value high = {}) {
  const Sum sum = add(a.low, low, {}, 32);
  return {sum.value, add(a.high, high, sum.carry, 32).value};
}

enum class Addend { None, Long, Both };

template <bool isSigned, Addend addend> void multiplyLong(Core &core, Insn i) {
  if (i[0] == i[1])
    core.giveUp("has an unpredictable result");
  const Value a = operand(core, i, 2);
  const Value b = operand(core, i, 3);
  Product result = isSigned ? signedProduct(a, b) : multiply(a, b);
  if (addend == Addend::Long)
    result = plus(result, operand(core, i, 0), operand(core, i, 1));
  if (addend == Addend::Both)
    result = plus(plus(result, operand(core, i, 0)), operand(core, i, 1));
  assign(core, i[0], result.low);
  assign(core, i[1], result.high);
}

template <bool isSigned, Addend addend> void multiplyLongEndingEarly(Core &core, Insn i) {
  for (unsigned index = addend == Addend::None ? 2 : 0; index < 4; ++index)
    core.timedBy(operand(core, i, index));
  multiplyLong<isSigned, addend>(core, i);
}

Value signedHalf(Core &core, Insn i, unsigned index, bool top) {
  return signExtended(field(operand(core, i, index), top ? 16 : 0, 16), 16);
}

template <bool topA, bool topB, bool accumulate> void multiplyHalves(Core &core, Insn i) {
  const Value product = multiply(signedHalf(core, i, 1, topA), signedHalf(core, i, 2, topB)).low;
  if (!accumulate)
    return assign(core, i[0], product);
  const Value addend = operand(core, i, 3);
  core.set(Q, core.get(Q) | overflowed(product, addend, product + addend, 32));
  assign(core, i[0], product + addend);
}

template <bool accumulate> void multiplyHigh(Core &core, Insn i) {
  const Value high = signedProduct(operand(core, i, 1), operand(core, i, 2)).high;
  assign(core, i[0], accumulate ? high + operand(core, i, 3) : high);
}

template <typename Integer> void divide(Core &core, Insn i) {
  const Value a = operand(core, i, 1);
  const Value b = operand(core, i, 2);
  core.timedBy(a);
  core.timedBy(b);
  if (!a.known() || !b.known())
    return assign(core, i[0], derived(0, ~0U, a, b));
  const std::int64_t dividend = static_cast<Integer>(a.bits);
  assign(core, i[0], constant(b.bits == 0 ? 0 : dividend / static_cast<Integer>(b.bits)));
}

} // namespace

RuleTable productRules() {
  return {
      {"tMUL",
       [](Core &c, Insn i) {
         const Value product = lowProduct(c, i);
         if (i.setsFlags)
           setNegativeAndZero(c, product);
         c.set(i[0], product);
       }},
      {"t2MUL", [](Core &c, Insn i) { assign(c, i[0], lowProduct(c, i)); }},
      {"t2MLA", [](Core &c, Insn i) { assign(c, i[0], operand(c, i, 3) + lowProduct(c, i)); }},
      {"t2MLS",
       [](Core &c, Insn i) {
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

RuleTable earlyEndingProductRules() {
  return {
      {"t2UMULL", multiplyLongEndingEarly<false, Addend::None>},
      {"t2SMULL", multiplyLongEndingEarly<true, Addend::None>},
      {"t2UMLAL", multiplyLongEndingEarly<false, Addend::Long>},
      {"t2SMLAL", multiplyLongEndingEarly<true, Addend::Long>},
  };
}

} // namespace atomc::audit::thumb
