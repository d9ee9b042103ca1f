// The stages of an operation that work on residues or on points. Each operator is performed as it
// is written.

#include "arithmetic/power_chain.h"
#include "lower/operation_frame.h"
#include "support/number.h"

namespace atomc::lower {
namespace {

class ElementStage {
public:
  explicit ElementStage(StageFrame &frame)
      : frame_(frame), plan_(frame.plan), integers_(frame.integers), builder_(frame.builder),
        randomness_(frame.integers, frame.cells, frame.source),
        context_(pointerTo({frame.context()})),
        modulus_{Argument::Kind::Modulus, context_.address} {}

  void run() {
    std::map<TaskId, TaskId> lastReader;
    for (const TaskId id : frame_.stage.tasks)
      for (const TaskId input : plan_.tasks[id].inputs)
        lastReader[input] = id;
    for (const TaskId id : frame_.stage.tasks) {
      perform(id);
      std::erase_if(elements_, [&](const auto &held) {
        const bool isSpent = !lastReader.contains(held.first) || lastReader.at(held.first) == id;
        if (isSpent)
          unused_.push_back(held.second);
        return isSpent;
      });
      unused_.insert(unused_.end(), temporaries_.begin(), temporaries_.end());
      temporaries_.clear();
    }
  }

private:
  Address acquire() {
    if (unused_.empty())
      return {builder_.add({.name = "element", .cell = Object::Cell::Element})};
    const Address element = unused_.back();
    unused_.pop_back();
    return element;
  }

  /// It lasts until the task is done.
  Address temporary() { return temporaries_.emplace_back(acquire()); }

  Argument mask(const Integer &condition) {
    return {Argument::Kind::Limb, {}, integers_.maskOf(condition, frame_.options.machine.wordBits)};
  }

  Integer ask(const char *function, std::vector<Argument> arguments) {
    arguments.push_back(context_);
    return integers_.fromMask(builder_.callRuntimeForMask(function, std::move(arguments)));
  }

  void apply(const char *kernel, std::initializer_list<Address> elements) {
    std::vector<Argument> arguments;
    std::ranges::transform(elements, std::back_inserter(arguments), pointerTo);
    arguments.push_back(modulus_);
    builder_.callRuntime(kernel, std::move(arguments));
  }

  void convert(const Address &to, const Address &bytes, unsigned length) {
    if (length == frame_.options.modulusBytes())
      builder_.callRuntime("from_bytes", {pointerTo(to), pointerTo(bytes), context_});
    else
      builder_.callRuntime("from_integer",
                           {pointerTo(to), pointerTo(bytes), frame_.size(length), context_});
  }

  Address setTo(const Address &to, const mpz_class &literal) {
    const mpz_class magnitude = abs(literal);
    // It must keep its value when it is sign-extended from 8 bits.
    if (magnitude < 128) {
      const Argument limb{Argument::Kind::Limb, {}, integers_.constant(magnitude.get_ui()).word};
      builder_.callRuntime("from_limb", {pointerTo(to), limb, context_});
    } else {
      const unsigned length = (bitLength(magnitude) + 7) / 8;
      convert(to, frame_.constant(magnitude, length), length);
    }
    if (literal < 0)
      builder_.callRuntime("negate", {pointerTo(to), pointerTo(to), context_});
    return to;
  }

  Address elementOf(ir::VariableId node) {
    const TaskId id = plan_.taskOf(node);
    if (const auto found = elements_.find(id); found != elements_.end())
      return found->second;
    const Address element = elements_[id] = acquire();
    builder_.callRuntime("from_bytes",
                         {pointerTo(element), pointerTo(frame_.slotOf(id)), context_});
    if (plan_.tasks[id].flagged) {
      const Address neutral = setTo(temporary(), 1);
      builder_.callRuntime("cmov",
                           {pointerTo(element), pointerTo(neutral), mask(frame_.isInfinite(id))});
    }
    return element;
  }

  /// The condition that these bytes are a point of the curve. It writes none of them.
  Integer isOnCurve(const Address &bytes) {
    if (!coordinates_)
      coordinates_ = builder_.add(
          {.name = "coordinates", .cell = Object::Cell::Element, .count = 2, .below = true});
    return ask("read_point",
               {pointerTo({*coordinates_}), pointerTo({*coordinates_, 1}), pointerTo(bytes)});
  }

  void perform(TaskId id) {
    const Task &task = plan_.tasks[id];
    const ir::Expr &node = plan_.schedule.valueOf(task.node);
    frame_.quote(task.node);
    if (task.kind == Task::Kind::Setup) {
      builder_.callRuntime("setup", {context_, pointerTo(frame_.slotOf(task.inputs[0]))});
      frame_.status.add(checkContext(integers_, frame_.context(), integers_.constant(0)));
    } else if (task.kind == Task::Kind::Input) {
      takeInput(id, node);
    } else if (task.kind == Task::Kind::Release) {
      const Address bytes{frame_.output.value(), static_cast<unsigned>(task.least.get_ui())};
      frame_.status.add(Status::CheckFailed, integers_.invert(isOnCurve(bytes)));
    } else if (task.kind == Task::Kind::Twist) {
      frame_.storeCondition(frame_.slotOf(id), isOnTwist(frame_.slotOf(task.inputs[0])));
    } else if (node.op == ir::Op::Equal) {
      const Address left = elementOf(node.input(0));
      const Integer same = ask("equal", {pointerTo(left), pointerTo(elementOf(node.input(1)))});
      frame_.storeCondition(frame_.slotOf(id), same);
    } else {
      const Address element = acquire();
      compute(element, task);
      elements_[id] = element;
      if (task.slot)
        store(id, element);
    }
  }

