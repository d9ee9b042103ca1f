#include "driver/job.h"

#include "driver/base_choice.h"
#include "driver/curve_choice.h"
#include "driver/operation_job.h"
#include "driver/parameters.h"
#include "eval/valid_exponent.h"
#include "ir/requirements.h"
#include "request/options.h"
#include "support/limits.h"
#include "support/wording.h"
#include "verify/requirements.h"

#include <llvm/ADT/StringExtras.h>

namespace atomc::driver {
namespace {

/// Long enough to refute a schedule that is plainly wrong.
constexpr double briefProofSeconds = 2;

void checkBits(std::size_t bits, unsigned limit, const std::string &what) {
  if (bits > limit)
    throw Error(what + " has " + std::to_string(bits) + " bits, and the limit is " +
                    std::to_string(limit),
                "use a smaller number");
}

/// Code that would refuse every call is of no use. Lowering refuses it for other schedules.
void requireInputAtSizes(const Job &job, const Deadline &deadline) {
  const emit::Settings &settings = job.settings;
  if (settings.exponentBits == 0 || !job.schedule.isWrapper())
    return;
  verify::FixedInputs fixed{{0, settings.exponentBits}};
  std::string sizes = job.schedule.lengthName() + " = " + std::to_string(settings.exponentBits);
  for (const lower::Parameter &parameter : settings.parameters) {
    if (!parameter.isElement && parameter.bits == 0)
      return;
    if (!parameter.isElement && parameter.value) {
      fixed.values[fixed.lengths.size()] = *parameter.value;
      sizes += ", the curve's " + quote(parameter.name);
    } else if (!parameter.isElement) {
      sizes += ", " + std::to_string(parameter.bits) + " bits of " + quote(parameter.name);
    }
    fixed.lengths.push_back(parameter.bits);
  }
  try {
    if (verify::wrapperAdmitsInput(job.schedule, fixed, deadline))
      return;
  } catch (const GaveUp &) {
    return; // The claims are true in any case, and the code tests its inputs.
  }
  throw Error(job.schedule.where,
              "no input meets what " + quote(job.schedule.name) + " requires, with " + sizes,
              "choose other lengths with --exponent-bits and --param-bits, or correct 'requires'");
}

/// The Error that compiling would meet even with every claim proved.
std::exception_ptr findExceededLimit(const Job &job, const Deadline &deadline) {
  if (job.settings.modulusBits == 0 || job.settings.exponentBits == 0 ||
      (job.settings.fixedBase && !job.settings.builtInBase))
    return nullptr;
  emit::Settings settings = job.settings;
  // Sizing a queue needs the automaton, which the proof is about to build.
  settings.queueSizer = nullptr;
  settings.verdicts = {{ir::Property::Safe, verify::Verdict::Proved},
                       {ir::Property::Uniform, verify::Verdict::Proved}};
  try {
    // Lowering asks this again, with no deadline, and the answer is remembered.
    eval::findValidExponent(job.schedule, settings.exponentBits, 0, deadline);
    requireInputAtSizes(job, deadline);
    emit::makePackage(job.schedule, settings);
    return nullptr;
  } catch (const Error &) {
    return std::current_exception();
  }
}

void checkTarget(const Request &settings) {
  const target::Target &target = *settings.target;
  if (target.portable && settings.form != emit::Form::C)
    throw Error("the target " + quote(target.name) + " is C only, and has no --emit " +
                    request::nameOf("emit", *settings.form),
                "use --emit c, or another --target");
  if (settings.memory == lower::Memory::Indexed && target.cached == target::Cached::Everything)
    report({.message = "the target " + quote(target.name) +
                       " has data caches, through which --memory indexed shows the secrets",
            .hint = "leave out --memory indexed, unless this code is only to be measured",
            .severity = Severity::Warning});
  if (settings.protect == request::Protection::Power && !target.isa().codes)
    throw Error("--protect power is for microcontrollers, and the target " + quote(target.name) +
                    " is none",
                "use --protect flow, or another --target");
  if (settings.protect == request::Protection::Power && settings.memory == lower::Memory::Indexed)
    throw Error("--protect power does not go with --memory indexed",
                "a secret address shows in a power trace, so leave out one of them");
  if (target.microcontroller && settings.lanes == 2)
    throw Error("the target " + quote(target.name) + " has one core",
                "--lanes 2 needs the target 'host' or 'portable'");
}

} // namespace

Job openJob(const Request &request) {
  if (request.scheduleName.empty())
    throw Error("no schedule given", "name a file, or a schedule of the library");
  Job job{ArithmeticChoice(request), {}, {withDefaults(request)}};
  emit::Settings &settings = job.settings;
  settings.queueSizer = std::make_shared<analysis::QueueSizer>(
      analysis::QueueRequest{request.queueSlots, request.failure, request.timeoutSeconds},
      job.models);
  checkTarget(settings);
  Sources sources = loadSources({request.scheduleName}, request);
  settings.choices = sources.chosen;
  if (sources.schedule().isOperation()) {
    job.schedule = std::move(sources.schedule());
    settleOperation(job, request);
    return job;
  }
  checkTableOptions(settings);
  const std::optional<curves::Curve> curve = curveOf(request);
  job.schedule = padIfAsked(specialise(sources.schedule(), curve, request.definitions.constants),
                            request, *job.models);
  settings.curve = pairWithCurve(job.schedule, curve, request);
  if (settings.exponentBits == 0)
    settings.exponentBits = ir::requiredLength(job.schedule).value_or(0);
  if (curve) {
    refuseOnCurve(request.modulusBits != 0, "bits", "the curve's field sets the size");
    if (settings.lanes == 2)
      throw Error("a curve runs on one lane", "leave out --lanes 2");
    settings.modulus = curve->field.modulus();
    settings.modulusBits = curve->field.bits();
  }
  settleParameters(job.schedule, settings);
  return job;
}

void admit(Job &job) {
  const double timeout = job.settings.timeoutSeconds;
  const bool allowUnproved = job.settings.allowUnproved;
  const std::exception_ptr exceeded = findExceededLimit(job, Deadline(timeout));
  const double seconds = exceeded ? std::min(timeout, briefProofSeconds) : timeout;
  const verify::Report verdicts =
      verify::verifySchedule(job.schedule, {.timeoutSeconds = seconds, .models = job.models.get()});
  // A refutation says more than a limit does: a runaway integer is often a symptom.
  if (exceeded && (verdicts.status() != ExitStatus::Failed || allowUnproved))
    std::rethrow_exception(exceeded);

  std::vector<std::string> unproved;
  for (const verify::Outcome &outcome : verdicts.outcomes) {
    job.settings.verdicts[outcome.property] = outcome.verdict;
    if (outcome.verdict == verify::Verdict::Proved)
      continue;
    unproved.push_back(quote(ir::nameOf(outcome.property)) + " is " + nameOf(outcome.verdict));
    Diagnostic explanation = outcome.explanation;
    explanation.severity = allowUnproved ? Severity::Warning : Severity::Error;
    report(explanation);
  }
  if (unproved.empty())
    return;
  const std::string summary = llvm::join(unproved, ", ");
  if (!allowUnproved)
    throw Error(
        Diagnostic{.message = "refusing to compile " + quote(job.schedule.name) + ": " + summary,
                   .hint = "--allow-unproved compiles it anyway"},
        verdicts.status());
  report({.message = "compiling " + quote(job.schedule.name) + " although " + summary,
          .severity = Severity::Warning});
}

void checkModulusBits(std::size_t bits, const std::string &what) {
  checkBits(bits, limits::modulusBits, what);
}

void checkExponentBits(std::size_t bits, const std::string &what) {
  checkBits(bits, limits::exponentBits, what);
}

} // namespace atomc::driver
