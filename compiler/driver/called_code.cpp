#include "driver/called_code.h"

#include "ir/residue_functions.h"
#include "lower/lower.h"
#include "machine/image.h"
#include "support/wording.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <set>

namespace atomc::driver {
namespace {

/// Tells generated code by the names of an image's functions.
class GeneratedSymbols {
public:
  explicit GeneratedSymbols(const machine::Image &image) {
    for (const machine::Symbol &symbol : image.symbols)
      if (symbol.code)
        functions_.insert(symbol.name);
  }

  std::vector<std::string> workersOf(const std::string &name) const {
    std::vector<std::string> workers{lower::workerSymbol(name), lower::workerSymbol(name, "setup")};
    for (const ir::ResidueFunction &function : ir::residueFunctions())
      workers.push_back(lower::workerSymbol(name, function.name));
    std::erase_if(workers, [&](const std::string &each) { return !functions_.contains(each); });
    return workers;
  }

  /// One name might be a user's by chance, so it takes a worker and the runtime's wipe together.
  bool isGenerated(const std::string &name) const {
    return functions_.contains(name + "_rt_wipe_stack") && !workersOf(name).empty();
  }

  std::vector<std::string> names() const {
    std::vector<std::string> found;
    for (llvm::StringRef function : functions_)
      if (function.consume_back("_rt_wipe_stack") && isGenerated(function.str()))
        found.push_back(function.str());
    return found;
  }

  /// NAME, and each NAME_PART that has a runtime and is no generated function by itself.
  std::vector<std::string> partsOf(const std::string &name) const {
    std::vector<std::string> parts{name};
    if (workersOf(name).empty())
      return parts;
    for (const std::string &function : functions_) {
      const std::string part = function.substr(0, function.rfind("_rt_"));
      if (part != function && part.starts_with(name + '_') && !isGenerated(part) &&
          !llvm::is_contained(parts, part))
        parts.push_back(part);
    }
    return parts;
  }

  /// Whether the function is one of the generated code's own.
  bool belongsTo(llvm::StringRef function, const std::string &name) const {
    if (function == name)
      return true;
    if (!function.consume_front(name + '_'))
      return false;
    const std::string work = function == "init" || function == "exp" ? "setup" : function.str();
    return function.starts_with("run_") ||
           llvm::is_contained(workersOf(name), lower::workerSymbol(name, work));
  }

private:
  std::set<std::string> functions_;
};

} // namespace

std::string generatedName(const std::string &function) {
  llvm::StringRef name = function;
  if (!name.consume_back("_exp"))
    name.consume_back("_init");
  return name.str();
}

audit::Request requestForImage(const std::string &path, const std::string &function,
                               const std::optional<std::vector<std::string>> &calls) {
  const GeneratedSymbols symbols(machine::readImage(path, machine::Demand::KnownCore));
  audit::Request request;
  const auto trustHelpers = [&](const std::string &name) {
    const audit::Request own = audit::requestForGenerated(name, symbols.partsOf(name));
    llvm::append_range(request.declassifiers, own.declassifiers);
    llvm::append_range(request.locators, own.locators);
    llvm::append_range(request.drawers, own.drawers);
  };
  const std::vector<std::string> names = calls ? *calls : symbols.names();
  for (const std::string &name : names) {
    trustHelpers(name);
    const std::vector<std::string> workers = symbols.workersOf(name);
    if (workers.empty())
      report(Diagnostic{.message = "the image has no generated code named " + quote(name),
                        .hint = suggestName(name, symbols.names(),
                                            "without --calls, the audit finds what there is"),
                        .severity = Severity::Warning});
    // Generated code itself promises to run the same instructions when it fails.
    if (symbols.belongsTo(function, name))
      llvm::append_range(request.statusFunctions, workers);
    else
      for (const std::string &worker : workers)
        request.publicStatuses.push_back(
            {name, worker, /*zeroesResult=*/worker != lower::workerSymbol(name, "setup")});
  }
  if (const std::string own = generatedName(function); !calls && !llvm::is_contained(names, own)) {
    trustHelpers(own);
    llvm::append_range(request.statusFunctions, symbols.workersOf(own));
  }
  return request;
}

} // namespace atomc::driver