  void takeInput(TaskId id, const ir::Expr &node) {
    const OperationPlan::Place place = plan_.placeOf(node.index);
    const Address bytes = frame_.slotOf(id);
    const unsigned length = plan_.tasks[id].bytes;
    frame_.copy(bytes, {frame_.inputs.at(place.buffer).bytes, place.offset}, length);
    frame_.status.add(Status::BadBase, integers_.invert(isOnCurve(bytes)));
  }

  void compute(const Address &to, const Task &task) {
    const ir::Expr &node = plan_.schedule.valueOf(task.node);
    if (node.op == ir::Op::Residue && task.inputs.empty()) {
      setTo(to, plan_.rangeOf(node.input(0)).low);
      return;
    }
    if (node.op == ir::Op::Residue) {
      const Task &number = plan_.tasks[task.inputs[0]];
      convert(to, frame_.slotOf(task.inputs[0]), number.bytes);
      if (number.least != 0)
        apply("add", {to, to, setTo(temporary(), number.least)});
      return;
    }
    if (node.op == ir::Op::Random) {
      randomness_.drawElement(to, temporary(), frame_.context(), frame_.options);
      return frame_.status.add(Status::BadRandom, randomness_.hasFailed());
    }

    const Address operand = elementOf(node.input(0));
    if (node.op == ir::Op::Square)
      return apply("sqr", {to, operand});
    if (node.op == ir::Op::Negate)
      return builder_.callRuntime("negate", {pointerTo(to), pointerTo(operand), context_});
    if (node.op == ir::Op::Invert)
      return frame_.status.add(Status::BadBase, integers_.invert(invert(to, operand, task)));
    apply(node.op == ir::Op::Add        ? "add"
          : node.op == ir::Op::Subtract ? "sub"
                                        : "mul",
          {to, operand, elementOf(node.input(1))});
  }

  /// Gives the condition that the operand is a unit.
  Integer invert(const Address &to, const Address &operand, const Task &task) {
    if (!task.modulus || !plan_.invertsByPower(task.node))
      return ask("invert", {pointerTo(to), pointerTo(operand)});
    raise(to, operand, plan_.rangeOf(*task.modulus).low - 2);
    const Address product = temporary();
    apply("mul", {product, to, operand});
    return ask("equal", {pointerTo(product), pointerTo(setTo(temporary(), 1))});
  }

  void store(TaskId id, const Address &element) {
    const Address bytes = frame_.slotOf(id);
    const std::vector arguments{pointerTo(bytes), pointerTo(element), mask(integers_.constant(0))};
    if (plan_.tasks[id].modulus)
      return builder_.callRuntime("to_bytes", {arguments[0], arguments[1], arguments[2], context_});

    if (frame_.options.randomCoordinates) {
      const ObjectId factor = randomness_.drawBytes(frame_.options.modulusBytes());
      builder_.callRuntime("point_randomize", {pointerTo(element), pointerTo({factor}), context_});
      frame_.status.add(Status::BadRandom, randomness_.hasFailed());
    }
    const Integer infinite = ask("to_bytes", arguments);
    if (plan_.tasks[id].flagged)
      frame_.storeCondition(frame_.flagOf(id), infinite);
    frame_.status.add(Status::CheckFailed, integers_.invert(integers_.apply(
                                               Op::Or, infinite, isOnCurve(bytes), {0, 1})));
  }

  /// Euler's criterion: x is on the twist if B (x^3 + A x^2 + x) is no square.
  Integer isOnTwist(const Address &bytes) {
    const curves::Curve &curve = plan_.curve.value();
    const Address x = temporary(), value = temporary(), other = temporary();
    convert(x, bytes, plan_.coordinateBytes());
    apply("add", {value, x, setTo(other, curve.a)});
    apply("mul", {value, value, x});
    apply("add", {value, value, setTo(other, 1)});
    apply("mul", {value, value, x});
    apply("mul", {value, value, setTo(other, curve.b)});
    raise(x, value, curve.field.modulus() / 2);
    return ask("equal", {pointerTo(x), pointerTo(setTo(other, -1))});
  }

  /// By an addition chain for a positive exponent.
  void raise(const Address &to, const Address &base, const mpz_class &exponent) {
    const arithmetic::PowerChain chain(exponent);
    const ObjectId powers = builder_.add(
        {.name = "powers", .cell = Object::Cell::Element, .count = std::max(chain.places - 1, 1U)});
    const auto at = [&](unsigned place) { return place == 0 ? base : Address{powers, place - 1}; };
    for (const arithmetic::PowerChain::Link &link : chain.links) {
      const Address power = at(link.to);
      if (link.squarings != 0)
        apply("sqr", {power, at(link.from)});
      if (link.squarings > 1)
        integers_.forEach({2, link.squarings},
                          [&](const Integer &) { apply("sqr", {power, power}); });
      if (link.factor)
        apply("mul", {power, link.squarings != 0 ? power : at(link.from), at(*link.factor)});
    }
    builder_.callRuntime("copy", {pointerTo(to), pointerTo(at(chain.result))});
  }

  StageFrame &frame_;
  const OperationPlan &plan_;
  Integers &integers_;
  Builder &builder_;
  Randomness randomness_;
  Argument context_;
  Argument modulus_;
  std::map<TaskId, Address> elements_;
  std::vector<Address> temporaries_;
  std::vector<Address> unused_;
  std::optional<ObjectId> coordinates_;
};

} // namespace

void lowerElementStage(StageFrame &frame) {
  ElementStage(frame).run();
}

} // namespace atomc::lower
