#include "frontend/sema/sema.h"

#include "frontend/sema/abscissa_calls.h"
#include "frontend/sema/body.h"
#include "frontend/sema/callees.h"
#include "frontend/sema/header.h"
#include "frontend/sema/library.h"
#include "frontend/sema/modules.h"
#include "frontend/sema/operation.h"
#include "frontend/sema/points.h"
#include "frontend/sema/wrapper.h"
#include "frontend/syntax/parse.h"
#include "support/diagnostic.h"
#include "support/wording.h"

#include <llvm/ADT/StringExtras.h>

namespace atomc::sema {

namespace {

/// Bounds a wrapper that uses itself, and a short text that stands for a great many calls.
constexpr unsigned maxCalleesRead = 32;

/// A setting such as `RANDOMIZE = BLIND` may name a `const` at the top of the file.
syntax::Use withConstants(syntax::Use use, const Scope &scope) {
  for (syntax::Use &setting : use.settings) {
    const Symbol *symbol = scope.lookUp(setting.value.text());
    if (symbol && symbol->kind == Symbol::Kind::Const && setting.settings.empty() &&
        !findInLibrary(setting.value.text()))
      setting.number = symbol->value;
    setting = withConstants(std::move(setting), scope);
  }
  return use;
}

/// `callees` counts those that were read so far. `made` takes the place of the file's own schedule.
ir::Schedule readWithCallees(std::shared_ptr<const SourceFile> source, Overrides overrides,
                             Settable &names, unsigned &callees,
                             const syntax::Schedule *made = nullptr) {
  ir::Schedule schedule;
  schedule.source = std::move(source);
  Scope scope;
  ExpressionChecker expressions(schedule, scope);
  BodyChecker checker(expressions, overrides.definitions, names.constants);
  Modules modules(scope, checker);
  const Module &file = modules.load(schedule.source);
  const syntax::Schedule &ast = made ? *made : syntax::scheduleOf(file.ast, *file.source);
  schedule.imports = modules.imports();

  const Scope::Frame frame = scope.enter(file);
  const auto readCallee = [&](const syntax::Use &written) {
    const syntax::Use use = withConstants(written, scope);
    if (++callees > maxCalleesRead)
      throw Error(use.name,
                  "more schedules are used than the limit of " + std::to_string(maxCalleesRead),
                  "no wrapper may use itself");
    const std::string role(use.name.text());
    overrides.addDefaults(use, {ast.uses.data(), &written});
    Settable inner;
    const Overrides asked = overrides.within(role);
    ir::Callee callee{.role = role,
                      .schedule =
                          readWithCallees(overrides.choices.at(role)(), asked, inner, callees),
                      .definitions = asked.definitions};
    if (callee.schedule.isOperation())
      throw Error(use.name, quote(callee.schedule.name) + " is an operation, and cannot be called",
                  "choose a schedule that computes a power");
    if (callee.schedule.name == use.value.text())
      checkSettings(use, inner);
    names.add(role, inner);
    return callee;
  };
  if (ast.operation) {
    checkOperation(ast, expressions, checker, readCallee);
    return schedule;
  }
  if (isWrapper(ast)) {
    const auto readMade = [&](const syntax::Schedule &tree) {
      return readWithCallees(schedule.source, overrides, names, callees, &tree);
    };
    checkWrapper(ast, expressions, checker, {readCallee, readMade});
    return schedule;
  }
  checkHeader(ast, expressions);
  schedule.body = checker.body(ast);
  checkQueues(schedule);
  if (schedule.points)
    checkFieldOperations(schedule);
  return schedule;
}

} // namespace

void Settable::add(const std::string &role, const Settable &callee) {
  const std::string prefix = role + '.';
  callees.insert(role);
  for (const std::string &name : callee.callees)
    callees.insert(prefix + name);
  for (const std::string &name : callee.constants) {
    constants.insert(prefix + name);
    if (name.find('.') == std::string::npos)
      constants.insert(name);
  }
}

ir::Schedule readSchedule(std::shared_ptr<const SourceFile> source, const Definitions &definitions,
                          const Choices &choices, Settable &names) {
  unsigned callees = 0;
  ir::Schedule schedule =
      readWithCallees(std::move(source), {definitions, choices}, names, callees);
  if (schedule.isWrapper())
    checkAbscissaCalls(schedule);
  if (schedule.isWrapper() || schedule.isOperation())
    settleCalls(schedule);
  return schedule;
}

ir::Schedule readSchedule(std::shared_ptr<const SourceFile> source,
                          const Definitions &definitions) {
  Settable names;
  ir::Schedule schedule = readSchedule(std::move(source), definitions, {}, names);
  checkDefinitions(definitions, names.constants);
  return schedule;
}

void checkDefinitions(const Definitions &definitions, const std::set<std::string> &constants) {
  for (const auto &[name, value] : definitions)
    if (!constants.contains(name))
      throw Error("-D sets " + quote(name) + ", but no 'const' has that name",
                  suggestName(name, {constants.begin(), constants.end()},
                              constants.empty()
                                  ? "no 'const' is declared at all"
                                  : "the constants are " + llvm::join(constants, ", ")));
}

} // namespace atomc::sema
