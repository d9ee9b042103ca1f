#pragma once

#include "curves/formulas/proof.h"
#include "verify/verify.h"

/// What `verify` says of a formula set, given one proof for each formula.
namespace atomc::cli {

void printFormulasText(const curves::FormulaSet &set,
                       const std::vector<formulas::FormulaProof> &proofs);
void printFormulasJson(const curves::FormulaSet &set,
                       const std::vector<formulas::FormulaProof> &proofs);

std::vector<verify::Obligation> obligationsOf(const curves::FormulaSet &set,
                                              const std::vector<formulas::FormulaProof> &proofs);
ExitStatus statusOf(const std::vector<formulas::FormulaProof> &proofs);

} // namespace atomc::cli
