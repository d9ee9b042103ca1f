#include "check/correct/domain.h"

#include "support/deadline.h"
#include "targets/isa/semantics.h"
#include "targets/isa/x86-64/semantics/rules.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace atomc::audit::exact {
namespace {

/// The room for arguments at the top of the stack.
constexpr unsigned argumentBytes = 32;
/// An AVR writes one half of its stack pointer with interrupts off, and may then turn them on. None
/// is taken before the instruction after that, which must write the other half.
constexpr unsigned mostUnsettledSteps = 2;

/// No other domain has rules for x86-64.
const machine::Semantics<ExactDomain> &exactSemanticsOf(const machine::Architecture &architecture) {
  if (architecture.core->isa->family != target::Family::X86)
    return machine::semanticsOf<ExactDomain>(architecture);
  using X86 = machine::x86::Rules<ExactDomain>;
  static const machine::Semantics<ExactDomain> forX86{
      .rules = X86::table(), .enter = X86::enter, .leave = X86::leave};
  return forX86;
}

} // namespace

ExactDomain::ExactDomain(const machine::Image &image)
    : Interpreter(*image.architecture, exactSemanticsOf(*image.architecture),
                  [&image](std::uint32_t address) { return image.codeAt(address); }),
      image_(image) {}

void ExactDomain::reset(Terms &terms) {
  terms_ = &terms;
  terms.forgetObjects();
  state_ = {};
  stops.clear();
  settle = {};
  branchesOnData = false;
  demanded_ = 0;
  addObject(architecture_.placement.stackBytes + argumentBytes, architecture_.stackAlignment,
            Object::Use::Writable);
}

Word ExactDomain::addObject(std::uint32_t bytes, unsigned alignment, Object::Use use) {
  return state_.objects
      .emplace_back(
          Object{terms_->addObject(bytes, alignment, use == Object::Use::Writable), bytes, use})
      .address;
}

std::uint32_t ExactDomain::find(const std::string &symbol) const {
  const machine::Symbol *function = image_.find(symbol);
  if (!function || !function->code)
    throw GaveUp("the image has no function '" + symbol + "'");
  return function->address;
}

void ExactDomain::giveUp(const std::string &reason) {
  const machine::Symbol *function = image_.functionAt(current_->address);
  throw GaveUp("'" + current_->text + "' at 0x" + llvm::utohexstr(current_->address, true) +
               (function ? " in '" + function->name + "' " : " ") + reason);
}

// Calls

Word ExactDomain::advanced(Word address, Bits offset) const {
  const unsigned width = 8 * architecture_.pointerBytes;
  return add(address, Word::constant(offset & machine::lowBits(width)), {}, width).value;
}

void ExactDomain::spread(unsigned firstRegister, Word value, unsigned bytes) {
  const unsigned size = architecture_.registerBytes;
  for (unsigned at = 0; at < bytes; at += size)
    set(firstRegister + at / size, field(value, 8 * at, 8 * size));
}

Word ExactDomain::gather(unsigned firstRegister, unsigned bytes) {
  const unsigned size = architecture_.registerBytes;
  Parts parts;
  for (unsigned at = 0; at < bytes; at += size)
    parts.push_back({get(firstRegister + at / size), 8 * size});
  return concat(parts, terms_);
}

/// Only a core that keeps its return address in a register is given arguments on the stack.
Word ExactDomain::stackArgument(unsigned index) {
  const unsigned offset =
      (index - architecture_.argumentRegisters.size()) * architecture_.pointerBytes;
  if (architecture_.stackBias != 0 || offset >= argumentBytes)
    giveUp("has too many arguments");
  return advanced(get(architecture_.stackPointer), offset);
}

unsigned ExactDomain::stackBytesOf(std::size_t arguments) const {
  return (arguments - std::min(arguments, architecture_.argumentRegisters.size())) *
         architecture_.pointerBytes;
}

