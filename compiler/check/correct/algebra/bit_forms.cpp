#include "check/correct/algebra/bit_forms.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <iterator>

namespace atomc::audit::exact {
namespace {

constexpr unsigned variableBits = 16;
constexpr BitForms::Monomial lastVariable = (1 << variableBits) - 1;
/// In monomials, of which a node takes the room of eight.
constexpr std::size_t mostFormWork = 1 << 27;
constexpr std::size_t workPerNode = 8;
constexpr std::size_t workPerLookAtClock = 1 << 16;

/// A variable is its own square.
BitForms::Monomial monomialOf(BitForms::Monomial x, BitForms::Monomial y) {
  const auto [low, high] = std::minmax(x, y);
  return low == 0 || low == high ? high : high << variableBits | low;
}

bool isConstant(BitForms::Form form) {
  return form.empty() || form.back() == 0;
}

} // namespace

BitForms::BitForms(const Deadline &deadline) : deadline_(deadline) {
  add({Form()});
  add({keep({0})});
}

void BitForms::spend(std::size_t work) {
  if (work_ % workPerLookAtClock + work >= workPerLookAtClock)
    deadline_.enforce();
  work_ += work;
  if (work_ > mostFormWork)
    throw GaveUp("its bits are too intricate to follow");
}

BitForms::Bit BitForms::add(const Node &node) {
  spend(workPerNode);
  nodes_.push_back(node);
  return nodes_.size() - 1;
}

BitForms::Form BitForms::keep(const Monomials &monomials) {
  spend(monomials.size());
  return Form(monomials).copy(forms_);
}

/// They may come in any order, and more than once.
BitForms::Bit BitForms::withForm(Monomials monomials) {
  std::ranges::sort(monomials);
  std::size_t kept = 0;
  for (const Monomial monomial : monomials)
    if (kept != 0 && monomials[kept - 1] == monomial)
      --kept;
    else
      monomials[kept++] = monomial;
  monomials.resize(kept);
  return isConstant(monomials) ? kept : add({keep(monomials)});
}

BitForms::Monomial BitForms::newVariable() {
  if (variables_ == lastVariable)
    throw GaveUp("its bits are too intricate to follow");
  return ++variables_;
}

BitForms::Bit BitForms::variable() {
  return withForm({newVariable()});
}

BitForms::Bit BitForms::sum(Bit a, Bit b) {
  if (a == b)
    return zero;
  return a == zero ? b : b == zero ? a : add({std::nullopt, a, b});
}

/// A chain of sums may be too long for recursion.
BitForms::Form BitForms::formOf(Bit bit) {
  Monomials both;
  for (llvm::SmallVector<Bit> waiting{bit}; !waiting.empty();) {
    Node &node = nodes_[waiting.back()];
    const std::optional<Form> &left = nodes_[node.left].form, &right = nodes_[node.right].form;
    if (node.form) {
      waiting.pop_back();
    } else if (!left || !right) {
      waiting.push_back(left ? node.right : node.left);
    } else {
      both.clear();
      std::ranges::set_symmetric_difference(*left, *right, std::back_inserter(both));
      node.form = keep(both);
    }
  }
  return nodes_[bit].form.value();
}

/// A form of degree 1 for the bit. One variable takes the place of all its products, and of the
/// variables that occur in them. So a carry has the same name under any mask that is added to it.
BitForms::Form BitForms::asFactor(Bit bit) {
  const Form form = formOf(bit);
  if (form.back() <= lastVariable)
    return form;
  if (const auto known = factors_.find(bit); known != factors_.end())
    return known->second;
  Monomials entangled, named, rest;
  for (const Monomial monomial : form)
    if (monomial > lastVariable)
      entangled.insert(entangled.end(), {monomial >> variableBits, monomial & lastVariable});
  std::ranges::sort(entangled);
  for (const Monomial monomial : form)
    (monomial > lastVariable || std::ranges::binary_search(entangled, monomial) ? named : rest)
        .push_back(monomial);
  spend(form.size());
  const auto [name, isNew] = names_.try_emplace(std::move(named));
  if (isNew)
    name->second = newVariable();
  rest.push_back(name->second);
  return factors_[bit] = formOf(withForm(std::move(rest)));
}

/// Appends the monomials of the product.
void BitForms::multiply(Bit a, Bit b, Monomials &sum) {
  if (a == zero || b == zero)
    return;
  const Form x = formOf(a), y = formOf(b);
  if (x.empty() || y.empty())
    return;
  if (isConstant(x) || isConstant(y)) {
    spend(x.size() * y.size());
    return llvm::append_range(sum, isConstant(x) ? y : x);
  }
  const Form left = asFactor(a), right = asFactor(b);
  spend(left.size() * right.size());
  for (const Monomial first : left)
    for (const Monomial second : right)
      sum.push_back(monomialOf(first, second));
}

BitForms::Bit BitForms::product(Bit a, Bit b) {
  if (a == one || b == one)
    return a == one ? b : a;
  return column(a, b, 0);
}

BitForms::Bit BitForms::column(llvm::ArrayRef<Bit> a, llvm::ArrayRef<Bit> b, unsigned index) {
  Monomials sum;
  for (unsigned at = 0; at <= index && at < a.size(); ++at)
    if (index - at < b.size())
      multiply(a[at], b[index - at], sum);
  return withForm(std::move(sum));
}

BitForms::Bit BitForms::noneOf(llvm::ArrayRef<Bit> bits) {
  std::vector<Monomials> forms;
  for (const Bit bit : bits)
    if (const Form form = formOf(bit); !isConstant(form))
      forms.push_back(form.vec());
    else if (!form.empty())
      return zero;
  std::ranges::sort(forms);
  forms.erase(std::ranges::unique(forms).begin(), forms.end());
  if (forms.size() <= 1)
    return forms.empty() ? one : sum(one, withForm(forms[0]));
  for (const Monomials &form : forms)
    spend(form.size());
  const auto [test, isNew] = zeroTests_.try_emplace(std::move(forms));
  if (isNew)
    test->second = variable();
  return test->second;
}

/// From the newest node to the oldest, it finds which of 64 bits hold each an odd number of times.
bool BitForms::vanish(llvm::ArrayRef<Bit> bits) {
  constexpr unsigned atOnce = 64;
  llvm::DenseMap<std::uint64_t, std::uint64_t> ofMonomial;
  std::vector<std::uint64_t> ofNode;
  for (; !bits.empty(); bits = bits.drop_front(std::min<std::size_t>(atOnce, bits.size()))) {
    deadline_.enforce();
    ofNode.assign(nodes_.size(), 0);
    for (const auto &[index, bit] : llvm::enumerate(bits.take_front(atOnce)))
      ofNode[bit] ^= std::uint64_t{1} << index;
    for (std::size_t at = nodes_.size(); at-- > 0;) {
      const Node &node = nodes_[at];
      if (!node.form) {
        ofNode[node.left] ^= ofNode[at];
        ofNode[node.right] ^= ofNode[at];
      } else if (ofNode[at] != 0) {
        for (const Monomial monomial : *node.form)
          ofMonomial[monomial] ^= ofNode[at];
      }
    }
    if (llvm::any_of(ofMonomial, [](const auto &entry) { return entry.second != 0; }))
      return false;
  }
  return true;
}

} // namespace atomc::audit::exact
