#include "check/correct/algebra/bounds.h"

#include <llvm/ADT/STLExtras.h>

#include <map>
#include <set>

namespace atomc::audit::exact {
namespace {

/// A sum of terms, and the greatest value that their intervals allow.
class BoundedSum {
public:
  /// With `keepsLimbs`, it does not look behind a limb whose carry is not in the sum. With
  /// `clearsTops`, it takes out each carry, whatever that does to the limb below.
  BoundedSum(Equations &equations, bool keepsLimbs, bool clearsTops = false)
      : equations_(equations), keepsLimbs_(keepsLimbs), clearsTops_(clearsTops) {}

  const mpq_class &bound() const { return bound_; }

  void add(const Monomial &monomial, const mpq_class &amount) {
    const Interval range = equations_.rangeOf(monomial);
    mpq_class &coefficient = terms_[monomial];
    bound_ -= coefficient * (coefficient > 0 ? range.high : range.low);
    coefficient += amount;
    bound_ += coefficient * (coefficient > 0 ? range.high : range.low);
    if (monomial.size() == 1 && monomial[0].exponent == 1)
      if (const unsigned source = equations_.atoms[monomial[0].variable].source; source < newest_)
        waiting_.insert(source);
  }

  /// Tells whether there was a source to replace.
  bool replaceNewest() {
    if (waiting_.empty())
      return false;
    newest_ = waiting_.extract(std::prev(waiting_.end())).value();
    const Source &source = equations_.sources[newest_];
    if ((source.isQuotient && !keepsLimbs_) || !source.value)
      return true;
    auto segments = equations_.segmentsOf(newest_);
    if (segments.empty())
      segments.push_back(source.atoms[0]);
    for (const unsigned atom : source.atoms)
      if (!llvm::is_contained(segments, atom))
        spread(atom, segments);
    const bool isSettled =
        clearsTops_ && segments.size() > 1 && equations_.atoms[segments.back()].range.isSingle();
    const unsigned top = segments.rbegin()[isSettled ? 1 : 0];
    if (keepsLimbs_ && coefficientOf(top) == 0)
      return true;
    // The least multiple that leaves no segment with a positive coefficient.
    std::optional<mpq_class> multiple;
    for (const unsigned atom : segments)
      if (!equations_.atoms[atom].range.isSingle() && (!clearsTops_ || atom == top))
        multiple = std::max(
            multiple, std::optional<mpq_class>(coefficientOf(atom) >> equations_.atoms[atom].from));
    if (multiple.value_or(0) == 0)
      return true;
    for (const unsigned atom : segments)
      add({{atom, 1}}, -*multiple << equations_.atoms[atom].from);
    for (const auto &[monomial, coefficient] : source.value->numerator.terms())
      add(monomial, *multiple * coefficient >> source.value->shift);
    return true;
  }

private:
  mpq_class coefficientOf(unsigned atom) const {
    const auto found = terms_.find({{atom, 1}});
    return found == terms_.end() ? 0 : found->second;
  }

  void spread(unsigned atom, llvm::ArrayRef<unsigned> segments) {
    const mpq_class coefficient = coefficientOf(atom);
    if (coefficient == 0)
      return;
    const Atom &slice = equations_.atoms[atom];
    add({{atom, 1}}, -coefficient);
    for (const unsigned segment : segments)
      if (const unsigned at = equations_.atoms[segment].from - slice.from; at < slice.width)
        add({{segment, 1}}, coefficient << at);
  }

  Equations &equations_;
  bool keepsLimbs_;
  bool clearsTops_;
  std::map<Monomial, mpq_class> terms_;
  mpq_class bound_;
  std::set<unsigned> waiting_;
  unsigned newest_ = ~0U;
};

/// Of the segment or, with a negative sign, of 1 less it.
bool comesBelowOne(BoundedSum sum, unsigned segment, std::size_t &steps, int sign = 1) {
  sum.add({{segment, 1}}, sign);
  sum.add({}, sign < 0 ? 1 : 0);
  for (; sum.bound() >= 1; --steps)
    if (steps == 0 || !sum.replaceNewest())
      return false;
  return true;
}

} // namespace

bool isBelowOne(Equations &equations, unsigned segment, std::size_t &steps) {
  // Enough for the products that meet in one column of a short row.
  std::size_t nearby = 48;
  return comesBelowOne({equations, /*keepsLimbs=*/true}, segment, nearby) ||
         comesBelowOne({equations, /*keepsLimbs=*/false}, segment, steps);
}

bool isAboveZero(Equations &equations, unsigned bit) {
  // Enough for the chains of one row.
  std::size_t nearby = 96;
  return comesBelowOne({equations, /*keepsLimbs=*/true, /*clearsTops=*/true}, bit, nearby, -1);
}

} // namespace atomc::audit::exact
