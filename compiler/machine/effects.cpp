#include "machine/effects.h"

#include "targets/isa/semantics.h"

namespace atomc::machine {
namespace dependence {
namespace {

/// The registers that a value comes from. `bits` is the value, were they zero; that is kept for
/// the operations that form addresses.
struct Word {
  Bits bits = 0;
  std::uint64_t sources = 0;

  static Word constant(Bits bits) { return {bits}; }
};

/// The source of whatever is loaded or computed. No register has this index.
constexpr std::uint64_t elsewhere = std::uint64_t{1} << (maxRegisters - 1);

std::optional<Bits> constantOf(Word a) {
  return a.sources == 0 ? std::optional(a.bits) : std::nullopt;
}

template <typename Function, typename... Words>
Word computed(unsigned /*width*/, Function /*function*/, Word a, Words... rest) {
  return {0, ((elsewhere | a.sources) | ... | rest.sources)};
}

Word operator|(Word a, Word b) {
  return {a.bits | b.bits, a.sources | b.sources};
}
Word operator&(Word a, Word b) {
  return {a.bits & b.bits, a.sources | b.sources};
}
Word operator^(Word a, Word b) {
  return {a.bits ^ b.bits, a.sources | b.sources};
}
Word operator!(Word a) {
  return {a.bits ^ 1, a.sources};
}
Word operator<<(Word a, unsigned count) {
  return {count < 64 ? a.bits << count : 0, a.sources};
}
Word operator>>(Word a, unsigned count) {
  return {count < 64 ? a.bits >> count : 0, a.sources};
}
Word field(Word a, unsigned lowest, unsigned width) {
  return (a >> lowest) & Word{lowBits(width)};
}
Word isZero(Word a) {
  return {0, a.sources | elsewhere};
}
Word signExtended(Word a, unsigned /*from*/, unsigned /*width*/) {
  return {0, a.sources | elsewhere};
}

Sum<Word> add(Word a, Word b, Word carry, unsigned width) {
  const std::uint64_t sources = a.sources | b.sources | carry.sources;
  return {{(a.bits + b.bits + carry.bits) & lowBits(width), sources}, {0, sources | elsewhere}};
}

Product<Word> multiply(Word a, Word b, unsigned /*width*/) {
  const Word half{0, a.sources | b.sources | elsewhere};
  return {half, half};
}

/// Runs single rules, so it is no Interpreter, and holds no values.
struct Collector : RuleDefaults<Collector> {
  using Word = dependence::Word;

  Word get(unsigned index) { return {0, std::uint64_t{1} << index}; }
  void set(unsigned index, Word /*value*/) { effects.registers |= get(index).sources; }
  void setStackPointer(Word value, bool /*settled*/ = true) { set(described.stackPointer, value); }

  Word load(Word address, unsigned bytes, ByteOrder /*order*/ = {}) {
    if (effects.accesses++ == 0) {
      effects.offset = address.bits;
      effects.bytes = bytes;
    }
    effects.addressing |= address.sources;
    return {0, elsewhere};
  }
  Word loadProgram(Word address, unsigned bytes) {
    effects.readsProgram = true;
    return load(address, bytes);
  }
  void store(Word address, unsigned bytes, Word /*value*/, ByteOrder /*order*/ = {}) {
    effects.stores = true;
    load(address, bytes);
  }
  void addressesPort(Bits address, bool stores) {
    effects.stores = stores;
    load({address}, 1);
  }

  bool decide(Word /*condition*/, Choice /*choice*/) { return conditional = true; }
  void jump(std::uint32_t /*address*/) { effects.jumps = !conditional; }
  void jumpThrough(Word /*pointer*/) { jump(0); }
  void callThrough(Word /*pointer*/) { call(0); }
  void call(std::uint32_t address) {
    set(described.link, {});
    semanticsOf<Collector>(described).enter(*this);
    jump(address);
  }
  void skipNext() {}
  void timedBy(Word /*operand*/) {}
  void giveUp(const char * /*reason*/) {}
  const Architecture &architecture() const { return described; }

  const Architecture &described;
  bool conditional = false;
  Effects effects;
};

} // namespace
} // namespace dependence

std::optional<Effects> effectsOf(const Architecture &architecture, const Instruction &instruction) {
  const auto &rules = semanticsOf<dependence::Collector>(architecture).rules;
  const auto rule = rules.find(instruction.opcode);
  if (!instruction.regular || rule == rules.end())
    return std::nullopt;
  dependence::Collector collector{.described = architecture,
                                  .conditional = instruction.condition != Instruction::always &&
                                                 !instruction.inBlock};
  rule->second(collector, instruction);
  return collector.effects;
}

} // namespace atomc::machine
