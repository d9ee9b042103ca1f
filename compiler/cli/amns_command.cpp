#include "cli/command.h"

#include "arithmetic/amns/parameter_file.h"
#include "arithmetic/amns/search.h"
#include "driver/job.h"
#include "support/files.h"
#include "support/number.h"
#include "support/wording.h"

#include <llvm/Support/Format.h>

#include <cmath>

namespace atomc::cli {
namespace {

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
    if (check_.given()) {
      if (prime_.given() || output_.given())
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
    if (!prime_.given())
      throw Error("no prime given", "add --prime P");
    amns::Requirements wanted{
        .prime = *prime_.natural(), .barrett = !montgomeryOnly_, .randomized = randomized_};
    driver::checkModulusBits(bitLength(wanted.prime), "the prime");
    wanted.coefficientBits = coefficientBits_.given()
                                 ? request::readCoefficientBits(coefficientBits_)
                                 : amns::usualCoefficientBits(wanted.prime);
    wanted.headroom = headroom_.count(64).value_or(wanted.headroom);
    wanted.n = n_.count(amns::maxCoefficients);
    wanted.gamma = gamma_.natural();
    if (lambda_.given()) {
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

  Text prime_{subcommand, "prime", "P", "An odd prime"};
  Text output_{subcommand, "o", "OUT", "The parameter file to write"};
  Text check_{subcommand, "check", "FILE", "Check a parameter file, and write none"};
  Text coefficientBits_{subcommand, "coefficient-bits", "32|64|128", "The size of a coefficient"};
  Switch randomized_{subcommand, "randomized", "", "Serve randomized schedules too: lambda = 2"};
  Switch montgomeryOnly_{subcommand, "montgomery-only", "",
                         "Serve --arith amns alone, which may take a smaller n"};
  Text headroom_{subcommand, "headroom", "H",
                 "Leave room for sums: 4 for a product of two sums of two"};
  Text n_{subcommand, "n", "N", "Fix the number of coefficients"};
  Text lambda_{subcommand, "lambda", "L", "Fix lambda, which is gamma ** n"};
  Text gamma_{subcommand, "gamma", "G", "Fix the radix"};
};

} // namespace

std::unique_ptr<Command> makeAmnsCommand() {
  return std::make_unique<AmnsCommand>();
}

} // namespace atomc::cli
