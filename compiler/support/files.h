#pragma once

#include "support/notation.h"
#include "support/source_file.h"

#include <gmpxx.h>

#include <memory>
#include <string>
#include <string_view>

/// Reads what a user hands over, and writes a single file back. Each function throws an Error that
/// names the cause.
namespace atomc {

/// The bytes of a file or a pipe, which may have at most `maxBytes`.
std::string readFile(const std::string &path, std::size_t maxBytes);

/// The same, and decodes it as `decodeText` does.
std::shared_ptr<const SourceFile> readTextFile(const std::string &path, std::size_t maxBytes);

/// Takes UTF-8, or UTF-16 with a byte-order mark. Drops the mark, and makes CRLF and CR into '\n'.
std::shared_ptr<const SourceFile> decodeText(const std::string &path, std::string bytes);

/// Reads a natural number from the command line: in a form of notation.h, or `@PATH` for a file
/// that holds one. `what` names it in errors, as in "--modulus". The radix does not apply to a
/// file.
mpz_class readNaturalArgument(std::string_view argument, std::string_view what,
                              Radix radix = Radix::Unstated);

/// The same, for a number from 1 to `limit`.
std::uint64_t readCountArgument(std::string_view argument, std::string_view what,
                                std::uint64_t limit);

/// The same, with an optional minus sign.
mpz_class readIntegerArgument(std::string_view argument, std::string_view what,
                              Radix radix = Radix::Unstated);

/// Replaces the file in one step, so that a failure leaves it as it was.
void writeFile(const std::string &path, std::string_view text);

} // namespace atomc
