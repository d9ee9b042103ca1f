#pragma once

#include "arith/curve.h"
#include "support/source_file.h"

#include <span>

/// Curve files, which docs/curves.md describes. Each function throws an Error that names the cause
/// unless the curve passes every check.
namespace atomc::arith {

/// What `--curve` names: a file or, if there is none of that name, a named curve.
Curve loadCurve(const std::string &fileOrName);

Curve readCurve(const SourceFile &source);

struct NamedCurve {
  std::string_view name;
  std::string_view text;
};

/// The files under schedules/curves/named/, which the build embeds.
std::span<const NamedCurve> namedCurves();

} // namespace atomc::arith
