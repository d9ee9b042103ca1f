#include "lower/fold.h"

#include "ir/claims.h"
#include "ir/integer_ops.h"
#include "ir/randomness.h"
#include "ir/walk.h"
#include "lower/known_run.h"
#include "lower/round_function.h"

#include <llvm/ADT/STLExtras.h>

#include <list>

namespace atomc::lower {
namespace {

/// An array with more computed cells than this is released by a loop.
constexpr std::size_t fewReleasedCells = 3;

bool repeatsBody(const ir::Stmt &stmt) {
  return stmt.kind == ir::Stmt::Kind::For || stmt.kind == ir::Stmt::Kind::AtomicWhile;
}

/// Whether a loop or an `if` changes nothing but its own integers.
bool isIdle(const ir::Stmt &whole, const ir::Schedule &schedule) {
  using enum ir::Stmt::Kind;
  const ir::Block block{whole};
  std::set<ir::VariableId> own;
  bool idle = !ir::drawsRandom(block);
  ir::forEachStmt(block, [&](const ir::Stmt &stmt) {
    if (stmt.kind == Declare && schedule.variables[stmt.variable].type() == ir::Type::Integer)
      own.insert(stmt.variable);
    else
      idle &= llvm::is_contained({Assign, For, AtomicWhile, If}, stmt.kind);
    for (const ir::Expr &place : stmt.places)
      idle &= own.contains(place.variable);
  });
  return idle;
}

/// Writes the schedule again, with a read of a table at each site.
class Folder {
public:
  Folder(const ir::Schedule &source, const BindingTimes &times, const KnownElements &elements,
         const Sites &sites)
      : source_(source), times_(times), elements_(elements), sites_(sites), folded_{source} {}

  Folded finish() && {
    // The widest reads go first, so that narrower ones can share their rows.
    std::multimap<unsigned, const ir::Expr *, std::greater<>> reads;
    ir::forEachExpr(source_.body, [&](const ir::Expr &expr) {
      if (sites_.reads.contains(&expr))
        reads.emplace(widthOf(sites_.reads.at(&expr)), &expr);
    });
    for (const ir::Expr *read : llvm::make_second_range(reads))
      reads_[read] = readAt(*read, sites_.reads.at(read));
    for (const auto &[variable, site] : sites_.releases)
      releases_[variable] = release(variable, site);

    ir::Block &body = folded_.schedule.body = preamble_;
    llvm::append_range(body, rewrite(source_.body));
    auto original = loops_.begin();
    ir::forEachStmt(body, [&](const ir::Stmt &stmt) {
      if (repeatsBody(stmt))
        folded_.loops[*original++] = &stmt;
    });
    folded_.loops.erase(nullptr);
    for (const Rows &rows : tables_) {
      folded_.schedule.variables[rows.variable].dimensions = {
          static_cast<unsigned>(rows.numbers.size()), rows.width};
      folded_.tables[rows.variable].isReread |= rows.visits > rows.numbers.size();
    }
    return std::move(folded_);
  }

private:
  using Row = std::vector<std::tuple<mpz_class, mpz_class, bool>>;

  /// A table that is being filled.
  struct Rows {
    ir::VariableId variable = 0;
    /// The register whose cells it holds, if other reads of that may use it.
    std::optional<ir::VariableId> source;
    unsigned width = 1;
    std::int64_t stride = 1;
    std::map<Row, unsigned> numbers;
    /// The cells at which a read that needs a whole row starts.
    std::set<std::int64_t> starts;
    std::size_t visits = 0;
  };

  static std::int64_t strideOf(const Site &site) { return std::max<std::int64_t>(site.stride, 1); }

  static unsigned widthOf(const Site &site) {
    std::int64_t span = 0;
    for (const Site::Visit &visit : site.visits)
      span = std::max(span, visit.high - visit.low);
    return span / strideOf(site) + 1;
  }

  ir::VariableId addVariable(ir::Variable variable) {
    folded_.schedule.variables.push_back(std::move(variable));
    return folded_.schedule.variables.size() - 1;
  }

