#include "eval/scalar_range.h"
#include "eval/valid_exponent.h"
#include "ir/integer_ops.h"
#include "smt/problem.h"
#include "support/diagnostic.h"
#include "support/limits.h"
#include "support/number.h"
#include "verify/requirements.h"

#include <algorithm>
#include <set>

// An input counts only once the requirements have been evaluated on it. What Z3 is given may allow
// more than they do, and never less, so there is no input if it finds no model. As in the ranges of
// scalars, a divisor is taken to be at least 1 and a count at least 0: that is for `safe` to prove.

namespace atomc::verify {
namespace {

using ScalarOp = ir::Wrapper::Op;
/// A range for each parameter.
using ParameterRanges = std::vector<eval::ScalarRange>;

constexpr unsigned shortLengthsTried = 8;
constexpr unsigned lengthsAskedFor = 24;

bool isArithmetic(ScalarOp op) {
  return op >= ScalarOp::Add && op <= ScalarOp::Modulo;
}

/// Whether a node only measures its operands, as a Length does.
bool isMeasure(const ir::Wrapper::Node &node) {
  return !node.operands.empty() && node.op != ScalarOp::PowerOfTwo && !isArithmetic(node.op);
}

/// The nodes whose values the requirements read, in order.
std::set<ir::Wrapper::NodeId> nodesRequired(const ir::Wrapper &wrapper) {
  std::set<ir::Wrapper::NodeId> nodes;
  for (const ir::Wrapper::Requirement &requirement : wrapper.requirements)
    nodes.insert({requirement.left, requirement.right});
  for (ir::Wrapper::NodeId id = wrapper.nodes.size(); id-- > 0;)
    if (const ir::Wrapper::Node &node = wrapper.nodes[id]; nodes.contains(id) && !isMeasure(node))
      nodes.insert(node.operands.begin(), node.operands.end());
  return nodes;
}

/// False if no parameters in these ranges meet the wrapper's own requirements. Exact for points.
bool mayMeetRequirements(const ir::Wrapper &wrapper, const eval::WrapperSizes &sizes,
                         const ParameterRanges &parameters) {
  std::vector<eval::ScalarRange> ranges = sizes.ranges;
  for (const ir::Wrapper::NodeId id : nodesRequired(wrapper))
    if (const ir::Wrapper::Node &node = wrapper.nodes[id]; node.op == ScalarOp::Scalar)
      ranges[id] = parameters[node.index];
    else if (isArithmetic(node.op))
      ranges[id] = eval::applyToRanges(node.op, ranges[node.operands[0]], ranges[node.operands[1]]);
  return std::ranges::all_of(wrapper.requirements, [&](const ir::Wrapper::Requirement &each) {
    const auto [low, high] =
        eval::applyToRanges(ScalarOp::Subtract, ranges[each.left], ranges[each.right]);
    const auto holdsAt = [&](const mpz_class &difference) {
      return ir::applyBinary(each.comparison, difference, 0) != 0;
    };
    return holdsAt(low) || holdsAt(high) || (low < 0 && high > 0 && holdsAt(0));
  });
}

/// The requirements as constraints on integers.
class ScalarProblem {
public:
  /// At any lengths.
  explicit ScalarProblem(const ir::Schedule &schedule) : wrapper_(*schedule.wrapper) {
    for (const ir::Wrapper::Parameter &parameter : wrapper_.parameters) {
      lengths_.push_back(between(constant(1), constant(parameter.isElement() ? 1 : limit)));
      parameters_.push_back(
          between(constant(0), apply(ir::Op::Subtract, powerOfTwo(lengths_.back()), constant(1))));
    }
    encode(schedule, nullptr);
    relatePowers();
  }

  ScalarProblem(const ir::Schedule &schedule, const eval::WrapperSizes &sizes,
                const std::vector<unsigned> &lengths, const ParameterRanges &ranges)
      : wrapper_(*schedule.wrapper) {
    for (unsigned at = 0; at < ranges.size(); ++at) {
      lengths_.push_back(constant(lengths[at]));
      parameters_.push_back(between(constant(ranges[at].low), constant(ranges[at].high)));
    }
    encode(schedule, &sizes);
  }

  std::optional<std::vector<mpz_class>> findParameters(const Deadline &deadline) const {
    return find(parameters_, deadline);
  }

