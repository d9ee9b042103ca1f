#include "run/simulator/emulator/translator.h"

#include "run/simulator/emulator/code.h"
#include "run/simulator/emulator/ir_word.h"
#include "targets/isa/semantics.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Transforms/Utils/Local.h>

#include <cstddef>
#include <set>

namespace atomc::emulator {
namespace translation {

/// The accesses of a block through one pointer. One test before the first covers them all.
struct Window {
  Word base;
  bool inProgram = false;
  std::int64_t begin = 0;
  std::int64_t end = 0;
  bool stores = false;
  /// It is filled in last, when the extent is known, and gives the host's address of the base.
  llvm::BasicBlock *test = nullptr;
  llvm::PHINode *host = nullptr;
};

/// What is known on one way through a block.
struct Path {
  std::array<std::optional<Word>, machine::maxRegisters> registers;
  std::uint64_t written = 0;
  llvm::DenseMap<std::pair<llvm::Value *, unsigned>, Window *> windows;
  /// A base, the remainder of a displacement, and the alignment that their sum was tested for.
  std::set<std::tuple<llvm::Value *, Bits, unsigned>> aligned;
  unsigned instructions = 0;
  /// The address of the next instruction.
  Word next;
  bool ended = false;
};

/// Where the other answer to a condition goes on.
struct Fork {
  Path path;
  decltype(Writer::available) available;
  llvm::BasicBlock *block = nullptr;
};

/// Writes a function for one block. Whatever is not plain leads to `unusual_`, so where this
/// code runs to its end it does what the Stepper does.
class Domain : public machine::RuleDefaults<Domain> {
public:
  using Word = translation::Word;
  using Site = Code<Domain>::Site;
  static constexpr bool isExact = true;

  Domain(const Board &board, Code<Domain> &code, const void *blocks, Writer &writer,
         llvm::Function &function)
      : board_(board), code_(code), blocks_(blocks), writer_(writer), function_(function) {}

  void write(std::uint32_t address) {
    llvm::BasicBlock *entry = newBlock();
    llvm::BasicBlock *body = newBlock();
    stop_ = returning(true);
    unusual_ = returning(false);
    writer_.SetInsertPoint(body);
    path_.next = Word::constant(address);
    follow({});
    for (const Window &window : windows_)
      writeTest(window);
    writer_.SetInsertPoint(entry);
    llvm::Value *limit =
        writer_.CreateLoad(writer_.getInt64Ty(), member(offsetof(Processor, limit)));
    branch(writer_.CreateICmpULE(countAfter(longest_), limit), body, stop_);
  }

  const machine::Architecture &architecture() const { return board_.architecture; }

  Word get(unsigned index) {
    std::optional<Word> &known = path_.registers[index];
    if (!known)
      known = writer_.wordOf(writer_.CreateLoad(writer_.getInt32Ty(), registerAt(index)),
                             architecture().registers[index].width);
    return *known;
  }
  void set(unsigned index, Word value) {
    path_.registers[index] = value;
    path_.written |= Bits{1} << index;
  }
  void setStackPointer(Word value, bool /*settled*/ = true) {
    set(architecture().stackPointer, value);
  }

  Word load(Word address, unsigned bytes, machine::ByteOrder order = {}) {
    return read(address, bytes, order, /*inProgram=*/false);
  }
  Word loadProgram(Word address, unsigned bytes) {
    return read(address, bytes, {}, /*inProgram=*/true);
  }
  void store(Word address, unsigned bytes, Word value, machine::ByteOrder order = {}) {
    llvm::Value *place = reach(address, bytes, /*stores=*/true, /*inProgram=*/false);
    writer_.CreateAlignedStore(writer_.CreateTrunc(writer_.valueOf(inOrder(value, bytes, order)),
                                                   writer_.getIntNTy(8 * bytes)),
                               place, llvm::Align(1));
  }
  void checkAligned(Word address, unsigned bytes) {
    const Writer::Offset offset = split(address);
    if (bytes > 1 &&
        path_.aligned
            .emplace(writer_.valueOf(offset.base), offset.displacement & (bytes - 1), bytes)
            .second)
      require(isZero(address & Word::constant(bytes - 1)));
  }
  void giveUp(const char * /*reason*/) { require({}); }
  void timedBy(Word /*operand*/) {}

