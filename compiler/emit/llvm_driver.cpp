#include "emit/llvm_driver.h"

#include "emit/llvm_module.h"
#include "emit/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/ObjCopy/ConfigManager.h>
#include <llvm/ObjCopy/ObjCopy.h>
#include <llvm/Object/Binary.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>

#include <stdexcept>

namespace atomc::emit {
namespace {

constexpr llvm::StringLiteral markerWord = " schedule-comment ";
/// What LLVM's figure for a frame leaves out: the return address, and arguments that are pushed.
constexpr unsigned callOverheadBytes = 12;

std::unique_ptr<llvm::TargetMachine> makeMachine(const target::Target &target, Form form) {
  initializeLlvm();
  const target::InstructionSet &isa = target.isa();
  const std::string triple = isa.triple.empty() ? llvm::sys::getProcessTriple() : isa.triple;
  std::string problem;
  const llvm::Target *backend = llvm::TargetRegistry::lookupTarget(triple, problem);
  if (!backend)
    throw Error("this LLVM cannot generate code for '" + target.name + "': " + problem,
                "use --emit c");
  llvm::TargetOptions options;
  options.FunctionSections = target.microcontroller.has_value();
  // This keeps the text to what GNU as accepts.
  options.DisableIntegratedAS = form == Form::Assembly;
  auto relocation = llvm::Reloc::PIC_;
  if (target.microcontroller)
    relocation = isa.emission.relativeTables ? llvm::Reloc::ROPI : llvm::Reloc::Static;
  return std::unique_ptr<llvm::TargetMachine>(
      backend->createTargetMachine(triple, target.cpu, isa.emission.features, options, relocation));
}

void describeTarget(llvm::Module &module, const target::Target &target) {
  const target::Emission &emission = target.isa().emission;
  for (llvm::Function &function : module) {
    if (function.isDeclaration())
      continue;
    if (!target.cpu.empty())
      function.addFnAttr("target-cpu", target.cpu);
    if (!emission.features.empty())
      function.addFnAttr("target-features", emission.features);
    // The wipe clears no vector or floating-point register of a microcontroller.
    function.addFnAttr(llvm::Attribute::NoImplicitFloat);
    if (target.microcontroller)
      function.addFnAttr(llvm::Attribute::OptimizeForSize);
    else
      function.setUWTableKind(llvm::UWTableKind::Default);
  }
  for (const std::string &flag : emission.moduleFlags)
    module.addModuleFlag(llvm::Module::Min, flag, 1);
  module.setModuleInlineAsm(emission.moduleAssembly);
}

/// Hears of each frame's size, as a warning that it exceeds zero.
struct FrameListener : llvm::DiagnosticHandler {
  Frames frames;
  std::string errors;

