#include "check/correct/inner.h"

#include "support/deadline.h"

#include <llvm/ADT/STLExtras.h>

namespace atomc::audit::exact {
namespace {

/// Only registers of the machine's own size hold operands, which leaves out the stack pointer.
void checkRegisters(const ExactDomain &core, unsigned first, unsigned bytes) {
  const machine::Architecture &architecture = core.architecture();
  const unsigned size = architecture.registerBytes;
  for (unsigned at = 0; at < bytes; at += size)
    if (const std::size_t index = first + at / size;
        index >= architecture.registers.size() || index == architecture.stackPointer ||
        bytes % size != 0 || architecture.registers[index].width != 8 * size)
      throw GaveUp("a contract names no such register");
}

Word readRegisters(ExactDomain &core, unsigned first, unsigned bytes) {
  checkRegisters(core, first, bytes);
  return core.gather(first, bytes);
}

void writeRegisters(ExactDomain &core, unsigned first, unsigned bytes, Word value) {
  checkRegisters(core, first, bytes);
  core.spread(first, value, bytes);
}

void checkParameter(const target::Interior &interior, std::size_t index) {
  if (index >= interior.registers.size() || index >= interior.offsets.size())
    throw GaveUp("a contract gives a parameter no register");
}

/// It is its own inverse.
Word withBias(Word value, const target::Mark &mark) {
  if (!mark.isSigned)
    return value;
  if (mark.bytes != 1)
    throw GaveUp("a signed mark is not one byte");
  return add(value, Word::constant(0x80), {}, 8).value;
}

} // namespace

InnerCall::InnerCall(ExactDomain &core, const target::Interior &interior, std::uint32_t function,
                     std::vector<Word> arrays)
    : core_(core), interior_(interior), arrays_(std::move(arrays)) {
  const machine::Architecture &architecture = core.architecture();
  // Elsewhere the return address is in a register, of which nothing is assumed here.
  if (architecture.stackBias == 0)
    throw GaveUp("the proof has no inner routines for this core");
  // A call checks the zero register along with each argument.
  if (arrays_.empty())
    throw GaveUp("it takes no array");
  core.beginCall(function, {});
  for (const auto &[index, info] : llvm::enumerate(architecture.registers))
    if (index != architecture.stackPointer)
      core.set(index, core.terms().input(info.width));
  writeRegisters(core, interior.zero, architecture.registerBytes, {});
  for (const auto &[index, array] : llvm::enumerate(arrays_)) {
    checkParameter(interior, index);
    writeRegisters(core, interior.registers[index], architecture.pointerBytes,
                   core.advanced(array, interior.offsets[index]));
  }
  // Two pointers in one register would make this a state that few calls have.
  for (const auto &[index, array] : llvm::enumerate(arrays_))
    if (innerArgument(core, interior, index) != array)
      throw GaveUp("a contract gives two parameters one register");

  const State entry = core.save();
  core.leave();
  for (unsigned index = 0; index < architecture.registers.size(); ++index)
    registers_.push_back(core.get(index));
  core.restore(entry);
}

Effects InnerCall::effects() const {
  const machine::Architecture &architecture = core_.architecture();
  Effects effects;
  for (const auto &[index, before] : llvm::enumerate(registers_))
    if (const Word after = core_.get(index); after == before)
      effects.kept.push_back(index);
    else if (index == architecture.stackPointer)
      core_.giveUp("returns with another stack pointer");
    else if (!after.term)
      effects.constants[index] = after.bits;
  for (const unsigned first : interior_.registers) {
    const Word pointer = readRegisters(core_, first, architecture.pointerBytes);
    for (const auto &[parameter, array] : llvm::enumerate(arrays_))
      if (is(pointer, Term::Op::Address) && core_.advanced(array, pointer.term->offset) == pointer)
        effects.pointers[first] = {static_cast<unsigned>(parameter), pointer.term->offset};
  }
  return effects;
}

Word InnerCall::result() const {
  const unsigned bytes = core_.architecture().registerBytes;
  const Word mask = readRegisters(core_, interior_.result, bytes);
  const Word bit = field(mask, 0, 1);
  if (mask != signExtended(bit, 1, 8 * bytes))
    core_.giveUp("returns what may be no mask");
  return bit;
}

Word innerArgument(ExactDomain &core, const target::Interior &interior, unsigned index) {
  const machine::Architecture &architecture = core.architecture();
  checkParameter(interior, index);
  if (readRegisters(core, interior.zero, architecture.registerBytes) != Word{})
    core.giveUp("calls a routine with no zero in " + architecture.registers[interior.zero].name);
  return core.advanced(readRegisters(core, interior.registers[index], architecture.pointerBytes),
                       -Bits{interior.offsets[index]});
}

void returnFromInner(ExactDomain &core, const target::Interior &interior, const Effects &effects,
                     llvm::ArrayRef<Word> arrays, std::optional<Word> result) {
  const machine::Architecture &architecture = core.architecture();
  core.leave();
  for (const auto &[index, info] : llvm::enumerate(architecture.registers))
    if (!llvm::is_contained(effects.kept, index))
      core.set(index, core.terms().input(info.width));
  for (const auto &[index, value] : effects.constants)
    core.set(index, Word::constant(value));
  for (const auto &[first, pointer] : effects.pointers)
    writeRegisters(core, first, architecture.pointerBytes,
                   core.advanced(arrays[pointer.parameter], pointer.offset));
  if (result)
    writeRegisters(core, interior.result, architecture.registerBytes,
                   signExtended(*result, 1, 8 * architecture.registerBytes));
}

Marks::Marks(ExactDomain &core, llvm::ArrayRef<target::Mark> marks, std::uint32_t function,
             Words arrays)
    : core_(core), waiting_(marks), function_(function), arrays_(std::move(arrays)) {
  for (const target::Mark &mark : marks)
    core.stops.insert(function + mark.place);
}

Word Marks::addressOf(const target::Mark &mark) const {
  const auto array = arrays_.find(mark.base);
  if (mark.base != "stack" && array == arrays_.end())
    throw GaveUp("a mark names no such array");
  return core_.advanced(mark.base == "stack" ? core_.get(core_.architecture().stackPointer)
                                             : array->second,
                        mark.offset);
}

Word Marks::read(const target::Mark &mark) const {
  return withBias(mark.base == "registers" ? readRegisters(core_, mark.offset, mark.bytes)
                                           : core_.read(addressOf(mark), mark.bytes),
                  mark);
}

void Marks::write(const target::Mark &mark, Word value) const {
  if (mark.base == "registers")
    writeRegisters(core_, mark.offset, mark.bytes, withBias(value, mark));
  else
    core_.write(addressOf(mark), mark.bytes, withBias(value, mark));
}

void Marks::readHere() {
  const llvm::ArrayRef<target::Mark> here = waiting_.take_while(
      [&](const target::Mark &mark) { return function_ + mark.place == core_.pc(); });
  waiting_ = waiting_.drop_front(here.size());
  std::vector<unsigned> lowestBits;
  for (const target::Mark &mark : here) {
    const auto [width, isNew] = widths_.try_emplace(mark.name, 0);
    if (isNew)
      names.push_back(mark.name);
    Parts parts{{read(mark), 8 * mark.bytes}};
    if (!isNew)
      parts.insert(parts.begin(), {actual.at(mark.name), width->second});
    actual[mark.name] = concat(parts, &core_.terms());
    lowestBits.push_back(std::exchange(width->second, width->second + 8 * mark.bytes));
  }
  if (here.empty() || !areRead())
    return;
  for (const std::string &name : names)
    renewed[name] = core_.terms().input(widths_.at(name));
  for (const auto &[mark, lowest] : llvm::zip(here, lowestBits))
    write(mark, field(renewed.at(mark.name), lowest, 8 * mark.bytes));
}

} // namespace atomc::audit::exact
