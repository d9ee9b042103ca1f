#include "run/simulator/monitor.h"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

namespace atomc::simulator {
namespace {

constexpr std::uint64_t never = std::numeric_limits<std::uint64_t>::max();
/// Room for an exception frame, and for a handler that saves every register.
constexpr std::uint32_t interruptBytes = 64;

std::uint64_t orNever(std::uint64_t period) {
  return period == 0 ? never : period;
}

/// Each step is a bijection of the digest, so traces that differ in one place never collide.
std::uint64_t mix(std::uint64_t digest, std::uint64_t value) {
  return (std::rotl(digest, 29) + value + 1) * 0x9e3779b97f4a7c15;
}

std::string digestText(std::uint64_t digest) {
  return hexAddress(digest >> 32) + "-" + hexAddress(static_cast<std::uint32_t>(digest));
}

AddressRange codeRange(const Image &image) {
  AddressRange range{std::numeric_limits<std::uint32_t>::max(), 0};
  for (const Segment &segment : image.segments) {
    if (!segment.executable || segment.bytes.empty())
      continue;
    range.begin = std::min(range.begin, segment.address);
    range.end = std::max<std::uint32_t>(range.end, segment.address + segment.bytes.size());
  }
  if (range.begin >= range.end || range.size() > (1U << 24))
    throw Fault("the image's code is not in one piece of flash");
  return range;
}

} // namespace

Monitor::Monitor(Machine &machine, const Image &image, const Call &call, AddressRange stack,
                 ProgressHandler onProgress)
    : machine_(machine), image_(image), call_(call), onProgress_(std::move(onProgress)),
      stack_(stack), code_(codeRange(image)), sites_(code_.size() / 2 + 1),
      position_(symbolOf(image, call.function).address), lowestStack_(stack.end),
      firstCycle_(machine.cycles()), lastCycle_(firstCycle_),
      nextProgress_(orNever(call.progressEvery)), nextInterrupt_(orNever(call.interruptEvery)) {
  wantsAccesses = call.digest;
  wantsWrites = call.leakage.has_value();
  const auto codeSite = [&](const std::string &name) -> Site & {
    const Symbol &symbol = symbolOf(image, name);
    if (!symbol.code || !code_.contains(symbol.address))
      throw Fault("the symbol '" + name + "' is not code");
    return site(symbol.address);
  };
  codeSite(call.function);
  for (const std::string &name : call.count)
    codeSite(name).counted = true;
  for (const Watch &watch : call.watch) {
    if (watch.argument >= machine.architecture().argumentRegisters.size())
      throw Fault("the watched argument is not in a register");
    codeSite(watch.function).watch = &watch;
  }
  if (call.leakage)
    leakage_.emplace(*call.leakage);
}

bool Monitor::beforeInstruction(const Step &step) {
  if (!code_.contains(step.address))
    return stop("the program jumps out of its code, to " + hexAddress(step.address));
  if (step.stackPointer < lowestStack_) {
    lowestStack_ = step.stackPointer;
    if (lowestStack_ < stack_.begin)
      return stop("the stack runs into data: it needs more than the " +
                      std::to_string(stack_.size()) + " bytes that are free",
                  /*exhausted=*/true);
  }
  if (instructions_ >= nextEvent_ && !handleEvents(step))
    return false;

  if (wantsWrites && instructions_ > 0)
    leakage_->retire(position_);
  site(position_).cycles += step.cycles - lastCycle_;
  lastCycle_ = step.cycles;
  position_ = step.address;
  Site &here = site(position_);
  ++here.arrivals;
  instructionDigest_ = mix(instructionDigest_, position_);
  if (here.counted)
    countArrival(here);
  if (here.watch && !copyWatched(*here.watch))
    return false;
  skipping = ++instructions_ == call_.skip;
  return true;
}

void Monitor::accessed(std::uint32_t address, bool write) {
  dataDigest_ = mix(dataDigest_, std::uint64_t{address} << 1 | (write ? 1 : 0));
}

void Monitor::wrote(std::uint32_t before, std::uint32_t after) {
  leakage_->wrote(before, after);
}

bool Monitor::stop(std::string reason, bool exhausted) {
  exhausted_ = exhausted;
  stopReason_ = std::move(reason);
  return false;
}

bool Monitor::handleEvents(const Step &step) {
  const std::uint64_t lastSample = orNever(call_.leakage ? call_.leakage->limit : 0);
  cutShort_ = instructions_ >= lastSample;
  if (cutShort_)
    return false;
  if (instructions_ >= orNever(call_.stepLimit))
    return stop("the function has not returned after " + std::to_string(instructions_) +
                    " instructions",
                /*exhausted=*/true);
  if (instructions_ >= nextProgress_) {
    nextProgress_ += call_.progressEvery;
    if (onProgress_)
      onProgress_({instructions_, step.cycles - firstCycle_, counts()});
  }
  if (instructions_ >= nextInterrupt_ && step.interruptible) {
    nextInterrupt_ = instructions_ + call_.interruptEvery;
    interrupt(step.stackPointer);
  }
  nextEvent_ = std::min({orNever(call_.stepLimit), lastSample, nextProgress_, nextInterrupt_});
  return true;
}

void Monitor::interrupt(std::uint32_t stackPointer) {
  const std::uint32_t top = std::min(stackPointer, machine_.platform().ram.end);
  const std::uint32_t size = std::min(interruptBytes, top - stack_.begin);
  std::array<std::uint8_t, interruptBytes> junk;
  junk.fill(static_cast<std::uint8_t>(mix(0, instructions_) >> 56));
  machine_.write(top - size, std::span(junk).first(size));
}

void Monitor::countArrival(Site &here) {
  const std::uint8_t argument = machine_.reg(machine_.architecture().argumentRegisters[0]);
  if (call_.countArgument.value_or(argument) != argument)
    return;
  ++here.count;
  if (call_.leakage)
    positions_[position_].push_back(instructions_);
}

bool Monitor::copyWatched(const Watch &watch) {
  const machine::Architecture &architecture = machine_.architecture();
  const unsigned lowest = architecture.argumentRegisters[watch.argument];
  std::uint32_t pointer = 0;
  for (unsigned part = 0; part * architecture.registerBytes < architecture.pointerBytes; ++part)
    pointer |= machine_.reg(lowest + part) << 8 * part * architecture.registerBytes;
  const AddressRange ram = machine_.platform().ram;
  if (!ram.contains(pointer) || watch.bytes > ram.end - pointer)
    return stop("the watched argument points outside the RAM");
  machine_.read(pointer, watched_[watch.function].emplace_back(watch.bytes));
  return true;
}

std::map<std::string, std::uint64_t> Monitor::counts() {
  std::map<std::string, std::uint64_t> counts;
  for (const std::string &name : call_.count)
    counts[name] = site(symbolOf(image_, name).address).count;
  return counts;
}

std::vector<ProfileEntry> Monitor::profile() {
  std::vector<ProfileEntry> entries;
  const Symbol *current = nullptr;
  for (std::uint32_t address = code_.begin; address < code_.end; address += 2) {
    const Site &here = site(address);
    if (here.arrivals == 0)
      continue;
    const Symbol *function = image_.entryBefore(address);
    if (entries.empty() || function != current)
      entries.push_back({.symbol = function ? function->name : hexAddress(address),
                         .arrivals = function && function->address == address ? here.arrivals : 0});
    current = function;
    entries.back().instructions += here.arrivals;
    entries.back().cycles += here.cycles;
  }
  std::ranges::sort(entries, std::greater(), &ProfileEntry::cycles);
  return entries;
}

Outcome Monitor::finish() {
  if (!stopReason_.empty())
    throw Fault(stopReason_, exhausted_);
  site(position_).cycles += machine_.cycles() - lastCycle_;
  Outcome outcome{.instructions = instructions_,
                  .cycles = machine_.cycles() - firstCycle_,
                  .stackBytes = stack_.end - lowestStack_,
                  .counts = counts(),
                  .watched = std::move(watched_)};
  if (call_.digest) {
    outcome.instructionDigest = digestText(instructionDigest_);
    outcome.dataDigest = digestText(dataDigest_);
  }
  if (call_.profile)
    outcome.profile = profile();
  if (call_.leakage) {
    leakage_->retire(position_);
    leakage_->finish();
    for (const std::string &name : call_.count)
      outcome.positions[name] = positions_[symbolOf(image_, name).address];
  }
  return outcome;
}

} // namespace atomc::simulator
