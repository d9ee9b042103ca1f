#include "curves/curve_file.h"
#include "support/diagnostic.h"
#include "support/files.h"

#include <cstdint>
#include <cstdlib>

/// Any bytes give either an Error with a hint, or a curve. A small one must have the points that it
/// claims.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *data, std::size_t size) {
  try {
    const atomc::curves::Curve curve =
        atomc::curves::readCurve(*atomc::decodeText("fuzz.curve", std::string(data, data + size)));
    if (curve.field.bits() <= 7 && curve.points().size() != curve.pointCount())
      std::abort();
  } catch (const atomc::Error &error) {
    if (std::string_view(error.what()).find("\nhelp: ") == std::string_view::npos)
      std::abort();
  }
  return 0;
}
