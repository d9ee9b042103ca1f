#include "curves/formulas/cases.h"

namespace atomc::formulas {
namespace {

bool placeIncludes(Place whole, Place part) {
  return whole == part || (whole == Place::Finite && part != Place::Infinite);
}

} // namespace

Region Region::ofCase(unsigned index) {
  if (index < 9)
    return {{static_cast<Place>(index / 3), static_cast<Place>(index % 3)}};
  const Place place = index == 9 ? Place::OrderTwo : Place::Ordinary;
  return {{place, place}, index == 11 ? Kinship::Opposite : Kinship::Equal};
}

Region Region::of(const curves::CurveGroup &curve, std::span<const curves::Point> points) {
  if (curve.form == curves::CurveForm::Edwards)
    return generic(points.size());
  Region region;
  for (std::size_t i = 0; i < points.size(); ++i)
    region.places.at(i) = points[i].infinite                     ? Place::Infinite
                          : points[i] == curve.negate(points[i]) ? Place::OrderTwo
                                                                 : Place::Ordinary;
  if (points.size() == 2 && !points[0].infinite && !points[1].infinite &&
      points[0].x == points[1].x)
    region.kinship = points[0] == points[1] ? Kinship::Equal : Kinship::Opposite;
  return region;
}

Region Region::generic(unsigned freePoints) {
  return {{Place::Ordinary, freePoints == 2 ? Place::Ordinary : Place::Infinite}};
}

std::vector<Region> Region::covering(curves::CurveForm form, unsigned freePoints) {
  using enum Place;
  if (form == curves::CurveForm::Edwards)
    return {generic(freePoints)};
  if (freePoints == 1)
    return {{{Finite, Infinite}}, {{Infinite, Infinite}}};
  return {{{Finite, Finite}},
          {{Finite, Finite}, Kinship::Equal},
          {{Ordinary, Ordinary}, Kinship::Opposite},
          {{Infinite, Finite}},
          {{Finite, Infinite}},
          {{Infinite, Infinite}}};
}

unsigned Region::cases() const {
  unsigned mask = 0;
  for (unsigned index = 0; index < caseCount; ++index)
    if (const Region part = ofCase(index); part.kinship == kinship &&
                                           placeIncludes(places[0], part.places[0]) &&
                                           placeIncludes(places[1], part.places[1]))
      mask |= 1U << index;
  return mask;
}

std::array<Region, 2> Region::split(unsigned point) const {
  std::array<Region, 2> parts{*this, *this};
  for (unsigned i = 0; i < 2; ++i)
    if (i == point || kinship == Kinship::Equal) {
      parts[0].places[i] = Place::Ordinary;
      parts[1].places[i] = Place::OrderTwo;
    }
  return parts;
}

std::string Region::describe(const curves::Formula &formula) const {
  const auto &[p, q] = formula.pointNames;
  const auto say = [](const std::string &name, Place place) {
    return name + (place == Place::Infinite   ? " is at infinity"
                   : place == Place::OrderTwo ? " has order 2"
                   : place == Place::Ordinary ? " has an order above 2"
                                              : " is finite");
  };
  if (kinship != Kinship::Unrelated)
    return p + (kinship == Kinship::Equal ? " = " : " = -") + q + " and " + say(p, places[0]);
  if (formula.freePoints() == 1)
    return say(p, places[0]);
  if (places[0] == Place::Infinite && places[1] == Place::Infinite)
    return p + " and " + q + " are at infinity";
  if (places[0] == Place::Infinite || places[1] == Place::Infinite)
    return say(p, places[0]) + " and " + say(q, places[1]);
  return say(p, places[0]) + ", " + say(q, places[1]) + " and their x differ";
}

} // namespace atomc::formulas
