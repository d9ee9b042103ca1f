#include "frontend/sema/scope.h"

#include "support/diagnostic.h"
#include "support/wording.h"

#include <llvm/Support/Path.h>

#include <algorithm>

namespace atomc::sema {
namespace {

/// Throws Error if the name is one that an imported file has imported in its turn.
void refuseIndirect(SourceRange name, const Module &module) {
  for (const Module *imported : module.imports)
    for (const Module *indirect : imported->imports)
      if (const auto procedure = indirect->procedures.find(name.text());
          procedure != indirect->procedures.end() && procedure->second.home == indirect)
        throw Error(
            name, quote(name.text()) + " is not visible here",
            "an import is not passed on; add " +
                quote("import " + llvm::sys::path::stem(indirect->source->path()).str() + ";"));
}

} // namespace

bool isMatrix(const Symbol &symbol, const ir::Schedule &schedule) {
  return symbol.kind == Symbol::Kind::Table ||
         (symbol.kind == Symbol::Kind::Variable &&
          schedule.variables[symbol.variable].kind == ir::Variable::Kind::Matrix);
}

std::string describePlace(SourceRange place, SourceRange from) {
  return "on line " + std::to_string(place.line()) +
         (place.file == from.file ? "" : " of " + quote(place.file->path()));
}

Scope::Frame Scope::enter(const Module &module, const syntax::Procedure *procedure) {
  frames_.push_back({&module, procedure});
  return Frame(*this);
}

bool Scope::isInside(const syntax::Procedure &procedure) const {
  return std::ranges::count(frames_, &procedure, &Names::procedure) > 0;
}

void Scope::declare(const Symbol &symbol) {
  const SourceRange where = symbol.where;
  if (const Symbol *earlier = lookUp(where.text()))
    throw Error(where,
                quote(where.text()) + " is already declared, " +
                    describePlace(earlier->where, where),
                "choose another name, since none may hide another; to assign, drop the keyword");
  frames_.back().visible.emplace(where.text(), symbol);
  frames_.back().order.push_back(where.text());
}

const Symbol *Scope::lookUp(std::string_view name) const {
  const Names &names = frames_.back();
  if (const auto entry = names.visible.find(name); entry != names.visible.end())
    return &entry->second;
  const auto entry = names.module->symbols.find(name);
  return entry == names.module->symbols.end() ? nullptr : &entry->second;
}

const Symbol &Scope::find(SourceRange name) const {
  if (const Symbol *symbol = lookUp(name.text())) {
    if (symbol->kind == Symbol::Kind::Queue)
      throw Error(name, quote(name.text()) + " is a queue, not a value",
                  "only 'push', 'pop' and 'drain' take it");
    return *symbol;
  }
  const Names &names = frames_.back();
  if (const auto entry = names.ended.find(name.text()); entry != names.ended.end())
    throw Error(name, quote(name.text()) + " is not visible here",
                "its declaration on line " + std::to_string(entry->second.line()) +
                    " ended with its block; declare it before that block");
  if (findProcedure(name))
    throw Error(name, quote(name.text()) + " is a procedure, not a value",
                "call it, with its arguments in parentheses");
  if (names.procedure && std::ranges::any_of(frames_, [&](const Names &caller) {
        return caller.visible.contains(name.text());
      }))
    throw Error(name, quote(name.text()) + " is not visible here",
                "a procedure does not see the names of its caller; pass it as an argument");
  std::vector<std::string> known(names.order.begin(), names.order.end());
  for (const auto &[topLevel, symbol] : names.module->symbols)
    known.emplace_back(topLevel);
  throw Error(name, "unknown name " + quote(name.text()),
              suggestName(name.text(), known,
                          "declare it before its first use, with reg, var, let, const or matrix"));
}

const Procedure *Scope::findProcedure(SourceRange name) const {
  const auto &procedures = frames_.back().module->procedures;
  const auto entry = procedures.find(name.text());
  return entry == procedures.end() ? nullptr : &entry->second;
}

void Scope::failUnknownFunction(SourceRange name) const {
  const Module &module = *frames_.back().module;
  refuseIndirect(name, module);
  std::vector<std::string> known;
  known.reserve(module.procedures.size());
  for (const auto &[title, procedure] : module.procedures)
    known.emplace_back(title);
  throw Error(name, "unknown function " + quote(name.text()),
              suggestName(name.text(), known,
                          "the functions are 'sqr', 'inv' and each 'proc' that is declared or "
                          "imported; an index goes in square brackets"));
}

void Scope::leaveBlock() {
  Names &names = frames_.back();
  for (; names.order.size() > names.blockStarts.back(); names.order.pop_back())
    names.ended[names.order.back()] = names.visible.extract(names.order.back()).mapped().where;
  names.blockStarts.pop_back();
}

} // namespace atomc::sema
