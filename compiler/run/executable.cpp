#include "run/executable.h"

#include "support/number.h"

#include <stdexcept>

namespace atomc::run {

Bytes toBytes(const mpz_class &natural, unsigned length) {
  const unsigned used = (bitLength(natural) + 7) / 8;
  if (used > length)
    throw std::logic_error("an operand is longer than its byte string");
  Bytes bytes(length);
  mpz_export(bytes.data() + (length - used), nullptr, 1, 1, 1, 0, natural.get_mpz_t());
  return bytes;
}

std::vector<Bytes> furtherBytes(const Operands &operands, const emit::Settings &settings) {
  std::vector<Bytes> strings;
  for (std::size_t at = 0; at < settings.parameters.size(); ++at)
    if (const lower::Parameter &parameter = settings.parameters[at]; !parameter.value)
      strings.push_back(toBytes(operands.parameters.at(at), settings.bytesOf(parameter)));
  return strings;
}

mpz_class fromBytes(const Bytes &bytes) {
  mpz_class natural;
  mpz_import(natural.get_mpz_t(), bytes.size(), 1, 1, 1, 0, bytes.data());
  return natural;
}

unsigned resultBytesOf(const emit::Settings &settings, const emit::Interface &interface) {
  if (settings.parts.empty())
    return settings.resultBytes();
  const lower::Signature &signature = interface.entryPoints.front().signature;
  const auto result = std::ranges::find(signature, lower::FormalParameter::Role::Result,
                                        &lower::FormalParameter::role);
  return result == signature.end() ? 0 : result->bytes;
}

} // namespace atomc::run
