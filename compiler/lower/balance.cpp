#include "lower/balance.h"

#include "lower/builder.h"
#include "lower/gates.h"

#include <llvm/ADT/STLExtras.h>

#include <stdexcept>

namespace atomc::lower {
namespace {

/// The words and objects that a ReadCode reaches.
struct CodedValues {
  std::set<std::uint64_t> words;
  std::set<ObjectId> objects;

  explicit CodedValues(const Function &function) {
    for (std::size_t known = ~std::size_t{0};
         std::exchange(known, objects.size()) != objects.size();)
      forEachStep(function.steps, [&](const Step &step) {
        const bool reads = llvm::any_of(step.operands, [&](Word word) { return has(word); });
        if (step.op == Op::Store && reads)
          objects.insert(step.address->object);
        else if (step.op == Op::ReadCode || (step.op <= Op::Barrier && reads) ||
                 (step.op == Op::Load && objects.contains(step.address->object)))
          words.insert(step.result->value);
      });
  }

  bool has(Word word) const { return !word.isConstant && words.contains(word.value); }
};

/// What an attempt assumes. Each attempt raises what was too small, until one raises nothing.
struct CodeWidths {
  /// How many of the low bits of each cell of an object are ever needed.
  std::map<ObjectId, unsigned> ofObject;
  /// The slots that hold the codes for one call.
  unsigned arguments = 0;

  bool operator==(const CodeWidths &) const = default;
};

/// One attempt. The slots are those for arguments, then those of the variables, and then one for
/// each code that outlives its stretch. A slot that takes a public byte never holds a code, since
/// the driver's store would show it.
class Balancer {
public:
  Balancer(const Function &source, const CodedValues &coded, CodeWidths &widths)
      : function_(source), coded_(coded), widths_(widths), assumed_(widths),
        slotCount_(widths.arguments), slots_(function_.objects.size()) {
    function_.objects.push_back({.name = "codes", .bits = 8});
    forEachStep(source.steps, [&](const Step &step) {
      if (step.result)
        nextWord_ = std::max(nextWord_, step.result->value + 1);
    });
    for (const ObjectId id : coded.objects)
      layOut(id);
    function_.steps = rewrite(source.steps);
    markLive();
  }

  Function finish(const Machine &machine, std::vector<target::Circuit> &circuits);

private:
  /// Where an input of the gates comes from.
  struct Source {
    /// A slot that a kernel fills, or a variable's.
    std::optional<unsigned> slot;
    /// The object of which it is the bit `bit`, or else the public word.
    std::optional<ObjectId> object;
    std::optional<Word> word;
    unsigned bit = 0;
  };
  /// The gates that were made between two flushes.
  struct Pending {
    unsigned firstNode = 0;
    Stretch stretch;
    /// The slot of each byte of a public word that it reads.
    std::map<std::pair<std::uint64_t, unsigned>, std::pair<Word, unsigned>> publicBytes;
  };

  bool isVariable(ObjectId id) const {
    return function_.objects[id].storage == Object::Storage::Scalar;
  }
  unsigned widthOf(ObjectId id) { return assumed_.ofObject[id]; }
  unsigned addSlots(unsigned count) { return std::exchange(slotCount_, slotCount_ + count); }
  Argument slotAt(unsigned slot) const { return pointerTo({slots_, slot}); }
  Argument sizeOf(unsigned count) const {
    return {Argument::Kind::Size, {}, constantWord(32, count)};
  }

  void layOut(ObjectId id);
  Word append(Steps &out, Op op, unsigned bits, std::vector<Word> operands);
  Literal addInput(const Source &source);
  Bits resultOf(const Step &step);
  Bits bitsOf(Word word);
  void flush(Steps &out);
  void pass(const Bits &codes, Steps &out);
  Argument cellAt(const Address &address, Steps &out);
  Bits load(const Step &step, Steps &out);
  void store(const Step &step, Steps &out);
  void keep(const Step &source, Steps &out);
  Steps rewrite(const Steps &steps);
  std::size_t stretchOf(unsigned node) const;
  void need(unsigned node, std::size_t reader, std::vector<std::pair<unsigned, std::size_t>> &work);
  void markLive();
  Steps expand(Steps steps, const std::vector<std::optional<std::size_t>> &circuitOf);

  Function function_;
  const CodedValues &coded_;
  CodeWidths &widths_;
  CodeWidths assumed_;
  unsigned slotCount_;
  ObjectId slots_;
  std::uint64_t nextWord_ = 0;

