#include "lower/matrix.h"

namespace atomc::lower {
namespace {

unsigned fieldBits(Bounds entries) {
  return Bounds{0, entries.high - entries.low}.bits();
}

} // namespace

Matrix::Matrix(Integers &integers, Cells &cells, const ir::Variable &variable)
    : integers_(integers), builder_(integers.builder()), cells_(cells), variable_(variable),
      rows_(variable.dimensions.front()), columns_(variable.size() / rows_),
      bounds_(boundsOfColumn(0)) {
  for (unsigned column = 1; column < columns_; ++column)
    bounds_ = join(bounds_, boundsOfColumn(column));
  Object table{.name = "matrix_" + variable.name,
               .storage = Object::Storage::Table,
               .bits = bounds_.storageBits(),
               .count = variable.size()};
  for (const mpz_class &value : variable.entries)
    table.entries.push_back(value.get_si() & allOnes(table.bits));
  plain_ = builder_.add(std::move(table));
}

Wide Matrix::entry(unsigned row, unsigned column) const {
  return variable_.entries[row * columns_ + column].get_si();
}

Bounds Matrix::boundsOfColumn(unsigned column) const {
  Bounds bounds = Bounds::of(entry(0, column));
  for (unsigned row = 1; row < rows_; ++row)
    bounds = join(bounds, Bounds::of(entry(row, column)));
  return bounds;
}

void Matrix::pack() {
  const unsigned capacity = builder_.machine().registerBits;
  while (fields_.size() < columns_) {
    const unsigned first = fields_.size();
    std::vector<std::uint64_t> words(rows_);
    unsigned used = 0;
    for (unsigned column = first; column < columns_; ++column) {
      const Bounds entries = boundsOfColumn(column);
      const unsigned bits = fieldBits(entries);
      if (column > first && used + bits > capacity)
        break;
      for (unsigned row = 0; bits > 0 && row < rows_; ++row)
        words[row] |= static_cast<std::uint64_t>(entry(row, column) - entries.low) << used;
      fields_.push_back({0, used, entries});
      used += bits;
    }
    const ObjectId table = builder_.add({.name = "packed_" + variable_.name,
                                         .storage = Object::Storage::Table,
                                         .bits = Bounds::ofBits(used).storageBits(),
                                         .count = rows_,
                                         .entries = std::move(words)});
    for (unsigned column = first; column < columns_ && column < fields_.size(); ++column)
      fields_[column].table = table;
  }
}

Integer Matrix::readPacked(const Index &row, unsigned column) {
  pack();
  const Field &field = fields_[column];
  const unsigned bits = fieldBits(field.entries);
  if (bits == 0)
    return integers_.constant(field.entries.low);

  Word word = builder_.remember({"row", field.table, {row.value.word.value}}, [&] {
    const Word cell = cells_.read(field.table, row);
    return builder_.resize(cell, std::max(cell.bits, builder_.machine().wordBits));
  });
  // A field within one machine word needs no wide shift.
  unsigned shift = field.shift;
  if (const unsigned part = builder_.machine().wordBits; shift % part + bits <= part) {
    word = builder_.resize(builder_.binary(Op::ShiftRight, word, shift - shift % part), part);
    shift %= part;
  }
  word = builder_.binary(Op::And, builder_.binary(Op::ShiftRight, word, shift), allOnes(bits));
  const Integer distance =
      integers_.fromWord(word, {0, field.entries.high - field.entries.low}, true);
  return integers_.add(distance, integers_.constant(field.entries.low));
}

Word Matrix::readPlain(const Index &row, const Index &column) {
  if (!column.value.secret)
    return cells_.read(plain_, row, column.value, columns_);
  const Integer start = integers_.multiply(row.value, integers_.constant(columns_),
                                           row.value.bounds * Bounds::of(columns_));
  if (!row.value.secret)
    return cells_.read(plain_, column, start, 1);
  return cells_.read(plain_, indexOver(integers_.add(start, column.value)));
}

Integer Matrix::read(const Index &row, const Index &column) {
  if (!cells_.isDirect(plain_, row.value) && column.value.isConstant())
    return readPacked(row, column.choices.front());
  return integers_.fromWord(readPlain(row, column), bounds_,
                            row.value.secret || column.value.secret);
}

} // namespace atomc::lower
