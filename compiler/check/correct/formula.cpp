#include "check/correct/formula.h"

#include "algebra/integers.h"
#include "curves/field.h"
#include "support/diagnostic.h"
#include "support/number.h"

#include <llvm/ADT/STLExtras.h>

namespace atomc::audit::exact {
namespace {

// A manifest holds formulas, so none may be too deep or too large to work on.
constexpr unsigned deepestFormula = 64;
constexpr std::size_t mostFormulaParts = 1 << 14;
constexpr unsigned mostFormulaBits = 1 << 17;
constexpr unsigned mostBinaryBits = 1 << 14;

[[noreturn]] void refuseFormula() {
  throw Error("a contract of the runtime is damaged", "compile again");
}

void skipSpace(llvm::StringRef &text) {
  while ((text = text.ltrim()).starts_with(";"))
    text = text.split('\n').second;
}

Formula parse(llvm::StringRef &text, unsigned depth) {
  skipSpace(text);
  const bool applies = text.consume_front("(");
  const llvm::StringRef word = text.take_front(text.find_first_of("(); \t\r\n"));
  if (word.empty() || depth > deepestFormula)
    refuseFormula();
  text = text.drop_front(word.size());
  if (const std::optional<mpz_class> number = parseNatural(word); number && !applies)
    return {.value = *number};
  Formula formula{word.str()};
  while (applies && (skipSpace(text), !text.consume_front(")")))
    formula.operands.push_back(parse(text, depth + 1));
  return formula;
}

/// A fraction modulo a number that its denominator is coprime to.
std::optional<mpz_class> residueOf(const mpq_class &value, const mpz_class &modulus) {
  mpz_class inverse;
  if (modulus <= 0 || !mpz_invert(inverse.get_mpz_t(), value.get_den_mpz_t(), modulus.get_mpz_t()))
    return std::nullopt;
  return algebra::floorModulo<mpz_class>(value.get_num() * inverse, modulus);
}

std::optional<mpq_class> applyWithoutCarries(const Formula &formula,
                                             const std::vector<mpq_class> &x) {
  mpz_class sum;
  for (const mpq_class &operand : x) {
    if (operand < 0 || operand.get_den() != 1 || bitLength(operand.get_num()) > mostBinaryBits)
      return std::nullopt;
    sum ^= operand.get_num();
  }
  if (formula.head == "xor")
    return sum;
  if (x.back() <= 1)
    return std::nullopt;
  const auto field = curves::Field::binary(x.back().get_num());
  if (formula.head == "binary_product")
    return field.multiply(x[0].get_num(), x[1].get_num());
  return field.invert(field.multiply(x[0].get_num(), 1)).value_or(0);
}

std::optional<mpq_class> applyFunction(const Formula &formula, const std::vector<mpq_class> &x) {
  const auto truth = [](bool holds) { return mpq_class(holds ? 1 : 0); };
  const auto count = [&](int value) { return std::ranges::count(x, value); };
  mpq_class result = formula.head == "*" ? 1 : 0;
  if (formula.head == "+" || formula.head == "*") {
    for (const mpq_class &operand : x)
      result = formula.head == "+" ? mpq_class(result + operand) : mpq_class(result * operand);
    return bitLength(result.get_num()) <= mostFormulaBits ? std::optional(result) : std::nullopt;
  }
  if (formula.head == "xor" || formula.is("binary_product", 3) || formula.is("binary_inverse", 2))
    return applyWithoutCarries(formula, x);
  if (formula.head == "one_hot")
    return truth(count(2) == 1 && count(1) + 1 == std::ssize(x));
  if (formula.is("is_code", 1))
    return truth(x[0] == 1 || x[0] == 2);
  if (formula.head == "position")
    return mpq_class(std::ranges::find(x, 2) - x.begin());
  if (formula.is("any_parity", 1))
    return 1;
  if (formula.is("two_to", 1) && x[0] >= 0 && x[0] <= mostFormulaBits)
    return mpz_class(1) << x[0].get_num().get_ui();
  if (formula.is("-", 2))
    return x[0] - x[1];
  if (formula.is("over", 2) && x[1] != 0)
    return x[0] / x[1];
  if (formula.is("=", 2))
    return truth(x[0] == x[1]);
  if (formula.is("<", 2) || formula.is("one_of", 2))
    return truth(x[0] < x[1]);
  if (formula.is("<=", 2))
    return truth(x[0] <= x[1]);
  if (formula.is("is_mask_of", 2))
    return truth(x[0] == 0 || x[0] == x[1]);
  if (formula.is("mod", 2))
    return residueOf(x[0], x[1].get_num());
  if (formula.is("bits", 3) && x[1] >= 0 && x[2] >= 0 && x[1] + x[2] <= mostFormulaBits)
    return residueOf(mpz_class(x[0].get_num() >> x[1].get_num().get_ui()),
                     mpz_class(1) << x[2].get_num().get_ui());
  if (formula.is("congruent_by", 3))
    return truth(residueOf(x[0] - x[1], x[2].get_num()) == 0);
  if (formula.is("gcd", 2) || formula.is("coprime", 2))
    if (const std::optional<mpz_class> residue = residueOf(x[0], x[1].get_num())) {
      const mpz_class common = gcd(*residue, x[1].get_num());
      return formula.head == "gcd" ? mpq_class(common) : truth(common == 1);
    }
  if (formula.is("some_inverse", 2) && x[0] != 0)
    return residueOf(1 / x[0], x[1].get_num());
  if (formula.is("quotient", 2) && x[1] != 0)
    return x[0] / x[1];
  if (formula.is("inverts", 3))
    return truth(residueOf(x[0] * x[1] + 1, x[2].get_num()) == 0);
  return std::nullopt;
}

/// The operand that a choice comes to, if its first operand is a number.
std::optional<Formula> chosenBy(const Formula &formula) {
  if (formula.operands.empty() || !formula[0].isNumber())
    return std::nullopt;
  const mpz_class &first = formula[0].value;
  if (formula.is("ite", 3))
    return formula[first != 0 ? 1 : 2];
  if (formula.is("=>", 2))
    return first != 0 ? formula[1] : Formula{.value = 1};
  if (formula.head == "entry" && first >= 0 && first + 1 < formula.operands.size())
    return formula[first.get_ui() + 1];
  return std::nullopt;
}

/// `fraction` is set if the folded formula is a constant, even one that is no integer.
Formula foldInto(const Formula &formula, const Values &values, std::optional<mpq_class> &fraction) {
  Formula folded{.head = formula.head, .value = formula.value};
  if (const auto known = values.find(formula.head); formula.isName() && known != values.end())
    folded = {.value = known->second};
  std::vector<mpq_class> constants;
  for (const Formula &operand : formula.operands) {
    std::optional<mpq_class> constant;
    folded.operands.push_back(foldInto(operand, values, constant));
    if (constant)
      constants.push_back(*constant);
  }
  if (formula.head == "and") {
    std::erase(folded.operands, Formula{.value = 1});
    if (folded.operands.empty() || llvm::is_contained(folded.operands, Formula{}))
      folded = {.value = folded.operands.empty()};
  } else if (const std::optional<Formula> chosen = chosenBy(folded)) {
    return foldInto(*chosen, {}, fraction);
  } else if (!constants.empty() && constants.size() == folded.operands.size()) {
    fraction = applyFunction(folded, constants);
    if (fraction && fraction->get_den() == 1)
      folded = {.value = fraction->get_num()};
  }
  if (folded.isNumber())
    fraction = folded.value;
  return folded;
}

std::optional<mpz_class> meetConjunct(const Formula &conjunct, const Subject &subject,
                                      const Values &values) {
  const mpz_class &value = values.at(subject.name);
  std::optional<mpq_class> other;
  foldInto(conjunct[1], values, other);
  const std::optional<mpz_class> last = evaluate(conjunct.operands.back(), values);
  if (!other || !last)
    return std::nullopt;
  if (conjunct[0].is("mod", 2))
    return value - residueOf(value, conjunct[0][1].value).value_or(0) + *last;
  if (conjunct.head == "=" || conjunct.head == "equal_by" || conjunct.head == "short_of")
    return mpz_class(*other / subject.factor);
  if (conjunct.head == "<" || conjunct.head == "<=")
    return residueOf(value, *last + (conjunct.head == "<=" ? 1 : 0));
  if (conjunct.head == "congruent_by")
    return residueOf(*other / subject.factor, *last);
  if (conjunct.head == "inverts" && *other != 0)
    return residueOf(-1 / *other, *last);
  return std::nullopt;
}

} // namespace

bool Formula::contains(const Formula &part) const {
  return *this == part ||
         llvm::any_of(operands, [&](const Formula &operand) { return operand.contains(part); });
}

void Formula::collectNames(std::set<std::string> &names) const {
  if (isName())
    names.insert(head);
  for (const Formula &operand : operands)
    operand.collectNames(names);
}

std::vector<Formula> Formula::conjuncts() const {
  if (head != "and")
    return *this == Formula{.value = 1} ? std::vector<Formula>{} : std::vector{*this};
  std::vector<Formula> all;
  for (const Formula &operand : operands)
    llvm::append_range(all, operand.conjuncts());
  return all;
}

std::string Formula::text() const {
  if (isNumber())
    return value > 0xffff && mpz_popcount(value.get_mpz_t()) == 1
               ? "2^" + std::to_string(bitLength(value) - 1)
               : value.get_str();
  std::string out = head;
  for (const Formula &operand : operands)
    out += ' ' + operand.text();
  return operands.empty() ? out : '(' + out + ')';
}

void Vocabulary::add(llvm::StringRef text) {
  while (skipSpace(text), !text.empty()) {
    const Formula definition = parse(text, 0);
    if (!definition.is("define", 2))
      refuseFormula();
    definitions_[definition[0].head] = {definition[0].operands, definition[1]};
  }
}

Formula Vocabulary::read(llvm::StringRef text) const {
  if (text.empty())
    return {.value = 1};
  const Formula formula = parse(text, 0);
  if (!text.trim().empty())
    refuseFormula();
  return expand(formula);
}

std::vector<Formula> Vocabulary::listOf(const std::string &name) const {
  const auto found = definitions_.find(name);
  return found == definitions_.end() ? std::vector<Formula>{} : found->second.body.operands;
}

Formula Vocabulary::expand(const Formula &formula) const {
  std::size_t room = mostFormulaParts;
  return expand(formula, {}, 0, room);
}

Formula Vocabulary::expand(const Formula &formula, const std::map<std::string, Formula> &arguments,
                           unsigned depth, std::size_t &room) const {
  if (depth > deepestFormula || room-- == 0)
    refuseFormula();
  // An argument is expanded already, and going over it again counts its parts.
  if (const auto argument = arguments.find(formula.head); argument != arguments.end())
    return expand(argument->second, {}, depth + 1, room);
  Formula expanded{.head = formula.head, .value = formula.value};
  for (const Formula &operand : formula.operands)
    expanded.operands.push_back(expand(operand, arguments, depth + 1, room));
  const auto definition = definitions_.find(formula.head);
  if (definition == definitions_.end())
    return expanded;
  const auto &[parameters, body] = definition->second;
  if (parameters.size() != expanded.operands.size())
    refuseFormula();
  std::map<std::string, Formula> inner;
  for (const auto &[parameter, operand] : llvm::zip(parameters, expanded.operands))
    inner[parameter.head] = operand;
  return expand(body, inner, depth + 1, room);
}

Formula fold(const Formula &formula, const Values &values) {
  std::optional<mpq_class> fraction;
  return foldInto(formula, values, fraction);
}

std::optional<mpz_class> evaluate(const Formula &formula, const Values &values) {
  const Formula folded = fold(formula, values);
  return folded.isNumber() ? std::optional(folded.value) : std::nullopt;
}

std::optional<Subject> subjectOf(const Formula &conjunct) {
  if (conjunct.operands.size() < 2)
    return std::nullopt;
  const Formula &first = conjunct[0];
  if (first.isName())
    return Subject{first.head};
  if ((first.is("*", 2) || first.is("mod", 2)) && first[0].isName() && first[1].isNumber() &&
      first[1].value > 0)
    return Subject{first[0].head, first.head == "*" ? first[1].value : 1};
  return std::nullopt;
}

void meet(const Formula &formula, Values &values, const std::set<std::string> &names) {
  for (const Formula &conjunct : formula.conjuncts())
    if (const std::optional<Subject> subject = subjectOf(conjunct);
        subject && names.contains(subject->name))
      if (const std::optional<mpz_class> value = meetConjunct(conjunct, *subject, values))
        values[subject->name] = *value;
}

} // namespace atomc::audit::exact
