#include "run/simulator/perform.h"

#include "run/simulator/monitor.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>

namespace atomc::simulator {
namespace {

constexpr std::uint8_t junkByte = 0xa5;
/// The stack has at least the room that setting up a call takes.
constexpr std::uint32_t leastStackBytes = 64;

/// The value of a C pointer to the data at this ELF address. A pointer cannot tell a separate flash
/// or EEPROM from RAM, so what lies there has none.
std::uint32_t dataPointer(const machine::Architecture &architecture, std::uint32_t address) {
  const std::uint64_t pointer = address - architecture.dataSpace;
  return pointer >> 8 * architecture.pointerBytes == 0 ? pointer : 0;
}

/// Where a segment lies in RAM, if it does.
std::optional<AddressRange> placeInRam(const Machine &machine, const Segment &segment) {
  const AddressRange ram = machine.platform().ram;
  const std::uint32_t address = dataPointer(machine.architecture(), segment.address);
  if (!ram.contains(address))
    return std::nullopt;
  if (segment.size > ram.end - address)
    throw Fault("the image's variables do not fit the RAM");
  return AddressRange{address, address + segment.size};
}

/// One call's use of the RAM: variables, then buffers, then free space for the stack.
class Memory {
public:
  Memory(Machine &machine, const Image &image, const Call &call)
      : machine_(machine), call_(call), free_(machine.platform().ram) {
    machine.write(free_.begin, Bytes(free_.size(), junkByte));
    for (const Segment &segment : image.segments)
      placeVariables(segment);
    placeBuffers();
  }

  std::uint32_t stackLimit() const { return free_.begin; }

  std::uint32_t address(const Pointer &pointer) const {
    if (pointer.buffer >= buffers_.size() || pointer.offset > buffers_[pointer.buffer].size())
      throw Fault("an argument points outside the buffers");
    return buffers_[pointer.buffer].begin + pointer.offset;
  }

  Bytes read(AddressRange range) const {
    Bytes bytes(range.size());
    machine_.read(range.begin, bytes);
    return bytes;
  }

  std::vector<Bytes> readBuffers() const {
    std::vector<Bytes> contents;
    const Bytes guard(call_.guardBytes, junkByte);
    for (const AddressRange buffer : buffers_) {
      if (read({buffer.begin - call_.guardBytes, buffer.begin}) != guard ||
          read({buffer.end, buffer.end + call_.guardBytes}) != guard)
        throw Fault("the function wrote just outside buffer " + std::to_string(contents.size()));
      contents.push_back(read(buffer));
    }
    return contents;
  }

private:
  void placeVariables(const Segment &segment) {
    if (const auto place = placeInRam(machine_, segment)) {
      Bytes bytes = segment.bytes;
      bytes.resize(segment.size);
      machine_.write(place->begin, bytes);
      free_.begin = std::max(free_.begin, place->end);
    }
  }

  void placeBuffers() {
    std::uint64_t next = std::uint64_t{free_.begin} + call_.guardBytes;
    for (const Bytes &buffer : call_.buffers) {
      const std::uint64_t begin = llvm::alignTo(next, machine_.platform().alignment);
      next = begin + buffer.size() + call_.guardBytes;
      buffers_.push_back(
          {static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(begin + buffer.size())});
    }
    if (next + leastStackBytes > free_.end)
      throw Fault("the buffers take " + std::to_string(next - free_.begin) +
                      " bytes and leave no stack in the " + std::to_string(free_.size()) +
                      " bytes of free RAM",
                  /*exhausted=*/true);
    for (std::size_t i = 0; i < buffers_.size(); ++i)
      machine_.write(buffers_[i].begin, call_.buffers[i]);
    free_.begin = next;
  }

