#include "emit/c_driver.h"

#include "emit/text.h"

#include <llvm/ADT/StringExtras.h>

#include <set>
#include <stdexcept>

namespace atomc::emit {
namespace {

using lower::Address;
using lower::Argument;
using lower::Object;
using lower::Op;
using lower::Step;
using lower::Word;

constexpr const char *outOfLineMacro = R"(#if defined(__clang__)
#define ATOMC_OUT_OF_LINE __attribute__((__noinline__))
#elif defined(__GNUC__)
#define ATOMC_OUT_OF_LINE __attribute__((__noinline__, __noclone__))
#else
#define ATOMC_OUT_OF_LINE
#endif
)";

constexpr const char *hideMacro = R"(
/* Hides a value from the optimizer, which could otherwise turn a mask into a branch. Clang has no
   wide register operands on small chips. */
#if defined(__GNUC__) && !(defined(__clang__) && SIZE_MAX <= 0xffff)
#define ATOMC_HIDE(type, x) __asm__ __volatile__("" : "+r"(x))
#else
#define ATOMC_HIDE(type, x) do { volatile type hidden = x; x = hidden; } while (0)
#endif

/* Keeps stores from merging into a call of memset or memcpy, whose stack nothing bounds. */
#ifdef __GNUC__
#define ATOMC_KEEP_STORE __asm__ __volatile__("")
#else
#define ATOMC_KEEP_STORE (void)0
#endif

#ifdef __GNUC__
#define ATOMC_ALIGNED(bytes) __attribute__((__aligned__(bytes)))
#else
#define ATOMC_ALIGNED(bytes)
#endif
)";

constexpr const char *hideTermMacro = R"(
/* The optimizer could otherwise gather sums and shifts into a product, and call a routine for it. */
#if ATOMC_MULTIPLIER
#define ATOMC_HIDE_TERM(type, x) (void)0
#else
#define ATOMC_HIDE_TERM(type, x) ATOMC_HIDE(type, x)
#endif
)";

/// Whether the step's result goes through ATOMC_HIDE_TERM.
bool isHiddenTerm(const Step &step, const Layout &layout) {
  return layout.anyMachine &&
         (step.op == Op::Add || step.op == Op::Subtract || step.op == Op::ShiftLeft);
}

/// Clang 19 looks for any further argument as if every AVR's return address had two bytes, and C
/// has no way to correct it.
constexpr unsigned avrRegisterArguments = 9;
constexpr const char *refuseClangOnLargeAvr =
    R"(#if defined(__clang__) && defined(__AVR_ARCH__) && (__AVR_ARCH__ == 6 || __AVR_ARCH__ >= 106)
#error "Clang misplaces a tenth argument on this chip. Build this file with avr-gcc."
#endif
)";

/// Saved registers, a return address, outgoing arguments and a canary, in machine words.
constexpr unsigned frameOverheadWords = 32;

/// A type of the runtime, for which the public header declares only storage.
struct OpaqueType {
  const char *inRuntime;
  const char *publicSuffix;
};

const OpaqueType *opaqueTypeOf(const Object &object) {
  static constexpr OpaqueType context{"atomc_context", "_ctx"};
  static constexpr OpaqueType lane{"atomc_lane", "_lane"};
  if (object.cell == Object::Cell::Context)
    return &context;
  return object.cell == Object::Cell::Lane ? &lane : nullptr;
}

/// Declarations that fail to compile if the header's storage is too small.
std::string checkOpaqueSizes(const lower::Program &program, const std::string &name) {
  std::set<std::string> checks;
  for (const lower::Function &function : program.functions)
    for (const Object &object : function.objects)
      if (const OpaqueType *type = opaqueTypeOf(object);
          type && function.exported && object.storage == Object::Storage::Parameter)
        checks.insert(std::string("typedef char ") + type->inRuntime + "_fits[sizeof(" +
                      type->inRuntime + ") <= sizeof(" + name + type->publicSuffix +
                      ") ? 1 : -1];\n");
  return (checks.empty() ? "" : "\n") + llvm::join(checks, "");
}

std::string declassifyPrototype(const std::string &symbol) {
  return "uint8_t " + symbol + "(uint8_t test)";
}

std::string locatePrototype(const std::string &symbol) {
  return "void *" + symbol + "(void *array, size_t bytes, size_t offset)";
}

