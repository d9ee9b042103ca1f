#pragma once

#include "curves/curve.h"
#include "ir/straight_line.h"

namespace atomc::ir {

/// Whether a node of an operation means anything on a curve.
inline bool suitsCurve(const Schedule &operation, VariableId id, const curves::Curve &curve) {
  const Op op = operation.valueOf(id).op;
  if (op != Op::Call)
    return op != Op::PointAt || curve.form == curves::CurveForm::Montgomery;
  const std::optional<PointBase> &base = calleeOf(operation, id).points;
  return !base || (curves::curveFormNamed(base->formName()) == curve.form &&
                   (!base->a || curve.field.integer(*base->a) == curve.a));
}

} // namespace atomc::ir
