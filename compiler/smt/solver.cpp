#include "smt/solver.h"

#include "smt/session.h"

namespace atomc::smt {

struct Solver::Session {
  z3::context context;
  /// Setting a solver up costs more than most scripts do, so one serves them all.
  z3::solver linear = leavingSignals(z3::solver(context, z3::solver::simple()));

  /// Expands both sides of each equation into a sum of monomials before it decides anything.
  z3::solver identities() {
    z3::params expand(context);
    expand.set("som", true);
    expand.set("som_blowup", ~0U);
    expand.set("arith_lhs", true);
    expand.set("sort_sums", true);
    // One pass can leave a product inside a product.
    const z3::tactic normalize = z3::repeat(z3::with(z3::tactic(context, "simplify"), expand), 8);
    return leavingSignals((normalize & z3::tactic(context, "nlsat")).mk_solver());
  }
};

Solver::Solver() = default;
Solver::~Solver() = default;

bool Solver::proves(const Script &script, const Deadline &deadline) {
  if (!session_)
    session_ = std::make_unique<Session>();
  limitTime(session_->context, deadline);
  z3::check_result answer = z3::unknown;
  try {
    const z3::expr_vector assertions = session_->context.parse_string(script.body().c_str());
    z3::solver solver = script.logic() == Script::Logic::PolynomialIdentities
                            ? session_->identities()
                            : session_->linear;
    solver.push();
    solver.add(z3::mk_and(assertions));
    answer = solver.check();
    solver.pop();
  } catch (const z3::exception &failure) {
    const std::string reason = failure.msg();
    session_.reset();
    deadline.enforce();
    throw GaveUp("Z3 failed: " + reason);
  }
  if (answer == z3::unknown)
    deadline.enforce();
  return answer == z3::unsat;
}

} // namespace atomc::smt
