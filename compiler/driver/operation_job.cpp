#include "driver/operation_job.h"

#include "arithmetic/points/pairing.h"
#include "curves/curve_file.h"
#include "driver/curve_choice.h"
#include "emit/operation_code.h"
#include "ir/call_graph.h"
#include "support/number.h"
#include "support/wording.h"

namespace atomc::driver {
namespace {

using lower::OperationPart;
using SharedPairing = std::shared_ptr<const arithmetic::Pairing>;

void refuseScheduleOptions(const ir::Schedule &operation, const Request &request) {
  const auto refuse = [&](bool given, const char *option, const char *hint) {
    if (given)
      throw Error(quote(operation.name) + " is an operation, and takes no " + option, hint);
  };
  const char *ownLengths = "the lengths follow from its inputs, and from --curve or --bits";
  const char *ownBases = "it has its own bases, and builds the generator in by itself";
  refuse(request.exponentBits != 0, "--exponent-bits", ownLengths);
  refuse(!request.parameterBits.empty(), "--param-bits", ownLengths);
  refuse(request.orderBits != 0, "--order-bits", ownLengths);
  refuse(request.modulus.has_value(), "--modulus",
         "its moduli are its inputs or its constants; --bits gives their size");
  refuse(request.baseText.has_value(), "--base", ownBases);
  refuse(request.pointText.has_value(), "--point", ownBases);
  refuse(request.fixedBase, "--fixed-base", ownBases);
  refuse(!request.functionNames.empty(), "--functions", "write such arithmetic in the operation");
  refuse(request.lanes == 2, "--lanes 2", "it runs on one thread");
  refuse(request.arith == "external", "external back end",
         "a back end has one size, and an operation works at several; choose another --arith");
}

std::optional<curves::Curve> curveOfOperation(const ir::Schedule &operation,
                                              const Request &request) {
  const std::string name = quote(operation.name);
  std::optional<curves::Curve> given = curveOf(request);
  if (const std::optional<std::string> &own = operation.operation->curve) {
    std::optional<curves::Curve> named = curves::findNamedCurve(*own);
    if (!named)
      throw Error(operation.where, "no curve has the name " + quote(*own),
                  "write a named curve after 'for', or leave that out and give --curve FILE");
    if (given && (given->describe() != named->describe() || given->generator != named->generator))
      throw Error(name + " is only for the curve " + quote(named->name), "leave out --curve");
    return named;
  }
  if (given && !ir::needsCurve(operation))
    throw Error(name + " works on no curve",
                ir::needsOperandSize(operation) ? "leave out --curve, and give the size with --bits"
                                                : "leave out --curve");
  if (!given && ir::needsCurve(operation))
    throw Error(name + " needs a curve", "add --curve NAME, as in --curve p256");
  return given;
}

void checkOperandSize(const ir::Schedule &operation, const Request &request, bool hasCurve) {
  const std::string name = quote(operation.name);
  if (request.modulusBits == 0 && ir::needsOperandSize(operation))
    throw Error("the size of " + name + " is not given", "add --bits N, as in --bits 2048");
  if (request.modulusBits != 0 && !ir::needsOperandSize(operation))
    throw Error(name + " takes no --bits",
                hasCurve ? "the curve sets its sizes" : "its inputs have fixed lengths");
}

/// Proves the formulas once, if a part needs them.
class PartPairings {
public:
  PartPairings(const std::optional<curves::Curve> &curve, const Request &request)
      : curve_(curve), request_(request) {}

  /// Null unless a part has asked for it.
  const SharedPairing &group() const { return group_; }

  SharedPairing of(const OperationPart &part, const ir::Schedule &schedule) {
    if (part.kind == OperationPart::Kind::Field) {
      Request plain = request_;
      plain.formulas.reset();
      plain.randomizeCoordinates = false;
      return part.call ? pairWithCurve(schedule, curve_, plain)
                       : std::make_shared<arithmetic::Pairing>(curve_.value());
    }
    if (!group_)
      group_ = pairWithCurve(schedule, curve_, request_);
    return group_;
  }