std::string digits(std::uint64_t value) {
  return value < 256 ? std::to_string(value) : "0x" + llvm::utohexstr(value, true);
}

std::string literal(std::uint64_t value) {
  return digits(value) + 'u';
}

std::string spell(const Word &word) {
  if (!word.isConstant)
    return 't' + std::to_string(word.value);
  // A wide constant on the left of a shift needs its type.
  return word.bits > 16 ? "UINT" + std::to_string(word.bits) + "_C(" + digits(word.value) + ')'
                        : literal(word.value);
}

std::string asSigned(const Word &word) {
  return "(int" + std::to_string(word.bits) + "_t)" + spell(word);
}

const char *symbolOf(Op op) {
  switch (op) {
  case Op::Add:
    return " + ";
  case Op::Subtract:
    return " - ";
  case Op::And:
    return " & ";
  case Op::Or:
    return " | ";
  case Op::Xor:
    return " ^ ";
  case Op::ShiftLeft:
    return " << ";
  case Op::ShiftRight:
  case Op::ShiftRightSigned:
    return " >> ";
  case Op::Equal:
    return " == ";
  case Op::Less:
  case Op::LessSigned:
    return " < ";
  default:
    throw std::logic_error("not a binary word operation");
  }
}

class FunctionWriter {
public:
  FunctionWriter(const lower::Program &program, const lower::Function &function,
                 const Layout &layout, const std::string &name, std::string &out)
      : program_(program), function_(function), layout_(layout), name_(name), out_(out) {}

  void write();

private:
  void line(const std::string &text) { out_ += std::string(2 * depth_, ' ') + text + '\n'; }
  const Object &objectAt(const Address &address) const { return function_.objects[address.object]; }
  std::string nameOf(const Object &object) const;
  std::string declaration(const Object &object) const;
  void writeEntries(const std::vector<std::uint64_t> &entries);
  void writeTable(const Object &table);

  std::string times(const std::string &left, const std::string &right) const;
  std::string position(const Address &address) const;
  std::string pointer(const Address &address) const;
  std::string cell(const Address &address) const;
  std::string load(const Address &address) const;
  std::string argument(const Argument &argument) const;
  std::string call(const Step &step) const;
  std::string value(const Step &step) const;
  void writeBlock(const lower::Steps &steps);
  void writeStep(const Step &step);

  const lower::Program &program_;
  const lower::Function &function_;
  const Layout &layout_;
  const std::string &name_;
  std::string &out_;
  unsigned depth_ = 0;
};

std::string FunctionWriter::nameOf(const Object &object) const {
  return object.storage == Object::Storage::Table ? name_ + '_' + object.name : object.name;
}

std::string FunctionWriter::declaration(const Object &object) const {
  if (object.cell == Object::Cell::Length)
    return "size_t " + object.name;
  if (object.cell == Object::Cell::Generator)
    return "atomc_generator " + object.name;
  if (object.cell == Object::Cell::GeneratorState)
    return "void *" + object.name;
  if (object.cell == Object::Cell::RandomSource)
    return object.storage == Object::Storage::Parameter ? "atomc_random *" + object.name
                                                        : "atomc_random " + object.name + "[1]";
  const OpaqueType *opaque = opaqueTypeOf(object);
  const std::string inRuntime = object.cell == Object::Cell::Context
                                    ? layout_.of(object.part).contextType
                                : opaque ? opaque->inRuntime
                                         : "";
  if (object.storage == Object::Storage::Parameter) {
    const std::string type = !opaque              ? "uint8_t"
                             : function_.exported ? name_ + opaque->publicSuffix
                                                  : inRuntime;
    return (object.readOnly ? "const " : "") + type + " *" + object.name;
  }
  if (opaque)
    return inRuntime + ' ' + object.name + "[1]";
  const std::string count = std::to_string(object.count);
  if (object.cell == Object::Cell::Scalar)
    return "atomc_limb " + object.name + '[' + count + " / sizeof(atomc_limb)]";
  if (object.cell == Object::Cell::Element) {
    const bool aligned = layout_.alignment * 8 > layout_.limbBits;
    return "atomc_limb " + nameOf(object) + '[' + (object.count > 1 ? count + " * " : "") +
           layout_.limbsMacroOf(object) + ']' +
           (aligned ? " ATOMC_ALIGNED(" + std::to_string(layout_.alignment) + ")" : "");
  }
  return unsignedType(object.bits) + ' ' + nameOf(object) +
         (object.storage == Object::Storage::Scalar ? "" : '[' + count + ']');
}

