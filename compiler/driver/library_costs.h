#pragma once

#include "analysis/cost.h"
#include "ir/schedule.h"

#include <llvm/Support/JSON.h>

/// The costs of the library's schedules. The largest take many seconds, so the build computes them
/// all with the program that it has just linked, and saves them beside it.
namespace atomc::driver {

/// For a bit of a random exponent, or nothing if that is no constant.
using LibraryCost = std::optional<analysis::Counts>;

/// Of schedules of the library. They are computed now unless they were saved for this library.
std::vector<LibraryCost> costsOf(const std::vector<ir::Schedule> &schedules);

/// The text of share/atomc/costs.json.
std::string computeCostFile();

llvm::json::Value perBitJson(const LibraryCost &cost);

} // namespace atomc::driver
