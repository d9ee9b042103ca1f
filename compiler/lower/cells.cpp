#include "lower/cells.h"

#include <numeric>

namespace atomc::lower {
namespace {

/// The most rows of a table that become gates, and not a loop.
constexpr unsigned foldedRows = 32;

} // namespace

bool Index::isSparse(unsigned few) const {
  return choices.size() <= few || 2 * choices.size() <= choices.back() - choices.front();
}

Index indexOver(const Integer &value) {
  Index index{value, std::vector<unsigned>(value.bounds.high - value.bounds.low + 1)};
  std::iota(index.choices.begin(), index.choices.end(), static_cast<unsigned>(value.bounds.low));
  return index;
}

bool Cells::isDirect(ObjectId array, const Integer &index) const {
  const bool cached =
      options_.scansTables && builder_.object(array).storage == Object::Storage::Table;
  return cached ? !index.secret : isDirect(index);
}

Address Cells::addressOf(ObjectId array, const Integer &index) {
  if (index.isConstant())
    return {array, static_cast<unsigned>(index.bounds.low)};
  return {array, 0, index.word};
}

Address Cells::destinationOf(ObjectId array, const Integer &index) {
  Address address = addressOf(array, index);
  address.located = index.secret && options_.locateStores;
  return address;
}

void Cells::scan(const Index &index, Visit visit, unsigned unrolled) {
  const auto visitAt = [&](const Integer &position) {
    visit(position, integers_.equal(index.value, position));
  };
  if (!index.isSparse(std::max(unrolled, options_.optimize == target::Optimize::Size ? 2U : 4U)))
    return integers_.forEach(index.span(), visitAt);
  for (const unsigned choice : index.choices)
    visitAt(integers_.constant(choice));
}

Word Cells::read(ObjectId array, const Index &index, const Integer &first, unsigned stride) {
  const auto load = [&](const Integer &position) {
    const Bounds scaled = position.bounds * Bounds::of(stride);
    const Integer offset = integers_.multiply(position, integers_.constant(stride), scaled);
    return builder_.load(addressOf(array, integers_.add(offset, first)));
  };
  if (isDirect(array, index.value))
    return load(index.value);

  const unsigned cellBits = builder_.object(array).bits;
  const unsigned bits = std::max(cellBits, builder_.machine().wordBits);
  const Address found{builder_.addScalar("found", bits)};
  builder_.store(found, constantWord(bits, 0));
  const auto collect = [&](const Integer &position, const Integer &isChosen) {
    const Word cell = builder_.resize(load(position), bits);
    const Word masked = integers_.selectWord(isChosen, cell, constantWord(bits, 0));
    builder_.store(found, builder_.binary(Op::Or, builder_.load(found), masked));
  };
  // Constant entries leave a circuit few gates.
  const bool folds = builder_.machine().usesCodes() && first.isConstant() &&
                     builder_.object(array).storage == Object::Storage::Table;
  scan(index, collect, folds ? foldedRows : 0);
  return builder_.resize(builder_.load(found), cellBits);
}

Word Cells::read(ObjectId array, const Index &index) {
  return read(array, index, integers_.constant(0), 1);
}

void Cells::write(ObjectId array, const Index &index, Word word) {
  if (isDirect(index.value))
    return builder_.store(destinationOf(array, index.value), word);
  scan(index, [&](const Integer &position, const Integer &isChosen) {
    const Address cell = addressOf(array, position);
    builder_.store(cell, integers_.selectWord(isChosen, word, builder_.load(cell)));
  });
}

} // namespace atomc::lower
