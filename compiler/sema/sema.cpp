#include "sema/sema.h"

#include "sema/expressions.h"
#include "sema/header.h"
#include "support/diagnostic.h"
#include "support/limits.h"
#include "support/wording.h"
#include "syntax/parse.h"

#include <llvm/ADT/StringExtras.h>

namespace atomc::sema {
namespace {

using StmtKind = syntax::Stmt::Kind;

bool isList(const syntax::Expr &expr) {
  return expr.kind == syntax::Expr::Kind::List;
}

void requireElementCount(const mpz_class &count, SourceRange where) {
  if (count < 1)
    throw Error(where, "an array needs at least one element", "make it larger, or remove it");
  if (count > limits::arrayElements)
    throw Error(where,
                "this array has more than the limit of " + std::to_string(limits::arrayElements) +
                    " elements",
                "make it smaller");
}

const syntax::Expr &valueOf(const syntax::Stmt &declaration) {
  if (declaration.values.empty())
    throw Error(declaration.name, quote(declaration.name.text()) + " needs a value",
                "add one after '='; only a 'reg' may start without");
  return declaration.values[0];
}

void requireNoSize(const syntax::Stmt &declaration) {
  if (declaration.size)
    throw Error(declaration.size->where, "a 'const' or a 'matrix' is declared without a size",
                "a table of constants is written 'matrix M = [1, 2, 3];'");
}

class BodyChecker {
public:
  BodyChecker(ir::Schedule &schedule, Scope &scope, const Definitions &definitions,
              std::set<std::string> &constants)
      : schedule_(schedule), scope_(scope), definitions_(definitions), constants_(constants) {}

  ir::Block body(const syntax::Schedule &ast) {
    last_ = ast.body.empty() ? nullptr : &ast.body.back();
    ir::Block result = block(ast.body);
    if (!last_ || last_->kind != StmtKind::Return)
      throw Error(ast.closingBrace, "the schedule ends without a result",
                  "make 'return REGISTER;' its last statement");
    return result;
  }

private:
  ir::Block block(const std::vector<syntax::Stmt> &statements) {
    ir::Block result;
    scope_.enterBlock();
    for (const syntax::Stmt &stmt : statements) {
      if (stmt.kind == StmtKind::Const) {
        declareConst(stmt);
        continue;
      }
      result.push_back(statement(stmt));
      result.back().where = stmt.where;
    }
    scope_.leaveBlock();
    return result;
  }

  ir::Stmt statement(const syntax::Stmt &stmt) {
    switch (stmt.kind) {
    case StmtKind::Matrix:
      return declareMatrix(stmt);
    case StmtKind::Reg:
      return declareCells(stmt, ir::Variable::Kind::Register);
    case StmtKind::Var:
      return declareCells(stmt, ir::Variable::Kind::Var);
    case StmtKind::Let:
      return declareCells(stmt, ir::Variable::Kind::Let);
    case StmtKind::Assign:
      return assignment(stmt);
    case StmtKind::For:
      return forLoop(stmt);
    case StmtKind::AtomicWhile:
      return conditional(ir::Stmt::Kind::AtomicWhile, stmt);
    case StmtKind::If:
      return conditional(ir::Stmt::Kind::If, stmt);
    case StmtKind::Check:
      return check(stmt.values[0]);
    case StmtKind::FailIf:
      if (!schedule_.mayFail)
        throw Error(stmt.where, "'fail if' needs the clause 'may fail'",
                    "add 'may fail' after 'computes'; it declares that a failure is visible");
      return conditional(ir::Stmt::Kind::FailIf, stmt);
    default:
      return finalReturn(stmt);
    }
  }

  void declareConst(const syntax::Stmt &stmt) {
    requireNoSize(stmt);
    mpz_class value = expressions_.constant(valueOf(stmt), "the value of a 'const'");
    const std::string name(stmt.name.text());
    if (const auto definition = definitions_.find(name); definition != definitions_.end())
      value = definition->second;
    constants_.insert(name);
    scope_.declare({.kind = Symbol::Kind::Const, .where = stmt.name, .value = std::move(value)});
  }

  ir::VariableId declare(SourceRange name, ir::Variable variable) {
    const ir::VariableId id = schedule_.variables.size();
    scope_.declare({Symbol::Kind::Variable, name, id});
    variable.name = name.text();
    variable.where = name;
    schedule_.variables.push_back(std::move(variable));
    return id;
  }

  ir::Stmt declareMatrix(const syntax::Stmt &stmt) {
    constexpr const char *form = "write '[1, 2, 3]', or '[[1, 2], [3, 4]]' for two dimensions";
    requireNoSize(stmt);
    const syntax::Expr &list = valueOf(stmt);
    if (!isList(list))
      throw Error(list.where, "a matrix is a list in square brackets", form);
    ir::Variable matrix{.kind = ir::Variable::Kind::Matrix};
    matrix.dimensions.push_back(list.operands.size());
    if (!list.operands.empty() && isList(list.operands[0]))
      matrix.dimensions.push_back(list.operands[0].operands.size());
    const bool hasRows = matrix.dimensions.size() == 2;
    requireElementCount(mpz_class(matrix.dimensions[0]) * (hasRows ? matrix.dimensions[1] : 1),
                        stmt.name);

    const auto addEntries = [&](const syntax::Expr &row) {
      if (!isList(row))
        throw Error(row.where, "expected a row in square brackets", form);
      if (row.operands.size() != matrix.dimensions.back())
        throw Error(row.where,
                    "this row has " + countOf(row.operands.size(), "entry", "entries") +
                        ", and the first has " + std::to_string(matrix.dimensions.back()),
                    "give every row the same length");
      for (const syntax::Expr &entry : row.operands) {
        if (isList(entry))
          throw Error(entry.where, "expected a matrix entry, found a list", form);
        matrix.entries.push_back(expressions_.constant(entry, "a matrix entry"));
      }
    };
    if (hasRows)
      std::ranges::for_each(list.operands, addEntries);
    else
      addEntries(list);
    return {ir::Stmt::Kind::Declare, declare(stmt.name, std::move(matrix))};
  }

