// The subject of a fault campaign on an operation.

#include "driver/fault_subject.h"

#include "eval/operation_inputs.h"
#include "fault/specification.h"
#include "ir/randomness.h"
#include "ir/straight_line.h"
#include "support/number.h"
#include "support/prime.h"
#include "support/wording.h"

#include <llvm/ADT/StringExtras.h>

#include <set>

namespace atomc::driver {
namespace {

using GivenInputs = std::map<ir::ParameterId, eval::OperationValue>;

bool isTest(const ir::Operation &operation) {
  return operation.output.fields.front().encoding == ir::Field::Encoding::Truth;
}

/// A fault in a test matters if it lets a forgery pass, so one bit is changed until the test fails.
void spoilInputs(const eval::SizedOperation &operation, const GivenInputs &given,
                 eval::OperationInputs &inputs) {
  const auto isRefused = [&] {
    const eval::OperationRun run = eval::runOperation(operation, inputs);
    return run.end == eval::OperationRun::End::Result && run.output.front().number == 0;
  };
  for (ir::ParameterId id = 0; id < inputs.size() && !isRefused(); ++id) {
    if (given.contains(id))
      continue;
    inputs[id].number ^= 1;
    if (!isRefused())
      inputs[id].number ^= 1;
  }
}

eval::OperationInputs drawInputs(const eval::SizedOperation &operation, const GivenInputs &given,
                                 std::uint64_t seed) {
  if (given.size() == operation.schedule.parameters.size()) {
    const auto values = llvm::make_second_range(given);
    return {values.begin(), values.end()};
  }
  std::optional<eval::OperationInputs> inputs =
      eval::findOperationInputs(operation, {.seed = seed, .fixed = given});
  if (!inputs)
    throw Error("no valid inputs for " + quote(operation.schedule.name) + " were found" +
                    (given.empty() ? "" : " beside those that are given"),
                "give each input as --param NAME=VALUE");
  if (isTest(*operation.schedule.operation))
    spoilInputs(operation, given, *inputs);
  return std::move(*inputs);
}

/// Each composite modulus that no random value decides, and the product of the assumed primes.
std::vector<mpz_class> secretModuli(const eval::SizedOperation &operation,
                                    const eval::OperationInputs &inputs) {
  const ir::Schedule &schedule = operation.schedule;
  const eval::OperationRun run = eval::runOperation(operation, inputs);
  std::set<mpz_class> moduli;
  mpz_class product = 1;
  for (ir::VariableId id = 0; id < run.values.size(); ++id) {
    const ir::Expr &node = schedule.valueOf(id);
    if (!run.values[id] || (node.op != ir::Op::IsPrime && node.op != ir::Op::Residue))
      continue;
    const ir::VariableId number = node.operands.back().variable;
    if (operation.sizes.ranges[number].isSingle() ||
        llvm::any_of(ir::partsOf(schedule, number),
                     [&](ir::VariableId part) { return ir::drawsRandom(schedule.valueOf(part)); }))
      continue;
    if (node.op == ir::Op::IsPrime)
      product *= run.values[number]->number;
    else
      moduli.insert(run.values[number]->number);
  }
  moduli.insert(product);
  std::erase_if(moduli,
                [](const mpz_class &modulus) { return modulus < 4 || passesAsPrime(modulus); });
  return {moduli.begin(), moduli.end()};
}

/// Names the fields of the inputs, which follow the result's buffer. Gives the keys.
GivenInputs describeInputs(const eval::SizedOperation &operation,
                           const eval::OperationInputs &inputs, fault::Subject &subject) {
  GivenInputs keys;
  unsigned buffer = 0;
  for (const ir::Buffer &input : operation.schedule.operation->inputs) {
    const fault::Bytes &all = subject.call.buffers[++buffer];
    unsigned offset = 0;
    for (const ir::Field &field : input.fields) {
      using enum ir::Field::Encoding;
      const auto id = static_cast<ir::ParameterId>(subject.inputs.size());
      const unsigned bytes = field.bytes ? operation.bytesOf(field) : all.size();
      subject.inputs.emplace_back(
          field.name, field.encoding == Point
                          ? toHex(inputs[id].point.x) + "," + toHex(inputs[id].point.y)
                          : "0x" + llvm::toHex(llvm::ArrayRef(all).slice(offset, bytes), true));
      if (input.secrecy == ir::Buffer::Secrecy::Key) {
        keys[id] = inputs[id];
        // The bits above a key's own are left alone, since a range would refuse them.
        const unsigned bits =
            operation.curve && field.encoding == BigEndian ? bitLength(operation.curve->order) : 0;
        subject.keys.push_back({{field.name, buffer, offset, bytes, field.encoding == LittleEndian},
                                (bits + 7) / 8 == bytes ? bits : 8 * bytes});
      }
      offset += bytes;
    }
  }
  return keys;
}

} // namespace

fault::Subject subjectOfOperation(Job &job, const OperationCalls::Texts &texts,
                                  std::uint64_t seed) {
  chooseBenchForm(job.settings);
  const OperationCalls calls(job);
  const eval::SizedOperation &operation = calls.operation();
  const ir::Operation &header = *job.schedule.operation;
  const GivenInputs given = calls.readSome(texts);
  const eval::OperationInputs inputs = drawInputs(operation, given, seed);
  admit(job);
  const emit::Package package = emit::makePackage(job.schedule, job.settings);
  const auto program = loadForFaults(package);
  fault::Subject subject = subjectOfPackage(job.schedule, package, program,
                                            program->prepare(calls.operandsOf(inputs, seed)));

  const GivenInputs keys = describeInputs(operation, inputs, subject);
  if (!isTest(header))
    subject.outputs = {
        {header.output.name, 0, 0, static_cast<unsigned>(subject.call.buffers[0].size()),
         header.output.fields.front().encoding == ir::Field::Encoding::LittleEndian}};
  if (header.output.fields.size() == 1 &&
      header.output.fields.front().encoding == ir::Field::Encoding::Point)
    subject.curve = operation.curve;
  if (fault::allowsSeveralOutputs(job.schedule) && !isTest(header))
    subject.validate = [operation, inputs](const std::vector<fault::Bytes> &outputs) {
      return fault::validateOutput(operation, inputs, outputs.front());
    };
  if (keys.empty())
    return subject;

  subject.moduli = secretModuli(operation, inputs);
  for (unsigned variant = 1; variant <= fault::variantCount; ++variant) {
    const std::optional<eval::OperationInputs> other = eval::findOperationInputs(
        operation, {.seed = seed + variant, .fixed = keys, .attempts = 4});
    std::vector<fault::Bytes> buffers =
        program->prepare(calls.operandsOf(other.value_or(inputs), seed + variant)).buffers;
    // An input of any length keeps the campaign's.
    for (auto [bytes, own] : llvm::zip_equal(buffers, subject.call.buffers))
      bytes.resize(own.size());
    subject.variants.push_back(std::move(buffers));
  }
  return subject;
}

} // namespace atomc::driver
