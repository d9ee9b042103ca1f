#include "cli/command.h"

#include "arithmetic/points/pairing.h"
#include "cli/formula_report.h"
#include "cli/walk_report.h"
#include "driver/manifest_check.h"
#include "driver/proof_files.h"
#include "driver/schedule_input.h"
#include "eval/run.h"
#include "ir/operation.h"
#include "ir/straight_line.h"
#include "support/number.h"
#include "support/one_line.h"
#include "verify/model.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/JSON.h>

#include <array>

namespace atomc::cli {
namespace {

/// One pair's exponent, in each run of the witness.
std::vector<std::string> exponentsIn(const verify::Witness &witness, unsigned pair) {
  std::vector<std::string> texts;
  texts.reserve(witness.exponents.size());
  for (const mpz_class &joined : witness.exponents)
    texts.push_back(toHex(eval::Input{witness.k, joined}.exponentOf(pair)));
  return texts;
}

unsigned joinedPairs(const ir::Schedule &schedule) {
  return schedule.isWrapper() ? 1 : schedule.pairs();
}

std::vector<std::string> assumptionsOf(const ir::Schedule &schedule) {
  if (!schedule.isOperation())
    return ir::assumptionTexts(schedule);
  std::vector<std::string> texts;
  texts.reserve(schedule.operation->assumptions.size());
  for (const ir::Condition &assumption : schedule.operation->assumptions) {
    texts.push_back(llvm::json::fixUTF8(oneLine(assumption.where)));
  }
  return texts;
}

std::string describeInputs(const ir::Schedule &schedule, const verify::Witness &witness) {
  std::vector<std::string> parts;
  if (!schedule.isOperation()) {
    parts.push_back(schedule.lengthName() + " = " + std::to_string(witness.k));
    for (unsigned pair = 0; pair < joinedPairs(schedule); ++pair)
      parts.push_back(schedule.parameters[ir::exponentOfPair(pair)].name + " = " +
                      llvm::join(exponentsIn(witness, pair), " against "));
  } else if (witness.k != 0) {
    parts.push_back("--bits " + std::to_string(witness.k));
  }
  for (const auto &[name, value] : witness.parameters)
    parts.push_back(name + " = " + value.get_str());
  return parts.empty() ? "with no input" : llvm::join(parts, ", ");
}

void writeWitness(llvm::json::OStream &json, const ir::Schedule &schedule,
                  const verify::Witness &witness) {
  if (!schedule.isOperation()) {
    json.attribute("k", witness.k);
    json.attribute("exponents", exponentsIn(witness, 0));
  } else if (witness.k != 0) {
    json.attribute("bits", witness.k);
  }
  if (!witness.curve.empty())
    json.attribute("curve", witness.curve);
  if (joinedPairs(schedule) > 1)
    json.attributeObject("further_exponents", [&] {
      for (unsigned pair = 1; pair < schedule.pairs(); ++pair)
        json.attribute(schedule.parameters[ir::exponentOfPair(pair)].name,
                       exponentsIn(witness, pair));
    });
  if (witness.base)
    json.attribute("base", toHex(*witness.base));
  if (witness.modulus)
    json.attribute("modulus", toHex(*witness.modulus));
  if (llvm::any_of(witness.draws, [](const auto &draws) { return !draws.empty(); }))
    json.attributeArray("random", [&] {
      for (const std::vector<mpz_class> &draws : witness.draws)
        json.value(llvm::json::Array(llvm::map_range(draws, toHex)));
    });
  if (!witness.parameters.empty())
    json.attributeObject("parameters", [&] {
      for (const auto &[name, value] : witness.parameters)
        json.attribute(name, toHex(value));
    });
  if (const auto &curve = witness.onCurve)
    for (const auto &[name, value] :
         {std::pair{"a", &curve->a}, {"b", &curve->b}, {"x", &curve->x}, {"y", &curve->y}})
      json.attribute(name, toHex(*value));
}

void writeFileName(llvm::json::OStream &json, const SourceFile &file) {
  const std::string &path = file.path();
  json.attribute("file", llvm::json::isUTF8(path) ? path : llvm::json::fixUTF8(path));
}

void writeOutcome(llvm::json::OStream &json, const ir::Schedule &schedule,
                  const verify::Outcome &outcome, const Walks &walks) {
  json.attribute("verdict", nameOf(outcome.verdict));
  if (outcome.verdict == verify::Verdict::Proved)
    return;
  if (const SourceFile *file = outcome.explanation.where.file;
      file && file != schedule.source.get())
    writeFileName(json, *file);
  json.attribute("line", outcome.explanation.where.line());
  json.attribute("reason", outcome.explanation.message);
  if (outcome.witness)
    json.attributeObject("witness", [&] { writeWitness(json, schedule, *outcome.witness); });
  if (const auto walk = walks.find(outcome.property); walk != walks.end())
    json.attributeObject("walk", [&] { writeWalk(json, walk->second); });
}

void printJson(const ir::Schedule &schedule, const verify::Report &report, const Walks &walks) {
  llvm::json::OStream json(llvm::outs());
  json.object([&] {
    json.attribute("schedule", schedule.name);
    writeFileName(json, *schedule.source);
    json.attributeObject("properties", [&] {
      for (const verify::Outcome &outcome : report.outcomes)
        json.attributeObject(nameOf(outcome.property),
                             [&] { writeOutcome(json, schedule, outcome, walks); });
    });
    if (schedule.isWrapper() || schedule.isOperation())
      json.attribute("assumes", assumptionsOf(schedule));
    json.attribute("format_version", 1);
  });
  llvm::outs() << '\n';
}

const char *leaksBeside(const ir::Schedule &schedule) {
  if (schedule.leaksRounds)
    return schedule.leaksDrain ? ", but the number of rounds and the length of a drain leak"
                               : ", but the number of rounds leaks";
  return schedule.leaksDrain ? ", but the length of a drain leaks" : "";
}

void printText(const ir::Schedule &schedule, const verify::Report &report) {
  llvm::outs() << schedule.name << '\n';
  for (const verify::Outcome &outcome : report.outcomes) {
    llvm::outs() << "  " << llvm::left_justify(nameOf(outcome.property), 22)
                 << nameOf(outcome.verdict);
    if (outcome.witness) {
      llvm::outs() << ": " << describeInputs(schedule, *outcome.witness);
    } else if (outcome.verdict == verify::Verdict::Proved &&
               outcome.property == ir::Property::Uniform) {
      llvm::outs() << leaksBeside(schedule);
    }
    llvm::outs() << '\n';
  }
  for (const std::string &assumption : assumptionsOf(schedule))
    llvm::outs() << "  assuming " << assumption << '\n';
}

using driver::Provenance;

const char *nameOfOrigin(const Provenance &provenance) {
  return std::array{"reproduced", "unknown", "differs"}[static_cast<int>(provenance.verdict)];
}

void printProvenanceText(const Provenance &provenance) {
  llvm::outs() << provenance.manifest << ": " << nameOfOrigin(provenance) << '\n';
  for (const Provenance::Row &row :
       llvm::concat<const Provenance::Row>(provenance.sources, provenance.files))
    llvm::outs() << "  " << llvm::left_justify(row.name, 21) << ' ' << row.state << '\n';
}

void printProvenanceJson(const Provenance &provenance) {
  const auto describe = [](const std::vector<Provenance::Row> &rows) {
    llvm::json::Array array;
    for (const Provenance::Row &row : rows)
      array.push_back(
          llvm::json::Object{{"name", llvm::json::fixUTF8(row.name)}, {"state", row.state}});
    return array;
  };
  llvm::outs() << llvm::json::Value(
                      llvm::json::Object{{"format_version", 1},
                                         {"manifest", llvm::json::fixUTF8(provenance.manifest)},
                                         {"verdict", nameOfOrigin(provenance)},
                                         {"sources", describe(provenance.sources)},
                                         {"files", describe(provenance.files)}})
               << '\n';
}

class VerifyCommand : public Command {
public:
  VerifyCommand() : Command("verify", "Prove or refute what schedules claim") {}

