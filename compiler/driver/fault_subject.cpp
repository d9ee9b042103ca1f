#include "driver/fault_subject.h"

#include "arithmetic/points/pairing.h"
#include "driver/curve_choice.h"
#include "driver/parameters.h"
#include "eval/valid_exponent.h"
#include "ir/requirements.h"
#include "machine/domain.h"
#include "run/simulated.h"
#include "support/files.h"
#include "support/number.h"
#include "support/prime.h"
#include "support/wording.h"
#include "trace/chance.h"

namespace atomc::driver {
namespace {

/// Hit::number has 32 bits, and a faulty run may take twice as long.
constexpr std::uint64_t longestAttackedCall = 1 << 30;
constexpr unsigned attackedModulusBits = 256, attackedExponentBits = 32;

simulator::Call asReference(simulator::Call call) {
  call.returnStart = true;
  call.stepLimit = longestAttackedCall;
  return call;
}

/// A product of two primes, as in RSA, so that a result can factor it.
mpz_class drawTwoPrimes(unsigned bits, trace::Chance &chance) {
  mpz_class product = 1;
  for (const unsigned length : {bits / 2, bits - bits / 2}) {
    mpz_class prime = chance.bits(length - 2) | mpz_class(3) << (length - 2);
    mpz_nextprime(prime.get_mpz_t(), prime.get_mpz_t());
    product *= prime;
  }
  return bitLength(product) == bits ? product : drawTwoPrimes(bits, chance);
}

/// A point of the generator's group, or a unit, since a schedule may invert its base.
mpz_class drawBase(const emit::Settings &settings, const mpz_class &modulus,
                   trace::Chance &chance) {
  if (const auto &pairing = settings.curve) {
    const curves::Curve &curve = pairing->curve;
    const mpz_class scalar = chance.bits(bitLength(curve.order) + 32);
    return pairing->pack(curve.multiply(1 + scalar % (curve.order - 1), curve.generator));
  }
  for (;;)
    if (mpz_class unit = chance.bits(bitLength(modulus) + 32) % modulus; gcd(unit, modulus) == 1)
      return unit;
}

/// Gives what `trace` would leave short or refuse: a curve's full scalar, and further exponents.
void widenExperiment(Job &job, trace::Experiment &experiment) {
  emit::Settings &settings = job.settings;
  trace::Chance chance(experiment.seed, trace::Chance::Use::FixedInputs);
  if (!experiment.exponent)
    experiment.exponent = ir::requiredExponent(job.schedule);
  if (settings.exponentBits == 0) {
    unsigned given = experiment.exponent ? std::max(bitLength(*experiment.exponent), 1U) : 0;
    for (const auto &[parameter, value] : llvm::zip(settings.parameters, experiment.parameters))
      if (parameter.isExponent && value)
        given = std::max(given, bitLength(*value));
    if (const auto &pairing = settings.curve)
      given =
          std::max(given, experiment.exponent
                              ? exponentBitsFor(*experiment.exponent, job.schedule, pairing->curve)
                              : defaultExponentBits(job.schedule, pairing->curve));
    settings.exponentBits = given != 0 ? given : attackedExponentBits;
  }
  checkExponentBits(settings.exponentBits, "the exponent");
  bool needsOrder = false;
  for (auto [parameter, value] : llvm::zip(settings.parameters, experiment.parameters)) {
    if (parameter.isExponent && !value)
      value = chance.bits(settings.exponentBits);
    needsOrder |= !value && !parameter.isElement;
  }
  const unsigned bits = settings.modulusBits != 0 ? settings.modulusBits : attackedModulusBits;
  if (!settings.curve && !experiment.modulus && !needsOrder && bits >= 16) {
    checkModulusBits(bits, "the modulus");
    experiment.modulus = drawTwoPrimes(bits, chance);
  }
}

run::Operands drawOperands(const Job &job, const trace::Experiment &experiment) {
  const emit::Settings &settings = job.settings;
  trace::Chance chance(experiment.seed, trace::Chance::Use::Inputs);
  run::Operands operands{.modulus = experiment.modulus.value_or(0), .seed = chance.word()};
  // Each is drawn even if it is given, so that giving one changes no other.
  operands.base = experiment.base.value_or(drawBase(settings, operands.modulus, chance));
  mpz_class exponent = chance.bits(settings.exponentBits);
  if (settings.curve)
    exponent %= settings.curve->curve.order;
  if (!job.schedule.isWrapper() && job.schedule.pairs() == 1)
    exponent = eval::findValidExponent(job.schedule, settings.exponentBits, exponent).value_or(0);
  operands.exponent = experiment.exponent.value_or(exponent);
  operands.parameters.reserve(experiment.parameters.size());
  for (const std::optional<mpz_class> &parameter : experiment.parameters)
    operands.parameters.push_back(parameter.value_or(drawBase(settings, operands.modulus, chance)));
  return operands;
}

void describeOperands(const Job &job, const run::Operands &operands, fault::Subject &subject) {
  const emit::Settings &settings = job.settings;
  const auto element = [&](const mpz_class &value) {
    return settings.curve ? settings.curve->baseText(value) : toHex(value);
  };
  if (!settings.curve)
    subject.inputs.emplace_back("modulus", toHex(operands.modulus));
  subject.inputs.emplace_back(settings.curve ? "point" : "base", element(operands.base));
  subject.inputs.emplace_back("exponent", toHex(operands.exponent));
  // The buffers are in the order of SimulatedProgram::prepare.
  unsigned buffer = 1;
  if (job.schedule.parameters[ir::exponentParameter].secret)
    subject.keys.push_back(
        {{"exponent", buffer, 0, settings.exponentBytes()}, settings.exponentBits});
  for (const auto &[parameter, value] : llvm::zip(settings.parameters, operands.parameters)) {
    if (parameter.value)
      continue;
    ++buffer;
    subject.inputs.emplace_back(parameter.name,
                                parameter.isElement ? element(value) : toHex(value));
    if (parameter.isExponent && parameter.secret)
      subject.keys.push_back(
          {{parameter.name, buffer, 0, settings.bytesOf(parameter)}, parameter.bits});
  }
  subject.outputs = {{"result", 0, 0, settings.resultBytes()}};
  if (!settings.curve && !passesAsPrime(operands.modulus))
    subject.moduli = {operands.modulus};
  if (settings.curve && settings.curve->format.resultHasY)
    subject.curve = settings.curve->curve;
}

void chooseOutputs(fault::Subject &subject, const std::vector<fault::Slice> &buffers,
                   const std::vector<std::string> &names) {
  for (const std::string &name : names) {
    const auto found = std::ranges::find(buffers, name, &fault::Slice::name);
    if (found == buffers.end())
      throw Error("--args lists no buffer " + quote(name), "--output names one of its buffers");
    subject.outputs.push_back(*found);
  }
  for (const fault::Slice &slice : buffers)
    if (names.empty() &&
        subject.reference.buffers[slice.buffer] != subject.call.buffers[slice.buffer])
      subject.outputs.push_back(slice);
}

std::vector<mpz_class> moduliOf(const std::string &text, const fault::Subject &subject,
                                const std::vector<fault::Slice> &buffers) {
  const auto found = std::ranges::find(buffers, text, &fault::Slice::name);
  if (found == buffers.end() && !text.empty() && !llvm::isDigit(text.front()))
    throw Error("--args lists no buffer " + quote(text),
                "--modulus is a number, or the buffer that holds it");
  const mpz_class modulus = found == buffers.end()
                                ? readNaturalArgument(text, "--modulus")
                                : run::fromBytes(subject.call.buffers[found->buffer]);
  if (modulus < 4)
    throw Error("the modulus " + toHex(modulus) + " has no factors", "give the n of the key");
  return {modulus};
}

} // namespace

std::shared_ptr<run::SimulatedProgram> loadForFaults(const emit::Package &package) {
  return std::make_shared<run::SimulatedProgram>(package, std::vector<std::string>{"-gdwarf-2"});
}

fault::Subject subjectOfPackage(const ir::Schedule &schedule, const emit::Package &package,
                                const std::shared_ptr<run::SimulatedProgram> &program,
                                const simulator::Call &call) {
  fault::Subject subject{
      .name = schedule.name,
      .chip = package.settings.target,
      .locator = std::make_unique<trace::Locator>(program->image().path()),
      .isGenerated = true,
      .perform = [program](const simulator::Call &each) { return program->perform(each); },
      .call = asReference(call),
      .success = 0};
  subject.reference = subject.perform(subject.call);
  subject.locator->adopt(schedule, package);
  return subject;
}

fault::Subject subjectOfSchedule(Job &job, trace::Experiment experiment) {
  widenExperiment(job, experiment);
  prepareBench(job, experiment);
  const run::Operands operands = drawOperands(job, experiment);
  checkAssumptions(job.schedule, job.settings, operands);
  const emit::Package package = emit::makePackage(job.schedule, job.settings);
  const auto program = loadForFaults(package);
  fault::Subject subject =
      subjectOfPackage(job.schedule, package, program, program->prepare(operands));
  describeOperands(job, operands, subject);
  experiment.base.reset();
  while (subject.variants.size() < fault::variantCount) {
    ++experiment.seed;
    subject.variants.push_back(program->prepare(drawOperands(job, experiment)).buffers);
  }
  return subject;
}

fault::Subject subjectOfFunction(const TracedFunction &traced, const ResultMeaning &meaning,
                                 std::uint64_t seed) {
  const target::Target &chip = chipFor(traced);
  fault::Subject subject{.name = traced.function,
                         .chip = &chip,
                         .locator = std::make_unique<trace::Locator>(traced.path)};
  const machine::Symbol *entry = subject.locator->image().find(traced.function);
  if (!entry || !entry->code)
    throw Error("'" + traced.path + "' has no function " + quote(traced.function),
                "check its name, and that it was not stripped or inlined");
  simulator::Call &call = subject.call =
      asReference({.function = traced.function,
                   .resultBytes = machine::architectureOf(*chip.core).pointerBytes});
  trace::Chance chance(seed, trace::Chance::Use::Inputs);
  std::vector<fault::Slice> buffers;
  const std::vector<trace::Argument> arguments = argumentsOf(traced, chip);
  for (const trace::Argument &argument : arguments) {
    const mpz_class value = argument.value.value_or(chance.bits(8 * std::max(argument.bytes, 1U)));
    subject.inputs.emplace_back(argument.name, toHex(value));
    if (argument.bytes == 0) {
      call.arguments.emplace_back(simulator::Integer{value.get_ui()});
      continue;
    }
    buffers.push_back({argument.name, static_cast<unsigned>(buffers.size()), 0, argument.bytes});
    call.arguments.emplace_back(simulator::Pointer{buffers.back().buffer});
    call.buffers.push_back(run::toBytes(value, argument.bytes));
    if (argument.secret)
      subject.keys.push_back({buffers.back(), 8 * argument.bytes});
  }
  subject.variants.resize(fault::variantCount);
  for (std::vector<fault::Bytes> &variant : subject.variants)
    for (const trace::Argument &argument : arguments)
      if (argument.bytes != 0)
        variant.push_back(
            run::toBytes(argument.value.value_or(chance.bits(8 * argument.bytes)), argument.bytes));
  if (meaning.modulus)
    subject.moduli = moduliOf(*meaning.modulus, subject, buffers);
  subject.curve = meaning.curve;
  const auto client = run::translatingFaults(
      [&] { return std::make_shared<simulator::Client>(run::findSimulator(chip), traced.path); });
  subject.perform = [client](const simulator::Call &each) {
    return run::translatingFaults([&] { return client->call(each); });
  };
  subject.reference = subject.perform(call);
  chooseOutputs(subject, buffers, meaning.outputs);
  if (meaning.success)
    subject.success = *meaning.success & machine::lowBits(8 * call.resultBytes);
  else if (subject.reference.result == 0 && !subject.outputs.empty())
    subject.success = 0;
  return subject;
}

} // namespace atomc::driver
