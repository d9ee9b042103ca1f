#include "driver/proof_files.h"

#include "emit/folder.h"
#include "smt/script.h"
#include "support/wording.h"

#include <llvm/Support/FormatVariadic.h>

#include <fstream>
#include <set>

namespace atomc::driver {
namespace {

namespace fs = std::filesystem;

bool isObligation(const fs::path &path) {
  const std::string_view signature = smt::Script::signature;
  std::string start(signature.size(), '\0');
  return fs::is_regular_file(path) &&
         std::ifstream(path).read(start.data(), static_cast<std::streamsize>(start.size())) &&
         start == signature;
}

} // namespace

void writeProofFiles(const fs::path &folder, const std::string &stem,
                     const std::vector<verify::Obligation> &obligations) {
  std::vector<emit::File> files;
  files.reserve(obligations.size());
  for (const verify::Obligation &obligation : obligations)
    files.push_back({llvm::formatv("{0}.{1,0+4}.{2}.smt2", stem, files.size() + 1, obligation.name),
                     obligation.script});
  const auto findEarlier = [&] {
    std::set<std::string> earlier;
    for (const fs::path &path : fs::directory_iterator(folder))
      if (path.filename().string().starts_with(stem + '.') && path.extension() == ".smt2" &&
          isObligation(path))
        earlier.insert(path.filename());
    for (const emit::File &file : files)
      if (fs::exists(folder / file.name) && !earlier.contains(file.name))
        throw Error(quote((folder / file.name).string()) + " exists, and atomc did not write it",
                    "move it away, or choose another folder");
    return earlier;
  };
  try {
    emit::exchangeFiles(folder, files, findEarlier);
  } catch (const fs::filesystem_error &failure) {
    throw Error("cannot write to " + quote(folder.string()) + ": " + failure.code().message(),
                "--proof takes a folder that you may write to");
  }
}

} // namespace atomc::driver
