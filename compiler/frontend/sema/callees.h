#pragma once

#include "frontend/sema/sema.h"
#include "frontend/syntax/ast.h"

#include <span>

namespace atomc::sema {

/// What -D and the `uses` clauses of the callers ask of one schedule. A name such as `inner.W` is
/// for a callee, and a number's plain name is for every callee too.
struct Overrides {
  Definitions definitions;
  Choices choices;

  /// Adds what a `uses` clause says, wherever nothing was asked before.
  void addDefaults(const syntax::Use &use, std::span<const syntax::Use> earlierClauses);
  /// What is asked of the callee of that name.
  Overrides within(const std::string &role) const;

private:
  void addDefaults(const std::string &path, const syntax::Use &use,
                   const std::set<std::string_view> &earlier);
};

/// Throws Error if the clause sets a name that its callee does not have.
void checkSettings(const syntax::Use &use, const Settable &names);

} // namespace atomc::sema
