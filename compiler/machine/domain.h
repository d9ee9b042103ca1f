#pragma once

#include "machine/architecture.h"

#include <concepts>
#include <functional>
#include <initializer_list>
#include <map>

/// The rules in targets/isa/*/semantics say once what each instruction does. They are templates
/// over a domain, which chooses what a value is: known and secret bits, Boolean functions,
/// polynomials. A domain derives from Interpreter, and meets the two concepts below.
///
/// A result is sound for a domain if the rules are right for numbers, which tests/audit checks
/// against two simulators, and if each operation of the domain covers the operation on numbers.
namespace atomc::machine {

using Bits = std::uint64_t;

constexpr Bits lowBits(unsigned count) {
  return count >= 64 ? ~Bits{0} : (Bits{1} << count) - 1;
}

template <typename Word> struct Sum {
  Word value;
  Word carry;
};

template <typename Word> struct Product {
  Word low;
  Word high;
};

/// A word stands for a natural number, and `Word{}` for zero. It has no width of its own: whatever
/// may wrap is given a width, which its operands fit. No rule makes a word wider than the widest
/// register or address of its instruction set, or than the product of two bytes.
template <typename Word>
concept DomainWord = requires(Word a, unsigned width, Bits (*function)(Bits, Bits)) {
  { Word::constant(Bits{}) } -> std::same_as<Word>;
  // The number, if the word can be only one. This is all that a rule learns of a word, and it asks
  // only for a shift's count, and for what tells an AVR's ports from its RAM.
  { constantOf(a) } -> std::same_as<std::optional<Bits>>;
  // Exact operations on bits. `!` negates a single one, and `isZero` gives one.
  { a &a, a | a, a ^ a, !a, a << width, a >> width, isZero(a) };
  { field(a, /*lowest=*/0U, width) } -> std::same_as<Word>;
  // Copies the highest of the low `from` bits into the rest of `width`, and ignores those above.
  { signExtended(a, /*from=*/1U, width) } -> std::same_as<Word>;
  // a + b + carry = value + 2^width carry, and a b = low + 2^width high.
  { add(a, a, /*carry=*/a, width) } -> std::same_as<Sum<Word>>;
  { multiply(a, a, width) } -> std::same_as<Product<Word>>;
  // The low bits of a function of one to three numbers, for what is rare, such as a division.
  { computed(width, function, a, a) } -> std::same_as<Word>;
};

enum class ByteOrder { Little, Big };
/// What a condition decides.
enum class Choice { Branch, Skip };

/// A domain holds the registers and the memory. Every write goes through `set`, `setStackPointer`
/// or `store`, between Interpreter's calls of `beginInstruction` and `endInstruction`. So the
/// domain has the old and the new value of each, and knows which belong together, as the bytes of a
/// product.
template <typename D, typename Word = D::Word>
concept ValueDomain = DomainWord<Word> && requires(D d, Word a, unsigned index, unsigned bytes) {
  { d.get(index) } -> std::same_as<Word>;
  d.set(index, a);
  // `settled` is false between two writes that move it by halves.
  { d.setStackPointer(a), d.setStackPointer(a, /*settled=*/false) };
  // Memory is little-endian unless an order is given. The last reads a separate program memory.
  { d.load(a, bytes), d.load(a, bytes, ByteOrder::Big), d.loadProgram(a, bytes) };
  { d.store(a, bytes, a), d.store(a, bytes, a, ByteOrder::Big) };
  // Whether a bit is set. A rule asks at most once, before any effect, so it may be run again.
  { d.decide(a, Choice::Branch) } -> std::same_as<bool>;
  // A call sets the link register, and then runs Semantics::enter. Words are pointers to code.
  { d.jumpThrough(a), d.call(/*address=*/0U), d.callThrough(a) };
  // Interpreter provides these.
  { d.jump(/*address=*/0U), d.skipNext(), d.architecture() };
  // The instruction's time depends on this operand.
  d.timedBy(a);
  // The rules cannot vouch for the instruction. A check must throw; if this returns, the rule goes
  // on with the usual effects.
  d.giveUp("reason");
};

/// What else rules use. A domain derives from this, and may hide any of them with its own.
// NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): Interpreter derives from it too.
template <typename Domain> struct RuleDefaults {
  /// Whether its words are exact, and of any width. A rule then keeps a long sum in one word, and
  /// spells out a shift by a register in operations on bits.
  static constexpr bool isExact = false;

  /// A register that is only moved. A rule hands this, or a loaded register's worth of memory, to
  /// `inspect` before it computes with it, so a domain can tell copies from uses.
  auto copyOf(unsigned index) { return static_cast<Domain &>(*this).get(index); }
  template <typename Word> Word inspect(Word copy) { return copy; }
  /// May set these flags to words that cover any function of the result, and tells whether it has.
  template <typename Word>
  bool approximateFlags(std::initializer_list<unsigned> /*flags*/, Word /*result*/,
                        unsigned /*width*/) {
    return false;
  }
  /// The instruction names this address below the RAM, which may be that of a register.
  void addressesPort(Bits /*address*/, bool /*stores*/) {}
};

template <DomainWord Word> Word bit(Word a, unsigned index) {
  return field(a, index, 1);
}

template <DomainWord Word> Word complement(Word a, unsigned width) {
  return a ^ Word::constant(lowBits(width));
}

/// Whether a + b, with any carry in, overflowed as signed numbers to give `sum`.
template <DomainWord Word> Word overflowed(Word a, Word b, Word sum, unsigned width) {
  // Only the signs are combined, since a symbolic domain pays for each bit.
  const Word sign = bit(a, width - 1);
  return complement(sign ^ bit(b, width - 1), 1) & (sign ^ bit(sum, width - 1));
}

template <typename Domain> using Rule = void (*)(Domain &, Insn);
/// Keyed by LLVM's names for opcodes.
template <typename Domain> using RuleTable = std::map<std::string, Rule<Domain>, std::less<>>;

/// The rules of one instruction set in one domain. targets/isa/semantics.h makes them.
template <typename Domain> struct Semantics {
  RuleTable<Domain> rules;
  /// What a call does once the link register is set.
  void (*enter)(Domain &) = [](Domain &) {};
  /// What a function that does nothing does: it returns.
  void (*leave)(Domain &) = nullptr;
  /// Whether a condition code holds. Null where instructions have none.
  Domain::Word (*conditionHolds)(Domain &, unsigned condition) = nullptr;
};

} // namespace atomc::machine
