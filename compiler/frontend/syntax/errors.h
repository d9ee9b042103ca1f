#pragma once

#include "support/diagnostic.h"

#include <string_view>

/// Puts the parser's failures into words.
namespace atomc::syntax {

/// Where the parser stopped, in terms that need no ANTLR.
struct Mismatch {
  enum class Token { ReservedWord, Stray, UnclosedComment, End, Other };

  Token kind = Token::Other;
  SourceRange found;
  /// The token before it. It has no file at the start of the text.
  SourceRange previous;
  /// The innermost grammar rule, or "header" among the clauses, and its first token.
  std::string_view rule;
  SourceRange ruleStart;
  /// The one keyword or symbol that would fit, or empty where there is a choice.
  std::string expected;
  /// Whether it stands at the top of the file, just after the schedule.
  bool afterSchedule = false;
};

Diagnostic explain(const Mismatch &mismatch);

/// `declares` says whether the file holds something to import.
Diagnostic noSchedule(const SourceFile &source, bool declares);
Diagnostic expressionTooDeep(SourceRange where);
Diagnostic blockTooDeep(SourceRange where);

} // namespace atomc::syntax
