#include "check/correct/driver/driver_run.h"

#include "support/watchdog.h"

#include <llvm/ADT/STLExtras.h>

namespace atomc::audit::exact {
namespace {

/// So many calls, and runs between them, pass between looks at the clock and the memory.
constexpr unsigned stretchesPerLook = 32;

[[noreturn]] void hasNoRule(const Formula &formula) {
  throw GaveUp("the proof of a driver has no rule for " + formula.text());
}

Word wordNamed(const Formula &formula, const Words &words) {
  const auto found = words.find(formula.head);
  if (!formula.isName() || found == words.end())
    hasNoRule(formula);
  return found->second;
}

std::string identityOf(Word word) {
  return (word.term ? '#' + std::to_string(word.term->id) + ':' : "") + std::to_string(word.bits);
}

bool isConstant(Word word) {
  return llvm::none_of(partsOf(word), [](const Part &part) { return part.word.term; });
}

mpz_class numberOf(Word word) {
  mpz_class number;
  unsigned at = 0;
  for (const Part &part : partsOf(word)) {
    if (part.word.term)
      throw GaveUp("a literal is not a constant");
    number |= mpz_class(part.word.bits) << std::exchange(at, at + part.width);
  }
  return number;
}

/// Whether a term is made of whole arrays, by nothing but selections.
bool isSelection(const Formula &formula) {
  return formula.operands.empty() ||
         ((formula.is("ite", 3) || formula.head == "entry") &&
          llvm::all_of(llvm::drop_begin(formula.operands), isSelection));
}

/// It is known only from a contract that gives it of the very same words.
bool isRelation(const Formula &formula) {
  return formula.head == "is_base" || formula.head == "sums_up" || formula.head == "sums_entries" ||
         formula.is("is_map", 1) || formula.is("is_entry", 2) || formula.is("is_sum", 2);
}

} // namespace

bool isTest(const Formula &formula) {
  return formula.is("same", 2) || formula.is("unit", 1) || formula.is("infinite", 1) ||
         formula.is("on_curve", 1) || formula.is("canonical", 1);
}

DriverRun::DriverRun(ExactDomain &core, const StandIns &calls, std::size_t mostWork)
    : core(core), terms(8 * core.architecture().pointerBytes), diagrams(mostWork), calls_(calls) {
  core.reset(terms);
  core.branchesOnData = true;
  core.settle = [this](Word word) -> std::optional<Bits> {
    Bits value = 0;
    for (unsigned index = 0; index < word.width(); ++index)
      if (const Node bit = control.bitOf(word, index); diagrams.implies(path, bit))
        value |= Bits{1} << index;
      else if (diagrams.both(path, bit) != Diagrams::no) {
        undecided_ = bit;
        return std::nullopt;
      }
    return value;
  };
  for (const std::uint32_t address : llvm::make_first_range(calls))
    core.stops.insert(address);
}

void DriverRun::follow(Node condition, Node matters) {
  if (condition == Diagrams::no)
    throw GaveUp("the proof has lost track of a loop");
  path = condition;
  meanings.care = diagrams.both(condition, matters);
}

bool DriverRun::runTo(std::optional<std::uint32_t> pause) {
  if (pause)
    core.stops.insert(*pause);
  undecided_.reset();
  try {
    do {
      if (++stretches_ % stretchesPerLook == 0) {
        deadline.enforce();
        if (memoryIsShort())
          throw GaveUp("its proof needs too much memory");
      }
      if (const auto call = calls_.find(core.pc()); call != calls_.end())
        summarize(*call->second);
      else if (!core.hasReturned())
        core.run();
    } while (!core.hasReturned() && core.pc() != pause);
  } catch (const GaveUp &reason) {
    if (undecided_)
      throw Undecided(reason.what(), *undecided_);
    throw;
  }
  return core.hasReturned();
}

Node DriverRun::meaningOf(Word word) const {
  if (meanings.constants && isConstant(word))
    return meanings.stored(numberOf(word));
  const auto found = meanings_.find(word.term);
  return found != meanings_.end() && word == word.term->whole() ? found->second
                                                                : meanings.garbage();
}

Word DriverRun::wordFor(Node meaning, unsigned width) {
  // From now on, a word may mean the base and yet be another number where that is no unit.
  unitBases.clear();
  const Word word = terms.input(width);
  giveMeaning(word, Diagrams::yes, meaning);
  return word;
}

void DriverRun::giveMeaning(Word word, Node when, Node meaning) {
  if (!word.term || word != word.term->whole())
    return;
  const Node known = diagrams.select(when, meaning, meaningOf(word));
  meanings_[word.term] = known;
}

Node DriverRun::contentOf(Word word) {
  if (word == Word{})
    return zeros();
  if (meanings.constants && isConstant(word))
    return meanings.literal("bytes", numberOf(word));
  const auto found = contents_.find(word.term);
  return found != contents_.end() && word == word.term->whole()
             ? found->second
             : meanings.named("bytes " + identityOf(word));
}

std::optional<Word> DriverRun::wordWith(Node content) const {
  for (const auto &[term, known] : contents_)
    if (known == content && content != meanings.garbage())
      return term->whole();
  return std::nullopt;
}

Node DriverRun::passes(const std::string &test, Node content) {
  return diagrams.pick(meanings.restricted(content), [&](Diagrams::Integer value) {
    return value == 0 ? Diagrams::no : meanings.test(test, diagrams.leaf(value));
  });
}

Node DriverRun::integer(Word bytes) {
  return isConstant(bytes) ? meanings.integer(numberOf(bytes))
                           : meanings.named("integer " + identityOf(bytes));
}

Node DriverRun::decoded(Word bytes) {
  if (!meanings.theory && contents_.contains(bytes.term) && bytes == bytes.term->whole())
    return meanings.apply("decoded", contentOf(bytes));
  if (!isConstant(bytes))
    return meanings.named("decoded " + identityOf(bytes));
  return decodedConstants.emplace_back(meanings.literal("decoded", numberOf(bytes)));
}

// The terms of contracts

Node DriverRun::integerOf(const Formula &formula, const Words &words) {
  if (formula.isNumber() && formula.value.fits_slong_p())
    return diagrams.leaf(formula.value.get_si());
  if (formula.is("mod", 2) && formula[1].value == 2)
    return control.bitOf(wordNamed(formula[0], words), 0);
  if (formula.head != "position")
    return control.valueOf(wordNamed(formula, words));
  Node position = diagrams.leaf(std::ssize(formula.operands));
  for (Diagrams::Integer index = std::ssize(formula.operands); index-- > 0;)
    position = diagrams.select(diagrams.equal(integerOf(formula[index], words), diagrams.leaf(2)),
                               diagrams.leaf(index), position);
  return position;
}

/// It is right where meanings matter. Nothing if an operand may be garbage there.
std::optional<Node> DriverRun::testOf(const Formula &formula, const Words &words) {
  const bool onBytes = formula.head == "on_curve" || formula.head == "canonical";
  const Node first = onBytes ? contentOf(formula[0], words) : valueOf(formula[0], words);
  const Node last = formula.operands.size() == 1 ? first : valueOf(formula[1], words);
  if (!meanings.isElement(first) || !meanings.isElement(last))
    return std::nullopt;
  return onBytes ? passes(formula.head, first) : meanings.test(formula.head, first, last);
}

Node DriverRun::conditionOf(const Formula &formula, const Words &words) {
  if (formula.isNumber())
    return formula.value != 0 ? Diagrams::yes : Diagrams::no;
  const auto isValue = [&](const Formula &operand, const Formula &number) {
    const Node wanted = integerOf(number, words);
    if (!operand.isName())
      return diagrams.equal(integerOf(operand, words), wanted);
    const Word word = wordNamed(operand, words);
    return control.equals(word, std::max(word.width(), bitLength(number.value)), wanted);
  };
  if (formula.is("=", 2) && formula[1].isNumber())
    return isValue(formula[0], formula[1]);
  if (formula.is("is_mask_of", 2) && formula[1].isNumber()) {
    const Node clear = isValue(formula[0], {});
    return diagrams.either(clear, isValue(formula[0], formula[1]));
  }
  if (formula.is("one_of", 2) && formula[1].isNumber())
    return diagrams.map(integerOf(formula[0], words),
                        [&](Diagrams::Integer value) { return value < formula[1].value; });
  if (formula.is("is_code", 1))
    return diagrams.either(isValue(formula[0], {.value = 1}), isValue(formula[0], {.value = 2}));
  if (formula.is("any_parity", 1))
    return Diagrams::yes;
  if (formula.head != "one_hot")
    hasNoRule(formula);
  Node none = Diagrams::yes;
  Node one = Diagrams::no;
  for (const Formula &code : formula.operands) {
    const Node isFalse = isValue(code, {.value = 1});
    const Node isTrue = isValue(code, {.value = 2});
    one = diagrams.either(diagrams.both(one, isFalse), diagrams.both(none, isTrue));
    none = diagrams.both(none, isFalse);
  }
  return one;
}

/// The meaning of a value, or of an array that is only selected.
Node DriverRun::valueOf(const Formula &formula, const Words &words) {
  if (formula.isName())
    return meaningOf(wordNamed(formula, words));
  // A constant is no element that a call has given.
  if (formula.isNumber())
    return meanings.garbage();
  if (formula.is("meaning", 1) && isSelection(formula[0]))
    return valueOf(formula[0], words);
  if (formula.is("point_of", 1) || formula.is("abscissa", 1) || formula.is("ordinate", 1))
    return meanings.apply(formula.head, contentOf(formula[0], words));
  if (formula.is("point_at", 2)) {
    const Node x = valueOf(formula[0], words);
    return meanings.pointAt(x, valueOf(formula[1], words));
  }
  if (formula.is("scale_of", 1)) {
    const Node scale = meanings.named("scale " + identityOf(wordNamed(formula[0], words)));
    return !scales.empty() && scales.back() == scale ? scale : scales.emplace_back(scale);
  }
  if (formula.is("named", 1))
    return meanings.named(formula[0].text());
  if (formula.is("integer", 1))
    return formula[0].isNumber() ? meanings.integer(formula[0].value)
                                 : integer(wordNamed(formula[0], words));
  if (formula.is("with_mask", 3)) {
    const Node value = valueOf(formula[0], words);
    const Node s = integerOf(formula[1], words);
    return meanings.withMask(value, s, integerOf(formula[2], words));
  }
  if (formula.is("decoded", 1))
    return formula[0].isNumber() ? meanings.literal("decoded", formula[0].value)
                                 : decoded(wordNamed(formula[0], words));
  if (formula.is("ite", 3)) {
    const Node condition = conditionOf(formula[0], words);
    const Node chosen = valueOf(formula[1], words);
    return diagrams.select(condition, chosen, valueOf(formula[2], words));
  }
  if (formula.head == "entry")
    return diagrams.pick(integerOf(formula.operands.at(0), words), [&](Diagrams::Integer index) {
      return index >= 0 && index + 1 < std::ssize(formula.operands)
                 ? valueOf(formula[index + 1], words)
                 : meanings.garbage();
    });
  if (formula.is("halved", 1) || formula.is("reciprocal", 1))
    return meanings.apply(formula.head, valueOf(formula[0], words));
  if (!formula.is("plus", 2) && !formula.is("minus", 2) && !formula.is("times", 2))
    hasNoRule(formula);
  const Node left = valueOf(formula[0], words);
  return meanings.apply(formula.head, left, valueOf(formula[1], words));
}

/// It is right where meanings matter.
Node DriverRun::contentOf(const Formula &formula, const Words &words) {
  if (formula.isName() || formula == Formula{})
    return contentOf(formula.isName() ? wordNamed(formula, words) : Word{});
  if (formula.is("encoded", 1))
    return encoded(valueOf(formula[0], words));
  if (formula.is("cofactor", 1))
    return meanings.apply(formula.head, contentOf(formula[0], words));
  if (formula.is("encoded_pair", 2)) {
    const Node first = valueOf(formula[0], words);
    return meanings.apply(formula.head, first, valueOf(formula[1], words));
  }
  if (!formula.is("ite", 3) || !isTest(formula[0]))
    hasNoRule(formula);
  const std::optional<Node> condition = testOf(formula[0], words);
  const Node chosen = contentOf(formula[1], words);
  return condition ? diagrams.select(*condition, chosen, contentOf(formula[2], words))
                   : meanings.garbage();
}

/// Equal descriptions are equal numbers.
std::string DriverRun::describe(const Formula &formula, const Words &words) const {
  if (formula.operands.empty())
    return formula.isName() ? identityOf(wordNamed(formula, words)) : formula.text();
  std::string text = '(' + formula.head;
  for (const Formula &operand : formula.operands)
    text += ' ' + describe(operand, words);
  return text + ')';
}

/// Whether a need is met wherever meanings matter, and one about control everywhere.
bool DriverRun::meetsNeed(const Formula &conjunct, const Words &words) {
  if (conjunct == Formula{"ready"})
    return !context.empty() && diagrams.implies(meanings.care, ready) &&
           llvm::all_of(context, [&](const auto &member) {
             const auto passed = words.find(member.first);
             return passed != words.end() && passed->second == member.second;
           });
  if (conjunct.is("element", 1) && isSelection(conjunct[0]))
    return meanings.isElement(valueOf(conjunct[0], words));
  if (conjunct.is("same", 2)) {
    const Node first = valueOf(conjunct[0], words);
    return meanings.isElement(first) &&
           meanings.restricted(first) == meanings.restricted(valueOf(conjunct[1], words));
  }
  if (conjunct.is("is_point", 2))
    return meanings.isElement(valueOf({"point_at", conjunct.operands}, words));
  if (conjunct.is("is_base", 1) && conjunct[0].is("ite", 3))
    return meetsNeed({"is_base", {conjunct[0][1]}}, words) &&
           meetsNeed({"is_base", {conjunct[0][2]}}, words);
  if (conjunct.is("is_entry", 2) && conjunct[1].head == "entry" && !conjunct[1].isName())
    return meanings.isElement(valueOf(conjunct[1], words)) &&
           llvm::all_of(llvm::drop_begin(conjunct[1].operands), [&](const Formula &each) {
             return meetsNeed({"is_entry", {conjunct[0], each}}, words);
           });
  if (isRelation(conjunct))
    return relations_.contains(describe(conjunct, words));
  return diagrams.implies(path, conditionOf(conjunct, words));
}

void DriverRun::assumeEqual(const Formula &conjunct, Node when, bool always, Callee::Call &call) {
  const Formula &value = conjunct[1];
  const Word output = wordNamed(conjunct[0], call.words);
  Word &word = call.words[conjunct[0].head];
  const unsigned width = output.width();
  // An earlier conjunct has said what it is.
  if (!is(output, Term::Op::Input) && conjunct[0].head != "result")
    return;
  // What is computed from numbers is known only where the needs are, and so where meanings matter.
  const bool unconditional =
      when == Diagrams::yes &&
      (always || meanings.theory || llvm::all_of(call.signature->needs.conjuncts(), isControl));
  if (conjunct[0].head == "n") {
    if (diagrams.implies(meanings.care, when))
      modulus = wordNamed(value, call.words);
  } else if (value.is("ite", 3) && value[1].value == twoTo(width) - 1 && value[2] == Formula{}) {
    const Formula &test = value[0];
    Node bit = 0;
    Node known = unconditional ? when : diagrams.both(when, meanings.care);
    // Whether the base is a unit decides which inputs matter, so it is known for more of them.
    if (test.is("unit", 1) && !unitBases.empty() &&
        unitBases.contains(valueOf(test[0], call.words))) {
      std::tie(bit, known) =
          std::pair(unitBases.at(valueOf(test[0], call.words)), diagrams.both(when, ready));
    } else if (isTest(test)) {
      const std::optional<Node> passed = testOf(test, call.words);
      if (!passed)
        return;
      std::tie(bit, known) = std::pair(*passed, diagrams.both(when, meanings.care));
    } else {
      bit = conditionOf(test, call.words);
    }
    const auto maskOf = [&](Node node) {
      return signExtended(control.wordOf(terms, node), 1, width);
    };
    const Word mask = maskOf(diagrams.both(known, bit));
    word = mask | (maskOf(diagrams.negated(known)) & output);
  } else if (unconditional && value.isName()) {
    word = wordNamed(value, call.words);
  } else if (value.isNumber() && value.value.fits_ulong_p() && value.value < twoTo(width) &&
             unconditional) {
    word = Word::constant(value.value.get_ui());
  } else if (isSelection(value) && !value.isNumber() &&
             (value.head != "ite" || !isTest(value[0]))) {
    const Node known = always || unconditional ? when : diagrams.both(when, meanings.care);
    giveMeaning(output, known, valueOf(value, call.words));
  } else {
    const Node known = always && value.isNumber() ? when : diagrams.both(when, meanings.care);
    const Node content = contentOf(value, call.words);
    const Node before = contents_.emplace(output.term, meanings.garbage()).first->second;
    contents_[output.term] = diagrams.select(known, content, before);
  }
}

/// What it cannot use is dropped, which leaves an output unknown.
void DriverRun::assume(const Formula &formula, Node when, Trust trust, Callee::Call &call) {
  const auto isOutput = [&](const Formula &name) {
    return name.isName() &&
           (name.head == "result" || llvm::any_of(call.signature->slots, [&](const Slot &slot) {
              return slot.output == name.head;
            }));
  };
  for (const Formula &conjunct : formula.conjuncts())
    if (isRelation(conjunct) || (conjunct.is("=>", 2) && isRelation(conjunct[0]))) {
      if (when == Diagrams::yes && trust.whole &&
          (isRelation(conjunct) || meetsNeed(conjunct[0], call.words)))
        relate(isRelation(conjunct) ? conjunct : conjunct[1], call.words);
    } else if (conjunct.is("=>", 2) && isTest(conjunct[0])) {
      if (const std::optional<Node> passed = testOf(conjunct[0], call.words))
        assume(conjunct[1], diagrams.both(when, diagrams.both(*passed, meanings.care)), trust,
               call);
    } else if (conjunct.is("=>", 2)) {
      assume(conjunct[1], diagrams.both(when, conditionOf(conjunct[0], call.words)), trust, call);
    } else if (conjunct == Formula{"ready"}) {
      if (!context.empty())
        throw GaveUp("it sets up a second context");
      for (const Slot &slot : call.signature->slots)
        // The field's operations do not depend on a curve's constants.
        if (slot.inContext && !slot.output.empty() &&
            !(meanings.theory && slot.output == "constants"))
          context[slot.output] = call.words.at(slot.output);
      ready = when;
    } else if (conjunct.is("is_mask_of", 2) && isOutput(conjunct[0]) && trust.always &&
               when == Diagrams::yes) {
      Word &word = call.words.at(conjunct[0].head);
      if (conjunct[1].value == twoTo(word.width()) - 1)
        word = signExtended(terms.input(1), 1, word.width());
    } else if (conjunct.is("holds", 2) && isOutput(conjunct[0])) {
      const Node meaning = conjunct[1] != Formula{"arbitrary"} ? valueOf(conjunct[1], call.words)
                           : trust.whole ? decodedConstants.emplace_back(meanings.fresh())
                                         : meanings.garbage();
      giveMeaning(call.words.at(conjunct[0].head), when, meaning);
    } else if (conjunct.is("element", 1) && isOutput(conjunct[0]) && trust.whole) {
      const Word word = call.words.at(conjunct[0].head);
      if (!meanings.isElement(meaningOf(word)))
        giveMeaning(word, when, meanings.fresh());
    } else if (conjunct.is("nonzero", 1) && meanings.theory && when == Diagrams::yes) {
      if (const auto value = diagrams.constantOf(valueOf(conjunct[0], call.words)); value > 0)
        meanings.theory->assumeNonzero(*value);
    } else if (conjunct.is("=", 2) && isOutput(conjunct[0])) {
      assumeEqual(conjunct, when, trust.always, call);
    }
}

void DriverRun::assumeAsFarAsMet(Callee::Call &call) {
  const Values constants = constantsAmong(call.words);
  bool controlled = true;
  bool met = true;
  for (const Formula &conjunct : call.signature->needs.conjuncts())
    for (const Formula &part : fold(conjunct, constants).conjuncts())
      if (bool &flag = isControl(conjunct) ? controlled : met; flag)
        flag = meetsNeed(part, call.words);
  if (controlled)
    assume(fold(call.signature->always, constants), Diagrams::yes, {.always = true}, call);
  if (controlled && met)
    assume(fold(call.signature->gives, constants), Diagrams::yes, {.whole = true}, call);
}

void DriverRun::summarize(Callee &callee) {
  Callee::Call call = callee.enter(core);
  const Signature &signature = *call.signature;
  uses.emplace(&callee, call.shape);
  if (meanings.theory) {
    assumeAsFarAsMet(call);
    return Callee::leave(core, call);
  }
  bool whole = true;
  for (const Formula &conjunct : signature.needs.conjuncts()) {
    if (meetsNeed(conjunct, call.words))
      continue;
    // What is no element means garbage, and so does all that is computed from it.
    whole = false;
    if (!conjunct.is("element", 1) || !signature.gives.contains({"meaning", conjunct.operands}))
      core.giveUp("calls '" + callee.routine().symbol + "' where " + conjunct.text() +
                  " may not hold");
  }
  assume(signature.always, Diagrams::yes, {.always = true}, call);
  assume(signature.gives, Diagrams::yes, {.whole = whole}, call);
  Callee::leave(core, call);
}

} // namespace atomc::audit::exact
