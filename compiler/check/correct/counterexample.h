#pragma once

#include "check/correct/correct.h"
#include "check/correct/signature.h"
#include "run/simulator/client.h"

#include <gmpxx.h>

namespace atomc::audit::exact {

/// Numbers whose limbs are often extreme, which is what makes a rare carry common.
class AwkwardNumbers {
public:
  explicit AwkwardNumbers(unsigned limbBits) : limbBits_(limbBits) {}
  /// It may also be a small negative number, which stands for one just below a bound.
  mpz_class next(unsigned bits);

private:
  unsigned limbBits_;
  gmp_randclass random_{gmp_randinit_lc_2exp_size, 64};
};

simulator::Bytes bytesOf(const mpz_class &value, unsigned length, ByteOrder order);
mpz_class numberIn(llvm::ArrayRef<std::uint8_t> bytes, ByteOrder order);

/// What a call has given.
struct Replay {
  Bits result = 0;
  std::vector<simulator::Bytes> buffers;
  /// 0 if they are not counted.
  std::uint64_t instructions = 0;
};

/// A simulator, or this machine's processor.
struct Replayer {
  /// Throws simulator::Fault.
  std::function<Replay(const simulator::Call &)> call;
  /// The bits that a modulus may have in `features`, for the processor.
  std::optional<Bits> features;
};

Replayer replayerOf(simulator::Client &simulator);

/// Calls a routine, and gives the first call that breaks its contract. A crash counts only if the
/// proof could not follow the code either.
std::optional<Counterexample> findCounterexample(const Replayer &replayer,
                                                 const std::string &symbol,
                                                 const Signature &signature, unsigned limbBits,
                                                 bool stopped);

} // namespace atomc::audit::exact