  ir::VariableId declareFirst(ir::Variable variable) {
    preamble_.push_back(
        {.kind = ir::Stmt::Kind::Declare, .variable = addVariable(std::move(variable))});
    return preamble_.back().variable;
  }

  Rows &addTable(const std::string &name, std::optional<ir::VariableId> source, unsigned width,
                 std::int64_t stride) {
    const ir::VariableId variable = declareFirst({name, ir::Variable::Kind::Register});
    folded_.tables[variable].width = width;
    return tables_.emplace_back(variable, source, width, stride);
  }

  /// The first cell of a visit's row, and that row. A narrow visit takes the row of a wide one that
  /// covers it, and else repeats its own first cell.
  std::pair<std::int64_t, Row> rowOf(const Rows &rows, const Site::Visit &visit) const {
    const std::int64_t span = (rows.width - 1) * rows.stride;
    const auto covering =
        std::find_if(rows.starts.lower_bound(visit.high - span), rows.starts.upper_bound(visit.low),
                     [&](std::int64_t start) { return (visit.low - start) % rows.stride == 0; });
    const bool covered = covering != rows.starts.upper_bound(visit.low);
    const std::int64_t start = covered ? *covering : visit.low;
    Row row;
    row.reserve(rows.width);
    for (std::int64_t cell = start; cell <= start + span; cell += rows.stride) {
      const std::int64_t taken = covered || cell <= visit.high ? cell : start;
      const Held *held = (*visit.cells)[taken].get();
      const Known value =
          held ? held->value : unsetValueOf(elements_, rows.source.value_or(rows.variable), taken);
      row.emplace_back(value.x, value.y, value.infinite);
    }
    return {start, std::move(row)};
  }

  Rows &tableFor(const ir::Expr &read, const Site &site) {
    const bool isLoad = read.op == ir::Op::Load;
    const unsigned width = widthOf(site);
    for (Rows &rows : tables_) {
      if (!isLoad || rows.source != read.variable || site.stride % rows.stride != 0)
        continue;
      // A known Load has only its own cell.
      const auto isThere = [&](const Site::Visit &visit) {
        return visit.high - visit.low < rows.width * rows.stride &&
               rows.numbers.contains(rowOf(rows, visit).second);
      };
      if ((rows.width == width && rows.stride == strideOf(site)) ||
          (!times_.isKnown(read) && llvm::all_of(site.visits, isThere)))
        return rows;
    }
    return addTable(isLoad ? source_.variables[read.variable].name : "value",
                    isLoad ? std::optional(read.variable) : std::nullopt, width, strideOf(site));
  }

  ir::Expr spell(const RoundFunction &function, const Site &site, SourceRange where) {
    const auto roundOf = [&](std::size_t depth) -> ir::Expr {
      const ir::Stmt *loop = site.loops[depth];
      if (loop->kind != ir::Stmt::Kind::For && !roundCounters_.contains(loop))
        roundCounters_[loop] = addVariable({.name = "round", .where = where});
      return {.op = ir::Op::Load,
              .variable = loop->kind == ir::Stmt::Kind::For ? loop->variable : roundCounters_[loop],
              .where = where};
    };
    const auto addMatrix = [&](std::vector<mpz_class> entries) {
      const auto size = static_cast<unsigned>(entries.size());
      return declareFirst({"rows", ir::Variable::Kind::Matrix, {size}, std::move(entries), where});
    };
    return function.spell(roundOf, addMatrix, where);
  }

