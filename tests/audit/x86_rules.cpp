// The rules for x86-64 on exact words, against this machine's processor.
#include "assignment.h"

#include "check/correct/domain.h"
#include "check/correct/processor.h"
#include "support/deadline.h"
#include "targets/isa/x86-64/semantics/rules.h"

#include <gtest/gtest.h>
#include <llvm/ADT/StringExtras.h>

#include <sys/mman.h>

#include <cstring>
#include <random>
#include <set>

/// What the trampoline loads before an instruction, and saves after it.
struct ProcessorState {
  std::array<std::uint64_t, 16> general;
  std::array<std::array<std::uint64_t, 4>, 16> vectors;
  std::uint64_t flags;
  std::uint64_t jumped;
  const void *code;
  std::uint64_t ownStack;
};

extern "C" {
[[gnu::used, gnu::visibility("hidden")]] ProcessorState processorState;
void runInstruction();
void afterJump();
void afterNoJump();
}

asm(R"(
  .pushsection .text
  .macro each_register move
  .set at, 0
  .irp name, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
  \move mov, \name
  .set at, at + 8
  .endr
  .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
  \move vmovdqu, ymm\number
  .set at, at + 32
  .endr
  .endm
  .macro load_one how, name
  \how processorState+at(%rip), %\name
  .endm
  .macro save_one how, name
  \how %\name, processorState+at(%rip)
  .endm
runInstruction:
  .irp name, rbx, rbp, r12, r13, r14, r15
  push %\name
  .endr
  mov %rsp, processorState+664(%rip)
  pushq processorState+640(%rip)
  popfq
  each_register load_one
  jmp *processorState+656(%rip)
afterJump:
  movq $1, processorState+648(%rip)
afterNoJump:
  each_register save_one
  mov processorState+664(%rip), %rsp
  pushfq
  popq processorState+640(%rip)
  .irp name, r15, r14, r13, r12, rbp, rbx
  pop %\name
  .endr
  vzeroupper
  ret
  .popsection
)");

