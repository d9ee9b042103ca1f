#pragma once

#include "trace/study.h"

#include <llvm/Support/JSON.h>

/// A study in words and in JSON.
namespace atomc::trace {

/// What one attack or test comes to.
struct Verdict {
  enum class Kind { Leaks, NothingFound, NotRun };

  Kind kind = Kind::NotRun;
  std::string text;
};

Verdict verdictOn(const Score &score);
Verdict verdictOn(const TTests &tests, const TTest &test);
Verdict verdictOn(const Correlation &correlation);

/// What the t-tests of an operation set apart.
std::string inevitableOf(const TTests &tests);

std::string titleOf(const Study &study);
const char *titleOf(Lead::By by);
/// Such as `ladder.sched:9`, or the instruction's address if it has no line.
std::string placeOf(const Lead &lead);
/// Its ratio of signal to noise, or its t.
std::string strengthOf(const Lead &lead);
/// A share as a percentage.
std::string percent(double share);

/// The comparison of the rounds of zero and one bits.
void printRounds(llvm::raw_ostream &out, const Study &study);
void printReport(llvm::raw_ostream &out, const Study &study);
llvm::json::Object toJson(const Study &study);

} // namespace atomc::trace
