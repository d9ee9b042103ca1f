#include "check/correct/driver/control.h"

#include "support/deadline.h"

#include <llvm/ADT/STLExtras.h>

namespace atomc::audit::exact {
namespace {

using Integer = Diagrams::Integer;

/// The key of a sum of integers. Diagrams::newKey gives only greater ones.
constexpr unsigned sumKey = 1;

} // namespace

/// A bit that is not known yet reads as 0, and is noted.
Node Control::lookUp(Key key) {
  if (const auto known = bits_.find(key); known != bits_.end())
    return known->second;
  missing_.push_back(key);
  return Diagrams::no;
}

Node Control::lookUp(Word word, unsigned index) {
  word = field(word, index, 1);
  return word.term ? lookUp({word.term, word.from()}) : static_cast<Node>(word.bits);
}

Node Control::lookUpValue(Word word) {
  Node sum = Diagrams::no;
  for (unsigned index = 0; index < word.width(); ++index) {
    const Node weight = diagrams_.leaf(Integer{1} << index);
    sum = diagrams_.combine(
        sumKey, sum, diagrams_.select(lookUp(word, index), weight, Diagrams::no), std::plus<>());
  }
  return sum;
}

Node Control::computeSum(const Term &term, unsigned index) {
  const unsigned position = index < carries ? index : index - carries - 1;
  const Node a = lookUp(term.operand(0), position);
  const Node b = lookUp(term.operand(1), position);
  const Node half = diagrams_.differ(a, b);
  // Two equal bits settle a carry, whatever comes from below.
  if (index >= carries && half == Diagrams::no)
    return a;
  const Node carry =
      position == 0 ? lookUp(term.operand(2), 0) : lookUp({&term, carries + position});
  return index < carries ? diagrams_.differ(half, carry) : diagrams_.select(half, carry, a);
}

/// For a product or a rare function, on every value that the operands can have.
Node Control::computeByValues(const Term &term, unsigned index) {
  if (term.width > 64)
    throw GaveUp("a long product is used as control");
  if (!values_.contains(&term)) {
    std::vector<Node> operands;
    for (const Part &operand : term.operands)
      operands.push_back(lookUpValue(operand.word));
    if (!missing_.empty())
      return Diagrams::no;
    std::array<Bits, 3> values{};
    const auto choose = [&](const auto &self, unsigned next) -> Node {
      if (next == operands.size())
        return diagrams_.leaf(static_cast<Integer>(
            term.op == Term::Op::Multiply ? values[0] * values[1]
                                          : term.owner->functionOf(term)(values.data())));
      return diagrams_.pick(operands[next], [&](Integer value) {
        values[next] = value;
        return self(self, next + 1);
      });
    };
    const Node value = choose(choose, 0);
    values_[&term] = value;
  }
  return diagrams_.map(values_[&term], [&](Integer value) { return value >> index & 1; });
}

Node Control::compute(Key key) {
  const auto &[term, index] = key;
  switch (term->op) {
  case Term::Op::Not:
    return diagrams_.negated(lookUp(term->operand(0), index));
  case Term::Op::And:
  case Term::Op::Or: {
    const Node settled = term->op == Term::Op::And ? Diagrams::no : Diagrams::yes;
    // The newer operand is the likelier to be a mask, which may spare the other.
    const Node first = lookUp(term->operand(1), index);
    if (first == settled || !missing_.empty())
      return first;
    const Node second = lookUp(term->operand(0), index);
    return term->op == Term::Op::And ? diagrams_.both(first, second)
                                     : diagrams_.either(first, second);
  }
  case Term::Op::Xor: {
    const Node first = lookUp(term->operand(0), index);
    return diagrams_.differ(first, lookUp(term->operand(1), index));
  }
  case Term::Op::Add:
    return computeSum(*term, index);
  case Term::Op::IsZero: {
    Node some = Diagrams::no;
    for (unsigned at = 0; at < term->operands[0].width; ++at)
      some = diagrams_.either(some, lookUp(term->operand(0), at));
    return diagrams_.negated(some);
  }
  case Term::Op::Multiply:
  case Term::Op::Function:
    return computeByValues(*term, index);
  case Term::Op::Input:
    if (const auto original = originals_.find(term); original != originals_.end()) {
      const Node bit = lookUp(original->second.first, index);
      const auto other = original->second.second->find(bit);
      return other == original->second.second->end() ? bit : other->second;
    }
    if (index == 0 && term->detail != 0)
      return term->detail - 1;
    [[fallthrough]];
  default:
    // An address may have any bits. No slice of one bit is that of a concatenation or of copies.
    return diagrams_.variable();
  }
}

/// A chain of terms may be too long for recursion, so this keeps its own stack.
Node Control::bitOf(Word word, unsigned index) {
  missing_.clear();
  lookUp(word, index);
  for (std::vector<Key> waiting = missing_; !waiting.empty();) {
    const Key key = waiting.back();
    missing_.clear();
    if (!bits_.contains(key))
      if (const Node bit = compute(key); missing_.empty())
        bits_[key] = bit;
    if (missing_.empty())
      waiting.pop_back();
    llvm::append_range(waiting, missing_);
  }
  return lookUp(word, index);
}

Node Control::valueOf(Word word) {
  if (word.width() > 32)
    throw GaveUp("a long number is used as control");
  for (unsigned index = 0; index < word.width(); ++index)
    bitOf(word, index);
  return lookUpValue(word);
}

Node Control::equals(Word word, unsigned width, Node integer) {
  Node same = Diagrams::yes;
  for (unsigned index = 0; index < width; ++index) {
    const Node wanted = diagrams_.map(integer, [&](Integer value) { return value >> index & 1; });
    same = diagrams_.select(diagrams_.differ(bitOf(word, index), wanted), Diagrams::no, same);
  }
  return same;
}

Word Control::wordOf(Terms &terms, Node condition) {
  if (condition <= Diagrams::yes)
    return Word::constant(condition);
  const Word word = terms.input(1);
  bits_[{word.term, 0}] = condition;
  return word;
}

Word Control::renamed(Terms &terms, Word word, std::shared_ptr<const Renaming> renaming) {
  const Word fresh = terms.input(word.width());
  originals_[fresh.term] = {word, std::move(renaming)};
  return fresh;
}

} // namespace atomc::audit::exact
