#pragma once

#include "algebra/interval.h"

namespace atomc::lower {

using algebra::Wide;
/// What one of a schedule's integers can be.
using Bounds = algebra::Interval<Wide>;

} // namespace atomc::lower
