#include "check/flow/secrets.h"

namespace atomc::audit {
namespace {

template <typename T> std::size_t intern(std::vector<T> &list, const T &item) {
  const std::size_t index = std::ranges::find(list, item) - list.begin();
  if (index == list.size())
    list.push_back(item);
  return index;
}

Labels secretLabel(std::size_t index) {
  return 1U << std::min<std::size_t>(index, label::secretCount - 1);
}

Labels arrayLabel(std::size_t index) {
  return index < label::arrayCount ? 1U << (label::secretCount + index) : 0;
}

} // namespace

Labels Secrets::labelFor(const std::string &name) {
  return secretLabel(intern(names_, name));
}

std::optional<Labels> Secrets::labelFor(const Array &array) {
  const Labels label = arrayLabel(intern(arrays_, array));
  return label != 0 ? std::optional(label) : std::nullopt;
}

Labels Secrets::behindArrays(Labels labels) const {
  Labels found = labels & label::secrets;
  for (std::size_t index = 0; index < arrays_.size(); ++index)
    if (labels & arrayLabel(index))
      found |= arrays_[index].secrets;
  return found;
}

std::vector<std::string> Secrets::names(Labels labels) const {
  std::vector<std::string> found;
  for (std::size_t index = 0; index < names_.size(); ++index)
    if (behind(labels) & secretLabel(index))
      found.push_back(names_[index]);
  return found;
}

std::vector<Secrets::Array> Secrets::arrays(Labels labels) const {
  std::vector<Array> found;
  for (std::size_t index = 0; index < arrays_.size(); ++index)
    if (labels & arrayLabel(index))
      found.push_back(arrays_[index]);
  return found;
}

Value Secrets::join(Value a, Value b) const {
  Value joined = derived(a.bits, a.unknown | b.unknown | (a.bits ^ b.bits), a, b);
  // It points into an array only if it does so on both paths.
  if (!(a.labels & label::arrays) || !(b.labels & label::arrays))
    joined.labels = behind(joined.labels);
  // Likewise it is an offset from RAM only if it is so on each path where it is secret.
  const auto allowsRam = [](Value v) {
    return (v.labels & label::inRam) || !(v.labels & label::secrets);
  };
  if (allowsRam(a) && allowsRam(b))
    joined.labels |= (a.labels | b.labels) & label::inRam;
  return joined;
}

} // namespace atomc::audit
