#include "automaton/automaton.h"

namespace atomc::automaton {
namespace {

std::string nameOf(const eval::Flow &flow, unsigned quantity) {
  return quantity == lengthQuantity ? flow.schedule().lengthName
                                    : flow.cellName(ir::Type::Integer, quantity - 1);
}

/// The index of the bit at an offset from the cursor.
std::string indexText(const eval::Flow &flow, const Ratio &cursor, int offset) {
  const Affine index = cursor.numerator + cursor.denominator * Affine(offset);
  std::string text;
  const auto add = [&](const mpz_class &factor, const std::string &name) {
    text += text.empty() ? (factor < 0 ? "-" : "") : (factor < 0 ? " - " : " + ");
    if (name.empty() || abs(factor) != 1)
      text += mpz_class(abs(factor)).get_str() + (name.empty() ? "" : " * ");
    text += name;
  };
  for (const auto &[quantity, coefficient] : index.terms)
    add(toMpz(coefficient), nameOf(flow, quantity));
  if (index.constant != 0 || text.empty())
    add(toMpz(index.constant), "");
  return cursor.denominator == 1 ? text : '(' + text + ") / " + toMpz(cursor.denominator).get_str();
}

} // namespace

std::string Automaton::describe(const State &state) const {
  if (state.isEntry())
    return "the start";
  std::string text;
  const auto add = [&](const std::string &part) { text += (text.empty() ? "" : ", ") + part; };
  for (const auto &[quantity, value] : state.quantities) {
    const bool isLoopEnd = quantity != lengthQuantity && flow->isLoopEnd(quantity - 1);
    if (value.isConstant() && !isLoopEnd)
      add(nameOf(*flow, quantity) + " = " + toMpz(value.constant).get_str());
  }
  for (const auto &[offset, value] : state.control.window)
    add(flow->schedule().exponentName + '[' +
        indexText(*flow, state.position->head.cursor, offset) + "] = " + (value ? '1' : '0'));
  if (state.control.failed)
    add("failed");
  return text.empty() ? "the loop on line " +
                            std::to_string(flow->steps()[state.control.step].stmt->where.line())
                      : text;
}

} // namespace atomc::automaton
