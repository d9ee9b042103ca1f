#pragma once

#include "frontend/syntax/ast.h"

#include <ScheduleParser.h>

/// What the two halves of this folder share. Nothing outside it may include ANTLR.
namespace atomc::syntax {

using Parser = grammar::ScheduleParser;

/// The lexer reads bytes, so its indices are byte offsets.
inline SourceRange rangeOf(const SourceFile &source, const antlr4::Token *token) {
  const auto begin = static_cast<unsigned>(token->getStartIndex());
  const bool atEnd = token->getType() == antlr4::Token::EOF;
  return {&source, begin, atEnd ? begin : static_cast<unsigned>(token->getStopIndex() + 1)};
}

File buildAst(const SourceFile &source, Parser::FileContext &file);

} // namespace atomc::syntax
