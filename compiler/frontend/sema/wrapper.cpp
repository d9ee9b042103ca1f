#include "frontend/sema/wrapper.h"

#include "frontend/sema/header.h"
#include "frontend/sema/values.h"
#include "ir/operators.h"
#include "ir/walk.h"
#include "support/diagnostic.h"
#include "support/wording.h"

#include <llvm/ADT/STLExtras.h>

#include <llvm/ADT/StringRef.h>

namespace atomc::sema {
namespace {

bool claimsOfCall(const syntax::Expr &claim) {
  return claim.is(ir::Op::Equal) && claim.operands[0].kind == syntax::Expr::Kind::Call &&
         claim.operands[0].head.text() != "random";
}

/// The generated code tests what is assumed of a procedure by running it on logarithms.
void requireLogarithms(const ir::Schedule &procedure) {
  const auto visit = [&](const ir::Expr &expr) {
    const bool isPower =
        expr.op == ir::Op::Constant
            ? expr.value == 0 || expr.value == 1
            : llvm::is_contained({ir::Op::Base, ir::Op::Load, ir::Op::Select, ir::Op::Multiply,
                                  ir::Op::Square, ir::Op::Invert},
                                 expr.op);
    if (expr.op == ir::Op::Random || (expr.type == ir::Type::Element && !isPower))
      throw Error(expr.where,
                  "what is assumed of " + quote(procedure.name) + " cannot be tested, since " +
                      (expr.op == ir::Op::Random ? "it draws a random value"
                                                 : "this is no product of powers of its base"),
                  "the generated code runs it a second time, on exponents; use only '*', 'sqr', "
                  "'inv' and 1 on its elements, and draw nothing");
  };
  ir::forEachStmt(procedure.body, [&](const ir::Stmt &stmt) {
    if (stmt.kind != ir::Stmt::Kind::Check)
      for (const std::vector<ir::Expr> *exprs : {&stmt.places, &stmt.values})
        for (const ir::Expr &expr : *exprs)
          ir::forEachExpr(expr, visit);
  });
}

class WrapperChecker : ValueChecker {
public:
  WrapperChecker(const syntax::Schedule &ast, ExpressionChecker &expressions, BodyChecker &checker,
                 const CalleeReader &reader)
      : ValueChecker(expressions, checker), ast_(ast), reader_(reader) {}

  void check() {
    declareParameters();
    refuseInheritedClauses();
    readCallees(ast_.uses, reader_.used);
    for (const syntax::Expr &requirement : ast_.requirements)
      requirement.forEachJoinedBy(Op::And, [&](const syntax::Expr &side) { addRequirement(side); });
    for (const syntax::Expr &assumption : ast_.assumptions)
      assumption.forEachJoinedBy(Op::And, [&](const syntax::Expr &side) { addAssumption(side); });
    if (ast_.body.empty() || ast_.body.back().kind != StmtKind::Return)
      throw Error(ast_.closingBrace, "the wrapper ends without a result",
                  "make 'return VALUE;' its last statement");
    for (const syntax::Stmt &stmt : ast_.body)
      statement(stmt);
    if (!schedule_.isWrapper())
      throw Error(ast_.name, "the wrapper calls no schedule",
                  callees_.empty() ? "name one with 'uses inner = NAME', and call it"
                                   : "write " + quote(std::string(callees_.begin()->first) +
                                                      "(BASE, EXPONENT)"));
  }

private:
  /// Unless `computes` has several powers, the first element is the base, and the first scalar the
  /// exponent.
  void declareParameters() {
    std::vector<syntax::Parameter> ordered = pairsFirst(ast_);
    const unsigned paired = ir::baseOfPair(countPowers(ast_));
    if (ordered.empty())
      ordered = ast_.parameters;
    const auto moveTo = [&](unsigned position, bool isElement) {
      const auto first = ordered.begin() + position;
      const auto found =
          std::find_if(first, ordered.end(), [&](const syntax::Parameter &parameter) {
            return parameter.algebra.has_value() == isElement;
          });
      if (found == ordered.end() || (!isElement && !found->secret && !found->isPublic))
        throw Error(ast_.name, "a wrapper takes a base and a secret exponent first",
                    "write '(m: group, d: secret bits[k], ...)', or mark the exponent 'public'");
      std::rotate(first, found, found + 1);
    };
    for (ir::ParameterId id = 0; id < paired; ++id)
      moveTo(id, id % 2 == 0);
    schedule_.name = ast_.name.text();
    schedule_.where = ast_.name;
    schedule_.algebra = ast_.result;
    // `computes` is checked against the names alone, before the parameters are declared.
    schedule_.parameters.resize(paired);
    std::transform(ordered.begin(), ordered.begin() + paired, schedule_.parameters.begin(),
                   parameterOf);
    checkComputes(ast_, schedule_);
    schedule_.parameters.clear();

    for (const syntax::Parameter &parameter : ordered) {
      if (parameter.algebra.value_or(ast_.result) != ast_.result || parameter.curve ||
          ast_.returnsPoint)
        throw Error(parameter.where,
                    "the elements and the result of a wrapper are all 'group', or all 'ring'",
                    "a 'group' wrapper can call any schedule, on a curve too");
      declare(parameter.name, schedule_.body.size());
      builder_.parameter(parameterOf(parameter));
    }
    // Another wrapper may pass exponents of different lengths, and this one is then the longest.
    std::vector<VariableId> exponents(schedule_.pairs());
    for (unsigned pair = 0; pair < exponents.size(); ++pair)
      exponents[pair] = ir::exponentOfPair(pair);
    const SourceRange length = ordered[ir::exponentParameter].length;
    declare(length, builder_.scalar(Op::Length, exponents, length));
    for (VariableId id = paired; id < ordered.size(); ++id)
      if (!ordered[id].algebra)
        declare(ordered[id].length, builder_.scalar(Op::Length, {id}, ordered[id].length));
  }

