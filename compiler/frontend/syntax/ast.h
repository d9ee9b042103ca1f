#pragma once

#include "ir/schedule.h"

#include <array>
#include <optional>
#include <string_view>
#include <vector>

/// A file as it is written, with no name resolved and no type known. A name is its range in the
/// source. No tree is deeper than limits::nestingDepth, so it is safe to recurse on one.
namespace atomc::syntax {

struct Expr {
  enum class Kind {
    Number,    ///< `value`
    Reference, ///< the name `head`, indexed by `operands`
    Call,      ///< the function `head`, on `operands`
    Operation, ///< `op`, spelled `head`, on `operands`
    Power,     ///< `operands[0] ** operands[1]`
    Slice,     ///< `head[operands[0]..operands[1]]`
    Tuple,     ///< `(operands...)`, two or more
    List,      ///< `[operands...]`, as the value in a declaration
  };

  Kind kind = Kind::Number;
  ir::Op op = ir::Op::Constant;
  mpz_class value;
  std::vector<Expr> operands;
  SourceRange head;
  SourceRange where;

  /// Whether it is a name with no index: this one, if one is given.
  bool isName(std::string_view name = {}) const {
    return kind == Kind::Reference && operands.empty() && (name.empty() || head.text() == name);
  }
  bool is(ir::Op operation) const { return kind == Kind::Operation && op == operation; }
  bool is(int number) const { return kind == Kind::Number && value == number; }
  bool calls(std::string_view name, std::size_t arguments) const {
    return kind == Kind::Call && head.text() == name && operands.size() == arguments;
  }
  /// Visits the sides of a chain of `and`, or the factors of a product, however they are grouped.
  template <class Visit> void forEachJoinedBy(ir::Op joint, const Visit &visit) const {
    if (!is(joint))
      return visit(*this);
    for (const Expr &side : operands)
      side.forEachJoinedBy(joint, visit);
  }
};

struct Stmt {
  enum class Kind {
    // These declare `name[size] = values[0]`. The size and the value may be absent. The last three
    // may declare `(names...) = values[0]` instead.
    Const,
    Matrix,
    Reg,
    Var,
    Let,
    /// `values[0]` is a call of a procedure.
    Call,
    /// `queue name for places[0] (names... = values...)`.
    Queue,
    /// `push name: values[0] if values[1]`. The condition may be absent.
    Push,
    // These have only the `name` of their queue.
    Pop,
    Drain,
    // These have the fields of an ir::Stmt, but a check's one value is its whole comparison, and
    // the one place of an assignment may be a tuple.
    Assign,
    For,
    AtomicWhile,
    If,
    Check,
    FailIf,
    Return,
    /// `view places... for some names... when values[0]`. All but the first place may be absent.
    View,
  };

  Kind kind = Kind::Assign;
  SourceRange name;
  std::optional<Expr> size;
  bool reverse = false;
  std::vector<Expr> places;
  std::vector<Expr> values;
  std::vector<Stmt> body;
  std::vector<Stmt> otherwise;
  SourceRange where;
  std::vector<SourceRange> names;
  std::vector<Expr> invariants;
};

struct Parameter {
  SourceRange name;
  bool secret = false;
  /// Absent for `bits[length]`.
  std::optional<ir::Algebra> algebra;
  SourceRange length;
  SourceRange where;
  /// For a point, whose algebra is a ring: a call such as `weierstrass(x, y, a, b)`.
  std::optional<Expr> curve;
  /// Whether it says so. An exponent must say one or the other.
  bool isPublic = false;
};

/// `name = value(settings...)`, after `uses` or as one of those settings.
struct Use {
  SourceRange name;
  SourceRange value;
  /// If the value is no name.
  std::optional<mpz_class> number;
  std::vector<Use> settings;
};

/// `name: words...[size]`, such as `u: little bytes[32]`.
struct Field {
  SourceRange name;
  std::vector<SourceRange> words;
  bool hasBrackets = false;
  std::optional<Expr> size;
  SourceRange where;
};

/// A parameter or the result of an operation. One field has the buffer's own name.
struct Buffer {
  SourceRange name;
  bool secret = false;
  bool isPublic = false;
  std::vector<Field> fields;
};

/// What an operation has in place of a schedule's parameters and result.
struct Operation {
  std::optional<SourceRange> curve;
  std::vector<Buffer> inputs;
  Buffer output;
  /// The `let` and `reg` clauses.
  std::vector<Stmt> definitions;
  /// The `ensures` clauses, and the names after any `for some`.
  std::vector<Expr> postconditions;
  std::vector<SourceRange> witnesses;
};

struct Schedule {
  SourceRange name;
  std::vector<Parameter> parameters;
  ir::Algebra result = ir::Algebra::Group;
  bool returnsPoint = false;
  SourceRange resultWhere;

  std::vector<Expr> computes;
  std::vector<Expr> requirements;
  std::vector<Expr> assumptions;
  std::vector<Use> uses;
  bool leaksRounds = false;
  bool leaksDrain = false;
  bool mayFail = false;
  std::vector<SourceRange> resists;
  std::optional<Operation> operation;

  std::vector<Stmt> body;
  SourceRange closingBrace;
};

/// A parameter of a procedure.
struct Formal {
  SourceRange name;
  bool inout = false;
  /// One word, such as `int`.
  SourceRange type;
  /// Of an array, or of `bits`.
  std::optional<Expr> size;
  SourceRange where;
};

struct Procedure {
  SourceRange name;
  std::vector<Formal> formals;
  /// The type of each, as one word.
  std::vector<SourceRange> results;
  std::vector<Stmt> body;
  SourceRange closingBrace;
};

/// `left = right`, or `left` alone.
struct Binding {
  Expr left;
  std::optional<Expr> right;
};

struct Formula {
  SourceRange name;
  std::vector<Binding> parameters;
  Expr computes;
  std::vector<Stmt> body;
  SourceRange closingBrace;
};

struct FormulaSet {
  SourceRange name;
  /// Of the curve, with the names of its constants.
  SourceRange form;
  std::array<SourceRange, 2> constants;
  std::vector<Expr> requirements;
  std::vector<Binding> coordinates;
  std::vector<Expr> neutrals;
  std::vector<Stmt> declarations;
  std::vector<Formula> formulas;
};

struct File {
  std::vector<SourceRange> imports;
  /// Each is a Const or a Matrix.
  std::vector<Stmt> constants;
  std::vector<Procedure> procedures;
  /// At most one of these two.
  std::optional<Schedule> schedule;
  std::optional<FormulaSet> formulas;
};

} // namespace atomc::syntax
