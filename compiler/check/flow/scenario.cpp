#include "check/audit.h"

#include "check/flow/environment.h"
#include "check/flow/explorer.h"
#include "support/wording.h"

#include <llvm/ADT/StringExtras.h>

namespace atomc::audit {
namespace {

/// How far below a table a compiler may put its base, as for `table[c - '0']`.
constexpr std::uint32_t tableSlack = 128;

/// Nothing if the linker has dropped it, since then nothing calls it.
std::optional<std::uint32_t> trustedFunction(const Image &image, const std::string &name) {
  if (name.empty() || !image.find(name))
    return std::nullopt;
  const std::uint32_t address = functionAddress(image, name);
  const llvm::StringRef role = llvm::StringRef(name).rsplit('_').second;
  // A linker may fold identical functions, and the other's callers have earned no trust.
  for (const Symbol &other : image.symbols)
    if (other.address == address && other.size != 0 && other.name != name &&
        llvm::StringRef(other.name).rsplit('_').second != role)
      throw Error("'" + name + "' shares its code with '" + other.name + "'",
                  "link without folding identical functions");
  return address;
}

Policy policyOf(const Image &image, const Request &request) {
  Policy policy{.waivers = request.waivers,
                .followsEveryBranch = request.followsEveryBranch,
                .secretAddresses = request.secretAddresses,
                .stepLimit = request.stepLimit,
                .key = request.key};
  const auto addHelpers = [&](const std::vector<std::string> &names, Helper::Role role) {
    for (const std::string &name : names)
      if (const auto address = trustedFunction(image, name))
        policy.helpers.push_back({*address, role, name});
  };
  const auto addressesOf = [&](const std::vector<std::string> &names) {
    std::vector<std::uint32_t> addresses;
    for (const std::string &name : names)
      if (const auto address = trustedFunction(image, name))
        addresses.push_back(*address);
    return addresses;
  };
  addHelpers(request.declassifiers, Helper::Role::Declassifier);
  if (request.secretAddresses)
    addHelpers(request.locators, Helper::Role::Locator);
  addHelpers(request.revealers, Helper::Role::Revealer);
  addHelpers(request.encoders, Helper::Role::Encoder);
  policy.drawers = addressesOf(request.drawers);
  policy.statusFunctions = addressesOf(request.statusFunctions);
  for (const auto &[code, worker, zeroesResult] : request.publicStatuses)
    if (const auto address = trustedFunction(image, worker))
      policy.workers.push_back({*address, code, zeroesResult});
  for (const std::string &prefix : request.scalarPrefixes)
    policy.keyArithmetic |= std::ranges::any_of(
        image.symbols, [&](const Symbol &symbol) { return symbol.name.starts_with(prefix); });
  for (const std::string &prefix : request.calleePrefixes)
    for (const Symbol &symbol : image.symbols)
      if (symbol.code && !symbol.label && symbol.name.starts_with(prefix))
        policy.callees.push_back(symbol.address);
  return policy;
}

void addNew(std::vector<std::string> &list, const std::vector<std::string> &items) {
  for (const std::string &item : items)
    if (!llvm::is_contained(list, item))
      list.push_back(item);
}

/// One pass over a scenario, in which each Inferred argument is a secret buffer.
class Pass {
public:
  /// `guesses` names the secret values that may be no arguments at all, in order.
  Pass(const Image &image, const Request &request, const Scenario &scenario,
       std::vector<std::string> guesses = {})
      : request_(request), core_(image, policyOf(image, request)),
        environment_(core_, request, scenario), guesses_(std::move(guesses)) {
    bool returned = true;
    for (const Call &call : scenario)
      if (returned)
        returned = audit(call);
      else
        core_.report(Finding::Kind::Incomplete, functionAddress(image, call.function), 0,
                     "begins a function that is not audited, since the call before it was not "
                     "followed to its return");
  }

