#include "check/flow/domain.h"

// What the flow domain does for the power domain at the borders of functions.

namespace atomc::audit {

/// The code stays a secret to the flow domain, until it reaches the declassifier.
void FlowDomain::reveal() {
  const Value code = argument(0);
  if (const auto cell = code.known() ? cellsAt(code.bits, 1) : std::nullopt)
    power_->reveal(*cell);
}

/// Whatever secret is encoded is control, such as a blinded exponent. So its bytes count as the
/// key's until the encoder returns. That only adds to what must be proved.
void FlowDomain::encode() {
  const Value bytes = argument(1);
  const Value length = argument(2);
  const auto first =
      bytes.known() && length.known() ? cellsAt(bytes.bits, length.bits) : std::nullopt;
  encoded_ = {first.value_or(0)};
  for (std::uint32_t index = encoded_.first; first && index < *first + length.bits; ++index) {
    const Value byte = encoded_.cells.emplace_back(state_.resolve(state_.read(index))).value();
    if (secrets.behind(byte.labels) != 0 && !dependsOnKey(byte))
      state_.write(index, cellOf(withForm(unknownValue(8, byte.labels), Form::Key)));
  }
}

void FlowDomain::leaveFunction() {
  if (!power_)
    return;
  power_->leaveFunction(*current_);
  for (std::uint32_t offset = 0; offset < encoded_.cells.size(); ++offset)
    state_.write(encoded_.first + offset, encoded_.cells[offset]);
  encoded_.cells.clear();
}

std::optional<std::uint32_t> FlowDomain::beginSchedule(std::uint32_t function) {
  if (std::ranges::count(policy_.callees, function) == 0)
    return std::nullopt;
  seen.calledSchedule = true;
  const Value result = argument(1);
  recover(result);
  return result.known() ? result.bits : 0;
}

/// The conditions of a schedule's status mask its result. They have nothing to hide, so to the
/// operation that result is data, as it is to any caller of the schedule by itself.
void FlowDomain::endSchedule(std::uint32_t result) {
  for (; state_.memory.find(result, 1); ++result) {
    const Region *region = state_.memory.find(result, 1);
    const std::uint32_t cell = region->first + (result - region->address);
    const Value byte = state_.resolve(state_.read(cell)).value();
    if (formOf(byte) != Form::Revealed)
      return;
    state_.write(cell, cellOf(withForm(byte, Form::None)));
  }
}

void FlowDomain::noteDoubt() {
  if (policy_.callees.empty())
    return;
  seen.doubtsSchedule |= std::ranges::any_of(
      callers_, [](const CallSite &site) { return site.scheduleResult.has_value(); });
  // A replay makes no findings, and may be within a schedule.
  if (!seen.doubtsSchedule)
    state_.rememberNoCallUnderWay();
}

void FlowDomain::loseKey() {
  if (!power_)
    return;
  encoded_.cells.clear();
  report(Finding::Kind::Unproved, current_->address, secrets.labelFor(policy_.key),
         "has an address that is not known, where memory may depend on");
}

} // namespace atomc::audit
