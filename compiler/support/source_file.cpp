#include "support/source_file.h"

#include <algorithm>

namespace atomc {

SourceFile::SourceFile(std::string path, std::string text)
    : path_(std::move(path)), text_(std::move(text)), lineStarts_{0} {
  for (unsigned offset = 0; offset < text_.size(); ++offset)
    if (text_[offset] == '\n')
      lineStarts_.push_back(offset + 1);
}

unsigned SourceFile::lineAt(unsigned offset) const {
  return std::ranges::upper_bound(lineStarts_, offset) - lineStarts_.begin();
}

std::string_view SourceFile::lineText(unsigned line) const {
  const std::string_view rest = std::string_view(text_).substr(lineStart(line));
  return rest.substr(0, rest.find('\n'));
}

std::string_view SourceRange::text() const {
  return file ? std::string_view(file->text()).substr(begin, end - begin) : std::string_view();
}

} // namespace atomc
