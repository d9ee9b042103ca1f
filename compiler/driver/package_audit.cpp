#include "driver/package_audit.h"

#include "driver/host_proof.h"
#include "driver/machine_proof.h"
#include "emit/header.h"
#include "lower/operation.h"
#include "run/link_inputs.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace atomc::driver {
namespace {

audit::Call callOf(const lower::EntryPoint &entry, const emit::Package &package) {
  using Kind = audit::Argument::Kind;
  using Role = lower::FormalParameter::Role;
  const emit::Interface &interface = package.interface;
  const bool takesContext =
      package.settings.parts.empty() && entry.signature.front().role != Role::Result;
  audit::Call call{.function = entry.symbol,
                   .claimedStackBytes =
                       takesContext ? interface.twoStepStackBytes : interface.stackBytes};
  if (entry.worker.empty())
    call.resultBytes = 0;
  // Whole digits, and a part of one. An operation's digest is longer than what it uses of it.
  unsigned digitBytes = package.settings.baseBytes();
  if (!package.settings.parts.empty() && !entry.signature.empty())
    digitBytes = std::ranges::max(entry.signature, {}, &lower::FormalParameter::bytes).bytes;
  const unsigned longBytes = 2 * digitBytes + 1;
  // An operation's input of any length has none in the signature.
  const auto orLong = [&](unsigned bytes) { return bytes != 0 ? bytes : longBytes; };
  for (const auto &[role, name, bytes] : entry.signature)
    if (role == Role::NewContext || role == Role::Context)
      call.arguments.push_back({Kind::PublicBuffer, name, interface.contextBytes});
    else if (role == Role::Result || role == Role::Generator || role == Role::State)
      call.arguments.push_back({Kind::PublicBuffer, name, std::max(bytes, 1U)});
    else if (role == Role::Public)
      call.arguments.push_back({Kind::PublicBuffer, "public " + name, orLong(bytes)});
    else if (role == Role::Long)
      call.arguments.push_back({Kind::SecretBuffer, "long " + name, longBytes});
    else if (role == Role::Length)
      call.arguments.push_back({Kind::PublicValue, name, longBytes});
    else
      call.arguments.push_back({Kind::SecretBuffer, name, orLong(bytes)});
  return call;
}

audit::Request requestFor(const emit::Package &package) {
  const emit::Settings &settings = package.settings;
  const emit::Interface &interface = package.interface;
  std::vector<std::string> parts;
  parts.reserve(settings.parts.size());
  for (unsigned part = 0; part < settings.parts.size(); ++part)
    parts.push_back(lower::partPrefix(settings.name, part));
  audit::Request request = audit::requestForGenerated(settings.name, parts);
  if (!interface.declassifiesSecrets)
    request.declassifiers.clear();
  request.secretAddresses = settings.memory == lower::Memory::Indexed;
  for (const lower::Parameter &parameter : settings.parameters)
    if (parameter.isExponent && parameter.secret)
      request.keys.push_back(parameter.identifier());
  llvm::append_range(request.keys, interface.keys);
  request.scenarios = {{}};
  audit::Scenario wipe;
  for (const lower::EntryPoint &entry : interface.entryPoints) {
    // The calls that take a context come between those that set it up and wipe it.
    if (!entry.worker.empty() && !entry.signature.empty() &&
        entry.signature.front().role == lower::FormalParameter::Role::NewContext)
      request.scenarios.emplace_back();
    (entry.worker.empty() ? wipe : request.scenarios.back()).push_back(callOf(entry, package));
    if (!entry.worker.empty() && !llvm::is_contained(request.statusFunctions, entry.worker))
      request.statusFunctions.push_back(entry.worker);
  }
  llvm::append_range(request.scenarios.back(), wipe);
  return request;
}

/// Puts what is proved in the manifest's members and in the header. Wrong code is an Error.
void recordProof(const audit::Report &result, const ir::Schedule &schedule, emit::Package &package,
                 llvm::json::Object &members) {
  if (const auto &counterexample = result.correctness->counterexample) {
    Diagnostic wrong = audit::diagnose(*counterexample);
    wrong.hint =
        result.checksFlow
            ? "nothing is written; another --emit, --optimize or --protect gives other code"
            : "nothing is written; --target portable gives other code";
    throw Error(wrong, ExitStatus::Failed);
  }
  std::vector<std::string> testedOnly;
  for (const audit::exact::Gap &gap : result.correctness->gaps)
    testedOnly.push_back(gap.part);
  members["tested_only"] = testedOnly;
  stateTestedOnly(schedule, package, std::move(testedOnly));
  members["audit_correct"] = audit::nameOf(*result.correct());
}

/// Users may build the code elsewhere, so it is delivered even if it cannot be assembled here.
void auditHostKernels(const ir::Schedule &schedule, emit::Package &package,
                      llvm::json::Object &members) {
  const emit::Settings &settings = package.settings;
  audit::Report result;
  try {
    const emit::TemporaryFolder folder;
    folder.write(package.files);
    result = proveHostKernels(folder.path(), *settings.target,
                              kernelSpecificationOf(schedule, package), settings.timeoutSeconds);
  } catch (const Error &error) {
    return report(Diagnostic{
        .message = "the kernels cannot be assembled, and so are only tested",
        .hint = "'atomc audit' proves them where a C compiler for x86-64 is",
        .notes = {llvm::StringRef(error.what()).split("error: ").second.split('\n').first.str()},
        .severity = Severity::Warning});
  }
  recordProof(result, schedule, package, members);
  members["audit_kernels"] = audit::nameOf(*result.kernels());
}

} // namespace

