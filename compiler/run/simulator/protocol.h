#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

/// The messages between a client and a simulator: one JSON object a line, as docs/targets.md
/// describes them.
namespace atomc::simulator {

constexpr int protocolVersion = 1;

using Bytes = std::vector<std::uint8_t>;

/// The simulated program crashed or broke a rule, or a request could not be served.
class Fault : public std::runtime_error {
public:
  explicit Fault(const std::string &message, bool exhausted = false)
      : std::runtime_error(message), exhausted(exhausted) {}

  /// The steps or the RAM ran out, or the simulator was lost. Right code may end so too.
  bool exhausted;
};

/// An integer argument of 1, 2, 4 or 8 bytes. Width 0 is that of a pointer, as for size_t.
struct Integer {
  std::uint64_t value = 0;
  unsigned bytes = 0;
};

/// A pointer into one of the call's buffers. Several may point into the same.
struct Pointer {
  unsigned buffer = 0;
  unsigned offset = 0;
};

/// A pointer to a function or a variable of the image.
struct SymbolAddress {
  std::string name;
};

using Argument = std::variant<Integer, Pointer, SymbolAddress>;

enum class LeakageModel { HammingWeight, HammingDistance };

/// A file that gets one little-endian 16-bit sample for each instruction: the Hamming weight of the
/// values that it writes to registers and memory, or their distance from those that they replace.
struct Leakage {
  std::string path;
  LeakageModel model = LeakageModel::HammingWeight;
  /// Another file, which gets the little-endian 32-bit address of each instruction.
  std::optional<std::string> addressPath;
  /// Another, which gets the samples of the other model.
  std::optional<std::string> otherPath;
  /// Ends the call after so many instructions, with no fault and no result; 0 is no limit.
  std::uint64_t limit = 0;
};

/// At each arrival at a function, copies the bytes that one of its arguments points to. That and
/// those before it are pointers in registers.
struct Watch {
  std::string function;
  unsigned argument = 0;
  unsigned bytes = 0;
};

/// One call under the platform's C ABI. Each starts from the image as it was linked, with junk in
/// the rest of the RAM and in the registers. No start-up code runs.
struct Call {
  std::string function;
  /// Placed in RAM above the image's variables, each aligned for any type.
  std::vector<Bytes> buffers;
  std::vector<Argument> arguments;
  /// The width of the return value: 0 for void, and at most 4.
  unsigned resultBytes = 0;
  /// Code symbols to count arrivals at.
  std::vector<std::string> count;
  /// Counts only the arrivals at which the first argument, a single byte, has this value.
  std::optional<std::uint8_t> countArgument;
  /// A call that needs more instructions is a fault; 0 is no limit.
  std::uint64_t stepLimit = 0;
  /// Sends a Progress after every so many instructions.
  std::uint64_t progressEvery = 0;
  /// After every so many instructions, as soon as an interrupt could be taken, overwrites the
  /// memory below the stack pointer as a handler would.
  std::uint64_t interruptEvery = 0;
  /// Passes over one instruction, as a glitch would. The function's first is number 1.
  std::uint64_t skip = 0;
  /// Puts so many bytes around each buffer, and makes it a fault to change one.
  unsigned guardBytes = 0;
  bool digest = false;
  bool profile = false;
  bool returnStack = false;
  bool returnStart = false;
  std::optional<Leakage> leakage;
  std::vector<Watch> watch;
};

struct ProfileEntry {
  std::string symbol;
  /// How often its first instruction ran.
  std::uint64_t arrivals = 0;
  std::uint64_t instructions = 0;
  std::uint64_t cycles = 0;
};

/// The machine as the function finds it.
struct Start {
  std::uint32_t ramAddress = 0;
  Bytes ram;
  /// From r0 up.
  std::vector<std::uint32_t> registers;
  /// The lowest address of the stack that is in use.
  std::uint32_t stackPointer = 0;
  /// The link register, if the chip has one.
  std::uint32_t link = 0;
  /// The address of each of Call::buffers.
  std::vector<std::uint32_t> buffers;
};

struct Outcome {
  /// The return value, zero-extended.
  std::uint32_t result = 0;
  std::vector<Bytes> buffers;
  /// From the function's first instruction to its return, both included.
  std::uint64_t instructions = 0;
  std::uint64_t cycles = 0;
  /// The deepest stack, with the return address where a call pushes it.
  std::uint32_t stackBytes = 0;
  /// Arrivals at each symbol of Call::count.
  std::map<std::string, std::uint64_t> counts;
  /// With Call::leakage: the index of the sample at each of those arrivals.
  std::map<std::string, std::vector<std::uint64_t>> positions;
  /// With Call::digest: hashes of the sequences of instruction addresses and of data addresses.
  std::string instructionDigest;
  std::string dataDigest;
  /// With Call::profile: time by function, callees apart, dearest first.
  std::vector<ProfileEntry> profile;
  /// With Call::returnStack: what the stackBytes hold after the return, lowest address first.
  Bytes stack;
  /// With Call::returnStart.
  std::optional<Start> start;
  /// With Call::watch: by function, the bytes at each arrival.
  std::map<std::string, std::vector<Bytes>> watched;

  /// The return value as a signed integer of that width.
  std::int32_t signedResult(unsigned bytes) const {
    const unsigned unused = 32 - 8 * bytes;
    return static_cast<std::int32_t>(result << unused) >> unused;
  }
};

/// The simulator's first line, once it has loaded the image.
struct Greeting {
  int version = protocolVersion;
  /// The image's code, constants and initial values; and its variables.
  std::uint32_t flashBytes = 0;
  std::uint32_t staticRamBytes = 0;
};

struct Progress {
  std::uint64_t instructions = 0;
  std::uint64_t cycles = 0;
  std::map<std::string, std::uint64_t> counts;
};

struct Failure {
  std::string message;
  /// As in Fault.
  bool exhausted = false;
};

using Reply = std::variant<Greeting, Progress, Outcome, Failure>;

/// A line, without its newline. The decoders throw a Fault for a malformed one.
std::string encode(const Call &call);
std::string encode(const Reply &reply);
Call decodeCall(const std::string &line);
Reply decodeReply(const std::string &line);

} // namespace atomc::simulator
