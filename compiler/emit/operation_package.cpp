#include "emit/package.h"

#include "arithmetic/points/layer.h"
#include "arithmetic/power.h"
#include "emit/c_driver.h"
#include "emit/code.h"
#include "emit/curve_text.h"
#include "emit/fixed_base.h"
#include "emit/header.h"
#include "emit/linkage.h"
#include "emit/llvm_driver.h"
#include "emit/operation_code.h"
#include "emit/point_scalings.h"
#include "emit/sanitizer.h"
#include "emit/text.h"
#include "eval/valid_exponent.h"
#include "ir/call_graph.h"
#include "lower/balance.h"
#include "lower/lower.h"
#include "lower/queue.h"
#include "verify/big_sizes.h"

#include <llvm/Support/FormatVariadic.h>

namespace atomc::emit {
namespace of_operation {

/// The usual stack of a main thread.
constexpr std::uint64_t hostStackBytes = 8 << 20;
/// The largest object that a 16-bit pointer into flash can span in C.
constexpr std::uint64_t separateFlashBytes = 32767;

/// The result of a schedule can take the place of its base.
unsigned operandBytesOf(const Settings &settings, const lower::Program &program) {
  unsigned bytes = 0;
  if (!settings.parts.empty()) {
    for (const lower::FormalParameter &parameter : program.entryPoints.front().signature)
      bytes += parameter.bytes;
    return bytes;
  }
  for (const lower::Parameter &parameter : settings.passedParameters())
    bytes += settings.bytesOf(parameter);
  return bytes + (settings.modulus ? 1 : 2) * settings.baseBytes() + settings.exponentBytes();
}

void checkStack(std::uint64_t stackBytes, unsigned operandBytes, const ir::Schedule &schedule,
                const Settings &settings) {
  const std::string need = "the code needs " + std::to_string(stackBytes) + " bytes of stack";
  const std::string hint =
      (schedule.isOperation() ? hintOnStack(schedule)
                              : "use fewer registers, a smaller modulus or --optimize size") +
      (settings.protect == request::Protection::Power
           ? "; --protect flow needs less too, but shows the exponent in a power trace"
           : "");
  if (settings.maxStackBytes && stackBytes > *settings.maxStackBytes)
    throw Error(need + ", and --max-stack allows " + std::to_string(*settings.maxStackBytes), hint);

  const auto &chip = settings.target->microcontroller;
  if (!chip && !settings.maxStackBytes && stackBytes > hostStackBytes)
    throw Error(need + ", and a thread usually has " + std::to_string(hostStackBytes),
                hint + ", or allow more with --max-stack");
  if (chip && stackBytes + operandBytes > chip->ramBytes)
    throw Error(need + " and " + std::to_string(operandBytes) + " for its operands, and '" +
                    settings.target->name + "' has " + std::to_string(chip->ramBytes) +
                    " bytes of RAM",
                hint);
}

std::uint64_t bytesIn(lower::Object::Storage storage, const lower::Function &worker,
                      const Layout &layout) {
  std::uint64_t bytes = 0;
  for (const lower::Object &object : worker.objects)
    if (object.used && object.storage == storage)
      bytes += layout.bytesOf(object);
  return bytes;
}

/// Refuses what a code generator could not address, before one sees it.
void checkAddressable(const lower::Function &worker, const Layout &layout, unsigned operandBytes,
                      const ir::Schedule &schedule, const Settings &settings) {
  const auto &chip = settings.target->microcontroller;
  const std::uint64_t arrays = bytesIn(lower::Object::Storage::Frame, worker, layout);
  if (arrays > (chip ? chip->ramBytes * 4 : hostStackBytes))
    checkStack(arrays, operandBytes, schedule, settings);
  for (const lower::Object &object : worker.objects)
    if (layout.flashRead && object.used && object.storage == lower::Object::Storage::Table &&
        layout.bytesOf(object) > separateFlashBytes)
      throw Error(
          "a table needs " + std::to_string(layout.bytesOf(object)) + " bytes of flash, and '" +
              settings.target->name + "' can read " + std::to_string(separateFlashBytes),
          settings.fixedBase ? "use smaller tables or a shorter exponent" : "use smaller matrices");
}

/// The stack of a function and of all that it calls.
std::uint64_t depthOf(const std::string &symbol, const lower::Program &program,
                      const Layout &layout, const Frames &frames) {
  const auto function = std::ranges::find(program.functions, symbol, &lower::Function::symbol);
  if (function == program.functions.end())
    return 0;
  std::uint64_t deepest = layout.of(function->part).runtimeStackBytes;
  lower::forEachStep(function->steps, [&](const lower::Step &step) {
    if (step.op == lower::Op::Call)
      deepest = std::max(deepest, depthOf(step.text, program, layout, frames));
  });
  return frames.at(symbol) + deepest;
}

const char *extensionOf(Form form) {
  switch (form) {
  case Form::C:
    return ".c";
  case Form::Assembly:
    return ".S";
  case Form::Llvm:
    return ".ll";
  case Form::Object:
    return ".o";
  }
  return "";
}

std::vector<target::BuildRule> buildRulesOf(const lower::Program &program, const Layout &layout,
                                            const arithmetic::Runtime &runtime,
                                            const Settings &settings) {
  if (!settings.target->isa().buildRules)
    return {};
  const bool tables = std::ranges::any_of(program.functions, [&](const lower::Function &function) {
    return bytesIn(lower::Object::Storage::Table, function, layout) != 0;
  });
  return settings.target->isa().buildRules(
      {.cpu = settings.target->cpu,
       .changesPlatformRegister = runtime.changesPlatformRegister,
       .compiledTables = tables && settings.form != Form::C,
       .secretAddresses = settings.memory == lower::Memory::Indexed});
}

void addRuntime(Package &package, const arithmetic::Runtime &runtime, const std::string &header,
                unsigned wipeBytes) {
  const std::string &name = package.settings.name;
  const std::string heading = banner("The arithmetic behind " + name + ".h.");
  const auto add = [&](const std::string &file, const std::string &text) {
    if (!text.empty())
      package.files.push_back({file, heading + text, File::Role::Runtime});
  };
  add(header, runtime.header);
  add(name + "_rt.c", arithmetic::runtimeSource(runtime, header, wipeBytes));
  add(name + "_kernels.S",
      enforceBuildRules(package.interface) + arithmetic::runtimeAssembly(runtime, wipeBytes));
  for (const auto &[file, text] : package.settings.arithmetic.files)
    package.files.push_back({file, text, File::Role::Runtime});
  package.runtime = std::make_shared<arithmetic::Runtime>(runtime);
  package.runtimeHash =
      std::hash<std::string>()(runtime.header + runtime.definitions + runtime.kernels);
}

} // namespace of_operation

Package makeOperationPackage(const ir::Schedule &schedule, const Settings &settings) {
  const target::Target &target = *settings.target;
  const std::string &name = settings.name;
  auto [program, runtime, layout, randomized, queues, tables, parts] =
      makeOperationCode(schedule, settings);
  for (const lower::Function &function : program.functions)
    of_operation::checkAddressable(function, layout.of(function.part),
                                   of_operation::operandBytesOf(settings, program), schedule,
                                   settings);
  const std::string runtimeHeader = name + "_rt.h";
  Driver driver = settings.form == Form::C ? emitC(program, layout, name, runtimeHeader)
                                           : emitThroughLlvm(program, layout, settings);

  std::uint64_t deepestWorker = 0;
  std::uint64_t largestEntry = 0;
  std::uint64_t largestStep = 0;
  for (const lower::EntryPoint &entry : program.entryPoints) {
    if (entry.worker.empty())
      continue;
    deepestWorker = std::max(deepestWorker,
                             of_operation::depthOf(entry.worker, program, layout, driver.frames));
    largestEntry = std::max<std::uint64_t>(largestEntry, driver.frames.at(entry.symbol));
    if (entry.symbol != name)
      largestStep = std::max<std::uint64_t>(largestStep, driver.frames.at(entry.symbol));
  }
  // The wipe goes as deep as anything else can, so it sets the peak.
  const std::uint64_t wipeBytes =
      deepestWorker + (randomized ? generatorStackBytes(target) : 0) + target.isa().interruptBytes;
  const std::uint64_t below = wipeBytes + runtime.wipeOverheadBytes;
  const Interface interface{.contextBytes = layout.contextBytes,
                            .laneBytes = layout.laneBytes,
                            .opaqueWordBits = target.portable ? 64 : layout.limbBits,
                            .stackBytes = below + largestEntry,
                            .twoStepStackBytes = below + largestStep,
                            .declassify = program.declassify,
                            .declassifiesSecrets = program.declassifiesSecrets,
                            .locate = program.locate,
                            .randomized = randomized,
                            .queues = std::move(queues),
                            .buildRules =
                                of_operation::buildRulesOf(program, layout, runtime, settings),
                            .entryPoints = program.entryPoints,
                            .tableLengths = tableLengthsOf(program),
                            .tables = std::move(tables),
                            .keys = keysOf(schedule, program.entryPoints.front().signature)};
  of_operation::checkStack(interface.stackBytes, of_operation::operandBytesOf(settings, program),
                           schedule, settings);

  Package package{.settings = settings, .interface = interface, .parts = std::move(parts)};
  package.files.push_back({name + ".h", emitHeader(schedule, settings, interface)});
  package.files.push_back({name + of_operation::extensionOf(settings.form.value()),
                           std::move(driver.contents), File::Role::Driver});
  if (settings.form == Form::Assembly)
    enclose(package.files.back(), enforceBuildRules(interface), "");
  if (program.declassify || program.locate)
    package.files.push_back({name + "_declassify.c", emitHelpers(program), File::Role::Helpers});
  of_operation::addRuntime(package, runtime, runtimeHeader, wipeBytes);
  if (!target.microcontroller)
    bindLocally(package);
  if (!target.microcontroller && !target.portable)
    supportMemorySanitizer(package, program);
  return package;
}

} // namespace atomc::emit
