#include "eval/wrapper_run.h"

#include "eval/residues.h"
#include "ir/integer_ops.h"
#include "support/number.h"

namespace atomc::eval {
namespace {

using ir::Wrapper;

mpz_class powerModulo(const mpz_class &base, const mpz_class &exponent, const mpz_class &modulus) {
  mpz_class value;
  mpz_powm(value.get_mpz_t(), base.get_mpz_t(), exponent.get_mpz_t(), modulus.get_mpz_t());
  return value;
}

mpz_class remainderOf(const mpz_class &value, const mpz_class &modulus) {
  return ir::applyBinary(ir::Op::Modulo, value, modulus);
}

mpz_class inverseModulo(const mpz_class &unit, const mpz_class &modulus) {
  mpz_class inverse;
  mpz_invert(inverse.get_mpz_t(), unit.get_mpz_t(), modulus.get_mpz_t());
  return inverse;
}

mpz_class drawBelow(const mpz_class &bound, RandomStream &stream) {
  std::vector<std::uint8_t> bytes(bitLength(bound) / 8 + 8);
  stream.fill(bytes.data(), bytes.size());
  mpz_class number;
  mpz_import(number.get_mpz_t(), bytes.size(), 1, 1, 0, 0, bytes.data());
  return number % bound;
}

class ScalarMachine {
public:
  ScalarMachine(const Wrapper &wrapper, const WrapperSizes &sizes,
                const std::vector<mpz_class> &parameters, const Luck &luck,
                std::vector<mpz_class> &draws)
      : wrapper_(wrapper), sizes_(sizes), parameters_(parameters), luck_(luck), stream_(luck.seed),
        values_(wrapper.nodes.size()), draws_(draws) {}

  ScalarRun run() {
    for (const Wrapper::Requirement &requirement : wrapper_.requirements)
      if (ir::applyBinary(requirement.comparison, valueOf(requirement.left),
                          valueOf(requirement.right)) == 0)
        return {};
    ScalarRun outcome{.admitted = true};
    outcome.values.reserve(values_.size());
    for (Wrapper::NodeId id = 0; id < values_.size(); ++id)
      outcome.values.push_back(valueOf(id));
    return outcome;
  }

private:
  const mpz_class &valueOf(Wrapper::NodeId id) {
    if (!values_[id])
      values_[id] = compute(id);
    return *values_[id];
  }

  mpz_class compute(Wrapper::NodeId id) {
    using enum Wrapper::Op;
    const Wrapper::Node &node = wrapper_.nodes[id];
    const auto operand = [&](unsigned at) -> const mpz_class & {
      return valueOf(node.operands[at]);
    };
    const auto atLeast = [&](int least, unsigned at, const char *what) -> const mpz_class & {
      if (operand(at) < least)
        throw Violation{node.where, what + operand(at).get_str()};
      return operand(at);
    };
    switch (node.op) {
    case Scalar:
      return parameters_[node.index];
    case PowerOfTwo:
      atLeast(0, 0, "this shifts by the negative count ");
      return sizes_.ranges[id].low;
    case Add:
      return operand(0) + operand(1);
    case Subtract:
      return operand(0) - operand(1);
    case Multiply:
      return operand(0) * operand(1);
    case Divide:
    case Modulo:
      return ir::applyBinary(node.op == Divide ? ir::Op::Divide : ir::Op::Modulo, operand(0),
                             atLeast(1, 1, "this divides by "));
    case Random:
      return draw(atLeast(1, 0, "this draws below "));
    case Coprime:
      return drawUnit(operand(0), atLeast(1, 1, "this draws a unit modulo "));
    case ModularInverse:
      return inverseModulo(operand(0), valueOf(wrapper_.nodes[node.operands[0]].operands[1]));
    case Call: {
      const mpz_class &exponent = atLeast(0, 1, "this passes the negative exponent ");
      if (!node.setsTopBit())
        return exponent;
      const mpz_class top = mpz_class(1) << (sizes_.callLengths[id] - 1);
      return top + exponent + remainderOf(-top, operand(2));
    }
    default:
      return sizes_.ranges[id].low;
    }
  }

