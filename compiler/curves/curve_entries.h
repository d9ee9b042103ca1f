#pragma once

#include "support/source_file.h"

#include <gmpxx.h>

#include <map>

namespace atomc::curves {

/// The `key = value` lines of a curve file. Each function throws an Error that points into it.
class CurveEntries {
public:
  explicit CurveEntries(const SourceFile &source);

  bool has(const std::string &key) const { return entries_.contains(key); }
  /// Where the value stands. It is an error if the key is missing.
  SourceRange value(const std::string &key) const;
  /// The value in lower case.
  std::string word(const std::string &key) const;
  /// A number, or a sum of signed numbers and powers such as `2^255 - 19`.
  mpz_class integer(const std::string &key) const;
  /// A polynomial over GF(2), as a number or as a sum such as `t^5 + t^2 + 1`.
  mpz_class polynomial(const std::string &key) const;
  /// It is an error if the key is there.
  void forbid(const std::string &key, const std::string &form, const std::string &hint) const;

private:
  void addLine(SourceRange line, SourceRange *&open);

  struct Entry {
    SourceRange key;
    SourceRange value;
  };

  const SourceFile &source_;
  std::map<std::string, Entry> entries_;
};

} // namespace atomc::curves
