#include "check/correct/driver/induction.h"

#include "ir/walk.h"

#include <llvm/ADT/Hashing.h>
#include <llvm/ADT/STLExtras.h>

#include <numeric>

namespace atomc::audit::exact {
namespace {

using machine::maxRegisters;

/// Each attempt drops something, and a good guess needs few.
constexpr unsigned mostAttempts = 12;
/// The ways through one round.
constexpr unsigned mostCases = 512;
/// The most values of an integer for which the machine may keep a bit each, and any function of it.
constexpr Diagrams::Integer mostOneHot = 64;
constexpr Diagrams::Integer mostInTable = 8;
constexpr unsigned widestInteger = 24;

/// At the test of a loop the stack has its cells down to the stack pointer, and no further.
std::vector<Cell> cellsOf(const State &state) {
  std::vector<Cell> cells(state.registers.begin(), state.registers.end());
  llvm::append_range(cells, llvm::reverse(state.objects[0].cells));
  return cells;
}

/// Null if the stack is not that deep.
Cell *cellAt(State &state, Location location) {
  std::vector<Cell> &cells = state.objects[0].cells;
  return location < maxRegisters                  ? &state.registers[location]
         : location - maxRegisters < cells.size() ? &cells.rbegin()[location - maxRegisters]
                                                  : nullptr;
}

unsigned widthAt(const DriverRun &run, Location location) {
  const auto &registers = run.core.architecture().registers;
  return location >= maxRegisters ? 8 : location < registers.size() ? registers[location].width : 0;
}

/// The whole word that starts at this byte of the stack.
std::optional<Word> wordAt(const std::vector<Cell> &cells, Location first) {
  if (first < maxRegisters || first >= cells.size() || !cells[first] || !cells[first]->term ||
      cells[first]->from() != 0)
    return std::nullopt;
  const Word word = cells[first]->term->whole();
  if (word.width() % 8 != 0 || first + word.width() / 8 > cells.size())
    return std::nullopt;
  for (unsigned byte = 0; byte < word.width() / 8; ++byte)
    if (cells[first + byte] != field(word, 8 * byte, 8))
      return std::nullopt;
  return word;
}

bool featureOf(const Feature &feature, Diagrams::Integer value) {
  const Bits x = static_cast<Bits>(value) - feature.bias;
  return feature.kind == Feature::Kind::Bit ? x >> feature.number & 1
                                            : x < 64 && (feature.number >> x & 1);
}

class Induction {
public:
  Induction(const LoopTest &test, Relation relation)
      : run_(test.run), diagrams_(run_.diagrams), reference_(test.reference), loop_(test.loop),
        relation_(std::move(relation)), entry_(run_.core.save()), entryCells_(cellsOf(entry_)),
        entryVariables_(reference_.variables), path_(run_.path), care_(run_.meanings.care) {}

  void prove(llvm::function_ref<void()> round) {
    guessFlags();
    guessKept();
    entryVariables_ = reference_.variables;
    weaken();
    isPastEntry_ = true;
    for (unsigned attempt = 0; attempt < mostAttempts; ++attempt) {
      generalize();
      const State head = run_.core.save();
      const Reference::Variables variables = reference_.variables;
      const Node condition = reference_.holds(loop_.values[0]);
      const auto startWith = [&](Node inputs) {
        run_.core.restore(head);
        llvm::copy(variables, reference_.variables.begin());
        run_.follow(inputs, care_);
      };
      bool changed = false;
      std::vector cases{diagrams_.both(path_, condition)};
      for (unsigned next = 0; next < cases.size(); ++next) {
        const Node inputs = cases[next];
        if (inputs == Diagrams::no)
          continue;
        startWith(inputs);
        try {
          round();
          changed |= weaken();
        } catch (const Undecided &question) {
          if (cases.size() > mostCases)
            throw GaveUp(question.what());
          for (const Node answer : {question.condition, diagrams_.negated(question.condition)})
            cases.push_back(diagrams_.both(inputs, answer));
        }
      }
      if (!changed)
        return startWith(diagrams_.both(path_, diagrams_.negated(condition)));
    }
    throw GaveUp("no relation between the machine and the schedule was found for a loop");
  }

private:
  Node &valueOf(VariableCell cell) { return reference_.variables[cell.first].at(cell.second); }

