#include "tool/compile_command.h"

#include "emit/folder.h"
#include "emit/manifest.h"
#include "support/files.h"
#include "tool/compile_options.h"
#include "tool/depfile.h"
#include "tool/package_audit.h"

namespace atomc::tool {
namespace {

namespace cl = llvm::cl;

class CompileCommand : public Command {
public:
  CompileCommand() : Command("compile", "Prove a schedule, and write it as constant-flow code") {}

  ExitStatus run() override {
    Job job = options_.read();
    if (folder_.empty())
      throw Error("no output folder given", "add -o DIR");
    if (wantsDepfile())
      checkDepfilePlace();
    options_.admit(job);

    emit::Package package = emit::makePackage(job.schedule, job.settings);
    package.files.push_back(emit::makeManifest(job.schedule, package, auditPackage(package)));
    const std::filesystem::path folder = folder_.getValue();
    const std::string rule =
        wantsDepfile() ? dependencyRule(folder / package.files.back().name) : "";
    emit::replaceFiles(folder, package.files);
    if (wantsDepfile())
      writeFile(depfile_, rule);
    return ExitStatus::Done;
  }

private:
  bool wantsDepfile() const { return depfile_.getNumOccurrences() > 0; }

  /// The depfile is written last, when a failure would leave the output behind.
  void checkDepfilePlace() const {
    namespace fs = std::filesystem;
    std::error_code ignored;
    const fs::path path = fs::absolute(depfile_.getValue(), ignored).lexically_normal();
    const fs::path output = fs::absolute(folder_.getValue(), ignored) / path.filename();
    if (fs::is_directory(path, ignored) ||
        (!fs::is_directory(path.parent_path(), ignored) && path != output.lexically_normal()))
      throw Error("cannot write the depfile '" + depfile_ + "'",
                  "name a file in the output folder, or in one that exists");
  }

  CompileOptions options_{subcommand};
  cl::opt<std::string> depfile_{"depfile",
                                cl::desc("Write the files that were read, as a rule for Make"),
                                cl::value_desc("OUT"), cl::sub(subcommand)};
  cl::opt<std::string> folder_{"o", cl::desc("The folder to write to"), cl::value_desc("DIR"),
                               cl::sub(subcommand)};
};

} // namespace

std::unique_ptr<Command> makeCompileCommand() {
  return std::make_unique<CompileCommand>();
}

} // namespace atomc::tool
