#pragma once

#include <gmpxx.h>

#include <string>
#include <vector>

namespace atomc {

/// A sum of multiples of named things, such as `2 * i - 1`. An empty name stands for 1, and `times`
/// goes between a factor and a name.
inline std::string sumText(const std::vector<std::pair<mpq_class, std::string>> &terms,
                           const std::string &times) {
  std::string text;
  for (const auto &[factor, name] : terms) {
    if (factor == 0)
      continue;
    text += text.empty() ? (factor < 0 ? "-" : "") : (factor < 0 ? " - " : " + ");
    if (name.empty() || abs(factor.get_num()) != 1)
      text += mpz_class(abs(factor.get_num())).get_str() + (name.empty() ? "" : times);
    text += name + (factor.get_den() == 1 ? "" : '/' + factor.get_den().get_str());
  }
  return text.empty() ? "0" : text;
}

} // namespace atomc
