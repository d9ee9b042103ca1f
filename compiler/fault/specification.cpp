#include "fault/specification.h"

#include "eval/interpreter.h"
#include "ir/randomness.h"
#include "support/number.h"

#include <set>

namespace atomc::fault {
namespace {

/// An honest nonce lacks so many of its top bits once in four billion times.
constexpr unsigned weakNonceShortfall = 32;

/// The nodes behind a condition, once the output is given.
void collectBehind(const ir::Schedule &schedule, ir::VariableId id,
                   std::set<ir::VariableId> &found) {
  const bool isOutput = llvm::any_of(schedule.operation->output.fields,
                                     [&](const ir::Field &field) { return field.value == id; });
  if (!isOutput && found.insert(id).second)
    for (const ir::Expr &operand : schedule.valueOf(id).operands)
      collectBehind(schedule, operand.variable, found);
}

std::vector<ir::VariableId> unknownsOf(const ir::Schedule &schedule) {
  std::set<ir::VariableId> behind;
  for (const ir::Condition &condition : schedule.operation->postconditions)
    collectBehind(schedule, condition.holds, behind);
  std::vector<ir::VariableId> unknowns;
  for (const ir::VariableId id : behind)
    if (ir::drawsRandom(schedule.valueOf(id)))
      unknowns.push_back(id);
  return unknowns;
}

class OutputTest {
public:
  OutputTest(const eval::SizedOperation &operation, const eval::OperationInputs &inputs,
             const Bytes &output)
      : operation_(operation), schedule_(operation.schedule), inputs_(inputs), output_(output),
        unknowns_(unknownsOf(schedule_)) {}

  Validity run() {
    if (unknowns_.size() != 1 || schedule_.valueOf(unknowns_[0]).isElement())
      return Validity::Wrong;
    const auto &conditions = schedule_.operation->postconditions;
    for (const ir::Condition &condition : conditions) {
      const ir::Expr &node = schedule_.valueOf(condition.holds);
      if (node.op != ir::Op::Equal || !schedule_.valueOf(node.input(0)).isElement())
        continue;
      const std::optional<ir::VariableId> modulus = ir::modulusOf(schedule_, node.input(0));
      if (!modulus)
        continue;
      const mpz_class n = given(0).valueOf(*modulus).number;
      const mpz_class atZero = gapOf(node, 0);
      mpz_class solution = atZero - gapOf(node, 1);
      if (mpz_invert(solution.get_mpz_t(), solution.get_mpz_t(), n.get_mpz_t()) == 0)
        continue;
      solution = (solution * atZero % n + n) % n;
      eval::OperationInterpreter solved = given(solution);
      if (!solved.holds(condition.holds))
        continue;
      // That equation gives the key away whether or not the others hold.
      const mpz_class &bound = solved.valueOf(schedule_.valueOf(unknowns_[0]).input(0)).number;
      if (bitLength(std::min<mpz_class>(solution, n - solution)) + weakNonceShortfall <=
          bitLength(bound))
        return Validity::Weak;
      if (llvm::all_of(conditions, [&](const auto &each) { return solved.holds(each.holds); }))
        return Validity::Valid;
    }
    return Validity::Wrong;
  }

private:
  eval::OperationInterpreter given(const mpz_class &unknown) const {
    eval::OperationInterpreter interpreter(operation_, inputs_);
    interpreter.assume(unknowns_[0], {.number = unknown});
    auto next = output_.begin();
    const auto take = [&](unsigned bytes, bool littleEndian) {
      next += bytes;
      return numberOf({next - bytes, next}, littleEndian);
    };
    for (const ir::Field &field : schedule_.operation->output.fields) {
      using enum ir::Field::Encoding;
      const unsigned bytes = operation_.bytesOf(field);
      interpreter.assume(
          field.value.value(),
          field.encoding == Point
              ? eval::OperationValue{.point = {take(bytes / 2, false), take(bytes / 2, false)}}
              : eval::OperationValue{.number = take(bytes, field.encoding == LittleEndian)});
    }
    return interpreter;
  }

  mpz_class gapOf(const ir::Expr &equation, const mpz_class &unknown) const {
    eval::OperationInterpreter interpreter = given(unknown);
    const mpz_class left = interpreter.valueOf(equation.input(0)).number;
    return left - interpreter.valueOf(equation.input(1)).number;
  }

  const eval::SizedOperation &operation_;
  const ir::Schedule &schedule_;
  const eval::OperationInputs &inputs_;
  const Bytes &output_;
  std::vector<ir::VariableId> unknowns_;
};

} // namespace

Validity validateOutput(const eval::SizedOperation &operation, const eval::OperationInputs &inputs,
                        const Bytes &output) {
  try {
    return OutputTest(operation, inputs, output).run();
  } catch (const eval::Violation &) {
    return Validity::Wrong;
  }
}

bool allowsSeveralOutputs(const ir::Schedule &operation) {
  return !unknownsOf(operation).empty();
}

} // namespace atomc::fault
