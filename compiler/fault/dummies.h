#pragma once

#include "fault/survey.h"

#include <map>
#include <set>

/// Safe errors (Yen and Joye). A call is a dummy if whatever it writes can be garbled with no
/// effect. It tells a key bit if it is a dummy for one value of that bit and not for the other,
/// whatever the other inputs and the random generator give.
namespace atomc::fault {

/// A fault of the model that has no effect with one value of a key, and has one with the other.
struct Witness {
  std::uint32_t instruction = 0;
  std::string key;
  unsigned bit = 0;
  mpz_class immune;
  mpz_class exposed;
};

/// The dummies of one line.
struct Dummy {
  /// Its function is the one that is called.
  trace::Location location;
  /// By key.
  std::map<std::string, std::set<unsigned>> bits;
  std::optional<Witness> witness;
};

struct DummySearch {
  /// Why there was none, if so.
  std::string omitted;
  std::size_t calls = 0;
  /// Whether all were tried, and each dummy was followed up.
  bool whole = true;
  std::vector<Dummy> found;
  /// Those that tell only the equal bits at one end of the key, and the next. A result that only
  /// the last rounds would have read is such a dummy, in any ladder that has no check.
  std::vector<Dummy> last;
};

/// With an effort, it makes about as many runs as a sample of that size does.
DummySearch seekDummies(Bench &bench, const Survey &survey, std::optional<std::uint64_t> effort);

} // namespace atomc::fault
