#pragma once

#include "support/source_file.h"

#include <stdexcept>
#include <string>
#include <vector>

namespace atomc {

enum class ExitStatus {
  Done = 0,
  /// A claim is refuted, an audit found a leak, or the generated function returned an error.
  Failed = 1,
  BadInput = 2,
  /// Nothing is refuted, but a claim is unknown.
  Unknown = 3,
};

enum class Severity { Error, Warning, Note };

struct Diagnostic {
  SourceRange where;
  std::string message;
  /// What the user can do about it.
  std::string hint;
  std::vector<std::string> notes;
  Severity severity = Severity::Error;

  /// `file:line:column: error: ...`, the source line, a caret, the notes and the hint.
  std::string render() const;
};

/// Writes the diagnostic to standard error.
void report(const Diagnostic &diagnostic);

/// Ends a command. It is rendered when thrown, so it may outlive the file that it points into.
class Error : public std::runtime_error {
public:
  explicit Error(const Diagnostic &diagnostic, ExitStatus status = ExitStatus::BadInput)
      : std::runtime_error(diagnostic.render()), status_(status) {}
  Error(SourceRange where, std::string message, std::string hint)
      : Error(Diagnostic{where, std::move(message), std::move(hint)}) {}
  Error(std::string message, std::string hint)
      : Error(SourceRange{}, std::move(message), std::move(hint)) {}
  /// The same error, followed by a place that led to it, such as a call.
  Error(const Error &cause, SourceRange where, std::string note)
      : std::runtime_error(cause.what() +
                           Diagnostic{where, std::move(note), {}, {}, Severity::Note}.render()),
        status_(cause.status_) {}

  ExitStatus status() const { return status_; }

private:
  ExitStatus status_;
};

} // namespace atomc
