#include "eval/operation_inputs.h"

#include "eval/interpreter.h"
#include "ir/integer_ops.h"
#include "ir/straight_line.h"
#include "support/number.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <set>
#include <tuple>

namespace atomc::eval {
namespace {

/// The numbers from `low` to `high` that are congruent to `first` modulo `step`.
struct Progression {
  mpz_class low;
  mpz_class high;
  mpz_class first = 0;
  mpz_class step = 1;

  /// Keeps those v with slope * v + offset >= 0.
  void bound(const mpz_class &slope, const mpz_class &offset) {
    if (slope > 0)
      low = std::max<mpz_class>(low, -ir::applyBinary(ir::Op::Divide, offset, slope));
    else if (slope < 0)
      high = std::min(high, ir::applyBinary(ir::Op::Divide, offset, -slope));
  }

  /// Keeps those for which it is 0 modulo `modulus`, and says whether there are any.
  bool solve(const mpz_class &slope, const mpz_class &offset, const mpz_class &modulus) {
    const mpz_class factor = slope * step;
    const mpz_class wanted = -offset - slope * first;
    mpz_class common;
    mpz_class inverse;
    mpz_gcdext(common.get_mpz_t(), inverse.get_mpz_t(), nullptr, factor.get_mpz_t(),
               modulus.get_mpz_t());
    if (wanted % common != 0)
      return false;
    first += step * (wanted / common * inverse % (modulus / common));
    step *= modulus / common;
    return true;
  }

  mpz_class atOrAfter(const mpz_class &value) const {
    return value + ir::applyBinary(ir::Op::Modulo, first - value, step);
  }
  mpz_class count() const {
    return atOrAfter(low) > high ? 0 : mpz_class((high - atOrAfter(low)) / step + 1);
  }
};

class InputFinder {
public:
  InputFinder(const SizedOperation &operation, const InputWish &wish, const Deadline &deadline)
      : operation_(operation), schedule_(operation.schedule), wish_(wish), deadline_(deadline),
        stream_(wish.seed), inputs_(schedule_.parameters.size()), shortening_(inputs_.size()),
        reads_(schedule_.variables.size()) {
    for (VariableId id = 0; id < reads_.size(); ++id) {
      const ir::Expr &node = schedule_.valueOf(id);
      if (ir::readsParameter(node) && !wish.fixed.contains(node.index))
        reads_[id].insert(node.index);
      for (const ir::Expr &operand : node.operands)
        reads_[id].insert(reads_[operand.variable].begin(), reads_[operand.variable].end());
    }
    for (const ir::Test &test : schedule_.operation->tests)
      if (test.kind == ir::Test::Kind::Requirement)
        clauses_.push_back(test.holds);
    // Tests of primes are the slowest, and come last.
    for (const bool primes : {false, true})
      for (const ir::Condition &assumption : schedule_.operation->assumptions)
        if ((schedule_.valueOf(assumption.holds).op == Op::IsPrime) == primes)
          clauses_.push_back(assumption.holds);
    for (const auto &[parameter, value] : wish.fixed)
      inputs_.at(parameter) = value;
  }

  std::optional<OperationInputs> find() {
    if (!allHold(clausesEndingAt({}, {})))
      return std::nullopt;
    const std::vector<ParameterId> steady = chooseOrder(false);
    for (unsigned attempt = 0; attempt < wish_.attempts; ++attempt) {
      std::set<ParameterId> assigned;
      const std::vector<ParameterId> order =
          attempt >= steadyAttempts && oneIn(2) ? chooseOrder(true) : steady;
      if (llvm::all_of(order, [&](ParameterId next) {
            assigned.insert(next);
            return assign(next, clausesEndingAt(next, assigned));
          }))
        return inputs_;
    }
    return std::nullopt;
  }

private:
  using Op = ir::Op;
  using ParameterId = ir::ParameterId;
  using VariableId = ir::VariableId;

  /// After so many, some attempts take the parameters in a random order.
  static constexpr unsigned steadyAttempts = 32;
  static constexpr unsigned nonlinear = 2;

  unsigned below(unsigned bound) { return numberBelow(bound, stream_).get_ui(); }
  bool oneIn(unsigned count) { return below(count) == 0; }

