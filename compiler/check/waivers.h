#pragma once

#include "check/audit.h"

/// Findings that a user has reviewed and accepts.
namespace atomc::audit {

/// Throws Error for a bad file.
std::vector<Waiver> readWaivers(const std::string &path);

/// The text of such a file.
std::string formatWaivers(const std::vector<Waiver> &waivers);

bool covers(const Waiver &waiver, const Finding &finding);

/// Adds a waiver that lacks only its reason, unless there is one, or the finding can have none.
void draftWaiver(std::vector<Waiver> &waivers, const Finding &finding);

} // namespace atomc::audit
