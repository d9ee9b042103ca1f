#include "ir/queues.h"
#include "frontend/sema/body.h"
#include "support/diagnostic.h"
#include "support/limits.h"
#include "support/wording.h"

#include <algorithm>

namespace atomc::sema {
namespace {

constexpr unsigned maxRateDenominator = 65536;

/// A constant in which `/` is exact.
mpq_class fractionOf(const syntax::Expr &expr, ExpressionChecker &expressions) {
  const char *role = "an option of a queue";
  const auto operand = [&](unsigned at) { return fractionOf(expr.operands[at], expressions); };
  switch (expr.kind == syntax::Expr::Kind::Operation ? expr.op : ir::Op::Constant) {
  case ir::Op::Select:
    return operand(expressions.constant(expr.operands[0], role) != 0 ? 1 : 2);
  case ir::Op::Add:
    return operand(0) + operand(1);
  case ir::Op::Subtract:
    return operand(0) - operand(1);
  case ir::Op::Multiply:
    return operand(0) * operand(1);
  case ir::Op::Divide: {
    const mpq_class divisor = operand(1);
    if (divisor == 0)
      throw Error(expr.where, "this divides by zero", "write a fraction such as 5 / 9");
    return operand(0) / divisor;
  }
  default:
    return expressions.constant(expr, role);
  }
}

void setQueueOption(ir::Queue &queue, SourceRange name, const syntax::Expr &written,
                    ExpressionChecker &expressions) {
  const std::vector<std::string> options{"size", "rate", "prefill", "shuffle", "rotate", "padded"};
  const std::string_view option = name.text();
  if (std::ranges::count(options, option) == 0)
    throw Error(name, "a queue has no option " + quote(option),
                suggestName(option, options,
                            "the options are size, rate, prefill, shuffle, rotate and padded"));
  const mpq_class value = fractionOf(written, expressions);
  const auto require = [&](bool holds, const std::string &hint) {
    if (!holds)
      throw Error(written.where, quote(option) + " cannot be " + quote(value.get_str()), hint);
  };
  if (option == "size") {
    require(value.get_den() == 1 && value >= 1 && value <= limits::arrayElements,
            "give from 1 to " + std::to_string(limits::arrayElements) +
                " slots, or leave it to the compiler");
    require(expressions.schedule().mayFail, "a queue of a fixed size needs the clause 'may fail'");
    queue.size = value.get_num().get_ui();
  } else if (option == "rate") {
    require(value > 0 && value <= 1 && value.get_den() <= maxRateDenominator,
            "it is the share of pops that multiply: above 0, at most 1, and with a denominator of "
            "at most " +
                std::to_string(maxRateDenominator));
    queue.rate = value;
  } else if (option == "prefill") {
    require(value >= 0 && value <= 1, "it is a share of the size, from 0 to 1");
    queue.prefill = value;
  } else {
    require(value == 0 || value == 1, "it is 1 for on, or 0 for off");
    if (option == "padded") {
      queue.padded = value == 1;
    } else if (value == 1) {
      require(queue.order == ir::Queue::Order::Oldest, "choose one of 'shuffle' and 'rotate'");
      queue.order = option == "shuffle" ? ir::Queue::Order::Shuffled : ir::Queue::Order::Rotated;
    }
  }
}

} // namespace

ir::Stmt BodyChecker::declareQueue(const syntax::Stmt &stmt) {
  const syntax::Expr &targets = stmt.places[0];
  const Symbol &symbol = scope_.find(targets.head);
  if (symbol.kind != Symbol::Kind::Variable || symbol.access == Symbol::Access::In ||
      schedule_.variables[symbol.variable].type() != ir::Type::Element)
    throw Error(targets.where, "a queue cannot multiply into " + quote(targets.head.text()),
                "name a register, or an array of registers, that may be assigned");
  ir::Queue queue{
      .name = std::string(stmt.name.text()), .targets = symbol.variable, .where = stmt.name};
  std::set<std::string_view> given;
  for (std::size_t i = 0; i < stmt.names.size(); ++i) {
    if (!given.insert(stmt.names[i].text()).second)
      throw Error(stmt.names[i], quote(stmt.names[i].text()) + " is given twice", "remove one");
    setQueueOption(queue, stmt.names[i], stmt.values[i], expressions_);
  }
  const ir::QueueId id = schedule_.queues.size();
  scope_.declare({Symbol::Kind::Queue, stmt.name, id});
  schedule_.queues.push_back(std::move(queue));
  return {.kind = ir::Stmt::Kind::Queue, .queue = id};
}

ir::QueueId BodyChecker::findQueue(SourceRange name) const {
  const Symbol *symbol = scope_.lookUp(name.text());
  if (!symbol || symbol->kind != Symbol::Kind::Queue)
    throw Error(name, "there is no queue " + quote(name.text()) + " here",
                "declare one over its accumulators, as in 'queue Q for R;'");
  return symbol->variable;
}

ir::Stmt BodyChecker::push(const syntax::Stmt &stmt) {
  ir::Stmt result{.kind = ir::Stmt::Kind::Push, .queue = findQueue(stmt.name)};
  const syntax::Expr &written = stmt.values[0];
  ir::Expr product = expressions_.element(written);
  const ir::VariableId targets = schedule_.queues[result.queue].targets;
  if (product.op != ir::Op::Multiply || product.operands[0].op != ir::Op::Load ||
      product.operands[0].variable != targets) {
    const ir::Variable &variable = schedule_.variables[targets];
    const std::string target = variable.name + (variable.dimensions.empty() ? "" : "[j]");
    throw Error(written.where, "a push takes the product of " + quote(target) + " and one factor",
                "write " + quote(target + " * S") + ", with a longer factor in parentheses");
  }
  result.values.push_back(std::move(product));
  result.values.push_back(stmt.values.size() > 1 ? expressions_.integer(stmt.values[1])
                                                 : ir::Expr{.value = 1, .where = stmt.where});
  return result;
}

ir::Stmt BodyChecker::takeFromQueue(ir::Stmt::Kind kind, const syntax::Stmt &stmt) {
  ir::Stmt result{.kind = kind, .queue = findQueue(stmt.name)};
  const ir::Queue::Order order = schedule_.queues[result.queue].order;
  if (order == ir::Queue::Order::Shuffled ||
      (order == ir::Queue::Order::Rotated && kind == ir::Stmt::Kind::Drain))
    result.values.push_back({.op = ir::Op::Random,
                             .operands = {{.value = 1 << ir::queueRandomBits, .where = stmt.where}},
                             .where = stmt.where});
  return result;
}

void checkQueues(const ir::Schedule &schedule) {
  const std::optional<ir::EarlyUse> early = ir::findEarlyUse(schedule);
  if (!early)
    return;
  const ir::Queue &queue = schedule.queues[early->push->queue];
  const std::string drain = quote("drain " + queue.name + ';');
  if (!early->use)
    throw Error(early->push->where, "this multiplication may never be done",
                "put " + drain + " before the end of the queue's block, on every path");
  throw Error({early->use->where,
               quote(schedule.variables[queue.targets].name) + " is used while " +
                   quote(queue.name) + " may hold multiplications into it",
               "put " + drain + " before this, on every path",
               {"one is pushed " + describePlace(early->push->where, early->use->where)}});
}

} // namespace atomc::sema