  ir::Stmt declareCells(const syntax::Stmt &stmt, ir::Variable::Kind kind) {
    ir::Variable variable{.kind = kind};
    if (stmt.size) {
      const mpz_class size = expressions_.constant(*stmt.size, "the size of an array");
      requireElementCount(size, stmt.size->where);
      variable.dimensions.push_back(size.get_ui());
    }
    ir::Stmt result{ir::Stmt::Kind::Declare};
    if (kind != ir::Variable::Kind::Register || !stmt.values.empty())
      result.values = initialValues(variable, valueOf(stmt));
    result.variable = declare(stmt.name, std::move(variable));
    return result;
  }

  std::vector<ir::Expr> initialValues(const ir::Variable &variable, const syntax::Expr &value) {
    if (variable.dimensions.empty())
      return {expressions_.ofType(variable.type(), value)};
    if (!isList(value) || value.operands.size() != variable.size())
      throw Error(value.where,
                  "expected a list of " + countOf(variable.size(), "value", "values") + ", found " +
                      (isList(value) ? std::to_string(value.operands.size()) : "no list"),
                  "give one value for each element, in square brackets");
    std::vector<ir::Expr> values;
    values.reserve(variable.size());
    for (const syntax::Expr &item : value.operands)
      values.push_back(expressions_.ofType(variable.type(), item));
    return values;
  }

  ir::Stmt assignment(const syntax::Stmt &stmt) {
    ir::Stmt result{ir::Stmt::Kind::Assign};
    for (std::size_t i = 0; i < stmt.places.size(); ++i) {
      result.places.push_back(expressions_.place(stmt.places[i]));
      result.values.push_back(expressions_.ofType(result.places[i].type, stmt.values[i]));
    }
    return result;
  }

  ir::Stmt forLoop(const syntax::Stmt &stmt) {
    ir::Stmt result{.kind = ir::Stmt::Kind::For, .reverse = stmt.reverse};
    for (const syntax::Expr &bound : stmt.values)
      result.values.push_back(expressions_.integer(bound));
    scope_.enterBlock();
    result.variable = declare(stmt.name, {.kind = ir::Variable::Kind::LoopCounter});
    result.body = block(stmt.body);
    scope_.leaveBlock();
    return result;
  }

  ir::Stmt conditional(ir::Stmt::Kind kind, const syntax::Stmt &stmt) {
    ir::Stmt result{kind};
    result.values.push_back(expressions_.integer(stmt.values[0]));
    result.body = block(stmt.body);
    result.otherwise = block(stmt.otherwise);
    return result;
  }

  ir::Stmt check(const syntax::Expr &comparison) {
    if (comparison.op != ir::Op::Equal)
      throw Error(comparison.where, "a check compares two register values with '=='",
                  "write 'check a == b;', or 'fail if CONDITION;' for integers");
    ir::Stmt result{ir::Stmt::Kind::Check};
    for (const syntax::Expr &side : comparison.operands)
      result.values.push_back(expressions_.element(side));
    return result;
  }

  ir::Stmt finalReturn(const syntax::Stmt &stmt) {
    if (&stmt != last_)
      throw Error(stmt.where, "'return' must be the last statement of the schedule",
                  "keep the result in a register, and return it once, outside every block");
    ir::Stmt result{ir::Stmt::Kind::Return};
    result.values.push_back(expressions_.element(stmt.values[0]));
    return result;
  }

  ir::Schedule &schedule_;
  Scope &scope_;
  const Definitions &definitions_;
  std::set<std::string> &constants_;
  ExpressionChecker expressions_{schedule_, scope_};
  const syntax::Stmt *last_ = nullptr;
};

} // namespace

ir::Schedule readSchedule(std::shared_ptr<const SourceFile> source, const Definitions &definitions,
                          std::set<std::string> &constants) {
  const syntax::Schedule ast = syntax::parse(*source);
  ir::Schedule schedule;
  schedule.source = std::move(source);
  Scope scope;
  checkHeader(ast, scope, schedule);
  schedule.body = BodyChecker(schedule, scope, definitions, constants).body(ast);
  return schedule;
}

ir::Schedule readSchedule(std::shared_ptr<const SourceFile> source,
                          const Definitions &definitions) {
  std::set<std::string> constants;
  ir::Schedule schedule = readSchedule(std::move(source), definitions, constants);
  checkDefinitions(definitions, constants);
  return schedule;
}

void checkDefinitions(const Definitions &definitions, const std::set<std::string> &constants) {
  for (const auto &[name, value] : definitions)
    if (!constants.contains(name))
      throw Error("-D sets " + quote(name) + ", but no 'const' has that name",
                  suggestName(name, {constants.begin(), constants.end()},
                              constants.empty()
                                  ? "no 'const' is declared at all"
                                  : "the constants are " + llvm::join(constants, ", ")));
}

} // namespace atomc::sema
