#pragma once

#include "emit/package.h"

namespace atomc::run {

using Bytes = std::vector<std::uint8_t>;

/// Each must fit the byte string that the generated function takes. On a curve the base, like the
/// result, is a packed point, and the modulus is 0.
struct Operands {
  mpz_class base;
  mpz_class exponent;
  mpz_class modulus;
  /// One for each of Settings::parameters.
  std::vector<mpz_class> parameters;
  /// For randomized code. Without one, the random bytes come from the system.
  std::optional<std::uint64_t> seed;
  /// For an operation, in place of the numbers: the bytes of each input.
  std::vector<Bytes> inputs;
};

/// What a simulator counted in one call.
struct Cost {
  std::uint64_t instructions = 0;
  std::uint64_t cycles = 0;
};

struct Measurements {
  /// NAME_init, and NAME_exp. With a built-in modulus the second is all of NAME.
  Cost setup;
  Cost exponentiation;
  std::uint32_t stackBytes = 0;
  std::uint32_t flashBytes = 0;
};

struct Execution {
  /// What the generated function returned.
  int status = 0;
  /// Its bytes as one big-endian number.
  mpz_class result;
  /// How often the bodies of atomic loops ran.
  std::uint64_t rounds = 0;
  std::optional<Measurements> measurements;
};

/// A package that is ready to be called.
class Executable {
public:
  virtual ~Executable() = default;
  virtual Execution run(const Operands &operands) = 0;
};

/// Big-endian.
Bytes toBytes(const mpz_class &natural, unsigned length);
/// The further parameters that are not built in.
std::vector<Bytes> furtherBytes(const Operands &operands, const emit::Settings &settings);
mpz_class fromBytes(const Bytes &bytes);

/// The length of the result of an operation, or of a schedule.
unsigned resultBytesOf(const emit::Settings &settings, const emit::Interface &interface);

} // namespace atomc::run