  void refuseInheritedClauses() const {
    if (ast_.leaksRounds || ast_.leaksDrain || ast_.mayFail || !ast_.resists.empty())
      throw Error(ast_.name, "a wrapper has no 'leaks', 'may fail' or 'resists' of its own",
                  "remove the clause: it takes on the leaks of the schedules that it calls");
  }

  void addRequirement(const syntax::Expr &condition) {
    if (condition.kind != Kind::Operation || !ir::isComparison(condition.op))
      throw Error(condition.where, "a wrapper requires comparisons of scalars",
                  "write it as in 'requires order > 0'");
    const VariableId left = scalar(condition.operands[0]);
    const VariableId right = scalar(condition.operands[1]);
    for (const VariableId side : {left, right})
      if (!builder_.consistsOf(side, [](Op op) { return op != Op::Less; }))
        throw Error(condition.where, "a side of a requirement cannot compare or choose",
                    "write a clause for each bound, as in 'requires -n < x and x < n'");
    if (!builder_.require(condition.op, left, right, condition.where))
      throw Error(condition.where, "a requirement cannot draw a random value",
                  "it is a condition on the parameters");
  }

  [[noreturn]] static void failAssumption(SourceRange where) {
    throw Error(where, "'assumes' says that a product of powers of parameters is 1",
                "write it as in 'assumes m ** order == 1', with only '+' and '*' in an exponent; "
                "'random() ** order == 1' says it of every unit");
  }

  void addAssumption(const syntax::Expr &claim) {
    for (const unsigned side : {0, 1})
      if (claim.is(Op::Equal) && isPhi(claim.operands[side]))
        return assumeEndomorphism(claim.operands[side], claim.operands[1 - side], claim.where);
    if (claimsOfCall(claim))
      return assumeProcedure(claim);
    if (!claim.is(Op::Equal) || !claim.operands[1].is(1))
      failAssumption(claim.where);
    ir::Assumption assumption;
    claim.operands[0].forEachJoinedBy(Op::Multiply, [&](const syntax::Expr &factor) {
      assumption.factors.push_back(factorOf(factor));
    });
    for (const ir::Assumption::Factor &factor : assumption.factors)
      if (!factor.element && assumption.factors.size() > 1)
        failAssumption(claim.where);
    builder_.assume(assumption);
  }

  bool isPhi(const syntax::Expr &expr) const { return expr.calls("phi", 1); }

  /// `phi(m) == m ** lambda`. The compiler tests it of every point, so it serves for any element.
  void assumeEndomorphism(const syntax::Expr &image, const syntax::Expr &power, SourceRange where) {
    const syntax::Expr &point = image.operands[0];
    const bool isNew = !eigenvalue_;
    if (point.isName() && power.kind == Kind::Power &&
        power.operands[0].isName(point.head.text())) {
      element(point);
      eigenvalue_ = scalar(power.operands[1]);
    }
    if (!isNew || !eigenvalue_ || !builder_.isPlainlyNatural(*eigenvalue_))
      throw Error(where, "'assumes' can say once which power 'phi' gives",
                  "write 'assumes phi(m) == m ** lambda', with only '+' and '*' in the exponent");
  }

  /// `f(m, s) == m ** d`, for a procedure f that is compiled as a schedule with the exponent s.
  void assumeProcedure(const syntax::Expr &claim) {
    const syntax::Expr &call = claim.operands[0];
    const syntax::Expr &power = claim.operands[1];
    const auto parameterAt = [&](const syntax::Expr &expr, unsigned at) {
      return std::ranges::find_if(ast_.parameters, [&](const syntax::Parameter &parameter) {
        return expr.operands.size() == 2 && expr.operands[at].isName(parameter.name.text());
      });
    };
    const auto base = parameterAt(call, 0);
    const auto input = parameterAt(call, 1);
    // It is tested once, on a scalar that is the same in each call of this wrapper. An exponent of
    // `computes` need not be.
    if (!scope_.findProcedure(call.head) || callees_.contains(call.head.text()) ||
        base == ast_.parameters.end() || input == ast_.parameters.end() ||
        base->name.text() != schedule_.baseName() || input->algebra ||
        scalar(call.operands[1]) < ir::baseOfPair(schedule_.pairs()) || power.kind != Kind::Power ||
        element(power.operands[0]) != ir::baseParameter ||
        scalar(power.operands[1]) != ir::exponentParameter)
      throw Error(claim.where, "'assumes' can say once of a procedure that it computes the power",
                  "write it as in 'assumes f(m, s) == m ** d', for a further scalar s");
    syntax::Schedule made{.name = call.head, .parameters = {*base, *input}, .result = ast_.result};
    made.parameters[1].secret = true;
    made.computes = {{.kind = Kind::Power, .operands = call.operands}};
    made.body = {{.kind = StmtKind::Return, .values = {call}, .where = call.where}};
    callees_.emplace(call.head.text(), ir::Callee{std::string(call.head.text()), reader_.made(made),
                                                  std::string(claim.where.text()) + " for every " +
                                                      schedule_.baseName()});
    requireLogarithms(callees_.at(call.head.text()).schedule);
    procedureInputs_[call.head.text()] = scalar(call.operands[1]);
  }

