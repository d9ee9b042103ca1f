#include "check/flow/environment.h"

namespace atomc::audit {
namespace {

constexpr std::uint32_t maxBufferBytes = 1 << 20;
/// The size of a data space that is apart from the code.
constexpr std::uint32_t dataSpaceBytes = 0x10000;

bool isBuffer(const Argument &argument) {
  return argument.kind != Argument::Kind::SecretValue &&
         argument.kind != Argument::Kind::PublicValue &&
         argument.kind != Argument::Kind::AnyPublicValue;
}

/// More may be listed than are looked for: as many as a generated function can have.
unsigned stackArgumentsOf(const Architecture &architecture) {
  constexpr unsigned maxListedArguments = 21;
  return maxListedArguments - architecture.argumentRegisters.size();
}

Cell unknownCell(Labels labels = 0) {
  return cellOf(unknownValue(8, labels));
}

Cell initialCell(const Section &section, std::uint32_t offset) {
  return cellOf(constant(offset < section.bytes.size() ? section.bytes[offset] : 0));
}

} // namespace

std::uint32_t functionAddress(const Image &image, const std::string &name) {
  const Symbol *symbol = image.find(name);
  if (!symbol || !symbol->code)
    throw Error("the image has no function '" + name + "'",
                image.symbols.empty() ? "it has no symbols at all: audit it before it is stripped"
                                      : "the linker may have dropped it as unused, or the compiler "
                                        "may have inlined it");
  return symbol->address & ~image.architecture->codeTag;
}

Environment::Environment(FlowDomain &core, const Request &request, const Scenario &scenario)
    : core_(core), nextBuffer_(core.architecture().placement.buffers) {
  const Architecture &architecture = core.architecture();
  // The stack ends with the last argument, so that a further one cannot pass for public.
  std::size_t onStack = 0;
  for (const Call &call : scenario)
    if (call.arguments.size() > architecture.argumentRegisters.size())
      onStack = std::max(onStack, call.arguments.size() - architecture.argumentRegisters.size());
  stack_ = core.memory().addRegion(
      stackTop() - architecture.placement.stackBytes,
      architecture.placement.stackBytes + onStack * architecture.pointerBytes, unknownCell());
  for (const Call &call : scenario)
    for (const Argument &argument : call.arguments) {
      if (isBuffer(argument) && !buffers_.contains(argument.name))
        addBuffer(argument);
      if (argument.kind == Argument::Kind::SecretValue)
        core.secrets.labelFor(argument.name);
    }
  for (const auto &[name, number] : buffers_) {
    if (request.key.empty() || std::ranges::count(request.keys, name) == 0)
      continue;
    const Region &region = core.memory().region(number);
    for (std::uint32_t index = region.first; index < region.first + region.size; ++index)
      core.memory().set(index, cellOf(withForm(core.memory()[index].value(), Form::Key)));
  }
  addVariables(request);
}

void Environment::addBuffer(const Argument &argument) {
  const machine::Placement &layout = core_.architecture().placement;
  const std::uint32_t size = argument.number != 0 ? argument.number : layout.unknownBufferBytes;
  if (size > maxBufferBytes || std::uint64_t{nextBuffer_} + size > layout.buffersEnd)
    throw Error("the buffer '" + argument.name + "' does not fit beside the others",
                "give the buffers their true sizes");
  const bool secret = argument.kind != Argument::Kind::PublicBuffer;
  buffers_[argument.name] = core_.memory().addRegion(
      nextBuffer_, size, unknownCell(secret ? core_.secrets.labelFor(argument.name) : 0));
  nextBuffer_ += ((size - 1) / layout.bufferSpacing + 2) * layout.bufferSpacing;
}

/// A variable may hold anything by the time of the call, so it is secret. Where constants must be
/// copied to RAM, they cannot be told from initialised variables, and both are trusted.
void Environment::addVariables(const Request &request) {
  const std::uint32_t dataSpace = core_.architecture().dataSpace;
  Memory &memory = core_.memory();
  for (const Section &section : core_.image().sections) {
    if (dataSpace != 0 ? section.address - dataSpace >= dataSpaceBytes : !section.writable)
      continue;
    const bool trusted = dataSpace != 0 && !section.bytes.empty();
    const unsigned number = memory.addRegion(
        section.address - dataSpace, section.size,
        trusted ? Cell{} : unknownCell(core_.secrets.labelFor("global variables")));
    if (!trusted)
      continue;
    trusted_[number] = section.name;
    for (std::uint32_t offset = 0; offset < section.size; ++offset)
      memory.set(memory.region(number).first + offset, initialCell(section, offset));
  }
  for (const std::string &name : request.publicSymbols)
    markSymbol(name, false);
  for (const std::string &name : request.secretSymbols)
    markSymbol(name, true);
}

void Environment::markSymbol(const std::string &name, bool secret) {
  const Image &image = core_.image();
  const Symbol *symbol = image.find(name);
  const std::uint32_t address = symbol ? symbol->address - core_.architecture().dataSpace : 0;
  const Region *region = symbol ? core_.memory().find(address, symbol->size) : nullptr;
  const auto section = std::ranges::find_if(image.sections, [&](const Section &candidate) {
    return symbol && symbol->address - candidate.address < candidate.size;
  });
  if (!region || symbol->size == 0 || section == image.sections.end())
    throw Error("the image has no variable '" + name + "' in RAM",
                "constants in flash are always public");
  for (std::uint32_t offset = 0; offset < symbol->size; ++offset)
    core_.memory().set(region->first + (address - region->address) + offset,
                       secret ? unknownCell(core_.secrets.labelFor(name))
                              : initialCell(*section, symbol->address - section->address + offset));
}

const Region &Environment::buffer(const std::string &name) const {
  return core_.memory().region(buffers_.at(name));
}

std::vector<std::string> Environment::trustedSections() const {
  std::vector<std::string> names;
  for (const auto &[number, name] : trusted_)
    if (core_.memory().region(number).accessed())
      names.push_back(name);
  return names;
}

Value Environment::valueOf(const Argument &argument) {
  const unsigned width = 8 * core_.architecture().pointerBytes;
  if (isBuffer(argument))
    return constant(buffer(argument.name).address);
  if (argument.kind == Argument::Kind::SecretValue)
    return unknownValue(width, core_.secrets.labelFor(argument.name));
  if (argument.kind == Argument::Kind::AnyPublicValue)
    return unknownValue(width);
  if (argument.number > lowBits(width))
    throw Error("the argument '" + argument.name + "' does not fit " + std::to_string(width) +
                    " bits",
                "give a wider value as two arguments, the high half first");
  return constant(argument.number);
}

void Environment::beginCall(const Call &call) {
  const Architecture &architecture = core_.architecture();
  const std::size_t inRegisters = architecture.argumentRegisters.size();
  if (call.arguments.size() > inRegisters + stackArgumentsOf(architecture))
    throw Error("'" + call.function + "' has too many arguments",
                "the audit passes at most " +
                    std::to_string(inRegisters + stackArgumentsOf(architecture)));

  Region &region = stack();
  for (std::uint32_t offset = region.lowestAccess; offset < region.size; ++offset)
    core_.memory().set(region.first + offset, unknownCell());
  region.lowestAccess = region.size;
  for (unsigned index = 0; index < architecture.registers.size(); ++index) {
    const machine::RegisterInfo &info = architecture.registers[index];
    core_.set(index, info.initial ? constant(*info.initial) : unknownValue(info.width));
  }
  core_.seen.lowestStackPointer = ~0U;
  core_.setStackPointer(constant(stackTop() - architecture.stackBias));

  const unsigned width = 8 * architecture.registerBytes;
  for (std::size_t slot = 0; slot < call.arguments.size(); ++slot) {
    const Value value = valueOf(call.arguments[slot]);
    for (unsigned byte = 0; byte < architecture.pointerBytes; ++byte) {
      if (slot >= inRegisters)
        core_.memory().set(region.first + architecture.placement.stackBytes +
                               (slot - inRegisters) * architecture.pointerBytes + byte,
                           cellOf(value, byte));
      else if (byte % architecture.registerBytes == 0)
        core_.set(architecture.argumentRegisters[slot] + byte / architecture.registerBytes,
                  field(value, 8 * byte, width));
    }
  }
  core_.enter(functionAddress(core_.image(), call.function));
}

} // namespace atomc::audit
