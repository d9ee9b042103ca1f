#pragma once

#include "frontend/sema/body.h"

#include <list>

namespace atomc::sema {

/// The file NAME.sched beside the one that names it, or else in the library. A file of the library
/// looks only there, whatever the current folder holds. An Error suggests one of `known`.
std::shared_ptr<const SourceFile> findImport(SourceRange name,
                                             const std::vector<std::string> &known);

/// Reads a file and all that it imports, each once, and checks what stands at their tops.
class Modules {
public:
  Modules(Scope &scope, BodyChecker &checker) : scope_(scope), checker_(checker) {}

  /// Throws Error. The result lives as long as this object.
  const Module &load(const std::shared_ptr<const SourceFile> &source);
  /// Every file that was imported, each after those that it imports.
  const std::vector<ir::Import> &imports() const { return imports_; }

private:
  const Module &imported(SourceRange name);
  void declareOwn(Module &module);

  Scope &scope_;
  BodyChecker &checker_;
  std::list<Module> modules_;
  /// The files that are being read, outermost first.
  std::vector<const Module *> open_;
  std::vector<ir::Import> imports_;
};

} // namespace atomc::sema
