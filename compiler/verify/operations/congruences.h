#pragma once

#include "verify/operations/facts.h"

/// What follows from the facts, of nodes that are defined. False means only that no proof was
/// found.
namespace atomc::verify::operations {

/// Of two scalars or residues: that their numbers are equal. It tries congruences modulo these.
bool provesSameNumber(Facts &facts, ir::VariableId a, ir::VariableId b,
                      const std::vector<ir::VariableId> &moduli);
/// That two points are equal, or else opposite if that is allowed.
bool provesSamePoint(Facts &facts, ir::VariableId a, ir::VariableId b, bool orOpposite);
/// That the value of a node is a unit modulo a positive scalar.
bool provesUnit(Facts &facts, ir::VariableId value, ir::VariableId modulus);
bool provesOdd(Facts &facts, ir::VariableId scalar);
/// What this proves becomes one of the bounds.
bool provesPositive(Facts &facts, ir::VariableId scalar);

/// The moduli and divisors so far, each once.
std::vector<ir::VariableId> moduliOf(const Facts &facts);

} // namespace atomc::verify::operations
