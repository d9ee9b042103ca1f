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
namespace {

/// The usual stack of a main thread.
constexpr std::uint64_t hostStackBytes = 8 << 20;
/// The largest object that a 16-bit pointer into flash can span in C.
constexpr std::uint64_t separateFlashBytes = 32767;

lower::Declassify declassifyFor(const ir::Schedule &schedule, const Settings &settings) {
  const verify::Verdict uniform = settings.verdictOn(ir::Property::Uniform);
  if (uniform == verify::Verdict::Proved)
    return lower::Declassify::Everything;
  return schedule.leaksRounds && uniform == verify::Verdict::Unknown
             ? lower::Declassify::AtomicLoops
             : lower::Declassify::Nothing;
}

lower::Field fieldOf(const Settings &settings) {
  if (!settings.curve)
    return lower::Field::None;
  return settings.curve->curve.field.isBinary() ? lower::Field::Binary : lower::Field::Prime;
}

lower::Options loweringOptions(const ir::Schedule &schedule, const Settings &settings) {
  // A part of an operation may call no schedule.
  const std::optional<mpz_class> valid =
      settings.exponentBits == 0 ? mpz_class(0)
                                 : eval::findValidExponent(schedule, settings.exponentBits);
  if (!valid)
    throw Error(schedule.requirements.front().where,
                "found no exponent that meets 'requires' with " + schedule.lengthName() + " = " +
                    std::to_string(settings.exponentBits),
                "choose another length with --exponent-bits");
  const bool randomCoordinates = settings.curve && settings.curve->randomizesCoordinates();
  lower::Options options{
      .parameters = settings.parameters,
      .fixedModulus = settings.modulus.has_value(),
      .pointElements = settings.curve && settings.curve->group,
      .randomCoordinates = randomCoordinates,
      .field = fieldOf(settings),
      .curveConstants = curveConstantsOf(settings),
      .pointFormat = settings.curve ? settings.curve->format : curves::PointFormat(),
      .scansTables = settings.target->cached == target::Cached::Flash,
      .twoLanes = settings.lanes == 2,
      .pairsProducts =
          settings.arithmetic.pairsProducts && !(settings.curve && settings.curve->group),
      .scalesSelections = settings.arithmetic.forms == arithmetic::Forms::Scaled,
      .smallOrderBits = settings.arithmetic.smallOrderBits,
      .headroom = settings.arithmetic.headroom,
      // No secret base seeds the fresh forms, so the generator must.
      .randomized = randomCoordinates || ir::isRandomized(schedule) ||
                    (settings.fixedBase && settings.protect == request::Protection::Power),
      .machine = lower::machineOf(*settings.target),
      .locateStores = settings.target->microcontroller.has_value(),
      .indicesInRange = settings.verdictOn(ir::Property::Safe) == verify::Verdict::Proved,
      .declassify = declassifyFor(schedule, settings),
      .validExponent = *valid,
      .markedLoop = settings.markedLoop,
      .marksForProof = settings.target->microcontroller.has_value()};
  static_cast<request::Request &>(options) = settings;
  if (settings.protect == request::Protection::Power)
    options.machine.codeRegisters = settings.target->isa().codes.value().registers;
  return options;
}

arithmetic::Arithmetic arithmeticOf(const ir::Schedule &schedule, const Settings &settings,
                                    const lower::Program &program,
                                    arithmetic::AffinePoints affine) {
  const std::optional<arithmetic::CodedPoints> points = codedPointsOf(schedule, settings);
  arithmetic::Arithmetic arithmetic = settings.arithmetic;
  if (settings.protect == request::Protection::Power) {
    std::map<std::string, target::Circuit> circuits;
    for (const target::Circuit &circuit : program.circuits)
      circuits.emplace(lower::circuitName(circuits.size()), circuit);
    arithmetic = arithmetic::withPowerProtection(std::move(arithmetic), std::move(circuits));
  }
  if (settings.curve)
    arithmetic.layers.emplace_back(
        [curve = settings.curve, points, affine](const arithmetic::LayerRequest &request) {
          return arithmetic::makeLayer(*curve, request, points, affine);
        });
  return arithmetic;
}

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

} // namespace

std::set<unsigned> tableLengthsOf(const lower::Program &program) {
  std::set<unsigned> lengths;
  for (const lower::Function &function : program.functions)
    lower::forEachStep(function.steps, [&](const lower::Step &step) {
      if (step.op == lower::Op::CallRuntime &&
          (step.text == "gather" || step.text == arithmetic::belowPrefix + std::string("gather")))
        lengths.insert(step.arguments.at(2).word.value);
    });
  return lengths;
}

