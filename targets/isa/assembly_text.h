#pragma once

#include <llvm/ADT/StringExtras.h>

#include <string>
#include <string_view>
#include <vector>

namespace atomc::target {

/// The lines that GNU as and Clang read alike on every instruction set.
class AssemblyText {
public:
  const std::string &text() const { return text_; }
  void place(const std::string &label) { text_ += label + ":\n"; }
  void comment(std::string_view words) { text_ += "\t/* " + std::string(words) + " */\n"; }

protected:
  static std::string spell(const std::string &operand) { return operand; }
  static std::string spell(long number) { return std::to_string(number); }
  /// One instruction or directive.
  void emit(std::string_view mnemonic, const std::vector<std::string> &operands) {
    text_ += '\t' + std::string(mnemonic) + (operands.empty() ? "" : "\t") +
             llvm::join(operands, ", ") + '\n';
  }

  std::string text_;
};

} // namespace atomc::target
