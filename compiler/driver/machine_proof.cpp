#include "driver/machine_proof.h"

#include "arithmetic/runtime.h"
#include "frontend/sema/sema.h"
#include "ir/big_integers.h"
#include "ir/printer.h"
#include "lower/balance.h"
#include "lower/ranges.h"
#include "run/simulated.h"
#include "support/progress.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace atomc::driver {
namespace {

using audit::exact::Routine;

/// A manifest has a limit, and no schedule of this size would be proved in time.
constexpr std::size_t longestSchedule = 1 << 18;

std::string withoutComments(llvm::StringRef text) {
  std::string kept;
  for (const llvm::StringRef line : llvm::split(text, '\n'))
    if (const llvm::StringRef terms = line.split(';').first.trim(); !terms.empty())
      kept += (kept.empty() ? "" : " ") + terms.str();
  return kept;
}

bool isAboutNumbers(const arithmetic::Function &function) {
  return function.inAssembly && !function.contract.gives.empty() &&
         !llvm::StringRef(function.contract.needs).contains("ready");
}

/// The contract on elements that a caller counts on.
arithmetic::Contract contractOfCall(const arithmetic::Function &function) {
  const std::string &name = function.name;
  const arithmetic::FunctionTable &points = arithmetic::runtimeTables().at("include/points");
  if (function.provedApart)
    return function.contract;
  if (function.layer == "curve" && points.contains(name))
    return points.at(name).contract;
  const arithmetic::FunctionTable &interface = arithmetic::runtimeTables().at("include");
  const auto common = interface.find(name);
  if (common == interface.end() && function.isOperation)
    return function.contract;
  if (common == interface.end())
    return name == "cswap" ? arithmetic::runtimeTables().at("mp/kernels").at(name).contract
                           : arithmetic::Contract{};
  return common->second.contract;
}

/// Lists a function as what it is to the proof, after those that it calls.
void addFunction(audit::exact::Specification &specification,
                 const arithmetic::FunctionTable &functions, const std::string &symbol,
                 std::set<std::string> &listed) {
  if (!listed.insert(symbol).second)
    return;
  const arithmetic::Function &function = functions.at(symbol);
  for (const std::string &callee : function.callees)
    addFunction(specification, functions, callee, listed);
  Routine routine{symbol, function.prototype, function.contract, function.limbs};
  if (isAboutNumbers(function))
    specification.kernels.push_back(routine);
  routine.method = function.method;
  if (function.provedApart)
    specification.pieces.push_back(routine);
  routine.contract = contractOfCall(function);
  if (function.isOperation)
    specification.operations.push_back(routine);
  if (function.isBaseOperation)
    specification.baseOperations.push_back(routine);
}

/// Why the driver cannot be compared with its schedule; empty if it can.
std::string obstacleOf(const ir::Schedule &schedule, const emit::Settings &settings) {
  if (schedule.isOperation())
    return "the proof does not cover operations";
  for (const ir::Property property : {ir::Property::Safe, ir::Property::Correct})
    if (settings.verdictOn(property) != verify::Verdict::Proved)
      return "its schedule is not proved";
  if (schedule.isWrapper())
    return "the proof does not cover wrappers";
  // The ranges take time, and a sum is big only at a length at which it outgrows a word.
  const bool isBig = ir::BigIntegers(schedule, ir::BigIntegers::Sources::SlicesAndSums).any() &&
                     lower::inferRanges(schedule, settings.exponentBits).big;
  return isBig ? "the proof does not follow big integers" : "";
}

} // namespace

audit::exact::Specification specificationOf(const ir::Schedule &schedule,
                                            const emit::Package &package) {
  const emit::Settings &settings = package.settings;
  const arithmetic::Runtime &runtime = *package.runtime;
  audit::exact::Specification specification{
      .name = settings.name,
      .obstacle = obstacleOf(schedule, settings),
      .exponentBits = std::max(settings.exponentBits, 1U),
      .vocabulary = withoutComments(runtime.contractTerms),
      .elements = withoutComments(runtime.elementTerms),
      .baseElements = withoutComments(arithmetic::runtimeFile("mp/elements.terms").value()),
      .takesModulus = !settings.modulus,
      .base = settings.builtInBase};
  if (std::string text = specification.obstacle.empty() ? ir::print(schedule) : "";
      text.size() <= longestSchedule)
    specification.schedule = std::move(text);
  else
    specification.obstacle = "its schedule is too long";
  for (const target::InnerRoutine &inner : runtime.innerRoutines)
    specification.innerRoutines.push_back(
        {inner.symbol,
         inner.prototype,
         {.needs = inner.needs, .gives = inner.gives, .lengths = inner.lengths},
         inner.limbs,
         inner.interior});
  std::set<std::string> listed;
  for (const std::string &symbol : llvm::make_first_range(runtime.functions))
    addFunction(specification, runtime.functions, symbol, listed);
  std::set<std::string> circuits;
  while (runtime.symbols.contains(lower::circuitName(circuits.size())))
    circuits.insert(lower::circuitName(circuits.size()));
  for (const auto &[name, symbol] : runtime.symbols) {
    const arithmetic::Function &function = runtime.functions.at(symbol);
    // A circuit is the driver's own code.
    if (!circuits.contains(name))
      specification.calls.push_back({symbol,
                                     function.prototype,
                                     contractOfCall(function),
                                     function.limbs,
                                     {},
                                     function.method});
  }
  for (const ir::ResidueFunction *function : settings.functions)
    specification.otherFunctions.push_back(settings.name + '_' + std::string(function->name));
  // An operation knows the length of its modulus to the bit, and its arithmetic may count on that.
  for (Routine &call : specification.calls)
    if (schedule.isOperation() && runtime.functions.at(call.symbol).name == "setup" &&
        settings.modulusBits % 8 != 0)
      call.contract.needs = "(and " + call.contract.needs + " (< modulus (two_to " +
                            std::to_string(settings.modulusBits) + ")))";
  for (const emit::Package &part : package.parts)
    specification.parts.push_back(specificationOf(schedule, part));
  return specification;
}

audit::exact::Correctness proveImage(const std::string &path, const target::Target &target,
                                     const audit::exact::Specification &specification,
                                     const ir::Schedule *schedule, bool hasStandIn,
                                     double timeoutSeconds) {
  std::optional<ir::Schedule> read;
  if (!schedule && specification.obstacle.empty())
    schedule = &read.emplace(sema::readSchedule(
        std::make_shared<SourceFile>(specification.name + ".json", specification.schedule), {}));
  const Progress progress;
  return audit::exact::proveCorrect(
      path, specification, schedule,
      {.simulator =
           hasStandIn || !target.microcontroller ? "" : run::simulatorOf(target).value_or(""),
       .isNative = !target.microcontroller,
       .timeoutSeconds = timeoutSeconds,
       .onPart = [&](const std::string &part) { progress.show("proving " + part); }});
}

} // namespace atomc::driver
