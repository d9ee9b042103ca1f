#include "check/correct/features.h"

#include "support/deadline.h"

#include <utility>

namespace atomc::audit::exact {
namespace {

constexpr unsigned mostFeaturePaths = 8;

} // namespace

bool FeaturePaths::next() {
  if (waiting_.empty())
    return false;
  if (++taken_ > mostFeaturePaths)
    throw GaveUp("it has too many paths for different CPUs");
  path_ = waiting_.back();
  waiting_.pop_back();
  return true;
}

void FeaturePaths::follow(ExactDomain &core, Word features) {
  core.settle = [this, features](Word word) -> std::optional<Bits> {
    for (unsigned index = 0; index < features.width(); ++index) {
      const Word feature = field(features, index, 1);
      if (word != feature && word != !feature)
        continue;
      const Bits mask = Bits{1} << index;
      if ((std::exchange(path_.asked, path_.asked | mask) & mask) == 0)
        waiting_.push_back({path_.asked, path_.set | mask});
      return ((path_.set & mask) != 0) == (word == feature);
    }
    return std::nullopt;
  };
}

void FeaturePaths::checkDemands(const ExactDomain &core) const {
  if ((core.demanded() & ~path_.set) != 0)
    throw GaveUp("it uses an instruction without asking whether the CPU has it");
}

} // namespace atomc::audit::exact