void ExactDomain::beginCall(std::uint32_t function, llvm::ArrayRef<Part> arguments) {
  startAt(function, /*resumes=*/false);
  state_.registers = {};
  state_.hasOutput = false;
  unsettledSteps_ = 0;
  Object &stack = state_.objects[0];
  stack.cells.clear();
  stackEnd_ = stack.bytes - argumentBytes + stackBytesOf(arguments.size());
  set(architecture_.stackPointer,
      advanced(stack.address, stack.bytes - argumentBytes - architecture_.stackBias));
  const std::size_t inRegisters = architecture_.argumentRegisters.size();
  for (const auto &[index, info] : llvm::enumerate(architecture_.registers))
    if (info.role == machine::RegisterInfo::Role::Fixed)
      set(index, Word::constant(*info.initial));
    else if (info.role == machine::RegisterInfo::Role::Preserved && !state_.registers[index])
      get(index);
  const unsigned tagBits = std::bit_width(architecture_.codeTag);
  const unsigned freeBits = architecture_.registers[architecture_.link].width - tagBits;
  returnAddress_ = concat(
      {{Word::constant(architecture_.codeTag), tagBits}, {terms_->input(freeBits), freeBits}});
  set(architecture_.link, returnAddress_);
  for (const auto &[index, argument] : llvm::enumerate(arguments))
    if (index < inRegisters)
      spread(architecture_.argumentRegisters[index], argument.word, argument.width / 8);
    else
      write(stackArgument(index), architecture_.pointerBytes, argument.word);
  atEntry_ = state_.registers;
  semantics_.enter(*this);
}

void ExactDomain::run() {
  usedReturnAddress_ = false;
  do {
    if (stepsLeft-- == 0) {
      stepsLeft = 0;
      giveUp("is where the proof reached its limit of steps");
    }
    step();
  } while (!hasReturned() && !stops.contains(next_));
  // That address only stands for the caller's.
  if (hasReturned() && !usedReturnAddress_)
    giveUp("goes to no code");
}

void ExactDomain::checkFixedRegisters() {
  for (const auto &[index, info] : llvm::enumerate(architecture_.registers))
    if (info.role == machine::RegisterInfo::Role::Fixed &&
        get(index) != Word::constant(*info.initial))
      giveUp("breaks the calling convention for " + info.name);
}

Word ExactDomain::endCall(unsigned resultBytes) {
  checkFixedRegisters();
  for (const auto &[index, info] : llvm::enumerate(architecture_.registers))
    if (info.role == machine::RegisterInfo::Role::Preserved && get(index) != atEntry_[index])
      giveUp("returns with " + info.name + " changed");
  return gather(architecture_.resultRegister(resultBytes), resultBytes);
}

Word ExactDomain::argument(unsigned index, unsigned bytes) {
  return index < architecture_.argumentRegisters.size()
             ? gather(architecture_.argumentRegisters[index], bytes)
             : read(stackArgument(index), bytes);
}

void ExactDomain::leave() {
  semantics_.leave(*this);
  releaseStack();
}

/// Nothing below the stack pointer is known, so the callee's frame needs no clearing.
void ExactDomain::returnAtOnce(unsigned arguments, Part result) {
  checkFixedRegisters();
  checkAligned(get(architecture_.stackPointer), architecture_.stackAlignment);
  const unsigned size = architecture_.pointerBytes;
  for (unsigned index = architecture_.argumentRegisters.size(); index < arguments; ++index)
    write(stackArgument(index), size, terms_->input(8 * size));
  leave();
  for (const auto &[index, info] : llvm::enumerate(architecture_.registers))
    if (info.role == machine::RegisterInfo::Role::Scratch)
      state_.registers[index].reset();
  spread(architecture_.resultRegister(result.width / 8), result.word, result.width / 8);
}

void ExactDomain::call(std::uint32_t address) {
  set(architecture_.link, Word::constant(architecture_.codePointer(current_->end())));
  next_ = address;
  semantics_.enter(*this);
}

void ExactDomain::callThrough(Word codePointer) {
  if (!callback.second || codePointer != callback.first)
    return call(codeAddress(codePointer));
  call(architecture_.placement.exit);
  callback.second();
}

