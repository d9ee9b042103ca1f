#include "trace/lockstep/batch.h"

#include "machine/interpreter.h"
#include "targets/isa/semantics.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>

namespace atomc::lockstep {

class Runner::Core : public machine::Interpreter<Core> {
public:
  using Word = lockstep::Word;
  using ByteOrder = machine::ByteOrder;

  Core(const machine::Image &image, Reference reference);

  void run(const Batch &batch);

  Word get(unsigned index) {
    Word word = registers_[index];
    if (batch_.observer) [[unlikely]]
      word.origin = batch_.observer->readRegister(index);
    return word;
  }

  void set(unsigned index, Word value) {
    const bool shows = index < generalRegisters_;
    if (shows)
      wrote(registers_[index], value);
    if (batch_.observer) [[unlikely]]
      batch_.observer->writeRegister(index, registers_[index], value, shows);
    pool_.replace(registers_[index], value);
  }

  void setStackPointer(Word value, bool /*settled*/ = true) {
    set(architecture_.stackPointer, value);
  }

  Word load(Word address, unsigned bytes, ByteOrder order = ByteOrder::Little) {
    const std::uint32_t offset = shared(address) - reference_.start.ramAddress;
    if (!inRam(offset, bytes)) {
      if (architecture_.dataSpace != 0)
        throw OutOfStep();
      return loadProgram(address, bytes);
    }
    Word word = ordered(read(offset, bytes), bytes, order);
    if (batch_.observer) [[unlikely]]
      word.origin = batch_.observer->readMemory(offset, bytes);
    return word;
  }

  Word loadProgram(Word address, unsigned bytes) {
    const std::size_t first = shared(address);
    if (first + bytes > flash_.size())
      throw OutOfStep();
    Word word;
    for (unsigned byte = 0; byte < bytes; ++byte)
      word.bits |= std::uint32_t{flash_[first + byte]} << 8 * byte;
    return word;
  }

  void store(Word address, unsigned bytes, Word value, ByteOrder order = ByteOrder::Little) {
    const std::uint32_t offset = shared(address) - reference_.start.ramAddress;
    if (!inRam(offset, bytes))
      throw OutOfStep();
    Word stored = ordered(bytes == architecture_.registerBytes ? value : field(value, 0, 8 * bytes),
                          bytes, order);
    stored.origin = value.origin;
    const Word before = read(offset, bytes);
    wrote(before, stored);
    if (batch_.observer) [[unlikely]]
      batch_.observer->writeMemory(offset, bytes, before, stored);
    write(offset, bytes, stored);
  }

  /// A port moves the stack or restores the flags. It shows as it does in the reference.
  void addressesPort(Bits /*address*/, bool stores) { writesPort_ = stores; }

  bool decide(Word condition, machine::Choice /*choice*/) { return shared(condition) != 0; }
  void jumpThrough(Word pointer) {
    linking_ = true;
    jump(targetOf(pointer));
  }
  void call(std::uint32_t address);
  void callThrough(Word pointer) { call(targetOf(pointer)); }
  void timedBy(Word /*operand*/) {}
  [[noreturn]] void giveUp(const char * /*reason*/) { throw OutOfStep(); }

private:
  /// Pairs of words whose differences add up to a level.
  struct Pairs {
    std::array<std::array<Word, 2>, 31> list;
    std::size_t count = 0;
  };

  std::uint32_t shared(Word word) const {
    if (word.lanes && !batch_.forced && varyingBits(word) != 0)
      throw OutOfStep();
    return word[0];
  }

  std::uint32_t targetOf(Word pointer) const {
    return (shared(pointer) & ~architecture_.codeTag) << architecture_.codeShift;
  }

  bool inRam(std::size_t offset, unsigned bytes) const {
    return offset + bytes <= reference_.start.ram.size();
  }

  static Word ordered(Word word, unsigned bytes, ByteOrder order) {
    if (order == ByteOrder::Little)
      return word;
    Word reversed;
    for (unsigned byte = 0; byte < bytes; ++byte)
      reversed = reversed << 8 | field(word, 8 * byte, 8);
    return reversed;
  }

  bool isCell(std::uint32_t offset, unsigned bytes) const {
    return bytes == architecture_.registerBytes && (offset & (bytes - 1)) == 0;
  }
  unsigned shiftInCell(std::uint32_t offset) const {
    return 8 * (offset & (architecture_.registerBytes - 1));
  }

  Word read(std::uint32_t offset, unsigned bytes) const {
    if (isCell(offset, bytes))
      return cells_[offset >> cellShift_];
    Word word;
    for (std::uint32_t at = offset + bytes; at-- > offset;)
      word = word << 8 | field(cells_[at >> cellShift_], shiftInCell(at), 8);
    return word;
  }

  void write(std::uint32_t offset, unsigned bytes, Word word) {
    if (isCell(offset, bytes))
      return pool_.replace(cells_[offset >> cellShift_], word);
    for (std::uint32_t at = offset; at < offset + bytes; ++at) {
      Word &cell = cells_[at >> cellShift_];
      const unsigned shift = shiftInCell(at);
      pool_.replace(cell, (cell & Word{~(0xffU << shift)}) | field(word, 8 * (at - offset), 8)
                                                                 << shift);
    }
  }

  void wrote(Word before, Word after) {
    if (writes_ == pairs_[0][0].list.size())
      throw OutOfStep();
    ++writes_;
    const unsigned apart = batch_.apart.empty() ? 0 : batch_.apart[nextWrite_++];
    Pairs &weights = pairs_[0][apart & 1];
    Pairs &distances = pairs_[1][apart >> 1];
    weights.list[weights.count++] = {Word{}, after};
    distances.list[distances.count++] = {before, after};
  }

