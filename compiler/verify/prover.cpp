#include "verify/prover.h"

// An answer is remembered by the whole text of its script, and a Lemma only once Z3 has confirmed
// it. Neither refers to a schedule, so they hold for whoever asks next.

namespace atomc::verify {

bool Prover::proves(const std::string &topic, const smt::Script &script) {
  if (script.claimsNothing())
    return true;
  std::string body = script.body();
  if (const auto known = answers_.find(body); known != answers_.end())
    return known->second;
  const bool proved = solver_.proves(script, deadline_);
  if (proved && kept_)
    kept_->push_back({topic, script.text()});
  constexpr std::size_t maxRemembered = 1 << 12;
  if (body.size() <= maxRemembered)
    answers_.emplace(std::move(body), proved);
  return proved;
}

void Prover::confirm(const std::string &topic, const smt::Script &script) {
  if (!proves(topic, script))
    throw GaveUp("Z3 did not confirm this step: " + script.title());
}

void Prover::confirm(const std::string &topic, const std::string &title,
                     const std::set<automaton::Lemma> &lemmas) {
  // Z3 is quickest on a few dozen at a time.
  constexpr unsigned batchSize = 32;
  smt::Script script(smt::Script::Logic::LinearIntegers, title);
  std::vector<automaton::Lemma> batch;
  const auto flush = [&] {
    confirm(topic, script);
    confirmed_.insert(batch.begin(), batch.end());
    batch.clear();
    script = smt::Script(smt::Script::Logic::LinearIntegers, title);
  };
  const auto conjunction = [&](const std::vector<automaton::Affine> &forms) {
    std::vector<smt::Term> terms;
    terms.reserve(forms.size());
    for (const automaton::Affine &form : forms)
      terms.push_back(atLeastZero(script, form));
    return smt::allOf(terms);
  };
  for (const automaton::Lemma &lemma : lemmas) {
    if (confirmed_.contains(lemma))
      continue;
    const smt::Term hypotheses = conjunction(lemma.hypotheses.constraints());
    script.claim(smt::apply("=>", {hypotheses, conjunction(lemma.conclusions)}));
    batch.push_back(lemma);
    if (batch.size() == batchSize)
      flush();
  }
  flush();
}

smt::Term atLeastZero(smt::Script &script, const automaton::Affine &form) {
  const auto symbol = [&](unsigned id) { return script.variable("s" + std::to_string(id)); };
  return smt::apply(">=", {linearTerm(script, automaton::overRationals(form), symbol), "0"});
}

} // namespace atomc::verify
