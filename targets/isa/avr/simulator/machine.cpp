#include "targets/isa/avr/simulator/machine.h"

#include "targets/isa/avr/semantics/description.h"

#include <sim_avr.h>
#include <sim_core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>

namespace atomc::simulator::avr {
namespace {

constexpr std::uint32_t rampz = machine::avr::RampzPort, eind = machine::avr::EindPort;
constexpr std::uint64_t stackPointerBit = std::uint64_t{1} << machine::avr::SP;

void discardLog(avr_t * /*core*/, int /*level*/, const char * /*format*/, va_list /*values*/) {}

} // namespace

AvrMachine::AvrMachine(const target::Target &chip, bool externalRam)
    : Machine(chip),
      decoder_(architecture_,
               [this](std::uint32_t address) {
                 return std::span(core_->flash, core_->flashend + 1).subspan(address);
               }),
      returnAddress_(chip.microcontroller->flashBytes - 2), effects_(returnAddress_ / 2 + 1) {
  avr_global_logger_set(discardLog);
  core_ = avr_make_mcu_by_name(chip.cpu.c_str());
  if (!core_)
    throw Fault("this libsimavr has no " + chip.cpu);
  if (externalRam)
    core_->ramend = 0xfeff;
  avr_init(core_);
  platform_ = {.ram = {chip.microcontroller->ramStart, core_->ramend + 1U},
               .registerCount = 32,
               .preservedRegisters = {28, 29}};
  for (unsigned i = 1; i <= 17; ++i)
    platform_.preservedRegisters.push_back(i);
}

AvrMachine::~AvrMachine() {
  avr_terminate(core_);
  std::free(core_);
}

void AvrMachine::load(const Image &image) {
  for (const Segment &segment : image.segments)
    if (segment.loadAddress < architecture_.dataSpace)
      writeFlash(segment.loadAddress, segment.bytes);
}

void AvrMachine::writeFlash(std::uint32_t address, std::span<const std::uint8_t> bytes) {
  if (address + bytes.size() > returnAddress_)
    throw Fault("the image does not fit the flash");
  std::ranges::copy(bytes, core_->flash + address);
  decoder_.forget();
  std::ranges::fill(effects_, std::nullopt);
}

void AvrMachine::checkRange(std::uint32_t address, std::size_t size) const {
  if (address + size > platform_.ram.end)
    throw Fault("the address " + hexAddress(address) + " is past the end of the RAM");
}

void AvrMachine::read(std::uint32_t address, std::span<std::uint8_t> bytes) const {
  checkRange(address, bytes.size());
  std::copy_n(core_->data + address, bytes.size(), bytes.begin());
}

void AvrMachine::write(std::uint32_t address, std::span<const std::uint8_t> bytes) {
  checkRange(address, bytes.size());
  std::ranges::copy(bytes, core_->data + address);
}

std::uint32_t AvrMachine::reg(unsigned index) const {
  return core_->data[index];
}

void AvrMachine::setReg(unsigned index, std::uint32_t value) {
  core_->data[index] = value;
}

std::uint32_t AvrMachine::flags() const {
  std::uint32_t value = 0;
  for (unsigned bit = 0; bit < 8; ++bit)
    value |= (core_->sreg[bit] != 0 ? 1U : 0U) << bit;
  return value;
}

void AvrMachine::setFlags(std::uint32_t value) {
  for (unsigned bit = 0; bit < 8; ++bit)
    core_->sreg[bit] = value >> bit & 1;
  core_->data[R_SREG] = value;
}

std::uint32_t AvrMachine::stackPointer() const {
  return dataWord(R_SPL) + 1;
}

void AvrMachine::setStackPointer(std::uint32_t address) {
  core_->data[R_SPL] = address - 1;
  core_->data[R_SPH] = (address - 1) >> 8;
}

std::uint32_t AvrMachine::programCounter() const {
  return core_->pc;
}

void AvrMachine::setProgramCounter(std::uint32_t address) {
  core_->pc = address;
}

std::uint64_t AvrMachine::cycles() const {
  return core_->cycle;
}

std::uint32_t AvrMachine::beginCall(std::uint32_t function, std::span<const Integer> arguments) {
  // Arguments take even-aligned registers from r25 down to r8. From the first that does not fit,
  // they go on the stack, above the return address.
  Bytes stack;
  for (const unsigned shift : {17, 9, 1})
    stack.push_back(returnAddress_ >> shift);
  const std::size_t returnBytes = stack.size();
  int next = 26;
  for (const Integer &argument : arguments) {
    next -= static_cast<int>(argument.bytes + argument.bytes % 2);
    for (unsigned i = 0; i < argument.bytes; ++i) {
      const auto byte = static_cast<std::uint8_t>(argument.value >> 8 * i);
      if (next >= 8)
        setReg(next + i, byte);
      else
        stack.push_back(byte);
    }
  }
  const std::uint32_t top = platform_.ram.end - stack.size();
  write(top, stack);
  setStackPointer(top);
  setReg(1, 0);
  core_->data[rampz] = core_->data[eind] = 0;
  setFlags(1U << S_I);
  setProgramCounter(function);
  return top + returnBytes;
}

std::uint32_t AvrMachine::result(unsigned bytes) const {
  return bytes <= 2 ? dataWord(24) : dataWord(22) | std::uint32_t{dataWord(24)} << 16;
}

std::uint16_t AvrMachine::dataWord(std::uint32_t address) const {
  return core_->data[address] | core_->data[address + 1] << 8;
}

machine::Effects AvrMachine::decodeNext() {
  machine::Instruction instruction = decoder_.at(core_->pc);
  // No check follows a return from an interrupt, but it touches what any return does.
  if (instruction.opcode == "RETI")
    instruction.opcode = "RET";
  // What else has no rule would sleep, break, or write to the flash.
  std::optional<Effects> effects = machine::effectsOf(architecture_, instruction);
  if (!effects)
    throw Fault("the instruction " +
                hexAddress(core_->flash[core_->pc] | core_->flash[core_->pc + 1] << 8) +
                " cannot be run");
  return *effects;
}

inline const machine::Effects &AvrMachine::nextEffects() {
  if (core_->pc >= returnAddress_)
    throw Fault("the program jumps out of the flash");
  std::optional<Effects> &effects = effects_[core_->pc / 2];
  if (!effects) [[unlikely]]
    effects = decodeNext();
  return *effects;
}

/// libsimavr would go on with an access that is out of range.
inline std::uint32_t AvrMachine::checkedAddress(const Effects &effects) const {
  std::uint16_t address = effects.offset;
  // The pointer is SP or a pair of registers, which has a data address too.
  if (const std::uint64_t pointer = effects.addressing)
    address += dataWord(pointer == stackPointerBit ? R_SPL : std::countr_zero(pointer));
  if (!effects.readsProgram) {
    checkRange(address, effects.bytes);
    return address;
  }
  if (core_->data[rampz] > core_->flashend >> 16)
    throw Fault("RAMPZ points past the end of the flash");
  return address | core_->data[rampz] << 16;
}

inline void AvrMachine::execute() {
  // With no cycles to spare, libsimavr returns after one instruction.
  core_->run_cycle_count = 0;
  core_->pc = avr_run_one(core_);
}

void AvrMachine::step() {
  checkedAddress(nextEffects());
  execute();
}

void AvrMachine::executeReportingWrites(const Effects &effects, std::uint32_t address,
                                        Observer &observer) {
  std::array<std::uint8_t, 32> registers;
  std::array<std::uint8_t, 3> memory;
  const unsigned stored = effects.stores ? effects.bytes : 0;
  read(0, registers);
  read(stored != 0 ? address : 0, std::span(memory).first(stored));
  execute();
  // The general registers are the low 32 of the set.
  for (auto rest = static_cast<std::uint32_t>(effects.registers); rest != 0; rest &= rest - 1)
    observer.wrote(registers[std::countr_zero(rest)], reg(std::countr_zero(rest)));
  for (unsigned i = 0; i < stored; ++i)
    observer.wrote(memory[i], core_->data[address + i]);
}

void AvrMachine::run(Observer &observer) {
  Step step{.stackPointer = stackPointer()};
  bool wasEnabled = true;
  bool halfMoved = false;
  while (core_->pc != returnAddress_) {
    // One more instruction runs after interrupts are enabled, and before any is taken.
    const bool enabled = core_->sreg[S_I] != 0;
    step.interruptible = enabled && wasEnabled;
    wasEnabled = enabled;
    // The stack pointer moves a byte at a time. Only an interrupt can see it half-way.
    if (step.interruptible || !halfMoved)
      step.stackPointer = stackPointer();
    step.address = core_->pc;
    step.cycles = core_->cycle;
    if (!observer.beforeInstruction(step))
      return;

    if (observer.skipping) [[unlikely]] {
      core_->pc += std::max<unsigned>(decoder_.at(core_->pc).size, 2);
      continue;
    }

    const Effects &effects = nextEffects();
    std::uint32_t address = 0;
    if (effects.accesses != 0) {
      address = checkedAddress(effects);
      if (effects.stores && (address == R_SPH || address == R_SPL))
        halfMoved = !halfMoved;
      else if (effects.addressing == stackPointerBit)
        halfMoved = false;
      if (observer.wantsAccesses)
        observer.accessed(address, effects.stores);
    }
    if (observer.wantsWrites)
      executeReportingWrites(effects, address, observer);
    else
      execute();
  }
  if (core_->sreg[S_I] == 0)
    throw Fault("the function returns with interrupts disabled");
}

} // namespace atomc::simulator::avr
