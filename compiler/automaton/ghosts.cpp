#include "automaton/ghosts.h"

namespace atomc::automaton {
namespace {

using eval::Logarithm;

constexpr unsigned maxDistance = 128;
/// Each bit that the schedule itself has not read doubles the paths.
constexpr unsigned maxUnreadBits = 10;

/// The ghosts at one cursor.
struct Mark {
  Affine cursor;
  Logarithm passed;
  std::optional<Logarithm> weight;
};

class Relater {
public:
  explicit Relater(Path &path) : path_(path) {}

  /// Relates two marks a bounded distance apart, and returns whether it could.
  bool relate(Direction direction, const Mark &a, const Mark &b) {
    const std::optional<Whole> distance = path_.enumerate(b.cursor - a.cursor, maxDistance);
    if (!distance || abs(*distance) > maxDistance)
      return false;
    const Mark &low = *distance >= 0 ? a : b;
    const Mark &high = *distance >= 0 ? b : a;
    const int width = static_cast<std::int64_t>(abs(*distance));
    const std::optional<mpz_class> between = readBits(low.cursor, width);
    if (!between)
      return false;

    const mpq_class scale(mpz_class(1) << width);
    if (direction == Direction::LeftToRight) {
      facts.push_back(low.passed - scale * high.passed - mpq_class(*between));
      return true;
    }
    const Logarithm lowWeight = low.weight ? *low.weight : mpq_class(1 / scale) * *high.weight;
    facts.push_back(high.passed - low.passed - mpq_class(*between) * lowWeight);
    if (low.weight && high.weight)
      facts.push_back(*high.weight - scale * *low.weight);
    return true;
  }

  /// Relates a mark to the exponent's top, where `passed` is 0 or d, and stays so further up.
  void relateToTop(Direction direction, const Mark &mark) {
    const Logarithm atTop =
        direction == Direction::LeftToRight ? Logarithm() : Logarithm::variable(Exponent);
    if (path_.decide(mark.cursor - path_.length()))
      facts.push_back(mark.passed - atTop);
    else
      relate(direction, mark, {path_.length(), atTop, std::nullopt});
  }

  void relateToBottom(Direction direction, const Mark &mark) {
    if (direction == Direction::LeftToRight)
      relate(direction, mark, {0, Logarithm::variable(Exponent), std::nullopt});
    else
      relate(direction, mark, {0, 0, Logarithm(1)});
  }

  std::vector<Logarithm> facts;

private:
  std::optional<mpz_class> readBits(const Affine &from, int count) {
    unsigned unread = 0;
    for (int offset = 0; offset < count; ++offset)
      unread += !path_.findBit(from + offset) && !path_.isOutside(from + offset);
    if (unread > maxUnreadBits)
      return std::nullopt;
    mpz_class value;
    for (int offset = 0; offset < count; ++offset)
      if (path_.bit(from + offset))
        mpz_setbit(value.get_mpz_t(), offset);
    return value;
  }

  Path &path_;
};

Mark markOf(const Position &position, Ghost passed, Ghost weight) {
  return {position.cursor, Logarithm::variable(passed), Logarithm::variable(weight)};
}

} // namespace

std::vector<Logarithm> relateGhosts(Path &path, const std::optional<Position> &from,
                                    const std::optional<Position> &to) {
  Relater relater(path);
  if (from && to && from->head.pass == to->head.pass &&
      from->head.direction == to->head.direction &&
      relater.relate(to->head.direction, markOf(*from, Passed, Weight),
                     markOf(*to, NextPassed, NextWeight)))
    return relater.facts;

  if (from && from->head.direction == Direction::LeftToRight)
    relater.relateToBottom(Direction::LeftToRight, markOf(*from, Passed, Weight));
  else if (from)
    relater.relateToTop(Direction::RightToLeft, markOf(*from, Passed, Weight));

  if (to && to->head.direction == Direction::LeftToRight)
    relater.relateToTop(Direction::LeftToRight, markOf(*to, NextPassed, NextWeight));
  else if (to)
    relater.relateToBottom(Direction::RightToLeft, markOf(*to, NextPassed, NextWeight));
  return relater.facts;
}

std::vector<Logarithm> spellExponent(Path &path) {
  Relater relater(path);
  if (const std::optional<Whole> longest = path.estimate(path.length()).high;
      longest && *longest <= maxDistance)
    relater.relate(Direction::LeftToRight, {path.length(), 0, std::nullopt},
                   {0, Logarithm::variable(Exponent), std::nullopt});
  return relater.facts;
}

} // namespace atomc::automaton
