#pragma once

#include "lower/integers.h"

#include <span>

namespace atomc::lower {

/// A function of the C interface that --functions adds: one operation modulo the same modulus.
struct ResidueFunction {
  enum class Kind { Reduce, Operation, Release };

  /// It follows `NAME_`. That of an Operation is the runtime's too.
  const char *name;
  Kind kind;
  /// The byte strings after `result`. That of Reduce is followed by its length.
  std::vector<const char *> operands;
  /// For the header.
  const char *meaning;
};

std::span<const ResidueFunction> residueFunctions();

struct ResidueParameters {
  ObjectId context = 0;
  ObjectId result = 0;
  std::vector<ObjectId> operands;
  std::optional<ObjectId> length;
};

/// Gives the Status.
Integer lowerResidueFunction(Integers &integers, const ResidueFunction &function,
                             const ResidueParameters &parameters);

inline std::string residueWorkerSymbol(const std::string &name, const ResidueFunction &function) {
  return name + "_run_" + function.name;
}

} // namespace atomc::lower
