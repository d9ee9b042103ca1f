#include "fault/bench.h"

#include "machine/domain.h"
#include "run/executable.h"
#include "support/number.h"
#include "support/random_stream.h"

#include <llvm/Support/Threading.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <future>

namespace atomc::fault {
namespace {

/// A call hangs if it takes twice its time, and this much more.
constexpr std::uint64_t spareInstructions = 10'000;

unsigned storedBits(const emulator::Footprint &footprint) {
  unsigned bits = 0;
  for (const emulator::Footprint::Access &access : footprint.accesses())
    bits += access.stores ? 8 * access.bytes : 0;
  return bits;
}

} // namespace

mpz_class numberOf(Bytes bytes, bool littleEndian) {
  if (littleEndian)
    std::ranges::reverse(bytes);
  return run::fromBytes(bytes);
}

std::uint64_t chanceOf(std::uint64_t seed, std::uint64_t index) {
  const RandomStream::State key = RandomStream(seed).state();
  const RandomStream::State words =
      RandomStream((std::uint64_t{key[0]} << 32 | key[1]) ^ index).state();
  return std::uint64_t{words[0]} << 32 | words[1];
}

Bench::Bench(const Subject &attacked, Model chosen, std::uint64_t chosenSeed,
             ProgressHandler onProgress)
    : subject(attacked), model(chosen), seed(chosenSeed),
      board(*subject.chip, subject.locator->image(),
            subject.locator->image().find(subject.call.function)->address,
            subject.reference.start.value()),
      translator(board), length(subject.reference.instructions),
      onProgress_(std::move(onProgress)) {
  for (unsigned left = llvm::hardware_concurrency().compute_thread_count(); left > 0; --left)
    workers.emplace_back(board, translator).cursor.start([this](State &state) {
      state = board.start;
    });
  emulator::Emulator &emulator = workers.front().victim;
  emulator.start([this](State &state) { state = board.start; });
  right = finish(emulator);
  bool agrees = right.way == Ending::Way::Returned && emulator.state.count == length &&
                right.result == subject.reference.result;
  for (unsigned buffer = 0; buffer < subject.reference.buffers.size(); ++buffer) {
    const Bytes &bytes = subject.reference.buffers[buffer];
    agrees &= std::equal(bytes.begin(), bytes.end(),
                         emulator.state.data.begin() + offsetOf({.buffer = buffer}));
  }
  if (!agrees)
    throw Error("the fault-free call cannot be repeated outside the simulator; it stops at " +
                    toHex(emulator.state.pc),
                "a campaign runs only the instructions that the audit knows, and no peripheral");
}

std::uint32_t Bench::offsetOf(const Slice &slice) const {
  return subject.reference.start->buffers[slice.buffer] + slice.offset - board.dataStart;
}

std::uint64_t Bench::resultRegisters() const {
  const unsigned bytes = subject.call.resultBytes;
  return machine::lowBits(llvm::divideCeil(bytes, board.architecture.registerBytes))
         << board.architecture.resultRegister(bytes);
}

std::uint64_t Bench::preservedRegisters() const {
  std::uint64_t set = 0;
  for (const auto &[index, info] : llvm::enumerate(board.architecture.registers))
    if (info.role != machine::RegisterInfo::Role::Scratch)
      set |= std::uint64_t{1} << index;
  return set;
}

std::uint64_t Bench::flippableRegisters(const emulator::Footprint &footprint) const {
  const machine::Architecture &architecture = board.architecture;
  std::uint64_t written = footprint.written;
  // A chip whose calls push the return address has no such register.
  if (subject.reference.start->link == 0)
    written &= ~(std::uint64_t{1} << architecture.link);
  std::uint64_t wide = 0;
  for (std::uint64_t rest = written; rest != 0; rest &= rest - 1)
    if (architecture.registers[std::countr_zero(rest)].width >= 8)
      wide |= rest & -rest;
  return wide != 0 || storedBits(footprint) != 0 ? wide : written;
}

unsigned Bench::flippableBits(const emulator::Footprint &footprint) const {
  unsigned bits = storedBits(footprint);
  for (std::uint64_t rest = flippableRegisters(footprint); rest != 0; rest &= rest - 1)
    bits += board.architecture.registers[std::countr_zero(rest)].width;
  return bits;
}

void Bench::inject(emulator::Stepper &stepper, State &state, std::string *flipped) const {
  if (model == Model::Skip)
    return stepper.skip(state);
  const emulator::Footprint &footprint = stepper.step(state);
  unsigned bit = chanceOf(seed, state.count) % std::max(flippableBits(footprint), 1U);
  for (std::uint64_t rest = flippableRegisters(footprint); rest != 0; rest &= rest - 1) {
    const machine::RegisterInfo &info = board.architecture.registers[std::countr_zero(rest)];
    if (bit < info.width) {
      state.registers[std::countr_zero(rest)] ^= 1U << bit;
      if (flipped)
        *flipped = (info.width > 1 ? "bit " + std::to_string(bit) + " of " : "") + info.name;
      return;
    }
    bit -= info.width;
  }
  for (const emulator::Footprint::Access &access : footprint.accesses()) {
    if (!access.stores)
      continue;
    if (bit < 8U * access.bytes) {
      state.data[access.offset + bit / 8] ^= 1U << bit % 8;
      if (flipped)
        *flipped = "bit " + std::to_string(bit % 8) + " of the byte at " +
                   toHex(board.dataStart + access.offset + bit / 8);
      return;
    }
    bit -= 8 * access.bytes;
  }
}

std::uint64_t Bench::stepLimit() const {
  return 2 * length + spareInstructions;
}

Ending Bench::finish(emulator::Emulator &emulator) const {
  switch (emulator.runTo(stepLimit())) {
  case emulator::Stop::Paused:
    return {Ending::Way::Hung};
  case emulator::Stop::Crashed:
    return {Ending::Way::Crashed};
  case emulator::Stop::Returned:
    break;
  }
  return endingOf(emulator.state);
}

Ending Bench::endingOf(const State &state) const {
  const machine::Architecture &architecture = board.architecture;
  Ending ending;
  for (std::uint64_t rest = preservedRegisters(); rest != 0; rest &= rest - 1) {
    const unsigned index = std::countr_zero(rest);
    const bool popsLink = index == architecture.stackPointer && subject.reference.start->link == 0;
    ending.keepsRegisters &=
        state.registers[index] ==
        board.start.registers[index] +
            (popsLink ? architecture.registers[architecture.link].width / 8 : 0);
  }
  unsigned shift = 0;
  for (std::uint64_t rest = resultRegisters(); rest != 0; rest &= rest - 1) {
    ending.result |= state.registers[std::countr_zero(rest)] << shift;
    shift += 8 * architecture.registerBytes;
  }
  ending.result &= machine::lowBits(8 * subject.call.resultBytes);
  ending.outputs.reserve(subject.outputs.size());
  for (const Slice &output : subject.outputs) {
    const auto first = state.data.begin() + offsetOf(output);
    ending.outputs.emplace_back(first, first + output.bytes);
  }
  return ending;
}

void Bench::inParallel(const char *stage, std::size_t tasks,
                       llvm::function_ref<void(std::size_t, std::size_t)> perform) {
  // Neighbours start from nearly the same state, and so are taken together.
  const std::size_t batch = std::clamp<std::size_t>(tasks / 2048, 1, 64);
  std::atomic<std::size_t> next = 0;
  const auto work = [&](std::size_t worker) {
    for (std::size_t first = next.fetch_add(batch); first < tasks; first = next.fetch_add(batch)) {
      if (worker == 0 && onProgress_)
        onProgress_(stage, first, tasks);
      for (std::size_t task = first; task < std::min(first + batch, tasks); ++task)
        perform(worker, task);
    }
  };
  std::vector<std::future<void>> others;
  others.reserve(workers.size());
  for (std::size_t worker = 1; worker < workers.size(); ++worker)
    others.push_back(std::async(std::launch::async, work, worker));
  work(0);
  for (std::future<void> &other : others)
    other.get();
}

} // namespace atomc::fault
