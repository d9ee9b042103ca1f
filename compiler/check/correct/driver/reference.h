#pragma once

#include "check/correct/driver/meanings.h"
#include "check/correct/driver/queue_model.h"
#include "ir/scaling.h"
#include "ir/schedule.h"

#include <functional>

namespace atomc::audit::exact {

/// Runs a schedule for all exponents of one length at once. It gives each statement the meaning
/// that eval::Interpreter does, but that a queue defers its products. It throws Undecided at a
/// branch that the inputs under study do not decide, and GaveUp at anything unsafe.
class Reference {
public:
  /// The cells of each variable, then one for each Flag, and then those of each QueueModel.
  using Variables = std::vector<std::vector<Node>>;

  enum Flag : unsigned { CheckFailed, FailFired, BadRandom, Overflowed, flagCount };
  /// What the schedule leaves to the compiler.
  struct Build {
    unsigned k = 0;
    std::vector<QueueLayout> queues;
    /// Whether the masks of products are 2 and 1/2, and not the arithmetic's own.
    bool masksByChoices = false;
    /// Set if selections are scaled. The schedule has then been proved with those factors.
    std::optional<ir::Scaling> scaling;
    unsigned fieldBits = 0;
  };

  Reference(const ir::Schedule &schedule, Build build, Diagrams &diagrams, Meanings &meanings,
            std::function<Node(unsigned)> exponentBit);

  /// Whether the exponent meets `requires`.
  Node meetsRequirements();
  struct Hooks {
    /// Runs an atomic loop, through `run` and `holds`.
    std::function<void(const ir::Stmt &)> atomicLoop;
    /// The cells of a register that is declared unset. The schedule is proved for any elements.
    std::function<std::vector<Node>(ir::VariableId)> unset;
    /// The value of an Op::Base.
    std::function<Node(const ir::Expr &)> base;
    /// Is told where the code has a mark for a queue.
    std::function<void(bool afterPush)> mark;
    /// Runs rounds while there are entries.
    std::function<void(llvm::function_ref<Node()>, llvm::function_ref<void()>)> drain;
    /// Draws so many bytes, and gives their bits by number. They may be any.
    std::function<std::function<Node(unsigned)>(unsigned)> randomBits;
    /// Any unit.
    std::function<Node()> randomElement;
    std::function<Node()> scale;
  };

  /// Gives the result: one element, or a point's coordinates.
  std::vector<Node> runAll(Hooks hooks);
  void run(const ir::Block &block);
  Node holds(const ir::Expr &condition);

  Node flag(Flag which) const { return variables[variableOf(which)][0]; }
  void raise(Flag which, Node condition);
  bool isElement(unsigned variable) const;
  /// The variables from this one on belong to queues, and some of those hold their counters.
  unsigned firstOfQueues() const { return variableOf(Overflowed); }
  bool holdsCounters(unsigned variable) const;
  /// The variables that a block may change, apart from those that it declares.
  std::set<unsigned> changedBy(const ir::Block &block) const;

  Variables variables;
  /// Of a result that is a point, as an index into ir::coordinateSystems.
  std::optional<unsigned> system;

private:
  enum QueuePart : unsigned { Factors, Targets, Counters, partCount };

  unsigned variableOf(Flag which) const { return schedule_.variables.size() + which; }
  unsigned variableOf(ir::QueueId queue, QueuePart part) const {
    return variableOf(flagCount) + partCount * queue + part;
  }
  void useQueue(const ir::Stmt &stmt);
  Node drawInteger(const ir::Expr &draw);
  Node maskedProduct(const ir::Expr &expr, const std::vector<Node> &operands);
  void drawScalesFor(const ir::Stmt &stmt);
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
  const Build build_;
  Diagrams &diagrams_;
  Meanings &meanings_;
  std::function<Node(unsigned)> exponentBit_;
  Hooks hooks_;
  std::map<ir::Op, unsigned> keys_;
  std::map<const ir::Expr *, Node> drawn_;
  Node scale_ = 0;
  std::vector<Node> result_;
  std::uint64_t statementsLeft_;
};

} // namespace atomc::audit::exact