  bool handleDiagnostics(const llvm::DiagnosticInfo &info) override {
    if (const auto *frame = llvm::dyn_cast<llvm::DiagnosticInfoStackSize>(&info)) {
      frames[frame->getFunction().getName().str()] = frame->getStackSize();
    } else if (info.getSeverity() == llvm::DS_Error) {
      llvm::raw_string_ostream stream(errors);
      llvm::DiagnosticPrinterRawOStream printer(stream);
      info.print(printer);
    }
    return true;
  }
};

Driver generateCode(llvm::Module &module, llvm::TargetMachine &machine, const Layout &layout,
                    llvm::CodeGenFileType type) {
  auto owned = std::make_unique<FrameListener>();
  FrameListener &listener = *owned;
  module.getContext().setDiagnosticHandler(std::move(owned));
  for (llvm::Function &function : module) {
    if (function.isDeclaration())
      continue;
    function.addFnAttr("warn-stack-size", "0");
    listener.frames[function.getName().str()] = 0;
  }

  llvm::SmallString<0> code;
  llvm::raw_svector_ostream stream(code);
  llvm::legacy::PassManager passes;
  if (machine.addPassesToEmitFile(passes, stream, nullptr, type))
    throw std::logic_error("LLVM cannot write this kind of file");
  passes.run(module);
  if (!listener.errors.empty())
    throw Error("LLVM cannot compile this schedule: " + listener.errors, "use --emit c");

  Driver driver{code.str().str(), listener.frames};
  for (auto &[symbol, bytes] : driver.frames)
    bytes += callOverheadBytes + layout.alignment;
  return driver;
}

/// Puts the comments in place of their markers, and drops LLVM's own.
std::string annotate(llvm::StringRef assembly, llvm::StringRef commentStart,
                     const std::vector<std::string> &comments) {
  std::string out;
  for (const llvm::StringRef line : llvm::split(assembly, '\n')) {
    llvm::StringRef rest = line.trim();
    std::size_t number = 0;
    if (!rest.consume_front(commentStart)) {
      if (!rest.empty())
        out += line.str() + (rest.starts_with(".size") ? "\n\n" : "\n");
    } else if (rest.consume_front(markerWord) && !rest.getAsInteger(10, number)) {
      out += "\n\t" + blockComment(comments.at(number)) + '\n';
    }
  }
  return out;
}

/// Bare-metal objects have no note on the stack, and GNU ld warns of them all if one object has.
std::string withoutStackNote(llvm::StringRef code, Form form) {
  constexpr llvm::StringLiteral section = ".note.GNU-stack";
  std::string out;
  llvm::raw_string_ostream stream(out);
  if (form == Form::Assembly) {
    for (const llvm::StringRef line : llvm::split(code, '\n'))
      if (!line.contains(section))
        stream << line << '\n';
    return out;
  }
  namespace objcopy = llvm::objcopy;
  objcopy::ConfigManager config;
  llvm::cantFail(config.Common.ToRemove.addMatcher(objcopy::NameOrPattern::create(
      section, objcopy::MatchStyle::Literal, [](llvm::Error error) { return error; })));
  const auto object = llvm::cantFail(llvm::object::createBinary({code, "driver"}));
  llvm::cantFail(objcopy::executeObjcopyOnBinary(config, *object, stream));
  return out;
}

/// `llc` cannot be told to forbid relaxation, so its code goes where no call is shortened. The
/// `nop` keeps each `ret` apart from a call, after which the linker would drop it.
void keepLengthUnderRelaxation(llvm::Module &module, const std::string &section) {
  for (llvm::Function &function : module) {
    if (!function.isDeclaration())
      function.setSection(section);
    for (llvm::BasicBlock &block : function)
      if (auto *exit = llvm::dyn_cast<llvm::ReturnInst>(block.getTerminator())) {
        llvm::IRBuilder<> builder(exit);
        builder.CreateCall(llvm::InlineAsm::get(llvm::FunctionType::get(builder.getVoidTy(), false),
                                                "nop", "", true));
      }
  }
}

} // namespace

void initializeLlvm() {
  static const bool done = [] {
    llvm::InitializeAllTargetInfos();
    llvm::InitializeAllTargets();
    llvm::InitializeAllTargetMCs();
    llvm::InitializeAllAsmPrinters();
    llvm::InitializeAllAsmParsers();
    return true;
  }();
  (void)done;
}

Driver emitThroughLlvm(const lower::Program &program, const Layout &layout,
                       const Settings &settings) {
  const auto machine = makeMachine(*settings.target, settings.form.value());
  llvm::LLVMContext context;
  llvm::Module module(settings.name, context);
  module.setTargetTriple(machine->getTargetTriple().str());
  module.setDataLayout(machine->createDataLayout());

  const llvm::StringRef commentStart = machine->getMCAsmInfo()->getCommentString();
  std::vector<std::string> comments;
  const auto marker = [&](const std::string &comment) {
    comments.push_back(comment);
    return (commentStart + markerWord).str() + std::to_string(comments.size() - 1);
  };
  const bool assembly = settings.form == Form::Assembly;
  buildModule(module, program, layout, assembly ? CommentMarker(marker) : nullptr);
  describeTarget(module, *settings.target);
  const target::Emission &emission = settings.target->isa().emission;
  if (!emission.unshortenedSection.empty() && settings.form == Form::Llvm)
    keepLengthUnderRelaxation(module, emission.unshortenedSection);
  if (llvm::verifyModule(module, &llvm::errs()))
    throw std::logic_error("the generated LLVM IR is not valid");

  std::string text;
  if (settings.form == Form::Llvm)
    llvm::raw_string_ostream(text) << module;
  Driver driver = generateCode(module, *machine, layout,
                               assembly ? llvm::CodeGenFileType::AssemblyFile
                                        : llvm::CodeGenFileType::ObjectFile);
  if (settings.form == Form::Llvm)
    driver.contents = text;
  else if (settings.target->microcontroller)
    driver.contents = withoutStackNote(driver.contents, settings.form.value());
  if (assembly)
    driver.contents = banner("The schedule behind " + settings.name + ".h.") +
                      annotate(driver.contents, commentStart, comments);
  if (emission.mendAssembly && assembly)
    driver.contents = emission.mendAssembly(driver.contents);
  else if (emission.mendObject && settings.form == Form::Object)
    emission.mendObject(driver.contents);
  return driver;
}

} // namespace atomc::emit
