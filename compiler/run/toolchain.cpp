#include "run/toolchain.h"

#include "machine/image.h"
#include "run/generator.h"
#include "run/link_inputs.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>

#include <cstdlib>

namespace atomc::run {
namespace {

std::optional<std::string> findProgram(llvm::StringRef name) {
  const auto path = llvm::sys::findProgramByName(name);
  return path && llvm::sys::fs::can_execute(*path) ? std::optional(*path) : std::nullopt;
}

/// The executable and its first arguments, or nothing.
std::vector<std::string> findCompiler(const target::Target &target) {
  std::vector<std::string> command;
  if (target.microcontroller) {
    command = target.microcontroller->compilerFlags;
    command.insert(command.begin(), target.microcontroller->compiler);
  } else if (const char *chosen = std::getenv("CC")) {
    llvm::SmallVector<llvm::StringRef> words;
    llvm::SplitString(chosen, words);
    command.assign(words.begin(), words.end());
  }
  if (command.empty())
    for (const char *name : {"cc", "gcc", "clang", "clang-19"})
      if (command.empty() && findProgram(name))
        command = {name};

  const auto path = command.empty() ? std::nullopt : findProgram(command.front());
  if (!path)
    return {};
  command.front() = *path;
  return command;
}

/// The code, the constants and the initial values of an ELF file; 0 if it cannot be read.
std::uint64_t flashBytesOf(const std::string &path) {
  try {
    std::uint64_t bytes = 0;
    for (const machine::Section &section :
         machine::readImage(path, machine::Demand::Object).sections)
      bytes += section.bytes.size();
    return bytes;
  } catch (const machine::BadImage &) {
    return 0;
  }
}

} // namespace

Compiler::Compiler(const target::Target &target) : command_(findCompiler(target)) {
  if (!command_.empty())
    return;
  if (const auto &chip = target.microcontroller)
    throw Error("the target '" + target.name + "' needs " + chip->compiler +
                    ", which is not in PATH",
                "on Debian, install " + chip->compilerPackages);
  throw Error("found no C compiler to build the arithmetic with",
              "on Debian, install build-essential; or name one in the variable CC");
}

bool Compiler::isInstalledFor(const target::Target &target) {
  return !findCompiler(target).empty();
}

std::optional<std::string> Compiler::tryRun(const emit::TemporaryFolder &folder,
                                            const std::vector<std::string> &arguments) const {
  std::vector<std::string> words = command_;
  llvm::append_range(words, arguments);
  return tryProgram(words, folder);
}

void Compiler::run(const emit::TemporaryFolder &folder,
                   const std::vector<std::string> &arguments) const {
  if (const auto messages = tryRun(folder, arguments))
    reportFailure(*messages);
}

void Compiler::reportFailure(const std::string &messages) const {
  throw Error(Diagnostic{.message = command_.front() + " failed on the generated code",
                         .hint = "check that the compiler and its C library are installed whole",
                         .notes = {messages}});
}

Image::Image(const emit::Package &package, const std::vector<std::string> &flags) {
  const target::Target &target = *package.settings.target;
  const target::Microcontroller &chip = target.microcontroller.value();
  const Compiler compiler(target);
  std::vector<emit::File> files = package.files;
  if (package.interface.randomized)
    files.push_back(simulatedGeneratorSource());
  folder_.write(files);

  std::vector<std::string> arguments{"-Os", "-o", path()};
  llvm::append_range(arguments, flags);
  std::vector<std::filesystem::path> paths;
  for (const emit::File &file : files)
    if (file.role != emit::File::Role::Manifest)
      paths.push_back(folder() / file.name);
  llvm::append_range(arguments, linkInputs(target, paths, folder_));

  std::vector<std::string> link = arguments;
  llvm::append_range(link, chip.imageFlags);
  const std::optional<std::string> failure = compiler.tryRun(folder_, link);
  if (failure) {
    // A partial link has no memory to overflow, so it can tell whether that was the cause.
    arguments.insert(arguments.end(), {"-r", "-nostdlib"});
    compiler.tryRun(folder_, arguments);
  }
  if (const std::uint64_t bytes = flashBytesOf(path()); bytes > chip.flashBytes)
    throw Error("the code needs " + std::to_string(bytes) + " bytes of flash, and '" + target.name +
                    "' has " + std::to_string(chip.flashBytes),
                "use smaller matrices, loops in place of repeated statements, or --optimize size");
  if (failure)
    compiler.reportFailure(*failure);
}

} // namespace atomc::run