void FunctionWriter::writeEntries(const std::vector<std::uint64_t> &entries) {
  std::string row = " ";
  for (const std::uint64_t entry : entries) {
    if (row.size() > 72)
      line(std::exchange(row, " "));
    row += ' ' + literal(entry) + ',';
  }
  line(row);
}

void FunctionWriter::writeTable(const Object &table) {
  line("static const " + declaration(table) + (layout_.flashRead ? " ATOMC_IN_FLASH" : "") +
       " = {");
  if (table.limbs.size() <= 1) {
    writeEntries(table.limbs.empty() ? table.entries : table.limbs.begin()->second);
  } else {
    for (const auto &[bits, limbs] : table.limbs) {
      line("#if ATOMC_LIMB_BITS == " + std::to_string(bits));
      writeEntries(limbs);
      line("#endif");
    }
  }
  line("};\n");
}

std::string FunctionWriter::times(const std::string &left, const std::string &right) const {
  return layout_.anyMachine ? "ATOMC_TIMES(" + left + ", " + right + ')' : left + " * " + right;
}

std::string FunctionWriter::position(const Address &address) const {
  std::string offset = std::to_string(address.offset);
  if (!address.index)
    return offset;
  const std::string index = "(size_t)" + spell(*address.index);
  return address.offset == 0 ? index : '(' + index + " + " + offset + ')';
}

std::string FunctionWriter::pointer(const Address &address) const {
  const Object &object = objectAt(address);
  std::string array = nameOf(object);
  const OpaqueType *opaque = opaqueTypeOf(object);
  if (opaque && object.storage == Object::Storage::Parameter && function_.exported)
    return (object.readOnly ? "(const " : "(") + (opaque->inRuntime + (" *)" + array));
  if (address.asBytes)
    array = "(uint8_t *)" + array;
  if (!address.index && address.offset == 0)
    return array;

  const bool element = object.cell == Object::Cell::Element && !address.asBytes;
  std::string distance = position(address);
  if (element)
    distance = address.index ? times(distance, layout_.limbsMacroOf(object))
                             : distance + " * " + layout_.limbsMacroOf(object);
  if (!address.located)
    return array + " + " + distance;
  const std::string type = element ? "atomc_limb" : unsignedType(object.bits);
  return '(' + type + " *)" + *program_.locate + '(' + array + ", sizeof " + array + ", " +
         distance + " * sizeof(" + type + "))";
}

std::string FunctionWriter::cell(const Address &address) const {
  const Object &object = objectAt(address);
  if (object.storage == Object::Storage::Scalar)
    return object.name;
  if (address.asBytes || address.located)
    return "*(" + pointer(address) + ')';
  return nameOf(object) + '[' + position(address) + ']';
}

std::string FunctionWriter::load(const Address &address) const {
  const Object &object = objectAt(address);
  if (object.storage != Object::Storage::Table || !layout_.flashRead)
    return cell(address);
  const std::string cast = '(' + unsignedType(object.bits) + ')';
  const std::string offset =
      position(address) + (address.asBytes ? "" : " * " + std::to_string(object.bits / 8));
  std::vector<std::string> bytes;
  bytes.reserve(object.bits / 8);
  for (unsigned byte = 0; byte < object.bits / 8; ++byte)
    bytes.push_back(cast + "ATOMC_FLASH_BYTE(" + nameOf(object) + ", " + offset + " + " +
                    std::to_string(byte) + ") << " + std::to_string(8 * byte));
  return cast + '(' + llvm::join(bytes, " | ") + ')';
}

