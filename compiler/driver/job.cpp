#include "driver/job.h"

#include "eval/valid_exponent.h"
#include "support/files.h"
#include "support/limits.h"
#include "support/wording.h"
#include "verify/requirements.h"

#include <llvm/ADT/StringExtras.h>

namespace atomc::tool {
namespace {

namespace cl = llvm::cl;

/// Long enough to refute a schedule that is plainly wrong.
constexpr double briefProofSeconds = 2;

/// The one of `choices` that the option names, or the first if it was not given.
template <class Choice>
Choice choose(const cl::opt<std::string> &option, std::initializer_list<Choice> choices) {
  std::vector<std::string> names;
  for (const Choice choice : choices) {
    if (option.getNumOccurrences() == 0 || option == emit::nameOf(choice))
      return choice;
    names.emplace_back(emit::nameOf(choice));
  }
  throw Error("--" + option.ArgStr.str() + " cannot be " + quote(option),
              "the choices are " + llvm::join(names, ", "));
}

/// 0 if the option was not given.
std::uint64_t readCount(const cl::opt<std::string> &option, std::uint64_t limit) {
  return option.getNumOccurrences() == 0
             ? 0
             : readCountArgument(option, "--" + option.ArgStr.str(), limit);
}

void checkBits(std::size_t bits, unsigned limit, const std::string &what) {
  if (bits > limit)
    throw Error(what + " has " + std::to_string(bits) + " bits, and the limit is " +
                    std::to_string(limit),
                "use a smaller number");
}

/// Code that would refuse every call is of no use. Lowering refuses it for other schedules.
void requireInputAtSizes(const Job &job, const Deadline &deadline) {
  const emit::Settings &settings = job.settings;
  if (settings.exponentBits == 0 || !job.schedule.wrapper)
    return;
  verify::FixedInputs fixed{{0, settings.exponentBits}};
  std::string sizes = job.schedule.lengthName + " = " + std::to_string(settings.exponentBits);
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
  if (job.settings.modulusBits == 0 || job.settings.exponentBits == 0)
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

} // namespace

CodeOptions::CodeOptions(cl::SubCommand &subcommand)
    : input_(subcommand), file_(cl::Positional, cl::desc("FILE"), cl::sub(subcommand)),
      target_("target", cl::desc("host (the default), portable, or a microcontroller"),
              cl::value_desc("T"), cl::init("host"), cl::sub(subcommand)),
      bits_("bits", cl::desc("The size of the modulus and of the base"), cl::value_desc("N"),
            cl::sub(subcommand)),
      exponentBits_("exponent-bits", cl::desc("The length k of the exponent"), cl::value_desc("K"),
                    cl::sub(subcommand)),
      maxStack_("max-stack", cl::desc("Refuse code that needs more stack"), cl::value_desc("BYTES"),
                cl::sub(subcommand)),
      form_("emit", cl::desc("The form of the schedule's code"), cl::value_desc("c|asm|llvm|obj"),
            cl::sub(subcommand)),
      memory_("memory", cl::desc("Whether secret indices are masked (the default) or addressed"),
              cl::value_desc("masked|indexed"), cl::sub(subcommand)),
      optimize_("optimize", cl::desc("What to favour; speed by default"),
                cl::value_desc("speed|size"), cl::sub(subcommand)),
      lanes_("lanes", cl::desc("2 runs the two products of a || on two threads"),
             cl::value_desc("1|2"), cl::sub(subcommand)),
      arithmetic_(subcommand), curve_(subcommand), timeout_(subcommand), pad_(subcommand),
      parameterSizes_(subcommand), queues_(subcommand),
      allowUnproved_("allow-unproved", cl::desc("Go on, with a warning, if a claim is not proved"),
                     cl::sub(subcommand)) {}

Job CodeOptions::read() const {
  using emit::Form;
  if (file_.getNumOccurrences() == 0)
    throw Error("no schedule given", "name a file, or a schedule of the library");
  arithmetic_.check();

  const target::Target &target = target::findTarget(target_);
  emit::Settings settings{
      .target = &target,
      .form = choseForm() ? choose(form_, {Form::C, Form::Assembly, Form::Llvm, Form::Object})
                          : emit::defaultForm(target),
      .modulusBits = static_cast<unsigned>(readCount(bits_, limits::modulusBits)),
      .exponentBits = static_cast<unsigned>(readCount(exponentBits_, limits::exponentBits)),
      .memory = choose(memory_, {lower::Memory::Masked, lower::Memory::Indexed}),
      .optimize = choose(optimize_, {target::Optimize::Speed, target::Optimize::Size}),
      .lanes = readCount(lanes_, 2) == 2 ? 2U : 1U,
      .allowUnproved = allowUnproved_,
      .padded = pad_.given(),
      .definitions = input_.definitions()};
  settings.queueSizer = std::make_shared<analysis::QueueSizer>(queues_.read(timeout_.seconds()));
  if (const std::uint64_t bytes = readCount(maxStack_, 1 << 30))
    settings.maxStackBytes = bytes;
  if (target.portable && settings.form != Form::C)
    throw Error("the target " + quote(target.name) + " is C only, and has no --emit " + form_,
                "use --emit c, or another --target");
  if (settings.memory == lower::Memory::Indexed && target.cached == target::Cached::Everything)
    report({.message = "the target " + quote(target.name) +
                       " has data caches, through which --memory indexed shows the secrets",
            .hint = "leave out --memory indexed, unless this code is only to be measured",
            .severity = Severity::Warning});
  if (target.microcontroller && settings.lanes == 2)
    throw Error("the target " + quote(target.name) + " has one core",
                "--lanes 2 needs the target 'host' or 'portable'");
  Job job{
      pad_.apply(curve_.specialise(input_.load(file_), input_.definitions()), timeout_.seconds()),
      std::move(settings)};
  job.settings.choices = input_.chosen();
  readCurve(job);
  parameterSizes_.read(job.schedule, job.settings);
  return job;
}

void CodeOptions::readCurve(Job &job) const {
  emit::Settings &settings = job.settings;
  settings.curve = curve_.load(job.schedule, timeout_.seconds(), allowUnproved_);
  if (!settings.curve)
    return;
  refuseOnCurve(bits_, "the curve's field sets the size");
  if (settings.lanes == 2)
    throw Error("a curve runs on one lane", "leave out --lanes 2");
  const curves::Field &field = settings.curve->curve.field;
  settings.modulus = field.modulus();
  settings.modulusBits = field.bits();
}

void CodeOptions::admit(Job &job) const {
  const std::exception_ptr exceeded = findExceededLimit(job, Deadline(timeout_.seconds()));
  const double seconds =
      exceeded ? std::min(timeout_.seconds(), briefProofSeconds) : timeout_.seconds();
  const auto learn = [&](const auto &automaton) { job.settings.queueSizer->learn(automaton); };
  const verify::Report verdicts =
      verify::verifySchedule(job.schedule, {.timeoutSeconds = seconds, .onAutomaton = learn});
  // A refutation says more than a limit does: a runaway integer is often a symptom.
  if (exceeded && (verdicts.status() != ExitStatus::Failed || allowUnproved_))
    std::rethrow_exception(exceeded);

  std::vector<std::string> unproved;
  for (const verify::Outcome &outcome : verdicts.outcomes) {
    job.settings.verdicts[outcome.property] = outcome.verdict;
    if (outcome.verdict == verify::Verdict::Proved)
      continue;
    unproved.push_back(quote(ir::nameOf(outcome.property)) + " is " + nameOf(outcome.verdict));
    Diagnostic explanation = outcome.explanation;
    explanation.severity = allowUnproved_ ? Severity::Warning : Severity::Error;
    report(explanation);
  }
  if (unproved.empty())
    return;
  const std::string summary = llvm::join(unproved, ", ");
  if (!allowUnproved_)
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

} // namespace atomc::tool
