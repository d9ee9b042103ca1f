#include "ir/operators.h"
#include "support/limits.h"
#include "support/number.h"
#include "support/wording.h"
#include "syntax/errors.h"
#include "syntax/parse_tree.h"

namespace atomc::syntax {
namespace {

/// How many operators, and how many parentheses, enclose an expression.
struct Depth {
  unsigned operators = 0;
  unsigned parentheses = 0;
};

class AstBuilder {
public:
  explicit AstBuilder(const SourceFile &source) : source_(source) {}

  Schedule schedule(Parser::FileContext &file) {
    Schedule result;
    result.name = range(file.name());
    for (Parser::ParameterContext *context : file.parameter())
      result.parameters.push_back(parameter(*context));
    result.result = algebra(file.algebra());
    result.resultWhere = range(file.algebra());
    for (Parser::ClauseContext *context : file.clause())
      addClause(*context, result);
    result.body = block(*file.block(), 0);
    result.closingBrace = range(file.block()->getStop());
    return result;
  }

private:
  SourceRange range(const antlr4::Token *token) const { return rangeOf(source_, token); }

  SourceRange range(antlr4::ParserRuleContext *context) const {
    return {&source_, range(context->getStart()).begin, range(context->getStop()).end};
  }

  ir::Algebra algebra(Parser::AlgebraContext *context) const {
    return range(context).text() == "ring" ? ir::Algebra::Ring : ir::Algebra::Group;
  }

  Parameter parameter(Parser::ParameterContext &context) const {
    Parameter result{range(context.name(0)), context.secret != nullptr};
    if (context.length)
      result.length = range(context.length);
    else
      result.algebra = algebra(context.algebra());
    result.where = range(&context);
    return result;
  }

  void addClause(Parser::ClauseContext &context, Schedule &schedule) {
    const std::string_view keyword = range(context.keyword).text();
    if (keyword == "computes")
      schedule.computes.push_back(expression(context.expression()));
    if (keyword == "requires")
      schedule.requirements.push_back(expression(context.expression()));
    schedule.leaksRounds |= keyword == "leaks";
    schedule.mayFail |= keyword == "may";
    for (const antlr4::Token *property : context.properties)
      schedule.resists.push_back(range(property));
  }

  std::vector<Stmt> block(Parser::BlockContext &context, unsigned depth) {
    if (depth > limits::nestingDepth)
      throw Error(blockTooDeep(range(context.getStart())));
    std::vector<Stmt> statements;
    for (Parser::StatementContext *child : context.statement()) {
      statements.push_back(statement(*child, depth));
      statements.back().where = range(child);
    }
    return statements;
  }

  Stmt statement(Parser::StatementContext &context, unsigned depth) {
    if (auto *child = context.assignments())
      return assignments(*child);
    if (auto *child = context.declaration())
      return declaration(*child);
    if (auto *child = context.forLoop())
      return forLoop(*child, depth);
    if (auto *child = context.atomicLoop())
      return atomicLoop(*child, depth);
    if (auto *child = context.branch())
      return branch(*child, depth);
    return action(*context.action());
  }

  Stmt assignments(Parser::AssignmentsContext &context) {
    Stmt result{Stmt::Kind::Assign};
    for (Parser::AssignmentContext *assignment : context.assignment()) {
      result.places.push_back(reference(*assignment->reference(), {}));
      result.values.push_back(expression(assignment->expression()));
    }
    return result;
  }

  Stmt declaration(Parser::DeclarationContext &context) {
    const std::string_view keyword = range(context.keyword).text();
    Stmt result{keyword == "const"    ? Stmt::Kind::Const
                : keyword == "matrix" ? Stmt::Kind::Matrix
                : keyword == "reg"    ? Stmt::Kind::Reg
                : keyword == "var"    ? Stmt::Kind::Var
                                      : Stmt::Kind::Let,
                range(context.name())};
    if (context.size)
      result.size = expression(context.size);
    if (auto *value = context.initializer())
      result.values.push_back(initializer(*value));
    return result;
  }

  Stmt forLoop(Parser::ForLoopContext &context, unsigned depth) {
    Stmt result{Stmt::Kind::For, range(context.name())};
    result.reverse = context.reverse != nullptr;
    result.values.push_back(expression(context.from));
    result.values.push_back(expression(context.to));
    result.body = block(*context.block(), depth + 1);
    return result;
  }

