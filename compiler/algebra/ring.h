#pragma once

#include <stdexcept>

/// A *ring*, to the templates here, is an object with `integer(n)`, `add(a, b)`, `subtract(a, b)`
/// and `multiply(a, b)`, as curves::Field is.
namespace atomc::algebra {

/// What a step of a straight-line program, such as a tape or a formula, means in a ring. `Op` is
/// that program's enumeration of steps. One of a single operand reads only `left`.
template <class Op, class Ring, class Value>
Value perform(Op op, const Ring &ring, const Value &left, const Value &right) {
  if (op == Op::Add || op == Op::Subtract)
    return op == Op::Add ? ring.add(left, right) : ring.subtract(left, right);
  if (op == Op::Multiply || op == Op::Square)
    return ring.multiply(left, op == Op::Square ? left : right);
  if (op != Op::Negate)
    throw std::logic_error("this step is no operation of a ring");
  return ring.subtract(ring.integer(0), left);
}

} // namespace atomc::algebra
