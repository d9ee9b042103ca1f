// Holds the proof of operations against brute force at tiny sizes. The search for a witness, which
// would hide a false proof, is left out. The proof is given the samples of the original, so it
// tries on each mutant all that was true before.

#include "eval/operation_inputs.h"
#include "frontend/sema/library.h"
#include "frontend/sema/sema.h"
#include "ir/randomness.h"
#include "ir/straight_line.h"
#include "support/files.h"
#include "verify/operations/witness.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <random>
#include <set>

namespace atomc::test {
namespace {

namespace operations = verify::operations;

struct OperationMutant {
  ir::Schedule schedule;
  std::string change;
};

/// Keeps the numbers of the nodes.
std::optional<OperationMutant> mutateOperation(ir::Schedule schedule, std::mt19937_64 &random) {
  const auto operation = std::make_shared<ir::Operation>(*schedule.operation);
  schedule.operation = operation;
  const auto drop = [&](auto &conditions) -> std::optional<OperationMutant> {
    if (conditions.empty())
      return std::nullopt;
    const auto dropped = conditions.begin() + static_cast<long>(random() % conditions.size());
    const std::string text(dropped->where.text());
    conditions.erase(dropped);
    return OperationMutant{schedule, "without " + text};
  };
  const std::uint64_t kind = random() % 8;
  if (kind < 3)
    return kind == 0 ? drop(operation->tests) : drop(operation->assumptions);

  const ir::VariableId id = random() % schedule.variables.size();
  ir::Expr &node = schedule.body[id].values[0];
  std::string change = "node " + std::to_string(id) + ", " + std::string(node.where.text());
  if (node.op == ir::Op::Constant && !node.isElement()) {
    node.value += node.value == 0 || random() % 2 == 0 ? 1 : -1;
    return OperationMutant{schedule, change + ", is " + node.value.get_str()};
  }
  if ((node.op == ir::Op::Add || node.op == ir::Op::Subtract) && random() % 2 == 0) {
    node.op = node.op == ir::Op::Add ? ir::Op::Subtract : ir::Op::Add;
    return OperationMutant{schedule, change + ", has the other sign"};
  }
  if (node.operands.empty())
    return std::nullopt;
  // Another operand, unless that breaks a rule of the language.
  const std::size_t at = random() % node.operands.size();
  const ir::VariableId old = node.input(at);
  const ir::VariableId other = random() % id;
  const auto kindOf = [&](ir::VariableId each) {
    const ir::Expr &value = schedule.valueOf(each);
    const auto modulus = value.isElement() ? ir::modulusOf(schedule, each) : std::nullopt;
    const std::vector<ir::VariableId> parts = ir::partsOf(schedule, each);
    const bool isSize = std::ranges::all_of(parts, [&](ir::VariableId part) {
      const ir::Expr &read = schedule.valueOf(part);
      return !ir::readsParameter(read) && !ir::drawsRandom(read) && !read.isElement();
    });
    return std::tuple(value.type, modulus, ir::isCondition(value), isSize);
  };
  if (other == old || kindOf(other) != kindOf(old) || (node.op == ir::Op::Residue && at == 1) ||
      node.isRandomElement() || node.op == ir::Op::ModularInverse || node.op == ir::Op::Select)
    return std::nullopt;
  node.operands[at].variable = other;
  return OperationMutant{schedule, change + ", reads node " + std::to_string(other)};
}

struct Faults {
  bool unsafe = false;
  bool wrong = false;
};

Faults findFaults(const ir::Schedule &schedule, unsigned runs) {
  using End = eval::OperationRun::End;
  const std::vector<curves::Curve> &curves = operations::tinyCurves();
  Faults faults;
  for (unsigned seed = 0; seed < runs && !faults.unsafe && !faults.wrong; ++seed)
    try {
      const eval::SizedOperation sized(schedule, 1 + seed % 4 / 3, curves[seed % curves.size()]);
      const auto inputs = findOperationInputs(sized, {.seed = seed, .edges = true, .attempts = 8});
      if (!inputs)
        continue;
      eval::Luck luck{.seed = seed};
      if (seed % 3 == 0)
        luck.values = {static_cast<int>(seed / 3 % 4) - 1};
      const eval::OperationRun run = runOperation(sized, *inputs, luck);
      faults.unsafe = run.end == End::Unsafe;
      faults.wrong = run.end == End::CheckFailed || run.falsePostcondition;
    } catch (const Error &) {
      continue; // It cannot be compiled so.
    }
  return faults;
}

std::vector<ir::Schedule> operationsOnAnyCurve() {
  std::vector<std::shared_ptr<const SourceFile>> sources;
  for (const std::string &name : sema::libraryOperations())
    sources.push_back(sema::findInLibrary(name));
  std::set<std::filesystem::path> paths;
  for (const auto &entry :
       std::filesystem::directory_iterator(ATOMC_SOURCE_ROOT "/tests/lit/operations/Inputs"))
    if (entry.path().extension() == ".sched")
      paths.insert(entry.path());
  for (const std::filesystem::path &path : paths)
    sources.push_back(readTextFile(path, 1 << 16));
  std::vector<ir::Schedule> schedules;
  for (const auto &source : sources)
    if (ir::Schedule schedule = sema::readSchedule(source, {}); !schedule.operation->curve)
      schedules.push_back(std::move(schedule));
  return schedules;
}

TEST(OperationMutants, ThatAreWrongAreNotProved) {
  const bool isLong = std::getenv("ATOMC_LONG_TESTS") != nullptr;
  std::mt19937_64 random(1 + GTEST_FLAG_GET(random_seed));
  unsigned judged = 0;
  const std::vector<ir::Schedule> originals = operationsOnAnyCurve();
  for (const ir::Schedule &original : originals) {
    if (!isLong && random() % 2 == 0)
      continue;
    operations::WitnessSearch search(original, nullptr);
    search.sample(Deadline::never());
    std::set<std::string> seen;
    for (unsigned left = isLong ? 16 : 1, tries = 0; left > 0 && tries < 256; ++tries) {
      const std::optional<OperationMutant> mutant = mutateOperation(original, random);
      if (!mutant || !seen.insert(mutant->change).second)
        continue;
      const Faults faults = findFaults(mutant->schedule, isLong ? 512 : 64);
      if (!faults.unsafe && !faults.wrong)
        continue;
      --left;
      verify::Prover prover(Deadline(20), nullptr);
      try {
        const operations::Findings findings =
            operations::prove(mutant->schedule, nullptr, search.samples(), faults.wrong, prover);
        EXPECT_TRUE(findings.safe || (faults.wrong && findings.correct))
            << original.name << ": " << mutant->change;
        ++judged;
      } catch (const GaveUp &reason) {
        std::cout << original.name << ": " << mutant->change << ": " << reason.what() << '\n';
      }
    }
  }
  std::cout << judged << " wrong mutants\n";
  EXPECT_GE(judged, originals.size() / 4);
}

} // namespace
} // namespace atomc::test
