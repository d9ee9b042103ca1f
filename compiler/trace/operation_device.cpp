#include "trace/operation_device.h"

#include "emit/operation_code.h"
#include "eval/operation_inputs.h"
#include "ir/straight_line.h"
#include "lower/operation.h"
#include "lower/wrapper.h"
#include "support/number.h"
#include "support/wording.h"
#include "trace/marked_device.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <deque>

namespace atomc::trace {
namespace {

using Secrecy = ir::Buffer::Secrecy;
using FieldValues = std::map<ir::ParameterId, eval::OperationValue>;

Secrecy secrecyOf(const lower::OperationPlan &plan, ir::ParameterId parameter) {
  return plan.operation().inputs[plan.placeOf(parameter).buffer].secrecy;
}

/// The callee to mark, and its first call.
std::pair<Subject, ir::VariableId> subjectOfOperation(const lower::OperationPlan &plan,
                                                      const std::string &name) {
  Subject subject;
  std::map<std::string, ir::VariableId> firstCalls;
  for (const lower::OperationStage &stage : plan.stages) {
    const lower::Task &task = plan.tasks[stage.tasks.front()];
    if (task.kind != lower::Task::Kind::Call)
      continue;
    const ir::Schedule &callee = ir::calleeOf(plan.schedule, task.node);
    if (callee.pairs() > 1 || !callee.parameters[ir::exponentParameter].secret)
      continue;
    const unsigned length = plan.sizes.callLengths[task.node];
    const bool fixedBase = plan.hasFixedBase(task.node);
    const std::string symbol =
        lower::calleeSymbol(lower::partPrefix(name, stage.part),
                            plan.schedule.valueOf(task.node).index, length, fixedBase);
    firstCalls.emplace(symbol, task.node);
    subject.consider({&callee, length, symbol, fixedBase});
  }
  return {subject, firstCalls[subject.symbol]};
}

/// The key that reaches an exponent most directly: through sums, if any does.
std::optional<ir::ParameterId> keyBehind(const lower::OperationPlan &plan,
                                         ir::VariableId exponent) {
  std::set<ir::VariableId> seen;
  for (std::deque<ir::VariableId> left{exponent}; !left.empty();) {
    const ir::VariableId id = plan.resolve(left.front());
    const ir::Expr &node = plan.schedule.valueOf(id);
    left.pop_front();
    if (!plan.sources[id].key || node.op == ir::Op::Hedged || !seen.insert(id).second)
      continue;
    if (ir::readsParameter(node))
      return node.index;
    for (const ir::Expr &operand : node.operands)
      left.insert(node.op == ir::Op::Add ? left.begin() : left.end(), operand.variable);
  }
  return std::nullopt;
}

/// An x gives its point up to the sign, and modulo the order it gives one of a few.
std::vector<mpz_class> coordinatesGivenBy(const std::vector<mpz_class> &results,
                                          const curves::Curve &curve) {
  constexpr unsigned mostCandidates = 16;
  std::vector<mpz_class> coordinates;
  for (mpz_class x : results)
    for (unsigned count = 0; count < mostCandidates && x < curve.field.size(); ++count) {
      if (const curves::Point point = eval::pointFrom(curve, x); point.x == x)
        coordinates.insert(coordinates.end(), {x, point.y, curve.negate(point).y});
      x += curve.order;
    }
  return coordinates;
}

/// Inputs::secret has the keys in a row, and lowest the one behind the marked exponent.
/// Inputs::known has the other fields. A point is its X and then its Y.
class OperationDevice final : public MarkedDevice {
public:
  OperationDevice(const lower::OperationPlan &plan, const Experiment &experiment,
                  const Subject &subject, ir::VariableId call, const emit::Package &package)
      : MarkedDevice(plan.schedule, subject, package), plan_(plan) {
    isOperation = true;
    for (ir::ParameterId id = 0; id < schedule_.parameters.size(); ++id)
      (secrecyOf(plan, id) == Secrecy::Key ? keys_ : known_).push_back(id);
    Chance chance(experiment.seed, Chance::Use::Setup);
    chooseFixed(experiment.inputs, chance);
    chooseShared(experiment.inputs, chance);

    const std::optional<ir::ParameterId> behind =
        subject.schedule ? keyBehind(plan, ir::exponentsOf(schedule_.valueOf(call)).front())
                         : std::nullopt;
    if (behind) {
      std::iter_swap(keys_.begin(), std::ranges::find(keys_, *behind));
      plainTrellis = std::make_shared<ScheduleTrellis>(
          *subject.schedule, std::min(subject.exponentBits, bitsOf(*behind)),
          *settings_.markedLoop);
    } else if (subject.schedule) {
      whyNoPlainTrellis = "it looks for an exponent that stays, and each call draws its own";
    }
    for (const ir::ParameterId key : keys_)
      secrets.push_back({"the input " + schedule_.parameters[key].name, bitsOf(key)});
  }