std::string FunctionWriter::argument(const Argument &argument) const {
  const Word &word = argument.word;
  switch (argument.kind) {
  case Argument::Kind::Pointer:
    return pointer(argument.address);
  case Argument::Kind::NullPointer:
    return "NULL";
  case Argument::Kind::Modulus:
    return '&' + pointer(argument.address) + "->modulus";
  case Argument::Kind::ObjectSize:
    return (objectAt(argument.address).cell == Object::Cell::Context ? "sizeof *" : "sizeof ") +
           objectAt(argument.address).name;
  case Argument::Kind::Limb:
    return word.isConstant && word.value < 128 ? literal(word.value)
                                               : "(atomc_limb)" + asSigned(word);
  case Argument::Kind::Size:
    return word.isConstant ? literal(word.value) : "(size_t)" + spell(word);
  case Argument::Kind::Word:
    return spell(word);
  case Argument::Kind::OneHot:
    break;
  }
  throw std::logic_error("the program is not balanced");
}

std::string FunctionWriter::call(const Step &step) const {
  std::vector<std::string> arguments;
  arguments.reserve(step.arguments.size());
  for (const Argument &each : step.arguments)
    arguments.push_back(argument(each));
  return (step.op == Op::CallRuntime ? layout_.runtimeSymbols.at(step.text) : step.text) + '(' +
         llvm::join(arguments, ", ") + ')';
}

std::string FunctionWriter::value(const Step &step) const {
  const std::string cast = '(' + unsignedType(step.result->bits) + ')';
  const std::vector<Word> &operands = step.operands;
  switch (step.op) {
  case Op::Barrier:
    return spell(operands[0]);
  case Op::Truncate:
  case Op::ZeroExtend:
    return cast + spell(operands[0]);
  case Op::SignExtend:
    return cast + asSigned(operands[0]);
  case Op::Load:
    return load(*step.address);
  case Op::LoadValid:
    return cast + '(' + pointer(*step.address) + ")->valid";
  case Op::Call:
    return call(step);
  case Op::CallRuntime:
    return cast + call(step);
  case Op::ShiftRightSigned:
    return cast + '(' + asSigned(operands[0]) + symbolOf(step.op) + spell(operands[1]) + ')';
  case Op::LessSigned:
    return cast + '(' + asSigned(operands[0]) + symbolOf(step.op) + asSigned(operands[1]) + ')';
  default: {
    // A narrow word would be promoted to a signed int, which may overflow.
    const bool promotes = (step.op == Op::Multiply || step.op == Op::ShiftLeft) &&
                          operands[0].bits <= 16 && !operands[0].isConstant;
    const std::string left = (promotes ? "(unsigned)" : "") + spell(operands[0]);
    const std::string right = spell(operands[1]);
    return cast + '(' +
           (step.op == Op::Multiply ? times(left, right) : left + symbolOf(step.op) + right) + ')';
  }
  }
}

void FunctionWriter::writeBlock(const lower::Steps &steps) {
  ++depth_;
  for (const Step &step : steps)
    writeStep(step);
  --depth_;
}

void FunctionWriter::writeStep(const Step &step) {
  if (step.result) {
    const std::string type = unsignedType(step.result->bits);
    const std::string result = spell(*step.result);
    std::string text = type + ' ' + result + " = " + value(step) + ';';
    if (step.op == Op::Barrier || isHiddenTerm(step, layout_))
      text += (step.op == Op::Barrier ? " ATOMC_HIDE(" : " ATOMC_HIDE_TERM(") + type + ", " +
              result + ");";
    return line(text);
  }
  switch (step.op) {
  case Op::Store:
    return line(
        cell(*step.address) + " = " + spell(step.operands[0]) + ';' +
        (objectAt(*step.address).storage == Object::Storage::Scalar ? "" : " ATOMC_KEEP_STORE;"));
  case Op::Call:
  case Op::CallRuntime:
    return line(call(step) + ';');
  case Op::Loop:
    line("for (;;) {");
    writeBlock(step.body);
    return line("}");
  case Op::ExitUnless:
    return line("if (!" + spell(step.operands[0]) + ") break;");
  case Op::Branch:
    line("if (" + spell(step.operands[0]) + ") {");
    writeBlock(step.body);
    if (!step.otherwise.empty()) {
      line("} else {");
      writeBlock(step.otherwise);
    }
    return line("}");
  case Op::Return:
    return line("return " + (function_.exported ? asSigned : spell)(step.operands[0]) + ';');
  case Op::Comment:
    out_ += '\n';
    return line(blockComment(step.text));
  default:
    throw std::logic_error("a word operation has no result");
  }
}

