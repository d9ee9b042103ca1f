#pragma once

#include "lower/signature.h"
#include "targets/isa/codes.h"

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

/// The program that the emitters spell out: word operations, calls of the runtime, and structured
/// control flow. Every decision about widths, masks and storage has been made.
namespace atomc::lower {

/// A machine integer of 8, 16, 32 or 64 bits: a constant, or the result of one step. It may be used
/// after that step, in the same block and those nested in it.
struct Word {
  unsigned bits = 0;
  bool isConstant = true;
  /// The constant, or the number of the result within its function.
  std::uint64_t value = 0;

  bool operator==(const Word &) const = default;
  bool is(std::uint64_t constant) const { return isConstant && value == constant; }
};

constexpr std::uint64_t allOnes(unsigned bits) {
  return ~std::uint64_t{0} >> (64 - bits);
}

/// An index into Function::objects.
using ObjectId = unsigned;

/// Something that has an address.
struct Object {
  enum class Storage {
    /// Passed to the function by address.
    Parameter,
    /// One word, which may live in a machine register.
    Scalar,
    /// An array on the stack.
    Frame,
    /// An array of constants, in flash where the machine has it apart.
    Table,
  };
  enum class Cell {
    Word,
    Element,
    Context,
    Lane,
    /// Limbs, whose `count` is in bytes.
    Scalar,
    /// A `size_t` parameter, which is passed on as a pointer is.
    Length,
    /// The caller's random generator and its state, and the `atomc_random` that holds them.
    Generator,
    GeneratorState,
    RandomSource,
  };

  /// A C identifier, unique in the function.
  std::string name;
  Storage storage = Storage::Frame;
  Cell cell = Cell::Word;
  /// The width of a cell that is a word.
  unsigned bits = 0;
  unsigned count = 1;
  bool readOnly = false;
  /// For elements: whether they are those of the layer below the top, such as coordinates.
  bool below = false;
  /// For elements: if not 0, each is a logarithm of this size, as runtime/include/scalar.h has it.
  unsigned logarithmBytes = 0;
  std::vector<std::uint64_t> entries;
  /// Whether its words are packed codes, as in runtime/codes/functions.def.
  bool holdsCodes = false;
  /// Cleared if no step names the object, which then takes no storage.
  bool used = true;
  /// For a table of elements, in place of `entries`: its limbs, by the width of one.
  std::map<unsigned, std::vector<std::uint64_t>> limbs;
  /// For a context that an operation keeps for its parts: as Function::part.
  unsigned part = 0;
};

/// The cell `offset + index` of an object.
struct Address {
  ObjectId object = 0;
  unsigned offset = 0;
  /// Unsigned.
  std::optional<Word> index;
  /// Whether the cells are the bytes of the object, whatever it holds.
  bool asBytes = false;
  /// Whether the pointer comes from a call of `locate`.
  bool located = false;

  bool operator==(const Address &) const = default;
};

struct Argument {
  enum class Kind {
    Pointer,
    NullPointer,
    /// The `atomc_modulus` of the context at `address`.
    Modulus,
    /// The size in bytes of the context, or of the frame's object, at `address`.
    ObjectSize,
    /// `word`, sign-extended or truncated to a limb.
    Limb,
    /// `word` as a `size_t`.
    Size,
    /// `word` as it is.
    Word,
    /// A pointer to `choices` codes, of which the one at `word` is true. Only before `balance`.
    OneHot,
  };

  Kind kind = Kind::Pointer;
  Address address;
  Word word;
  /// Only for the argument of `declassify`.
  bool secret = false;
  unsigned choices = 0;
};

enum class Op {
  // Modulo 2^bits, on operands as wide as the result. A shift count is below the width.
  Add,
  Subtract,
  Multiply,
  And,
  Or,
  Xor,
  ShiftLeft,
  ShiftRight,
  ShiftRightSigned,
  // 0 or 1. Compilers may turn these into branches, so their operands are public.
  Equal,
  Less,
  LessSigned,
  // To the width of the result.
  Truncate,
  ZeroExtend,
  SignExtend,
  /// The first operand, which is known to fit as many bits as the second says: in two's complement
  /// if the third is 1. Only before `balance`.
  Narrow,
  /// The operand, of which a compiler may assume nothing.
  Barrier,
  /// The word at `address`.
  Load,
  /// The mask `valid` of the context at `address`.
  LoadValid,
  // Only before `balance`.
  /// The bit at the position `operands[0]` of the packed codes at `address`.
  ReadCode,
  /// A condition that may show from here on.
  Reveal,

  // The steps from here on have effects.
  /// Puts `operands[0]` at `address`.
  Store,
  /// Calls the runtime's function `text`. A result is the mask that it returns.
  CallRuntime,
  /// Calls the function whose symbol is `text`: an earlier one of the program, or `declassify`.
  Call,
  /// Repeats `body`.
  Loop,
  /// Leaves the innermost loop if `operands[0]` is zero.
  ExitUnless,
  /// Runs `body` unless `operands[0]` is zero, else `otherwise`.
  Branch,
  /// Gives `operands[0]`, as the last step of a function.
  Return,
  /// `text` is one line of any bytes.
  Comment,
};

struct Step {
  Op op = Op::Comment;
  std::optional<Word> result;
  std::vector<Word> operands;
  std::optional<Address> address;
  std::string text;
  std::vector<Argument> arguments;
  std::vector<Step> body;
  std::vector<Step> otherwise;
};

using Steps = std::vector<Step>;

struct Function {
  std::string symbol;
  /// A function of the C interface, whose result is an `int`. Any other is never inlined, so that
  /// its frame can be wiped after it returns.
  bool exported = false;
  /// The width of the word that it returns, or 0.
  unsigned resultBits = 0;
  /// The parameters come first.
  std::vector<Object> objects;
  Steps steps;
  /// In an operation, the part whose runtime it calls.
  unsigned part = 0;
};

struct Program {
  /// Callees come before their callers.
  std::vector<Function> functions;
  /// Those that take a modulus or a context, in the order of the header. The first is NAME.
  std::vector<EntryPoint> entryPoints;
  /// The functions call each by its circuitName.
  std::vector<target::Circuit> circuits;
  /// The symbol of `uint8_t declassify(uint8_t)`, if a step calls it.
  std::optional<std::string> declassify;
  /// Whether it is ever given a secret. If not, its calls only count the rounds.
  bool declassifiesSecrets = false;
  /// The symbol of `void *locate(void *array, size_t bytes, size_t offset)`, if an address is
  /// located. It adds the offset to the array, and shows the audit where a secret store can land.
  std::optional<std::string> locate;
};

/// Visits every step in order, nested ones included.
template <class Visit> void forEachStep(const Steps &steps, const Visit &visit) {
  for (const Step &step : steps) {
    visit(step);
    forEachStep(step.body, visit);
    forEachStep(step.otherwise, visit);
  }
}

} // namespace atomc::lower
