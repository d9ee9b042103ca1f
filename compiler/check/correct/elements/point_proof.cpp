#include "check/correct/elements/point_proof.h"

#include "check/correct/elements/point_theory.h"

#include <llvm/ADT/STLExtras.h>

namespace atomc::audit::exact {
namespace {

using Affine = FunctionField::Affine;
using Flag = CurveModel::Flag;

/// Known points that an input is tried as, and those that the proof has added to one.
struct SpecialPoints {
  std::vector<Affine> tried, met;
};

/// One call of a function of the curve. It defines what `element`, `meaning` and `ready` are there:
/// - A point whose flag is set is the neutral element, whatever its coordinates hold.
/// - Any other has elements of the field as its coordinates, which are those of a point of the
///   curve in its representation.
/// - It means that point, less the curve's shift if there is one.
/// - A map is u^2, u^3, a u^4 and u, for a u that is not zero. Under it, an entry has the first two
///   Jacobian coordinates of a finite point for the Z of u, and a sum has all three, but with its Z
///   divided by u. A sum whose Z is zero is the point at infinity. Neither is as long as a point.
/// - A context is ready if it is for the field, and its constants are those of the curve.
class PointCall : public Composite {
public:
  PointCall(ExactDomain &core, const Use &use, const Case &each, const StandIns &standIns,
            const CurveModel &curve, FunctionField &functions, Paths &paths, SpecialPoints &special)
      : Composite(core, use, each, standIns), curve_(curve), shape_(curve.representation),
        functions_(functions), paths_(paths), theory_(curve, functions, paths),
        limbBits_(8 * core.architecture().registerBytes), fieldBits_(8 * curve.fieldBytes),
        shifts_(curve.shift ? 1 : 0), finite_(special.tried), met_(special.met) {
    run.meanings.theory = &theory_;
  }
  ~PointCall() override { llvm::append_range(met_, theory_.addends); }

private:
  using Function = FunctionField::Function;
  using Point = PointTheory::Point;

  bool isPoint(const Formula &name) const {
    return curve_.hasGroup() && 8 * slotOf(name).bytes >= flagAt() + flagBits();
  }
  unsigned flagAt() const { return 8 * curve_.strideBytes * shape_.coordinates.size(); }
  unsigned flagBits() const {
    return curve_.flag == Flag::None ? 0 : curve_.flag == Flag::Code ? 8 : limbBits_;
  }
  Bits flagOf(bool set) const {
    return curve_.flag == Flag::Code ? 1 + set : set ? machine::lowBits(limbBits_) : 0;
  }
  Theory::Value onlyValue(Node node) const { return run.diagrams.constantOf(node).value_or(0); }

  bool mayBeFlagged() const { return curve_.flag != Flag::None && !curve_.shift; }
  bool hasZeroAtInfinity() const {
    return curve_.shift && shape_.infinity.empty() && shape_.zIndex() &&
           curve_.form != curves::CurveForm::Edwards;
  }

  Word wordOf(Function element) {
    return run.wordFor(run.diagrams.leaf(theory_.ofElement(element)), fieldBits_);
  }

  std::array<Function, curves::Coordinate::Variables> variablesAt(const Affine &point) {
    const Function a = functions_.constant(curve_.a);
    return {a, functions_.constant(curve_.b), point.x, point.y};
  }

  Function coordinateOf(std::size_t index, const Point &point, Function z) {
    const curves::Coordinate &coordinate = shape_.coordinates[index];
    const Function unscaled =
        point ? coordinate.unscaled(functions_, variablesAt(*point))
              : functions_.integer(shape_.infinity.empty() ? 0 : shape_.infinity[index]);
    return functions_.multiply(unscaled, functions_.power(z, coordinate.weight));
  }

  // Inputs

  /// Any form of the point: with its flag set, or else with any Z that `affine` allows.
  void setPoint(const Formula &name, const Point &point, bool flagged, bool affine) {
    const Function z = affine || !shape_.zIndex() ? functions_.integer(1) : theory_.newUnit();
    Parts parts;
    for (std::size_t index = 0; index < shape_.coordinates.size(); ++index) {
      const bool isFree = !point && hasZeroAtInfinity() && index != shape_.zIndex();
      parts.push_back({flagged
                           ? run.terms.input(fieldBits_)
                           : wordOf(isFree ? theory_.newElement() : coordinateOf(index, point, z)),
                       8 * curve_.strideBytes});
    }
    parts.push_back({Word::constant(flagOf(flagged) & machine::lowBits(flagBits())), flagBits()});
    if (const unsigned rest = 8 * slotOf(name).bytes - flagAt() - flagBits())
      parts.push_back({run.terms.input(rest), rest});
    const Word word = concat(parts, &run.terms);
    run.giveMeaning(word, Diagrams::yes, run.diagrams.leaf(theory_.ofPoint(point, shifts_)));
    setInput(name, word);
  }

