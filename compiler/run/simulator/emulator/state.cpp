#include "run/simulator/emulator/state.h"

#include <algorithm>

namespace atomc::emulator {

Board::Board(const target::Target &chip, const machine::Image &image, std::uint32_t function,
             const simulator::Start &setUp)
    : architecture(machine::architectureOf(*chip.core)),
      flash(chip.microcontroller->flashBytes, 0xff), dataStart(hasPorts() ? 0 : setUp.ramAddress),
      ramStart(setUp.ramAddress), ramEnd(setUp.ramAddress + setUp.ram.size()),
      registerCount(setUp.registers.size()), alignsAll(!chip.core->extensions) {
  for (const machine::Segment &segment : image.segments) {
    const std::size_t end = segment.loadAddress + segment.bytes.size();
    if (end > flash.size())
      continue;
    std::ranges::copy(segment.bytes, flash.begin() + segment.loadAddress);
    if (segment.executable)
      codeEnd = std::max<std::uint32_t>(codeEnd, end);
  }
  for (std::size_t index = 0; index < architecture.registers.size(); ++index)
    start.registers[index] = architecture.registers[index].initial.value_or(0);
  std::ranges::copy(setUp.registers, start.registers.begin());
  start.registers[architecture.stackPointer] = setUp.stackPointer - architecture.stackBias;
  // Without a link register, the call has pushed the pointer, with its low byte first.
  std::uint32_t link = setUp.link;
  for (unsigned i = 0; setUp.link == 0 && 8 * i < architecture.registers[architecture.link].width;
       ++i)
    link = link << 8 | setUp.ram.at(setUp.stackPointer - ramStart + i);
  start.registers[architecture.link] = link;
  returnAddress = (link ^ architecture.codeTag) << architecture.codeShift;
  start.pc = function;
  start.data.resize(ramStart - dataStart);
  start.data.insert(start.data.end(), setUp.ram.begin(), setUp.ram.end());
}

} // namespace atomc::emulator
