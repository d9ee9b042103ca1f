#include "sema/sema.h"

#include "sema/body.h"
#include "sema/header.h"
#include "sema/modules.h"
#include "sema/points.h"
#include "support/diagnostic.h"
#include "support/wording.h"
#include "syntax/parse.h"

#include <llvm/ADT/StringExtras.h>

namespace atomc::sema {

ir::Schedule readSchedule(std::shared_ptr<const SourceFile> source, const Definitions &definitions,
                          std::set<std::string> &constants) {
  ir::Schedule schedule;
  schedule.source = std::move(source);
  Scope scope;
  ExpressionChecker expressions(schedule, scope);
  BodyChecker checker(expressions, definitions, constants);
  Modules modules(scope, checker);
  const Module &file = modules.load(schedule.source);
  const syntax::Schedule &ast = syntax::scheduleOf(file.ast, *file.source);
  schedule.imports = modules.imports();

  const Scope::Frame frame = scope.enter(file);
  checkHeader(ast, expressions);
  schedule.body = checker.body(ast);
  checkQueues(schedule);
  if (schedule.points)
    checkFieldOperations(schedule);
  return schedule;
}

ir::Schedule readSchedule(std::shared_ptr<const SourceFile> source,
                          const Definitions &definitions) {
  std::set<std::string> constants;
  ir::Schedule schedule = readSchedule(std::move(source), definitions, constants);
  checkDefinitions(definitions, constants);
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
