#include "driver/arithmetic_choice.h"

#include "arithmetic/amns/layer.h"
#include "arithmetic/amns/parameter_file.h"
#include "arithmetic/barrett.h"
#include "arithmetic/binary_field.h"
#include "arithmetic/points/pairing.h"
#include "arithmetic/power.h"
#include "arithmetic/scaled.h"
#include "arithmetic/shares.h"
#include "driver/scaling_choice.h"
#include "ir/call_graph.h"
#include "ir/masks.h"
#include "ir/printer.h"
#include "ir/walk.h"
#include "lower/logarithms.h"
#include "support/files.h"
#include "support/limits.h"
#include "support/number.h"
#include "support/wording.h"

#include <algorithm>

namespace atomc::driver {
namespace {

/// Enough that the usual formulas of a curve reduce few of their sums.
constexpr unsigned curveHeadroom = 16;

static_assert(amns::maxShift + 1 == ir::maskShifts);

/// The masks are powers of gamma, and gamma ** n is 2.
void warnOfFewMasks(const amns::System &system) {
  mpz_class power = 2;
  for (unsigned order = 1; order <= limits::modulusBits; ++order, power = 2 * power % system.prime)
    if (power == 1)
      return report({.message = "the masks take at most " + std::to_string(order * system.ring.n) +
                                " values, since 2 ** " + std::to_string(order) +
                                " is 1 modulo this prime",
                     .hint = "add another countermeasure, such as a blinded exponent",
                     .severity = Severity::Warning});
}

/// A chip with a 32-bit word multiplies such coefficients in one instruction.
unsigned coefficientBitsFor(const target::Target &target, const mpz_class &prime) {
  const bool narrow = target.microcontroller && target.limbBits == 32 && bitLength(prime) <= 400;
  return narrow ? 32 : amns::usualCoefficientBits(prime);
}

/// With room for fresh forms if they are wanted, unless the prime is too large for that.
amns::System findSystem(const amns::Requirements &wanted, arithmetic::Forms forms) {
  if (forms == arithmetic::Forms::Any)
    return amns::findSystem(wanted);
  amns::Requirements roomy = wanted;
  roomy.headroom = std::max(amns::freshHeadroom, 2 * wanted.headroom);
  try {
    return amns::findSystem(roomy);
  } catch (const Error &) {
    return amns::findSystem(wanted);
  }
}

void checkServes(const amns::System &system, const amns::Requirements &wanted,
                 const std::string &path) {
  if (system.prime != wanted.prime)
    throw Error(quote(path) + " is for another prime, " + toHex(system.prime),
                "leave out --amns, and atomc finds a system itself");
  if (wanted.randomized && system.maskedHeadroom() == 0)
    throw Error("the system in " + quote(path) + " has no randomized multiplication",
                "write one with 'atomc amns --randomized'");
  if (wanted.barrett && !system.barrett)
    throw Error("the system in " + quote(path) + " has no Barrett-like reduction",
                "use --arith amns, or write one without --montgomery-only");
}

/// The first option of an AMNS that is given, or nothing.
std::string amnsOptionIn(const request::Request &request) {
  return request.amnsInput ? "--amns" : request.coefficientBits ? "--coefficient-bits" : "";
}

} // namespace

ArithmeticChoice::ArithmeticChoice(const request::Request &request)
    : asked_(request), backend_{request.backendElementBytes, request.backendStackBytes} {
  if (request.arith && !namesAmns() && !amnsOptionIn(request).empty())
    throw Error(amnsOptionIn(request) + " does not go with --arith " + *request.arith,
                "use --arith amns or amns-barrett");
  const std::string external = request.backend              ? "--backend"
                               : backend_.elementBytes != 0 ? "--element-bytes"
                               : backend_.stackBytes != 0   ? "--backend-stack"
                                                            : "";
  if (request.arith != "external" && !external.empty())
    throw Error(external + " is for an external back end", "add --arith external");
  if (request.coefficientBits && request.amnsInput)
    throw Error("--amns and --coefficient-bits exclude each other",
                "the file fixes the size of a coefficient");
  if (const std::optional<request::Input> &file = request.amnsInput)
    ofFile_ = file->contents ? amns::parseParameters(file->contents->text(), file->name)
                             : amns::loadParameters(file->name);
  if (request.backend == "gmp")
    backend_.source = arithmetic::gmpBackendSource();
  else if (request.backend)
    backend_.source = readTextFile(*request.backend, limits::sourceBytes)->text() + '\n';
}

/// Without --arith, the options of an AMNS ask for one, and so does a masked product modulo a prime
/// that is small enough to find one for quickly. Under --protect power the masks are powers of
/// 2 in every arithmetic, so an AMNS would only be slower.
bool ArithmeticChoice::fixes(const ir::Schedule &schedule,
                             const std::optional<mpz_class> &modulus) const {
  if (asked_.arith)
    return namesAmns();
  return asked_.amnsInput || asked_.coefficientBits ||
         (ir::hasMaskedProducts(schedule) && modulus && bitLength(*modulus) <= 4096 &&
          withDefaults(asked_).protect != request::Protection::Power && amns::isOddPrime(*modulus));
}

/// Every function that works on the field must allow it, since they share one arithmetic.
bool ArithmeticChoice::scales(const ir::Schedule &schedule, const emit::Settings &settings) {
  if (!settings.curve || settings.curve->group || settings.fixedBase ||
      asked_.arith.value_or("montgomery") != "montgomery" || fixes(schedule, settings.modulus) ||
      !smallOrderBitsOf(settings.curve->curve, settings.curve->format.takesTwist))
    return false;
  return !ir::anyFunction(schedule, [&](const ir::Schedule &function) {
    if (!function.callees.empty())
      return ir::uses(function.body, ir::Op::Select, ir::Type::Element);
    const auto [answer, isNew] = allowsScaling_.try_emplace(ir::print(function));
    if (isNew)
      answer->second = allowsScaling(function, settings.curve->curve, settings.timeoutSeconds);
    return !answer->second;
  });
}

/// Points have selections of their own, which leave the field as it is, if they have a Z and the
/// limbs of a coordinate are one number.
arithmetic::Forms ArithmeticChoice::formsFor(const ir::Schedule &schedule,
                                             const emit::Settings &settings) {
  if (settings.protect != request::Protection::Power)
    return arithmetic::Forms::Any;
  if (scales(schedule, settings))
    return arithmetic::Forms::Scaled;
  const bool padsPoints = settings.curve && settings.curve->finite &&
                          settings.curve->finite->unpad && asked_.arith != "external" &&
                          !fixes(schedule, settings.modulus);
  const bool callsField = std::ranges::any_of(schedule.callees, [](const ir::Callee &callee) {
    return callee.schedule.points.has_value();
  });
  return padsPoints && !callsField ? arithmetic::Forms::Any : arithmetic::Forms::Fresh;
}

const amns::System &ArithmeticChoice::systemFor(const amns::Requirements &wanted,
                                                arithmetic::Forms forms) {
  if (ofFile_) {
    checkServes(*ofFile_, wanted, asked_.amnsInput->name);
    return *ofFile_;
  }
  if (!found_.contains(wanted.prime))
    found_[wanted.prime] = findSystem(wanted, forms);
  return found_.at(wanted.prime);
}

arithmetic::Arithmetic ArithmeticChoice::chooseAmns(const ir::Schedule &schedule,
                                                    const emit::Settings &settings) {
  if (!settings.modulus)
    throw Error("an AMNS needs a fixed prime", "give --modulus P or --curve NAME, and no --bits");
  const bool randomized = ir::hasMaskedProducts(schedule);
  const bool barrett = asked_.arith ? asked_.arith == "amns-barrett" : randomized;
  const arithmetic::Forms forms = formsFor(schedule, settings);
  const amns::System &system =
      systemFor({.prime = *settings.modulus,
                 .coefficientBits = asked_.coefficientBits.value_or(
                     coefficientBitsFor(*settings.target, *settings.modulus)),
                 .barrett = barrett,
                 .randomized = randomized,
                 .headroom = settings.curve ? curveHeadroom : 1},
                forms);
  if (randomized && warnedOf_.insert(system.prime).second)
    warnOfFewMasks(system);
  return amns::arithmeticOf(
      system, barrett ? amns::Reduction::Barrett : amns::Reduction::Montgomery, forms);
}

arithmetic::Arithmetic ArithmeticChoice::choose(const ir::Schedule &schedule,
                                                const emit::Settings &settings) {
  const arithmetic::Forms forms = formsFor(schedule, settings);
  const bool fresh = forms == arithmetic::Forms::Fresh;
  if (settings.curve && settings.curve->curve.field.isBinary()) {
    if (const std::string option = asked_.arith ? "--arith" : amnsOptionIn(asked_); !option.empty())
      throw Error(option + " is for a prime field, and the curve " +
                      quote(settings.curve->curve.name) + " has a binary one",
                  "leave it out");
    return arithmetic::binaryArithmetic(settings.curve->curve.field.modulus(), forms);
  }
  if (fixes(schedule, settings.modulus))
    return chooseAmns(schedule, settings);
  if (forms == arithmetic::Forms::Scaled)
    return arithmetic::scaledArithmetic(
        smallOrderBitsOf(settings.curve->curve, settings.curve->format.takesTwist).value());
  if (asked_.arith == "barrett")
    return fresh ? arithmetic::freshBarrettArithmetic(settings.modulus)
                 : arithmetic::barrettArithmetic();
  if (asked_.arith != "external")
    return fresh ? arithmetic::redundantArithmetic(settings.modulus) : arithmetic::Arithmetic{};
  if (settings.lanes == 2)
    throw Error("--lanes 2 does not go with --arith external",
                "the back end gets both products of a '||' in one call");
  if (asked_.backend == "gmp" && settings.target->microcontroller)
    throw Error("the back end on GMP does not run on " + quote(settings.target->name),
                "give --backend FILE");
  arithmetic::Arithmetic external = arithmetic::externalArithmetic(backend_);
  if (fresh)
    arithmetic::declareOneForm(external, "only the back end knows how it is held");
  return external;
}

void ArithmeticChoice::apply(const ir::Schedule &schedule, emit::Settings &settings) {
  settings.arithmetic = choose(schedule, settings);
  if (settings.protect == request::Protection::Power &&
      std::ranges::any_of(schedule.callees, &ir::Callee::isProcedure))
    arithmetic::addShares(settings.arithmetic, lower::bytesOfLogarithm(settings.exponentBits));
  settings.arithmetic.forms = formsFor(schedule, settings);
  settings.arith = settings.arithmetic.name;
  if (settings.arith == "montgomery" || settings.arith == "binary")
    return;
  // These are C, in which a compiler may end a loop by comparing secret addresses. Beside their
  // products, a masked access costs little.
  if (settings.target->microcontroller && settings.memory == lower::Memory::Indexed) {
    report({.message = "--memory indexed is not honoured with --arith " + *settings.arith + " on " +
                       quote(settings.target->name) + "; memory stays masked",
            .hint = "leave out --memory indexed, or use --arith montgomery",
            .severity = Severity::Warning});
    settings.memory = lower::Memory::Masked;
  }
}

void ArithmeticChoice::applyToRun(const ir::Schedule &schedule, emit::Settings &settings,
                                  const std::optional<mpz_class> &modulus) {
  if (!settings.curve && fixes(schedule, modulus))
    settings.modulus = modulus;
  apply(schedule, settings);
  if (settings.arithmetic.isComplete)
    return;
  if (settings.target->microcontroller)
    throw Error("there is no back end to run on " + quote(settings.target->name),
                "give --backend FILE");
  arithmetic::Backend backend = backend_;
  backend.source = arithmetic::gmpBackendSource();
  settings.arithmetic = arithmetic::externalArithmetic(backend);
}

} // namespace atomc::driver
