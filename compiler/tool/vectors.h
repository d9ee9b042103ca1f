#pragma once

#include "run/executable.h"

namespace atomc::tool {

/// The inputs of one run, or why a line does not give them.
struct Vector {
  run::Operands operands;
  std::optional<std::string> problem;
};

/// An error's message, without its place and its hint.
std::string headlineOf(const Error &error);

/// One for each line of `BASE EXPONENT MODULUS` that is not empty or a comment.
std::vector<Vector> readVectors(const std::string &path);

} // namespace atomc::tool
