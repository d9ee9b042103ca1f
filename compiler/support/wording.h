#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// Pieces of diagnostics.
namespace atomc {

/// A user's text in single quotes, on one line, and cut short if it is long.
std::string quote(std::string_view text);

/// "1 value", "2 values".
std::string countOf(std::size_t count, std::string_view singular, std::string_view plural);

/// "did you mean 'x'?" if a candidate is a likely spelling of the name, and `otherwise` if none is.
std::string suggestName(std::string_view name, const std::vector<std::string> &candidates,
                        std::string otherwise);

/// The offset of the first byte outside ASCII, or npos.
std::size_t firstNonAscii(std::string_view text);

struct CharacterAdvice {
  /// As in "a typographic minus sign (U+2212)".
  std::string name;
  /// What to type in its place.
  std::string hint;
  unsigned bytes = 1;
};

/// Names the first character of a non-empty text, which may have been pasted from a paper.
CharacterAdvice adviseOnCharacter(std::string_view text);

} // namespace atomc
