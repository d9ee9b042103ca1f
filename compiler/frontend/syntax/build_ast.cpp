#include "frontend/syntax/errors.h"
#include "frontend/syntax/parse_tree.h"
#include "ir/operators.h"
#include "support/limits.h"
#include "support/number.h"
#include "support/wording.h"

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

  File file(Parser::FileContext &context) {
    File result;
    for (Parser::ItemContext *item : context.item())
      addItem(*item, result);
    return result;
  }

private:
  void addItem(Parser::ItemContext &context, File &file) {
    if (auto *child = context.importItem())
      file.imports.push_back(range(child->name()));
    if (auto *child = context.constant())
      file.constants.push_back(declaration(*child));
    if (auto *child = context.procedure())
      file.procedures.push_back(procedure(*child));
    if (context.schedule() || context.operation()) {
      Schedule item =
          context.schedule() ? schedule(*context.schedule()) : keyOperation(*context.operation());
      if (file.schedule)
        throw Error(item.name, "a file holds only one schedule",
                    "move this one to a file of its own; what both need can be imported");
      file.schedule = std::move(item);
    }
    if (auto *child = context.formulaSet()) {
      if (file.formulas)
        throw Error(range(child->title), "a file holds only one formula set",
                    "move this one to a file of its own; what both need can be imported");
      file.formulas = formulaSet(*child);
    }
    if (file.schedule && file.formulas)
      throw Error(range(context.getStart()), "a file holds a schedule or a formula set, not both",
                  "move this one to a file of its own; --formulas pairs the two");
  }

  FormulaSet formulaSet(Parser::FormulaSetContext &context) {
    FormulaSet result{
        range(context.title), range(context.form), {range(context.first), range(context.second)}};
    for (Parser::FormulaClauseContext *clause : context.formulaClause()) {
      if (auto *coordinates = clause->bindings())
        addBindings(*coordinates, result.coordinates);
      else
        (range(clause->keyword).text() == "requires" ? result.requirements : result.neutrals)
            .push_back(expression(clause->expression()));
    }
    for (Parser::DeclarationContext *child : context.formulaBlock()->declaration())
      result.declarations.push_back(declaration(*child));
    for (Parser::FormulaContext *child : context.formulaBlock()->formula()) {
      Formula &formula = result.formulas.emplace_back(Formula{range(child->name())});
      addBindings(*child->bindings(), formula.parameters);
      formula.computes = expression(child->expression());
      formula.body = block(*child->block(), 0);
      formula.closingBrace = range(child->block()->getStop());
    }
    return result;
  }

  void addBindings(Parser::BindingsContext &context, std::vector<Binding> &bindings) {
    for (Parser::BindingContext *child : context.binding())
      bindings.push_back({expression(child->left),
                          child->right ? std::optional(expression(child->right)) : std::nullopt});
  }

  Procedure procedure(Parser::ProcedureContext &context) {
    Procedure result{range(context.title)};
    for (Parser::FormalContext *formal : context.formal())
      result.formals.push_back(
          {range(formal->name()), formal->inout != nullptr, range(formal->formalType()),
           formal->size ? std::optional(expression(formal->size)) : std::nullopt, range(formal)});
    if (auto *results = context.results())
      for (Parser::ResultTypeContext *type : results->resultType())
        result.results.push_back(range(type));
    result.body = block(*context.block(), 0);
    result.closingBrace = range(context.block()->getStop());
    return result;
  }

  Schedule schedule(Parser::ScheduleContext &context) {
    Schedule result;
    result.name = range(context.name());
    for (Parser::ParameterContext *child : context.parameter())
      result.parameters.push_back(parameter(*child));
    result.returnsPoint = context.point != nullptr;
    result.result = context.point ? ir::Algebra::Ring : algebra(context.algebra());
    result.resultWhere = context.point ? range(context.point) : range(context.algebra());
    for (Parser::ClauseContext *child : context.clause())
      addClause(*child, result);
    result.body = block(*context.block(), 0);
    result.closingBrace = range(context.block()->getStop());
    return result;
  }

  Schedule keyOperation(Parser::OperationContext &context) {
    Schedule result{range(context.title)};
    Operation &own = result.operation.emplace();
    if (context.curve)
      own.curve = range(context.curve);
    for (Parser::BufferContext *input : context.inputs)
      own.inputs.push_back(buffer(*input));
    own.output = buffer(*context.output);
    for (Parser::OperationClauseContext *child : context.operationClause()) {
      if (child->clause()) {
        addClause(*child->clause(), result);
      } else if (range(child->keyword).text() == "ensures") {
        own.postconditions.push_back(expression(child->expression()));
        addNamesAfterSome(*child, own.witnesses);
      } else {
        Stmt &definition = own.definitions.emplace_back(
            Stmt{declarationKind(child->keyword), range(child->name(0))});
        definition.values = {expression(child->expression())};
        definition.where = range(child);
      }
    }
    result.body = block(*context.block(), 0);
    result.closingBrace = range(context.block()->getStop());
    return result;
  }

  Buffer buffer(Parser::BufferContext &context) {
    Buffer result{range(context.name()), context.secret != nullptr, context.isPublic != nullptr};
    if (context.encoding())
      result.fields.push_back(field(result.name, *context.encoding()));
    for (Parser::FieldContext *child : context.field())
      result.fields.push_back(field(range(child->name()), *child->encoding()));
    return result;
  }

  Field field(SourceRange name, Parser::EncodingContext &context) {
    Field result{.name = name, .hasBrackets = context.open != nullptr, .where = range(&context)};
    for (const antlr4::Token *word : context.words)
      result.words.push_back(range(word));
    if (context.size)
      result.size = expression(context.size);
    return result;
  }

  template <class Context>
  void addNamesAfterSome(Context &context, std::vector<SourceRange> &names) const {
    if (context.some && range(context.some).text() != "some")
      throw Error(range(context.some), "expected 'some'", "write 'for some Z'");
    for (Parser::NameContext *name : context.name())
      names.push_back(range(name));
  }

  SourceRange range(const antlr4::Token *token) const { return rangeOf(source_, token); }

  SourceRange range(antlr4::ParserRuleContext *context) const {
    return {&source_, range(context->getStart()).begin, range(context->getStop()).end};
  }

  ir::Algebra algebra(Parser::AlgebraContext *context) const {
    return range(context).text() == "ring" ? ir::Algebra::Ring : ir::Algebra::Group;
  }

  Parameter parameter(Parser::ParameterContext &context) {
    Parameter result{range(context.name(0)), context.secret != nullptr};
    result.isPublic = context.isPublic != nullptr;
    if (context.length)
      result.length = range(context.length);
    else
      result.algebra = context.algebra() ? algebra(context.algebra()) : ir::Algebra::Ring;
    if (auto *curve = context.coordinates())
      result.curve = coordinates(*curve);
    result.where = range(&context);
    return result;
  }

  Use use(Parser::UseContext &context) {
    Use result{range(context.title),
               context.literal ? range(context.literal) : range(context.value)};
    if (context.literal)
      result.number = number(result.value).value;
    for (Parser::UseContext *setting : context.use())
      result.settings.push_back(use(*setting));
    return result;
  }

  void addClause(Parser::ClauseContext &context, Schedule &schedule) {
    const std::string_view keyword = range(context.keyword).text();
    if (keyword == "computes")
      schedule.computes.push_back(expression(context.expression()));
    if (keyword == "assumes")
      schedule.assumptions.push_back(expression(context.expression()));
    if (keyword == "uses")
      schedule.uses.push_back(use(*context.use()));
    if (keyword == "requires")
      schedule.requirements.push_back(expression(context.expression()));
    schedule.leaksRounds |= keyword == "leaks" && !context.drain;
    schedule.leaksDrain |= context.drain != nullptr;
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
    if (auto *child = context.unpacking())
      return unpacking(*child);
    if (auto *child = context.callStatement())
      return callStatement(*child);
    if (auto *child = context.forLoop())
      return forLoop(*child, depth);
    if (auto *child = context.atomicLoop())
      return atomicLoop(*child, depth);
    if (auto *child = context.branch())
      return branch(*child, depth);
    if (auto *child = context.queueDeclaration())
      return queueDeclaration(*child);
    if (auto *child = context.queueAction())
      return queueAction(*child);
    if (auto *child = context.view())
      return view(*child);
    return action(*context.action());
  }

  Expr coordinates(Parser::CoordinatesContext &context) {
    return {.kind = Expr::Kind::Call,
            .operands = operands(context.expression(), {}),
            .head = range(context.form),
            .where = range(&context)};
  }

  Stmt view(Parser::ViewContext &context) {
    Stmt result{Stmt::Kind::View};
    result.places.push_back(coordinates(*context.coordinates()));
    for (Parser::ExpressionContext *claim : context.claims)
      result.places.push_back(expression(claim));
    addNamesAfterSome(context, result.names);
    if (context.condition)
      result.values.push_back(expression(context.condition));
    return result;
  }

  Stmt assignments(Parser::AssignmentsContext &context) {
    Stmt result{Stmt::Kind::Assign};
    for (Parser::AssignmentContext *assignment : context.assignment()) {
      result.places.push_back(place(*assignment));
      result.values.push_back(expression(assignment->expression()));
    }
    return result;
  }

  Expr place(Parser::AssignmentContext &context) {
    const std::vector<Parser::ReferenceContext *> places = context.reference();
    if (places.size() == 1)
      return reference(*places[0], {});
    Expr result{.kind = Expr::Kind::Tuple,
                .where = {&source_, range(places.front()).begin, range(places.back()).end}};
    for (Parser::ReferenceContext *one : places)
      result.operands.push_back(reference(*one, {}));
    return result;
  }

  Stmt callStatement(Parser::CallStatementContext &context) {
    SourceRange where = range(&context);
    where.end = range(context.getStop()).begin;
    Stmt result{Stmt::Kind::Call};
    result.values.push_back({.kind = Expr::Kind::Call,
                             .operands = operands(context.expression(), {}),
                             .head = range(context.function),
                             .where = where});
    return result;
  }

  Stmt::Kind declarationKind(const antlr4::Token *token) const {
    const std::string_view keyword = range(token).text();
    return keyword == "const"    ? Stmt::Kind::Const
           : keyword == "matrix" ? Stmt::Kind::Matrix
           : keyword == "reg"    ? Stmt::Kind::Reg
           : keyword == "var"    ? Stmt::Kind::Var
                                 : Stmt::Kind::Let;
  }

  Stmt unpacking(Parser::UnpackingContext &context) {
    Stmt result{declarationKind(context.keyword)};
    for (Parser::NameContext *name : context.name())
      result.names.push_back(range(name));
    result.values.push_back(expression(context.expression()));
    return result;
  }

  /// In a block, or at the top of the file.
  template <class Context> Stmt declaration(Context &context) {
    Stmt result{declarationKind(context.keyword), range(context.name())};
    result.where = range(&context);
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
    return withLoopBody(std::move(result), context, depth);
  }

  Stmt atomicLoop(Parser::AtomicLoopContext &context, unsigned depth) {
    Stmt result{Stmt::Kind::AtomicWhile};
    result.values.push_back(expression(context.expression()));
    return withLoopBody(std::move(result), context, depth);
  }

  template <class Context> Stmt withLoopBody(Stmt loop, Context &context, unsigned depth) {
    for (Parser::InvariantContext *clause : context.invariant())
      loop.invariants.push_back(expression(clause->expression()));
    loop.body = block(*context.block(), depth + 1);
    return loop;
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

  Stmt queueDeclaration(Parser::QueueDeclarationContext &context) {
    Stmt result{Stmt::Kind::Queue, range(context.title)};
    const SourceRange targets = range(context.targets);
    result.places.push_back({.kind = Expr::Kind::Reference, .head = targets, .where = targets});
    for (Parser::QueueOptionContext *option : context.queueOption()) {
      result.names.push_back(range(option->name()));
      result.values.push_back(expression(option->expression()));
    }
    return result;
  }

  Stmt queueAction(Parser::QueueActionContext &context) {
    const std::string_view keyword = range(context.keyword).text();
    Stmt result{keyword == "push"  ? Stmt::Kind::Push
                : keyword == "pop" ? Stmt::Kind::Pop
                                   : Stmt::Kind::Drain,
                range(context.name())};
    result.values = operands(context.expression(), {});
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
    for (; context->inner && context->others.empty(); context = context->inner)
      ++depth.parentheses;
    if (std::max(depth.operators, depth.parentheses) > limits::nestingDepth)
      throw Error(expressionTooDeep(range(context)));
    if (context->literal)
      return number(range(context->literal));
    if (context->inner)
      return {.kind = Expr::Kind::Tuple,
              .operands = operands(context->expression(), depth),
              .where = range(context)};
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
    const bool slice = !context.ends.empty();
    if (slice && context.indices.size() > 1)
      throw Error(range(&context), "a slice takes no other index",
                  "name it first, as in 'let lo = d[0..h];', and then read 'lo[i]'");
    return {.kind = slice ? Expr::Kind::Slice : Expr::Kind::Reference,
            .operands = operands(context.expression(), depth),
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

File buildAst(const SourceFile &source, Parser::FileContext &file) {
  return AstBuilder(source).file(file);
}

} // namespace atomc::syntax
