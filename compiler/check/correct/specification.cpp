#include "check/correct/specification.h"

#include "support/diagnostic.h"
#include "support/number.h"

#include <llvm/ADT/STLExtras.h>

namespace json = llvm::json;

namespace {

constexpr int largestSize = 1 << 20;

bool mapSize(json::ObjectMapper &object, llvm::StringLiteral name, unsigned &size) {
  int read = 0;
  if (!object.map(name, read) || read < 0 || read > largestSize)
    return false;
  size = read;
  return true;
}

bool mapSizes(json::ObjectMapper &object, llvm::StringLiteral name, std::vector<unsigned> &sizes) {
  std::vector<int> read;
  const bool found = object.map(name, read);
  sizes.assign(read.begin(), read.end());
  return found && llvm::all_of(sizes, [](unsigned size) { return size <= largestSize; });
}

} // namespace

// Each toJSON and fromJSON is found by argument-dependent lookup.

namespace atomc::target {

static json::Value toJSON(const Mark &mark) {
  return json::Object{{"name", mark.name},   {"base", mark.base},       {"offset", mark.offset},
                      {"bytes", mark.bytes}, {"signed", mark.isSigned}, {"place", mark.place}};
}

static bool fromJSON(const json::Value &value, Mark &mark, json::Path path) {
  json::ObjectMapper object(value, path);
  return object && object.map("name", mark.name) && object.map("base", mark.base) &&
         mapSize(object, "offset", mark.offset) && mapSize(object, "bytes", mark.bytes) &&
         mark.bytes != 0 && object.map("signed", mark.isSigned) &&
         mapSize(object, "place", mark.place);
}

static json::Value toJSON(const Interior &interior) {
  return json::Object{{"registers", interior.registers}, {"offsets", interior.offsets},
                      {"zero", interior.zero},           {"result", interior.result},
                      {"marks", interior.marks},         {"lemma", interior.lemma}};
}

static bool fromJSON(const json::Value &value, Interior &interior, json::Path path) {
  json::ObjectMapper object(value, path);
  return object && mapSizes(object, "registers", interior.registers) &&
         mapSizes(object, "offsets", interior.offsets) && mapSize(object, "zero", interior.zero) &&
         mapSize(object, "result", interior.result) && object.map("marks", interior.marks) &&
         object.map("lemma", interior.lemma);
}

} // namespace atomc::target

namespace atomc::audit::exact {
namespace {

constexpr int specificationVersion = 1;

json::Object objectOf(const std::map<std::string, std::string> &members) {
  json::Object object;
  for (const auto &[name, text] : members)
    object[name] = text;
  return object;
}

} // namespace

static json::Value toJSON(const Routine &routine) {
  const arithmetic::Contract &contract = routine.contract;
  if (contract.gives.empty())
    return json::Object{{"symbol", routine.symbol}};
  json::Object object{{"symbol", routine.symbol},
                      {"prototype", routine.prototype},
                      {"limbs", routine.limbs},
                      {"needs", contract.needs},
                      {"gives", contract.gives},
                      {"always", contract.always},
                      {"may_alias", json::Array(contract.mayAlias)},
                      {"tables", objectOf(contract.tables)},
                      {"lengths", objectOf(contract.lengths)}};
  if (routine.method != Method::Numbers)
    object["method"] = std::string(arithmetic::methodNames[static_cast<int>(routine.method)]);
  if (routine.interior)
    object["interior"] = *routine.interior;
  return object;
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
  std::string method = "numbers";
  const bool read =
      object.map("prototype", routine.prototype) && mapSize(object, "limbs", routine.limbs) &&
      object.map("needs", contract.needs) && object.map("always", contract.always) &&
      object.map("may_alias", mayAlias) && object.map("tables", contract.tables) &&
      object.map("lengths", contract.lengths) && object.map("interior", routine.interior) &&
      object.mapOptional("method", method);
  contract.mayAlias = {mayAlias.begin(), mayAlias.end()};
  const auto *known = llvm::find(arithmetic::methodNames, method);
  routine.method = static_cast<Method>(known - arithmetic::methodNames.begin());
  return read && known != arithmetic::methodNames.end();
}

json::Value toJson(const Specification &specification) {
  json::Object object{{"version", specificationVersion},
                      {"name", specification.name},
                      {"schedule", specification.schedule},
                      {"obstacle", specification.obstacle},
                      {"exponent_bits", specification.exponentBits},
                      {"vocabulary", specification.vocabulary},
                      {"elements", specification.elements},
                      {"base_elements", specification.baseElements},
                      {"base_operations", specification.baseOperations},
                      {"inner_routines", specification.innerRoutines},
                      {"kernels", specification.kernels},
                      {"pieces", specification.pieces},
                      {"operations", specification.operations},
                      {"calls", specification.calls},
                      {"takes_modulus", specification.takesModulus},
                      {"other_functions", specification.otherFunctions},
                      {"table_lengths", specification.tableLengths},
                      {"base", specification.base ? toHex(*specification.base) : ""},
                      {"untried", objectOf(specification.untried)}};
  if (!specification.parts.empty())
    object["parts"] = json::Array(llvm::map_range(
        specification.parts, [](const Specification &part) { return toJson(part); }));
  return object;
}

Specification specificationFromJson(const json::Value &json) {
  json::Path::Root root("proof");
  json::ObjectMapper object(json, root);
  int version = 0;
  if (object && object.map("version", version) && version != specificationVersion)
    throw Error("the manifest's proof section has version " + std::to_string(version),
                "compile again with this atomc");
  Specification read;
  std::string base;
  const auto isInner = [](const Routine &routine) { return routine.interior.has_value(); };
  if (version == 0 || !object.map("name", read.name) || !object.map("schedule", read.schedule) ||
      !object.map("obstacle", read.obstacle) ||
      !mapSize(object, "exponent_bits", read.exponentBits) || read.exponentBits == 0 ||
      !object.map("vocabulary", read.vocabulary) || !object.map("elements", read.elements) ||
      !object.map("base_elements", read.baseElements) ||
      !object.map("base_operations", read.baseOperations) ||
      !object.map("inner_routines", read.innerRoutines) || !object.map("kernels", read.kernels) ||
      !object.map("pieces", read.pieces) || !object.map("operations", read.operations) ||
      !object.map("calls", read.calls) || !object.map("takes_modulus", read.takesModulus) ||
      !object.map("other_functions", read.otherFunctions) ||
      !mapSizes(object, "table_lengths", read.tableLengths) || !object.mapOptional("base", base) ||
      (!base.empty() && (read.base.emplace().set_str(base, 0) != 0 || *read.base < 0)) ||
      !object.map("untried", read.untried) || !llvm::all_of(read.innerRoutines, isInner) ||
      llvm::any_of(llvm::concat<Routine>(read.kernels, read.pieces, read.operations,
                                         read.baseOperations, read.calls),
                   isInner)) {
    llvm::consumeError(root.getError());
    throw Error("the manifest's proof section is damaged", "compile again");
  }
  if (const json::Array *parts = json.getAsObject()->getArray("parts"))
    for (const json::Value &part : *parts)
      if (read.parts.emplace_back(specificationFromJson(part)).obstacle.empty())
        throw Error("the manifest's proof section is damaged", "compile again");
  return read;
}

} // namespace atomc::audit::exact
