#include "cli/compile_command.h"

#include "cli/depfile.h"
#include "driver/compile.h"
#include "driver/package_audit.h"
#include "emit/folder.h"
#include "emit/manifest.h"
#include "support/files.h"
#include "support/files_read.h"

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
    const DepfileFormat format = readDepfileFormat(format_);
    if (wantsDepfile())
      checkDepfilePlace();
    options_.admit(job);

    emit::Package package = emit::makePackage(job.schedule, job.settings);
    package.files.push_back(emit::makeManifest(job.schedule, package, auditPackage(package)));
    const std::filesystem::path folder = folder_.getValue();
    const std::string rule =
        wantsDepfile() ? dependencyRule(folder / package.files.back().name, format) : "";
    emit::replaceFiles(folder, package.files, [&] {
      if (wantsDepfile())
        writeDepfile(rule, package);
    });
    return ExitStatus::Done;
  }

private:
  bool wantsDepfile() const { return depfile_.getNumOccurrences() > 0; }

  void writeDepfile(const std::string &rule, const emit::Package &package) const {
    std::set<std::string> others = filesRead();
    for (const emit::File &file : package.files)
      others.insert(std::filesystem::path(folder_.getValue()) / file.name);
    std::error_code ignored;
    for (const std::string &other : others)
      if (std::filesystem::equivalent(other, depfile_.getValue(), ignored))
        throw Error("the depfile would replace '" + other + "'", "give --depfile another name");
    writeFile(depfile_, rule);
  }

  /// Says so before the proof, which may be long.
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
  cl::opt<std::string> format_{
      "depfile-format", cl::desc("The tool that reads the depfile; make by default"),
      cl::value_desc("make|ninja|cmake"), cl::init("make"), cl::sub(subcommand)};
  cl::opt<std::string> folder_{"o", cl::desc("The folder to write to"), cl::value_desc("DIR"),
                               cl::sub(subcommand)};
};

} // namespace

std::unique_ptr<Command> makeCompileCommand() {
  return std::make_unique<CompileCommand>();
}

} // namespace atomc::tool
