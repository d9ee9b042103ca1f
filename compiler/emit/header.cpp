#include "emit/header.h"

#include "arithmetic/points/pairing.h"
#include "emit/curve_text.h"
#include "emit/fixed_base.h"
#include "emit/header_parts.h"
#include "emit/operation_header.h"
#include "emit/text.h"
#include "emit/wrapper_text.h"
#include "ir/call_graph.h"
#include "ir/queues.h"
#include "ir/requirements.h"
#include "ir/residue_functions.h"
#include "ir/walk.h"
#include "lower/status.h"
#include "request/options.h"
#include "support/number.h"

#include <llvm/ADT/StringExtras.h>

namespace atomc::emit {
namespace {

using header::list, header::prototype, header::wrap;

std::string describeProtection(const ir::Schedule &schedule, const Settings &settings) {
  const std::string flow =
      settings.allProved()
          ? "Apart from the declared leaks, no branch and no address depends on a secret. "
          : "";
  if (std::ranges::none_of(schedule.parameters, [](const ir::Parameter &parameter) {
        return !parameter.isElement() && parameter.secret;
      }))
    return " *\n" + wrap("Protection: ",
                         "--protect " + std::string(request::nameOf("protect", *settings.protect)) +
                             ". " + flow + "The base is secret, and the exponent is not.");
  if (settings.protect != request::Protection::Power)
    return " *\n" + wrap("Protection: ", "--protect flow. " + flow +
                                             "One power trace can show the whole exponent.");
  return " *\n" +
         wrap("Protection: ",
              "--protect power. " + flow +
                  "The code is also built so that one power trace does not show the exponent's "
                  "bits, only the weight of each word of it that is loaded. That holds in a model "
                  "of a chip, which leaks the Hamming weight or distance of what an instruction "
                  "writes; measure your own chip. An attacker who knows the base and the modulus "
                  "can predict the values in a trace, and only blinding stops that.");
}

std::string describe(const ir::Schedule &schedule, const Settings &settings,
                     const Interface &interface) {
  const std::string summary =
      describePowers(schedule, settings) +
      (settings.curve ? ' ' + describeCurve(settings) + ',' : " mod modulus") +
      " by the schedule '" + schedule.name + "', for the target '" + settings.target->name +
      "', with --memory " + request::nameOf("memory", settings.memory) + '.';
  return "/*\n" + wrap("", summary) + header::describeClaims(settings) +
         describeProtection(schedule, settings) + header::describeQueues(interface) +
         (settings.curve ? list("The curve:", curveFacts(settings)) : "") +
         (settings.fixedBase ? list("The base:", baseFacts(schedule, settings, interface)) : "") +
         (schedule.isWrapper() ? list("The wrapper:", wrapperFacts(schedule, settings)) : "") +
         list("Declared leaks:", declaredLeaks(schedule, settings)) +
         list("Assumed:", assumptions(settings)) + header::describeBuildRules(interface) +
         header::describeStack(interface) + " */\n";
}

std::string defineMacros(const ir::Schedule &schedule, const Settings &settings,
                         const Interface &interface) {
  const std::string prefix = llvm::StringRef(settings.name).upper() + '_';
  std::string out;
  const auto define = [&](const std::string &name, const std::string &value) {
    out += "#define " + prefix + name + ' ' + value + '\n';
  };
  const auto defineStatus = [&](const char *name, lower::Status status, const std::string &cause) {
    out += blockComment(cause) + '\n';
    define(name, '(' + std::to_string(static_cast<int>(status)) + ')');
  };
  out += "/* The lengths of the big-endian byte strings. */\n";
  define("BYTES", std::to_string(settings.baseBytes()));
  if (settings.curve && !settings.curve->format.resultHasY)
    define("RESULT_BYTES", std::to_string(settings.resultBytes()));
  if (settings.curve)
    define("COORDINATE_BYTES", std::to_string(settings.modulusBytes()));
  define("EXPONENT_BYTES", std::to_string(settings.exponentBytes()));
  // Names that differ only in case, as in `Q ** q`, would share a macro. The two above serve them.
  const std::vector<lower::Parameter> passed = settings.passedParameters();
  for (const lower::Parameter &parameter : passed)
    if (std::ranges::count(passed, bytesMacroOf(parameter), bytesMacroOf) == 1)
      define(bytesMacroOf(parameter), std::to_string(settings.bytesOf(parameter)));
  if (schedule.pairs() > 1)
    out += "/* What is said here of the base or the exponent goes for each of them. */\n";
  out += "/* An exponent is below 2 to this power. */\n";
  define("EXPONENT_BITS", std::to_string(settings.exponentBits));
  out += "/* The most stack that a call uses. */\n";
  define("STACK_BYTES", std::to_string(interface.stackBytes));
  if (!settings.modulus) {
    out += "/* The same for the calls that take a context. */\n";
    define("CTX_STACK_BYTES", std::to_string(interface.twoStepStackBytes));
  }

  out += '\n';
  if (!settings.curve)
    defineStatus("ERROR_MODULUS", lower::Status::BadModulus,
                 "The modulus is even, or the context has been wiped.");
  const bool boundsByOrder = schedule.points && schedule.points->margin;
  defineStatus("ERROR_EXPONENT", lower::Status::BadExponent,
               schedule.requirements.empty() && !boundsByOrder
                   ? "The exponent is too long."
                   : "The exponent is too long, or does not meet what the schedule requires:");
  for (const ir::Expr &requirement : schedule.requirements)
    out.insert(out.rfind("#define"),
               blockComment("  " + std::string(requirement.where.text())) + '\n');
  if (boundsByOrder)
    out.insert(out.rfind("#define"),
               blockComment("  " + ir::describeOrderBound(schedule) + ", where " +
                            schedule.baseName() +
                            " is the base. Any other exponent gives its right result or this.") +
                   '\n');
  defineStatus("ERROR_BASE", lower::Status::BadBase,
               settings.curve ? describeBadBase(settings)
               : schedule.isWrapper()
                   ? "The base has no inverse, and the schedule uses 'inv' or assumes an order."
                   : "The schedule uses 'inv', and the base has no inverse.");
  defineStatus("ERROR_CHECK", lower::Status::CheckFailed,
               "A 'check' failed, which is the sign of a fault.");
  std::string failure = ir::describeFailure(schedule) + '.';
  failure.front() = llvm::toUpper(failure.front());
  defineStatus("ERROR_FAILED", lower::Status::GaveUp, failure);
  if (schedule.isWrapper()) {
    defineStatus(
        "ERROR_PARAMETER", lower::Status::BadParameter,
        "A further parameter is too long or no valid element, or a requirement is not met.");
    for (const ir::Expr &requirement : schedule.scalarRequirements)
      out.insert(out.rfind("#define"),
                 blockComment("  " + std::string(requirement.where.text())) + '\n');
    for (const ir::Callee &callee : schedule.callees)
      if (callee.isProcedure())
        out.insert(out.rfind("#define"), blockComment("  " + callee.assumption) + '\n');
  }
  if (interface.randomized)
    defineStatus("ERROR_RANDOM", lower::Status::BadRandom,
                 ir::uses(schedule.body, ir::Op::Coprime, ir::Type::Scalar)
                     ? "The random generator failed, or no draw of 'random_unit' was a unit."
                     : "The random generator failed.");
  if (settings.curve)
    defineStatus("INFINITY", lower::Status::Infinity, "The result is the point at infinity.");
  return out;
}

std::string declareOpaque(const std::string &type, unsigned bytes, const Interface &interface) {
  const unsigned bits = interface.opaqueWordBits;
  return "typedef struct {\n  " + unsignedType(bits) + " opaque[" +
         std::to_string(bytes * 8 / bits) + "];\n} " + type + ";\n\n";
}

std::string declareLane(const std::string &name, const Interface &interface) {
  std::string out =
      R"(/* A second thread, lent to compute one product of each parallel pair. Open the lane, call serve
   on that thread, and pass the lane to one exponentiation at a time. Serve spins until the lane
   is closed, then wipes it and returns. With a null lane, or a lent thread that gets no core,
   the calling thread computes both products. */
)" + declareOpaque(name + "_lane", interface.laneBytes, interface);
  for (const char *action : {"open", "serve", "close"})
    out += "void " + name + "_lane_" + action + '(' + name + "_lane *lane);\n";
  return out + '\n';
}

std::string declareFunctions(const Settings &settings, const Interface &interface) {
  const std::string &name = settings.name;
  std::string out = settings.lanes == 2 ? declareLane(name, interface) : "";
  if (interface.randomized)
    out +=
        "/* 'random' fills 'out' with secret, uniform bytes and returns 0. If it returns anything\n"
        "   else, the call runs to its end and fails. The figures above count, and a call wipes,\n "
        "  " +
        std::to_string(generatorStackBytes(*settings.target)) + " bytes of its stack. */\n";
  if (settings.curve)
    return out + "/* Returns 0, or a negative status with the result zeroed. " +
           describePointFormat(settings) +
           "\n   The result may overlap any input. A failing call runs the same code as any other. "
           "*/\n" +
           prototype(name, "", interface);
  if (settings.modulus)
    out += "/* The modulus is built in, and public: " + toHex(*settings.modulus) + " */\n";
  out += "/* Returns 0, or a negative status with the result zeroed. ";
  out += settings.fixedBase ? "The" : "The base need not be reduced, and the";
  out += "\n   result may overlap any input. A failing call runs the same code as any other. */\n" +
         prototype(name, "", interface);
  if (settings.modulus)
    return out;
  return out + R"(
/* The same in two steps, for many exponentiations under one modulus. A context holds the modulus
   until it is wiped, and threads may share it. */
)" + declareOpaque(name + "_ctx", interface.contextBytes, interface) +
         prototype(name, "_init", interface) + prototype(name, "_exp", interface) +
         prototype(name, "_wipe", interface);
}

