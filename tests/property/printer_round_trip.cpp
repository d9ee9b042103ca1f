#include "schedule_sources.h"

#include "ir/printer.h"

#include <gtest/gtest.h>

#include <map>

namespace atomc::test {
namespace {

// Equality of everything but names and places.
bool same(const ir::Expr &a, const ir::Expr &b);
bool same(const ir::Stmt &a, const ir::Stmt &b);

bool same(const ir::Variable &a, const ir::Variable &b) {
  return a.kind == b.kind && a.dimensions == b.dimensions && a.entries == b.entries;
}

bool same(const ir::Resistance &a, const ir::Resistance &b) {
  return a.property == b.property;
}

template <class Node> bool same(const std::vector<Node> &a, const std::vector<Node> &b) {
  return std::ranges::equal(a, b, [](const Node &x, const Node &y) { return same(x, y); });
}

bool same(const ir::Expr &a, const ir::Expr &b) {
  return a.op == b.op && a.type == b.type && a.value == b.value && a.variable == b.variable &&
         a.index == b.index && same(a.operands, b.operands);
}

bool same(const ir::Stmt &a, const ir::Stmt &b) {
  return a.kind == b.kind && a.variable == b.variable && a.reverse == b.reverse &&
         same(a.places, b.places) && same(a.values, b.values) && same(a.body, b.body) &&
         same(a.otherwise, b.otherwise) && same(a.invariants, b.invariants);
}

bool same(const ir::Schedule &a, const ir::Schedule &b) {
  return a.algebra == b.algebra && a.leaksRounds == b.leaksRounds && a.mayFail == b.mayFail &&
         same(a.requirements, b.requirements) && same(a.resists, b.resists) &&
         same(a.variables, b.variables) && same(a.body, b.body);
}

/// Inlining numbers the variables in another order than that of their declarations.
class Renumberer {
public:
  explicit Renumberer(const ir::Schedule &schedule) : old_(schedule), result_(schedule) {
    result_.variables.clear();
    renumber(result_.body);
  }
  const ir::Schedule &result() const { return result_; }

private:
  void renumber(std::vector<ir::Expr> &exprs) {
    for (ir::Expr &expr : exprs) {
      if (expr.op == ir::Op::Load)
        expr.variable = numbers_.at(expr.variable);
      renumber(expr.operands);
    }
  }

  void renumber(ir::Block &block) {
    for (ir::Stmt &stmt : block) {
      if (stmt.kind == ir::Stmt::Kind::Declare || stmt.kind == ir::Stmt::Kind::For) {
        numbers_[stmt.variable] = result_.variables.size();
        result_.variables.push_back(old_.variables[stmt.variable]);
        stmt.variable = numbers_[stmt.variable];
      }
      for (std::vector<ir::Expr> *exprs : {&stmt.places, &stmt.values, &stmt.invariants})
        renumber(*exprs);
      renumber(stmt.body);
      renumber(stmt.otherwise);
    }
  }

  const ir::Schedule &old_;
  ir::Schedule result_;
  std::map<ir::VariableId, ir::VariableId> numbers_;
};

void expectRoundTrip(const ir::Schedule &schedule) {
  const std::string text = ir::print(schedule);
  const ir::Schedule again = readText(text);
  EXPECT_TRUE(same(Renumberer(schedule).result(), Renumberer(again).result()))
      << schedule.source->text() << text;
  EXPECT_EQ(ir::print(again), text);
}

/// How the value of a declaration comes back.
std::string reprinted(const std::string &declaration) {
  const ir::Schedule schedule =
      readText("schedule s(m: ring, d: secret bits[k]) -> ring computes m ** d {"
               "const C = -3; matrix M = [4, 5]; var a = 0; var b = 0; var c = 0;" +
               declaration + "; return m; }");
  return ir::print(schedule, schedule.body.rbegin()[1].values[0]);
}

TEST(Printer, InlinedCodeAndInvariantsReadBack) {
  expectRoundTrip(readText(R"(
    import recodings;
    proc twice(a: ring) -> ring { reg t = a + a; let i = 1; return t; }
    schedule s(m: ring, d: secret bits[k]) -> ring computes m ** d {
      reg t = twice(twice(m * m));
      var carry = 0;
      let part = d[1..k - 1];
      for i in 0..k
        invariant (-t) ** (-i) == (m ** 2) ** part[i..3] * inv(t) and 0 <= carry
        invariant d >> i == part
      {
        let digit = naf(part, i, carry);
        t = twice(t);
      }
      atomic while carry invariant (carry ? t : 1) == m ** (not carry) { carry = 0; }
      return t;
    })"));
}

TEST(Printer, StoredSchedulesReadBack) {
  const std::vector<ir::Schedule> schedules = storedSchedules();
  ASSERT_GE(schedules.size(), 37U);
  for (const ir::Schedule &schedule : schedules)
    expectRoundTrip(schedule);
}

TEST(Printer, RandomSchedulesReadBack) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 1000; ++i)
    expectRoundTrip(readText(randomSchedule(random)));
}

TEST(Printer, RenamesVariablesThatClash) {
  for (const char *name : {"m", "x", "for"})
    for (ir::Schedule &schedule : storedSchedules()) {
      for (ir::Variable &variable : schedule.variables)
        variable.name = name;
      expectRoundTrip(schedule);
    }
}

TEST(Printer, KeepsOnlyNeededParentheses) {
  EXPECT_EQ(reprinted("let x = a ? b : (c ? (a or (b and (c == (a | (b ^ (c & (a << (b + (c * "
                      "(-a)))))))))) : 0)"),
            "a ? b : c ? a or b and c == a | b ^ c & a << b + c * -a : 0");
  EXPECT_EQ(reprinted("let x = ((a - b) - (b - c))"), "a - b - (b - c)");
  EXPECT_EQ(reprinted("let x = (a < b) < c"), "(a < b) < c");
  EXPECT_EQ(reprinted("let x = (not a) == not (b == c)"), "not a == not (b == c)");
  EXPECT_EQ(reprinted("let x = (a ? b : c) ? a : b"), "(a ? b : c) ? a : b");
  EXPECT_EQ(reprinted("reg x = (m * m) / 4 * (m / 2)"), "m * m / 4 * (m / 2)");
}

TEST(Folding, FoldsIntegersButNeverElements) {
  EXPECT_EQ(reprinted("let x = a + (7 / -2 + -7 % 3 + M[1]) * C"), "a + -9");
  EXPECT_EQ(reprinted("let x = 1 << 70 >> 68"), "4");
  EXPECT_EQ(reprinted("reg x = 2 * 3 + 1 / 2"), "2 * 3 + 1 / 2");
  EXPECT_EQ(reprinted("reg x = 1 ? m / 1 : C"), "1 ? m : -3");
  EXPECT_EQ(reprinted("reg x = m / (1 << 3)"), "m / 8");
}

TEST(Folding, LeavesFaultsForTheVerifier) {
  EXPECT_EQ(reprinted("let x = 1 ? 2 : 3 / 0"), "1 ? 2 : 3 / 0");
  EXPECT_EQ(reprinted("let x = 0 and M[1 + 1]"), "0 and M[2]");
  EXPECT_EQ(reprinted("let x = 1 << C"), "1 << -3");
}

} // namespace
} // namespace atomc::test