  /// Whether an integer has these values in the rounds of a site, by their counters alone.
  static bool agrees(const ir::Expr &term, const RoundFunction &function, const Site &site) {
    return llvm::all_of(function.values, [&](const auto &round) {
      const auto inRound = [&](const auto &self, ir::Expr expr) -> ir::Expr {
        for (const auto &[loop, counter] : llvm::zip(site.loops, round.first))
          if (expr.op == ir::Op::Load && loop->kind == ir::Stmt::Kind::For &&
              expr.variable == loop->variable)
            return integerConstant(counter, expr.where);
        for (ir::Expr &operand : expr.operands)
          operand = self(self, std::move(operand));
        return expr;
      };
      const ir::Expr value = inRound(inRound, term);
      bool isConstant = true;
      ir::forEachExpr(value, [&](const ir::Expr &part) {
        isConstant &= llvm::is_contained(
            {ir::Op::Constant, ir::Op::Add, ir::Op::Subtract, ir::Op::Multiply}, part.op);
      });
      return isConstant && ir::evaluate(value) == mpz_class(round.second);
    });
  }

  /// An index less the start of its row. To add that and take it off again would cost two circuits
  /// under --protect power.
  ir::Expr offsetOf(const ir::Expr &index, const RoundFunction &starts, const Site &site,
                    SourceRange where) {
    for (const unsigned term : {0, 1})
      if (index.op == ir::Op::Add && agrees(index.operands[term], starts, site))
        return index.operands[1 - term];
    return {
        .op = ir::Op::Subtract, .operands = {index, spell(starts, site, where)}, .where = where};
  }

  /// Adds the rows of a site, and gives the read of the cell that `index` names.
  ir::Expr readFrom(Rows &rows, const Site &site, const std::optional<ir::Expr> &index,
                    SourceRange where) {
    for (const Site::Visit &visit : site.visits)
      if (index && visit.high - visit.low == (rows.width - 1) * rows.stride)
        rows.starts.insert(visit.low);
    FixedTable &table = folded_.tables[rows.variable];
    RoundFunction numbers, starts;
    for (const Site::Visit &visit : site.visits) {
      auto [start, row] = rowOf(rows, visit);
      const auto [entry, isNew] = rows.numbers.emplace(std::move(row), rows.numbers.size());
      if (isNew)
        for (const auto &[x, y, infinite] : entry->first)
          table.entries.push_back({x, y, infinite});
      numbers.values[visit.rounds] = entry->second;
      starts.values[visit.rounds] = start;
    }
    rows.visits += site.visits.size();
    table.isReread |= site.repeats;

    ir::Expr column = integerConstant(0, where);
    if (index && rows.width > 1)
      column = withConstant(offsetOf(*index, starts, site, where), ir::Op::Divide, rows.stride);
    return {.op = ir::Op::Load,
            .type = ir::Type::Element,
            .operands = {spell(numbers, site, where), std::move(column)},
            .variable = rows.variable,
            .where = where};
  }

  /// The literal or the base, if a site only ever reads a copy of that.
  static const ir::Expr *leafOf(const Site &site) {
    const auto leafAt = [](const Site::Visit &visit) {
      const Held *held = (*visit.cells)[visit.low].get();
      return held && visit.low == visit.high ? held->leaf : nullptr;
    };
    const ir::Expr *first = leafAt(site.visits.front());
    const auto isSame = [&](const Site::Visit &visit) { return leafAt(visit) == first; };
    return llvm::all_of(site.visits, isSame) ? first : nullptr;
  }

  ir::Expr readAt(const ir::Expr &read, const Site &site) {
    // To subtract the base is one mixed addition, at either level of protection.
    if (elements_.curve && read.op == ir::Op::Invert && read.operands[0].op == ir::Op::Base)
      return read;
    if (const ir::Expr *leaf = leafOf(site))
      return *leaf;
    return readFrom(tableFor(read, site), site,
                    times_.isKnown(read) ? std::nullopt : std::optional(read.operands[0]),
                    read.where);
  }

  /// A site like this one, that reads these cells at each visit.
  static Site reading(Site site, unsigned low, unsigned high) {
    for (Site::Visit &visit : site.visits)
      std::tie(visit.low, visit.high) = std::pair(low, high);
    return site;
  }

