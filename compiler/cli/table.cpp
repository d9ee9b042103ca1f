#include "cli/table.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace atomc::cli {
namespace {

/// The first of `wanted` that is outside quotes, or npos. A quote opens only where a cell can
/// start, and only if another closes it. A doubled one stands for itself, as in RFC 4180.
std::size_t findUnquoted(llvm::StringRef text, llvm::StringRef wanted, std::size_t from = 0) {
  for (std::size_t at = from; at < text.size(); ++at) {
    if (wanted.contains(text[at]))
      return at;
    if (text[at] == '"' && (at == 0 || llvm::StringRef(" \t,;=\"").contains(text[at - 1])))
      if (const std::size_t end = text.find('"', at + 1); end != llvm::StringRef::npos)
        at = end;
  }
  return llvm::StringRef::npos;
}

/// What a spreadsheet puts in place of a value. As a comment, it would drop its row silently.
bool startsWithCellError(llvm::StringRef text) {
  return llvm::any_of(std::initializer_list<llvm::StringRef>{"#NUM!", "#VALUE!", "#N/A", "#REF!",
                                                             "#DIV/0!", "#NAME?"},
                      [&](llvm::StringRef error) { return text.starts_with(error); });
}

std::string plainCell(llvm::StringRef written) {
  llvm::StringRef cell = written.trim();
  const auto unquote = [&](llvm::StringRef opening, llvm::StringRef closing) {
    if (cell.size() >= opening.size() + closing.size() && cell.starts_with(opening) &&
        cell.ends_with(closing))
      cell = cell.drop_front(opening.size()).drop_back(closing.size()).trim();
  };
  // `="12"` and `'12` are how a spreadsheet is told that digits are text.
  unquote("\"=\"\"", "\"\"\"");
  unquote("=\"", "\"");
  unquote("\"", "\"");
  unquote("'", "'");
  unquote("'", "");
  return cell.str();
}

} // namespace

llvm::StringRef takeRow(llvm::StringRef &text) {
  std::size_t end = findUnquoted(text, "#\n");
  while (startsWithCellError(text.substr(end)))
    end = findUnquoted(text, "#\n", end + 1);
  const llvm::StringRef row = text.take_front(end);
  text = text.substr(end).split('\n').second;
  return row;
}

char separatorOf(llvm::StringRef row) {
  // Where semicolons separate, a comma is the decimal mark.
  for (const llvm::StringRef separator : {";", ","})
    if (findUnquoted(row, separator) != llvm::StringRef::npos)
      return separator.front();
  return blankSeparator;
}

std::vector<std::string> cellsOf(llvm::StringRef row, char separator) {
  const bool blank = separator == blankSeparator;
  const llvm::StringRef separators = blank ? " \t\v\f" : llvm::StringRef(&separator, 1);
  std::vector<std::string> cells;
  while (!row.empty()) {
    const llvm::StringRef cell = row.take_front(findUnquoted(row, separators));
    row = row.substr(cell.size() + 1);
    // OpenSSL's `65537 (0x10001)` is one number.
    if (blank && cell.starts_with("(0x") && !cells.empty())
      cells.back() += ' ' + cell.str();
    else if (!blank || !cell.empty())
      cells.push_back(plainCell(cell));
  }
  while (!cells.empty() && cells.back().empty())
    cells.pop_back();
  return cells;
}

} // namespace atomc::cli
