#include "integer_schedules.h"

#include "lower/ranges.h"
#include "support/diagnostic.h"
#include "tests/property/schedule_sources.h"

#include <llvm/ADT/StringExtras.h>

namespace atomc::test {
namespace {

constexpr unsigned operandCount = 10;

/// Each random choice is a statement of its own, or in a braced list, so that a seed gives the same
/// schedule under every compiler.
class Generator {
public:
  explicit Generator(std::mt19937_64 &random) : random_(random) {}

  std::string schedule(unsigned count) {
    std::string head = "schedule s(m: ring, d: secret bits[k]) -> ring computes m ** d {\n"
                       "reg T[2] = [1, m];\nreg sum = 1;\n";
    head += join({"matrix G = [", row(4), ", ", row(4), ", ", row(4), ", ", row(4), "];\n"});
    head += join({"var v[6] = ", row(6), ";\nfor p in 0..4 {\n"});
    for (unsigned i = 0; i < operandCount; ++i)
      head += operand(std::to_string(i), 3 * i);
    const std::string tail = "}\nreturn sum;\n}\n";

    std::string body;
    for (unsigned i = 0; i < count;) {
      const std::string statement = observe("e" + std::to_string(i));
      if (fits(head + statement + tail)) {
        body += statement;
        ++i;
      }
    }
    // Together they may widen the ranges.
    return fits(head + body + tail) ? head + body + tail : schedule(count);
  }

private:
  using Strings = std::initializer_list<std::string>;

  static std::string join(Strings parts) { return llvm::join(parts, ""); }
  unsigned below(std::size_t bound) { return random_() % bound; }
  std::string oneOf(Strings choices) { return choices.begin()[below(choices.size())]; }
  unsigned width() {
    return std::array{2, 3, 6, 7, 8, 9, 15, 16, 17, 31, 32, 33, 62, 63}[below(14)];
  }

  static bool fits(const std::string &text) {
    try {
      lower::inferRanges(readText(text), integerScheduleBits);
      return true;
    } catch (const Error &) {
      return false;
    }
  }

  std::string number(unsigned bits, bool isSigned) {
    const mpz_class limit = mpz_class(1) << bits;
    const mpz_class any = mpz_class(random_()) % limit;
    const mpz_class natural =
        std::array<mpz_class, 6>{0, 1, limit - 1, limit / 2, any, any}[below(6)];
    return (isSigned && below(2) ? mpz_class(-natural - 1) : natural).get_str();
  }

  std::string row(unsigned length) {
    const unsigned bits = width();
    const bool isSigned = below(2);
    std::vector<std::string> entries;
    entries.reserve(length);
    for (unsigned i = 0; i < length; ++i)
      entries.push_back(number(bits, isSigned));
    return '[' + llvm::join(entries, ", ") + ']';
  }

  std::string operand(const std::string &id, unsigned firstBit) {
    const auto bit = [&](unsigned offset) {
      return "d[" + std::to_string(firstBit + offset) + " + 4 * p]";
    };
    const std::string index =
        below(4) == 0 ? "p" : bit(0) + " + 2 * " + bit(1) + " + 4 * " + bit(2);
    return join({"matrix M", id, " = ", row(8), ";\nlet x", id, " = M", id, "[", index, "];\n"});
  }

  std::string leaf() { return 'x' + std::to_string(below(operandCount)); }

  std::string expression(unsigned depth) {
    if (depth == 0)
      return leaf();
    const auto inner = [&] { return '(' + expression(below(depth)) + ')'; };
    const auto innerOrNumber = [&] {
      return below(3) ? inner() : '(' + number(width(), true) + ')';
    };
    switch (below(16)) {
    case 0:
      return join({oneOf({"-", "not "}), inner()});
    case 1:
      return join({inner(), " ? ", inner(), " : ", innerOrNumber()});
    case 2:
      return join({"d[", inner(), oneOf({"", " % 70 - 9", " & 31"}), "]"});
    case 3:
      return join({"G[", oneOf({"p", "2", inner() + " & 3"}), "][",
                   oneOf({"p", "1", inner() + " & 3"}), "]"});
    case 4:
      return join({"v[", inner(), oneOf({" % 6", " & 5", " & 1"}), "]"});
    case 5:
    case 6:
    case 7: {
      const std::string divisor = inner();
      return join({innerOrNumber(), oneOf({" / ", " % "}),
                   oneOf({"3", "7", "-5", "10", "64", "-1", "255", "-0x8000", "1000003",
                          '(' + divisor + " | 1)", '(' + divisor + " ? " + divisor + " : -2)",
                          '(' + divisor + " ? " + divisor + " : 5)"})});
    }
    case 8:
    case 9: {
      const std::string count = inner();
      return join(
          {innerOrNumber(), oneOf({" << ", " >> "}),
           oneOf({"1", "7", "8", "15", "31", "33", "p", '(' + count + " & 7)",
                  '(' + count + " % 33)", '(' + count + " & 63)", '(' + count + " & 0x1ff)"})});
    }
    case 10:
      return join({inner(), " * ", innerOrNumber()});
    default:
      return join({inner(),
                   oneOf({" + ", " - ", " & ", " | ", " ^ ", " == ", " != ", " < ", " <= ", " > ",
                          " >= ", " and ", " or "}),
                   innerOrNumber()});
    }
  }

  std::string observe(const std::string &name) {
    std::string text = join({"let ", name, " = ", expression(1 + below(3)), ";\n"});
    if (below(6) == 0)
      text += join({"v[", leaf(), " % 6] = ", name, ";\n"});
    return text + observeInteger(name, "sum", "T");
  }

  std::mt19937_64 &random_;
};

} // namespace

std::string observeInteger(const std::string &value, const std::string &sum,
                           const std::string &table) {
  return "for b in 0..64 { " + sum + " = " + sum + " + " + sum + " + " + table + "[" + value +
         " >> b & 1]; }\n";
}

std::string integerSchedule(std::mt19937_64 &random, unsigned count) {
  return Generator(random).schedule(count);
}

} // namespace atomc::test
