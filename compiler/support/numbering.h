#pragma once

#include <map>
#include <vector>

namespace atomc {

/// Gives each distinct item a number, in the order in which they come.
template <class Item> class Numbering {
public:
  unsigned add(const Item &item) {
    const auto [entry, isNew] = numbers_.try_emplace(item, items_.size());
    if (isNew)
      items_.push_back(item);
    return entry->second;
  }
  const std::vector<Item> &items() const { return items_; }

private:
  std::map<Item, unsigned> numbers_;
  std::vector<Item> items_;
};

} // namespace atomc
