#include "emit/header_parts.h"

#include "emit/header.h"
#include "emit/text.h"

#include <llvm/ADT/StringExtras.h>

namespace atomc::emit::header {

std::string wrap(const std::string &lead, std::string_view anyText) {
  constexpr std::size_t lineWidth = 96;
  const std::string text = commentText(anyText);
  std::string out;
  std::string line = " * " + lead;
  const std::size_t margin = line.size();
  for (const llvm::StringRef word : llvm::split(text, ' ')) {
    if (line.size() > margin && line.size() + word.size() >= lineWidth)
      out += std::exchange(line, " *" + std::string(margin - 2, ' ')) + '\n';
    line += (line.size() > margin ? " " : "") + word.str();
  }
  return out + line + '\n';
}

std::string list(const std::string &title, const std::vector<std::string> &items) {
  std::string out = " *\n" + wrap("", title + (items.empty() ? " none." : ""));
  for (const std::string &item : items)
    out += wrap("- ", item);
  return out;
}

std::string describeClaims(const Settings &settings) {
  std::vector<std::string> proved;
  std::vector<std::string> others;
  for (const auto &[property, verdict] : settings.verdicts) {
    if (verdict == verify::Verdict::Proved)
      proved.emplace_back(ir::nameOf(property));
    else
      others.push_back(std::string(ir::nameOf(property)) + " (" + verify::nameOf(verdict) + ')');
  }
  std::string out =
      " *\n" + wrap("Proved: ", (proved.empty() ? "nothing" : llvm::join(proved, ", ")) + '.');
  if (!others.empty())
    out += wrap("WARNING: ",
                "compiled with --allow-unproved. Not proved: " + llvm::join(others, ", ") +
                    ". This code may give wrong results or leak its secrets.");
  else if (settings.allowUnproved && settings.target->microcontroller)
    out += wrap("WARNING: ", "compiled with --allow-unproved. Only 'audit_verdict' in the manifest "
                             "tells whether the machine code has passed the audit.");
  return out;
}

std::string describeQueues(const Interface &interface) {
  std::string out;
  for (const analysis::QueuePlan &plan : interface.queues)
    out += " *\n" + wrap("Queue: ", plan.describe());
  return out;
}

std::string describeBuildRules(const Interface &interface) {
  std::vector<std::string> texts;
  texts.reserve(interface.buildRules.size());
  for (const target::BuildRule &rule : interface.buildRules)
    texts.push_back(rule.text);
  return texts.empty() ? "" : list("To build it:", texts);
}

std::string describeStack(const Interface &interface) {
  return " *\n" + wrap("Stack: ", "at most " + std::to_string(interface.stackBytes) +
                                      " bytes, wiped before return.");
}

std::string prototype(const std::string &name, const std::string &suffix,
                      const Interface &interface) {
  using enum lower::FormalParameter::Role;
  const auto entry =
      std::ranges::find(interface.entryPoints, name + suffix, &lower::EntryPoint::symbol);
  const std::map<lower::FormalParameter::Role, std::string> types{
      {NewContext, name + "_ctx *"}, {Context, "const " + name + "_ctx *"},
      {Result, "uint8_t *"},         {Length, "size_t "},
      {Lane, name + "_lane *"},      {State, "void *"}};
  std::string out = (entry->worker.empty() ? "void " : "int ") + entry->symbol + '(';
  for (const auto &[role, parameter, bytes] : entry->signature) {
    if (!out.ends_with('('))
      out += role == Further || role == Generator ? ",\n    " : ", ";
    out += role == Generator
               ? "int (*" + parameter + ")(void *state, uint8_t *out, size_t length)"
               : (types.contains(role) ? types.at(role) : "const uint8_t *") + parameter;
  }
  return out + ");\n";
}

std::string guarded(const std::string &name, const Interface &interface, const std::string &macros,
                    const std::string &functions) {
  const std::string guard = "ATOMC_GENERATED_" + name + "_H";
  return "#ifndef " + guard + "\n#define " + guard +
         "\n\n#include <stddef.h>\n#include <stdint.h>\n\n" + enforceBuildRules(interface) +
         macros + "\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n" + functions +
         "\n#ifdef __cplusplus\n}\n#endif\n\n#endif\n";
}

} // namespace atomc::emit::header
