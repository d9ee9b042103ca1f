#include "trace/recorder.h"

#include <llvm/Support/Endian.h>
#include <llvm/Support/MemoryBuffer.h>

#include <algorithm>

namespace atomc::trace {
namespace {

/// One trace is held in memory, at some 20 bytes a sample.
constexpr std::size_t longestTrace = std::size_t{1} << 27;

/// The little-endian numbers in a file that the simulator wrote. One that is too large for a
/// Number becomes the largest: only saving very many registers at once takes a level there.
template <class Stored, class Number> std::vector<Number> readNumbers(const std::string &path) {
  const auto buffer = llvm::MemoryBuffer::getFile(path, false, /*RequiresNullTerminator=*/false);
  if (!buffer)
    throw Error("cannot read '" + path + "': " + buffer.getError().message(), "");
  std::vector<Number> numbers((*buffer)->getBufferSize() / sizeof(Stored));
  const char *next = (*buffer)->getBufferStart();
  for (Number &number : numbers)
    number =
        std::min<Stored>(llvm::support::endian::readNext<Stored, llvm::endianness::little>(next),
                         std::numeric_limits<Number>::max());
  return numbers;
}

constexpr auto readLevels = readNumbers<std::uint16_t, std::uint8_t>;

} // namespace

Recorder::Recorder(std::string path, Perform perform)
    : Locator(std::move(path)), perform_(std::move(perform)) {}

simulator::Outcome Recorder::record(simulator::Call call, Capture &capture) {
  const simulator::Leakage &files =
      call.leakage.emplace(simulator::Leakage{.path = folder_.path() / "weights",
                                              .addressPath = folder_.path() / "addresses",
                                              .otherPath = folder_.path() / "distances",
                                              .limit = longestTrace});
  simulator::Outcome outcome = perform_(call);
  if (outcome.instructions >= longestTrace)
    throw Error("a trace has more than " + std::to_string(longestTrace) + " samples",
                "trace a shorter exponent, or smaller numbers");
  capture.addresses = readNumbers<std::uint32_t, std::uint32_t>(*files.addressPath);
  capture.levels = {readLevels(files.path), readLevels(*files.otherPath)};
  return outcome;
}

std::vector<std::uint8_t> Recorder::predict(simulator::Call call, Model model, std::size_t limit) {
  call.leakage = {.path = folder_.path() / "levels",
                  .model = model == Weight ? simulator::LeakageModel::HammingWeight
                                           : simulator::LeakageModel::HammingDistance,
                  .limit = std::min(limit, longestTrace)};
  perform_(call);
  return readLevels(call.leakage->path);
}

std::vector<bool>
Recorder::markFunctions(const std::function<bool(const machine::Symbol &)> &isDriver) const {
  // The simulator runs only what is in the flash, which starts at 0.
  std::vector<bool> marks;
  for (const machine::Segment &segment : image().segments)
    if (segment.executable && segment.address == segment.loadAddress && !segment.bytes.empty())
      marks.resize(std::max(marks.size(), (segment.address + segment.bytes.size()) / 2 + 1));
  for (std::uint32_t half = 0; half < marks.size(); ++half)
    if (const machine::Symbol *function = image().entryBefore(2 * half))
      marks[half] = isDriver(*function);
  return marks;
}

} // namespace atomc::trace
