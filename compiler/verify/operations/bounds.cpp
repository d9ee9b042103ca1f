#include "verify/operations/bounds.h"

#include "ir/integer_ops.h"
#include "ir/operation.h"
#include "ir/operators.h"
#include "support/number.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

// Each number is a variable, with facts that are true of its operator but need not define it. So
// every run gives a model of the facts, and what follows from them holds in every run. A size is
// any at which the operation can be compiled, so no input is shorter than a byte.

namespace atomc::verify::operations {
namespace {

smt::Term ascending(const std::vector<smt::Term> &terms) {
  return smt::apply("<=", terms);
}
smt::Term lessThan(const smt::Term &a, const smt::Term &b) {
  return smt::apply("<", {a, b});
}
smt::Term equalTo(const smt::Term &a, const smt::Term &b) {
  return smt::apply("=", {a, b});
}
smt::Term sumOf(const smt::Term &a, const smt::Term &b) {
  return smt::apply("+", {a, b});
}
smt::Term differenceOf(const smt::Term &a, const smt::Term &b) {
  return smt::apply("-", {a, b});
}

std::optional<mpz_class> twoToThe(const std::optional<mpz_class> &count) {
  if (!count || *count < 0 || *count > ir::maxIntegerBits)
    return std::nullopt;
  return mpz_class(1) << count->get_ui();
}

} // namespace

Bounds::Bounds(const ir::Schedule &operation, const curves::Curve *curve, Prover &prover)
    : operation_(&operation), curve_(curve), prover_(&prover),
      constants_(operation.variables.size()) {}

smt::Term Bounds::term(ir::VariableId id) {
  return constants_[id] ? smt::integer(*constants_[id]) : facts_.variable("s" + std::to_string(id));
}

bool Bounds::proves(const smt::Term &goal) {
  if (proved_.contains(goal))
    return true;
  smt::Script script = facts_;
  script.claim(goal);
  return prover_->proves("bounds", script) && proved_.insert(goal).second;
}

bool Bounds::provesAtLeast(ir::VariableId id, int least) {
  return (constants_[id] && *constants_[id] >= least) ||
         (least == 0 && proved_.contains(ascending({"1", term(id)}))) ||
         proves(ascending({smt::integer(least), term(id)}));
}

bool Bounds::provesFits(ir::VariableId id, ir::VariableId bytes) {
  const smt::Term limit = facts_.variable("limit" + std::to_string(bytes));
  if (constants_[bytes])
    if (const std::optional<mpz_class> known = twoToThe(8 * *constants_[bytes]))
      assume(equalTo(limit, smt::integer(*known)));
  if (!provesAtLeast(bytes, 0))
    return false;
  addPowerOfTwo({limit, smt::apply("*", {"8", term(bytes)})});
  return proves(ascending({"0", term(id), differenceOf(limit, "1")}));
}

void Bounds::assumeIf(const std::vector<smt::Term> &conditions, const smt::Term &fact) {
  assume(smt::apply("=>", {smt::allOf(conditions), fact}));
}

void Bounds::assumeBelow(ir::VariableId id, ir::VariableId bound) {
  assume(ascending({"0", term(id), differenceOf(term(bound), "1")}));
  if (lengths_.contains(bound))
    lengths_[id] = lengths_[bound];
}

void Bounds::addBounded(const Magnitude &bounded) {
  for (const Magnitude &power : powers_)
    if (!bounded.isConstant || !power.isConstant)
      assumeIf({ascending({bounded.bits, power.bits})}, lessThan(bounded.value, power.value));
  bounded_.push_back(bounded);
}

/// Its count is not negative.
void Bounds::addPowerOfTwo(const Magnitude &power) {
  assume(lessThan(power.bits, power.value));
  for (const Magnitude &bounded : bounded_)
    if (!bounded.isConstant || !power.isConstant)
      assumeIf({ascending({bounded.bits, power.bits})}, lessThan(bounded.value, power.value));
  for (const Magnitude &other : powers_)
    for (const auto &[a, b] : {std::pair(power, other), {other, power}})
      if (!a.isConstant || !b.isConstant) {
        assumeIf({ascending({a.bits, b.bits})}, ascending({a.value, b.value}));
        assumeIf({lessThan(a.bits, b.bits)}, ascending({sumOf(a.value, a.value), b.value}));
      }
  powers_.push_back(power);
}

std::optional<mpz_class> Bounds::fold(const ir::Expr &node) const {
  if (node.op == ir::Op::Constant)
    return node.value;
  if (node.op == ir::Op::CurveNumber && curve_) {
    const ir::CurveNumber which{static_cast<int>(node.index)};
    return which == ir::CurveNumber::Order      ? curve_->order
           : which == ir::CurveNumber::Cofactor ? curve_->cofactor
                                                : mpz_class(curve_->field.bits());
  }
  if (node.operands.empty() ||
      llvm::any_of(node.operands, [&](const ir::Expr &each) { return !constants_[each.variable]; }))
    return std::nullopt;
  const mpz_class &left = *constants_[node.input(0)];
  const mpz_class &right = *constants_[node.operands.back().variable];
  if (node.op == ir::Op::PowerOfTwo)
    return twoToThe(left);
  if (node.op == ir::Op::Length && node.operands.size() == 1)
    return bitLength(std::max<mpz_class>(left, 1));
  if (ir::isArithmetic(node.op) && !ir::faultOf(node.op, left, right))
    return ir::applyBinary(node.op, left, right);
  return std::nullopt;
}

void Bounds::describe(ir::VariableId id) {
  const ir::Expr &node = operation_->valueOf(id);
  if (node.isElement()) {
    if (const std::optional<ir::VariableId> modulus = ir::modulusOf(*operation_, id))
      describeResidue(id, *modulus);
    return;
  }
  constants_[id] = fold(node);
  if (!constants_[id])
    return describeScalar(id);
  lengths_[id] = std::to_string(bitLength(*constants_[id]));
  if (node.op == ir::Op::PowerOfTwo)
    addPowerOfTwo({term(id), term(node.input(0)), true});
  else if (*constants_[id] > 1)
    addBounded({term(id), lengths_[id], true});
}

void Bounds::describeScalar(ir::VariableId id) {
  using enum ir::Op;
  const ir::Expr &node = operation_->valueOf(id);
  const smt::Term value = term(id);
  const auto operand = [&](unsigned at) { return term(node.input(at)); };
  const auto hasBits = [&](const smt::Term &bits, const std::optional<mpz_class> &known) {
    assume(ascending({"0", value}));
    assume(ascending({"1", bits}));
    if (const std::optional<mpz_class> limit = twoToThe(known))
      assume(lessThan(value, smt::integer(*limit)));
    addBounded({value, lengths_[id] = bits});
  };
  switch (node.op) {
  case Scalar: {
    const std::optional<mpz_class> &bytes = constants_[node.input(0)];
    return hasBits(smt::apply("*", {"8", operand(0)}),
                   bytes ? std::optional<mpz_class>(8 * *bytes) : std::nullopt);
  }
  case Leftmost:
    return hasBits(operand(0), constants_[node.input(0)]);
  case Coordinate:
    return curve_ ? hasBits(std::to_string(curve_->field.bits()), curve_->field.bits())
                  : hasBits(facts_.variable("fieldBits"), std::nullopt);
  case OperandBytes:
  case BlindingBits:
    return assume(ascending({"1", value}));
  case CurveNumber:
  case GroupOrder:
    return describeCurveNumber(id);
  case Length:
    return describeLength(id);
  case PowerOfTwo:
    lengths_[id] = sumOf(operand(0), "1");
    return addPowerOfTwo({value, operand(0)});
  case Add:
    return assume(equalTo(value, sumOf(operand(0), operand(1))));
  case Subtract:
    return assume(equalTo(value, differenceOf(operand(0), operand(1))));
  case Multiply:
    return describeProduct(id);
  case Divide:
  case Modulo: {
    const std::string suffix = std::to_string(node.input(0)) + '_' + std::to_string(node.input(1));
    const smt::Term quotient = facts_.variable("quotient" + suffix);
    const smt::Term rest = facts_.variable("rest" + suffix);
    if (node.op == Modulo)
      assumeBelow(id, node.input(1));
    assume(equalTo(value, node.op == Divide ? quotient : rest));
    return describeDivision(node, quotient, rest);
  }
  case Select:
    return assume(
        equalTo(value, smt::apply("ite", {equalTo(operand(0), "0"), operand(2), operand(1)})));
  case Random:
  case Hedged:
    return assumeBelow(id, node.input(0));
  case Coprime:
    return assume(ascending({"1", value, operand(0)}));
  case ModularInverse:
    return assumeBelow(id, operation_->valueOf(node.input(0)).input(1));
  case Lift:
    assumeBelow(id, ir::modulusOf(*operation_, node.input(0)).value());
    return assume(equalTo(value, operand(0)));
  case Less:
  case Equal:
  case Not:
  case And:
  case Or:
  case IsPrime:
    return describeCondition(id);
  default:
    return;
  }
}

/// A curve is loaded only if its generator is not neutral. A twist has a point too.
void Bounds::describeCurveNumber(ir::VariableId id) {
  const ir::Expr &node = operation_->valueOf(id);
  const ir::CurveNumber which{static_cast<int>(node.index)};
  const bool isNumber = node.op == ir::Op::CurveNumber;
  if (isNumber && which == ir::CurveNumber::FieldBits)
    assume(equalTo(term(id), facts_.variable("fieldBits")));
  assume(ascending({isNumber && which == ir::CurveNumber::Order ? "2" : "1", term(id)}));
}

/// eval::sizeOperation gives the length of the most that any operand can be.
void Bounds::describeLength(ir::VariableId id) {
  const ir::Expr &node = operation_->valueOf(id);
  assume(ascending({"1", term(id)}));
  for (const ir::Expr &measured : node.operands)
    addBounded({term(measured.variable), term(id)});
  if (node.operands.size() != 1 || operation_->valueOf(node.input(0)).op != ir::Op::CurveNumber)
    return;
  const smt::Term top = facts_.variable("top" + std::to_string(id));
  assume(ascending({top, term(node.input(0))}));
  addPowerOfTwo({top, differenceOf(term(id), "1")});
}

void Bounds::describeCondition(ir::VariableId id) {
  using enum ir::Op;
  const ir::Expr &node = operation_->valueOf(id);
  const smt::Term holds = equalTo(term(id), "1");
  const auto operand = [&](unsigned at) { return term(node.input(at)); };
  const auto isFalse = [&](unsigned at) { return equalTo(operand(at), "0"); };
  assume(ascending({"0", term(id), "1"}));
  if (node.op == IsPrime)
    assumeIf({holds}, ascending({"2", operand(0)}));
  else if (node.op == Less)
    assume(equalTo(holds, lessThan(operand(0), operand(1))));
  else if (node.op == Not)
    assume(equalTo(holds, isFalse(0)));
  else if (node.op != Equal)
    assume(equalTo(equalTo(term(id), "0"),
                   smt::apply(node.op == And ? "or" : "and", {isFalse(0), isFalse(1)})));
  else if (!node.operands[0].isElement() || ir::modulusOf(*operation_, node.input(0)))
    assume(equalTo(holds, equalTo(operand(0), operand(1))));
}

void Bounds::describeResidue(ir::VariableId id, ir::VariableId modulus) {
  using enum ir::Op;
  const ir::Expr &node = operation_->valueOf(id);
  const smt::Term value = term(id);
  const auto operand = [&](unsigned at) { return term(node.input(at)); };
  assumeBelow(id, modulus);
  if (node.op == Residue) {
    describeDivision(node, facts_.variable("quotient" + std::to_string(id)), value);
  } else if (node.op == Add || node.op == Subtract || node.op == Negate) {
    // It is at most one modulus away from this.
    const smt::Term whole = node.op == Add        ? sumOf(operand(0), operand(1))
                            : node.op == Subtract ? differenceOf(operand(0), operand(1))
                                                  : differenceOf("0", operand(0));
    assume(smt::anyOf({equalTo(value, whole), equalTo(value, sumOf(whole, term(modulus))),
                       equalTo(value, differenceOf(whole, term(modulus)))}));
  } else if (node.op == Select) {
    assume(equalTo(value, smt::apply("ite", {equalTo(operand(0), "0"), operand(2), operand(1)})));
  }
}

/// Rounding down, by a positive divisor.
void Bounds::describeDivision(const ir::Expr &node, const smt::Term &quotient,
                              const smt::Term &rest) {
  const smt::Term dividend = term(node.input(0));
  const smt::Term divisor = term(node.input(1));
  assume(ascending({"0", rest, differenceOf(divisor, "1")}));
  if (constants_[node.input(1)])
    return assume(equalTo(dividend, sumOf(smt::apply("*", {divisor, quotient}), rest)));
  assumeIf({ascending({"0", dividend}), lessThan(dividend, divisor)},
           smt::allOf({equalTo(quotient, "0"), equalTo(rest, dividend)}));
  // For q and d of at least 1, q d >= q + d - 1.
  assumeIf({ascending({divisor, dividend})},
           ascending({"1", quotient, differenceOf(sumOf(dividend, "1"), sumOf(divisor, rest))}));
}

void Bounds::describeProduct(ir::VariableId id) {
  const ir::Expr &node = operation_->valueOf(id);
  const smt::Term value = term(id);
  if (lengths_.contains(node.input(0)) && lengths_.contains(node.input(1))) {
    const smt::Term bits = facts_.variable("bits" + std::to_string(id));
    assume(equalTo(bits, sumOf(lengths_[node.input(0)], lengths_[node.input(1)])));
    addBounded({value, lengths_[id] = bits});
    // Even a (b + 1) is below that, which leaves room for Garner's other term.
    if (!constants_[node.input(0)] && !constants_[node.input(1)])
      for (const ir::Expr &factor : node.operands)
        addBounded({sumOf(value, term(factor.variable)), bits});
  }
  if (constants_[node.input(0)] || constants_[node.input(1)])
    return assume(equalTo(value, smt::apply("*", {term(node.input(0)), term(node.input(1))})));
  for (const unsigned at : {0, 1}) {
    const smt::Term a = term(node.input(at));
    const smt::Term b = term(node.input(1 - at));
    assumeIf({equalTo(a, "0")}, equalTo(value, "0"));
    assumeIf({equalTo(a, "1")}, equalTo(value, b));
    if (at == 0)
      assumeIf({ascending({"1", a}), ascending({"1", b})},
               ascending({sumOf(a, b), sumOf(value, "1")}));
    // Beside a product a c: if a >= 0 and b < c, then a b + a <= a c.
    for (const ir::VariableId other : products_)
      for (const unsigned side : {0, 1})
        if (const ir::Expr &product = operation_->valueOf(other);
            product.input(side) == node.input(at)) {
          const smt::Term c = term(product.input(1 - side));
          assumeIf({ascending({"0", a}), lessThan(b, c)},
                   ascending({sumOf(value, a), term(other)}));
          assumeIf({ascending({"0", a}), lessThan(c, b)},
                   ascending({sumOf(term(other), a), value}));
          assumeIf({equalTo(b, c)}, equalTo(value, term(other)));
        }
  }
  products_.push_back(id);
}

} // namespace atomc::verify::operations
