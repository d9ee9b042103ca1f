#include "run/simulator/emulator/stepper.h"

#include "run/simulator/emulator/code.h"
#include "targets/isa/semantics.h"

#include <llvm/Support/MathExtras.h>

#include <utility>

namespace atomc::emulator {
namespace numbers {

using machine::Bits;
using machine::lowBits;

struct Word {
  Bits bits = 0;

  static Word constant(Bits value) { return {value}; }
};

std::optional<Bits> constantOf(Word a) {
  return a.bits;
}
Word operator&(Word a, Word b) {
  return {a.bits & b.bits};
}
Word operator|(Word a, Word b) {
  return {a.bits | b.bits};
}
Word operator^(Word a, Word b) {
  return {a.bits ^ b.bits};
}
Word operator!(Word a) {
  return {a.bits ^ 1};
}
Word operator<<(Word a, unsigned count) {
  return {count < 64 ? a.bits << count : 0};
}
Word operator>>(Word a, unsigned count) {
  return {count < 64 ? a.bits >> count : 0};
}
Word isZero(Word a) {
  return {a.bits == 0};
}
Word field(Word a, unsigned lowest, unsigned width) {
  return {(a >> lowest).bits & lowBits(width)};
}
Word signExtended(Word a, unsigned from, unsigned width) {
  return {llvm::SignExtend64(a.bits, from) & lowBits(width)};
}

/// The rules add at 64 bits only what fits.
machine::Sum<Word> add(Word a, Word b, Word carry, unsigned width) {
  const Word sum{a.bits + b.bits + carry.bits};
  return {field(sum, 0, width), sum >> width};
}

machine::Product<Word> multiply(Word a, Word b, unsigned width) {
  const Word product{a.bits * b.bits};
  return {field(product, 0, width), product >> width};
}

template <typename Function, typename... Words>
Word computed(unsigned width, Function function, Words... operands) {
  return {static_cast<Bits>(function(operands.bits...)) & lowBits(width)};
}

class Domain : public machine::RuleDefaults<Domain> {
public:
  using Word = numbers::Word;
  using Site = Code<Domain>::Site;
  static constexpr bool isExact = true;

  explicit Domain(const Board &board);

  const Site &next(const State &state) {
    if (state.conditionals == 0)
      return code_.at(state.pc);
    const std::vector<Site> &members = code_.at(state.blockHead).members;
    return members[members.size() - state.conditionals];
  }

  const Site &passOver(State &state) {
    const Site &site = next(state);
    ++state.count;
    state.pc += site.size;
    state.conditionals -= state.conditionals != 0 ? 1 : 0;
    return site;
  }

  const Footprint &step(State &state) {
    state_ = &state;
    const Site &site = passOver(state);
    footprint_.read = footprint_.written = footprint_.accessCount = 0;
    footprint_.endsBlock = footprint_.calls = accessed_ = false;
    footprint_.crashed = !site.rule;
    footprint_.size = site.size;
    if (!site.members.empty()) {
      state.blockHead = site.address;
      state.conditionals = site.members.size();
    }
    if (site.rule && (site.condition == machine::Instruction::always ||
                      decide(semantics_.conditionHolds(*this, site.condition), {})))
      site.rule(*this, site);
    return footprint_;
  }

  const machine::Architecture &architecture() const { return board_.architecture; }

  Word get(unsigned index) {
    footprint_.read |= Bits{1} << index;
    return {state_->registers[index]};
  }
  void set(unsigned index, Word value) {
    footprint_.written |= Bits{1} << index;
    state_->registers[index] = value.bits;
  }
  void setStackPointer(Word value, bool /*settled*/ = true) {
    set(architecture().stackPointer, value);
  }

