#include "automaton/automaton.h"

#include "support/formula.h"

#include <llvm/ADT/StringExtras.h>

namespace atomc::automaton {
namespace {

std::string nameOf(const eval::Flow &flow, unsigned quantity) {
  return quantity == lengthQuantity ? flow.schedule().lengthName
                                    : flow.cellName(ir::Type::Integer, quantity - 1);
}

/// Such as `2 * i - 1`.
std::string formText(const eval::Flow &flow, const Affine &form) {
  std::vector<std::pair<mpq_class, std::string>> terms;
  for (const auto &[quantity, coefficient] : form.terms)
    terms.emplace_back(toMpz(coefficient), nameOf(flow, quantity));
  terms.emplace_back(toMpz(form.constant), "");
  return sumText(terms, " * ");
}

} // namespace

std::string Automaton::describeIndex(const Head &head, const Whole &offset) const {
  const Ratio &cursor = head.cursor;
  const std::string text = formText(*flow, cursor.numerator + cursor.denominator * offset);
  return cursor.denominator == 1 ? text : '(' + text + ") / " + toMpz(cursor.denominator).get_str();
}

std::string Automaton::describeBit(const Head &head, const Whole &offset, bool value) const {
  return flow->schedule().exponentName + '[' + describeIndex(head, offset) +
         "] = " + (value ? '1' : '0');
}

std::string Automaton::describe(const State &state) const {
  if (state.isEntry())
    return "the start";
  std::vector<std::string> parts;
  for (const auto &[quantity, value] : state.quantities) {
    if (quantity == lengthQuantity || flow->isLoopEnd(quantity - 1))
      continue;
    const std::string name = nameOf(*flow, quantity);
    if (value.isConstant())
      parts.push_back(name + " = " + toMpz(value.constant).get_str());
    else if (const Whole stride = content(value); stride > 1)
      parts.push_back(name + " % " + toMpz(stride).get_str() + " = " +
                      toMpz(mod(value.constant, stride)).get_str());
  }
  for (const auto &[offset, value] : state.control.window)
    parts.push_back(describeBit(state.position->head, Whole(offset), value));
  if (state.control.failed)
    parts.emplace_back("failed");
  if (parts.empty() || directions.size() > 1)
    parts.push_back("the loop on line " +
                    std::to_string(flow->steps()[state.control.step].stmt->where.line()));
  return llvm::join(parts, ", ");
}

} // namespace atomc::automaton
