#include "check/correct/routine_proof.h"

#include "check/correct/algebra/bit_logic.h"
#include "check/correct/algebra/logic.h"
#include "check/correct/algebra/series.h"
#include "check/correct/algebra/units.h"
#include "check/correct/features.h"
#include "check/correct/invocation.h"

#include <llvm/ADT/STLExtras.h>

namespace atomc::audit::exact {
namespace {

/// For all the cases of a routine, and for one. The algebra of a longer run would take minutes and
/// gigabytes.
constexpr std::uint64_t stepsPerRoutine = 12'000'000;
constexpr std::uint64_t stepsPerRun = 640'000;
/// Bits cost less. A product in the largest named binary field needs more, in C on an AVR.
constexpr std::uint64_t stepsPerRunOnBits = 2'000'000;
/// Each kernel is proved once for each CPU path. This allows products of 4096 bits.
constexpr std::uint64_t stepsPerHostRun = 80'000;

/// The outputs that are masks whatever the numbers are, as long as the control is valid.
std::vector<std::string> masksOf(const Signature &signature) {
  std::vector<Formula> sure = signature.always.conjuncts();
  if (llvm::all_of(signature.needs.conjuncts(), isControl))
    llvm::append_range(sure, signature.gives.conjuncts());
  std::vector<std::string> names;
  const auto add = [&](const std::string &name, unsigned bytes) {
    const Formula ones{.value = twoTo(8 * bytes) - 1};
    if (llvm::any_of(sure, [&](const Formula &given) {
          return (given.is("is_mask_of", 2) && given[0] == Formula{name} && given[1] == ones) ||
                 (given.is("=", 2) && given[0] == Formula{name} && given[1].is("ite", 3) &&
                  given[1][1] == ones && given[1][2] == Formula{});
        }))
      names.push_back(name);
  };
  if (signature.resultBytes != 0)
    add("result", signature.resultBytes);
  for (const Slot &slot : signature.slots)
    if (!slot.output.empty())
      add(slot.output, slot.bytes);
  return names;
}

class RoutineProver {
public:
  RoutineProver(ExactDomain &core, Oracle &oracle, const Use &use, const StandIns &kernels)
      : core_(core), oracle_(oracle), symbol_(use.first->routine().symbol),
        interior_(use.first->routine().interior), signature_(use.first->signatureFor(use.second)),
        callee_(*use.first), kernels_(kernels),
        byBits_(use.first->routine().method == Method::Bits) {}

  RoutineProof proof;

  void run() {
    core_.stepsLeft = stepsPerRoutine;
    const std::vector<Case> cases = casesOf(signature_);
    // One run must show the effects of every call.
    if (interior_ && (cases.size() != 1 ||
                      !llvm::all_of(signature_.parameters, std::mem_fn(&Parameter::isPointer))))
      throw GaveUp("it takes more than separate arrays");
    while (paths_.next())
      provePath(cases);
  }

  void provePath(const std::vector<Case> &cases) {
    checksControl_ = true;
    for (auto first = cases.begin(); first != cases.end();) {
      const auto end = std::find_if(first, cases.end(), [&](const Case &each) {
        return each.control != first->control || each.parities != first->parities;
      });
      proveSharings({&*first, static_cast<std::size_t>(end - first)});
      first = end;
    }
    if (!cases.empty() && !cases[0].control.empty())
      proveHarmless();
  }

  /// For control that is not valid too. Its callees are harmless for theirs.
  void proveHarmless() {
    core_.stepsLeft = stepsPerRoutine;
    checksControl_ = false;
    Terms terms(8 * core_.architecture().pointerBytes);
    for (const std::vector<unsigned> &sharing : sharingsOf(signature_)) {
      Words words;
      for (const Slot &slot : signature_.slots)
        words[slot.input] = terms.input(8 * slot.bytes);
      execute(terms, {.sharing = sharing}, words);
    }
  }

private:
  bool isX86() const { return core_.architecture().core->isa->family == target::Family::X86; }

