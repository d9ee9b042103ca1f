#pragma once

#include "lower/options.h"
#include "lower/program.h"

namespace atomc::lower {

/// The runtime's name for the circuit at this index of Program::circuits.
std::string circuitName(std::size_t index);

/// Takes every word that depends on a ReadCode out of the function: each becomes codes in memory,
/// and each operation on it gates in a circuit. What is left handles only public words and
/// pointers, so no compiler decides how a secret is held. Such a word may reach only other word
/// operations, the function's own variables and arrays, a Reveal and a OneHot argument.
void balance(Function &function, const Machine &machine, std::vector<target::Circuit> &circuits);

} // namespace atomc::lower
