#pragma once

#include "curves/formulas/proof.h"

#include <gtest/gtest.h>

namespace atomc::tests {

/// Those of tests/curves.
const std::vector<curves::Curve> &tinyCurves();
/// The library's formula sets, and those of tests/formulas/sets.
const std::vector<curves::FormulaSet> &formulaSets();

/// Runs a proved formula on all inputs of each tiny curve that it is meant for. It must be right
/// outside its exceptions, and if `exactly`, wrong within them. Its guards must say what they
/// claim.
testing::AssertionResult agreesWithBruteForce(const curves::Representation &representation,
                                              const curves::Formula &formula,
                                              const formulas::FormulaProof &proof, bool exactly);

} // namespace atomc::tests