std::string declareResidueFunctions(const Settings &settings, const Interface &interface) {
  if (settings.functions.empty())
    return "";
  std::string out = R"(
/* Arithmetic modulo the same modulus, with the same statuses, constant flow and wiping. Operands
   are secret, as long as a base, and need not be reduced. The result may overlap any of them. */
)";
  for (const ir::ResidueFunction *function : settings.functions)
    out += '\n' + blockComment(function->meaning) + '\n' +
           prototype(settings.name, '_' + function->name, interface);
  return out;
}

std::vector<std::string> leaksOfSchedule(const ir::Schedule &schedule) {
  std::vector<std::string> leaks;
  if (schedule.isWrapper() || schedule.isOperation()) {
    for (const ir::Callee &callee : schedule.callees)
      for (const std::string &leak : leaksOfSchedule(callee.schedule))
        if (std::string line = "In each call of '" + callee.schedule.name + "': " + leak;
            !llvm::is_contained(leaks, line))
          leaks.push_back(std::move(line));
    return leaks;
  }
  if (schedule.leaksRounds)
    leaks.emplace_back("The number of rounds ('leaks rounds'): the running time depends on the "
                       "exponent.");
  if (schedule.leaksDrain && ir::hasUnpaddedDrain(schedule))
    leaks.emplace_back("The number of entries that a drain finds in its queue ('leaks drain'): the "
                       "running time tells about how many multiplications the exponent needs.");
  if (schedule.mayFail)
    leaks.push_back(std::string("Whether ") +
                    (schedule.queues.empty() ? "" : "a queue overflowed or ") +
                    "a 'fail if' fired ('may fail'), through the status.");
  if (ir::mayMeetException(schedule))
    leaks.push_back("Whether the formulas met an exceptional case, through the status." +
                    (schedule.points->margin
                         ? " They meet none if " + ir::describeOrderBound(schedule) + '.'
                         : ""));
  return leaks;
}