  /// A rule asks before any effect, so it is run once for each answer.
  bool decide(Word condition, machine::Choice /*choice*/) {
    path_.ended = true;
    if (fork_) {
      giveUp("has two conditions");
      return false;
    }
    if (answer_ || !condition.value)
      return answer_.value_or(condition.bits != 0);
    llvm::BasicBlock *yes = newBlock();
    llvm::BasicBlock *no = newBlock();
    writer_.CreateCondBr(writer_.CreateIsNotNull(condition.value), yes, no);
    fork_ = {path_, writer_.available, no};
    writer_.SetInsertPoint(yes);
    return true;
  }
  void jump(std::uint32_t address) {
    path_.next = Word::constant(address);
    path_.ended = jumped_ = true;
  }
  void jumpThrough(Word pointer) {
    const Word tag = Word::constant(architecture().codeTag);
    require(isZero((pointer & tag) ^ tag));
    jump(0);
    path_.next = (pointer ^ tag) << architecture().codeShift;
  }
  void call(std::uint32_t address) {
    link();
    jump(address);
  }
  void callThrough(Word pointer) {
    link();
    jumpThrough(pointer);
  }
  void skipNext() { jump(path_.next.bits + std::max<unsigned>(code_.at(path_.next.bits).size, 2)); }

private:
  const machine::Semantics<Domain> &semantics() const;

  /// Writes the rest of the block, which starts with these members of an IT block.
  void follow(std::span<const Site> members) {
    while (!path_.ended || !members.empty()) {
      const Site &site = members.empty() ? code_.at(path_.next.bits) : members.front();
      members = members.empty() ? std::span(site.members) : members.subspan(1);
      ++path_.instructions;
      path_.next = Word::constant(site.end());
      if (!site.rule) {
        writer_.CreateBr(unusual_);
        return;
      }
      perform(site, std::nullopt);
      if (std::optional<Fork> fork = std::exchange(fork_, std::nullopt)) {
        follow(jumped_ ? std::span<const Site>() : members);
        path_ = std::move(fork->path);
        writer_.available = std::move(fork->available);
        writer_.SetInsertPoint(fork->block);
        perform(site, false);
      }
      if (jumped_)
        break;
    }
    leave();
  }

  void perform(const Site &site, std::optional<bool> answer) {
    answer_ = answer;
    accessed_ = jumped_ = false;
    if (site.condition == machine::Instruction::always ||
        decide(semantics().conditionHolds(*this, site.condition), {}))
      site.rule(*this, site);
  }

  void link() {
    set(architecture().link, Word::constant(architecture().codePointer(path_.next.bits)));
    semantics().enter(*this);
  }

  void leave() {
    for (unsigned index = 0; index < path_.registers.size(); ++index)
      if (path_.written >> index & 1)
        storeWord(*path_.registers[index], registerAt(index));
    storeWord(path_.next, member(offsetof(Processor, pc)));
    writer_.CreateStore(countAfter(path_.instructions), member(offsetof(Processor, count)));
    longest_ = std::max(longest_, path_.instructions);
    llvm::BasicBlock *onward = newBlock();
    branch(writer_.CreateICmpULT(writer_.valueOf(path_.next), writer_.getInt64(board_.codeEnd)),
           onward, stop_);
    writer_.SetInsertPoint(onward);
    llvm::LoadInst *block =
        writer_.CreateAlignedLoad(writer_.getPtrTy(),
                                  writer_.CreateGEP(writer_.getPtrTy(), writer_.pointerTo(blocks_),
                                                    writer_.valueOf(path_.next >> 1)),
                                  llvm::Align(alignof(Translator::Block)));
    block->setAtomic(llvm::AtomicOrdering::Acquire);
    llvm::CallInst *call = writer_.CreateCall(function_.getFunctionType(), block,
                                              {function_.getArg(0), function_.getArg(1)});
    call->setTailCallKind(llvm::CallInst::TCK_MustTail);
    writer_.CreateRet(call);
  }

