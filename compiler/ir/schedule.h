#pragma once

#include "ir/points.h"
#include "support/source_file.h"

#include <gmpxx.h>

#include <cassert>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

/// Typed functions with contracts. Names are resolved, `const`s are replaced by their values,
/// procedures are inlined, and the tree is a plain value: analyses key their results on the
/// addresses of its nodes.
namespace atomc::ir {

enum class Algebra { Ring, Group };

/// An Integer must fit a machine word in generated code. A Scalar is an integer of any size.
enum class Type { Integer, Element, Scalar };

struct Parameter {
  std::string name;
  /// An Element or a Scalar.
  Type type = Type::Element;
  /// Of a scalar's number of bits, which is public.
  std::string lengthName;
  bool secret = true;
  SourceRange where;

  bool isElement() const { return type == Type::Element; }
};

/// An index into Schedule::parameters.
using ParameterId = unsigned;

/// What computes a power has its base first and then its exponent, however its header orders them.
constexpr ParameterId baseParameter = 0;
constexpr ParameterId exponentParameter = 1;
constexpr ParameterId firstFurther = 2;

/// A product of powers, such as `g ** a * h ** b`, has its other bases and exponents next, in pairs
/// that are numbered from 0. All its exponents have one length.
constexpr unsigned maxPairs = 4;
constexpr ParameterId baseOfPair(unsigned pair) {
  return 2 * pair;
}
constexpr ParameterId exponentOfPair(unsigned pair) {
  return 2 * pair + 1;
}

/// An index into Schedule::variables.
using VariableId = unsigned;

struct Variable {
  enum class Kind { Register, Scalar, Var, Let, LoopCounter, Matrix };

  std::string name;
  Kind kind = Kind::Var;
  /// Empty for a single value. Only a matrix can have two.
  std::vector<unsigned> dimensions;
  /// A matrix's entries, row by row.
  std::vector<mpz_class> entries;
  SourceRange where;

  Type type() const {
    return kind == Kind::Register ? Type::Element
           : kind == Kind::Scalar ? Type::Scalar
                                  : Type::Integer;
  }
  /// The number of cells: 1 for a single value.
  unsigned size() const;
};

enum class Op {
  // Of any type.
  Constant, ///< `value`
  Load,     ///< `variable`, with one operand for each of its dimensions
  Select,   ///< `operands[0] ? operands[1] : operands[2]`; all three are evaluated
  Negate,
  Add,
  Subtract,
  Multiply,
  Random, ///< one draw: a number below `operands[0]`, or with no operand an element

  // Elements.
  Base, ///< the parameter `index`; or, if that is a point, the CurveValue `value`
  Square,
  Halve, ///< `value` halvings in a row, at least one
  Invert,
  MaskedMultiply, ///< `rmul(a, b, s, t)`; see masks.h
  MaskedSquare,   ///< `rsqr(a, s, t)`

  /// `operands[0] ** operands[1]`, by the callee `index`. With a third operand, which is a multiple
  /// of the base's order, a multiple of that is added to set the exponent's top bit. A callee of
  /// several pairs is given each base and exponent in turn, and no order.
  Call,
  /// `operands[0] ** operands[1]` by a curve's endomorphism, of which that scalar is the
  /// eigenvalue.
  Endomorphism,
  Residue, ///< of a scalar, modulo the modulus; in an operation, modulo `operands[1]`

  // Scalars. They have Length, Divide and Modulo too, the last two by a positive divisor; and Less,
  // which is the condition of any Select in a wrapper.
  Scalar,         ///< the parameter `index`
  BlindingBits,   ///< of an exponent and an order: public, and at least 1
  PowerOfTwo,     ///< of an operand that only constants and lengths decide
  Coprime,        ///< a random odd number up to `operands[0]`, coprime to `operands[1]`
  ModularInverse, ///< of a Coprime, modulo its second operand

  // Integers.
  Length, ///< the bits that the parameter `index` is given, or a scalar operand: at least 1
  Bit,    ///< bit `operands[0]` of the parameter `index`
  Not,
  Divide,
  Modulo,
  ShiftLeft,
  ShiftRight,
  BitAnd,
  BitOr,
  BitXor,
  Equal,
  NotEqual,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  And,
  Or,