  /// Of any kind but Unknown.
  Node nodeOf(const Feature &feature, Node condition) {
    Node bit = feature.kind == Feature::Kind::Condition ? condition : Diagrams::no;
    if (feature.kind == Feature::Kind::Bit || feature.kind == Feature::Kind::Among) {
      const Node value = valueOf(feature.cell);
      const auto [known, isNew] =
          features_.try_emplace({value, feature.kind, feature.number, feature.bias});
      if (isNew)
        known->second = diagrams_.map(value, [&](auto x) { return featureOf(feature, x); });
      bit = known->second;
    }
    return feature.negated ? diagrams_.negated(bit) : bit;
  }

  /// The features of a word at the start of the loop, if it is made of flags and constants. It
  /// adopts checks as below.
  std::vector<Feature> asFlags(Word word, unsigned width, llvm::ArrayRef<VariableCell> flags) {
    std::vector<Feature> features;
    for (unsigned index = 0; index < width; ++index) {
      const Node bit = run_.control.bitOf(word, index);
      for (const Node either : {bit, diagrams_.negated(bit)})
        if (!diagrams_.constantOf(bit) &&
            diagrams_.implies(care_, diagrams_.equal(either, valueOf(checkFlag()))))
          valueOf(checkFlag()) = either;
      const auto *flag = llvm::find_if(flags, [&](VariableCell cell) {
        return valueOf(cell) == bit || valueOf(cell) == diagrams_.negated(bit);
      });
      if (diagrams_.constantOf(bit))
        features.push_back({.kind = Feature::Kind::Constant, .negated = bit == Diagrams::yes});
      else if (flag != flags.end())
        features.push_back(
            {.kind = Feature::Kind::Bit, .cell = *flag, .negated = valueOf(*flag) != bit});
      else
        return {};
    }
    return features;
  }

  /// Samples do not show where the code keeps its failures, since no check has a known outcome in
  /// them and no generator fails.
  void guessFlags() {
    std::vector<VariableCell> open;
    for (unsigned back = 0; back < Reference::flagCount; ++back)
      if (const VariableCell cell(reference_.firstOfQueues() - back, 0);
          !diagrams_.constantOf(valueOf(cell)))
        open.push_back(cell);
    bool checks = false;
    ir::forEachStmt(loop_.body,
                    [&](const ir::Stmt &stmt) { checks |= stmt.kind == ir::Stmt::Kind::Check; });
    for (const auto &[location, cell] : llvm::enumerate(entryCells_)) {
      const auto known = relation_.features.find(location);
      const bool isDropped = known != relation_.features.end() && known->second.empty();
      if (!cell || (cell->term ? open.empty() || cell->term->width > 8 * sizeof(Bits) ||
                                     is(*cell, Term::Op::Address)
                               : !checks || !isDropped))
        continue;
      std::vector<Feature> features = asFlags(*cell, widthAt(run_, location), open);
      if (!cell->term || llvm::is_contained(llvm::map_range(features, std::mem_fn(&Feature::kind)),
                                            Feature::Kind::Bit))
        relation_.features[location] = std::move(features);
    }
  }

  /// A register that several arrays hold may be a copy of a value from before the loop, such as the
  /// base, which the loop reads too.
  void guessKept() {
    std::set<VariableCell> held;
    for (const auto &element : llvm::make_second_range(relation_.elements))
      if (!held.insert(element.first).second)
        kept_.insert(element.first);
  }