  const std::vector<VariableId> &partsOf(VariableId condition) const {
    const auto [entry, isNew] = parts_.try_emplace(condition);
    if (isNew)
      entry->second = ir::partsOf(schedule_, condition);
    return entry->second;
  }

  std::vector<VariableId> clausesEndingAt(std::optional<ParameterId> last,
                                          const std::set<ParameterId> &assigned) const {
    std::vector<VariableId> found = clauses_;
    std::erase_if(found, [&](VariableId clause) {
      return (last && !reads_[clause].contains(*last)) ||
             !std::ranges::includes(assigned, reads_[clause]);
    });
    return found;
  }

  bool allHold(const std::vector<VariableId> &clauses) const try {
    deadline_.enforce();
    OperationInterpreter interpreter(operation_, inputs_);
    return llvm::all_of(clauses, [&](VariableId clause) { return interpreter.holds(clause); });
  } catch (const Violation &) {
    return false;
  }

  bool mustBePrime(ParameterId parameter) const {
    return llvm::any_of(clauses_, [&](VariableId clause) {
      return schedule_.valueOf(clause).op == Op::IsPrime && reads_[clause].contains(parameter);
    });
  }

  /// The degree of a comparison in a parameter, up to `nonlinear`, and the modulus under which it
  /// has that degree.
  std::pair<unsigned, std::optional<VariableId>> degreeOf(VariableId comparison,
                                                          ParameterId parameter) const {
    std::vector<unsigned> degrees(comparison + 1);
    std::set<VariableId> moduli;
    for (const VariableId id : partsOf(comparison)) {
      const ir::Expr &node = schedule_.valueOf(id);
      const auto operand = [&](unsigned at) { return degrees[node.input(at)]; };
      unsigned degree = nonlinear;
      if (!reads_[id].contains(parameter))
        degree = 0;
      else if (node.op == Op::Scalar || node.op == Op::Base)
        degree = 1;
      else if (id == comparison || node.op == Op::Add || node.op == Op::Subtract)
        degree = std::max(operand(0), operand(1));
      else if (node.op == Op::Multiply)
        degree = std::min(operand(0) + operand(1), nonlinear);
      else if (node.op == Op::Negate || node.op == Op::Lift)
        degree = operand(0);
      else if ((node.op == Op::Modulo || node.op == Op::Residue) && operand(1) == 0) {
        degree = operand(0);
        moduli.insert(node.input(1));
      }
      degrees[id] = degree;
    }
    return {moduli.size() > 1 ? nonlinear : degrees[comparison],
            moduli.empty() ? std::nullopt : std::optional(*moduli.begin())};
  }

  /// From the end: last comes a parameter for which its equations can be solved, and which has few.
  std::vector<ParameterId> chooseOrder(bool atRandom) {
    std::set<ParameterId> left;
    for (ParameterId parameter = 0; parameter < inputs_.size(); ++parameter)
      if (!wish_.fixed.contains(parameter))
        left.insert(parameter);
    std::vector<ParameterId> order(left.size());
    for (ParameterId &place : llvm::reverse(order)) {
      std::map<std::tuple<unsigned, bool, unsigned, long>, ParameterId> ranked;
      for (const ParameterId parameter : left) {
        unsigned unsolved = 0;
        unsigned equations = 0;
        for (const VariableId clause : clausesEndingAt(parameter, left))
          if (schedule_.valueOf(clause).op == Op::Equal && reads_[clause].size() > 1) {
            ++equations;
            unsolved += degreeOf(clause, parameter).first == nonlinear &&
                        powersOf(clause, parameter).empty();
          }
        const ir::Field &field = operation_.fieldOf(parameter);
        ranked[{atRandom ? below(1 << 16) : unsolved, mustBePrime(parameter), equations,
                field.bytes ? -static_cast<long>(operation_.bytesOf(field)) : 0}] = parameter;
      }
      place = ranked.begin()->second;
      left.erase(place);
    }
    return order;
  }

  /// The powers in a clause that have the parameter in their base alone.
  std::vector<VariableId> powersOf(VariableId clause, ParameterId parameter) const {
    std::vector<VariableId> powers = partsOf(clause);
    std::erase_if(powers, [&](VariableId id) {
      const ir::Expr &node = schedule_.valueOf(id);
      if (node.op != Op::Call && node.op != Op::Power)
        return true;
      const std::optional<VariableId> modulus = ir::modulusOf(schedule_, id);
      return !reads_[node.input(0)].contains(parameter) ||
             reads_[node.input(1)].contains(parameter) ||
             (modulus && reads_[*modulus].contains(parameter));
    });
    return powers;
  }

