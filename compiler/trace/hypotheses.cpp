#include "trace/hypotheses.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

namespace atomc::trace {
namespace {

const Choices noChoices;

/// How often each slot has had each value.
using Census = std::map<Slot, std::map<std::uint32_t, std::size_t>>;

void tallyChoices(Census &census, const Choices &choices) {
  for (const auto &[slot, value] : choices)
    ++census[slot][value];
}

/// The low one to four bits, and the bits above those.
void addFields(std::vector<ChoiceGuess> &guesses, const Slot &slot,
               const Census::mapped_type &values) {
  constexpr std::size_t mostFieldValues = 16;
  for (const std::uint32_t low : {1, 3, 7, 15})
    for (const std::uint32_t mask : {low, ~low}) {
      std::set<std::uint32_t> fields;
      for (const auto &entry : values)
        fields.insert(entry.first & mask);
      if (fields.size() <= std::min(mostFieldValues, values.size() / 2 + 1))
        for (const std::uint32_t field : fields)
          guesses.push_back({ChoiceGuess::Kind::Equals, slot, field, false, mask});
    }
}

std::vector<ChoiceGuess> guessesFor(const Census &census, bool inRounds) {
  using enum ChoiceGuess::Kind;
  // Beyond these, each value is too rare to learn, and only its weight is tried.
  constexpr std::size_t mostValues = 256, mostLingeringValues = 16;
  std::vector<ChoiceGuess> guesses;
  for (const bool earlier : {false, true})
    for (const auto &[slot, values] : census) {
      if (earlier && !inRounds)
        break;
      const bool lingers = earlier || slot.kind == Slot::Kind::Variable;
      if (values.size() <= (lingers ? mostLingeringValues : mostValues))
        for (const auto &[value, times] : values)
          if (times >= 2)
            guesses.push_back({Equals, slot, value, earlier});
      if (const std::uint32_t last = values.rbegin()->first;
          slot.kind == Slot::Kind::Index && values.size() > 2 && last < mostValues)
        guesses.push_back({Class, slot, last + 1, earlier});
      if (!lingers && values.size() > 4)
        addFields(guesses, slot, values);
      if (values.size() > 2)
        guesses.push_back({ChoiceGuess::Kind::Weight, slot, 0, earlier});
      if (inRounds && !earlier && values.size() > 1)
        guesses.push_back({Repeats, slot});
      if (inRounds && !earlier && values.size() > 2)
        guesses.push_back({ChoiceGuess::Kind::Distance, slot});
    }
  return guesses;
}

unsigned classesOf(const ChoiceGuess &guess) {
  return guess.kind == ChoiceGuess::Kind::Class ? guess.value : 0;
}

/// Refuses a series that is constant, and one that is another's but for its sign and its offset.
class Sieve {
public:
  bool admits(const Series &values, std::size_t rows) {
    Series shape(rows);
    for (std::size_t row = 0; row < rows; ++row)
      shape[row] = static_cast<std::int16_t>(values[row] - values[0]);
    const auto other = std::ranges::find_if(shape, [](int step) { return step != 0; });
    if (other == shape.end())
      return false;
    if (*other < 0)
      for (std::int16_t &step : shape)
        step = static_cast<std::int16_t>(-step);
    return seen_.insert(std::move(shape)).second;
  }

private:
  std::set<Series> seen_;
};

template <class ValueOf> Series seriesOf(std::size_t rows, const ValueOf &valueOf) {
  Series series(paddedLength(rows));
  for (std::size_t row = 0; row < rows; ++row)
    series[row] = static_cast<std::int16_t>(valueOf(row));
  return series;
}

std::vector<KeyGuess> guessesFor(unsigned bits, bool withNibbles) {
  using enum KeyGuess::Kind;
  std::vector<KeyGuess> guesses;
  for (const unsigned width : {1, 8, 16, 32})
    for (unsigned first = 0; first + width / 2 < bits; first += width)
      guesses.push_back({KeyGuess::Kind::Weight, first, std::min(width, bits - first)});
  for (unsigned bit = 1; bit < bits; ++bit)
    guesses.push_back({Change, bit - 1, bit});
  if (!withNibbles)
    return guesses;
  // The bytes may be little-endian too.
  for (unsigned byte = 8; byte + 8 <= bits; byte += 8)
    guesses.push_back({Change, byte + 7, byte - 8});
  for (unsigned first = 0; first < bits; first += KeyGuess::nibbleBits)
    for (unsigned value = 0; value < 1U << KeyGuess::nibbleBits; ++value)
      guesses.push_back({Nibble, first, value});
  return guesses;
}

} // namespace

int ChoiceGuess::of(const Choices &own, const Choices &before) const {
  const std::optional<std::uint32_t> chosen = (earlier ? before : own).find(slot);
  switch (kind) {
  case Kind::Equals:
    return chosen && (*chosen & mask) == value;
  case Kind::Class:
    return static_cast<int>(chosen.value_or(0));
  case Kind::Weight:
    return std::popcount(chosen.value_or(0));
  case Kind::Repeats:
    return chosen.value_or(0) == before.find(slot).value_or(0);
  default:
    return std::popcount(chosen.value_or(0) ^ before.find(slot).value_or(0));
  }
}

int KeyGuess::of(const mpz_class &secret) const {
  const auto bit = [&](unsigned index) { return mpz_tstbit(secret.get_mpz_t(), index); };
  if (kind == Kind::Change)
    return bit(first) ^ bit(second);
  unsigned field = 0;
  for (unsigned i = 0; i < (kind == Kind::Weight ? second : nibbleBits); ++i)
    field |= static_cast<unsigned>(bit(first + i)) << i;
  return kind == Kind::Weight ? std::popcount(field) : field == second;
}

std::string KeyGuess::describe(const std::string &secret) const {
  if (kind == Kind::Change)
    return "whether two neighbouring bits of " + secret + " differ";
  if (kind == Kind::Nibble)
    return "a digit of " + secret;
  return second == 1 ? "a bit of " + secret
                     : "the weight of " + std::to_string(second) + " bits of " + secret;
}

RoundHypotheses::RoundHypotheses(const std::vector<LabelledRound> &rounds) {
  Census census;
  std::vector<unsigned> numbers;
  for (const LabelledRound &round : rounds) {
    tallyChoices(census, round.choices);
    numbers.push_back(round.number);
  }
  Sieve sieve;
  for (const ChoiceGuess &guess : guessesFor(census, true)) {
    Series values = seriesOf(rounds.size(), [&](std::size_t row) {
      return guess.of(rounds[row].choices,
                      rounds[row].number ? rounds[row - 1].choices : noChoices);
    });
    if (!sieve.admits(values, rounds.size()))
      continue;
    Series surprise = surpriseOf(values, numbers, 32);
    if (std::ranges::all_of(surprise, [](int value) { return value == 0; }))
      continue;
    const bool binary =
        guess.kind == ChoiceGuess::Kind::Equals || guess.kind == ChoiceGuess::Kind::Repeats;
    guesses.push_back(guess);
    hypotheses.push_back({std::move(values), std::move(surprise),
                          binary && !guess.earlier && guess.mask == ~0U, classesOf(guess)});
    if (classesOf(guess) != 0)
      hypotheses.back().numbers = numbers;
  }
}

TraceHypotheses::TraceHypotheses(const std::vector<LabelledTrace> &traces,
                                 const std::vector<Secret> &secrets) {
  Sieve sieve;
  const auto add = [&](const Guess &guess, const auto &valueOf) {
    Series values = seriesOf(traces.size(), valueOf);
    if (!sieve.admits(values, traces.size()))
      return;
    guesses.push_back(guess);
    const auto *choice = std::get_if<ChoiceGuess>(&guess.about);
    hypotheses.push_back({.values = std::move(values), .classes = choice ? classesOf(*choice) : 0});
  };
  const std::size_t runs = traces.front().outside.size();
  for (unsigned secret = 0; secret < secrets.size(); ++secret)
    for (const KeyGuess &guess : guessesFor(secrets[secret].bits, runs == 0))
      add({secret, guess}, [&](std::size_t row) { return guess.of(traces[row].secrets[secret]); });
  for (unsigned run = 0; run < runs; ++run) {
    Census census;
    for (const LabelledTrace &trace : traces)
      tallyChoices(census, trace.outside[run]);
    for (const ChoiceGuess &guess : guessesFor(census, false))
      add({run, guess},
          [&](std::size_t row) { return guess.of(traces[row].outside[run], noChoices); });
  }
}

} // namespace atomc::trace
