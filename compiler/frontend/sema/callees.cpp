#include "frontend/sema/callees.h"

#include "frontend/sema/library.h"
#include "frontend/sema/modules.h"
#include "support/diagnostic.h"
#include "support/wording.h"

#include <llvm/ADT/StringRef.h>

namespace atomc::sema {
namespace {

/// Gives what stands at or under one path another path too, unless that has it already.
template <class Map> void copyPaths(Map &map, const std::string &from, const std::string &to) {
  for (const auto &[path, value] : Map(map))
    if (llvm::StringRef rest = path; rest.consume_front(from) && (rest.empty() || rest[0] == '.'))
      map.try_emplace(to + rest.str(), value);
}

template <class Map> void addWithin(const Map &map, const std::string &role, Map &inner) {
  for (const auto &[path, value] : map)
    if (llvm::StringRef rest = path; rest.consume_front(role + '.'))
      inner[rest.str()] = value;
}

} // namespace

void Overrides::addDefaults(const syntax::Use &use, std::span<const syntax::Use> earlierClauses) {
  std::set<std::string_view> earlier;
  for (const syntax::Use &clause : earlierClauses)
    earlier.insert(clause.name.text());
  if (use.number)
    throw Error(use.value, "'uses' names a schedule, not a number",
                "write 'uses inner = NAME', with a name from 'atomc list' or that of a file beside "
                "this one");
  addDefaults(std::string(use.name.text()), use, earlier);
}

void Overrides::addDefaults(const std::string &path, const syntax::Use &use,
                            const std::set<std::string_view> &earlier) {
  if (use.number) {
    definitions.try_emplace(path, *use.number);
    return;
  }
  if (choices.contains(path))
    return;
  for (const syntax::Use &setting : use.settings)
    addDefaults(path + '.' + std::string(setting.name.text()), setting, earlier);
  if (!earlier.contains(use.value.text())) {
    choices[path] = [name = use.value] { return findImport(name, librarySchedules()); };
    return;
  }
  copyPaths(definitions, std::string(use.value.text()), path);
  copyPaths(choices, std::string(use.value.text()), path);
}

Overrides Overrides::within(const std::string &role) const {
  Overrides inner;
  for (const auto &[path, value] : definitions)
    if (path.find('.') == std::string::npos)
      inner.definitions[path] = value;
  addWithin(definitions, role, inner.definitions);
  addWithin(choices, role, inner.choices);
  return inner;
}

void checkSettings(const syntax::Use &use, const Settable &names) {
  for (const syntax::Use &setting : use.settings) {
    const std::string name(setting.name.text());
    const std::set<std::string> &known = setting.number ? names.constants : names.callees;
    if (!known.contains(name))
      throw Error(setting.name,
                  quote(use.value.text()) + " has no " + (setting.number ? "'const'" : "'uses'") +
                      " named " + quote(name),
                  suggestName(name, {known.begin(), known.end()}, "remove this setting"));
  }
}

} // namespace atomc::sema