  Word read(Word address, unsigned bytes, machine::ByteOrder order, bool inProgram) {
    if (!address.value && (inProgram || !board_.hasPorts()) && address.bits % bytes == 0 &&
        address.bits + bytes <= board_.flash.size()) {
      Bits literal = 0;
      for (unsigned i = 0; i < bytes; ++i)
        literal |= Bits{board_.flash[address.bits + i]} << 8 * i;
      return inOrder(Word::constant(literal), bytes, order);
    }
    llvm::Value *place = reach(address, bytes, /*stores=*/false, inProgram);
    llvm::Value *value =
        writer_.CreateAlignedLoad(writer_.getIntNTy(8 * bytes), place, llvm::Align(1));
    return inOrder(writer_.wordOf(value, 8 * bytes), bytes, order);
  }

  static Word inOrder(Word value, unsigned bytes, machine::ByteOrder order) {
    if (order == machine::ByteOrder::Little)
      return value;
    Word reversed;
    for (unsigned i = 0; i < bytes; ++i)
      reversed = reversed << 8 | field(value, 8 * i, 8);
    return reversed;
  }

  Writer::Offset split(Word address) const {
    const unsigned width = 8 * architecture().pointerBytes;
    const Writer::Offset offset = writer_.offsets.lookup(address.value);
    return offset.width == width ? offset : Writer::Offset{address};
  }

  /// The host's address. The window's test adds without wrapping, so if it passes nothing wrapped.
  llvm::Value *reach(Word address, unsigned bytes, bool stores, bool inProgram) {
    if ((std::exchange(accessed_, true) || board_.alignsAll) &&
        bytes <= architecture().registerBytes)
      checkAligned(address, bytes);
    const auto [base, displacement, width] = split(address);
    Window *&window = path_.windows[{writer_.valueOf(base), inProgram}];
    if (!window) {
      window = &windows_.emplace_back(
          Window{base, inProgram, displacement, displacement, false, writer_.GetInsertBlock()});
      writer_.SetInsertPoint(newBlock());
      window->host = writer_.CreatePHI(writer_.getPtrTy(), 2);
    }
    window->begin = std::min(window->begin, displacement);
    window->end = std::max(window->end, displacement + bytes);
    window->stores |= stores;
    return writer_.CreatePtrAdd(window->host, writer_.getInt64(displacement));
  }

  void writeTest(const Window &window) {
    writer_.SetInsertPoint(window.test);
    const auto tryRegion = [&](std::int64_t begin, std::int64_t end, llvm::Value *hostOfZero) {
      const std::int64_t room = end - begin - (window.end - window.begin);
      if (room < 0)
        return;
      llvm::Value *base = writer_.valueOf(window.base);
      window.host->addIncoming(writer_.CreatePtrAdd(hostOfZero, base), writer_.GetInsertBlock());
      llvm::BasicBlock *otherwise = newBlock();
      branch(writer_.CreateICmpULE(writer_.CreateAdd(base, writer_.getInt64(window.begin - begin)),
                                   writer_.getInt64(room)),
             window.host->getParent(), otherwise);
      writer_.SetInsertPoint(otherwise);
    };
    if (!window.inProgram)
      tryRegion(board_.ramStart, board_.ramEnd,
                writer_.CreatePtrAdd(function_.getArg(1),
                                     writer_.getInt64(-std::int64_t{board_.dataStart})));
    if (window.inProgram || (!window.stores && !board_.hasPorts()))
      tryRegion(0, static_cast<std::int64_t>(board_.flash.size()),
                writer_.pointerTo(board_.flash.data()));
    writer_.CreateBr(unusual_);
  }

  void require(Word condition) {
    if (constantOf(condition) == Bits{1})
      return;
    llvm::BasicBlock *onward = newBlock();
    branch(writer_.CreateIsNotNull(writer_.valueOf(condition)), onward, unusual_);
    writer_.SetInsertPoint(onward);
  }

  void branch(llvm::Value *condition, llvm::BasicBlock *likely, llvm::BasicBlock *otherwise) {
    writer_.CreateCondBr(condition, likely, otherwise,
                         llvm::MDBuilder(function_.getContext()).createLikelyBranchWeights());
  }

