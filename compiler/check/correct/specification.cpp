#include "check/correct/specification.h"

#include "support/diagnostic.h"

namespace json = llvm::json;

namespace atomc::audit::exact {
namespace {

constexpr int specificationVersion = 1;

json::Object objectOf(const std::map<std::string, std::string> &members) {
  json::Object object;
  for (const auto &[name, text] : members)
    object[name] = text;
  return object;
}

bool mapSize(json::ObjectMapper &object, llvm::StringLiteral name, unsigned &size) {
  constexpr int largest = 1 << 20;
  int read = 0;
  if (!object.map(name, read) || read < 0 || read > largest)
    return false;
  size = read;
  return true;
}

} // namespace

// These two are found by argument-dependent lookup.

static json::Value toJSON(const Routine &routine) {
  const arithmetic::Contract &contract = routine.contract;
  if (contract.gives.empty())
    return json::Object{{"symbol", routine.symbol}};
  return json::Object{{"symbol", routine.symbol},
                      {"prototype", routine.prototype},
                      {"limbs", routine.limbs},
                      {"needs", contract.needs},
                      {"gives", contract.gives},
                      {"always", contract.always},
                      {"may_alias", json::Array(contract.mayAlias)},
                      {"tables", objectOf(contract.tables)},
                      {"lengths", objectOf(contract.lengths)}};
}

static bool fromJSON(const json::Value &value, Routine &routine, json::Path path) {
  json::ObjectMapper object(value, path);
  arithmetic::Contract &contract = routine.contract;
  if (!object || !object.map("symbol", routine.symbol) ||
      !object.mapOptional("gives", contract.gives))
    return false;
  if (contract.gives.empty())
    return true;
  std::vector<std::string> mayAlias;
  const bool read = object.map("prototype", routine.prototype) &&
                    mapSize(object, "limbs", routine.limbs) &&
                    object.map("needs", contract.needs) && object.map("always", contract.always) &&
                    object.map("may_alias", mayAlias) && object.map("tables", contract.tables) &&
                    object.map("lengths", contract.lengths);
  contract.mayAlias = {mayAlias.begin(), mayAlias.end()};
  return read;
}

json::Value toJson(const Specification &specification) {
  return json::Object{{"version", specificationVersion},
                      {"name", specification.name},
                      {"schedule", specification.schedule},
                      {"obstacle", specification.obstacle},
                      {"exponent_bits", specification.exponentBits},
                      {"vocabulary", specification.vocabulary},
                      {"elements", specification.elements},
                      {"kernels", specification.kernels},
                      {"calls", specification.calls},
                      {"takes_modulus", specification.takesModulus},
                      {"other_functions", specification.otherFunctions},
                      {"declassifier", specification.declassifier}};
}

Specification specificationFromJson(const json::Value &json) {
  json::Path::Root root("proof");
  json::ObjectMapper object(json, root);
  int version = 0;
  if (object && object.map("version", version) && version != specificationVersion)
    throw Error("the manifest's proof section has version " + std::to_string(version),
                "compile again with this atomc");
  Specification read;
  if (version == 0 || !object.map("name", read.name) || !object.map("schedule", read.schedule) ||
      !object.map("obstacle", read.obstacle) ||
      !mapSize(object, "exponent_bits", read.exponentBits) || read.exponentBits == 0 ||
      !object.map("vocabulary", read.vocabulary) || !object.map("elements", read.elements) ||
      !object.map("kernels", read.kernels) || !object.map("calls", read.calls) ||
      !object.map("takes_modulus", read.takesModulus) ||
      !object.map("other_functions", read.otherFunctions) ||
      !object.map("declassifier", read.declassifier)) {
    llvm::consumeError(root.getError());
    throw Error("the manifest's proof section is damaged", "compile again");
  }
  return read;
}

} // namespace atomc::audit::exact
