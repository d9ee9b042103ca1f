#include "eval/requirement_solver.h"

#include "eval/concrete_integers.h"
#include "smt/problem.h"
#include "support/number.h"

#include <algorithm>
#include <map>
#include <tuple>

// Each integer is a signed bit vector that is wide enough for all its values, so nothing wraps.

namespace atomc::eval {
namespace {

constexpr unsigned maxVectorBits = 1 << 14;

class RequirementSolver {
public:
  RequirementSolver(unsigned shortest, unsigned longest) : length_(unknown(shortest, longest)) {}

  void require(const ir::Expr &condition) { problem_.require(holds(encode(condition))); }

  std::optional<Input> solve(mpz_class exponent, const Deadline &deadline) {
    linkReads();
    const std::optional<smt::Problem::Model> model = problem_.solve(deadline);
    if (!model)
      return std::nullopt;
    const unsigned k = valueIn(*model, length_).get_ui();
    for (const auto &[index, bit] : reads_)
      if (const mpz_class at = valueIn(*model, index); at >= 0 && at < k)
        (valueIn(*model, bit) != 0 ? mpz_setbit : mpz_clrbit)(exponent.get_mpz_t(), at.get_ui());
    return Input{k, exponent};
  }

private:
  using Op = ir::Op;

  struct Number {
    mpz_class low;
    mpz_class high;
    /// Empty for a constant.
    smt::Term name;

    bool isConstant() const { return name.empty(); }
    mpz_class magnitude() const { return std::max<mpz_class>(abs(low), abs(high)); }
    unsigned width() const { return bitLength(magnitude()) + 1; }
    bool operator<(const Number &other) const {
      return std::tie(name, low) < std::tie(other.name, other.low);
    }
  };

  static Number constant(const mpz_class &value) { return {value, value}; }
  static std::string sortOf(unsigned width) { return "(_ BitVec " + std::to_string(width) + ')'; }

  static mpz_class valueIn(const smt::Problem::Model &model, const Number &number) {
    const auto found = model.find(number.name);
    if (found == model.end())
      return number.low;
    const mpz_class wrap = mpz_class(1) << number.width();
    return 2 * found->second < wrap ? found->second : mpz_class(found->second - wrap);
  }

  static smt::Term termOf(const Number &number, unsigned width) {
    if (!number.isConstant())
      return smt::apply("(_ sign_extend " + std::to_string(width - number.width()) + ')',
                        {number.name});
    const mpz_class bits = number.low & ((mpz_class(1) << width) - 1);
    return "(_ bv" + bits.get_str() + ' ' + std::to_string(width) + ')';
  }

  static smt::Term compare(const char *relation, const Number &left, const Number &right) {
    const unsigned width = std::max(left.width(), right.width());
    return smt::apply(relation, {termOf(left, width), termOf(right, width)});
  }
  static smt::Term holds(const Number &number) { return compare("distinct", number, constant(0)); }

  [[noreturn]] static void failTooWide() { throw GaveUp("an integer in 'requires' is too large"); }

  Number declare(const mpz_class &low, const mpz_class &high) {
    Number number{low, high};
    if (number.width() > maxVectorBits)
      failTooWide();
    if (low != high)
      number.name = problem_.unknown(sortOf(number.width()));
    return number;
  }

  Number unknown(const mpz_class &low, const mpz_class &high) {
    Number number = declare(low, high);
    if (!number.isConstant()) {
      problem_.require(compare("bvsle", constant(low), number));
      problem_.require(compare("bvsle", number, constant(high)));
    }
    return number;
  }

  /// Gives the result the value of a term that is at least as wide.
  Number assign(Number result, const smt::Term &term) {
    const std::string lowBits = "(_ extract " + std::to_string(result.width() - 1) + " 0)";
    problem_.require(
        smt::apply("=", {termOf(result, result.width()), smt::apply(lowBits, {term})}));
    return result;
  }

  Number choose(const smt::Term &condition, const Number &yes, const Number &no) {
    const Number result = declare(std::min(yes.low, no.low), std::max(yes.high, no.high));
    const unsigned width = result.width();
    return assign(result, smt::apply("ite", {condition, termOf(yes, width), termOf(no, width)}));
  }
  Number truth(const smt::Term &condition) { return choose(condition, constant(1), constant(0)); }

  Number encode(const ir::Expr &expr) {
    std::vector<Number> operands;
    operands.reserve(expr.operands.size());
    for (const ir::Expr &operand : expr.operands)
      operands.push_back(encode(operand));
    switch (expr.op) {
    case Op::Constant:
      return constant(expr.value);
    case Op::Length:
      return length_;
    case Op::Bit:
      return bit(operands[0]);
    case Op::Negate:
      return binary(Op::Subtract, constant(0), operands[0], expr.where);
    case Op::Not:
      return binary(Op::Equal, constant(0), operands[0], expr.where);
    case Op::Select:
      if (operands[0].isConstant())
        return operands[operands[0].low != 0 ? 1 : 2];
      return choose(holds(operands[0]), operands[1], operands[2]);
    default:
      return binary(expr.op, operands[0], operands[1], expr.where);
    }
  }

