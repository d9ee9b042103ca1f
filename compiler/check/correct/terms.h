#pragma once

#include "machine/domain.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>

#include <algorithm>
#include <bit>
#include <deque>
#include <functional>
#include <map>
#include <unordered_set>

/// Proves that machine code computes what it should. docs/proof.md gives the method.
namespace atomc::audit::exact {

using machine::Bits;
struct Term;
class Terms;

/// The word of the exact domain: a constant, or a slice of a term. Every operation gives exactly
/// the number that the processor would, so equal words are equal numbers. A word may be wider than
/// a register, and then stands for a whole buffer.
struct Word {
  const Term *term = nullptr;
  /// The constant. A slice has its width here, and above that its lowest bit.
  Bits bits = 0;

  static Word constant(Bits bits) { return {nullptr, bits}; }
  unsigned from() const { return bits >> 32; }
  /// The value is below 2 to this power.
  unsigned width() const { return term ? static_cast<std::uint32_t>(bits) : std::bit_width(bits); }
  bool operator==(const Word &) const = default;
};

/// A word that takes up so many bits.
struct Part {
  Word word;
  unsigned width = 0;

  bool operator==(const Part &) const = default;
};

using Parts = llvm::SmallVector<Part, 3>;

/// A natural number below 2^width. Its operands are older terms.
struct Term {
  enum class Op {
    /// Any number. `detail` is 0, or one more than its lowest bit.
    Input,
    /// `offset` plus the sum of addresses with the number `detail`, modulo 2^width.
    Address,
    /// Its operands, the lowest first. No word is a slice of one.
    Concat,
    Not,
    /// Copies of one bit.
    Copies,
    And,
    Or,
    Xor,
    /// The whole sum, of which the low `detail` bits are a register's.
    Add,
    Multiply,
    IsZero,
    /// The function with the number `detail`.
    Function,
  };

  Op op = Op::Input;
  unsigned width = 0;
  Parts operands;
  unsigned detail = 0;
  Bits offset = 0;
  /// Terms are numbered as they are made.
  unsigned id = 0;
  Terms *owner = nullptr;

  Word whole() const { return {this, width}; }
  Word operand(unsigned index) const { return operands[index].word; }
};

/// A place in an object of memory.
struct Place {
  unsigned object = 0;
  std::uint32_t offset = 0;
};

/// Owns terms, and makes equal ones the same.
///
/// An address is a sum over unknown bases, one for each object, so whatever is proved holds
/// wherever the objects lie. All that is assumed of a base is its alignment, and that the object
/// neither starts at 0 nor wraps around.
class Terms {
public:
  using Function = std::function<Bits(const Bits *operands)>;
  /// The factor of each object's base.
  using Bases = std::map<unsigned, Bits>;

  explicit Terms(unsigned pointerBits) : pointerBits_(pointerBits) {}
  Terms(const Terms &) = delete;
  Terms &operator=(const Terms &) = delete;

  Word input(unsigned width, std::optional<bool> lowestBit = std::nullopt);
  Word make(Term term);
  Word apply(unsigned width, Function function, llvm::ArrayRef<Word> operands);
  const Function &functionOf(const Term &term) const { return functions_[term.detail]; }
  std::size_t size() const { return terms_.size(); }

  /// Later addresses are new terms.
  void forgetObjects() {
    objects_.clear();
    sumNumbers_.clear();
    usedStack_ = {~0U, 0};
  }
  /// The address of a new object. They are numbered from 0.
  /// One that is `apart` overlaps no other.
  Word addObject(std::uint32_t bytes, unsigned alignment, bool apart = false);
  /// Says which bytes of the stack, the first object, the call has had for its own. Any other may
  /// be those of a caller's buffer.
  void useStack(std::uint32_t from, std::uint32_t end) {
    usedStack_ = {std::min(usedStack_.first, from), end};
  }
  Word address(const Bases &bases, Bits offset);
  const Bases &basesOf(const Term &address) const { return sums_[address.detail].bases; }
  /// The low bits of that address which are those of its offset.
  unsigned alignedBits(const Term &address) const { return sums_[address.detail].alignedBits; }
  /// Where a word points, if that is within an object or just past it.
  std::optional<Place> placeOf(Word address) const;
  /// Whether a word is an address that is not 0: a place, or the distance between two that differ.
  bool isNonzero(Word address) const;
  unsigned pointerBits() const { return pointerBits_; }

private:
  struct Hash {
    std::size_t operator()(const Term *term) const;
  };
  struct Equal {
    bool operator()(const Term *a, const Term *b) const;
  };
  struct Sum {
    Bases bases;
    unsigned alignedBits = 0;
  };
  struct Object {
    std::uint32_t bytes = 0;
    unsigned alignment = 1;
    bool apart = false;
  };

  Word add(Term term);

  unsigned pointerBits_;
  std::deque<Term> terms_;
  std::unordered_set<const Term *, Hash, Equal> unique_;
  std::vector<Function> functions_;
  std::vector<Object> objects_;
  std::pair<std::uint32_t, std::uint32_t> usedStack_{~0U, 0};
  std::vector<Sum> sums_;
  std::map<Bases, unsigned> sumNumbers_;
};

inline bool is(Word word, Term::Op op) {
  return word.term && word.term->op == op;
}

/// The parts, the lowest first, as one word. Only a constant of more than 64 bits needs `owner`.
Word concat(llvm::ArrayRef<Part> parts, Terms *owner = nullptr);
/// The inverse, with no part that is itself a concatenation.
Parts partsOf(Word word);

// What machine::DomainWord asks for.
inline std::optional<Bits> constantOf(Word a) {
  return a.term ? std::nullopt : std::optional(a.bits);
}
Word field(Word a, unsigned lowest, unsigned width);
Word operator&(Word a, Word b);
Word operator|(Word a, Word b);
Word operator^(Word a, Word b);
Word operator!(Word a);
Word operator<<(Word a, unsigned count);
Word operator>>(Word a, unsigned count);
Word isZero(Word a);
Word signExtended(Word a, unsigned from, unsigned width);
machine::Sum<Word> add(Word a, Word b, Word carry, unsigned width);
machine::Product<Word> multiply(Word a, Word b, unsigned width);
Word applied(unsigned width, const Terms::Function &function, llvm::ArrayRef<Word> operands);

template <typename Function, typename... Words>
Word computed(unsigned width, Function function, Word a, Words... rest) {
  const auto spread = [function](const Bits *values) -> Bits {
    if constexpr (sizeof...(rest) == 0)
      return function(values[0]);
    else if constexpr (sizeof...(rest) == 1)
      return function(values[0], values[1]);
    else
      return function(values[0], values[1], values[2]);
  };
  return applied(width, spread, {a, rest...});
}

} // namespace atomc::audit::exact