  ir::Assumption::Factor factorOf(const syntax::Expr &product) {
    const bool isPower = product.kind == Kind::Power;
    const syntax::Expr &base = isPower ? product.operands[0] : product;
    const VariableId exponent =
        isPower ? scalar(product.operands[1]) : builder_.constant(1, product.where);
    const bool anyUnit = base.calls("random", 0);
    if (!builder_.isPlainlyNatural(exponent) || (!anyUnit && base.kind != Kind::Reference))
      failAssumption(product.where);
    return {anyUnit ? std::nullopt : std::optional(schedule_.valueOf(element(base)).index),
            exponent};
  }

  void addCheck(const syntax::Stmt &stmt) {
    const syntax::Expr &comparison = stmt.values[0];
    if (!comparison.is(Op::Equal))
      throw Error(comparison.where, "a check compares two elements with '=='",
                  "write 'check a == b;', or a 'requires' clause for scalars");
    const VariableId left = element(comparison.operands[0]);
    builder_.check(left, element(comparison.operands[1]), stmt.where);
  }

  void statement(const syntax::Stmt &stmt) {
    if (stmt.kind == StmtKind::Check)
      addCheck(stmt);
    else if (&stmt == &ast_.body.back())
      builder_.finish(element(stmt.values[0]));
    else if (!declaration(stmt))
      throw Error(stmt.where,
                  "a wrapper has only 'const', 'let', 'reg', 'check', and a final 'return'",
                  "name each value once, as in 'let r = random(1 << 64);' or 'reg a = inner(m, r);'"
                  ", and leave loops to the schedules that it calls");
  }

  const char *hintOn(bool elements) const override {
    return elements ? "a wrapper's elements have 'a * b', 'sqr(a)', 'inv(a)', 1, 'random()' and "
                      "calls, and are named by 'reg'"
                    : "a wrapper's scalars have + - * / % << >>, 'random(n)', "
                      "'blinding_bits(d, order)', 'random_unit(bits, n)' and 'inv(u)', and are "
                      "named by 'let'";
  }

  VariableId element(const syntax::Expr &expr) override {
    const SourceRange where = expr.where;
    const auto operand = [&](unsigned at) { return element(expr.operands[at]); };
    if (expr.is(1))
      return builder_.constant(1, where, ir::Type::Element);
    if (expr.kind == Kind::Reference)
      return reference(expr, true);
    if (expr.is(Op::Multiply))
      return builder_.element(Op::Multiply, {operand(0), operand(1)}, where);
    if (expr.is(Op::Select))
      return choice(expr, true);
    if (isPhi(expr)) {
      if (!eigenvalue_)
        throw Error(where, "nothing is assumed of 'phi'",
                    "add 'assumes phi(m) == m ** lambda', and the parameter 'lambda: bits[l]'");
      return builder_.element(Op::Endomorphism, {operand(0), *eigenvalue_}, where);
    }
    if (expr.calls("random", 0))
      return builder_.element(Op::Random, {}, where);
    if (expr.calls("sqr", 1) || expr.calls("inv", 1))
      return builder_.element(expr.head.text() == "sqr" ? Op::Square : Op::Invert, {operand(0)},
                              where);

    const ir::Callee *callee = findCallee(expr);
    if (!callee)
      failType(expr, true);
    const std::vector<VariableId> arguments = pairsOf(expr, callee->schedule, 0);
    if (callee->isProcedure() && arguments[1] != procedureInputs_.at(expr.head.text()))
      throw Error(expr.operands[1].where, "nothing is assumed of this call",
                  "pass the scalar that 'assumes' names");
    return builder_.call(*callee, arguments, where);
  }

  const syntax::Schedule &ast_;
  const CalleeReader &reader_;
  std::map<std::string_view, VariableId> procedureInputs_;
  std::optional<VariableId> eigenvalue_;
};

} // namespace

bool isWrapper(const syntax::Schedule &ast) {
  return !ast.uses.empty() || std::ranges::any_of(ast.assumptions, claimsOfCall);
}

void checkWrapper(const syntax::Schedule &ast, ExpressionChecker &expressions, BodyChecker &checker,
                  const CalleeReader &readCallee) {
  WrapperChecker(ast, expressions, checker, readCallee).check();
}

} // namespace atomc::sema
