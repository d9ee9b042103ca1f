#include "frontend/sema/values.h"

#include "ir/operators.h"
#include "ir/printer.h"
#include "support/diagnostic.h"
#include "support/wording.h"

#include <llvm/ADT/STLExtras.h>

namespace atomc::sema {

void ValueChecker::declare(SourceRange name, VariableId value) {
  const ir::VariableId variable = schedule_.variables.size();
  scope_.declare({.kind = Symbol::Kind::Variable, .where = name, .variable = variable});
  schedule_.variables.push_back(
      {.name = std::string(name.text()), .kind = ir::Variable::Kind::Let, .where = name});
  named_[variable] = value;
}

bool ValueChecker::readsScalar(const syntax::Expr &expr) const {
  const Symbol *symbol = expr.kind == Kind::Reference ? scope_.lookUp(expr.head.text()) : nullptr;
  return (expr.kind == Kind::Reference && (!symbol || symbol->kind == Symbol::Kind::Variable)) ||
         std::ranges::any_of(expr.operands,
                             [&](const syntax::Expr &operand) { return readsScalar(operand); });
}

void ValueChecker::declareSize(const syntax::Stmt &stmt) {
  const VariableId value = scalar(stmt.values[0]);
  requireSize(value, stmt.values[0].where, "a 'const'");
  if (const std::optional<mpz_class> given = checker_.definitionOf(stmt.name))
    scope_.declare({.kind = Symbol::Kind::Const, .where = stmt.name, .value = *given});
  else
    declare(stmt.name, value);
}

ir::VariableId ValueChecker::reference(const syntax::Expr &expr, bool wantsElement) {
  const Symbol &symbol = scope_.find(expr.head);
  if (!expr.operands.empty() || symbol.kind == Symbol::Kind::Table)
    throw Error(expr.where, "a wrapper has no arrays, and reads no single bits",
                "it computes on whole scalars");
  const VariableId id = symbol.kind == Symbol::Kind::Const ? literal(symbol.value, expr.where)
                                                           : named_.at(symbol.variable);
  if (schedule_.valueOf(id).isElement() != wantsElement)
    failType(expr, wantsElement);
  return id;
}

ir::VariableId ValueChecker::literal(const mpz_class &value, SourceRange where) {
  if (value >= 0)
    return builder_.constant(value, where);
  return builder_.scalar(Op::Subtract, {literal(0, where), literal(-value, where)}, where);
}

void ValueChecker::failType(const syntax::Expr &expr, bool wantsElement) const {
  throw Error(expr.where,
              std::string("expected ") + (wantsElement ? "an element" : "a scalar") + ", found " +
                  quote(expr.where.text()),
              hintOn(wantsElement));
}

void ValueChecker::requireSize(VariableId scalar, SourceRange where,
                               const std::string &what) const {
  if (!builder_.isSize(scalar))
    throw Error(where, "only constants and lengths may decide " + what,
                "the sizes of a wrapper's scalars are public");
}

ir::VariableId ValueChecker::powerOfTwo(VariableId count, SourceRange where) {
  requireSize(count, where, "a number of bits");
  return builder_.scalar(Op::PowerOfTwo, {count}, where);
}

ir::VariableId ValueChecker::scalar(const syntax::Expr &expr) {
  const SourceRange where = expr.where;
  if (expr.kind == Kind::Number)
    return literal(expr.value, where);
  if (expr.kind == Kind::Reference)
    return reference(expr, false);
  if (expr.calls("random", 1))
    return builder_.scalar(Op::Random, {scalar(expr.operands[0])}, where);
  if (expr.calls("random_unit", 2))
    return randomUnit(expr);
  if (expr.calls("blinding_bits", 2))
    return builder_.scalar(Op::BlindingBits, {scalar(expr.operands[0]), scalar(expr.operands[1])},
                           where);
  if (expr.calls("inv", 1)) {
    const VariableId unit = scalar(expr.operands[0]);
    if (schedule_.valueOf(unit).op != Op::Coprime)
      throw Error(where, "only a scalar from 'random_unit' has an inverse",
                  "after 'let u = random_unit(32, order);', 'inv(u)' is its inverse modulo order");
    return builder_.scalar(Op::ModularInverse, {unit}, where);
  }
  if (expr.calls("abs", 1)) {
    const VariableId value = scalar(expr.operands[0]);
    const VariableId zero = literal(0, where);
    const VariableId negative = builder_.scalar(Op::Less, {value, zero}, where);
    return builder_.scalar(
        Op::Select, {negative, builder_.scalar(Op::Subtract, {zero, value}, where), value}, where);
  }
  if (expr.kind != Kind::Operation)
    failType(expr, false);
  if (expr.op == Op::Select)
    return choice(expr, false);
  if (expr.op >= Op::Less && expr.op <= Op::GreaterEqual)
    return comparison(expr);
  if (expr.op == Op::Negate)
    return builder_.scalar(Op::Subtract, {literal(0, where), scalar(expr.operands[0])}, where);

  const Op op = expr.op == Op::ShiftLeft    ? Op::Multiply
                : expr.op == Op::ShiftRight ? Op::Divide
                                            : expr.op;
  if (!ir::isArithmetic(op))
    failType(expr, false);
  const VariableId left = scalar(expr.operands[0]);
  VariableId right = scalar(expr.operands[1]);
  if (op != expr.op)
    right = powerOfTwo(right, where);
  if (expr.op == Op::ShiftLeft && schedule_.valueOf(left).op == Op::Constant &&
      schedule_.valueOf(left).value == 1)
    return right;
  return builder_.scalar(op, {left, right}, where);
}

ir::VariableId ValueChecker::comparison(const syntax::Expr &expr) {
  std::vector sides{scalar(expr.operands[0]), scalar(expr.operands[1])};
  if (expr.op == Op::Greater || expr.op == Op::LessEqual)
    std::swap(sides[0], sides[1]);
  const VariableId less = builder_.scalar(Op::Less, sides, expr.where);
  return expr.op == Op::Less || expr.op == Op::Greater
             ? less
             : builder_.scalar(Op::Subtract, {literal(1, expr.where), less}, expr.where);
}

ir::VariableId ValueChecker::choice(const syntax::Expr &expr, bool ofElements) {
  const auto side = [&](unsigned at) {
    return ofElements ? element(expr.operands[at]) : scalar(expr.operands[at]);
  };
  std::vector operands{scalar(expr.operands[0]), side(1), side(2)};
  const VariableId one = literal(1, expr.where);
  if (const ir::Expr &condition = schedule_.valueOf(operands[0]);
      condition.op == Op::Subtract && condition.input(0) == one)
    operands = {condition.input(1), operands[2], operands[1]};
  if (schedule_.valueOf(operands[0]).op != Op::Less)
    throw Error(expr.operands[0].where, "a wrapper chooses by a comparison of scalars",
                "write it with '<', '<=', '>' or '>=', as in 'x < 0 ? inv(m) : m'");
  return ofElements ? builder_.element(Op::Select, operands, expr.where)
                    : builder_.scalar(Op::Select, operands, expr.where);
}

ir::VariableId ValueChecker::randomUnit(const syntax::Expr &call) {
  const SourceRange where = call.where;
  const VariableId one = literal(1, where);
  const VariableId free = builder_.scalar(Op::Subtract, {scalar(call.operands[0]), one}, where);
  // The count is one less than the bits, so that 'safe' asks for at least one bit.
  const VariableId half = powerOfTwo(free, where);
  const VariableId largest =
      builder_.scalar(Op::Subtract, {builder_.scalar(Op::Add, {half, half}, where), one}, where);
  return builder_.scalar(Op::Coprime, {largest, scalar(call.operands[1])}, where);
}

bool ValueChecker::declaration(const syntax::Stmt &stmt) {
  const bool hasOneValue = stmt.values.size() == 1 && !stmt.size && stmt.names.empty();
  if (stmt.kind == StmtKind::Const && hasOneValue && readsScalar(stmt.values[0]))
    declareSize(stmt);
  else if (stmt.kind == StmtKind::Const)
    scope_.declare(checker_.topLevel(stmt));
  else if (stmt.kind == StmtKind::Let && hasOneValue)
    declare(stmt.name, scalar(stmt.values[0]));
  else if (stmt.kind == StmtKind::Reg && hasOneValue)
    declare(stmt.name, element(stmt.values[0]));
  else
    return false;
  return true;
}

void ValueChecker::readCallees(const std::vector<syntax::Use> &uses, const ReadCallee &read,
                               llvm::ArrayRef<std::string_view> furtherFunctions) {
  for (const syntax::Use &use : uses) {
    const std::string_view name = use.name.text();
    if (llvm::is_contained({"sqr", "inv", "random", "random_unit", "blinding_bits"}, name) ||
        llvm::is_contained(furtherFunctions, name) || callees_.contains(name))
      throw Error(use.name, quote(name) + " is a function already", "choose another name");
    callees_.emplace(name, read(use));
  }
}

const ir::Callee *ValueChecker::findCallee(const syntax::Expr &expr) const {
  const auto found = expr.kind == Kind::Call ? callees_.find(expr.head.text()) : callees_.end();
  return found == callees_.end() ? nullptr : &found->second;
}

std::vector<ir::VariableId> ValueChecker::pairsOf(const syntax::Expr &call,
                                                  const ir::Schedule &callee, unsigned further) {
  const unsigned paired = ir::baseOfPair(callee.pairs());
  const std::size_t given = call.operands.size();
  if (given < paired || given > paired + further)
    throw Error(call.where,
                callee.pairs() == 1 ? "a schedule is called with a base and an exponent"
                                    : quote(callee.name) + " computes " + ir::printPowers(callee) +
                                          ", and is called with each base and its exponent",
                given % 2 == 0 && given != 0
                    ? "pass those, or use a schedule that computes as many powers as this call "
                      "has; its further parameters are passed by their names"
                    : "its further parameters are passed by their names");
  std::vector<VariableId> arguments(paired);
  for (unsigned at = 0; at < paired; ++at)
    arguments[at] = at % 2 == 0 ? element(call.operands[at]) : scalar(call.operands[at]);
  return arguments;
}

} // namespace atomc::sema
