#include "frontend/sema/wrapper.h"
#include "ir/call_graph.h"
#include "ir/operation.h"
#include "ir/operators.h"
#include "ir/randomness.h"
#include "ir/straight_line.h"
#include "ir/walk.h"
#include "support/diagnostic.h"
#include "support/wording.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <iterator>

namespace atomc::sema {
namespace {

constexpr std::size_t maxWrapperNodes = 1024;
constexpr std::size_t maxFurtherParameters = 8;

/// Whether a requirement says that `d[k - 1]` is set.
bool asksForTopBit(const ir::Expr &condition) {
  const auto isConstant = [](const ir::Expr &expr, int value) {
    return expr.op == ir::Op::Constant && expr.value == value;
  };
  const std::vector<ir::Expr> &sides = condition.operands;
  if (condition.op == ir::Op::Equal || condition.op == ir::Op::NotEqual) {
    const int value = condition.op == ir::Op::Equal;
    return (isConstant(sides[1], value) && asksForTopBit(sides[0])) ||
           (isConstant(sides[0], value) && asksForTopBit(sides[1]));
  }
  return condition.op == ir::Op::Bit && sides[0].op == ir::Op::Subtract &&
         sides[0].operands[0].op == ir::Op::Length && isConstant(sides[0].operands[1], 1);
}

/// Throws Error unless a multiple of an order can meet all that a callee requires of its bits.
void requireOnlyTopBit(const ir::Schedule &callee, bool hasOrder, SourceRange call) {
  for (const ir::Expr &requirement : callee.requirements)
    if (ir::readsBits(requirement) && !(hasOrder && asksForTopBit(requirement)))
      throw Error(call,
                  quote(callee.name) + " requires " + quote(requirement.where.text()) +
                      ", which this exponent need not meet",
                  "choose another schedule with -D; a wrapper can only set the top bit, and only "
                  "if it assumes an order of the base");
}

/// A scalar to which the assumptions say that every atom of the element can be raised to give 1.
std::optional<ir::VariableId> commonOrder(const ir::Schedule &wrapper, ir::VariableId element) {
  for (const ir::Assumption &candidate : wrapper.assumptions) {
    const ir::VariableId order = candidate.factors[0].exponent;
    const auto hasOrder = [&](ir::VariableId id) {
      const ir::Expr &atom = wrapper.valueOf(id);
      return std::ranges::any_of(wrapper.assumptions, [&](const ir::Assumption &assumption) {
        if (assumption.factors.size() != 1 || assumption.factors[0].exponent != order)
          return false;
        const auto &element = assumption.factors[0].element;
        return atom.op == ir::Op::Base ? element == atom.index : !element;
      });
    };
    if (std::ranges::all_of(ir::atomsOf(wrapper, element), hasOrder))
      return order;
  }
  return std::nullopt;
}

/// A secret parameter or a random value that the scalar is computed from. Lengths are public.
const ir::Expr *findSecretIn(const ir::Schedule &wrapper, ir::VariableId scalar) {
  std::set<ir::VariableId> reached{scalar};
  for (ir::VariableId id = scalar + 1; id-- > 0;) {
    const ir::Expr &node = wrapper.valueOf(id);
    if (!reached.contains(id) || node.op == ir::Op::Length || node.op == ir::Op::BlindingBits)
      continue;
    if (ir::drawsRandom(node) ||
        (ir::readsParameter(node) && wrapper.parameters[node.index].secret))
      return &node;
    for (const ir::Expr &operand : node.operands)
      reached.insert(operand.variable);
  }
  return nullptr;
}

void refuseSecretsAsPublicExponents(const ir::Schedule &wrapper, ir::VariableId id) {
  const ir::Expr &call = wrapper.valueOf(id);
  const ir::Schedule &callee = ir::calleeOf(wrapper, id);
  for (unsigned at = 1; at < call.operands.size(); ++at) {
    // An order that sets the top bit becomes part of the exponent.
    const ir::Parameter &taken = callee.parameters[call.setsTopBit() ? ir::exponentParameter : at];
    if (const ir::Expr *secret = taken.secret ? nullptr : findSecretIn(wrapper, call.input(at)))
      throw Error(call.where,
                  quote(callee.name) + " shows its public exponent " + quote(taken.name) +
                      ", which here depends on " +
                      (ir::readsParameter(*secret)
                           ? "the secret " + quote(wrapper.parameters[secret->index].name)
                           : "a random value"),
                  "call a schedule whose exponent is 'secret'");
  }
}

/// Whether a scalar has, as a term of a sum, an assumed order times something random.
bool drawsMultipleOfOrder(const ir::Schedule &wrapper, ir::VariableId scalar) {
  const auto isOrder = [&](ir::VariableId id) {
    return llvm::any_of(wrapper.assumptions, [&](const ir::Assumption &each) {
      return each.factors.size() == 1 && each.factors[0].exponent == id;
    });
  };
  const auto isRandom = [&](ir::VariableId whole) {
    return llvm::any_of(ir::partsOf(wrapper, whole), [&](ir::VariableId id) {
      return wrapper.valueOf(id).op == ir::Op::Random;
    });
  };
  std::set<ir::VariableId> terms{scalar};
  while (!terms.empty()) {
    const ir::Expr &node = wrapper.valueOf(terms.extract(std::prev(terms.end())).value());
    if (node.op == ir::Op::Add || node.op == ir::Op::Subtract)
      terms.insert({node.input(0), node.input(1)});
    for (const unsigned at : {0, 1})
      if (node.op == ir::Op::Multiply && isOrder(node.input(at)) && isRandom(node.input(1 - at)))
        return true;
  }
  return false;
}

bool keepsSizesPublic(ir::Op op) {
  return ir::isArithmetic(op) ||
         llvm::is_contained({ir::Op::Constant, ir::Op::Length, ir::Op::BlindingBits,
                             ir::Op::PowerOfTwo, ir::Op::OperandBytes, ir::Op::CurveNumber},
                            op);
}

ir::Expr loadOf(const ir::Schedule &wrapper, ir::VariableId variable) {
  return {.op = ir::Op::Load, .type = wrapper.valueOf(variable).type, .variable = variable};
}

} // namespace

ir::VariableId WrapperBuilder::add(ir::Expr node) {
  const VariableId fresh = wrapper_.body.size();
  std::vector<VariableId> inputs;
  inputs.reserve(node.operands.size());
  for (const ir::Expr &operand : node.operands)
    inputs.push_back(operand.variable);
  // Each draw is a value of its own, and each operation on elements is performed as written.
  if (!ir::drawsRandom(node) && !(node.isElement() && !inputs.empty()))
    if (const auto [entry, isNew] =
            shared_.try_emplace({node.op, node.type, inputs, node.value, node.index}, fresh);
        !isNew)
      return entry->second;
  if (fresh >= maxWrapperNodes)
    throw Error(node.where,
                wrapper_.isOperation() ? "an operation has more than the limit of " +
                                             std::to_string(maxWrapperNodes) + " values"
                                       : "a wrapper has more than the limit of " +
                                             std::to_string(maxWrapperNodes) + " operations",
                wrapper_.isOperation() ? "leave long chains to a schedule" : "nest fewer wrappers");
  wrapper_.body.push_back(
      {.kind = ir::Stmt::Kind::Declare, .variable = fresh, .values = {node}, .where = node.where});
  return fresh;
}

ir::Expr WrapperBuilder::apply(Op op, ir::Type type, const std::vector<VariableId> &operands,
                               SourceRange where) const {
  ir::Expr node{.op = op, .type = type, .where = where};
  for (const VariableId operand : operands)
    node.operands.push_back(loadOf(wrapper_, operand));
  return node;
}

void WrapperBuilder::finish(VariableId result) {
  // Until now they only stood for the names in the scope.
  wrapper_.variables.clear();
  for (const ir::Stmt &stmt : wrapper_.body)
    wrapper_.variables.push_back({.kind = stmt.values[0].isElement() ? ir::Variable::Kind::Register
                                                                     : ir::Variable::Kind::Scalar,
                                  .where = stmt.where});
  wrapper_.body.push_back({.kind = ir::Stmt::Kind::Return, .values = {loadOf(wrapper_, result)}});
}

ir::VariableId WrapperBuilder::parameter(const ir::Parameter &parameter) {
  std::vector<ir::Parameter> &known = wrapper_.parameters;
  const unsigned index = ir::findParameter(wrapper_, parameter.name).value_or(known.size());
  const ir::ParameterId paired = ir::baseOfPair(wrapper_.pairs());
  if (index == known.size()) {
    if (index >= paired + maxFurtherParameters)
      throw Error(parameter.where,
                  "a wrapper has at most " + std::to_string(maxFurtherParameters) +
                      " further parameters",
                  "those of the wrappers that it calls count too");
    for (const ir::Parameter &other : llvm::drop_begin(known, std::min(index, ir::firstFurther)))
      if (index >= paired && llvm::StringRef(other.name).equals_insensitive(parameter.name))
        throw Error(parameter.where,
                    quote(parameter.name) + " and " + quote(other.name) + " differ only in case",
                    "rename one: the generated header has a macro for each, in upper case");
    known.push_back(parameter);
  } else if (index < paired || known[index].isElement() != parameter.isElement()) {
    throw Error(parameter.where,
                "the calling wrapper has another kind of parameter named " + quote(parameter.name),
                "further parameters of one name are one parameter; rename one of the two");
  }
  known[index].secret |= parameter.secret;
  return add({.op = parameter.isElement() ? Op::Base : Op::Scalar,
              .type = parameter.type,
              .where = parameter.where,
              .index = index});
}

bool WrapperBuilder::require(Op comparison, VariableId left, VariableId right, SourceRange where) {
  const auto drawsNothing = [](Op op) { return op == Op::Scalar || keepsSizesPublic(op); };
  // An operation is proved to meet it, whatever it draws.
  if (!wrapper_.isOperation() &&
      (!consistsOf(left, drawsNothing) || !consistsOf(right, drawsNothing)))
    return false;
  if (std::ranges::none_of(wrapper_.scalarRequirements, [&](const ir::Expr &other) {
        return other.op == comparison && other.input(0) == left && other.input(1) == right;
      }))
    wrapper_.scalarRequirements.push_back(
        apply(comparison, ir::Type::Integer, {left, right}, where));
  return true;
}

void WrapperBuilder::check(VariableId left, VariableId right, SourceRange where) {
  if (wrapper_.checks.size() >= maxWrapperNodes)
    throw Error(where,
                "a wrapper has more than the limit of " + std::to_string(maxWrapperNodes) +
                    " checks",
                "nest fewer wrappers");
  wrapper_.checks.push_back(apply(Op::Equal, ir::Type::Integer, {left, right}, where));
}

void WrapperBuilder::assume(const ir::Assumption &assumption) {
  if (std::ranges::count(wrapper_.assumptions, assumption) == 0)
    wrapper_.assumptions.push_back(assumption);
}

bool WrapperBuilder::consistsOf(VariableId scalar, llvm::function_ref<bool(Op)> isAllowed) const {
  std::set<VariableId> reached{scalar};
  for (VariableId id = scalar + 1; id-- > 0;) {
    const ir::Expr &node = wrapper_.valueOf(id);
    if (!reached.contains(id))
      continue;
    if (!isAllowed(node.op))
      return false;
    if (node.op != Op::Length && node.op != Op::BlindingBits)
      for (const ir::Expr &operand : node.operands)
        reached.insert(operand.variable);
  }
  return true;
}

bool WrapperBuilder::isSize(VariableId scalar) const {
  return consistsOf(scalar, keepsSizesPublic);
}

bool WrapperBuilder::isPlainlyNatural(VariableId scalar) const {
  return consistsOf(scalar, [](Op op) {
    return llvm::is_contained({Op::Constant, Op::Scalar, Op::Add, Op::Multiply}, op);
  });
}

unsigned WrapperBuilder::calleeIndex(ir::Callee callee) {
  const auto known = std::ranges::find(wrapper_.callees, callee.role, &ir::Callee::role);
  if (known != wrapper_.callees.end())
    return known - wrapper_.callees.begin();
  wrapper_.callees.push_back(std::move(callee));
  return wrapper_.callees.size() - 1;
}

/// What is assumed of the callee's base is assumed of each factor of the argument. An assumption
/// that cannot be stated of the parameters is dropped, which can only make a proof fail.
void WrapperBuilder::inheritAssumption(ir::Assumption assumption,
                                       const std::vector<VariableId> &parameters,
                                       const std::vector<VariableId> &copies) {
  for (ir::Assumption::Factor &factor : assumption.factors) {
    factor.exponent = copies[factor.exponent];
    if (!isPlainlyNatural(factor.exponent))
      return;
  }
  if (const auto [element, exponent] = assumption.factors[0];
      assumption.factors.size() == 1 && element) {
    for (const VariableId id : ir::atomsOf(wrapper_, parameters[*element])) {
      const ir::Expr &atom = wrapper_.valueOf(id);
      assume({{{atom.op == Op::Base ? std::optional(atom.index) : std::nullopt, exponent}}});
    }
    return;
  }
  for (ir::Assumption::Factor &factor : assumption.factors)
    if (factor.element) {
      const ir::Expr &argument = wrapper_.valueOf(parameters[*factor.element]);
      if (argument.op != Op::Base)
        return;
      factor.element = argument.index;
    }
  assume(assumption);
}

ir::VariableId WrapperBuilder::addLike(VariableId like, ir::Expr node) {
  if (!wrapper_.isOperation() || !node.isElement())
    return add(std::move(node));
  const std::optional<VariableId> modulus = ir::modulusOf(wrapper_, like);
  if (node.op == Op::Call &&
      std::ranges::any_of(wrapper_.callees[node.index].schedule.requirements, ir::readsBits)) {
    // Only a point has an order that is known.
    requireOnlyTopBit(wrapper_.callees[node.index].schedule, !modulus && node.operands.size() == 2,
                      node.where);
    node.operands.push_back(loadOf(wrapper_, scalar(Op::GroupOrder, {node.input(0)}, node.where)));
  }
  if (!modulus || !node.operands.empty())
    return add(std::move(node));
  return node.op == Op::Random
             ? element(Op::Random, {*modulus}, node.where)
             : element(Op::Residue, {constant(node.value, node.where), *modulus}, node.where);
}

ir::VariableId WrapperBuilder::call(const ir::Callee &called,
                                    const std::vector<VariableId> &arguments, SourceRange where) {
  const ir::Schedule &callee = called.schedule;
  if (!callee.isWrapper()) {
    ir::Expr node = apply(Op::Call, ir::Type::Element, arguments, where);
    node.index = calleeIndex(called);
    return addLike(arguments[0], std::move(node));
  }

  if (ir::callsPhi(callee) && drawsMultipleOfOrder(wrapper_, arguments[ir::exponentParameter]))
    throw Error(where,
                quote(callee.name) +
                    " splits its scalar modulo the order, which undoes this random multiple of it",
                "blind it with split_exponent or masked_exponent, or blind the halves");
  wrapper_.inlined.push_back({callee.name, callee.source});
  for (const std::vector<ir::Import> *files : {&callee.imports, &callee.inlined})
    wrapper_.inlined.insert(wrapper_.inlined.end(), files->begin(), files->end());
  std::vector<VariableId> parameters = arguments;
  for (unsigned at = arguments.size(); at < callee.parameters.size(); ++at)
    parameters.push_back(parameter(callee.parameters[at]));

  std::vector<VariableId> copies;
  copies.reserve(callee.variables.size());
  for (VariableId id = 0; id < callee.variables.size(); ++id) {
    ir::Expr node = callee.valueOf(id);
    for (ir::Expr &operand : node.operands)
      operand.variable = copies[operand.variable];
    if (node.op == Op::Call) {
      const ir::Callee &leaf = callee.callees[node.index];
      if (leaf.isProcedure() && arguments[ir::exponentParameter] != ir::exponentParameter)
        throw Error(where,
                    quote(callee.name) + " assumes " + quote(leaf.assumption) +
                        ", and is given another exponent here",
                    "only a wrapper that passes its own exponent on can call it");
      node.index = calleeIndex(
          {called.role + '.' + leaf.role, leaf.schedule, leaf.assumption, leaf.definitions});
    }
    const bool isParameter = node.op == Op::Scalar || node.op == Op::Base;
    copies.push_back(isParameter ? parameters[node.index] : addLike(arguments[0], std::move(node)));
  }
  for (const ir::Expr &requirement : callee.scalarRequirements)
    if (!require(requirement.op, copies[requirement.input(0)], copies[requirement.input(1)],
                 requirement.where))
      throw Error(where,
                  quote(callee.name) + " requires " + quote(requirement.where.text()) +
                      ", which a random value decides here",
                  "nest the two wrappers the other way round");

  for (const ir::Expr &each : callee.checks)
    check(copies[each.input(0)], copies[each.input(1)], each.where);
  if (!wrapper_.isOperation())
    for (const ir::Assumption &assumption : callee.assumptions)
      inheritAssumption(assumption, parameters, copies);
  return copies[callee.result()];
}

void settleCalls(ir::Schedule &wrapper) {
  std::set<unsigned> inherited;
  for (const ir::VariableId id : ir::callsOf(wrapper)) {
    const ir::Schedule &callee = ir::calleeOf(wrapper, id);
    ir::Expr &call = wrapper.body[id].values[0];
    // An operation has met those already.
    if (wrapper.isOperation() || std::ranges::none_of(callee.requirements, ir::readsBits))
      continue;
    const std::vector<ir::VariableId> exponents = ir::exponentsOf(call);
    const auto isOwn = [&](const auto &passed) {
      return passed.index() < wrapper.pairs() &&
             passed.value() == ir::exponentOfPair(passed.index());
    };
    if (llvm::all_of(llvm::enumerate(exponents), isOwn)) {
      if (inherited.insert(call.index).second)
        std::ranges::copy(callee.requirements, std::back_inserter(wrapper.requirements));
      continue;
    }
    const std::optional<ir::VariableId> order =
        exponents.size() == 1 ? commonOrder(wrapper, call.input(0)) : std::nullopt;
    requireOnlyTopBit(callee, order.has_value(), call.where);
    call.operands.push_back(loadOf(wrapper, *order));
  }
  for (const ir::VariableId id : ir::callsOf(wrapper))
    refuseSecretsAsPublicExponents(wrapper, id);
  wrapper = ir::withCallees(std::move(wrapper), &ir::Callee::schedule);
}

} // namespace atomc::sema