  // Only in the views and the result of a schedule whose base is a point.
  Point,  ///< `operands` are its coordinates in the system `value`
  IfZero, ///< `operands[0] == 0 ? operands[1] : operands[2]`, of which the second is a Point
  Unkept, ///< a Z that no register holds: the view's name number `index` after `for some`

  // Only in operations. ir/operation.h says what each means.
  OperandBytes,
  CurveNumber,
  Generator,
  PointAt,
  Randomize,
  GroupOrder,
  Coordinate,
  Lift,
  Leftmost,
  Hedged,
  IsPrime,

  // Only in invariants and contracts.
  Power, ///< the element `operands[0]` to the number `operands[1]`

  /// In a body, it is a big integer: see ir/big_integers.h.
  Slice, ///< bits `operands[0]` up to `operands[1] - 1` of the parameter `index`, as an integer
};

/// Operands are evaluated left to right, all of them.
struct Expr {
  Op op = Op::Constant;
  Type type = Type::Integer;
  std::vector<Expr> operands;
  mpz_class value;
  VariableId variable = 0;
  SourceRange where;
  /// The parameter that it reads, or the callee of a Call.
  unsigned index = 0;

  bool isElement() const { return type == Type::Element; }
  bool isRandomElement() const { return op == Op::Random && isElement(); }
  bool setsTopBit() const { return op == Op::Call && operands.size() == 3; }
  /// The pair of the base or the exponent that it reads.
  unsigned pair() const { return index / 2; }
  /// The variable of an operand that is a Load, as all are in a wrapper.
  VariableId input(std::size_t at) const {
    assert(operands[at].op == Op::Load);
    return operands[at].variable;
  }
};

/// An index into Schedule::queues.
using QueueId = unsigned;

/// Holds multiplications until a `pop` or a `drain` performs them. See ir/queues.h.
struct Queue {
  enum class Order {
    Oldest,
    /// Each multiplication takes a random entry.
    Shuffled,
    /// A drain starts at a random entry, and goes round.
    Rotated,
  };

  std::string name;
  /// The register, or array of registers, that it multiplies into.
  VariableId targets = 0;
  /// Absent if it follows from k.
  std::optional<unsigned> size;
  /// The share of pops that multiply. The first `prefill * size` of those are left out.
  mpq_class rate = 1;
  mpq_class prefill = 0;
  Order order = Order::Oldest;
  /// Whether a drain multiplies once for each slot, however few entries there are.
  bool padded = false;
  SourceRange where;
};

struct Stmt {
  enum class Kind {
    /// Brings `variable` into scope, with one of `values` for each cell. `values` is empty for a
    /// matrix, and for registers that start unset.
    Declare,
    /// `places[i] = values[i]`. Every index and value is evaluated before anything is stored. A
    /// place is a Load.
    Assign,
    /// `variable` runs over `values[0]` up to `values[1] - 1`, or down if `reverse`.
    For,
    /// Runs `body` while `values[0]` holds.
    AtomicWhile,
    /// Runs `body` if `values[0]` holds, else `otherwise`.
    If,
    /// Compares the elements `values[0]` and `values[1]`.
    Check,
    /// Fails if `values[0]` holds.
    FailIf,
    /// Brings `queue` into scope, empty.
    Queue,
    /// If `values[1]` holds, defers the product `values[0]`, whose left operand is also its place.
    /// All but the product itself is evaluated in any case. The interpreter defers nothing.
    Push,
    // These change no value in the interpreter. `values` has the draw for a random order, if any.
    Pop,
    Drain,
    /// Gives `values[0]`. It is the last statement of the schedule, and stands nowhere else.
    Return,
    /// Claims, if `values[0]` holds, that the other values are points, or true where they are an
    /// Equal of two elements. They are polynomials in registers, and generate no code.
    View,
  };

