#include "driver/manifest_request.h"

#include "ir/claims.h"
#include "request/options.h"
#include "support/files.h"
#include "support/limits.h"
#include "support/wording.h"

#include <llvm/Support/FormatVariadic.h>

#include <algorithm>

namespace atomc::driver {
namespace {

using request::Recorded;

/// The values of an option as a command line would give them; none if it was not given.
std::vector<std::string> recordedValues(const ManifestFile &manifest,
                                        const request::Option &option) {
  std::vector<std::string> texts;
  if (!manifest.find(option.path) && option.whenMissing)
    texts.emplace_back(option.whenMissing);
  else if (option.shape == request::Shape::Assignments)
    for (const auto &[name, value] : manifest.texts(option.path))
      texts.push_back(llvm::formatv("{0}={1}", name, value));
  else if (option.shape == request::Shape::CommaList)
    for (const llvm::json::Value &item : manifest.list(option.path))
      texts.push_back(manifest.textOf(&item, option.path));
  else if (manifest.find(option.path) || option.recorded == Recorded::Always)
    texts.push_back(manifest.text(option.path));
  return texts;
}

/// A manifest has what was settled, and so has some values that others implied and exclude.
bool isImplied(const ManifestFile &manifest, llvm::StringRef flag) {
  if (manifest.find("operation") && llvm::is_contained({"bits", "exponent-bits", "arith"}, flag))
    return flag == "arith" ? !manifest.find("options.arith")
                           : flag != "bits" || manifest.text("options.bits") == "0";
  if (flag == "arith")
    return manifest.text("options.arith") == "binary";
  return flag == "modulus"
             ? manifest.find("curve") != nullptr
             : flag == "bits" && (manifest.find("curve") || manifest.find("options.modulus"));
}

request::Input heldInManifest(const std::string &name, std::string text) {
  return {name, std::make_shared<const SourceFile>(name, std::move(text))};
}

/// In the syntax of a curve file, so that it passes the same checks.
request::Input recordedCurve(const ManifestFile &manifest) {
  std::string file;
  for (const std::string key : {"name", "form", "a", "b", "d", "order", "cofactor"})
    if (manifest.find("curve." + key))
      file += llvm::formatv("{0} = {1}\n", key, manifest.text("curve." + key));
  const char *field = manifest.text("curve.form") == "binary" ? "polynomial" : "p";
  const std::string modulus = manifest.text("curve.modulus");
  const std::string generator = manifest.text("curve.generator");
  const auto [x, y] = llvm::StringRef(generator).split(' ');
  file += llvm::formatv("{0} = {1}\ngx = {2}\ngy = {3}\n", field, modulus, x, y);
  return heldInManifest("from_the_manifest.curve", file);
}

const llvm::json::Value *memberOf(const llvm::json::Value &value, llvm::StringRef key) {
  return value.getAsObject() ? value.getAsObject()->get(key) : nullptr;
}

void readWrapper(const ManifestFile &manifest, SourceFinder &finder, Request &request) {
  const std::string choices = manifest.find("operation") ? "operation.choices" : "wrapper.choices";
  for (const llvm::json::Value &choice : manifest.list(choices)) {
    const auto text = [&](llvm::StringRef key) {
      return manifest.textOf(memberOf(choice, key), choices);
    };
    request.definitions.schedules[text("role")] =
        finder.find(SourceFinder::Kind::Schedule, text("name"), text("sha256"));
  }
  for (const llvm::json::Value &parameter : manifest.list("wrapper.parameters"))
    if (const llvm::json::Value *bits = memberOf(parameter, "bits"); bits && !bits->getAsNull()) {
      const std::string name = manifest.textOf(memberOf(parameter, "name"), "wrapper.parameters");
      request.parameterBits[name] =
          readCountArgument(manifest.textOf(bits, "wrapper.parameters"),
                            "the length of " + quote(name), limits::exponentBits);
    }
}

} // namespace

Request readRequest(const ManifestFile &manifest, SourceFinder &finder) {
  using Kind = SourceFinder::Kind;
  Request request{finder.find(Kind::Schedule, manifest.text("source.schedule"),
                              manifest.text("source.sha256"))};
  for (const request::Option &option : request::allOptions())
    if (!option.path.empty() && !isImplied(manifest, option.flag))
      if (const std::vector<std::string> texts = recordedValues(manifest, option); !texts.empty())
        option.parse(option, texts, request);
  // Whatever limit there was, the code met it.
  request.maxStackBytes = request::largestStackBytes;

  if (manifest.find("curve"))
    request.curveInput = recordedCurve(manifest);
  if (manifest.find("curve.formulas"))
    request.formulas = finder.find(Kind::Formulas, manifest.text("curve.formulas.name"),
                                   manifest.text("curve.formulas.sha256"));
  if (manifest.find("base")) {
    std::string text = manifest.text("base.value");
    std::ranges::replace(text, ' ', ',');
    (request.curveInput ? request.pointText : request.baseText) = std::move(text);
  }
  readWrapper(manifest, finder, request);
  const llvm::json::Value *parameters = manifest.find("arithmetic");
  const std::map<std::string, std::string> files = manifest.texts("files");
  if (request.arith != "external" && parameters)
    request.amnsInput = heldInManifest("from_the_manifest.amns", llvm::formatv("{0}", *parameters));
  if (request.arith == "external" && files.contains("atomc_backend.c"))
    request.backend = finder.find(Kind::Backend, "atomc_backend", files.at("atomc_backend.c"));
  return request;
}

void readVerdicts(const ManifestFile &manifest, Job &job) {
  std::map<std::string, std::string> recorded = manifest.texts("verdicts");
  for (const ir::Property property : ir::claimsOf(job.schedule)) {
    job.settings.verdicts[property] = verify::Verdict::Unknown;
    for (const verify::Verdict verdict : {verify::Verdict::Proved, verify::Verdict::Refuted})
      if (recorded[nameOf(property)] == nameOf(verdict))
        job.settings.verdicts[property] = verdict;
  }
}

} // namespace atomc::driver