  Word load(Word address, unsigned bytes, machine::ByteOrder order = {}) {
    if (isRegister(address))
      return get(address.bits);
    if (const std::uint8_t *place = reach(address, bytes, /*stores=*/false))
      return join(place, bytes, order);
    if (!board_.hasPorts())
      return loadProgram(address, bytes);
    footprint_.crashed = true;
    return {};
  }
  Word loadProgram(Word address, unsigned bytes) {
    if (address.bits + bytes <= board_.flash.size())
      return join(&board_.flash[address.bits], bytes, {});
    footprint_.crashed = true;
    return {};
  }
  void store(Word address, unsigned bytes, Word value, machine::ByteOrder order = {}) {
    if (isRegister(address))
      return set(address.bits, field(value, 0, 8));
    std::uint8_t *place = reach(address, bytes, /*stores=*/true);
    footprint_.crashed |= !place;
    for (unsigned i = 0; place && i < bytes; ++i)
      place[order == machine::ByteOrder::Big ? bytes - 1 - i : i] = value.bits >> 8 * i;
  }
  void checkAligned(Word address, unsigned bytes) {
    footprint_.crashed |= (address.bits & (bytes - 1)) != 0;
  }
  /// The rules give up on a register's address, and then go on with a load or a store.
  void addressesPort(Bits address, bool /*stores*/) { excused_ = isRegister({address}); }
  void giveUp(const char * /*reason*/) { footprint_.crashed |= !std::exchange(excused_, false); }
  void timedBy(Word /*operand*/) {}

  bool decide(Word condition, machine::Choice /*choice*/) {
    footprint_.endsBlock = true;
    return condition.bits != 0;
  }
  void jump(std::uint32_t address) {
    footprint_.endsBlock = true;
    state_->pc = address;
    state_->conditionals = 0;
  }
  void jumpThrough(Word pointer) {
    const unsigned tag = architecture().codeTag;
    footprint_.crashed |= (pointer.bits & tag) != tag;
    jump((pointer.bits ^ tag) << architecture().codeShift);
  }
  void call(std::uint32_t address) {
    link();
    jump(address);
  }
  void callThrough(Word pointer) {
    link();
    jumpThrough(pointer);
  }
  void skipNext() { jump(state_->pc + std::max<unsigned>(code_.at(state_->pc).size, 2)); }

private:
  static Word join(const std::uint8_t *place, unsigned bytes, machine::ByteOrder order) {
    Word value;
    for (unsigned i = 0; i < bytes; ++i)
      value.bits |= Bits{place[order == machine::ByteOrder::Big ? bytes - 1 - i : i]} << 8 * i;
    return value;
  }

  bool isRegister(Word address) const {
    return address.bits < board_.registerCount && board_.hasPorts();
  }

  /// Null outside the data.
  std::uint8_t *reach(Word address, unsigned bytes, bool stores) {
    if ((std::exchange(accessed_, true) || board_.alignsAll) &&
        bytes <= architecture().registerBytes)
      checkAligned(address, bytes);
    if (address.bits < board_.dataStart || address.bits + bytes > board_.ramEnd)
      return nullptr;
    const std::uint32_t offset = address.bits - board_.dataStart;
    footprint_.allAccesses.at(footprint_.accessCount++) = {offset, static_cast<std::uint8_t>(bytes),
                                                           stores};
    return &state_->data[offset];
  }

  void link() {
    footprint_.calls = true;
    set(architecture().link, {architecture().codePointer(state_->pc)});
    semantics_.enter(*this);
  }

  const Board &board_;
  const machine::Semantics<Domain> &semantics_;
  Code<Domain> code_;
  State *state_ = nullptr;
  Footprint footprint_;
  bool accessed_ = false;
  bool excused_ = false;
};

Domain::Domain(const Board &board)
    : board_(board), semantics_(machine::semanticsOf<Domain>(board.architecture)),
      code_(board, semantics_) {}

} // namespace numbers

struct Stepper::Core {
  explicit Core(const Board &board) : domain(board) {}
  numbers::Domain domain;
};

Stepper::Stepper(const Board &board) : core_(std::make_unique<Core>(board)) {}
Stepper::~Stepper() = default;

const Footprint &Stepper::step(State &state) {
  return core_->domain.step(state);
}

void Stepper::skip(State &state) {
  core_->domain.passOver(state);
}

std::string Stepper::text(const State &state) {
  return core_->domain.next(state).text;
}

} // namespace atomc::emulator
