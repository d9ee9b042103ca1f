#include "driver/delivery_audit.h"

#include "driver/host_proof.h"
#include "driver/machine_proof.h"
#include "emit/manifest.h"
#include "run/link_inputs.h"
#include "run/toolchain.h"
#include "support/files.h"

#include <llvm/Support/FileSystem.h>

namespace atomc::driver {
namespace {

namespace json = llvm::json;

constexpr std::size_t maxManifestBytes = 16 << 20;

/// Nothing if the file is someone else's JSON.
std::optional<Delivery> readDelivery(const std::string &path) {
  const auto file = readTextFile(path, maxManifestBytes);
  if (file->text().find("\"atomc-manifest\"") == std::string::npos)
    return std::nullopt;
  const std::optional<json::Object> manifest = emit::parseManifest(file->text());
  if (!manifest)
    throw Error("the manifest '" + path + "' is damaged, or of another release", "compile again");
  const target::Target &target = target::findTarget(manifest->getString("target").value_or(""));
  const json::Value *request = manifest->get("audit");
  if (const json::Value *proof = manifest->get("proof"); proof && hasHostKernels(target))
    return Delivery{&target,
                    emit::filesListedIn(file->text()).value(),
                    {},
                    audit::exact::specificationFromJson(*proof)};
  if (!target.microcontroller)
    throw Error("'" + path + "' lists no code for a microcontroller",
                "build the code for avr, cortex-m0 or cortex-m4, and audit the linked ELF file");
  if (!request)
    throw Error("'" + path + "' does not say what to audit",
                "compile again, or link the code and audit the ELF file");
  Delivery delivery{&target, emit::filesListedIn(file->text()).value(),
                    audit::requestFromJson(*request)};
  if (const json::Object *options = manifest->getObject("options");
      options && options->getString("protect") == "power")
    audit::addPowerCheck(delivery.request, manifest->getString("name").value_or("").str());
  if (const json::Value *proof = manifest->get("proof"))
    delivery.specification = audit::exact::specificationFromJson(*proof);
  return delivery;
}

/// The header is what users read, so its figures must hold too.
void takeStackFigures(const std::string &header, std::vector<audit::Scenario> &scenarios) {
  const auto file = readTextFile(header, maxManifestBytes);
  const std::string name = std::filesystem::path(header).stem();
  const bool twoStep = file->text().find("_CTX_STACK_BYTES ") != std::string::npos;
  for (audit::Scenario &scenario : scenarios)
    for (audit::Call &call : scenario) {
      const std::string macro =
          "#define " + llvm::StringRef(name).upper() +
          (call.function == name || !twoStep ? "_STACK_BYTES " : "_CTX_STACK_BYTES ");
      llvm::StringRef rest = llvm::StringRef(file->text()).split(macro).second;
      if (std::uint32_t figure = 0; !rest.consumeInteger(10, figure))
        call.claimedStackBytes = std::min(figure, call.claimedStackBytes.value_or(figure));
    }
}

std::vector<std::string> jsonFilesIn(const std::string &folder) {
  std::vector<std::string> paths;
  std::error_code error;
  for (llvm::sys::fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error))
    if (entry->path().ends_with(".json") && llvm::sys::fs::is_regular_file(entry->path()))
      paths.push_back(entry->path());
  if (error)
    throw Error("cannot read the folder '" + folder + "': " + error.message(), "");
  llvm::sort(paths);
  return paths;
}

} // namespace

std::vector<Delivery> readDeliveries(const std::string &folder) {
  std::vector<Delivery> deliveries;
  for (const std::string &path : jsonFilesIn(folder))
    if (std::optional<Delivery> delivery = readDelivery(path))
      deliveries.push_back(std::move(*delivery));
  if (deliveries.empty())
    throw Error("'" + folder + "' holds no manifest",
                "give a folder that 'atomc compile' wrote, or a linked ELF file");
  return deliveries;
}

audit::Report auditDelivery(const std::filesystem::path &folder, Delivery delivery,
                            double timeoutSeconds) {
  if (hasHostKernels(*delivery.target)) {
    const audit::exact::Specification &specification = delivery.specification.value();
    const std::string name = specification.name + "_kernels.S";
    if (!llvm::is_contained(delivery.files, name) ||
        !llvm::sys::fs::is_regular_file((folder / name).string()))
      throw Error("the manifest is for '" + name + "', which is missing", "compile again");
    return proveHostKernels(folder, *delivery.target, specification, timeoutSeconds);
  }
  const emit::TemporaryFolder scratch;
  const std::string image = scratch.path() / "image.elf";
  std::vector<std::string> arguments{"-Os", "-o", image};
  llvm::append_range(arguments, delivery.target->microcontroller->imageFlags);
  llvm::sort(delivery.files);
  std::vector<std::filesystem::path> paths;
  for (const std::string &name : delivery.files) {
    const std::string path = std::filesystem::absolute(folder / name);
    if (!llvm::sys::fs::is_regular_file(path))
      throw Error("the manifest lists '" + name + "', which is missing", "compile again");
    if (name.ends_with(".h"))
      takeStackFigures(path, delivery.request.scenarios);
    paths.emplace_back(path);
  }
  llvm::append_range(arguments, run::linkInputs(*delivery.target, paths, scratch));
  run::Compiler(*delivery.target).run(scratch, arguments);
  audit::Report report = audit::auditImage(image, delivery.request);
  if (delivery.specification)
    report.correctness = proveImage(image, *delivery.target, *delivery.specification, nullptr,
                                    run::lacksBackend(paths), timeoutSeconds);
  if (run::lacksBackend(paths))
    report.assumptions.emplace_back("the external back end, which is not in the folder, has "
                                    "constant flow and leaves no secret behind");
  return report;
}

} // namespace atomc::driver
