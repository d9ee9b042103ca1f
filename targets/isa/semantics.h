#pragma once

#include "targets/isa/avr/semantics/rules.h"
#include "targets/isa/thumb/semantics/rules.h"

namespace atomc::machine {

/// The rules of the architecture's instruction set. This compiles every rule for the domain, so
/// each domain includes this header in one source file.
template <typename Domain> const Semantics<Domain> &semanticsOf(const Architecture &architecture) {
  static_assert(ValueDomain<Domain>);
  using Avr = avr::Rules<Domain>;
  using Thumb = thumb::Rules<Domain>;
  static const Semantics<Domain> forAvr{
      .rules = Avr::table(), .enter = Avr::enter, .leave = Avr::leave};
  static const Semantics<Domain> forThumb{
      .rules = Thumb::table(), .leave = Thumb::leave, .conditionHolds = Thumb::conditionHolds};
  return architecture.core->isa->family == target::Family::Avr ? forAvr : forThumb;
}

} // namespace atomc::machine
