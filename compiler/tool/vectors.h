#pragma once

#include "run/executable.h"

namespace atomc::tool {

/// The inputs of one run, or why a line does not give them.
struct Vector {
  run::Operands operands;
  /// The fields after the third.
  std::vector<std::string> further;
  std::optional<std::string> problem;
  ExitStatus status = ExitStatus::BadInput;
};

/// An error's message, without its place and its hint.
std::string headlineOf(const Error &error);

/// `EXPONENT X Y` on a curve, and else `BASE EXPONENT MODULUS`.
const char *lineFormat(const curves::Pairing *curve);

/// One for each line that is not empty or a comment. `further` names the fields after the third.
std::vector<Vector> readVectors(const std::string &path, const curves::Pairing *curve,
                                const std::vector<std::string> &further);

} // namespace atomc::tool
