#pragma once

#include "targets/isa/inner_routine.h"

/// The contracts of the fast products' routines, in the language of
/// runtime/include/contracts.terms. Assembly::promise gives each its symbol.
namespace atomc::target::avr {

InnerRoutine multiplyContract(unsigned bytes);
InnerRoutine squareContract(unsigned bytes);
InnerRoutine lowContract(unsigned bytes);
InnerRoutine highContract(unsigned bytes, unsigned leafBytes);
InnerRoutine differenceContract(unsigned bytes);
InnerRoutine reduceContract(unsigned bytes);

/// The lemma of the general reduction, about its marks. `q` is the core's quotient, `s` the residue
/// and `u` the signed sum. With a tail, `f` is the tail's quotient, and `cleared` the bytes that
/// it clears.
std::string reductionLemma(unsigned coreBytes, unsigned tailBytes);

} // namespace atomc::target::avr
