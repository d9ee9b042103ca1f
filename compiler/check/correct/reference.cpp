#include "check/correct/reference.h"

#include "algebra/integers.h"
#include "ir/integer_ops.h"
#include "ir/walk.h"
#include "support/deadline.h"

#include <llvm/ADT/STLExtras.h>

#include <limits>

namespace atomc::audit::exact {
namespace {

constexpr std::uint64_t mostStatements = 4'000'000;

/// The leaf for an integer that is not defined or too large. Every operation on it gives it again.
constexpr Diagrams::Integer undefined = std::numeric_limits<Diagrams::Integer>::min();

Diagrams::Integer applyOperator(ir::Op op, Diagrams::Integer a, Diagrams::Integer b) {
  if (a == undefined || b == undefined || (ir::canFault(op) && ir::faultOf(op, a, b)))
    return undefined;
  const algebra::Wide result = ir::applyBinary<algebra::Wide>(op, a, b);
  const auto narrow = static_cast<Diagrams::Integer>(result);
  return narrow == result ? narrow : undefined;
}

[[noreturn]] void uncovered(const std::string &what) {
  throw GaveUp("the proof does not cover " + what);
}

} // namespace

Reference::Reference(const ir::Schedule &schedule, unsigned k, Diagrams &diagrams,
                     Meanings &meanings, std::function<Node(unsigned)> exponentBit)
    : variables(schedule.variables.size() + 2), schedule_(schedule), k_(k), diagrams_(diagrams),
      meanings_(meanings), exponentBit_(std::move(exponentBit)), statementsLeft_(mostStatements) {
  variables[checkFailed()] = variables[gaveUp()] = {Diagrams::no};
  if (!schedule.queues.empty())
    uncovered("queues");
  ir::forEachExpr(schedule.body, [](const ir::Expr &expr) {
    if (expr.op == ir::Op::Random || expr.op == ir::Op::MaskedMultiply ||
        expr.op == ir::Op::MaskedSquare)
      uncovered("random values and masked products");
  });
}

Node Reference::meetsRequirements() {
  Node met = Diagrams::yes;
  for (const ir::Expr &requirement : schedule_.requirements)
    met = diagrams_.both(met, holds(requirement));
  return met;
}

std::vector<Node> Reference::runAll(Hooks hooks) {
  hooks_ = std::move(hooks);
  run(schedule_.body);
  return result_;
}

std::set<unsigned> Reference::changedBy(const ir::Block &block) const {
  std::set<unsigned> changed{checkFailed(), gaveUp()};
  ir::forEachStmt(block, [&](const ir::Stmt &stmt) {
    for (const ir::Expr &place : stmt.places)
      changed.insert(place.variable);
  });
  ir::forEachStmt(block, [&](const ir::Stmt &stmt) {
    if (stmt.kind == ir::Stmt::Kind::Declare || stmt.kind == ir::Stmt::Kind::For)
      changed.erase(stmt.variable);
  });
  return changed;
}

// Expressions

Node Reference::apply(ir::Op op, Node a, Node b) {
  const unsigned key = keys_.try_emplace(op, diagrams_.newKey()).first->second;
  return diagrams_.combine(key, a, b, [&](auto x, auto y) { return applyOperator(op, x, y); });
}

Diagrams::Integer Reference::onlyValue(Node value) {
  const std::set<Diagrams::Integer> values = diagrams_.valuesOf(value, meanings_.care);
  if (values.size() != 1 || *values.begin() == undefined)
    uncovered("a branch or a loop bound that depends on the exponent");
  return *values.begin();
}

Node Reference::holds(const ir::Expr &condition) {
  const Node truth = apply(ir::Op::NotEqual, integerOf(condition), Diagrams::no);
  const Node isUndefined = diagrams_.equal(truth, diagrams_.leaf(undefined));
  if (diagrams_.both(meanings_.care, isUndefined) != Diagrams::no)
    throw GaveUp("a condition of the schedule may not be defined");
  return diagrams_.equal(truth, Diagrams::yes);
}

/// The number of the cell that a Load names, or `undefined`.
Node Reference::offsetOf(const ir::Expr &load) {
  Node offset = Diagrams::no;
  for (const auto &[index, size] :
       llvm::zip(load.operands, schedule_.variables[load.variable].dimensions)) {
    const Diagrams::Integer length = size;
    const Node inRange = diagrams_.map(integerOf(index), [&](Diagrams::Integer value) {
      return value >= 0 && value < length ? value : undefined;
    });
    offset = apply(ir::Op::Add, apply(ir::Op::Multiply, offset, diagrams_.leaf(length)), inRange);
  }
  return offset;
}

Node Reference::valueOf(const ir::Expr &expr) {
  if (expr.op == ir::Op::Select) {
    const Node condition = holds(expr.operands[0]);
    const Node chosen = valueOf(expr.operands[1]);
    return diagrams_.select(condition, chosen, valueOf(expr.operands[2]));
  }
  if (expr.op != ir::Op::Load)
    return expr.isElement() ? elementOf(expr) : integerOf(expr);
  const Node outside = expr.isElement() ? meanings_.garbage() : diagrams_.leaf(undefined);
  return diagrams_.pick(offsetOf(expr), [&](Diagrams::Integer offset) {
    return offset == undefined ? outside : variables[expr.variable].at(offset);
  });
}

Node Reference::integerOf(const ir::Expr &expr) {
  const auto operand = [&](unsigned index) { return valueOf(expr.operands[index]); };
  switch (expr.op) {
  case ir::Op::Load:
  case ir::Op::Select:
    return valueOf(expr);
  case ir::Op::Constant:
    return diagrams_.leaf(expr.value.fits_slong_p() ? expr.value.get_si() : undefined);
  case ir::Op::Length:
    return diagrams_.leaf(k_);
  case ir::Op::Bit:
    return diagrams_.compose(operand(0), [&](Diagrams::Integer index) {
      return index == undefined         ? diagrams_.leaf(undefined)
             : index >= 0 && index < k_ ? exponentBit_(index)
                                        : Diagrams::no;
    });
  case ir::Op::Negate:
    return apply(ir::Op::Subtract, Diagrams::no, operand(0));
  case ir::Op::Not:
    return apply(ir::Op::Equal, operand(0), Diagrams::no);
  default:
    if (expr.operands.size() != 2 || expr.op == ir::Op::Slice)
      uncovered("this kind of integer");
    const Node left = operand(0);
    return apply(expr.op, left, operand(1));
  }
}

Node Reference::elementOf(const ir::Expr &expr) {
  std::vector<Node> operands;
  operands.reserve(expr.operands.size());
  for (const ir::Expr &operand : expr.operands)
    operands.push_back(valueOf(operand));
  switch (expr.op) {
  case ir::Op::Constant:
    return meanings_.integer(expr.value);
  case ir::Op::Base:
    return hooks_.base(static_cast<ir::CurveValue>(expr.value.get_ui()));
  case ir::Op::Add:
    return meanings_.apply("plus", operands[0], operands[1]);
  case ir::Op::Subtract:
    return meanings_.apply("minus", operands[0], operands[1]);
  case ir::Op::Negate:
    return meanings_.apply("minus", meanings_.integer(0), operands[0]);
  case ir::Op::Multiply:
  case ir::Op::Square:
    return meanings_.apply("times", operands.front(), operands.back());
  case ir::Op::Invert:
    return meanings_.apply("reciprocal", operands[0]);
  case ir::Op::Halve:
    for (unsigned long left = expr.value.get_ui(); left > 0; --left)
      operands[0] = meanings_.apply("halved", operands[0]);
    return operands[0];
  default:
    uncovered("this operation on elements");
  }
}

std::vector<Node> Reference::resultOf(const ir::Expr &expr) {
  std::vector<Node> values;
  if (expr.op == ir::Op::IfZero) {
    const Node tested = valueOf(expr.operands[0]);
    if (!meanings_.isElement(tested))
      throw GaveUp("the schedule may test a register that is not set");
    const Node isZero = meanings_.test("same", tested, meanings_.integer(0));
    values = resultOf(expr.operands[1]);
    for (const auto &[value, other] : llvm::zip(values, resultOf(expr.operands[2])))
      value = diagrams_.select(isZero, value, other);
    return values;
  }
  if (expr.op != ir::Op::Point)
    return {valueOf(expr)};
  if (system.value_or(expr.value.get_ui()) != expr.value)
    uncovered("a result in two systems of coordinates");
  system = expr.value.get_ui();
  for (const ir::Expr &part : expr.operands)
    values.push_back(valueOf(part));
  return values;
}

// Statements

void Reference::assign(const ir::Stmt &stmt) {
  std::vector<std::pair<Node, Node>> stores;
  for (const auto &[place, value] : llvm::zip(stmt.places, stmt.values)) {
    const Node offset = offsetOf(place);
    stores.emplace_back(offset, valueOf(value));
  }
  for (const auto &[place, store] : llvm::zip(stmt.places, stores))
    for (const Diagrams::Integer offset : diagrams_.valuesOf(store.first, meanings_.care)) {
      if (offset == undefined)
        throw GaveUp("an index of the schedule may be out of range");
      Node &cell = variables[place.variable].at(offset);
      cell = diagrams_.select(diagrams_.equal(store.first, diagrams_.leaf(offset)), store.second,
                              cell);
    }
}

void Reference::repeat(const ir::Stmt &stmt) {
  const Diagrams::Integer from = onlyValue(integerOf(stmt.values[0]));
  const Diagrams::Integer to = onlyValue(integerOf(stmt.values[1]));
  for (Diagrams::Integer counter = from; counter < to; ++counter) {
    variables[stmt.variable] = {diagrams_.leaf(stmt.reverse ? to - 1 - (counter - from) : counter)};
    run(stmt.body);
  }
}

void Reference::execute(const ir::Stmt &stmt) {
  const auto raise = [&](unsigned flag, Node condition) {
    variables[flag][0] = diagrams_.either(variables[flag][0], condition);
  };
  switch (stmt.kind) {
  case ir::Stmt::Kind::Declare: {
    const ir::Variable &variable = schedule_.variables[stmt.variable];
    std::vector<Node> cells;
    cells.reserve(variable.entries.size() + stmt.values.size());
    for (const mpz_class &entry : variable.entries)
      cells.push_back(integerOf({.value = entry}));
    for (const ir::Expr &value : stmt.values)
      cells.push_back(valueOf(value));
    if (cells.empty())
      cells = hooks_.unset(stmt.variable);
    cells.resize(variable.size(), meanings_.garbage());
    variables[stmt.variable] = std::move(cells);
    return;
  }
  case ir::Stmt::Kind::Assign:
    return assign(stmt);
  case ir::Stmt::Kind::For:
    return repeat(stmt);
  case ir::Stmt::Kind::AtomicWhile:
    return hooks_.atomicLoop(stmt);
  case ir::Stmt::Kind::If:
    return run(onlyValue(holds(stmt.values[0])) != 0 ? stmt.body : stmt.otherwise);
  case ir::Stmt::Kind::Check: {
    const Node left = valueOf(stmt.values[0]);
    const Node right = valueOf(stmt.values[1]);
    if (!meanings_.isElement(left) || !meanings_.isElement(right))
      throw GaveUp("the schedule may check a register that is not set");
    return raise(checkFailed(), diagrams_.negated(meanings_.test("same", left, right)));
  }
  case ir::Stmt::Kind::FailIf:
    return raise(gaveUp(), holds(stmt.values[0]));
  case ir::Stmt::Kind::Return:
    result_ = resultOf(stmt.values[0]);
    return;
  case ir::Stmt::Kind::View:
    return;
  default:
    uncovered("this kind of statement");
  }
}

void Reference::run(const ir::Block &block) {
  if (statementsLeft_ <= block.size())
    throw GaveUp("the schedule takes too many steps");
  statementsLeft_ -= block.size() + 1;
  for (const ir::Stmt &stmt : block)
    execute(stmt);
}

} // namespace atomc::audit::exact
