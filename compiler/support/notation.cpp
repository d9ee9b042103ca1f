#include "support/notation.h"

#include "support/diagnostic.h"
#include "support/number.h"
#include "support/wording.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>

namespace atomc {
namespace {

using llvm::StringRef;

bool isAllDecimal(StringRef text) {
  return !text.empty() && llvm::all_of(text, llvm::isDigit);
}

bool isAllHex(StringRef text) {
  return !text.empty() && llvm::all_of(text, llvm::isHexDigit);
}

StringRef withoutHexPrefix(StringRef text) {
  text.consume_front_insensitive("0x");
  return text;
}

/// The digits of `c5:3b`, which may go on in the next line after a colon.
std::optional<std::string> colonHexDigits(StringRef text) {
  std::string digits;
  for (const StringRef written : llvm::split(text, ':')) {
    const StringRef byte = written.trim();
    if (byte.size() != 2 || !isAllHex(byte))
      return std::nullopt;
    digits += byte;
  }
  return text.contains(':') ? std::optional(digits) : std::nullopt;
}

/// `1.23E+45`, `1,23E+45` or `1e5`.
bool isScientific(StringRef text) {
  const std::size_t letter = text.find_first_of("eE");
  if (letter == StringRef::npos || !llvm::isDigit(text.front()))
    return false;
  StringRef power = text.substr(letter + 1);
  const bool hasSign = power.consume_front("+") || power.consume_front("-");
  return text.take_front(letter).find_first_not_of("0123456789.,") == StringRef::npos &&
         isAllDecimal(power) &&
         (hasSign || (power.size() <= 3 && letter == 1) || !isAllDecimal(text.take_front(letter)));
}

/// The digits of `1,000,003`, with any of the usual marks between the thousands.
std::optional<std::string> digitsOfThousands(StringRef text) {
  for (const StringRef mark : {",", ".", "'", "\u2019", "\u00a0", "\u202f"}) {
    llvm::SmallVector<StringRef> groups;
    text.split(groups, mark);
    const auto isGroup = [](StringRef group) { return group.size() == 3 && isAllDecimal(group); };
    if (groups.size() > 1 && groups[0].size() <= 3 && isAllDecimal(groups[0]) &&
        groups[0].front() != '0' && llvm::all_of(llvm::drop_begin(groups), isGroup))
      return llvm::join(groups, "");
  }
  return std::nullopt;
}

/// The digits of a whole number as a spreadsheet displays it, if none can have been rounded away.
std::optional<std::string> digitsOfDisplay(StringRef text) {
  const auto [mantissa, power] = text.split(text.contains("E+") ? "E+" : "e+");
  const StringRef whole = mantissa.take_front(mantissa.find_first_of(".,"));
  const StringRef fraction = mantissa.substr(whole.size() + 1);
  if (std::size_t places = 0; !power.getAsInteger(10, places))
    return places == fraction.size() ? std::optional(whole.str() + fraction.str()) : std::nullopt;
  if (mantissa != text)
    return std::nullopt;
  if (fraction == "0" || fraction == "00")
    return whole.str();
  // With one mark, `1.000` could be a thousand or one.
  return fraction.size() == 3 ? std::nullopt : digitsOfThousands(text);
}

/// Joins a long number that is set in lines or groups of one width. Anything that looks more like
/// several numbers is left as it is.
std::string unwrapped(StringRef text) {
  llvm::SmallVector<StringRef> pieces;
  llvm::SplitString(text, pieces);
  if (pieces.size() < 2)
    return text.str();
  // As bc and dc print.
  if (llvm::all_of(llvm::drop_end(pieces), [](StringRef piece) { return piece.ends_with("\\"); })) {
    for (StringRef &piece : llvm::drop_end(pieces))
      piece = piece.drop_back();
    return llvm::join(pieces, "");
  }
  const std::string joined = llvm::join(pieces, "");
  const StringRef first = withoutHexPrefix(pieces.front());
  const bool prefixed = first.size() < pieces.front().size();
  const std::size_t width = pieces[pieces.size() > 2 ? 1 : 0].size();
  const bool regular = isAllHex(withoutHexPrefix(joined)) && first.size() <= width &&
                       pieces.back().size() <= width &&
                       llvm::all_of(llvm::ArrayRef(pieces).drop_front().drop_back(),
                                    [&](StringRef piece) { return piece.size() == width; });
  const bool inGroups = width <= 16 && pieces.size() > 3 && (prefixed || isBareHex(joined));
  const bool inLines = width >= 32 && text.count('\n') + 1 == pieces.size() &&
                       (prefixed || pieces.size() > 3 || pieces.back().size() + 2 < width);
  return regular && (inGroups || inLines) ? joined : text.str();
}

[[noreturn]] void refuseAmbiguous(StringRef text, const std::string &subject, Radix radix) {
  const bool alone = radix == Radix::Unstated;
  const std::string digits = text.str();
  const mpz_class decimal = parseNatural(digits).value_or(0);
  std::string hint = "write it after 0x if it is hexadecimal, and else convert it to that form";
  if (digits.size() <= 60)
    hint = "write 0x" + digits + " if it is hexadecimal, and " +
           (alone ? decimal.get_str() : toHex(decimal)) + " if it is decimal";
  throw Error(subject + " is ambiguous: " + quote(text) + " could be decimal, or hexadecimal " +
                  (alone ? "as its leading zero suggests" : "like the numbers around it"),
              hint);
}

[[noreturn]] void refuseNotation(StringRef text, const std::string &subject) {
  const auto refusal = [&](const std::string &problem, const std::string &hint) {
    return Error(subject + ' ' + problem + ": " + quote(text), hint);
  };
  if (isScientific(text))
    throw refusal("is in scientific notation, to which a spreadsheet rounds long numbers",
                  "write every digit; in a spreadsheet, format the column as text and enter the "
                  "numbers again");
  if (digitsOfThousands(text))
    throw refusal("has thousands separators or a decimal mark", "write only its digits");
  if (text.ends_with(":") && colonHexDigits(text.drop_back()))
    throw refusal("ends with a colon, so it seems to be cut short", "copy all of its lines");
  std::string hint = "write it in decimal, or in hexadecimal after 0x; @PATH reads it from a file";
  if (const std::size_t foreign = firstNonAscii(text); foreign != std::string_view::npos) {
    const CharacterAdvice advice = adviseOnCharacter(text.substr(foreign));
    hint = "it holds " + advice.name + "; " + advice.hint;
  } else if (parseNatural("0x" + text.str())) {
    hint = "a hexadecimal number starts with 0x";
  } else if (text.find_first_of(" \t\n") != StringRef::npos && llvm::isDigit(text.front())) {
    hint = "give one number, with no spaces among its digits";
  }
  throw refusal("is not a number", hint);
}

/// Digits alone, perhaps with `_` among them, whose value in decimal is given.
mpz_class settleDigits(StringRef text, const mpz_class &decimal, const std::string &subject,
                       Radix radix) {
  if (decimal >= 10 &&
      (radix == Radix::AmongHexadecimal || (radix == Radix::Unstated && text.front() == '0')))
    refuseAmbiguous(text, subject, radix);
  return decimal;
}

bool isLongBareHex(std::string_view text) {
  return text.size() >= leastBareHexDigits && isBareHex(text);
}

/// `65537 (0x10001)`.
std::optional<mpz_class> readBothBases(StringRef text, const std::string &subject) {
  auto [decimal, hex] = text.split('(');
  if (!isAllDecimal(decimal.rtrim()) || !hex.consume_back(")") || !hex.starts_with("0x"))
    return std::nullopt;
  std::optional<mpz_class> value = parseNatural(hex);
  if (value && value != parseNatural(decimal.rtrim()))
    throw Error(subject + " gives two different numbers: " + quote(text), "keep the right one");
  return value;
}

/// The label that a line starts with, up to its `=` or `:`.
std::optional<StringRef> labelOf(StringRef line) {
  const std::size_t end = line.find_first_of(":=");
  if (end == StringRef::npos || !llvm::isAlpha(line.front()))
    return std::nullopt;
  const StringRef label = line.take_front(end), rest = line.substr(end + 1);
  // Bytes between colons may start with a letter too.
  const bool mayBeBytes = line[end] == ':' && isAllHex(label) &&
                          (label.size() > 1 || (!rest.empty() && !llvm::isSpace(rest.front())));
  return mayBeBytes ? std::nullopt : std::optional(label);
}

} // namespace

bool isBareHex(std::string_view text) {
  const StringRef word = text;
  const bool isBinary = word.starts_with("0b") && word.size() > 2 &&
                        word.find_first_not_of("01", 2) == StringRef::npos;
  return isAllHex(word) && !isAllDecimal(word) && !isScientific(word) && !isBinary;
}

Radix radixAmong(std::initializer_list<std::string_view> texts) {
  return llvm::any_of(texts, isLongBareHex) ? Radix::AmongHexadecimal : Radix::Unstated;
}

std::optional<std::string> hexDigitsOf(std::string_view text) {
  if (std::optional<std::string> digits = colonHexDigits(text))
    return digits;
  std::string digits = withoutHexPrefix(StringRef(text).trim()).str();
  std::erase_if(digits, llvm::isSpace);
  return isAllHex(digits) ? std::optional(digits) : std::nullopt;
}

mpz_class readNotation(std::string_view text, const std::string &subject, Radix radix) {
  const std::string joined = unwrapped(StringRef(text).trim());
  const StringRef word = joined;
  if (word.empty())
    throw Error(subject + " is empty", "write it in decimal, or in hexadecimal after 0x");
  if (radix == Radix::Hexadecimal && isAllHex(word))
    return mpz_class(joined, 16);
  if (const std::optional<mpz_class> plain = parseNatural(word))
    return word.starts_with_insensitive("0x") ? *plain : settleDigits(word, *plain, subject, radix);
  if (radix == Radix::AmongHexadecimal ? isAllHex(word)
                                       : radix == Radix::Unstated && isLongBareHex(word))
    return mpz_class(joined, 16);
  if (const std::optional<std::string> digits = colonHexDigits(word))
    return mpz_class(*digits, 16);
  if (const std::optional<mpz_class> value = readBothBases(word, subject))
    return *value;
  const std::optional<std::string> digits = digitsOfDisplay(word);
  if (!digits || !isAllDecimal(*digits) || digits->size() > exactSpreadsheetDigits ||
      radix == Radix::Hexadecimal)
    refuseNotation(word, subject);
  return settleDigits(*digits, mpz_class(*digits, 10), subject, radix);
}

std::vector<Labelled> splitLabelled(std::string_view text) {
  std::vector<Labelled> entries;
  bool inPem = false;
  for (const StringRef written : llvm::split(text, '\n')) {
    const StringRef line = written.split('#').first.trim();
    inPem = line.starts_with("-----BEGIN") || inPem;
    // OpenSSL's remarks on standard error, which a copy from a terminal includes.
    const bool remark = line == "read EC key" || line == "writing RSA key";
    if (inPem || remark || line.empty()) {
      inPem = inPem && !line.starts_with("-----END");
    } else if (const std::optional<StringRef> label = labelOf(line)) {
      entries.push_back({label->rtrim().str(), line.substr(label->size() + 1).ltrim().str()});
    } else if (entries.empty()) {
      entries.push_back({"", line.str()});
    } else {
      entries.back().value += (entries.back().value.empty() ? "" : "\n") + line.str();
    }
  }
  // A heading has no value, or one such as `(2048 bit)`.
  std::erase_if(entries, [](const Labelled &entry) {
    return !entry.label.empty() &&
           (entry.value.empty() || (entry.value.starts_with('(') && entry.value.ends_with(')')));
  });
  return entries;
}

} // namespace atomc