  Affine newPoint() {
    const Affine point = theory_.newPoint(finite_);
    finite_.push_back(point);
    for (const Affine &other : finite_)
      theory_.meet(other, point);
    return point;
  }

  void setAnyPoint(const Formula &name, bool isBase) {
    if (isBase) {
      const bool flagged = curve_.neutralBase && paths_.choose();
      setPoint(name, flagged ? theory_.neutral() : newPoint(), flagged, curve_.affineBase);
      return run.relate({"is_base", {name}}, words_);
    }
    if (mayBeFlagged() && paths_.choose())
      return setPoint(name, theory_.neutral(), true, false);
    const bool infinite = (!shape_.infinity.empty() || hasZeroAtInfinity()) && paths_.choose();
    setPoint(name, infinite ? Point() : newPoint(), false, false);
  }

  /// Any form of the finite point that a base is. Only an Edwards curve's neutral element is
  /// finite.
  void setTwin(const Formula &name, const Formula &base) {
    const bool flagged = mayBeFlagged() && theory_.neutral() && paths_.choose();
    if (flagged) {
      setPoint(base, theory_.neutral(), false, curve_.affineBase);
      run.relate({"is_base", {base}}, words_);
    }
    const Node meaning = run.valueOf(base, words_);
    setPoint(name, theory_.pointIn(onlyValue(meaning), shifts_).value(), flagged, false);
  }

  void assume(const Formula &need) override {
    const auto isMeaning = [&](const Formula &term) {
      return term.is("meaning", 1) && isPoint(term[0]);
    };
    if (need.is("same", 2) && isMeaning(need[0]) && isMeaning(need[1])) {
      twins_.emplace_back(need[0][0], need[1][0]);
    } else if ((need.is("element", 1) || need.is("is_base", 1)) && isPoint(need[0])) {
      points_[ownerOf(need[0]).input] |= need.head == "is_base";
    } else if (need.is("is_point", 2) && need[0].is("meaning", 1) && need[1].is("meaning", 1)) {
      const Affine point = newPoint();
      setInput(need[0][0], wordOf(point.x));
      setInput(need[1][0], wordOf(point.y));
    } else if (need.head == "sums_up" || need.head == "sums_entries") {
      relations_.push_back(need);
    } else if (need.is("is_map", 1) && !map_) {
      map_ = {need[0], theory_.newUnit()};
      setInput(need[0], wordOf(need[0], powersOf(map_->unit), fieldBits_));
    } else if (isMapped(need)) {
      setAnyMapped(need);
    } else {
      Composite::assume(need);
    }
    if (need != Formula{"ready"})
      return;
    Parts constants;
    for (const mpz_class &constant : curve_.constants)
      constants.push_back({wordOf(functions_.constant(constant)), fieldBits_});
    if (8 * slotOf({"constants"}).bytes != constants.size() * fieldBits_)
      throw GaveUp("its context has no room for the curve's constants");
    // Only the field's operations are called, and they do not depend on the constants.
    run.context.erase("constants");
    words_["constants"] = concat(constants, &run.terms);
  }

  void prepare(const Formula &gives) override {
    noteMappedOutputs(gives);
    for (const Formula &claim : gives.conjuncts())
      if (claim.is("=>", 2) && claim[0].is("is_base", 1) && paths_.choose())
        points_[ownerOf(claim[0][0]).input] = true;
    // A twin follows a base, which is finite, so that each of its forms is tried.
    for (const auto &[name, other] : twins_)
      if (!points_.contains(other.head) || !points_.at(other.head) || points_[name.head] ||
          !points_.erase(name.head))
        throw GaveUp("the proof has no rule for the needs of " + name.head);
    for (const auto &[name, isBase] : points_)
      setAnyPoint({name}, isBase);
    for (const auto &[name, other] : twins_)
      setTwin(name, other);
    for (const Formula &relation : relations_)
      run.relate(relation, words_);
    for (const Slot &slot : signature_.slots)
      if (slot.order == ByteOrder::Big && slot.bytes == 2 * curve_.field.bytes() &&
          signature_.mentioned.contains(slot.input))
        setAnyBytes(words_.at(slot.input));
  }

