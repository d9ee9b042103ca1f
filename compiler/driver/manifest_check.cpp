#include "driver/manifest_check.h"

#include "arithmetic/points/pairing.h"
#include "curves/curve_file.h"
#include "driver/compile.h"
#include "driver/manifest_request.h"
#include "driver/package_audit.h"
#include "emit/manifest.h"
#include "frontend/sema/library.h"
#include "request/options.h"
#include "run/toolchain.h"
#include "support/files.h"
#include "support/version.h"
#include "support/wording.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Config/llvm-config.h>

#include <set>

namespace atomc::driver {
namespace {

namespace fs = std::filesystem;
namespace json = llvm::json;
using Origin = Provenance::Verdict;

constexpr std::size_t largestOutputBytes = std::size_t{1} << 28;

/// Nothing unless it is a regular file.
std::optional<std::string> bytesOfFile(const fs::path &path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored))
    return std::nullopt;
  return readFile(path, largestOutputBytes);
}

/// The name and the hash of each source that a manifest speaks of, wherever it does.
void collectSources(const json::Object &object,
                    std::set<std::pair<std::string, std::string>> &sources) {
  if (const auto hash = object.getString("sha256"))
    sources.emplace(object.getString("name").value_or(object.getString("schedule").value_or("")),
                    *hash);
  for (const auto &[key, value] : object) {
    if (const json::Object *member = value.getAsObject())
      collectSources(*member, sources);
    else if (const json::Array *array = value.getAsArray())
      for (const json::Value &item : *array)
        if (item.getAsObject())
          collectSources(*item.getAsObject(), sources);
  }
}

/// The paths of the members in which two manifests differ.
void collectDifferences(const json::Value *one, const json::Value *other, const std::string &path,
                        std::set<std::string> &paths) {
  if (one && other && one->getAsObject() && other->getAsObject()) {
    // Whether an import came from the library or from a copy changes nothing.
    for (const json::Value *side : {one, other})
      for (const auto &[key, value] : *side->getAsObject())
        if (key != "from" && (side == one || !one->getAsObject()->get(key)))
          collectDifferences(one->getAsObject()->get(key), other->getAsObject()->get(key),
                             path + (path.empty() ? "" : ".") + key.str(), paths);
  } else if (one && other && one->getAsArray() && other->getAsArray() &&
             one->getAsArray()->size() == other->getAsArray()->size()) {
    for (const auto &[left, right] : llvm::zip(*one->getAsArray(), *other->getAsArray()))
      collectDifferences(&left, &right, path, paths);
  } else if (!one || !other || *one != *other) {
    paths.insert(path);
  }
}

class ManifestCheck {
public:
  ManifestCheck(const std::string &path, const std::vector<std::string> &given)
      : manifest_(path), finder_(given, manifest_.folder()), anyGiven_(!given.empty()),
        result_{.manifest = path} {
    collectSources(manifest_.members(), recorded_);
    if (const std::string atomc = manifest_.text("versions.atomc"); atomc != version())
      otherRelease_ = "atomc " + atomc;
    else if (const std::string llvm = manifest_.text("versions.llvm");
             llvm != LLVM_VERSION_STRING && manifest_.text("options.emit") != "c")
      otherRelease_ = "atomc on LLVM " + llvm;
  }

  Provenance check(double timeoutSeconds) {
    Request request = readRequest(manifest_, finder_);
    request.timeoutSeconds = timeoutSeconds;
    std::optional<emit::Package> package;
    json::Object audit;
    if (checkFoundSources()) {
      result_.job = openCompile(request);
      readVerdicts(manifest_, *result_.job);
      package = emit::makePackage(result_.job->schedule, result_.job->settings);
      audit = repeatAudit(result_.job->schedule, *package);
    }
    checkFiles(package ? &*package : nullptr);
    if (package)
      checkMembers(result_.job->schedule, *package, std::move(audit));
    warnOfStrangers();
    return std::move(result_);
  }

private:
  void complain(Origin verdict, std::string message, std::string hint = "") {
    result_.verdict = std::max(result_.verdict, verdict);
    report({.message = std::move(message),
            .hint = std::move(hint),
            .severity = verdict == Origin::Differs ? Severity::Error : Severity::Warning});
  }

  void addSource(const std::string &name, bool inLibrary, bool unchanged) {
    result_.sources.push_back({name, unchanged ? "unchanged" : "changed"});
    if (unchanged)
      return;
    if (inLibrary && otherRelease_)
      return complain(Origin::Unknown,
                      "the library's " + quote(name) + " is not that of " + *otherRelease_);
    complain(Origin::Differs, quote(name) + " is not the source that was compiled",
             anyGiven_ ? "compile again"
                       : "compile again, or name the right file after the manifest");
  }

  /// Tells whether they are all unchanged.
  bool checkFoundSources() {
    for (const SourceFinder::Found &found : finder_.found())
      addSource(found.argument, found.inLibrary, found.unchanged);
    for (const auto &[argument, hash] : finder_.unused())
      if (llvm::count(llvm::make_second_range(recorded_), hash) == 0)
        addSource(argument, false, false);
    return result_.verdict == Origin::Reproduced;
  }

  /// Those that the schedule itself names: imports and callees.
  void checkOtherSources(const json::Object &fresh) {
    std::set<std::pair<std::string, std::string>> current;
    collectSources(fresh, current);
    for (const auto &source : recorded_) {
      const std::string &name = source.first;
      if (!current.contains(source) ||
          std::ranges::count(finder_.found(), name, &SourceFinder::Found::name) == 0)
        addSource(name, sema::findInLibrary(name) != nullptr, current.contains(source));
    }
  }

