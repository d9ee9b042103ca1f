#include "lower/elements.h"

#include "ir/base_operand.h"
#include "ir/masks.h"
#include "ir/walk.h"
#include "lower/built_in_base.h"

#include <algorithm>
#include <stdexcept>

namespace atomc::lower {
namespace {

Argument sizeArgument(Word word) {
  return {Argument::Kind::Size, {}, word};
}

bool sameCell(Address left, Address right) {
  left.located = right.located;
  return left == right;
}

bool isProduct(const ir::Expr *expr) {
  return expr->op == ir::Op::Multiply || expr->op == ir::Op::Square;
}

/// Whether the values are one literal or register, so many times that a loop is shorter.
bool isFill(const std::vector<ir::Expr> &values) {
  return values.size() > 3 && std::ranges::all_of(values, [&](const ir::Expr &value) {
           const bool plain =
               value.op == ir::Op::Constant || value.op == ir::Op::Base || value.op == ir::Op::Load;
           return plain && value.operands.empty() && value.op == values[0].op &&
                  value.value == values[0].value && value.variable == values[0].variable &&
                  value.index == values[0].index;
         });
}

bool multipliesByBase(const ir::Schedule &schedule) {
  bool found = false;
  ir::forEachExpr(schedule.body, [&](const ir::Expr &expr) {
    found |= expr.op == ir::Op::Multiply && ir::baseOperandOf(expr);
  });
  return found;
}

} // namespace

Elements::Elements(Integers &integers, Cells &cells, IntegerExpressions &expressions,
                   const ir::Schedule &schedule, const Options &options, ObjectId context,
                   std::optional<ObjectId> lane)
    : integers_(integers), builder_(integers.builder()), cells_(cells), expressions_(expressions),
      schedule_(schedule), options_(options), context_(pointerTo({context})),
      modulus_{Argument::Kind::Modulus, {context}}, lane_(lane),
      keepsAffineBase_(options.pointElements && options.machine.usesCodes() &&
                       multipliesByBase(schedule)),
      base_{addElements("base_element", keepsAffineBase_ ? 2 : 1)}, bases_{base_} {
  if (options.scalesSelections && schedule.points)
    scaling_.emplace(schedule);
  while (bases_.size() < schedule.pairs())
    bases_.push_back({addElements("base_element", keepsAffineBase_ ? 2 : 1)});
}

ObjectId Elements::addElements(const std::string &name, unsigned count) {
  return builder_.add({.name = name, .cell = Object::Cell::Element, .count = count});
}

ObjectId Elements::reuseElements(const std::string &name, unsigned count) {
  const auto found = retired_.lower_bound(count);
  if (found == retired_.end() || found->first != count)
    return addElements(name, count);
  return retired_.extract(found).mapped();
}

void Elements::retire(ir::VariableId variable) {
  // A pop writes to the targets of its queue without naming them.
  if (std::ranges::count(schedule_.queues, variable, &ir::Queue::targets) > 0 || isTable(variable))
    return;
  if (const auto entry = registers_.extract(variable))
    retired_.emplace(schedule_.variables[variable].size(), entry.mapped());
}

Elements::Value Elements::acquire() {
  if (freeTemporaries_.empty())
    return {{reuseElements("temporary")}, true};
  return {{freeTemporaries_.extract(freeTemporaries_.begin()).value()}, true};
}

void Elements::release(const Value &value) {
  if (value.temporary)
    freeTemporaries_.insert(value.address.object);
}

Elements::Value Elements::inTemporary(const Value &value) {
  if (value.temporary)
    return value;
  const Value moved = acquire();
  copy(moved, value);
  return moved;
}

Elements::Value Elements::atFixedAddress(const Value &value) {
  return value.atSecretAddress ? inTemporary(value) : value;
}

Elements::Value Elements::resultFor(const std::vector<Value> &operands,
                                    const Destination &destination) {
  for (const Value &operand : operands)
    release(operand);
  return destination ? *destination : acquire();
}

Argument Elements::maskArgument(const Integer &condition) {
  return {Argument::Kind::Limb, {}, integers_.maskOf(condition, options_.machine.wordBits)};
}

void Elements::copy(const Value &to, const Value &from) {
  builder_.callRuntime("copy", {pointerTo(to.address), pointerTo(from.address)});
}

void Elements::copyIf(const Address &to, const Address &from, const Integer &condition) {
  if (hasFreshForms() && condition.secret)
    return builder_.callRuntime("choose",
                                {pointerTo(to), pointerTo(from), oneHot(condition.word, 2),
                                 pointerTo({*stream_}), modulus_});
  builder_.callRuntime("cmov", {pointerTo(to), pointerTo(from), maskArgument(condition)});
}

void Elements::declare(const ir::Stmt &declaration) {
  if (isTable(declaration.variable) ||
      (mapped_ && declaration.values.size() == 1 &&
       mapped_->assign(declaration.variable, declaration.values[0])))
    return;
  const ir::Variable &variable = schedule_.variables[declaration.variable];
  const bool spare =
      std::ranges::count(schedule_.queues, declaration.variable, &ir::Queue::targets);
  const ObjectId array = reuseElements("reg_" + variable.name, variable.size() + spare);
  registers_[declaration.variable] = array;
  if (readWhileUnset_.contains(declaration.variable))
    return fillUnset(declaration.variable);
  const bool filled = isFill(declaration.values);
  for (unsigned cell = 0; cell < (filled ? 1 : declaration.values.size()); ++cell) {
    const Place place{array, indexOver(integers_.constant(cell))};
    write(place, evaluate(declaration.values[cell], destinationOf(place)));
  }
  if (filled)
    integers_.forEach({1, variable.size() - 1}, [&](const Integer &index) {
      copy({cells_.addressOf(array, index)}, {{array}});
    });
}

Elements::Destination Elements::destinationOf(const Place &place) {
  const Integer &index = place.index.value;
  if (!cells_.isDirect(index))
    return std::nullopt;
  return Value{cells_.destinationOf(place.array, index), false, index.secret};
}

Elements::Value Elements::read(const Place &place, const Destination &destination) {
  const Index &index = place.index;
  if (cells_.isDirect(index.value))
    return {cells_.addressOf(place.array, index.value), false, index.value.secret};

  const bool apart = destination && destination->address.object != place.array;
  Value result = apart ? *destination : acquire();
  const unsigned first = index.choices.front();
  if (index.isSparse(0)) {
    copy(result, {{place.array, first}});
    for (auto choice = index.choices.begin() + 1; choice != index.choices.end(); ++choice)
      copyIf(result.address, {place.array, *choice},
             integers_.equal(index.value, integers_.constant(*choice)));
    return result;
  }
  chooseAmong(result.address, {place.array, first}, index);
  return result;
}

void Elements::chooseAmong(const Address &to, const Address &lowest, const Index &index) {
  const unsigned first = index.choices.front();
  const unsigned last = index.choices.back();
  const Integer offset =
      integers_.apply(Op::Subtract, index.value, integers_.constant(first), {0, last - first});
  std::vector arguments{pointerTo(to), pointerTo(lowest),
                        sizeArgument(integers_.constant(last - first + 1).word)};
  if (stream_)
    arguments.insert(arguments.end(), {oneHot(offset.word, last - first + 1),
                                       {Argument::Kind::NullPointer},
                                       pointerTo({*stream_})});
  else
    arguments.push_back(sizeArgument(offset.word));
  arguments.push_back(modulus_);
  builder_.callRuntime(stream_ ? "choose_among" : "gather", std::move(arguments));
}

void Elements::write(const Place &place, const Value &value) {
  if (const Destination destination = destinationOf(place)) {
    if (!sameCell(destination->address, value.address))
      copy(*destination, value);
  } else {
    // The value may be one of these cells: it is then unchanged whatever the mask.
    cells_.scan(place.index, [&](const Integer &position, const Integer &isChosen) {
      copyIf(cells_.addressOf(place.array, position), value.address, isChosen);
    });
  }
  release(value);
}

void Elements::multiplyInto(const Place &target, const Place &factor) {
  write(target, callKernel("mul", {read(target, {}), read(factor, {})}, destinationOf(target)));
}

bool Elements::mayRead(const ir::Expr &value, const ir::Expr &place) const {
  const std::vector<unsigned> written = expressions_.choicesOf(place);
  bool found = false;
  ir::forEachExpr(value, [&](const ir::Expr &expr) {
    if (expr.op == ir::Op::Load && expr.variable == place.variable)
      for (const unsigned choice : expressions_.choicesOf(expr))
        found |= std::ranges::binary_search(written, choice);
  });
  return found;
}

void Elements::assign(llvm::ArrayRef<const ir::Expr *> places,
                      llvm::ArrayRef<const ir::Expr *> values) {
  if (mapped_ && places.size() == 1 && mapped_->assign(places[0]->variable, *values[0]))
    return;
  std::vector<std::pair<Place, Value>> delayed;
  while (!values.empty()) {
    const bool paired = (lane_ || options_.pairsProducts) && values.size() > 1 &&
                        isProduct(values[0]) && isProduct(values[1]);
    const std::size_t count = paired ? 2 : 1;
    std::vector<Place> located;
    std::vector<bool> readLater;
    std::vector<Destination> destinations;
    for (const ir::Expr *place : places.take_front(count)) {
      located.push_back({registers_.at(place->variable), expressions_.indexOf(*place)});
      readLater.push_back(std::ranges::any_of(values.drop_front(count), [&](const ir::Expr *later) {
        return mayRead(*later, *place);
      }));
      destinations.push_back(readLater.back() ? std::nullopt : destinationOf(located.back()));
    }
    const std::vector<Value> results = paired ? evaluatePair(values.take_front(2), destinations)
                                              : std::vector{evaluate(*values[0], destinations[0])};
    for (std::size_t i = 0; i < count; ++i) {
      if (readLater[i])
        delayed.emplace_back(located[i], inTemporary(results[i]));
      else
        write(located[i], results[i]);
    }
    places = places.drop_front(count);
    values = values.drop_front(count);
  }
  for (const auto &[place, value] : delayed)
    write(place, value);
}

std::vector<Elements::Value> Elements::evaluatePair(llvm::ArrayRef<const ir::Expr *> products,
                                                    llvm::ArrayRef<Destination> destinations) {
  std::vector<Value> operands;
  std::vector<Argument> arguments;
  for (const ir::Expr *product : products) {
    // The place of the result, which is chosen once every operand has been read.
    arguments.emplace_back();
    for (const ir::Expr &operand : product->operands)
      arguments.push_back(pointerTo(operands.emplace_back(evaluate(operand)).address));
    if (product->op == ir::Op::Square)
      arguments.push_back({Argument::Kind::NullPointer});
  }
  std::vector<Value> results{resultFor(operands, destinations[0]), resultFor({}, destinations[1])};
  arguments[0] = pointerTo(results[0].address);
  arguments[arguments.size() / 2] = pointerTo(results[1].address);
  arguments.push_back(context_);
  if (lane_)
    arguments.push_back(pointerTo({*lane_}));
  builder_.callRuntime(lane_ ? "pair" : "mul_pair", std::move(arguments));
  return results;
}

Integer Elements::equal(const ir::Expr &left, const ir::Expr &right) {
  const Value first = atFixedAddress(evaluate(left));
  const Value second = atFixedAddress(evaluate(right));
  release(first);
  release(second);
  return integers_.fromMask(builder_.callRuntimeForMask(
      "equal", {pointerTo(first.address), pointerTo(second.address), context_}));
}

Integer Elements::output(ObjectId bytes, const ir::Expr &value,
                         llvm::function_ref<Integer()> failed) {
  const Value result = atFixedAddress(evaluate(value));
  return convert("to_bytes",
                 {pointerTo({bytes}), pointerTo(result.address), maskArgument(failed()), context_},
                 false);
}

Elements::Value Elements::callKernel(const char *name, const std::vector<Value> &operands,
                                     const Destination &destination) {
  Value result = resultFor(operands, destination);
  std::vector<Argument> arguments{pointerTo(result.address)};
  for (const Value &operand : operands)
    arguments.push_back(pointerTo(operand.address));
  arguments.push_back(modulus_);
  builder_.callRuntime(name, std::move(arguments));
  return result;
}

Elements::Value Elements::callUnary(const char *name, const ir::Expr &expr,
                                    const Destination &destination) {
  const Value operand = atFixedAddress(evaluate(expr.operands[0]));
  Value result = resultFor({operand}, destination && destination->atSecretAddress ? Destination{}
                                                                                  : destination);
  const std::vector arguments{pointerTo(result.address), pointerTo(operand.address), context_};
  if (expr.op == ir::Op::Invert)
    builder_.callRuntimeForMask(name, arguments);
  else
    builder_.callRuntime(name, arguments);
  return result;
}

Elements::Value Elements::multiply(const ir::Expr &expr, const Destination &destination) {
  if (const std::optional<ir::BaseOperand> base = ir::baseOperandOf(expr);
      base && options_.pointElements && (keepsAffineBase_ || !stream_))
    return callKernel(base->inverted ? "div_base" : "mul_base",
                      {evaluate(expr.operands[1 - base->index]), {bases_[base->pair]}},
                      destination);
  if (const auto affine = options_.plan ? options_.plan->affineOperandOf(expr) : std::nullopt)
    return addAffine(expr, *affine, destination);
  return callKernel("mul", {evaluate(expr.operands[0]), evaluate(expr.operands[1])}, destination);
}

Elements::Value Elements::maskedProduct(const ir::Expr &expr, const Destination &destination) {
  std::vector factors{evaluate(expr.operands[0])};
  if (expr.op == ir::Op::MaskedMultiply)
    factors.push_back(evaluate(expr.operands[1]));
  const Integer s = expressions_.evaluate(expr.operands.end()[-2]);
  const Integer t = expressions_.evaluate(expr.operands.back());
  if (stream_)
    return maskByChoices(factors, s, t, destination);
  const bool switches = !t.isConstant() || t.bounds.low != 0;
  const auto limb = [&](const Integer &value) {
    return Argument{Argument::Kind::Limb, {}, integers_.toWord(value, options_.machine.wordBits)};
  };
  Value result = resultFor(factors, destination);
  std::vector arguments{pointerTo(result.address), pointerTo(factors.front().address),
                        pointerTo(factors.back().address), limb(s)};
  if (switches)
    arguments.push_back(limb(t));
  arguments.push_back(modulus_);
  builder_.callRuntime(switches ? "mul_masked" : "mul_shifted", std::move(arguments));
  return result;
}

/// The masks are 2^s and 2^-t, as for an arithmetic that has none of its own.
Elements::Value Elements::maskByChoices(const std::vector<Value> &factors, const Integer &s,
                                        const Integer &t, const Destination &destination) {
  const Value result = callKernel("mul", {factors.front(), factors.back()}, destination);
  const Value other = acquire();
  const Argument changed = pointerTo(other.address);
  const auto mayHave = [](const Integer &value, unsigned bit) {
    return value.bounds.low < 0 || value.bounds.high >> bit != 0;
  };
  for (unsigned bit = 0; 1U << bit < ir::maskShifts && mayHave(s, bit); ++bit) {
    copy(other, result);
    for (unsigned done = 0; done < 1U << bit; ++done)
      builder_.callRuntime("add", {changed, changed, changed, modulus_});
    copyIf(result.address, other.address, integers_.bitOf(s, bit));
  }
  if (mayHave(t, 0)) {
    builder_.callRuntime("half", {changed, pointerTo(result.address), modulus_});
    copyIf(result.address, other.address, integers_.bitOf(t, 0));
  }
  release(other);
  return result;
}

Elements::Value Elements::halve(const ir::Expr &expr, const Destination &destination) {
  Value result = callKernel("half", {evaluate(expr.operands[0])}, destination);
  integers_.forEach({2, expr.value.get_ui()}, [&](const Integer &) {
    builder_.callRuntime("half", {pointerTo(result.address), pointerTo(result.address), modulus_});
  });
  return result;
}

Elements::Value Elements::invertIf(const Integer &condition, const ir::Expr &point,
                                   const Destination &destination) {
  const Value value = evaluate(point);
  const bool inPlace = destination && sameCell(destination->address, value.address);
  Value result = inPlace ? value : inTemporary(value);
  builder_.callRuntime("invert_if", {pointerTo(result.address), oneHot(condition.word, 2),
                                     pointerTo({*stream_}), modulus_});
  return result;
}

Elements::Value Elements::select(const ir::Expr &expr, const Destination &destination) {
  Integer condition = expressions_.condition(expr.operands[0]);
  if (const std::optional<unsigned> plain = signedOperandOf(expr);
      plain && stream_ && options_.pointElements && condition.secret)
    return invertIf(*plain == 2 ? condition : integers_.invert(condition), expr.operands[*plain],
                    destination);
  Value chosen = evaluate(expr.operands[1]);
  Value other = evaluate(expr.operands[2]);
  const auto mayOverwrite = [&](const Value &value) {
    return value.temporary || (destination && sameCell(destination->address, value.address));
  };
  if (!mayOverwrite(other) && mayOverwrite(chosen)) {
    std::swap(chosen, other);
    condition = integers_.invert(condition);
  }
  Value result = mayOverwrite(other) && !other.temporary ? *destination : inTemporary(other);
  if (scaling_ && scaling_->selections.contains(&expr)) {
    if (chosen.address.object == result.address.object)
      chosen = inTemporary(chosen);
    chooseScaled(result.address, chosen.address, condition);
  } else {
    copyIf(result.address, chosen.address, condition);
  }
  release(chosen);
  return result;
}

Elements::Value Elements::evaluate(const ir::Expr &expr, const Destination &destination) {
  if (mapped_ && mapped_->isSum(expr)) {
    Value result = destination && !destination->atSecretAddress ? *destination : acquire();
    mapped_->unmap(result.address, expr);
    return result;
  }
  // The elements of a braced list are evaluated in order.
  const auto binary = [&](const char *name) {
    return callKernel(name, {evaluate(expr.operands[0]), evaluate(expr.operands[1])}, destination);
  };
  switch (expr.op) {
  case ir::Op::Base:
    return {schedule_.points ? curveValues_.at(static_cast<ir::CurveValue>(expr.value.get_ui()))
                             : bases_[expr.pair()]};
  case ir::Op::Constant: {
    if (const auto found = literals_.find(expr.value); found != literals_.end())
      return {found->second};
    Value result = destination && !destination->atSecretAddress ? *destination : acquire();
    convertLiteral(result.address, expr.value);
    return result;
  }
  case ir::Op::Random: {
    Value result = acquire();
    const Value scratch = acquire();
    expressions_.randomness().drawElement(result.address, scratch.address, context_.address.object,
                                          options_);
    // The residue is random, but its form may have public limbs.
    if (hasFreshForms() && !options_.pointElements)
      builder_.callRuntime("refresh", {pointerTo(result.address), pointerTo({*stream_}), modulus_});
    release(scratch);
    return result;
  }
  case ir::Op::Load:
    if (isTable(expr.variable))
      return readTable(expr, destination);
    return read({registers_.at(expr.variable), expressions_.indexOf(expr)}, destination);
  case ir::Op::Select:
    return select(expr, destination);
  case ir::Op::Add:
    return binary("add");
  case ir::Op::Subtract:
    return binary("sub");
  case ir::Op::Multiply:
    return multiply(expr, destination);
  case ir::Op::Square:
    return callKernel("sqr", {evaluate(expr.operands[0])}, destination);
  case ir::Op::MaskedMultiply:
  case ir::Op::MaskedSquare:
    return maskedProduct(expr, destination);
  case ir::Op::Halve:
    return halve(expr, destination);
  case ir::Op::Negate:
    return callUnary("negate", expr, destination);
  case ir::Op::Invert:
    return callUnary("invert", expr, destination);
  default:
    throw std::logic_error("not an operator on elements");
  }
}

} // namespace atomc::lower