  /// Whether the code treated this Inferred argument as a pointer. An index into a table of the
  /// image also lands in the argument's buffer, but at the table's address.
  bool usedAsPointer(const std::string &name) const {
    const Region &buffer = environment_.buffer(name);
    if (!buffer.accessed() || buffer.lowestAccess == 0)
      return buffer.accessed();
    const Image &image = core_.image();
    const std::uint32_t table = buffer.lowestAccess + core_.architecture().dataSpace;
    // Neither a function nor the interrupt vectors are such a table.
    const auto isNoTable = [&](const Symbol &symbol) {
      return (symbol.code || symbol.address == 0) && table - symbol.address < symbol.size;
    };
    return std::ranges::any_of(image.symbols, isNoTable) ||
           std::ranges::none_of(image.sections, [&](const Section &section) {
             const bool vectors = section.address == 0 && !section.executable;
             return !vectors && table + tableSlack - section.address < section.size + tableSlack;
           });
  }

  void addTo(Report &report) {
    const Labels unused = unusedGuesses();
    for (FunctionReport &function : functions_) {
      while (!function.arguments.empty() && isUnused(function.arguments.back(), unused))
        function.arguments.pop_back();
      report.functions.push_back(function);
    }
    for (const Finding &finding : core_.seen.findings) {
      std::vector<Finding> &list = finding.waiver            ? report.waived
                                   : finding.concernsPower() ? report.powerFindings
                                                             : report.findings;
      if (std::ranges::none_of(list, [&](const Finding &other) {
            return other.kind == finding.kind && other.address == finding.address &&
                   other.waiver == finding.waiver;
          }))
        list.push_back(finding);
    }
    addNew(report.assumptions, assumptions());
    addNew(report.declassified, core_.secrets.names(core_.seen.declassified));
    report.calledSchedule |= core_.seen.calledSchedule;
    report.doubtsSchedule |= core_.seen.doubtsSchedule;
    report.steps += core_.seen.steps;
  }

private:
  bool isUnused(const Argument &argument, Labels unused) {
    return std::ranges::count(guesses_, argument.name) != 0 &&
           (core_.secrets.labelFor(argument.name) & unused) != 0;
  }

  /// Those after the last that the code has computed with. A function saves such registers, or
  /// leaves them alone, because they are not its arguments.
  Labels unusedGuesses() {
    Labels unused = 0;
    for (auto name = guesses_.rbegin(); name != guesses_.rend(); ++name) {
      const Labels label = core_.secrets.labelFor(*name);
      if (label & core_.seen.used)
        break;
      unused |= label;
    }
    return unused;
  }

  /// Tells whether the call returns. Leftovers are looked for in the join of all returns, which has
  /// the labels of each, and the next call starts from that join.
  bool audit(const Call &call) {
    environment_.beginCall(call);
    const std::uint32_t entry = core_.pc();
    std::map<std::uint32_t, Snapshot> exits;
    explore(core_, [&] {
      const auto [exit, isNew] = exits.try_emplace(core_.lastAddress(), core_.snapshot());
      if (!isNew)
        exit->second = joinSnapshots(core_, std::move(exit->second), core_.snapshot());
      if (core_.copyOf(core_.architecture().stackPointer).bits + core_.architecture().stackBias !=
          environment_.stackTop())
        core_.report(Finding::Kind::Incomplete, core_.lastAddress(), 0,
                     "returns with the stack pointer moved");
    });
    checkStackFigure(call, entry);
    if (exits.empty()) {
      if (std::ranges::count(core_.seen.findings, Finding::Kind::Incomplete, &Finding::kind) == 0)
        core_.report(Finding::Kind::Incomplete, entry, 0, "begins a function that never returns");
      return false;
    }
    Snapshot all = exits.begin()->second;
    for (const auto &[address, state] : exits) {
      if (request_.checkLeftovers)
        checkRegisters(call, address, state.registers);
      all = joinSnapshots(core_, std::move(all), state);
    }
    all.callers.clear();
    core_.restore(all);
    if (request_.checkLeftovers)
      checkStack();
    if (core_.power())
      checkKeptKey(all);
    forgetOrigins(all);
    return true;
  }

  /// The audit takes what a call finds in variables and buffers for data. That holds for the
  /// program's next call only if this one leaves nothing of the key there.
  void checkKeptKey(const Snapshot &state) {
    const Memory &memory = core_.memory();
    const Region &stack = environment_.stack();
    for (std::size_t position = 0; position < state.memory.size(); ++position)
      for (unsigned offset = 0; offset < Memory::pageCells; ++offset) {
        const std::uint32_t cell = memory.firstCell(position) + offset;
        if (!dependsOnKey(memory[cell].value()) || cell - stack.first < stack.size)
          continue;
        // The key's own bytes have no writer.
        if (const auto writer = core_.writerOf(cell))
          core_.report(Finding::Kind::Unproved, *writer, core_.secrets.labelFor(request_.key),
                       "stores a value that outlasts the call, and depends on");
      }
  }

