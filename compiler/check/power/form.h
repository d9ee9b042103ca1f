#pragma once

#include "check/flow/value.h"

namespace atomc::audit {

/// What a secret value has to do with the key, whose control is to have one weight.
///
/// It is kept in Value::origin, which a secret does not need, so that snapshots and remembered
/// calls carry it. An operation of the flow domain passes on the greatest origin. So a result has a
/// form whenever an unknown bit of it comes from an operand that has one, and the power domain then
/// works out which.
enum class Form : std::uint16_t {
  None = 0,
  /// It follows from a revealed condition, and has nothing to hide.
  Revealed = 0xfff8,
  /// The sum of a code and of data that hides it.
  Hidden,
  /// A byte of memory, each of whose four pairs of bits is known, or is 01 or 10.
  Codes,
  /// A byte of memory, in which the weight of no pair depends on the key.
  Paired,
  /// A byte of the key.
  Key,
  /// A byte of the sum of the key and of data.
  Sum,
  /// Any function of the key.
  Tangled,
};

constexpr auto firstForm = static_cast<std::uint32_t>(Form::Revealed);

inline Form formOf(Value value) {
  return value.origin >= firstForm ? static_cast<Form>(value.origin) : Form::None;
}

inline bool dependsOnKey(Value value) {
  return value.origin > firstForm;
}

inline Value withForm(Value value, Form form) {
  value.origin = static_cast<std::uint32_t>(form);
  return value;
}

/// The form of a value that is `a` or `b`, as a public condition decides.
inline Form joinForms(Value a, Value b) {
  const Form least = std::min(formOf(a), formOf(b));
  const Form greatest = std::max(formOf(a), formOf(b));
  if (greatest <= Form::Hidden || greatest == Form::Tangled)
    return greatest;
  if (greatest >= Form::Key)
    return least <= Form::Revealed || least >= Form::Key ? greatest : Form::Tangled;
  if (least == Form::Hidden)
    return Form::Tangled;
  const std::uint32_t open = a.unknown | b.unknown | (a.bits ^ b.bits);
  const auto hasCodes = [&](Value side) {
    const std::uint32_t codes = (side.bits ^ side.bits >> 1) | side.unknown;
    return (side.known() || formOf(side) == Form::Codes) &&
           ((open | open >> 1) & 0x55 & ~codes) == 0;
  };
  return hasCodes(a) && hasCodes(b) ? Form::Codes : Form::Paired;
}

} // namespace atomc::audit
