#pragma once

#include "tests/bench/problem.h"

namespace atomc::bench {

struct Options {
  /// Empty for each part's own.
  std::vector<unsigned> bits;
  std::vector<std::string> chips;
  /// How long each size is timed.
  double seconds = 0;

  std::vector<unsigned> bitsOr(const std::vector<unsigned> &usual) const {
    return bits.empty() ? usual : bits;
  }
};

/// The values of --protect, which the tables of the chips show side by side.
constexpr const char *protections[] = {"flow", "power"};

/// Each prints one table.
void benchHost(const Options &options);
void benchLanes(const Options &options);
void benchChips(const Options &options);
void benchPaper(const Options &options);
void benchAmns(const Options &options);
void benchBlinding(const Options &options);
void benchFields(const Options &options);
void benchRecoded(const Options &options);
void benchCurves(const Options &options);
void benchCurveChips(const Options &options);

/// The constant-time exponentiations of other libraries: OpenSSL's, GMP's, then any others.
std::vector<Contender> peers(const Problem &problem);

} // namespace atomc::bench
