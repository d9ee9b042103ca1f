#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

namespace atomc::audit::power {

/// What a Boolean variable stands for. From `Code` on, it depends on the key.
enum class Source {
  Public,
  /// A bit of a secret other than the key, or of what was computed from one.
  Data,
  /// A bit that follows from a revealed condition.
  Revealed,
  /// The truth value of a code.
  Code,
  /// A bit of a byte of the key.
  Key,
  /// A bit of a byte of the sum of the key and of data, or a carry of that sum.
  Sum,
  /// A function of the key that is not followed.
  Lost,
};

/// A bit for each Source.
using Sources = unsigned;

constexpr Sources only(Source source) {
  return 1U << static_cast<unsigned>(source);
}

constexpr Sources ofKey =
    only(Source::Code) | only(Source::Key) | only(Source::Sum) | only(Source::Lost);

/// A Boolean function. The constants are 0 and 1, and equal functions are equal nodes.
using Node = std::uint32_t;
/// From the top: a serial number, three bits of Source, and the position in a byte of the key.
using Variable = std::uint32_t;

/// The most variables that a function may have.
constexpr unsigned maxSupport = 8;
/// In ascending order.
using Support = llvm::SmallVector<Variable, maxSupport>;

/// How the number of ones among some bits depends on the key, from the best to the worst.
enum class Balance {
  /// Not at all, whatever the other variables are.
  Even,
  /// Only through the weights of whole bytes of the key, or of its sum with data.
  KeyWeights,
  /// Through a function that is not followed, or in a way that uniform data would average out.
  Unproved,
  Uneven,
};

/// Functions of a few variables, as Bryant's ordered decision diagrams.
///
/// A result with too many variables becomes a new variable. That can take any value, so whatever
/// holds for all values of the variables still holds for the true function.
class Functions {
public:
  enum class Gate { And, Or, Xor };

  Functions();

  /// A new variable, for any function of these sources.
  Node any(Sources sources);
  Node variable(Source source);
  /// Eight new variables, of a Key or a Sum.
  llvm::SmallVector<Node, 8> wholeByte(Source source);
  /// The source, if the first eight are the variables of one such byte, in order.
  std::optional<Source> sourceOfByte(llvm::ArrayRef<Node> bits);

  /// `functions` may be null if both are constants.
  static Node apply(Functions *functions, Gate gate, Node a, Node b) {
    if (a > b)
      std::swap(a, b);
    if (a == b)
      return gate == Gate::Xor ? 0 : a;
    if (a == 0)
      return gate == Gate::And ? 0 : b;
    if (a == 1 && gate != Gate::Xor)
      return gate == Gate::And ? b : 1;
    return functions->combine(gate, a, b);
  }
  Node negate(Node a) { return apply(this, Gate::Xor, a, 1); }

  Sources sourcesOf(Node node) const { return nodes_[node].sources; }
  const Support &supportOf(Node node) const { return nodes_[node].support; }
  /// Nothing if there are more than maxSupport variables.
  std::optional<Support> supportOf(llvm::ArrayRef<Node> nodes) const;
  /// Bit i of an assignment is the value of `support[i]`.
  bool evaluate(Node node, const Support &support, unsigned assignment) const;
  Node fromTable(const Support &support, llvm::function_ref<bool(unsigned assignment)> table);

  /// Whether a pair of bits has one weight for all keys.
  bool isEvenPair(Node low, Node high);
  Balance balanceOf(llvm::ArrayRef<Node> bits);

  /// Whether `restart` is due, so that neither the serial numbers nor the memory run out.
  bool crowded() const { return serial_ >> 24 != 0 || nodes_.size() >> 20 != 0; }
  /// Ends the use of every node. Variables are then numbered anew, so that results recur.
  void restart();

  /// A sum is Uneven only through a variable of one of these sources.
  Sources refuting = only(Source::Code) | only(Source::Key) | only(Source::Sum);
  /// Whether the last factor of a hidden sum, since the restart, was a whole limb of data.
  bool multipliedByWholeLimb = false;

private:
  struct Entry {
    Node low = 0;
    Node high = 0;
    Sources sources = 0;
    /// The node tests the first.
    Support support;
  };
  /// The coefficient of each product of variables.
  using Polynomial = std::map<Support, double>;

  using Triple = std::tuple<std::uint32_t, Node, Node>;
  /// LLVM's hash of a tuple clusters on small numbers.
  struct TripleInfo : llvm::DenseMapInfo<Triple> {
    static unsigned getHashValue(const Triple &triple) {
      constexpr std::uint64_t odd = 0x9e3779b97f4a7c15;
      const auto &[a, b, c] = triple;
      return ((a * odd + b) * odd + c) * odd >> 32;
    }
  };

  Node make(Variable variable, Node low, Node high);
  Node combine(Gate gate, Node a, Node b);
  const Polynomial &polynomialOf(Node node);

  std::vector<Entry> nodes_;
  llvm::DenseMap<Triple, Node, TripleInfo> unique_;
  llvm::DenseMap<Triple, Node, TripleInfo> results_;
  std::map<Node, Polynomial> polynomials_;
  Variable serial_ = 0;
};

} // namespace atomc::audit::power
