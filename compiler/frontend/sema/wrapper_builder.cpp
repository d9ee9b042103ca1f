#include "frontend/sema/wrapper.h"
#include "ir/walk.h"
#include "support/diagnostic.h"
#include "support/wording.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>

namespace atomc::sema {
namespace {

using ir::Wrapper;

constexpr std::size_t maxWrapperNodes = 1024;
constexpr std::size_t maxFurtherParameters = 4;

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

/// A scalar to which the assumptions say that every atom of the element can be raised to give 1.
std::optional<Wrapper::NodeId> commonOrder(const Wrapper &wrapper, Wrapper::NodeId element) {
  for (const Wrapper::Assumption &candidate : wrapper.assumptions) {
    const Wrapper::NodeId order = candidate.factors[0].exponent;
    const auto hasOrder = [&](Wrapper::NodeId id) {
      const Wrapper::Node &atom = wrapper.nodes[id];
      return std::ranges::any_of(wrapper.assumptions, [&](const Wrapper::Assumption &assumption) {
        if (assumption.factors.size() != 1 || assumption.factors[0].exponent != order)
          return false;
        const auto &element = assumption.factors[0].element;
        return atom.op == Wrapper::Op::Element ? element == atom.index : !element;
      });
    };
    if (std::ranges::all_of(wrapper.atomsOf(element), hasOrder))
      return order;
  }
  return std::nullopt;
}

} // namespace

WrapperBuilder::NodeId WrapperBuilder::add(Wrapper::Node node) {
  const NodeId fresh = wrapper.nodes.size();
  const bool isOperation =
      node.op == Op::Random || node.op == Op::Coprime || node.op >= Op::RandomUnit;
  if (!isOperation)
    if (const auto [entry, isNew] =
            shared_.try_emplace({node.op, node.operands, node.value, node.index}, fresh);
        !isNew)
      return entry->second;
  if (fresh >= maxWrapperNodes)
    throw Error(node.where,
                "a wrapper has more than the limit of " + std::to_string(maxWrapperNodes) +
                    " operations",
                "nest fewer wrappers");
  wrapper.nodes.push_back(std::move(node));
  return fresh;
}

WrapperBuilder::NodeId WrapperBuilder::add(Op op, std::vector<NodeId> operands, SourceRange where) {
  return add({.op = op, .operands = std::move(operands), .where = where});
}

WrapperBuilder::NodeId WrapperBuilder::constant(const mpz_class &value, SourceRange where) {
  return add({.op = Op::Constant, .value = value, .where = where});
}

WrapperBuilder::NodeId WrapperBuilder::parameter(const Wrapper::Parameter &parameter) {
  std::vector<Wrapper::Parameter> &known = wrapper.parameters;
  const unsigned index = wrapper.findParameter(parameter.name).value_or(known.size());
  if (index == known.size()) {
    if (index >= Wrapper::firstFurther + maxFurtherParameters)
      throw Error(parameter.where,
                  "a wrapper has at most " + std::to_string(maxFurtherParameters) +
                      " further parameters",
                  "those of the wrappers that it calls count too");
    for (const Wrapper::Parameter &other :
         llvm::drop_begin(known, std::min(index, Wrapper::firstFurther)))
      if (llvm::StringRef(other.name).equals_insensitive(parameter.name))
        throw Error(parameter.where,
                    quote(parameter.name) + " and " + quote(other.name) + " differ only in case",
                    "rename one: the generated header has a macro for each, in upper case");
    known.push_back(parameter);
  } else if (index < Wrapper::firstFurther || known[index].isElement() != parameter.isElement()) {
    throw Error(parameter.where,
                "the calling wrapper has another kind of parameter named " + quote(parameter.name),
                "further parameters of one name are one parameter; rename one of the two");
  }
  known[index].secret |= parameter.secret;
  return add({.op = parameter.isElement() ? Op::Element : Op::Scalar,
              .index = index,
              .where = parameter.where});
}

void WrapperBuilder::require(Wrapper::Requirement requirement) {
  if (std::ranges::none_of(wrapper.requirements, [&](const Wrapper::Requirement &other) {
        return std::tie(other.comparison, other.left, other.right) ==
               std::tie(requirement.comparison, requirement.left, requirement.right);
      }))
    wrapper.requirements.push_back(std::move(requirement));
}

void WrapperBuilder::assume(const Wrapper::Assumption &assumption) {
  if (std::ranges::count(wrapper.assumptions, assumption) == 0)
    wrapper.assumptions.push_back(assumption);
}

bool WrapperBuilder::consistsOf(NodeId scalar, std::initializer_list<Op> operators) const {
  std::set<NodeId> reached{scalar};
  for (NodeId id = scalar + 1; id-- > 0;) {
    const Wrapper::Node &node = wrapper.nodes[id];
    if (!reached.contains(id))
      continue;
    if (std::ranges::count(operators, node.op) == 0)
      return false;
    if (node.op != Op::Length && node.op != Op::BlindingBits)
      reached.insert(node.operands.begin(), node.operands.end());
  }
  return true;
}

bool WrapperBuilder::isFixedByParameters(NodeId scalar) const {
  return consistsOf(scalar, {Op::Constant, Op::Scalar, Op::Length, Op::BlindingBits, Op::PowerOfTwo,
                             Op::Add, Op::Subtract, Op::Multiply, Op::Divide, Op::Modulo});
}

bool WrapperBuilder::isPlainlyNatural(NodeId scalar) const {
  return consistsOf(scalar, {Op::Constant, Op::Scalar, Op::Add, Op::Multiply});
}

unsigned WrapperBuilder::calleeIndex(Wrapper::Callee callee) {
  const auto known = std::ranges::find(wrapper.callees, callee.role, &Wrapper::Callee::role);
  if (known != wrapper.callees.end())
    return known - wrapper.callees.begin();
  wrapper.callees.push_back(std::move(callee));
  return wrapper.callees.size() - 1;
}

/// What is assumed of the callee's base is assumed of each factor of the argument. An assumption
/// that cannot be stated of the parameters is dropped, which can only make a proof fail.
void WrapperBuilder::inheritAssumption(Wrapper::Assumption assumption,
                                       const std::vector<NodeId> &parameters,
                                       const std::vector<NodeId> &copies) {
  for (Wrapper::Assumption::Factor &factor : assumption.factors) {
    factor.exponent = copies[factor.exponent];
    if (!isPlainlyNatural(factor.exponent))
      return;
  }
  if (const auto [element, exponent] = assumption.factors[0];
      assumption.factors.size() == 1 && element) {
    for (const NodeId id : wrapper.atomsOf(parameters[*element])) {
      const Wrapper::Node &atom = wrapper.nodes[id];
      assume({{{atom.op == Op::Element ? std::optional(atom.index) : std::nullopt, exponent}}});
    }
    return;
  }
  for (Wrapper::Assumption::Factor &factor : assumption.factors)
    if (factor.element) {
      const Wrapper::Node &argument = wrapper.nodes[parameters[*factor.element]];
      if (argument.op != Op::Element)
        return;
      factor.element = argument.index;
    }
  assume(assumption);
}

WrapperBuilder::NodeId WrapperBuilder::call(const Wrapper::Callee &called, NodeId base,
                                            NodeId exponent, SourceRange where) {
  const ir::Schedule &callee = called.schedule;
  if (!callee.wrapper)
    return add({Op::Call, {base, exponent}, 0, calleeIndex(called), where});

  const Wrapper &inner = *callee.wrapper;
  wrapper.inlined.push_back({callee.name, callee.source});
  for (const std::vector<ir::Import> *files : {&callee.imports, &inner.inlined})
    wrapper.inlined.insert(wrapper.inlined.end(), files->begin(), files->end());
  std::vector<NodeId> parameters{base, exponent};
  for (unsigned at = Wrapper::firstFurther; at < inner.parameters.size(); ++at)
    parameters.push_back(parameter(inner.parameters[at]));

  std::vector<NodeId> copies;
  copies.reserve(inner.nodes.size());
  for (Wrapper::Node node : inner.nodes) {
    for (NodeId &operand : node.operands)
      operand = copies[operand];
    if (node.op == Op::Call) {
      const Wrapper::Callee &leaf = inner.callees[node.index];
      if (leaf.isProcedure() && exponent != Wrapper::exponent)
        throw Error(where,
                    quote(callee.name) + " assumes " + quote(leaf.assumption) +
                        ", and is given another exponent here",
                    "only a wrapper that passes its own exponent on can call it");
      node.index = calleeIndex(
          {called.role + '.' + leaf.role, leaf.schedule, leaf.assumption, leaf.definitions});
    }
    const bool isParameter = node.op == Op::Scalar || node.op == Op::Element;
    copies.push_back(isParameter ? parameters[node.index] : add(std::move(node)));
  }
  for (Wrapper::Requirement requirement : inner.requirements) {
    requirement.left = copies[requirement.left];
    requirement.right = copies[requirement.right];
    if (!isFixedByParameters(requirement.left) || !isFixedByParameters(requirement.right))
      throw Error(where,
                  quote(callee.name) + " requires " + quote(requirement.text) +
                      ", which a random value decides here",
                  "nest the two wrappers the other way round");
    require(std::move(requirement));
  }
  for (const Wrapper::Assumption &assumption : inner.assumptions)
    inheritAssumption(assumption, parameters, copies);
  return copies[inner.result];
}

void settleCalls(ir::Schedule &schedule) {
  Wrapper wrapper = *schedule.wrapper;
  std::set<unsigned> inherited;
  for (const Wrapper::NodeId id : wrapper.calls()) {
    const ir::Schedule &callee = wrapper.calleeOf(id);
    Wrapper::Node &call = wrapper.nodes[id];
    const auto readsBits = [](const ir::Expr &requirement) {
      return ir::uses(requirement, ir::Op::Bit, ir::Type::Integer);
    };
    if (std::ranges::none_of(callee.requirements, readsBits))
      continue;
    if (call.operands[1] == Wrapper::exponent) {
      if (inherited.insert(call.index).second)
        std::ranges::copy(callee.requirements, std::back_inserter(schedule.requirements));
      continue;
    }
    const std::optional<Wrapper::NodeId> order = commonOrder(wrapper, call.operands[0]);
    for (const ir::Expr &requirement : callee.requirements)
      if (readsBits(requirement) && !(order && asksForTopBit(requirement)))
        throw Error(call.where,
                    quote(callee.name) + " requires " + quote(requirement.where.text()) +
                        ", which this exponent need not meet",
                    "choose another schedule with -D; a wrapper can only set the top bit, and only "
                    "if it assumes an order of the base");
    call.operands.push_back(*order);
  }
  schedule.wrapper = std::make_shared<const Wrapper>(std::move(wrapper));
  schedule = ir::withCallees(std::move(schedule), &Wrapper::Callee::schedule);
}

} // namespace atomc::sema
