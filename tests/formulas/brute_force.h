#pragma once

#include "formulas/proof.h"

#include <gtest/gtest.h>

namespace atomc::tests {

/// Those of tests/curves.
const std::vector<arith::Curve> &tinyCurves();
/// The library's formula sets, and those of tests/formulas/sets.
const std::vector<arith::FormulaSet> &formulaSets();

/// Runs a proved formula on all inputs of each tiny curve that it is meant for. It must be right
/// outside its exceptions, and if `exactly`, wrong within them. Its guards must say what they
/// claim.
testing::AssertionResult agreesWithBruteForce(const arith::Representation &representation,
                                              const arith::Formula &formula,
                                              const formulas::FormulaProof &proof, bool exactly);

} // namespace atomc::tests