  void begin();
  void placeBuffers();
  void addLevels(std::size_t position, unsigned model);

  Reference reference_;
  simulator::Bytes flash_;
  unsigned generalRegisters_;
  unsigned cellShift_;
  Pool pool_;
  std::array<Word, machine::maxRegisters> registers_;
  /// The RAM, by as many bytes as a register has.
  std::vector<Word> cells_;

  Batch batch_;
  std::size_t nextWrite_ = 0;
  Both<std::size_t> nextApart_{};
  // Of the running instruction. The pairs are by model, and then by whether they are set apart.
  Both<std::array<Pairs, 2>> pairs_;
  std::size_t writes_ = 0;
  bool writesPort_ = false;
  bool linking_ = false;
};

Runner::Core::Core(const machine::Image &image, Reference reference)
    : Interpreter(*reference.architecture, machine::semanticsOf<Core>(*reference.architecture),
                  [this](std::uint32_t address) {
                    return std::span(flash_).subspan(std::min<std::size_t>(address, flash_.size()));
                  }),
      reference_(std::move(reference)),
      generalRegisters_(
          std::ranges::find(architecture_.registers, 1U, &machine::RegisterInfo::width) -
          architecture_.registers.begin()),
      cellShift_(llvm::Log2_32(architecture_.registerBytes)),
      cells_(reference_.start.ram.size() >> cellShift_) {
  // The flash starts at 0, and lies below the RAM or a separate space of data.
  const std::uint32_t end = architecture_.dataSpace + reference_.start.ramAddress;
  for (const machine::Segment &segment : image.segments)
    if (segment.loadAddress < end && !segment.bytes.empty()) {
      flash_.resize(std::max(flash_.size(), segment.loadAddress + segment.bytes.size()), 0xff);
      std::ranges::copy(segment.bytes, flash_.begin() + segment.loadAddress);
    }
}

void Runner::Core::call(std::uint32_t address) {
  linking_ = true;
  set(architecture_.link, {architecture_.codePointer(current_->end())});
  semantics_.enter(*this);
  jump(address);
}

void Runner::Core::begin() {
  const simulator::Start &start = reference_.start;
  for (unsigned index = 0; index < architecture_.registers.size(); ++index)
    pool_.replace(registers_[index], {index < start.registers.size()
                                          ? start.registers[index]
                                          : architecture_.registers[index].initial.value_or(0)});
  registers_[architecture_.stackPointer] = {start.stackPointer - architecture_.stackBias};
  registers_[architecture_.link] = {start.link};
  for (Word &cell : cells_)
    pool_.replace(cell, {});
  for (std::uint32_t offset = 0; offset < start.ram.size(); ++offset)
    cells_[offset >> cellShift_].bits |= std::uint32_t{start.ram[offset]} << shiftInCell(offset);
  pool_.sweep();
  pool_.lanes = llvm::alignTo(1 + batch_.calls.size(), lanesInVector);
  placeBuffers();
  nextWrite_ = writes_ = 0;
  nextApart_.fill(reference_.addresses.size());
  pairs_ = {};
  startAt(reference_.addresses.front(), /*resumes=*/false);
}

/// The lanes that no call needs repeat the reference, as the first does.
void Runner::Core::placeBuffers() {
  const simulator::Start &start = reference_.start;
  for (std::size_t buffer = 0; buffer < start.buffers.size(); ++buffer)
    for (std::uint32_t at = 0; at < batch_.calls.front()[buffer].size(); ++at) {
      const std::uint32_t offset = start.buffers[buffer] - start.ramAddress + at;
      const Word byte{.lanes = pool_.take()};
      byte.lanes->values.fill(start.ram[offset]);
      for (std::size_t call = 0; call < batch_.calls.size(); ++call)
        byte.lanes->values[1 + call] = batch_.calls[call][buffer][at];
      if (varyingBits(byte) != 0)
        write(offset, 1, byte);
      pool_.sweep();
    }
}

void Runner::Core::addLevels(std::size_t position, unsigned model) {
  const std::uint32_t expected = reference_.levels[model][position];
  const std::size_t calls = batch_.calls.size();
  const std::size_t repeats = pool_.lanes - calls;
  std::vector<LevelSum> &sums = (*batch_.sums)[model];
  std::uint32_t level = 0;
  for (unsigned apart = 0; apart < 2; ++apart) {
    const Pairs &pairs = pairs_[model][apart];
    if (pairs.count == 0)
      continue;
    const auto [first, sum, squares] = levelsOf({pairs.list.data(), pairs.count}, pool_.lanes);
    sums[apart ? nextApart_[model]++ : position].add(sum - repeats * first,
                                                     squares - repeats * first * first);
    level += first;
  }
  if (writesPort_ && writes_ == 0)
    sums[position].add(calls * expected, calls * expected * expected);
  else if (!writesPort_ && std::min(level, 255U) != expected)
    throw OutOfStep();
}

void Runner::Core::run(const Batch &batch) {
  batch_ = batch;
  begin();
  for (std::size_t position = 0; position < reference_.addresses.size(); ++position) {
    if (pc() != reference_.addresses[position])
      throw OutOfStep();
    writesPort_ = linking_ = false;
    step();
    for (unsigned model = 0; model < pairs_.size(); ++model) {
      if (batch.sums)
        addLevels(position, model);
      pairs_[model][0].count = pairs_[model][1].count = 0;
    }
    writes_ = 0;
    if (batch.observer)
      batch.observer->endInstruction(linking_);
    pool_.sweep();
  }
}

Runner::Runner(const machine::Image &image, Reference reference)
    : core_(std::make_unique<Core>(image, std::move(reference))) {}

Runner::~Runner() = default;

void Runner::run(const Batch &batch) {
  core_->run(batch);
}

} // namespace atomc::lockstep