bool testsForZero(const ir::Schedule &function) {
  bool tests = false;
  ir::forEachExpr(function.body, [&](const ir::Expr &expr) { tests |= expr.op == ir::Op::IfZero; });
  return tests;
}

std::string machineCodeAssumption(const Settings &settings) {
  if (!settings.testedOnly)
    return "The code generator and the multi-word arithmetic are right: they are tested, not "
           "proved.";
  if (settings.testedOnly->empty())
    return "Your build is as right as the audit's, whose machine code is proved for every input.";
  return "These parts of the machine code are right, which is tested and not proved: " +
         llvm::join(*settings.testedOnly, ", ") +
         (settings.target->microcontroller ? ". The rest is proved in the audit's build."
                                           : ". The rest of " + settings.name +
                                                 "_kernels.S is proved for every input, on each of "
                                                 "its paths for different CPUs.");
}

} // namespace

std::vector<std::string> declaredLeaks(const ir::Schedule &schedule, const Settings &settings) {
  std::vector<std::string> leaks = leaksOfSchedule(schedule);
  if (schedule.isOperation())
    llvm::append_range(leaks, operationLeaks(schedule, settings));
  for (const auto &[id, parameter] : llvm::enumerate(schedule.parameters))
    if (!parameter.secret && !schedule.isOperation() &&
        ir::anyFunction(schedule, ir::hasPublicExponent))
      leaks.push_back("All of " + std::string(id == ir::exponentParameter ? "the exponent " : "") +
                      '\'' + parameter.name +
                      "' ('public'): branches, addresses and the running time may depend on it. "
                      "Never pass a secret there.");
  llvm::append_range(leaks, settings.arithmetic.powerLeaks);
  if (settings.protect == request::Protection::Power && ir::anyFunction(schedule, testsForZero))
    leaks.emplace_back("To power analysis, the outcome of each test of a coordinate for zero in "
                       "'return'. It tells whether a last point is at infinity.");
  llvm::append_range(leaks, wrapperLeaks(schedule, settings));
  if (settings.memory == lower::Memory::Indexed)
    leaks.emplace_back("Addresses (--memory indexed): they depend on secrets, so this code is only "
                       "for chips whose RAM has no cache.");
  return leaks;
}

