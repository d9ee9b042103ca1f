#include "driver/package_audit.h"

#include "check/audit.h"
#include "lower/residue_functions.h"
#include "run/toolchain.h"

namespace atomc::driver {
namespace {

audit::Call residueCall(const emit::Package &package, const lower::ResidueFunction &function) {
  using Kind = audit::Argument::Kind;
  const emit::Settings &settings = package.settings;
  const emit::Interface &interface = package.interface;
  audit::Call call{.function = settings.name + '_' + function.name,
                   .claimedStackBytes =
                       settings.modulus ? interface.stackBytes : interface.twoStepStackBytes};
  if (!settings.modulus)
    call.arguments.push_back({Kind::PublicBuffer, "ctx", interface.contextBytes});
  call.arguments.push_back({Kind::PublicBuffer, "result", settings.baseBytes()});
  if (function.kind == lower::ResidueFunction::Kind::Reduce) {
    // Whole digits, and a part of one.
    const unsigned length = 2 * settings.baseBytes() + 1;
    call.arguments.push_back({Kind::SecretBuffer, "long value", length});
    call.arguments.push_back({Kind::PublicValue, "length", length});
    return call;
  }
  for (const char *operand : function.operands)
    call.arguments.push_back({Kind::SecretBuffer, operand, settings.baseBytes()});
  return call;
}

audit::Request requestFor(const emit::Package &package) {
  using Kind = audit::Argument::Kind;
  const emit::Settings &settings = package.settings;
  const emit::Interface &interface = package.interface;
  const audit::Argument result{Kind::PublicBuffer, "result", settings.baseBytes()};
  const audit::Argument base{Kind::SecretBuffer, "base", settings.baseBytes()};
  const audit::Argument exponent{Kind::SecretBuffer, "exponent", settings.exponentBytes()};
  const audit::Argument modulus{Kind::SecretBuffer, "modulus", settings.modulusBytes()};
  const audit::Argument context{Kind::PublicBuffer, "ctx", interface.contextBytes};

  audit::Request request = audit::requestForGenerated(settings.name);
  request.declassifier = interface.declassifiesSecrets ? *interface.declassify : "";
  request.secretAddresses = settings.memory == lower::Memory::Indexed;
  const auto withFurther = [&](std::vector<audit::Argument> arguments) {
    for (const lower::Parameter &parameter : settings.passedParameters())
      arguments.push_back(
          {Kind::SecretBuffer, parameter.identifier(), settings.bytesOf(parameter)});
    if (interface.randomized)
      arguments.insert(arguments.end(),
                       {{Kind::PublicBuffer, "random", 1}, {Kind::PublicBuffer, "state", 1}});
    return arguments;
  };
  audit::Scenario residueCalls;
  for (const lower::ResidueFunction *function : settings.functions) {
    request.statusFunctions.push_back(residueWorkerSymbol(settings.name, *function));
    residueCalls.push_back(residueCall(package, *function));
  }
  if (settings.modulus) {
    request.scenarios = {
        {{settings.name, withFurther({result, base, exponent}), interface.stackBytes}}};
    llvm::append_range(request.scenarios.back(), residueCalls);
    return request;
  }
  const std::uint32_t stackBytes = interface.twoStepStackBytes;
  request.scenarios = {
      {{settings.name, withFurther({result, base, exponent, modulus}), interface.stackBytes}},
      {{settings.name + "_init", {context, modulus}, stackBytes},
       {settings.name + "_exp", withFurther({context, result, base, exponent}), stackBytes},
       {settings.name + "_wipe", {context}, stackBytes, 0}}};
  audit::Scenario &steps = request.scenarios.back();
  steps.insert(steps.end() - 1, residueCalls.begin(), residueCalls.end());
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
