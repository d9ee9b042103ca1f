#include "schedule_sources.h"

#include "frontend/sema/sema.h"
#include "ir/operators.h"
#include "support/files.h"
#include "support/limits.h"

#include <filesystem>

namespace atomc::test {
namespace {

/// Each random choice is a statement of its own, or in a braced list, so that a seed gives the same
/// schedule under every compiler.
class Generator {
public:
  explicit Generator(std::mt19937_64 &random) : random_(random) {}

  std::string schedule() {
    return join(
        {"schedule s(m: ring, d: secret bits[k]) -> ring computes m ** d may fail ",
         oneOf({"", "", "requires d[k - 1] == 1", "requires d[0] or d[1] requires not d[2]"}),
         "{ matrix M = [[0, 1, -3], [2, 70, 1]]; reg R[2] = [1, m];\n",
         "var x = 0; var y = k - 1; var z = 1; var v[3] = [0, 1, 2];\n", longArray(), statements(3),
         "return R[0]; }\n"});
  }

private:
  using Strings = std::initializer_list<std::string>;

  static std::string join(Strings parts) {
    std::string text;
    for (const std::string &part : parts)
      text += part;
    return text;
  }

  /// Too long for the range analysis to follow each element.
  static std::string longArray() {
    std::string text = "var w[70] = [";
    for (int i = 0; i < 70; ++i)
      text += std::to_string(i % 4) + ',';
    return text + "];\n";
  }

  unsigned below(std::size_t bound) { return random_() % bound; }
  std::string oneOf(Strings choices) { return choices.begin()[below(choices.size())]; }

  std::string leaf() {
    if (!locals_.empty() && below(3) == 0)
      return locals_[below(locals_.size())];
    if (below(40) == 0)
      return oneOf({"0x7fffffffffffffff", "-0x4000000000000000", "63", "64"});
    return oneOf({"x",   "x",   "y",    "y",    "z",        "v[0]",         "v[2]",
                  "k",   "0",   "1",    "1",    "2",        "-1",           "-5",
                  "7",   "100", "d[x]", "d[y]", "d[x + 1]", "d[k - 1 - x]", "d[2 * x]",
                  "d[0]"});
  }

  std::string integer(unsigned depth) {
    if (depth == 0)
      return leaf();
    const auto inner = [&] { return '(' + integer(below(depth)) + ')'; };
    switch (below(12)) {
    case 0:
      return join({oneOf({"-", "not "}), inner()});
    case 1:
      return join({inner(), " ? ", inner(), " : ", inner()});
    case 2:
      return join({"d[", inner(), "]"});
    case 3:
      return join({"M[", inner(), " & 1][", inner(), " % 3]"});
    case 4:
      return join({oneOf({"v[", "v[", "w["}), inner(), " % 3]"});
    case 5:
    case 6:
      return join({inner(), oneOf({" + ", " - "}), inner()});
    default:
      const std::string op(ir::binaryOperators[below(std::size(ir::binaryOperators))].spelling);
      return join({inner(), " ", op, " ", op == "<<" ? '(' + leaf() + " % 70)" : inner()});
    }
  }

  std::string element(unsigned depth) {
    if (depth == 0)
      return oneOf({"m", "1", "3", "R[0]", "R[d[x]]"});
    const auto inner = [&] { return '(' + element(below(depth)) + ')'; };
    switch (below(4)) {
    case 0:
      return join({oneOf({"-", "sqr", "inv"}), inner()});
    case 1:
      return join({inner(), oneOf({" / 2", " / 8"})});
    case 2:
      return join({"(", integer(1), ") ? ", inner(), " : ", inner()});
    default:
      return join({inner(), oneOf({" + ", " - ", " * "}), inner()});
    }
  }

  std::string assignment() {
    const std::string place =
        oneOf({"x", "y", "z", "v[0]", "v[1]", "v[z % 3]", "v[d[y]]", "w[d[x]]"});
    return join({place, " = ", below(2) ? join({place, oneOf({" + ", " - "})}) : "", "(",
                 integer(below(3)), ")"});
  }

