#pragma once

#include "formulas/proof.h"
#include "verify/verify.h"

/// What `verify` says of a formula set, given one proof for each formula.
namespace atomc::tool {

void printFormulasText(const arith::FormulaSet &set,
                       const std::vector<formulas::FormulaProof> &proofs);
void printFormulasJson(const arith::FormulaSet &set,
                       const std::vector<formulas::FormulaProof> &proofs);

std::vector<verify::Obligation> obligationsOf(const arith::FormulaSet &set,
                                              const std::vector<formulas::FormulaProof> &proofs);
ExitStatus statusOf(const std::vector<formulas::FormulaProof> &proofs);

} // namespace atomc::tool
