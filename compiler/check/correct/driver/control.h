#pragma once

#include "check/correct/driver/diagrams.h"
#include "check/correct/terms.h"

#include <memory>

namespace atomc::audit::exact {

/// Gives the bits of words as functions of the bits of inputs. It works out only those that are
/// asked for, so words that are data, and not control, cost nothing.
class Control {
public:
  explicit Control(Diagrams &diagrams) : diagrams_(diagrams) {}

  Node bitOf(Word word, unsigned index);
  /// The word's value, which must have few.
  Node valueOf(Word word);
  /// Whether the low bits of the word are those of the integer, in two's complement.
  Node equals(Word word, unsigned width, Node integer);
  /// A new word of one bit, which is that condition.
  Word wordOf(Terms &terms, Node condition);
  /// Conditions, and those that take their places.
  using Renaming = llvm::DenseMap<Node, Node>;
  /// A new word with the bits of that one, as far as they are not renamed.
  Word renamed(Terms &terms, Word word, std::shared_ptr<const Renaming> renaming);

private:
  /// A term, and one of its bits. From `carries` on, those are the carries of a sum.
  using Key = std::pair<const Term *, unsigned>;
  static constexpr unsigned carries = 128;

  Node lookUp(Key key);
  Node lookUp(Word word, unsigned index);
  Node lookUpValue(Word word);
  Node compute(Key key);
  Node computeSum(const Term &term, unsigned index);
  Node computeByValues(const Term &term, unsigned index);

  Diagrams &diagrams_;
  llvm::DenseMap<Key, Node> bits_;
  llvm::DenseMap<const Term *, Node> values_;
  llvm::DenseMap<const Term *, std::pair<Word, std::shared_ptr<const Renaming>>> originals_;
  /// What the present computation has asked for in vain.
  std::vector<Key> missing_;
};

} // namespace atomc::audit::exact