  /// Others on each call.
  std::optional<std::vector<unsigned>> findLengths(const Deadline &deadline) {
    const std::optional<std::vector<mpz_class>> found = find(lengths_, deadline);
    if (!found)
      return std::nullopt;
    std::vector<unsigned> lengths;
    std::vector<smt::Term> differences;
    for (unsigned at = 0; at < found->size(); ++at) {
      lengths.push_back((*found)[at].get_ui());
      differences.push_back(smt::apply("distinct", {lengths_[at].term, (*found)[at].get_str()}));
    }
    problem_.require(smt::anyOf(differences));
    return lengths;
  }

private:
  static constexpr unsigned limit = limits::exponentBits;

  struct Number {
    smt::Term term;
    std::optional<mpz_class> value;
  };

  std::optional<std::vector<mpz_class>> find(const std::vector<Number> &numbers,
                                             const Deadline &deadline) const {
    std::optional<smt::Problem::Model> model = problem_.solve(deadline);
    if (!model)
      return std::nullopt;
    std::vector<mpz_class> values;
    values.reserve(numbers.size());
    for (const Number &number : numbers)
      values.push_back(number.value.value_or((*model)[number.term]));
    return values;
  }

  static Number constant(const mpz_class &value) {
    return {value < 0 ? smt::apply("-", {mpz_class(-value).get_str()}) : value.get_str(), value};
  }
  static smt::Term holds(const Number &number) {
    return smt::apply("distinct", {number.term, "0"});
  }

  Number anything() { return {problem_.unknown("Int")}; }
  Number named(const smt::Term &term) {
    Number number = anything();
    problem_.require(smt::apply("=", {number.term, term}));
    return number;
  }
  Number between(const Number &low, const Number &high) {
    if (low.term == high.term)
      return low;
    Number number = anything();
    problem_.require(smt::apply("<=", {low.term, number.term, high.term}));
    return number;
  }
  Number atLeast(int least, const Number &number) {
    if (number.value)
      return constant(std::max<mpz_class>(*number.value, least));
    const smt::Term floor = std::to_string(least);
    return named(smt::apply("ite", {smt::apply("<", {number.term, floor}), floor, number.term}));
  }

  Number apply(ir::Op op, const Number &left, const Number &right) {
    static const std::map<ir::Op, const char *> functions{{ir::Op::Add, "+"},
                                                          {ir::Op::Subtract, "-"},
                                                          {ir::Op::Multiply, "*"},
                                                          {ir::Op::Divide, "div"},
                                                          {ir::Op::Modulo, "mod"}};
    static const std::map<ir::Op, const char *> relations{
        {ir::Op::Equal, "="},      {ir::Op::NotEqual, "distinct"}, {ir::Op::Less, "<"},
        {ir::Op::LessEqual, "<="}, {ir::Op::Greater, ">"},         {ir::Op::GreaterEqual, ">="}};
    const auto truth = [&](const smt::Term &condition) {
      return named(smt::apply("ite", {condition, "1", "0"}));
    };
    if (left.value && right.value && !ir::faultOf(op, *left.value, *right.value))
      return constant(ir::applyBinary(op, *left.value, *right.value));
    if (functions.contains(op))
      return named(smt::apply(functions.at(op), {left.term, right.term}));
    if (relations.contains(op))
      return truth(smt::apply(relations.at(op), {left.term, right.term}));
    if (op == ir::Op::And || op == ir::Op::Or)
      return truth(smt::apply(op == ir::Op::And ? "and" : "or", {holds(left), holds(right)}));
    return anything();
  }

  /// Of a count that is not negative.
  Number powerOfTwo(const Number &count) {
    if (count.value && *count.value <= ir::maxIntegerBits)
      return constant(mpz_class(1) << count.value->get_ui());
    Number power = anything();
    problem_.require(smt::apply("<", {count.term, power.term}));
    powers_.emplace_back(count, power);
    return power;
  }

  /// Powers grow with their counts. They are exact around the constants.
  void relatePowers() {
    std::vector<std::pair<Number, Number>> known = powers_;
    for (const unsigned count : notableCounts_)
      known.emplace_back(constant(count), constant(mpz_class(1) << count));
    const auto relate = [&](const auto &a, const auto &b) {
      const auto implies = [&](const char *relation, const smt::Term &least) {
        problem_.require(smt::apply("=>", {smt::apply(relation, {a.first.term, b.first.term}),
                                           smt::apply("<=", {least, b.second.term})}));
      };
      implies("<=", a.second.term);
      implies("<", smt::apply("*", {"2", a.second.term}));
    };
    for (const auto &power : powers_)
      for (const auto &other : known) {
        relate(power, other);
        relate(other, power);
      }
  }

