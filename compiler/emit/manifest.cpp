#include "emit/manifest.h"

#include "emit/curve_text.h"
#include "emit/fixed_base.h"
#include "emit/header.h"
#include "emit/operation_header.h"
#include "emit/wrapper_text.h"
#include "request/options.h"
#include "support/version.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/SHA256.h>

namespace atomc::emit {
namespace {

using JsonObject = llvm::json::Object;

constexpr llvm::StringLiteral formatName = "atomc-manifest";
constexpr int formatVersion = 1;

JsonObject describeInterface(const Settings &settings, const Interface &interface) {
  JsonObject object{
      {"function", settings.name},
      {"two_step", !settings.modulus},
      {"bytes", settings.baseBytes()},
      {"exponent_bytes", settings.exponentBytes()},
      {"stack_bytes", interface.stackBytes},
      {"declassify", interface.declassifiesSecrets ? interface.declassify : std::nullopt}};
  if (settings.resultBytes() != settings.baseBytes())
    object["result_bytes"] = settings.resultBytes();
  if (interface.randomized)
    object["randomized"] = true;
  if (!settings.modulus) {
    object["context_bytes"] = interface.contextBytes;
    object["context_stack_bytes"] = interface.twoStepStackBytes;
  }
  return object;
}

llvm::json::Array describeQueueSizes(const Interface &interface) {
  llvm::json::Array queues;
  for (const analysis::QueuePlan &plan : interface.queues)
    queues.push_back(JsonObject{
        {"name", plan.queue.name},
        {"size", plan.size},
        {"failure_probability",
         plan.occupancy ? std::optional(plan.occupancy->overflowProbability) : std::nullopt}});
  return queues;
}

bool isPlainFileName(llvm::StringRef name) {
  return !name.empty() && name.front() != '.' &&
         llvm::all_of(name, [](char c) { return llvm::isAlnum(c) || c == '_' || c == '.'; });
}

llvm::json::Array describeImports(const ir::Schedule &schedule) {
  llvm::json::Array imports;
  for (const ir::Import &import : schedule.imports)
    imports.push_back(JsonObject{{"name", import.name},
                                 {"from", import.fromLibrary ? "library" : "file"},
                                 {"sha256", sha256(import.source->text())}});
  return imports;
}

/// LLVM's parser recurses without a limit.
bool nestsTooDeep(std::string_view text) {
  constexpr int deepest = 32;
  int depth = 0;
  bool inString = false;
  for (std::size_t at = 0; at < text.size() && depth <= deepest; ++at) {
    const char letter = text[at];
    if (letter == '"')
      inString = !inString;
    else if (inString)
      at += letter == '\\';
    else
      depth += (letter == '[' || letter == '{') - (letter == ']' || letter == '}');
  }
  return depth > deepest;
}

} // namespace

std::string sha256(llvm::StringRef bytes) {
  return llvm::toHex(llvm::SHA256::hash(llvm::arrayRefFromStringRef(bytes)), true);
}

File listFiles(const std::string &name, const std::vector<File> &files, JsonObject manifest) {
  JsonObject hashes;
  for (const File &file : files)
    hashes[file.name] = sha256(file.contents);
  manifest["format"] = formatName;
  manifest["format_version"] = formatVersion;
  manifest["name"] = name;
  manifest["files"] = std::move(hashes);
  return {name + ".json", llvm::formatv("{0:2}\n", llvm::json::Value(std::move(manifest))).str(),
          File::Role::Manifest};
}

File makeManifest(const ir::Schedule &schedule, const Package &package, JsonObject extras) {
  const Settings &settings = package.settings;
  JsonObject verdicts;
  for (const auto &[property, verdict] : settings.verdicts)
    verdicts[ir::nameOf(property)] = verify::nameOf(verdict);

  JsonObject manifest{
      {"target", settings.target->name},
      {"source", JsonObject{{"schedule", schedule.name},
                            {"sha256", sha256(schedule.source->text())},
                            {"imports", describeImports(schedule)}}},
      {"versions", JsonObject{{"atomc", version()}, {"llvm", LLVM_VERSION_STRING}}},
      {"options", request::recordOptions(settings, !package.interface.queues.empty())},
      {"interface", schedule.isOperation() ? operationInterfaceRecord(settings, package.interface)
                                           : describeInterface(settings, package.interface)},
      {"verdicts", std::move(verdicts)},
      {"leaks", declaredLeaks(schedule, settings)},
      {"assumptions", assumptions(settings)}};
  if (schedule.isOperation())
    manifest["operation"] = operationRecord(schedule, settings);
  else if (!schedule.parameters[ir::exponentParameter].secret)
    (*manifest.getObject("interface"))["public_exponent"] = true;
  if (schedule.isWrapper())
    manifest["wrapper"] = wrapperRecord(schedule, settings);
  else if (!schedule.isOperation() && schedule.pairs() > 1)
    manifest["parameters"] = parameterRecords(settings);
  if (settings.fixedBase)
    manifest["base"] = baseRecord(settings, package.interface);
  if (settings.curve)
    manifest["curve"] = curveRecord(settings);
  if (const std::string &parameters = settings.arithmetic.parameters; !parameters.empty())
    manifest["arithmetic"] = llvm::cantFail(llvm::json::parse(parameters));
  if (!package.interface.queues.empty())
    manifest["queues"] = describeQueueSizes(package.interface);
  for (auto &[key, value] : extras)
    manifest[key] = std::move(value);
  return listFiles(settings.name, package.files, std::move(manifest));
}

std::optional<JsonObject> parseManifest(std::string_view text) {
  if (nestsTooDeep(text))
    return std::nullopt;
  llvm::Expected<llvm::json::Value> parsed = llvm::json::parse(text);
  if (!parsed) {
    llvm::consumeError(parsed.takeError());
    return std::nullopt;
  }
  JsonObject *object = parsed->getAsObject();
  if (!object || object->getString("format") != formatName ||
      object->getInteger("format_version") != formatVersion || !object->getObject("files"))
    return std::nullopt;
  // A listed file gets removed, so none may lie outside the folder.
  for (const auto &entry : *object->getObject("files"))
    if (!isPlainFileName(entry.first))
      return std::nullopt;
  return std::move(*object);
}

std::optional<std::vector<std::string>> filesListedIn(std::string_view manifest) {
  const std::optional<JsonObject> object = parseManifest(manifest);
  if (!object)
    return std::nullopt;
  std::vector<std::string> names;
  for (const auto &entry : *object->getObject("files"))
    names.push_back(entry.first.str());
  return names;
}

} // namespace atomc::emit
