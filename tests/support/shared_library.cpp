#include "tests/support/shared_library.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>

#include <dlfcn.h>

#include <algorithm>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace atomc::test {
namespace {

std::string contents(const std::string &path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

} // namespace

ScratchFolder::ScratchFolder() {
  llvm::SmallString<128> path;
  if (const std::error_code error = llvm::sys::fs::createUniqueDirectory("atomc-test", path))
    throw std::runtime_error("cannot create a temporary folder: " + error.message());
  root = path.str().str();
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(root, ignored);
}

void ScratchFolder::write(const std::string &name, std::string_view text) const {
  if (!(std::ofstream(path(name)) << text << std::flush))
    throw std::runtime_error("cannot write " + path(name));
}

std::vector<std::string> ScratchFolder::sources() const {
  std::vector<std::string> paths;
  for (const auto &entry : std::filesystem::directory_iterator(root))
    if (entry.path().extension() == ".c" || entry.path().extension() == ".S")
      paths.push_back(entry.path());
  std::ranges::sort(paths);
  return paths;
}

ProcessResult runProcess(const std::vector<std::string> &command) {
  const llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName(command.front());
  if (!program)
    throw std::runtime_error("cannot find " + command.front());
  const ScratchFolder folder;
  const std::string output = folder.path("output");
  const std::string errors = folder.path("errors");
  const std::vector<llvm::StringRef> arguments(command.begin(), command.end());
  const int status = llvm::sys::ExecuteAndWait(*program, arguments, std::nullopt,
                                               {llvm::StringRef(), output, errors});
  return {status, contents(output), contents(errors)};
}

std::string runOrThrow(const std::vector<std::string> &command) {
  ProcessResult result = runProcess(command);
  if (result.status != 0)
    throw std::runtime_error(command.front() + " failed:\n" + result.errors);
  return std::move(result.output);
}

SharedLibrary::SharedLibrary(const ScratchFolder &folder, std::vector<std::string> compiler) {
  const std::string library = folder.path("library.so");
  // With -z defs, a call of memcpy or of a compiler's helper fails the link.
  compiler.insert(compiler.end(), {"-shared", "-fPIC", "-nostdlib", "-fno-stack-protector",
                                   "-Wl,-z,defs,-Bsymbolic,--fatal-warnings", "-o", library});
  for (const std::string &source : folder.sources())
    compiler.push_back(source);
  runOrThrow(compiler);
  handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!handle)
    throw std::runtime_error(dlerror());
}

SharedLibrary::~SharedLibrary() {
  dlclose(handle);
}

void *SharedLibrary::address(const std::string &symbol) const {
  void *found = dlsym(handle, symbol.c_str());
  if (!found)
    throw std::runtime_error("there is no symbol " + symbol);
  return found;
}

} // namespace atomc::test
