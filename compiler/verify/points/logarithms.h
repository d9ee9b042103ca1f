#pragma once

#include "verify/points/family.h"
#include "verify/prover.h"
#include "verify/relations.h"

namespace atomc::verify::points {

/// Which multiple of the base each view is: affine relations with the ghosts at each anchor, as for
/// the registers of a group schedule. The logarithms are integers, and not residues.
class Logarithms {
public:
  /// For a stretch, the points of the views where it arrives, as sums of those where it starts.
  using Arrival = std::vector<Multiple>;

  Logarithms(const automaton::Automaton &automaton, const Stretches &stretches, Prover &prover)
      : automaton_(automaton), stretches_(stretches), prover_(prover),
        invariants_(stretches.anchors.size()), leastValues_(stretches.anchors.size()) {}

  /// Finds the relations, asking again about a stretch whenever those at its start have changed,
  /// and has Z3 check them. They hold if the last answers are true.
  void infer(const std::function<Arrival(const Stretch &)> &arrivalOf);
  /// Finds and proves a small lower bound for each logarithm that has one.
  void inferBounds();

  /// False only if no run takes it.
  bool mayRun(const Stretch &stretch) const { return running_.contains(&stretch); }
  const Arrival &arrival(const Stretch &stretch) const { return arrivals_.at(&stretch); }
  /// The relations that give one view as a sum of others and the base, each as a sum that is zero.
  std::vector<Multiple> relationsAt(unsigned anchor) const;

  /// A sum whose logarithm should be the exponent.
  std::optional<Multiple> guessPower(const Stretch &stretch) const;
  bool provesPower(const Stretch &stretch, const Multiple &point);
  /// Whether the logarithm is not 0, and at most d + margin in size; without a margin, at most 1.
  bool provesSmall(const Stretch &stretch, const Multiple &point, std::optional<unsigned> margin);

private:
  std::optional<Relations> along(const Stretch &stretch) const;
  Points coordinatesOnArrival(const Stretch &stretch) const;
  void classify();
  /// `write` adds the claim, which `about` must determine, to a script that has the stretch's
  /// facts.
  bool proves(const Stretch &stretch, const std::string &title, const std::vector<Logarithm> &about,
              const std::function<void(smt::Script &)> &write);
  void assumeBounds(smt::Script &script, const Stretch &stretch);
  /// Forms over the edge's ghosts that are not negative, if the lemmas that it adds are true.
  std::set<Logarithm> partsOfExponent(const automaton::Edge &edge,
                                      std::set<automaton::Lemma> &lemmas) const;
  void confirm(const Stretch &stretch);

  const automaton::Automaton &automaton_;
  const Stretches &stretches_;
  Prover &prover_;
  std::vector<std::optional<Relations>> invariants_;
  std::map<const Stretch *, Arrival> arrivals_;
  std::set<const Stretch *> running_;
  /// Many stretches differ only in what they do to registers. Those have one class, and one answer
  /// to each question.
  std::map<const Stretch *, unsigned> classes_;
  std::map<const automaton::Transition *, std::set<Logarithm>> parts_;
  std::map<std::tuple<unsigned, std::string, std::vector<int>, std::vector<Logarithm>>, bool>
      answers_;
  /// For each anchor, by view. A negative one says nothing.
  std::vector<std::vector<int>> leastValues_;
};

} // namespace atomc::verify::points
