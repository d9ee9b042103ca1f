#include "frontend/sema/operation_values.h"

#include "ir/operators.h"
#include "ir/straight_line.h"
#include "support/diagnostic.h"
#include "support/wording.h"

#include <llvm/ADT/STLExtras.h>

#include <array>

namespace atomc::sema {

llvm::ArrayRef<std::string_view> OperationValues::functionNames() {
  static constexpr std::array<std::string_view, 14> names{
      "abs", "bit_length", "crt",    "hedged", "leftmost",  "lift", "mod",
      "phi", "point_at",   "points", "prime",  "randomize", "x",    "y"};
  return names;
}

const char *OperationValues::hintOn(bool elements) const {
  return elements
             ? "'mod(a, n)' makes a residue, which has + - * 'sqr' and 'inv'; a point has '*', "
               "'sqr' and 'inv'; both are named by 'reg', and can be given to a schedule"
             : "'lift(a)' makes a scalar of a residue, and 'x(P)' of a point; scalars have "
               "+ - * / % << >> and 'random(n)', and are named by 'let'";
}

bool OperationValues::isBuiltIn(const syntax::Expr &expr, std::string_view name) const {
  return expr.isName(name) && !scope_.lookUp(name);
}

bool OperationValues::isElement(const syntax::Expr &expr) const {
  if (expr.kind == Kind::Reference) {
    const Symbol *symbol = scope_.lookUp(expr.head.text());
    return symbol ? symbol->kind == Symbol::Kind::Variable &&
                        schedule_.valueOf(named_.at(symbol->variable)).isElement()
                  : expr.isName("generator");
  }
  if (expr.kind == Kind::Call && !expr.calls("inv", 1))
    return findCallee(expr) || expr.calls("random", 0) ||
           llvm::is_contained({"mod", "point_at", "randomize", "sqr"}, expr.head.text());
  if (expr.kind == Kind::Operation && ir::isComparison(expr.op))
    return false;
  return expr.kind == Kind::Power ||
         llvm::any_of(expr.operands, [&](const syntax::Expr &each) { return isElement(each); });
}

std::optional<bool> OperationValues::constantCondition(const syntax::Expr &expr) {
  const auto hasCall = [](const auto &self, const syntax::Expr &part) -> bool {
    return part.kind == Kind::Call ||
           llvm::any_of(part.operands, [&](const syntax::Expr &each) { return self(self, each); });
  };
  if (readsScalar(expr) || hasCall(hasCall, expr))
    return std::nullopt;
  return expressions_.constant(expr, "this condition") != 0;
}

ir::VariableId OperationValues::curveNumber(ir::CurveNumber which, SourceRange where) {
  return builder_.add({.op = Op::CurveNumber,
                       .type = ir::Type::Scalar,
                       .where = where,
                       .index = static_cast<unsigned>(which)});
}

ir::VariableId OperationValues::bytesFor(VariableId bits, SourceRange where) {
  const VariableId rounded = builder_.scalar(Op::Add, {bits, literal(7, where)}, where);
  return builder_.scalar(Op::Divide, {rounded, literal(8, where)}, where);
}

/// A specification that drew would say nothing of the values that the code draws.
void OperationValues::requireCode(const syntax::Expr &expr) const {
  const bool isCall = findCallee(expr) != nullptr;
  const bool draws = expr.kind == Kind::Call &&
                     llvm::is_contained({"random", "random_unit", "hedged"}, expr.head.text());
  if (draws && place_ != Place::Body)
    throw Error(expr.where, "only the body of an operation draws random values",
                "name the value there, and end an 'ensures' clause with 'for some NAME'");
  if (isCall && (place_ == Place::Assumption || place_ == Place::Postcondition))
    throw Error(expr.where, "a specification calls no schedule", "write the power as 'a ** n'");
}

ir::VariableId OperationValues::scalar(const syntax::Expr &expr) {
  const SourceRange where = expr.where;
  requireCode(expr);
  if (isBuiltIn(expr, "order") || isBuiltIn(expr, "cofactor"))
    return curveNumber(expr.isName("order") ? ir::CurveNumber::Order : ir::CurveNumber::Cofactor,
                       where);
  if (expr.kind == Kind::Reference && digests_.contains(expr.head.text()))
    throw Error(where, quote(expr.head.text()) + " may have any length, and so is no scalar",
                "take its first bits, as in 'leftmost(digest, bit_length(order))'");
  if (expr.is(Op::Select))
    if (const std::optional<bool> holds = constantCondition(expr.operands[0]))
      return scalar(expr.operands[*holds ? 1 : 2]);
  if (isElement(expr))
    failType(expr, false);
  if (expr.calls("bit_length", 1)) {
    const VariableId value = scalar(expr.operands[0]);
    requireSize(value, expr.operands[0].where, "what 'bit_length' measures");
    return builder_.scalar(Op::Length, {value}, where);
  }
  if (expr.calls("lift", 1))
    return builder_.scalar(Op::Lift, {residue(expr.operands[0])}, where);
  if (expr.calls("points", 1))
    return builder_.scalar(Op::GroupOrder, {point(expr.operands[0])}, where);
  if (expr.calls("x", 1) || expr.calls("y", 1)) {
    const bool isY = expr.head.text() == "y";
    const VariableId of = point(expr.operands[0]);
    if (isY)
      requireOrdinate(of, where, "'y' needs it");
    return builder_.add({.op = Op::Coordinate,
                         .type = ir::Type::Scalar,
                         .operands = {{.op = Op::Load, .type = ir::Type::Element, .variable = of}},
                         .where = where,
                         .index = isY ? 1U : 0U});
  }
  if (expr.calls("prime", 1) || expr.is(Op::Equal) || expr.is(Op::NotEqual) || expr.is(Op::And) ||
      expr.is(Op::Or) || expr.is(Op::Not))
    throw Error(
        where, "expected a scalar, found the condition " + quote(where.text()),
        "it can stand in a clause, a 'check' or a 'fail if', or be a 'bool' result; a choice "
        "is made by '<', '<=', '>' or '>='");
  if (expr.calls("leftmost", 2))
    return leftmost(expr);
  if (expr.kind == Kind::Call && expr.head.text() == "hedged")
    return hedged(expr);
  if (expr.calls("crt", 3) || expr.calls("crt", 4))
    return chineseRemainder(expr);
  return ValueChecker::scalar(expr);
}

ir::VariableId OperationValues::leftmost(const syntax::Expr &call) {
  const syntax::Expr &input = call.operands[0];
  if (!input.isName() || !digests_.contains(input.head.text()))
    throw Error(input.where, "'leftmost' reads an input of any length",
                "declare one as in 'digest: bytes[]', or shift a scalar with '>>'");
  const VariableId bits = scalar(call.operands[1]);
  requireSize(bits, call.operands[1].where, "a number of bits");
  return builder_.add({.op = Op::Leftmost,
                       .type = ir::Type::Scalar,
                       .operands = {{.op = Op::Load, .type = ir::Type::Scalar, .variable = bits}},
                       .where = call.where,
                       .index = digests_.at(input.head.text())});
}

ir::VariableId OperationValues::hedged(const syntax::Expr &call) {
  if (call.operands.size() < 2)
    throw Error(call.where, "'hedged' takes a bound, and the scalars that it mixes into its draw",
                "write it as in 'hedged(order - 1, key, z)'");
  std::vector<VariableId> operands;
  operands.reserve(call.operands.size());
  for (const syntax::Expr &operand : call.operands)
    operands.push_back(scalar(operand));
  return builder_.scalar(Op::Hedged, operands, call.where);
}

/// Garner's formula, b + q * ((a - b) * u mod p). It has no meaning of its own for a proof to
/// trust.
ir::VariableId OperationValues::chineseRemainder(const syntax::Expr &call) {
  const SourceRange where = call.where;
  const VariableId a = residue(call.operands[0]);
  const VariableId b = residue(call.operands[1]);
  const VariableId inverse = scalar(call.operands[2]);
  const VariableId p = ir::modulusOf(schedule_, a).value();
  const VariableId q =
      call.operands.size() == 4 ? scalar(call.operands[3]) : ir::modulusOf(schedule_, b).value();
  const VariableId low = builder_.scalar(Op::Lift, {b}, where);
  const VariableId difference =
      builder_.element(Op::Subtract, {a, builder_.element(Op::Residue, {low, p}, where)}, where);
  const VariableId high = builder_.element(
      Op::Multiply, {difference, builder_.element(Op::Residue, {inverse, p}, where)}, where);
  const VariableId multiple =
      builder_.scalar(Op::Multiply, {q, builder_.scalar(Op::Lift, {high}, where)}, where);
  return builder_.scalar(Op::Add, {low, multiple}, where);
}

ir::VariableId OperationValues::point(const syntax::Expr &expr) {
  const VariableId value = element(expr);
  if (ir::modulusOf(schedule_, value))
    throw Error(expr.where, "expected a point, found a residue", "'lift' gives a residue's value");
  return value;
}

ir::VariableId OperationValues::residue(const syntax::Expr &expr) {
  const VariableId value = element(expr);
  if (!ir::modulusOf(schedule_, value))
    throw Error(expr.where, "expected a residue, found a point", "'x' gives a point's coordinate");
  return value;
}

void OperationValues::requireOrdinate(VariableId point, SourceRange where,
                                      const std::string &purpose) const {
  if (!ir::modulusOf(schedule_, point) && !ir::hasOrdinate(schedule_, point))
    throw Error(where, "the y of this point is not known, and " + purpose,
                "it comes from 'point_at', or from a schedule that returns x alone; choose the "
                "schedules with -D");
}

void OperationValues::requireAlike(VariableId left, VariableId right, SourceRange where) const {
  const auto describe = [&](VariableId id) {
    const std::optional<VariableId> modulus = ir::modulusOf(schedule_, id);
    if (!modulus)
      return std::string("a point");
    // The order may first be read for an encoding.
    const ir::Expr &node = schedule_.valueOf(*modulus);
    return "a residue modulo " + quote(ir::isCurveOrder(node) ? "order" : node.where.text());
  };
  if (ir::modulusOf(schedule_, left) != ir::modulusOf(schedule_, right))
    throw Error(where, "this joins " + describe(left) + " and " + describe(right),
                "give a modulus one name, and move a residue to another with 'mod(lift(a), n)'");
}

ir::VariableId OperationValues::elementLike(VariableId other, const syntax::Expr &expr) {
  if (const std::optional<VariableId> modulus = ir::modulusOf(schedule_, other);
      modulus && constantCondition(expr))
    return builder_.element(Op::Residue, {scalar(expr), *modulus}, expr.where);
  const VariableId value = element(expr);
  requireAlike(other, value, expr.where);
  return value;
}

std::pair<ir::VariableId, ir::VariableId> OperationValues::operandsOf(const syntax::Expr &expr) {
  if (constantCondition(expr.operands[0])) {
    const VariableId right = element(expr.operands[1]);
    return {elementLike(right, expr.operands[0]), right};
  }
  const VariableId left = element(expr.operands[0]);
  return {left, elementLike(left, expr.operands[1])};
}

ir::VariableId OperationValues::arithmetic(const syntax::Expr &expr) {
  if (expr.op == Op::Negate)
    return builder_.element(Op::Negate, {residue(expr.operands[0])}, expr.where);
  const auto [left, right] = operandsOf(expr);
  if (expr.op != Op::Multiply && !ir::modulusOf(schedule_, left))
    throw Error(expr.head, "points are written as a group's elements, with no '+' or '-'",
                "'P * Q' is their sum, and 'inv(P)' a negative");
  for (const VariableId side : {left, right})
    requireOrdinate(side, expr.where, "a sum needs it");
  return builder_.element(expr.op, {left, right}, expr.where);
}

ir::VariableId OperationValues::element(const syntax::Expr &expr) {
  const SourceRange where = expr.where;
  requireCode(expr);
  if (expr.is(1))
    return builder_.constant(1, where, ir::Type::Element);
  if (isBuiltIn(expr, "generator"))
    return builder_.element(Op::Generator, {}, where);
  if (expr.kind == Kind::Reference && !isBuiltIn(expr, "order") && !isBuiltIn(expr, "cofactor"))
    return reference(expr, true);
  if (expr.is(Op::Select)) {
    if (const std::optional<bool> holds = constantCondition(expr.operands[0]))
      return element(expr.operands[*holds ? 1 : 2]);
    const VariableId chosen = choice(expr, true);
    requireAlike(schedule_.valueOf(chosen).input(1), schedule_.valueOf(chosen).input(2), where);
    return chosen;
  }
  if (expr.kind == Kind::Power) {
    if (place_ == Place::Header || place_ == Place::Body)
      throw Error(expr.head, "'**' stands only in 'computes', 'ensures' and 'assumes'",
                  "name a schedule with 'uses inner = NAME', and call 'inner(BASE, EXPONENT)'");
    return builder_.element(Op::Power, {element(expr.operands[0]), scalar(expr.operands[1])},
                            where);
  }
  if (isElement(expr) &&
      (expr.is(Op::Add) || expr.is(Op::Subtract) || expr.is(Op::Multiply) || expr.is(Op::Negate)))
    return arithmetic(expr);
  if (expr.calls("mod", 2))
    return builder_.element(Op::Residue, {scalar(expr.operands[0]), scalar(expr.operands[1])},
                            where);
  if (expr.calls("point_at", 1))
    return builder_.element(Op::PointAt, {scalar(expr.operands[0])}, where);
  if (expr.calls("randomize", 1))
    return builder_.element(Op::Randomize, {point(expr.operands[0])}, where);
  if (expr.calls("random", 0))
    return builder_.element(Op::Random, {}, where);
  if (expr.calls("sqr", 1) || expr.calls("inv", 1)) {
    const VariableId operand = element(expr.operands[0]);
    requireOrdinate(operand, where, quote(expr.head.text()) + " needs it");
    return builder_.element(expr.head.text() == "sqr" ? Op::Square : Op::Invert, {operand}, where);
  }
  const ir::Callee *callee = findCallee(expr);
  if (!callee)
    failType(expr, true);
  return place_ == Place::Restatement ? powersOf(expr, callee->schedule) : call(expr, *callee);
}

ir::VariableId OperationValues::powersOf(const syntax::Expr &call, const ir::Schedule &callee) {
  const std::vector<VariableId> pairs = pairsOf(call, callee, callee.parameters.size());
  const auto powerAt = [&](unsigned at) {
    return builder_.element(Op::Power, {pairs[at], pairs[at + 1]}, call.where);
  };
  VariableId product = powerAt(0);
  for (unsigned at = 2; at < pairs.size(); at += 2)
    product = builder_.element(Op::Multiply, {product, powerAt(at)}, call.where);
  return product;
}

ir::VariableId OperationValues::call(const syntax::Expr &expr, const ir::Callee &callee) {
  const ir::Schedule &called = callee.schedule;
  if (ir::callsPhi(called) || llvm::any_of(called.callees, std::mem_fn(&ir::Callee::isProcedure)))
    throw Error(expr.where,
                "an operation cannot call " + quote(called.name) + ", since it assumes what " +
                    (ir::callsPhi(called) ? "'phi'" : "a procedure") + " computes",
                "choose another schedule with -D");
  const unsigned paired = ir::baseOfPair(called.pairs());
  std::vector<VariableId> arguments = pairsOf(expr, called, called.parameters.size() - paired);
  for (unsigned at = paired; at < called.parameters.size(); ++at) {
    const ir::Parameter &further = called.parameters[at];
    if (at < expr.operands.size())
      arguments.push_back(further.isElement() ? element(expr.operands[at])
                                              : scalar(expr.operands[at]));
    else if (further.name == "order" && !further.isElement() &&
             !ir::modulusOf(schedule_, arguments[0]))
      arguments.push_back(builder_.scalar(Op::GroupOrder, {arguments[0]}, expr.where));
    else
      throw Error(expr.where, quote(called.name) + " also takes " + quote(further.name),
                  "pass its further parameters after the exponent, or choose another schedule");
  }
  for (const VariableId argument : arguments)
    if (schedule_.valueOf(argument).isElement())
      requireAlike(arguments[0], argument, expr.where);
  const VariableId first = schedule_.body.size();
  const VariableId result = builder_.call(callee, arguments, expr.where);
  checkCalls(first);
  return result;
}

/// The nodes from `first` on are a call, or a wrapper that was inlined.
void OperationValues::checkCalls(VariableId first) const {
  for (VariableId id = first; id < schedule_.body.size(); ++id) {
    const ir::Expr &node = schedule_.valueOf(id);
    if (!node.isElement())
      continue;
    const ir::Schedule *callee = node.op == Op::Call ? &ir::calleeOf(schedule_, id) : nullptr;
    const bool onPoints = !ir::modulusOf(schedule_, id);
    if (callee && (onPoints ? !callee->points && callee->algebra == ir::Algebra::Ring
                            : callee->points.has_value()))
      throw Error(node.where,
                  quote(callee->name) + (onPoints ? " is a 'ring' schedule, and is given a point"
                                                  : " takes a point, and is given a residue"),
                  "choose a 'group' schedule with -D, such as fixed_window");
    const curves::PointFormat format = callee ? ir::pointFormatOf(*callee) : curves::PointFormat();
    for (const ir::Expr &operand : node.operands) {
      if (!operand.isElement())
        continue;
      if (format.baseHasY)
        requireOrdinate(operand.variable, node.where,
                        (callee ? quote(callee->name) : "this wrapper") + " needs it");
      if (onPoints && !format.takesTwist && ir::mayBeOnTwist(schedule_, operand.variable))
        throw Error(node.where, quote(callee->name) + " does not take the points of the twist",
                    "choose a schedule on a Montgomery curve that reads neither y nor B");
    }
  }
}

ir::VariableId OperationValues::equals(VariableId value, const syntax::Expr &other,
                                       SourceRange where) {
  if (!schedule_.valueOf(value).isElement())
    return builder_.scalar(Op::Equal, {value, scalar(other)}, where);
  return builder_.scalar(Op::Equal, {value, elementLike(value, other)}, where);
}

ir::VariableId OperationValues::condition(const syntax::Expr &expr) {
  const SourceRange where = expr.where;
  const auto negated = [&](VariableId holds) { return builder_.scalar(Op::Not, {holds}, where); };
  if (const std::optional<bool> holds = constantCondition(expr))
    return literal(*holds ? 1 : 0, where);
  if (expr.is(Op::Not))
    return negated(condition(expr.operands[0]));
  if (expr.is(Op::And) || expr.is(Op::Or))
    return builder_.scalar(expr.op, {condition(expr.operands[0]), condition(expr.operands[1])},
                           where);
  if (expr.calls("prime", 1)) {
    if (place_ != Place::Assumption)
      throw Error(where, "the generated code cannot test that a number is prime",
                  "write it in an 'assumes' clause");
    return builder_.scalar(Op::IsPrime, {scalar(expr.operands[0])}, where);
  }
  if (expr.is(Op::Equal) || expr.is(Op::NotEqual)) {
    VariableId same = 0;
    if (isElement(expr.operands[0]) || isElement(expr.operands[1])) {
      const auto [left, right] = operandsOf(expr);
      same = builder_.scalar(Op::Equal, {left, right}, where);
    } else {
      same = equals(scalar(expr.operands[0]), expr.operands[1], where);
    }
    return expr.op == Op::Equal ? same : negated(same);
  }
  if (expr.kind == Kind::Operation && ir::isComparison(expr.op)) {
    std::vector sides{scalar(expr.operands[0]), scalar(expr.operands[1])};
    if (expr.op == Op::Greater || expr.op == Op::LessEqual)
      std::swap(sides[0], sides[1]);
    const VariableId less = builder_.scalar(Op::Less, sides, where);
    return expr.op == Op::Less || expr.op == Op::Greater ? less : negated(less);
  }
  if (expr.isName() && !isElement(expr))
    if (const VariableId named = scalar(expr); ir::isCondition(schedule_.valueOf(named)))
      return named;
  throw Error(where, "expected a condition, found " + quote(where.text()),
              "compare scalars or elements, and join the comparisons with 'and', 'or' and 'not'");
}

} // namespace atomc::sema
