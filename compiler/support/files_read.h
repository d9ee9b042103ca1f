#pragma once

#include <set>
#include <string>

namespace atomc {

/// Every path that `readFile` has read. A list that is kept here cannot miss a kind of input.
const std::set<std::string> &filesRead();

} // namespace atomc
