#include "lower/ranges_slice.h"

#include "ir/walk.h"

#include <utility>

namespace atomc::lower::ranges {
namespace {

/// A node for each variable, and then one for each statement with a body. An edge leads to what
/// a node depends on.
class Dependences {
public:
  explicit Dependences(const ir::Schedule &schedule)
      : variables_(schedule.variables.size()), edges_(variables_ + 1) {
    addBlock(schedule.body, variables_);
  }

  std::vector<unsigned> distancesFrom(const std::set<unsigned> &suspects) const {
    // A test decides less of a value than an operand does.
    constexpr unsigned stepToTest = 3;
    std::vector<unsigned> distances(edges_.size(), unrelated);
    std::set<std::pair<unsigned, unsigned>> waiting;
    const std::set<unsigned> read = readByOthers(suspects);
    for (const unsigned suspect : suspects) {
      if (read.contains(suspect))
        waiting.emplace(0, suspect);
      for (const unsigned next : edges_[suspect])
        if (next >= variables_)
          waiting.emplace(stepToTest, next);
    }
    while (!waiting.empty()) {
      const auto [distance, node] = waiting.extract(waiting.begin()).value();
      if (distances[node] != unrelated)
        continue;
      distances[node] = distance;
      for (const unsigned next : edges_[node])
        waiting.emplace(distance + (next < variables_ ? 1 : stepToTest), next);
    }
    distances.resize(variables_);
    return distances;
  }

private:
  /// The nodes that these depend on, leaving out what a node has from itself.
  std::set<unsigned> readByOthers(const std::set<unsigned> &nodes) const {
    std::set<unsigned> read;
    std::vector<unsigned> waiting(nodes.begin(), nodes.end());
    while (!waiting.empty()) {
      const unsigned node = waiting.back();
      waiting.pop_back();
      for (const unsigned next : edges_[node])
        if (next != node && read.insert(next).second)
          waiting.push_back(next);
    }
    return read;
  }

  void addReads(unsigned node, const ir::Expr &expr, unsigned control) {
    edges_[node].push_back(control);
    ir::forEachExpr(expr, [&](const ir::Expr &part) {
      if (part.op == ir::Op::Load)
        edges_[node].push_back(part.variable);
    });
  }

  void addBlock(const ir::Block &block, unsigned control) {
    for (const ir::Stmt &stmt : block) {
      for (std::size_t at = 0; at < stmt.places.size() && at < stmt.values.size(); ++at)
        for (const ir::Expr *read : {&stmt.places[at], &stmt.values[at]})
          addReads(stmt.places[at].variable, *read, control);
      if (stmt.kind == ir::Stmt::Kind::Declare || stmt.kind == ir::Stmt::Kind::For)
        for (const ir::Expr &value : stmt.values)
          addReads(stmt.variable, value, control);
      if (stmt.body.empty() && stmt.otherwise.empty())
        continue;
      const unsigned test = edges_.size();
      edges_.emplace_back();
      for (const ir::Expr &value : stmt.values)
        addReads(test, value, control);
      addBlock(stmt.body, test);
      addBlock(stmt.otherwise, test);
    }
  }

  unsigned variables_;
  std::vector<std::vector<unsigned>> edges_;
};

} // namespace

std::vector<unsigned> distancesFrom(const ir::Schedule &schedule,
                                    const std::set<ir::VariableId> &suspects) {
  return Dependences(schedule).distancesFrom(suspects);
}

} // namespace atomc::lower::ranges
