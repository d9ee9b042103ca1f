#include "targets/isa/thumb/simulator/machine.h"

#include <unicorn/unicorn.h>

#include <algorithm>
#include <bit>
#include <utility>

namespace atomc::simulator::cortex_m {
namespace {

constexpr std::uint32_t externalRamBytes = 256 * 1024;
/// The last bytes of the flash are kept for the address to which a call returns.
constexpr std::uint32_t reservedFlashBytes = 8;
constexpr std::uint32_t flagBits = 0xf80f0000;
constexpr unsigned argumentRegisters = 4;
constexpr Timing noInstruction;

void check(uc_err error) {
  if (error != UC_ERR_OK)
    throw Fault(std::string("Unicorn failed: ") + uc_strerror(error));
}

int idOf(unsigned reg) {
  constexpr int named[] = {UC_ARM_REG_SP, UC_ARM_REG_LR, UC_ARM_REG_PC};
  return reg < stackRegister ? static_cast<int>(UC_ARM_REG_R0 + reg) : named[reg - stackRegister];
}

std::uint32_t readRegister(uc_engine *engine, int id) {
  std::uint32_t value = 0;
  uc_reg_read(engine, id, &value);
  return value;
}

std::string describeCrash(uc_err error) {
  switch (error) {
  case UC_ERR_READ_UNMAPPED:
    return "the program reads outside the flash and the RAM";
  case UC_ERR_WRITE_UNMAPPED:
  case UC_ERR_WRITE_PROT:
    return "the program writes outside the RAM";
  case UC_ERR_FETCH_UNMAPPED:
  case UC_ERR_FETCH_PROT:
    return "the program jumps out of the flash";
  case UC_ERR_INSN_INVALID:
    return "the instruction cannot be run";
  case UC_ERR_EXCEPTION:
    return "the processor takes an exception, such as for an unaligned access";
  default:
    return uc_strerror(error);
  }
}

/// Ends a run after so many instructions.
class Stepper final : public Observer {
public:
  explicit Stepper(unsigned count) : left_(count) {}

  bool beforeInstruction(const Step &step) override {
    next = step.address;
    return left_-- > 0;
  }