Bits ExactDomain::known(Word word, const char *use) {
  const std::optional<Bits> value = word.term && settle ? settle(word) : constantOf(word);
  if (!value)
    giveUp(use + std::string(" a value that depends on the inputs"));
  return *value;
}

std::uint32_t ExactDomain::codeAddress(Word codePointer) {
  const Bits pointer = known(codePointer, "goes to");
  if ((pointer & architecture_.codeTag) != architecture_.codeTag)
    giveUp("leaves the Thumb instruction set");
  const Bits address = (pointer & ~Bits{architecture_.codeTag}) << architecture_.codeShift;
  // That address only stands for the caller's.
  if (address >= architecture_.placement.exit || architecture_.isRelocated)
    giveUp("goes to no code");
  return address;
}

// Registers

Word ExactDomain::get(unsigned index) {
  Cell &cell = state_.registers[index];
  if (!cell)
    cell = terms_->input(architecture_.registers[index].width);
  return *cell;
}

bool ExactDomain::approximateFlags(std::initializer_list<unsigned> flags, Word result,
                                   unsigned /*width*/) {
  if (branchesOnData || !result.term || is(result, Term::Op::Address))
    return false;
  forget(flags);
  return true;
}

void ExactDomain::forget(std::initializer_list<unsigned> flags) {
  for (const unsigned flag : flags)
    state_.registers[flag].reset();
}

void ExactDomain::setStackPointer(Word value, bool settled) {
  if (const std::optional<Place> place = terms_->placeOf(value);
      settled && (!place || place->object != 0))
    giveUp("moves the stack pointer out of the stack");
  // A Cortex-M drops the two lowest bits.
  checkAligned(value, architecture_.registerBytes);
  set(architecture_.stackPointer, value);
  touchedStack_ = true;
}

/// An interrupt may overwrite whatever lies below the stack pointer.
void ExactDomain::releaseStack() {
  Object &stack = state_.objects[0];
  const std::optional<Place> top = terms_->placeOf(get(architecture_.stackPointer));
  if (!top || top->object != 0) {
    if (++unsettledSteps_ > mostUnsettledSteps)
      giveUp("may be interrupted while the stack pointer is half moved");
    return;
  }
  if (top->offset + architecture_.stackBias <= stack.bytes)
    stack.cells.resize(stack.bytes - top->offset - architecture_.stackBias);
  terms_->useStack(top->offset + architecture_.stackBias, stack.bytes - argumentBytes);
  unsettledSteps_ = 0;
  touchedStack_ = false;
}

State ExactDomain::save() {
  state_.pc = next_;
  return state_;
}

void ExactDomain::restore(const State &state) {
  state_ = state;
  startAt(state.pc, /*resumes=*/false);
}

// Memory

Place ExactDomain::placeOf(Word address, std::uint32_t bytes, bool writes) {
  const std::optional<Place> place = terms_->placeOf(address);
  if (!place || place->offset + bytes >
                    (place->object == 0 ? stackEnd_ : state_.objects[place->object].bytes))
    giveUp(std::string(writes ? "writes" : "reads") + " what may lie outside the buffers");
  const Object::Use use = state_.objects[place->object].use;
  if (use == Object::Use::Gone)
    giveUp("uses a buffer of an earlier call");
  if (writes && (use == Object::Use::ReadOnly || use == Object::Use::Input))
    giveUp("writes to a buffer that is constant");
  if (use == Object::Use::Input && state_.hasOutput)
    giveUp("reads an input that the result may have replaced");
  return *place;
}

Cell &ExactDomain::cellAt(Place place) {
  Object &object = state_.objects[place.object];
  const std::size_t index = object.bytes - 1 - place.offset;
  if (index >= object.cells.size()) {
    object.cells.resize(index + 1);
    touchedStack_ = true;
  }
  return object.cells[index];
}

void ExactDomain::checkAligned(Word address, unsigned alignment) {
  if (field(address, 0, std::countr_zero(alignment)) == Word{})
    return;
  if (!varying || !mayVary(address))
    giveUp("uses an address that may not be aligned");
  for (const std::vector<Word> &value : varying->valuesOf(address))
    checkAligned(value[0], alignment);
}

