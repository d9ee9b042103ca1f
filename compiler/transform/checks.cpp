#include "eval/linear.h"
#include "transform/transducer.h"

namespace atomc::transform {
namespace {

/// A logarithm to the base, over those of the cells.
using Power = eval::Linear<long>;
/// For some cells, 1 or -1.
using Signs = std::map<unsigned, int>;

/// The search takes 3^cells choices of signs, times values^factors, and each checksum is verified.
constexpr unsigned maxSignedCells = 7;
constexpr unsigned maxFactors = 3;
constexpr unsigned checksumsTried = 2;

class Hardener {
public:
  Hardener(Transducer transducer, TermTable &values)
      : plain_(std::move(transducer)), values_(values) {
    keepConstants(plain_, values_);
    live_ = dropUnused(plain_, values_);
    plain_.table.forEachArc(
        [&](unsigned state, Lookahead, Arc arc) { taken_.emplace(state, arc); });
    for (const std::set<unsigned> &cells : live_)
      spare_ = std::max(spare_, cells.empty() ? 0 : *cells.rbegin() + 1);
    for (const unsigned cell : live_[plain_.stops.begin()->first])
      if (std::ranges::all_of(plain_.stops, [&](auto &s) { return live_[s.first].contains(cell); }))
        lasting_.push_back(cell);
  }

  std::vector<Transducer> harden(bool tablesOnly) {
    std::vector<Transducer> forms{plain_};
    if (checkConstants())
      forms.push_back(plain_);
    if (tablesOnly || !plain_.stopLeft)
      return forms;
    std::multimap<std::size_t, Signs> balanced;
    for (const Signs &signs : candidateSigns())
      if (const auto factors = balance(signs)) {
        std::size_t count = 0;
        for (const auto &[arc, own] : *factors)
          count += own.size();
        balanced.emplace(count, signs);
      }
    unsigned tried = 0;
    for (auto best = balanced.begin(); best != balanced.end() && tried++ < checksumsTried; ++best)
      forms.push_back(withChecksum(best->second));
    forms.push_back(doubled());
    return forms;
  }

private:
  using Taken = std::pair<unsigned, Arc>;
  using Factors = std::map<Taken, std::vector<TermId>>;

  /// A fault in a table entry that the exponent never selects is lost, unless the entry is computed
  /// again at the end.
  bool checkConstants() {
    std::set<TermId> computed;
    for (const Step &step : plain_.steps)
      for (const TermId value : values_.below(valuesOf(step.outputs)))
        if (values_[value].op == Opcode::Kept && values_[values_[value].left].isOperation())
          computed.insert(value);
    for (const TermId value : computed)
      plain_.epilogue.addCheck(value, values_[value].left);
    return !computed.empty();
  }

  /// The epilogue's name for a cell that is live in every stop.
  TermId portOf(Transducer &transducer, unsigned cell) const {
    const std::vector<unsigned> &ports = transducer.stops.begin()->second;
    const unsigned port = std::ranges::find(ports, cell) - ports.begin();
    if (port == ports.size())
      for (auto &[state, cells] : transducer.stops)
        cells.push_back(cell);
    return values_.cell(port);
  }

  /// Nothing unless the value is a product of powers.
  std::optional<Power> powerOf(TermId value) {
    if (powers_.contains(value))
      return powers_.at(value);
    const Term term = values_[value];
    std::optional<Power> power;
    if (term.op == Opcode::Cell)
      power = Power::variable(term.left);
    else if (term.op == Opcode::Kept)
      power = powerOf(term.left);
    else if (term.op == Opcode::Base || value == values_.literal(1))
      power = Power(term.op == Opcode::Base ? 1 : 0);
    else if (isProduct(term.op) && powerOf(term.left) && powerOf(term.right))
      power = *powerOf(term.left) + *powerOf(term.right);
    else if (term.op == Opcode::Invert && powerOf(term.left))
      power = -*powerOf(term.left);
    return powers_[value] = power;
  }

  /// Every way to give signs to cells that leaves out none but ports.
  std::vector<Signs> candidateSigns() const {
    if (lasting_.size() > maxSignedCells)
      return {};
    std::vector<Signs> all{{}};
    for (const unsigned cell : lasting_) {
      std::vector<Signs> longer;
      for (Signs signs : all) {
        if (std::ranges::count(plain_.stops.begin()->second, cell) > 0)
          longer.push_back(signs);
        for (const int sign : {1, -1}) {
          signs[cell] = sign;
          longer.push_back(signs);
        }
      }
      all = std::move(longer);
    }
    std::erase(all, Signs());
    return all;
  }

