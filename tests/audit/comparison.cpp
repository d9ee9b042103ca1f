#include "comparison.h"

#include "check/flow/domain.h"

#include <llvm/ADT/StringExtras.h>

namespace atomc::audit::testing {
namespace {

constexpr unsigned secretCount = 3;
/// One image holds no more, so that it fits the smallest flash.
constexpr std::size_t slotsPerImage = 12000;

/// The registers and the window, as Concrete orders them.
using Abstract = std::vector<Value>;

std::string hex(std::uint32_t number) {
  return "0x" + llvm::utohexstr(number, true);
}

class Batch {
public:
  Batch(const Image &image, const Semantics &semantics, Reference &reference, Random &random)
      : architecture_(*image.architecture), reference_(reference), random_(random),
        decoder_(decoderOf(image)), core_(image, {}, &semantics) {
    core_.memory().addRegion(reference.windowAddress(), windowBytes, {});
    for (unsigned secret = 0; secret < secretCount; ++secret)
      core_.secrets.labelFor(std::to_string(secret));
    core_.set(architecture_.stackPointer, constant(reference.windowAddress() + windowBytes / 2));
    core_.enter(0);
    reference.load(image.sections[0].bytes);
  }

  void test(std::uint32_t address, Comparison &comparison) {
    const Instruction &instruction = decoder_.at(address);
    const unsigned count =
        1 + (architecture_.blockLength ? architecture_.blockLength(instruction) : 0);
    const Abstract before = randomState();
    const auto after = interpret(address, count, before);
    if (!after)
      return;
    Stretch code{address, address, count};
    for (unsigned n = 0; n < count; ++n)
      code.end = decoder_.at(code.end).end();
    const Concrete first = redraw(before, Concrete(before.size()), label::secrets);
    const auto base = reference_.run(code, first);
    if (!base)
      return;
    ++comparison.runs[instruction.opcode];
    std::string problem = contradiction(*after, *base, *base, 0);
    for (unsigned secret = 0; secret < secretCount && problem.empty(); ++secret) {
      const auto other = reference_.run(code, redraw(before, first, 1U << secret));
      if (other)
        problem = contradiction(*after, *other, *base, 1U << secret);
    }
    if (!problem.empty())
      comparison.mismatches.try_emplace(instruction.opcode,
                                        describe(address, count, first) + ": " + problem);
  }

private:
  std::size_t registerCount() const { return architecture_.registers.size(); }

  Value obscure(std::uint32_t bits, unsigned width, unsigned percent) {
    std::uint32_t unknown = 0;
    if (random_() % 100 < percent)
      unknown = std::array<std::uint32_t, 4>{~0U, ~0U, static_cast<std::uint32_t>(random_()),
                                             1U << random_() % width}[random_() % 4];
    return derived(bits & lowBits(width), unknown & lowBits(width),
                   {.labels = 1U << random_() % secretCount});
  }

  Abstract randomState() {
    const unsigned percent = std::array{0, 25, 60}[random_() % 3];
    Abstract state;
    for (unsigned index = 0; index < registerCount(); ++index)
      state.push_back(obscure(reference_.likelyValue(index, random_),
                              architecture_.registers[index].width,
                              index == architecture_.stackPointer ? 0 : percent));
    // Small bytes make addresses that a return can go to.
    const unsigned mask = random_() % 3 == 0 ? 0x01 : 0xff;
    for (unsigned offset = 0; offset < windowBytes; ++offset)
      state.push_back(obscure(random_() & mask, 8, percent));
    return state;
  }

  Concrete redraw(const Abstract &state, Concrete values, Labels labels) {
    for (std::size_t index = 0; index < state.size(); ++index)
      if (state[index].known() || (state[index].labels & labels))
        values[index] = state[index].bits | (state[index].unknown & random_());
    return values;
  }

