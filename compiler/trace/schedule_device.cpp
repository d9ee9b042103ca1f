#include "trace/schedule_device.h"

#include "arithmetic/points/pairing.h"
#include "eval/valid_exponent.h"
#include "ir/straight_line.h"
#include "lower/status.h"
#include "lower/wrapper.h"
#include "support/number.h"
#include "trace/labels.h"
#include "trace/marked_device.h"

namespace atomc::trace {
namespace {

Subject subjectOf(const ir::Schedule &schedule, const emit::Settings &settings) {
  if (!schedule.isWrapper())
    return {&schedule, settings.exponentBits};
  const eval::WrapperSizes sizes =
      lower::sizesOf(schedule, settings.exponentBits, settings.parameters);
  Subject subject;
  for (const ir::VariableId call : ir::callsOf(schedule)) {
    const unsigned length = sizes.callLengths[call];
    const bool fixedBase = settings.fixedBase && ir::passesOwnBase(schedule, call);
    const std::string symbol =
        lower::calleeSymbol(settings.name, schedule.valueOf(call).index, length, fixedBase);
    subject.consider({&ir::calleeOf(schedule, call), length, symbol, fixedBase});
  }
  if (!subject.schedule)
    throw Error(schedule.where, "this wrapper calls no schedule, so it has no rounds",
                "link its code, and trace the ELF file");
  return subject;
}

class ScheduleDevice final : public MarkedDevice {
public:
  ScheduleDevice(const ir::Schedule &schedule, const Experiment &experiment, const Subject &subject,
                 const emit::Package &package)
      : MarkedDevice(schedule, subject, package), experiment_(experiment) {
    hasPublicExponent = !schedule.parameters[ir::exponentParameter].secret;
    plainTrellis = schedule.isWrapper() ? std::make_shared<ScheduleTrellis>(*subject.schedule,
                                                                            settings_.exponentBits,
                                                                            *settings_.markedLoop)
                                        : trellis;
    secrets.push_back({"the exponent", settings_.exponentBits});
  }

  Inputs draw(Chance &chance) const override {
    const unsigned k = settings_.exponentBits;
    Inputs inputs{chance.bits(k), {experiment_.base ? *experiment_.base : drawElement(chance)}};
    if (hasPublicExponent)
      inputs.secret =
          experiment_.exponent.value_or(Chance(experiment_.seed, Chance::Use::Setup).bits(k));
    // If none will do, labelling the rounds says so.
    if (!schedule_.isWrapper() || hasPublicExponent)
      inputs.secret = eval::findValidExponent(schedule_, k, inputs.secret).value_or(0);
    for (const std::optional<mpz_class> &parameter : experiment_.parameters)
      inputs.known.push_back(parameter ? *parameter : drawElement(chance));
    inputs.seed = chance.word();
    return inputs;
  }

  simulator::Call callOf(const Inputs &inputs) override {
    return program_.prepare({.base = inputs.known[0],
                             .exponent = inputs.secret,
                             .modulus = experiment_.modulus.value_or(0),
                             .parameters = {inputs.known.begin() + 1, inputs.known.end()},
                             .seed = inputs.seed});
  }

  std::string describe(const Inputs &inputs) const override {
    const auto element = [&](const mpz_class &value) {
      return settings_.curve ? settings_.curve->baseText(value) : toHex(value);
    };
    std::string line = settings_.curve ? toHex(inputs.secret) + ' ' + element(inputs.known[0])
                                       : element(inputs.known[0]) + ' ' + toHex(inputs.secret) +
                                             ' ' + toHex(*experiment_.modulus);
    for (std::size_t at = 0; at < settings_.parameters.size(); ++at)
      if (const lower::Parameter &parameter = settings_.parameters[at]; !parameter.value)
        line += ' ' +
                (parameter.isElement ? element(inputs.known[at + 1]) : toHex(inputs.known[at + 1]));
    return line;
  }

private:
  /// A point of the generator's group, or a unit, since a schedule may invert its base.
  mpz_class drawElement(Chance &chance) const {
    if (const auto &pairing = settings_.curve) {
      const curves::Curve &curve = pairing->curve;
      const mpz_class scalar = chance.bits(bitLength(curve.order) + 32);
      return pairing->pack(curve.multiply(1 + scalar % (curve.order - 1), curve.generator));
    }
    const mpz_class &modulus = *experiment_.modulus;
    for (;;)
      if (const mpz_class unit = chance.bits(bitLength(modulus) + 32) % modulus;
          gcd(unit, modulus) == 1)
        return unit;
  }

  std::vector<mpz_class> ownSecretsOf(const Inputs &inputs) const override {
    return {inputs.secret};
  }

  void judgeStatus(int status, const Inputs &inputs) const override {
    using enum lower::Status;
    if (status == static_cast<int>(Infinity) || status == static_cast<int>(GaveUp))
      return;
    if (!schedule_.isWrapper())
      requireGoodRun(schedule_, settings_.exponentBits, inputs.secret, inputs.seed);
    refuseStatus(status);
  }

  const Experiment &experiment_;
};

} // namespace

std::unique_ptr<Device> openSchedule(const ir::Schedule &schedule, emit::Settings settings,
                                     const Experiment &experiment) {
  const Subject subject = subjectOf(schedule, settings);
  settings.markedLoop =
      &loopToMark(subject, schedule.isWrapper() ? std::nullopt : experiment.exponent,
                  experiment.seed, experiment.loopLine);
  return std::make_unique<ScheduleDevice>(schedule, experiment, subject,
                                          emit::makePackage(schedule, settings));
}

} // namespace atomc::trace