  /// Declares a register, with what it holds by then.
  ir::Block release(ir::VariableId id, const Site &site) {
    const ir::Variable &variable = source_.variables[id];
    const SourceRange where = variable.where;
    const auto assignment = [&](ir::Expr index, ir::Expr value) -> ir::Stmt {
      ir::Expr place{.op = ir::Op::Load, .type = ir::Type::Element, .variable = id, .where = where};
      if (!variable.dimensions.empty())
        place.operands = {std::move(index)};
      return {.places = {std::move(place)}, .values = {std::move(value)}, .where = where};
    };
    std::vector<unsigned> set;
    std::size_t computed = 0;
    for (unsigned cell = 0; cell < variable.size(); ++cell)
      if (llvm::any_of(site.visits,
                       [&](const Site::Visit &visit) { return (*visit.cells)[cell]; })) {
        set.push_back(cell);
        computed += !leafOf(reading(site, cell, cell));
      }
    ir::Block block{{.kind = ir::Stmt::Kind::Declare, .variable = id, .where = where}};
    if (computed > fewReleasedCells) {
      const ir::Expr cell{.op = ir::Op::Load,
                          .variable = addVariable({"cell", ir::Variable::Kind::LoopCounter}),
                          .where = where};
      const ir::Expr value = readFrom(addTable(variable.name, {}, variable.size(), 1),
                                      reading(site, 0, variable.size() - 1), cell, where);
      block.push_back(
          {.kind = ir::Stmt::Kind::For,
           .variable = cell.variable,
           .values = {integerConstant(0, where), integerConstant(variable.size(), where)},
           .body = {assignment(cell, value)},
           .where = where});
      return block;
    }
    for (const unsigned cell : set) {
      const Site one = reading(site, cell, cell);
      ir::Expr value =
          leafOf(one) ? *leafOf(one) : readFrom(addTable(variable.name, {}, 1, 1), one, {}, where);
      if (set.size() == variable.size())
        block[0].values.push_back(std::move(value));
      else
        block.push_back(assignment(integerConstant(cell, where), std::move(value)));
    }
    return block;
  }

  ir::Expr rewrite(const ir::Expr &expr) {
    if (const auto found = reads_.find(&expr); found != reads_.end())
      return found->second;
    // No run gets here.
    if (times_.isKnown(expr) || times_.namesKnown(expr))
      return {.type = ir::Type::Element, .value = 1, .where = expr.where};
    ir::Expr copy = expr;
    for (const auto &[operand, original] : llvm::zip(copy.operands, expr.operands))
      if (original.isElement())
        operand = rewrite(original);
    return copy;
  }

  void rewrite(const ir::Stmt &stmt, ir::Block &out) {
    if (times_.declaresKnown(stmt) || stmt.kind == ir::Stmt::Kind::View)
      return;
    ir::Stmt left = stmt;
    left.invariants.clear();
    left.places.clear();
    left.values.clear();
    for (const auto &[lane, value] : llvm::enumerate(stmt.values)) {
      if (lane < stmt.places.size() && times_.namesKnown(stmt.places[lane]))
        continue;
      if (lane < stmt.places.size())
        left.places.push_back(stmt.places[lane]);
      left.values.push_back(rewrite(value));
    }
    const std::size_t earlier = loops_.size();
    if (repeatsBody(stmt))
      loops_.push_back(&stmt);
    left.body = rewrite(stmt.body);
    left.otherwise = rewrite(stmt.otherwise);
    if (const auto counter = roundCounters_.find(&stmt); counter != roundCounters_.end()) {
      const ir::Expr round{.op = ir::Op::Load, .variable = counter->second, .where = stmt.where};
      out.push_back({.kind = ir::Stmt::Kind::Declare,
                     .variable = counter->second,
                     .values = {integerConstant(0, stmt.where)}});
      left.body.push_back({.places = {round}, .values = {withConstant(round, ir::Op::Add, 1)}});
    }
    const bool tests = repeatsBody(stmt) || stmt.kind == ir::Stmt::Kind::If;
    if (tests ? !times_.hasVaryingTest(stmt) && isIdle(left, folded_.schedule)
              : stmt.kind == ir::Stmt::Kind::Assign && left.places.empty())
      loops_.resize(earlier);
    else
      out.push_back(std::move(left));
  }

