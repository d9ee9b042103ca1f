#pragma once

#include "ir/schedule.h"

#include <vector>

namespace atomc::ir {

/// Which integers depend on the exponent or on a random value. A variable counts as a whole, and at
/// all times.
class Secrecy {
public:
  enum class Flow {
    /// Through operands and indices. What is left is a function of k and of the branches taken.
    Data,
    /// Also by being assigned under a secret test. What is left is a function of k.
    DataAndControl,
  };

  explicit Secrecy(const Schedule &schedule, Flow flow = Flow::Data);

  bool isSecret(VariableId variable) const { return secret_[variable]; }
  /// For an integer expression.
  bool isSecret(const Expr &expr) const;
  /// Whether the statement is a loop or an `if` whose test is secret.
  bool hasSecretTest(const Stmt &stmt) const;

private:
  /// One pass over the block. Returns whether it found another secret variable.
  bool spread(const Block &block, bool underSecretTest);

  Flow flow_;
  std::vector<bool> secret_;
};

} // namespace atomc::ir
