#include "machine/architecture.h"

#include "targets/isa/avr/semantics/description.h"
#include "targets/isa/thumb/semantics/description.h"
#include "targets/isa/x86-64/semantics/description.h"

#include <map>

namespace atomc::machine {

const Architecture &architectureOf(const target::Core &core) {
  if (core.isa->family == target::Family::X86) {
    static const Architecture host = x86::describe(core);
    return host;
  }
  static const auto described = [] {
    std::map<std::string, Architecture> all;
    for (const target::Core &each : target::allCores())
      if (each.isa->family == target::Family::Avr)
        all[each.name] = avr::describe(each);
      else if (each.isa->family == target::Family::Thumb)
        all[each.name] = thumb::describe(each);
    return all;
  }();
  return described.at(core.name);
}

} // namespace atomc::machine
