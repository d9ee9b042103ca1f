#include "check/correct/driver/secret_addresses.h"

#include "check/correct/driver/either.h"
#include "support/deadline.h"

#include <llvm/ADT/STLExtras.h>

namespace atomc::audit::exact {
namespace {

/// How far below a word the base of an object is looked for.
constexpr unsigned deepestBase = 8;
constexpr std::size_t mostPlaces = 1 << 14;

bool restsOnBase(Word word, unsigned depth) {
  return is(word, Term::Op::Address) ||
         (depth != 0 && (is(word, Term::Op::Add) || is(word, Term::Op::Concat)) &&
          llvm::any_of(word.term->operands,
                       [&](const Part &part) { return restsOnBase(part.word, depth - 1); }));
}

/// The same word, if `offsetFor` gives each part that does not rest on a base its value.
Word withOffsets(Word word, llvm::function_ref<Word(Word)> offsetFor,
                 unsigned depth = deepestBase) {
  if (!word.term || is(word, Term::Op::Address))
    return word;
  if (!restsOnBase(word, depth))
    return offsetFor(word);
  Parts parts = word.term->operands;
  for (Part &part : parts)
    part.word = withOffsets(part.word, offsetFor, depth - 1);
  if (is(word, Term::Op::Concat))
    return concat(parts, word.term->owner);
  const unsigned width = word.term->detail;
  const auto [value, carry] = add(parts[0].word, parts[1].word, parts[2].word, width);
  return field(concat({{value, width}, {carry, 1}}), word.from(), word.width());
}

} // namespace

SecretAddresses::Cases SecretAddresses::casesOf(llvm::ArrayRef<Word> addresses) {
  std::vector<Word> offsets;
  for (const Word address : addresses)
    withOffsets(address, [&](Word offset) {
      if (!llvm::is_contained(offsets, offset))
        offsets.push_back(offset);
      return offset;
    });

  Diagrams &diagrams = run_.diagrams;
  Cases cases;
  std::vector<std::vector<Bits>> tuples(1);
  for (const Word offset : offsets) {
    std::map<std::pair<Diagrams::Integer, Diagrams::Integer>, std::size_t> numbers;
    cases.which = diagrams.combine(
        diagrams.newKey(), cases.which, run_.control.valueOf(offset), [&](auto before, auto value) {
          const auto [entry, isNew] = numbers.try_emplace({before, value}, tuples.size());
          if (isNew)
            tuples.emplace_back(std::vector(tuples[before])).push_back(value);
          if (numbers.size() > mostPlaces)
            run_.core.giveUp("uses an address that may have too many values");
          return static_cast<Diagrams::Integer>(entry->second);
        });
  }
  for (const Diagrams::Integer index : diagrams.valuesOf(cases.which, run_.path))
    for (const Word address : addresses) {
      const Word place = withOffsets(address, [&](Word offset) {
        return Word::constant(tuples[index].at(llvm::find(offsets, offset) - offsets.begin()));
      });
      if (mayVary(place))
        run_.core.giveUp("uses what may lie outside the buffers");
      cases.values[index].push_back(place);
    }
  return cases;
}

std::vector<std::vector<Word>> SecretAddresses::valuesOf(llvm::ArrayRef<Word> addresses) {
  std::vector<std::vector<Word>> values;
  for (auto &entry : casesOf(addresses).values)
    values.push_back(std::move(entry.second));
  return values;
}

Word SecretAddresses::read(Word address, unsigned bytes, llvm::function_ref<Word(Word)> readAt) {
  const Cases cases = casesOf(address);
  std::optional<Word> value;
  for (const auto &[index, place] : cases.values) {
    const Word there = readAt(place[0]);
    const Node isIt = run_.diagrams.equal(cases.which, run_.diagrams.leaf(index));
    value = value ? Either(run_, isIt).of(there, *value, 8 * bytes) : there;
  }
  return value.value_or(Word{});
}

void SecretAddresses::write(Word address, unsigned bytes, Word value, ByteOrder order) {
  const Cases cases = casesOf(address);
  for (const auto &[index, place] : cases.values) {
    const Node isIt = run_.diagrams.equal(cases.which, run_.diagrams.leaf(index));
    const Word before = run_.core.read(place[0], bytes, order);
    run_.core.write(place[0], bytes, Either(run_, isIt).of(value, before, 8 * bytes), order);
  }
}

} // namespace atomc::audit::exact
