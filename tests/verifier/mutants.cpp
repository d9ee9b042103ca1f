// Holds the verifier's verdicts against brute force, on schedules with one thing changed.

#include "eval/residues.h"
#include "eval/run.h"
#include "ir/printer.h"
#include "ir/walk.h"
#include "schedules.h"
#include "verify/properties.h"

#include <gtest/gtest.h>

#include <random>

namespace atomc::test {
namespace {

using ir::Property;
using verify::Verdict;

eval::Residues field() {
  return {.modulus = (mpz_class(1) << 107) - 1, .base = 0x1234567};
}

/// The properties that some exponent, or pair of exponents, of up to `longest` bits breaks. It is
/// written from the properties' statements, and shares only the interpreter with the verifier.
class BruteForce {
public:
  BruteForce(const ir::Schedule &schedule, unsigned longest, bool withFaults)
      : flow_(schedule), withFaults_(withFaults) {
    for (unsigned k = 1; k <= longest && !broken.contains(Property::Safe); ++k)
      for (unsigned exponent = 0; exponent < 1U << k; ++exponent)
        examine({k, exponent});
  }

  std::set<Property> broken;

private:
  static bool isAccepted(const eval::Run &run, const eval::Input &input, eval::Residues residues) {
    const std::vector<mpz_class> values = eval::evaluate(run.tape, residues);
    for (const eval::Tape::Check &check : run.tape.checks)
      if (values[check.left] != values[check.right])
        return false;
    return run.failed || values[*run.tape.result] == residues.power(input.exponent);
  }

  void examine(const eval::Input &input) {
    const eval::Run run = eval::run(flow_, input);
    if (run.end == eval::Run::End::Unsafe)
      broken.insert({Property::Safe, Property::Correct});
    if (run.end != eval::Run::End::Returned)
      return;
    if (!isAccepted(run, input, field()))
      broken.insert(Property::Correct);

    std::map<Property, std::vector<bool>> views;
    for (const eval::Tape::Branch &branch : run.tape.branches)
      views[Property::Uniform].push_back(branch.taken);
    const std::vector<mpz_class> values = eval::evaluate(run.tape, field());
    for (eval::NodeId id = 0; id < run.tape.nodes.size(); ++id) {
      const eval::Node &node = run.tape.nodes[id];
      if (node.kind == eval::Node::Kind::Multiply)
        views[Property::SquareDistinguisher].push_back(values[node.left.node] ==
                                                       values[node.right.node]);
      if (withFaults_ && node.isOperation() && !run.failed) {
        eval::Residues faulty = field();
        faulty.faulty = id;
        views[Property::SafeErrors].push_back(isAccepted(run, input, faulty));
      }
    }
    const unsigned rounds = flow_.schedule().leaksRounds ? run.tape.rounds() : 0;
    for (const auto &[property, view] : views)
      if (firstViews_.try_emplace({property, input.k, rounds}, view).first->second != view)
        broken.insert(property);
  }

