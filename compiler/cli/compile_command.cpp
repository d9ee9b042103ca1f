#include "cli/command.h"

#include "cli/depfile.h"
#include "driver/compile.h"
#include "emit/folder.h"
#include "support/files.h"
#include "support/files_read.h"

namespace atomc::cli {
namespace {

class CompileCommand : public Command {
public:
  CompileCommand() : Command("compile", "Prove a schedule, and write it as constant-flow code") {}

  ExitStatus run() override {
    driver::Job job = driver::openCompile(options_.read(file_));
    if (folder_.empty())
      throw Error("no output folder given", "add -o DIR");
    const auto format = static_cast<DepfileFormat>(
        request::readChoice(format_.spelled(), format_, format_.ValueStr));
    if (depfile_.given())
      checkDepfilePlace();

    const emit::Package package = driver::compile(std::move(job));
    const std::filesystem::path folder = folder_.getValue();
    const std::string rule =
        depfile_.given() ? dependencyRule(folder / package.files.back().name, format) : "";
    emit::replaceFiles(folder, package.files, [&] {
      if (depfile_.given())
        writeDepfile(rule, package);
    });
    return ExitStatus::Done;
  }

private:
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

  cl::opt<std::string> file_{cl::Positional, cl::desc("FILE"), cl::sub(subcommand)};
  RequestOptions options_{subcommand, request::Compile};
  Text depfile_{subcommand, "depfile", "OUT", "Write the files that were read, as a rule for Make"};
  Text format_{subcommand, "depfile-format", "make|ninja|cmake",
               "The tool that reads the depfile; make by default", "make"};
  Text folder_{subcommand, "o", "DIR", "The folder to write to"};
};

} // namespace

std::unique_ptr<Command> makeCompileCommand() {
  return std::make_unique<CompileCommand>();
}

} // namespace atomc::cli
