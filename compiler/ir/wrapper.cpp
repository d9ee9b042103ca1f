#include "ir/wrapper.h"

#include "ir/randomness.h"

#include <algorithm>
#include <set>

namespace atomc::ir {

bool Wrapper::has(Op op) const {
  return std::ranges::count(nodes, op, &Node::op) > 0;
}

std::vector<Wrapper::NodeId> Wrapper::calls() const {
  std::vector<NodeId> found;
  for (NodeId id = 0; id < nodes.size(); ++id)
    if (nodes[id].op == Op::Call)
      found.push_back(id);
  return found;
}

std::optional<unsigned> Wrapper::findParameter(std::string_view name) const {
  const auto found = std::ranges::find(parameters, name, &Parameter::name);
  return found == parameters.end() ? std::nullopt
                                   : std::optional<unsigned>(found - parameters.begin());
}

std::vector<Wrapper::NodeId> Wrapper::partsOf(NodeId whole) const {
  std::set<NodeId> reached{whole};
  for (NodeId id = whole + 1; id-- > 0;)
    if (reached.contains(id))
      reached.insert(nodes[id].operands.begin(), nodes[id].operands.end());
  return {reached.begin(), reached.end()};
}

std::vector<Wrapper::NodeId> Wrapper::atomsOf(NodeId element) const {
  std::vector<NodeId> atoms = partsOf(element);
  std::erase_if(atoms, [&](NodeId id) {
    return nodes[id].op != Op::Element && nodes[id].op != Op::RandomUnit;
  });
  return atoms;
}

std::vector<Wrapper::NodeId> Wrapper::unitParameters() const {
  // A callee tests its own base. But whether a power is a unit tells whether its exponent is 0.
  std::vector<bool> holdsPower(nodes.size());
  std::set<NodeId> found;
  for (NodeId id = 0; id < nodes.size(); ++id) {
    const Node &node = nodes[id];
    holdsPower[id] = node.op == Op::Call ||
                     std::ranges::any_of(node.operands, [&](NodeId at) { return holdsPower[at]; });
    if (node.op == Op::Inverse ||
        (node.op == Op::Call && holdsPower[node.operands[0]] && usesInverse(calleeOf(id))))
      for (const NodeId atom : atomsOf(node.operands[0]))
        if (nodes[atom].op == Op::Element)
          found.insert(atom);
    for (const Assumption &assumption : assumptions)
      for (const Assumption::Factor &factor : assumption.factors)
        if (node.op == Op::Element && factor.element == node.index &&
            (id == base || assumption.factors.size() == 1))
          found.insert(id);
  }
  return {found.begin(), found.end()};
}

std::string Wrapper::textOf(const Assumption &assumption) const {
  constexpr std::size_t maxUnnamed = 80;
  std::map<NodeId, std::string> texts;
  std::string definitions;
  unsigned names = 0;
  const auto asOperand = [&](NodeId id) {
    std::string &text = texts.at(id);
    if (text.size() > maxUnnamed && !nodes[id].operands.empty()) {
      std::string name = 't' + std::to_string(++names);
      while (findParameter(name))
        name += '_';
      definitions += (definitions.empty() ? ", where " : ", ") + name + " = " + text;
      text = name;
    }
    return text.find(' ') == std::string::npos ? text : '(' + text + ')';
  };
  const auto write = [&](const Node &node) {
    if (node.operands.empty())
      return node.op == Op::Constant ? node.value.get_str() : parameters[node.index].name;
    const std::string left = asOperand(node.operands[0]);
    return left + (node.op == Op::Add ? " + " : " * ") + asOperand(node.operands[1]);
  };
  std::string product;
  for (const Assumption::Factor &factor : assumption.factors) {
    for (const NodeId id : partsOf(factor.exponent))
      if (!texts.contains(id))
        texts.emplace(id, write(nodes[id]));
    product += product.empty() ? "" : " * ";
    product += factor.element ? parameters[*factor.element].name : "x";
    if (texts.at(factor.exponent) != "1")
      product += " ** " + asOperand(factor.exponent);
  }
  return product + " == 1" + (assumption.factors.front().element ? "" : " for every unit x") +
         definitions;
}

std::vector<std::string> Wrapper::assumptionTexts() const {
  std::vector<std::string> texts;
  texts.reserve(assumptions.size());
  for (const Assumption &assumption : assumptions)
    texts.push_back(textOf(assumption));
  return texts;
}

bool isRandomized(const Schedule &schedule) {
  const Wrapper *wrapper = schedule.wrapper.get();
  if (!wrapper)
    return drawsRandom(schedule.body);
  return wrapper->has(Wrapper::Op::Random) || wrapper->has(Wrapper::Op::RandomUnit) ||
         wrapper->has(Wrapper::Op::Coprime) ||
         std::ranges::any_of(wrapper->callees, [](const Wrapper::Callee &callee) {
           return drawsRandom(callee.schedule.body);
         });
}

std::string describeFailure(const Schedule &schedule) {
  bool overflows = !schedule.queues.empty();
  // By itself, a schedule with a bound on its scalar blames the exponent.
  bool meetsException = schedule.points && !schedule.points->margin;
  if (schedule.wrapper)
    for (const Wrapper::Callee &callee : schedule.wrapper->callees) {
      overflows |= !callee.schedule.queues.empty();
      meetsException |= mayMeetException(callee.schedule);
    }
  return std::string(meetsException ? "the formulas met an exceptional case, or " : "") +
         (overflows ? "a queue overflowed, or " : "") + "a 'fail if' fired";
}

Schedule withCallees(Schedule schedule,
                     const std::function<Schedule(const Wrapper::Callee &)> &rewrite) {
  Wrapper wrapper = *schedule.wrapper;
  schedule.leaksRounds = schedule.leaksDrain = schedule.mayFail = false;
  for (Wrapper::Callee &callee : wrapper.callees) {
    callee.schedule = rewrite(callee);
    schedule.leaksRounds |= callee.schedule.leaksRounds;
    schedule.leaksDrain |= callee.schedule.leaksDrain;
    // A blinded exponent may pass the bound below which formulas are sure to meet no exception.
    schedule.mayFail |= callee.schedule.mayFail || mayMeetException(callee.schedule);
  }
  schedule.wrapper = std::make_shared<const Wrapper>(std::move(wrapper));
  return schedule;
}

} // namespace atomc::ir
