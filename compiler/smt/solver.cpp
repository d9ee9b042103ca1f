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
    // One pass can leave a product inside a product. What these leave, nlsat still decides.
    constexpr unsigned maxPasses = 8;
    const z3::tactic normalize =
        z3::repeat(z3::with(z3::tactic(context, "simplify"), expand), maxPasses);
    return leavingSignals((normalize & z3::tactic(context, "nlsat")).mk_solver());
  }
};

Solver::Solver() = default;
Solver::~Solver() = default;

bool Solver::proves(const Script &script, const Deadline &deadline) {
  // A session is kept only if Z3 did not fail in it: an assertion left behind would prove anything.
  std::unique_ptr<Session> session = session_ ? std::move(session_) : std::make_unique<Session>();
  const z3::check_result answer = askZ3(session->context, deadline, [&] {
    z3::solver solver = script.logic() == Script::Logic::PolynomialIdentities
                            ? session->identities()
                            : session->linear;
    solver.push();
    solver.add(z3::mk_and(session->context.parse_string(script.body().c_str())));
    const z3::check_result result = solver.check();
    solver.pop();
    return result;
  });
  session_ = std::move(session);
  return answer == z3::unsat;
}

} // namespace atomc::smt
