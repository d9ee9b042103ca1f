#include "smt/script.h"

#include <algorithm>
#include <stdexcept>

namespace atomc::smt {
namespace {

Term nameOfDefinition(unsigned number) {
  return "t" + std::to_string(number);
}

} // namespace

Term integer(const mpz_class &value) {
  return value < 0 ? smt::apply("-", {integer(-value)}) : value.get_str();
}

Term apply(const std::string &function, const std::vector<Term> &arguments) {
  Term term = '(' + function;
  for (const Term &argument : arguments)
    (term += ' ') += argument;
  return term + ')';
}

Term fold(const std::string &function, const Term &identity, const std::vector<Term> &arguments) {
  if (arguments.size() > 1)
    return smt::apply(function, arguments);
  return arguments.empty() ? identity : arguments.front();
}

Term Script::variable(const std::string &name) {
  if (declared_.insert(name).second)
    preamble_ += "(declare-const " + name + ' ' + sort() + ")\n";
  return name;
}

Term Script::define(const Term &value) {
  if (!value.starts_with('('))
    return value;
  Term name = nameOfDefinition(definitions_++);
  bindings_ += "(let ((" + name + ' ' + value + "))\n";
  return name;
}

Term Script::number(const mpq_class &value) const {
  if (value < 0)
    return smt::apply("-", {number(-value)});
  if (logic_ != Logic::LinearIntegers) {
    const Term numerator = value.get_num().get_str() + ".0";
    return value.get_den() == 1 ? numerator
                                : smt::apply("/", {numerator, value.get_den().get_str() + ".0"});
  }
  if (value.get_den() != 1)
    throw std::logic_error("a fraction among integers");
  return value.get_str();
}

void Script::assume(const Term &hypothesis) {
  if (logic_ == Logic::PolynomialIdentities)
    throw std::logic_error("a hypothesis in a polynomial identity");
  preamble_ += "(assert " + hypothesis + ")\n";
}

std::string Script::body() const {
  for (unsigned number = 0; number < definitions_; ++number)
    if (declared_.contains(nameOfDefinition(number)))
      throw std::logic_error("a definition hides a variable");
  std::string text = preamble_ + "(assert " + bindings_ + "(not (and true";
  for (const Term &conclusion : conclusions_)
    (text += "\n  ") += conclusion;
  return text + (conclusions_.empty() ? " true" : "") + std::string(definitions_ + 3, ')') + '\n';
}

std::string Script::text() const {
  const char *name = logic_ == Logic::LinearIntegers ? "QF_LIA"
                     : logic_ == Logic::LinearReals  ? "QF_LRA"
                                                     : "QF_NRA";
  std::string comment = title_;
  std::ranges::replace_if(comment, [](unsigned char byte) { return byte < ' '; }, ' ');
  return signature + std::string(", format version 1\n; ") + comment + "\n(set-logic " + name +
         ")\n" + body() + "(check-sat)\n";
}

} // namespace atomc::smt
