#include "fault/dummies.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace atomc::fault {
namespace {

/// Of other keys, how many are tried and how many are kept.
constexpr unsigned keysTried = 24, keysKept = 4;
constexpr unsigned witnessTries = 32;

/// The keys as one string of bits, lowest first.
using KeyBits = std::vector<bool>;

struct BitPlace {
  const Key *key;
  unsigned index;
  std::uint32_t offset;
};

struct Told {
  const Invocation *invocation;
  /// It is a dummy with these, and not once `bit` is flipped.
  KeyBits immune;
  std::size_t bit;
};

class DummyHunt {
public:
  DummyHunt(Bench &bench, const Survey &survey) : bench_(bench), survey_(survey) {
    for (const Key &key : bench.subject.keys)
      for (unsigned index = 0; index < key.bits; ++index)
        bits_.push_back(
            {&key, index,
             bench.offsetOf(key) + (key.littleEndian ? index / 8 : key.bytes - 1 - index / 8)});
  }

  DummySearch run(std::optional<std::uint64_t> effort) {
    if (bits_.empty())
      return {"it has no key"};
    if (bench_.subject.success.value_or(bench_.right.result) != bench_.right.result)
      return {"the fault-free call returns an error"};
    chooseKeys();
    if (keys_.size() < 2)
      return {"it accepts no key with changed bits"};

    std::vector<const Invocation *> calls;
    for (const Invocation &invocation : survey_.invocations)
      if (invocation.instructions <= bench_.length / 8)
        calls.push_back(&invocation);
    if (calls.empty())
      return {"it calls no short function"};
    DummySearch search;
    const auto thin = [&](auto &list, std::uint64_t share) {
      const std::size_t most = std::max<std::uint64_t>(effort.value_or(0) / share, 2048 / share);
      if (!effort || list.size() <= most)
        return;
      search.whole = false;
      for (std::size_t at = 0; at < most; ++at)
        std::swap(list[at], list[at + chanceOf(bench_.seed + 3, at) % (list.size() - at)]);
      list.resize(most);
    };
    thin(calls, 16);
    search.calls = calls.size();

    std::vector<Told> all;
    bool onlyAtEnd = true;
    // The second key is the first's complement if that will do, so each bit has both values. The
    // third alternates, so that its ends are short.
    for (std::size_t key = 0; key < (onlyAtEnd && !all.empty() ? keys_.size() : 2); ++key) {
      std::vector<const Invocation *> dummies(calls.size());
      bench_.inParallel("dummies", calls.size(), [&](std::size_t worker, std::size_t task) {
        if (isDummy(bench_.workers[worker].victim, *calls[task], keys_[key], 0) == true)
          dummies[task] = calls[task];
      });
      std::erase(dummies, nullptr);
      thin(dummies, 128);
      std::vector<std::optional<Told>> told(dummies.size());
      bench_.inParallel("key bits", dummies.size(), [&](std::size_t worker, std::size_t task) {
        told[task] = explain(bench_.workers[worker].victim, *dummies[task], key);
      });
      std::erase_if(told, [](const auto &each) { return !each; });
      for (const std::optional<Told> &each : told) {
        onlyAtEnd &= liesAtEnd(each->immune, each->bit);
        all.push_back(*each);
      }
    }
    (onlyAtEnd ? search.last : search.found) = groupByLine(std::move(all));
    return search;
  }

private:
  /// Variant 0 is the campaign's own call.
  void start(emulator::Emulator &emulator, const KeyBits &key, unsigned variant) const {
    emulator.start([this, &key, variant](State &state) {
      state = bench_.board.start;
      if (variant != 0)
        for (const auto &[buffer, bytes] : llvm::enumerate(bench_.subject.variants[variant - 1]))
          std::ranges::copy(bytes, state.data.begin() +
                                       bench_.offsetOf({.buffer = static_cast<unsigned>(buffer)}));
      for (const auto &[place, value] : llvm::zip_equal(bits_, key)) {
        std::uint8_t &byte = state.data[place.offset];
        byte = (byte & ~(1U << place.index % 8)) | (value ? 1U : 0U) << place.index % 8;
      }
    });
  }

