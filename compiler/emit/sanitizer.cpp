#include "emit/sanitizer.h"

#include "emit/linkage.h"

#include <llvm/ADT/StringExtras.h>

namespace atomc::emit {
namespace {

std::string underSanitizer(const std::string &text) {
  return "#ifdef __has_feature\n#if __has_feature(memory_sanitizer)\n" + text + "#endif\n#endif\n";
}

/// A parameter of a public function, and the bytes that it points to if they are data.
struct CheckedParameter {
  std::string type;
  std::string bytes;
};

CheckedParameter describeParameter(const lower::Object &object, const lower::Function &function,
                                   const Package &package) {
  const Settings &settings = package.settings;
  using Cell = lower::Object::Cell;
  const std::string constness = object.readOnly ? "const " : "";
  if (object.cell == Cell::Length)
    return {"size_t " + object.name, ""};
  if (object.cell == Cell::Generator)
    return {"int (*" + object.name + ")(void *, uint8_t *, size_t)", ""};
  if (object.cell == Cell::GeneratorState)
    return {"void *" + object.name, ""};
  if (object.cell == Cell::Lane)
    return {settings.name + "_lane *" + object.name, ""};
  if (object.cell == Cell::Context)
    return {constness + settings.name + "_ctx *" + object.name, "sizeof *" + object.name};

  if (!settings.parts.empty()) {
    // An operation's input that has no fixed length is followed by its own.
    const std::size_t at = &object - function.objects.data();
    const unsigned fixed = package.interface.entryPoints.front().signature.at(at).bytes;
    return {constness + "uint8_t *" + object.name,
            fixed != 0 ? std::to_string(fixed) : function.objects.at(at + 1).name};
  }
  std::string bytes = std::to_string(object.name == "exponent" ? settings.exponentBytes()
                                     : object.name == "result" ? settings.resultBytes()
                                                               : settings.baseBytes());
  for (const lower::Parameter &further : settings.passedParameters())
    if (further.identifier() == object.name)
      bytes = std::to_string(settings.bytesOf(further));
  for (const lower::Object &other : function.objects)
    if (other.cell == Cell::Length && object.readOnly)
      bytes = other.name;
  return {constness + "uint8_t *" + object.name, bytes};
}

std::string interceptor(const lower::Function &function, const Package &package) {
  std::vector<std::string> parameters;
  std::vector<std::string> arguments;
  std::string checks;
  for (const lower::Object &object : function.objects) {
    if (object.storage != lower::Object::Storage::Parameter)
      continue;
    const CheckedParameter parameter = describeParameter(object, function, package);
    parameters.push_back(parameter.type);
    arguments.push_back(object.name);
    if (parameter.bytes.empty())
      continue;
    // An output may overlap an input, so it comes after them all.
    const std::string range = '(' + object.name + ", " + parameter.bytes + ");\n";
    if (object.readOnly)
      checks.insert(0, "  __msan_check_mem_is_initialized" + range);
    else
      checks += "  __msan_unpoison" + range;
  }
  if (checks.empty())
    return "";
  const bool returns = function.resultBits != 0;
  const std::string checked = "atomc_checked_" + function.symbol;
  // The alias is there because a parameter may have the function's name.
  return "static __typeof__(" + function.symbol + ") *const atomc_unchecked_" + function.symbol +
         " = " + function.symbol + ";\nstatic inline " + (returns ? "int " : "void ") + checked +
         '(' + llvm::join(parameters, ", ") + ") {\n" + checks + (returns ? "  return " : "  ") +
         "atomc_unchecked_" + function.symbol + '(' + llvm::join(arguments, ", ") +
         ");\n}\n#define " + function.symbol + "(...) " + checked + "(__VA_ARGS__)\n";
}

} // namespace

void supportMemorySanitizer(Package &package, const lower::Program &program) {
  const std::string &name = package.settings.name;
  const std::string guard = "ATOMC_CHECKED_" + name + "_H";
  std::string interceptors = "#include <sanitizer/msan_interface.h>\n";
  for (const lower::Function &function : program.functions)
    if (function.exported)
      interceptors += interceptor(function, package);

  const std::string beginUnchecked =
      "\n/* " + name + ".h checks the inputs. What these functions store counts as written. */\n" +
      underSanitizer("#define " + guard + "\n#pragma clang attribute push(" +
                     "__attribute__((__no_sanitize__(\"memory\"))), apply_to = function)\n");
  for (File &file : package.files) {
    if (file.name == name + ".h")
      file.contents +=
          "\n/* MemorySanitizer cannot follow assembly, so each call checks its inputs. */\n" +
          underSanitizer("#ifndef " + guard + "\n#define " + guard + '\n' + interceptors +
                         "#endif\n");
    else if (file.name == name + ".c" || file.name == name + "_rt.c" ||
             file.role == File::Role::Helpers)
      enclose(file, beginUnchecked, '\n' + underSanitizer("#pragma clang attribute pop\n"));
  }
}

} // namespace atomc::emit