  /// Puts both in any state that the relation allows.
  void generalize() {
    llvm::copy(entryVariables_, reference_.variables.begin());
    for (const auto &[cell, range] : relation_.ranges) {
      const auto [least, most] = range;
      Node value = diagrams_.leaf(least);
      for (Diagrams::Integer weight = 1; weight <= most - least; weight *= 2) {
        const Node more = diagrams_.map(value, [&](Diagrams::Integer x) { return x + weight; });
        value = diagrams_.select(diagrams_.variable(), more, value);
      }
      valueOf(cell) = diagrams_.map(value, [&, most = most](auto x) { return std::min(x, most); });
    }
    for (const auto &[cell, isSet] : relation_.registers)
      if (!kept_.contains(cell))
        valueOf(cell) = isSet ? run_.meanings.fresh() : run_.meanings.garbage();
    run_.follow(path_, care_);

    const Node condition = reference_.holds(loop_.values[0]);
    State state = entry_;
    for (const auto &[location, features] : relation_.features) {
      Parts bits;
      for (const Feature &feature : features)
        bits.push_back({feature.kind == Feature::Kind::Unknown
                            ? run_.terms.input(1)
                            : run_.control.wordOf(run_.terms, nodeOf(feature, condition)),
                        1});
      if (Cell *cell = cellAt(state, location))
        *cell = features.empty() ? Cell() : concat(bits);
    }
    for (const auto &[first, element] : relation_.elements) {
      const auto &[cell, bytes] = element;
      const Word word = run_.wordFor(valueOf(cell), 8 * bytes);
      for (unsigned byte = 0; byte < bytes; ++byte)
        *cellAt(state, first + byte) = field(word, 8 * byte, 8);
    }
    run_.core.restore(state);
  }

  bool weakenRanges() {
    bool changed = false;
    for (auto &[cell, range] : relation_.ranges) {
      const std::set<Diagrams::Integer> values = diagrams_.valuesOf(valueOf(cell), run_.path);
      const std::pair wider(std::min(range.first, *values.begin()),
                            std::max(range.second, *values.rbegin()));
      if (wider.first < -(1 << widestInteger) || wider.second > 1 << widestInteger)
        throw GaveUp("an integer of a loop has too wide a range");
      changed |= std::exchange(range, wider) != wider;
    }
    for (auto &[cell, isSet] : relation_.registers)
      if (isSet && !run_.meanings.isElement(valueOf(cell)))
        changed = std::exchange(isSet, false);
    changed |= std::erase_if(kept_, [&](VariableCell cell) {
                 return run_.meanings.restricted(valueOf(cell)) !=
                        run_.meanings.restricted(entryVariables_[cell.first].at(cell.second));
               }) != 0;
    return changed;
  }

  /// Drops from the relation whatever does not hold now. Tells whether there was any.
  bool weaken() {
    const State state = run_.core.save();
    // The relation is about the stack and the registers, so all else must be as it was.
    const auto sameCells = [](const Object &a, const Object &b) { return a.cells == b.cells; };
    if (state.pc != entry_.pc || state.objects[0].cells.size() != entry_.objects[0].cells.size() ||
        state.hasOutput != entry_.hasOutput ||
        !std::ranges::equal(llvm::drop_begin(state.objects), llvm::drop_begin(entry_.objects),
                            sameCells))
      throw GaveUp("a round of a loop does not come back to the same test");
    bool changed = weakenRanges();
    const std::vector<Cell> cells = cellsOf(state);
    changed |= std::erase_if(relation_.elements, [&](const auto &entry) {
                 const auto &[cell, bytes] = entry.second;
                 const std::optional<Word> word = wordAt(cells, entry.first);
                 return !word || word->width() != 8 * bytes || !relation_.registers.at(cell) ||
                        run_.meanings.restricted(run_.meaningOf(*word)) !=
                            run_.meanings.restricted(valueOf(cell));
               }) != 0;
    // Another term may yet be the same constant.
    for (Location location = 0; location < entryCells_.size(); ++location) {
      const Cell &kept = entryCells_[location];
      if (!kept || cells[location] == kept || !relation_.features.try_emplace(location).second)
        continue;
      changed |= kept->term != nullptr;
      for (unsigned bit = 0; !kept->term && bit < widthAt(run_, location); ++bit)
        relation_.features[location].push_back(
            {.kind = Feature::Kind::Constant, .negated = (kept->bits >> bit & 1) != 0});
    }
    if (isPastEntry_)
      adoptChecks(cells);
    const Node condition = reference_.holds(loop_.values[0]);
    for (auto &[location, features] : relation_.features)
      for (const auto &[index, feature] : llvm::enumerate(features))
        if (feature.kind != Feature::Kind::Unknown &&
            (location >= cells.size() || !cells[location] ||
             !isAlways(run_.control.bitOf(*cells[location], index), nodeOf(feature, condition)))) {
          feature = location < cells.size() && cells[location]
                        ? otherFeature(location, index, *cells[location])
                        : Feature{};
          changed = true;
        }
    return changed;
  }

