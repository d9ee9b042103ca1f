#include "driver/explain.h"

#include "driver/curve_choice.h"
#include "driver/parameters.h"

namespace atomc::driver {

Explanation explain(const std::vector<std::string> &names, const Request &request,
                    const analysis::Weights &weights) {
  Sources sources = loadSources(names, request);
  const std::optional<curves::Curve> curve = curveOf(request);
  std::vector<std::shared_ptr<const arithmetic::Pairing>> pairings;
  std::vector<std::shared_ptr<verify::Models>> models;
  for (std::size_t at = 0; at < names.size(); ++at) {
    ir::Schedule &schedule = sources.schedule(at);
    schedule = padIfAsked(specialise(schedule, curve, request.definitions.constants), request,
                          *models.emplace_back(std::make_shared<verify::Models>()));
    // A schedule on points has costs of its own, even without a curve.
    const bool alone = schedule.points && !curve && !request.formulas;
    pairings.push_back(alone ? nullptr : pairWithCurve(schedule, curve, request));
  }
  analysis::ReportOptions options{
      .weights = weights,
      .timeoutSeconds = request.timeoutSeconds,
      .queues = {request.queueSlots, request.failure, request.timeoutSeconds},
      .parameterBits = parameterLengths(request)};
  if (request.exponentBits != 0)
    options.k = request.exponentBits;
  else if (curve)
    options.k = defaultExponentBits(sources.schedule(), *curve);

  std::vector<analysis::Report> reports;
  for (const auto &[at, pairing] : llvm::enumerate(pairings)) {
    options.curve = pairing;
    options.models = std::move(models[at]);
    reports.push_back(analysis::explain(sources.schedule(at), options));
  }
  return {std::move(sources), std::move(options), std::move(reports)};
}

} // namespace atomc::driver
