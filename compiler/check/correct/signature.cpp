#include "check/correct/signature.h"

#include "support/deadline.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace atomc::audit::exact {
namespace {

/// More than any of these chips has.
constexpr unsigned largestBuffer = 1 << 18;
/// The members of an `atomc_modulus` that a kernel may read.
constexpr unsigned kernelMembers = 3;

/// Whether `name` stands for this entry of a table among others, or for this member of an entry.
bool standsFor(llvm::StringRef name, llvm::StringRef entry) {
  const llvm::StringRef table = name.split('.').first;
  return entry.consume_front(table) && entry.starts_with("[") &&
         entry.split(']').second == name.drop_front(table.size());
}

/// Puts the entries of each table in the place of its name, and settles `given`.
Formula spliced(const Formula &formula, const Signature &signature) {
  const auto parameterOf = [&](const Formula &name) {
    return std::ranges::find(signature.parameters, name.head, &Parameter::name);
  };
  if (formula.is("given", 1) && parameterOf(formula[0]) != signature.parameters.end())
    return {.value = !parameterOf(formula[0])->constant};
  Formula result{.head = formula.head, .value = formula.value};
  for (const Formula &operand : formula.operands) {
    const std::size_t before = result.operands.size();
    for (const Slot &slot : llvm::concat<const Slot>(signature.slots, signature.wholes))
      if (operand.isName() && standsFor(operand.head, slot.input))
        result.operands.push_back({slot.input});
    if (result.operands.size() == before)
      result.operands.push_back(spliced(operand, signature));
  }
  return result;
}

/// A name that stood for two things would tie them together in a proof, but not at a call.
void checkNames(const Signature &signature, const std::string &symbol) {
  const std::set<std::string> reserved{"", "and", "result", "R"};
  std::set<std::string> parameters = reserved, numbers = reserved;
  bool distinct = true;
  for (const Parameter &parameter : signature.parameters)
    distinct &= parameters.insert(parameter.name).second &&
                (!parameter.constant || numbers.insert(parameter.name).second);
  for (const Slot &slot : llvm::concat<const Slot>(signature.slots, signature.wholes))
    distinct &= numbers.insert(slot.input).second &&
                (slot.output.empty() || numbers.insert(slot.output).second);
  if (!distinct)
    throw GaveUp("the names in the contract of '" + symbol + "' are not distinct");
}

Word addressOf(const Slot &slot, const Callee::Call &call, const ExactDomain &core) {
  return core.advanced(call.arguments[slot.parameter], slot.offset);
}

/// The proof of a routine covers buffers that are apart, that are only read, or that are the very
/// same where the contract allows it.
void checkBuffers(ExactDomain &core, const Signature &signature, llvm::ArrayRef<Word> arguments) {
  std::vector<std::pair<const Parameter *, Place>> buffers;
  for (const auto &[parameter, address] : llvm::zip(signature.parameters, arguments)) {
    if (!parameter.isPointer || parameter.constant)
      continue;
    const std::optional<Place> place = core.checkBuffer(
        address, parameter.bytes, parameter.alignment, parameter.written, arguments.size());
    if (!place)
      continue;
    for (const auto &[other, start] : buffers) {
      const bool overlap = place->object == start.object &&
                           place->offset < start.offset + other->bytes &&
                           start.offset < place->offset + parameter.bytes;
      const bool allowed = place->offset == start.offset &&
                           signature.mayAlias.contains(parameter.name) &&
                           signature.mayAlias.contains(other->name);
      if (overlap && !allowed && (parameter.written || other->written))
        core.giveUp("passes arrays '" + other->name + "' and '" + parameter.name +
                    "' that overlap");
    }
    buffers.emplace_back(&parameter, *place);
  }
}

void checkBuffers(ExactDomain &core, const Callee::Call &call) {
  std::vector<Word> pointers;
  for (const auto &[parameter, argument] : llvm::zip(call.signature->parameters, call.arguments))
    pointers.push_back(parameter.isPointer ? argument : Word{});
  if (!core.varying || llvm::none_of(pointers, mayVary))
    return checkBuffers(core, *call.signature, pointers);
  for (const std::vector<Word> &values : core.varying->valuesOf(pointers))
    checkBuffers(core, *call.signature, values);
}

} // namespace

