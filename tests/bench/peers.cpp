#include "tests/bench/parts.h"

#include <openssl/bn.h>
#include <openssl/opensslv.h>
#ifdef ATOMC_HAS_BEARSSL
#include <bearssl.h>
#endif

#include <memory>

namespace atomc::bench {
namespace {

Contender openSsl(const Problem &problem) {
  const auto number = [&](const mpz_class &value) {
    const Bytes bytes = problem.bytes(value);
    return std::shared_ptr<BIGNUM>(BN_bin2bn(bytes.data(), bytes.size(), nullptr), BN_free);
  };
  const auto n = number(problem.modulus), m = number(problem.base), d = number(problem.exponent);
  const auto r = number(0);
  const std::shared_ptr<BN_CTX> scratch(BN_CTX_new(), BN_CTX_free);
  const std::shared_ptr<BN_MONT_CTX> context(BN_MONT_CTX_new(), BN_MONT_CTX_free);
  BN_MONT_CTX_set(context.get(), n.get(), scratch.get());
  return {"OpenSSL " OPENSSL_VERSION_STR,
          [=] {
            BN_mod_exp_mont_consttime(r.get(), m.get(), d.get(), n.get(), scratch.get(),
                                      context.get());
          },
          [=] {
            Bytes bytes(BN_num_bytes(r.get()));
            BN_bn2bin(r.get(), bytes.data());
            return fromBytes(bytes);
          }};
}

Contender gmp(const Problem &problem) {
  const auto limbs = [](const mpz_class &value) { return mpz_limbs_read(value.get_mpz_t()); };
  const mp_size_t size = mpz_size(problem.modulus.get_mpz_t());
  const mp_size_t baseSize = mpz_size(problem.base.get_mpz_t());
  // The result, then scratch space.
  const auto memory = std::make_shared<std::vector<mp_limb_t>>(
      size + mpn_sec_powm_itch(baseSize, problem.bits, size));
  return {std::string("GMP ") + gmp_version,
          [=, &problem] {
            mpn_sec_powm(memory->data(), limbs(problem.base), baseSize, limbs(problem.exponent),
                         problem.bits, limbs(problem.modulus), size, memory->data() + size);
          },
          [=] {
            mpz_t view;
            return mpz_class(mpz_roinit_n(view, memory->data(), size));
          }};
}

#ifdef ATOMC_HAS_BEARSSL
/// Its public RSA operation is its constant-time exponentiation, with set-up included.
Contender bearSsl(const Problem &problem) {
  const auto value = std::make_shared<Bytes>();
  return {"BearSSL",
          [value, n = problem.bytes(problem.modulus), m = problem.bytes(problem.base),
           d = problem.bytes(problem.exponent)]() mutable {
            const br_rsa_public_key key{n.data(), n.size(), d.data(), d.size()};
            *value = m;
            br_rsa_public_get_default()(value->data(), value->size(), &key);
          },
          [value] { return fromBytes(*value); }};
}
#endif

} // namespace

std::vector<Contender> peers(const Problem &problem) {
  std::vector<Contender> all{openSsl(problem), gmp(problem)};
#ifdef ATOMC_HAS_BEARSSL
  if (problem.bits <= 4096)
    all.push_back(bearSsl(problem));
#endif
  return all;
}

} // namespace atomc::bench
