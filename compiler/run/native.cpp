#include "run/native.h"

#include "emit/llvm_driver.h"
#include "lower/worker.h"
#include "run/generator.h"
#include "run/toolchain.h"
#include "support/random_stream.h"

#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/Support/thread.h>

#include <bit>

namespace atomc::run {
namespace {

namespace orc = llvm::orc;

/// For the C library and for signal handlers, beyond the stack that the header states.
constexpr unsigned spareStackBytes = 1 << 20;

thread_local std::uint64_t roundsSoFar = 0;

/// Stands in for the package's `declassify`.
std::uint8_t countRounds(std::uint8_t test) {
  roundsSoFar += test == static_cast<std::uint8_t>(lower::Test::Round);
  return test != 0;
}

void require(llvm::Error error) {
  if (error)
    throw Error("cannot load the compiled code: " + llvm::toString(std::move(error)),
                "'atomc compile' writes it to a folder instead");
}

template <class Value> Value require(llvm::Expected<Value> value) {
  require(value.takeError());
  return std::forward<Value>(*value);
}

/// The address of the function NAME + suffix.
using Lookup = std::function<orc::ExecutorAddr(const std::string &suffix)>;

class NativeProgram : public Executable {
public:
  NativeProgram(const emit::Package &package, Lookup lookup)
      : settings_(package.settings), interface_(package.interface), lookup_(std::move(lookup)) {}

  Execution run(const Operands &operands) override {
    Bytes base = toBytes(operands.base, settings_.baseBytes());
    Bytes exponent = toBytes(operands.exponent, settings_.exponentBytes());
    Bytes modulus = toBytes(operands.modulus, settings_.modulusBytes());
    Bytes result(resultBytesOf(settings_, interface_));
    std::vector<std::uint64_t> lane(interface_.laneBytes / 8 + 1);
    std::vector<void *> arguments{result.data(), base.data(), exponent.data()};
    if (settings_.fixedBase)
      std::erase(arguments, base.data());
    if (!settings_.modulus)
      arguments.push_back(modulus.data());
    std::vector<Bytes> further = furtherBytes(operands, settings_);
    for (Bytes &bytes : further)
      arguments.push_back(bytes.data());
    std::vector<Bytes> inputs = operands.inputs;
    if (!settings_.parts.empty())
      arguments = argumentsOfOperation(result, inputs);
    if (settings_.lanes == 2)
      arguments.push_back(lane.data());
    RandomStream stream(operands.seed.value_or(0));
    if (interface_.randomized)
      arguments.insert(arguments.end(), {reinterpret_cast<void *>(&generateNatively),
                                         operands.seed ? &stream : nullptr});

    Execution execution;
    const auto call = [&, function = lookup_("")] {
      execution.status = callWith(function, arguments);
      execution.rounds = roundsSoFar;
    };
    if (settings_.lanes == 2)
      runWithLane(call, lane.data());
    else
      start(call).join();
    execution.result = fromBytes(result);
    return execution;
  }

private:
  /// All but the generator. A `size_t` is passed as a pointer is.
  std::vector<void *> argumentsOfOperation(Bytes &result, std::vector<Bytes> &inputs) const {
    using enum lower::FormalParameter::Role;
    std::vector<void *> arguments;
    std::size_t next = 0;
    for (const lower::FormalParameter &parameter : interface_.entryPoints.front().signature)
      if (parameter.role == Result)
        arguments.push_back(result.data());
      else if (parameter.role == Operand || parameter.role == Public)
        arguments.push_back(inputs.at(next++).data());
      else if (parameter.role == Length)
        arguments.push_back(std::bit_cast<void *>(inputs.at(next - 1).size()));
    return arguments;
  }

  template <class... Taken>
  static int callWith(orc::ExecutorAddr function, llvm::ArrayRef<void *> rest, Taken... taken) {
    constexpr std::size_t maxArguments = 27;
    if (rest.empty())
      return function.toPtr<int(Taken...)>()(taken...);
    if constexpr (sizeof...(Taken) < maxArguments)
      return callWith(function, rest.drop_front(), taken..., rest.front());
    throw std::logic_error("a generated function has too many parameters");
  }

  /// A new thread has the stack that the code needs, whatever this process was given. A shared
  /// runtime may wipe more deeply than this package would.
  llvm::thread start(std::function<void()> work) const {
    const std::optional<unsigned> bytes = 2 * interface_.stackBytes + spareStackBytes;
    return llvm::thread(bytes, std::move(work));
  }

  void runWithLane(const std::function<void()> &call, void *lane) const {
    const auto find = [&](const char *suffix) { return lookup_(suffix).toPtr<void(void *)>(); };
    const auto serve = find("_lane_serve");
    const auto close = find("_lane_close");
    find("_lane_open")(lane);
    llvm::thread lent = start([&] { serve(lane); });
    start(call).join();
    close(lane);
    lent.join();
  }

  emit::Settings settings_;
  emit::Interface interface_;
  Lookup lookup_;
};

} // namespace

class NativeLoader::Linker {
public:
  explicit Linker(std::vector<std::string> flags) : flags_(std::move(flags)) {
    emit::initializeLlvm();
    jit_ = require(orc::LLJITBuilder().create());
  }

  Lookup link(const emit::Package &package) {
    const emit::TemporaryFolder folder;
    folder.write(package.files);
    orc::JITDylib *&runtime = runtimes_[package.runtimeHash];
    if (!runtime)
      runtime = &addLibrary(package, folder, emit::File::Role::Runtime);

    orc::JITDylib &driver = addLibrary(package, folder, emit::File::Role::Driver);
    driver.addToLinkOrder(*runtime, orc::JITDylibLookupFlags::MatchAllSymbols);
    if (const auto &declassify = package.interface.declassify)
      require(driver.define(orc::absoluteSymbols(
          {{jit_->mangleAndIntern(*declassify),
            {orc::ExecutorAddr::fromPtr(&countRounds), llvm::JITSymbolFlags::Callable}}})));
    return [this, &driver, name = package.settings.name](const std::string &suffix) {
      return require(jit_->lookup(driver, name + suffix));
    };
  }

private:
  orc::JITDylib &addLibrary(const emit::Package &package, const emit::TemporaryFolder &folder,
                            emit::File::Role role) {
    auto &library = require(jit_->createJITDylib(std::to_string(libraries_++)));
    for (const emit::File &file : package.files) {
      if (file.role != role || file.name.ends_with(".h"))
        continue;
      std::string object = folder.path() / file.name;
      if (!file.name.ends_with(".o")) {
        std::vector<std::string> arguments{"-O2", "-fPIC", "-c", object, "-o", object + ".o"};
        llvm::append_range(arguments, flags_);
        Compiler(*package.settings.target).run(folder, arguments);
        object += ".o";
      }
      require(jit_->addObjectFile(
          library, require(llvm::errorOrToExpected(llvm::MemoryBuffer::getFile(object)))));
    }
    return library;
  }

  std::vector<std::string> flags_;
  std::unique_ptr<orc::LLJIT> jit_;
  std::map<std::size_t, orc::JITDylib *> runtimes_;
  unsigned libraries_ = 0;
};

NativeLoader::NativeLoader(std::vector<std::string> flags)
    : linker_(std::make_unique<Linker>(std::move(flags))) {}

NativeLoader::~NativeLoader() = default;

std::unique_ptr<Executable> NativeLoader::load(const emit::Package &package) {
  return std::make_unique<NativeProgram>(package, linker_->link(package));
}

} // namespace atomc::run
