// The words of the exact domain, their polynomials and their bits, against plain numbers; and the
// instruction rules on those words, against the simulators.
#include "assignment.h"
#include "encodings.h"

#include "check/correct/algebra/translator.h"
#include "check/correct/algebra/word_bits.h"
#include "check/correct/domain.h"
#include "check/correct/driver/control.h"

#include <gtest/gtest.h>
#include <llvm/ADT/StringExtras.h>

namespace atomc::audit::testing {
namespace {

/// Random straight-line programs, each run on words and on the numbers of a few runs.
class Programs {
public:
  using Runs = std::array<Bits, exact::sampleCount>;

  Programs(unsigned width, bool withAddresses, Random &random)
      : terms(width == 8 ? 16 : width), width_(width), random_(random) {
    for (const unsigned bits : {1U, 1U, 3U, width, width}) {
      const Word input = terms.input(bits);
      Runs runs;
      for (unsigned run = 0; run < runs.size(); ++run)
        runs[run] = assignments[run].inputs[input.term] = awkward() & lowBits(bits);
      values.emplace_back(input, runs);
    }
    for (unsigned object = 0; withAddresses && object < 2; ++object) {
      const unsigned alignment = width == 8 ? 1 : 8;
      const Word address = terms.addObject(objectBytes, alignment);
      for (Assignment &assignment : assignments)
        assignment.bases[object] = (1 + random() % 0x1f00) * alignment;
      for (unsigned at = 0; at < terms.pointerBits(); at += width)
        note(field(address, at, width),
             [&](unsigned run) { return assignments[run].bases[object] >> at; });
    }
  }

  void step() {
    const auto [a, x] = pick();
    const auto [b, y] = pick();
    const unsigned count = random_() % width_;
    switch (random_() % 10) {
    case 0:
      return note(a & b, [&, &x = x, &y = y](unsigned run) { return x[run] & y[run]; });
    case 1:
      return note(a | b, [&, &x = x, &y = y](unsigned run) { return x[run] | y[run]; });
    case 2:
      return note(a ^ b, [&, &x = x, &y = y](unsigned run) { return x[run] ^ y[run]; });
    case 3:
      note(a >> count, [&, &x = x](unsigned run) { return x[run] >> count; });
      return note(field(a << count, 0, width_),
                  [&, &x = x](unsigned run) { return x[run] << count; });
    case 4:
      note(isZero(a), [&x = x](unsigned run) { return x[run] == 0; });
      return note(signExtended(a, count + 1, width_), [&, &x = x](unsigned run) {
        return static_cast<std::int64_t>(x[run] << (63 - count)) >> (63 - count);
      });
    case 5: {
      const auto [low, high] = multiply(a, b, width_);
      note(low, [&x = x, &y = y](unsigned run) { return x[run] * y[run]; });
      return note(
          high, [&, &x = x, &y = y](unsigned run) { return TwoWords{x[run]} * y[run] >> width_; });
    }
    default:
      return addChain();
    }
  }

  /// Keeps every few bits of a word, as carry-less products do.
  void comb() {
    const auto [a, x] = pick();
    Bits teeth = 0;
    for (unsigned pitch = 2 + random_() % 4, at = random_() % pitch; at < width_; at += pitch)
      teeth |= Bits{1} << at;
    note(a & Word::constant(teeth), [&, &x = x](unsigned run) { return x[run] & teeth; });
  }

  /// Adds a long product of the two newest words to the two before them.
  void multiplyAndAdd() {
    const auto [a, x] = values.end()[-1];
    const auto [b, y] = values.end()[-2];
    const auto [c, z] = values.end()[-3];
    const auto [d, w] = values.end()[-4];
    const auto [low, high] = multiply(a, b, width_);
    const auto sum = add(low, c, {}, width_);
    const auto whole = [&, &x = x, &y = y, &z = z, &w = w](unsigned run) {
      return TwoWords{x[run]} * y[run] + z[run] + (TwoWords{w[run]} << width_);
    };
    note(sum.value, whole);
    note(add(high, d, sum.carry, width_).value, [&](unsigned run) { return whole(run) >> width_; });
  }

