#include "emit/curve_text.h"

#include "arithmetic/points/pairing.h"
#include "emit/manifest.h"
#include "eval/coincidences.h"
#include "ir/call_graph.h"
#include "ir/claims.h"
#include "ir/straight_line.h"
#include "support/number.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include <set>
#include <utility>
#include <vector>

namespace atomc::emit {
namespace {

/// The parameters, draws and results that an element is made of, each with whether it has gone
/// through `phi`, whose factor is large.
using ElementSources = std::set<std::pair<ir::VariableId, bool>>;

/// A base with a source of its own is unrelated to the others. Are any left without those?
bool areRelated(std::vector<ElementSources> bases) {
  const auto hasOwnSource = [&](const ElementSources &base) {
    return base.empty() || llvm::any_of(base, [&](const auto &source) {
             return llvm::count_if(bases,
                                   [&](const auto &each) { return each.contains(source); }) == 1;
           });
  };
  for (auto at = llvm::find_if(bases, hasOwnSource); at != bases.end();
       at = llvm::find_if(bases, hasOwnSource))
    bases.erase(at);
  return !bases.empty();
}

/// Whether a call may get bases that are small multiples of one another, as m and inv(m) are. Its
/// callee then adds equal or opposite points, though it never does with bases that are unrelated.
bool passesRelatedBases(const ir::Schedule &wrapper) {
  std::vector<ElementSources> sources(wrapper.variables.size());
  for (ir::VariableId id = 0; id < sources.size(); ++id) {
    const ir::Expr &node = wrapper.valueOf(id);
    std::vector<ElementSources> operands;
    operands.reserve(node.operands.size());
    for (const ir::Expr &operand : node.operands)
      operands.push_back(sources[operand.variable]);
    if (node.op == ir::Op::Call && areRelated(operands))
      return true;
    if (node.op == ir::Op::Call || node.op == ir::Op::Base || node.isRandomElement()) {
      sources[id].emplace(id, false);
      continue;
    }
    for (const ElementSources &operand : operands)
      for (const auto &[source, mapped] : operand)
        sources[id].emplace(source, mapped || node.op == ir::Op::Endomorphism);
  }
  return false;
}

} // namespace

std::string describeCurve(const Settings &settings) {
  const arithmetic::Pairing &pairing = *settings.curve;
  return "on the curve '" + pairing.curve.name + '\'' +
         (pairing.formulas ? " with the formulas '" + pairing.formulas->set.name + '\'' : "");
}

std::string describePointFormat(const Settings &settings) {
  const curves::PointFormat &format = settings.curve->format;
  return format.resultHasY ? "A point is X and then Y, each in its field."
         : format.baseHasY ? "The base is X and then Y, the result X alone."
                           : "The base and the result are X alone.";
}

std::string describeBadBase(const Settings &settings) {
  const curves::PointFormat &format = settings.curve->format;
  return format.baseHasY     ? "The base is not a point of the curve."
         : format.takesTwist ? "The base is outside the field."
                             : "The base is not the X of a point of the curve.";
}

std::vector<std::string> curveFacts(const Settings &settings) {
  const arithmetic::Pairing &pairing = *settings.curve;
  const curves::Curve &curve = pairing.curve;
  std::vector<std::string> facts{curve.describe() + '.'};
  if (curve.cofactor != 1)
    facts.push_back("Its cofactor is " + curve.cofactor.get_str() +
                    ". A point outside the generator's subgroup is accepted too.");
  if (pairing.format.takesTwist)
    facts.push_back(
        "An X that is on the curve's twist, which has " +
        mpz_class(2 * curve.field.size() + 2 - curve.pointCount()).get_str() +
        " points, is accepted too, and gives its right result. So the twist must be as hard "
        "to attack as the curve, and no test of the result can tell that a fault has changed it.");
  else if (!pairing.format.resultHasY)
    facts.emplace_back(
        "The result is tested to be the X of a point of the curve, which about half of "
        "all faulty results are too.");
  if (!pairing.group)
    return facts;
  if (!pairing.formulas->allProved())
    facts.emplace_back("WARNING: compiled with --allow-unproved. The formulas are not proved, and "
                       "this code may give wrong results.");
  else if (pairing.group->guarded.empty())
    facts.emplace_back("The formulas are proved, and have no exceptional inputs here.");
  else
    facts.push_back("The formulas are proved. Masks handle their exceptional inputs: " +
                    llvm::join(pairing.group->guarded, "; ") + '.');
  if (pairing.randomizesCoordinates())
    facts.emplace_back("Each call gives its points random projective coordinates.");
  if (settings.verdicts.contains(ir::Property::SquareDistinguisher) ||
      settings.verdicts.contains(ir::Property::SafeErrors))
    facts.emplace_back(
        "What the schedule resists is proved of operations on points, not of those in the field.");
  if (settings.verdicts.contains(ir::Property::SafeErrors) && pairing.group->flagged &&
      settings.protect != request::Protection::Power)
    facts.emplace_back(
        "WARNING: a mask discards the field operations on a point at infinity, so a fault "
        "in one can show a leading zero of the scalar. Complete formulas have no such mask.");
  return facts;
}

std::map<ir::CurveValue, mpz_class> curveConstantsOf(const Settings &settings) {
  if (!settings.curve)
    return {};
  const curves::Curve &curve = settings.curve->curve;
  std::map<ir::CurveValue, mpz_class> constants{{ir::CurveValue::X, curve.generator.x},
                                                {ir::CurveValue::A, curve.a},
                                                {ir::CurveValue::B, curve.b}};
  if (curve.field.isBinary()) {
    const mpz_class root = curve.field.squareRoot(curve.b);
    constants.insert({{ir::CurveValue::SquareRoot, root},
                      {ir::CurveValue::FourthRoot, curve.field.squareRoot(root)}});
  }
  return constants;
}

std::optional<arithmetic::CodedPoints> codedPointsOf(const ir::Schedule &schedule,
                                                     const Settings &settings) {
  if (settings.protect != request::Protection::Power || !settings.curve || !settings.curve->group)
    return std::nullopt;
  const auto needsShift = [&](const ir::Schedule &function) {
    // The flag of a disguised neutral element would discard a faulty sum.
    if (llvm::is_contained(ir::claimsOf(function), ir::Property::SafeErrors))
      return true;
    if (function.isWrapper())
      return passesRelatedBases(function);
    if (function.points)
      return false;
    const eval::Coincidences found = eval::findCoincidences(function, settings.exponentBits);
    return found.inverse || (found.equal && settings.curve->group->flagged);
  };
  return arithmetic::CodedPoints(*settings.curve, settings.arithmetic,
                                 ir::anyFunction(schedule, needsShift));
}

llvm::json::Object curveRecord(const Settings &settings) {
  const arithmetic::Pairing &pairing = *settings.curve;
  const curves::Curve &curve = pairing.curve;
  llvm::json::Object record{{"name", curve.name},
                            {"form", curves::nameOf(curve.form)},
                            {"modulus", toHex(curve.field.modulus())},
                            {"a", toHex(curve.a)},
                            {curves::secondConstantOf(curve.form), toHex(curve.b)},
                            {"generator", curves::toText(curve.generator)},
                            {"order", toHex(curve.order)},
                            {"cofactor", toHex(curve.cofactor)}};
  if (const std::optional<arithmetic::ProvedFormulas> &formulas = pairing.formulas) {
    llvm::json::Array imports;
    for (const std::shared_ptr<const SourceFile> &file : formulas->set.imports)
      imports.push_back(llvm::json::Object{{"name", llvm::sys::path::stem(file->path())},
                                           {"sha256", sha256(file->text())}});
    record["formulas"] = llvm::json::Object{
        {"name", formulas->set.name},      {"sha256", sha256(formulas->set.source->text())},
        {"imports", std::move(imports)},   {"randomized", pairing.randomizesCoordinates()},
        {"proved", formulas->allProved()}, {"guarded", pairing.group->guarded}};
  }
  return record;
}

} // namespace atomc::emit
