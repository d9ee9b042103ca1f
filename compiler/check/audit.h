#pragma once

#include "check/correct/correct.h"
#include "support/diagnostic.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace llvm::json {
class Value;
} // namespace llvm::json

/// Checks linked AVR and Thumb machine code for flow that depends on a secret, and for secret
/// control that shows in the weight or the distance of a write.
namespace atomc::audit {

/// What one pointer-sized parameter holds.
struct Argument {
  enum class Kind {
    SecretBuffer,
    /// Bytes that may have any value, and may steer the code.
    PublicBuffer,
    SecretValue,
    PublicValue,
    /// A public value that may be any.
    AnyPublicValue,
    /// A secret buffer if the code uses it as a pointer, else a secret value.
    Inferred,
  };
  Kind kind = Kind::Inferred;
  /// What findings call it. Buffers of one name are the same memory in all calls of a scenario.
  std::string name;
  /// A buffer's bytes, or 0 if unknown; a public value itself.
  std::uint32_t number = 0;
};

constexpr unsigned maxResultBytes = 8;

struct Call {
  std::string function;
  std::vector<Argument> arguments;
  /// The stack that the header claims, with the return address where a call pushes one.
  std::optional<std::uint32_t> claimedStackBytes;
  /// The size of the returned value, which is no leftover secret. Unset means an `int`.
  std::optional<unsigned> resultBytes;
  /// Whether it may have more arguments than those listed, which are then Inferred.
  bool moreArguments = false;
};

/// Calls made one after the other, such as NAME_init and NAME_exp.
using Scenario = std::vector<Call>;

struct Finding {
  enum class Kind {
    Branch,
    Skip,
    Address,
    VariableTime,
    StackLeftover,
    RegisterLeftover,
    StackFigure,
    /// The audit did not follow all that may happen here. It is no leak, and it is not clean.
    Incomplete,
    // The rest concern power.
    Weight,
    Distance,
    /// A write that is neither shown to be balanced, nor to leak.
    Unproved,
  };
  Kind kind = Kind::Incomplete;
  std::uint32_t address = 0;
  std::string instruction;
  std::string function;
  /// The functions that led there, innermost first.
  std::vector<std::string> callers;
  std::vector<std::string> secrets;
  /// What the instruction does, up to the names of the secrets.
  std::string message;
  /// If it is waived: the position of the waiver in the Request, and its reason.
  std::optional<std::size_t> waiver;
  std::string reason;

  bool concernsPower() const { return kind >= Kind::Weight; }
};

const char *nameOf(Finding::Kind kind);

/// Accepts the findings of one kind in one function. Each further member narrows it, unless empty.
struct Waiver {
  Finding::Kind kind = Finding::Kind::Branch;
  std::string function;
  /// A mnemonic, or the whole text.
  std::string instruction;
  /// The innermost of Finding::callers.
  std::vector<std::string> callers;
  /// A finding may name no others.
  std::vector<std::string> secrets;
  std::string reason;

