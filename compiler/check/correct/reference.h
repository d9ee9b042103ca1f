#pragma once

#include "check/correct/meanings.h"
#include "ir/schedule.h"

#include <functional>

namespace atomc::audit::exact {

/// Runs a schedule for all exponents of one length at once. It gives each statement the meaning
/// that eval::Interpreter does, and throws GaveUp at a branch on a secret, at anything unsafe, and
/// at random values and queues.
class Reference {
public:
  /// The cells of each variable, and after those the conditions that a `check` has failed and that
  /// a `fail if` has fired.
  using Variables = std::vector<std::vector<Node>>;

  Reference(const ir::Schedule &schedule, unsigned k, Diagrams &diagrams, Meanings &meanings,
            std::function<Node(unsigned)> exponentBit);

  /// Whether the exponent meets `requires`.
  Node meetsRequirements();
  struct Hooks {
    /// Runs an atomic loop, through `run` and `holds`.
    std::function<void(const ir::Stmt &)> atomicLoop;
    /// The cells of a register that is declared unset. The schedule is proved for any elements.
    std::function<std::vector<Node>(ir::VariableId)> unset;
    /// The base, or one of the values that a point stands for.
    std::function<Node(ir::CurveValue)> base;
  };

  /// Gives the result: one element, or a point's coordinates.
  std::vector<Node> runAll(Hooks hooks);
  void run(const ir::Block &block);
  Node holds(const ir::Expr &condition);

  unsigned checkFailed() const { return schedule_.variables.size(); }
  unsigned gaveUp() const { return checkFailed() + 1; }
  bool isElement(unsigned variable) const {
    return variable < checkFailed() && schedule_.variables[variable].type() == ir::Type::Element;
  }
  /// The variables that a block may change, apart from those that it declares.
  std::set<unsigned> changedBy(const ir::Block &block) const;

  Variables variables;
  /// Of a result that is a point, as an index into ir::coordinateSystems.
  std::optional<unsigned> system;

private:
  void execute(const ir::Stmt &stmt);
  void assign(const ir::Stmt &stmt);
  void repeat(const ir::Stmt &stmt);
  Node valueOf(const ir::Expr &expr);
  Node integerOf(const ir::Expr &expr);
  Node elementOf(const ir::Expr &expr);
  std::vector<Node> resultOf(const ir::Expr &expr);
  Node apply(ir::Op op, Node a, Node b);
  Node offsetOf(const ir::Expr &load);
  Diagrams::Integer onlyValue(Node value);

  const ir::Schedule &schedule_;
  unsigned k_;
  Diagrams &diagrams_;
  Meanings &meanings_;
  std::function<Node(unsigned)> exponentBit_;
  Hooks hooks_;
  std::map<ir::Op, unsigned> keys_;
  std::vector<Node> result_;
  std::uint64_t statementsLeft_;
};

} // namespace atomc::audit::exact
