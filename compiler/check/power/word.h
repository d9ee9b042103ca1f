#pragma once

#include "check/power/functions.h"
#include "machine/domain.h"

#include <array>
#include <optional>

namespace atomc::audit::power {

using machine::Bits;

/// The word of the power domain: each bit is a function of a few variables.
struct Word {
  static constexpr unsigned width = 32;

  std::array<Node, width> bits{};
  /// May be null if all bits are constants.
  Functions *functions = nullptr;
  /// Whether it is the sum of a code and of data that hides it; see `add` and `^`. Its bits are
  /// Lost, and only a copy stays hidden. So any use but `multiply` and `&` gives what cannot be
  /// proved.
  bool hidden = false;
  /// For a sum that was just hidden, the lowest bit of the data. A shift or a product changes it.
  Node addend = 0;
  /// Whether it may replace the operand that gave it whole bytes of the key, as it would replace
  /// zero; see `add` and `multiply`.
  bool replacesKey = false;

  static Word constant(Bits value);
  /// New variables, for any function of these sources.
  static Word any(Functions &functions, Sources sources, unsigned count);

  Sources sources() const;
  bool dependsOnKey() const { return (sources() & ofKey) != 0; }
  /// Whether each byte is zero, or is a whole one of these sources.
  bool hasWholeBytes(Sources sources) const;
};

std::optional<Bits> constantOf(const Word &a);
Word operator&(const Word &a, const Word &b);
Word operator|(const Word &a, const Word &b);
Word operator^(const Word &a, const Word &b);
/// The exclusive or, bit for bit, which is never taken to be hidden.
Word changedBits(const Word &a, const Word &b);
Word operator!(const Word &a);
Word operator<<(const Word &a, unsigned count);
Word operator>>(const Word &a, unsigned count);
Word field(const Word &a, unsigned lowest, unsigned width);
Word isZero(const Word &a);
Word signExtended(const Word &a, unsigned from, unsigned width);
machine::Sum<Word> add(const Word &a, const Word &b, const Word &carry, unsigned width);
machine::Product<Word> multiply(const Word &a, const Word &b, unsigned width);

/// Tries every value of the operands' variables, if they are few.
Word tabulate(unsigned width, llvm::ArrayRef<Word> operands,
              llvm::function_ref<Bits(const Bits *values)> function);

template <typename Function, typename... Words>
Word computed(unsigned width, Function function, const Word &a, const Words &...rest) {
  return tabulate(width, {a, rest...}, [&](const Bits *values) -> Bits {
    if constexpr (sizeof...(rest) == 0)
      return function(values[0]);
    else if constexpr (sizeof...(rest) == 1)
      return function(values[0], values[1]);
    else
      return function(values[0], values[1], values[2]);
  });
}

} // namespace atomc::audit::power
