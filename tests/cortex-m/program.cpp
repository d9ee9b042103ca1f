#include "tests/cortex-m/program.h"

#include "run/simulator/perform.h"

namespace atomc::test {

const target::Target &targetOf(Core core) {
  return target::findTarget(core == Core::M0 ? "cortex-m0" : "cortex-m4");
}

simulator::Image linkImage(Core core, const ScratchFolder &folder,
                           const std::vector<std::string> &flags) {
  const target::Microcontroller &chip = *targetOf(core).microcontroller;
  std::vector<std::string> command{chip.compiler, "-Wa,--fatal-warnings", "-Wl,--fatal-warnings",
                                   "-o", folder.path("image.elf")};
  for (const auto &words : {chip.compilerFlags, chip.imageFlags, flags, folder.sources()})
    command.insert(command.end(), words.begin(), words.end());
  runOrThrow(command);
  return machine::readImage(folder.path("image.elf"), machine::Demand::Linked);
}

ThumbProgram::ThumbProgram(Core core, const std::string &assembly) : machine_(targetOf(core)) {
  const ScratchFolder folder;
  folder.write("program.S", assembly);
  image_ = linkImage(core, folder);
  flashBytes_ = simulator::install(machine_, image_).flashBytes;
}

simulator::Outcome ThumbProgram::call(const simulator::Call &call) {
  return simulator::perform(machine_, image_, call);
}

} // namespace atomc::test
