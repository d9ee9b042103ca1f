#include "cli/command.h"

#include "analysis/report.h"
#include "curves/curve_file.h"
#include "driver/library_costs.h"
#include "frontend/sema/library.h"
#include "frontend/sema/sema.h"
#include "ir/claims.h"
#include "support/files.h"
#include "support/wording.h"

#include <llvm/ADT/StringExtras.h>

namespace atomc::cli {
namespace {

namespace json = llvm::json;

/// What a schedule of the library declares, and what it costs. Nothing here is proved.
struct ListEntry {
  std::string name;
  std::string family;
  ir::Schedule schedule;
  driver::LibraryCost cost;

  std::string type() const {
    if (schedule.isOperation())
      return "operation";
    return schedule.points ? "point" : schedule.algebra == ir::Algebra::Ring ? "ring" : "group";
  }

  std::string operations() const {
    return cost ? analysis::productsText(*cost) : schedule.isOperation() ? "" : "unknown";
  }

  std::optional<unsigned> registers() const {
    return schedule.isOperation() ? std::nullopt
                                  : std::optional<unsigned>(analysis::countAllRegisters(schedule));
  }

  std::vector<std::string> leaks() const {
    std::vector<std::string> names;
    for (const auto &[declared, leak] : {std::pair(schedule.leaksRounds, "rounds"),
                                         {schedule.leaksDrain, "drain"},
                                         {schedule.mayFail, "failure"}})
      if (declared)
        names.emplace_back(leak);
    return names;
  }
};

std::vector<ListEntry> chooseEntries(const std::vector<std::string> &wanted) {
  std::vector<std::string> schedules = sema::librarySchedules();
  // An operation computes no power, so it has a row only if it is asked for.
  if (!wanted.empty())
    llvm::append_range(schedules, sema::libraryOperations());
  std::vector<ListEntry> entries;
  std::set<std::string> families;
  for (const sema::LibraryFile &file : sema::library()) {
    if (!llvm::is_contained(schedules, file.name))
      continue;
    families.emplace(file.family);
    if (wanted.empty() || llvm::is_contained(wanted, file.name) ||
        llvm::is_contained(wanted, file.family))
      entries.push_back({std::string(file.name), std::string(file.family),
                         sema::readSchedule(sema::findInLibrary(file.name), {})});
  }
  for (const std::string &name : wanted)
    if (!families.contains(name) && !llvm::is_contained(schedules, name))
      throw Error("the library has no schedule or family " + quote(name),
                  suggestName(name, schedules, "the families are " + llvm::join(families, ", ")));
  std::vector<ir::Schedule> chosen;
  chosen.reserve(entries.size());
  for (const ListEntry &entry : entries)
    chosen.push_back(entry.schedule);
  const std::vector<driver::LibraryCost> costs = driver::costsOf(chosen);
  for (auto [entry, cost] : llvm::zip(entries, costs))
    entry.cost = cost;
  return entries;
}

void printEntryJson(const ListEntry &entry) {
  json::Array claims;
  for (const ir::Property property : ir::claimsOf(entry.schedule))
    claims.push_back(ir::nameOf(property));
  json::Object object{{"format_version", 1},
                      {"schedule", entry.name},
                      {"family", entry.family},
                      {"type", entry.type()},
                      {"claims", std::move(claims)},
                      {"leaks", entry.leaks()},
                      {"registers", entry.registers()},
                      {"per_bit", driver::perBitJson(entry.cost)},
                      {"cost", nullptr}};
  if (entry.cost)
    object["cost"] = analysis::Weights().serial(*entry.cost).get_str();
  llvm::outs() << json::Value(std::move(object)) << '\n';
}

void printEntries(const std::vector<ListEntry> &entries) {
  analysis::Table table{
      {"schedule", "family", "type", "for a bit", "cost", "registers", "leaks", "resists"}};
  for (const ListEntry &entry : entries) {
    std::vector<std::string> resists;
    resists.reserve(entry.schedule.resists.size());
    for (const ir::Resistance &resistance : entry.schedule.resists)
      resists.emplace_back(ir::nameOf(resistance.property));
    table.push_back({entry.name, entry.family, entry.type(), entry.operations(),
                     entry.cost ? analysis::decimal(analysis::Weights().serial(*entry.cost)) : "",
                     entry.registers() ? std::to_string(*entry.registers()) : "",
                     llvm::join(entry.leaks(), ", "), llvm::join(resists, ", ")});
  }
  llvm::outs() << analysis::layOut(table, "");
}

void printNames(const char *title, const std::vector<std::string> &names) {
  constexpr std::size_t width = 100;
  std::string line = std::string("\n") + title + ':';
  for (const std::string &name : names) {
    if (line.size() + name.size() >= width)
      llvm::outs() << std::exchange(line, " ") << '\n';
    line += ' ' + name;
  }
  llvm::outs() << line;
}

class ListCommand : public Command {
public:
  ListCommand() : Command("list", "Show the library's schedules, with their claims and costs") {}

  ExitStatus run() override {
    if (saveCosts_.given()) {
      writeFile(saveCosts_, driver::computeCostFile());
      return ExitStatus::Done;
    }
    const std::vector<ListEntry> entries = chooseEntries(wanted_);
    if (json_) {
      llvm::for_each(entries, printEntryJson);
      return ExitStatus::Done;
    }
    printEntries(entries);
    if (!wanted_.empty())
      return ExitStatus::Done;
    llvm::outs() << "\nEach also claims safe, correct and uniform. 'atomc verify NAME' decides the "
                    "claims.\n"
                 << analysis::weightsSentence({}) << '\n';
    std::vector<std::string> curves;
    for (const curves::NamedCurve &curve : curves::namedCurves())
      curves.emplace_back(curve.name);
    printNames("Operations", sema::libraryOperations());
    printNames("Modules", sema::libraryModules());
    printNames("Formulas", sema::libraryFormulas());
    printNames("Curves", curves);
    llvm::outs() << '\n';
    return ExitStatus::Done;
  }

private:
  cl::list<std::string> wanted_{cl::Positional, cl::desc("[NAME|FAMILY...]"), cl::sub(subcommand)};
  Text saveCosts_{subcommand, "save-costs", "OUT",
                  "Only compute every cost, as the build does for share/atomc/costs.json"};
  Switch json_{subcommand, "json", "", "Print one JSON object for each schedule"};
};

} // namespace

std::unique_ptr<Command> makeListCommand() {
  return std::make_unique<ListCommand>();
}

} // namespace atomc::cli
