#pragma once

#include "syntax/ast.h"

namespace atomc::syntax {

/// Throws Error at the first mistake. The result points into the file.
Schedule parse(const SourceFile &source);

} // namespace atomc::syntax
