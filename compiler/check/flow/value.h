#pragma once

#include "machine/domain.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cstdint>
#include <optional>
#include <type_traits>

namespace atomc::audit {

using machine::bit;
using machine::Bits;
using machine::maxRegisters;

/// What the unknown bits of a value depend on. With no label they are public.
using Labels = std::uint32_t;

namespace label {
/// One for each secret.
constexpr unsigned secretCount = 12;
constexpr Labels secrets = (1U << secretCount) - 1;
/// One for each array given to the locator: the value is an offset or a pointer into it.
constexpr unsigned arrayCount = 17;
constexpr Labels arrays = ((1U << arrayCount) - 1) << secretCount;
/// The value is a secret offset from an address in RAM. It shows where a read goes if the offset
/// has no known bound, since secret addresses are taken to stay within their arrays.
constexpr Labels inRam = 1U << 29;
/// Derived from the locator's pointer by more than addition, so it may point anywhere.
constexpr Labels unbounded = 1U << 30;
/// No value yet, but a stand-in for a register at the entry of a call; see State.
constexpr Labels standIn = 1U << 31;
} // namespace label

/// Up to 32 bits, each known or unknown: the word of the flow domain.
///
/// In every run that a path stands for, the known bits are as stated, and two runs that differ only
/// in secrets outside `labels` agree in all bits. Each operation keeps this: it calls a bit known
/// only if the operands' known bits settle it, and `derived` gives the rest all of their labels.
struct Value {
  /// Zero where unknown.
  std::uint32_t bits = 0;
  std::uint32_t unknown = 0;
  Labels labels = 0;
  /// If a join of paths made a public value unknown, which location it joined; see Explorer. A
  /// secret value has its Form here.
  std::uint32_t origin = 0;

