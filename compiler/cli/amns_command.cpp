#include "cli/amns_command.h"

#include "arithmetic/amns/parameter_file.h"
#include "arithmetic/amns/search.h"
#include "driver/arithmetic_choice.h"
#include "driver/job.h"
#include "support/files.h"
#include "support/number.h"
#include "support/wording.h"

#include <llvm/Support/Format.h>

#include <cmath>

namespace atomc::tool {
namespace {

namespace cl = llvm::cl;

void summarize(const amns::System &system) {
  llvm::outs() << "n = " << system.ring.n << ", lambda = " << system.ring.lambda << ", rho = 2^"
               << llvm::format("%.1f", std::log2(system.rho.get_d())) << ", coefficients of "
               << system.coefficientBits << " bits, headroom " << system.headroom
               << "\nfor --arith amns" << (system.barrett ? " and amns-barrett" : "")
               << (system.maskedHeadroom() > 0 ? ", and for randomized schedules\n" : "\n");
}

class AmnsCommand : public Command {
public:
  AmnsCommand() : Command("amns", "Find an adapted modular number system for a prime") {}

  ExitStatus run() override {
    if (check_.getNumOccurrences() > 0) {
      if (prime_.getNumOccurrences() > 0 || output_.getNumOccurrences() > 0)
        throw Error("--check reads a file, and takes no --prime or -o", "leave one of them out");
      summarize(amns::loadParameters(check_));
      return ExitStatus::Done;
    }
    const amns::Requirements requirements = readRequirements();
    if (output_.empty())
      throw Error("no output file given", "add -o OUT");
    const amns::System system = amns::findSystem(requirements);
    writeFile(output_, amns::formatParameters(system));
    summarize(system);
    return ExitStatus::Done;
  }

private:
  amns::Requirements readRequirements() const {
    if (prime_.getNumOccurrences() == 0)
      throw Error("no prime given", "add --prime P");
    amns::Requirements wanted{.prime = readNaturalArgument(prime_, "--prime"),
                              .barrett = !montgomeryOnly_,
                              .randomized = randomized_};
    checkModulusBits(bitLength(wanted.prime), "the prime");
    wanted.coefficientBits =
        readCoefficientBits(coefficientBits_).value_or(amns::usualCoefficientBits(wanted.prime));
    if (headroom_.getNumOccurrences() > 0)
      wanted.headroom = readCountArgument(headroom_, "--headroom", 64);
    if (n_.getNumOccurrences() > 0)
      wanted.n = readCountArgument(n_, "--n", amns::maxCoefficients);
    if (gamma_.getNumOccurrences() > 0)
      wanted.gamma = readNaturalArgument(gamma_, "--gamma");
    if (lambda_.getNumOccurrences() > 0) {
      const mpz_class lambda = readIntegerArgument(lambda_, "--lambda");
      if (lambda == 0 || abs(lambda) > amns::maxLambda)
        throw Error("--lambda cannot be " + quote(lambda_),
                    "it is not zero, and at most " + std::to_string(amns::maxLambda) + " in size");
      wanted.lambda = lambda.get_si();
    }
    if (randomized_ && (montgomeryOnly_ || wanted.lambda.value_or(2) != 2))
      throw Error("--randomized needs lambda = 2 and both reductions",
                  "leave out --lambda and --montgomery-only");
    return wanted;
  }

  using Text = cl::opt<std::string>;

  Text prime_{"prime", cl::desc("An odd prime"), cl::value_desc("P"), cl::sub(subcommand)};
  Text output_{"o", cl::desc("The parameter file to write"), cl::value_desc("OUT"),
               cl::sub(subcommand)};
  Text check_{"check", cl::desc("Check a parameter file, and write none"), cl::value_desc("FILE"),
              cl::sub(subcommand)};
  Text coefficientBits_{"coefficient-bits", cl::desc("The size of a coefficient"),
                        cl::value_desc("32|64|128"), cl::sub(subcommand)};
  cl::opt<bool> randomized_{"randomized", cl::desc("Serve randomized schedules too: lambda = 2"),
                            cl::sub(subcommand)};
  cl::opt<bool> montgomeryOnly_{"montgomery-only",
                                cl::desc("Serve --arith amns alone, which may take a smaller n"),
                                cl::sub(subcommand)};
  Text headroom_{"headroom", cl::desc("Leave room for sums: 4 for a product of two sums of two"),
                 cl::value_desc("H"), cl::sub(subcommand)};
  Text n_{"n", cl::desc("Fix the number of coefficients"), cl::value_desc("N"),
          cl::sub(subcommand)};
  Text lambda_{"lambda", cl::desc("Fix lambda, which is gamma ** n"), cl::value_desc("L"),
               cl::sub(subcommand)};
  Text gamma_{"gamma", cl::desc("Fix the radix"), cl::value_desc("G"), cl::sub(subcommand)};
};

} // namespace

std::unique_ptr<Command> makeAmnsCommand() {
  return std::make_unique<AmnsCommand>();
}

} // namespace atomc::tool