Callee::Callee(const Routine &routine, const Vocabulary &vocabulary, bool isKernel,
               unsigned pointerBytes)
    : routine_(routine), vocabulary_(vocabulary), isKernel_(isKernel), pointerBytes_(pointerBytes),
      limbBytes_(sizeOf(vocabulary.read("limb_bytes"), {})) {
  const llvm::StringRef list = llvm::StringRef(routine.prototype).rsplit('(').second.rtrim(')');
  for (llvm::StringRef text : llvm::split(list, ',')) {
    text = text.trim();
    const bool isConstant = text.consume_front("const ");
    declared_.push_back({text.substr(text.find_last_of(" *") + 1).str(),
                         text.split(' ').first.str(), text.contains('*'), isConstant});
  }
  std::set<std::string> names;
  for (const auto *sizes : {&routine.contract.tables, &routine.contract.lengths})
    for (const std::string &size : llvm::make_second_range(*sizes))
      vocabulary.read(size).collectNames(names);
  for (const Declared &declared : declared_)
    if (names.contains(declared.name))
      lengths_.insert(declared.name);
}

/// A number that is given as its own length sizes no array. It is a constant of each call all the
/// same, and the routine is proved for each value that a caller's proof has rested on.
bool Callee::hasLengths() const {
  return llvm::any_of(
      lengths_, [&](const std::string &name) { return !routine_.contract.lengths.contains(name); });
}

unsigned Callee::sizeOf(const Formula &formula, const Shape &shape) const {
  const std::optional<mpz_class> size = evaluate(formula, {shape.begin(), shape.end()});
  if (!size || *size < 0 || *size > largestBuffer)
    throw GaveUp("a size in the contract of '" + routine_.symbol + "' is out of range");
  return size->get_ui();
}

void Callee::addSlots(Signature &signature, const Declared &declared, const Shape &shape) const {
  Parameter parameter{declared.name, declared.isPointer,
                      declared.isPointer && !declared.isConstant};
  const auto addSlot = [&](const std::string &name, unsigned bytes) -> Slot & {
    if (bytes > largestBuffer - parameter.bytes)
      throw GaveUp("a buffer of '" + routine_.symbol + "' is too large");
    return signature.slots.emplace_back(
        Slot{parameter.written ? "old_" + name : name, parameter.written ? name : "",
             static_cast<unsigned>(signature.parameters.size()),
             std::exchange(parameter.bytes, parameter.bytes + bytes), bytes});
  };
  const auto length = routine_.contract.lengths.find(declared.name);
  const Formula layout =
      length == routine_.contract.lengths.end() ? Formula{} : vocabulary_.read(length->second);
  const auto addArray = [&](const std::string &name, unsigned unit) {
    if (layout.head != "members") {
      addSlot(name, length == routine_.contract.lengths.end() ? unit : sizeOf(layout, shape));
      return;
    }
    const unsigned offset = parameter.bytes;
    for (const Formula &member : layout.operands)
      if (member.operands.size() == 1)
        addSlot(name + '.' + member.head, sizeOf(member[0], shape));
    signature.wholes.push_back({parameter.written ? "old_" + name : name, "",
                                static_cast<unsigned>(signature.parameters.size()), offset,
                                parameter.bytes - offset});
  };
  const auto sizeIn = [&](const std::map<std::string, std::string> &sizes) {
    const auto found = sizes.find(declared.name);
    return found == sizes.end() ? std::nullopt
                                : std::optional(sizeOf(vocabulary_.read(found->second), shape));
  };
  const bool isBytes = declared.type == "uint8_t";
  const unsigned unit = isBytes ? 1 : declared.type == "uint32_t" ? 4 : routine_.limbs * limbBytes_;
  parameter.alignment = isBytes ? 1 : limbBytes_;
  if (const auto constant = shape.find(declared.name); constant != shape.end()) {
    parameter.constant = constant->second;
    parameter.bytes = declared.isPointer || declared.type == "size_t" ? pointerBytes_ : limbBytes_;
  } else if (!declared.isPointer) {
    if (length != routine_.contract.lengths.end())
      throw GaveUp("its constants are known only from the proofs of its callers");
    addSlot(declared.name, declared.type == "size_t" ? pointerBytes_ : limbBytes_);
  } else if (declared.type == "atomc_modulus" || declared.type == "atomc_context") {
    for (const auto &[index, member] : llvm::enumerate(vocabulary_.listOf("context")))
      if ((!isKernel_ || index < kernelMembers) && member.operands.size() == 1)
        if (const unsigned limbs = sizeOf(vocabulary_.expand(member[0]), {}))
          addSlot(member.head, limbs * limbBytes_).inContext = true;
  } else if (const std::optional<unsigned> count = sizeIn(routine_.contract.tables)) {
    for (unsigned index = 0; index < *count; ++index)
      addArray(declared.name + '[' + std::to_string(index) + ']', unit);
  } else if (isBytes) {
    addSlot(declared.name,
            sizeIn(routine_.contract.lengths).value_or(sizeOf(vocabulary_.read("byte_length"), {})))
        .order = ByteOrder::Big;
  } else {
    addArray(declared.name, unit);
  }
  signature.parameters.push_back(parameter);
}

