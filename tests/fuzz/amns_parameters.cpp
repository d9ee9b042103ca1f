#include "arithmetic/amns/parameter_file.h"
#include "support/diagnostic.h"
#include "support/files.h"

#include <cstdint>
#include <cstdlib>

/// Any bytes give either an Error with a hint, or a system whose file reads back the same.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *data, std::size_t size) {
  using namespace atomc::amns;
  const std::string path = "fuzz.json";
  std::string written;
  try {
    written = formatParameters(
        parseParameters(atomc::decodeText(path, std::string(data, data + size))->text(), path));
  } catch (const atomc::Error &error) {
    if (std::string_view(error.what()).find("\nhelp: ") == std::string_view::npos)
      std::abort();
    return 0;
  }
  if (formatParameters(parseParameters(written, path)) != written)
    std::abort();
  return 0;
}
