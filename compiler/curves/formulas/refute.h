#pragma once

#include "curves/formulas/proof.h"

#include <functional>

namespace atomc::formulas {

/// Runs the formula on small curves, with points that are in no special case. An output that is
/// some other point is always a witness. A zero Z or a division by zero may be a mere exception,
/// and is one only if `acceptDegenerate`.
std::optional<Witness> findWitness(const curves::Representation &representation,
                                   const curves::Formula &formula, bool acceptDegenerate);

Diagnostic explain(const Witness &witness, const curves::Representation &representation,
                   const curves::Formula &formula);

/// The values of the Input steps for P and Q, with `draw` giving each Z and each arbitrary input.
/// Nothing if the inputs cannot hold those points.
std::optional<std::vector<mpz_class>> inputsFor(const curves::Representation &representation,
                                                const curves::Formula &formula,
                                                const curves::CurveGroup &curve,
                                                std::span<const curves::Point> points,
                                                const std::function<mpz_class()> &draw);

/// Runs the formula, and describes the first output that is not its point.
std::optional<Witness> replay(const curves::Representation &representation,
                              const curves::Formula &formula, const curves::CurveGroup &curve,
                              std::span<const curves::Point> points,
                              const std::vector<mpz_class> &inputs);

} // namespace atomc::formulas
