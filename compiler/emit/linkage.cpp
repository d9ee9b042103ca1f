#include "emit/linkage.h"

#include <llvm/ADT/StringExtras.h>

namespace atomc::emit {
namespace {

constexpr const char *beginHidden = R"(
/* Calls within the library must not pass through the dynamic linker. */
#if defined(__GNUC__) && defined(__ELF__)
#pragma GCC visibility push(hidden)
#endif
)";

constexpr const char *endHidden = R"(
#if defined(__GNUC__) && defined(__ELF__)
#pragma GCC visibility pop
#endif
)";

constexpr const char *beginUnfilled = R"(
/* Under -ftrivial-auto-var-init, Clang would call memset for each array. */
#if defined(__clang__) && __clang_major__ >= 11
#pragma clang attribute push(__attribute__((__uninitialized__)), apply_to = variable(is_local))
#endif
)";

constexpr const char *endUnfilled = R"(
#if defined(__clang__) && __clang_major__ >= 11
#pragma clang attribute pop
#endif
)";

std::string withHiddenGlobals(llvm::StringRef assembly) {
  std::string out;
  for (const llvm::StringRef line : llvm::split(assembly.rtrim('\n'), '\n')) {
    out += line.str() + '\n';
    if (llvm::StringRef symbol = line; symbol.consume_front("\t.globl\t"))
      out += "\t.hidden\t" + symbol.str() + '\n';
  }
  return out;
}

} // namespace

void enclose(File &source, const std::string &before, const std::string &after) {
  source.contents.insert(source.contents.find('\n') + 1, before);
  source.contents += after;
}

// A hidden definition is enough: the linker then binds the driver's calls, in whatever form.
void bindLocally(Package &package) {
  const std::string &name = package.settings.name;
  for (File &file : package.files) {
    if (file.name == name + "_rt.c" || file.role == File::Role::Helpers)
      enclose(file, beginHidden, endHidden);
    if (file.name == name + "_rt.c" || file.name == name + ".c")
      enclose(file, beginUnfilled, endUnfilled);
    if (file.name == name + "_kernels.S")
      file.contents = withHiddenGlobals(file.contents);
  }
}

} // namespace atomc::emit