  /// Their halves decode to a point of the curve, or to a pair that is none.
  void setAnyBytes(Word bytes) {
    const bool isPoint = paths_.choose() == 0;
    const Affine pair = isPoint ? newPoint() : Affine{theory_.newElement(), theory_.newElement()};
    if (!isPoint)
      theory_.suppose(functions_.equation(pair), false);
    const auto decoded = [&](Word half, Function element) {
      theory_.nameNext(element);
      return onlyValue(run.decoded(half));
    };
    const auto [high, low] = halvesOf(bytes);
    theory_.split(onlyValue(run.contentOf(bytes)),
                  {onlyValue(run.contentOf(high)), onlyValue(run.contentOf(low)),
                   decoded(high, pair.x), decoded(low, pair.y)});
  }

  std::pair<Word, Word> halvesOf(Word bytes) const {
    const unsigned width = 8 * curve_.field.bytes();
    return {field(bytes, width, width), field(bytes, 0, width)};
  }

  // Maps

  /// Whether it says that an array is an entry or a sum, under the map that the needs have named.
  bool isMapped(const Formula &claim) const {
    return (claim.is("is_entry", 2) || claim.is("is_sum", 2)) && map_ && claim[0] == map_->name &&
           curve_.form == curves::CurveForm::Weierstrass && !curve_.shift && !isPoint(claim[1]);
  }

  void noteMappedOutputs(const Formula &gives) {
    for (const Formula &claim : gives.conjuncts())
      if (claim.is("=>", 2))
        noteMappedOutputs(claim[1]);
      else if (isMapped(claim) && !mappedOutputs_.emplace(claim[1].head, claim).second)
        throw GaveUp("its contract gives " + claim[1].head + " two forms");
  }

  std::vector<Function> powersOf(Function u) {
    return {functions_.power(u, 2), functions_.power(u, 3),
            functions_.multiply(functions_.constant(curve_.a), functions_.power(u, 4)), u};
  }

  /// X and Y under the map, for this Z.
  std::vector<Function> mapped(const Affine &point, Function z) {
    const Function scale = functions_.multiply(z, map_.value().unit);
    return {functions_.multiply(point.x, functions_.power(scale, 2)),
            functions_.multiply(point.y, functions_.power(scale, 3))};
  }

  /// Elements that lie so many bits apart, with zeros between them, and fill an array.
  Word wordOf(const Formula &name, const std::vector<Function> &elements, unsigned stride) {
    if (8 * slotOf(name).bytes != elements.size() * stride)
      throw GaveUp(name.head + " has the wrong length");
    Parts parts;
    for (const Function element : elements)
      parts.push_back({wordOf(element), stride});
    return concat(parts, &run.terms);
  }

  std::optional<std::vector<Function>> elementsIn(const Formula &name, unsigned count,
                                                  unsigned stride) {
    if (8 * slotOf(name).bytes != count * stride)
      return std::nullopt;
    const Word word = words_.at(name.head);
    const unsigned spareBits = stride - fieldBits_;
    std::vector<Function> elements;
    for (unsigned at = 0; at < count * stride; at += stride) {
      const std::optional<Function> element = elementIn(field(word, at, fieldBits_));
      if (!element || !equals(field(word, at + fieldBits_, spareBits), spareBits, 0))
        return std::nullopt;
      elements.push_back(*element);
    }
    return elements;
  }

  bool areEqual(llvm::ArrayRef<Function> first, llvm::ArrayRef<Function> second) {
    return llvm::all_of(llvm::zip_equal(first, second), [&](const auto &each) {
      return theory_.areEqual(std::get<0>(each), std::get<1>(each));
    });
  }

  void setAnyMapped(const Formula &need) {
    const bool isSum = need.head == "is_sum";
    const Point point = isSum && paths_.choose() ? Point() : newPoint();
    const Function z = isSum && point ? theory_.newUnit() : functions_.integer(isSum ? 0 : 1);
    std::vector<Function> elements =
        point ? mapped(*point, z) : std::vector{theory_.newElement(), theory_.newElement()};
    if (isSum)
      elements.push_back(z);
    const Word word = wordOf(need[1], elements, isSum ? fieldBits_ : 8 * curve_.strideBytes);
    run.giveMeaning(word, Diagrams::yes, run.diagrams.leaf(theory_.ofPoint(point)));
    setInput(need[1], word);
  }

