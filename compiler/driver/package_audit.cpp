#include "driver/package_audit.h"

#include "check/audit.h"
#include "run/toolchain.h"

namespace atomc::driver {
namespace {

audit::Call callOf(const lower::EntryPoint &entry, const emit::Package &package) {
  using Kind = audit::Argument::Kind;
  using Role = lower::FormalParameter::Role;
  const emit::Interface &interface = package.interface;
  const bool takesContext = entry.signature.front().role != Role::Result;
  audit::Call call{.function = entry.symbol,
                   .claimedStackBytes =
                       takesContext ? interface.twoStepStackBytes : interface.stackBytes};
  if (entry.worker.empty())
    call.resultBytes = 0;
  // Whole digits, and a part of one.
  const unsigned longBytes = 2 * package.settings.baseBytes() + 1;
  for (const auto &[role, name, bytes] : entry.signature)
    if (role == Role::NewContext || role == Role::Context)
      call.arguments.push_back({Kind::PublicBuffer, name, interface.contextBytes});
    else if (role == Role::Result || role == Role::Generator || role == Role::State)
      call.arguments.push_back({Kind::PublicBuffer, name, std::max(bytes, 1U)});
    else if (role == Role::Long)
      call.arguments.push_back({Kind::SecretBuffer, "long " + name, longBytes});
    else if (role == Role::Length)
      call.arguments.push_back({Kind::PublicValue, name, longBytes});
    else
      call.arguments.push_back({Kind::SecretBuffer, name, bytes});
  return call;
}

audit::Request requestFor(const emit::Package &package) {
  const emit::Settings &settings = package.settings;
  const emit::Interface &interface = package.interface;
  audit::Request request = audit::requestForGenerated(settings.name);
  request.declassifier = interface.declassifiesSecrets ? *interface.declassify : "";
  request.secretAddresses = settings.memory == lower::Memory::Indexed;
  request.scenarios = {{}};
  audit::Scenario wipe;
  for (const lower::EntryPoint &entry : interface.entryPoints) {
    // The calls that take a context come between those that set it up and wipe it.
    if (!entry.worker.empty() &&
        entry.signature.front().role == lower::FormalParameter::Role::NewContext)
      request.scenarios.emplace_back();
    (entry.worker.empty() ? wipe : request.scenarios.back()).push_back(callOf(entry, package));
    if (!entry.worker.empty() && !llvm::is_contained(request.statusFunctions, entry.worker))
      request.statusFunctions.push_back(entry.worker);
  }
  llvm::append_range(request.scenarios.back(), wipe);
  return request;
}

} // namespace

llvm::json::Object describeAudit(const emit::Package &package) {
  const emit::Settings &settings = package.settings;
  if (!settings.target->microcontroller)
    return {};
  return llvm::json::Object{{"audit", audit::toJson(requestFor(package))},
                            {"audit_verdict", nullptr}};
}

llvm::json::Object auditPackage(const emit::Package &package) {
  const emit::Settings &settings = package.settings;
  llvm::json::Object members = describeAudit(package);
  if (members.empty())
    return members;
  if (!run::Compiler::isInstalledFor(*settings.target)) {
    const target::Microcontroller &chip = *settings.target->microcontroller;
    Diagnostic missing{.message = "the machine code cannot be audited: that needs " +
                                  chip.compiler + ", which is not in PATH",
                       .hint = "on Debian, install " + chip.compilerPackages};
    if (!settings.allowUnproved) {
      missing.hint += "; --allow-unproved writes the code unaudited";
      throw Error(missing);
    }
    missing.severity = Severity::Warning;
    report(missing);
    return members;
  }

  const audit::Report result = audit::auditImage(run::Image(package).path(), requestFor(package));
  for (const audit::Finding &finding : result.findings)
    report(audit::diagnose(finding, settings.allowUnproved ? Severity::Warning : Severity::Error));
  if (!result.clean() && !settings.allowUnproved)
    throw Error(Diagnostic{.message = "the machine code did not pass the audit; nothing is written",
                           .hint = "another --emit or --optimize gives other code, and "
                                   "--allow-unproved writes this as it is"},
                result.status());
  members["audit_verdict"] = result.verdict();
  return members;
}

} // namespace atomc::driver
