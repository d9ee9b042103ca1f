#pragma once

#include "algebra/fraction.h"
#include "automaton/graph.h"

#include <set>

/// The runs of a schedule, cut at its views. What a register holds at a cut is a coordinate of a
/// view, or a constant, or unknown.
///
/// Every run is a chain of stretches, since every transition out of a state is followed and every
/// loop has a cut. What is unknown at a cut is a variable of its own, so it may be anything.
namespace atomc::verify::points {

using algebra::Cone;
using algebra::Expression;
using algebra::Fraction;
using algebra::Graph;

struct Coordinates {
  const ir::CoordinateSystem *system = nullptr;
  /// X, Y if there is one, and Z.
  std::vector<Expression> values;
  SourceRange where;

  Expression z() const { return values.back(); }
};

/// A place on a transition where stretches meet: a `view`, the entry, or a loop without a view.
struct Anchor {
  automaton::Edge edge;
  /// The first node of the tape that follows it.
  eval::NodeId position = 0;
  /// Their coordinates are variables.
  std::vector<Coordinates> views;
  bool isEntry = false;

  bool sharesZ(unsigned view) const;
  bool sharesAnyZ() const;
};

/// One way to go from an anchor to the next, or to the end.
struct Stretch {
  /// One of the points that `return` chooses among.
  struct Result {
    /// It is the first for which this is zero, or else the last, which has none.
    std::optional<Expression> ifZero;
    Coordinates point;
  };
  struct Check {
    Expression difference;
    SourceRange where;
  };

  unsigned from = 0;
  std::optional<unsigned> to;
  /// From the edge of one anchor to that of the other.
  std::vector<automaton::Edge> edges;
  /// For each view of the anchor `to`.
  std::vector<Coordinates> arrival;
  /// None if a `fail if` has fired.
  std::vector<Result> results;
  std::vector<Check> checks;
};

struct Stretches {
  std::vector<Anchor> anchors;
  std::vector<Stretch> all;
  /// The variables that are never zero.
  std::set<Expression> units;
};

/// The variable that stands for a coordinate of the base, or a constant of the curve.
Expression variableOf(Graph &graph, ir::CurveValue value);

/// The variable that stands for 1/2.
inline Expression halfIn(Graph &graph) {
  return graph.variable("half");
}

/// Throws GaveUp if there are too many.
Stretches findStretches(const automaton::Automaton &automaton, Graph &graph,
                        const Deadline &deadline);

} // namespace atomc::verify::points
