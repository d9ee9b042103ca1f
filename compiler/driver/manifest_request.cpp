#include "driver/manifest_request.h"

#include "driver/compile.h"
#include "ir/claims.h"
#include "support/wording.h"

#include <llvm/Support/FormatVariadic.h>

namespace atomc::tool {
namespace {

const llvm::json::Value *memberOf(const llvm::json::Value &value, llvm::StringRef key) {
  return value.getAsObject() ? value.getAsObject()->get(key) : nullptr;
}

} // namespace

ManifestOptions::ManifestOptions(const ManifestFile &manifest, SourceFinder &finder,
                                 double timeoutSeconds)
    : manifest_(manifest),
      schedule_(finder
                    .find(SourceFinder::Kind::Schedule, manifest.text("source.schedule"),
                          manifest.text("source.sha256"))
                    .argument) {
  copy("name", "name");
  for (const std::string option : {"target", "emit", "memory", "optimize", "lanes", "pad"})
    copy(option, "options." + option);
  copy("exponent-bits", "options.exponent_bits");
  copy("allow-unproved", "options.allow_unproved");
  copyIfPresent("queue-size", "options.queue_size");
  copyIfPresent("failure", "options.failure");
  for (const auto &[name, value] : manifest.texts("options.definitions"))
    add("D", llvm::formatv("{0}={1}", name, value));
  for (const llvm::json::Value &function : manifest.list("options.functions"))
    add("functions", manifest.textOf(&function, "options.functions"));
  // These two only refuse, and change no byte.
  add("max-stack", std::to_string(1 << 30));
  add("timeout", llvm::formatv("{0:e}", timeoutSeconds));

  if (manifest.find("curve"))
    addCurve(finder);
  else if (manifest.find("options.modulus"))
    copy("modulus", "options.modulus");
  else
    copy("bits", "options.bits");
  addWrapper(finder);
  addArithmetic(finder);
}

void ManifestOptions::add(const std::string &option, std::string value) {
  options_.emplace_back(option, std::move(value));
}

void ManifestOptions::copy(const std::string &option, llvm::StringRef member) {
  add(option, manifest_.text(member));
}

void ManifestOptions::copyIfPresent(const std::string &option, llvm::StringRef member) {
  if (manifest_.find(member))
    copy(option, member);
}

std::string ManifestOptions::save(const std::string &name, std::string contents) const {
  scratch_.write({{name, std::move(contents)}});
  return scratch_.path() / name;
}

void ManifestOptions::addCurve(SourceFinder &finder) {
  std::string file;
  const auto addEntry = [&](const std::string &key, const std::string &value) {
    file += key + " = " + value + '\n';
  };
  for (const std::string key : {"name", "form", "a", "b", "d", "order", "cofactor"})
    if (manifest_.find("curve." + key))
      addEntry(key, manifest_.text("curve." + key));
  addEntry(manifest_.text("curve.form") == "binary" ? "polynomial" : "p",
           manifest_.text("curve.modulus"));
  const std::string generator = manifest_.text("curve.generator");
  const auto [x, y] = llvm::StringRef(generator).split(' ');
  addEntry("gx", x.str());
  addEntry("gy", y.str());
  add("curve", save("from_the_manifest.curve", file));

  if (manifest_.find("curve.formulas"))
    add("formulas", finder
                        .find(SourceFinder::Kind::Formulas, manifest_.text("curve.formulas.name"),
                              manifest_.text("curve.formulas.sha256"))
                        .argument);
  copyIfPresent("randomize-coordinates", "curve.formulas.randomized");
}

void ManifestOptions::addWrapper(SourceFinder &finder) {
  for (const llvm::json::Value &choice : manifest_.list("wrapper.choices")) {
    const auto text = [&](llvm::StringRef key) {
      return manifest_.textOf(memberOf(choice, key), "wrapper.choices");
    };
    add("D", text("role") + '=' +
                 finder.find(SourceFinder::Kind::Schedule, text("name"), text("sha256")).argument);
  }
  for (const llvm::json::Value &parameter : manifest_.list("wrapper.parameters"))
    if (const llvm::json::Value *bits = memberOf(parameter, "bits"); bits && !bits->getAsNull())
      add("param-bits", manifest_.textOf(memberOf(parameter, "name"), "wrapper.parameters") + '=' +
                            manifest_.textOf(bits, "wrapper.parameters"));
}

void ManifestOptions::addArithmetic(SourceFinder &finder) {
  const std::string name = manifest_.text("options.arith");
  // A binary curve brings its own.
  if (name != "binary")
    add("arith", name);
  const llvm::json::Value *parameters = manifest_.find("arithmetic");
  if (name != "external") {
    if (parameters)
      add("amns", save("from_the_manifest.amns", llvm::formatv("{0}", *parameters)));
    return;
  }
  copyIfPresent("element-bytes", "arithmetic.element_bytes");
  copyIfPresent("backend-stack", "arithmetic.stack_bytes");
  const std::map<std::string, std::string> files = manifest_.texts("files");
  if (const auto copied = files.find("atomc_backend.c"); copied != files.end())
    add("backend",
        finder.find(SourceFinder::Kind::Backend, "atomc_backend", copied->second).argument);
}

Job ManifestOptions::read() const {
  llvm::cl::SubCommand unregistered;
  CompileOptions compile(unregistered);
  unregistered.PositionalOpts.front()->addOccurrence(0, "", schedule_);
  for (const auto &[option, value] : options_)
    if (unregistered.OptionsMap.at(option)->addOccurrence(0, option, value))
      throw Error("the manifest '" + manifest_.path() + "' is damaged: --" + option +
                      " cannot be " + quote(value),
                  "compile again");
  Job job = compile.read();

  const std::map<std::string, std::string> recorded = manifest_.texts("verdicts");
  for (const ir::Property property : ir::claimsOf(job.schedule)) {
    verify::Verdict &verdict = job.settings.verdicts[property] = verify::Verdict::Unknown;
    if (const auto entry = recorded.find(nameOf(property)); entry != recorded.end())
      for (const verify::Verdict other : {verify::Verdict::Proved, verify::Verdict::Refuted})
        if (entry->second == nameOf(other))
          verdict = other;
  }
  return job;
}

} // namespace atomc::tool
