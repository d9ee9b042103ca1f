#include "brute_force.h"

#include "curves/curve_file.h"
#include "curves/formulas/cases.h"
#include "curves/formulas/refute.h"
#include "frontend/sema/formulas.h"
#include "frontend/sema/library.h"
#include "support/files.h"
#include "support/limits.h"

#include <filesystem>
#include <random>
#include <set>

namespace atomc::tests {
namespace {

using curves::Point;

std::set<std::filesystem::path> filesIn(const char *folder) {
  return {std::filesystem::directory_iterator(std::filesystem::path(ATOMC_SOURCE_ROOT) / folder),
          {}};
}

/// One run of a formula.
struct Trial {
  const curves::Representation &representation;
  const curves::Formula &formula;
  const curves::Curve &curve;
  std::vector<Point> points;
  /// Each Z, and each arbitrary input.
  std::vector<mpz_class> drawn;
  std::optional<std::vector<mpz_class>> inputs;

  /// The values of the variables of formulas/cases.h.
  std::vector<mpz_class> variables() const {
    std::vector<mpz_class> values;
    const std::optional<unsigned> z = representation.zIndex();
    auto next = drawn.begin();
    std::set<curves::ValueId> seen;
    for (const curves::PointValues &input : formula.inputs) {
      const bool isFree = z && formula.steps[input.values[*z]].op == curves::Step::Op::Input;
      const bool isOwn = isFree && (seen.insert(input.values[*z]).second || points[0].infinite);
      values.push_back(isOwn && next != drawn.end() ? *next++ : mpz_class(1));
    }
    values.insert(values.end(), next, drawn.end());
    values.resize(formulas::Spare);
    values.insert(values.end(), {points.back().y, points.back().x, points.front().y,
                                 points.front().x, curve.b, curve.a});
    return values;
  }

  bool meets(const formulas::Exception &exception) const {
    const auto valueOf = [values = variables()](unsigned id) { return values.at(id); };
    return (exception.cases & formulas::Region::of(curve, points).cases()) != 0 &&
           (!exception.vanishing || exception.vanishing->evaluate(curve.field, valueOf) == 0);
  }

  /// What is amiss, or "".
  std::string judge(const std::vector<formulas::Exception> &exceptions, bool exactly) const {
    const auto met = std::ranges::find_if(exceptions, [&](const auto &one) { return meets(one); });
    if (!inputs)
      return met == exceptions.end() ? "no exception says that the inputs cannot hold these" : "";
    if (met != exceptions.end() && met->inexpressible)
      return "the inputs can hold these: " + met->text;
    const bool right = !formulas::replay(representation, formula, curve, points, *inputs);
    if (!right && met == exceptions.end())
      return "it is wrong outside its exceptions";
    return right && met != exceptions.end() && exactly ? "it is right although " + met->text : "";
  }

  bool guardsHold(const formulas::FormulaProof &proof) const {
    if (!inputs || !proof.sameX || !proof.samePoint || points[0].infinite || points[1].infinite)
      return true;
    curves::Formula start = formula;
    start.steps.resize(std::max(*proof.sameX, *proof.samePoint) + 1);
    for (curves::Step &step : start.steps)
      if (step.op == curves::Step::Op::Invert)
        step.op = curves::Step::Op::Negate;
    const std::vector<mpz_class> values = start.evaluate(curve, *inputs).value();
    const bool sameX = points[0].x == points[1].x;
    return (values[*proof.sameX] == 0) == sameX &&
           (!sameX || (values[*proof.samePoint] == 0) == (points[0] == points[1]));
  }
};

} // namespace

const std::vector<curves::Curve> &tinyCurves() {
  static const std::vector<curves::Curve> curves = [] {
    std::vector<curves::Curve> all;
    for (const std::filesystem::path &path : filesIn("tests/curves"))
      if (path.extension() == ".curve")
        all.push_back(curves::loadCurve(path));
    return all;
  }();
  return curves;
}

const std::vector<curves::FormulaSet> &formulaSets() {
  static const std::vector<curves::FormulaSet> sets = [] {
    std::vector<curves::FormulaSet> all;
    for (const std::string &name : sema::libraryFormulas())
      all.push_back(sema::readFormulas(sema::findInLibrary(name)));
    for (const std::filesystem::path &path : filesIn("tests/formulas/sets"))
      all.push_back(sema::readFormulas(readTextFile(path, limits::sourceBytes)));
    return all;
  }();
  return sets;
}

testing::AssertionResult agreesWithBruteForce(const curves::Representation &representation,
                                              const curves::Formula &formula,
                                              const formulas::FormulaProof &proof, bool exactly) {
  std::minstd_rand random;
  unsigned curves = 0;
  for (const curves::Curve &curve : tinyCurves()) {
    if (representation.mismatch(curve))
      continue;
    ++curves;
    const std::vector<formulas::Exception> exceptions = exceptionsOn(curve, proof);
    const std::vector<Point> all = curve.points();
    const std::size_t seconds = formula.freePoints() == 2 ? all.size() : 1;
    for (std::size_t index = 0; index < all.size() * seconds; ++index) {
      Trial trial{representation, formula, curve, {all[index / seconds], all[index % seconds]}};
      trial.points.resize(formula.freePoints());
      trial.inputs = formulas::inputsFor(representation, formula, curve, trial.points, [&] {
        return trial.drawn.emplace_back(1 + random() % (curve.field.size() - 1));
      });
      const std::string problem =
          trial.guardsHold(proof) ? trial.judge(exceptions, exactly) : "a guard is wrong";
      if (!problem.empty())
        return testing::AssertionFailure()
               << formula.name << " on " << curve.name << ", for " << toText(trial.points.front())
               << " and " << toText(trial.points.back()) << ": " << problem;
    }
  }
  return curves > 0 ? testing::AssertionSuccess()
                    : testing::AssertionFailure() << "no tiny curve fits " << formula.name;
}

} // namespace atomc::tests
