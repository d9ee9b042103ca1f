#include "emit/llvm_module.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/KnownBits.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include <algorithm>
#include <stdexcept>
#include <unordered_map>

namespace atomc::emit {
namespace {

using lower::Address;
using lower::Argument;
using lower::Object;
using lower::Op;
using lower::Step;
using lower::Word;

llvm::Instruction::BinaryOps opcodeOf(Op op) {
  switch (op) {
  case Op::Add:
    return llvm::Instruction::Add;
  case Op::Subtract:
    return llvm::Instruction::Sub;
  case Op::And:
    return llvm::Instruction::And;
  case Op::Or:
    return llvm::Instruction::Or;
  case Op::Xor:
    return llvm::Instruction::Xor;
  case Op::ShiftLeft:
    return llvm::Instruction::Shl;
  case Op::ShiftRight:
    return llvm::Instruction::LShr;
  case Op::ShiftRightSigned:
    return llvm::Instruction::AShr;
  default:
    throw std::logic_error("not a binary word operation");
  }
}

class FunctionBuilder {
public:
  FunctionBuilder(llvm::Module &module, const lower::Program &program,
                  const lower::Function &function, const Layout &layout,
                  const CommentMarker &marker)
      : module_(module), program_(program), source_(function), layout_(layout), marker_(marker),
        builder_(module.getContext()),
        sizeType_(module.getDataLayout().getIntPtrType(module.getContext())) {}

  void build();

private:
  llvm::Type *wordType(unsigned bits) { return builder_.getIntNTy(bits); }
  llvm::Value *size(std::uint64_t bytes) { return llvm::ConstantInt::get(sizeType_, bytes); }
  llvm::BasicBlock *newBlock(const char *name) {
    return llvm::BasicBlock::Create(module_.getContext(), name, function_);
  }
  llvm::Value *defineTable(const Object &table);
  llvm::Value *allocate(lower::ObjectId id);
  void allocateObjects();

  llvm::Value *valueOf(const Word &word);
  llvm::Value *barrier(llvm::Value *value);
  llvm::Value *multiply(llvm::Value *left, llvm::Value *right);
  llvm::Value *offsetOf(const Address &address);
  llvm::Value *pointer(const Address &address);
  llvm::Value *load(llvm::Type *type, const Address &address);
  llvm::Value *argument(const Argument &argument);
  llvm::Value *call(const std::string &symbol, llvm::Type *result,
                    const std::vector<llvm::Value *> &arguments);
  llvm::Value *call(const Step &step);
  llvm::Value *compute(const Step &step);
  void branch(const Word &condition, llvm::BasicBlock *ifTrue, llvm::BasicBlock *ifFalse);
  void buildBlock(const lower::Steps &steps, llvm::BasicBlock *entry, llvm::BasicBlock *next);
  void continueAt(llvm::BasicBlock *block);
  void buildStep(const Step &step);

