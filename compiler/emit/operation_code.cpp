#include "emit/operation_code.h"

#include "arithmetic/points/pairing.h"
#include "emit/text.h"
#include "ir/straight_line.h"
#include "lower/definition.h"
#include "lower/operation.h"
#include "support/wording.h"

#include <llvm/ADT/StringExtras.h>

namespace atomc::emit {
namespace {

/// Gives the types, macros and static functions of a part's runtime names of their own, so that all
/// parts fit one translation unit. What users may define, and the generator's types, stay shared.
std::string withNamesOfPart(llvm::StringRef text, unsigned part, const std::string &prefix) {
  static constexpr llvm::StringLiteral shared[] = {"ATOMC_LIMB_BITS",       "ATOMC_MULTIPLIER",
                                                   "ATOMC_NARROW_MULTIPLY", "ATOMC_RANDOM_TYPES",
                                                   "atomc_generator",       "atomc_random"};
  const auto isLetter = [](char c) { return llvm::isAlnum(c) || c == '_'; };
  std::string out;
  bool isSymbol = false;
  while (!text.empty()) {
    const llvm::StringRef gap = text.take_until(isLetter);
    const llvm::StringRef word = text.drop_front(gap.size()).take_while(isLetter);
    text = text.drop_front(gap.size() + word.size());
    const auto [head, rest] = word.split('_');
    out += gap;
    if (!rest.empty() && llvm::is_contained({"atomc", "ATOMC", "amns", "AMNS"}, head) &&
        !isSymbol && !word.starts_with(prefix) && !llvm::is_contained(shared, word))
      out += (head + (llvm::isUpper(head[0]) ? "_PART" : "_part") + llvm::Twine(part) + "_" + rest)
                 .str();
    else
      out += word;
    isSymbol = word == "ATOMC_FN" && text.starts_with("(") && !text.starts_with("(name)");
  }
  return out;
}

/// The settings of a part, with what has been settled since they were made.
Settings settingsOfPart(const Settings &whole, unsigned part) {
  Settings own = whole.parts.at(part);
  own.name = whole.name;
  own.form = whole.form;
  own.verdicts = whole.verdicts;
  own.queueSizer = whole.queueSizer;
  own.markedLoop = whole.markedLoop;
  return own;
}

/// Parts are added last first, and each goes before those that are there.
void addPart(Code &whole, Code part, unsigned index, const Settings &settings) {
  const auto renamed = [&](llvm::StringRef text) {
    return withNamesOfPart(text, index, part.runtime.prefix);
  };
  arithmetic::Runtime &runtime = whole.runtime;
  runtime.header += '\n' + renamed(part.runtime.header);
  runtime.definitions.insert(0, "#ifdef ATOMC_FEATURES\n#define " + renamed("ATOMC_FEATURES") +
                                    " ATOMC_FEATURES\n#endif\n" +
                                    renamed(part.runtime.definitions) + '\n');
  runtime.kernels.insert(0, part.runtime.kernels);
  runtime.changesPlatformRegister |= part.runtime.changesPlatformRegister;

  for (std::string *name :
       {&part.layout.limbsMacro, &part.layout.belowLimbsMacro, &part.layout.contextType})
    *name = renamed(*name);
  whole.layout.parts.insert(whole.layout.parts.begin(), std::move(part.layout));
  whole.queues.insert(whole.queues.begin(), part.queues.begin(), part.queues.end());
  whole.tables.insert(whole.tables.begin(), part.tables.begin(), part.tables.end());
  whole.parts.insert(whole.parts.begin(),
                     {.settings = settings,
                      .interface = {.tableLengths = tableLengthsOf(part.program)},
                      .runtime = std::make_shared<arithmetic::Runtime>(std::move(part.runtime))});
  std::vector<lower::Function> &functions = whole.program.functions;
  functions.insert(functions.begin(), std::make_move_iterator(part.program.functions.begin()),
                   std::make_move_iterator(part.program.functions.end()));
}

} // namespace

lower::OperationPlan planOf(const ir::Schedule &operation, const Settings &settings) {
  return {operation, settings.modulusBytes(),
          settings.curve ? std::optional(settings.curve->curve) : std::nullopt,
          settings.protect == request::Protection::Power};
}

const ir::Schedule &scheduleOfPart(const lower::OperationPlan &plan, unsigned part) {
  static const ir::Schedule none;
  const std::optional<ir::VariableId> call = plan.parts[part].call;
  return call ? ir::calleeOf(plan.schedule, *call) : none;
}

lower::Signature signatureOf(const lower::OperationPlan &plan) {
  using enum lower::FormalParameter::Role;
  const ir::Operation &operation = plan.operation();
  const auto isUsersName = [&](const std::string &name) {
    return operation.output.name == name ||
           std::ranges::count(operation.inputs, name, &ir::Buffer::name) > 0;
  };
  std::set<std::string> taken{"random", "state"};
  const auto nameFor = [&](std::string name, bool isOwn) {
    if (!isPlainParameterName(name)) {
      name = llvm::StringRef(name).ltrim('_').lower() + "_bytes";
      name.insert(0, llvm::isAlpha(name.front()) && isPlainParameterName(name) ? "" : "in_");
      isOwn = false;
    }
    for (; (!isOwn && isUsersName(name)) || !taken.insert(name).second; isOwn = false)
      name += "_bytes";
    return name;
  };

  lower::Signature signature;
  if (!plan.outputs.empty())
    signature.push_back(
        {Result, nameFor(operation.output.name, true), plan.bytesOf(operation.output)});
  for (const ir::Buffer &input : operation.inputs) {
    const std::string name = nameFor(input.name, true);
    signature.push_back({input.secrecy == ir::Buffer::Secrecy::Public ? Public : Operand, name,
                         plan.bytesOf(input)});
    if (input.fields.front().encoding == ir::Field::Encoding::AnyLength)
      signature.push_back({Length, nameFor(name + "_length", false)});
  }
  if (ir::takesGenerator(plan.schedule))
    signature.insert(signature.end(), {{Generator, "random"}, {State, "state"}});
  return signature;
}

Code makeOperationCode(const ir::Schedule &operation, const Settings &settings) {
  const lower::OperationPlan plan = planOf(operation, settings);
  const lower::Signature signature = signatureOf(plan);
  lower::OperationLowering lowering(plan, signature);
  const auto makePart = [&](unsigned part) {
    return makeCode(scheduleOfPart(plan, part), settingsOfPart(settings, part),
                    lower::partPrefix(settings.name, part), [&](const lower::Options &options) {
                      return lowering.lowerPart(part, options);
                    });
  };
  std::vector<Code> parts;
  parts.reserve(plan.parts.size());
  for (unsigned part = 1; part < plan.parts.size(); ++part)
    parts.push_back(makePart(part));

  Code whole = makePart(0);
  for (unsigned part = parts.size(); part > 0; --part)
    addPart(whole, std::move(parts[part - 1]), part, settingsOfPart(settings, part));
  whole.randomized = ir::takesGenerator(operation);
  lower::Options named;
  named.name = settings.name;
  lower::noteHelpers(whole.program, named);
  lower::nameTablesApart(whole.program);
  return whole;
}

std::vector<std::string> keysOf(const ir::Schedule &operation, const lower::Signature &signature) {
  using enum lower::FormalParameter::Role;
  std::vector<std::string> keys;
  auto input = operation.operation->inputs.begin();
  for (const auto &[role, name, bytes] : signature)
    if ((role == Operand || role == Public) && (input++)->secrecy == ir::Buffer::Secrecy::Key)
      keys.push_back(name);
  return keys;
}

std::string hintOnStack(const ir::Schedule &operation) {
  const auto registersOf = [](const ir::Callee &callee) {
    unsigned count = 0;
    for (const ir::Variable &variable : callee.schedule.variables)
      count += variable.kind == ir::Variable::Kind::Register ? variable.size() : 0;
    return count;
  };
  if (operation.callees.empty())
    return "use a smaller size or --optimize size";
  const ir::Callee &largest = *std::ranges::max_element(operation.callees, {}, registersOf);
  return quote(largest.schedule.name) + " has " + std::to_string(registersOf(largest)) +
         " registers: give it a smaller table, as -D W=3 or -D W=2 does for the library's windows, "
         "or choose another schedule with -D " +
         largest.role + "=NAME";
}

} // namespace atomc::emit
