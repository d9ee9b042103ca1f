#include "smt/problem.h"

#include "smt/session.h"

namespace atomc::smt {
namespace {

constexpr std::size_t maxRememberedProblems = 16;

std::optional<Problem::Model> findModel(z3::context &context, const std::string &text,
                                        const Deadline &deadline) {
  z3::solver solver = leavingSignals(z3::solver(context));
  solver.add(z3::mk_and(context.parse_string(text.c_str())));
  const z3::check_result answer = solver.check();
  if (answer == z3::unsat)
    return std::nullopt;
  if (answer == z3::unknown) {
    deadline.enforce();
    throw GaveUp("Z3 found no answer");
  }
  const z3::model model = solver.get_model();
  Problem::Model values;
  for (unsigned at = 0; at < model.num_consts(); ++at) {
    const z3::func_decl unknown = model.get_const_decl(at);
    if (std::string digits; model.get_const_interp(unknown).is_numeral(digits))
      values.emplace(unknown.name().str(), mpz_class(digits, 10));
  }
  return values;
}

} // namespace

Term Problem::unknown(const std::string &sort) {
  return unknownFunction("", sort);
}

Term Problem::unknownFunction(const std::string &from, const std::string &to) {
  Term name = "u" + std::to_string(unknowns_++);
  text_ += "(declare-fun " + name + " (" + from + ") " + to + ")\n";
  return name;
}

std::optional<Problem::Model> Problem::solve(const Deadline &deadline) const {
  // A sweep over hundreds of lengths tends to ask the same thing at each.
  thread_local std::map<std::string, std::optional<Model>> answers;
  if (const auto known = answers.find(text_); known != answers.end())
    return known->second;
  if (answers.size() == maxRememberedProblems)
    answers.clear();
  // A new context each time, so that the model depends on the text alone.
  z3::context context;
  return answers[text_] =
             askZ3(context, deadline, [&] { return findModel(context, text_, deadline); });
}

} // namespace atomc::smt