  /// The first proof covers separate arrays that hold equal numbers. So it also covers shared ones,
  /// where they leave the very same terms as those do, or as the first run did.
  void proveSharings(llvm::ArrayRef<Case> cases) {
    Terms terms(8 * core_.architecture().pointerBytes);
    const Case &apart = cases.front();
    Words inputs;
    for (const Slot &slot : signature_.slots) {
      const auto control = apart.control.find(slot.input);
      const auto parity = apart.parities.find(slot.input);
      inputs[slot.input] = control != apart.control.end()
                               ? Word::constant(control->second.get_ui())
                               : terms.input(8 * slot.bytes, parity != apart.parities.end()
                                                                 ? std::optional(parity->second)
                                                                 : std::nullopt);
    }
    std::optional<Words> firstOutputs;
    for (const Case &each : cases) {
      Words words = inputs;
      const Words outputs = execute(terms, each, words);
      if (outputs != firstOutputs &&
          (!firstOutputs || !calls_.empty() || outputs != execute(terms, apart, words)))
        reason(words, outputs);
      firstOutputs = firstOutputs.value_or(outputs);
    }
  }

  /// Gives the outputs. The words of a shared array become one, that of the last parameter.
  Words execute(Terms &terms, const Case &each, Words &words) {
    core_.reset(terms);
    calls_.clear();
    unmetNeed_.clear();
    masks_.clear();
    proof.stopped = true;
    Invocation invocation(core_, signature_, each.sharing, words);
    std::optional<InnerCall> inner;
    if (interior_)
      beginInner(inner, invocation.arguments);
    else
      core_.beginCall(core_.find(symbol_), invocation.arguments);

    if (isX86() && words.contains("features"))
      paths_.follow(core_, words.at("features"));
    for (const std::uint32_t address : llvm::make_first_range(kernels_))
      core_.stops.insert(address);
    const std::uint64_t steps = isX86()   ? stepsPerHostRun
                                : byBits_ ? stepsPerRunOnBits
                                          : stepsPerRun;
    const std::uint64_t laterSteps = core_.stepsLeft - std::min(core_.stepsLeft, steps);
    core_.stepsLeft -= laterSteps;
    while (!core_.hasReturned()) {
      if (marks_ && !marks_->areRead()) {
        marks_->readHere();
        callsBeforeLemma_ = calls_.size();
      }
      if (const auto kernel = kernels_.find(core_.pc()); kernel != kernels_.end())
        summarize(*kernel->second);
      else
        core_.run();
    }
    core_.stepsLeft += laterSteps;
    paths_.checkDemands(core_);

    Words outputs = invocation.outputs();
    if (inner) {
      proof.effects = inner->effects();
      if (signature_.resultBytes != 0)
        outputs["result"] = inner->result();
    } else if (const Word result = core_.endCall(signature_.resultBytes);
               signature_.resultBytes != 0) {
      outputs["result"] = result;
    }
    proof.stopped = false;
    return outputs;
  }

  void beginInner(std::optional<InnerCall> &call, const Parts &arguments) {
    const target::Interior &interior = interior_.value();
    const std::uint32_t function = core_.find(symbol_);
    std::vector<Word> arrays;
    Words named;
    for (const auto &[parameter, argument] : llvm::zip(signature_.parameters, arguments))
      arrays.push_back(named[parameter.name] = argument.word);
    call.emplace(core_, interior, function, arrays);
    marks_.emplace(core_, interior.marks, function, named);
  }

  /// Whether a condition on control holds whatever the numbers are.
  bool isSure(const Formula &condition, const Words &words) const {
    if (!condition.is("is_mask_of", 2) || !words.contains(condition[0].head))
      return condition.is("any_parity", 1);
    const Word word = words.at(condition[0].head);
    return masks_.contains(word.term) && word.term && word == word.term->whole() &&
           condition[1].value == twoTo(word.width()) - 1;
  }

