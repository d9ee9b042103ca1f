#include "tool/vectors.h"

#include "support/files.h"
#include "support/wording.h"

#include <llvm/ADT/StringExtras.h>

namespace atomc::tool {
namespace {

constexpr std::size_t largestFileBytes = std::size_t{1} << 28;

Vector readLine(llvm::StringRef line) {
  llvm::SmallVector<llvm::StringRef> fields;
  llvm::SplitString(line, fields);
  if (fields.size() != 3)
    return {.problem = "expected BASE EXPONENT MODULUS, and found " +
                       countOf(fields.size(), "field", "fields")};
  try {
    return {{readNaturalArgument(fields[0], "the base"),
             readNaturalArgument(fields[1], "the exponent"),
             readNaturalArgument(fields[2], "the modulus")}};
  } catch (const Error &error) {
    return {.problem = headlineOf(error)};
  }
}

} // namespace

std::string headlineOf(const Error &error) {
  return llvm::StringRef(error.what()).split(": error: ").second.split('\n').first.str();
}

std::vector<Vector> readVectors(const std::string &path) {
  const auto file = readTextFile(path, largestFileBytes);
  std::vector<Vector> vectors;
  for (const llvm::StringRef line : llvm::split(file->text(), '\n'))
    if (const llvm::StringRef content = line.split('#').first.trim(); !content.empty())
      vectors.push_back(readLine(content));
  return vectors;
}

} // namespace atomc::tool
