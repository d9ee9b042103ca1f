#pragma once

#include "check/correct/elements/composite.h"
#include "check/correct/elements/curve_model.h"
#include "check/correct/elements/function_field.h"

namespace atomc::audit::exact {

/// Elements of a curve's field, its points, and their bytes, along one path.
///
/// A path is a set of inputs: those for which each function that was supposed to be zero is, and
/// each other supposed one is not. A test that is not decided for that whole set splits it in two.
class PointTheory : public Theory {
public:
  using Function = FunctionField::Function;
  /// Nothing is the point at infinity.
  using Point = std::optional<FunctionField::Affine>;

  PointTheory(const CurveModel &curve, FunctionField &functions, Paths &paths)
      : curve_(curve), functions_(functions), paths_(paths) {}

  Value named(const std::string &name) override;
  Value literal(const std::string &operation, const mpz_class &number) override;
  Value apply(const std::string &operation, Value a, Value b) override;
  bool test(const std::string &operation, Value a, Value b) override;
  void assumeNonzero(Value value) override;

  Value ofElement(Function element) { return add({Kind::Element, {element}}); }
  /// The value of a point that is held as this one, with so many shifts added to it.
  Value ofPoint(const Point &point, int shifts = 0);
  /// Nothing for a value of another kind.
  std::optional<Function> elementIn(Value value) const;
  /// With so many shifts added.
  std::optional<Point> pointIn(Value value, int shifts = 0);
  /// Of the bytes of two elements, those elements. Of the bytes of one, that one twice.
  std::optional<std::array<Function, 2>> encodedIn(Value value, bool both) const;
  /// Tells it which values are those of the halves of some bytes, and what these decode to.
  void split(Value bytes, std::array<Value, 4> halves) { halves_[bytes] = halves; }

  /// The caller covers the other inputs.
  void suppose(Function function, bool zero);
  bool isZero(Function function);
  bool areEqual(Function a, Function b) { return isZero(functions_.subtract(a, b)); }
  bool areSame(const Point &p, const Point &q);
  /// The next name that is new stands for this element.
  void nameNext(Function element) { nextNamed_ = element; }
  Function newElement() { return functions_.variable(variables_++); }
  /// Any element but zero.
  Function newUnit();
  /// Any finite point. Paths may make it one of these, or its negative.
  FunctionField::Affine newPoint(llvm::ArrayRef<FunctionField::Affine> others);
  /// Tells it what the curve's theory says of the sums of two points.
  void meet(FunctionField::Affine p, FunctionField::Affine q);
  Point known(const curves::Point &point);
  Point neutral() { return known(curve_.neutral()); }
  Point sum(const Point &p, const Point &q);
  Point negate(const Point &p) { return p ? Point(functions_.negate(*p)) : p; }

  /// The known points that it has added to others. They are worth trying as special cases.
  std::vector<FunctionField::Affine> addends;

private:
  enum class Kind { Element, Point, Infinity, Bytes, PairOfBytes };
  struct Entry {
    Kind kind = Kind::Element;
    std::array<Function, 2> parts{};
    /// Still to be added to a point. Most cancel, and their sums would be large.
    int shifts = 0;

    auto operator<=>(const Entry &) const = default;
  };

  Value add(const Entry &entry);
  Function coreOf(Function function);
  std::optional<bool> decide(Function core);
  bool isCanonical(Value bytes);
  std::optional<FunctionField::Affine> decode(Value bytes);
  Value applyToElements(const std::string &operation, Function a, Function b);

  const CurveModel &curve_;
  FunctionField &functions_;
  Paths &paths_;
  std::vector<Entry> entries_;
  std::map<Entry, Value> values_;
  std::map<std::string, Value> names_;
  std::map<Value, std::array<Value, 4>> halves_;
  std::map<Value, bool> canonical_;
  std::optional<Function> nextNamed_;
  unsigned variables_ = 0, points_ = 0;
  /// What is supposed: the free variables that are not zero, and whether each other core is.
  std::set<unsigned> units_;
  std::vector<std::pair<Function, bool>> supposed_;
  /// The cores that are zero, and that give a variable its value.
  std::vector<Function> solved_;
};

} // namespace atomc::audit::exact
