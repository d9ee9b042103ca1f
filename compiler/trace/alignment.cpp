#include "trace/alignment.h"

#include <map>

namespace atomc::trace {
namespace {

/// Where a path's pieces lie, by their addresses.
using Visits = std::map<std::uint32_t, std::vector<Stretch>>;

Visits visitsOf(const Path &path) {
  Visits visits;
  std::size_t offset = 0;
  for (const Piece &piece : path) {
    visits[piece.address].push_back({offset, offset + piece.samples});
    offset += piece.samples;
  }
  return visits;
}

} // namespace

Alignment align(const std::vector<Path> &paths) {
  Alignment alignment;
  if (paths.empty())
    return alignment;
  alignment.offsets.resize(paths.size());
  std::vector<Visits> visits;
  visits.reserve(paths.size());
  for (const Path &path : paths)
    visits.push_back(visitsOf(path));

  std::map<std::uint32_t, std::size_t> earlier;
  for (const Piece &piece : paths.front()) {
    const std::size_t nth = earlier[piece.address]++;
    std::size_t shared = piece.samples;
    for (Visits &other : visits) {
      const std::vector<Stretch> &here = other[piece.address];
      shared = std::min(shared, nth < here.size() ? here[nth].size() : 0);
    }
    if (shared == 0)
      continue;
    for (std::size_t path = 0; path < paths.size(); ++path)
      for (std::size_t i = 0; i < shared; ++i)
        alignment.offsets[path].push_back(visits[path][piece.address][nth].begin + i);
    const std::size_t begin = alignment.positions();
    if (begin == 0 || piece.function != driverName || alignment.parts.back().function != driverName)
      alignment.parts.push_back({piece.function, {begin, begin}});
    alignment.parts.back().stretch.end += shared;
  }
  return alignment;
}

} // namespace atomc::trace