  bool operator==(const Waiver &) const = default;
};

/// Generated code that the audited function calls, and on whose status it may branch.
struct PublicStatus {
  std::string code;
  /// The function that gives the status.
  std::string worker;
  /// Whether a call that fails leaves only zeros in what it writes.
  bool zeroesResult = true;
};

struct Request {
  std::vector<Scenario> scenarios;
  /// For an operation, how the symbols of each of its parts begin: NAME, and each NAME_PART.
  std::vector<std::string> parts;
  /// The functions `uint8_t f(uint8_t)` whose argument becomes public.
  std::vector<std::string> declassifiers;
  /// Whether secret addresses are a declared leak, as under `--memory indexed`.
  bool secretAddresses = false;
  /// The functions `void *f(void *array, size_t bytes, size_t offset)`, which return
  /// `array + offset`. A store at a secret address must go through a pointer that one returned, and
  /// is taken to stay within those bytes.
  std::vector<std::string> locators;
  /// The functions whose indirect call is the caller's random generator, which gives secret bytes.
  std::vector<std::string> drawers;
  /// Functions whose `int` result is the status that the audited function returns. Compilers leave
  /// copies of it behind, which are no leftovers. A branch on it is still a finding.
  std::vector<std::string> statusFunctions;
  std::vector<PublicStatus> publicStatuses;
  std::vector<Waiver> waivers;
  /// Whether each secret branch is followed both ways to the end, as a waived one is.
  bool followsEveryBranch = false;
  /// Whether a secret left on the stack or in a register is a finding.
  bool checkLeftovers = true;
  /// Variables of the image that hold secrets, and those that hold their initial, public values.
  std::vector<std::string> secretSymbols;
  std::vector<std::string> publicSymbols;
  /// A helper that the image lacks is taken to be unused, unless it is listed here.
  std::vector<std::string> requiredFunctions;
  std::uint64_t stepLimit = 500'000'000;
  /// The secret buffers that must not show in a power trace: an operation's secret inputs, or the
  /// further exponents of a product of powers. `addPowerCheck` adds a schedule's own exponent.
  std::vector<std::string> keys;
  /// What findings on power call the key. Empty asks for no such check.
  std::string key;
  /// The functions whose first argument points to a code that may show.
  std::vector<std::string> revealers;
  /// The functions `void f(void *codes, const uint8_t *bytes, size_t length)`, whose input is
  /// checked as the key is.
  std::vector<std::string> encoders;
  /// How the names of the functions begin that compute with the key as a number. If the image has
  /// one, a write that shows more of the key's limbs than their weights is Unproved, and no leak.
  std::vector<std::string> scalarPrefixes;
  /// How the names begin of the functions `f(context, result, ...)` that are the schedules which an
  /// operation calls.
  std::vector<std::string> calleePrefixes;
};

struct FunctionReport {
  std::string function;
  /// Its arguments, with what was inferred.
  std::vector<Argument> arguments;
  /// The peak, measured as `Call::claimedStackBytes` is.
  std::uint32_t stackBytes = 0;
};

enum class Verdict { Proved, Refuted, Unknown };

const char *nameOf(Verdict verdict);

struct Report {
  std::string target;
  /// False for x86-64, where the verdict is then "unknown".
  bool checksFlow = true;
  bool checksPower = false;
  /// Whether an operation has called a schedule, and whether one had a finding on power.
  bool calledSchedule = false;
  bool doubtsSchedule = false;
  std::vector<FunctionReport> functions;
  /// Those on flow, which alone decide `clean` and `verdict`.
  std::vector<Finding> findings;
  std::vector<Finding> powerFindings;
  /// Of either sort. They are in neither list, and only keep `power` from being proved.
  std::vector<Finding> waived;
  /// The secrets that reached the declassifier.
  std::vector<std::string> declassified;
  /// The declared leaks that the code made use of, and what else the verdict rests on.
  std::vector<std::string> assumptions;
  /// The instructions that were interpreted; a remembered call counts once.
  std::uint64_t steps = 0;
  /// For code whose specification is known.
  std::optional<exact::Correctness> correctness;

  bool clean() const { return checksFlow && findings.empty(); }
  /// Whether every path was followed to its end, so that no further finding can hide.
  bool complete() const;
  /// Failed for a leak, or if a claim is refuted. Else Done if clean, and Unknown if not.
  ExitStatus status() const;
  /// "clean", "unknown" or "leak".
  const char *verdict() const;
  /// Nothing unless it was asked for.
  std::optional<Verdict> power() const;
  /// Whether power is unknown only for what an operation does between its calls of schedules.
  bool provesOnlySchedules() const;
  std::optional<Verdict> correct() const;
  /// The same for the kernels alone, where nothing else is audited.
  std::optional<Verdict> kernels() const;
};

/// A request with no scenario yet, which knows the helpers of the generated function NAME. For
/// an operation, `parts` is as in Request.
Request requestForGenerated(const std::string &name, const std::vector<std::string> &parts = {});

/// Asks for the check that the keys of the generated function NAME do not show in power.
void addPowerCheck(Request &request, const std::string &name);

/// Audits a linked ELF file, whose header tells the target. A bad file or symbol is an Error.
Report auditImage(const std::string &path, const Request &request);

/// Reads a list such as `key=secret[32], out=public[], bit=secret, length=32`, or throws Error.
std::vector<Argument> parseArguments(std::string_view text);
/// The inverse, for arguments that are not Inferred.
std::string toString(const std::vector<Argument> &arguments);

/// A finding that is waived, or of the kind Unproved, is always a warning.
Diagnostic diagnose(const Finding &finding, Severity severity = Severity::Error);

Diagnostic diagnose(const exact::Counterexample &counterexample);

/// A request as the manifest keeps it, under "audit". A malformed one is an Error.
llvm::json::Value toJson(const Request &request);
Request requestFromJson(const llvm::json::Value &json);

llvm::json::Value toJson(const Report &report);

} // namespace atomc::audit
