#include "driver/arithmetic_choice.h"

#include "arithmetic/amns/layer.h"
#include "arithmetic/amns/parameter_file.h"
#include "arithmetic/barrett.h"
#include "arithmetic/binary_field.h"
#include "arithmetic/points/pairing.h"
#include "ir/masks.h"
#include "support/files.h"
#include "support/limits.h"
#include "support/number.h"
#include "support/wording.h"

#include <llvm/ADT/StringExtras.h>

namespace atomc::tool {
namespace {

namespace cl = llvm::cl;

constexpr std::array<llvm::StringRef, 5> arithmeticNames{"montgomery", "barrett", "amns",
                                                         "amns-barrett", "external"};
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

} // namespace

std::optional<unsigned> readCoefficientBits(const cl::opt<std::string> &option) {
  if (option.getNumOccurrences() == 0)
    return std::nullopt;
  for (const unsigned bits : {32, 64, 128})
    if (option == std::to_string(bits))
      return bits;
  throw Error("--coefficient-bits cannot be " + quote(option), "the choices are 32, 64 and 128");
}

ArithmeticOption::ArithmeticOption(cl::SubCommand &subcommand)
    : name_("arith", cl::desc("montgomery (the default), barrett, amns, amns-barrett or external"),
            cl::value_desc("NAME"), cl::sub(subcommand)),
      parameters_("amns", cl::desc("A parameter file from 'atomc amns'"), cl::value_desc("FILE"),
                  cl::sub(subcommand)),
      coefficientBits_("coefficient-bits", cl::desc("The size of an AMNS coefficient"),
                       cl::value_desc("32|64|128"), cl::sub(subcommand)),
      backend_("backend", cl::desc("The C source of an external back end, or the example on GMP"),
               cl::value_desc("FILE|gmp"), cl::sub(subcommand)),
      elementBytes_("element-bytes", cl::desc("The size of an external back end's elements"),
                    cl::value_desc("BYTES"), cl::sub(subcommand)),
      backendStack_("backend-stack", cl::desc("The most stack that an external back end uses"),
                    cl::value_desc("BYTES"), cl::sub(subcommand)) {}

void ArithmeticOption::check() const {
  const bool named = name_.getNumOccurrences() > 0;
  if (named && !llvm::is_contained(arithmeticNames, name_.getValue()))
    throw Error("there is no arithmetic " + quote(name_),
                "the choices are " + llvm::join(arithmeticNames, ", "));
  for (const Text *option : {&parameters_, &coefficientBits_})
    if (named && !namesAmns() && option->getNumOccurrences() > 0)
      throw Error("--" + option->ArgStr.str() + " does not go with --arith " + name_,
                  "use --arith amns or amns-barrett");
  for (const Text *option : {&backend_, &elementBytes_, &backendStack_})
    if (name_ != "external" && option->getNumOccurrences() > 0)
      throw Error("--" + option->ArgStr.str() + " is for an external back end",
                  "add --arith external");
  if (readCoefficientBits(coefficientBits_) && parameters_.getNumOccurrences() > 0)
    throw Error("--amns and --coefficient-bits exclude each other",
                "the file fixes the size of a coefficient");
  primeOfFile();
  readBackend();
}

const amns::System &ArithmeticOption::systemOfFile() const {
  if (!loaded_)
    loaded_ = amns::loadParameters(parameters_);
  return *loaded_;
}

std::optional<mpz_class> ArithmeticOption::primeOfFile() const {
  if (parameters_.getNumOccurrences() == 0)
    return std::nullopt;
  return systemOfFile().prime;
}

/// Without --arith, the options of an AMNS ask for one, and so does a masked product modulo a prime
/// that is small enough to find one for quickly.
bool ArithmeticOption::fixes(const ir::Schedule &schedule,
                             const std::optional<mpz_class> &modulus) const {
  if (name_.getNumOccurrences() > 0)
    return namesAmns();
  return parameters_.getNumOccurrences() > 0 || coefficientBits_.getNumOccurrences() > 0 ||
         (ir::hasMaskedProducts(schedule) && modulus && bitLength(*modulus) <= 4096 &&
          amns::isOddPrime(*modulus));
}

const amns::System &ArithmeticOption::systemFor(const amns::Requirements &wanted) const {
  if (parameters_.getNumOccurrences() > 0) {
    checkServes(systemOfFile(), wanted, parameters_);
    return systemOfFile();
  }
  if (!found_.contains(wanted.prime))
    found_[wanted.prime] = amns::findSystem(wanted);
  return found_.at(wanted.prime);
}

arithmetic::Arithmetic ArithmeticOption::chooseAmns(const ir::Schedule &schedule,
                                                    const emit::Settings &settings) const {
  if (!settings.modulus)
    throw Error("an AMNS needs a fixed prime", "give --modulus P or --curve NAME, and no --bits");
  const bool randomized = ir::hasMaskedProducts(schedule);
  const bool barrett = name_.getNumOccurrences() > 0 ? name_ == "amns-barrett" : randomized;
  const amns::System &system = systemFor(
      {.prime = *settings.modulus,
       .coefficientBits = readCoefficientBits(coefficientBits_)
                              .value_or(coefficientBitsFor(*settings.target, *settings.modulus)),
       .barrett = barrett,
       .randomized = randomized,
       .headroom = settings.curve ? curveHeadroom : 1});
  if (randomized && warnedOf_.insert(system.prime).second)
    warnOfFewMasks(system);
  return amns::arithmeticOf(system,
                            barrett ? amns::Reduction::Barrett : amns::Reduction::Montgomery);
}

arithmetic::Backend ArithmeticOption::readBackend() const {
  if (backendRead_)
    return *backendRead_;
  arithmetic::Backend backend;
  if (elementBytes_.getNumOccurrences() > 0)
    backend.elementBytes = readCountArgument(elementBytes_, "--element-bytes", limits::modulusBits);
  if (backendStack_.getNumOccurrences() > 0)
    backend.stackBytes = readCountArgument(backendStack_, "--backend-stack", 1 << 20);
  if (backend_ == "gmp")
    backend.source = arithmetic::gmpBackendSource();
  else if (backend_.getNumOccurrences() > 0)
    backend.source = readTextFile(backend_, limits::sourceBytes)->text() + std::string("\n");
  return backendRead_.emplace(std::move(backend));
}

void ArithmeticOption::apply(const ir::Schedule &schedule, emit::Settings &settings) const {
  if (settings.curve && settings.curve->curve.field.isBinary()) {
    for (const Text *option : {&name_, &parameters_, &coefficientBits_})
      if (option->getNumOccurrences() > 0)
        throw Error("--" + option->ArgStr.str() + " is for a prime field, and the curve " +
                        quote(settings.curve->curve.name) + " has a binary one",
                    "leave it out");
    settings.arithmetic = arithmetic::binaryArithmetic(settings.curve->curve.field.modulus());
    return;
  }
  if (fixes(schedule, settings.modulus)) {
    settings.arithmetic = chooseAmns(schedule, settings);
  } else if (name_ == "barrett") {
    settings.arithmetic = arithmetic::barrettArithmetic();
  } else if (name_ == "external") {
    if (settings.lanes == 2)
      throw Error("--lanes 2 does not go with --arith external",
                  "the back end gets both products of a '||' in one call");
    if (backend_ == "gmp" && settings.target->microcontroller)
      throw Error("the back end on GMP does not run on " + quote(settings.target->name),
                  "give --backend FILE");
    settings.arithmetic = arithmetic::externalArithmetic(readBackend());
  } else {
    return;
  }
  // These are C, in which a compiler may end a loop by comparing secret addresses. Beside their
  // products, a masked access costs little.
  if (settings.target->microcontroller && settings.memory == lower::Memory::Indexed) {
    report({.message = "--memory indexed is not honoured with --arith " + name_ + " on " +
                       quote(settings.target->name) + "; memory stays masked",
            .hint = "leave out --memory indexed, or use --arith montgomery",
            .severity = Severity::Warning});
    settings.memory = lower::Memory::Masked;
  }
}

void ArithmeticOption::applyToRun(const ir::Schedule &schedule, emit::Settings &settings,
                                  const std::optional<mpz_class> &modulus) const {
  if (!settings.curve && fixes(schedule, modulus))
    settings.modulus = modulus;
  apply(schedule, settings);
  if (settings.arithmetic.isComplete)
    return;
  if (settings.target->microcontroller)
    throw Error("there is no back end to run on " + quote(settings.target->name),
                "give --backend FILE");
  arithmetic::Backend backend = readBackend();
  backend.source = arithmetic::gmpBackendSource();
  settings.arithmetic = arithmetic::externalArithmetic(backend);
}

} // namespace atomc::tool
