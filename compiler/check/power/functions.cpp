#include "check/power/functions.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <bit>
#include <iterator>

namespace atomc::audit::power {
namespace {

Variable variableOf(Variable serial, Source source, unsigned position = 0) {
  return serial << 6 | static_cast<unsigned>(source) << 3 | position;
}

Sources sourceOf(Variable variable) {
  return 1U << (variable >> 3 & 7);
}

bool mentions(const Support &variables, Sources sources) {
  return llvm::any_of(variables, [&](Variable variable) { return sourceOf(variable) & sources; });
}

Support united(const Support &a, const Support &b) {
  Support both;
  std::ranges::set_union(a, b, std::back_inserter(both));
  return both;
}

/// Judges a sum by its terms that have a variable of the key, and drops the others.
Balance judgeTerms(std::map<Support, double> &sum) {
  std::erase_if(sum,
                [](const auto &term) { return term.second == 0 || !mentions(term.first, ofKey); });
  for (const auto &[variables, coefficient] : sum) {
    if (variables.size() != 1 || !mentions(variables, only(Source::Key) | only(Source::Sum)))
      return Balance::Uneven;
    // Going round the byte, each bit has the coefficient of the next.
    const auto next = sum.find({(variables[0] & ~7U) | ((variables[0] + 1) & 7)});
    if (next == sum.end() || next->second != coefficient)
      return Balance::Uneven;
  }
  return sum.empty() ? Balance::Even : Balance::KeyWeights;
}

} // namespace

Functions::Functions() : nodes_(2) {}

Node Functions::variable(Source source) {
  return make(variableOf(++serial_, source), 0, 1);
}

Node Functions::any(Sources sources) {
  return variable(sources & ofKey ? Source::Lost
                                  : static_cast<Source>(std::bit_width(sources | 1) - 1));
}

llvm::SmallVector<Node, 8> Functions::wholeByte(Source source) {
  llvm::SmallVector<Node, 8> bits;
  ++serial_;
  for (unsigned position = 0; position < 8; ++position)
    bits.push_back(make(variableOf(serial_, source, position), 0, 1));
  return bits;
}

std::optional<Source> Functions::sourceOfByte(llvm::ArrayRef<Node> bits) {
  if (bits[0] <= 1)
    return std::nullopt;
  const Variable serial = supportOf(bits[0])[0] >> 6;
  const Source source = sourcesOf(bits[0]) == only(Source::Sum) ? Source::Sum : Source::Key;
  for (unsigned position = 0; position < 8; ++position)
    if (bits[position] != make(variableOf(serial, source, position), 0, 1))
      return std::nullopt;
  return source;
}

Node Functions::make(Variable variable, Node low, Node high) {
  if (low == high)
    return low;
  const auto [entry, isNew] = unique_.try_emplace({variable, low, high}, nodes_.size());
  if (isNew)
    nodes_.push_back({low, high, sourceOf(variable) | sourcesOf(low) | sourcesOf(high),
                      united({variable}, united(supportOf(low), supportOf(high)))});
  return entry->second;
}

Node Functions::combine(Gate gate, Node a, Node b) {
  const Triple key{static_cast<unsigned>(gate), a, b};
  if (const auto known = results_.find(key); known != results_.end())
    return known->second;
  const Support support = united(supportOf(a), supportOf(b));
  // It is not remembered, since its number is given out again after a restart.
  if (support.size() > maxSupport)
    return any(sourcesOf(a) | sourcesOf(b));
  const auto given = [&](Node node, bool value) {
    const Entry &entry = nodes_[node];
    return node <= 1 || entry.support[0] != support[0] ? node : value ? entry.high : entry.low;
  };
  const Node low = apply(this, gate, given(a, false), given(b, false));
  const Node high = apply(this, gate, given(a, true), given(b, true));
  const Node result = make(support[0], low, high);
  return results_[key] = result;
}

std::optional<Support> Functions::supportOf(llvm::ArrayRef<Node> nodes) const {
  Support support;
  for (const Node node : nodes) {
    if (node > 1)
      support = united(support, supportOf(node));
    if (support.size() > maxSupport)
      return std::nullopt;
  }
  return support;
}

bool Functions::evaluate(Node node, const Support &support, unsigned assignment) const {
  while (node > 1) {
    const Entry &entry = nodes_[node];
    const auto position = llvm::find(support, entry.support[0]) - support.begin();
    node = assignment >> position & 1 ? entry.high : entry.low;
  }
  return node != 0;
}

Node Functions::fromTable(const Support &support, llvm::function_ref<bool(unsigned)> table) {
  llvm::SmallVector<Node> level;
  for (unsigned assignment = 0; assignment < 1U << support.size(); ++assignment)
    level.push_back(table(assignment));
  for (unsigned position = support.size(); position-- > 0;)
    for (unsigned rest = 0; rest < 1U << position; ++rest)
      level[rest] = make(support[position], level[rest], level[rest | 1U << position]);
  return level[0];
}

bool Functions::isEvenPair(Node low, Node high) {
  const Node both = apply(this, Gate::And, low, high);
  const Node either = apply(this, Gate::Or, low, high);
  return ((sourcesOf(both) | sourcesOf(either)) & ofKey) == 0;
}

/// The function is low + variable * (high - low). No coefficient exceeds 2^maxSupport, so the
/// arithmetic is exact.
const Functions::Polynomial &Functions::polynomialOf(Node node) {
  const auto [entry, isNew] = polynomials_.try_emplace(node);
  Polynomial &polynomial = entry->second;
  if (isNew && node == 1)
    polynomial[{}] = 1;
  if (!isNew || node <= 1)
    return polynomial;
  const Support tested{supportOf(node)[0]};
  polynomial = polynomialOf(nodes_[node].low);
  for (const auto &[part, sign] : {std::pair(nodes_[node].high, 1), {nodes_[node].low, -1}})
    for (const auto &[variables, coefficient] : polynomialOf(part))
      polynomial[united(tested, variables)] += sign * coefficient;
  std::erase_if(polynomial, [](const auto &term) { return term.second == 0; });
  return polynomial;
}

/// A function from bits to numbers is one multilinear polynomial, and no other. So the sum of the
/// bits depends on a variable exactly if that is in one of its terms.
Balance Functions::balanceOf(llvm::ArrayRef<Node> bits) {
  Polynomial sum;
  for (std::size_t index = 0; index < bits.size(); ++index) {
    if ((sourcesOf(bits[index]) & ofKey) == 0)
      continue;
    if (index + 1 < bits.size() && bits[index + 1] == negate(bits[index])) {
      ++index;
      continue;
    }
    for (const auto &[variables, coefficient] : polynomialOf(bits[index]))
      sum[variables] += coefficient;
  }
  if (const Balance balance = judgeTerms(sum); balance != Balance::Uneven)
    return balance;

  Polynomial mean;
  for (const auto &[variables, coefficient] : sum) {
    if (mentions(variables, only(Source::Lost)))
      return Balance::Unproved;
    Support rest = variables;
    llvm::erase_if(rest, [](Variable each) { return sourceOf(each) == only(Source::Data); });
    mean[rest] += coefficient / (1U << (variables.size() - rest.size()));
  }
  const auto refutes = [&](const auto &term) { return mentions(term.first, refuting); };
  return judgeTerms(mean) == Balance::Uneven && llvm::any_of(mean, refutes) ? Balance::Uneven
                                                                            : Balance::Unproved;
}

void Functions::restart() {
  if (crowded()) {
    nodes_.resize(2);
    unique_.clear();
    results_.clear();
    polynomials_.clear();
  }
  serial_ = 0;
  multipliedByWholeLimb = false;
}

} // namespace atomc::audit::power