  exact::Terms terms;
  std::array<Assignment, exact::sampleCount> assignments;
  std::vector<std::pair<Word, Runs>> values;

private:
  static constexpr unsigned objectBytes = 300;

  Bits awkward() {
    const Bits high = random_();
    const Bits any = high << 32 | random_();
    return std::array<Bits, 7>{
        0, 1, ~Bits{0}, ~Bits{1}, any % 64, Bits{1} << any % width_, any}[random_() % 7];
  }

  template <class Function> void note(Word word, const Function &function) {
    Runs runs;
    for (unsigned run = 0; run < runs.size(); ++run)
      runs[run] = function(run) & lowBits(width_);
    values.emplace_back(word, runs);
  }

  std::pair<Word, Runs> pick() {
    if (random_() % 4 != 0)
      return values[random_() % values.size()];
    Runs runs;
    runs.fill(awkward() & lowBits(width_));
    return {Word::constant(runs[0]), runs};
  }

  /// Neighbours among the values are often the bytes of one address.
  void addChain() {
    const bool subtracts = random_() % 2 != 0;
    const bool isConstant = random_() % 2 != 0;
    const std::size_t left = random_() % (values.size() - 1);
    const std::size_t right = random_() % (values.size() - 1);
    Word carry = Word::constant(subtracts);
    Runs carries;
    carries.fill(subtracts);
    for (unsigned limb = 0; limb < 2; ++limb) {
      const auto [a, x] = values[left + limb];
      auto [b, y] = isConstant ? pick() : values[right + limb];
      const auto sum = add(a, subtracts ? machine::complement(b, width_) : b, carry, width_);
      std::array<TwoWords, exact::sampleCount> whole;
      for (unsigned run = 0; run < whole.size(); ++run) {
        whole[run] =
            TwoWords{x[run]} + (subtracts ? ~y[run] & lowBits(width_) : y[run]) + carries[run];
        carries[run] = whole[run] >> width_;
      }
      carry = sum.carry;
      note(sum.value, [&](unsigned run) { return whole[run]; });
    }
    note(carry, [&](unsigned run) { return carries[run]; });
  }