  Stmt atomicLoop(Parser::AtomicLoopContext &context, unsigned depth) {
    Stmt result{Stmt::Kind::AtomicWhile};
    result.values.push_back(expression(context.expression()));
    result.body = block(*context.block(), depth + 1);
    return result;
  }

  Stmt branch(Parser::BranchContext &context, unsigned depth) {
    Stmt result{Stmt::Kind::If};
    result.where = range(&context);
    result.values.push_back(expression(context.expression()));
    result.body = block(*context.then, depth + 1);
    if (context.otherwise)
      result.otherwise = block(*context.otherwise, depth + 1);
    else if (auto *next = context.branch())
      result.otherwise.push_back(branch(*next, depth + 1));
    return result;
  }

  Stmt action(Parser::ActionContext &context) {
    const std::string_view keyword = range(context.keyword).text();
    Stmt result{keyword == "check"  ? Stmt::Kind::Check
                : keyword == "fail" ? Stmt::Kind::FailIf
                                    : Stmt::Kind::Return};
    result.values.push_back(expression(context.expression()));
    return result;
  }

  Expr initializer(Parser::InitializerContext &context, Depth depth = {}) {
    if (auto *value = context.expression())
      return expression(value);
    Expr result{.kind = Expr::Kind::List, .where = range(&context)};
    if (++depth.parentheses > limits::nestingDepth)
      throw Error(expressionTooDeep(result.where));
    for (Parser::InitializerContext *item : context.initializer())
      result.operands.push_back(initializer(*item, depth));
    return result;
  }

  Expr expression(Parser::ExpressionContext *context, Depth depth = {}) {
    for (; context->inner; context = context->inner)
      ++depth.parentheses;
    if (std::max(depth.operators, depth.parentheses) > limits::nestingDepth)
      throw Error(expressionTooDeep(range(context)));
    if (context->literal)
      return number(range(context->literal));
    if (context->op)
      return operation(*context, depth);
    if (!context->function)
      return reference(*context->reference(), depth);
    return {.kind = Expr::Kind::Call,
            .operands = operands(context->expression(), depth),
            .head = range(context->function),
            .where = range(context)};
  }

  std::vector<Expr> operands(const std::vector<Parser::ExpressionContext *> &contexts,
                             Depth depth) {
    ++depth.operators;
    std::vector<Expr> result;
    result.reserve(contexts.size());
    for (Parser::ExpressionContext *context : contexts)
      if (context)
        result.push_back(expression(context, depth));
    return result;
  }

  static Expr number(SourceRange where) {
    std::optional<mpz_class> value = parseNatural(where.text());
    if (!value)
      throw Error(where, quote(where.text()) + " is not a number",
                  "write it in decimal, or in hexadecimal after 0x; a product needs its '*'");
    return {.value = std::move(*value), .head = where, .where = where};
  }

  Expr reference(Parser::ReferenceContext &context, Depth depth) {
    return {.kind = Expr::Kind::Reference,
            .operands = operands(context.indices, depth),
            .head = range(context.getStart()),
            .where = range(&context)};
  }

  bool isComparison(const Parser::ExpressionContext &context) const {
    const auto *binary = context.op ? ir::findBinaryOperator(range(context.op).text()) : nullptr;
    return binary && binary->precedence == ir::Precedence::Comparison;
  }

  Expr operation(Parser::ExpressionContext &context, Depth depth) {
    Expr result{.kind = Expr::Kind::Operation,
                .operands = operands({context.left, context.middle, context.right}, depth),
                .head = range(context.op),
                .where = range(&context)};
    const std::string_view spelling = result.head.text();
    if (!context.left)
      result.op = spelling == "-" ? ir::Op::Negate : ir::Op::Not;
    else if (context.middle)
      result.op = ir::Op::Select;
    else if (spelling == "**")
      result.kind = Expr::Kind::Power;
    else
      result.op = ir::findBinaryOperator(spelling)->op;
    if (ir::isComparison(result.op) && isComparison(*context.left))
      throw Error(result.head, "comparisons do not chain",
                  "write 'a < b and b < c', or put the first comparison in parentheses");
    return result;
  }

  const SourceFile &source_;
};

} // namespace

Schedule buildAst(const SourceFile &source, Parser::FileContext &file) {
  return AstBuilder(source).schedule(file);
}

} // namespace atomc::syntax
