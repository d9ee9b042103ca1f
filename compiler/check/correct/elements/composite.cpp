#include "check/correct/elements/composite.h"

#include "check/correct/invocation.h"

#include <llvm/ADT/STLExtras.h>

namespace atomc::audit::exact {
namespace {

constexpr unsigned mostPaths = 4096;
constexpr std::size_t workPerPath = 4'000'000;
constexpr std::uint64_t stepsPerPath = 400'000;

} // namespace

unsigned Paths::choose(unsigned count) {
  if (next_ == answers_.size())
    answers_.emplace_back(0, count);
  return answers_[next_++].first;
}

bool Paths::advance() {
  if (++runs_ == mostPaths)
    throw GaveUp("its tests have too many outcomes");
  next_ = 0;
  while (!answers_.empty() && ++answers_.back().first == answers_.back().second)
    answers_.pop_back();
  return !answers_.empty();
}

Composite::Composite(ExactDomain &core, const Use &use, const Case &each, const StandIns &standIns)
    : run(core, standIns, workPerPath), signature_(use.first->signatureFor(use.second)),
      symbol_(use.first->routine().symbol), case_(each) {
  core.stepsLeft = stepsPerPath;
  for (const Slot &slot : signature_.slots) {
    const auto control = each.control.find(slot.input);
    words_[slot.input] = control != each.control.end() ? Word::constant(control->second.get_ui())
                                                       : run.terms.input(8 * slot.bytes);
  }
}

const Slot &Composite::slotOf(const Formula &name) const {
  for (const Slot &slot : signature_.slots)
    if (name.isName() && (slot.input == name.head || slot.output == name.head))
      return slot;
  throw GaveUp("its contract speaks of " + name.text() + " as of an array");
}

const Slot &Composite::ownerOf(const Formula &name) const {
  const Slot &slot = slotOf(name);
  return *llvm::find_if(llvm::reverse(signature_.slots), [&](const Slot &other) {
    return case_.sharing[other.parameter] == case_.sharing[slot.parameter] &&
           other.offset == slot.offset;
  });
}

void Composite::setInput(const Formula &name, Word word) {
  const Slot &owner = ownerOf(name);
  for (const Slot &slot : signature_.slots)
    if (&ownerOf({slot.input}) == &owner)
      words_[slot.input] = word;
}

void Composite::assume(const Formula &need) {
  if (need == Formula{"ready"}) {
    run.ready = Diagrams::yes;
    for (const Slot &slot : signature_.slots)
      if (slot.inContext)
        run.context[slot.input] = words_.at(slot.input);
  } else if (need.is("element", 1)) {
    if (const Slot &owner = ownerOf(need[0]); assumed_.insert(&owner).second)
      setInput(need[0], run.wordFor(run.meanings.fresh(), 8 * owner.bytes));
  } else if (need.is("=", 2) && need[1].isNumber() && need[1].value.fits_ulong_p() &&
             need[1].value < twoTo(8 * slotOf(need[0]).bytes)) {
    setInput(need[0], Word::constant(need[1].value.get_ui()));
  } else {
    throw GaveUp("the proof has no rule for " + need.text());
  }
}

Node Composite::truthOf(const Formula &condition) {
  if (!isTest(condition))
    return run.conditionOf(condition, words_);
  const std::optional<Node> passed = run.testOf(condition, words_);
  if (!passed)
    throw GaveUp("its contract tests what may be no element");
  return *passed;
}

bool Composite::shows(const Formula &claim) {
  Diagrams &diagrams = run.diagrams;
  if (claim.is("holds", 2)) {
    const Node given = run.valueOf(claim[0], words_);
    if (claim[1] == Formula{"arbitrary"})
      return run.meanings.isElement(given);
    return run.meanings.test("same", given, run.valueOf(claim[1], words_)) == Diagrams::yes;
  }
  if (claim.is("=", 2) && claim[1].is("ite", 3) && claim[1][1].isNumber() &&
      claim[1][2] == Formula{}) {
    const Node truth = truthOf(claim[1][0]);
    const Node set = run.conditionOf({"=", {claim[0], claim[1][1]}}, words_);
    return diagrams.select(truth, set, run.conditionOf({"=", {claim[0], {}}}, words_)) ==
           Diagrams::yes;
  }
  return run.meetsNeed(claim, words_);
}

void Composite::check(const Formula &formula) {
  for (const Formula &claim : formula.conjuncts())
    if (!claim.is("=>", 2)) {
      if (!shows(claim))
        throw GaveUp("no proof was found that " + claim.text());
    } else if (truthOf(claim[0]) != Diagrams::no) {
      check(claim[1]);
    }
}

Formula Composite::instance(const Formula &formula) const {
  return fold(formula, case_.control);
}

void Composite::call() {
  ExactDomain &core = run.core;
  Invocation invocation(core, signature_, case_.sharing, words_);
  core.beginCall(core.find(symbol_), invocation.arguments);
  run.runTo();
  words_["result"] = core.endCall(signature_.resultBytes);
  words_.merge(invocation.outputs());
}

void Composite::proveAlways() {
  if (const Formula always = instance(signature_.always); !always.conjuncts().empty()) {
    call();
    check(always);
  }
}

void Composite::proveGiven() {
  const Formula gives = instance(signature_.gives);
  if (gives.conjuncts().empty())
    return;
  for (const Formula &need : instance(signature_.needs).conjuncts())
    assume(need);
  prepare(gives);
  call();
  check(gives);
}

std::set<Use>
proveComposite(ExactDomain &core, Oracle &oracle, const Use &use, const StandIns &standIns,
               llvm::function_ref<std::unique_ptr<Composite>(const Case &, Paths &)> start) {
  std::set<Use> uses = proveHarmless(core, oracle, use, standIns);
  for (const Case &each : casesOf(use.first->signatureFor(use.second)))
    for (const auto prove : {&Composite::proveAlways, &Composite::proveGiven}) {
      Paths paths;
      do {
        oracle.deadline.enforce();
        const std::unique_ptr<Composite> call = start(each, paths);
        std::invoke(prove, *call);
        uses.merge(call->run.uses);
      } while (paths.advance());
    }
  return uses;
}

} // namespace atomc::audit::exact
