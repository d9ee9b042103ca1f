#include "driver/library_costs.h"

#include "analysis/report.h"
#include "emit/manifest.h"
#include "frontend/sema/library.h"
#include "frontend/sema/sema.h"
#include "support/version.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Parallel.h>

#include <filesystem>

namespace atomc::driver {
namespace {

namespace json = llvm::json;

constexpr int costFileVersion = 1;

std::string libraryFingerprint() {
  std::string texts = version();
  for (const sema::LibraryFile &file : sema::library())
    texts += file.text;
  return emit::sha256(texts);
}

/// By the schedule's file. It is empty unless the file is there, and is for this library.
json::Object readSavedCosts() {
  const std::filesystem::path program = llvm::sys::fs::getMainExecutable(nullptr, nullptr);
  const auto buffer =
      llvm::MemoryBuffer::getFile((program.parent_path() / "../share/atomc/costs.json").string());
  std::optional<json::Value> parsed =
      llvm::expectedToStdOptional(json::parse(buffer ? (*buffer)->getBuffer() : ""));
  json::Object *file = parsed ? parsed->getAsObject() : nullptr;
  if (!file || file->getInteger("format_version") != costFileVersion ||
      file->getString("library") != libraryFingerprint() || !file->getObject("per_bit"))
    return {};
  return std::move(*file->getObject("per_bit"));
}

/// Tells whether the entry is well formed.
bool readSavedCost(const json::Value *entry, LibraryCost &cost) {
  if (!entry || !entry->getAsObject())
    return entry && entry->getAsNull();
  cost.emplace();
  for (const auto &[measure, name] : analysis::reportedMeasures()) {
    mpq_class &count = (*cost)[measure];
    if (count.set_str(entry->getAsObject()->getString(name).value_or("").str(), 10) != 0 ||
        count.get_den() == 0)
      return false;
  }
  return true;
}

std::vector<LibraryCost> findCosts(const std::vector<ir::Schedule> &schedules,
                                   const json::Object &saved) {
  std::vector<LibraryCost> costs(schedules.size());
  llvm::parallelFor(0, schedules.size(), [&](std::size_t at) {
    if (!schedules[at].isOperation() &&
        !readSavedCost(saved.get(schedules[at].source->path()), costs[at]))
      costs[at] = analysis::costWithoutProof(schedules[at], Deadline::never());
  });
  return costs;
}

} // namespace

std::vector<LibraryCost> costsOf(const std::vector<ir::Schedule> &schedules) {
  return findCosts(schedules, readSavedCosts());
}

std::string computeCostFile() {
  std::vector<ir::Schedule> schedules;
  for (const std::string &name : sema::librarySchedules())
    schedules.push_back(sema::readSchedule(sema::findInLibrary(name), {}));
  const std::vector<LibraryCost> costs = findCosts(schedules, {});
  json::Object perBit;
  for (const auto &[schedule, cost] : llvm::zip(schedules, costs))
    perBit[schedule.source->path()] = perBitJson(cost);
  return llvm::formatv("{0:2}\n", json::Value(json::Object{{"format_version", costFileVersion},
                                                           {"library", libraryFingerprint()},
                                                           {"per_bit", std::move(perBit)}}));
}

json::Value perBitJson(const LibraryCost &cost) {
  if (!cost)
    return nullptr;
  json::Object counts;
  for (const auto &[measure, name] : analysis::reportedMeasures())
    counts[name] = (*cost)[measure].get_str();
  return counts;
}

} // namespace atomc::driver
