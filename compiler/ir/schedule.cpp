#include "ir/schedule.h"

namespace atomc::ir {

unsigned Variable::size() const {
  unsigned cells = 1;
  for (const unsigned dimension : dimensions)
    cells *= dimension;
  return cells;
}

bool Schedule::isWrapper() const {
  return !callees.empty() && !isOperation();
}

const char *nameOf(Property property) {
  switch (property) {
  case Property::Safe:
    return "safe";
  case Property::Correct:
    return "correct";
  case Property::Uniform:
    return "uniform";
  case Property::SquareDistinguisher:
    return "square_distinguisher";
  case Property::SafeErrors:
    return "safe_errors";
  }
  return "";
}

} // namespace atomc::ir
