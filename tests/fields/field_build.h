#pragma once

#include "arithmetic/runtime.h"
#include "tests/simulated/simulation.h"

#include <memory>
#include <ostream>

namespace atomc::test {

/// The sum of those powers of two, of which the negative ones are subtracted.
mpz_class powersOfTwo(const std::vector<int> &exponents, long constant);

/// The primes and the polynomials of the standard curves, by name.
using NamedModuli = std::vector<std::pair<std::string, mpz_class>>;
const NamedModuli &standardPrimes();
const NamedModuli &standardPolynomials();

/// One way to compile the runtime for one modulus, or one polynomial if `binary`.
struct FieldBuild {
  std::string target;
  mpz_class modulus;
  bool binary = false;
  /// Natively the compiler and its flags; for a chip, more flags.
  std::vector<std::string> flags;
  target::Optimize optimize = target::Optimize::Speed;
  /// For the portable target, which is then written for any size and compiled for this one.
  unsigned limbBits = 0;
  /// False leaves the modulus to the context, as in code for --bits.
  bool specialised = true;

  unsigned bits() const;
  /// Writes the runtime, whose symbols start with `rt_`, and the functions `set_up` and `run` over
  /// it.
  arithmetic::Runtime write(const ScratchFolder &folder) const;
};

std::ostream &operator<<(std::ostream &stream, const FieldBuild &build);

/// A build, loaded into this process or into its chip's simulator.
class LoadedField {
public:
  explicit LoadedField(FieldBuild build);

  enum Operation { Mul, Sqr, Add, Sub, Negate, Invert, Equal, Integer };
  /// Where the result goes.
  enum Place { Apart, OverA, OverB };
  struct Result {
    mpz_class value;
    /// What `invert` or `equal` returned.
    bool mask = false;
    /// Whether the limbs were those that `from_bytes` makes of the value.
    bool reduced = false;
    /// In a simulator.
    simulator::Outcome outcome;
  };
  /// Converts, operates and converts back. `Integer` is `from_integer` of a. In a simulator,
  /// `options` has the settings of the call.
  Result run(Operation operation, const mpz_class &a, const mpz_class &b, Place place = Apart,
             simulator::Call options = {});

  /// As `checkKernel`. In a simulator, it also holds the kernel to its stack and to one sequence of
  /// addresses, under constant interrupts.
  std::string check(target::Kernel kernel, unsigned cases, std::uint64_t features = 0);

  /// One call of `mul`, `invert` or the like, on zeros, in the simulator.
  simulator::Outcome simulate(const std::string &operation);
  static bool takesTwo(const std::string &operation) {
    return operation == "mul" || operation == "add" || operation == "sub";
  }

  const SharedLibrary &library() const { return *library_; }
  const FieldBuild build;
  arithmetic::Runtime runtime;

private:
  /// Returns the result register.
  std::uint64_t call(const std::string &symbol, KernelCall &kernelCall, simulator::Call options,
                     simulator::Outcome &outcome);

  ScratchFolder folder_;
  std::unique_ptr<SharedLibrary> library_;
  std::unique_ptr<Simulation> simulation_;
};

/// Whether the target is native, or has its simulator.
bool canRun(const std::string &target);

/// Runs each operation natively under valgrind, on undefined operands. Returns what it reports.
std::string memcheckField(const FieldBuild &build, bool plantLeak = false);

} // namespace atomc::test
