#include "targets/isa/avr/kernels/assembly.h"

#include <algorithm>
#include <cassert>
#include <cstdlib>
#include <utility>

namespace atomc::target::avr {
namespace {

constexpr int statusRegister = 0x3f;
/// In words, from the instruction after the branch.
constexpr unsigned branchReach = 64, relativeJumpReach = 2048;

} // namespace

std::vector<Reg> registers(Reg first, unsigned count) {
  std::vector<Reg> list(count);
  for (Reg &reg : list)
    reg = {first.number++};
  return list;
}

std::vector<Reg> calleeSaved() {
  std::vector<Reg> list = registers(Reg{2}, 16);
  list.insert(list.end(), {Y, Y + 1});
  return list;
}

std::string at(Reg pointer) {
  assert(pointer == X || pointer == Y || pointer == Z);
  return pointer == X ? "X" : pointer == Y ? "Y" : "Z";
}

std::string postIncrement(Reg pointer) {
  return at(pointer) + "+";
}

std::string preDecrement(Reg pointer) {
  return "-" + at(pointer);
}

std::string displaced(Reg pointer, int displacement) {
  assert(pointer != X && displacement >= 0 && displacement <= maxDisplacement);
  return at(pointer) + "+" + std::to_string(displacement);
}

void Assembly::instruction(std::string_view name, const std::vector<std::string> &operands) {
  emit(name, operands);
  position_ += name == "call" || name == "jmp" ? 2 : 1;
  if (name == "push" || name == "pop")
    changeDepth(name == "push" ? 1 : -1);
}

void Assembly::begin(const std::string &name, std::string_view purpose, bool exported) {
  current_ = {{prefix_ + name, position_}, returnAddressBytes};
  const std::string &symbol = current_.entry.name;
  text_ += "\n/* " + std::string(purpose) + " */\n";
  if (exported)
    emit(".global", {symbol});
  emit(".type", {symbol, "@function"});
  place(symbol);
}

Function Assembly::end() {
  (*this)("ret");
  return finish();
}

void Assembly::jump(const Function &next) {
  assert(depth_ == 0);
  (*this)(inRelativeReach(next.entry) ? "rjmp" : "jmp", next.entry.name);
  current_.stackBytes = std::max(current_.stackBytes, next.stackBytes);
}

Function Assembly::endIn(const Function &next) {
  jump(next);
  return finish();
}

Function Assembly::endBefore(const std::function<Function()> &writeNext) {
  Function first = finish();
  first.stackBytes = std::max(first.stackBytes, writeNext().stackBytes);
  return first;
}

Function Assembly::finish() {
  assert(depth_ == 0);
  emit(".size", {current_.entry.name, ". - " + current_.entry.name});
  return current_;
}

void Assembly::call(const Function &function) {
  (*this)(inRelativeReach(function.entry) ? "rcall" : "call", function.entry.name);
  current_.stackBytes =
      std::max(current_.stackBytes, returnAddressBytes + depth_ + function.stackBytes);
}

void Assembly::mark(Mark mark) {
  mark.place = 2 * (position_ - current_.entry.position);
  marks_.push_back(std::move(mark));
}

void Assembly::promise(const Function &function, InnerRoutine contract) {
  contract.symbol = function.entry.name;
  contract.interior.marks = std::exchange(marks_, {});
  innerRoutines_.push_back(std::move(contract));
}

bool Assembly::inRelativeReach(const Label &target) const {
  return position_ + 1 - target.position < relativeJumpReach;
}

std::string Assembly::newLabelName() {
  return ".L" + prefix_ + std::to_string(++labels_);
}

Label Assembly::label() {
  Label here{newLabelName(), position_};
  place(here.name);
  return here;
}

void Assembly::branchBack(std::string_view condition, const Label &target) {
  if (position_ + 1 - target.position < branchReach) {
    (*this)("br" + std::string(condition), target.name);
    return;
  }
  assert(condition == "ne" && inRelativeReach(target));
  unless("eq", [&] { (*this)("rjmp", target.name); });
}

void Assembly::unless(std::string_view condition, const std::function<void()> &body) {
  const std::string after = newLabelName();
  (*this)("br" + std::string(condition), after);
  body();
  place(after);
}

void Assembly::repeat(unsigned count, Reg counter, const std::function<void()> &body) {
  if (count == 1) {
    body();
    return;
  }
  const bool wide = count > 256;
  (*this)("ldi", counter, count % 256);
  if (wide)
    (*this)("ldi", counter + 1, (count + 255) / 256);
  const Label top = label();
  body();
  (*this)("dec", counter);
  branchBack("ne", top);
  if (wide) {
    (*this)("dec", counter + 1);
    branchBack("ne", top);
  }
}

void Assembly::addToPair(Reg pair, int amount) {
  if (amount == 0)
    return;
  if (pair.number >= 24 && std::abs(amount) < 64) {
    (*this)(amount > 0 ? "adiw" : "sbiw", pair, std::abs(amount));
    return;
  }
  // Clang's assembler wants the inner parentheses.
  const std::string magnitude = "(" + std::to_string(std::abs(amount)) + ")";
  const std::string negated = amount > 0 ? "(-" + magnitude + ")" : magnitude;
  (*this)("subi", pair, "lo8" + negated);
  (*this)("sbci", pair + 1, "hi8" + negated);
}

void Assembly::push(const std::vector<Reg> &saved) {
  for (const Reg reg : saved)
    (*this)("push", reg);
}

void Assembly::pop(const std::vector<Reg> &saved) {
  std::for_each(saved.rbegin(), saved.rend(), [&](Reg reg) { (*this)("pop", reg); });
}

void Assembly::growStack(int bytes, Reg pair) {
  (*this)("in", pair, stackLow);
  (*this)("in", pair + 1, stackHigh);
  addToPair(pair, -bytes);
  // No interrupt may come between the halves. One more instruction runs after they are enabled.
  (*this)("in", r0, statusRegister);
  (*this)("cli");
  (*this)("out", stackHigh, pair + 1);
  (*this)("out", statusRegister, r0);
  (*this)("out", stackLow, pair);
  changeDepth(bytes);
}

void Assembly::changeDepth(int bytes) {
  depth_ += bytes;
  current_.stackBytes = std::max(current_.stackBytes, returnAddressBytes + depth_);
}

} // namespace atomc::target::avr
