#include "analysis/report.h"
#include "arithmetic/points/pairing.h"
#include "eval/scalar_range.h"
#include "support/number.h"
#include "support/wording.h"

namespace atomc::analysis {
namespace {

std::vector<unsigned> callLengthsAt(const ir::Wrapper &wrapper, unsigned k,
                                    const ReportOptions &options) {
  std::vector<unsigned> lengths;
  lengths.reserve(wrapper.parameters.size());
  for (const ir::Wrapper::Parameter &parameter : wrapper.parameters) {
    const auto given = options.parameterBits.find(parameter.name);
    const bool isCofactor = options.curve && parameter.name == "cofactor";
    lengths.push_back(given != options.parameterBits.end() ? given->second
                      : isCofactor ? bitLength(options.curve->curve.cofactor)
                                   : k);
  }
  eval::BuiltInValues builtIn;
  if (const std::optional<unsigned> order = wrapper.findParameter("order"); order && options.curve)
    builtIn[*order] = options.curve->curve.pointCount();
  return eval::sizeWrapper(wrapper, lengths, builtIn).callLengths;
}

/// The bits that a call's exponent gains for each bit of the wrapper's.
mpq_class growthOfCall(const ir::Wrapper &wrapper, ir::Wrapper::NodeId call,
                       const ReportOptions &options) {
  return mpq_class(callLengthsAt(wrapper, 2 * stretch, options)[call] -
                   mpz_class(callLengthsAt(wrapper, stretch, options)[call])) /
         stretch;
}

/// The elements that a wrapper makes for itself.
unsigned registersOfWrapper(const ir::Wrapper &wrapper) {
  return std::ranges::count_if(wrapper.nodes,
                               [](const ir::Wrapper::Node &node) {
                                 return node.isElement() && node.op != ir::Wrapper::Op::Element;
                               }) -
         1;
}

} // namespace

Report explainWrapper(const ir::Schedule &schedule, const ReportOptions &options) {
  const ir::Wrapper &wrapper = *schedule.wrapper;
  const std::vector<unsigned> lengths = callLengthsAt(wrapper, options.k, options);

  Report report{&schedule,
                verify::verifySchedule(schedule, {.timeoutSeconds = options.timeoutSeconds,
                                                  .models = options.models.get()})
                    .outcomes};
  // The callees share the time, however many they are.
  const Deadline deadline(2 * options.timeoutSeconds);
  report.diagram.value.emplace();
  report.cost.value.emplace();
  std::map<std::pair<unsigned, unsigned>, Report> explained;
  for (const ir::Wrapper::NodeId call : wrapper.calls()) {
    const unsigned index = wrapper.nodes[call].index;
    ReportOptions own = options;
    own.k = lengths[call];
    own.timeoutSeconds = std::clamp(deadline.secondsLeft(), 0.0, options.timeoutSeconds);
    if (options.curve && wrapper.calleeOf(call).points)
      own.curve = std::make_shared<arithmetic::Pairing>(options.curve->curve);
    const auto [entry, isNew] = explained.try_emplace({index, own.k});
    if (isNew)
      entry->second = explain(wrapper.calleeOf(call), own);
    const Report &callee = entry->second;
    report.calls.push_back(
        {wrapper.callees[index].role, callee.schedule->name, own.k, leakSentences(callee, own)});
    if (!callee.cost.value)
      report.cost = {std::nullopt,
                     "in " + quote(callee.schedule->name) + ", " + callee.cost.obstacle};
    if (wrapper.callsProcedure(call))
      report.cost = {std::nullopt, "it follows the length of a further parameter"};
    if (!report.cost.value)
      continue;
    const mpq_class growth = growthOfCall(wrapper, call, options);
    for (const auto part : {&CostPerBit::expected, &CostPerBit::best, &CostPerBit::worst})
      (*report.cost.value.*part).add(growth, *callee.cost.value.*part);
  }
  report.registers = countAllRegisters(schedule);
  return report;
}

std::optional<Counts> costWithoutProof(const ir::Wrapper &wrapper, const Deadline &deadline) {
  std::map<unsigned, mpq_class> bitsOfCallee;
  for (const ir::Wrapper::NodeId call : wrapper.calls()) {
    if (wrapper.callsProcedure(call))
      return std::nullopt;
    bitsOfCallee[wrapper.nodes[call].index] += growthOfCall(wrapper, call, {});
  }
  Counts total;
  for (const auto &[index, bits] : bitsOfCallee) {
    const std::optional<Counts> cost = costWithoutProof(wrapper.callees[index].schedule, deadline);
    if (!cost)
      return std::nullopt;
    total.add(bits, *cost);
  }
  return total;
}

unsigned countAllRegisters(const ir::Schedule &schedule) {
  if (!schedule.wrapper)
    return countRegisters(schedule);
  unsigned most = 0;
  for (const ir::Wrapper::Callee &callee : schedule.wrapper->callees)
    most = std::max(most, countRegisters(callee.schedule));
  return most + registersOfWrapper(*schedule.wrapper);
}

std::vector<std::string> wrapperSentences(const Report &report, const ReportOptions &options) {
  std::vector<std::string> sentences;
  unsigned long total = 0;
  for (const CallView &call : report.calls) {
    sentences.push_back(call.role + " is " + call.schedule + ", on " +
                        countOf(call.k, "bit", "bits") + '.');
    total += call.k;
  }
  sentences.push_back("For " + report.schedule->lengthName + " = " + std::to_string(options.k) +
                      " that makes " + std::to_string(total) + " bits, or " +
                      decimal(mpq_class(total) / options.k) + " for each bit of " +
                      report.schedule->exponentName + '.');
  if (options.curve)
    sentences.emplace_back("The cost is in operations of the curve's field.");
  for (const std::string &assumption : report.schedule->wrapper->assumptionTexts())
    sentences.push_back("It assumes " + assumption + '.');
  return sentences;
}

} // namespace atomc::analysis