  Number bit(const Number &index) {
    if (index.high < 0 || index.low >= length_.high)
      return constant(0);
    const auto [read, isNew] = reads_.try_emplace(index);
    if (!isNew)
      return read->second;
    read->second = unknown(0, 1);
    if (index.low < 0 || index.high >= length_.low)
      problem_.require(
          smt::apply("=>", {holds(read->second), smt::allOf({compare("bvsle", constant(0), index),
                                                             compare("bvslt", index, length_)})}));
    return read->second;
  }

  /// Reads at equal indices give equal bits.
  void linkReads() {
    unsigned width = 1;
    bool mayCoincide = false;
    for (const auto &[index, value] : reads_) {
      width = std::max(width, index.width());
      mayCoincide |= !index.isConstant();
    }
    if (!mayCoincide)
      return;
    const smt::Term bitAt = problem_.unknownFunction(sortOf(width), "Bool");
    for (const auto &[index, value] : reads_)
      problem_.require(smt::apply("=", {holds(value), smt::apply(bitAt, {termOf(index, width)})}));
  }

  Number binary(Op op, const Number &left, const Number &right, SourceRange where) {
    static const std::map<Op, const char *> relations{
        {Op::Equal, "="},         {Op::NotEqual, "distinct"}, {Op::Less, "bvslt"},
        {Op::LessEqual, "bvsle"}, {Op::Greater, "bvsgt"},     {Op::GreaterEqual, "bvsge"}};
    static const std::map<Op, const char *> functions{
        {Op::Add, "bvadd"},     {Op::Subtract, "bvsub"},  {Op::Multiply, "bvmul"},
        {Op::Modulo, "bvsmod"}, {Op::ShiftLeft, "bvshl"}, {Op::ShiftRight, "bvashr"},
        {Op::BitAnd, "bvand"},  {Op::BitOr, "bvor"},      {Op::BitXor, "bvxor"}};
    if (left.isConstant() && right.isConstant())
      return constant(applyChecked(op, left.low, right.low, where));
    if (relations.contains(op))
      return truth(compare(relations.at(op), left, right));
    if (op == Op::And || op == Op::Or)
      return truth(smt::apply(op == Op::And ? "and" : "or", {holds(left), holds(right)}));

    // An input on which a requirement faults does not meet it.
    if (op == Op::Divide || op == Op::Modulo)
      problem_.require(holds(right));
    if (op == Op::ShiftLeft || op == Op::ShiftRight)
      problem_.require(compare("bvsge", right, constant(0)));
    const auto [low, high] = boundsOf(op, left, right);
    const Number result = declare(low, high);
    const unsigned width = std::max({left.width(), right.width(), result.width()}) + 1;
    const smt::Term a = termOf(left, width);
    const smt::Term b = termOf(right, width);
    if (op != Op::Divide)
      return assign(result, smt::apply(functions.at(op), {a, b}));
    // The language rounds down, and bvsdiv towards zero.
    const smt::Term multiple = smt::apply("bvsub", {a, smt::apply("bvsmod", {a, b})});
    return assign(result, smt::apply("bvsdiv", {multiple, b}));
  }

  static std::pair<mpz_class, mpz_class> boundsOf(Op op, const Number &left, const Number &right) {
    if (op == Op::Add)
      return {left.low + right.low, left.high + right.high};
    if (op == Op::Subtract)
      return {left.low - right.high, left.high - right.low};
    mpz_class most = left.magnitude();
    if (op == Op::Multiply) {
      most *= right.magnitude();
    } else if (op == Op::Modulo) {
      most = right.magnitude();
    } else if (op == Op::ShiftLeft) {
      if (right.magnitude() > maxVectorBits)
        failTooWide();
      most <<= right.magnitude().get_ui();
    } else if (op != Op::Divide && op != Op::ShiftRight) {
      const mpz_class span = mpz_class(1) << (std::max(left.width(), right.width()) - 1);
      return {std::min(left.low, right.low) < 0 ? -span : mpz_class(0), span - 1};
    }
    return {std::min(left.low, right.low) < 0 ? -most : mpz_class(0), most};
  }

  smt::Problem problem_;
  Number length_;
  /// The bit at each index.
  std::map<Number, Number> reads_;
};

} // namespace

std::optional<Input> solveRequirements(const ir::Schedule &schedule, unsigned shortest,
                                       unsigned longest, const mpz_class &preferred,
                                       const Deadline &deadline) {
  RequirementSolver solver(shortest, longest);
  try {
    for (const ir::Expr &requirement : schedule.requirements)
      solver.require(requirement);
  } catch (const Violation &) {
    return std::nullopt; // Every operand is evaluated, so every input meets this fault.
  }
  return solver.solve(preferred, deadline);
}

} // namespace atomc::eval