  eval::Flow flow_;
  bool withFaults_;
  std::map<std::tuple<Property, unsigned, unsigned>, std::vector<bool>> firstViews_;
};

TEST(Mutants, EveryOneEntryChangeOfThePapersMatricesIsDecided) {
  std::map<ExitStatus, unsigned> counts;
  for (const std::string name : {"ltr", "rtl", "parallel"}) {
    const ir::Schedule original = loadSchedule("schedules/modexp/square_always_" + name + ".sched");
    mpz_class largest;
    for (const ir::Variable &variable : original.variables)
      for (const mpz_class &entry : variable.entries)
        largest = std::max(largest, entry);
    for (ir::VariableId id = 0; id < original.variables.size(); ++id)
      for (std::size_t at = 0; at < original.variables[id].entries.size(); ++at)
        for (mpz_class value = 0; value <= largest; ++value) {
          if (value == original.variables[id].entries[at])
            continue;
          ir::Schedule mutant = original;
          mutant.variables[id].entries[at] = value;
          const verify::Report report = verify::verifySchedule(mutant, {.timeoutSeconds = 600});
          ++counts[report.status()];
          for (const verify::Outcome &outcome : report.outcomes)
            EXPECT_NE(outcome.verdict, Verdict::Unknown) << ir::print(mutant);
          if (report.status() == ExitStatus::Done) {
            EXPECT_TRUE(BruteForce(mutant, 7, false).broken.empty()) << ir::print(mutant);
          }
        }
  }
  EXPECT_EQ(counts,
            (std::map<ExitStatus, unsigned>{{ExitStatus::Done, 39}, {ExitStatus::Failed, 397}}));
}

TEST(Mutants, FaultInjectionAgreesWithEveryVerdictInTheLibrary) {
  std::set<std::string> immune;
  for (ir::Schedule &schedule : loadFolder("schedules/modexp")) {
    schedule.resists = {{Property::SafeErrors}};
    const Verdict verdict =
        verify::verifySchedule(schedule, {.timeoutSeconds = 600}).outcomes.back().verdict;
    const bool broken = BruteForce(schedule, 6, true).broken.contains(Property::SafeErrors);
    EXPECT_EQ(verdict, broken ? Verdict::Refuted : Verdict::Proved) << schedule.name;
    if (!broken)
      immune.insert(schedule.name);
  }
  EXPECT_EQ(immune, (std::set<std::string>{"boscher_rtl", "checked_ladder", "multiply_always"}));
}

/// Changes one constant, operator, matrix entry or loop direction, or drops one statement.
/// Now and then it also declares a leak of the rounds, or stops declaring it.
void mutate(ir::Schedule &schedule, std::mt19937 &random) {
  using ir::Op;
  std::vector<std::function<void()>> changes;
  const auto nudge = [&](mpz_class &value) {
    changes.emplace_back([&value, &random] { value += random() % 2 ? 1 : -1; });
  };
  const std::vector<std::vector<Op>> alike{{Op::Add, Op::Subtract},
                                           {Op::Less, Op::LessEqual, Op::NotEqual},
                                           {Op::Greater, Op::GreaterEqual, Op::Equal},
                                           {Op::And, Op::Or},
                                           {Op::Divide, Op::Modulo},
                                           {Op::BitAnd, Op::BitOr, Op::BitXor}};
  ir::forEachExpr(schedule.body, [&](const ir::Expr &node) {
    auto &expr = const_cast<ir::Expr &>(node);
    if (expr.op == Op::Constant && expr.type == ir::Type::Integer)
      nudge(expr.value);
    if (expr.op == Op::Bit)
      changes.emplace_back(
          [&] { expr = {.op = Op::Constant, .value = random() % 2, .where = expr.where}; });
    if (expr.op == Op::Multiply && expr.type == ir::Type::Element)
      changes.emplace_back([&] { expr.operands[0] = expr.operands[1]; });
    for (const std::vector<Op> &family : alike)
      if (std::ranges::count(family, expr.op) > 0)
        changes.emplace_back([&] { expr.op = family[random() % family.size()]; });
  });
  ir::forEachStmt(schedule.body, [&](const ir::Stmt &node) {
    auto &stmt = const_cast<ir::Stmt &>(node);
    if (stmt.kind == ir::Stmt::Kind::For)
      changes.emplace_back([&] { stmt.reverse = !stmt.reverse; });
    if (stmt.kind == ir::Stmt::Kind::Assign)
      changes.emplace_back([&] { stmt.values = stmt.places; });
  });
  changes[random() % changes.size()]();
  schedule.leaksRounds ^= random() % 3 == 0;
}

/// What the proofs alone establish, with no search for a witness before them.
std::set<Property> provedOf(const ir::Schedule &schedule) {
  const eval::Flow flow(schedule);
  verify::Prover prover(Deadline(2), nullptr);
  verify::Model model(flow, prover);
  std::set<Property> proved;
  const auto attempt = [&](Property property, auto prove) {
    return !prove(model) && proved.insert(property).second;
  };
  try {
    if (!attempt(Property::Safe, verify::proveSafe))
      return proved;
    const bool correct = attempt(Property::Correct, verify::proveCorrect);
    if (attempt(Property::Uniform, verify::proveUniform)) {
      attempt(Property::SquareDistinguisher, verify::proveSquareDistinguisher);
      if (correct)
        attempt(Property::SafeErrors, verify::proveSafeErrors);
    }
  } catch (const GaveUp &) {
    return proved;
  }
  return proved;
}

TEST(Mutants, OtherDummyOperandsAreProvedLiveOnlyIfFaultInjectionAgrees) {
  const ir::Schedule original = loadSchedule("tests/verifier/live_dummies.sched");
  const unsigned columns = original.variables[0].dimensions[1];
  std::mt19937 random(2011);
  std::set<std::vector<mpz_class>> seen;
  std::map<bool, unsigned> verdicts;
  for (unsigned round = 0; round < 20000; ++round) {
    ir::Schedule mutant = original;
    std::vector<mpz_class> &entries = mutant.variables[0].entries;
    const unsigned row = random() % (entries.size() / columns);
    // The last two columns steer the loop, and the others name one of four registers.
    for (unsigned changes = round % 4; changes > 0; --changes)
      entries[row * columns + random() % (columns - 2)] = random() % 4;
    if (!seen.insert(entries).second ||
        BruteForce(mutant, 3, false).broken.contains(Property::Correct))
      continue;
    const bool proved = provedOf(mutant).contains(Property::SafeErrors);
    ++verdicts[proved];
    EXPECT_FALSE(proved && BruteForce(mutant, 5, true).broken.contains(Property::SafeErrors))
        << ir::print(mutant);
  }
  EXPECT_GT(verdicts[true], 1U);
  EXPECT_GT(verdicts[false], 5U);
}

TEST(Mutants, NoProofDisagreesWithBruteForce) {
  std::vector<ir::Schedule> originals;
  for (const char *folder : {"schedules/modexp", "schedules/leaky", "tests/lit/Inputs/cases/proved",
                             "tests/lit/verify/proved"})
    for (ir::Schedule &schedule : loadFolder(folder))
      originals.push_back(std::move(schedule));

  std::mt19937 random(2011);
  std::map<Property, unsigned> proofs;
  std::map<Property, unsigned> breaks;
  const std::size_t count = originals.size() * (std::getenv("ATOMC_LONG_TESTS") ? 30 : 2);
  for (std::size_t round = 0; round < count; ++round) {
    ir::Schedule mutant = originals[round % originals.size()];
    mutant.resists = {{Property::SquareDistinguisher}};
    mutate(mutant, random);
    const std::set<Property> proved = provedOf(mutant);
    for (const Property property : proved)
      ++proofs[property];
    if (proved.empty())
      continue;
    for (const Property property :
         BruteForce(mutant, 6, proved.contains(Property::SafeErrors)).broken) {
      ++breaks[property];
      EXPECT_FALSE(proved.contains(property)) << nameOf(property) << '\n' << ir::print(mutant);
    }
  }
  // The comparison means something only if both sides often have a say.
  for (const Property property :
       {Property::Correct, Property::Uniform, Property::SquareDistinguisher}) {
    EXPECT_GT(proofs[property], 5U) << nameOf(property);
    EXPECT_GT(breaks[property], 5U) << nameOf(property);
  }
}

} // namespace
} // namespace atomc::test