  Inputs draw(Chance &chance) const override {
    return inputsOf(findAgain(shared_, chance), chance);
  }
  Inputs drawFixed(Chance &chance) const override { return inputsOf(fixed_, chance); }

  std::vector<mpz_class> drawKnownFor(const Inputs &fixed, const Inputs &drawn,
                                      Chance &chance) const override {
    if (!tiesKnownToSecret)
      return drawn.known;
    FieldValues wished;
    for (const auto &[id, value] : llvm::enumerate(fieldsOf(fixed)))
      if (secrecyOf(plan_, id) != Secrecy::Data || given_.contains(id))
        wished[id] = value;
    return inputsOf(findAgain(wished, chance), chance).known;
  }

  simulator::Call callOf(const Inputs &inputs) override {
    return program_.prepare(
        {.seed = inputs.seed, .inputs = eval::encodeInputs(plan_, fieldsOf(inputs))});
  }

  /// The call's first buffer is the result, and one follows for each input.
  lockstep::Roles rolesOf(const simulator::Outcome &outcome) const override {
    using Role = lockstep::Roles::Buffer;
    lockstep::Roles roles{.buffers = {Role::Other}};
    for (const ir::Buffer &input : plan_.operation().inputs)
      roles.buffers.push_back(input.secrecy == Secrecy::Key ? Role::Key : Role::Known);
    auto next = outcome.buffers.front().begin();
    for (const ir::Field &field : plan_.operation().output.fields) {
      const unsigned numbers = field.encoding == ir::Field::Encoding::Point ? 2 : 1;
      for (unsigned number = 0; field.bytes && number < numbers; ++number) {
        run::Bytes bytes(next, next + plan_.bytesOf(field) / numbers);
        next += static_cast<std::ptrdiff_t>(bytes.size());
        if (field.encoding == ir::Field::Encoding::LittleEndian)
          std::ranges::reverse(bytes);
        roles.results.push_back(run::fromBytes(bytes));
      }
    }
    if (plan_.curve) {
      roles.moduli = {plan_.curve->field.modulus(), plan_.curve->order};
      llvm::append_range(roles.results, coordinatesGivenBy(roles.results, *plan_.curve));
    }
    eval::OperationInterpreter interpreter(plan_, fixed_);
    for (const lower::Task &task : plan_.tasks)
      if (task.modulus && !plan_.sources[*task.modulus].isUnknown())
        if (const mpz_class &modulus = interpreter.valueOf(*task.modulus).number;
            !llvm::is_contained(roles.moduli, modulus))
          roles.moduli.push_back(modulus);
    return roles;
  }

  std::string describe(const Inputs &inputs) const override {
    std::vector<std::string> words;
    for (const auto &[id, value] : llvm::enumerate(fieldsOf(inputs))) {
      const ir::Field::Encoding encoding = plan_.fieldOf(id).encoding;
      run::Bytes bytes = run::toBytes(value.number, bitsOf(id) / 8);
      if (encoding == ir::Field::Encoding::LittleEndian)
        std::ranges::reverse(bytes);
      words.push_back(encoding == ir::Field::Encoding::Point
                          ? toHex(value.point.x) + ' ' + toHex(value.point.y)
                      : encoding == ir::Field::Encoding::BigEndian ? toHex(value.number)
                      : bytes.empty()                              ? "-"
                                                                   : llvm::toHex(bytes, true));
    }
    return llvm::join(words, " ");
  }

private:
  std::vector<mpz_class> ownSecretsOf(const Inputs &inputs) const override {
    std::vector<mpz_class> values;
    values.reserve(keys_.size());
    mpz_class rest = inputs.secret;
    for (const ir::ParameterId key : keys_) {
      values.emplace_back(rest % (mpz_class(1) << bitsOf(key)));
      rest >>= bitsOf(key);
    }
    return values;
  }

  void judgeStatus(int status, const Inputs & /*inputs*/) const override {
    if (status != static_cast<int>(lower::Status::Rejected))
      refuseStatus(status);
  }