  Machine &machine_;
  const Call &call_;
  AddressRange free_;
  std::vector<AddressRange> buffers_;
};

Integer resolve(const Argument &argument, const Machine &machine, const Image &image,
                const Memory &memory) {
  const unsigned pointerBytes = machine.architecture().pointerBytes;
  if (const auto *pointer = std::get_if<Pointer>(&argument))
    return {memory.address(*pointer), pointerBytes};
  if (const auto *address = std::get_if<SymbolAddress>(&argument)) {
    const Symbol &symbol = symbolOf(image, address->name);
    return {symbol.code ? machine.architecture().codePointer(symbol.address)
                        : dataPointer(machine.architecture(), symbol.address),
            pointerBytes};
  }
  const auto &integer = std::get<Integer>(argument);
  if (integer.bytes > 8 || (integer.bytes & (integer.bytes - 1)) != 0)
    throw Fault("an integer argument has 1, 2, 4 or 8 bytes");
  return {integer.value, integer.bytes == 0 ? pointerBytes : integer.bytes};
}

std::vector<std::uint32_t> readRegisters(const Machine &machine) {
  std::vector<std::uint32_t> values(machine.platform().registerCount);
  for (unsigned i = 0; i < values.size(); ++i)
    values[i] = machine.reg(i);
  return values;
}

Start startOf(const Machine &machine, const Memory &memory, const Call &call) {
  const machine::Architecture &architecture = machine.architecture();
  const AddressRange ram = machine.platform().ram;
  Start start{ram.begin, memory.read(ram), readRegisters(machine), machine.stackPointer()};
  if (architecture.registers[architecture.link].width == 8 * architecture.registerBytes)
    start.link = machine.reg(architecture.link);
  start.buffers.reserve(call.buffers.size());
  for (unsigned buffer = 0; buffer < call.buffers.size(); ++buffer)
    start.buffers.push_back(memory.address({buffer}));
  return start;
}

void checkPreserved(const Machine &machine, const std::vector<std::uint32_t> &before,
                    std::uint32_t stackPointer) {
  if (machine.stackPointer() != stackPointer)
    throw Fault("the function returns with the stack pointer changed");
  for (const unsigned i : machine.platform().preservedRegisters)
    if (machine.reg(i) != before[i])
      throw Fault("the function returns with r" + std::to_string(i) + " changed");
}

Outcome runToReturn(Machine &machine, const Image &image, Monitor &monitor) {
  try {
    machine.run(monitor);
    return monitor.finish();
  } catch (const Fault &fault) {
    std::string place = hexAddress(monitor.position());
    if (const Symbol *function = image.entryBefore(monitor.position()))
      place +=
          " (" + function->name + "+" + hexAddress(monitor.position() - function->address) + ")";
    throw Fault(fault.what() + (", at " + place), fault.exhausted);
  }
}

} // namespace

Greeting install(Machine &machine, const Image &image) {
  if (image.family != machine.architecture().core->isa->family)
    throw Fault("the image is for another architecture");
  machine.load(image);
  Greeting greeting;
  for (const Segment &segment : image.segments) {
    greeting.flashBytes += segment.bytes.size();
    if (placeInRam(machine, segment))
      greeting.staticRamBytes += segment.size;
  }
  return greeting;
}

Outcome perform(Machine &machine, const Image &image, const Call &call,
                const ProgressHandler &onProgress) {
  if (call.resultBytes == 3 || call.resultBytes > 4)
    throw Fault("a return value has 0, 1, 2 or 4 bytes");
  const Memory memory(machine, image, call);
  std::vector<Integer> arguments;
  arguments.reserve(call.arguments.size());
  for (const Argument &argument : call.arguments)
    arguments.push_back(resolve(argument, machine, image, memory));

  for (unsigned i = 0; i < machine.platform().registerCount; ++i)
    machine.setReg(i, 0x9e3779b9 * (i + 1));
  const std::uint32_t stackTop =
      machine.beginCall(symbolOf(image, call.function).address, arguments);
  const std::vector<std::uint32_t> registers = readRegisters(machine);

  const auto start =
      call.returnStart ? std::optional(startOf(machine, memory, call)) : std::nullopt;
  Monitor monitor(machine, image, call, {memory.stackLimit(), stackTop}, onProgress);
  Outcome outcome = runToReturn(machine, image, monitor);
  outcome.start = start;
  if (monitor.cutShort())
    return outcome;
  checkPreserved(machine, registers, stackTop);
  if (call.resultBytes != 0)
    outcome.result = machine.result(call.resultBytes) &
                     llvm::maskTrailingOnes<std::uint32_t>(8 * call.resultBytes);
  outcome.buffers = memory.readBuffers();
  if (call.returnStack)
    outcome.stack = memory.read({stackTop - outcome.stackBytes, stackTop});
  return outcome;
}

} // namespace atomc::simulator
