#include "cli/formula_report.h"

#include "support/number.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/JSON.h>

#include <algorithm>

namespace atomc::cli {
namespace {

using formulas::FormulaProof;

const char *verdictName(formulas::Verdict verdict) {
  return nameOf(verdict == formulas::Verdict::Proved    ? verify::Verdict::Proved
                : verdict == formulas::Verdict::Refuted ? verify::Verdict::Refuted
                                                        : verify::Verdict::Unknown);
}

/// The first that is refuted, else the first that is unknown, else the first.
const FormulaProof &worstProof(const std::vector<FormulaProof> &proofs) {
  for (const formulas::Verdict verdict : {formulas::Verdict::Refuted, formulas::Verdict::Unknown})
    if (const auto found = std::ranges::find(proofs, verdict, &FormulaProof::verdict);
        found != proofs.end())
      return *found;
  return proofs.front();
}

struct OperationKind {
  const char *key;
  const char *letter;
  std::vector<curves::Step::Op> ops;

  std::size_t countIn(const curves::Formula &formula) const {
    return std::ranges::count_if(formula.steps, [&](const curves::Step &step) {
      return !step.precomputed && std::ranges::count(ops, step.op) > 0;
    });
  }
};

std::vector<OperationKind> operationKinds() {
  using enum curves::Step::Op;
  return {{"inv", "I", {Invert}},
          {"mul", "M", {Multiply}},
          {"sqr", "S", {Square}},
          {"add", "A", {Add, Subtract, Negate, Halve}}};
}

std::string operationsText(const curves::Formula &formula) {
  std::vector<std::string> parts;
  for (const OperationKind &kind : operationKinds())
    if (const std::size_t count = kind.countIn(formula))
      parts.push_back(std::to_string(count) + kind.letter);
  return parts.empty() ? "no operation" : llvm::join(parts, " + ");
}

/// Several factors can have one description.
std::vector<formulas::Exception> distinctExceptions(const FormulaProof &proof) {
  std::vector<formulas::Exception> distinct;
  for (const formulas::Exception &exception : proof.exceptions)
    if (std::ranges::count(distinct, exception.text, &formulas::Exception::text) == 0)
      distinct.push_back(exception);
  return distinct;
}

void printExceptions(const FormulaProof &proof, bool inexpressible, const char *lead) {
  std::vector<std::string> texts;
  for (const formulas::Exception &exception : distinctExceptions(proof))
    if (exception.inexpressible == inexpressible)
      texts.push_back(exception.text);
  if (!texts.empty())
    llvm::outs() << "    " << lead << llvm::join(texts, "; ") << '\n';
}

void writePoint(llvm::json::OStream &json, const curves::Point &point) {
  if (point.infinite)
    return json.value("infinity");
  json.array([&] {
    json.value(toHex(point.x));
    json.value(toHex(point.y));
  });
}

void writeFormulaWitness(llvm::json::OStream &json, const formulas::Witness &witness) {
  const curves::CurveGroup &curve = witness.curve;
  const auto writeNumbers = [&](const char *key, const std::vector<mpz_class> &numbers) {
    json.attributeArray(key, [&] {
      for (const mpz_class &number : numbers)
        json.value(toHex(number));
    });
  };
  json.attributeObject("curve", [&] {
    json.attribute("form", nameOf(curve.form));
    json.attribute(curve.field.isBinary() ? "polynomial" : "p", toHex(curve.field.modulus()));
    json.attribute("a", toHex(curve.a));
    json.attribute(secondConstantOf(curve.form), toHex(curve.b));
  });
  json.attributeArray("points", [&] {
    for (const curves::Point &point : witness.points)
      writePoint(json, point);
  });
  writeNumbers("inputs", witness.inputs);
  json.attribute("output", witness.output);
  json.attributeBegin("expected");
  writePoint(json, witness.expected);
  json.attributeEnd();
  writeNumbers("found", witness.found);
}

void writeVerdict(llvm::json::OStream &json, const FormulaProof &proof) {
  json.attribute("verdict", verdictName(proof.verdict));
  if (proof.verdict == formulas::Verdict::Proved)
    return;
  json.attribute("line", proof.explanation.where.line());
  json.attribute("reason", proof.explanation.message);
  if (proof.witness)
    json.attributeObject("witness", [&] { writeFormulaWitness(json, *proof.witness); });
}

void writeFormula(llvm::json::OStream &json, const curves::Formula &formula,
                  const FormulaProof &proof) {
  writeVerdict(json, proof);
  json.attributeArray("computes", [&] {
    for (const curves::PointValues &output : formula.outputs)
      json.value(formula.describe(output.point));
  });
  json.attributeObject("counts", [&] {
    for (const OperationKind &kind : operationKinds())
      json.attribute(kind.key, kind.countIn(formula));
  });
  if (proof.verdict != formulas::Verdict::Proved)
    return;
  json.attributeArray("exceptions", [&] {
    for (const formulas::Exception &exception : distinctExceptions(proof))
      json.object([&] {
        json.attribute("when", exception.text);
        json.attribute("needs_even_order", exception.needsEvenOrder);
        json.attribute("inexpressible", exception.inexpressible);
      });
  });
}

} // namespace

void printFormulasText(const curves::FormulaSet &set, const std::vector<FormulaProof> &proofs) {
  llvm::outs() << set.name << '\n';
  for (std::size_t i = 0; i < proofs.size(); ++i) {
    const curves::Formula &formula = set.formulas[i];
    const FormulaProof &proof = proofs[i];
    llvm::outs() << "  " << llvm::left_justify(formula.name + ' ', 22)
                 << verdictName(proof.verdict);
    if (proof.verdict == formulas::Verdict::Proved)
      llvm::outs() << ", " << operationsText(formula);
    if (proof.witness)
      for (std::size_t point = 0; point < proof.witness->points.size(); ++point)
        llvm::outs() << (point == 0 ? ": " : ", ") << formula.pointNames.at(point) << " = "
                     << toText(proof.witness->points[point]);
    llvm::outs() << '\n';
    printExceptions(proof, false, "except when ");
    printExceptions(proof, true, "not applicable when ");
  }
}

void printFormulasJson(const curves::FormulaSet &set, const std::vector<FormulaProof> &proofs) {
  llvm::json::OStream json(llvm::outs());
  json.object([&] {
    const std::string &path = set.source->path();
    json.attribute("formulas", set.name);
    json.attribute("file", llvm::json::isUTF8(path) ? path : llvm::json::fixUTF8(path));
    json.attribute("form", nameOf(set.form));
    json.attributeObject("properties", [&] {
      json.attributeObject("correct", [&] { writeVerdict(json, worstProof(proofs)); });
    });
    json.attributeObject("operations", [&] {
      for (std::size_t i = 0; i < proofs.size(); ++i)
        json.attributeObject(set.formulas[i].name,
                             [&] { writeFormula(json, set.formulas[i], proofs[i]); });
    });
    json.attribute("format_version", 1);
  });
  llvm::outs() << '\n';
}

std::vector<verify::Obligation> obligationsOf(const curves::FormulaSet &set,
                                              const std::vector<FormulaProof> &proofs) {
  std::vector<verify::Obligation> obligations;
  for (std::size_t i = 0; i < proofs.size(); ++i)
    for (const smt::Script &script : proofs[i].obligations)
      obligations.push_back({set.formulas[i].name, script.text()});
  return obligations;
}

ExitStatus statusOf(const std::vector<FormulaProof> &proofs) {
  const formulas::Verdict verdict = worstProof(proofs).verdict;
  if (verdict == formulas::Verdict::Proved)
    return ExitStatus::Done;
  return verdict == formulas::Verdict::Refuted ? ExitStatus::Failed : ExitStatus::Unknown;
}

} // namespace atomc::cli
