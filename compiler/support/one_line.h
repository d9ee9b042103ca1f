#pragma once

#include "support/source_file.h"

#include <llvm/ADT/StringExtras.h>

namespace atomc {

/// A clause's text, with one space for each run of spaces and line ends.
inline std::string oneLine(const SourceRange &where) {
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(where.text(), words);
  return llvm::join(words, " ");
}

} // namespace atomc
