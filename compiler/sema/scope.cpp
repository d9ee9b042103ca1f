#include "sema/scope.h"

#include "support/diagnostic.h"
#include "support/wording.h"

namespace atomc::sema {

void Scope::declare(const Symbol &symbol) {
  const SourceRange where = symbol.where;
  const auto [entry, added] = visible_.try_emplace(where.text(), symbol);
  if (!added)
    throw Error(where,
                quote(where.text()) + " is already declared, on line " +
                    std::to_string(entry->second.where.line()),
                "choose another name, since none may hide another; to assign, drop the keyword");
  order_.push_back(where.text());
}

const Symbol &Scope::find(SourceRange name) const {
  if (const auto entry = visible_.find(name.text()); entry != visible_.end())
    return entry->second;
  if (const auto entry = ended_.find(name.text()); entry != ended_.end())
    throw Error(name, quote(name.text()) + " is not visible here",
                "its declaration on line " + std::to_string(entry->second.line()) +
                    " ended with its block; declare it before that block");
  throw Error(name, "unknown name " + quote(name.text()),
              suggestName(name.text(), {order_.begin(), order_.end()},
                          "declare it before its first use, with reg, var, let, const or matrix"));
}

void Scope::leaveBlock() {
  for (; order_.size() > blockStarts_.back(); order_.pop_back())
    ended_[order_.back()] = visible_.extract(order_.back()).mapped().where;
  blockStarts_.pop_back();
}

} // namespace atomc::sema