  unsigned width_;
  Random &random_;
};

template <class Check> void forPrograms(unsigned count, bool withAddresses, const Check &check) {
  Random random(1);
  for (unsigned trial = 0; trial < count && !::testing::Test::HasFailure(); ++trial) {
    SCOPED_TRACE(trial);
    Programs programs(std::array{8, 32, 64}[trial % 3], withAddresses, random);
    for (unsigned step = 0; step < 12; ++step)
      programs.step();
    check(programs);
  }
}

TEST(ExactWords, AreTheNumbers) {
  forPrograms(3000, true, [](const Programs &programs) {
    for (const auto &[word, runs] : programs.values)
      for (unsigned run = 0; run < runs.size(); ++run)
        ASSERT_EQ(programs.assignments[run].valueOf(word), runs[run]);
  });
}

TEST(ExactWords, HavePolynomialsRangesAndFactsThatHold) {
  exact::Oracle oracle(Deadline::never());
  forPrograms(600, false, [&](const Programs &programs) {
    exact::Equations equations;
    exact::Prover prover(equations, oracle, "test");
    exact::Translator translator(equations, prover);
    for (const auto &[word, runs] : programs.values) {
      exact::Samples samples;
      llvm::copy(runs, samples.begin());
      if (is(word, Term::Op::Input) && !translator.knows(*word.term))
        translator.introduce(*word.term, samples);
      const exact::Value value = translator.valueOf(word);
      const exact::Dyadic rewritten = *rewrite(equations, {value.polynomial});
      ASSERT_EQ(equations.samplesOf(value.polynomial), samples);
      for (unsigned run = 0; run < runs.size(); ++run) {
        ASSERT_TRUE(value.range.contains(samples[run]));
        ASSERT_EQ(equations.samplesOf(rewritten.numerator)[run], samples[run] << rewritten.shift);
      }
    }
    for (unsigned run = 0; run < exact::sampleCount; ++run) {
      for (unsigned atom = 0; atom < equations.atoms.size(); ++atom)
        ASSERT_TRUE(equations.atoms[atom].range.contains(equations.sampleOf(atom, run)));
      for (const exact::Source &source : equations.sources)
        for (const exact::Polynomial &fact : source.facts)
          ASSERT_GE(equations.samplesOf(fact)[run], 0);
    }
  });
}

/// Each claim is about two words, and is false in one of the runs.
TEST(ExactWords, HaveNoProofOfWhatIsFalse) {
  exact::Oracle oracle(Deadline::never());
  Random random(2);
  unsigned falseClaims = 0;
  forPrograms(150, false, [&](const Programs &programs) {
    exact::Equations equations;
    exact::Prover prover(equations, oracle, "test");
    exact::Translator translator(equations, prover);
    for (unsigned claim = 0; claim < 4; ++claim) {
      const auto &[a, x] = programs.values[random() % programs.values.size()];
      const auto &[b, y] = programs.values[random() % programs.values.size()];
      const exact::Polynomial left = translator.valueOf(a).polynomial;
      const exact::Polynomial difference = left - translator.valueOf(b).polynomial;
      const auto somewhere = [&, &x = x, &y = y](const auto &fails) {
        const bool found = !std::ranges::equal(x, y, std::not_fn(fails));
        falseClaims += found;
        return found;
      };
      ASSERT_FALSE(somewhere(std::less<>()) && prover.isAtLeastZero(difference));
      ASSERT_FALSE(somewhere(std::not_equal_to<>()) && prover.isZero(difference));
      ASSERT_FALSE(somewhere([](Bits p, Bits q) { return (p - q) % 4 != 0; }) &&
                   prover.isMultipleOfTwoTo(difference, 2));
    }
  });
  EXPECT_GT(falseClaims, 500U);
}

TEST(ExactWords, HaveTheirBits) {
  unsigned checked = 0;
  forPrograms(200, false, [&](const Programs &programs) {
    exact::Diagrams diagrams(20'000);
    exact::Control control(diagrams);
    exact::Node inputs = exact::Diagrams::yes;
    try {
      for (const auto &[word, runs] : programs.values) {
        const exact::Node same = control.equals(word, 8, diagrams.leaf(runs[0] & 0xff));
        if (programs.assignments[0].inputs.contains(word.term) && word == word.term->whole())
          inputs =
              diagrams.both(inputs, control.equals(word, word.width(), diagrams.leaf(runs[0])));
        ASSERT_TRUE(diagrams.implies(inputs, same));
        ++checked;
      }
    } catch (const GaveUp &) {
      return;
    }
  });
  EXPECT_GT(checked, 2000U);
}

/// Holds forms against one run of a program. A variable that is no input gets its value from the
/// first bit that tells it, and must keep that value.
class FormValues {
public:
  /// Whether the form can have that value. `checked` counts those that could have had no other.
  bool admit(exact::BitForms::Form form, bool value, unsigned &checked) {
    std::vector<unsigned> open;
    for (const unsigned monomial : form)
      if (const auto x = values_.find(monomial >> 16), y = values_.find(monomial & 0xffff);
          x != values_.end() && y != values_.end())
        value ^= x->second && y->second;
      else
        open.push_back(monomial);
    if (open.size() == 1 && open[0] <= 0xffff)
      values_[open[0]] = value;
    checked += open.empty() && !form.empty() && form.back() > 0xffff;
    return !open.empty() || !value;
  }

private:
  std::map<unsigned, bool> values_{{0, true}};
};

TEST(ExactWords, HaveNormalFormsThatHold) {
  unsigned checked = 0;
  forPrograms(400, false, [&](Programs &programs) {
    for (unsigned round = 0; round < 3; ++round) {
      for (unsigned step = 0; step < 4; ++step)
        programs.comb();
      programs.multiplyAndAdd();
      programs.step();
    }
    exact::BitForms forms(Deadline::never());
    exact::WordBits bits(forms);
    std::array<FormValues, exact::sampleCount> values;
    for (const auto &[word, runs] : programs.values)
      for (const auto &[index, bit] : llvm::enumerate(bits.bitsOf(word)))
        for (unsigned run = 0; run < runs.size(); ++run)
          ASSERT_TRUE(values[run].admit(forms.formOf(bit), runs[run] >> index & 1, checked));
  });
  EXPECT_GT(checked, 10'000U);
}

/// One bit among many is spoilt, and the same sums are written out for comparison.
TEST(ExactWords, VanishJustIfTheirNormalFormsDo) {
  Random random(3);
  for (unsigned trial = 0; trial < 200; ++trial) {
    exact::BitForms forms(Deadline::never());
    std::vector<exact::BitForms::Bit> pool{exact::BitForms::one}, zeros;
    const auto pick = [&] { return pool[random() % pool.size()]; };
    for (unsigned step = 0; step < 40; ++step)
      pool.push_back(step < 4        ? forms.variable()
                     : step % 4 == 0 ? forms.product(pick(), pick())
                                     : forms.sum(pick(), pick()));
    for (unsigned count = 0; count < 150; ++count) {
      const std::array three{pick(), pick(), pick()};
      zeros.push_back(forms.sum(forms.sum(forms.sum(three[0], three[1]), three[2]),
                                forms.sum(three[0], forms.sum(three[1], three[2]))));
    }
    ASSERT_TRUE(forms.vanish(zeros));
    exact::BitForms::Bit &spoilt = zeros[random() % zeros.size()];
    spoilt = forms.sum(spoilt, pick());
    const bool vanish = forms.vanish(zeros);
    ASSERT_EQ(vanish, forms.formOf(spoilt).empty());
  }
}

/// Runs single instructions from states that are part constants, part inputs and part addresses.
class Instructions {
public:
  Instructions(const Image &image, Reference &reference, Random &random)
      : architecture_(*image.architecture), reference_(reference), random_(random), core_(image),
        decoder_(decoderOf(image)) {
    reference.load(image.sections[0].bytes);
  }

  /// Whether both ran it. `planted` spoils a bit of the domain's first register.
  bool agree(std::uint32_t address, std::string &problem, Bits planted = 0) {
    const Instruction &instruction = decoder_.at(address);
    exact::Terms terms(8 * architecture_.pointerBytes);
    const Concrete before = start(terms, address);
    try {
      core_.step();
    } catch (const GaveUp &) {
      return false;
    }
    const auto outcome = reference_.run({address, instruction.end(), 1}, before);
    if (!outcome || core_.pc() >> 31)
      return false;
    if (outcome->pc != core_.pc())
      problem = instruction.text + " goes elsewhere";
    const std::size_t registers = architecture_.registers.size();
    for (unsigned index = 0; index < before.size(); ++index) {
      const auto value = assignment_.valueOf(
          index < registers ? core_.get(index) : core_.read(inWindow(index - registers), 1));
      if (value && (index >= registers || reference_.has(index)) &&
          (*value ^ (index == 0 ? planted : 0)) != outcome->state[index])
        problem = instruction.text + " leaves " +
                  (index < registers ? architecture_.registers[index].name : "the RAM") + " wrong";
    }
    return true;
  }

private:
  Word inWindow(Bits offset) {
    const unsigned width = core_.terms().pointerBits();
    return add(window_, Word::constant(offset & lowBits(width)), {}, width).value;
  }

  Word disguised(Bits value, unsigned width) {
    if (random_() % 4 == 0)
      return Word::constant(value);
    const Word input = core_.terms().input(width);
    assignment_.inputs[input.term] = value;
    return input;
  }

  /// The window is the top of the stack.
  Concrete start(exact::Terms &terms, std::uint32_t address) {
    core_.reset(terms);
    core_.beginCall(address, {});
    exact::State state = core_.save();
    const unsigned offset = architecture_.placement.stackBytes - windowBytes;
    window_ = state.objects[0].address;
    window_ = inWindow(offset);
    assignment_ = {.bases = {{0, reference_.windowAddress() - Bits{offset}}}};
    core_.settle = [this](Word word) { return assignment_.valueOf(word); };
    core_.branchesOnData = true;

    Concrete values;
    for (const auto &[index, info] : llvm::enumerate(architecture_.registers)) {
      values.push_back(reference_.likelyValue(index, random_) & lowBits(info.width));
      state.registers[index] = disguised(values.back(), info.width);
    }
    const unsigned parts = architecture_.pointerBytes / architecture_.registerBytes;
    for (unsigned index = 0; index < values.size(); ++index) {
      const bool isPair = parts == 2 && index < 32 && index % 2 == 0;
      const Bits pointer = values[index] | (isPair ? values[index + 1] << 8 : 0);
      if ((!isPair && architecture_.registers[index].width != terms.pointerBits()) ||
          (pointer - reference_.windowAddress() >= windowBytes &&
           index != architecture_.stackPointer))
        continue;
      const Word word = inWindow(pointer - reference_.windowAddress());
      state.registers[index] = isPair ? field(word, 0, 8) : word;
      if (isPair)
        state.registers[index + 1] = word >> 8;
    }
    core_.restore(state);
    for (unsigned at = 0; at < windowBytes; ++at) {
      values.push_back(random_() & (at % 64 < 32 ? 0x01 : 0xff));
      core_.write(inWindow(at), 1, disguised(values.back(), 8));
    }
    return values;
  }

  const Architecture &architecture_;
  Reference &reference_;
  Random &random_;
  exact::ExactDomain core_;
  machine::Decoder decoder_;
  Assignment assignment_;
  Word window_;
};

/// Gives the opcodes that never ran.
std::string expectExact(const char *core, Bits planted, std::string &problem) {
  const Architecture &architecture = machine::architectureOf(target::findCore(core));
  const auto reference = referenceFor(architecture);
  Random random(1);
  const unsigned each = planted != 0 ? 1 : std::getenv("ATOMC_LONG_TESTS") ? 40 : 8;
  std::vector<std::uint32_t> cases;
  std::vector<std::string> opcodes;
  for (const auto &[opcode, some] : findEncodings(architecture, *reference, random))
    // Few encodings of cps are usable, and an add of sp often names pc. The members of an IT block
    // run as they do alone.
    for (unsigned count = 0; count < (opcode == "tCPS" || opcode == "tADDrSP" ? some.size()
                                      : opcode == "t2IT"                      ? 0
                                                                              : each);
         ++count) {
      cases.push_back(some[count % some.size()]);
      opcodes.push_back(opcode);
    }
  const Image image = imageOf(architecture, cases);
  Instructions instructions(image, *reference, random);
  std::set<std::string> untested(opcodes.begin(), opcodes.end());
  for (std::size_t slot = 0; slot < cases.size(); ++slot)
    for (unsigned trial = 0; trial == 0 || (trial < 16 && untested.contains(opcodes[slot]));
         ++trial)
      if (instructions.agree(slot * slotBytes, problem, planted))
        untested.erase(opcodes[slot]);
  return llvm::join(untested, " ");
}

TEST(ExactRules, AgreeWithTheSimulators) {
  std::string problem;
  // What is left reaches only ports, or memory at a fixed address.
  EXPECT_EQ(expectExact("avr6", 0, problem), "CBIAb LDSRdK SBIAb SBICAb SBISAb STSKRr");
  EXPECT_EQ(expectExact("cortex-m0", 0, problem), "");
  EXPECT_EQ(expectExact("cortex-m4", 0, problem), "");
  EXPECT_EQ(problem, "");
}

TEST(ExactRules, AWrongBitIsCaught) {
  std::string problem;
  expectExact("avr6", 1, problem);
  EXPECT_TRUE(problem.ends_with("leaves r0 wrong")) << problem;
}

} // namespace
} // namespace atomc::audit::testing
