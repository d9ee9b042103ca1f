#pragma once

#include "check/audit.h"
#include "targets/chips/target.h"

#include <filesystem>

/// The audit of code that was compiled earlier, in its folder or in a program that links it.
namespace atomc::driver {

/// What a manifest says about the audit of its code.
struct Delivery {
  const target::Target *target = nullptr;
  std::vector<std::string> files;
  audit::Request request;
  /// Release 0.2.0 recorded none.
  std::optional<audit::exact::Specification> specification;
};

/// One for each manifest of a folder. Throws Error if there is none.
std::vector<Delivery> readDeliveries(const std::string &folder);

/// Builds the files as they are now, whatever the manifest's hashes say.
audit::Report auditDelivery(const std::filesystem::path &folder, Delivery delivery,
                            double timeoutSeconds);

} // namespace atomc::driver