  /// They mean nothing to the next call's exploration.
  void forgetOrigins(const Snapshot &state) {
    Memory &memory = core_.memory();
    for (std::size_t position = 0; position < state.memory.size(); ++position)
      for (unsigned offset = 0; offset < Memory::pageCells; ++offset) {
        Cell cell = memory[memory.firstCell(position) + offset];
        cell.origin = static_cast<std::uint16_t>(formOf(cell.value()));
        memory.set(memory.firstCell(position) + offset, cell);
      }
  }

  void checkStackFigure(const Call &call, std::uint32_t entry) {
    const Region &stack = environment_.stack();
    const std::uint32_t used =
        environment_.stackTop() -
        std::min(core_.seen.lowestStackPointer + core_.architecture().stackBias,
                 stack.address + stack.lowestAccess);
    functions_.push_back({call.function, call.arguments, used});
    if (call.claimedStackBytes && used > *call.claimedStackBytes)
      core_.report(Finding::Kind::StackFigure, entry, 0,
                   "begins a function that uses " + std::to_string(used) +
                       " bytes of stack, and not the stated " +
                       std::to_string(*call.claimedStackBytes));
  }

  Labels leftIn(Labels labels) {
    return core_.secrets.behind(labels) & ~unusedGuesses() & ~core_.statusLabel();
  }

  void checkRegisters(const Call &call, std::uint32_t exit, const Registers &registers) {
    const Architecture &architecture = core_.architecture();
    const unsigned resultBytes = call.resultBytes.value_or(architecture.pointerBytes);
    const unsigned result = architecture.resultRegister(resultBytes);
    std::vector<std::string> names;
    Labels all = 0;
    for (unsigned index = 0; index < architecture.registers.size(); ++index) {
      const Labels left = leftIn(registers[index].labels);
      if (left == 0 ||
          (index >= result && (index - result) * architecture.registerBytes < resultBytes))
        continue;
      names.push_back(architecture.registers[index].name);
      all |= left;
    }
    if (all != 0)
      core_.report(Finding::Kind::RegisterLeftover, exit, all,
                   "returns while " + llvm::join(names, ", ") +
                       (names.size() == 1 ? " depends on" : " depend on"));
  }

  /// One finding for each function that has left something.
  void checkStack() {
    struct Leftover {
      std::uint32_t writer = 0;
      unsigned bytes = 0;
      Labels labels = 0;
    };
    std::map<std::uint32_t, Leftover> byWriter;
    const Region &stack = environment_.stack();
    for (std::uint32_t offset = stack.lowestAccess; offset < stack.size; ++offset) {
      const Labels left = leftIn(core_.memory()[stack.first + offset].labels);
      std::vector<std::uint32_t> writers = core_.writersOfLeftover(stack.first + offset);
      // What is above the top, and was not written, is an argument that the caller put there.
      if (left == 0 || (writers.empty() && stack.address + offset >= environment_.stackTop()))
        continue;
      if (writers.empty())
        writers.push_back(core_.lastAddress());
      for (const std::uint32_t writer : writers) {
        ++byWriter[writer].bytes;
        byWriter[writer].labels |= left;
      }
    }
    std::map<const Symbol *, Leftover> byFunction;
    for (const auto &[writer, part] : byWriter) {
      Leftover &whole =
          byFunction.try_emplace(core_.image().functionAt(writer), Leftover{writer}).first->second;
      whole.bytes += part.bytes;
      whole.labels |= part.labels;
    }
    for (const auto &[function, leftover] : byFunction)
      core_.report(Finding::Kind::StackLeftover, leftover.writer, leftover.labels,
                   "writes stack that is never wiped: " + std::to_string(leftover.bytes) +
                       (leftover.bytes == 1 ? " byte from this function depends on"
                                            : " bytes from this function depend on"));
  }

