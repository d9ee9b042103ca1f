#include "check/audit.h"

#include "support/number.h"
#include "support/wording.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

#include <set>

namespace atomc::audit {

namespace json = llvm::json;

namespace {

constexpr int requestVersion = 1;

[[noreturn]] void refuseArgument(llvm::StringRef text) {
  throw Error("cannot read the argument " + quote(text),
              "write NAME=secret[BYTES] or NAME=public[BYTES] for a buffer, NAME=secret for a "
              "secret value, and NAME=NUMBER or NAME=public for a public one");
}

Argument parseArgument(llvm::StringRef text) {
  const auto number = [&](llvm::StringRef digits) -> std::uint32_t {
    const auto value = parseNatural(digits.trim());
    if (!value || bitLength(*value) > 32)
      refuseArgument(text);
    return value->get_ui();
  };
  const std::string name = text.split('=').first.trim().str();
  llvm::StringRef rest = text.split('=').second.trim();
  if (name.empty() || !llvm::all_of(name, llvm::isPrint))
    refuseArgument(text);
  if (rest == "secret")
    return {Argument::Kind::SecretValue, name};
  if (rest == "public")
    return {Argument::Kind::AnyPublicValue, name};
  const bool secret = rest.consume_front("secret[");
  if (!secret && !rest.consume_front("public["))
    return {Argument::Kind::PublicValue, name, number(rest)};
  if (!rest.consume_back("]"))
    refuseArgument(text);
  return {secret ? Argument::Kind::SecretBuffer : Argument::Kind::PublicBuffer, name,
          rest.empty() ? 0 : number(rest)};
}

std::string toString(const Argument &argument) {
  const std::string size = '[' + (argument.number ? std::to_string(argument.number) : "") + ']';
  switch (argument.kind) {
  case Argument::Kind::SecretValue:
    return "secret";
  case Argument::Kind::PublicValue:
    return std::to_string(argument.number);
  case Argument::Kind::AnyPublicValue:
    return "public";
  case Argument::Kind::PublicBuffer:
    return "public" + size;
  default:
    return "secret" + size;
  }
}

std::vector<std::string> symbolsOfParts(const Request &request, const std::string &name,
                                        const char *suffix) {
  std::vector<std::string> symbols = request.parts.empty() ? std::vector{name} : request.parts;
  for (std::string &symbol : symbols)
    symbol += suffix;
  return symbols;
}

/// A manifest names the helpers of one role in a string, or in a list if there are several.
json::Value helpersToJson(const std::vector<std::string> &names) {
  if (names.size() > 1)
    return names;
  return names.empty() ? std::string() : names.front();
}

struct HelperNames {
  std::vector<std::string> &names;
};

bool fromJSON(const json::Value &value, HelperNames &helpers, json::Path path) {
  const std::optional<llvm::StringRef> name = value.getAsString();
  if (name && !name->empty())
    helpers.names.push_back(name->str());
  return name || json::fromJSON(value, helpers.names, path);
}

} // namespace

Request requestForGenerated(const std::string &name, const std::vector<std::string> &parts) {
  Request request{.parts = parts, .statusFunctions = {name + "_run_schedule"}};
  request.drawers = symbolsOfParts(request, name, "_rt_draw");
  request.declassifiers = symbolsOfParts(request, name, "_declassify");
  request.locators = symbolsOfParts(request, name, "_locate");
  if (parts.empty())
    request.statusFunctions.push_back(name + "_run_setup");
  return request;
}

void addPowerCheck(Request &request, const std::string &name) {
  request.revealers = symbolsOfParts(request, name, "_rt_codes_reveal");
  request.encoders = symbolsOfParts(request, name, "_rt_codes_encode");
  request.scalarPrefixes = symbolsOfParts(request, name, "_rt_scalar_");
  std::set<std::string> secret;
  std::set<std::string> others;
  for (const Scenario &calls : request.scenarios)
    for (const Call &call : calls)
      for (const Argument &argument : call.arguments)
        (argument.kind == Argument::Kind::SecretBuffer ? secret : others).insert(argument.name);

  const bool isOperation = !request.parts.empty();
  if (isOperation)
    request.calleePrefixes = symbolsOfParts(request, name, "_run_callee");
  if (!isOperation && !others.contains("public exponent"))
    request.keys.insert(request.keys.begin(), "exponent");
  // Without its key, nothing would be a finding.
  for (const std::string &key : request.keys)
    if (!secret.contains(key))
      throw Error("the manifest is damaged: no function takes a secret " + key, "compile again");
  // With no key, only a further parameter or a random integer can be held as codes.
  const auto isFurther = [](const std::string &each) { return each.ends_with("_bytes"); };
  if (!request.keys.empty())
    request.key = isOperation ? llvm::join(request.keys, " or ") : request.keys.front();
  else if (others.contains("random") || llvm::any_of(secret, isFurther))
    request.key = isOperation ? "random bytes" : "exponent";
}

std::vector<Argument> parseArguments(std::string_view text) {
  std::vector<Argument> arguments;
  std::set<std::string> names;
  if (llvm::StringRef(text).trim().empty())
    return arguments;
  for (const llvm::StringRef item : llvm::split(text, ',')) {
    arguments.push_back(parseArgument(item.trim()));
    if (!names.insert(arguments.back().name).second)
      throw Error("two arguments are named " + quote(arguments.back().name), "rename one");
  }
  return arguments;
}

std::string toString(const std::vector<Argument> &arguments) {
  std::string text;
  for (const Argument &argument : arguments)
    text += (text.empty() ? "" : ", ") + argument.name + '=' + toString(argument);
  return text;
}

json::Value toJson(const Request &request) {
  json::Array scenarios;
  for (const Scenario &scenario : request.scenarios) {
    json::Array calls;
    for (const Call &call : scenario)
      calls.push_back(json::Object{{"function", call.function},
                                   {"arguments", toString(call.arguments)},
                                   {"stack_bytes", call.claimedStackBytes},
                                   {"result_bytes", call.resultBytes}});
    scenarios.push_back(std::move(calls));
  }
  json::Object record{{"version", requestVersion},
                      {"scenarios", std::move(scenarios)},
                      {"declassifier", helpersToJson(request.declassifiers)},
                      {"locator", helpersToJson(request.locators)},
                      {"drawer", helpersToJson(request.drawers)},
                      {"status_functions", request.statusFunctions},
                      {"secret_addresses", request.secretAddresses}};
  if (!request.parts.empty())
    record["parts"] = request.parts;
  if (!request.keys.empty())
    record[request.parts.empty() ? "further_keys" : "keys"] = request.keys;
  return record;
}

/// Found by argument-dependent lookup.
static bool fromJSON(const json::Value &value, Call &call, json::Path path) {
  json::ObjectMapper object(value, path);
  std::string arguments;
  std::optional<std::uint64_t> stackBytes;
  std::optional<std::uint64_t> resultBytes;
  if (!object || !object.map("function", call.function) || !object.map("arguments", arguments) ||
      !object.map("stack_bytes", stackBytes) || !object.map("result_bytes", resultBytes))
    return false;
  if (stackBytes > ~0U || resultBytes > maxResultBytes) {
    path.report("a size is too large");
    return false;
  }
  call.arguments = parseArguments(arguments);
  call.claimedStackBytes = stackBytes;
  call.resultBytes = resultBytes;
  return true;
}

Request requestFromJson(const json::Value &json) {
  json::Path::Root root("audit");
  json::ObjectMapper object(json, root);
  int version = 0;
  if (object && object.map("version", version) && version != requestVersion)
    throw Error("the manifest's audit section has version " + std::to_string(version),
                "compile again with this atomc");
  Request request;
  HelperNames declassifiers{request.declassifiers};
  HelperNames locators{request.locators};
  HelperNames drawers{request.drawers};
  if (version == 0 || !object.map("scenarios", request.scenarios) ||
      !object.map("declassifier", declassifiers) || !object.map("locator", locators) ||
      !object.mapOptional("drawer", drawers) || !object.mapOptional("parts", request.parts) ||
      !object.mapOptional(request.parts.empty() ? llvm::StringLiteral("further_keys")
                                                : llvm::StringLiteral("keys"),
                          request.keys) ||
      !object.map("status_functions", request.statusFunctions) ||
      !object.map("secret_addresses", request.secretAddresses))
    throw Error("the manifest is damaged: " + llvm::toString(root.getError()), "compile again");
  return request;
}

} // namespace atomc::audit