  /// Adds at most `count` of the values whose product has the power.
  bool factorise(const Power &power, const std::set<TermId> &values, unsigned count,
                 std::vector<TermId> &factors) {
    if (power.isZero() || count == 0)
      return power.isZero();
    for (const TermId value : values)
      if (powerOf(value) && factorise(power - *powerOf(value), values, count - 1, factors)) {
        factors.push_back(value);
        return true;
      }
    return false;
  }

  /// For each step, values of its own whose product makes up for what it changes in the product of
  /// the signed cells.
  std::optional<Factors> balance(const Signs &signs) {
    Factors factors;
    for (const Taken &taken : taken_) {
      const Cells &outputs = plain_.steps[taken.second.action].outputs;
      Power lost;
      for (const auto &[cell, sign] : signs) {
        if (live_[taken.first].contains(cell))
          lost = lost.plus(sign, Power::variable(cell));
        if (outputs.contains(cell) && !powerOf(outputs.at(cell)))
          return std::nullopt;
        if (outputs.contains(cell))
          lost = lost.plus(-sign, *powerOf(outputs.at(cell)));
      }
      unsigned count = 0;
      while (!factorise(lost, values_.below(valuesOf(outputs)), count, factors[taken]))
        if (++count > maxFactors)
          return std::nullopt;
    }
    return factors;
  }

  TermId productOf(const std::vector<TermId> &factors) const {
    const TermId one = values_.literal(1);
    TermId product = one;
    for (const TermId factor : factors)
      if (factor != one)
        product = product == one ? factor : values_.apply(Opcode::Multiply, product, factor);
    return product;
  }

  /// One more register keeps the product of the signed cells constant, and the end checks that, as
  /// in the method of Boscher, Naciri and Prouff.
  Transducer withChecksum(const Signs &signs) {
    Transducer result = plain_;
    const Factors factors = *balance(signs);
    std::array<std::vector<TermId>, 2> sides;
    if (std::ranges::any_of(factors, [](const auto &step) { return !step.second.empty(); })) {
      for (auto [taken, own] : factors) {
        own.insert(own.begin(), values_.cell(spare_));
        result.steps.push_back(plain_.steps[taken.second.action]);
        result.steps.back().outputs[spare_] = productOf(own);
        std::ranges::replace(
            result.table.states[taken.first], std::optional(taken.second),
            std::optional(Arc{unsigned(result.steps.size() - 1), taken.second.target}));
      }
      for (Transducer::Start &start : result.starts)
        start.cells[spare_] = values_.literal(1);
      sides[0].push_back(portOf(result, spare_));
    }
    for (const auto &[cell, sign] : signs)
      sides[sign < 0].push_back(portOf(result, cell));
    for (const auto &[cell, sign] : signs)
      if (plain_.starts[0].cells.contains(cell))
        sides[sign > 0].push_back(plain_.starts[0].cells.at(cell));
    const TermId left = productOf(sides[0]);
    result.epilogue.addCheck(left, productOf(sides[1]));
    return result;
  }

  /// Everything is computed twice, and compared at the end.
  Transducer doubled() {
    Transducer result = plain_;
    Cells copies;
    for (unsigned cell = 0; cell < spare_; ++cell)
      copies[cell] = values_.cell(spare_ + cell);
    for (Step &step : result.steps)
      for (const auto &[cell, value] : values_.compose(copies, step.outputs))
        step.outputs[spare_ + cell] = value;
    for (Transducer::Start &start : result.starts)
      for (const auto &[cell, value] : Cells(start.cells))
        start.cells[spare_ + cell] = value;
    for (const unsigned cell : lasting_) {
      const TermId original = portOf(result, cell);
      result.epilogue.addCheck(original, portOf(result, spare_ + cell));
    }
    return result;
  }

  Transducer plain_;
  TermTable &values_;
  std::vector<std::set<unsigned>> live_;
  std::set<Taken> taken_;
  /// The cells that are live in every stop.
  std::vector<unsigned> lasting_;
  /// No cell from here on is in use.
  unsigned spare_ = 0;
  std::map<TermId, std::optional<Power>> powers_;
};

} // namespace

std::vector<Transducer> withChecks(const Transducer &transducer, TermTable &values,
                                   bool tablesOnly) {
  return Hardener(transducer, values).harden(tablesOnly);
}

} // namespace atomc::transform