Code makeCode(const ir::Schedule &schedule, const Settings &settings, const std::string &prefix,
              llvm::function_ref<lower::Program(const lower::Options &)> lowerWith) {
  const target::Target &target = *settings.target;
  std::vector<analysis::QueuePlan> queues;
  lower::Options options = loweringOptions(schedule, settings);
  // What the proof of the driver must know, in the language of contracts.
  std::string terms = llvm::formatv("\n(define randomized {0}) (define has_codes {1})\n",
                                    int{options.randomized}, int{options.machine.usesCodes()});
  options.queueSize = [&](const ir::Schedule &owner, ir::QueueId queue, unsigned k) {
    const unsigned size = settings.queueSizer
                              ? queues.emplace_back(settings.queueSizer->plan(owner, queue, k)).size
                              : 1;
    std::vector<unsigned> rings = lower::Queue::stagesOf(owner, options, queue, size);
    rings.push_back(size);
    terms += llvm::formatv("(define queue_{0} (rings {1:$[ ]}))\n", queue,
                           llvm::make_range(rings.begin(), rings.end()));
    return size;
  };
  // Without a sizer the code is only tried for errors, and no proof is worth its time.
  options.bigBound = [&](const ir::Schedule &owner, unsigned k) {
    return settings.queueSizer ? verify::boundBigIntegers(owner, k, settings.timeoutSeconds)
                               : mpz_class(mpz_class(1) << k);
  };
  options.functions = settings.functions;
  options.scalings = scalingsOf(schedule, settings);
  std::optional<lower::BuiltInBase> builtIn;
  if (settings.fixedBase)
    options.builtIn = &builtIn.emplace(fixedSettingOf(schedule, settings));
  lower::Program program = lowerWith(options);
  arithmetic::Runtime runtime = arithmetic::instantiateRuntime(
      target,
      {.prefix = prefix + "_rt_",
       // A caller can pass any modulus that its bytes hold. An operation bounds its own.
       .modulusBits = settings.modulus || prefix != settings.name ? settings.modulusBits
                                                                  : 8 * settings.modulusBytes(),
       .optimize = settings.optimize,
       .calls = lower::runtimeCallsOf(program),
       .fixedModulus = settings.modulus,
       .anyLimbSize = target.portable,
       .arithmetic =
           arithmeticOf(schedule, settings, program,
                        builtIn ? affinePointsOf(*builtIn) : arithmetic::AffinePoints())});
  runtime.contractTerms += terms;
  Layout layout(target, runtime);
  return {
      std::move(program), std::move(runtime),
      std::move(layout),  options.randomized,
      std::move(queues),  builtIn ? tableSizesOf(*builtIn) : std::vector<analysis::TableSize>()};
}

Package makePackage(const ir::Schedule &schedule, const Settings &settings) {
  const target::Target &target = *settings.target;
  const std::string &name = settings.name;
  auto [program, runtime, layout, randomized, queues, tables, parts] =
      schedule.isOperation()
          ? makeOperationCode(schedule, settings)
          : makeCode(schedule, settings, name, [&](const lower::Options &options) {
              return lower::lowerSchedule(schedule, options);
            });
  for (const lower::Function &function : program.functions)
    checkAddressable(function, layout.of(function.part), operandBytesOf(settings, program),
                     schedule, settings);
  const std::string runtimeHeader = name + "_rt.h";
  Driver driver = settings.form == Form::C ? emitC(program, layout, name, runtimeHeader)
                                           : emitThroughLlvm(program, layout, settings);

  std::uint64_t deepestWorker = 0;
  std::uint64_t largestEntry = 0;
  std::uint64_t largestStep = 0;
  for (const lower::EntryPoint &entry : program.entryPoints) {
    if (entry.worker.empty())
      continue;
    deepestWorker = std::max(deepestWorker, depthOf(entry.worker, program, layout, driver.frames));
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
                            .buildRules = buildRulesOf(program, layout, runtime, settings),
                            .entryPoints = program.entryPoints,
                            .tableLengths = tableLengthsOf(program),
                            .tables = std::move(tables),
                            .keys = schedule.isOperation()
                                        ? keysOf(schedule, program.entryPoints.front().signature)
                                        : std::vector<std::string>()};
  checkStack(interface.stackBytes, operandBytesOf(settings, program), schedule, settings);

  Package package{.settings = settings, .interface = interface, .parts = std::move(parts)};
  package.files.push_back({name + ".h", emitHeader(schedule, settings, interface)});
  package.files.push_back(
      {name + extensionOf(settings.form.value()), std::move(driver.contents), File::Role::Driver});
  if (settings.form == Form::Assembly)
    enclose(package.files.back(), enforceBuildRules(interface), "");
  if (program.declassify || program.locate)
    package.files.push_back({name + "_declassify.c", emitHelpers(program), File::Role::Helpers});
  addRuntime(package, runtime, runtimeHeader, wipeBytes);
  if (!target.microcontroller)
    bindLocally(package);
  if (!target.microcontroller && !target.portable)
    supportMemorySanitizer(package, program);
  return package;
}

} // namespace atomc::emit
