#include "machine/decoder.h"

#include "support/diagnostic.h"

#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/Host.h>

namespace atomc::machine {
namespace {

const llvm::Target &llvmTarget(const std::string &triple) {
  llvm::InitializeAllTargetInfos();
  llvm::InitializeAllTargetMCs();
  llvm::InitializeAllDisassemblers();
  std::string problem;
  const llvm::Target *target = llvm::TargetRegistry::lookupTarget(triple, problem);
  if (!target)
    throw Error("this LLVM cannot decode " + triple + ": " + problem, "install llvm-19-dev");
  return *target;
}

std::string tripleOf(const target::InstructionSet &isa) {
  return isa.triple.empty() ? llvm::sys::getProcessTriple() : isa.triple;
}

} // namespace

struct Decoder::Disassembler {
  Disassembler(const Architecture &architecture, const std::string &name)
      : target(llvmTarget(name)), triple(name), registers(target.createMCRegInfo(name)),
        syntax(target.createMCAsmInfo(*registers, name, llvm::MCTargetOptions())),
        subtarget(target.createMCSubtargetInfo(name, architecture.core->name, "")),
        opcodes(target.createMCInstrInfo()),
        context(triple, syntax.get(), registers.get(), subtarget.get()),
        printer(target.createMCInstPrinter(triple, architecture.syntax, *syntax, *opcodes,
                                           *registers)) {
    printer->setPrintBranchImmAsAddress(true);
    reset();
  }

  /// Forgets any IT block that is under way.
  void reset() { decoder.reset(target.createMCDisassembler(*subtarget, context)); }

  std::string print(const llvm::MCInst &decoded, std::uint32_t address) const {
    std::string text;
    llvm::raw_string_ostream out(text);
    printer->printInst(&decoded, address, "", *subtarget, out);
    std::ranges::replace(text, '\t', ' ');
    return llvm::StringRef(text).trim().str();
  }

  /// False if it names a register that the table lacks.
  bool readOperands(const llvm::MCInst &decoded, const Architecture &architecture,
                    Instruction &to) const {
    const llvm::MCInstrDesc &description = opcodes->get(decoded.getOpcode());
    const auto roles = description.operands();
    for (unsigned i = 0; i < decoded.getNumOperands(); ++i) {
      // LLVM gives bl a stray last operand.
      if (i == roles.size() && !description.isVariadic())
        break;
      const llvm::MCOperand &operand = decoded.getOperand(i);
      if (i < roles.size() && roles[i].isPredicate()) {
        if (operand.isImm())
          to.condition = operand.getImm();
      } else if (i < roles.size() && roles[i].isOptionalDef()) {
        to.setsFlags = operand.isReg() && operand.getReg() != 0;
      } else if (operand.isReg()) {
        const unsigned index = architecture.registerNamed(registers->getName(operand.getReg()));
        if (index >= architecture.registers.size())
          return false;
        to.operands.at(to.operandCount++) = index;
        (i < description.getNumDefs() ? to.results : to.inputs) |= std::uint64_t{1} << index;
      } else {
        to.immediate = operand.isImm() ? operand.getImm() : 0;
        to.operands.at(to.operandCount++) = to.immediate;
      }
    }
    return true;
  }

  const llvm::Target &target;
  llvm::Triple triple;
  std::unique_ptr<llvm::MCRegisterInfo> registers;
  std::unique_ptr<llvm::MCAsmInfo> syntax;
  std::unique_ptr<llvm::MCSubtargetInfo> subtarget;
  std::unique_ptr<llvm::MCInstrInfo> opcodes;
  llvm::MCContext context;
  std::unique_ptr<llvm::MCInstPrinter> printer;
  std::unique_ptr<llvm::MCDisassembler> decoder;
};

Decoder::Decoder(const Architecture &architecture, CodeReader code, Unpredictable unpredictable)
    : architecture_(architecture), code_(std::move(code)), unpredictable_(unpredictable),
      llvm_(std::make_unique<Disassembler>(architecture, tripleOf(*architecture.core->isa))) {}

Decoder::~Decoder() = default;

const Instruction &Decoder::at(std::uint32_t address) {
  const auto [entry, isNew] = decoded_.try_emplace(address);
  Instruction &instruction = entry->second;
  if (isNew) {
    instruction = decode(address);
    if (architecture_.blockLength)
      decodeBlock(instruction);
  }
  return instruction;
}

Instruction Decoder::decode(std::uint32_t address) const {
  const auto bytes = code_(address);
  Instruction instruction{.address = address};
  llvm::MCInst decoded;
  std::uint64_t size = 0;
  auto status = llvm::MCDisassembler::Fail;
  if (address % architecture_.codeAlignment == 0 && !bytes.empty())
    status = llvm_->decoder->getInstruction(decoded, size, {bytes.data(), bytes.size()}, address,
                                            llvm::nulls());
  for (unsigned i = 0; status != llvm::MCDisassembler::Fail && i < size && i < 4; ++i)
    instruction.encoding |= std::uint32_t{bytes[i]} << 8 * i;
  // LLVM calls an encoding with unpredictable effects a soft failure.
  if (status == llvm::MCDisassembler::Fail ||
      (architecture_.reserved && architecture_.reserved(instruction.encoding)) ||
      (status == llvm::MCDisassembler::SoftFail && unpredictable_ == Unpredictable::Refuse &&
       !(architecture_.misjudged && architecture_.misjudged(instruction.encoding)))) {
    llvm_->reset();
    return instruction;
  }
  instruction.size = size;
  instruction.opcode = llvm_->opcodes->getName(decoded.getOpcode());
  instruction.text = llvm_->print(decoded, address);
  instruction.regular = llvm_->readOperands(decoded, architecture_, instruction);
  if (architecture_.isRegular)
    instruction.regular = architecture_.isRegular(instruction, bytes.first(size));
  return instruction;
}

/// LLVM gives the instructions of an IT block their conditions only if it decodes them in turn.
void Decoder::decodeBlock(Instruction &head) {
  const unsigned length = architecture_.blockLength(head);
  std::uint32_t address = head.end();
  for (unsigned i = 0; i < length; ++i) {
    Instruction member = decode(address);
    member.inBlock = true;
    // Bytes that were reached without the IT instruction would have two meanings.
    if (member.size == 0 || architecture_.blockLength(member) != 0 || decoded_.contains(address)) {
      head.regular = false;
      break;
    }
    address = decoded_.emplace(address, std::move(member)).first->second.end();
  }
  if (length != 0)
    llvm_->reset();
}

} // namespace atomc::machine
