#pragma once

#include "lower/program.h"
#include "targets/isa/codes.h"

#include <map>

/// Word operations as an and-inverter graph, and that graph as steps on codes.
namespace atomc::lower {

/// Twice the index of a node, plus 1 if it is negated. Node 0 is false.
using Literal = unsigned;
constexpr Literal falseLiteral = 0;
constexpr Literal trueLiteral = 1;

constexpr Literal negated(Literal literal) {
  return literal ^ 1;
}

constexpr unsigned nodeOf(Literal literal) {
  return literal / 2;
}

/// The bits of a word, the lowest first.
using Bits = std::vector<Literal>;

class Gates {
public:
  /// The conjunction of two earlier literals. An input has neither.
  struct Node {
    Literal left = 0;
    Literal right = 0;

    bool isInput() const { return right == 0; }
  };

  const std::vector<Node> &nodes() const { return nodes_; }
  Literal addInput();
  /// From here on, no earlier gate stands in for a new one: it may not have been computed.
  void forgetGates() { known_.clear(); }

  Literal both(Literal a, Literal b);
  Literal either(Literal a, Literal b) { return negated(both(negated(a), negated(b))); }
  Literal differ(Literal a, Literal b);
  Literal select(Literal condition, Literal ifTrue, Literal ifFalse);

  /// An operation from Add to Barrier, whose result has that many bits.
  Bits apply(Op op, const Bits &left, const Bits &right, unsigned bits);
  /// For each number below `count`, whether the word is that. It must be one of them.
  Bits decode(const Bits &word, unsigned count);

private:
  /// The sum has one more bit than the operands.
  Bits add(const Bits &left, const Bits &right, Literal carry);
  Bits multiply(const Bits &left, const Bits &right);
  Bits shift(Op op, Bits word, const Bits &count);
  Literal less(Bits left, Bits right, bool isSigned);

  std::vector<Node> nodes_{1};
  std::map<std::pair<Literal, Literal>, Literal> known_;
};

/// A stretch of gates that runs as one circuit.
struct Stretch {
  /// Where the code of an input is, or with `publicBit` the public byte that holds it.
  struct Home {
    unsigned slot = 0;
    std::optional<unsigned> publicBit;
  };

  /// The nodes that it reads. It computes every other node that an output needs.
  std::map<unsigned, Home> inputs;
  /// By slot. They are stored as if at once, after every input has been read.
  std::map<unsigned, Literal> outputs;
};

/// The steps of a stretch on so many registers. It spills to slots from `firstSpare` on.
target::Circuit scheduleCircuit(const Gates &gates, const Stretch &stretch, unsigned registers,
                                unsigned firstSpare);

} // namespace atomc::lower
