#include "lower/gates.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <stdexcept>

namespace atomc::lower {
namespace {

Bits complementOf(Bits word) {
  std::ranges::transform(word, word.begin(), negated);
  return word;
}

Bits resized(Bits word, unsigned bits, Literal fill = falseLiteral) {
  word.resize(bits, fill);
  return word;
}

} // namespace

Literal Gates::addInput() {
  nodes_.emplace_back();
  return 2 * (nodes_.size() - 1);
}

Literal Gates::both(Literal a, Literal b) {
  if (a > b)
    std::swap(a, b);
  if (a == falseLiteral || a == negated(b))
    return falseLiteral;
  if (a == trueLiteral || a == b)
    return b;
  // The later node may be made of the earlier. Carries through a word's upper bits end here.
  if (const Node inner = nodes_[nodeOf(b)]; !inner.isInput())
    for (const auto &[one, other] :
         {std::pair{inner.left, inner.right}, {inner.right, inner.left}}) {
      if (one == a)
        return b % 2 == 0 ? b : both(a, negated(other));
      if (one == negated(a))
        return b % 2 == 0 ? falseLiteral : a;
    }
  const auto [known, isNew] = known_.try_emplace({a, b}, 2 * nodes_.size());
  if (isNew)
    nodes_.push_back({a, b});
  return known->second;
}

/// In this form an adder's carry shares the gates of its sum.
Literal Gates::differ(Literal a, Literal b) {
  const Literal common = both(a, b);
  return both(negated(common), either(a, b));
}

Literal Gates::select(Literal condition, Literal ifTrue, Literal ifFalse) {
  if (ifTrue == ifFalse)
    return ifTrue;
  const Literal chosen = both(condition, ifTrue);
  return either(chosen, both(negated(condition), ifFalse));
}

Bits Gates::add(const Bits &left, const Bits &right, Literal carry) {
  Bits sum;
  for (std::size_t i = 0; i < left.size(); ++i) {
    const Literal half = differ(left[i], right[i]);
    sum.push_back(differ(half, carry));
    const Literal generated = both(left[i], right[i]);
    carry = either(generated, both(half, carry));
  }
  sum.push_back(carry);
  return sum;
}

Bits Gates::multiply(const Bits &left, const Bits &right) {
  Bits product(left.size());
  for (std::size_t row = 0; row < right.size(); ++row) {
    Bits term(left.size());
    for (std::size_t i = row; i < left.size(); ++i)
      term[i] = both(left[i - row], right[row]);
    product = resized(add(product, term, falseLiteral), left.size());
  }
  return product;
}

Bits Gates::shift(Op op, Bits word, const Bits &count) {
  const Literal fill = op == Op::ShiftRightSigned ? word.back() : falseLiteral;
  for (std::size_t stage = 0, distance = 1; distance < word.size(); ++stage, distance *= 2) {
    const Bits before = word;
    for (std::size_t i = 0; i < word.size(); ++i) {
      const std::size_t from = op == Op::ShiftLeft ? i - distance : i + distance;
      word[i] = select(count[stage], from < word.size() ? before[from] : fill, before[i]);
    }
  }
  return word;
}

Literal Gates::less(Bits left, Bits right, bool isSigned) {
  if (isSigned)
    std::swap(left.back(), right.back());
  return negated(add(left, complementOf(right), trueLiteral).back());
}

Bits Gates::apply(Op op, const Bits &left, const Bits &right, unsigned bits) {
  const auto bitwise = [&](Literal (Gates::*gate)(Literal, Literal)) {
    Bits result;
    for (std::size_t i = 0; i < left.size(); ++i)
      result.push_back((this->*gate)(left[i], right[i]));
    return result;
  };
  switch (op) {
  case Op::Add:
    return resized(add(left, right, falseLiteral), bits);
  case Op::Subtract:
    return resized(add(left, complementOf(right), trueLiteral), bits);
  case Op::Multiply:
    return multiply(left, right);
  case Op::And:
    return bitwise(&Gates::both);
  case Op::Or:
    return bitwise(&Gates::either);
  case Op::Xor:
    return bitwise(&Gates::differ);
  case Op::ShiftLeft:
  case Op::ShiftRight:
  case Op::ShiftRightSigned:
    return shift(op, left, right);
  case Op::Equal: {
    Literal same = trueLiteral;
    for (const Literal difference : bitwise(&Gates::differ))
      same = both(same, negated(difference));
    return resized({same}, bits);
  }
  case Op::Less:
  case Op::LessSigned:
    return resized({less(left, right, op == Op::LessSigned)}, bits);
  case Op::Truncate:
  case Op::ZeroExtend:
  case Op::Barrier:
    return resized(left, bits);
  case Op::SignExtend:
    return resized(left, bits, left.back());
  default:
    throw std::logic_error("not an operation on words");
  }
}

/// Each half of the word is decoded by itself, which leaves one gate for each number.
Bits Gates::decode(const Bits &word, unsigned count) {
  if (count <= 2)
    return count == 1 ? Bits{trueLiteral} : Bits{negated(word[0]), word[0]};
  const unsigned lowBits = llvm::Log2_32_Ceil(count) / 2;
  const Bits low = decode(word, 1U << lowBits);
  const Bits high =
      decode({word.begin() + lowBits, word.end()}, llvm::divideCeil(count, low.size()));
  Bits hot;
  for (unsigned number = 0; number < count; ++number)
    hot.push_back(both(low[number % low.size()], high[number / low.size()]));
  return hot;
}

} // namespace atomc::lower