const Signature &Callee::signatureFor(const Shape &shape) {
  if (const auto known = signatures_.find(shape); known != signatures_.end())
    return known->second;
  Signature signature{.resultBytes = routine_.prototype.starts_with("void") ? 0 : limbBytes_,
                      .mayAlias = routine_.contract.mayAlias};
  for (const Declared &declared : declared_)
    addSlots(signature, declared, shape);
  checkNames(signature, routine_.symbol);
  Values sizes{{"R", mpz_class(1) << 8 * limbBytes_ * routine_.limbs}};
  sizes.insert(shape.begin(), shape.end());
  const auto read = [&](const std::string &text) {
    Formula formula = fold(spliced(vocabulary_.read(text), signature), sizes);
    formula.collectNames(signature.mentioned);
    return formula;
  };
  signature.needs = read(routine_.contract.needs);
  signature.gives = read(routine_.contract.gives);
  signature.always = read(routine_.contract.always);
  signature.lemma = read(routine_.interior ? routine_.interior->lemma : "");
  return signatures_[shape] = std::move(signature);
}

Callee::Call Callee::enter(ExactDomain &core) {
  const std::optional<target::Interior> &interior = routine_.interior;
  if (interior && !effects)
    throw GaveUp("in '" + routine_.symbol + "', " + gap);
  Call call{this};
  for (const auto &[index, declared] : llvm::enumerate(declared_)) {
    const bool isLimb = !declared.isPointer && declared.type != "size_t";
    const Word word = interior ? innerArgument(core, *interior, index)
                               : core.argument(index, isLimb ? limbBytes_ : pointerBytes_);
    call.arguments.push_back(word);
    if (lengths_.contains(declared.name))
      call.shape[declared.name] = core.known(word, "passes as a length");
    else if (declared.isPointer && word == Word{})
      call.shape[declared.name] = 0;
  }
  if (interior && !call.shape.empty())
    core.giveUp("passes what is no array to '" + routine_.symbol + "'");
  const Signature &signature = *(call.signature = &signatureFor(call.shape));
  checkBuffers(core, call);
  for (const Slot &slot : signature.slots) {
    if (!signature.parameters[slot.parameter].isPointer)
      call.words[slot.input] = call.arguments[slot.parameter];
    else if (signature.mentioned.contains(slot.input) ||
             (slot.inContext && signature.mentioned.contains("ready")))
      call.words[slot.input] = core.read(addressOf(slot, call, core), slot.bytes, slot.order);
    if (!slot.output.empty())
      call.words[slot.output] = core.terms().input(8 * slot.bytes);
  }
  for (const Slot &whole : signature.wholes)
    if (signature.mentioned.contains(whole.input))
      call.words[whole.input] = core.read(addressOf(whole, call, core), whole.bytes);
  if (signature.resultBytes != 0)
    call.words["result"] = core.terms().input(interior ? 1 : 8 * signature.resultBytes);
  return call;
}

void Callee::leave(ExactDomain &core, const Call &call) {
  const Signature &signature = *call.signature;
  for (const Slot &slot : signature.slots)
    if (!slot.output.empty())
      core.write(addressOf(slot, call, core), slot.bytes, call.words.at(slot.output), slot.order);
  const std::optional<Word> result =
      signature.resultBytes != 0 ? std::optional(call.words.at("result")) : std::nullopt;
  if (const std::optional<target::Interior> &interior = call.callee->routine_.interior)
    returnFromInner(core, *interior, call.callee->effects.value(), call.arguments, result);
  else
    core.returnAtOnce(call.arguments.size(), {result.value_or(Word{}), 8 * signature.resultBytes});
}

Values constantsAmong(const Words &words) {
  Values values;
  for (const auto &[name, word] : words)
    if (!word.term)
      values[name] = word.bits;
  return values;
}

bool isControl(const Formula &conjunct) {
  return conjunct.is("is_mask_of", 2) || conjunct.is("one_of", 2) ||
         (conjunct.head == "one_hot" && !conjunct.isName()) || conjunct.is("any_parity", 1) ||
         conjunct.is("is_code", 1);
}

} // namespace atomc::audit::exact
