#pragma once

#include "ir/schedule.h"

#include <functional>
#include <map>

namespace atomc::ir {

/// A schedule with no loop, which computes on integers of any size, called scalars, and calls other
/// schedules. Wrappers that it calls have been inlined.
struct Wrapper {
  /// An index into `nodes`.
  using NodeId = unsigned;

  struct Parameter {
    std::string name;
    /// Empty for an element.
    std::string lengthName;
    bool secret = true;
    SourceRange where;

    bool isElement() const { return lengthName.empty(); }
  };
  /// The first two parameters, and the first two nodes. The others are the further parameters.
  static constexpr unsigned base = 0;
  static constexpr unsigned exponent = 1;
  static constexpr unsigned firstFurther = 2;

  enum class Op {
    // Scalars.
    Constant,       ///< `value`
    Scalar,         ///< the parameter `index`
    Length,         ///< the bits that its operand is given: public, and at least 1
    BlindingBits,   ///< of an exponent and an order: public too, and at least 1
    PowerOfTwo,     ///< of an operand that only constants and lengths decide
    Add,            //
    Subtract,       //
    Multiply,       //
    Divide,         ///< rounding down, by a positive divisor
    Modulo,         ///< likewise
    Random,         ///< below its operand
    Coprime,        ///< a random odd number up to `operands[0]`, coprime to `operands[1]`
    ModularInverse, ///< of a Coprime, modulo its second operand

    // Elements.
    One,
    Element, ///< the parameter `index`
    RandomUnit,
    Product,
    Square,
    Inverse,
    /// `operands[0] ** operands[1]`, by the callee `index`. With a third operand, which is a
    /// multiple of the base's order, a multiple of that is added to set the exponent's top bit.
    Call,
  };

  struct Node {
    Op op = Op::Constant;
    /// Earlier nodes.
    std::vector<NodeId> operands;
    mpz_class value;
    unsigned index = 0;
    SourceRange where;

    bool isElement() const { return op >= Op::One; }
    bool setsTopBit() const { return op == Op::Call && operands.size() > 2; }
  };

  /// A comparison of scalars that no random value decides. The generated function tests it.
  struct Requirement {
    ir::Op comparison = ir::Op::Equal;
    NodeId left = 0;
    NodeId right = 0;
    std::string text;
  };

  /// That a product of powers is 1. The generated function tests only `unitParameters()`.
  struct Assumption {
    struct Factor {
      /// A parameter's index. Without one, the factor stands alone, and is any unit.
      std::optional<unsigned> element;
      /// Sums and products of constants and parameters, so it is not negative.
      NodeId exponent = 0;

      bool operator==(const Factor &) const = default;
    };
    std::vector<Factor> factors;

    bool operator==(const Assumption &) const = default;
  };

  /// A schedule that is no wrapper.
  struct Callee {
    /// As -D names it, such as `inner.inner`.
    std::string role;
    Schedule schedule;
    /// For a procedure, which reads a further parameter in place of an exponent: the text that
    /// assumes it to raise its base to the wrapper's exponent. The generated function tests that.
    std::string assumption;
    /// The constants that it was read with.
    std::map<std::string, mpz_class> definitions;

    bool isProcedure() const { return !assumption.empty(); }
  };

  std::vector<Parameter> parameters;
  std::vector<Node> nodes;
  NodeId result = 0;
  std::vector<Requirement> requirements;
  std::vector<Assumption> assumptions;
  std::vector<Callee> callees;
  /// The files of the wrappers that were inlined.
  std::vector<Import> inlined;

  bool has(Op op) const;
  std::vector<NodeId> calls() const;
  const Schedule &calleeOf(NodeId call) const { return callees[nodes[call].index].schedule; }
  bool callsProcedure(NodeId call) const { return callees[nodes[call].index].isProcedure(); }
  std::optional<unsigned> findParameter(std::string_view name) const;
  /// A node and all that it is computed from, each once, operands first.
  std::vector<NodeId> partsOf(NodeId whole) const;
  /// The Elements and RandomUnits of which an element is a product of powers.
  std::vector<NodeId> atomsOf(NodeId element) const;
  /// The element parameters that must be tested to be units: those that are inverted, or assumed to
  /// have an order, and a base of which anything is assumed.
  std::vector<NodeId> unitParameters() const;

  /// Long parts of its exponents get names, since a part may occur exponentially often.
  std::string textOf(const Assumption &assumption) const;
  std::vector<std::string> assumptionTexts() const;
};

/// Whether a schedule, or one that it calls, draws a random value.
bool isRandomized(const Schedule &schedule);

/// What can make a schedule, or one that it calls, give up: a sentence's text, in lower case.
std::string describeFailure(const Schedule &schedule);

/// The wrapper with each callee rewritten, and with the leaks that they then declare.
Schedule withCallees(Schedule schedule,
                     const std::function<Schedule(const Wrapper::Callee &)> &rewrite);

} // namespace atomc::ir