  void summarize(Callee &kernel) {
    oracle_.deadline.enforce();
    Callee::Call call = kernel.enter(core_);
    const Formula needs = checksControl_ ? fold(call.signature->needs, constantsAmong(call.words))
                                         : Formula{.value = 1};
    if (needs == Formula{} || llvm::any_of(needs.conjuncts(), [&](const Formula &need) {
          return isControl(need) && !isSure(need, call.words);
        }))
      core_.giveUp("calls '" + kernel.routine().symbol + "' with control that may not be valid");
    proof.uses.emplace(&kernel, call.shape);
    // A copy is the very word, so that its parts join up again with their neighbours.
    if (const Formula &gives = call.signature->gives; isCopy(*call.signature)) {
      call.words.at(gives[0].head) = call.words.at(gives[1].head);
      return Callee::leave(core_, call);
    }
    Callee::leave(core_, call);
    if (!maskNames_.contains(call.signature))
      maskNames_[call.signature] = masksOf(*call.signature);
    for (const std::string &name : maskNames_[call.signature])
      masks_.insert(call.words.at(name).term);
    calls_.emplace_back(&kernel, std::move(call));
  }

  /// Whether all that it promises is that an output equals an input, whatever that is.
  static bool isCopy(const Signature &signature) {
    const Formula &gives = signature.gives;
    if (!gives.is("=", 2) || !gives[0].isName() || !gives[1].isName() ||
        !signature.needs.conjuncts().empty())
      return false;
    const auto output = std::ranges::find(signature.slots, gives[0].head, &Slot::output);
    const auto input = std::ranges::find(signature.slots, gives[1].head, &Slot::input);
    return output != signature.slots.end() && input != signature.slots.end() &&
           output->bytes == input->bytes;
  }

  static const std::string &firstName(Word word, const Words &words) {
    return llvm::find_if(words, [&](const auto &entry) { return entry.second == word; })->first;
  }

  /// The names of a signature's inputs or outputs whose words are inputs of the run.
  static std::vector<std::string> unknownsOf(const Signature &signature, const Words &words,
                                             std::string Slot::*name) {
    std::map<std::pair<const Term *, Bits>, llvm::StringRef> firstNames;
    for (const auto &[each, word] : words)
      firstNames.try_emplace({word.term, word.bits}, each);
    std::vector<std::string> names;
    for (const Slot &slot : signature.slots)
      if (const auto word = words.find(slot.*name);
          word != words.end() && word->second.term &&
          firstNames.at({word->second.term, word->second.bits}) == slot.*name)
        names.push_back(slot.*name);
    // A bit is a sign, on which the other outputs depend.
    if (name == &Slot::output && signature.resultBytes != 0)
      names.insert(words.at("result").width() == 1 ? names.begin() : names.end(), "result");
    return names;
  }

  /// With the parities of this case, and one name for each word.
  static Formula settled(const Formula &formula, const Words &words) {
    if (const auto word = words.find(formula.head); formula.isName() && word != words.end())
      return {firstName(word->second, words)};
    if (formula.is("mod", 2) && formula[1].value == 2 && words.contains(formula[0].head))
      if (const auto parity = constantOf(field(words.at(formula[0].head), 0, 1)))
        return {.value = *parity};
    Formula result{.head = formula.head, .value = formula.value};
    for (const Formula &operand : formula.operands)
      result.operands.push_back(settled(operand, words));
    return result;
  }

  static Formula instance(const Formula &formula, const Words &words) {
    const Values constants = constantsAmong(words);
    return fold(settled(fold(formula, constants), words), constants);
  }

  static void assumeGiven(auto &logic, const Callee::Call &call) {
    logic.assume(instance(call.signature->gives, call.words), call.words,
                 unknownsOf(*call.signature, call.words, &Slot::output));
  }

  /// Only those calls count that need nothing of their numbers.
  void proveAlways(auto logic, const Words &words) {
    const Formula always = instance(signature_.always, words);
    if (llvm::all_of(always.conjuncts(), [&](const Formula &each) { return isSure(each, words); }))
      return;
    for (const Callee::Call &call : llvm::make_second_range(calls_))
      if (instance(call.signature->needs, call.words).conjuncts().empty())
        assumeGiven(logic, call);
    if (const auto failed = logic.unproved(always, words))
      fail(*failed);
  }

  /// It stops at a call whose needs it cannot prove. That call is harmless, and the claim may not
  /// depend on what it gives.
  void useCalls(auto &logic, std::size_t first, std::size_t end) {
    for (const auto &[kernel, call] : llvm::ArrayRef(calls_).slice(first, end - first)) {
      const Signature &callee = *call.signature;
      if (const auto failed = logic.unproved(instance(callee.needs, call.words), call.words)) {
        unmetNeed_ = "it calls '" + kernel->routine().symbol + "' with " + failed->text();
        return;
      }
      assumeGiven(logic, call);
    }
  }

