#include "run/link_inputs.h"

#include "emit/llvm_file.h"

#include <llvm/ADT/STLExtras.h>

namespace atomc::run {
namespace {

/// The audit takes a variable for a secret, so no real back end can give the generated code more
/// to leak than this one does.
constexpr const char *backendStandIn = R"(#include <stddef.h>
#include <stdint.h>

typedef const struct { size_t modulus_bytes, element_bytes; } *sizes;
static volatile uint8_t backend_result;

static void fill(void *out, size_t bytes) {
  for (volatile uint8_t *next = out; bytes != 0; bytes--)
    *next++ = backend_result;
}

#define GIVES_ELEMENT(name) \
  void atomc_backend_##name(sizes of, void *r) { fill(r, of->element_bytes); }
GIVES_ELEMENT(import) GIVES_ELEMENT(add) GIVES_ELEMENT(sub)
GIVES_ELEMENT(half) GIVES_ELEMENT(mul) GIVES_ELEMENT(sqr)

void atomc_backend_setup(sizes of, void *state) { fill(state, 4 * of->element_bytes); }
void atomc_backend_export(sizes of, void *bytes) { fill(bytes, of->modulus_bytes); }
void atomc_backend_pair(sizes of, void *r0, void *a0, void *b0, void *r1) {
  fill(r0, of->element_bytes);
  fill(r1, of->element_bytes);
}
uint8_t atomc_backend_invert(sizes of, void *r) {
  fill(r, of->element_bytes);
  return backend_result;
}
)";

} // namespace

bool lacksBackend(const std::vector<std::filesystem::path> &files) {
  const auto has = [&](const char *name) {
    return llvm::any_of(files, [&](const auto &file) { return file.filename() == name; });
  };
  return has("atomc_backend.h") && !has("atomc_backend.c");
}

std::vector<std::string> linkInputs(const target::Target &target,
                                    const std::vector<std::filesystem::path> &files,
                                    const emit::TemporaryFolder &scratch) {
  std::vector<std::string> inputs;
  const auto make = [&](const std::string &name, std::string contents) {
    scratch.write({{name, std::move(contents)}});
    inputs.push_back(scratch.path() / name);
  };
  for (const std::filesystem::path &file : files) {
    if (file.extension() == ".ll")
      make(file.filename().string() + ".o", emit::compileLlvmFile(file, target));
    else if (file.extension() != ".h")
      inputs.push_back(file);
  }
  if (lacksBackend(files))
    make("backend-stand-in.c", backendStandIn);
  return inputs;
}

} // namespace atomc::run
