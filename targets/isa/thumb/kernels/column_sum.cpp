#include "targets/isa/thumb/kernels/column_sum.h"

#include <algorithm>
#include <utility>

namespace atomc::target::cortex_m {

ColumnSum::ColumnSum(StraightLine &code, unsigned columns)
    : close([this](unsigned column) { return fold(column, 1)[0]; }), code(code),
      columns(columns + 1) {}

void ColumnSum::planProduct(unsigned column, Factor x, Factor y) {
  products.push_back({column, std::move(x), std::move(y)});
  ++columns[column].products;
}

void ColumnSum::planMultiple(unsigned column, unsigned source, std::uint32_t factor) {
  if (factor == 1)
    return columns[column].sources.push_back(source);
  multiples.push_back({column, [this, source] { return finish(source); },
                       [this, factor] { return code.constant(factor); }});
  ++columns[column].multiples;
}

int ColumnSum::slackOf(unsigned column) const {
  const auto termsOf = [&](unsigned at) { return columns[at].products + columns[at].multiples; };
  const Column &own = columns[column];
  return termsOf(column) + 1 - (column == 0 ? 0 : termsOf(column - 1)) -
         static_cast<int>(own.words.size() + own.sources.size());
}

void ColumnSum::write(Term &term, int Column::*count) {
  if (std::exchange(term.isWritten, true))
    return;
  const Value x = term.x(), y = term.y();
  Column &column = columns[term.column];
  if (closesEarly && column.words.size() < 2)
    closeComplete(term.column);
  Values addends;
  if (column.words.size() >= 2 || term.column >= postponesBelow || slackOf(term.column) < 2) {
    while (addends.size() < 2 && !column.words.empty())
      addends.push_back(column.words.pop_back_val());
    while (addends.size() < 2 && !column.sources.empty()) {
      auto *oldest = std::ranges::min_element(column.sources);
      if (*oldest >= closed.size())
        break;
      addends.push_back(closed[*oldest]);
      column.sources.erase(oldest);
    }
  }
  const auto [low, high] = code.multiplyAdd(x, y, addends);
  add(term.column, low);
  add(term.column + 1, high);
  --(column.*count);
}

void ColumnSum::writeProductsOf(unsigned column) {
  while (columns[column].products != 0)
    write(products[nextProduct++], &Column::products);
}

void ColumnSum::writeProducts(unsigned eighths) {
  while (nextProduct < products.size() * eighths / 8)
    write(products[nextProduct++], &Column::products);
}

void ColumnSum::writeMultiples() {
  for (Term &term : multiples) {
    writeProductsOf(term.column);
    write(term, &Column::multiples);
    closeComplete(term.column + 1);
  }
}

void ColumnSum::closeComplete(unsigned end) {
  while (closed.size() < end && columns[closed.size()].products == 0 &&
         columns[closed.size()].multiples == 0)
    closed.push_back(close(closed.size()));
}

ColumnSum::Value ColumnSum::finish(unsigned column) {
  while (closed.size() <= column) {
    const unsigned next = closed.size();
    writeProductsOf(next);
    for (auto term = multiples.begin(); columns[next].multiples != 0; ++term)
      if (term->column == next)
        write(*term, &Column::multiples);
    closeComplete(next + 1);
  }
  return closed[column];
}

/// A closed word may be needed again, so it comes first, where it is a factor and is not
/// overwritten.
ColumnSum::Values ColumnSum::fold(unsigned column, unsigned most) {
  Values words;
  for (const unsigned source : std::exchange(columns[column].sources, {}))
    words.push_back(closed[source]);
  words.append(std::exchange(columns[column].words, {}));
  while (words.size() > most) {
    Values addends;
    while (addends.size() < 2 && words.size() > 1)
      addends.push_back(words.pop_back_val());
    const auto [low, high] = code.multiplyAdd(words[0], code.constant(1), addends);
    words.erase(words.begin());
    words.push_back(low);
    add(column + 1, high);
  }
  if (words.empty())
    words.push_back(code.constant(0));
  return words;
}

} // namespace atomc::target::cortex_m
