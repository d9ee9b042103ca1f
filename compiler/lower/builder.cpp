#include "lower/builder.h"

#include <llvm/Support/MathExtras.h>

#include <cassert>
#include <stdexcept>

namespace atomc::lower {
namespace {

std::int64_t signedValue(Word word) {
  return llvm::SignExtend64(word.value, word.bits);
}

std::uint64_t fold(Op op, Word left, Word right) {
  switch (op) {
  case Op::Add:
    return left.value + right.value;
  case Op::Subtract:
    return left.value - right.value;
  case Op::Multiply:
    return left.value * right.value;
  case Op::And:
    return left.value & right.value;
  case Op::Or:
    return left.value | right.value;
  case Op::Xor:
    return left.value ^ right.value;
  case Op::ShiftLeft:
    return left.value << right.value;
  case Op::ShiftRight:
    return left.value >> right.value;
  case Op::ShiftRightSigned:
    return signedValue(left) >> right.value;
  case Op::Equal:
    return left.value == right.value;
  case Op::Less:
    return left.value < right.value;
  case Op::LessSigned:
    return signedValue(left) < signedValue(right);
  default:
    throw std::logic_error("not a binary word operation");
  }
}

bool commutes(Op op) {
  return op == Op::Add || op == Op::Multiply || op == Op::And || op == Op::Or || op == Op::Xor;
}

bool compares(Op op) {
  return op == Op::Equal || op == Op::Less || op == Op::LessSigned;
}

/// The result, where a constant on the right makes it one of the operands.
std::optional<Word> simplify(Op op, Word left, Word right) {
  if (compares(op))
    return std::nullopt;
  if (right.is(0))
    return op == Op::And || op == Op::Multiply ? right : left;
  if ((op == Op::Multiply && right.is(1)) || (op == Op::And && right.is(allOnes(right.bits))))
    return left;
  return std::nullopt;
}

} // namespace

Builder::Builder(Function &function, const Machine &machine)
    : function_(function), machine_(machine), steps_(&function.steps) {}

ObjectId Builder::add(Object object) {
  while (!names_.insert(object.name).second)
    object.name += '_' + std::to_string(function_.objects.size());
  function_.objects.push_back(std::move(object));
  return function_.objects.size() - 1;
}

ObjectId Builder::addScalar(const std::string &name, unsigned bits) {
  return add({.name = name, .storage = Object::Storage::Scalar, .bits = bits});
}

Word Builder::append(Step step, unsigned resultBits) {
  const Word result{resultBits, false, results_++};
  step.result = result;
  steps_->push_back(std::move(step));
  return result;
}

Word Builder::remember(const Key &key, llvm::function_ref<Word()> compute) {
  if (const auto found = known_.find(key); found != known_.end())
    return found->second;
  const Word word = compute();
  known_.emplace(key, word);
  history_.push_back(key);
  return word;
}

Word Builder::pure(Op op, unsigned bits, std::vector<Word> operands) {
  std::vector<std::uint64_t> shape{bits};
  for (const Word &operand : operands)
    shape.insert(shape.end(), {operand.isConstant, operand.value});
  return remember({"step", static_cast<std::uint64_t>(op), shape},
                  [&] { return append({.op = op, .operands = std::move(operands)}, bits); });
}

Word Builder::binary(Op op, Word left, Word right) {
  assert(left.bits == right.bits);
  const unsigned bits = compares(op) ? machine_.wordBits : left.bits;
  if (left.isConstant && right.isConstant)
    return constantWord(bits, fold(op, left, right));
  if (left.isConstant && commutes(op))
    std::swap(left, right);
  if (compares(op) && left == right)
    return constantWord(bits, op == Op::Equal);
  if (const auto simple = simplify(op, left, right))
    return *simple;
  if (op == Op::Multiply && right.isConstant && llvm::isPowerOf2_64(right.value))
    return binary(Op::ShiftLeft, left, llvm::Log2_64(right.value));
  const Word result = pure(op, bits, {left, right});
  // Where only one byte of a sum's upper half is used, LLVM 19 for AVR subtracts the carry into it.
  const bool wideSum = bits > 16 && (op == Op::Add || op == Op::Multiply);
  return wideSum && machine_.wordBits == 8 ? barrier(result) : result;
}

Word Builder::binary(Op op, Word left, std::uint64_t right) {
  return binary(op, left, constantWord(left.bits, right));
}

Word Builder::resize(Word word, unsigned bits, bool isSigned) {
  if (word.isConstant)
    return constantWord(bits, isSigned ? signedValue(word) : word.value);
  if (bits == word.bits)
    return word;
  if (bits < word.bits)
    return pure(Op::Truncate, bits, {word});
  const Word extended = pure(isSigned ? Op::SignExtend : Op::ZeroExtend, bits, {word});
  // avr-gcc fuses a sign extension with a sum, into a skip on the sign.
  return isSigned && machine_.wordBits == 8 ? barrier(extended) : extended;
}

Word Builder::barrier(Word word) {
  if (word.isConstant || opaque_.contains(word.value))
    return word;
  const Word hidden = pure(Op::Barrier, word.bits, {word});
  opaque_.insert(hidden.value);
  return hidden;
}

Word Builder::narrow(Word word, unsigned bits, bool isSigned) {
  if (!machine_.usesCodes() || word.isConstant || bits >= word.bits)
    return word;
  return pure(Op::Narrow, word.bits, {word, constantWord(8, bits), constantWord(8, isSigned)});
}

Word Builder::reveal(Word condition) {
  if (!machine_.usesCodes() || condition.isConstant)
    return condition;
  return pure(Op::Reveal, condition.bits, {condition});
}

Word Builder::readCode(ObjectId codes, Word position) {
  return append({.op = Op::ReadCode, .operands = {position}, .address = Address{codes}},
                machine_.wordBits);
}

Word Builder::load(const Address &address) {
  const Object &source = object(address.object);
  if (source.storage == Object::Storage::Table && !address.index)
    return constantWord(source.bits, source.entries[address.offset]);
  return append({.op = Op::Load, .address = address}, source.bits);
}

Word Builder::loadValid(const Address &context) {
  return append({.op = Op::LoadValid, .address = context}, machine_.wordBits);
}

void Builder::store(const Address &address, Word word) {
  assert(word.bits == (address.asBytes ? 8 : object(address.object).bits));
  steps_->push_back({.op = Op::Store, .operands = {word}, .address = address});
}

void Builder::callRuntime(const std::string &name, std::vector<Argument> arguments) {
  steps_->push_back({.op = Op::CallRuntime, .text = name, .arguments = std::move(arguments)});
}

Word Builder::callRuntimeForMask(const std::string &name, std::vector<Argument> arguments) {
  return append({.op = Op::CallRuntime, .text = name, .arguments = std::move(arguments)},
                machine_.wordBits);
}

Word Builder::call(const std::string &symbol, std::vector<Argument> arguments,
                   unsigned resultBits) {
  return append({.op = Op::Call, .text = symbol, .arguments = std::move(arguments)}, resultBits);
}

Steps Builder::nested(Body body) {
  Steps steps;
  Steps *const outer = std::exchange(steps_, &steps);
  const std::size_t depth = history_.size();
  body();
  for (; history_.size() > depth; history_.pop_back())
    known_.erase(history_.back());
  steps_ = outer;
  return steps;
}

void Builder::loop(Body body) {
  Steps steps = nested(body);
  steps_->push_back({.op = Op::Loop, .body = std::move(steps)});
}

void Builder::exitUnless(Word condition) {
  steps_->push_back({.op = Op::ExitUnless, .operands = {condition}});
}

void Builder::branch(Word condition, Body body, Body otherwise) {
  Step step{.op = Op::Branch, .operands = {condition}};
  step.body = nested(body);
  step.otherwise = nested(otherwise);
  steps_->push_back(std::move(step));
}

void Builder::returnWord(Word word) {
  function_.resultBits = word.bits;
  steps_->push_back({.op = Op::Return, .operands = {word}});
}

void Builder::comment(std::string text) {
  steps_->push_back({.op = Op::Comment, .text = std::move(text)});
}

} // namespace atomc::lower