  llvm::Module &module_;
  const lower::Program &program_;
  const lower::Function &source_;
  const Layout &layout_;
  const CommentMarker &marker_;
  llvm::IRBuilder<> builder_;
  llvm::IntegerType *sizeType_;
  llvm::Function *function_ = nullptr;
  llvm::BasicBlock *loopExit_ = nullptr;
  std::vector<llvm::Value *> objects_;
  std::vector<llvm::AllocaInst *> scalars_;
  std::unordered_map<std::uint64_t, llvm::Value *> words_;
};

llvm::Value *FunctionBuilder::defineTable(const Object &table) {
  const bool ofElements = table.cell == Object::Cell::Element;
  const unsigned bits = ofElements ? layout_.limbBits : table.bits;
  const std::vector<std::uint64_t> &words = ofElements ? table.limbs.at(bits) : table.entries;
  std::vector<llvm::Constant *> entries;
  entries.reserve(words.size());
  for (const std::uint64_t word : words)
    entries.push_back(builder_.getIntN(bits, word));
  auto *type = llvm::ArrayType::get(wordType(bits), entries.size());
  const unsigned space = layout_.flashRead ? module_.getDataLayout().getProgramAddressSpace() : 0;
  auto *global = new llvm::GlobalVariable(module_, type, true, llvm::GlobalValue::InternalLinkage,
                                          llvm::ConstantArray::get(type, entries),
                                          source_.symbol + '_' + table.name, nullptr,
                                          llvm::GlobalValue::NotThreadLocal, space);
  if (ofElements)
    global->setAlignment(llvm::Align(layout_.alignment));
  return global;
}

llvm::Value *FunctionBuilder::allocate(lower::ObjectId id) {
  const Object &object = source_.objects[id];
  if (object.storage == Object::Storage::Parameter) {
    const bool afterGap = layout_.argumentsBeforeGap && id >= *layout_.argumentsBeforeGap;
    llvm::Argument *parameter = function_->getArg(afterGap ? id + 1 : id);
    parameter->setName(object.name);
    return parameter;
  }
  if (!object.used)
    return nullptr;
  if (object.storage == Object::Storage::Table)
    return defineTable(object);
  if (object.storage == Object::Storage::Scalar)
    return scalars_.emplace_back(
        builder_.CreateAlloca(wordType(object.bits), nullptr, object.name));

  const unsigned bits = object.cell == Object::Cell::Word ? object.bits : layout_.limbBits;
  llvm::AllocaInst *array = builder_.CreateAlloca(
      llvm::ArrayType::get(wordType(bits), layout_.bytesOf(object) * 8 / bits), nullptr,
      object.name);
  if (object.cell == Object::Cell::Element)
    array->setAlignment(llvm::Align(layout_.alignment));
  return array;
}

/// Small objects go last, which puts them within the short offsets of a small machine's loads.
void FunctionBuilder::allocateObjects() {
  std::multimap<std::uint64_t, lower::ObjectId, std::greater<>> largestFirst;
  for (lower::ObjectId id = 0; id < source_.objects.size(); ++id)
    largestFirst.emplace(layout_.bytesOf(source_.objects[id]), id);
  objects_.resize(source_.objects.size());
  for (const auto &[bytes, id] : largestFirst)
    objects_[id] = allocate(id);
}

llvm::Value *FunctionBuilder::valueOf(const Word &word) {
  return word.isConstant ? builder_.getIntN(word.bits, word.value) : words_.at(word.value);
}

llvm::Value *FunctionBuilder::barrier(llvm::Value *value) {
  llvm::Type *type = value->getType();
  if (type->getIntegerBitWidth() <= sizeType_->getBitWidth())
    return builder_.CreateCall(
        llvm::InlineAsm::get(llvm::FunctionType::get(type, {type}, false), "", "=r,0", true),
        {value});
  // No operand of inline assembly is wider than a pointer.
  const unsigned half = type->getIntegerBitWidth() / 2;
  const auto hide = [&](llvm::Value *part) {
    return builder_.CreateZExt(barrier(builder_.CreateTrunc(part, wordType(half))), type);
  };
  llvm::Value *low = hide(value);
  return builder_.CreateOr(builder_.CreateShl(hide(builder_.CreateLShr(value, half)), half), low);
}

llvm::Value *FunctionBuilder::multiply(llvm::Value *left, llvm::Value *right) {
  if (layout_.byteProduct.empty())
    return builder_.CreateMul(left, right);
  // A longer shift takes more instructions than the product.
  if (const auto *factor = llvm::dyn_cast<llvm::ConstantInt>(right);
      factor && factor->getValue().isPowerOf2() && factor->getZExtValue() <= 4)
    return builder_.CreateShl(left, factor->getValue().logBase2());

  llvm::Type *type = left->getType();
  llvm::Type *byte = builder_.getInt8Ty();
  auto *product =
      llvm::InlineAsm::get(llvm::FunctionType::get(builder_.getInt16Ty(), {byte, byte}, false),
                           layout_.byteProduct, "=r,r,r", true);
  const auto byteOf = [&](llvm::Value *value, unsigned index) -> llvm::Value * {
    const llvm::KnownBits known = llvm::computeKnownBits(value, module_.getDataLayout());
    if (known.extractBits(8, 8 * index).isZero())
      return nullptr;
    return builder_.CreateTrunc(builder_.CreateLShr(value, 8 * index), byte);
  };
  const unsigned bytes = type->getIntegerBitWidth() / 8;
  llvm::Value *sum = llvm::ConstantInt::get(type, 0);
  for (unsigned i = 0; i < bytes; ++i) {
    for (unsigned j = 0; i + j < bytes; ++j) {
      llvm::Value *first = byteOf(left, i);
      llvm::Value *second = first ? byteOf(right, j) : nullptr;
      if (!second)
        continue;
      llvm::Value *term =
          builder_.CreateZExtOrTrunc(builder_.CreateCall(product, {first, second}), type);
      sum = builder_.CreateAdd(sum, builder_.CreateShl(term, 8 * (i + j)));
    }
  }
  return sum;
}

llvm::Value *FunctionBuilder::offsetOf(const Address &address) {
  const Object &object = source_.objects[address.object];
  const std::uint64_t stride = address.asBytes ? 1 : layout_.cellBytes(object);
  llvm::Value *offset = size(address.offset * stride);
  if (address.index) {
    llvm::Value *index = builder_.CreateZExtOrTrunc(valueOf(*address.index), sizeType_);
    offset = builder_.CreateAdd(multiply(index, size(stride)), offset);
  }
  return offset;
}

llvm::Value *FunctionBuilder::pointer(const Address &address) {
  llvm::Value *array = objects_[address.object];
  if (!address.index && address.offset == 0)
    return array;
  llvm::Value *offset = offsetOf(address);
  if (address.located)
    return call(*program_.locate, builder_.getPtrTy(),
                {array, size(layout_.bytesOf(source_.objects[address.object])), offset});
  return builder_.CreatePtrAdd(array, offset);
}

llvm::Value *FunctionBuilder::load(llvm::Type *type, const Address &address) {
  if (source_.objects[address.object].storage != Object::Storage::Table || !layout_.flashRead)
    return builder_.CreateLoad(type, pointer(address));
  llvm::Value *table = objects_[address.object];
  auto *read = llvm::InlineAsm::get(
      llvm::FunctionType::get(llvm::StructType::get(builder_.getInt8Ty(), sizeType_),
                              {table->getType(), sizeType_}, false),
      layout_.flashRead->assembly, layout_.flashRead->constraints, true);
  llvm::Value *offset = offsetOf(address);
  llvm::Value *word = llvm::ConstantInt::get(type, 0);
  for (unsigned i = 0; i < type->getIntegerBitWidth() / 8; ++i) {
    llvm::Value *byte = builder_.CreateExtractValue(
        builder_.CreateCall(read, {table, builder_.CreateAdd(offset, size(i))}), 0);
    word = builder_.CreateOr(builder_.CreateShl(builder_.CreateZExt(byte, type), 8 * i), word);
  }
  return word;
}

llvm::Value *FunctionBuilder::argument(const Argument &argument) {
  switch (argument.kind) {
  case Argument::Kind::Pointer:
  case Argument::Kind::Modulus:
    return pointer(argument.address);
  case Argument::Kind::NullPointer:
    return llvm::ConstantPointerNull::get(builder_.getPtrTy());
  case Argument::Kind::ObjectSize:
    return size(layout_.bytesOf(source_.objects[argument.address.object]));
  case Argument::Kind::Limb:
    return builder_.CreateSExtOrTrunc(valueOf(argument.word), wordType(layout_.limbBits));
  case Argument::Kind::Size:
    return builder_.CreateZExtOrTrunc(valueOf(argument.word), sizeType_);
  case Argument::Kind::Word:
    return valueOf(argument.word);
  case Argument::Kind::OneHot:
    break;
  }
  throw std::logic_error("the program is not balanced");
}

llvm::Value *FunctionBuilder::call(const std::string &symbol, llvm::Type *result,
                                   const std::vector<llvm::Value *> &arguments) {
  std::vector<llvm::Type *> types;
  types.reserve(arguments.size());
  for (const llvm::Value *each : arguments)
    types.push_back(each->getType());
  llvm::CallInst *instruction = builder_.CreateCall(
      module_.getOrInsertFunction(symbol, llvm::FunctionType::get(result, types, false)),
      arguments);
  // On a machine with wider registers, the caller extends a byte.
  for (unsigned i = 0; i < types.size(); ++i)
    if (types[i]->isIntegerTy(8) && layout_.limbBits > 8)
      instruction->addParamAttr(i, llvm::Attribute::ZExt);
  return instruction;
}

llvm::Value *FunctionBuilder::call(const Step &step) {
  std::vector<llvm::Value *> arguments;
  arguments.reserve(step.arguments.size());
  for (const Argument &each : step.arguments)
    arguments.push_back(argument(each));
  const bool inRuntime = step.op == Op::CallRuntime;
  const std::string &symbol = inRuntime ? layout_.runtimeSymbols.at(step.text) : step.text;
  if (!step.result)
    return call(symbol, builder_.getVoidTy(), arguments);
  llvm::Type *type = wordType(step.result->bits);
  return builder_.CreateSExtOrTrunc(
      call(symbol, inRuntime ? wordType(layout_.limbBits) : type, arguments), type);
}

llvm::Value *FunctionBuilder::compute(const Step &step) {
  llvm::Type *type = wordType(step.result->bits);
  const auto operand = [&](unsigned i) { return valueOf(step.operands[i]); };
  const auto compare = [&](llvm::CmpInst::Predicate predicate) {
    return builder_.CreateZExt(builder_.CreateICmp(predicate, operand(0), operand(1)), type);
  };
  switch (step.op) {
  case Op::Equal:
    return compare(llvm::CmpInst::ICMP_EQ);
  case Op::Less:
    return compare(llvm::CmpInst::ICMP_ULT);
  case Op::LessSigned:
    return compare(llvm::CmpInst::ICMP_SLT);
  case Op::Truncate:
  case Op::ZeroExtend:
    return builder_.CreateZExtOrTrunc(operand(0), type);
  case Op::SignExtend:
    return builder_.CreateSExt(operand(0), type);
  case Op::Multiply:
    return multiply(operand(0), operand(1));
  case Op::Barrier:
    return barrier(operand(0));
  case Op::Load:
    return load(type, *step.address);
  case Op::LoadValid: {
    llvm::Value *valid = builder_.CreatePtrAdd(pointer(*step.address), size(layout_.validOffset));
    return builder_.CreateSExtOrTrunc(builder_.CreateLoad(wordType(layout_.limbBits), valid), type);
  }
  case Op::Call:
  case Op::CallRuntime:
    return call(step);
  default:
    return builder_.CreateBinOp(opcodeOf(step.op), operand(0), operand(1));
  }
}

void FunctionBuilder::branch(const Word &condition, llvm::BasicBlock *ifTrue,
                             llvm::BasicBlock *ifFalse) {
  builder_.CreateCondBr(builder_.CreateIsNotNull(valueOf(condition)), ifTrue, ifFalse);
}

/// Keeps the blocks in the order of the schedule.
void FunctionBuilder::continueAt(llvm::BasicBlock *block) {
  if (block != &function_->back())
    block->moveAfter(&function_->back());
  builder_.SetInsertPoint(block);
}

void FunctionBuilder::buildBlock(const lower::Steps &steps, llvm::BasicBlock *entry,
                                 llvm::BasicBlock *next) {
  continueAt(entry);
  for (const Step &step : steps)
    buildStep(step);
  builder_.CreateBr(next);
}

void FunctionBuilder::buildStep(const Step &step) {
  if (step.result) {
    llvm::Value *value = compute(step);
    words_[step.result->value] = value;
    return;
  }
  switch (step.op) {
  case Op::Store:
    builder_.CreateStore(valueOf(step.operands[0]), pointer(*step.address));
    break;
  case Op::Loop: {
    llvm::BasicBlock *head = newBlock("loop");
    llvm::BasicBlock *outer = std::exchange(loopExit_, newBlock("after"));
    builder_.CreateBr(head);
    buildBlock(step.body, head, head);
    continueAt(std::exchange(loopExit_, outer));
    break;
  }
  case Op::ExitUnless: {
    llvm::BasicBlock *body = newBlock("body");
    branch(step.operands[0], body, loopExit_);
    continueAt(body);
    break;
  }
  case Op::Branch: {
    llvm::BasicBlock *body = newBlock("then");
    llvm::BasicBlock *otherwise = newBlock("else");
    llvm::BasicBlock *after = newBlock("after");
    branch(step.operands[0], body, otherwise);
    buildBlock(step.body, body, after);
    buildBlock(step.otherwise, otherwise, after);
    continueAt(after);
    break;
  }
  case Op::Return:
    builder_.CreateRet(valueOf(step.operands[0]));
    break;
  case Op::Comment:
    if (marker_)
      builder_.CreateCall(llvm::InlineAsm::get(llvm::FunctionType::get(builder_.getVoidTy(), false),
                                               marker_(step.text), "", true));
    break;
  default:
    call(step);
  }
}

void FunctionBuilder::build() {
  std::vector<llvm::Type *> parameters;
  for (const Object &object : source_.objects)
    if (object.storage == Object::Storage::Parameter)
      parameters.push_back(object.cell == Object::Cell::Length
                               ? static_cast<llvm::Type *>(sizeType_)
                               : builder_.getPtrTy());
  // No caller passes this byte. It is the part of the return address that LLVM overlooks.
  if (const auto gap = layout_.argumentsBeforeGap; gap && parameters.size() > *gap)
    parameters.insert(parameters.begin() + *gap, builder_.getInt8Ty());
  const unsigned resultBits = source_.resultBits;
  llvm::Type *result = resultBits == 0 ? builder_.getVoidTy() : wordType(resultBits);
  function_ = llvm::Function::Create(llvm::FunctionType::get(result, parameters, false),
                                     source_.exported ? llvm::GlobalValue::ExternalLinkage
                                                      : llvm::GlobalValue::InternalLinkage,
                                     source_.symbol, module_);
  function_->addFnAttr(llvm::Attribute::NoUnwind);
  if (!source_.exported)
    function_->addFnAttr(llvm::Attribute::NoInline);

  builder_.SetInsertPoint(newBlock("entry"));
  allocateObjects();
  for (const Step &step : source_.steps)
    buildStep(step);
  if (resultBits == 0)
    builder_.CreateRetVoid();

  // No other pass runs before code generation: the optimizer's canonical forms are the ones that
  // become branches.
  llvm::DominatorTree dominators(*function_);
  llvm::PromoteMemToReg(scalars_, dominators);
}

} // namespace

void buildModule(llvm::Module &module, const lower::Program &program, const Layout &layout,
                 const CommentMarker &marker) {
  for (const lower::Function &function : program.functions)
    FunctionBuilder(module, program, function, layout.of(function.part), marker).build();
}

} // namespace atomc::emit
