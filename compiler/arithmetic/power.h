#pragma once

#include "arithmetic/arithmetic.h"

namespace atomc::arithmetic {

/// Montgomery's arithmetic with Forms::Fresh.
Arithmetic redundantArithmetic(const std::optional<mpz_class> &fixedModulus);

/// Declares the leaks of an arithmetic whose selections give the stored element as it is.
void declareOneForm(Arithmetic &arithmetic, const std::string &reason);

/// Gives a layer AddMultiple or XorMultiple for numbers of this length, unless it has that name.
void addMultipleKernel(Layer &layer, const std::string &name, target::CodeKernel kernel,
                       unsigned limbs, const LayerRequest &request);

/// The arithmetic with what `--protect power` adds: the functions on codes, these circuits by their
/// names, the selections of its top layer, and GCDs that see only blinded operands.
Arithmetic withPowerProtection(Arithmetic arithmetic,
                               std::map<std::string, target::Circuit> circuits);

} // namespace atomc::arithmetic
