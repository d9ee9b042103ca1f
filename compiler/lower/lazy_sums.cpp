#include "lower/lazy_sums.h"

#include "arithmetic/growth.h"

#include <numeric>

namespace atomc::lower {
namespace {

using arithmetic::GrowthStep;

/// Describes a function's calls by what they do to magnitudes.
class GrowthModel {
public:
  explicit GrowthModel(Function &function) : function_(function) {
    for (const Object &object : function.objects) {
      firstCell_.push_back(cells_);
      cells_ += cellsOf(object);
    }
    addBlock(function.steps, nullptr);
    // What a caller can see must be reduced.
    GrowthStep &end = steps_.emplace_back();
    for (ObjectId id = 0; id < function.objects.size(); ++id)
      if (function.objects[id].storage == Object::Storage::Parameter)
        end.operands.push_back(wholeArray({id}));
  }

  void makeLazy(const arithmetic::Headroom &headroom) const {
    const std::vector<bool> lazy = arithmetic::findLazySums(steps_, cells_, headroom);
    for (const auto &[at, call] : sums_)
      if (lazy[at])
        call->text += "_lazy";
  }

private:
  using Kind = GrowthStep::Kind;

  /// A long array has one bound for all its elements.
  static unsigned cellsOf(const Object &object) {
    if (object.cell != Object::Cell::Element)
      return 0;
    return object.count <= 32 ? object.count : 1;
  }

  bool isExact(const Address &address) const {
    const Object &object = function_.objects[address.object];
    return !address.index && !address.asBytes && cellsOf(object) == object.count;
  }

  GrowthStep::Cells wholeArray(const Address &address) const {
    GrowthStep::Cells cells(cellsOf(function_.objects[address.object]));
    std::iota(cells.begin(), cells.end(), firstCell_[address.object]);
    return cells;
  }

  GrowthStep::Cells cellsAt(const Address &address) const {
    return isExact(address) ? GrowthStep::Cells{firstCell_[address.object] + address.offset}
                            : wholeArray(address);
  }

  /// The result and the operands are positions among the arguments.
  void add(Kind kind, const Step &call, unsigned result, std::initializer_list<unsigned> operands) {
    const Address &to = call.arguments[result].address;
    GrowthStep step{.kind = kind, .results = cellsAt(to), .certain = isExact(to)};
    for (const unsigned operand : operands)
      step.operands.push_back(cellsAt(call.arguments[operand].address));
    steps_.push_back(std::move(step));
  }

  void addCall(Step &call) {
    const std::string name = call.op == Op::CallRuntime ? call.text : "";
    if (name == "add" || name == "sub") {
      sums_[steps_.size()] = &call;
      add(Kind::Sum, call, 0, {1, 2});
    } else if (name == "mul") {
      add(Kind::Product, call, 0, {1, 2});
    } else if (name == "sqr") {
      add(Kind::Product, call, 0, {1, 1});
    } else if (name == "mul_shifted" || name == "mul_masked") {
      add(Kind::MaskedProduct, call, 0, {1, 2});
    } else if (name == "half" || name == "invert" || name == "from_limb") {
      // These take any magnitude that a sum can have.
      add(Kind::Other, call, 0, {});
    } else if (name == "copy" || name == "negate") {
      add(Kind::Move, call, 0, {1});
    } else if (name == "cmov") {
      add(Kind::Move, call, 0, {0, 1});
    } else if (name == "gather") {
      add(Kind::Move, call, 0, {});
      steps_.back().operands = {wholeArray(call.arguments[1].address)};
    } else if (name != "equal" && name != "to_bytes") {
      // Any other function gets reduced elements, and so leaves only such.
      GrowthStep step;
      for (const Argument &argument : call.arguments)
        if (argument.kind == Argument::Kind::Pointer && !argument.address.asBytes)
          step.operands.push_back(wholeArray(argument.address));
      steps_.push_back(std::move(step));
    }
  }

  std::size_t addJump(bool certain, std::size_t to = 0) {
    steps_.push_back({.kind = Kind::Jump, .certain = certain, .jump = to});
    return steps_.size() - 1;
  }

  /// `exits` collects the jumps that leave the innermost loop.
  void addBlock(Steps &block, std::vector<std::size_t> *exits) {
    for (Step &step : block) {
      if (step.op == Op::CallRuntime || step.op == Op::Call) {
        addCall(step);
      } else if (step.op == Op::ExitUnless) {
        exits->push_back(addJump(false));
      } else if (step.op == Op::Loop) {
        const std::size_t start = steps_.size();
        std::vector<std::size_t> inner;
        addBlock(step.body, &inner);
        addJump(true, start);
        for (const std::size_t exit : inner)
          steps_[exit].jump = steps_.size();
      } else if (step.op == Op::Branch) {
        const std::size_t test = addJump(false);
        addBlock(step.body, exits);
        const std::size_t skip = addJump(true);
        steps_[test].jump = steps_.size();
        addBlock(step.otherwise, exits);
        steps_[skip].jump = steps_.size();
      }
    }
  }

  const Function &function_;
  std::vector<unsigned> firstCell_;
  unsigned cells_ = 0;
  std::vector<GrowthStep> steps_;
  std::map<std::size_t, Step *> sums_;
};

} // namespace

void makeSumsLazy(Function &function, const arithmetic::Headroom &headroom) {
  if (headroom.plain != 0)
    GrowthModel(function).makeLazy(headroom);
}

} // namespace atomc::lower
