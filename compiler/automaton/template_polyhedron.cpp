#include "automaton/template_polyhedron.h"

// Untrusted: Z3 checks the `coverage` of the bounds that come out.

namespace atomc::automaton {
namespace {

/// A true bound may move once for each way in, so it gets some slack before it is given up.
constexpr unsigned maxMoves = 10;
constexpr unsigned movesBeforeJump = 4;

Affine atArrival(const Affine &form, const std::vector<Affine> &arrival) {
  return form.substitute([&](unsigned symbol) -> const Affine & { return arrival[symbol]; });
}

} // namespace

bool TemplatePolyhedron::absorb(const std::vector<Affine> &directions, const WayIn &way,
                                RangeCache &ranges) {
  const bool first = !limits_;
  if (first) {
    limits_.emplace();
    for (const Affine &direction : directions)
      limits_->insert(limits_->end(), {{direction}, {-direction}});
  }
  bool changed = first;
  std::vector<Limit> kept;
  for (Limit &limit : *limits_) {
    const Affine slack = atArrival(limit.constraint, way.arrival);
    const std::optional<Interval> range = ranges.range(way.region, slack);
    std::optional<Whole> least = range ? range->low : Whole(0);
    const bool moves = !least || first || *least < 0;
    changed |= moves;
    limit.moves += moves;
    // A state that shifts its own bound will do so again, unless a test stops it.
    if (moves && way.fromItself && (slack - limit.constraint).isConstant())
      limit.moves = std::max(limit.moves, maxMoves + 1);
    if (moves && least && limit.moves > movesBeforeJump) {
      const std::optional<Interval> furthest = ranges.range(way.tested, slack);
      if (furthest && furthest->low && limit.moves <= 2 * maxMoves)
        least = std::min(*least, *furthest->low);
      else if (limit.moves > maxMoves)
        least.reset();
    }
    if (!least)
      continue;
    if (moves)
      limit.constraint.constant -= *least;
    kept.push_back(std::move(limit));
  }
  limits_ = std::move(kept);
  return changed;
}

Polyhedron TemplatePolyhedron::region() const {
  Polyhedron region;
  if (limits_)
    for (const Limit &limit : *limits_)
      region.add(limit.constraint);
  return region;
}

Lemma TemplatePolyhedron::coverage(const Polyhedron &from,
                                   const std::vector<Affine> &arrival) const {
  Lemma lemma{from, {}};
  const Polyhedron within = region();
  for (const Affine &constraint : within.constraints())
    lemma.conclusions.push_back(atArrival(constraint, arrival));
  return lemma;
}

} // namespace atomc::automaton