  mpz_class draw(const mpz_class &bound) {
    const std::vector<mpz_class> &listed = luck_.values;
    return draws_.emplace_back(listed.empty()
                                   ? drawBelow(bound, stream_)
                                   : remainderOf(listed[draws_.size() % listed.size()], bound));
  }

  /// Every unit can come of this, though not each as often as in the generated code.
  mpz_class drawUnit(const mpz_class &largest, const mpz_class &modulus) {
    mpz_class unit = 2 * draw((largest + 1) / 2) + 1;
    while (gcd(unit, modulus) != 1)
      unit -= 2;
    return draws_.back() = unit;
  }

  const Wrapper &wrapper_;
  const WrapperSizes &sizes_;
  const std::vector<mpz_class> &parameters_;
  const Luck &luck_;
  RandomStream stream_;
  std::vector<std::optional<mpz_class>> values_;
  std::vector<mpz_class> &draws_;
};

} // namespace

mpz_class valueOfScalar(const Wrapper &wrapper, Wrapper::NodeId scalar,
                        const std::vector<mpz_class> &parameters) {
  constexpr unsigned maxBits = 1 << 18;
  std::vector<mpz_class> values(scalar + 1);
  for (const Wrapper::NodeId id : wrapper.partsOf(scalar)) {
    const Wrapper::Node &node = wrapper.nodes[id];
    if (node.operands.empty())
      values[id] = node.op == Wrapper::Op::Constant ? node.value : parameters[node.index];
    else
      values[id] = ir::applyBinary(node.op == Wrapper::Op::Add ? ir::Op::Add : ir::Op::Multiply,
                                   values[node.operands[0]], values[node.operands[1]]);
    if (bitLength(values[id]) > maxBits)
      throw GaveUp("an exponent of an assumption grows too large");
  }
  return values[scalar];
}

bool holdsModulo(const Wrapper &wrapper, const Wrapper::Assumption &assumption,
                 const std::vector<mpz_class> &parameters, const mpz_class &modulus) {
  constexpr unsigned triedUnits = 1024;
  const mpz_class one = mpz_class(1) % modulus;
  mpz_class product = one;
  for (const Wrapper::Assumption::Factor &factor : assumption.factors) {
    const mpz_class exponent = valueOfScalar(wrapper, factor.exponent, parameters);
    if (factor.element) {
      product = product * powerModulo(parameters[*factor.element], exponent, modulus) % modulus;
      continue;
    }
    // Primes generate the rest, and a few of them are enough for a large modulus.
    const unsigned limit = modulus <= triedUnits ? modulus.get_ui() : 32;
    for (mpz_class unit = 2; unit < limit; mpz_nextprime(unit.get_mpz_t(), unit.get_mpz_t()))
      if (gcd(unit, modulus) == 1 && powerModulo(unit, exponent, modulus) != one)
        return false;
  }
  return product == one;
}

ScalarRun runScalars(const Wrapper &wrapper, const WrapperSizes &sizes,
                     const std::vector<mpz_class> &parameters, const Luck &luck,
                     std::vector<mpz_class> &draws) {
  return ScalarMachine(wrapper, sizes, parameters, luck, draws).run();
}

mpz_class runElements(const Wrapper &wrapper, const std::vector<mpz_class> &parameters,
                      const mpz_class &prime, std::uint64_t seed, const CallResidue &call,
                      std::vector<mpz_class> &draws) {
  using enum Wrapper::Op;
  RandomStream stream(~seed);
  std::vector<mpz_class> values(wrapper.nodes.size(), 1);
  for (Wrapper::NodeId id = 0; id < values.size(); ++id) {
    const Wrapper::Node &node = wrapper.nodes[id];
    if (node.op == Element)
      values[id] = parameters[node.index];
    else if (node.op == RandomUnit)
      values[id] = draws.emplace_back(1 + drawBelow(prime - 1, stream));
    else if (node.op == Product || node.op == Square)
      values[id] = values[node.operands.front()] * values[node.operands.back()] % prime;
    else if (node.op == Inverse)
      values[id] = inverseModulo(values[node.operands[0]], prime);
    else if (node.op == Call)
      values[id] = call(id, values[node.operands[0]]);
  }
  return values[wrapper.result];
}

} // namespace atomc::eval