  ir::Block rewrite(const ir::Block &block) {
    ir::Block out;
    for (const ir::Stmt &stmt : block) {
      for (const ir::VariableId variable : times_.releasedAt(stmt)) {
        // It has no site if no run gets here.
        const ir::Block unset{{.kind = ir::Stmt::Kind::Declare, .variable = variable}};
        llvm::append_range(out, releases_.try_emplace(variable, unset).first->second);
        if (repeatsBody(out.back()))
          loops_.push_back(nullptr);
      }
      rewrite(stmt, out);
    }
    return out;
  }

  const ir::Schedule &source_;
  const BindingTimes &times_;
  const KnownElements &elements_;
  const Sites &sites_;
  Folded folded_;
  /// Declares the tables, and the matrices that number their rows.
  ir::Block preamble_;
  std::list<Rows> tables_;
  std::map<const ir::Expr *, ir::Expr> reads_;
  std::map<ir::VariableId, ir::Block> releases_;
  std::map<const ir::Stmt *, ir::VariableId> roundCounters_;
  /// For each loop that is left, in order: the source's, if it has one.
  std::vector<const ir::Stmt *> loops_;
};

/// Whether each entry goes straight into one operation, one check or the result. A fault in its
/// loading then does what a fault in that operation could, and `safe_errors` covers those.
bool usesEachEntryAtOnce(const Folded &folded) {
  const auto isEntry = [&](const ir::Expr &expr) {
    return expr.op == ir::Op::Load && folded.tables.contains(expr.variable);
  };
  bool direct =
      llvm::all_of(folded.tables, [](const auto &each) { return each.second.width == 1; });
  ir::forEachStmt(folded.schedule.body, [&](const ir::Stmt &stmt) {
    direct &= stmt.kind == ir::Stmt::Kind::Check || stmt.kind == ir::Stmt::Kind::Return ||
              llvm::none_of(stmt.values, isEntry);
    // A push whose condition fails discards its factor.
    direct &= stmt.kind != ir::Stmt::Kind::Push || !isEntry(stmt.values[0].operands[1]);
  });
  ir::forEachExpr(folded.schedule.body, [&](const ir::Expr &expr) {
    direct &= (expr.op != ir::Op::Select && expr.op != ir::Op::IfZero) ||
              llvm::none_of(expr.operands, isEntry);
  });
  return direct;
}

Folded unfolded(const ir::Schedule &schedule) {
  Folded folded{schedule};
  std::vector<const ir::Stmt *> statements;
  ir::forEachStmt(schedule.body, [&](const ir::Stmt &stmt) { statements.push_back(&stmt); });
  auto original = statements.begin();
  ir::forEachStmt(folded.schedule.body,
                  [&](const ir::Stmt &stmt) { folded.loops[*original++] = &stmt; });
  return folded;
}

} // namespace

std::size_t Folded::entries() const {
  std::size_t count = 0;
  for (const FixedTable &table : llvm::make_second_range(tables))
    count += table.entries.size();
  return count;
}

Folded foldBase(const ir::Schedule &schedule, unsigned k, const KnownElements &elements,
                Folding folding) {
  if (folding == Folding::Nothing)
    return unfolded(schedule);
  const BindingTimes times(schedule, folding == Folding::Running);
  const std::optional<Sites> sites = runKnown(schedule, k, times, elements);
  if (!sites)
    return unfolded(schedule);
  Folded folded = Folder(schedule, times, elements, *sites).finish();
  if (llvm::is_contained(ir::claimsOf(schedule), ir::Property::SafeErrors)) {
    if (!usesEachEntryAtOnce(folded))
      return unfolded(schedule);
    for (FixedTable &table : llvm::make_second_range(folded.tables))
      table.isReread = false;
  }
  return folded;
}

} // namespace atomc::lower