  VariableCell checkFlag() const {
    return {reference_.firstOfQueues() - Reference::Overflowed + Reference::CheckFailed, 0};
  }

  /// Where meanings do not matter a check may go either way, and another status comes before its
  /// own. So the schedule's flag may there be whatever the code's is.
  void adoptChecks(const std::vector<Cell> &cells) {
    for (const auto &[location, features] : relation_.features)
      for (const auto &[index, feature] : llvm::enumerate(features))
        if (feature.kind == Feature::Kind::Bit && feature.cell == checkFlag() &&
            location < cells.size() && cells[location]) {
          const Node bit = run_.control.bitOf(*cells[location], index);
          Node &flag = valueOf(checkFlag());
          flag = diagrams_.select(run_.meanings.care, flag,
                                  feature.negated ? diagrams_.negated(bit) : bit);
          return;
        }
  }

  /// For a bit that was constant in every sample: a flag of the schedule that it follows, both now
  /// and at the start of the loop. Each is tried only once, so that the search ends.
  Feature otherFeature(Location location, unsigned index, Word now) {
    if (!isPastEntry_ || location >= entryCells_.size() || !entryCells_[location])
      return {};
    for (const auto &[cell, range] : relation_.ranges)
      for (const bool negated : {false, true}) {
        const auto isFlag = [&](Node bit, Node value, Node where) {
          const Node same = diagrams_.equal(negated ? diagrams_.negated(bit) : bit, value);
          return diagrams_.implies(where, same);
        };
        if (range.first >= 0 && range.second <= 1 &&
            isFlag(run_.control.bitOf(now, index), valueOf(cell),
                   cell == checkFlag() ? run_.meanings.care : run_.path) &&
            isFlag(run_.control.bitOf(*entryCells_[location], index),
                   entryVariables_[cell.first].at(cell.second), path_) &&
            tried_.emplace(location, index, cell).second)
          return {.kind = Feature::Kind::Bit, .cell = cell, .negated = negated};
      }
    return {};
  }

  bool isAlways(Node a, Node b) {
    return diagrams_.both(run_.path, diagrams_.differ(a, b)) == Diagrams::no;
  }

