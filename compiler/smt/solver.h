#pragma once

#include "smt/script.h"
#include "support/deadline.h"

#include <memory>

namespace atomc::smt {

/// Has Z3 decide scripts. Only this folder includes its headers.
class Solver {
public:
  Solver();
  ~Solver();

  /// True only if Z3 answers `unsat`. Throws GaveUp if the deadline passes.
  bool proves(const Script &script, const Deadline &deadline);

private:
  struct Session;
  std::unique_ptr<Session> session_;
};

} // namespace atomc::smt