void FunctionWriter::write() {
  std::vector<std::string> parameters;
  std::vector<std::string> locals;
  out_ += '\n';
  for (const Object &object : function_.objects) {
    if (object.storage == Object::Storage::Parameter)
      parameters.push_back(declaration(object));
    else if (object.used && object.storage == Object::Storage::Table)
      writeTable(object);
    else if (object.used)
      locals.push_back(declaration(object));
  }
  if (parameters.size() > avrRegisterArguments &&
      (layout_.anyMachine || layout_.argumentsBeforeGap))
    out_ += refuseClangOnLargeAvr;
  const std::string result = function_.resultBits == 0 ? "void"
                             : function_.exported
                                 ? "int"
                                 : "ATOMC_OUT_OF_LINE static " + unsignedType(function_.resultBits);
  line(result + ' ' + function_.symbol + '(' + llvm::join(parameters, ", ") + ") {");
  for (const Object &object : function_.objects)
    if (object.storage == Object::Storage::Parameter && !object.used)
      line("  (void)" + object.name + ';');
  for (const std::string &local : locals)
    line("  " + local + ';');
  writeBlock(function_.steps);
  line("}");
}

/// Without optimization, every word has a slot of its own.
std::uint64_t boundFrame(const lower::Function &function, const Layout &layout) {
  const unsigned wordBytes = layout.limbBits / 8;
  std::uint64_t bytes = frameOverheadWords * wordBytes + layout.alignment;
  for (const Object &object : function.objects)
    if (object.used && object.storage != Object::Storage::Table)
      bytes += object.storage == Object::Storage::Parameter
                   ? std::max(wordBytes, 2U)
                   : llvm::alignTo(layout.bytesOf(object), layout.alignment);
  lower::forEachStep(function.steps, [&](const Step &step) {
    if (!step.result)
      return;
    // A 64-bit slot may be padded or spilled again, and a barrier may need a volatile copy.
    const bool twice = step.result->bits == 64 || (step.op == Op::Barrier && wordBytes == 1) ||
                       (step.result->bits == 32 && isHiddenTerm(step, layout));
    bytes += std::max(step.result->bits / 8, wordBytes) * (twice ? 2 : 1);
  });
  return bytes;
}

} // namespace

Driver emitC(const lower::Program &program, const Layout &layout, const std::string &name,
             const std::string &runtimeHeader) {
  Driver driver;
  std::string &out = driver.contents;
  out = banner("The schedule behind " + name + ".h.") + "#include \"" + name + ".h\"\n#include \"" +
        runtimeHeader + "\"\n\n" + outOfLineMacro + hideMacro +
        (layout.anyMachine ? hideTermMacro : "") +
        (layout.flashRead ? layout.flashRead->macros : "") + checkOpaqueSizes(program, name);
  if (program.declassify)
    out += '\n' + declassifyPrototype(*program.declassify) + ";\n";
  if (program.locate)
    out += '\n' + locatePrototype(*program.locate) + ";\n";
  for (const lower::Function &function : program.functions) {
    FunctionWriter(program, function, layout.of(function.part), name, out).write();
    driver.frames[function.symbol] = boundFrame(function, layout.of(function.part));
  }
  return driver;
}

std::string emitHelpers(const lower::Program &program) {
  std::string out = banner("The declared leaks, out of line so that checkers can find them.") +
                    "#include <stddef.h>\n#include <stdint.h>\n\n" + outOfLineMacro;
  const auto define = [&](const char *comment, const std::string &prototype, const char *body) {
    out += comment + prototype + ";\nATOMC_OUT_OF_LINE " + prototype + " {\n" + body + "}\n";
  };
  if (program.declassify)
    define(R"(
/* Makes the outcome of a test public: the one branch on a secret is here. The argument is 1 for
   each round of an atomic loop, 2 for another test that holds, and 0 for one that does not. A
   greater one only marks a place in the code. */
)",
           declassifyPrototype(*program.declassify), R"(  volatile uint8_t outcome = 0;
  if (test)
    outcome = 1;
  return outcome;
)");
  if (program.locate)
    define("\n/* Gives a secret address to store at, which is within the array's bytes. */\n",
           locatePrototype(*program.locate),
           R"(  __asm__ __volatile__("" : : "r"(bytes));
  return (uint8_t *)array + offset;
)");
  return out;
}

} // namespace atomc::emit
