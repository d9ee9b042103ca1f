#pragma once

#include "curves/curve.h"
#include "support/source_file.h"

#include <optional>
#include <span>

/// Curve files, which docs/curves.md describes. Each function throws an Error that names the cause
/// unless the curve passes every check.
namespace atomc::curves {

/// What `--curve` names: a curve file, PEM or DER or, if there is no such file, a named curve.
Curve loadCurve(const std::string &fileOrName);

/// One of `namedCurves`, or else of libcrypto's. Every name of a curve gives the same `Curve`.
std::optional<Curve> findNamedCurve(std::string_view name);

/// In lower case and without punctuation, so that "P-256" names p256.
std::string curveIdentifier(std::string_view name);

Curve readCurve(const SourceFile &source);

struct NamedCurve {
  std::string_view name;
  std::string_view text;
};

/// The files under schedules/curves/named/, which the build embeds.
std::span<const NamedCurve> namedCurves();

} // namespace atomc::curves
