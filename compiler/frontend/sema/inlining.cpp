#include "frontend/sema/body.h"
#include "frontend/sema/calls.h"
#include "support/diagnostic.h"
#include "support/wording.h"

#include <algorithm>

namespace atomc::sema {
namespace {

const char *describeType(ir::Type type) {
  return type == ir::Type::Integer ? "an integer" : "a register value";
}

void requireResults(const syntax::Procedure &procedure, const syntax::Expr &call,
                    const std::vector<ir::Type> &wanted) {
  const std::vector<ir::Type> given = resultTypes(procedure);
  const std::string name = quote(call.head.text());
  if (given.size() != wanted.size())
    throw Error(call.where,
                name + " gives " + countOf(given.size(), "result", "results") +
                    ", and this takes " + std::to_string(wanted.size()),
                given.empty() ? "make the call a statement of its own"
                              : "take each result, as in 'x = f(a);' or 'let (x, y) = f(a);'");
  for (std::size_t i = 0; i < given.size(); ++i)
    if (given[i] != wanted[i])
      throw Error(call.where,
                  name + " gives " + describeType(given[i]) +
                      (given.size() > 1 ? " as result " + std::to_string(i + 1) : "") + ", where " +
                      describeType(wanted[i]) + " is expected",
                  "an integer goes in a 'let' or a 'var', and a register value in a 'reg'; for "
                  "both, declare them first and write '(x, a) = f(...);'");
}

} // namespace

std::vector<ir::Expr> BodyChecker::values(const syntax::Expr &expr,
                                          const std::vector<ir::Type> &types, ir::Block &out) {
  if (expr.kind == syntax::Expr::Kind::Call)
    if (const Procedure *procedure = scope_.findProcedure(expr.head)) {
      requireResults(*procedure->ast, expr, types);
      return inlineCall(*procedure, expr, out);
    }
  std::vector<ir::Expr> result;
  if (types.size() == 1) {
    result.push_back(expressions_.ofType(types[0], expr));
    return result;
  }
  if (expr.kind == syntax::Expr::Kind::Call && !expressions_.isElement(expr))
    expressions_.integer(expr);
  if (types.empty())
    throw Error(expr.where, "the result of " + quote(expr.head.text()) + " is not used",
                "assign it, as in " + quote("a = " + std::string(expr.head.text()) + "(a);"));
  const std::size_t count = expr.kind == syntax::Expr::Kind::Tuple ? expr.operands.size() : 1;
  if (count != types.size())
    throw Error(expr.where,
                "expected " + std::to_string(types.size()) + " values, found " +
                    std::to_string(count),
                "write them as '(a, b)', or call a procedure that gives as many");
  result.reserve(count);
  for (std::size_t i = 0; i < count; ++i)
    result.push_back(expressions_.ofType(types[i], expr.operands[i]));
  return result;
}

std::vector<ir::Expr> BodyChecker::inlineCall(const Procedure &procedure, const syntax::Expr &call,
                                              ir::Block &out) {
  const syntax::Procedure &ast = *procedure.ast;
  const bool returns = !ast.results.empty();
  std::vector<ir::Expr> results;
  enterProcedure(procedure, call, expressions_, {this, &out}, [&] {
    statements(std::span(ast.body).first(ast.body.size() - returns), out);
    if (returns)
      results = values(ast.body.back().values[0], resultTypes(ast), out);
  });
  return results;
}

ir::Expr ExpressionChecker::nestedCall(ir::Type type, const syntax::Expr &call) {
  const Procedure &procedure = *scope_.findProcedure(call.head);
  const syntax::Procedure &ast = *procedure.ast;
  requireResults(ast, call, {type});
  if (ast.body.size() > 1 || std::ranges::any_of(ast.formals, &syntax::Formal::inout))
    throw Error(call.where,
                quote(call.head.text()) +
                    " is more than one expression, so it cannot be called here",
                "keep its result in a variable first");
  ir::Expr result;
  enterProcedure(procedure, call, *this, {}, [&] { result = ofType(type, ast.body[0].values[0]); });
  return result;
}

} // namespace atomc::sema
