#include "target/target.h"

#include "support/diagnostic.h"
#include "targets/avr/description.h"
#include "targets/cortex-m/description.h"
#include "targets/host/description.h"
#include "targets/portable/description.h"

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
