#include "frontend/sema/modules.h"

#include "frontend/sema/calls.h"
#include "frontend/sema/library.h"
#include "frontend/syntax/parse.h"
#include "support/diagnostic.h"
#include "support/files.h"
#include "support/limits.h"
#include "support/wording.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <algorithm>

namespace atomc::sema {
namespace {

bool isSameFile(const SourceFile &one, const SourceFile &other) {
  if (isFromLibrary(one) || isFromLibrary(other))
    return &one == &other;
  return llvm::sys::fs::equivalent(one.path(), other.path());
}

SourceRange declarationOf(const Symbol &symbol) {
  return symbol.where;
}

SourceRange declarationOf(const Procedure &procedure) {
  return procedure.ast->name;
}

/// Adds what `from` itself declares. `import` is the name in the statement that asks for it.
template <class Names>
void addImported(Names &names, const Names &offered, const Module &from, SourceRange import) {
  for (const auto &[name, meaning] : offered) {
    if (declarationOf(meaning).file != from.source.get())
      continue;
    const auto [entry, added] = names.try_emplace(name, meaning);
    if (!added)
      throw Error(import,
                  quote(from.source->path()) + " declares " + quote(name) +
                      ", which is already declared " +
                      describePlace(declarationOf(entry->second), import),
                  "rename one of the two, or import only one of these files");
  }
}

} // namespace

std::shared_ptr<const SourceFile> findImport(SourceRange name,
                                             const std::vector<std::string> &known) {
  const std::string file = std::string(name.text()) + ".sched";
  llvm::SmallString<128> path(llvm::sys::path::parent_path(name.file->path()));
  llvm::sys::path::append(path, file);
  if (!isFromLibrary(*name.file) && llvm::sys::fs::exists(path)) {
    try {
      return readTextFile(path.str().str(), limits::sourceBytes);
    } catch (const Error &error) {
      throw Error(error, name, "imported here");
    }
  }
  if (std::shared_ptr<const SourceFile> source = findInLibrary(name.text()))
    return source;
  throw Error(name, "there is no " + quote(file) + " beside this file, or in the library",
              suggestName(name.text(), known, "the library has " + llvm::join(known, ", ")));
}

const Module &Modules::load(const std::shared_ptr<const SourceFile> &source) {
  Module &module = modules_.emplace_back(Module{source, syntax::parse(*source)});
  open_.push_back(&module);
  for (const SourceRange name : module.ast.imports) {
    const Module &other = imported(name);
    if (std::ranges::count(module.imports, &other) > 0)
      continue;
    module.imports.push_back(&other);
    addImported(module.symbols, other.symbols, other, name);
    addImported(module.procedures, other.procedures, other, name);
  }
  open_.pop_back();
  declareOwn(module);
  return module;
}

const Module &Modules::imported(SourceRange name) {
  const std::shared_ptr<const SourceFile> source = findImport(name, libraryModules());
  const auto known = std::ranges::find_if(
      modules_, [&](const Module &module) { return isSameFile(*module.source, *source); });
  if (known != modules_.end()) {
    std::string cycle;
    for (auto open = std::ranges::find(open_, &*known); open != open_.end(); ++open)
      cycle += (*open)->source->path() + " -> ";
    if (!cycle.empty())
      throw Error(name, "the imports form a cycle: " + cycle + source->path(),
                  "move what these files share to one that imports none of them");
    return *known;
  }
  if (modules_.size() > limits::importedFiles)
    throw Error(
        name, "more files are imported than the limit of " + std::to_string(limits::importedFiles),
        "merge some of them");
  try {
    const Module &module = load(source);
    imports_.push_back({std::string(name.text()), source, isFromLibrary(*source)});
    return module;
  } catch (const Error &error) {
    throw Error(error, name, "imported here");
  }
}

void Modules::declareOwn(Module &module) {
  for (const syntax::Procedure &procedure : module.ast.procedures) {
    checkSignature(procedure);
    const SourceRange name = procedure.name;
    const auto [entry, added] =
        module.procedures.try_emplace(name.text(), Procedure{&procedure, &module});
    if (!added)
      throw Error(name,
                  "the procedure " + quote(name.text()) + " is already declared, " +
                      describePlace(entry->second.ast->name, name),
                  "choose another name");
  }
  for (const syntax::Stmt &constant : module.ast.constants) {
    const Scope::Frame frame = scope_.enter(module);
    Symbol symbol = checker_.topLevel(constant);
    scope_.declare(symbol);
    module.symbols.emplace(constant.name.text(), std::move(symbol));
  }
}

} // namespace atomc::sema