  Number encodeNode(const ir::Wrapper::Node &node, const std::vector<Number> &values) {
    const auto operand = [&](unsigned at) -> const Number & { return values[node.operands[at]]; };
    switch (node.op) {
    case ScalarOp::Constant:
      return constant(node.value);
    case ScalarOp::Scalar:
      return parameters_[node.index];
    case ScalarOp::PowerOfTwo:
      return powerOfTwo(atLeast(0, operand(0)));
    case ScalarOp::Add:
      return apply(ir::Op::Add, operand(0), operand(1));
    case ScalarOp::Subtract:
      return apply(ir::Op::Subtract, operand(0), operand(1));
    case ScalarOp::Multiply:
      return apply(ir::Op::Multiply, operand(0), operand(1));
    case ScalarOp::Divide:
      return apply(ir::Op::Divide, operand(0), atLeast(1, operand(1)));
    case ScalarOp::Modulo:
      return apply(ir::Op::Modulo, operand(0), atLeast(1, operand(1)));
    default:
      const ir::Wrapper::Node &measured = wrapper_.nodes[node.operands[0]];
      return node.op == ScalarOp::Length && measured.op == ScalarOp::Scalar
                 ? lengths_[measured.index]
                 : atLeast(1, anything());
    }
  }

  Number bit(const Number &index) {
    const Number &exponent = parameters_[ir::Wrapper::exponent];
    if (index.value)
      return *index.value < 0 || *index.value >= limit
                 ? constant(0)
                 : apply(ir::Op::Modulo, apply(ir::Op::Divide, exponent, powerOfTwo(index)),
                         constant(2));
    Number value = between(constant(0), constant(1));
    const Number weight = powerOfTwo(atLeast(0, index));
    problem_.require(
        smt::apply("=>", {holds(value), smt::apply("<=", {weight.term, exponent.term})}));
    return value;
  }

  /// What a callee requires of the wrapper's own exponent.
  Number encodeInherited(const ir::Expr &expr) {
    const auto operand = [&](unsigned at) { return encodeInherited(expr.operands[at]); };
    if (expr.operands.empty())
      return expr.op == ir::Op::Length ? lengths_[ir::Wrapper::exponent] : constant(expr.value);
    const Number first = operand(0);
    if (expr.op == ir::Op::Bit)
      return bit(first);
    if (expr.operands.size() == 1)
      return apply(expr.op == ir::Op::Not ? ir::Op::Equal : ir::Op::Subtract, constant(0), first);
    const Number second = operand(1);
    if (expr.op == ir::Op::Select)
      return named(smt::apply("ite", {holds(first), second.term, operand(2).term}));
    // SMT-LIB rounds another way for a negative divisor.
    if ((expr.op == ir::Op::Divide || expr.op == ir::Op::Modulo) && second.value.value_or(0) <= 0)
      return anything();
    return apply(expr.op, first, second);
  }

  void encode(const ir::Schedule &schedule, const eval::WrapperSizes *sizes) {
    std::vector<Number> values(wrapper_.nodes.size());
    for (const ir::Wrapper::NodeId id : nodesRequired(wrapper_)) {
      const ir::Wrapper::Node &node = wrapper_.nodes[id];
      values[id] =
          sizes && isMeasure(node) ? constant(sizes->ranges[id].low) : encodeNode(node, values);
      if (const std::optional<mpz_class> &value = values[id].value; value && *value > 0)
        notableCounts_.insert({bitLength(*value) - 1, bitLength(*value)});
    }
    for (const ir::Wrapper::Requirement &each : wrapper_.requirements)
      problem_.require(holds(apply(each.comparison, values[each.left], values[each.right])));
    for (const ir::Expr &requirement : schedule.requirements)
      problem_.require(holds(encodeInherited(requirement)));
  }

  const ir::Wrapper &wrapper_;
  smt::Problem problem_;
  /// By parameter.
  std::vector<Number> lengths_;
  std::vector<Number> parameters_;
  /// Each count that is not known, with its power of two.
  std::vector<std::pair<Number, Number>> powers_;
  std::set<unsigned> notableCounts_{0, 1};
};

/// Looks for lengths at which the wrapper admits an input.
class LengthSearch {
public:
  LengthSearch(const ir::Schedule &schedule, const Deadline &deadline)
      : schedule_(schedule), deadline_(deadline) {}