  Kind kind = Kind::Assign;
  VariableId variable = 0;
  bool reverse = false;
  std::vector<Expr> places;
  std::vector<Expr> values;
  std::vector<Stmt> body;
  std::vector<Stmt> otherwise;
  SourceRange where;
  /// What a loop claims at the start of each run of its body. Each is an integer condition, or an
  /// Equal of two elements. They generate no code, and the walks of ir/walk.h pass them by.
  std::vector<Expr> invariants;
  QueueId queue = 0;
};

using Block = std::vector<Stmt>;

enum class Property { Safe, Correct, Uniform, SquareDistinguisher, SafeErrors };

/// The property's name in the language and in reports.
const char *nameOf(Property property);

/// A property that a `resists` clause lists.
struct Resistance {
  Property property = Property::SquareDistinguisher;
  SourceRange where;
};

/// That a product of powers is 1. The generated function tests only `unitParameters()`.
struct Assumption {
  struct Factor {
    /// Without one, the factor stands alone, and is any unit.
    std::optional<ParameterId> element;
    /// Sums and products of constants and parameters, so it is not negative.
    VariableId exponent = 0;

    bool operator==(const Factor &) const = default;
  };
  std::vector<Factor> factors;

  bool operator==(const Assumption &) const = default;
};

/// What a function promises, stated over its parameters. A caller's proof rests on this alone.
struct Contract {
  /// The value of the result: a Power, or a Multiply of one for each pair.
  Expr computes;
  /// Conditions on the bits and the length of the exponent, which read no variable.
  std::vector<Expr> requirements;
  /// Comparisons of whole scalars that no random value decides. The generated function tests both
  /// kinds.
  std::vector<Expr> scalarRequirements;
  std::vector<Assumption> assumptions;
  bool leaksRounds = false;
  bool leaksDrain = false;
  bool mayFail = false;
  std::vector<Resistance> resists;

  unsigned pairs() const { return computes.op == Op::Multiply ? computes.operands.size() : 1; }
};

/// A file that a schedule imports, directly or not.
struct Import {
  std::string name;
  std::shared_ptr<const SourceFile> source;
  /// Whether it is built into atomc. If not, its source has the path of a file.
  bool fromLibrary = false;
};

struct Callee;
struct Operation;

/// A function. The language can write three forms of it, and each has its own proofs and lowering:
/// - Loops over the bits of its exponents, with no scalar and no call. The interpreter and
///   the automaton take only these, through eval::Flow.
/// - A wrapper: straight-line code with any parameters, scalars and calls. See ir/straight_line.h.
/// - An operation: the same code under several moduli, with no base and no exponent of its own. See
///   ir/operation.h.
///
/// The functions of ir/residue_functions.h are built in. Questions that hold across calls are in
/// ir/call_graph.h, and take any function.
struct Schedule : Contract {
  std::string name;
  Algebra algebra = Algebra::Group;
  std::vector<Parameter> parameters;

  /// Set if the base is a point of a curve. The algebra is then a ring: the curve's field.
  std::optional<PointBase> points;

  /// One for each declaration, so two variables in different blocks may share a name.
  std::vector<Variable> variables;
  std::vector<Queue> queues;
  Block body;
  std::vector<Callee> callees;
  /// A wrapper's `check` statements, each an Equal of two Loads.
  std::vector<Expr> checks;
  /// Null unless it is an operation.
  std::shared_ptr<const Operation> operation;

  /// The schedule's name in its header.
  SourceRange where;
  /// These own the texts that every range points into.
  std::shared_ptr<const SourceFile> source;
  std::vector<Import> imports;
  /// The files of the wrappers that were inlined.
  std::vector<Import> inlined;

  bool isWrapper() const;
  bool isOperation() const { return operation != nullptr; }
  /// In a wrapper or an operation: what a variable is given, and the variable that it returns.
  const Expr &valueOf(VariableId variable) const {
    assert(body[variable].kind == Stmt::Kind::Declare && body[variable].variable == variable);
    return body[variable].values[0];
  }
  VariableId result() const { return body.back().values[0].variable; }

  const std::string &baseName() const { return parameters[baseParameter].name; }
  const std::string &exponentName() const { return parameters[exponentParameter].name; }
  const std::string &lengthName() const { return parameters[exponentParameter].lengthName; }
};

/// It is no wrapper, since those are inlined where they are called.
struct Callee {
  /// As -D names it, such as `inner.inner`.
  std::string role;
  Schedule schedule;
  /// For a procedure, which reads a further parameter in place of an exponent: the text that
  /// assumes it to raise its base to the caller's exponent. The generated function tests that.
  std::string assumption;
  /// The constants that it was read with.
  std::map<std::string, mpz_class> definitions;

  bool isProcedure() const { return !assumption.empty(); }
};

} // namespace atomc::ir
