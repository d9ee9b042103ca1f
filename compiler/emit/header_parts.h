#pragma once

#include "emit/package.h"

/// What the headers of schedules and of operations have in common.
namespace atomc::emit::header {

/// Lines of a comment. The first starts with `lead`, and the others line up with its end.
std::string wrap(const std::string &lead, std::string_view anyText);

// Paragraphs of the comment at the top.
std::string list(const std::string &title, const std::vector<std::string> &items);
std::string describeClaims(const Settings &settings);
std::string describeQueues(const Interface &interface);
std::string describeBuildRules(const Interface &interface);
std::string describeStack(const Interface &interface);

/// That of NAME, followed by the suffix.
std::string prototype(const std::string &name, const std::string &suffix,
                      const Interface &interface);

/// All that follows that comment.
std::string guarded(const std::string &name, const Interface &interface, const std::string &macros,
                    const std::string &functions);

} // namespace atomc::emit::header