  /// The same with random coordinates, if its points have a Z.
  SharedPairing randomized() {
    if (group_->randomizesCoordinates() || !group_->formulas.value().set.zIndex())
      return group_;
    if (!randomized_)
      randomized_ = std::make_shared<arithmetic::Pairing>(curve_.value(), *group_->formulas, true);
    return randomized_;
  }

private:
  const std::optional<curves::Curve> &curve_;
  const Request &request_;
  SharedPairing group_;
  SharedPairing randomized_;
};

/// A part gets what its schedule would get alone.
emit::Settings settlePart(Job &job, const lower::OperationPlan &plan, unsigned index,
                          PartPairings &pairings) {
  // The first part needs no modulus, but a runtime has a size.
  constexpr unsigned leastBits = 64;
  const OperationPart &part = plan.parts[index];
  const ir::Schedule &schedule = emit::scheduleOfPart(plan, index);
  emit::Settings own = job.settings;
  own.curve = nullptr;
  own.protect = part.protects ? request::Protection::Power : request::Protection::Flow;
  own.modulus = part.modulus;
  own.modulusBits = index == 0 ? leastBits : part.modulusBits;
  own.exponentBits = part.call ? plan.sizes.callLengths[*part.call] : 0;
  own.fixedBase = part.fixedBase;
  if (part.kind == OperationPart::Kind::Group || part.kind == OperationPart::Kind::Field) {
    own.curve = pairings.of(part, schedule);
    const curves::Curve &curve = own.curve->curve;
    own.modulus = curve.field.modulus();
    own.modulusBits = curve.field.bits();
    if (part.fixedBase)
      own.builtInBase = own.curve->pack(curve.generator);
  }
  // The options of an arithmetic are about the schedules.
  ArithmeticChoice usual{Request()};
  (part.call ? job.arithmetic : usual).apply(schedule, own);
  // Points that are padded as they are selected get a fresh Z that way.
  if (part.randomizes && !(part.protects && own.arithmetic.forms == arithmetic::Forms::Any))
    own.curve = pairings.randomized();
  if (index == 0)
    own.arithmetic = {};
  return own;
}

} // namespace

void settleOperation(Job &job, const Request &request) {
  refuseScheduleOptions(job.schedule, request);
  const std::optional<curves::Curve> curve = curveOfOperation(job.schedule, request);
  checkOperandSize(job.schedule, request, curve.has_value());
  job.schedule = ir::withCallees(std::move(job.schedule), [&](const ir::Callee &callee) {
    return padIfAsked(specialise(callee.schedule, curve, callee.definitions), request, *job.models);
  });

  emit::Settings &settings = job.settings;
  if (curve)
    settings.curve = std::make_shared<arithmetic::Pairing>(*curve);
  const lower::OperationPlan plan = emit::planOf(job.schedule, settings);
  for (const ir::Condition &assumption : plan.operation().assumptions)
    if (!plan.isConstant(assumption.holds))
      settings.assumed.emplace_back(assumption.where.text());

  PartPairings pairings(curve, request);
  std::vector<emit::Settings> parts;
  parts.reserve(plan.parts.size());
  for (unsigned index = 0; index < plan.parts.size(); ++index)
    parts.push_back(settlePart(job, plan, index, pairings));
  settings.parts = std::move(parts);
  if (pairings.group())
    settings.curve = pairings.group();
  else if (request.formulas || request.randomizeCoordinates)
    throw Error(quote(job.schedule.name) + " uses no formulas here",
                request.formulas ? "leave out --formulas" : "leave out --randomize-coordinates");
  if (request.maxTableBytes && llvm::none_of(plan.parts, std::mem_fn(&OperationPart::fixedBase)))
    throw Error("--max-tables is for a base that is built in",
                quote(job.schedule.name) + " calls no schedule on the generator, so leave it out");
  // A manifest holds the system that was asked for.
  for (const emit::Settings &part : settings.parts)
    if ((request.arith || request.amnsInput || request.coefficientBits) &&
        !part.arithmetic.parameters.empty()) {
      settings.arithmetic.parameters = part.arithmetic.parameters;
      settings.arith = part.arith;
    }
}

} // namespace atomc::driver
