#include "support/number.h"

#include <cctype>

namespace atomc {

std::optional<mpz_class> parseNatural(std::string_view text) {
  const bool hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  if (hexadecimal)
    text.remove_prefix(2);
  else if (text.starts_with('_'))
    return std::nullopt;

  std::string digits;
  for (const unsigned char character : text) {
    if (character == '_')
      continue;
    if (!(hexadecimal ? std::isxdigit(character) : std::isdigit(character)))
      return std::nullopt;
    digits += static_cast<char>(character);
  }
  if (digits.empty())
    return std::nullopt;
  return mpz_class(digits, hexadecimal ? 16 : 10);
}

std::string toHex(const mpz_class &natural) {
  return "0x" + natural.get_str(16);
}

unsigned bitLength(const mpz_class &number) {
  return number == 0 ? 0 : mpz_sizeinbase(number.get_mpz_t(), 2);
}

} // namespace atomc