  bool holdsMapped(const Formula &form, const Point &point) {
    if (form.head == "is_entry") {
      const auto entry = elementsIn(form[1], 2, 8 * curve_.strideBytes);
      return entry && point && areEqual(*entry, mapped(*point, functions_.integer(1)));
    }
    const auto sum = elementsIn(form[1], 3, fieldBits_);
    if (!sum || theory_.isZero(sum->back()))
      return sum && !point;
    return point && areEqual(llvm::ArrayRef(*sum).drop_back(), mapped(*point, sum->back()));
  }

  // Outputs

  bool equals(Word word, unsigned width, Bits value) {
    return run.control.equals(word, width, run.diagrams.leaf(static_cast<Theory::Value>(value))) ==
           Diagrams::yes;
  }

  std::optional<Function> elementIn(Word word) const {
    return theory_.elementIn(onlyValue(run.meaningOf(word)));
  }

  /// The coordinates of a point whose flag is clear.
  std::optional<std::vector<Function>> coordinatesIn(Word word) {
    std::vector<Function> coordinates;
    for (unsigned at = 0; at < flagAt(); at += 8 * curve_.strideBytes) {
      const std::optional<Function> element = elementIn(field(word, at, fieldBits_));
      if (!element)
        return std::nullopt;
      coordinates.push_back(*element);
    }
    if (curve_.flag != Flag::None &&
        !equals(field(word, flagAt(), flagBits()), flagBits(), flagOf(false)))
      return std::nullopt;
    return coordinates;
  }

  Function zOf(const std::vector<Function> &coordinates) {
    return shape_.zIndex() ? coordinates[*shape_.zIndex()] : functions_.integer(1);
  }

  bool holdsPoint(Word word, const Point &point) {
    const unsigned spareBits = 8 * curve_.strideBytes - fieldBits_;
    for (unsigned at = fieldBits_; at < flagAt(); at += 8 * curve_.strideBytes)
      if (!equals(field(word, at, spareBits), spareBits, 0))
        return false;
    if (mayBeFlagged() && equals(field(word, flagAt(), flagBits()), flagBits(), flagOf(true)))
      return theory_.areSame(point, theory_.neutral());
    const auto coordinates = coordinatesIn(word);
    if (coordinates && !point && hasZeroAtInfinity())
      return theory_.isZero(zOf(*coordinates));
    if (!coordinates || (!point && shape_.infinity.empty()))
      return false;
    if (point)
      return !theory_.isZero(zOf(*coordinates)) &&
             llvm::all_of(
                 shape_.conditions(functions_, *coordinates, variablesAt(*point)),
                 [&](const auto &sides) { return theory_.areEqual(sides.first, sides.second); });
    // At infinity, a coordinate of weight 1 that is not zero is the scale.
    Function z = zOf(*coordinates);
    for (std::size_t index = 0; index < coordinates->size(); ++index)
      if (shape_.infinity[index] != 0 && shape_.coordinates[index].weight == 1)
        z = (*coordinates)[index];
    return !theory_.isZero(z) && llvm::all_of(llvm::enumerate(*coordinates), [&](const auto &each) {
      return theory_.areEqual(each.value(), coordinateOf(each.index(), point, z));
    });
  }

  /// A contract that gives this also says which point it is.
  bool isBase(Word word) {
    if (curve_.neutralBase && equals(field(word, flagAt(), flagBits()), flagBits(), flagOf(true)))
      return true;
    const auto coordinates = coordinatesIn(word);
    if (!coordinates || !curve_.affineBase)
      return coordinates && !theory_.isZero(zOf(*coordinates));
    return llvm::all_of(shape_.scaleIndices(), [&](unsigned index) {
      return theory_.areEqual((*coordinates)[index],
                              functions_.integer(shape_.coordinates[index].factor.content()));
    });
  }

  bool hasContent(Word word, Node content) {
    const std::optional<std::array<Function, 2>> pair = theory_.encodedIn(onlyValue(content), true);
    if (!pair)
      return content != run.meanings.garbage() && run.contentOf(word) == content;
    const auto encodes = [&](Word half, Function element) {
      const auto given = theory_.encodedIn(onlyValue(run.contentOf(half)), false);
      return given && theory_.areEqual((*given)[0], element);
    };
    const auto [high, low] = halvesOf(word);
    return encodes(high, (*pair)[0]) && encodes(low, (*pair)[1]);
  }

