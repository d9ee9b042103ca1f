#pragma once

#include "ir/schedule.h"

namespace atomc::ir {

/// What every schedule claims, and then what this one lists under `resists`.
inline std::vector<Property> claimsOf(const Schedule &schedule) {
  std::vector<Property> claims{Property::Safe, Property::Correct, Property::Uniform};
  for (const Resistance &resistance : schedule.resists)
    claims.push_back(resistance.property);
  return claims;
}

} // namespace atomc::ir