  std::vector<std::string> assumptions() const {
    const Observations &seen = core_.seen;
    std::vector<std::string> list;
    list.reserve(seen.calledCode.size());
    for (const std::string &name : seen.calledCode)
      list.push_back(
          quote(name) +
          " is generated code: its status is public, and a call that fails zeroes its result");
    for (const std::string &name : seen.declassifiers)
      list.push_back(quote(name) + " may reveal its argument");
    if (seen.addressed != 0)
      list.emplace_back("addresses may depend on secrets, and stay within their arrays");
    if (seen.drew)
      list.emplace_back("the random generator, which is not audited, keeps its bytes secret");
    if (const power::PowerDomain *power = core_.power()) {
      if (power->showedKeyWeights)
        list.push_back("power may show the weight of each byte of " + quote(request_.key) +
                       (request_.keys.size() > 1 && request_.parts.empty()
                            ? " and of each further exponent"
                            : ""));
      if (power->blindedKey)
        list.push_back("data that " + quote(request_.key) +
                       " is added to is uniform, and the weights of the sum's bytes may show");
      if (power->hidCodes)
        list.emplace_back("data that a code is added to is uniform, and unknown to an observer");
      if (power->revealed)
        for (const std::string &name : seen.revealers)
          list.push_back("power may show the condition that is given to " + quote(name));
    }
    for (const std::string &name : environment_.trustedSections())
      list.push_back("the variables in " + name + " are public and hold their initial values");
    if (!request_.publicSymbols.empty())
      list.push_back("these variables hold their initial values: " +
                     llvm::join(llvm::map_range(request_.publicSymbols, quote), ", "));
    if (!request_.checkLeftovers)
      list.emplace_back("secrets may be left on the stack and in registers");
    return list;
  }

  const Request &request_;
  FlowDomain core_;
  Environment environment_;
  std::vector<std::string> guesses_;
  std::vector<FunctionReport> functions_;
};

/// Settles each Inferred argument. Returns the names of those after the last sure argument.
std::vector<std::string> inferArguments(const Image &image, const Request &request,
                                        Scenario &scenario) {
  const auto inferred = [](const Call &call) {
    return std::ranges::count(call.arguments, Argument::Kind::Inferred, &Argument::kind) != 0;
  };
  if (std::ranges::none_of(scenario, inferred))
    return {};
  const Pass trial(image, request, scenario);
  std::vector<std::string> guesses;
  for (Call &call : scenario)
    for (Argument &argument : call.arguments) {
      const bool guess =
          argument.kind == Argument::Kind::Inferred && !trial.usedAsPointer(argument.name);
      if (argument.kind == Argument::Kind::Inferred)
        argument.kind = guess ? Argument::Kind::SecretValue : Argument::Kind::SecretBuffer;
      if (guess && &argument != &call.arguments.front())
        guesses.push_back(argument.name);
      else
        guesses.clear();
    }
  return guesses;
}

void auditScenario(const Image &image, const Request &request, Scenario scenario, Report &report) {
  const Architecture &architecture = *image.architecture;
  for (Call &call : scenario)
    while (call.moreArguments && call.arguments.size() < architecture.argumentRegisters.size() +
                                                             architecture.stackArguments)
      call.arguments.push_back({.name = "argument " + std::to_string(call.arguments.size() + 1)});
  std::vector<std::string> guesses = inferArguments(image, request, scenario);
  Pass(image, request, scenario, std::move(guesses)).addTo(report);
}

} // namespace

Report auditImage(const std::string &path, const Request &request) {
  if (request.scenarios.empty() || std::ranges::any_of(request.scenarios, &Scenario::empty))
    throw Error("the audit was given no function", "");
  const Image image = machine::readImage(path, machine::Demand::KnownCore);
  for (const std::string &name : request.requiredFunctions)
    functionAddress(image, name);
  // Users know a core by the first target that has it.
  const target::Core *core = image.architecture->core;
  const auto chip = std::ranges::find(target::allTargets(), core, &target::Target::core);
  Report report{.target = chip != target::allTargets().end() ? chip->name : core->name,
                .checksPower = !request.key.empty()};
  for (const Scenario &scenario : request.scenarios)
    auditScenario(image, request, scenario, report);
  return report;
}

} // namespace atomc::audit