  unsigned bitsOf(ir::ParameterId id) const {
    const ir::Field &field = plan_.fieldOf(id);
    return 8 * (field.bytes ? plan_.bytesOf(field) : fixed_[id].bytes);
  }

  Inputs inputsOf(const eval::OperationInputs &fields, Chance &chance) const {
    const auto numberOf = [&](ir::ParameterId id) -> mpz_class {
      const curves::Point &point = fields[id].point;
      return schedule_.parameters[id].isElement() ? point.x << bitsOf(id) / 2 | point.y
                                                  : fields[id].number;
    };
    Inputs inputs{.seed = chance.word()};
    for (const ir::ParameterId key : llvm::reverse(keys_))
      inputs.secret = inputs.secret << bitsOf(key) | numberOf(key);
    std::ranges::transform(known_, std::back_inserter(inputs.known), numberOf);
    return inputs;
  }

  eval::OperationInputs fieldsOf(const Inputs &inputs) const {
    eval::OperationInputs fields = fixed_;
    const auto set = [&](ir::ParameterId id, const mpz_class &number) {
      if (!schedule_.parameters[id].isElement()) {
        fields[id].number = number;
        return;
      }
      fields[id].point.x = number >> bitsOf(id) / 2;
      fields[id].point.y = number % (mpz_class(1) << bitsOf(id) / 2);
    };
    for (const auto &[key, number] : llvm::zip_equal(keys_, ownSecretsOf(inputs)))
      set(key, number);
    for (const auto &[id, number] : llvm::zip_equal(known_, inputs.known))
      set(id, number);
    return fields;
  }

  eval::OperationInputs findAgain(const FieldValues &wished, Chance &chance) const {
    if (auto found = eval::findOperationInputs(plan_, {.seed = chance.word(), .fixed = wished}))
      return *found;
    throw Error("no random inputs were found that meet the conditions of " + quote(name),
                "link its code, and trace the ELF file");
  }

  void chooseFixed(const FieldValues &given, Chance &chance) {
    const auto found = eval::findOperationInputs(plan_, {.seed = chance.word(), .fixed = given});
    if (!found)
      throw Error("no inputs were found that meet the conditions of " + quote(name),
                  given.empty() ? "give valid ones with --param NAME=VALUE"
                                : "give all the inputs that depend on each other, and check them "
                                  "with 'atomc run'");
    fixed_ = *found;
    for (const auto &entry : given)
      given_.insert(entry.first);
    hasGivenSecret = llvm::any_of(keys_, [&](ir::ParameterId key) { return given.contains(key); });
  }

  bool isValid(const eval::OperationInputs &fields) const {
    const eval::OperationRun run = eval::runOperation(plan_, fields);
    return run.meetsAssumptions && run.end == eval::OperationRun::End::Result;
  }

  /// The code may branch on a public input, so all traces share one, unless only one key suits it.
  void chooseShared(const FieldValues &given, Chance &chance) {
    constexpr unsigned attempts = 64, trials = 4;
    for (const ir::ParameterId id : known_) {
      if (!given.contains(id) && secrecyOf(plan_, id) != Secrecy::Public)
        continue;
      shared_[id] = fixed_[id];
      if (!eval::findOperationInputs(
              plan_, {.seed = chance.word(), .fixed = shared_, .attempts = attempts}))
        shared_.erase(id);
    }
    for (unsigned trial = 0; trial < trials && !tiesKnownToSecret; ++trial) {
      eval::OperationInputs mixed = findAgain(shared_, chance);
      for (const ir::ParameterId id : known_)
        mixed[id] = fixed_[id];
      tiesKnownToSecret = !isValid(mixed);
    }
  }

  lower::OperationPlan plan_;
  std::vector<ir::ParameterId> keys_;
  std::vector<ir::ParameterId> known_;
  std::set<ir::ParameterId> given_;
  /// Those of the fixed group, and those of them that random keys get too.
  eval::OperationInputs fixed_;
  FieldValues shared_;
};

} // namespace

std::unique_ptr<Device> openOperation(const ir::Schedule &operation, emit::Settings settings,
                                      const Experiment &experiment) {
  const lower::OperationPlan plan = emit::planOf(operation, settings);
  const auto [subject, call] = subjectOfOperation(plan, settings.name);
  if (subject.schedule)
    settings.markedLoop = &loopToMark(subject, std::nullopt, experiment.seed, experiment.loopLine);
  return std::make_unique<OperationDevice>(plan, experiment, subject, call,
                                           emit::makePackage(operation, settings));
}

} // namespace atomc::trace
