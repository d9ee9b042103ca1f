#include "arithmetic/points/field_calls.h"

#include "arithmetic/growth.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <map>
#include <set>
#include <stdexcept>

namespace atomc::arithmetic {
namespace {

using Op = FieldStep::Op;

/// The stretch of a program for which one array is taken. Step i is at time 2i + 1, and the copy
/// that a selection may need is just before it.
struct Lifetime {
  unsigned from = 0;
  unsigned to = 0;
  std::string place;
};

const char *functionFor(Op op) {
  switch (op) {
  case Op::Add:
    return "add";
  case Op::Subtract:
    return "sub";
  case Op::Halve:
    return "half";
  case Op::Multiply:
    return "mul";
  case Op::Square:
    return "sqr";
  case Op::Invert:
    return "invert";
  default:
    throw std::logic_error("not an operation of the field");
  }
}

/// For each step, whether it is a sum that may stay unreduced. Every program takes and leaves
/// coordinates of the same magnitude, so any may follow any other.
std::vector<bool> lazySumsOf(const FieldProgram &program, const Headroom &headroom) {
  using Kind = GrowthStep::Kind;
  const unsigned stored = storedMagnitude(headroom);
  std::vector<GrowthStep> model(program.steps.size() + 1);
  for (const auto &[value, step] : llvm::enumerate(program.steps)) {
    const auto describe = [&, value = value](Kind kind, Value left, Value right) {
      model[value].kind = kind;
      model[value].operands = {{left}, {right}};
    };
    model[value].results = {static_cast<Value>(value)};
    if (step.op == Op::Coordinate)
      model[value].limit = stored;
    else if (step.op == Op::Add || step.op == Op::Subtract)
      describe(Kind::Sum, step.operands[0], step.operands[1]);
    else if (step.op == Op::Multiply || step.op == Op::Square)
      describe(Kind::Product, step.operands[0], step.operands.back());
    else if (step.op == Op::Select)
      describe(Kind::Move, step.operands[1], step.operands[2]);
  }
  model.back() = {.operands = {program.coordinates}, .limit = stored};
  return findLazySums(model, program.steps.size(), headroom);
}

class CallWriter {
public:
  CallWriter(const FieldProgram &program, const Signature &signature, Storage &storage)
      : program_(program), steps_(program.steps), signature_(signature), storage_(storage),
        end_(2 * steps_.size() + 1), lastUse_(steps_.size()), owner_(steps_.size()),
        lazy_(lazySumsOf(program, storage.headroom)) {}

  Function write();

private:
  bool isComputed(Value value) const {
    const FieldStep &step = steps_[value];
    return !step.isMask() && step.op != Op::Coordinate && step.op != Op::Constant;
  }
  void findLifetimes();
  void placeInResult();
  void placeInTemporaries();

  std::string use(const std::string &parameter) { return *used_.insert(parameter).first; }
  std::string modulus() {
    return signature_.takesContext ? '&' + use("ctx") + "->modulus" : use("m");
  }
  std::string context() {
    return signature_.takesContext ? use("ctx") : "(const atomc_context *)" + use("m");
  }
  std::string coordinateOf(const std::string &point, unsigned index) const {
    const bool spaced = index != 0 && signature_.coded.contains(point);
    return elementAt(point, index) + (spaced ? " + " + std::to_string(index) : "");
  }
  std::string flagOf(const std::string &point) const {
    return '(' + elementAt(point, storage_.coordinates) + ")[0]";
  }
  std::string spell(Value value);
  std::string maskValue(const FieldStep &step);
  std::string callText(const char *function, const std::vector<std::string> &arguments);
  void copy(const std::string &to, const std::string &from);
  void writeStep(Value value);
  void writeResults();
  std::string heading();

