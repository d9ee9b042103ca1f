#pragma once

#include "ir/schedule.h"

#include <optional>
#include <vector>

/// A schedule as it is written, with no name resolved and no type known. A name is its range in the
/// source. No tree is deeper than limits::nestingDepth, so it is safe to recurse on one.
namespace atomc::syntax {

struct Expr {
  enum class Kind {
    Number,    ///< `value`
    Reference, ///< the name `head`, indexed by `operands`
    Call,      ///< the function `head`, on `operands`
    Operation, ///< `op`, spelled `head`, on `operands`
    Power,     ///< `operands[0] ** operands[1]`
    List,      ///< `[operands...]`, as the value in a declaration
  };

  Kind kind = Kind::Number;
  ir::Op op = ir::Op::Constant;
  mpz_class value;
  std::vector<Expr> operands;
  SourceRange head;
  SourceRange where;
};

struct Stmt {
  enum class Kind {
    // These declare `name[size] = values[0]`. The size and the value may be absent.
    Const,
    Matrix,
    Reg,
    Var,
    Let,
    // These have the fields of an ir::Stmt, but a check's one value is its whole comparison.
    Assign,
    For,
    AtomicWhile,
    If,
    Check,
    FailIf,
    Return,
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
};

struct Parameter {
  SourceRange name;
  bool secret = false;
  /// Absent for `bits[length]`.
  std::optional<ir::Algebra> algebra;
  SourceRange length;
  SourceRange where;
};

struct Schedule {
  SourceRange name;
  std::vector<Parameter> parameters;
  ir::Algebra result = ir::Algebra::Group;
  SourceRange resultWhere;

  std::vector<Expr> computes;
  std::vector<Expr> requirements;
  bool leaksRounds = false;
  bool mayFail = false;
  std::vector<SourceRange> resists;

  std::vector<Stmt> body;
  SourceRange closingBrace;
};

} // namespace atomc::syntax