  llvm::BasicBlock *newBlock() {
    return llvm::BasicBlock::Create(function_.getContext(), "", &function_);
  }
  llvm::BasicBlock *returning(bool result) {
    writer_.SetInsertPoint(newBlock());
    return writer_.CreateRet(writer_.getInt8(result ? 1 : 0))->getParent();
  }
  llvm::Value *member(std::size_t offset) {
    return writer_.CreatePtrAdd(function_.getArg(0), writer_.getInt64(offset));
  }
  llvm::Value *registerAt(unsigned index) {
    return member(offsetof(Processor, registers) + index * sizeof(std::uint32_t));
  }
  void storeWord(Word value, llvm::Value *place) {
    writer_.CreateStore(writer_.CreateTrunc(writer_.valueOf(value), writer_.getInt32Ty()), place);
  }
  llvm::Value *countAfter(unsigned instructions) {
    return writer_.CreateAdd(
        writer_.CreateLoad(writer_.getInt64Ty(), member(offsetof(Processor, count))),
        writer_.getInt64(instructions));
  }

  const Board &board_;
  Code<Domain> &code_;
  const void *blocks_;
  Writer &writer_;
  llvm::Function &function_;
  llvm::BasicBlock *stop_ = nullptr;
  llvm::BasicBlock *unusual_ = nullptr;
  std::deque<Window> windows_;
  Path path_;
  unsigned longest_ = 0;
  /// Of the current instruction.
  bool accessed_ = false;
  bool jumped_ = false;
  std::optional<bool> answer_;
  std::optional<Fork> fork_;
};

const machine::Semantics<Domain> &Domain::semantics() const {
  return machine::semanticsOf<Domain>(architecture());
}

template <class Value> Value orThrow(llvm::Expected<Value> expected) {
  if (!expected)
    throw simulator::Fault("LLVM cannot translate the code: " + toString(expected.takeError()));
  return std::move(*expected);
}

std::unique_ptr<llvm::orc::LLJIT> makeJit() {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  auto host = orThrow(llvm::orc::JITTargetMachineBuilder::detectHost());
  host.setCodeGenOptLevel(llvm::CodeGenOptLevel::Less);
  return orThrow(llvm::orc::LLJITBuilder().setJITTargetMachineBuilder(std::move(host)).create());
}

} // namespace translation

struct Translator::Compiler {
  explicit Compiler(const Board &board)
      : code(board, machine::semanticsOf<translation::Domain>(board.architecture)) {}

  Code<translation::Domain> code;
  std::deque<translation::Computation> computations;
  std::unique_ptr<llvm::orc::LLJIT> jit = translation::makeJit();
};

Translator::Translator(const Board &board)
    : board_(board), blocks_(board.codeEnd / 2 + 1), compiler_(std::make_unique<Compiler>(board)) {
  for (std::atomic<Block> &block : blocks_)
    block = untranslated;
}

Translator::~Translator() = default;

void Translator::translate(std::span<const std::uint32_t> addresses) {
  if (busy_.test_and_set())
    return;
  const auto release = llvm::make_scope_exit([&] { busy_.clear(); });
  auto context = std::make_unique<llvm::LLVMContext>();
  auto module = std::make_unique<llvm::Module>("blocks", *context);
  const auto nameOf = [](std::uint32_t address) { return "block" + std::to_string(address); };
  for (const std::uint32_t address : addresses) {
    if (has(address))
      continue;
    translation::Writer writer(*context, compiler_->computations);
    llvm::Function &function = *llvm::Function::Create(
        llvm::FunctionType::get(writer.getInt8Ty(), {writer.getPtrTy(), writer.getPtrTy()}, false),
        llvm::Function::ExternalLinkage, nameOf(address), *module);
    function.setDoesNotThrow();
    translation::Domain(board_, compiler_->code, blocks_.data(), writer, function).write(address);
    // Most flags are never read.
    for (llvm::BasicBlock &block : llvm::reverse(function))
      for (llvm::Instruction &each : llvm::make_early_inc_range(llvm::reverse(block)))
        if (llvm::isInstructionTriviallyDead(&each))
          each.eraseFromParent();
  }
  llvm::cantFail(compiler_->jit->addIRModule({std::move(module), std::move(context)}));
  for (const std::uint32_t address : addresses)
    if (!has(address))
      blocks_[address / 2] =
          translation::orThrow(compiler_->jit->lookup(nameOf(address))).toPtr<Block>();
}

} // namespace atomc::emulator
