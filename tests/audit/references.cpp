#include "references.h"

#include "targets/isa/avr/semantics/description.h"
#include "targets/isa/avr/simulator/machine.h"
#include "targets/isa/thumb/semantics/description.h"

#include <unicorn/unicorn.h>

namespace atomc::audit::testing {
namespace {

template <typename T> T pick(Random &random, std::initializer_list<T> choices) {
  return choices.begin()[random() % choices.size()];
}

class AvrReference final : public Reference {
public:
  std::uint32_t windowAddress() const override { return 0x3c0; }
  bool has(unsigned index) const override { return index != avr::Link; }

  std::uint32_t likelyValue(unsigned index, Random &random) const override {
    if (index == avr::SP)
      return 0x4f0 + random() % 32;
    if (index == avr::RAMPZ || index == avr::EIND)
      return random() % 4 == 0;
    if (index >= 26 && index < 32 && index % 2 == 1 && random() % 4 != 0)
      return 4;
    return random() % 2 ? random() : pick(random, {0, 0, 1, 0x0f, 0x10, 0x7f, 0x80, 0xff});
  }

  std::uint32_t likelyEncoding(Random &random) const override {
    const std::uint32_t second = windowAddress() + random() % windowBytes;
    const std::uint32_t any = random() & 0xffff;
    // The crowded part of the opcode map, and in or out with one of the last ports.
    return second << 16 | pick(random, {any, any, 0x9000 | any % 0x800, 0x9400 | any % 0x200,
                                        any & 0x3ff & static_cast<std::uint32_t>(random()),
                                        0xb608 | (any & 0x9f7)});
  }

  void load(std::span<const std::uint8_t> flash) override { machine_.writeFlash(0, flash); }

  std::optional<Outcome> run(Stretch code, const Concrete &state) override {
    std::uint32_t flags = 0;
    for (unsigned index = 0; index < 8; ++index)
      flags |= state[avr::C + index] << index;
    for (unsigned index = 0; index < 32; ++index)
      machine_.setReg(index, state[index]);
    machine_.setFlags(flags);
    machine_.setStackPointer(state[avr::SP] + 1);
    std::array extensions{static_cast<std::uint8_t>(state[avr::RAMPZ]),
                          static_cast<std::uint8_t>(state[avr::EIND])};
    machine_.write(rampzAddress, extensions);
    machine_.write(windowAddress(),
                   std::vector<std::uint8_t>(state.end() - windowBytes, state.end()));
    machine_.setProgramCounter(code.begin);
    const std::uint64_t before = machine_.cycles();
    try {
      machine_.step();
    } catch (const simulator::Fault &) {
      return std::nullopt;
    }

    Outcome outcome{state, machine_.programCounter(), machine_.cycles() - before};
    for (unsigned index = 0; index < 32; ++index)
      outcome.state[index] = machine_.reg(index);
    for (unsigned index = 0; index < 8; ++index)
      outcome.state[avr::C + index] = machine_.flags() >> index & 1;
    outcome.state[avr::SP] = (machine_.stackPointer() - 1) & 0xffff;
    machine_.read(rampzAddress, extensions);
    std::ranges::copy(extensions, &outcome.state[avr::RAMPZ]);
    std::array<std::uint8_t, windowBytes> window;
    machine_.read(windowAddress(), window);
    std::ranges::copy(window, outcome.state.end() - windowBytes);
    return outcome;
  }

private:
  static constexpr std::uint32_t rampzAddress = 0x5b;

  simulator::avr::AvrMachine machine_{target::findTarget("avr")};
};

/// Unicorn itself, since the simulator built on it offers no floating-point registers.
class ThumbReference final : public Reference {
public:
  explicit ThumbReference(bool isM4) : isM4_(isM4) {
    check(uc_open(UC_ARCH_ARM, UC_MODE_THUMB, &engine_));
    check(uc_ctl_set_cpu_model(engine_, isM4 ? UC_CPU_ARM_CORTEX_M4 : UC_CPU_ARM_CORTEX_M0));
    check(uc_mem_map(engine_, 0, 1 << 20, UC_PROT_READ | UC_PROT_EXEC));
    check(uc_mem_map(engine_, ramStart, 1 << 14, UC_PROT_READ | UC_PROT_WRITE));
  }
  ~ThumbReference() override { uc_close(engine_); }

  std::uint32_t windowAddress() const override { return ramStart + 0x1000; }
  bool has(unsigned index) const override { return index != thumb::PC; }

  std::uint32_t likelyValue(unsigned index, Random &random) const override {
    const std::uint32_t pointer = windowAddress() + 128 + 4 * (random() % 16);
    if (index == thumb::SP)
      return pointer;
    if (index > thumb::PC && index < thumb::S0)
      return random();
    const std::uint32_t any = random();
    const std::uint32_t edge = pick(random, {0U, 1U, 31U, 32U, 33U, 0x7fffffffU, 0x80000000U, ~0U});
    return pick(random, {pointer, pointer, pointer, any, any, edge, 4 * (any % 8), any % 512});
  }

  std::uint32_t likelyEncoding(Random &random) const override {
    std::uint32_t encoding = random();
    // Fields that an encoding fixes are mostly all zeros or all ones.
    for (const unsigned at : {0, 16, 20, 24, 28})
      if (random() % 2)
        encoding = random() % 3 ? encoding & ~(0xfU << at) : encoding | 0xfU << at;
    return random() % 3 ? encoding | 0xe000 : encoding;
  }

