#include "frontend/syntax/errors.h"

#include "support/limits.h"
#include "support/wording.h"

#include <optional>

namespace atomc::syntax {
namespace {

using Token = Mismatch::Token;

constexpr const char *headerForm =
    "a schedule starts as 'schedule NAME(m: ring, d: secret bits[k]) -> ring'";
constexpr const char *procedureForm =
    "a procedure starts as 'proc NAME(i: int, inout a: group) -> (int, int)'";
constexpr const char *formulaSetForm =
    "a formula set starts as 'formulas NAME for weierstrass(a, b) requires a == -3 coordinates "
    "(X = x * Z, Y = y * Z, Z) neutral (0, 1, 0) {', with no ';'";
constexpr const char *formulaForm =
    "a formula starts as 'formula add(P = (x1, y1), Q = (x2, y2)) computes P + Q {', after any "
    "'reg' that the set's formulas share";
constexpr const char *clauseForms =
    "the clauses are 'computes m ** d', 'requires CONDITION', 'leaks rounds', 'leaks drain', "
    "'may fail', 'resists PROPERTY', 'uses NAME = SCHEDULE' and 'assumes FACT', with no ';'";
constexpr const char *statementForms =
    "a statement is an assignment, or starts with const, matrix, reg, var, let, for, atomic while, "
    "if, check, fail if, queue, push, pop, drain, view or return";

struct Form {
  std::string_view rule;
  /// What is missing when the rule has a choice of tokens.
  const char *wanted;
  const char *hint;
};

constexpr Form forms[] = {
    {"importItem", "a name", "write 'import NAME;' for the file NAME.sched"},
    {"constant", "a declaration", "write 'const W = 4;' or 'matrix M = [[0, 1], [1, 0]];'"},
    {"procedure", "a name or a parameter", procedureForm},
    {"formal", "a parameter", procedureForm},
    {"formalType", "a type", "a parameter is an int, ring, group, const, matrix or bits"},
    {"results", "the type of a result", procedureForm},
    {"resultType", "'int', 'ring' or 'group'", procedureForm},
    {"unpacking", "a name", "several results are named as in 'let (a, b) = f(x);'"},
    {"callStatement", "an argument", "a procedure with no result is called as in 'f(a, b);'"},
    {"schedule", "a parameter or ')'", headerForm},
    {"parameter", "a type",
     "the base is 'm: ring' or 'm: group', and the exponent is 'd: secret bits[k]'"},
    {"coordinates", "',' or ')'", "a point is written as in 'jacobian(X, Y, Z)'"},
    {"algebra", "'ring' or 'group'", headerForm},
    {"clause", "the name of a property", clauseForms},
    {"formulaSet", "a curve form", formulaSetForm},
    {"formulaClause", "a clause", formulaSetForm},
    {"formulaBlock", "a formula", formulaForm},
    {"formula", "a formula", formulaForm},
    {"bindings", "',' or ')'", "write a list as in '(P = (X, Y, Z), r)' or '(X = x * Z, Z)'"},
    {"declaration", "a declaration",
     "declare one name at a time, as in 'var i = 0;', 'reg R[2] = [1, m];' or "
     "'matrix M = [[0, 1], [1, 0]];'"},
    {"initializer", "a value", "a list is written '[a, b, c]', with commas between its values"},
    {"assignments", "an assignment", "assignments that happen at once are joined by '||'"},
    {"assignment", "an assignment", statementForms},
    {"forLoop", "a range", "a loop is written 'for i in 0..k { }' or 'for i in reverse 0..k { }'"},
    {"atomicLoop", "a condition", "a loop is written 'atomic while CONDITION { }'"},
    {"branch", "'{' or 'if'", "a branch is written 'if CONDITION { } else { }', with its braces"},
    {"expression", "a value",
     "a value is a number, a name, 'sqr(a)', 'inv(a)', or an expression in parentheses"},
    {"reference", "an index", "each index has its own brackets, as in 'M[j][0]'"},
    {"name", "a name", "a name is made of letters, digits and '_', and starts with no digit"},
};

const Form &formOf(std::string_view rule) {
  static constexpr Form statement{"", "a statement", statementForms};
  for (const Form &form : forms)
    if (form.rule == rule)
      return form;
  return statement;
}

std::string_view textFrom(SourceRange start) {
  return std::string_view(start.file->text()).substr(start.begin);
}

SourceRange endOf(SourceRange range) {
  return {range.file, range.end, range.end};
}

std::string describeFound(const Mismatch &mismatch) {
  return mismatch.kind == Token::End ? "the end of the file" : quote(mismatch.found.text());
}

Diagnostic strayCharacter(SourceRange where) {
  CharacterAdvice advice = adviseOnCharacter(textFrom(where));
  where.end = where.begin + advice.bytes;
  constexpr std::pair<std::string_view, const char *> habits[] = {
      {"!", "write 'not' to negate a condition"},
      {"~", "write '-1 - x' for the complement of x"},
      {"#", "a comment starts with '//'"},
      {".", "numbers are whole, and a range is written 'a..b'"},
      {"'", "a name is made of letters, digits and '_'"},
  };
  for (const auto &[character, hint] : habits)
    if (where.text() == character)
      advice.hint = hint;
  return {where, advice.name + " is not part of the language", advice.hint};
}

/// Operators and statements that other languages have.
std::optional<Diagnostic> foreignOperator(const Mismatch &mismatch) {
  const SourceRange where = mismatch.found;
  const std::string_view found = where.text();
  if (found == "&" && mismatch.previous.text() == "&")
    return Diagnostic{
        {where.file, mismatch.previous.begin, where.end}, "'&&' is not an operator", "write 'and'"};
  if (found == "||" && mismatch.rule != "name" && !mismatch.expected.empty() &&
      mismatch.expected != "=")
    return Diagnostic{where, "'||' joins parallel assignments, not conditions", "write 'or'"};
  if (found == "=" &&
      (mismatch.expected == "{" || mismatch.expected == ")" || mismatch.rule == "action"))
    return Diagnostic{where, "'=' assigns, and cannot stand in an expression",
                      "write '==' to compare"};
  if (found == "while" && mismatch.rule == "block" && mismatch.expected == "}")
    return Diagnostic{where, "a 'while' loop must be atomic",
                      "write 'atomic while', or 'for i in a..b' if the count is public"};
  if (found == "mod" && !mismatch.expected.empty() && mismatch.expected != "=")
    return Diagnostic{where, "'mod' is not an operator",
                      "write '%' for integers; registers are reduced modulo n already"};
  return std::nullopt;
}

std::optional<std::string> hintForAssignment(const Mismatch &mismatch) {
  const std::string_view rest = textFrom(mismatch.found);
  for (const std::string_view sign : {":=", "<-", "=="})
    if (rest.starts_with(sign))
      return "assignment is written with a single '='";
  for (const std::string_view sign :
       {"++", "--", "+=", "-=", "*=", "/=", "%=", "^=", "&=", "|=", "<<=", ">>="})
    if (rest.starts_with(sign))
      return "there is no " + quote(sign) + "; write the assignment out, as in 'i = i + 1;'";
  if (rest.starts_with(','))
    return "assignments that happen at once are written 'a = x || b = y;'";
  if (rest.starts_with(';'))
    return "each side of '||' is an assignment; between conditions, write 'or'";
  return std::nullopt;
}

std::optional<Diagnostic> unfinished(const Mismatch &mismatch) {
  const bool atEnd = mismatch.kind == Token::End;
  if (atEnd && mismatch.expected == "}")
    return Diagnostic{mismatch.ruleStart, "this '{' is never closed", "add the missing '}'"};
  if (mismatch.rule == "file" && !mismatch.afterSchedule)
    return Diagnostic{mismatch.found, "expected 'schedule', found " + describeFound(mismatch),
                      std::string(headerForm) +
                          "; 'import', 'const', 'matrix' and 'proc' may come before it"};
  if (mismatch.rule == "file")
    return Diagnostic{mismatch.found, describeFound(mismatch) + " follows the end of the schedule",
                      "a file holds one schedule; look for a '}' too many before this"};
  const bool lineEnded = atEnd || mismatch.found.line() > mismatch.previous.line();
  const bool statementFollows =
      mismatch.kind == Token::ReservedWord || mismatch.found.text() == "}";
  if (mismatch.expected == ";" && (lineEnded || statementFollows))
    return Diagnostic{endOf(mismatch.previous), "expected ';' at the end of the statement",
                      "add ';' here"};
  return std::nullopt;
}

/// After an item of a list, a comma or the closing bracket is missing, and not another item.
std::optional<Diagnostic> unclosedList(const Mismatch &mismatch, SourceRange where) {
  const std::string_view rule = mismatch.rule;
  const std::string_view previous = mismatch.previous.text();
  if (!mismatch.expected.empty() || mismatch.ruleStart.begin == mismatch.found.begin ||
      (rule != "schedule" && rule != "procedure" && rule != "callStatement" &&
       rule != "initializer" && rule != "expression") ||
      previous == "," || previous == "(" || previous == "[")
    return std::nullopt;
  const std::string closer = rule == "initializer" ? "']'" : "')'";
  return Diagnostic{where, "expected ',' or " + closer + ", found " + describeFound(mismatch),
                    "put a comma between two items, and " + closer + " after the last"};
}

std::string hintFor(const Mismatch &mismatch) {
  if (mismatch.rule == "name" && mismatch.previous.text() == "for")
    return formOf("forLoop").hint;
  if (mismatch.rule == "name" && mismatch.previous.text() == "[")
    return "the length is a name, as in 'bits[k]'; --exponent-bits gives it a value";
  if (mismatch.rule == "assignment")
    if (const std::optional<std::string> hint = hintForAssignment(mismatch))
      return *hint;
  if (mismatch.expected == "{" && mismatch.rule == "formulaBlock")
    return formulaSetForm;
  if (mismatch.expected == "{")
    return "the body of a loop or a branch needs braces";
  if (mismatch.rule == "expression" && mismatch.expected == ":")
    return "a selection is written 'condition ? a : b'";
  if (mismatch.rule == "expression" && mismatch.expected == ")")
    return "close the parenthesis, or add the missing operator";
  if (mismatch.expected == ";" && mismatch.found.text() != "," && mismatch.found.text() != "[")
    return "end the statement with ';', or add the missing operator";
  return formOf(mismatch.rule).hint;
}

} // namespace

Diagnostic explain(const Mismatch &mismatch) {
  if (mismatch.kind == Token::Stray)
    return strayCharacter(mismatch.found);
  if (mismatch.kind == Token::UnclosedComment)
    return {mismatch.found, "this comment is never closed", "end it with '*/'"};
  if (const std::optional<Diagnostic> diagnostic = unfinished(mismatch))
    return *diagnostic;
  if (const std::optional<Diagnostic> diagnostic = foreignOperator(mismatch))
    return *diagnostic;
  if (mismatch.kind == Token::ReservedWord &&
      (mismatch.rule == "name" || mismatch.previous.text() == "matrix"))
    return {mismatch.found, describeFound(mismatch) + " is a keyword, where a name should be",
            "choose another name"};

  const SourceRange where = mismatch.kind == Token::End ? endOf(mismatch.previous) : mismatch.found;
  const std::string found = ", found " + describeFound(mismatch);
  if (mismatch.rule == "header")
    return {where, "expected a clause or '{'" + found, clauseForms};
  if (mismatch.rule == "clause" && mismatch.previous.text() == "leaks")
    return {where, "expected 'rounds' or 'drain'" + found, clauseForms};
  if (mismatch.rule == "schedule" && mismatch.previous.text() == "->")
    return {where, "expected 'ring', 'group' or 'point'" + found, headerForm};
  // Any name may start a point's coordinates, so a wrong type shows up as a missing '('.
  if (mismatch.rule == "coordinates" && mismatch.previous.begin == mismatch.ruleStart.begin &&
      mismatch.expected == "(")
    return {mismatch.previous, "expected a type, found " + quote(mismatch.previous.text()),
            formOf("parameter").hint};
  if (const std::optional<Diagnostic> diagnostic = unclosedList(mismatch, where))
    return *diagnostic;
  if (mismatch.rule == "statement" && mismatch.previous.text() == "atomic")
    return {where, "expected 'while'" + found, formOf("atomicLoop").hint};
  if (mismatch.rule == "statement" && mismatch.previous.text() == "fail")
    return {where, "expected 'if'" + found, "a failure is written 'fail if CONDITION;'"};
  const bool choice = mismatch.expected.empty() || mismatch.expected == "}";
  return {where,
          "expected " + (choice ? formOf(mismatch.rule).wanted : quote(mismatch.expected)) + found,
          hintFor(mismatch)};
}

Diagnostic noSchedule(const SourceFile &source, bool declares) {
  return {{&source, 0, 0},
          "the file holds no schedule",
          declares
              ? "it holds only declarations; a schedule uses them after an 'import' of the file"
              : headerForm};
}

Diagnostic expressionTooDeep(SourceRange where) {
  return {where,
          "this expression is nested deeper than the limit of " +
              std::to_string(limits::nestingDepth),
          "each operator of a chain is one level; split the expression over several statements"};
}

Diagnostic blockTooDeep(SourceRange where) {
  return {where,
          "blocks are nested deeper than the limit of " + std::to_string(limits::nestingDepth),
          "each 'else if' is one level too; a matrix can replace a long chain of them"};
}

} // namespace atomc::syntax
