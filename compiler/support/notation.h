#pragma once

#include <gmpxx.h>

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// Numbers as people and other programs write them. docs/numbers.md lists the forms.
namespace atomc {

/// What is known of a number that does not show its own base.
enum class Radix {
  Unstated, ///< Digits are decimal, unless a leading zero suggests otherwise.
  Decimal,
  Hexadecimal,
  AmongHexadecimal, ///< Its neighbours are hexadecimal without 0x, so it may be too.
};

/// Hexadecimal without 0x needs this many digits, lest a word or a slip be taken for a number.
constexpr std::size_t leastBareHexDigits = 8;

/// A spreadsheet keeps this many digits of a number, and rounds the others away.
constexpr std::size_t exactSpreadsheetDigits = 15;

/// Reads a number in any of the forms, or throws an Error about `subject` that names the cause.
mpz_class readNotation(std::string_view text, const std::string &subject,
                       Radix radix = Radix::Unstated);

/// Whether it is hexadecimal without 0x or colons, and has a letter to show that.
bool isBareHex(std::string_view text);

/// AmongHexadecimal if one of these numbers, which were written together, is long bare hexadecimal.
Radix radixAmong(std::initializer_list<std::string_view> texts);

/// The digits of bytes in hexadecimal: bare, after 0x or between colons, on any number of lines.
std::optional<std::string> hexDigitsOf(std::string_view text);

/// A value and its label, as in OpenSSL's `modulus: 00:c5:3b`. The label may be empty.
struct Labelled {
  std::string label;
  std::string value;
};

/// The entries of a text, without its headings, `#` comments and PEM blocks.
std::vector<Labelled> splitLabelled(std::string_view text);

} // namespace atomc
