#include "tool/vectors.h"

#include "support/files.h"
#include "support/wording.h"
#include "tool/curve_option.h"

#include <llvm/ADT/StringExtras.h>

namespace atomc::tool {
namespace {

constexpr std::size_t largestFileBytes = std::size_t{1} << 28;

Vector readLine(llvm::StringRef line, const curves::Pairing *curve,
                const std::vector<std::string> &further) {
  llvm::SmallVector<llvm::StringRef> fields;
  llvm::SplitString(line, fields);
  const auto expected = [&](const std::string &found) {
    return Vector{.problem = std::string("expected ") + lineFormat(curve) +
                             (further.empty() ? "" : " ") + llvm::join(further, " ") + found};
  };
  // A further field may be a point, and a path may hold anything.
  for (const llvm::StringRef field : llvm::ArrayRef(fields).take_front(3))
    if (const auto at = field.find_first_of(",;"); at != field.npos && !field.starts_with('@'))
      return expected(" with only spaces or tabs between, and found " + quote(field.substr(at, 1)));
  if (fields.size() != 3 + further.size())
    return expected(", and found " + countOf(fields.size(), "field", "fields"));
  const std::vector<std::string> rest(fields.begin() + 3, fields.end());
  try {
    if (curve) {
      const mpz_class exponent = readNaturalArgument(fields[0], "the exponent");
      return {{packChecked(*curve, {readNaturalArgument(fields[1], "x"),
                                    readNaturalArgument(fields[2], "y")}),
               exponent},
              rest};
    }
    return {{readNaturalArgument(fields[0], "the base"),
             readNaturalArgument(fields[1], "the exponent"),
             readNaturalArgument(fields[2], "the modulus")},
            rest};
  } catch (const Error &error) {
    return {.problem = headlineOf(error), .status = error.status()};
  }
}

} // namespace

std::string headlineOf(const Error &error) {
  return llvm::StringRef(error.what()).split(": error: ").second.split('\n').first.str();
}

const char *lineFormat(const curves::Pairing *curve) {
  return curve ? "EXPONENT X Y" : "BASE EXPONENT MODULUS";
}

std::vector<Vector> readVectors(const std::string &path, const curves::Pairing *curve,
                                const std::vector<std::string> &further) {
  const auto file = readTextFile(path, largestFileBytes);
  std::vector<Vector> vectors;
  for (const llvm::StringRef line : llvm::split(file->text(), '\n'))
    if (const llvm::StringRef content = line.split('#').first.trim(); !content.empty())
      vectors.push_back(readLine(content, curve, further));
  return vectors;
}

} // namespace atomc::tool
