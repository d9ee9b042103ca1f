#include "eval/coincidences.h"

#include "eval/residues.h"
#include "eval/run.h"
#include "eval/valid_exponent.h"

#include <optional>
#include <set>
#include <utility>
#include <vector>

namespace atomc::eval {

Coincidences findCoincidences(const ir::Schedule &schedule, unsigned k) {
  constexpr unsigned samples = 64;
  const Flow flow(schedule);
  Residues residues = Residues::generic();
  gmp_randclass random(gmp_randinit_mt);
  // For each run, the numbers of the multiplications at which it happens.
  std::set<std::vector<unsigned>> equal;
  std::set<std::vector<unsigned>> inverse;
  unsigned compared = 0;
  for (unsigned sample = 0; sample < samples; ++sample) {
    // Registers are most alike after a run of zeros, at whichever end the schedule starts.
    const unsigned zeros = sample % 2 == 0 ? 0 : sample * k / (2 * samples);
    mpz_class preferred;
    for (unsigned pair = 0; pair < schedule.pairs(); ++pair)
      preferred = (preferred << k) |
                  (mpz_class(random.get_z_bits(k - zeros)) << (sample % 4 == 3 ? zeros : 0));
    std::optional<mpz_class> exponent;
    try {
      exponent = findValidExponent(schedule, k, preferred);
    } catch (const GaveUp &) {
      break;
    }
    if (!exponent)
      break;
    const Run outcome = run(flow, {k, *exponent, {.seed = sample}});
    if (outcome.end != Run::End::Returned)
      continue;

    const std::vector<mpz_class> values = evaluate(outcome.tape, residues);
    std::vector<unsigned> equalAt;
    std::vector<unsigned> inverseAt;
    unsigned number = 0;
    for (NodeId id = 0; id < values.size(); ++id) {
      const Node &node = outcome.tape.nodes[id];
      if (node.kind != Node::Kind::Multiply)
        continue;
      ++number;
      const mpz_class &left = values[node.left.node];
      if (left != 1 && left == values[node.right.node])
        equalAt.push_back(number);
      if (left != 1 && values[id] == 1)
        inverseAt.push_back(number);
    }
    equal.insert(std::move(equalAt));
    inverse.insert(std::move(inverseAt));
    ++compared;
  }
  const std::set<std::vector<unsigned>> never{std::vector<unsigned>()};
  return {.equal = compared < 2 || equal.size() > 1,
          .inverse = compared < 2 || inverse.size() > 1,
          .any = equal != never || inverse != never};
}

} // namespace atomc::eval
