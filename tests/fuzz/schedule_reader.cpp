#include "ir/printer.h"
#include "sema/sema.h"
#include "support/diagnostic.h"
#include "support/files.h"

#include <cstdint>
#include <cstdlib>

namespace {

std::string reprint(std::string bytes) {
  return atomc::ir::print(
      atomc::sema::readSchedule(atomc::decodeText("fuzz.sched", std::move(bytes)), {}));
}

} // namespace

/// Any bytes give either an Error with a hint, or a schedule whose printed form is stable.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *data, std::size_t size) {
  std::string printed;
  try {
    printed = reprint(std::string(data, data + size));
  } catch (const atomc::Error &error) {
    if (std::string_view(error.what()).find("\nhelp: ") == std::string_view::npos)
      std::abort();
    return 0;
  }
  if (reprint(printed) != printed)
    std::abort();
  return 0;
}
