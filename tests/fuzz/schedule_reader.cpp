#include "frontend/sema/formulas.h"
#include "frontend/sema/sema.h"
#include "ir/printer.h"
#include "support/diagnostic.h"
#include "support/files.h"

#include <cstdint>
#include <cstdlib>

namespace {

/// Empty for a formula set, a wrapper or an operation, which have no printed form.
std::string reprint(std::string bytes) {
  using namespace atomc;
  const auto source = decodeText("fuzz.sched", std::move(bytes));
  if (sema::holdsFormulas(*source)) {
    sema::readFormulas(source);
    return "";
  }
  const ir::Schedule schedule = sema::readSchedule(source, {});
  return schedule.isWrapper() || schedule.isOperation() ? "" : ir::print(schedule);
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
  if (!printed.empty() && reprint(printed) != printed)
    std::abort();
  return 0;
}