std::vector<std::string> assumptions(const Settings &settings) {
  std::vector<std::string> assumed{
      "The status is public.", machineCodeAssumption(settings),
      "Multiply instructions take a time that does not depend on their operands."};
  if (!settings.arithmetic.assumption.empty())
    assumed.push_back(settings.arithmetic.assumption);
  llvm::append_range(assumed, wrapperAssumptions(settings));
  const bool audited = settings.arithmetic.isComplete && settings.target->microcontroller &&
                       (settings.form == Form::Assembly || settings.form == Form::Object);
  assumed.emplace_back(audited ? "Your compiler treats the C files as the audit's did. 'atomc "
                                 "audit' can check the linked image."
                               : "Your compiler keeps the flow constant.");
  return assumed;
}

std::string enforceBuildRules(const Interface &interface) {
  std::string out;
  for (const target::BuildRule &rule : interface.buildRules)
    out += (out.empty() ? "#if " : "#elif ") + rule.brokenIf + "\n#error \"" + rule.text + "\"\n";
  return out.empty() ? out : out + "#endif\n\n";
}

std::string emitHeader(const ir::Schedule &schedule, const Settings &settings,
                       const Interface &interface) {
  if (schedule.isOperation())
    return emitOperationHeader(schedule, settings, interface);
  return banner(settings.curve ? "Scalar multiplication on an elliptic curve."
                               : "Modular exponentiation.") +
         describe(schedule, settings, interface) +
         header::guarded(settings.name, interface, defineMacros(schedule, settings, interface),
                         declareFunctions(settings, interface) +
                             declareResidueFunctions(settings, interface));
}

} // namespace atomc::emit
