#include "emit/llvm_file.h"

#include "emit/llvm_driver.h"
#include "support/files.h"
#include "support/wording.h"

#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Target/TargetMachine.h>

namespace atomc::emit {

std::string compileLlvmFile(const std::string &path, const target::Target &target) {
  constexpr std::size_t largestBytes = 64 << 20;
  std::string problem;
  llvm::raw_string_ostream problems(problem);
  const auto refuse = [&] {
    return Error("cannot compile '" + path + "': " + llvm::StringRef(problem).trim().str(),
                 "compile the schedule again");
  };
  llvm::LLVMContext context;
  context.setDiagnosticHandlerCallBack(
      [](const llvm::DiagnosticInfo *info, void *stream) {
        llvm::DiagnosticPrinterRawOStream printer(*static_cast<llvm::raw_ostream *>(stream));
        if (info->getSeverity() == llvm::DS_Error)
          info->print(printer);
      },
      &problems);
  llvm::SMDiagnostic syntax;
  const std::string text = readFile(path, largestBytes);
  const std::unique_ptr<llvm::Module> module = llvm::parseAssemblyString(text, syntax, context);
  if (!module)
    problems << "line " << syntax.getLineNo() << ": " << syntax.getMessage();
  else if (llvm::Triple(module->getTargetTriple()) != llvm::Triple(target.isa().triple))
    problems << "it is not for the target " << quote(target.name);
  if (!problem.empty() || llvm::verifyModule(*module, &problems))
    throw refuse();

  initializeLlvm();
  const llvm::Target *backend = llvm::TargetRegistry::lookupTarget(target.isa().triple, problem);
  if (!backend)
    throw refuse();
  const std::unique_ptr<llvm::TargetMachine> machine(
      backend->createTargetMachine(target.isa().triple, target.cpu, "", {}, std::nullopt));
  module->setDataLayout(machine->createDataLayout());
  llvm::SmallString<0> code;
  llvm::raw_svector_ostream stream(code);
  llvm::legacy::PassManager passes;
  machine->addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::ObjectFile);
  passes.run(*module);
  if (!problem.empty())
    throw refuse();
  return code.str().str();
}

} // namespace atomc::emit
