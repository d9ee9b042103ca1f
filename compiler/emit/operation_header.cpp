#include "emit/operation_header.h"

#include "arithmetic/points/pairing.h"
#include "emit/curve_text.h"
#include "emit/header.h"
#include "emit/header_parts.h"
#include "emit/operation_code.h"
#include "emit/text.h"
#include "emit/wrapper_text.h"
#include "ir/call_graph.h"
#include "ir/straight_line.h"
#include "lower/operation.h"
#include "request/options.h"
#include "support/one_line.h"
#include "support/wording.h"

#include <llvm/ADT/StringExtras.h>

namespace atomc::emit {
namespace {

using lower::OperationPlan;
using lower::Task;

std::string describeField(const OperationPlan &plan, const ir::Field &field) {
  using enum ir::Field::Encoding;
  if (field.encoding == AnyLength)
    return "bytes of any length";
  if (field.encoding == Point)
    return "a point, X and then Y, each big-endian in " +
           countOf(plan.coordinateBytes(), "byte", "bytes");
  return std::string(field.encoding == LittleEndian ? "a little" : "a big") + "-endian number of " +
         countOf(plan.bytesOf(field), "byte", "bytes");
}

std::string describeBuffer(const OperationPlan &plan, const ir::Buffer &buffer) {
  std::vector<std::string> fields;
  fields.reserve(buffer.fields.size());
  for (const ir::Field &field : buffer.fields)
    fields.push_back((buffer.fields.size() > 1 ? quote(field.name) + ", " : "") +
                     describeField(plan, field));
  return quote(buffer.name) + " is " + llvm::join(fields, "; then ") + '.';
}

std::vector<std::string> bufferFacts(const OperationPlan &plan) {
  using enum ir::Buffer::Secrecy;
  std::vector<std::string> facts{
      plan.outputs.empty() ? "There is no result but the status."
                           : "The result " + describeBuffer(plan, plan.operation().output)};
  for (const ir::Buffer &input : plan.operation().inputs)
    facts.push_back(describeBuffer(plan, input) + (input.secrecy == Key      ? " It is a key."
                                                   : input.secrecy == Public ? " It is public."
                                                                             : ""));
  return facts;
}

std::vector<std::string> specificationFacts(const OperationPlan &plan) {
  const std::vector<ir::Condition> &postconditions = plan.operation().postconditions;
  std::vector<std::string> facts;
  facts.reserve(postconditions.size());
  for (const ir::Condition &each : postconditions)
    facts.push_back(oneLine(each.where));
  return facts;
}

std::vector<std::string> callFacts(const OperationPlan &plan, const Interface &interface) {
  std::vector<std::string> facts;
  for (const Task &task : plan.tasks)
    if (task.kind == Task::Kind::Call)
      facts.push_back("Calls " + quote(ir::calleeOf(plan.schedule, task.node).name) +
                      " with an exponent of " + std::to_string(plan.sizes.callLengths[task.node]) +
                      " bits" +
                      (plan.hasFixedBase(task.node) ? ", and the generator built in." : "."));
  llvm::append_range(
      facts, llvm::map_range(interface.tables, std::mem_fn(&analysis::TableSize::describe)));
  return facts;
}

/// Those of each part on the curve, less what only suits a bare schedule.
std::vector<std::string> factsOfCurve(const Settings &settings) {
  std::vector<std::string> facts{settings.curve->curve.describe() + '.'};
  for (const Settings &part : settings.parts)
    if (part.curve)
      for (std::string &fact : curveFacts(part))
        if (!llvm::is_contained(facts, fact) && !fact.starts_with("Its cofactor"))
          facts.push_back(std::move(fact));
  return facts;
}

std::string describeOperationProtection(const OperationPlan &plan, const Settings &settings) {
  std::string text =
      "--protect " + std::string(request::nameOf("protect", *settings.protect)) + '.';
  if (settings.allProved())
    text += " Apart from the declared leaks, no branch and no address depends on a secret.";
  const bool hasKey = std::ranges::count(plan.operation().inputs, ir::Buffer::Secrecy::Key,
                                         &ir::Buffer::secrecy) > 0;
  if (hasKey && !plan.protects)
    text += " One power trace can show each whole exponent.";
  else if (hasKey)
    text += " The code is also built so that one power trace does not show the bits of a secret "
            "exponent, only the weight of each word of it that is loaded. That holds in a model of "
            "a chip, which leaks the Hamming weight or distance of what an instruction writes; "
            "measure your own chip.";
  if (hasKey && !plan.blinds())
    text += " Nothing is blinded, so an attacker who knows the other inputs can predict the values "
            "in a trace.";
  return " *\n" + header::wrap("Protection: ", text);
}

std::string describeOperation(const OperationPlan &plan, const Settings &settings,
                              const Interface &interface) {
  using header::list;
  const std::string summary =
      "The operation " + quote(plan.schedule.name) +
      (settings.curve ? ' ' + describeCurve(settings) : "") +
      (settings.modulusBits != 0 ? " at " + std::to_string(settings.modulusBits) + " bits" : "") +
      ", for the target " + quote(settings.target->name) + ", with --memory " +
      request::nameOf("memory", settings.memory) + '.';
  const std::vector<std::string> calls = callFacts(plan, interface);
  return "/*\n" + header::wrap("", summary) + header::describeClaims(settings) +
         describeOperationProtection(plan, settings) + header::describeQueues(interface) +
         list("The buffers:", bufferFacts(plan)) +
         list("What it computes, or ensures of its result:", specificationFacts(plan)) +
         (calls.empty() ? "" : list("Its schedules:", calls)) +
         (settings.curve ? list("The curve:", factsOfCurve(settings)) : "") +
         list("Declared leaks:", declaredLeaks(plan.schedule, settings)) +
         list("Assumed:", assumptions(settings)) + header::describeBuildRules(interface) +
         header::describeStack(interface) + " */\n";
}

std::string defineOperationMacros(const OperationPlan &plan, const Settings &settings,
                                  const Interface &interface) {
  using lower::Status;
  const ir::Operation &operation = plan.operation();
  const std::string prefix = llvm::StringRef(settings.name).upper() + '_';
  std::string out = "/* The lengths of the byte strings. */\n";
  std::set<std::string> taken{"STACK"};
  for (const ir::Buffer &buffer :
       llvm::concat<const ir::Buffer>(llvm::ArrayRef(operation.output), operation.inputs)) {
    std::string name = llvm::StringRef(buffer.name).upper();
    while (!taken.insert(name).second)
      name.insert(0, "PARAM_");
    if (const unsigned bytes = plan.bytesOf(buffer); bytes != 0)
      out += "#define " + prefix + name + "_BYTES " + std::to_string(bytes) + '\n';
  }
  out += "/* The most stack that a call uses. */\n#define " + prefix + "STACK_BYTES " +
         std::to_string(interface.stackBytes) + "\n\n";

  const auto defineStatus = [&](const char *name, Status status, const std::string &cause) {
    out += blockComment(cause) + '\n';
    for (const ir::Test &test : operation.tests)
      if (llvm::any_of(plan.tasks, [&](const Task &task) {
            return task.kind == Task::Kind::Test && task.node == test.holds &&
                   task.status == status;
          }))
        out += blockComment("  " + oneLine(test.where)) + '\n';
    out += "#define " + prefix + name + " (" + std::to_string(static_cast<int>(status)) + ")\n";
  };
  defineStatus("ERROR_MODULUS", Status::BadModulus, "A modulus is even.");
  defineStatus("ERROR_KEY", Status::BadExponent, "A key does not meet what is required of it.");
  defineStatus("ERROR_INPUT", Status::BadBase,
               "Another input does not, a point is not on the curve, or a residue has no inverse.");
  defineStatus("ERROR_CHECK", Status::CheckFailed,
               "A check failed, which is the sign of a fault, or of a false assumption.");
  defineStatus("ERROR_FAILED", Status::GaveUp,
               "The operation or a schedule gave up, or a value does not fit the result.");
  if (settings.curve)
    defineStatus("ERROR_INFINITY", Status::Infinity,
                 "A point whose coordinates are needed is at infinity.");
  if (interface.randomized)
    defineStatus("ERROR_RANDOM", Status::BadRandom, "The random generator failed.");
  if (plan.outputs.empty())
    defineStatus("ERROR_REJECTED", Status::Rejected, quote(operation.output.name) + " is false.");
  return out;
}

std::string declareOperation(const OperationPlan &plan, const Settings &settings,
                             const Interface &interface) {
  std::string out;
  if (interface.randomized)
    out += "/* 'random' fills 'out' with secret, uniform bytes and returns 0. If it returns "
           "anything\n   else, the call fails. The figures above count, and a call wipes, " +
           std::to_string(generatorStackBytes(*settings.target)) + " bytes of its stack. */\n";
  out += plan.outputs.empty()
             ? blockComment("Returns 0 only if " + quote(plan.operation().output.name) +
                            " is true, and else a negative status.")
             : "/* Returns 0, or a negative status with the result zeroed. The result may overlap "
               "any input. */";
  return out + '\n' + header::prototype(settings.name, "", interface) +
         "\n/* Zeroes an object, such as a copy of a key, in a way that no compiler removes. */\n"
         "void " +
         settings.name + "_wipe(void *object, size_t bytes);\n";
}

} // namespace

std::string emitOperationHeader(const ir::Schedule &operation, const Settings &settings,
                                const Interface &interface) {
  const OperationPlan plan = planOf(operation, settings);
  return banner("A key operation.") + describeOperation(plan, settings, interface) +
         header::guarded(settings.name, interface, defineOperationMacros(plan, settings, interface),
                         declareOperation(plan, settings, interface));
}

std::vector<std::string> operationLeaks(const ir::Schedule &operation, const Settings &settings) {
  std::vector<std::string> leaks{"Which test has failed: the function stops soon after it."};
  for (const ir::Buffer &input : operation.operation->inputs)
    if (input.secrecy == ir::Buffer::Secrecy::Public)
      leaks.push_back("All of " + quote(input.name) +
                      " ('public'): branches, addresses and the running time may depend on it. "
                      "Never pass a secret there.");
    else if (input.fields.front().encoding == ir::Field::Encoding::AnyLength)
      leaks.push_back("The length of " + quote(input.name) + '.');
  for (const Settings &part : settings.parts)
    for (const std::string &leak : part.arithmetic.powerLeaks)
      if (!llvm::is_contained(leaks, leak))
        leaks.push_back(leak);
  if (settings.protect == request::Protection::Power && ir::takesGenerator(operation))
    leaks.emplace_back(
        "The weights of the limbs of its scalars, the weights of the bytes of its residues and "
        "points, the length of each divisor and the outcome of each comparison, to power "
        "analysis.");
  return leaks;
}

llvm::json::Object operationInterfaceRecord(const Settings &settings, const Interface &interface) {
  using enum lower::FormalParameter::Role;
  llvm::json::Array buffers;
  for (const auto &[role, name, bytes] : interface.entryPoints.front().signature)
    if (role == Result || role == Operand || role == Public)
      buffers.push_back(
          llvm::json::Object{{"name", name},
                             {"role", role == Result   ? "result"
                                      : role == Public ? "public"
                                                       : "secret"},
                             {"bytes", bytes != 0 ? std::optional(bytes) : std::nullopt}});
  return llvm::json::Object{
      {"function", settings.name},
      {"buffers", std::move(buffers)},
      {"randomized", interface.randomized},
      {"stack_bytes", interface.stackBytes},
      {"declassify", interface.declassifiesSecrets ? interface.declassify : std::nullopt}};
}

llvm::json::Object operationRecord(const ir::Schedule &operation, const Settings &settings) {
  const OperationPlan plan = planOf(operation, settings);
  llvm::json::Array calls;
  for (const Task &task : plan.tasks)
    if (task.kind == Task::Kind::Call)
      calls.push_back(callRecord(operation, task.node, plan.sizes.callLengths[task.node]));
  llvm::json::Array parts;
  for (const auto &[index, part] : llvm::enumerate(settings.parts))
    parts.push_back(llvm::json::Object{{"prefix", lower::partPrefix(settings.name, index)},
                                       {"works_on", index == 0   ? "scalars"
                                                    : part.curve ? "points"
                                                                 : "residues"},
                                       {"protect", request::nameOf("protect", *part.protect)}});
  llvm::json::Object record = calleeRecords(operation, settings);
  record["calls"] = std::move(calls);
  record["parts"] = std::move(parts);
  return record;
}

} // namespace atomc::emit
