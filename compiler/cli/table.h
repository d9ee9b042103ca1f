#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

/// The rows and cells of a text whose fields stand between spaces, or that a spreadsheet saved.
namespace atomc::cli {

/// Stands for any run of spaces and tabs.
constexpr char blankSeparator = ' ';

/// Takes the next row off the text, without its `#` comment. Quotes may hold line ends.
llvm::StringRef takeRow(llvm::StringRef &text);

/// The semicolon or else the comma, if the row has one outside quotes, and else `blankSeparator`.
char separatorOf(llvm::StringRef row);

/// Without their quotes and the spaces around them, and without empty cells at the end.
std::vector<std::string> cellsOf(llvm::StringRef row, char separator);

} // namespace atomc::cli