  Gates gates_;
  std::map<unsigned, Source> sources_;
  std::map<std::uint64_t, Bits> bits_;
  /// The public words that only resize another, whose known bits a circuit need not read.
  std::map<std::uint64_t, const Step *> views_;
  std::map<ObjectId, unsigned> variableSlots_;
  std::vector<Pending> stretches_{1};
  /// What the open stretch has read or assigned.
  std::map<ObjectId, Bits> variables_;
  std::map<std::uint64_t, Bits> publicWords_;
  /// The nodes that a later stretch reads.
  std::map<unsigned, unsigned> savedSlots_;
};

/// A Comment that stands for the circuit of the stretch in its operand.
bool isStretch(const Step &step) {
  return step.op == Op::Comment && !step.operands.empty();
}

void Balancer::layOut(ObjectId id) {
  Object &object = function_.objects[id];
  if (object.storage == Object::Storage::Scalar) {
    variableSlots_[id] = addSlots(widthOf(id));
  } else if (object.storage == Object::Storage::Frame && object.cell == Object::Cell::Word) {
    object.count *= widthOf(id);
    object.bits = 8;
  } else {
    throw std::logic_error("a coded secret is stored outside the function's own integers");
  }
}

Word Balancer::append(Steps &out, Op op, unsigned bits, std::vector<Word> operands) {
  out.push_back(
      {.op = op, .result = Word{bits, false, nextWord_++}, .operands = std::move(operands)});
  return *out.back().result;
}

Literal Balancer::addInput(const Source &source) {
  const Literal input = gates_.addInput();
  sources_[nodeOf(input)] = source;
  return input;
}

Bits Balancer::resultOf(const Step &step) {
  Bits left = bitsOf(step.operands.front());
  if (step.op != Op::Narrow)
    return gates_.apply(step.op, left, bitsOf(step.operands.back()), step.result->bits);
  left.resize(step.operands[1].value);
  left.resize(step.result->bits, step.operands[2].is(1) ? left.back() : falseLiteral);
  return left;
}

Bits Balancer::bitsOf(Word word) {
  if (coded_.has(word))
    return bits_.at(word.value);
  if (const auto found = views_.find(word.value); !word.isConstant && found != views_.end())
    return resultOf(*found->second);
  Bits constant;
  Bits &bits = word.isConstant ? constant : publicWords_[word.value];
  for (unsigned bit = bits.size(); bit < word.bits; ++bit)
    bits.push_back(word.isConstant ? word.value >> bit & 1 : addInput({.word = word, .bit = bit}));
  return bits;
}

/// Ends the open stretch.
void Balancer::flush(Steps &out) {
  out.push_back({.op = Op::Comment, .operands = {constantWord(64, stretches_.size() - 1)}});
  stretches_.push_back({static_cast<unsigned>(gates_.nodes().size())});
  gates_.forgetGates();
  variables_.clear();
  publicWords_.clear();
}

/// Puts codes in the slots for arguments.
void Balancer::pass(const Bits &codes, Steps &out) {
  widths_.arguments = std::max<unsigned>(widths_.arguments, codes.size());
  for (unsigned slot = 0; slot < std::min<std::size_t>(codes.size(), assumed_.arguments); ++slot)
    stretches_.back().stretch.outputs[slot] = codes[slot];
  flush(out);
}

Argument Balancer::cellAt(const Address &address, Steps &out) {
  const unsigned width = widthOf(address.object);
  Address cell{address.object, address.offset * width};
  if (const std::optional<Word> index = address.index) {
    const Word wide = index->bits >= 16 ? *index : append(out, Op::ZeroExtend, 16, {*index});
    cell.index = append(out, Op::Multiply, wide.bits, {wide, constantWord(wide.bits, width)});
  }
  return pointerTo(cell);
}

Bits Balancer::load(const Step &step, Steps &out) {
  const ObjectId id = step.address->object;
  if (const auto known = variables_.find(id); known != variables_.end())
    return known->second;
  const unsigned first = isVariable(id) ? variableSlots_.at(id) : addSlots(widthOf(id));
  if (!isVariable(id) && widthOf(id) != 0) {
    const Argument cell = cellAt(*step.address, out);
    out.push_back({.op = Op::CallRuntime,
                   .text = "copy_codes",
                   .arguments = {slotAt(first), cell, sizeOf(widthOf(id))}});
  }
  Bits bits;
  for (unsigned bit = 0; bit < step.result->bits; ++bit)
    bits.push_back(addInput({.slot = first + bit, .object = id, .bit = bit}));
  return isVariable(id) ? variables_[id] = bits : bits;
}

void Balancer::store(const Step &step, Steps &out) {
  const ObjectId id = step.address->object;
  Bits bits = bitsOf(step.operands[0]);
  if (isVariable(id)) {
    for (unsigned bit = 0; bit < widthOf(id); ++bit)
      stretches_.back().stretch.outputs[variableSlots_.at(id) + bit] = bits[bit];
    variables_[id] = std::move(bits);
  } else if (widthOf(id) != 0) {
    bits.resize(widthOf(id));
    pass(bits, out);
    const Argument cell = cellAt(*step.address, out);
    out.push_back({.op = Op::CallRuntime,
                   .text = "copy_codes",
                   .arguments = {cell, slotAt(0), sizeOf(widthOf(id))}});
  }
}

/// A step that stays in the driver.
void Balancer::keep(const Step &source, Steps &out) {
  Step step = source;
  bool plain = llvm::none_of(step.operands, [&](Word word) { return coded_.has(word); });
  Bits codes;
  for (Argument &argument : step.arguments) {
    if (argument.kind == Argument::Kind::OneHot) {
      const Bits hot = gates_.decode(bitsOf(argument.word), argument.choices);
      argument = slotAt(codes.size());
      llvm::append_range(codes, hot);
    }
    plain &= !coded_.has(argument.word) && !coded_.has(argument.address.index.value_or(Word()));
  }
  if (!plain)
    throw std::logic_error("a coded secret reaches a step that would show it");
  if (!codes.empty() || step.op == Op::Loop || step.op == Op::Branch || step.op == Op::ExitUnless)
    pass(codes, out);
  if (step.op == Op::Narrow)
    step = {.op = Op::Or,
            .result = step.result,
            .operands = {step.operands[0], constantWord(step.result->bits, 0)}};
  step.body = rewrite(source.body);
  step.otherwise = rewrite(source.otherwise);
  out.push_back(std::move(step));
}

Steps Balancer::rewrite(const Steps &steps) {
  Steps out;
  for (const Step &step : steps) {
    if (step.address && coded_.has(step.address->index.value_or(Word())))
      throw std::logic_error("a coded secret is part of an address");
    if (step.op == Op::ReadCode) {
      const unsigned slot = addSlots(1);
      out.push_back({.op = Op::CallRuntime,
                     .text = "read_code",
                     .arguments = {slotAt(slot),
                                   pointerTo(*step.address),
                                   {Argument::Kind::Size, {}, step.operands[0]}}});
      (bits_[step.result->value] = {addInput({.slot = slot})}).resize(step.result->bits);
    } else if (step.op == Op::Reveal && coded_.has(step.operands[0])) {
      pass({bitsOf(step.operands[0]).front()}, out);
      const Word mask{step.result->bits, false, nextWord_++};
      out.push_back(
          {.op = Op::CallRuntime, .result = mask, .text = "reveal", .arguments = {slotAt(0)}});
      out.push_back(
          {.op = Op::And, .result = step.result, .operands = {mask, constantWord(mask.bits, 1)}});
    } else if (step.op == Op::Reveal) {
      out.emplace_back(step).op = Op::Barrier;
    } else if (step.op == Op::Store && coded_.objects.contains(step.address->object)) {
      store(step, out);
    } else if (!step.result || !coded_.has(*step.result)) {
      if (step.op >= Op::Truncate && step.op <= Op::Barrier)
        views_[step.result->value] = &step;
      keep(step, out);
    } else if (step.op == Op::Load) {
      bits_[step.result->value] = load(step, out);
    } else {
      bits_[step.result->value] = resultOf(step);
    }
  }
  // Nothing that follows a Return needs a variable.
  if (!steps.empty() && steps.back().op != Op::Return)
    flush(out);
  return out;
}

std::size_t Balancer::stretchOf(unsigned node) const {
  return std::ranges::upper_bound(stretches_, node, {}, &Pending::firstNode) - stretches_.begin() -
         1;
}

/// Makes a node available to a stretch. A stretch that reads an earlier one's word is in that
/// word's scope, so the earlier has run, and has saved the node.
void Balancer::need(unsigned node, std::size_t reader,
                    std::vector<std::pair<unsigned, std::size_t>> &work) {
  const std::size_t maker = stretchOf(node);
  Pending &pending = stretches_[reader];
  const auto found = sources_.find(node);
  if (found != sources_.end() && found->second.word) {
    const Word word = *found->second.word;
    const auto [byte, isNew] = pending.publicBytes.try_emplace({word.value, found->second.bit / 8});
    if (isNew)
      byte->second = {word, addSlots(1)};
    pending.stretch.inputs[node] = {byte->second.second, found->second.bit % 8};
    return;
  }
  const std::optional<ObjectId> object =
      found != sources_.end() ? found->second.object : std::nullopt;
  if (object)
    widths_.ofObject[*object] = std::max(widths_.ofObject[*object], found->second.bit + 1);
  // A variable's slot may have changed by the time that a later stretch runs.
  if (found != sources_.end() && (maker == reader || !object || !isVariable(*object))) {
    pending.stretch.inputs[node] = {*found->second.slot};
  } else if (maker == reader) {
    work.emplace_back(nodeOf(gates_.nodes()[node].left), reader);
    work.emplace_back(nodeOf(gates_.nodes()[node].right), reader);
  } else {
    const auto [saved, isNew] = savedSlots_.try_emplace(node, slotCount_);
    if (isNew)
      stretches_[maker].stretch.outputs[addSlots(1)] = 2 * node;
    pending.stretch.inputs[node] = {saved->second};
    work.emplace_back(node, maker);
  }
}

void Balancer::markLive() {
  std::vector<std::pair<unsigned, std::size_t>> work;
  for (std::size_t index = 0; index < stretches_.size(); ++index)
    for (const Literal output : llvm::make_second_range(stretches_[index].stretch.outputs))
      work.emplace_back(nodeOf(output), index);
  std::set<std::pair<unsigned, std::size_t>> done;
  while (!work.empty()) {
    const auto [node, reader] = work.back();
    work.pop_back();
    if (node != 0 && done.emplace(node, reader).second)
      need(node, reader, work);
  }
}

Steps Balancer::expand(Steps steps, const std::vector<std::optional<std::size_t>> &circuitOf) {
  Steps out;
  for (Step &step : steps) {
    step.body = expand(std::move(step.body), circuitOf);
    step.otherwise = expand(std::move(step.otherwise), circuitOf);
    if (step.op == Op::Return)
      for (ObjectId id = 0; id < function_.objects.size(); ++id)
        // A later function would write over these, and show them in the distance.
        if (const Object &object = function_.objects[id];
            (id == slots_ || coded_.objects.contains(id) || object.holdsCodes) && object.used &&
            object.storage == Object::Storage::Frame && object.count != 0)
          out.push_back({.op = Op::CallRuntime,
                         .text = "zeroize",
                         .arguments = {pointerTo({id}), sizeOf(object.count * object.bits / 8)}});
    if (!isStretch(step)) {
      out.push_back(std::move(step));
      continue;
    }
    const std::size_t index = step.operands[0].value;
    if (!circuitOf[index])
      continue;
    for (const auto &[position, place] : stretches_[index].publicBytes) {
      Word byte = place.first;
      if (position.second != 0)
        byte = append(out, Op::ShiftRight, byte.bits,
                      {byte, constantWord(byte.bits, 8 * position.second)});
      if (byte.bits != 8)
        byte = append(out, Op::Truncate, 8, {byte});
      out.push_back(
          {.op = Op::Store, .operands = {byte}, .address = Address{slots_, place.second}});
    }
    out.push_back(
        {.op = Op::CallRuntime, .text = circuitName(*circuitOf[index]), .arguments = {slotAt(0)}});
  }
  return out;
}

Function Balancer::finish(const Machine &machine, std::vector<target::Circuit> &circuits) {
  std::vector<std::optional<std::size_t>> circuitOf;
  unsigned &count = function_.objects[slots_].count = slotCount_;
  for (const Pending &pending : stretches_) {
    circuitOf.emplace_back();
    if (pending.stretch.outputs.empty() || &pending == &stretches_.back())
      continue;
    const target::Circuit circuit =
        scheduleCircuit(gates_, pending.stretch, machine.codeRegisters, slotCount_);
    for (const target::CodeStep &step : circuit)
      count = std::max(count, step.slot + 1);
    circuitOf.back() = std::ranges::find(circuits, circuit) - circuits.begin();
    if (circuitOf.back() == circuits.size())
      circuits.push_back(circuit);
  }
  function_.steps = expand(std::move(function_.steps), circuitOf);
  return std::move(function_);
}

} // namespace

std::string circuitName(std::size_t index) {
  return "circuit" + std::to_string(index);
}

void balance(Function &function, const Machine &machine, std::vector<target::Circuit> &circuits) {
  const CodedValues coded(function);
  CodeWidths widths;
  for (const ObjectId id : coded.objects)
    widths.ofObject[id] = 0;
  for (;;) {
    const CodeWidths assumed = widths;
    Balancer attempt(function, coded, widths);
    if (widths == assumed) {
      function = attempt.finish(machine, circuits);
      return;
    }
  }
}

} // namespace atomc::lower