  /// Nothing unless the run succeeds. A return value that means nothing is left out.
  std::optional<Ending> resultOf(emulator::Emulator &emulator) const {
    Ending ending = bench_.finish(emulator);
    const Subject &subject = bench_.subject;
    if (ending.way != Ending::Way::Returned ||
        subject.success.value_or(ending.result) != ending.result)
      return std::nullopt;
    if (!subject.outputs.empty())
      ending.result = 0;
    return ending;
  }

  void chooseKeys() {
    KeyBits own;
    for (const BitPlace &place : bits_)
      own.push_back((bench_.board.start.data[place.offset] >> place.index % 8 & 1) != 0);
    keys_ = {own};
    emulator::Emulator &emulator = bench_.workers.front().victim;
    for (unsigned attempt = 0; attempt < keysTried && keys_.size() < keysKept; ++attempt) {
      KeyBits other = own;
      // The bits at the ends may be bound by a range or a parity.
      const unsigned spared = attempt % 2 == 0 ? 0 : 2;
      for (const auto &[at, place] : llvm::enumerate(bits_))
        if (place.index >= spared && place.index + spared < place.key->bits)
          other[at] = attempt < 2   ? !own[at]
                      : attempt < 4 ? at % 2 == 0
                                    : chanceOf(bench_.seed + attempt, at) % 2 == 1;
      start(emulator, other, 0);
      if (resultOf(emulator) && !llvm::is_contained(keys_, other)) {
        keys_.push_back(other);
        attempt |= 1;
      }
    }
  }

  /// Nothing if the key is refused, or its run makes no such call at that time.
  std::optional<bool> isDummy(emulator::Emulator &emulator, const Invocation &invocation,
                              const KeyBits &key, unsigned variant) const {
    start(emulator, key, variant);
    State &state = emulator.state;
    if (emulator.runTo(invocation.call.number) != emulator::Stop::Paused ||
        state.pc != invocation.entry)
      return std::nullopt;
    const machine::Architecture &architecture = bench_.board.architecture;
    const auto stackTop = [&] {
      return state.registers[architecture.stackPointer] + architecture.stackBias -
             bench_.board.dataStart;
    };
    const std::uint32_t frameEnd = stackTop();
    std::uint32_t frameBegin = frameEnd;
    std::set<std::uint32_t> written;
    while (state.pc != invocation.returnAddress) {
      const emulator::Footprint &footprint = emulator.stepper.step(state);
      if (footprint.crashed || state.count > invocation.call.number + 2 * invocation.instructions)
        return std::nullopt;
      frameBegin = std::min(frameBegin, stackTop());
      for (const auto &[offset, bytes, stores] : footprint.accesses())
        for (unsigned at = 0; stores && at < bytes && (offset < frameBegin || offset >= frameEnd);
             ++at)
          written.insert(offset + at);
    }
    emulator.settle();
    State garbled = state;
    const std::optional<Ending> right = resultOf(emulator);
    if (!right)
      return std::nullopt;
    for (const std::uint32_t offset : written)
      garbled.data[offset] ^= 1 + chanceOf(bench_.seed, offset) % 255;
    // A function that writes no memory gives its result in registers.
    if (written.empty())
      garbled.registers[architecture.resultRegister(architecture.pointerBytes)] ^= 0x55;
    emulator.start([&](State &fresh) { fresh = garbled; });
    return resultOf(emulator) == right;
  }

  /// Moves from a key with which the call is a dummy to one with which it is none, by halves.
  std::optional<Told> explain(emulator::Emulator &emulator, const Invocation &invocation,
                              std::size_t key) const {
    const auto found = std::ranges::find_if(keys_, [&](const KeyBits &other) {
      return other != keys_[key] && isDummy(emulator, invocation, other, 0) == false;
    });
    if (found == keys_.end())
      return std::nullopt;
    KeyBits immune = keys_[key];
    KeyBits exposed = *found;
    std::vector<std::size_t> different;
    for (std::size_t bit = 0; bit < bits_.size(); ++bit)
      if (immune[bit] != exposed[bit])
        different.push_back(bit);
    std::span<const std::size_t> suspects = different;
    while (suspects.size() > 1) {
      KeyBits between = immune;
      for (const std::size_t bit : suspects.first(suspects.size() / 2))
        between[bit].flip();
      const std::optional<bool> stays = isDummy(emulator, invocation, between, 0);
      if (!stays)
        return std::nullopt;
      (*stays ? immune : exposed) = between;
      suspects =
          *stays ? suspects.subspan(suspects.size() / 2) : suspects.first(suspects.size() / 2);
    }
    for (unsigned variant = 1; variant <= bench_.subject.variants.size(); ++variant)
      if (isDummy(emulator, invocation, immune, variant) != true ||
          isDummy(emulator, invocation, exposed, variant) != false)
        return std::nullopt;
    return Told{&invocation, immune, suspects[0]};
  }