  /// False if the condition is seen to leave no value.
  bool narrow(Progression &values, VariableId condition, bool wanted, ParameterId parameter) {
    const ir::Expr &node = schedule_.valueOf(condition);
    if (!reads_[condition].contains(parameter) || node.op == Op::IsPrime)
      return true;
    if (node.op == Op::Not)
      return narrow(values, node.input(0), !wanted, parameter);
    if (node.op == Op::And || node.op == Op::Or)
      return (node.op == Op::And) == wanted
                 ? narrow(values, node.input(0), wanted, parameter) &&
                       narrow(values, node.input(1), wanted, parameter)
                 : narrow(values, node.input(below(2)), wanted, parameter);
    const auto [degree, modulus] = degreeOf(condition, parameter);
    if (degree != 1 || (node.op == Op::Equal ? !wanted : modulus.has_value()))
      return true;
    const auto differenceAt = [&](int value) -> mpz_class {
      inputs_[parameter].number = value;
      OperationInterpreter interpreter(operation_, inputs_);
      return interpreter.valueOf(node.input(0)).number - interpreter.valueOf(node.input(1)).number;
    };
    const mpz_class offset = differenceAt(0);
    const mpz_class slope = differenceAt(1) - offset;
    if (modulus)
      return values.solve(slope, offset,
                          OperationInterpreter(operation_, inputs_).valueOf(*modulus).number);
    if (node.op == Op::Equal || !wanted)
      values.bound(slope, offset);
    if (wanted)
      values.bound(-slope, -offset - (node.op == Op::Less ? 1 : 0));
    return true;
  }

  mpz_class chooseAmong(const Progression &values, ParameterId parameter) {
    const mpz_class count = values.count();
    mpz_class index = numberBelow(count, stream_);
    if (!wish_.edges && mustBePrime(parameter)) {
      // From the top quarter, so that a product of two has all its bits.
      index = (count - 1 - index / 4) >> shortening_[parameter];
    } else if (wish_.edges && oneIn(2)) {
      const unsigned kind = below(4);
      const mpz_class multiple = inputs_[below(inputs_.size())].number * (1 + below(3));
      if (kind == 0 && multiple >= values.low && values.atOrAfter(multiple) <= values.high)
        return values.atOrAfter(multiple);
      index = kind == 1   ? mpz_class(below(3) % count)
              : kind == 2 ? mpz_class(count - 1 - below(3) % count)
                          : mpz_class(index >> below(bitLength(count)));
    } else {
      index >>= shortening_[parameter];
    }
    return values.atOrAfter(values.low) + index * values.step;
  }

  /// Modulo a prime n, the ((n - 1) / k)th power of a unit is a kth root of 1.
  void makeRootOfUnity(ParameterId parameter, const std::vector<VariableId> &clauses) {
    for (const VariableId clause : clauses)
      for (const VariableId power : powersOf(clause, parameter))
        if (const std::optional<VariableId> modulus = ir::modulusOf(schedule_, power)) {
          OperationInterpreter interpreter(operation_, inputs_);
          const mpz_class n = interpreter.valueOf(*modulus).number;
          const mpz_class k = interpreter.valueOf(schedule_.valueOf(power).input(1)).number;
          if (k < 1 || n < 2 || (n - 1) % k != 0)
            continue;
          mpz_class &value = inputs_[parameter].number;
          mpz_powm(value.get_mpz_t(), value.get_mpz_t(), mpz_class((n - 1) / k).get_mpz_t(),
                   n.get_mpz_t());
          return;
        }
  }

