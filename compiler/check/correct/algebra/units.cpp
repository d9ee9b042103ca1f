#include "check/correct/algebra/units.h"

#include "support/deadline.h"
#include "support/prime.h"

#include <llvm/ADT/STLExtras.h>

namespace atomc::audit::exact {
namespace {

constexpr unsigned mostOpenValues = 8;

/// 0 for a value that p does not divide. Any other order k says that p^k divides it, or else the
/// whole power of p in n does.
using Order = unsigned;

/// Baillie-PSW, which no composite is known to pass, and further rounds of Miller-Rabin.
bool hasPrimeModulus(const Vocabulary &vocabulary) {
  const Formula fixed = vocabulary.read("fixed");
  return fixed.is("=", 2) && fixed[0] == Formula{"n"} && fixed[1].isNumber() &&
         passesAsPrime(fixed[1].value);
}

/// One run through the calls, for one choice of the open values.
class PrimeRun {
public:
  PrimeRun(const Signature &signature, const Words &words, Order whole, bool isField,
           unsigned choices)
      : signature_(signature), words_(words), whole_(whole), isField_(isField), choices_(choices) {}

  void follow(const Callee &callee, const Callee::Call &call) {
    for (const Formula &need : instanceOf(call.signature->needs, call.words))
      if (!isControl(need) && !holds(need, call.words))
        throw GaveUp("it calls '" + callee.routine().symbol + "' where " + need.text() +
                     " may not hold");
    for (const Formula &given : instanceOf(call.signature->gives, call.words))
      assume(given, call.words);
  }

  void checkGives() {
    for (const Formula &claim : signature_.gives.conjuncts())
      if (!holds(claim, words_))
        throw GaveUp("no proof was found that " + claim.text());
  }

  unsigned openValues = 0;

private:
  static std::vector<Formula> instanceOf(const Formula &formula, const Words &words) {
    return fold(formula, constantsAmong(words)).conjuncts();
  }

  /// Nothing unless it names the whole of a term.
  static const Term *termOf(const Formula &formula, const Words &words) {
    const auto found = formula.isName() ? words.find(formula.head) : words.end();
    const Term *term = found == words.end() ? nullptr : found->second.term;
    return term && found->second == term->whole() ? term : nullptr;
  }

  /// Every value is a multiple of p, or it is none.
  Order open() {
    if (openValues == mostOpenValues)
      throw GaveUp("too many of its values may be multiples of a prime");
    return choices_ >> openValues++ & 1;
  }

  /// Of a value, or of the number in some bytes.
  Order orderOf(const Formula &value, const Words &words) {
    // The limbs of an element need not be the number that it stands for.
    if (value.operands.size() == 1 && value[0].isName() &&
        elements_.contains(termOf(value[0], words)) != (value.head == "meaning"))
      return open();
    if (value.is("meaning", 1) || value.is("encoded", 1) || value.is("decoded", 1) ||
        value.is("integer", 1))
      return orderOf(value[0], words);
    if (value.isNumber() && (value.value == 0 || value.value == 1))
      return value.value == 0 ? whole_ : 0;
    if (value.is("times", 2) || value.is("plus", 2)) {
      const Order left = orderOf(value[0], words);
      const Order right = orderOf(value[1], words);
      return value.head == "times" ? std::min(left + right, whole_)
             : left + right != 0   ? std::min(left, right)
                                   : open();
    }
    // n over its GCD with the operand.
    if (value.is("cofactor", 1))
      if (const Order order = orderOf(value[0], words); order == 0 || order == whole_)
        return whole_ - order;
    const auto known = orders_.find(termOf(value, words));
    return known != orders_.end() ? known->second : open();
  }

  bool holds(const Formula &claim, const Words &words) {
    if (claim == Formula{"ready"})
      return llvm::is_contained(signature_.needs.conjuncts(), claim) &&
             llvm::all_of(signature_.slots, [&](const Slot &slot) {
               const auto passed = words.find(slot.input);
               return !slot.inContext ||
                      (passed != words.end() && passed->second == words_.at(slot.input));
             });
    if (claim.is("element", 1))
      return elements_.contains(termOf(claim[0], words));
    return claim.is("unit", 1) && orderOf(claim[0], words) == 0;
  }

  /// What it cannot use is dropped.
  void assume(const Formula &given, const Words &words) {
    const bool isValue = given.is("holds", 2) || given.is("=", 2);
    const Term *output = isValue ? termOf(given[0], words) : nullptr;
    if (!output)
      return;
    const Formula &value = given[1];
    if (given.head == "holds" || !value.is("ite", 3)) {
      const Order order = orderOf(value, words);
      orders_[output] = order;
      if (given.head == "holds" || elements_.contains(termOf(value, words)))
        elements_.insert(output);
    } else if (value[0].is("same", 2) && value[1].value > 0 && value[2] == Formula{}) {
      // Modulo a prime, its only multiple is zero.
      if (isField_ && orderOf(value[0][1], words) != 0)
        isZero_[output] = orderOf(value[0][0], words) == 0;
    } else if (value[0].is("=", 2) && value[0][1] == Formula{} &&
               isZero_.contains(termOf(value[0][0], words))) {
      const Formula &chosen = value[isZero_.at(termOf(value[0][0], words)) ? 1 : 2];
      const Order order = orderOf(chosen, words);
      orders_[output] = order;
      if (elements_.contains(termOf(chosen, words)))
        elements_.insert(output);
    }
  }

  const Signature &signature_;
  const Words &words_;
  /// No prime divides n so often.
  const Order whole_;
  const bool isField_;
  const unsigned choices_;
  std::map<const Term *, Order> orders_;
  std::set<const Term *> elements_;
  /// For masks.
  std::map<const Term *, bool> isZero_;
};

} // namespace

void proveUnits(const Vocabulary &vocabulary, const Signature &signature, const Words &words,
                const Calls &calls) {
  const std::optional<mpz_class> bits = evaluate(vocabulary.read("(* 8 byte_length)"), {});
  if (!bits || *bits <= 0 || !bits->fits_sint_p())
    throw GaveUp("a size in the manifest is out of range");
  const bool isField = hasPrimeModulus(vocabulary);
  for (unsigned choices = 0, openValues = 0; choices < 1U << openValues; ++choices) {
    PrimeRun run(signature, words, bits->get_ui(), isField, choices);
    for (const auto &[callee, call] : calls)
      run.follow(*callee, call);
    run.checkGives();
    openValues = std::max(openValues, run.openValues);
  }
}

} // namespace atomc::audit::exact
