// What the wrappers and Trichina and Bellezza's countermeasures cost, in the simulators.

#include "curves/curve_file.h"
#include "support/number.h"
#include "tests/bench/parts.h"
#include "tests/support/shared_library.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

#include <cstdio>
#include <fstream>
#include <stdexcept>

namespace atomc::bench {
namespace {

constexpr unsigned scalarsAveraged = 4;

/// The paper's unprotected signed method: Joye and Yen's digits, which `homogeneous` takes too.
constexpr const char *signedDigits = R"(
schedule signed_digits(m: group, d: secret bits[k]) -> group
  computes m ** d
{
  reg a = 1;
  var carry = 0;
  for i in reverse 0..k + 1 {
    let next = (carry + d[i - 1] + d[i - 2]) / 2;
    let digit = d[i] + next - 2 * carry;
    a = sqr(a);
    if digit > 0 { a = a * m; } else if digit < 0 { a = a * inv(m); }
    carry = next;
  }
  return a;
}
)";

/// The lines of a batch, what they should give, and the options that go with them.
class Workload {
public:
  explicit Workload(const std::string &curveName) : options_{"--curve", curveName} {
    const curves::Curve curve = curves::loadCurve(curveName);
    gmp_randclass random(gmp_randinit_mt);
    std::ofstream lines(batchPath());
    for (unsigned line = 0; line < scalarsAveraged; ++line) {
      const mpz_class scalar = random.get_z_range(curve.order);
      lines << toHex(scalar) << ' ' << toText(curve.generator) << '\n';
      expected_.push_back(toText(curve.multiply(scalar, curve.generator)));
    }
    options_.push_back("--exponent-bits=" + std::to_string(bitLength(curve.order)));
  }

  /// Modulo a prime, as one half of RSA with the CRT.
  explicit Workload(unsigned bits) {
    const Problem problem(bits);
    mpz_class power;
    mpz_nextprime(prime_.get_mpz_t(), problem.modulus.get_mpz_t());
    mpz_powm(power.get_mpz_t(), problem.base.get_mpz_t(), problem.exponent.get_mpz_t(),
             prime_.get_mpz_t());
    std::ofstream(batchPath()) << toHex(problem.base) << ' ' << toHex(problem.exponent) << ' '
                               << toHex(prime_) << '\n';
    expected_.push_back(toHex(power));
  }

  double meanCycles(const std::string &chip, std::vector<std::string> command,
                    bool takesOrder = false) const {
    command.insert(command.begin(),
                   {ATOMC_PROGRAM, "run", "--json", "--seed=1", "--timeout=600", "--target=" + chip,
                    "--protect=flow", "--batch=" + batchPath()});
    llvm::append_range(command, options_);
    if (takesOrder && prime_ != 0)
      command.push_back("--order=" + toHex(prime_ - 1));
    const std::string output = test::runOrThrow(command);
    llvm::StringRef rest = output;
    double total = 0;
    for (const std::string &expected : expected_) {
      const llvm::json::Value json = llvm::cantFail(llvm::json::parse(rest.split('\n').first));
      rest = rest.split('\n').second;
      if (json.getAsObject()->getString("result") != expected)
        throw std::runtime_error("a wrong result from " + llvm::join(command, " "));
      total += json.getAsObject()->getNumber("cycles").value();
    }
    return total / static_cast<double>(expected_.size());
  }

private:
  std::string batchPath() const { return folder_.path("batch.txt"); }

  test::ScratchFolder folder_;
  std::vector<std::string> options_;
  std::vector<std::string> expected_;
  mpz_class prime_;
};

void printOverhead(double cycles, double baseline) {
  std::printf(" %.2f | %.1f%% |", cycles / 1e6, 100 * (cycles / baseline - 1));
}

void benchWrappers(const std::string &chip) {
  const Workload ring(1024);
  const Workload curve("p256");
  const double ringCycles = ring.meanCycles(chip, {"fixed_window"});
  const double curveCycles = curve.meanCycles(chip, {"fixed_window"});
  std::printf("\nWrappers around fixed_window on %s; cycles in millions.\n\n"
              "| Wrapper | 1024 bits | Overhead | P-256 | Overhead |\n|---|---|---|---|---|\n"
              "| none | %.2f | | %.2f | |\n",
              chip.c_str(), ringCycles / 1e6, curveCycles / 1e6);
  for (const std::string name : {"blinded_exponent", "blinded_exponent -D T=64", "masked_exponent",
                                 "split_exponent", "blinded_base"}) {
    std::printf("| `%s` |", name.c_str());
    std::vector<std::string> command;
    for (const llvm::StringRef word : llvm::split(name, ' '))
      command.push_back(word.str());
    printOverhead(ring.meanCycles(chip, command, name != "blinded_base"), ringCycles);
    printOverhead(curve.meanCycles(chip, command), curveCycles);
    std::puts("");
  }
}

void benchHomogeneous(const std::string &chip) {
  const test::ScratchFolder folder;
  const std::string signedPath = folder.path("signed_digits.sched");
  std::ofstream(signedPath) << signedDigits;
  std::printf(
      "\nTrichina and Bellezza's Table 4 and their suite on %s; mean cycles in millions.\n\n"
      "| Curve | Digits | Memory | Standard | Homogeneous | Overhead | Suite | Overhead |\n"
      "|---|---|---|---|---|---|---|---|\n",
      chip.c_str());
  for (const std::string curve : {"b163", "e2"}) {
    const Workload workload(curve);
    for (const bool naf : {false, true}) {
      const double standard =
          workload.meanCycles(chip, {naf ? signedPath : "square_and_multiply", "--allow-unproved",
                                     "--formulas=binary_jacobian"});
      for (const std::string memory : {"indexed", "masked"}) {
        std::printf("| %s | %s | %s | %.2f |", curve.c_str(), naf ? "NAF" : "binary",
                    memory.c_str(), standard / 1e6);
        for (const char *name : {"homogeneous", "trichina_suite"})
          printOverhead(
              workload.meanCycles(chip, {name, naf ? "-DNAF=1" : "-DNAF=0", "--memory=" + memory}),
              standard);
        std::puts("");
      }
    }
  }
}

} // namespace

void benchBlinding(const Options &options) {
  benchWrappers(options.chips.front());
  benchHomogeneous(options.chips.front());
}

} // namespace atomc::bench