void stateTestedOnly(const ir::Schedule &schedule, emit::Package &package,
                     std::vector<std::string> parts) {
  // What was added at its end stays.
  const std::size_t length = emit::emitHeader(schedule, package.settings, package.interface).size();
  package.settings.testedOnly = std::move(parts);
  std::ranges::find(package.files, emit::File::Role::Header, &emit::File::role)
      ->contents.replace(0, length,
                         emit::emitHeader(schedule, package.settings, package.interface));
}

llvm::json::Object describeAudit(const ir::Schedule &schedule, const emit::Package &package) {
  const emit::Settings &settings = package.settings;
  if (hasHostKernels(*settings.target))
    return llvm::json::Object{{"proof", toJson(kernelSpecificationOf(schedule, package))},
                              {"audit_correct", nullptr},
                              {"audit_kernels", nullptr},
                              {"tested_only", settings.testedOnly}};
  if (!settings.target->microcontroller)
    return {};
  llvm::json::Object members{{"audit", audit::toJson(requestFor(package))},
                             {"audit_verdict", nullptr},
                             {"proof", toJson(specificationOf(schedule, package))},
                             {"audit_correct", nullptr},
                             {"tested_only", package.settings.testedOnly}};
  if (settings.protect == request::Protection::Power)
    members["audit_power"] = nullptr;
  return members;
}

audit::Report auditLinked(const emit::Package &package, const run::Image &image) {
  const emit::Settings &settings = package.settings;
  audit::Request checks = requestFor(package);
  if (settings.protect == request::Protection::Power)
    audit::addPowerCheck(checks, settings.name);
  audit::Report result = audit::auditImage(image.path(), checks);
  for (const audit::Finding &finding :
       llvm::concat<const audit::Finding>(result.findings, result.powerFindings))
    if (finding.kind != audit::Finding::Kind::Unproved)
      report(
          audit::diagnose(finding, settings.allowUnproved ? Severity::Warning : Severity::Error));
  // An operation's header declares what its arithmetic on a key shows, and no option avoids that.
  if (result.power() == audit::Verdict::Unknown && !result.powerFindings.empty() &&
      !result.provesOnlySchedules())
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
  return result;
}

llvm::json::Object auditPackage(const ir::Schedule &schedule, emit::Package &package) {
  const emit::Settings &settings = package.settings;
  llvm::json::Object members = describeAudit(schedule, package);
  if (hasHostKernels(*settings.target))
    auditHostKernels(schedule, package, members);
  if (!settings.target->microcontroller)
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

  const run::Image image(package);
  audit::Report result = auditLinked(package, image);
  std::vector<std::filesystem::path> paths;
  paths.reserve(package.files.size());
  for (const emit::File &file : package.files)
    paths.emplace_back(file.name);
  result.correctness =
      proveImage(image.path(), *settings.target, specificationOf(schedule, package), &schedule,
                 run::lacksBackend(paths), settings.timeoutSeconds);
  recordProof(result, schedule, package, members);
  members["audit_verdict"] = result.verdict();
  if (const std::optional<audit::Verdict> power = result.power())
    members["audit_power"] = audit::nameOf(*power);
  return members;
}

} // namespace atomc::driver