  std::string stateOf(const std::string &name, const std::string &hash,
                      const emit::Package *package) {
    const std::string shown = quote(name);
    std::optional<std::string> bytes = bytesOfFile(manifest_.folder() / name);
    if (!bytes) {
      complain(Origin::Differs, shown + " is missing");
      return "missing";
    }
    if (emit::sha256(*bytes) != hash) {
      std::erase(*bytes, '\r');
      complain(Origin::Differs, shown + " does not have the hash that the manifest records",
               emit::sha256(*bytes) == hash ? "only its line ends have changed, to CRLF" : "");
      return "edited";
    }
    if (!package)
      return "unchanged";
    const auto fresh = std::ranges::find(package->files, name, &emit::File::name);
    if (fresh != package->files.end() && fresh->contents == *bytes)
      return "reproduced";
    if (otherRelease_)
      return "unchanged";
    complain(Origin::Differs,
             shown + " has the hash that the manifest records, but the sources do not give it");
    return "not reproduced";
  }

  void checkFiles(const emit::Package *package) {
    for (const auto &[name, hash] : manifest_.texts("files"))
      result_.files.push_back({name, stateOf(name, hash, package)});
  }

  /// A manifest holds the whole curve, under whatever name its file had.
  void checkCurveName(const curves::Curve &curve) {
    const std::optional<curves::Curve> named = curves::findNamedCurve(curve.name);
    if (!named) {
      result_.sources.push_back({curve.name, "the manifest's own curve"});
      return;
    }
    const bool same = named->describe() == curve.describe() && named->generator == curve.generator;
    result_.sources.push_back({curve.name, same ? "the named curve" : "not the named curve"});
    if (!same)
      complain(Origin::Unknown,
               "the curve " + quote(curve.name) +
                   " has other parameters than the named curve of that name",
               "compare them with the manifest's, or give the curve another name");
  }

  /// The header tells what the audit has proved. Without an audit it tells what the manifest does.
  json::Object repeatAudit(const ir::Schedule &schedule, emit::Package &package) {
    if (!manifest_.find("audit_verdict") && !manifest_.find("audit_kernels"))
      return describeAudit(schedule, package);
    if (run::Compiler::isInstalledFor(*package.settings.target))
      return auditPackage(schedule, package);
    complain(Origin::Unknown, "the audit cannot be repeated without the target's compiler");
    std::vector<std::string> testedOnly;
    for (const json::Value &part : manifest_.list("tested_only"))
      testedOnly.push_back(manifest_.textOf(&part, "tested_only"));
    stateTestedOnly(schedule, package, std::move(testedOnly));
    return describeAudit(schedule, package);
  }

  void checkMembers(const ir::Schedule &schedule, const emit::Package &package,
                    json::Object audit) {
    const emit::Settings &settings = package.settings;
    const bool canAudit = run::Compiler::isInstalledFor(*settings.target);
    json::Object fresh =
        emit::parseManifest(emit::makeManifest(schedule, package, std::move(audit)).contents)
            .value();
    checkOtherSources(fresh);
    if (settings.curve)
      checkCurveName(settings.curve->curve);

    const json::Value then = json::Object(manifest_.members());
    const json::Value now = std::move(fresh);
    std::set<std::string> paths;
    collectDifferences(&then, &now, "", paths);
    std::erase_if(paths, [&](const std::string &path) {
      return path.starts_with("versions.") || (path.starts_with("audit_") && !canAudit);
    });
    // An earlier release could not record an option that it did not have.
    for (const request::Option &option : request::allOptions())
      if (otherRelease_ && option.whenMissing && !manifest_.find(option.path))
        paths.erase(option.path);
    const char *state = paths.empty() ? "reproduced" : "not reproduced";
    result_.files.push_back({fs::path(manifest_.path()).filename(), state});
    if (paths.empty())
      return;
    if (otherRelease_)
      return complain(Origin::Unknown,
                      "these files are from " + *otherRelease_ + ", and this one writes others",
                      "only that release can tell whether a file was edited along with its hash");
    if (result_.verdict != Origin::Differs)
      complain(Origin::Differs, "the manifest is not what the sources give: it differs in " +
                                    llvm::join(llvm::map_range(paths, quote), ", "));
  }

  /// Every source in the folder is part of the build, and a header there hides the system's.
  void warnOfStrangers() const {
    std::set<std::string> sources;
    std::set<std::string> listed;
    std::error_code ignored;
    for (const fs::path &path : fs::directory_iterator(manifest_.folder(), ignored)) {
      if (llvm::is_contained({".c", ".S", ".h"}, path.extension()))
        sources.insert(path.filename());
      else if (path.extension() == ".json" &&
               fs::file_size(path, ignored) <= emit::largestManifestBytes)
        if (const auto names = emit::filesListedIn(bytesOfFile(path).value_or("")))
          listed.insert(names->begin(), names->end());
    }
    for (const std::string &name : sources)
      if (!listed.contains(name) && !manifest_.members().getObject("files")->get(name))
        report({.message = quote(name) + " is in the folder, and no manifest lists it",
                .severity = Severity::Warning});
  }

  ManifestFile manifest_;
  SourceFinder finder_;
  bool anyGiven_;
  std::set<std::pair<std::string, std::string>> recorded_;
  /// What wrote the files, if that may write other bytes than this program does.
  std::optional<std::string> otherRelease_;
  Provenance result_;
};

} // namespace

ExitStatus Provenance::status() const {
  return verdict == Verdict::Reproduced ? ExitStatus::Done
         : verdict == Verdict::Unknown  ? ExitStatus::Unknown
                                        : ExitStatus::Failed;
}

Provenance checkManifest(const std::string &path, const std::vector<std::string> &given,
                         double timeoutSeconds) {
  return ManifestCheck(path, given).check(timeoutSeconds);
}

} // namespace atomc::driver
