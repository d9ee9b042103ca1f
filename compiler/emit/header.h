#pragma once

#include "emit/package.h"

namespace atomc::emit {

/// NAME.h: the C interface, with what is proved, what leaks and what is assumed.
std::string emitHeader(const ir::Schedule &schedule, const Settings &settings,
                       const Interface &interface);

/// What an observer may learn, and what the verdicts rest on, each as one sentence.
std::vector<std::string> declaredLeaks(const ir::Schedule &schedule, const Settings &settings);
std::vector<std::string> assumptions(const Settings &settings);

} // namespace atomc::emit
