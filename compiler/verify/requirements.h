#pragma once

#include "eval/scalar_range.h"
#include "ir/schedule.h"
#include "support/deadline.h"

#include <optional>
#include <string>
#include <vector>

/// Every claim is true of a schedule that admits no input, so a proof counts only once one is
/// found.
namespace atomc::verify {

/// Throws Error if no input meets what the schedule, or one that it calls, requires. Gives nothing
/// if one was found, and else the reason why that is not decided.
std::optional<std::string> checkRequirements(const ir::Schedule &schedule,
                                             const Deadline &deadline);

/// If the requirements read many bits, the schedule without most of those. It has fewer paths and
/// admits more inputs, so what is proved of it holds of the schedule.
std::optional<ir::Schedule> withFewerRequirements(const ir::Schedule &schedule);

/// What compiling fixes of a wrapper's inputs, by parameter.
struct FixedInputs {
  std::vector<unsigned> lengths;
  /// The scalars that are built in.
  eval::BuiltInValues values;
};

/// Whether any input of a wrapper meets its own requirements and those that it takes on. These
/// throw GaveUp if they cannot tell, and the second throws Error as eval::sizeWrapper does.
bool wrapperAdmitsInput(const ir::Schedule &wrapper, const Deadline &deadline);
bool wrapperAdmitsInput(const ir::Schedule &wrapper, const FixedInputs &fixed,
                        const Deadline &deadline);

} // namespace atomc::verify