  bool assignNumber(ParameterId parameter, const std::vector<VariableId> &clauses) {
    const ir::Field &field = operation_.fieldOf(parameter);
    constexpr unsigned digestBytes = 32;
    OperationValue &input = inputs_[parameter];
    if (!field.bytes)
      input.bytes = wish_.edges ? below(4) : digestBytes;
    const unsigned bits = 8 * (field.bytes ? operation_.bytesOf(field) : input.bytes);
    const mpz_class largest = (mpz_class(1) << bits) - 1;
    Progression values{0, largest};
    for (const VariableId clause : clauses)
      if (!narrow(values, clause, true, parameter))
        return false;
    const bool isPrime = mustBePrime(parameter);
    if (values.count() == 0 || (isPrime && values.step > 1 && values.count() < bits)) {
      // The others leave it no room.
      if (values.low > largest || values.step > 2)
        for (const VariableId clause : clauses)
          for (const ParameterId other : reads_[clause])
            if (other != parameter && schedule_.valueOf(clause).op == Op::Equal)
              shortening_[other] = std::min(shortening_[other] + 1, bits / 2 + 8);
      if (values.count() == 0)
        return false;
    }
    const mpz_class tries = std::min<mpz_class>(4 * values.count() - 3, isPrime ? 8 * bits : 24);
    for (unsigned count = 0; count < tries; ++count) {
      input.number = chooseAmong(values, parameter);
      if (count % 2 == 1 && !isPrime)
        makeRootOfUnity(parameter, clauses);
      if (input.number <= largest && allHold(clauses))
        return true;
    }
    return false;
  }

  bool assignPoint(ParameterId parameter, const std::vector<VariableId> &clauses) {
    const curves::Curve &curve = operation_.curve.value();
    curves::Point &point = inputs_[parameter].point;
    constexpr unsigned tries = 8;
    for (unsigned count = 0; count < tries; ++count) {
      point = pointFrom(curve, numberBelow(curve.field.size(), stream_));
      if (!wish_.edges || oneIn(2))
        point = curve.multiply(wish_.edges && oneIn(4) ? curve.order : curve.cofactor, point);
      if (oneIn(2))
        point = curve.negate(point);
      if (count == tries - 1)
        point = curve.multiply(numberBelow(curve.order, stream_), curve.generator);
      for (const VariableId clause : clauses)
        for (const unsigned side : {0, 1})
          if (const ir::Expr &node = schedule_.valueOf(clause);
              node.op == Op::Equal && schedule_.valueOf(node.input(side)).op == Op::Base &&
              !reads_[node.input(1 - side)].contains(parameter))
            point = OperationInterpreter(operation_, inputs_).valueOf(node.input(1 - side)).point;
      if (!point.infinite && curve.contains(point) && allHold(clauses))
        return true;
    }
    return false;
  }

  bool assign(ParameterId parameter, const std::vector<VariableId> &clauses) try {
    return schedule_.parameters[parameter].isElement() ? assignPoint(parameter, clauses)
                                                       : assignNumber(parameter, clauses);
  } catch (const Violation &) {
    return false;
  }

  const SizedOperation &operation_;
  const ir::Schedule &schedule_;
  const InputWish &wish_;
  const Deadline &deadline_;
  RandomStream stream_;
  OperationInputs inputs_;
  /// By parameter: the bits by which it is kept below its greatest length.
  std::vector<unsigned> shortening_;
  /// By node: the parameters that it reads, other than the fixed ones.
  std::vector<std::set<ParameterId>> reads_;
  std::vector<VariableId> clauses_;
  mutable std::map<VariableId, std::vector<VariableId>> parts_;
};

} // namespace

std::optional<OperationInputs> findOperationInputs(const SizedOperation &operation,
                                                   const InputWish &wish,
                                                   const Deadline &deadline) {
  return InputFinder(operation, wish, deadline).find();
}

std::vector<std::vector<std::uint8_t>> encodeInputs(const SizedOperation &operation,
                                                    const OperationInputs &inputs) {
  std::vector<std::vector<std::uint8_t>> buffers;
  auto input = inputs.begin();
  for (const ir::Buffer &buffer : operation.schedule.operation->inputs) {
    std::vector<std::uint8_t> &bytes = buffers.emplace_back();
    for (const ir::Field &field : buffer.fields) {
      const unsigned count = field.bytes ? operation.bytesOf(field) : input->bytes;
      mpz_class rest = field.encoding == ir::Field::Encoding::Point
                           ? (input->point.x << 4UL * count) + input->point.y
                           : input->number;
      for (unsigned at = 0; at < count; ++at, rest >>= 8)
        bytes.push_back(rest.get_ui() & 0xff);
      if (field.encoding != ir::Field::Encoding::LittleEndian)
        std::reverse(bytes.end() - count, bytes.end());
      ++input;
    }
  }
  return buffers;
}

} // namespace atomc::eval
