#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace atomc {

/// A text that diagnostics can point into: UTF-8, with '\n' ending its lines.
class SourceFile {
public:
  SourceFile(std::string path, std::string text);

  const std::string &path() const { return path_; }
  const std::string &text() const { return text_; }

  /// The line, counted from 1, that holds a byte offset.
  unsigned lineAt(unsigned offset) const;
  unsigned lineStart(unsigned line) const { return lineStarts_[line - 1]; }
  std::string_view lineText(unsigned line) const;

private:
  std::string path_;
  std::string text_;
  std::vector<unsigned> lineStarts_;
};

/// The bytes [begin, end) of a file. A range without a file is no place at all.
struct SourceRange {
  const SourceFile *file = nullptr;
  unsigned begin = 0;
  unsigned end = 0;

  /// Counted from 1, or 0 without a file.
  unsigned line() const { return file ? file->lineAt(begin) : 0; }
  std::string_view text() const;
};

} // namespace atomc
