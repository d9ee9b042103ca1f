#include "fault/report.h"

#include "support/number.h"
#include "support/wording.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/MathExtras.h>

#include <filesystem>

namespace atomc::fault {
namespace {

namespace json = llvm::json;

constexpr int reportVersion = 1;
/// For each harm. The JSON has all.
constexpr std::size_t linesShown = 12;

struct Name {
  const char *key;
  const char *words;
};

constexpr std::array<Name, outcomeCount> outcomeNames{{{"no_effect", "no effect"},
                                                       {"detected", "detected"},
                                                       {"crashed", "crashed"},
                                                       {"other_valid", "another valid result"},
                                                       {"released", "released a wrong result"}}};
constexpr std::array<Name, 5> harmNames{{{"none", "wrong"},
                                         {"factors_modulus", "factors n"},
                                         {"leaves_curve", "leaves the curve"},
                                         {"holds_key", "holds bytes of a key"},
                                         {"weak_nonce", "has a short nonce"}}};

const Name &nameOf(Outcome outcome) {
  return outcomeNames[static_cast<std::size_t>(outcome)];
}

const Name &nameOf(Harm harm) {
  return harmNames[static_cast<std::size_t>(harm)];
}

std::string textOf(const Bytes &bytes) {
  return "0x" + llvm::toHex(bytes, /*LowerCase=*/true);
}

std::int64_t resultOf(const Subject &subject, const Ending &ending) {
  return llvm::SignExtend64(ending.result, 8 * subject.call.resultBytes);
}

std::string textOf(const trace::Location &location) {
  if (location.line == 0)
    return location.function;
  return location.function + " at " + std::filesystem::path(location.file).filename().string() +
         ":" + std::to_string(location.line) + (location.text.empty() ? "" : ": " + location.text);
}

std::string textOf(const Subject &subject, const Ending &ending) {
  if (ending.way != Ending::Way::Returned)
    return ending.way == Ending::Way::Hung ? "it hangs" : "the processor takes an exception";
  std::vector<std::string> parts;
  if (subject.success || subject.outputs.empty())
    parts.push_back((subject.success ? "status " : "returns ") +
                    std::to_string(resultOf(subject, ending)));
  for (const auto &[output, bytes] : llvm::zip_equal(subject.outputs, ending.outputs))
    parts.push_back(output.name + " = " + textOf(bytes));
  if (!ending.keepsRegisters)
    parts.emplace_back("and the caller's registers are changed");
  return llvm::join(parts, ", ");
}

std::string faultOf(const Trial &trial) {
  return (trial.flipped.empty() ? "skips" : "flips " + trial.flipped + " after") + " '" +
         trial.instruction + "' at " + toHex(trial.address);
}

/// As in "0-3, 7".
std::string rangesOf(const std::set<unsigned> &numbers) {
  std::string text;
  for (const unsigned number : numbers)
    if (!numbers.contains(number - 1))
      text += (text.empty() ? "" : ", ") + std::to_string(number);
    else if (!numbers.contains(number + 1))
      text += "-" + std::to_string(number);
  return text;
}

void printDummy(llvm::raw_ostream &out, const Dummy &dummy) {
  out << "  " << textOf(dummy.location) << '\n';
  for (const auto &[key, bits] : dummy.bits)
    out << "    tells " << (bits.size() == 1 ? "bit " : "bits ") << rangesOf(bits) << " of " << key
        << '\n';
  if (const std::optional<Witness> &witness = dummy.witness)
    out << "    --replay " << witness->instruction << " has no effect if " << witness->key << " is "
        << toHex(witness->immune) << ", and has one if it is " << toHex(witness->exposed) << '\n';
}

void printDummies(llvm::raw_ostream &out, const DummySearch &search) {
  out << '\n';
  if (!search.omitted.empty()) {
    out << "Dummies were not sought, since " << search.omitted << ".\n";
    return;
  }
  const std::string scope =
      (search.whole ? "" : "a sample of ") + countOf(search.calls, "call", "calls");
  if (search.found.empty())
    out << "No dummy tells a key bit, in " << scope << ".\n";
  else
    out << "TELLS KEY BITS: dummies, in " << scope << '\n';
  for (const Dummy &dummy : search.found)
    printDummy(out, dummy);
  if (!search.last.empty())
    out << "That leaves out results that the last rounds do not use, as in any ladder without a "
           "check. They tell only the key's last bits; --json lists them.\n";
}

void printReleases(llvm::raw_ostream &out, const Campaign &campaign, Harm harm) {
  std::vector<const Release *> chosen;
  std::uint64_t faults = 0;
  for (const Release &release : campaign.releases)
    if (release.first.verdict.harm == harm) {
      chosen.push_back(&release);
      faults += release.faults;
    }
  if (chosen.empty())
    return;
  out << '\n'
      << (harm == Harm::None ? "Wrong, with no known harm"
                             : llvm::StringRef(nameOf(harm).words).upper())
      << ": " << countOf(faults, "fault", "faults") << '\n';
  if (harm == Harm::FactorsModulus)
    out << "  the factor is " << toHex(chosen.front()->first.verdict.factor) << '\n';
  out << "    faults   --replay  function and line\n";
  for (const Release *release : llvm::ArrayRef(chosen).take_front(linesShown))
    out << llvm::format_decimal(static_cast<std::int64_t>(release->faults), 10)
        << llvm::format_decimal(release->first.number, 11) << "  "
        << textOf(release->first.location) << '\n';
  if (chosen.size() > linesShown)
    out << "  and " << chosen.size() - linesShown << " more, which --json lists\n";
}

json::Value userText(const std::string &text) {
  return json::isUTF8(text) ? text : json::fixUTF8(text);
}

json::Object jsonOf(const trace::Location &location) {
  return json::Object{{"function", userText(location.function)},
                      {"file", userText(location.file)},
                      {"line", location.line},
                      {"text", userText(location.text)}};
}

json::Object jsonOf(const Subject &subject, const Ending &ending) {
  constexpr std::array ways{"returned", "exception", "hang"};
  json::Object object{{"end", ways[static_cast<std::size_t>(ending.way)]}};
  if (ending.way != Ending::Way::Returned)
    return object;
  json::Object outputs;
  for (const auto &[output, bytes] : llvm::zip_equal(subject.outputs, ending.outputs))
    outputs[output.name] = textOf(bytes);
  object["returns"] = resultOf(subject, ending);
  object["outputs"] = std::move(outputs);
  return object;
}

json::Object jsonOf(const Subject &subject, const Trial &trial) {
  json::Object object = jsonOf(trial.location);
  object["replay"] = trial.number;
  object["address"] = toHex(trial.address);
  object["instruction"] = trial.instruction;
  if (!trial.flipped.empty())
    object["flipped"] = trial.flipped;
  object["outcome"] = nameOf(trial.verdict.outcome).key;
  object["harm"] = nameOf(trial.verdict.harm).key;
  if (trial.verdict.harm == Harm::FactorsModulus)
    object["factor"] = toHex(trial.verdict.factor);
  object["result"] = jsonOf(subject, trial.ending);
  return object;
}

json::Array jsonOf(const std::vector<Dummy> &dummies) {
  json::Array array;
  for (const Dummy &dummy : dummies) {
    json::Object object = jsonOf(dummy.location);
    json::Object bits;
    for (const auto &[key, indices] : dummy.bits)
      bits[key] = json::Array(indices);
    object["bits"] = std::move(bits);
    if (const std::optional<Witness> &witness = dummy.witness)
      object["witness"] = json::Object{{"replay", witness->instruction},
                                       {"key", witness->key},
                                       {"bit", witness->bit},
                                       {"no_effect", toHex(witness->immune)},
                                       {"effect", toHex(witness->exposed)}};
    array.push_back(std::move(object));
  }
  return array;
}

} // namespace

void printReport(llvm::raw_ostream &out, const Subject &subject, const Campaign &campaign) {
  out << subject.name << " on " << subject.chip->name << ": " << campaign.instructions
      << " instructions, seed " << campaign.plan.seed << '\n';
  if (const std::optional<Trial> &trial = campaign.replayed) {
    for (const auto &[name, value] : subject.inputs)
      out << "  " << name << " = " << value << '\n';
    out << "Fault " << trial->number << ' ' << faultOf(*trial) << ", in " << textOf(trial->location)
        << "\n  without it: " << textOf(subject, campaign.right)
        << "\n  with it:    " << textOf(subject, trial->ending)
        << "\nOutcome: " << nameOf(trial->verdict.outcome).words;
    if (trial->verdict.harm != Harm::None)
      out << ", which " << nameOf(trial->verdict.harm).words;
    if (trial->verdict.harm == Harm::FactorsModulus)
      out << ": " << toHex(trial->verdict.factor);
    out << '\n';
    return;
  }

  const char *fault = campaign.plan.model == Model::Skip ? "skipped instruction" : "flipped bit";
  if (campaign.tried == campaign.possible)
    out << "A whole campaign: " << campaign.tried << " runs, each with one " << fault << ".\n";
  else
    out << "A sample: " << campaign.tried << " of " << campaign.possible << " runs, each with one "
        << fault << ", at " << campaign.placesTried << " of " << campaign.places
        << " places in the code. --sample sets the size.\n";
  if (!subject.success && !subject.outputs.empty())
    out << "The return value is not read as a status; --success says which means success.\n";
  else if (subject.success.value_or(campaign.right.result) != campaign.right.result)
    out << "Without a fault, the call returns the error " << resultOf(subject, campaign.right)
        << ".\n";
  out << '\n';
  for (const auto &[index, name] : llvm::enumerate(outcomeNames)) {
    const auto outcome = static_cast<Outcome>(index);
    if (outcome == Outcome::OtherValid && !subject.validate)
      continue;
    out << "  " << llvm::left_justify(name.words, 24)
        << llvm::format_decimal(static_cast<std::int64_t>(campaign.outcomes[index]), 9);
    if (outcome == Outcome::Crashed && campaign.hangs != 0)
      out << "  (" << campaign.hangs << " hung)";
    out << '\n';
  }
  for (const Harm harm :
       {Harm::FactorsModulus, Harm::LeavesCurve, Harm::HoldsKey, Harm::WeakNonce, Harm::None})
    printReleases(out, campaign, harm);
  for (const auto &[harm, sought] : {std::pair(Harm::FactorsModulus, campaign.seeksFactors),
                                     std::pair(Harm::LeavesCurve, campaign.seeksPoints)})
    if (sought && llvm::none_of(campaign.releases, [kind = harm](const Release &release) {
          return release.first.verdict.harm == kind;
        }))
      out << "\nNo result " << nameOf(harm).words << ".\n";
  printDummies(out, campaign.dummies);
  if (!campaign.releases.empty())
    out << "\nTo see one fault, run the same command with --replay and its number.\n";
}

json::Object toJson(const Subject &subject, const Campaign &campaign) {
  json::Object inputs;
  for (const auto &[name, value] : subject.inputs)
    inputs[name] = value;
  json::Object report{{"format_version", reportVersion},
                      {"name", userText(subject.name)},
                      {"target", subject.chip->name},
                      {"model", modelNames[static_cast<std::size_t>(campaign.plan.model)]},
                      {"seed", campaign.plan.seed},
                      {"inputs", std::move(inputs)},
                      {"instructions", campaign.instructions},
                      {"fault_free", jsonOf(subject, campaign.right)},
                      {"harmful", campaign.findsHarm()}};
  if (campaign.replayed) {
    report["fault"] = jsonOf(subject, *campaign.replayed);
    return report;
  }
  report["faults"] = json::Object{{"possible", campaign.possible}, {"tried", campaign.tried}};
  report["places"] = json::Object{{"possible", campaign.places}, {"tried", campaign.placesTried}};
  json::Object outcomes{{"hung", campaign.hangs}};
  for (const auto &[name, count] : llvm::zip_equal(outcomeNames, campaign.outcomes))
    outcomes[name.key] = count;
  report["outcomes"] = std::move(outcomes);
  report["sought"] = json::Object{{nameOf(Harm::FactorsModulus).key, campaign.seeksFactors},
                                  {nameOf(Harm::LeavesCurve).key, campaign.seeksPoints}};
  json::Array releases;
  for (const Release &release : campaign.releases) {
    json::Object object = jsonOf(subject, release.first);
    object["faults"] = release.faults;
    releases.push_back(std::move(object));
  }
  report["releases"] = std::move(releases);
  const DummySearch &search = campaign.dummies;
  report["dummies"] = search.omitted.empty() ? json::Object{{"calls", search.calls},
                                                            {"whole", search.whole},
                                                            {"found", jsonOf(search.found)},
                                                            {"last", jsonOf(search.last)}}
                                             : json::Object{{"omitted", search.omitted}};
  return report;
}

} // namespace atomc::fault
