#include "smt/formula.h"

#include "smt/session.h"

#include <optional>

namespace atomc::smt {
namespace {

/// For one question. It is about a second's work.
constexpr unsigned maxConflicts = 20000;

} // namespace

struct Formula::Session {
  z3::context context;
  z3::solver solver{context, "QF_FD"};
  z3::expr_vector variables{context};
  std::optional<z3::model> model;

  z3::expr termOf(Literal literal) const {
    const z3::expr variable = variables[std::abs(literal) - 1];
    return literal > 0 ? variable : !variable;
  }

  z3::expr_vector termsOf(const Literals &literals) {
    z3::expr_vector terms(context);
    for (const Literal literal : literals)
      if (literal != no)
        terms.push_back(termOf(literal));
    return terms;
  }
};

Formula::Formula() : session_(std::make_unique<Session>()) {
  clear();
}

Formula::~Formula() = default;

void Formula::clear() {
  session_->model.reset();
  session_->solver = leavingSignals(z3::solver(session_->context, "QF_FD"));
  z3::params limits(session_->context);
  limits.set("max_conflicts", maxConflicts);
  session_->solver.set(limits);
  session_->variables.resize(0);
  session_->variables.push_back(session_->context.bool_val(true));
}

Literal Formula::fresh() {
  z3::context &context = session_->context;
  const int number = session_->variables.size() + 1;
  session_->variables.push_back(context.constant(context.int_symbol(number), context.bool_sort()));
  return number;
}

void Formula::require(const Literals &clause) {
  if (std::ranges::count(clause, yes) == 0)
    session_->solver.add(z3::mk_or(session_->termsOf(clause)));
}

void Formula::requireAtMost(unsigned count, const Literals &literals, Literal condition) {
  // A sequential counter (Sinz, 2005): `reached[n]` follows from more than n literals so far.
  Literals reached(count, no);
  for (const Literal literal : literals) {
    if (literal == no)
      continue;
    require({-condition, -literal, count == 0 ? no : -reached.back()});
    for (unsigned n = count; n-- > 0;) {
      const Literal below = n == 0 ? yes : reached[n - 1];
      if (below == no)
        continue;
      const Literal now = fresh();
      require({-reached[n], now});
      require({-below, -literal, now});
      reached[n] = now;
    }
  }
}

Literal Formula::allOf(const Literals &literals) {
  Literals open = literals;
  std::erase(open, yes);
  if (std::ranges::count(open, no) > 0)
    return no;
  if (open.size() <= 1)
    return open.empty() ? yes : open.front();
  const Literal all = fresh();
  for (Literal &literal : open) {
    require({-all, literal});
    literal = -literal;
  }
  open.push_back(all);
  require(open);
  return all;
}

Literal Formula::anyOf(Literals literals) {
  for (Literal &literal : literals)
    literal = -literal;
  return -allOf(literals);
}

Literals Formula::oneOf(unsigned count) {
  Literals choices;
  while (choices.size() < count) {
    const Literal choice = fresh();
    for (const Literal earlier : choices)
      require({-earlier, -choice});
    choices.push_back(choice);
  }
  require(choices);
  return choices;
}

Formula::Answer Formula::solve(const Literals &assumptions, const Deadline &deadline) {
  deadline.enforce();
  if (std::ranges::count(assumptions, no) > 0)
    return Answer::Unsatisfiable;
  Literals open = assumptions;
  std::erase(open, yes);
  return askZ3(session_->context, deadline, [&] {
    const z3::check_result answer = session_->solver.check(session_->termsOf(open));
    if (answer == z3::unknown)
      return Answer::TooHard;
    if (answer == z3::sat)
      session_->model = session_->solver.get_model();
    return answer == z3::sat ? Answer::Satisfiable : Answer::Unsatisfiable;
  });
}

bool Formula::holds(Literal literal) const {
  return session_->model->eval(session_->termOf(literal), true).is_true();
}

} // namespace atomc::smt