std::optional<Place> ExactDomain::checkBuffer(Word address, std::uint32_t bytes, unsigned alignment,
                                              bool writes, unsigned arguments) {
  checkAligned(address, alignment);
  if (!address.term && !writes && architecture_.dataSpace == 0 &&
      image_.constantsAt(address.bits).size() >= bytes)
    return std::nullopt;
  const Place place = placeOf(address, bytes, writes);
  const Place top = terms_->placeOf(get(architecture_.stackPointer)).value_or(Place{0, ~0U});
  // A core with a bias has the return address on the stack.
  const unsigned linkBytes =
      architecture_.stackBias == 0 ? 0 : architecture_.registers[architecture_.link].width / 8;
  if (place.object == 0 && place.offset < std::uint64_t{top.offset} + architecture_.stackBias +
                                              linkBytes + stackBytesOf(arguments))
    giveUp("passes a buffer that the callee's own stack may overwrite");
  return place;
}

Word ExactDomain::read(Word address, unsigned bytes, ByteOrder order) {
  if (varying && mayVary(address))
    return varying->read(address, bytes, [&](Word place) { return read(place, bytes, order); });
  if (!address.term && architecture_.dataSpace == 0 && !architecture_.isRelocated)
    return constantsAt(address.bits, bytes, order);
  const Place place = placeOf(address, bytes, false);
  llvm::SmallVector<Part, 8> parts;
  for (unsigned index = 0; index < bytes; ++index) {
    Cell &cell = cellAt(
        {place.object, place.offset + (order == ByteOrder::Little ? index : bytes - 1 - index)});
    if (!cell)
      cell = terms_->input(8);
    parts.push_back({*cell, 8});
  }
  return concat(parts, terms_);
}

void ExactDomain::write(Word address, unsigned bytes, Word value, ByteOrder order) {
  if (varying && mayVary(address))
    return varying->write(address, bytes, value, order);
  const Place place = placeOf(address, bytes, true);
  state_.hasOutput |= state_.objects[place.object].use == Object::Use::Output;
  fill(place, bytes, value, order);
}

void ExactDomain::fill(Place place, unsigned bytes, Word value, ByteOrder order) {
  for (unsigned index = 0; index < bytes; ++index)
    cellAt(
        {place.object, place.offset + (order == ByteOrder::Little ? index : bytes - 1 - index)}) =
        field(value, 8 * index, 8);
}

/// Only a core with extensions allows an unaligned access, and only one of a single register. The
/// rules ask for alignment where even that needs it.
void ExactDomain::checkAccess(Word address, unsigned bytes) {
  if (architecture_.registerBytes > 1 && (accesses_++ != 0 || !architecture_.core->extensions))
    checkAligned(address, bytes);
}

Word ExactDomain::load(Word address, unsigned bytes, ByteOrder order) {
  checkAccess(address, bytes);
  return read(address, bytes, order);
}

void ExactDomain::store(Word address, unsigned bytes, Word value, ByteOrder order) {
  checkAccess(address, bytes);
  write(address, bytes, value, order);
}

Word ExactDomain::constantsAt(std::uint32_t address, unsigned bytes, ByteOrder order) {
  const auto constants = image_.constantsAt(address);
  if (constants.empty())
    giveUp("reads what may lie outside the buffers");
  llvm::SmallVector<Part, 8> parts;
  for (unsigned index = 0; index < bytes; ++index) {
    const unsigned at = order == ByteOrder::Little ? index : bytes - 1 - index;
    // GCC reads a short constant as a whole word, even at the end of its section.
    parts.push_back({at < constants.size() ? Word::constant(constants[at]) : terms_->input(8), 8});
  }
  return concat(parts, terms_);
}

Word ExactDomain::loadProgram(Word address, unsigned bytes) {
  if (varying && mayVary(address))
    return varying->read(address, bytes, [&](Word place) { return loadProgram(place, bytes); });
  return constantsAt(known(address, "reads the flash at"), bytes, ByteOrder::Little);
}

} // namespace atomc::audit::exact
