// Variable-base scalar multiplication: on this machine beside OpenSSL, and in the simulators.

#include "curves/curve_file.h"
#include "support/number.h"
#include "tests/bench/parts.h"
#include "tests/bench/race.h"
#include "tests/support/shared_library.h"

#include <llvm/Support/JSON.h>
#include <openssl/ec.h>
#include <openssl/objects.h>

#include <cstdio>
#include <memory>
#include <stdexcept>

namespace atomc::bench {
namespace {

const std::vector<std::string> curveSchedules{"fixed_window", "signed_window", "montgomery_ladder"};

Bytes bigEndian(const mpz_class &number, unsigned length) {
  Bytes bytes(length);
  mpz_export(bytes.data() + length - (bitLength(number) + 7) / 8, nullptr, 1, 1, 0, 0,
             number.get_mpz_t());
  return bytes;
}

/// A random point and a full-length scalar, the same in every run.
struct PointProblem {
  explicit PointProblem(const std::string &name) : curve(curves::loadCurve(name)) {
    gmp_randclass random(gmp_randinit_mt);
    base = curve.multiply(random.get_z_range(curve.order), curve.generator);
    scalar = curve.order - 1 - random.get_z_range(curve.order / 4);
    product = curve.multiply(scalar, base);
  }

  /// X and then Y.
  Bytes bytes(const curves::Point &point) const {
    const unsigned length = curve.field.bytes();
    return bigEndian((point.x << 8 * length) + point.y, 2 * length);
  }
  Bytes scalarBytes() const { return bigEndian(scalar, (bitLength(curve.order) + 7) / 8); }
  void check(const std::string &who, bool right) const {
    if (!right)
      throw std::runtime_error(who + " gives a wrong result on " + curve.name);
  }

  curves::Curve curve;
  curves::Point base;
  mpz_class scalar;
  curves::Point product;
};

/// EC_POINT_mul alone: unlike the generated function, it neither checks its point nor makes the
/// result affine.
Contender openSslCurve(const PointProblem &problem, const char *name) {
  const std::shared_ptr<EC_GROUP> group(EC_GROUP_new_by_curve_name(OBJ_sn2nid(name)),
                                        EC_GROUP_free);
  const std::shared_ptr<BN_CTX> scratch(BN_CTX_new(), BN_CTX_free);
  const std::shared_ptr<EC_POINT> base(EC_POINT_new(group.get()), EC_POINT_free);
  const std::shared_ptr<EC_POINT> product(EC_POINT_new(group.get()), EC_POINT_free);
  const Bytes digits = problem.scalarBytes();
  const std::shared_ptr<BIGNUM> scalar(BN_bin2bn(digits.data(), digits.size(), nullptr), BN_free);
  Bytes encoded = problem.bytes(problem.base);
  encoded.insert(encoded.begin(), POINT_CONVERSION_UNCOMPRESSED);
  EC_POINT_oct2point(group.get(), base.get(), encoded.data(), encoded.size(), scratch.get());
  return {"OpenSSL " OPENSSL_VERSION_STR,
          [=] {
            EC_POINT_mul(group.get(), product.get(), nullptr, base.get(), scalar.get(),
                         scratch.get());
          },
          [=]() mutable {
            EC_POINT_point2oct(group.get(), product.get(), POINT_CONVERSION_UNCOMPRESSED,
                               encoded.data(), encoded.size(), scratch.get());
            return fromBytes({encoded.begin() + 1, encoded.end()});
          }};
}

/// As `atomc compile` delivers it, built with -O2.
Contender generatedCurve(const PointProblem &problem, const std::string &schedule) {
  const test::ScratchFolder folder;
  test::runOrThrow({ATOMC_PROGRAM, "compile", schedule, "--curve", problem.curve.name, "--name",
                    "multiply", "-o", folder.path()});
  const auto library = std::make_shared<test::SharedLibrary>(
      folder, std::vector<std::string>{ATOMC_C_COMPILER, "-O2"});
  auto *multiply = library->function<int(void *, const void *, const void *)>("multiply");
  const auto result = std::make_shared<Bytes>(problem.bytes(problem.base));
  return {'`' + schedule + '`',
          [library, multiply, result, base = *result, scalar = problem.scalarBytes()] {
            multiply(result->data(), base.data(), scalar.data());
          },
          [result] { return fromBytes(*result); }};
}

void simulateCurve(const PointProblem &problem, const std::string &chip,
                   const std::string &schedule, const char *protection) {
  const llvm::json::Value json = llvm::cantFail(llvm::json::parse(test::runOrThrow(
      {ATOMC_PROGRAM, "run", schedule, "--json", "--target", chip, "--curve", problem.curve.name,
       "--point", toHex(problem.base.x) + ',' + toHex(problem.base.y), "--exponent",
       toHex(problem.scalar), "--protect", protection})));
  const llvm::json::Object &fields = *json.getAsObject();
  problem.check(schedule + " on " + chip, fields.getString("result") == toText(problem.product));
  const auto count = [&](const char *name) { return fields.getNumber(name).value(); };
  std::printf("| %s | %s | `%s` | %s | %.3f | %.3f | %.0f | %.0f |\n", chip.c_str(),
              problem.curve.name.c_str(), schedule.c_str(), protection, count("instructions") / 1e6,
              count("cycles") / 1e6, count("flash_bytes"), count("stack_bytes"));
}

} // namespace

void benchCurves(const Options &options) {
  std::puts("\nA scalar times a variable point on this machine. A ratio is of the best times, and "
            "in brackets the median of the rounds.\n\n"
            "| Curve | Code | Microseconds | / OpenSSL |\n|---|---|---|---|");
  for (const auto &[name, openSslName] : {std::pair("p256", "prime256v1"),
                                          {"b163", "sect163r2"},
                                          {"p384", "secp384r1"},
                                          {"secp256k1", "secp256k1"},
                                          {"b283", "sect283r1"}}) {
    const PointProblem problem(name);
    std::vector<Contender> contenders{openSslCurve(problem, openSslName)};
    for (const std::string &schedule : curveSchedules)
      contenders.push_back(generatedCurve(problem, schedule));
    const mpz_class expected = fromBytes(problem.bytes(problem.product));
    const Race race(
        contenders,
        [&](const Contender &each) { problem.check(each.name, each.result() == expected); }, 4,
        CLOCK_THREAD_CPUTIME_ID, options.seconds);
    for (std::size_t i = 0; i < contenders.size(); ++i)
      std::printf("| %s | %s | %.1f | %.2f (%.2f) |\n", name, contenders[i].name.c_str(),
                  race.bestMicroseconds(i), race.bestRatio(i, 0), race.medianRatio(i, 0));
  }
}

void benchCurveChips(const Options &options) {
  std::puts("\nA scalar times a variable point in the simulators; counts in millions, memory in "
            "bytes.\n\n| Target | Curve | Schedule | Protection | Instructions | Cycles | Flash | "
            "Stack |\n"
            "|---|---|---|---|---|---|---|---|");
  for (const std::string &chip : options.chips)
    for (const char *name : {"p256", "ed25519", "b163"})
      for (const std::string &schedule : curveSchedules)
        for (const char *protection : protections)
          simulateCurve(PointProblem(name), chip, schedule, protection);
}

} // namespace atomc::bench
