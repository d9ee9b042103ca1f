// A chip of a known family is one record, and nothing else knows its name.
#include "arithmetic/power.h"
#include "driver/package_audit.h"
#include "frontend/sema/library.h"
#include "frontend/sema/sema.h"
#include "run/toolchain.h"

#include <gtest/gtest.h>
#include <llvm/ADT/STLExtras.h>

namespace atomc::test {
namespace {

emit::Package compileFor(const target::Target &chip) {
  const ir::Schedule schedule = sema::readSchedule(sema::findInLibrary("montgomery_ladder"), {});
  emit::Settings settings{request::withDefaults(
      {.target = &chip, .name = "power", .modulusBits = 64, .exponentBits = 8})};
  settings.arithmetic = arithmetic::redundantArithmetic({});
  return emit::makePackage(schedule, settings);
}

void expectAudited(const target::Target &chip, const std::string &mention) {
  if (!run::Compiler::isInstalledFor(chip))
    GTEST_SKIP() << "needs " << chip.microcontroller->compilerPackages;
  const emit::Package package = compileFor(chip);
  EXPECT_TRUE(llvm::any_of(package.files, [&](const emit::File &file) {
    return file.contents.find(mention) != std::string::npos;
  }));
  EXPECT_TRUE(driver::auditLinked(package, run::Image(package)).clean());
}

TEST(Chips, ANewCortexMIsCompiledAndAudited) {
  expectAudited(target::cortexMChip("stm32l552", "cortex-m33", {512, 192}, target::Cached::Flash),
                ".cpu\tcortex-m33");
}

TEST(Chips, ANewAvrIsCompiledAndAudited) {
  expectAudited(target::avrChip("mega2561", "atmega2561", {256, 8}), "-mmcu=atmega2561");
}

TEST(Chips, TheRecordsMemoryIsALimit) {
  const target::Target tiny =
      target::cortexMChip("tiny", "cortex-m0", {1, 16}, target::Cached::Nothing);
  if (!run::Compiler::isInstalledFor(tiny))
    GTEST_SKIP() << "needs " << tiny.microcontroller->compilerPackages;
  try {
    const run::Image image(compileFor(tiny));
    ADD_FAILURE() << "the code fits 1 KB";
  } catch (const Error &error) {
    EXPECT_TRUE(llvm::StringRef(error.what()).contains("'tiny' has 1024")) << error.what();
  }
}

} // namespace
} // namespace atomc::test