  std::vector<std::uint32_t> rareEncodings() const override {
    return {
        0x0000bf00, // nop
        0x8000f3af, // nop.w
        0x0fc2ebb1, // cmp.w r1, r2, lsl #3
        0x1202e96d, // strd r1, r2, [sp, #-8]!
        0x1202e9fd, // ldrd r1, r2, [sp, #8]!
        0x0163fbe2, // umaal r0, r1, r2, r3
        0xf802f000, // bl, within the flash
        0x2b11ec43, // vmov d1, r2, r3
        0x2b11ec53, // vmov r2, r3, d1
        0x2a90ee11, // vmov r2, s3
        0x0a41eef0, // vmov.f32 s1, s2
        0x2a90ee01, // vmov s3, r2
        0x1b02ed82, // vstr d1, [r2, #8]
        0x0d08f20d, // addw sp, sp, #8
        0x0d08f2ad, // subw sp, sp, #8
        0x8f5ff3bf, // dmb
        0x8f4ff3bf, // dsb
        0x8f6ff3bf, // isb
        0x8000f3af, // nop.w
        0x8100f3ef, // mrs r1, apsr
        0x8110f3ef, // mrs r1, primask
        0x8800f381, // msr apsr_nzcvq, r1
        0x8400f381, // msr apsr_g, r1
        0x8810f381, // msr primask, r1
        0xf182fab2, // clz r1, r2
        0xf1a2fa92, // rbit r1, r2
        0xf182fa92, // rev.w r1, r2
        0xf192fa92, // rev16.w r1, r2
        0xf1b2fa92, // revsh.w r1, r2
        0xf001e8df, // tbb [pc, r1]
        0xf011e8df, // tbh [pc, r1, lsl #1]
    };
  }

  void load(std::span<const std::uint8_t> flash) override {
    check(uc_mem_write(engine_, 0, flash.data(), flash.size()));
  }

  std::optional<Outcome> run(Stretch code, const Concrete &state) override {
    std::vector<std::uint8_t> window(state.end() - windowBytes, state.end());
    check(uc_mem_write(engine_, windowAddress(), window.data(), windowBytes));
    std::uint32_t status = thumbBit;
    for (const auto &[index, position, mask] : flags())
      status |= state[index] << position;
    check(uc_reg_write(engine_, UC_ARM_REG_CPSR, &status));
    for (const auto &[index, name] : registers())
      check(uc_reg_write(engine_, name, &state[index]));

    // Unicorn does not count the instructions that an IT block skips.
    const bool block = code.count > 1;
    // It stops at an address only in code that it translates afresh.
    if (block)
      check(uc_ctl_remove_cache(engine_, std::uint64_t{code.begin}, std::uint64_t{code.end} + 2));
    if (uc_emu_start(engine_, code.begin | 1, block ? code.end : ~0U, 0, block ? 8 : 1) !=
        UC_ERR_OK)
      return std::nullopt;

    Outcome outcome{state};
    check(uc_reg_read(engine_, UC_ARM_REG_PC, &outcome.pc));
    for (const auto &[index, name] : registers())
      check(uc_reg_read(engine_, name, &outcome.state[index]));
    check(uc_reg_read(engine_, UC_ARM_REG_CPSR, &status));
    for (const auto &[index, position, mask] : flags())
      outcome.state[index] = status >> position & mask;
    check(uc_mem_read(engine_, windowAddress(), window.data(), windowBytes));
    std::ranges::copy(window, outcome.state.end() - windowBytes);
    return outcome;
  }

private:
  static constexpr std::uint32_t ramStart = 0x20000000;
  static constexpr std::uint32_t thumbBit = 1 << 5;
  static constexpr std::array<std::array<unsigned, 3>, 6> flagFields{{{thumb::N, 31, 1},
                                                                      {thumb::Z, 30, 1},
                                                                      {thumb::C, 29, 1},
                                                                      {thumb::V, 28, 1},
                                                                      {thumb::Q, 27, 1},
                                                                      {thumb::GE, 16, 15}}};

  static void check(uc_err error) {
    if (error != UC_ERR_OK)
      throw std::runtime_error(uc_strerror(error));
  }

  std::span<const std::array<unsigned, 3>> flags() const {
    return std::span(flagFields).first(isM4_ ? 6 : 4);
  }

  /// The audit's index and Unicorn's.
  std::vector<std::pair<unsigned, int>> registers() const {
    std::vector<std::pair<unsigned, int>> pairs{{thumb::SP, UC_ARM_REG_SP},
                                                {thumb::LR, UC_ARM_REG_LR},
                                                {thumb::PRIMASK, UC_ARM_REG_PRIMASK}};
    for (int index = 0; index < static_cast<int>(thumb::SP); ++index)
      pairs.emplace_back(index, UC_ARM_REG_R0 + index);
    for (int index = 0; isM4_ && index < 32; ++index)
      pairs.emplace_back(thumb::S0 + index, UC_ARM_REG_S0 + index);
    return pairs;
  }

  bool isM4_;
  uc_engine *engine_ = nullptr;
};

} // namespace

std::unique_ptr<Reference> referenceFor(const Architecture &architecture) {
  if (architecture.core->isa->family == target::Family::Avr)
    return std::make_unique<AvrReference>();
  return std::make_unique<ThumbReference>(architecture.core->extensions);
}

} // namespace atomc::audit::testing
