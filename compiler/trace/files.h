#pragma once

#include "emit/package.h"
#include "trace/study.h"

namespace atomc::trace {

/// The arrays, the inputs, the plot and the page. They still lack their manifest.
std::vector<emit::File> makeFiles(const Study &study);

} // namespace atomc::trace