  [[noreturn]] void fail(const Formula &claim) const {
    throw GaveUp("no proof was found that " + (unmetNeed_.empty() ? claim.text() : unmetNeed_));
  }

  /// The lemma is proved of the marked words, and so holds of the inputs that took their place.
  void useLemma(Logic &logic, const Marks &marks, const Words &inputs) {
    Words actual = marks.actual, renewed = marks.renewed;
    actual.insert(inputs.begin(), inputs.end());
    renewed.insert(inputs.begin(), inputs.end());
    if (const auto failed = logic.unproved(signature_.lemma, actual))
      fail(*failed);
    for (const std::string &name : marks.names)
      logic.sampleLike(renewed.at(name), actual.at(name));
    logic.assume(signature_.lemma, renewed, marks.names);
  }

  void reasonByBits(const Formula &needs, const Formula &gives, const Words &words) {
    BitLogic logic(oracle_.deadline);
    logic.assume(needs, words);
    useCalls(logic, 0, calls_.size());
    if (const auto failed = logic.unproved(gives, words))
      fail(*failed);
  }

  void reason(Words words, const Words &outputs) {
    const std::vector<std::string> inputs = unknownsOf(signature_, words, &Slot::input);
    const Formula needs = instance(signature_.needs, words);
    words.insert(outputs.begin(), outputs.end());
    const Method method = callee_.routine().method;
    if (method == Method::Series && !interior_)
      series_.emplace(callee_.vocabulary()).join(calls_);
    if (byBits_)
      proveAlways(BitLogic(oracle_.deadline), words);
    else
      proveAlways(Logic(oracle_, symbol_), words);
    const Formula gives = instance(signature_.gives, words);
    if (gives.conjuncts().empty())
      return;
    if (method == Method::Units)
      return proveUnits(callee_.vocabulary(), signature_, words, calls_);
    if (byBits_)
      return reasonByBits(needs, gives, words);

    Logic logic(oracle_, symbol_);
    logic.assume(needs, words, inputs);
    if (outputs.contains("n"))
      logic.setModulus(outputs.at("n"));
    useCalls(logic, 0, callsBeforeLemma_);
    if (marks_ && !marks_->renewed.empty())
      useLemma(logic, *marks_, words);
    useCalls(logic, callsBeforeLemma_, calls_.size());
    std::vector<std::string> numbers;
    for (const Slot &slot : signature_.slots)
      if (signature_.mentioned.contains(slot.output) && !slot.inContext)
        numbers.push_back(slot.output);
    if (const auto failed = logic.unproved(gives, words, numbers))
      fail(*failed);
  }

  ExactDomain &core_;
  Oracle &oracle_;
  const std::string &symbol_;
  const std::optional<target::Interior> &interior_;
  const Signature &signature_;
  const Callee &callee_;
  const StandIns &kernels_;
  const bool byBits_;
  Calls calls_;
  std::optional<Series> series_;
  /// The outputs of those calls that are masks in every run, and their names in each contract.
  std::set<const Term *> masks_;
  std::map<const Signature *, std::vector<std::string>> maskNames_;
  std::string unmetNeed_;
  std::optional<Marks> marks_;
  FeaturePaths paths_;
  std::size_t callsBeforeLemma_ = 0;
  bool checksControl_ = true;
};

} // namespace

std::set<Use> proveHarmless(ExactDomain &core, Oracle &oracle, const Use &use,
                            const StandIns &standIns) {
  RoutineProver prover(core, oracle, use, standIns);
  prover.proveHarmless();
  return prover.proof.uses;
}

RoutineProof proveRoutine(ExactDomain &core, Oracle &oracle, const Use &use,
                          const StandIns &kernels) {
  std::optional<RoutineProver> prover;
  try {
    prover.emplace(core, oracle, use, kernels).run();
    return prover->proof;
  } catch (const GaveUp &reason) {
    return {reason.what(), prover && prover->proof.stopped};
  }
}

} // namespace atomc::audit::exact
