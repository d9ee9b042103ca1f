#pragma once

#include "check/audit.h"
#include "emit/package.h"
#include "run/toolchain.h"

#include <llvm/Support/JSON.h>

namespace atomc::driver {

/// Links, audits and proves code for a microcontroller, and gives the members that the manifest
/// needs for `atomc audit`. The header then names what is only tested. Wrong code is an Error.
llvm::json::Object auditPackage(const ir::Schedule &schedule, emit::Package &package);

/// The same members with no verdict, for which nothing is built.
llvm::json::Object describeAudit(const ir::Schedule &schedule, const emit::Package &package);

/// The audit of flow and power alone. A finding is an Error, or a warning under --allow-unproved.
audit::Report auditLinked(const emit::Package &package, const run::Image &image);

/// Writes the header again, with these parts as those that are not proved.
void stateTestedOnly(const ir::Schedule &schedule, emit::Package &package,
                     std::vector<std::string> parts);

} // namespace atomc::driver