  /// Nothing if the audit would not call it clean.
  std::optional<Abstract> interpret(std::uint32_t address, unsigned count, Abstract state) {
    Snapshot start{.pc = address};
    std::copy_n(state.begin(), registerCount(), start.registers.begin());
    core_.restore(start);
    for (unsigned offset = 0; offset < windowBytes; ++offset)
      core_.memory().set(offset, cellOf(state[registerCount() + offset]));
    const std::size_t findings = core_.seen.findings.size();
    try {
      for (unsigned n = 0; n < count; ++n)
        core_.step();
    } catch (const Stop &) {
      return std::nullopt;
    }
    // Nothing follows a jump to before address 0, although an AVR wraps round.
    if (core_.seen.findings.size() != findings || core_.pc() >> 31)
      return std::nullopt;
    for (std::size_t index = 0; index < state.size(); ++index)
      state[index] = index < registerCount() ? core_.copyOf(index)
                                             : core_.memory()[index - registerCount()].value();
    return state;
  }

  std::string contradiction(const Abstract &claimed, const Outcome &outcome, const Outcome &base,
                            Labels redrawn) const {
    if (outcome.pc != core_.pc())
      return "goes to " + hex(outcome.pc) + ", not " + hex(core_.pc());
    if (outcome.cycles != base.cycles)
      return "its time varies";
    for (std::size_t index = 0; index < claimed.size(); ++index) {
      const Value claim = claimed[index];
      const std::uint32_t actual = outcome.state[index];
      const bool isRegister = index < registerCount();
      const bool wrong = (actual & ~claim.unknown) != claim.bits;
      const bool varies = !(claim.labels & redrawn) && actual != base.state[index];
      if ((wrong || varies) && (!isRegister || reference_.has(index)))
        return (isRegister ? architecture_.registers[index].name : "a byte of RAM") +
               (wrong ? " is " + hex(actual) + ", not " + hex(claim.bits) + " with unknown " +
                            hex(claim.unknown)
                      : " depends on an input that the rule calls irrelevant");
    }
    return "";
  }

  std::string describe(std::uint32_t address, unsigned count, const Concrete &state) {
    std::string text = hex(address) + " " + hex(decoder_.at(address).encoding) + " ";
    for (; count-- > 0; address = decoder_.at(address).end())
      text += decoder_.at(address).text + "; ";
    for (unsigned index = 0; index < registerCount(); ++index)
      if (architecture_.registers[index].name[0] != 's' || index == architecture_.stackPointer)
        text += " " + architecture_.registers[index].name + "=" + hex(state[index]);
    return text;
  }

  const Architecture &architecture_;
  Reference &reference_;
  Random &random_;
  machine::Decoder decoder_;
  FlowDomain core_;
};

/// Fills each IT block with narrow arithmetic and wide additions, which go straight on.
void fillBlocks(Image &image, Random &random) {
  std::vector<std::uint8_t> &code = image.sections[0].bytes;
  for (std::size_t slot = 0; slot < code.size(); slot += slotBytes) {
    if (code[slot + 1] != 0xbf || code[slot] % 16 == 0)
      continue;
    for (std::size_t at = slot + 2; at + 4 <= slot + slotBytes;) {
      const bool wide = random() % 4 == 0;
      const std::uint32_t bits = wide ? 0xeb00 | (random() & 0x07070017) : 0x40 + random() % 0x43c0;
      for (unsigned byte = 0; byte < (wide ? 4 : 2); ++byte)
        code[at++] = bits >> 8 * byte;
    }
  }
}

} // namespace

Comparison compare(const Architecture &architecture, const Semantics &semantics,
                   const Encodings &encodings, unsigned casesPerOpcode, Random &random) {
  std::vector<std::uint32_t> cases;
  for (const auto &[opcode, some] : encodings)
    for (unsigned n = 0; n < casesPerOpcode; ++n)
      cases.push_back(some[n % some.size()]);
  std::ranges::shuffle(cases, random);

  Comparison comparison;
  for (std::size_t first = 0; first < cases.size(); first += slotsPerImage) {
    const std::size_t count = std::min(slotsPerImage, cases.size() - first);
    Image image = imageOf(architecture, {&cases[first], &cases[first] + count});
    if (architecture.blockLength)
      fillBlocks(image, random);
    const auto reference = referenceFor(architecture);
    Batch batch(image, semantics, *reference, random);
    for (std::size_t slot = 0; slot < count; ++slot)
      batch.test(slot * slotBytes, comparison);
  }
  return comparison;
}

} // namespace atomc::audit::testing
