#include "check/correct/counterexample.h"

#include "check/correct/routine_proof.h"
#include "support/number.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace atomc::audit::exact {
namespace {

// A search ends after about a second, and a call after some more.
constexpr unsigned mostTrials = 3000;
constexpr std::uint64_t instructionsPerSearch = 6'000'000;
constexpr std::uint64_t instructionsPerCall = 100'000'000;

Values drawInputs(const Signature &signature, const Case &each, AwkwardNumbers &numbers) {
  Values values = each.control;
  std::set<std::string> free;
  for (const Slot &slot : signature.slots)
    if (values.try_emplace(slot.input, numbers.next(8 * slot.bytes)).second)
      free.insert(slot.input);
  for (const auto &[name, odd] : each.parities)
    values[name] += int{odd} - mpz_odd_p(values[name].get_mpz_t());
  const Formula needs = fold(signature.needs, each.control);
  meet(needs, values, free);
  // A sum of whole arrays is known only once their members are.
  for (const Slot &whole : signature.wholes) {
    mpz_class &number = values[whole.input];
    for (const Slot &slot : signature.slots)
      if (slot.parameter == whole.parameter && slot.offset - whole.offset < whole.bytes)
        number |= (values[slot.input] & (twoTo(8 * slot.bytes) - 1))
                  << 8 * (slot.offset - whole.offset);
  }
  if (!signature.wholes.empty())
    meet(needs, values, free);
  for (const Slot &slot : signature.slots)
    values[slot.input] &= twoTo(8 * slot.bytes) - 1;
  // The last parameter of a shared array is the one with the tightest bound.
  for (const Slot &last : signature.slots)
    for (const Slot &slot : signature.slots)
      if (slot.parameter < last.parameter && slot.offset == last.offset &&
          each.sharing[slot.parameter] == each.sharing[last.parameter])
        values[slot.input] = values[last.input];
  return values;
}

simulator::Call callOf(const Signature &signature, const Case &each, const Values &values) {
  simulator::Call call{
      .resultBytes = signature.resultBytes, .stepLimit = instructionsPerCall, .guardBytes = 8};
  for (const auto &[index, parameter] : llvm::enumerate(signature.parameters)) {
    const bool isBuffer = parameter.isPointer && !parameter.constant;
    call.buffers.emplace_back(isBuffer && each.sharing[index] == index ? parameter.bytes : 0);
    if (isBuffer)
      call.arguments.emplace_back(simulator::Pointer{each.sharing[index]});
    else
      call.arguments.emplace_back(simulator::Integer{
          parameter.constant ? *parameter.constant : values.at(parameter.name).get_ui(),
          parameter.bytes});
  }
  for (const Slot &slot : signature.slots)
    if (signature.parameters[slot.parameter].isPointer)
      llvm::copy(bytesOf(values.at(slot.input), slot.bytes, slot.order),
                 call.buffers[each.sharing[slot.parameter]].begin() + slot.offset);
  return call;
}

} // namespace

mpz_class AwkwardNumbers::next(unsigned bits) {
  const auto below = [&](unsigned bound) { return mpz_class(random_.get_z_range(bound)).get_ui(); };
  const unsigned style = below(8);
  if (style == 0)
    return -1 - mpz_class(below(3));
  if (style == 1)
    return random_.get_z_bits(bits);
  // A core that multiplies halves of limbs has carries between those too.
  const unsigned width = style == 2 && limbBits_ > 8 ? limbBits_ / 2 : limbBits_;
  const mpz_class radix = twoTo(width);
  const std::array<mpz_class, 8> extremes{radix - 1, 0,         radix - 1, 1,
                                          radix - 2, radix / 2, 2,         radix / 2 - 1};
  mpz_class number;
  for (unsigned at = 0; at < bits; at += width) {
    const unsigned choice = below(style < 5 ? 10 : style - 3);
    number |= (choice < extremes.size() ? extremes[choice] : mpz_class(random_.get_z_bits(width)))
              << at;
  }
  return number % twoTo(bits);
}

simulator::Bytes bytesOf(const mpz_class &value, unsigned length, ByteOrder order) {
  simulator::Bytes bytes(length);
  assert(value >= 0 && bitLength(value) <= 8 * length);
  mpz_export(bytes.data(), nullptr, -1, 1, 0, 0, value.get_mpz_t());
  if (order == ByteOrder::Big)
    std::ranges::reverse(bytes);
  return bytes;
}

mpz_class numberIn(llvm::ArrayRef<std::uint8_t> bytes, ByteOrder order) {
  mpz_class value;
  mpz_import(value.get_mpz_t(), bytes.size(), order == ByteOrder::Big ? 1 : -1, 1, 0, 0,
             bytes.data());
  return value;
}

Replayer replayerOf(simulator::Client &simulator) {
  return {[&simulator](const simulator::Call &call) {
    simulator::Outcome outcome = simulator.call(call);
    return Replay{outcome.result, std::move(outcome.buffers), outcome.instructions};
  }};
}

std::optional<Counterexample> findCounterexample(const Replayer &replayer,
                                                 const std::string &symbol,
                                                 const Signature &signature, unsigned limbBits,
                                                 bool stopped) {
  const std::vector<Case> cases = casesOf(signature);
  AwkwardNumbers numbers(limbBits);
  std::uint64_t instructions = 0;
  for (unsigned trial = 0; trial < mostTrials && instructions < instructionsPerSearch; ++trial) {
    const Case &each = cases[trial % cases.size()];
    Values values = drawInputs(signature, each, numbers);
    if (evaluate(signature.needs, values) != 1)
      continue;
    Counterexample found{.function = symbol, .ranNatively = replayer.features.has_value()};
    if (replayer.features && values.contains("features"))
      found.inputs["features"] = toHex(values["features"] &= *replayer.features);
    for (const auto &[name, value] : values)
      if (signature.mentioned.contains(name))
        found.inputs[name] = toHex(value);
    simulator::Call call = callOf(signature, each, values);
    call.function = symbol;
    Replay outcome;
    try {
      outcome = replayer.call(call);
    } catch (const simulator::Fault &fault) {
      found.outcome = std::string("fails: ") + fault.what();
      return stopped && !fault.exhausted ? std::optional(found) : std::nullopt;
    }
    instructions += outcome.instructions;
    std::vector<std::string> outputs;
    const auto note = [&](const std::string &name, const mpz_class &value) {
      values[name] = value;
      if (signature.mentioned.contains(name))
        outputs.push_back(name + " = " + toHex(value));
    };
    note("result", outcome.result);
    for (const Slot &slot : signature.slots)
      if (!slot.output.empty())
        note(slot.output, numberIn(llvm::ArrayRef(outcome.buffers[each.sharing[slot.parameter]])
                                       .slice(slot.offset, slot.bytes),
                                   slot.order));
    // What cannot be worked out, such as the inverse of what has none, breaks nothing.
    if (evaluate(signature.gives, values) != 0 && evaluate(signature.always, values) != 0)
      continue;
    found.outcome = "gives " + llvm::join(outputs, ", ");
    for (const auto &[index, first] : llvm::enumerate(each.sharing))
      if (first != index)
        found.outcome += ", with '" + signature.parameters[index].name + "' in the place of '" +
                         signature.parameters[first].name + "'";
    return found;
  }
  return std::nullopt;
}

} // namespace atomc::audit::exact