  bool isReady() {
    const Word constants = words_.at("constants");
    return run.meetsNeed({"ready"}, words_) &&
           llvm::all_of(llvm::enumerate(curve_.constants), [&](const auto &each) {
             return elementIn(field(constants, each.index() * fieldBits_, fieldBits_)) ==
                    functions_.constant(each.value());
           });
  }

  bool shows(const Formula &claim) override {
    if (claim == Formula{"ready"})
      return words_.contains("constants") && isReady();
    if (claim.is("is_map", 1)) {
      const auto powers = elementsIn(claim[0], 4, fieldBits_);
      return powers && !theory_.isZero(powers->back()) &&
             areEqual(*powers, powersOf(powers->back()));
    }
    if (claim.is("holds", 2) && mappedOutputs_.contains(claim[0].head)) {
      const std::optional<Point> point =
          theory_.pointIn(onlyValue(run.valueOf(claim[1], words_)), 0);
      shown_.insert(claim[0].head);
      return point && holdsMapped(mappedOutputs_.at(claim[0].head), *point);
    }
    // The claim that says which point it is has shown this too.
    if (isMapped(claim))
      return mappedOutputs_.contains(claim[1].head) && mappedOutputs_.at(claim[1].head) == claim &&
             shown_.contains(claim[1].head);
    if (claim.is("is_base", 1) && isPoint(claim[0]))
      return isBase(words_.at(claim[0].head));
    if (claim.is("holds", 2) && isPoint(claim[0])) {
      const std::optional<Point> point =
          theory_.pointIn(onlyValue(run.valueOf(claim[1], words_)), shifts_);
      return point && holdsPoint(words_.at(claim[0].head), *point);
    }
    if (claim.is("=", 2) && claim[0].head != "result" && slotOf(claim[0]).order == ByteOrder::Big)
      return hasContent(words_.at(claim[0].head), run.contentOf(claim[1], words_));
    return Composite::shows(claim);
  }

  /// Bytes are canonical if encoding what they decode to gives them back.
  Node truthOf(const Formula &condition) override {
    if (condition.is("is_base", 1))
      return run.meetsNeed(condition, words_) ? Diagrams::yes : Diagrams::no;
    if (!condition.is("canonical", 1))
      return Composite::truthOf(condition);
    const Word bytes = words_.at(slotOf(condition[0]).input);
    const std::optional<Word> again = run.wordWith(run.encoded(run.decoded(bytes)));
    if (!again)
      return Composite::truthOf(condition);
    Node same = Diagrams::yes;
    for (unsigned bit = 0; bit < 8 * slotOf(condition[0]).bytes; ++bit) {
      const Node first = run.control.bitOf(bytes, bit);
      same = run.diagrams.select(run.diagrams.differ(first, run.control.bitOf(*again, bit)),
                                 Diagrams::no, same);
    }
    return same;
  }

  const CurveModel &curve_;
  const curves::Representation &shape_;
  FunctionField &functions_;
  Paths &paths_;
  PointTheory theory_;
  const unsigned limbBits_, fieldBits_;
  /// What the needs ask for: points, and whether each is a base; points that equal another; sums.
  std::map<std::string, bool> points_;
  std::vector<std::pair<Formula, Formula>> twins_;
  std::vector<Formula> relations_;
  struct Map {
    Formula name;
    Function unit = 0;
  };
  std::optional<Map> map_;
  /// What the contract gives of each output that is an entry or a sum, and those that were shown.
  std::map<std::string, Formula> mappedOutputs_;
  std::set<std::string> shown_;
  const int shifts_;
  std::vector<Affine> finite_, &met_;
};

CurveModel curveOf(const Vocabulary &vocabulary) {
  std::optional<CurveModel> curve = curveIn(vocabulary);
  if (!curve)
    throw GaveUp("the manifest describes no curve");
  return std::move(*curve);
}

} // namespace

PointProver::PointProver(const Vocabulary &vocabulary)
    : curve_(curveOf(vocabulary)), functions_(curve_) {}

std::set<Use> PointProver::prove(ExactDomain &core, Oracle &oracle, const Use &use,
                                 const StandIns &standIns) {
  SpecialPoints special;
  const auto attempt = [&] {
    return proveComposite(core, oracle, use, standIns, [&](const Case &each, Paths &paths) {
      return std::make_unique<PointCall>(core, use, each, standIns, curve_, functions_, paths,
                                         special);
    });
  };
  try {
    return attempt();
  } catch (const GaveUp &) {
    if (special.met.empty())
      throw;
  }
  special.tried = {special.met.front()};
  return attempt();
}

} // namespace atomc::audit::exact
