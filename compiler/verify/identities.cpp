#include "verify/identities.h"

#include <llvm/ADT/STLExtras.h>

namespace atomc::verify {
namespace {

using Kind = eval::Node::Kind;

constexpr unsigned maxDegree = 1 << 13;

/// Stands for the constant of a logarithm, whose variable is m itself.
constexpr unsigned constantPart = ~0U;

std::vector<Logarithm::Term> partsOf(const Logarithm &form) {
  std::vector<Logarithm::Term> parts(form.terms.begin(), form.terms.end());
  if (form.constant != 0)
    parts.emplace_back(constantPart, form.constant);
  return parts;
}

/// The least form that is, coefficient by coefficient, at least both.
Logarithm cover(const Logarithm &a, const Logarithm &b) {
  Logarithm excess = b - a;
  llvm::erase_if(excess.terms, [](const Logarithm::Term &term) { return term.second < 0; });
  excess.constant = std::max(excess.constant, mpq_class(0));
  return a + excess;
}

Sum maskOf(const eval::Node &node) {
  return {{{eval::logarithmOfMask(node)}, 1}};
}

} // namespace

std::map<eval::NodeId, std::optional<Sum>> Identities::neededNodes() const {
  std::vector<eval::NodeId> waiting;
  waiting.reserve(values_.size() + 2 * pairs_.size());
  for (const auto &[node, value] : values_)
    waiting.push_back(node);
  for (const auto &[a, b] : pairs_)
    waiting.insert(waiting.end(), {a, b});
  std::map<eval::NodeId, std::optional<Sum>> needed;
  while (!waiting.empty()) {
    const eval::NodeId id = waiting.back();
    waiting.pop_back();
    if (needed.contains(id))
      continue;
    needed[id] = leaves_(id);
    if (!needed[id])
      waiting.insert(waiting.end(), {tape_.nodes[id].left.node, tape_.nodes[id].right.node});
  }
  return needed;
}

void Identities::noteScales(const Sum &sum) {
  for (const auto &[monomial, unused] : sum)
    for (const auto &[coordinate, coefficient] : partsOf(monomial.power)) {
      mpq_class &unit = units_[coordinate];
      unit = mpq_class(gcd(unit.get_num(), coefficient.get_num()),
                       lcm(unit.get_den(), coefficient.get_den()));
      unit.canonicalize();
    }
}

smt::Term Identities::power(const smt::Term &base, const mpq_class &exponent) {
  if (exponent.get_den() != 1 || exponent < 1 || exponent > maxDegree)
    throw GaveUp("a sum of registers involves too high a power");
  if (exponent == 1)
    return base;
  const smt::Term root = power(base, mpz_class(exponent.get_num() / 2));
  std::vector<smt::Term> factors{root, root};
  if (exponent.get_num() % 2 == 1)
    factors.push_back(base);
  return script_->define(smt::apply("*", factors));
}

smt::Term Identities::over(const Fraction &value, const Logarithm &denominator) {
  std::vector<smt::Term> factors{value.numerator};
  for (const auto &[coordinate, coefficient] : partsOf(denominator - value.denominator)) {
    const std::string name = coordinate == constantPart ? "m" : "g" + std::to_string(coordinate);
    factors.push_back(power(script_->variable(name), coefficient / units_.at(coordinate)));
  }
  return smt::fold("*", {}, factors);
}

Identities::Fraction Identities::fractionOf(const Sum &sum) {
  Logarithm denominator;
  for (const auto &[monomial, unused] : sum)
    denominator = cover(denominator, -monomial.power);
  std::vector<smt::Term> terms;
  for (const auto &[monomial, coefficient] : sum) {
    std::vector<smt::Term> factors{script_->number(coefficient)};
    for (const auto &[symbol, exponent] : monomial.symbols.terms)
      factors.push_back(power(script_->variable("u" + std::to_string(symbol)), exponent));
    terms.push_back(over({smt::fold("*", {}, factors), -monomial.power}, denominator));
  }
  return {script_->define(smt::fold("+", script_->number(0), terms)), denominator};
}

Identities::Fraction Identities::apply(const eval::Node &node, const Fraction &left,
                                       const Fraction &right) {
  if (node.isProduct())
    return {smt::apply("*", {left.numerator, right.numerator}),
            left.denominator + right.denominator};
  if (node.kind == Kind::Mask)
    return {smt::apply("*", {left.numerator, fractionOf(maskOf(node)).numerator}),
            left.denominator};
  if (node.kind == Kind::Negate || node.kind == Kind::Halve) {
    const mpq_class factor = node.kind == Kind::Negate ? mpq_class(-1) : mpq_class(1, 2);
    return {smt::apply("*", {script_->number(factor), left.numerator}), left.denominator};
  }
  if (node.kind != Kind::Add && node.kind != Kind::Subtract)
    throw std::logic_error("this node must be given as a leaf");
  const Logarithm common = cover(left.denominator, right.denominator);
  return {smt::apply(node.kind == Kind::Add ? "+" : "-", {over(left, common), over(right, common)}),
          common};
}

void Identities::finish(smt::Script &script) {
  script_ = &script;
  const auto needed = neededNodes();
  for (const auto &[id, leaf] : needed)
    if (leaf)
      noteScales(*leaf);
    else if (tape_.nodes[id].kind == Kind::Mask)
      noteScales(maskOf(tape_.nodes[id]));
  for (const auto &[node, value] : values_)
    noteScales(value);

  std::map<eval::NodeId, Fraction> nodes;
  for (const auto &[id, leaf] : needed) {
    const eval::Node &node = tape_.nodes[id];
    Fraction value =
        leaf ? fractionOf(*leaf) : apply(node, nodes.at(node.left.node), nodes.at(node.right.node));
    nodes[id] = {script.define(value.numerator), std::move(value.denominator)};
  }
  const auto claim = [&](const Fraction &a, const Fraction &b) {
    const Logarithm common = cover(a.denominator, b.denominator);
    script.claim(smt::apply("=", {over(a, common), over(b, common)}));
  };
  for (const auto &[node, value] : values_)
    claim(nodes.at(node), fractionOf(value));
  for (const auto &[a, b] : pairs_)
    claim(nodes.at(a), nodes.at(b));
}

} // namespace atomc::verify