  std::string fresh() { return "t" + std::to_string(names_++); }

  std::string forLoop(unsigned depth) {
    const std::string counter = fresh();
    const std::string head =
        join({"for ", counter, oneOf({" in ", " in reverse "}),
              oneOf({"0..k", "0..k", "0..3", "-2..k + 1", "x % 5..y % 90", "d[0]..d[x] + 2"})});
    locals_.push_back(counter);
    const std::string body = block(depth);
    locals_.pop_back();
    return head + body;
  }

  std::string atomicLoop(unsigned depth) {
    const std::string step = oneOf({"1", "2", "1 - (z & 1)", "1 + d[y]", "(z != 0)"});
    const std::string toggle = oneOf({"", "z = z & 1 ^ d[x];", "z = d[y] * (1 - (z & 1));"});
    if (below(2))
      return join({"atomic while ", oneOf({"x < k", "k > 2 * x", "x != k", "d[x] == 0"}), " {",
                   statements(depth), toggle, "x = x + (", step, "); }\n"});
    return join({"atomic while ", oneOf({"y >= 0", "y", "0 <= y and not d[y]"}), " {",
                 statements(depth), toggle, "y = y - (", step, "); }\n"});
  }

  std::string statement(unsigned depth) {
    switch (below(depth == 0 ? 7 : 12)) {
    case 0: {
      const std::string text = join({" = ", integer(3), ";\n"});
      return "let " + locals_.emplace_back(fresh()) + text;
    }
    case 1:
      return join({"R[(", integer(2), ") & 1] = ", element(3), ";\n"});
    case 2:
      return join({assignment(), " || ", assignment(), ";\n"});
    case 3:
      return below(2) ? join({"fail if ", integer(2), ";\n"})
                      : join({"check (", element(2), ") == (", element(2), ");\n"});
    case 7:
      return join({"if ", integer(2), block(depth - 1), below(2) ? "else" + block(depth - 1) : ""});
    case 8:
    case 9:
      return forLoop(depth - 1);
    case 10:
    case 11:
      return atomicLoop(depth - 1);
    default:
      return assignment() + ";\n";
    }
  }

  std::string statements(unsigned depth) {
    const std::size_t outer = locals_.size();
    std::string text;
    for (unsigned count = 1 + below(3); count > 0; --count)
      text += statement(below(depth + 1));
    locals_.resize(outer);
    return text;
  }

  std::string block(unsigned depth) { return " {\n" + statements(depth) + "}\n"; }

  std::mt19937_64 &random_;
  std::vector<std::string> locals_;
  unsigned names_ = 0;
};

} // namespace

ir::Schedule readText(const std::string &text) {
  return sema::readSchedule(decodeText("test.sched", text), {});
}

std::vector<ir::Schedule> storedSchedules() {
  std::set<std::filesystem::path> paths;
  for (const char *folder : {"schedules", "tests/lit/Inputs/examples", "tests/lit/Inputs/cases"})
    for (const auto &entry : std::filesystem::recursive_directory_iterator(
             std::filesystem::path(ATOMC_SOURCE_ROOT) / folder))
      if (entry.path().extension() == ".sched" &&
          entry.path().parent_path().filename() != "common" &&
          entry.path().parent_path().filename() != "formulas" &&
          entry.path().parent_path().filename() != "wanted")
        paths.insert(entry.path());
  std::vector<ir::Schedule> schedules;
  schedules.reserve(paths.size());
  for (const std::filesystem::path &path : paths)
    schedules.push_back(sema::readSchedule(readTextFile(path, limits::sourceBytes), {}));
  std::erase_if(schedules, [](const ir::Schedule &schedule) {
    return schedule.isWrapper() || schedule.isOperation();
  });
  return schedules;
}

std::string randomSchedule(std::mt19937_64 &random) {
  return Generator(random).schedule();
}

} // namespace atomc::test