  const FieldProgram &program_;
  const std::vector<FieldStep> &steps_;
  const Signature &signature_;
  Storage &storage_;
  unsigned end_;
  std::vector<unsigned> lastUse_;
  /// The first value of the array that each computed value is in: a selection works in place.
  std::vector<Value> owner_;
  std::vector<bool> lazy_;
  std::map<Value, Lifetime> lifetimes_;
  unsigned temporaries_ = 0;
  std::set<std::string> used_;
  std::set<std::string> words_;
  std::string body_;
  Function function_;
};

void CallWriter::findLifetimes() {
  for (Value value = 0; value < steps_.size(); ++value) {
    lastUse_[value] = 2 * value + 1;
    for (const Value operand : steps_[value].operands)
      lastUse_[operand] = 2 * value + 1;
  }
  for (const Value value : program_.coordinates)
    lastUse_[value] = end_;

  for (Value value = 0; value < steps_.size(); ++value) {
    if (!isComputed(value))
      continue;
    const FieldStep &step = steps_[value];
    const unsigned now = 2 * value + 1;
    const bool selects = step.op == Op::Select;
    const bool inPlace =
        selects && isComputed(step.operands[2]) && lastUse_[step.operands[2]] == now;
    owner_[value] = inPlace ? owner_[step.operands[2]] : value;
    lifetimes_.try_emplace(owner_[value], Lifetime{selects ? now - 1 : now}).first->second.to =
        lastUse_[value];
  }
}

/// A coordinate of the result is free once that of every operand has been read.
void CallWriter::placeInResult() {
  for (unsigned coordinate = 0; coordinate < program_.coordinates.size(); ++coordinate) {
    const Value result = program_.coordinates[coordinate];
    if (!isComputed(result))
      continue;
    unsigned freeAt = 0;
    for (Value value = 0; value < steps_.size(); ++value)
      if (steps_[value].op == Op::Coordinate && steps_[value].coordinate == coordinate)
        freeAt = std::max(freeAt, lastUse_[value]);
    if (Lifetime &lifetime = lifetimes_.at(owner_[result]);
        lifetime.place.empty() && lifetime.from >= freeAt)
      lifetime.place = coordinateOf("r", coordinate);
  }
}

void CallWriter::placeInTemporaries() {
  std::vector<unsigned> freeAt;
  for (Lifetime &lifetime : llvm::make_second_range(lifetimes_)) {
    if (!lifetime.place.empty())
      continue;
    auto slot = llvm::find_if(freeAt, [&](unsigned time) { return time <= lifetime.from; });
    if (slot == freeAt.end())
      slot = freeAt.insert(slot, 0);
    *slot = lifetime.to;
    lifetime.place = elementAt("t", slot - freeAt.begin());
  }
  temporaries_ = freeAt.size();
}

std::string CallWriter::spell(Value value) {
  const FieldStep &step = steps_[value];
  if (step.isMask())
    return "mask" + std::to_string(value);
  if (step.op == Op::Coordinate)
    return coordinateOf(use(signature_.operands[step.source]), step.coordinate);
  if (step.op == Op::Constant)
    return elementAt(signature_.takesContext ? use("ctx") + "->modulus.extra"
                                             : use("m") + "->extra",
                     storage_.indexOf(step.constant));
  return lifetimes_.at(owner_[value]).place;
}

std::string CallWriter::callText(const char *function, const std::vector<std::string> &arguments) {
  function_.callees.insert(belowPrefix + std::string(function));
  words_.insert(arguments.begin(), arguments.end());
  return std::string("ATOMC_BELOW(") + function + ")(" + llvm::join(arguments, ", ") + ')';
}

void CallWriter::copy(const std::string &to, const std::string &from) {
  if (to != from)
    body_ += "  " + callText("copy", {to, from}) + ";\n";
}

std::string CallWriter::maskValue(const FieldStep &step) {
  const auto operand = [&](unsigned index) { return spell(step.operands[index]); };
  switch (step.op) {
  case Op::Flag:
    return flagOf(use(signature_.operands[step.source]));
  case Op::Truth:
    return step.constant != 0 ? "ATOMC_ALL_ONES" : "0";
  case Op::Equal:
    return callText("equal", {operand(0), operand(1), context()});
  case Op::And:
    return operand(0) + " & " + operand(1);
  case Op::Or:
    return operand(0) + " | " + operand(1);
  default:
    return "(atomc_limb)~" + operand(0);
  }
}

void CallWriter::writeStep(Value value) {
  const FieldStep &step = steps_[value];
  if (step.isMask()) {
    words_.insert(spell(value));
    body_ += "  const atomc_limb " + spell(value) + " = " + maskValue(step) + ";\n";
  } else if (step.op == Op::Select) {
    copy(spell(value), spell(step.operands[2]));
    body_ += "  " +
             callText("cmov", {spell(value), spell(step.operands[1]), spell(step.operands[0])}) +
             ";\n";
  } else if (isComputed(value)) {
    std::vector<std::string> arguments{spell(value)};
    for (const Value operand : step.operands)
      arguments.push_back(spell(operand));
    arguments.push_back(step.op == Op::Invert ? context() : modulus());
    const std::string function = functionFor(step.op) + std::string(lazy_[value] ? "_lazy" : "");
    body_ += "  " + callText(function.c_str(), arguments) + ";\n";
  }
}

void CallWriter::writeResults() {
  std::vector<std::string> sources;
  for (const auto &[coordinate, value] : llvm::enumerate(program_.coordinates)) {
    sources.push_back(spell(value));
    // An earlier store could overwrite it.
    if (steps_[value].op == Op::Coordinate && steps_[value].coordinate < coordinate) {
      sources.back() = elementAt("t", temporaries_++);
      copy(sources.back(), spell(value));
    }
  }
  for (const auto &[coordinate, source] : llvm::enumerate(sources))
    copy(coordinateOf("r", coordinate), source);
  if (program_.flag)
    body_ += "  " + flagOf("r") + " = " + spell(*program_.flag) + ";\n";
  if (signature_.seals) {
    function_.callees.insert("seal");
    body_ += "  ATOMC_FN(seal)(r, NULL, 0);\n";
  }
  if (program_.answer)
    body_ += "  return " + spell(*program_.answer) + ";\n";
}

std::string CallWriter::heading() {
  std::vector<std::string> parameters;
  std::string declarations;
  if (temporaries_ > 0)
    declarations = "  atomc_limb t[" + std::to_string(temporaries_) + " * ATOMC_BELOW_LIMBS];\n";
  const auto declare = [&](const char *type, const std::string &name) {
    parameters.push_back(std::string("const ") + type + " *" + name);
    if (!used_.contains(name))
      declarations += "  (void)" + name + ";\n";
  };
  if (!program_.coordinates.empty())
    parameters.emplace_back("atomc_limb *r");
  for (const std::string &operand : signature_.operands)
    declare("atomc_limb", operand);
  if (signature_.takesContext)
    declare("atomc_context", "ctx");
  else
    declare("atomc_modulus", "m");
  function_.prototype = (program_.answer ? "atomc_limb" : "void") +
                        (" ATOMC_FN(" + signature_.name) + ")(" + llvm::join(parameters, ", ") +
                        ')';
  return function_.prototype + " {\n" + declarations;
}

Function CallWriter::write() {
  findLifetimes();
  placeInResult();
  placeInTemporaries();
  for (Value value = 0; value < steps_.size(); ++value)
    writeStep(value);
  writeResults();
  function_.text = "#include \"limb.h\"\n\n" + heading() + body_ + "}\n";
  function_.stackBytes = words_.size() * storage_.wordBytes;
  function_.belowScratch = temporaries_;
  if (runtimeTables().at("include").contains(signature_.name))
    function_.contract = interfaceOf(signature_.name).contract;
  return function_;
}

} // namespace

std::string elementAt(const std::string &array, unsigned index) {
  if (index == 0)
    return array;
  return array + " + " + (index == 1 ? "" : std::to_string(index) + " * ") + "ATOMC_BELOW_LIMBS";
}

unsigned Storage::indexOf(const mpz_class &constant) {
  if (!llvm::is_contained(constants, constant))
    constants.push_back(constant);
  return llvm::find(constants, constant) - constants.begin();
}

Function writeFunction(const FieldProgram &program, const Signature &signature, Storage &storage) {
  return CallWriter(program, signature, storage).write();
}

} // namespace atomc::arithmetic
