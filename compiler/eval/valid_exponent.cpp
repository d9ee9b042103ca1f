#include "eval/valid_exponent.h"

#include "eval/choices.h"
#include "eval/concrete_integers.h"

#include <set>

namespace atomc::eval {

std::optional<mpz_class> findValidExponent(const ir::Schedule &schedule, unsigned k,
                                           const mpz_class &preferred, const Deadline &deadline) {
  if (schedule.requirements.empty())
    return preferred;
  const Flow flow(schedule);
  constexpr unsigned maxTries = 1 << 16;
  unsigned tries = 0;
  Choices choices;
  do {
    deadline.enforce();
    mpz_class exponent = preferred;
    std::set<unsigned> chosen;
    const auto readBit = [&](unsigned index, const ir::Expr &) {
      if (chosen.insert(index).second && choices.choose(2) == 1)
        mpz_combit(exponent.get_mpz_t(), index);
      return mpz_tstbit(exponent.get_mpz_t(), index) != 0;
    };
    ConcreteIntegers integers(k, readBit, Deadline::never());
    Snapshot<mpz_class> state(flow);
    Tape unused;
    try {
      if (Machine(flow, integers, state, unused).meetsRequirements())
        return exponent;
    } catch (const Violation &) {
      continue;
    } catch (const GaveUp &) {
      continue;
    }
  } while (++tries < maxTries && choices.next());
  return std::nullopt;
}

} // namespace atomc::eval
