#pragma once

#include "trace/study.h"

#include <llvm/Support/raw_ostream.h>

namespace atomc::trace {

/// One HTML page that needs no other file, and runs no script.
void writePage(llvm::raw_ostream &out, const Study &study);

} // namespace atomc::trace
