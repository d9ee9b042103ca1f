// What is left of a schedule for a built-in base, run on its tables, against the plain power.

#include "eval/residues.h"
#include "eval/run.h"
#include "eval/valid_exponent.h"
#include "frontend/sema/library.h"
#include "frontend/sema/sema.h"
#include "lower/fold.h"
#include "support/files.h"
#include "support/limits.h"

#include <gtest/gtest.h>

#include <filesystem>

namespace atomc::lower {
namespace {

ir::Schedule readFrom(const std::string &path) {
  return sema::readSchedule(readTextFile(ATOMC_TESTS_DIR "/lit/" + path, limits::sourceBytes), {});
}

ir::Schedule fromLibrary(const std::string &name) {
  return sema::readSchedule(sema::findInLibrary(name), {});
}

Folded foldAt(const ir::Schedule &schedule, unsigned k, Folding folding) {
  const eval::Residues generic = eval::Residues::generic();
  return foldBase(schedule, k,
                  {.field = curves::Field::prime(generic.modulus),
                   .base = {{ir::CurveValue::X, {generic.base}}}},
                  folding);
}

/// Residues in which each cell of a table holds its entry.
struct WithTables : eval::Residues {
  std::map<unsigned, mpz_class> cells;

  mpz_class leaf(const eval::Node &node, eval::NodeId id) const {
    const bool isEntry = node.kind == eval::Node::Kind::Unset && cells.contains(node.cell);
    return isEntry ? cells.at(node.cell) : Residues::leaf(node, id);
  }
};

void expectSameResults(const ir::Schedule &schedule, unsigned k, Folding folding) {
  SCOPED_TRACE(schedule.name + " at k = " + std::to_string(k));
  if (!eval::findValidExponent(schedule, k))
    return;
  const Folded folded = foldAt(schedule, k, folding);
  const eval::Flow source(schedule);
  const eval::Flow flow(folded.schedule);
  WithTables residues{eval::Residues::generic()};
  for (const auto &[variable, table] : folded.tables)
    for (unsigned at = 0; at < table.entries.size(); ++at)
      residues.cells[flow.firstCell(variable) + at] = table.entries[at].x;

  gmp_randclass random(gmp_randinit_lc_2exp_size, 64);
  const unsigned bits = k * schedule.pairs();
  for (const mpz_class &wish :
       {mpz_class(0), mpz_class((mpz_class(1) << bits) - 1), mpz_class(random.get_z_bits(bits)),
        mpz_class(random.get_z_bits(bits))}) {
    const eval::Input input{k, eval::findValidExponent(schedule, k, wish).value()};
    const eval::Run before = eval::run(source, input);
    const eval::Run after = eval::run(flow, input);
    ASSERT_EQ(after.end, eval::Run::End::Returned);
    EXPECT_EQ(after.failed, before.failed);
    if (before.failed)
      continue;
    const std::vector<mpz_class> values = eval::evaluate(after.tape, residues);
    EXPECT_EQ(values.at(*after.tape.result),
              eval::evaluate(before.tape, eval::Residues::generic()).at(*before.tape.result));
    EXPECT_EQ(after.tape.checks.size(), before.tape.checks.size());
    for (const eval::Tape::Check &check : after.tape.checks)
      EXPECT_EQ(values[check.left], values[check.right]);
  }
}

void expectSameResults(const ir::Schedule &schedule) {
  for (const unsigned k : {1, 4, 11})
    for (const Folding folding : {Folding::Tables, Folding::Running})
      expectSameResults(schedule, k, folding);
}

TEST(Folding, KeepsTheResultsOfTheLibrary) {
  for (const std::string &name : sema::librarySchedules())
    if (const ir::Schedule schedule = fromLibrary(name);
        !schedule.isWrapper() && !schedule.isOperation() && !schedule.points)
      expectSameResults(schedule, 7, Folding::Running);
}

TEST(Folding, KeepsTheResultsOfOtherLayouts) {
  for (const auto &file :
       std::filesystem::directory_iterator(ATOMC_TESTS_DIR "/lit/fixed_base/Inputs"))
    expectSameResults(readFrom("fixed_base/Inputs/" + file.path().filename().string()));
  for (const std::string name :
       {"bgmw256", "comb_branch", "hamburg_comb", "moller_window", "wnaf_stored"})
    expectSameResults(readFrom("Inputs/cases/wanted/" + name + ".sched"));
}

struct Shape {
  std::size_t entries;
  unsigned widest;
  unsigned squarings;
  unsigned products;

  bool operator==(const Shape &) const = default;
};

Shape shapeOf(const ir::Schedule &schedule, unsigned k, Folding folding = Folding::Running) {
  const Folded folded = foldAt(schedule, k, folding);
  unsigned widest = 0;
  for (const auto &[variable, table] : folded.tables)
    widest = std::max(widest, table.width);
  const eval::Flow flow(folded.schedule);
  const eval::Tape tape = eval::run(flow, {k, 1}).tape;
  return {folded.entries(), widest, tape.count(eval::Node::Kind::Square),
          tape.count(eval::Node::Kind::Multiply)};
}

TEST(Folding, LeavesWhatThePapersCount) {
  EXPECT_EQ(shapeOf(readFrom("Inputs/cases/wanted/bgmw256.sched"), 256), (Shape{512, 4, 0, 128}));
  EXPECT_EQ(shapeOf(readFrom("Inputs/cases/wanted/hamburg_comb.sched"), 64), (Shape{2, 2, 32, 32}));
  EXPECT_EQ(shapeOf(readFrom("fixed_base/Inputs/lim_lee.sched"), 60), (Shape{16, 8, 10, 20}));
  EXPECT_EQ(shapeOf(readFrom("fixed_base/Inputs/digit_major.sched"), 12), (Shape{24, 4, 0, 6}));
}

TEST(Folding, TabulatesARunningPowerOnlyIfAsked) {
  const ir::Schedule schedule = readFrom("fixed_base/Inputs/window_by_window.sched");
  EXPECT_EQ(shapeOf(schedule, 20), (Shape{40, 4, 0, 10}));
  EXPECT_EQ(shapeOf(schedule, 20, Folding::Tables), (Shape{0, 0, 20, 20}));
}

TEST(Folding, GivesEachUnsetRegisterItsOwnValue) {
  const Folded folded =
      foldAt(readFrom("fixed_base/Inputs/unset_factors.sched"), 4, Folding::Tables);
  ASSERT_EQ(folded.entries(), 2U);
  EXPECT_NE(folded.tables.begin()->second.entries[0].x,
            folded.tables.rbegin()->second.entries[0].x);
}

TEST(Folding, StoresOnlyWhatSafeErrorsCovers) {
  // Each of its powers goes straight into a product or the check.
  EXPECT_GT(shapeOf(fromLibrary("boscher_rtl"), 16).entries, 15U);
  ir::Schedule windows = fromLibrary("fixed_window");
  EXPECT_NE(shapeOf(windows, 16).entries, 0U);
  windows.resists.push_back({ir::Property::SafeErrors});
  EXPECT_EQ(shapeOf(windows, 16).entries, 0U);
}

} // namespace
} // namespace atomc::lower
