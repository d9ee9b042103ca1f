#include "tool/package_audit.h"

#include "audit/audit.h"
#include "run/toolchain.h"

namespace atomc::tool {
namespace {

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
  if (settings.modulus) {
    request.scenarios = {
        {{settings.name, withFurther({result, base, exponent}), interface.stackBytes}}};
    return request;
  }
  const std::uint32_t stackBytes = interface.twoStepStackBytes;
  request.scenarios = {
      {{settings.name, withFurther({result, base, exponent, modulus}), interface.stackBytes}},
      {{settings.name + "_init", {context, modulus}, stackBytes},
       {settings.name + "_exp", withFurther({context, result, base, exponent}), stackBytes},
       {settings.name + "_wipe", {context}, stackBytes, 0}}};
  return request;
}

} // namespace

llvm::json::Object auditPackage(const emit::Package &package) {
  const emit::Settings &settings = package.settings;
  if (!settings.target->microcontroller || settings.form == emit::Form::Llvm)
    return {};
  const audit::Request request = requestFor(package);
  llvm::json::Object members{{"audit", audit::toJson(request)}, {"audit_verdict", nullptr}};
  if (!settings.arithmetic.isComplete)
    return members;
  // C may be meant for another compiler than ours.
  if (settings.form == emit::Form::C && !run::Compiler::isInstalledFor(*settings.target))
    return members;

  const audit::Report result = audit::auditImage(run::Image(package).path(), request);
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

} // namespace atomc::tool
