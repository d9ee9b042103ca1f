#include "targets/chips/target.h"

#include "support/diagnostic.h"
#include "targets/chips/avr.h"
#include "targets/chips/cortex_m.h"
#include "targets/chips/host.h"
#include "targets/chips/portable.h"

namespace atomc::target {

const std::vector<Target> &allTargets() {
  static const std::vector<Target> targets{
      hostTarget(), portableTarget(), avrTarget(), cortexM0Target(), cortexM4Target(),
  };
  return targets;
}

const Target &findTarget(std::string_view name) {
  std::string names;
  for (const Target &target : allTargets()) {
    if (target.name == name)
      return target;
    names += (names.empty() ? "" : ", ") + target.name;
  }
  throw Error("there is no target '" + std::string(name) + "'", "the targets are " + names);
}

} // namespace atomc::target
