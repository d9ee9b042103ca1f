#pragma once

#include "ir/schedule.h"

#include <unordered_map>

namespace atomc::sema {

/// What a name stands for.
struct Symbol {
  enum class Kind { Base, Exponent, Length, Const, Variable };

  Kind kind = Kind::Variable;
  /// The name in its declaration.
  SourceRange where;
  ir::VariableId variable = 0;
  mpz_class value;
};

/// The names that are visible. None hides another.
class Scope {
public:
  /// Throws Error if the name is taken.
  void declare(const Symbol &symbol);
  /// Throws Error if the name is not visible.
  const Symbol &find(SourceRange name) const;

  void enterBlock() { blockStarts_.push_back(order_.size()); }
  void leaveBlock();

private:
  std::unordered_map<std::string_view, Symbol> visible_;
  /// The last declaration of each name whose block has ended.
  std::unordered_map<std::string_view, SourceRange> ended_;
  std::vector<std::string_view> order_;
  std::vector<std::size_t> blockStarts_;
};

} // namespace atomc::sema