  DriverRun &run_;
  Diagrams &diagrams_;
  Reference &reference_;
  const ir::Stmt &loop_;
  Relation relation_;
  const State entry_;
  const std::vector<Cell> entryCells_;
  Reference::Variables entryVariables_;
  const Node path_, care_;
  /// The registers that have the value that they had at the start.
  std::set<VariableCell> kept_;
  bool isPastEntry_ = false;
  std::set<std::tuple<Location, unsigned, VariableCell>> tried_;
  std::map<std::tuple<Node, Feature::Kind, Bits, Diagrams::Integer>, Node> features_;
};

} // namespace

void RelationGuess::observe(const LoopTest &test, bool again) {
  auto &[run, reference, loop] = test;
  const Signature weight = weights_.emplace_back(llvm::hash_value(weights_.size()) | 1);
  const auto valueOf = [&](Node node) { return test.run.diagrams.constantOf(node).value_or(0); };
  repeats_ |= again;
  condition_ += weight * valueOf(reference.holds(loop.values[0]));
  for (const unsigned variable : reference.changedBy(loop.body))
    for (const auto &[index, node] : llvm::enumerate(reference.variables[variable]))
      if (const VariableCell cell(variable, index); reference.isElement(variable))
        registers_[cell] += weight * llvm::hash_value(node);
      else
        integers_[cell].push_back(valueOf(node));

  std::vector<Cell> cells = cellsOf(run.core.save());
  locations_.resize(std::max(locations_.size(), cells.size()),
                    {.alwaysConstant = weights_.size() == 1});
  cells.resize(locations_.size());
  last_.resize(locations_.size());
  for (const auto &[location, seen] : llvm::enumerate(locations_)) {
    const Cell &cell = cells[location];
    seen.changes |= again && cell != last_[location];
    seen.alwaysConstant &= cell && !cell->term;
    if (seen.alwaysConstant) {
      seen.bits.resize(widthAt(run, location));
      for (Bits rest = cell->bits; rest != 0; rest &= rest - 1)
        seen.bits.at(std::countr_zero(rest)) += weight;
    } else if (const std::optional<Word> word = wordAt(cells, location)) {
      ++seen.elementTests;
      seen.elementBytes = word->width() / 8;
      seen.element += weight * llvm::hash_value(run.meaningOf(*word));
    }
  }
  last_ = std::move(cells);
}

/// Of two features with the same values the first is kept, so the simplest come first.
std::map<RelationGuess::Signature, Feature>
RelationGuess::featuresBySignature(const Relation &relation) const {
  std::map<Signature, Feature> features;
  const Signature always = std::accumulate(weights_.begin(), weights_.end(), Signature{0});
  const auto add = [&](Feature feature, Signature signature) {
    features.try_emplace(signature, feature);
    feature.negated = true;
    features.try_emplace(always - signature, feature);
  };
  const auto addOfCell = [&](const Feature &feature) {
    Signature signature = 0;
    for (const auto &[weight, value] : llvm::zip(weights_, integers_.at(feature.cell)))
      signature += featureOf(feature, value) ? weight : 0;
    add(feature, signature);
  };
  add({Feature::Kind::Constant}, 0);
  for (const bool biased : {false, true})
    for (const auto &[cell, range] : relation.ranges)
      for (unsigned bit = 0; bit <= widestInteger; ++bit)
        addOfCell({Feature::Kind::Bit, cell, bit, biased ? range.first : 0});
  add({Feature::Kind::Condition}, condition_);
  for (const auto &[cell, range] : relation.ranges) {
    const Diagrams::Integer count = range.second - range.first + 1;
    for (Diagrams::Integer value = 0; count <= mostOneHot && value < count; ++value)
      addOfCell({Feature::Kind::Among, cell, Bits{1} << value, range.first});
    for (Bits values = 1; count <= mostInTable && values < Bits{1} << count; ++values)
      addOfCell({Feature::Kind::Among, cell, values, range.first});
  }
  return features;
}

Relation RelationGuess::guess() const {
  Relation relation;
  for (const auto &[cell, values] : integers_) {
    const auto [least, most] = std::ranges::minmax(values);
    relation.ranges[cell] = {std::max<Diagrams::Integer>(least, -(1 << widestInteger)),
                             std::min<Diagrams::Integer>(most, 1 << widestInteger)};
  }
  for (const VariableCell &cell : llvm::make_first_range(registers_))
    relation.registers[cell] = true;
  const std::map<Signature, Feature> features = featuresBySignature(relation);
  for (const auto &[location, seen] : llvm::enumerate(locations_)) {
    if (seen.changes) {
      std::vector<Feature> &own = relation.features[location];
      for (const Signature signature : seen.alwaysConstant ? seen.bits : std::vector<Signature>())
        own.push_back(features.contains(signature) ? features.at(signature) : Feature{});
    }
    for (const auto &[cell, signature] : registers_)
      if (seen.elementTests == weights_.size() && seen.element == signature)
        relation.elements.try_emplace(location, cell, seen.elementBytes);
  }
  // An array that the relation covers is not also kept as it is.
  for (const auto &[first, element] : relation.elements)
    for (unsigned byte = 0; byte < element.second; ++byte)
      relation.features[first + byte].clear();
  return relation;
}

void proveLoop(const LoopTest &test, Relation relation, llvm::function_ref<void()> round) {
  // Whatever the loop may change must be left open, whatever the guess says.
  for (const unsigned variable : test.reference.changedBy(test.loop.body))
    for (unsigned index = 0; index < test.reference.variables[variable].size(); ++index)
      if (test.reference.isElement(variable))
        relation.registers.try_emplace({variable, index}, false);
      else
        relation.ranges.try_emplace({variable, index});
  Induction(test, std::move(relation)).prove(round);
}

} // namespace atomc::audit::exact
