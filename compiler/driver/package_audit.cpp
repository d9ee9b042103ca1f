#include "driver/package_audit.h"

#include "check/audit.h"
#include "run/toolchain.h"

#include <llvm/ADT/STLExtras.h>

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
  llvm::json::Object members{{"audit", audit::toJson(requestFor(package))},
                             {"audit_verdict", nullptr}};
  if (settings.protect == request::Protection::Power)
    members["audit_power"] = nullptr;
  return members;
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

  audit::Request checks = requestFor(package);
  if (settings.protect == request::Protection::Power)
    audit::addPowerCheck(checks, settings.name);
  const audit::Report result = audit::auditImage(run::Image(package).path(), checks);
  for (const audit::Finding &finding :
       llvm::concat<const audit::Finding>(result.findings, result.powerFindings))
    if (finding.kind != audit::Finding::Kind::Unproved)
      report(
          audit::diagnose(finding, settings.allowUnproved ? Severity::Warning : Severity::Error));
  if (result.power() == audit::PowerVerdict::Unknown && !result.powerFindings.empty())
    report(Diagnostic{.message = "the audit cannot prove that secret control has one weight",
                      .hint =
                          "'atomc audit' lists each such write, and 'atomc trace' attacks the code",
                      .notes = {audit::diagnose(result.powerFindings.front()).message},
                      .severity = Severity::Warning});
  if (result.status() != ExitStatus::Done && !settings.allowUnproved)
    throw Error(Diagnostic{.message = "the machine code did not pass the audit; nothing is written",
                           .hint = "another --emit, --optimize or --protect gives other code, and "
                                   "--allow-unproved writes this as it is"},
                result.status());
  members["audit_verdict"] = result.verdict();
  if (const std::optional<audit::PowerVerdict> power = result.power())
    members["audit_power"] = audit::nameOf(*power);
  return members;
}

} // namespace atomc::driver