  bool liesAtEnd(const KeyBits &key, std::size_t bit) const {
    const auto here = key.begin() + static_cast<std::ptrdiff_t>(bit);
    const auto first = here - bits_[bit].index;
    const auto allEqual = [](auto begin, auto end) {
      return std::adjacent_find(begin, end, std::not_equal_to()) == end;
    };
    return allEqual(first, here) || allEqual(here + 1, first + bits_[bit].key->bits);
  }

  /// A line is named with the longest of its dummies, since the others are parts of that. Those of
  /// the last rounds come last, or they would hide one that tells the other bits.
  std::vector<Dummy> groupByLine(std::vector<Told> all) const {
    std::ranges::sort(all, {}, [&](const Told &told) {
      return std::tuple(liesAtEnd(told.immune, told.bit), ~told.invocation->instructions,
                        told.invocation->call.number, told.bit);
    });
    std::map<trace::Location, Dummy> byLine;
    for (const Told &told : all) {
      const trace::Location caller = survey_.locate(told.invocation->call.place);
      const auto [entry, isNew] = byLine.try_emplace(
          {caller.line == 0 ? caller.function : "", caller.file, caller.line}, Dummy{caller});
      Dummy &dummy = entry->second;
      if (isNew)
        dummy.location.function =
            bench_.subject.locator->locate({told.invocation->entry, told.invocation->entry})
                .function;
      dummy.bits[bits_[told.bit].key->name].insert(bits_[told.bit].index);
      if (!dummy.witness)
        dummy.witness = witnessOf(told);
    }
    const auto dummies = llvm::make_second_range(byLine);
    return {dummies.begin(), dummies.end()};
  }

  /// Its other keys are the campaign's, so that one option replays it.
  std::optional<Witness> witnessOf(const Told &told) const {
    const BitPlace &place = bits_[told.bit];
    Witness witness{.key = place.key->name, .bit = place.index};
    KeyBits immune = keys_.front();
    for (const auto &[at, other] : llvm::enumerate(bits_))
      if (other.key == place.key) {
        immune[at] = told.immune[at];
        witness.immune += mpz_class(told.immune[at] ? 1 : 0) << other.index;
      }
    witness.exposed = witness.immune ^ mpz_class(1) << place.index;
    KeyBits exposed = immune;
    exposed[told.bit].flip();

    emulator::Emulator &emulator = bench_.workers.front().victim;
    const auto hasEffect = [&](const KeyBits &key) {
      start(emulator, key, 0);
      const std::optional<Ending> right = resultOf(emulator);
      start(emulator, key, 0);
      emulator.runTo(witness.instruction - 1);
      bench_.inject(emulator.stepper, emulator.state);
      emulator.settle();
      return resultOf(emulator) != right;
    };
    for (unsigned attempt = 0; attempt < witnessTries; ++attempt) {
      witness.instruction = told.invocation->call.number + 1 +
                            chanceOf(bench_.seed, attempt) % told.invocation->instructions;
      if (!hasEffect(immune) && hasEffect(exposed))
        return witness;
    }
    return std::nullopt;
  }

  Bench &bench_;
  const Survey &survey_;
  std::vector<BitPlace> bits_;
  /// The campaign's, and others that the call accepts.
  std::vector<KeyBits> keys_;
};

} // namespace

DummySearch seekDummies(Bench &bench, const Survey &survey, std::optional<std::uint64_t> effort) {
  return DummyHunt(bench, survey).run(effort);
}

} // namespace atomc::fault