  static Value constant(Bits bits) {
    assert(bits >> 32 == 0);
    return {.bits = static_cast<std::uint32_t>(bits)};
  }
  bool known() const { return unknown == 0; }
  std::uint32_t maximum() const { return bits | unknown; }
  bool operator==(const Value &) const = default;
};

using Registers = std::array<Value, maxRegisters>;

constexpr std::uint32_t lowBits(unsigned count) {
  return count >= 32 ? ~0U : (1U << count) - 1;
}

inline Value constant(std::uint32_t bits) {
  return {.bits = bits};
}

inline std::optional<Bits> constantOf(Value a) {
  return a.known() ? std::optional<Bits>(a.bits) : std::nullopt;
}

inline Value unknownValue(unsigned width, Labels labels = 0) {
  return {.unknown = lowBits(width), .labels = labels};
}

/// A result whose unknown bits depend on whatever `a` and `b` depend on.
inline Value derived(std::uint32_t bits, std::uint32_t unknown, Value a, Value b = {}) {
  // A stand-in has no bits to compute with.
  assert(!((a.labels | b.labels) & label::standIn));
  if (unknown == 0)
    return constant(bits);
  return {bits & ~unknown, unknown, a.labels | b.labels, std::max(a.origin, b.origin)};
}

inline Value withoutBounds(Value a) {
  if (a.labels & label::arrays)
    a.labels |= label::unbounded;
  return a;
}

inline Value operator&(Value a, Value b) {
  const std::uint32_t ones = a.bits & b.bits;
  return derived(ones, a.maximum() & b.maximum() & ~ones, a, b);
}

inline Value operator|(Value a, Value b) {
  const std::uint32_t ones = a.bits | b.bits;
  return derived(ones, (a.unknown | b.unknown) & ~ones, a, b);
}

inline Value operator^(Value a, Value b) {
  return withoutBounds(derived(a.bits ^ b.bits, a.unknown | b.unknown, a, b));
}

inline Value operator<<(Value a, unsigned count) {
  return count >= 32 ? Value{} : derived(a.bits << count, a.unknown << count, a);
}

inline Value operator>>(Value a, unsigned count) {
  return count >= 32 ? Value{} : derived(a.bits >> count, a.unknown >> count, a);
}

inline Value field(Value a, unsigned lowest, unsigned width) {
  return derived(a.bits >> lowest & lowBits(width), a.unknown >> lowest & lowBits(width), a);
}

/// The negation of a single bit.
inline Value operator!(Value a) {
  return derived(a.bits ^ 1, a.unknown, a);
}

inline Value signExtended(Value a, unsigned from, unsigned width) {
  const auto extend = [&](std::uint32_t bits) {
    return static_cast<std::int32_t>(bits << (32 - from)) >> (32 - from) & lowBits(width);
  };
  return derived(extend(a.bits), extend(a.unknown), a);
}

template <typename Function, typename... Values>
Value computed(unsigned width, Function function, Value a, Values... rest) {
  if ((a.known() && ... && rest.known()))
    return constant(function(a.bits, rest.bits...) & lowBits(width));
  Value result = derived(0, lowBits(width), a);
  ((result = derived(0, lowBits(width), result, rest)), ...);
  return result;
}

inline Value isZero(Value a) {
  return a.bits != 0 ? Value{} : derived(1, a.unknown != 0, a);
}

/// Whether it lies in a Cortex-M's SRAM region, or where the audit puts its stack and buffers.
inline bool isRamAddress(Value a) {
  return a.unknown >> 28 == 0 && (a.bits >> 28 == 0x2 || a.bits >> 28 == 0xd);
}

/// Each carry grows with every bit of the operands. So it is known where it is the same for the
/// least operands and for the greatest.
inline machine::Sum<Value> add(Value a, Value b, Value carry, unsigned width) {
  const std::uint64_t least = std::uint64_t{a.bits} + b.bits + carry.bits;
  const std::uint64_t greatest = least + a.unknown + b.unknown + carry.unknown;
  const std::uint64_t unknown = (least ^ greatest) | a.unknown | b.unknown;
  Value sources = derived(0, 1, a, b);
  if ((sources.labels & label::secrets) && (isRamAddress(a) || isRamAddress(b)))
    sources.labels |= label::inRam;
  return {derived(least & lowBits(width), unknown & lowBits(width), sources, carry),
          derived(least >> width & 1, unknown >> width & 1, sources, carry)};
}

/// The product is at most that of the greatest operands, and keeps the zeros that end them.
inline machine::Product<Value> multiply(Value a, Value b, unsigned width) {
  const std::uint64_t greatest = std::uint64_t{a.maximum()} * b.maximum();
  std::uint64_t unknown = 0;
  if (greatest != 0 && !(a.known() && b.known())) {
    const int zeros = std::countr_zero(a.maximum()) + std::countr_zero(b.maximum());
    unknown = ~std::uint64_t{0} >> std::countl_zero(greatest) >> zeros << zeros;
  }
  return {withoutBounds(derived(greatest & lowBits(width), unknown & lowBits(width), a, b)),
          withoutBounds(derived(greatest >> width, unknown >> width, a, b))};
}

/// A byte of memory.
struct Cell {
  std::uint8_t bits = 0;
  std::uint8_t unknown = 0;
  std::uint16_t origin = 0;
  Labels labels = 0;

  Value value() const { return {bits, unknown, labels, origin}; }
  bool operator==(const Cell &) const = default;
};

static_assert(std::has_unique_object_representations_v<Cell>, "cells are compared as bytes");

/// A byte of a value. That of a stand-in keeps its index in `bits`.
inline Cell cellOf(Value a, unsigned index = 0) {
  const Value byte =
      a.labels & label::standIn ? Value{index, 0xff, a.labels, a.origin} : field(a, 8 * index, 8);
  return {static_cast<std::uint8_t>(byte.bits), static_cast<std::uint8_t>(byte.unknown),
          static_cast<std::uint16_t>(byte.origin), byte.labels};
}

} // namespace atomc::audit
