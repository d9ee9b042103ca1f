#include "check/correct/driver/reference.h"

#include "algebra/integers.h"
#include "ir/digits.h"
#include "ir/integer_ops.h"
#include "ir/masks.h"
#include "ir/randomness.h"
#include "ir/requirements.h"
#include "ir/walk.h"
#include "lower/queue.h"
#include "support/deadline.h"

#include <llvm/ADT/STLExtras.h>

#include <limits>

namespace atomc::audit::exact {
namespace {

constexpr std::uint64_t mostStatements = 4'000'000;
/// A diagram has a leaf for each value.
constexpr unsigned widestDraw = 16;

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

Reference::Reference(const ir::Schedule &schedule, Build build, Diagrams &diagrams,
                     Meanings &meanings, std::function<Node(unsigned)> exponentBit)
    : variables(schedule.variables.size() + flagCount + partCount * schedule.queues.size()),
      schedule_(schedule), build_(std::move(build)), diagrams_(diagrams), meanings_(meanings),
      exponentBit_(std::move(exponentBit)), statementsLeft_(mostStatements) {
  std::fill_n(variables.begin() + variableOf(CheckFailed), flagCount, std::vector{Diagrams::no});
  ir::forEachStmt(schedule.body, [](const ir::Stmt &stmt) {
    if (stmt.kind == ir::Stmt::Kind::AtomicWhile && ir::drawsRandom(stmt.values[0]))
      uncovered("a draw in the test of a loop");
  });
}

void Reference::raise(Flag which, Node condition) {
  variables[variableOf(which)][0] = diagrams_.either(flag(which), condition);
}

bool Reference::isElement(unsigned variable) const {
  return variable < variableOf(flagCount)
             ? variable < schedule_.variables.size() &&
                   schedule_.variables[variable].type() == ir::Type::Element
             : (variable - variableOf(flagCount)) % partCount == Factors;
}

bool Reference::holdsCounters(unsigned variable) const {
  return variable >= variableOf(flagCount) &&
         (variable - variableOf(flagCount)) % partCount == Counters;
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
  using Kind = ir::Stmt::Kind;
  std::set<unsigned> changed;
  for (const Flag which : {FailFired, BadRandom, Overflowed})
    changed.insert(variableOf(which));
  ir::forEachStmt(block, [&](const ir::Stmt &stmt) {
    if (stmt.kind == Kind::Check)
      changed.insert(variableOf(CheckFailed));
    if (stmt.kind == Kind::Push || stmt.kind == Kind::Pop || stmt.kind == Kind::Drain)
      changed.insert({schedule_.queues[stmt.queue].targets, variableOf(stmt.queue, Factors),
                      variableOf(stmt.queue, Targets), variableOf(stmt.queue, Counters)});
    for (const ir::Expr &place : stmt.places)
      changed.insert(place.variable);
  });
  ir::forEachStmt(block, [&](const ir::Stmt &stmt) {
    if (stmt.kind == Kind::Declare || stmt.kind == Kind::For)
      changed.erase(stmt.variable);
    if (stmt.kind == Kind::Queue)
      for (const QueuePart part : {Factors, Targets, Counters})
        changed.erase(variableOf(stmt.queue, part));
  });
  return changed;
}

// Expressions

Node Reference::apply(ir::Op op, Node a, Node b) {
  const unsigned key = keys_.try_emplace(op, diagrams_.newKey()).first->second;
  return diagrams_.combine(key, a, b, [&](auto x, auto y) { return applyOperator(op, x, y); });
}

Diagrams::Integer Reference::onlyValue(Node value) {
  const Diagrams::Integer only = diagrams_.onlyValue(
      value, meanings_.path,
      "the proof does not cover a branch or a loop bound that depends on the exponent");
  if (only == undefined)
    throw GaveUp("a loop bound of the schedule may not be defined");
  return only;
}

Node Reference::holds(const ir::Expr &condition) {
  const Node truth = apply(ir::Op::NotEqual, integerOf(condition), Diagrams::no);
  const Node isUndefined = diagrams_.equal(truth, diagrams_.leaf(undefined));
  if (diagrams_.both(meanings_.path, isUndefined) != Diagrams::no)
    throw GaveUp("a condition of the schedule may not be defined");
  return diagrams_.equal(truth, Diagrams::yes);
}

/// The number of the cell that a Load names, or `undefined`.
Node Reference::offsetOf(const ir::Expr &load) {
  Node offset = Diagrams::no;
  for (const auto &[index, size] :
       llvm::zip(load.operands, schedule_.variables[load.variable].dimensions)) {
    const Diagrams::Integer length =
        load.operands.size() == 1 ? variables[load.variable].size() : size;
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
    const Node value = diagrams_.select(condition, chosen, valueOf(expr.operands[2]));
    return build_.scaling && build_.scaling->selections.contains(&expr)
               ? meanings_.apply("times", scale_, value)
               : value;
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
  if (ir::comparesSlice(expr)) {
    const ir::SliceTest test(expr, build_.k);
    Node outcome = diagrams_.leaf(test.ifSame);
    for (unsigned offset = 0; offset < test.count; ++offset) {
      const Node bit =
          exponentBit_(ir::joinedIndex(expr.operands[0], test.from + offset, build_.k));
      const bool wanted = test.bitOfBound(offset);
      const Node otherwise = diagrams_.leaf(test.ifDiffers(!wanted));
      outcome = diagrams_.select(bit, wanted ? outcome : otherwise, wanted ? otherwise : outcome);
    }
    return outcome;
  }
  switch (expr.op) {
  case ir::Op::Load:
  case ir::Op::Select:
    return valueOf(expr);
  case ir::Op::Constant:
    return diagrams_.leaf(expr.value.fits_slong_p() ? expr.value.get_si() : undefined);
  case ir::Op::Length:
    return diagrams_.leaf(build_.k);
  case ir::Op::Random:
    return drawn_.at(&expr);
  case ir::Op::Bit:
    return diagrams_.compose(operand(0), [&](Diagrams::Integer index) {
      return index == undefined               ? diagrams_.leaf(undefined)
             : index >= 0 && index < build_.k ? exponentBit_(ir::joinedIndex(expr, index, build_.k))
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

/// As ir/randomness.h has it, so the value is below the bound.
Node Reference::drawInteger(const ir::Expr &draw) {
  const auto numberIn = [&](const auto &bitOf, unsigned first, unsigned count) {
    Node number = Diagrams::no;
    for (unsigned index = 0; index < count; ++index)
      number = apply(ir::Op::Add, number,
                     apply(ir::Op::ShiftLeft, bitOf(first + index), diagrams_.leaf(index)));
    return number;
  };
  if (const std::optional<unsigned> bits = ir::exactDrawBits(draw)) {
    if (*bits > widestDraw)
      uncovered("a draw from so many values");
    return *bits == 0 ? Diagrams::no : numberIn(hooks_.randomBits((*bits + 7) / 8), 0, *bits);
  }
  const Node bound = integerOf(draw.operands[0]);
  const auto bitOf = hooks_.randomBits(ir::scaledDrawBytes);
  Node carry = Diagrams::no;
  for (unsigned byte = 0; byte < ir::scaledDrawBytes; ++byte) {
    const Node product = apply(ir::Op::Multiply, numberIn(bitOf, 8 * byte, 8), bound);
    carry = apply(ir::Op::ShiftRight, apply(ir::Op::Add, product, carry), diagrams_.leaf(8));
  }
  return carry;
}

/// The schedule is proved for any two units as masks, so long as all products have the same.
Node Reference::maskedProduct(const ir::Expr &expr, const std::vector<Node> &operands) {
  const Node s = operands.end()[-2];
  const Node t = operands.back();
  Node value = meanings_.apply("times", operands[0], operands[expr.op == ir::Op::MaskedMultiply]);
  if (!build_.masksByChoices)
    return meanings_.withMask(value, s, t);
  for (unsigned shift = 1; shift < ir::maskShifts; shift *= 2) {
    Node doubled = value;
    for (unsigned done = 0; done < shift; ++done)
      doubled = meanings_.apply("plus", doubled, doubled);
    value = diagrams_.select(apply(ir::Op::BitAnd, s, diagrams_.leaf(shift)), doubled, value);
  }
  return diagrams_.select(t, meanings_.apply("halved", value), value);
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
    return hooks_.base(expr);
  case ir::Op::Random:
    return hooks_.randomElement();
  case ir::Op::MaskedMultiply:
  case ir::Op::MaskedSquare:
    return maskedProduct(expr, operands);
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
    for (const Diagrams::Integer offset : diagrams_.valuesOf(store.first, meanings_.path)) {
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
  const bool isMarked = lower::marksRounds(stmt);
  for (Diagrams::Integer counter = from; counter < to; ++counter) {
    if (isMarked)
      hooks_.mark(true);
    variables[stmt.variable] = {diagrams_.leaf(stmt.reverse ? to - 1 - (counter - from) : counter)};
    run(stmt.body);
  }
}

void Reference::useQueue(const ir::Stmt &stmt) {
  const ir::Queue &queue = schedule_.queues[stmt.queue];
  const QueueLayout &layout = build_.queues.at(stmt.queue);
  QueueModel model(queue, layout,
                   {variables[variableOf(stmt.queue, Factors)],
                    variables[variableOf(stmt.queue, Targets)],
                    variables[variableOf(stmt.queue, Counters)], variables[queue.targets]},
                   diagrams_, meanings_, std::bind_front(&Reference::apply, this));
  if (stmt.kind == ir::Stmt::Kind::Queue) {
    model.clear(hooks_.base({.op = ir::Op::Base}));
  } else if (stmt.kind == ir::Stmt::Kind::Push) {
    const Node target = offsetOf(stmt.values[0].operands[0]);
    const Node factor = valueOf(stmt.values[0].operands[1]);
    raise(Overflowed, model.push(holds(stmt.values[1]), target, factor));
  } else if (stmt.kind == ir::Stmt::Kind::Pop) {
    if (model.pop())
      hooks_.mark(false);
  } else {
    model.gather();
    unsigned round = 0;
    hooks_.mark(false);
    if (!queue.padded)
      return hooks_.drain([&] { return model.hasEntries(); }, [&] { model.consumeNext(round++); });
    for (; round < layout.size; ++round) {
      model.consumeNext(round);
      hooks_.mark(false);
    }
  }
}

/// A power of a unit is a unit.
void Reference::drawScalesFor(const ir::Stmt &stmt) {
  const ir::Scaling &scaling = build_.scaling.value();
  if (const auto loop = scaling.carried.find(&stmt); loop != scaling.carried.end()) {
    Node factor = meanings_.apply("times", hooks_.scale(), meanings_.integer(1));
    for (unsigned left = ir::squaringsOfLongFactor(build_.fieldBits); left > 0; --left)
      factor = meanings_.apply("times", factor, factor);
    for (const ir::VariableId variable : loop->second)
      for (Node &cell : variables[variable])
        cell = meanings_.apply("times", factor, cell);
  }
  if (scaling.draws.contains(&stmt))
    scale_ = hooks_.scale();
}

void Reference::execute(const ir::Stmt &stmt) {
  // The code draws a statement's integers before it evaluates anything.
  const auto draw = [&](const ir::Expr &expr) {
    if (expr.op == ir::Op::Random && !expr.isElement())
      drawn_[&expr] = drawInteger(expr);
  };
  for (std::size_t lane = 0; lane < stmt.values.size(); ++lane) {
    if (lane < stmt.places.size())
      ir::forEachExpr(stmt.places[lane], draw);
    ir::forEachExpr(stmt.values[lane], draw);
  }
  if (build_.scaling)
    drawScalesFor(stmt);
  switch (stmt.kind) {
  case ir::Stmt::Kind::Declare: {
    const ir::Variable &variable = schedule_.variables[stmt.variable];
    std::vector<Node> cells;
    cells.reserve(variable.entries.size() + stmt.values.size());
    for (const mpz_class &entry : variable.entries)
      cells.push_back(integerOf({.value = entry}));
    for (const ir::Expr &value : stmt.values)
      cells.push_back(valueOf(value));
    if (ir::sizeIn(schedule_, stmt)) {
      variables[stmt.variable].assign(std::max<Diagrams::Integer>(onlyValue(cells[1]), 0),
                                      cells[0]);
      return;
    }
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
    return raise(CheckFailed, diagrams_.negated(meanings_.test("same", left, right)));
  }
  case ir::Stmt::Kind::FailIf:
    return raise(FailFired, holds(stmt.values[0]));
  case ir::Stmt::Kind::Return:
    result_ = resultOf(stmt.values[0]);
    return;
  case ir::Stmt::Kind::View:
    return;
  case ir::Stmt::Kind::Queue:
  case ir::Stmt::Kind::Push:
  case ir::Stmt::Kind::Pop:
  case ir::Stmt::Kind::Drain:
    return useQueue(stmt);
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