  std::uint32_t next = 0;

private:
  unsigned left_;
};

} // namespace

CortexMachine::CortexMachine(const target::Target &chip, bool externalRam)
    : Machine(chip),
      decoder_(
          architecture_,
          [this](std::uint32_t address) { return std::span(flash_).subspan(address); },
          machine::Unpredictable::Decode),
      flash_(chip.microcontroller->flashBytes, 0xff),
      ram_(externalRam ? externalRamBytes : chip.microcontroller->ramBytes),
      timings_(flash_.size() / 2) {
  const std::uint32_t ramStart = chip.microcontroller->ramStart;
  platform_ = {.alignment = 8,
               .ram = {ramStart, static_cast<std::uint32_t>(ramStart + ram_.size())},
               .registerCount = 13,
               .preservedRegisters = {4, 5, 6, 7, 8, 9, 10, 11}};
  engine_ = engines_[0] = openEngine(/*watchMemory=*/false);
}

CortexMachine::~CortexMachine() {
  for (uc_engine *engine : engines_)
    if (engine)
      uc_close(engine);
}

uc_engine *CortexMachine::openEngine(bool watchMemory) {
  uc_engine *engine = nullptr;
  // UC_MODE_MCLASS would select a Cortex-M33, whatever model is asked for.
  check(uc_open(UC_ARCH_ARM, UC_MODE_THUMB, &engine));
  check(uc_ctl_set_cpu_model(engine, architecture_.core->extensions ? UC_CPU_ARM_CORTEX_M4
                                                                    : UC_CPU_ARM_CORTEX_M0));
  check(uc_mem_map_ptr(engine, 0, flash_.size(), UC_PROT_READ | UC_PROT_EXEC, flash_.data()));
  check(uc_mem_map_ptr(engine, platform_.ram.begin, ram_.size(), UC_PROT_READ | UC_PROT_WRITE,
                       ram_.data()));

  const uc_cb_hookcode_t onCode = [](uc_engine *, std::uint64_t address, std::uint32_t,
                                     void *self) {
    static_cast<CortexMachine *>(self)->onInstruction(address);
  };
  const uc_cb_hookmem_t onMemory = [](uc_engine *, uc_mem_type type, std::uint64_t address,
                                      int size, std::int64_t value, void *self) {
    static_cast<CortexMachine *>(self)->onAccess(address, size, type == UC_MEM_WRITE, value);
  };
  uc_hook hook = 0;
  check(uc_hook_add(engine, &hook, UC_HOOK_CODE, reinterpret_cast<void *>(onCode), this, 1, 0));
  if (watchMemory)
    check(uc_hook_add(engine, &hook, UC_HOOK_MEM_READ | UC_HOOK_MEM_WRITE,
                      reinterpret_cast<void *>(onMemory), this, 1, 0));
  return engine;
}

void CortexMachine::chooseEngine(bool watchMemory) {
  uc_engine *&wanted = engines_[watchMemory ? 1 : 0];
  if (!wanted)
    wanted = openEngine(watchMemory);
  for (unsigned i = 0; i < registers_.size(); ++i)
    registers_[i] = reg(i);
  const std::uint32_t status = flags();
  engine_ = wanted;
  for (unsigned i = 0; i < registers_.size(); ++i)
    setReg(i, registers_[i]);
  setFlags(status);
}

void CortexMachine::load(const Image &image) {
  // The linker gives initial values an address in RAM, where each call puts them.
  for (const Segment &segment : image.segments)
    if (!platform_.ram.contains(segment.loadAddress))
      writeFlash(segment.loadAddress, segment.bytes);
}

void CortexMachine::writeFlash(std::uint32_t address, std::span<const std::uint8_t> bytes) {
  if (bytes.empty())
    return;
  const std::uint64_t end = address + bytes.size();
  if (end > flash_.size() - reservedFlashBytes)
    throw Fault("the image does not fit the flash, which starts at address 0");
  std::ranges::copy(bytes, flash_.begin() + address);
  decoder_.forget();
  std::fill(&timings_[std::max(address / 2, 1U) - 1], &timings_[(end + 1) / 2], Timing{});
  for (uc_engine *engine : engines_)
    if (engine)
      check(uc_ctl_remove_cache(engine, std::uint64_t{address}, end));
}

std::size_t CortexMachine::ramOffset(std::uint32_t address, std::size_t size) const {
  const std::size_t offset = address - platform_.ram.begin;
  if (offset + size > ram_.size())
    throw Fault("the address " + hexAddress(address) + " is outside the RAM");
  return offset;
}

void CortexMachine::read(std::uint32_t address, std::span<std::uint8_t> bytes) const {
  std::copy_n(ram_.data() + ramOffset(address, bytes.size()), bytes.size(), bytes.begin());
}

void CortexMachine::write(std::uint32_t address, std::span<const std::uint8_t> bytes) {
  std::ranges::copy(bytes, ram_.data() + ramOffset(address, bytes.size()));
}

std::uint32_t CortexMachine::reg(unsigned index) const {
  return readRegister(engine_, idOf(index));
}

void CortexMachine::setReg(unsigned index, std::uint32_t value) {
  check(uc_reg_write(engine_, idOf(index), &value));
}

std::uint32_t CortexMachine::flags() const {
  return readRegister(engine_, UC_ARM_REG_CPSR) & flagBits;
}

void CortexMachine::setFlags(std::uint32_t value) {
  // This also leaves any IT block in which a crash stopped the last run.
  constexpr std::uint32_t itBits = 0x0600fc00;
  value = (value & flagBits) | (readRegister(engine_, UC_ARM_REG_CPSR) & ~flagBits & ~itBits);
  check(uc_reg_write(engine_, UC_ARM_REG_CPSR, &value));
}

std::uint32_t CortexMachine::beginCall(std::uint32_t function, std::span<const Integer> arguments) {
  // Arguments fill r0 to r3 and then the stack, in words; a pair of words starts at an even one.
  std::vector<std::uint32_t> words;
  for (const Integer &argument : arguments) {
    if (argument.bytes == 8 && words.size() % 2)
      words.push_back(0);
    words.push_back(argument.bytes < 4 ? argument.value % (1U << 8 * argument.bytes)
                                       : argument.value);
    if (argument.bytes == 8)
      words.push_back(argument.value >> 32);
  }
  Bytes stack;
  for (unsigned i = 0; i < words.size(); ++i) {
    if (i < argumentRegisters)
      setReg(i, words[i]);
    else
      for (unsigned shift = 0; shift < 32; shift += 8)
        stack.push_back(words[i] >> shift);
  }
  const std::uint32_t top = (platform_.ram.end - stack.size()) & ~7U;
  write(top, stack);
  setReg(stackRegister, top);
  setReg(linkRegister, architecture_.codePointer(flash_.size() - reservedFlashBytes));
  setFlags(0);
  start_ = function;
  return top;
}

void CortexMachine::run(Observer &observer) {
  const std::uint32_t returnAddress = flash_.size() - reservedFlashBytes;
  chooseEngine(observer.wantsAccesses || observer.wantsWrites);
  observer_ = &observer;
  step_.stackPointer = stackPointer();
  running_ = nullptr;
  previous_ = &noInstruction;
  conditionals_ = 0;
  halted_ = false;
  fault_.clear();
  const uc_err error =
      uc_emu_start(engine_, architecture_.codePointer(start_), returnAddress, 0, 0);
  if (!fault_.empty())
    throw Fault(fault_);
  if (halted_)
    return;
  if (error != UC_ERR_OK)
    throw Fault(describeCrash(error));
  if (reg(programRegister) != returnAddress)
    throw Fault("the processor stops, to wait for an event");
  retire(returnAddress);
}

std::uint32_t CortexMachine::step(std::uint32_t address, unsigned count) {
  Stepper stepper(count);
  start_ = address;
  run(stepper);
  return stepper.next;
}

inline const Timing &CortexMachine::timingAt(std::uint32_t address) {
  Timing &timing = timings_[address / 2];
  if (timing.bytes == 0) [[unlikely]]
    timing = timingOf(architecture_, decoder_.at(address));
  return timing;
}

std::string CortexMachine::refusal(std::uint32_t address) {
  const std::string &core = architecture_.core->name;
  const std::string name = "Cortex-M" + core.substr(core.rfind('m') + 1);
  if (!architecture_.core->extensions)
    return "the " + name + " does not have this instruction";
  if (decoder_.at(address).size == 0)
    return describeCrash(UC_ERR_INSN_INVALID);
  return "the simulated " + name + " has no FPU or other coprocessor";
}

void CortexMachine::halt(std::string_view fault) {
  halted_ = true;
  fault_ = fault;
  uc_emu_stop(engine_);
}

void CortexMachine::reportRegisters(unsigned written) {
  for (unsigned rest = written & ~(1U << programRegister); rest; rest &= rest - 1) {
    const unsigned index = std::countr_zero(rest);
    const std::uint32_t value = reg(index);
    observer_->wrote(std::exchange(registers_[index], value), value);
  }
}

/// Accounts for the instruction that has just run, given the address of the next that does.
[[gnu::always_inline]] inline void CortexMachine::retire(std::uint32_t next) {
  const Timing &timing = *running_;
  // Inside an IT block, only the last instruction may branch.
  const bool branched =
      timing.jumps || (conditionals_ == 0 && next != step_.address + timing.bytes);
  step_.cycles += cyclesAfter(*previous_, timing) + (branched ? refillCycles : 0);
  previous_ = branched ? &noInstruction : &timing;
  if (timing.registers >> stackRegister & 1)
    step_.stackPointer = stackPointer();
  if (observer_->wantsWrites)
    reportRegisters(timing.registers);
}

[[gnu::always_inline]] inline bool CortexMachine::announce(std::uint32_t address) {
  step_.address = address;
  running_ = &timingAt(address);
  conditionals_ = conditionals_ ? conditionals_ - 1 : running_->conditionals;
  if (!observer_->beforeInstruction(step_))
    halt();
  else if (!running_->valid)
    halt(refusal(address));
  return !halted_;
}

void CortexMachine::onInstruction(std::uint32_t address) {
  // Unicorn finishes an IT block before it stops.
  if (halted_)
    return;
  if (running_)
    retire(address);
  // Unicorn passes over the untaken instructions of an IT block. The chip spends a cycle on each.
  while (conditionals_ && step_.address + running_->bytes != address) {
    if (!announce(step_.address + running_->bytes))
      return;
    ++step_.cycles;
    previous_ = &noInstruction;
    // An access to its own address stands for the skip, so that digests tell it apart.
    if (observer_->wantsAccesses)
      observer_->accessed(step_.address, /*write=*/false);
  }
  if (announce(address) && observer_->skipping) [[unlikely]]
    setReg(programRegister, architecture_.codePointer(address + running_->bytes));
}

void CortexMachine::onAccess(std::uint32_t address, unsigned bytes, bool write,
                             std::uint32_t value) {
  if (halted_)
    return;
  if (running_->multiple && address % 4 != 0)
    return halt("the program transfers several words at the unaligned address " +
                hexAddress(address));
  if (observer_->wantsAccesses)
    observer_->accessed(address, write);
  const std::size_t offset = address - platform_.ram.begin;
  if (!write || !observer_->wantsWrites || offset + bytes > ram_.size())
    return;
  std::uint32_t before = 0;
  for (unsigned i = 0; i < bytes; ++i)
    before |= std::uint32_t{ram_[offset + i]} << 8 * i;
  observer_->wrote(before, bytes < 4 ? value % (1U << 8 * bytes) : value);
}

} // namespace atomc::simulator::cortex_m
