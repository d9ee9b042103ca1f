#pragma once

#include "emit/package.h"

#include <llvm/Support/JSON.h>

namespace atomc::driver {

/// Links and audits code for a microcontroller, and gives the members that the manifest needs for
/// `atomc audit`. A finding is an Error, or a warning under --allow-unproved.
llvm::json::Object auditPackage(const emit::Package &package);

/// The same members with no verdict, for which nothing is built.
llvm::json::Object describeAudit(const emit::Package &package);

} // namespace atomc::driver
