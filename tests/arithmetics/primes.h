#pragma once

#include <gmpxx.h>

#include <string>

namespace atomc::test {

/// "p256", "secp256k1", "25519", "p384", "p521", "modp2048" or "modp3072".
mpz_class standardPrime(const std::string &name);

} // namespace atomc::test
