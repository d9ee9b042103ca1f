#include "cli/vectors.h"

#include "driver/curve_choice.h"
#include "support/files.h"
#include "support/number.h"
#include "support/wording.h"

#include <llvm/ADT/StringExtras.h>

namespace atomc::cli {
namespace {

constexpr std::size_t largestFileBytes = std::size_t{1} << 28;

/// Messages name the first, and the last is a shortest.
std::vector<Layout> layoutsFor(const arithmetic::Pairing *curve,
                               const std::vector<Column> &further) {
  std::vector<Layout> layouts{{{"base"}, {"exponent"}, {"modulus"}}};
  if (curve)
    layouts = {{{"exponent"}, {"x"}, {"y"}}, {{"exponent"}, {"point", true}}};
  if (curve && !curve->format.baseHasY)
    layouts.insert(layouts.begin(), Layout{{"exponent"}, {"x", true}});
  for (Layout &layout : layouts)
    llvm::append_range(layout, further);
  return layouts;
}

/// In a file of hexadecimal without 0x, a number may happen to have no letter. One short word such
/// as `abc` is more likely a mistake than a sign of such a file.
Radix radixOfBatch(const SourceFile &file, const std::vector<Layout> &layouts) {
  std::size_t signs = 0;
  forEachRow(file, layouts, [&](const BatchRow &row) {
    if (!row.layout)
      return;
    const bool allNumbers = llvm::all_of(
        row.cells, [](const Cell &cell) { return hexDigitsOf(cell.text).has_value(); });
    for (const auto &[column, cell] : llvm::zip(*row.layout, row.cells))
      if (!column.isPoint && cell.radix == Radix::Unstated && isBareHex(cell.text))
        signs += cell.text.size() >= leastBareHexDigits ? 2 : allNumbers ? 1 : 0;
  });
  return signs >= 2 ? Radix::AmongHexadecimal : Radix::Unstated;
}

/// Whether it has nearly all the digits that a spreadsheet keeps, and after those only zeros.
bool looksRounded(llvm::StringRef text) {
  const std::size_t kept = text.rtrim('0').size();
  return llvm::all_of(text, llvm::isDigit) && text.size() >= exactSpreadsheetDigits + 3 &&
         kept <= exactSpreadsheetDigits && kept + 3 >= exactSpreadsheetDigits;
}

/// What the header or the rest of the batch tells. Throws Error if the cell has lost digits.
Radix radixOfCell(const BatchRow &row, std::size_t at, const std::string &what, Radix ofBatch) {
  const Cell &cell = row.cells[at];
  if (row.fromSpreadsheet && cell.radix != Radix::Hexadecimal && looksRounded(cell.text))
    throw Error(what + " seems to be rounded to the 15 digits that a spreadsheet keeps: " +
                    quote(cell.text),
                "format the column as text and enter the numbers again; if this one is exact, "
                "write it in hexadecimal after 0x");
  return cell.radix == Radix::Unstated ? ofBatch : cell.radix;
}

mpz_class readCell(const BatchRow &row, std::size_t at, Radix ofBatch) {
  const std::string &name = (*row.layout)[at].name;
  const std::string what = name.size() == 1 ? name : "the " + name;
  return readNaturalArgument(row.cells[at].text, what, radixOfCell(row, at, what, ofBatch));
}

mpz_class readBaseCells(const BatchRow &row, const arithmetic::Pairing &pairing, bool twoCells,
                        Radix ofBatch) {
  const bool hasY = pairing.format.baseHasY;
  if (!twoCells)
    return driver::readBase(row.cells[1].text, pairing, "the point",
                            hasY ? ofBatch : radixOfCell(row, 1, "x", ofBatch));
  const curves::Point point{readCell(row, 1, ofBatch), readCell(row, 2, ofBatch)};
  // The code is not given y, so it cannot refuse a wrong one.
  if (!hasY && !pairing.curve.contains(point))
    throw Error(Diagnostic{.message = driver::explainBadPoint(pairing.curve, point)},
                ExitStatus::Failed);
  return driver::packChecked(pairing, point);
}

Vector readRow(const BatchRow &row, const arithmetic::Pairing *curve, std::size_t further,
               Radix radix) {
  const auto number = [&](std::size_t at) { return readCell(row, at, radix); };
  const std::size_t usual = row.cells.size() - further;
  Vector vector;
  if (curve) {
    vector.operands.exponent = number(0);
    vector.operands.base = readBaseCells(row, *curve, usual != 2, radix);
  } else {
    vector.operands = {number(0), number(1), number(2)};
  }
  for (std::size_t at = usual; at < row.cells.size(); ++at)
    vector.further.push_back((*row.layout)[at].isPoint ? row.cells[at].text : toHex(number(at)));
  return vector;
}

/// On one line. For a cell, the hint often has the cause.

} // namespace

std::string headlineOf(const Error &error) {
  return llvm::StringRef(error.what()).split(": error: ").second.split('\n').first.str();
}

std::string withHint(const Error &error) {
  const llvm::StringRef hint = llvm::StringRef(error.what()).split("\nhelp: ").second.trim();
  return headlineOf(error) + (hint.empty() ? "" : "; ") + hint.str();
}

const char *lineFormat(const arithmetic::Pairing *curve) {
  return !curve ? "BASE EXPONENT MODULUS" : curve->format.baseHasY ? "EXPONENT X Y" : "EXPONENT X";
}

std::vector<Vector> readVectors(const std::string &path, const arithmetic::Pairing *curve,
                                const std::vector<Column> &further) {
  const auto file = readTextFile(path, largestFileBytes);
  const std::vector<Layout> layouts = layoutsFor(curve, further);
  const Radix radix = radixOfBatch(*file, layouts);
  std::vector<Vector> vectors;
  forEachRow(*file, layouts, [&](const BatchRow &row) {
    if (!row.layout) {
      const std::string expected =
          row.headerCells == 0 ? describeLayout(layouts.front())
                               : "the header's " + countOf(row.headerCells, "field", "fields");
      vectors.push_back({.problem = "expected " + expected + ", and found " +
                                    countOf(row.cells.size(), "field", "fields")});
      return;
    }
    try {
      vectors.push_back(readRow(row, curve, further.size(), radix));
    } catch (const Error &error) {
      vectors.push_back({.problem = withHint(error), .status = error.status()});
    }
  });
  return vectors;
}

} // namespace atomc::cli
