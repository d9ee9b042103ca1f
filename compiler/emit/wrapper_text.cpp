#include "emit/wrapper_text.h"

#include "emit/manifest.h"
#include "ir/randomness.h"
#include "ir/straight_line.h"
#include "support/number.h"

#include <llvm/ADT/StringExtras.h>

namespace atomc::emit {
namespace {

std::vector<unsigned> callLengthsOf(const ir::Schedule &wrapper, const Settings &settings) {
  return lower::sizesOf(wrapper, settings.exponentBits, settings.parameters).callLengths;
}

llvm::json::Object sourceRecord(const std::string &name, const SourceFile &source) {
  return llvm::json::Object{{"name", name}, {"sha256", sha256(source.text())}};
}

/// The name of the schedule in a file that a wrapper uses.
std::string nameInWrapper(const ir::Schedule &wrapper, const SourceFile &source) {
  for (const ir::Callee &callee : wrapper.callees)
    if (callee.schedule.source.get() == &source)
      return callee.schedule.name;
  for (const ir::Import &file : wrapper.inlined)
    if (file.source.get() == &source)
      return file.name;
  return "";
}

} // namespace

std::vector<std::string> wrapperFacts(const ir::Schedule &wrapper, const Settings &settings) {
  const std::vector<unsigned> lengths = callLengthsOf(wrapper, settings);
  std::vector<std::string> facts;
  for (const ir::VariableId call : ir::callsOf(wrapper))
    facts.push_back("Calls '" + ir::calleeOf(wrapper, call).name + "' with an exponent of " +
                    std::to_string(lengths[call]) + " bits.");
  for (const lower::Parameter &parameter : settings.parameters) {
    const std::string name = '\'' + parameter.name + '\'';
    if (parameter.value)
      facts.push_back("Has the curve's " + name + " built in" +
                      (parameter.isElement ? "." : ": " + toHex(*parameter.value) + '.'));
    else if (parameter.isElement)
      facts.push_back("Takes " + name + ", a secret in the form of the base.");
    else
      facts.push_back("Takes " + name + ", a " + (parameter.secret ? "secret" : "public") +
                      " number below 2^" + std::to_string(parameter.bits) + '.');
  }
  if (!settings.curve && !settings.fixedBase &&
      llvm::is_contained(ir::unitParameters(wrapper), ir::baseParameter))
    facts.emplace_back(wrapper.pairs() > 1 ? "Tests that the base is a unit."
                                           : "Tests that the base is a unit or 0.");
  for (const ir::Callee &callee : wrapper.callees)
    if (callee.isProcedure())
      facts.push_back("Tests that '" + callee.schedule.name + "' computes the power.");
  if (!wrapper.checks.empty())
    facts.push_back("Gives no result unless its " +
                    (wrapper.checks.size() == 1
                         ? "check holds."
                         : std::to_string(wrapper.checks.size()) + " checks hold."));
  return facts;
}

std::vector<std::string> wrapperLeaks(const ir::Schedule &schedule, const Settings &settings) {
  if (!schedule.isWrapper() || settings.protect != request::Protection::Power)
    return {};
  std::vector<std::string> leaks{
      "The weights of the limbs of the wrapper's scalars, and the length "
      "of each divisor, to power analysis."};
  if (ir::uses(schedule.body, ir::Op::Coprime, ir::Type::Scalar))
    leaks.emplace_back(
        "Which small primes divide the modulus of 'random_unit', to power analysis.");
  return leaks;
}

std::vector<std::string> wrapperAssumptions(const Settings &settings) {
  std::vector<std::string> assumed;
  assumed.reserve(settings.assumed.size());
  for (const std::string &fact : settings.assumed)
    assumed.push_back(fact + " ('assumes'). Nothing tests this" +
                      (settings.parts.empty() ? " of units" : "") +
                      ", and if it is false the result may be wrong.");
  return assumed;
}

std::string describePowers(const ir::Schedule &schedule, const Settings &settings) {
  const auto power = [&](const std::string &base, const std::string &exponent) {
    return settings.curve ? exponent + " * " + base : base + " ** " + exponent;
  };
  std::string text = power("base", "exponent");
  for (ir::ParameterId id = ir::firstFurther; id < ir::baseOfPair(schedule.pairs()); id += 2)
    text += (settings.curve ? " + " : " * ") +
            power(schedule.parameters[id].name, schedule.parameters[id + 1].name);
  return text;
}

llvm::json::Array parameterRecords(const Settings &settings) {
  llvm::json::Array parameters;
  for (const lower::Parameter &parameter : settings.passedParameters())
    parameters.push_back(llvm::json::Object{{"name", parameter.name},
                                            {"secret", parameter.secret},
                                            {"bits", parameter.isElement || parameter.isExponent
                                                         ? std::nullopt
                                                         : std::optional(parameter.bits)},
                                            {"bytes", settings.bytesOf(parameter)}});
  return parameters;
}

std::string bytesMacroOf(const lower::Parameter &parameter) {
  return "PARAM_" + llvm::StringRef(parameter.name).upper() + "_BYTES";
}

llvm::json::Object callRecord(const ir::Schedule &wrapper, ir::VariableId call, unsigned length) {
  return llvm::json::Object{{"role", wrapper.callees[wrapper.valueOf(call).index].role},
                            {"schedule", ir::calleeOf(wrapper, call).name},
                            {"exponent_bits", length}};
}

llvm::json::Object calleeRecords(const ir::Schedule &wrapper, const Settings &settings) {
  llvm::json::Array sources;
  const auto addSources = [&](const std::vector<ir::Import> &files) {
    for (const ir::Import &file : files)
      if (llvm::json::Value record = sourceRecord(file.name, *file.source);
          !llvm::is_contained(sources, record))
        sources.push_back(std::move(record));
  };
  addSources(wrapper.inlined);
  for (const ir::Callee &callee : wrapper.callees) {
    addSources({{callee.schedule.name, callee.schedule.source}});
    addSources(callee.schedule.imports);
  }
  llvm::json::Array choices;
  for (const auto &[role, source] : settings.choices) {
    llvm::json::Object choice = sourceRecord(nameInWrapper(wrapper, *source), *source);
    choice["role"] = role;
    choices.push_back(std::move(choice));
  }
  return llvm::json::Object{{"sources", std::move(sources)},
                            {"choices", std::move(choices)},
                            {"assumes", settings.assumed}};
}

llvm::json::Object wrapperRecord(const ir::Schedule &wrapper, const Settings &settings) {
  const std::vector<unsigned> lengths = callLengthsOf(wrapper, settings);
  llvm::json::Array calls;
  for (const ir::VariableId call : ir::callsOf(wrapper))
    calls.push_back(callRecord(wrapper, call, lengths[call]));
  llvm::json::Object record = calleeRecords(wrapper, settings);
  record["calls"] = std::move(calls);
  record["parameters"] = parameterRecords(settings);
  return record;
}

} // namespace atomc::emit
