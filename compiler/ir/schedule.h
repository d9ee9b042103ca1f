#pragma once

#include "ir/points.h"
#include "support/source_file.h"

#include <gmpxx.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

/// The typed schedule. Names are resolved, `const`s are replaced by their values, procedures are
/// inlined, and the tree is a plain value: analyses key their results on the addresses of its
/// nodes.
namespace atomc::ir {

enum class Algebra { Ring, Group };

enum class Type { Integer, Element };

/// An index into Schedule::variables.
using VariableId = unsigned;

struct Variable {
  enum class Kind { Register, Var, Let, LoopCounter, Matrix };

  std::string name;
  Kind kind = Kind::Var;
  /// Empty for a scalar. Only a matrix can have two.
  std::vector<unsigned> dimensions;
  /// A matrix's entries, row by row.
  std::vector<mpz_class> entries;
  SourceRange where;

  Type type() const { return kind == Kind::Register ? Type::Element : Type::Integer; }
  /// The number of cells: 1 for a scalar.
  unsigned size() const;
};

enum class Op {
  // Of either type.
  Constant, ///< `value`
  Load,     ///< `variable`, with one operand for each of its dimensions
  Select,   ///< `operands[0] ? operands[1] : operands[2]`; all three are evaluated
  Negate,
  Add,
  Subtract,
  Multiply,
  Random, ///< one draw: an integer below `operands[0]`, or with no operand an element

  // Elements.
  Base, ///< or, if that is a point, the CurveValue `value`
  Square,
  Halve, ///< `value` halvings in a row, at least one
  Invert,
  MaskedMultiply, ///< `rmul(a, b, s, t)`; see masks.h
  MaskedSquare,   ///< `rsqr(a, s, t)`

  // Integers.
  Length, ///< k
  Bit,    ///< `d[operands[0]]`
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

  // Only in invariants.
  Power, ///< the element `operands[0]` to the integer `operands[1]`
  Slice, ///< the bits of d from `operands[0]` up to `operands[1] - 1`, as an integer
};

/// Operands are evaluated left to right, all of them.
struct Expr {
  Op op = Op::Constant;
  Type type = Type::Integer;
  std::vector<Expr> operands;
  mpz_class value;
  VariableId variable = 0;
  SourceRange where;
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
    /// Claims, if `values[0]` holds, that the other values are points. It generates no code.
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

struct Wrapper;

/// A file that a schedule imports, directly or not.
struct Import {
  std::string name;
  std::shared_ptr<const SourceFile> source;
  /// Whether it is built into atomc. If not, its source has the path of a file.
  bool fromLibrary = false;
};

/// Computes `base ** exponent`.
struct Schedule {
  std::string name;
  Algebra algebra = Algebra::Group;
  std::string baseName;
  std::string exponentName;
  std::string lengthName;
  /// Set if the base is a point of a curve. The algebra is then a ring: the curve's field.
  std::optional<PointBase> points;

  /// Conditions on the exponent and its length, which read no variable.
  std::vector<Expr> requirements;
  bool leaksRounds = false;
  bool leaksDrain = false;
  bool mayFail = false;
  std::vector<Resistance> resists;

  /// One for each declaration, so two variables in different blocks may share a name.
  std::vector<Variable> variables;
  std::vector<Queue> queues;
  Block body;
  /// Set for a schedule that calls others. Its body is then empty.
  std::shared_ptr<const Wrapper> wrapper;

  /// The schedule's name in its header.
  SourceRange where;
  /// These own the texts that every range points into.
  std::shared_ptr<const SourceFile> source;
  std::vector<Import> imports;
};

} // namespace atomc::ir
