#include "emit/settings.h"

#include <algorithm>

namespace atomc::emit {

const char *nameOf(Form form) {
  switch (form) {
  case Form::C:
    return "c";
  case Form::Assembly:
    return "asm";
  case Form::Llvm:
    return "llvm";
  case Form::Object:
    return "obj";
  }
  return "";
}

const char *nameOf(lower::Memory memory) {
  return memory == lower::Memory::Masked ? "masked" : "indexed";
}

const char *nameOf(target::Optimize optimize) {
  return optimize == target::Optimize::Speed ? "speed" : "size";
}

verify::Verdict Settings::verdictOn(ir::Property property) const {
  const auto found = verdicts.find(property);
  return found == verdicts.end() ? verify::Verdict::Unknown : found->second;
}

bool Settings::allProved() const {
  return !verdicts.empty() && std::ranges::all_of(verdicts, [](const auto &entry) {
    return entry.second == verify::Verdict::Proved;
  });
}

std::vector<lower::Parameter> Settings::passedParameters() const {
  std::vector<lower::Parameter> passed = parameters;
  std::erase_if(passed,
                [](const lower::Parameter &parameter) { return parameter.value.has_value(); });
  return passed;
}

Form defaultForm(const target::Target &target) {
  return target.microcontroller ? Form::Assembly : Form::C;
}

} // namespace atomc::emit
