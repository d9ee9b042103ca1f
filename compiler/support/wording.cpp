#include "support/wording.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>

#include <algorithm>

namespace atomc {
namespace {

struct Lookalike {
  std::u32string_view characters;
  const char *name;
  const char *hint;
};

constexpr Lookalike lookalikes[] = {
    {U"\u2212\uff0d", "a typographic minus sign", "type '-'"},
    {U"\u2010\u2011\u2012\u2013\u2014\u2015", "a typographic dash", "type '-' for minus"},
    {U"\u00d7\u2a2f\u2715", "a typographic multiplication sign", "type '*'"},
    {U"\u00b7\u22c5\u2219\u2022", "a typographic multiplication dot", "type '*'"},
    {U"\u2217", "a typographic asterisk", "type '*'"},
    {U"\u00f7\u2215\u2044", "a typographic division sign", "type '/'"},
    {U"\u2264\u2a7d\u2266", "a typographic less-or-equal sign", "type '<='"},
    {U"\u2265\u2a7e\u2267", "a typographic greater-or-equal sign", "type '>='"},
    {U"\u2260", "a typographic not-equal sign", "type '!='"},
    {U"\u2190\u27f5", "a typographic left arrow", "type '=' to assign"},
    {U"\u2254", "a typographic assignment sign", "type '='"},
    {U"\u2192\u27f6", "a typographic right arrow", "type '->'"},
    {U"\u2295", "a typographic exclusive-or sign", "type '^'"},
    {U"\u2227", "a typographic and sign", "type 'and'"},
    {U"\u2228", "a typographic or sign", "type 'or'"},
    {U"\u00ac", "a typographic not sign", "type 'not'"},
    {U"\u226a", "a typographic left shift", "type '<<'"},
    {U"\u226b", "a typographic right shift", "type '>>'"},
    {U"\u2016\u2225", "a typographic double bar", "type '||'"},
    {U"\u2025\u2026", "a typographic ellipsis", "type '..' for a range"},
    {U"\u230a\u230b", "a floor bracket", "type parentheses; '/' rounds down already"},
    {U"\u00b2", "a superscript two", "type 'sqr(a)' for a square"},
    {U"\u2080\u2081\u2082\u2083\u2084\u2085\u2086\u2087\u2088\u2089\u1d62\u2c7c", "a subscript",
     "type an index in brackets, as in 'R[0]'"},
    {U"\u2018\u2019\u201c\u201d\u2032", "a typographic quote or prime",
     "remove it; a name holds only letters, digits and '_'"},
    {U"\ufb00\ufb01\ufb02\ufb03\ufb04", "a typographic ligature", "type its letters one by one"},
    {U"\u00a0\u2007\u202f", "a non-breaking space", "type an ordinary space"},
    {U"\u2002\u2003\u2004\u2005\u2006\u2008\u2009\u200a\u205f\u3000", "a typographic space",
     "type an ordinary space"},
    {U"\u0085\u2028\u2029", "a Unicode line separator", "type an ordinary line break"},
    {U"\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\u2061\u2062", "an invisible character",
     "delete it, or type the line again"},
    {U"\ufeff", "a byte-order mark", "delete it; one may stand only at the start of a file"},
};

bool isControl(llvm::UTF32 code) {
  return code < 0x20 || (code >= 0x7f && code < 0xa0);
}

} // namespace

std::string quote(std::string_view text) {
  std::size_t length = std::min<std::size_t>(text.size(), 60);
  while (length > 0 && length < text.size() && (text[length] & 0xc0) == 0x80)
    --length;
  std::string shown(text.substr(0, length));
  std::ranges::replace_if(
      shown, [](unsigned char byte) { return byte < 0x20 || byte == 0x7f; }, ' ');
  return "'" + shown + (length < text.size() ? "...'" : "'");
}

std::string countOf(std::size_t count, std::string_view singular, std::string_view plural) {
  return std::to_string(count) + ' ' + std::string(count == 1 ? singular : plural);
}

std::string suggestName(std::string_view name, const std::vector<std::string> &candidates,
                        std::string otherwise) {
  // A third of the letters may be wrong, so the shortest names match only in another case.
  unsigned tooFar = std::min<std::size_t>(name.size() / 3, 6) + 1;
  for (const std::string &candidate : candidates) {
    const unsigned distance =
        llvm::StringRef(name.substr(0, 100)).edit_distance_insensitive(candidate, true, tooFar);
    if (distance < tooFar) {
      tooFar = distance;
      otherwise = "did you mean " + quote(candidate) + "?";
      if (distance == 0)
        break;
    }
  }
  return otherwise;
}

std::size_t firstNonAscii(std::string_view text) {
  return llvm::StringRef(text).find_if([](char byte) { return !llvm::isASCII(byte); });
}

CharacterAdvice adviseOnCharacter(std::string_view text) {
  const auto *begin = reinterpret_cast<const llvm::UTF8 *>(text.data());
  const llvm::UTF8 *next = begin;
  llvm::UTF32 code = 0;
  if (llvm::convertUTF8Sequence(&next, begin + text.size(), &code, llvm::strictConversion) !=
      llvm::conversionOK)
    return {"a byte that is not UTF-8", "delete it"};

  const unsigned bytes = next - begin;
  const std::string number = " (U+" + llvm::utohexstr(code, false, code > 0xffff ? 0 : 4) + ")";
  for (const Lookalike &lookalike : lookalikes)
    if (lookalike.characters.find(code) != std::u32string_view::npos)
      return {lookalike.name + number, lookalike.hint, bytes};
  if (isControl(code))
    return {"a control character" + number, "delete it", bytes};
  const std::string name = "the character " + quote(text.substr(0, bytes));
  if (bytes == 1)
    return {name, "delete it", bytes};
  return {name + number, "only ASCII may stand outside comments", bytes};
}

} // namespace atomc
