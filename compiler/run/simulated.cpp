#include "run/simulated.h"

#include "lower/worker.h"
#include "run/generator.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/raw_ostream.h>

namespace atomc::run {
namespace {

using simulator::Pointer;

/// About half a second.
constexpr std::uint64_t progressInstructions = 10'000'000;

} // namespace

std::optional<std::string> simulatorOf(const target::Target &target) {
  const target::Microcontroller &chip = target.microcontroller.value();
  const std::filesystem::path own = llvm::sys::fs::getMainExecutable(nullptr, nullptr);
  if (std::string beside = own.parent_path() / chip.simulator; llvm::sys::fs::can_execute(beside))
    return beside;
  if (const auto inPath = llvm::sys::findProgramByName(chip.simulator))
    return *inPath;
  return std::nullopt;
}

std::string findSimulator(const target::Target &target) {
  const target::Microcontroller &chip = target.microcontroller.value();
  if (const std::optional<std::string> path = simulatorOf(target))
    return *path;
  throw Error("running on '" + target.name + "' needs the simulator " + chip.simulator +
                  ", which is neither beside atomc nor in PATH",
              "on Debian, install " + chip.simulatorPackage + ", and build atomc again");
}

SimulatedProgram::SimulatedProgram(const emit::Package &package,
                                   const std::vector<std::string> &flags)
    : settings_(package.settings), interface_(package.interface),
      statusBytes_(std::max(settings_.target->limbBits / 8, 2U)),
      simulator_(findSimulator(*settings_.target)), image_(package, flags),
      client_(translatingFaults(
          [&] { return std::make_unique<simulator::Client>(simulator_, image_.path()); })) {}

simulator::Outcome SimulatedProgram::perform(const simulator::Call &call,
                                             const simulator::ProgressHandler &onProgress) {
  return translatingFaults([&] { return client_->call(call, onProgress); });
}

simulator::Call SimulatedProgram::prepare(const Operands &operands) {
  simulator::Call call{.function = settings_.name,
                       .buffers = {toBytes(operands.base, settings_.baseBytes()),
                                   toBytes(operands.exponent, settings_.exponentBytes())},
                       .arguments = {Pointer{0}, Pointer{0}, Pointer{1}},
                       .resultBytes = statusBytes_};
  if (settings_.fixedBase)
    call.arguments = {Pointer{0}, Pointer{1}};
  const auto addBuffer = [&](Bytes bytes) {
    call.buffers.push_back(std::move(bytes));
    return Pointer{static_cast<unsigned>(call.buffers.size() - 1)};
  };
  if (!settings_.parts.empty()) {
    using enum lower::FormalParameter::Role;
    call.buffers = {Bytes(resultBytesOf(settings_, interface_))};
    call.arguments.clear();
    for (const lower::FormalParameter &parameter : interface_.entryPoints.front().signature)
      if (parameter.role == Result)
        call.arguments.emplace_back(Pointer{0});
      else if (parameter.role == Operand || parameter.role == Public)
        call.arguments.emplace_back(addBuffer(operands.inputs.at(call.buffers.size() - 1)));
      else if (parameter.role == Length)
        call.arguments.emplace_back(simulator::Integer{call.buffers.back().size()});
  }
  for (Bytes &bytes : furtherBytes(operands, settings_))
    call.arguments.emplace_back(addBuffer(std::move(bytes)));
  if (interface_.randomized) {
    call.arguments.emplace_back(simulator::SymbolAddress{simulatedGenerator});
    call.arguments.emplace_back(addBuffer(simulatedGeneratorState(operands.seed)));
  }
  if (interface_.declassify) {
    call.count = {*interface_.declassify};
    call.countArgument = static_cast<std::uint8_t>(lower::Test::Round);
  }
  if (settings_.modulus || !settings_.parts.empty())
    return call;

  // A context that NAME_init refused makes NAME_exp fail in its turn.
  if (modulus_ != operands.modulus) {
    setup_ = perform({.function = settings_.name + "_init",
                      .buffers = {Bytes(interface_.contextBytes),
                                  toBytes(operands.modulus, settings_.modulusBytes())},
                      .arguments = {Pointer{0}, Pointer{1}},
                      .resultBytes = statusBytes_});
    modulus_ = operands.modulus;
  }
  call.function += "_exp";
  call.arguments.insert(call.arguments.begin(), addBuffer(setup_.buffers[0]));
  return call;
}

Execution SimulatedProgram::interpret(const simulator::Outcome &outcome) const {
  Execution execution{
      .status = outcome.signedResult(statusBytes_),
      .result = fromBytes(Bytes(outcome.buffers[0].begin(),
                                outcome.buffers[0].begin() + resultBytesOf(settings_, interface_))),
      .measurements = Measurements{.setup = {setup_.instructions, setup_.cycles},
                                   .exponentiation = {outcome.instructions, outcome.cycles},
                                   .stackBytes = std::max(setup_.stackBytes, outcome.stackBytes),
                                   .flashBytes = client_->greeting().flashBytes}};
  if (const auto count = outcome.counts.find(interface_.declassify.value_or(""));
      count != outcome.counts.end())
    execution.rounds = count->second;
  return execution;
}

Execution SimulatedProgram::run(const Operands &operands) {
  simulator::Call call = prepare(operands);
  if (llvm::sys::Process::StandardErrIsDisplayed())
    call.progressEvery = progressInstructions;
  bool shown = false;
  const auto eraseProgress = llvm::make_scope_exit([&] {
    if (shown)
      llvm::errs() << "\r\033[K";
  });
  return interpret(perform(call, [&](const simulator::Progress &progress) {
    shown = true;
    llvm::errs() << "\rsimulating " << settings_.target->name << ": " << progress.cycles / 1'000'000
                 << " million cycles";
  }));
}

} // namespace atomc::run
