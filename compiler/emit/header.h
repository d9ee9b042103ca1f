#pragma once

#include "emit/package.h"

namespace atomc::emit {

/// NAME.h: the C interface, with what is proved, what leaks and what is assumed.
std::string emitHeader(const ir::Schedule &schedule, const Settings &settings,
                       const Interface &interface);

/// What an observer may learn, and what the verdicts rest on, each as one sentence.
std::vector<std::string> declaredLeaks(const ir::Schedule &schedule, const Settings &settings);
std::vector<std::string> assumptions(const Settings &settings);

/// Preprocessor lines that stop a build which breaks one of the rules.
std::string enforceBuildRules(const Interface &interface);

/// The stack that the figures and the wipe allow the caller's random generator.
inline unsigned generatorStackBytes(const target::Target &target) {
  return target.microcontroller ? 64 : 512;
}

} // namespace atomc::emit
