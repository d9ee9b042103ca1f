#include "arithmetic/amns/parameter_file.h"

#include "support/diagnostic.h"
#include "support/files.h"
#include "support/number.h"
#include "support/wording.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/SHA256.h>

namespace atomc::amns {
namespace {

constexpr llvm::StringLiteral parameterFormat = "atomc-amns";
constexpr int parameterVersion = 1;
constexpr std::size_t maxParameterBytes = 1 << 18;

/// Of the values, so that white space and the order of the keys do not matter. The bounds alone
/// would let a slightly different rho pass.
std::string checksumOf(const Parameters &parameters) {
  const auto &[prime, word, ring, gamma, rho, zero, barrett] = parameters;
  Polynomial values{prime, word, ring.n, ring.lambda, gamma, rho, barrett ? 1 : 0};
  llvm::append_range(values, zero);
  llvm::SHA256 hash;
  for (const mpz_class &value : values)
    hash.update(value.get_str() + ' ');
  return llvm::toHex(hash.final(), true);
}

class ParameterReader {
public:
  ParameterReader(std::string_view text, const std::string &path)
      : context_(quote(path) + " is not a valid AMNS parameter file: ") {
    // LLVM's parser recurses without a limit.
    if (llvm::count(text, '[') + llvm::count(text, '{') > 16)
      refuse("it has too many brackets");
    llvm::Expected<llvm::json::Value> parsed = llvm::json::parse(text);
    if (!parsed)
      refuse("it is not JSON: " + llvm::toString(parsed.takeError()));
    if (!parsed->getAsObject() || parsed->getAsObject()->getString("format") != parameterFormat)
      refuse("its \"format\" is not \"" + parameterFormat.str() + '"');
    object_ = std::move(*parsed->getAsObject());
    if (const int version = small("format_version"); version != parameterVersion)
      refuse("it has version " + std::to_string(version) + ", and this atomc reads version " +
             std::to_string(parameterVersion));
  }

  System read() const {
    Parameters parameters{.prime = number(member("prime"), "prime"),
                          .coefficientBits = static_cast<unsigned>(small("coefficient_bits")),
                          .ring = {static_cast<unsigned>(small("n")), small("lambda")},
                          .gamma = number(member("gamma"), "gamma"),
                          .rho = number(member("rho"), "rho")};
    const llvm::json::Array *zero = member("M").getAsArray();
    if (!zero)
      refuse("\"M\" is not a list");
    for (const llvm::json::Value &coefficient : *zero)
      parameters.zero.push_back(number(coefficient, "M"));
    const std::optional<bool> barrett = member("barrett").getAsBoolean();
    if (!barrett)
      refuse("\"barrett\" is neither true nor false");
    parameters.barrett = *barrett;

    System system = checkSystem(parameters, context_);
    if (!member("checksum").getAsString().value_or("").equals_insensitive(checksumOf(parameters)))
      refuse("its checksum does not match, so it has been changed");
    return system;
  }

private:
  [[noreturn]] void refuse(const std::string &why) const {
    throw Error(context_ + why, "'atomc amns' writes a right one");
  }

  const llvm::json::Value &member(const std::string &key) const {
    const llvm::json::Value *value = object_.get(key);
    if (!value)
      refuse("it has no \"" + key + '"');
    return *value;
  }

  mpz_class number(const llvm::json::Value &value, const std::string &key) const {
    if (const std::optional<std::int64_t> integer = value.getAsInteger())
      return static_cast<long>(*integer);
    llvm::StringRef text = value.getAsString().value_or("");
    const bool negative = text.consume_front("-");
    const std::optional<mpz_class> natural = parseNatural(text);
    if (!natural)
      refuse('"' + key + "\" is not an integer; a large one must stand in quotes");
    return negative ? mpz_class(-*natural) : *natural;
  }

  int small(const std::string &key) const {
    const mpz_class value = number(member(key), key);
    if (bitLength(value) > 30)
      refuse('"' + key + "\" is out of range");
    return static_cast<int>(value.get_si());
  }

  std::string context_;
  llvm::json::Object object_;
};

} // namespace

std::string formatParameters(const Parameters &parameters) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  llvm::json::OStream json(stream, 2);
  json.object([&] {
    json.attribute("format", parameterFormat);
    json.attribute("format_version", parameterVersion);
    json.attribute("prime", parameters.prime.get_str());
    json.attribute("coefficient_bits", parameters.coefficientBits);
    json.attribute("n", parameters.ring.n);
    json.attribute("lambda", parameters.ring.lambda);
    json.attribute("gamma", parameters.gamma.get_str());
    json.attribute("rho", parameters.rho.get_str());
    json.attributeArray("M", [&] {
      for (const mpz_class &coefficient : parameters.zero)
        json.value(coefficient.get_str());
    });
    json.attribute("barrett", parameters.barrett);
    json.attribute("checksum", checksumOf(parameters));
  });
  return text + '\n';
}

System parseParameters(std::string_view text, const std::string &path) {
  return ParameterReader(text, path).read();
}

System loadParameters(const std::string &path) {
  return parseParameters(readTextFile(path, maxParameterBytes)->text(), path);
}

} // namespace atomc::amns
