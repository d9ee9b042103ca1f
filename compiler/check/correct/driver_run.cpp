#include "check/correct/driver_run.h"

#include <llvm/ADT/STLExtras.h>

namespace atomc::audit::exact {
namespace {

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
  return formula.isName() || ((formula.is("ite", 3) || formula.head == "entry") &&
                              llvm::all_of(llvm::drop_begin(formula.operands), isSelection));
}

} // namespace

DriverRun::DriverRun(ExactDomain &core, const StandIns &calls, std::size_t mostWork)
    : core(core), terms(8 * core.architecture().pointerBytes), diagrams(mostWork), calls_(calls) {
  core.reset(terms);
  core.branchesOnData = true;
  core.settle = [this](Word word) -> std::optional<Bits> {
    Bits value = 0;
    for (unsigned index = 0; index < word.width(); ++index)
      if (const Node bit = control.bitOf(word, index); diagrams.implies(path, bit))
        value |= Bits{1} << index;
      else if (diagrams.both(path, bit) != Diagrams::no)
        return std::nullopt;
    return value;
  };
  for (const std::uint32_t address : llvm::make_first_range(calls))
    core.stops.insert(address);
}

void DriverRun::follow(Node condition, Node matters) {
  path = condition;
  meanings.care = diagrams.both(condition, matters);
}

bool DriverRun::runTo(std::optional<std::uint32_t> pause) {
  if (pause)
    core.stops.insert(*pause);
  do {
    if (const auto call = calls_.find(core.pc()); call != calls_.end())
      summarize(*call->second);
    else if (!core.hasReturned())
      core.run();
  } while (!core.hasReturned() && core.pc() != pause);
  return core.hasReturned();
}

Node DriverRun::meaningOf(Word word) const {
  const auto found = meanings_.find(word.term);
  return found != meanings_.end() && word == word.term->whole() ? found->second
                                                                : meanings.garbage();
}

Word DriverRun::wordFor(Node meaning, unsigned width) {
  const Word word = terms.input(width);
  meanings_[word.term] = meaning;
  return word;
}

