#include "arithmetic/points/pairing.h"
#include "cli/vectors.h"
#include "curves/curve_file.h"

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <unistd.h>

/// Any bytes give an Error with a hint, or for each line numbers or a problem that has a name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *data, std::size_t size) {
  using namespace atomc;
  // `@PATH` would open files that the fuzzer names.
  if (std::count(data, data + size, '@') > 0)
    return -1;
  static const int file = fileno(std::tmpfile());
  static const arithmetic::Pairing curve(curves::loadCurve("p192"));
  if (ftruncate(file, 0) != 0 || pwrite(file, data, size, 0) != static_cast<ssize_t>(size))
    std::abort();
  try {
    for (const cli::Vector &vector :
         cli::readVectors("/dev/fd/" + std::to_string(file), size % 2 ? &curve : nullptr, {}))
      if (vector.problem ? vector.problem->empty() : vector.operands.exponent < 0)
        std::abort();
  } catch (const Error &error) {
    if (std::string_view(error.what()).find("\nhelp: ") == std::string_view::npos)
      std::abort();
  }
  return 0;
}
