#pragma once

#include "cli/batch_rows.h"
#include "run/executable.h"

namespace atomc::cli {

/// The inputs of one run, or why a line does not give them.
struct Vector {
  run::Operands operands;
  /// The values of the further columns, as options would give them.
  std::vector<std::string> further;
  std::optional<std::string> problem;
  ExitStatus status = ExitStatus::BadInput;
};

/// An error's message, without its place and its hint.
std::string headlineOf(const Error &error);

/// The same with its hint, on one line.
std::string withHint(const Error &error);

/// `EXPONENT X Y` on a curve, and else `BASE EXPONENT MODULUS`.
const char *lineFormat(const arithmetic::Pairing *curve);

/// One for each row of a batch that holds values. `further` are the columns after the usual ones.
/// Throws Error if a header does not say where each column is.
std::vector<Vector> readVectors(const std::string &path, const arithmetic::Pairing *curve,
                                const std::vector<Column> &further);

} // namespace atomc::cli