  ExitStatus run() override {
    request_ = options_.read();
    if (manifest_.given())
      return checkDelivery();
    if (files_.empty())
      throw Error("no schedule given", "name a file or a library schedule: atomc verify FILE");
    const driver::Sources sources = driver::loadSources(files_, request_, true);
    for (const auto &item : sources.items) {
      const auto *schedule = std::get_if<ir::Schedule>(&item);
      verify::Models models;
      record(schedule ? check(driver::padIfAsked(*schedule, request_, models), &models)
                      : check(std::get<curves::FormulaSet>(item)));
    }
    return status_;
  }

private:
  void record(ExitStatus status) {
    llvm::outs().flush();
    if (status_ != ExitStatus::Failed && status != ExitStatus::Done)
      status_ = status;
  }

  ExitStatus checkDelivery() {
    if (request_.padded || subcommand.OptionsMap.at("D")->getNumOccurrences() > 0)
      throw Error("--manifest takes no -D or --pad", "the manifest records the options");
    const Provenance provenance = driver::checkManifest(manifest_, files_, request_.timeoutSeconds);
    (json_ ? printProvenanceJson : printProvenanceText)(provenance);
    record(provenance.status());
    if (!provenance.job)
      return status_;
    record(check(provenance.job->schedule));
    if (const auto &curve = provenance.job->settings.curve; curve && curve->formulas)
      record(check(curve->formulas->set));
    return status_;
  }