namespace atomc::audit::testing {
namespace {

namespace x86 = machine::x86;
using Code = std::vector<std::uint8_t>;
using Chance = std::mt19937_64;

/// Of CF, ZF, SF and OF in RFLAGS.
constexpr std::array flagPositions{0, 6, 7, 11};
/// The room for a jump back to the trampoline.
constexpr unsigned stubBytes = 16;
constexpr unsigned windowLimbs = 16;

const machine::Architecture &hostArchitecture() {
  return machine::architectureOf(*target::findTarget("host").core);
}

/// Prefixes, an opcode and random bytes.
Code randomCode(Chance &chance) {
  Code code;
  const auto add = [&](Bits byte) { code.push_back(byte); };
  if (chance() % 4 == 0) {
    add(0xc4);
    add((chance() & 0xe0) | (1 + chance() % 2));
    add(chance() | (chance() % 2 == 0 ? 0x78 : 0));
  } else {
    const Bits style = chance() % 6;
    if (style < 2)
      add(style == 0 ? 0x66 : 0xf3);
    if (chance() % 4 != 0)
      add(0x40 | (chance() & 0xf));
    if (style < 3)
      add(0x0f);
  }
  while (code.size() < 15)
    add(chance());
  return code;
}

/// For each rule, encodings that chance has found, or changed a byte of.
std::map<std::string, std::vector<Code>> findCodes(Chance &chance, unsigned each) {
  std::map<std::string, std::vector<Code>> found;
  for (const auto &rule : x86::Rules<exact::ExactDomain>::table())
    found[rule.first];
  Code code;
  machine::Decoder decoder(hostArchitecture(), [&](std::uint32_t) { return std::span(code); });
  const auto consider = [&](Code candidate) {
    code = std::move(candidate);
    code.resize(15, 0);
    decoder.forget();
    const machine::Instruction &instruction = decoder.at(0);
    if (const auto some = found.find(instruction.opcode);
        instruction.regular && some != found.end() && some->second.size() < each)
      some->second.emplace_back(code.begin(), code.begin() + instruction.size);
  };
  // endbr64, bt, adcx, adox, mulx, pclmulqdq, psrldq, and the rarer ones of AVX.
  for (const char *rare :
       {"f30f1efa", "480fbae000", "66480f38f6c1", "66480f38f601", "f3480f38f6c1", "f3480f38f601",
        "c4e2fbf6c1", "c4e2fbf601", "660f3a44c100", "660f73d808", "c5f877", "c5fe7f07", "c5f96ec1",
        "c4e27d58c1", "c5fddb08", "c5fdebca", "c5fdefca", "c5fd76ca", "c5fdfaca"}) {
    const std::string bytes = llvm::fromHex(rare);
    consider({bytes.begin(), bytes.end()});
  }
  for (unsigned trial = 0; trial < 150'000; ++trial)
    consider(randomCode(chance));
  for (auto &[opcode, some] : found)
    for (unsigned trial = 0; !some.empty() && some.size() < each && trial < 50 * each; ++trial) {
      Code changed = some[chance() % some.size()];
      changed[chance() % changed.size()] = chance();
      consider(changed);
    }
  return found;
}

/// Runs one instruction both ways, from a state of constants, inputs and addresses.
class Comparison {
public:
  explicit Comparison(Chance &chance)
      : chance_(chance),
        page_(static_cast<std::uint8_t *>(mmap(nullptr, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
                                               MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
    image_.architecture = &hostArchitecture();
    image_.sections.push_back({.executable = true});
  }

  /// Gives the place of the code. A jump is made to pass over one stub.
  std::uint32_t add(Code code, llvm::StringRef opcode) {
    if (opcode.starts_with("J")) {
      const unsigned bytes = opcode.back() - '0';
      std::fill(code.end() - bytes, code.end(), 0);
      code.end()[-int(bytes)] = stubBytes;
    }
    Code &text = image_.sections[0].bytes;
    llvm::append_range(text, code);
    return text.size() - code.size();
  }

  /// Whether the rule followed it. `planted` spoils the processor's flags.
  bool run(std::uint32_t address, Bits planted = 0) {
    if (!core_) {
      core_.emplace(image_);
      decoder_.emplace(hostArchitecture(), [this](std::uint32_t at) { return image_.codeAt(at); });
    }
    const machine::Instruction &instruction = decoder_->at(address);
    exact::Terms terms(64);
    start(terms, instruction);
    try {
      core_->step();
    } catch (const GaveUp &) {
      return false;
    }
    runNatively(instruction);
    processorState.flags ^= planted;
    compare(instruction);
    return true;
  }

  std::string problem;

private:
  Bits awkward() {
    const Bits any = chance_();
    const std::array<Bits, 8> choices{0,   1,  ~Bits{0}, Bits{1} << 63, any >> 32, ~Bits{0} >> 1,
                                      any, any};
    // Equal operands are rare otherwise.
    return last_ = chance_() % 4 == 0 ? last_ : choices[chance_() % choices.size()];
  }

  exact::Word disguised(Bits value, unsigned width) {
    if (chance_() % 3 == 0)
      return exact::Word::constant(value);
    const exact::Word input = core_->terms().input(width);
    assignment_.inputs[input.term] = value;
    return input;
  }

  exact::Word inWindow(Bits offset) const { return core_->advanced(windowWord_, offset); }

  void point(exact::State &state, unsigned index, Bits offset) {
    processorState.general[index] = reinterpret_cast<Bits>(window_.data()) + offset;
    state.registers[index] = inWindow(offset);
  }

  /// Makes the memory operand, if there is one, lie in the window.
  void aim(exact::State &state, const machine::Instruction &i) {
    unsigned end = i.operandCount;
    while (end >= 5 && i[end - 1] != x86::NoRegister)
      --end;
    if (end < 5 || i[end - 5] >= x86::YMM0 || i[end - 3] == i[end - 5] || i[end - 5] == x86::RSP ||
        i.text.find('[') == std::string::npos)
      return;
    Bits offset = 8 * (2 + chance_() % 10) - static_cast<std::int32_t>(i[end - 2]);
    if (const unsigned index = i[end - 3]; index < x86::YMM0) {
      state.registers[index] = exact::Word::constant(processorState.general[index]);
      offset -= processorState.general[index] * i[end - 4];
    }
    point(state, i[end - 5], offset);
  }

  /// The window is the top of the stack.
  void start(exact::Terms &terms, const machine::Instruction &instruction) {
    core_->reset(terms);
    core_->beginCall(instruction.address, {});
    exact::State state = core_->save();
    const Bits offset = hostArchitecture().placement.stackBytes - sizeof window_;
    windowWord_ = core_->advanced(state.objects[0].address, offset);
    assignment_ = {.bases = {{0, reinterpret_cast<Bits>(window_.data()) - offset}}};
    core_->settle = [this](exact::Word word) { return assignment_.valueOf(word); };
    core_->branchesOnData = true;

    processorState = {.code = page_};
    for (unsigned index = 0; index < 16; ++index) {
      state.registers[index] = disguised(processorState.general[index] = awkward(), 64);
      exact::Parts lanes;
      for (std::uint64_t &lane : processorState.vectors[index])
        lanes.push_back({disguised(lane = awkward(), 64), 64});
      state.registers[x86::YMM0 + index] = concat(lanes, &terms);
    }
    for (const auto &[index, position] : llvm::enumerate(flagPositions)) {
      const Bits isSet = chance_() % 2;
      processorState.flags |= isSet << position;
      state.registers[x86::CF + index] = disguised(isSet, 1);
    }
    point(state, x86::RSP, 16);
    aim(state, instruction);
    core_->restore(state);
    for (const auto &[index, limb] : llvm::enumerate(window_))
      core_->write(inWindow(8 * index), 8, disguised(limb = awkward(), 64));
  }

  void runNatively(const machine::Instruction &instruction) {
    std::uint8_t *next =
        std::copy_n(image_.codeAt(instruction.address).begin(), instruction.size, page_);
    for (void (*target)() : {afterNoJump, afterJump}) {
      constexpr std::array<std::uint8_t, 6> jump{0xff, 0x25}; // jmp [rip]
      std::memcpy(std::ranges::copy(jump, next).out, static_cast<const void *>(&target),
                  sizeof target);
      next += stubBytes;
    }
    runInstruction();
  }

  /// What a rule has forgotten has no value.
  void compare(const machine::Instruction &instruction) {
    const auto expect = [&](exact::Word word, Bits actual, const std::string &name) {
      if (assignment_.valueOf(word).value_or(actual) != actual)
        problem = instruction.text + " leaves " + name + " wrong";
    };
    const auto &registers = hostArchitecture().registers;
    expect(exact::Word::constant(core_->pc()),
           instruction.end() + stubBytes * processorState.jumped, "rip");
    for (unsigned index = 0; index < 16; ++index) {
      if (assignment_.valueOf(core_->get(index)) != processorState.general[index])
        problem = instruction.text + " leaves " + registers[index].name + " wrong";
      for (const auto &[lane, bits] : llvm::enumerate(processorState.vectors[index]))
        expect(field(core_->get(x86::YMM0 + index), 64 * lane, 64), bits,
               registers[x86::YMM0 + index].name);
    }
    for (const auto &[index, position] : llvm::enumerate(flagPositions))
      expect(core_->get(x86::CF + index), processorState.flags >> position & 1,
             registers[x86::CF + index].name);
    for (const auto &[index, limb] : llvm::enumerate(window_))
      expect(core_->read(inWindow(8 * index), 8), limb, "the memory");
  }

  Chance &chance_;
  std::uint8_t *page_;
  machine::Image image_;
  std::optional<exact::ExactDomain> core_;
  std::optional<machine::Decoder> decoder_;
  Assignment assignment_;
  alignas(16) std::array<Bits, windowLimbs> window_{};
  exact::Word windowWord_;
  Bits last_ = 0;
};

class X86Rules : public ::testing::Test {
protected:
  void SetUp() override {
    using enum target::x86::Feature;
    if (exact::Processor::features() != (MulxAdx | Avx2 | Pclmul))
      GTEST_SKIP() << "this CPU lacks some of the instructions";
  }

  Chance chance{1};
  Comparison comparison{chance};
};

TEST_F(X86Rules, AgreeWithTheProcessor) {
  std::vector<std::pair<std::string, std::uint32_t>> cases;
  std::set<std::string> untested;
  for (const auto &[opcode, codes] :
       findCodes(chance, std::getenv("ATOMC_LONG_TESTS") ? 200 : 24)) {
    untested.insert(opcode);
    for (const Code &code : codes)
      cases.emplace_back(opcode, comparison.add(code, opcode));
  }
  for (const auto &[opcode, address] : cases)
    for (unsigned trial = 0; trial < 3; ++trial)
      if (comparison.run(address))
        untested.erase(opcode);
  // It goes only to the caller, as in every proof of a kernel.
  EXPECT_EQ(llvm::join(untested, " "), "RET64");
  EXPECT_EQ(comparison.problem, "");
}

TEST_F(X86Rules, AWrongCarryIsCaught) {
  ASSERT_TRUE(comparison.run(comparison.add({0x48, 0x11, 0xc8}, "ADC64rr"), /*planted=*/1));
  EXPECT_EQ(comparison.problem, "adc rax, rcx leaves flag CF wrong");
}

TEST_F(X86Rules, RefuseWhatAPrefixChanges) {
  // mov rax, [rcx], and the same with a short address, a segment, a lock, and from rip.
  std::vector<bool> regular;
  for (const char *hex : {"488b01", "67488b01", "64488b01", "f0488b01", "488b0500000000"}) {
    const std::string bytes = llvm::fromHex(hex);
    const Code code(bytes.begin(), bytes.end());
    machine::Decoder decoder(hostArchitecture(), [&](std::uint32_t) { return std::span(code); });
    regular.push_back(decoder.at(0).regular);
  }
  EXPECT_EQ(regular, (std::vector{true, false, false, false, false}));
}

} // namespace
} // namespace atomc::audit::testing
