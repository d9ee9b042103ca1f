#include "ir/operation.h"

#include "ir/call_graph.h"
#include "ir/straight_line.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

namespace atomc::ir {
namespace {

/// Whether the test holds of an element, or of one from which it comes by operators on elements.
template <class Test> bool comesFrom(const Schedule &operation, VariableId element, Test test) {
  std::vector<bool> reached(element + 1);
  reached[element] = true;
  for (VariableId id = element + 1; id-- > 0;) {
    if (!reached[id])
      continue;
    if (test(id, operation.valueOf(id)))
      return true;
    for (const Expr &operand : operation.valueOf(id).operands)
      if (operand.isElement())
        reached[operand.variable] = true;
  }
  return false;
}

} // namespace

bool isCondition(const Expr &node) {
  return llvm::is_contained({Op::Less, Op::Equal, Op::And, Op::Or, Op::Not, Op::IsPrime}, node.op);
}

std::vector<VariableId> codeOf(const Schedule &operation) {
  std::vector<bool> needed(operation.variables.size());
  for (const Test &test : operation.operation->tests)
    needed[test.holds] = true;
  for (const Field &field : operation.operation->output.fields)
    needed[field.value.value()] = true;
  for (VariableId id = needed.size(); id-- > 0;)
    for (const Expr &operand : operation.valueOf(id).operands)
      if (needed[id])
        needed[operand.variable] = true;
  std::vector<VariableId> code;
  for (VariableId id = 0; id < needed.size(); ++id)
    if (needed[id])
      code.push_back(id);
  return code;
}

std::optional<VariableId> modulusOf(const Schedule &operation, VariableId element) {
  const Expr &node = operation.valueOf(element);
  if (node.op == Op::Residue || (node.op == Op::Random && !node.operands.empty()))
    return node.operands.back().variable;
  const auto operand =
      llvm::find_if(node.operands, [](const Expr &each) { return each.isElement(); });
  return operand == node.operands.end() ? std::nullopt : modulusOf(operation, operand->variable);
}

bool hasOrdinate(const Schedule &operation, VariableId point) {
  return !comesFrom(operation, point, [&](VariableId id, const Expr &node) {
    return node.op == Op::PointAt ||
           (node.op == Op::Call && !pointFormatOf(calleeOf(operation, id)).resultHasY);
  });
}

bool mayBeOnTwist(const Schedule &operation, VariableId point) {
  return comesFrom(operation, point,
                   [](VariableId, const Expr &node) { return node.op == Op::PointAt; });
}

bool needsCurve(const Schedule &operation) {
  return llvm::any_of(llvm::seq<VariableId>(operation.variables.size()), [&](VariableId id) {
    const Expr &node = operation.valueOf(id);
    return node.op == Op::CurveNumber || (node.isElement() && !modulusOf(operation, id));
  });
}

bool needsOperandSize(const Schedule &operation) {
  return uses(operation.body, Op::OperandBytes, Type::Scalar);
}

bool takesGenerator(const Schedule &operation) {
  return isRandomized(operation) ||
         llvm::any_of(operation.operation->inputs,
                      [](const Buffer &input) { return input.secrecy == Buffer::Secrecy::Key; });
}

} // namespace atomc::ir