  void keepProof(const std::string &name, const std::vector<verify::Obligation> &obligations) {
    if (const unsigned number = ++namesakes_[name]; proof_.given())
      driver::writeProofFiles(proof_.getValue(),
                              name + (number > 1 ? '-' + std::to_string(number) : ""), obligations);
  }

  ExitStatus check(const ir::Schedule &schedule, verify::Models *models = nullptr) {
    const verify::Options options{request_.timeoutSeconds, proof_.given(), models};
    const verify::Report report = verify::verifySchedule(schedule, options);
    keepProof(schedule.name, report.obligations);
    const Walks walks = walksOf(schedule, report);
    for (const verify::Outcome &outcome : report.outcomes)
      if (const auto walk = walks.find(outcome.property); walk != walks.end())
        reportWithWalk(outcome.explanation, walk->second);
      else if (outcome.verdict != verify::Verdict::Proved)
        atomc::report(outcome.explanation);
    if (json_)
      printJson(schedule, report, walks);
    else
      printText(schedule, report);
    return report.status();
  }

  ExitStatus check(const curves::FormulaSet &set) {
    const std::vector<formulas::FormulaProof> proofs =
        formulas::prove(set, Deadline(request_.timeoutSeconds));
    keepProof(set.name, obligationsOf(set, proofs));
    for (const formulas::FormulaProof &proof : proofs)
      if (proof.verdict != formulas::Verdict::Proved)
        report(proof.explanation);
    (json_ ? printFormulasJson : printFormulasText)(set, proofs);
    return statusOf(proofs);
  }

  ExitStatus status_ = ExitStatus::Done;
  std::map<std::string, unsigned> namesakes_;
  cl::list<std::string> files_{cl::Positional, cl::desc("FILE..."), cl::sub(subcommand)};
  RequestOptions options_{subcommand, request::Verify};
  request::Request request_;
  Switch json_{subcommand, "json", "", "Print one JSON object for each schedule"};
  Text manifest_{subcommand, "manifest", "DIR/NAME.json",
                 "Check that compiled files still come from their sources, the FILEs"};
  Text proof_{subcommand, "proof", "DIR", "Write each proof obligation as an SMT-LIB file"};
};

} // namespace

std::unique_ptr<Command> makeVerifyCommand() {
  return std::make_unique<VerifyCommand>();
}

} // namespace atomc::cli
