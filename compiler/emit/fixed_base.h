#pragma once

#include "arithmetic/points/layer.h"
#include "emit/package.h"
#include "lower/built_in_base.h"

#include <llvm/Support/JSON.h>

/// A built-in base: how the target holds its tables, and what the header and the manifest say.
namespace atomc::emit {

/// For settings that have their base, their modulus and their arithmetic.
lower::FixedSetting fixedSettingOf(const Settings &settings);
/// With all that code for this schedule may use, which depends on how it holds its points.
lower::FixedSetting fixedSettingOf(const ir::Schedule &schedule, const Settings &settings);

std::vector<analysis::TableSize> tableSizesOf(const lower::FixedPlan &plan);
std::vector<analysis::TableSize> tableSizesOf(const lower::BuiltInBase &builtIn);

/// What the mixed additions of these plans count on.
arithmetic::AffinePoints affinePointsOf(const lower::BuiltInBase &builtIn);

/// Sentences for the header.
std::vector<std::string> baseFacts(const ir::Schedule &schedule, const Settings &settings,
                                   const Interface &interface);
/// The manifest's member "base".
llvm::json::Object baseRecord(const Settings &settings, const Interface &interface);

} // namespace atomc::emit
