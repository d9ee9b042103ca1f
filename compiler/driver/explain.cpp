#include "driver/explain.h"

#include "driver/base_choice.h"
#include "driver/curve_choice.h"
#include "driver/parameters.h"
#include "emit/fixed_base.h"
#include "ir/requirements.h"

#include <limits>

namespace atomc::driver {
namespace {

/// As for a host, but with no limit that is not asked for. The tables' sizes and the costs are the
/// same for nearly every base, so a modulus of k bits stands for any.
std::shared_ptr<lower::BuiltInBase> standInBase(const Request &request,
                                                std::shared_ptr<const arithmetic::Pairing> pairing,
                                                unsigned k) {
  constexpr unsigned fewestBits = 64;
  emit::Settings settings{withDefaults(request)};
  settings.modulusBits = pairing ? pairing->curve.field.bits() : k;
  settings.builtInBase = pairing ? pairing->pack(pairing->curve.generator) : 2;
  // The bits of a square root have no pattern.
  settings.modulus = sqrt(mpz_class(3) << 2 * (std::max(k, fewestBits) - 1)) | 1;
  settings.curve = std::move(pairing);
  lower::FixedSetting setting = emit::fixedSettingOf(settings);
  setting.elementBytes = settings.modulusBytes();
  setting.mostBytes = request.maxTableBytes.value_or(std::numeric_limits<unsigned>::max());
  return std::make_shared<lower::BuiltInBase>(std::move(setting));
}

} // namespace

Explanation explain(const std::vector<std::string> &names, const Request &request,
                    const analysis::Weights &weights) {
  checkTableOptions(request);
  Sources sources = loadSources(names, request);
  const std::optional<curves::Curve> curve = curveOf(request);
  std::vector<std::shared_ptr<const arithmetic::Pairing>> pairings;
  std::vector<std::shared_ptr<verify::Models>> models;
  for (std::size_t at = 0; at < names.size(); ++at) {
    ir::Schedule &schedule = sources.schedule(at);
    refuseOperation(schedule, "explain");
    schedule = padIfAsked(specialise(schedule, curve, request.definitions.constants), request,
                          *models.emplace_back(std::make_shared<verify::Models>()));
    // A schedule on points has costs of its own, even without a curve.
    const bool alone = schedule.points && !curve && !request.formulas && !request.fixedBase;
    pairings.push_back(alone ? nullptr : pairWithCurve(schedule, curve, request));
  }
  analysis::ReportOptions options{
      .weights = weights,
      .timeoutSeconds = request.timeoutSeconds,
      .queues = {request.queueSlots, request.failure, request.timeoutSeconds},
      .parameterBits = parameterLengths(request)};
  if (request.exponentBits != 0)
    options.k = request.exponentBits;
  else if (const std::optional<unsigned> required = ir::requiredLength(sources.schedule()))
    options.k = *required;
  else if (curve)
    options.k = defaultExponentBits(sources.schedule(), *curve);

  std::vector<analysis::Report> reports;
  for (const auto &[at, pairing] : llvm::enumerate(pairings)) {
    options.curve = pairing;
    options.models = std::move(models[at]);
    if (request.fixedBase)
      options.fold = [builtIn = standInBase(request, pairing, options.k)](
                         const ir::Schedule &schedule, unsigned k) -> analysis::Remainder {
        const lower::FixedPlan &plan = builtIn->plan(schedule, k);
        return {&plan.schedule,
                [&plan](const ir::Expr &sum) { return plan.affineOperandOf(sum).has_value(); },
                emit::tableSizesOf(plan)};
      };
    reports.push_back(analysis::explain(sources.schedule(at), options));
  }
  return {std::move(sources), std::move(options), std::move(reports)};
}

} // namespace atomc::driver
