#include "check/flow/domain.h"

#include "check/waivers.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace atomc::audit {

void FlowDomain::noteGap(const std::string &reason) {
  report(Finding::Kind::Incomplete, current_->address, 0, reason);
}

void FlowDomain::giveUp(const std::string &reason) {
  noteGap(reason);
  throw Stop{Stop::Kind::Stuck};
}

Finding FlowDomain::findingAt(Finding::Kind kind, std::uint32_t address, Labels labels) {
  const auto nameAt = [&](std::uint32_t place) -> const std::string & {
    const auto [entry, isNew] = functionNames_.try_emplace(place, "?");
    if (const Symbol *function = isNew ? image_.functionAt(place) : nullptr)
      entry->second = function->name;
    return entry->second;
  };
  Finding finding{.kind = kind,
                  .address = address,
                  .instruction = at(address).text,
                  .function = nameAt(address),
                  .secrets = secrets.names(labels)};
  for (const CallSite &site : llvm::reverse(callers_)) {
    for (const std::uint32_t jump : llvm::reverse(site.tailCalls))
      if (nameAt(jump) != finding.function && !llvm::is_contained(finding.callers, nameAt(jump)))
        finding.callers.push_back(nameAt(jump));
    if (nameAt(site.address) != finding.function)
      finding.callers.push_back(nameAt(site.address));
  }
  return finding;
}

/// A function that ends in a jump to another is that one's caller, though it leaves no frame.
void FlowDomain::noteTailCall(std::uint32_t address) {
  if (callers_.empty() || !image_.startsFunction(address))
    return;
  std::erase(callers_.back().tailCalls, current_->address);
  callers_.back().tailCalls.push_back(current_->address);
}

const Region &FlowDomain::stackRegion() {
  return *state_.memory.find(architecture_.placement.stackTop - 1, 1);
}

/// The last writer of a cell may have run on another path. That only misnames a finding, unless a
/// waiver goes by the name. So each path then has its own writers, and a join has those of both.
std::vector<SecretStore> FlowDomain::secretStores() {
  std::vector<SecretStore> stores;
  if (!state_.replaysWriters)
    return stores;
  const Region &stack = stackRegion();
  for (std::uint32_t cell = stack.first + stack.lowestAccess; cell < stack.first + stack.size;
       ++cell) {
    if (secrets.behind(state_.memory[cell].labels) == 0)
      continue;
    if (const std::optional<std::uint32_t> writer = writerOf(cell))
      stores.push_back({cell, *writer});
    else
      llvm::append_range(stores, std::ranges::equal_range(stores_, cell, {}, &SecretStore::cell));
  }
  return stores;
}

std::vector<std::uint32_t> FlowDomain::writersOfLeftover(std::uint32_t cell) const {
  std::vector<std::uint32_t> writers;
  if (const std::optional<std::uint32_t> writer = writerOf(cell))
    writers.push_back(*writer);
  llvm::append_range(
      writers, llvm::map_range(std::ranges::equal_range(stores_, cell, {}, &SecretStore::cell),
                               [](const SecretStore &store) { return store.writer; }));
  return writers;
}

/// Each occurrence is matched by itself, so that a waiver does not cover the same instruction when
/// it has other callers or other secrets.
std::optional<std::size_t> FlowDomain::waiverFor(Finding::Kind kind, std::uint32_t address,
                                                 Labels labels) {
  if (std::ranges::count(policy_.waivers, kind, &Waiver::kind) == 0)
    return std::nullopt;
  const Finding finding = findingAt(kind, address, labels);
  const auto waiver = std::ranges::find_if(
      policy_.waivers, [&](const Waiver &each) { return covers(each, finding); });
  if (waiver == policy_.waivers.end())
    return std::nullopt;
  // A replay makes no findings, and may have other callers.
  if (!waiver->callers.empty())
    state_.rememberNoCallUnderWay();
  return waiver - policy_.waivers.begin();
}

bool FlowDomain::report(Finding::Kind kind, std::uint32_t address, Labels labels,
                        std::string message) {
  // Where paths have joined, a result is named after the secrets that it has if its call succeeds.
  if (!policy_.workers.empty() && (secrets.behind(labels) & ~statusLabel_) != 0)
    labels &= ~statusLabel_;
  if (kind >= Finding::Kind::Weight)
    noteDoubt();
  const std::optional<std::size_t> waiver = waiverFor(kind, address, labels);
  const auto [entry, isNew] =
      reported_.try_emplace({kind, address, waiver}, seen.findings.size(), 0);
  auto &[position, named] = entry->second;
  if (isNew) {
    Finding &finding = seen.findings.emplace_back(findingAt(kind, address, labels));
    finding.message = std::move(message);
    finding.waiver = waiver;
    finding.reason = waiver ? policy_.waivers[*waiver].reason : "";
  }
  if (labels & ~named) {
    named |= labels;
    seen.findings[position].secrets = secrets.names(named);
  }
  return waiver.has_value();
}

} // namespace atomc::audit
