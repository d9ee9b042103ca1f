#include "run/native.h"

#include "emit/llvm_driver.h"
#include "lower/worker.h"
#include "run/toolchain.h"

#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/Support/thread.h>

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

class NativeProgram : public Executable {
public:
  NativeProgram(const emit::Package &package, orc::ExecutorAddr function)
      : settings_(package.settings), stackBytes_(package.interface.stackBytes),
        function_(function) {}

  Execution run(const Operands &operands) override {
    using Input = const std::uint8_t *;
    const Bytes base = toBytes(operands.base, settings_.modulusBytes());
    const Bytes exponent = toBytes(operands.exponent, settings_.exponentBytes());
    const Bytes modulus = toBytes(operands.modulus, settings_.modulusBytes());
    Bytes result(base.size());
    Execution execution;
    const auto call = [&] {
      execution.status = settings_.modulus
                             ? function_.toPtr<int(std::uint8_t *, Input, Input)>()(
                                   result.data(), base.data(), exponent.data())
                             : function_.toPtr<int(std::uint8_t *, Input, Input, Input)>()(
                                   result.data(), base.data(), exponent.data(), modulus.data());
      execution.rounds = roundsSoFar;
    };
    // A thread of its own has the stack that the code needs, whatever this process was given. A
    // shared runtime may wipe more deeply than this package would.
    llvm::thread(std::optional<unsigned>(2 * stackBytes_ + spareStackBytes), call).join();
    execution.result = fromBytes(result);
    return execution;
  }

private:
  emit::Settings settings_;
  std::uint64_t stackBytes_;
  orc::ExecutorAddr function_;
};

} // namespace

class NativeLoader::Linker {
public:
  explicit Linker(std::vector<std::string> flags) : flags_(std::move(flags)) {
    emit::initializeLlvm();
    jit_ = require(orc::LLJITBuilder().create());
  }

  orc::ExecutorAddr link(const emit::Package &package) {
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
    return require(jit_->lookup(driver, package.settings.name));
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