Node DriverRun::decoded(Word bytes) {
  const Node value = meanings.named("decoded " + identityOf(bytes));
  if (llvm::none_of(partsOf(bytes), [](const Part &part) { return part.word.term; }))
    decodedConstants.push_back(value);
  return value;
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

Node DriverRun::conditionOf(const Formula &formula, const Words &words) {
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
  if (formula == Formula{})
    return zeros();
  if (formula.is("meaning", 1) && isSelection(formula[0]))
    return valueOf(formula[0], words);
  if (formula.is("integer", 1))
    return meanings.integer(formula[0].isNumber() ? formula[0].value
                                                  : numberOf(wordNamed(formula[0], words)));
  if (formula.is("decoded", 1))
    return decoded(wordNamed(formula[0], words));
  if (formula.is("ite", 3)) {
    const Node condition = conditionOf(formula[0], words);
    const Node chosen = valueOf(formula[1], words);
    return diagrams.select(condition, chosen, valueOf(formula[2], words));
  }
  if (formula.head == "entry")
    return diagrams.pick(integerOf(formula.operands.at(0), words), [&](Diagrams::Integer index) {
      return index + 1 < std::ssize(formula.operands) ? valueOf(formula[index + 1], words)
                                                      : meanings.garbage();
    });
  if (formula.is("halved", 1) || formula.is("reciprocal", 1) || formula.is("encoded", 1))
    return meanings.apply(formula.head, valueOf(formula[0], words));
  if (!formula.is("plus", 2) && !formula.is("minus", 2) && !formula.is("times", 2))
    hasNoRule(formula);
  const Node left = valueOf(formula[0], words);
  return meanings.apply(formula.head, left, valueOf(formula[1], words));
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

/// Whether a need that is not about control is met wherever meanings matter.
bool DriverRun::meetsNeed(const Formula &conjunct, const Callee::Call &call) {
  if (conjunct == Formula{"ready"})
    return !context.empty() && diagrams.implies(meanings.care, ready) &&
           llvm::all_of(context, [&](const auto &member) {
             const auto passed = call.words.find(member.first);
             return passed != call.words.end() && passed->second == member.second;
           });
  // What is no element means garbage, and so does all that is computed from it.
  if (conjunct.is("element", 1))
    return call.signature->gives.contains({"meaning", conjunct.operands});
  if (!conjunct.is("=", 2))
    hasNoRule(conjunct);
  const Word word = wordNamed(conjunct[0], call.words);
  const auto known = descriptions_.find(word.term);
  return known != descriptions_.end() && word == word.term->whole() &&
         known->second == describe(conjunct[1], call.words);
}

void DriverRun::assumeEqual(const Formula &conjunct, Node when, bool always, Callee::Call &call) {
  const Formula &value = conjunct[1];
  const Word output = wordNamed(conjunct[0], call.words);
  Word &word = call.words[conjunct[0].head];
  const unsigned width = output.width();
  // What is computed from numbers is known only where the needs are, and so where meanings matter.
  const bool unconditional = when == Diagrams::yes &&
                             (always || llvm::all_of(call.signature->needs.conjuncts(), isControl));
  if (conjunct[0].head == "n") {
    if (diagrams.implies(meanings.care, when))
      modulus = wordNamed(value, call.words);
  } else if (value.is("ite", 3) && value[1].value == twoTo(width) - 1 && value[2] == Formula{}) {
    const Formula &test = value[0];
    Node bit = 0;
    Node known = unconditional ? when : diagrams.both(when, meanings.care);
    if (test.is("same", 2) || test.is("unit", 1)) {
      const Node first = valueOf(test[0], call.words);
      const Node last = valueOf(test.operands.back(), call.words);
      if (!meanings.isElement(first) || !meanings.isElement(last))
        return;
      // Whether the base is a unit decides which inputs matter, so it is known for more of them.
      if (test.head == "unit" && unitBase && first == unitBase->first)
        std::tie(bit, known) = std::pair(unitBase->second, diagrams.both(when, ready));
      else
        bit = meanings.test(test.head, first, last);
    } else {
      bit = conditionOf(test, call.words);
    }
    const auto maskOf = [&](Node node) {
      return signExtended(control.wordOf(terms, node), 1, width);
    };
    const Word mask = maskOf(diagrams.both(known, bit));
    word = mask | (maskOf(diagrams.negated(known)) & output);
  } else if (unconditional && (value.isName() || (value.isNumber() && value.value.fits_ulong_p() &&
                                                  conjunct[0].head == "valid"))) {
    word = value.isName() ? wordNamed(value, call.words) : Word::constant(value.value.get_ui());
  } else if (unconditional && value.head == "mod") {
    descriptions_[output.term] = describe(value, call.words);
  } else {
    const Node known = always || unconditional ? when : diagrams.both(when, meanings.care);
    const Node meaning = valueOf(value, call.words);
    meanings_[output.term] = diagrams.select(known, meaning, meaningOf(output));
  }
}

/// What it cannot use is dropped, which leaves an output unknown.
void DriverRun::assume(const Formula &formula, Node when, bool always, Callee::Call &call) {
  const auto isOutput = [&](const Formula &name) {
    return name.isName() &&
           (name.head == "result" || llvm::any_of(call.signature->slots, [&](const Slot &slot) {
              return slot.output == name.head;
            }));
  };
  for (const Formula &conjunct : formula.conjuncts())
    if (conjunct.is("=>", 2)) {
      assume(conjunct[1], diagrams.both(when, conditionOf(conjunct[0], call.words)), always, call);
    } else if (conjunct == Formula{"ready"}) {
      if (!context.empty())
        throw GaveUp("it sets up a second context");
      for (const Slot &slot : call.signature->slots)
        if (slot.inContext && !slot.output.empty())
          context[slot.output] = call.words.at(slot.output);
      ready = when;
    } else if (conjunct.is("is_mask_of", 2) && isOutput(conjunct[0]) && always &&
               when == Diagrams::yes) {
      Word &word = call.words.at(conjunct[0].head);
      if (conjunct[1].value == twoTo(word.width()) - 1)
        word = signExtended(terms.input(1), 1, word.width());
    } else if (conjunct.is("holds", 2) && isOutput(conjunct[0]) && when == Diagrams::yes) {
      const Node meaning = valueOf(conjunct[1], call.words);
      meanings_[call.words.at(conjunct[0].head).term] = meaning;
    } else if (conjunct.is("=", 2) && isOutput(conjunct[0])) {
      assumeEqual(conjunct, when, always, call);
    }
}

void DriverRun::summarize(Callee &callee) {
  Callee::Call call = callee.enter(core);
  const Signature &signature = *call.signature;
  for (const Formula &conjunct : signature.needs.conjuncts())
    if (isControl(conjunct) ? !diagrams.implies(path, conditionOf(conjunct, call.words))
                            : !meetsNeed(conjunct, call))
      core.giveUp("calls '" + callee.routine().symbol + "' where " + conjunct.text() +
                  " may not hold");
  uses.emplace(&callee, call.shape);
  assume(signature.always, Diagrams::yes, true, call);
  assume(signature.gives, Diagrams::yes, false, call);
  Callee::leave(core, call);
}

} // namespace atomc::audit::exact
