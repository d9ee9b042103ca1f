#pragma once

namespace atomc::lower {

/// What a generated function returns. Where several failures apply, it is the first of these.
enum class Status {
  Ok = 0,
  /// The modulus is even, or the context is wiped.
  BadModulus = -1,
  /// The exponent has a bit at or above k, or does not meet `requires`.
  BadExponent = -2,
  /// The schedule uses `inv`, and the base is no unit; or the base is not on the curve.
  BadBase = -3,
  CheckFailed = -4,
  /// A `fail if` fired, or a queue overflowed.
  GaveUp = -5,
  /// The result is a curve's point at infinity, and nothing else went wrong.
  Infinity = -6,
  /// The random generator failed. It comes before CheckFailed and GaveUp, which it may cause.
  BadRandom = -8,
  /// A wrapper's further parameter is too long, is no valid element, or fails its `requires`.
  BadParameter = -9,
  /// An operation's `bool` is false. There BadExponent is a `requires` on a key, and BadBase any
  /// other input that is refused.
  Rejected = -10,
};

} // namespace atomc::lower