  bool admitsInput() {
    const std::optional<unsigned> k = eval::findValidLength(schedule_, deadline_);
    if (!k)
      return false;
    for (unsigned length = 1; length <= shortLengthsTried; ++length)
      if (admitsAt(std::max(*k, length), length))
        return true;
    if (const std::optional<bool> answer = askForLengths())
      return *answer;
    // Z3 knows nothing of the lengths of the calls. A callee can be given some leading zeros.
    for (unsigned length = 1; length <= limits::exponentBits; length += length < 1024 ? 1 : 64) {
      deadline_.enforce();
      if (admitsAt(length, length) || admitsAt(*k, length))
        return true;
    }
    throw GaveUp("none of the lengths that were tried suits the wrapper and its callees");
  }

private:
  std::optional<bool> askForLengths() {
    ScalarProblem problem(schedule_);
    skippedAny_ = false;
    try {
      for (unsigned round = 0; round < lengthsAskedFor; ++round) {
        const std::optional<std::vector<unsigned>> lengths =
            problem.findLengths(deadline_.share(0.5));
        if (!lengths)
          return skippedAny_ ? std::nullopt : std::optional(false);
        if (admitsAt(*lengths))
          return true;
      }
    } catch (const GaveUp &) {
      deadline_.enforce();
    }
    return std::nullopt;
  }

  bool admitsAt(unsigned k, unsigned further) {
    std::vector<unsigned> lengths(schedule_.wrapper->parameters.size(), further);
    lengths[ir::Wrapper::exponent] = k;
    return admitsAt(lengths);
  }

  bool admitsAt(const std::vector<unsigned> &lengths) {
    try {
      return wrapperAdmitsInput(schedule_, {lengths}, deadline_.share(0.1));
    } catch (const Error &) {
      return false; // It cannot be compiled at these lengths.
    } catch (const GaveUp &) {
      skippedAny_ = true;
      return false;
    }
  }

  const ir::Schedule &schedule_;
  const Deadline &deadline_;
  /// Whether some lengths were left undecided.
  bool skippedAny_ = false;
};

} // namespace

bool wrapperAdmitsInput(const ir::Schedule &schedule, const Deadline &deadline) {
  const ir::Wrapper &wrapper = *schedule.wrapper;
  const auto requiresNothing = [](const ir::Wrapper::Callee &callee) {
    return callee.schedule.requirements.empty();
  };
  return (wrapper.requirements.empty() && std::ranges::all_of(wrapper.callees, requiresNothing)) ||
         LengthSearch(schedule, deadline).admitsInput();
}

bool wrapperAdmitsInput(const ir::Schedule &schedule, const FixedInputs &fixed,
                        const Deadline &deadline) {
  const ir::Wrapper &wrapper = *schedule.wrapper;
  const eval::WrapperSizes sizes = eval::sizeWrapper(wrapper, fixed.lengths, fixed.values);
  ParameterRanges ranges;
  for (const unsigned length : fixed.lengths)
    ranges.push_back(eval::ScalarRange::ofBits(length));
  for (const auto &[parameter, value] : fixed.values)
    ranges[parameter] = {value, value};
  if (!mayMeetRequirements(wrapper, sizes, ranges))
    return false;

  const unsigned k = fixed.lengths[ir::Wrapper::exponent];
  const auto admits = [&](const std::vector<mpz_class> &values) {
    ParameterRanges point;
    for (unsigned at = 0; at < values.size(); ++at) {
      const mpz_class &value = std::clamp(values[at], ranges[at].low, ranges[at].high);
      point.push_back({value, value});
    }
    return mayMeetRequirements(wrapper, sizes, point) &&
           eval::meetsRequirements(schedule, k, point[ir::Wrapper::exponent].low);
  };
  const std::optional<mpz_class> exponent = eval::findValidExponent(schedule, k, 0, deadline);
  if (!exponent)
    return false;
  std::vector<mpz_class> guess;
  for (const eval::ScalarRange &range : ranges)
    guess.push_back(range.high);
  guess[ir::Wrapper::exponent] = *exponent;
  if (admits(guess))
    return true;

  const auto solve = [&] {
    return ScalarProblem(schedule, sizes, fixed.lengths, ranges).findParameters(deadline);
  };
  std::optional<std::vector<mpz_class>> values = solve();
  if (!values || admits(*values))
    return values.has_value();
  // Z3 was not told all that the callees require, so it is given an exponent that meets that.
  ranges[ir::Wrapper::exponent] = {*exponent, *exponent};
  values = solve();
  if (!values || !admits(*values))
    throw GaveUp("no exponent was found that suits both the wrapper and its callees");
  return true;
}

} // namespace atomc::verify
