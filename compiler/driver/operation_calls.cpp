#include "driver/operation_calls.h"

#include "arithmetic/points/pairing.h"
#include "curves/point_text.h"
#include "driver/curve_choice.h"
#include "eval/interpreter.h"
#include "eval/operation_inputs.h"
#include "ir/call_graph.h"
#include "ir/straight_line.h"
#include "lower/status.h"
#include "support/files.h"
#include "support/limits.h"
#include "support/number.h"
#include "support/one_line.h"
#include "support/wording.h"

#include <llvm/ADT/StringExtras.h>

namespace atomc::driver {
namespace {

using Encoding = ir::Field::Encoding;

/// Bytes in hexadecimal, as the RFCs print them, or `@PATH` for a file with those.
run::Bytes readByteString(llvm::StringRef argument, const std::string &what) {
  const std::string text =
      argument.starts_with("@")
          ? readTextFile(argument.drop_front().str(), limits::sourceBytes)->text()
          : argument.str();
  if (llvm::is_contained({"", "-", "0x"}, llvm::StringRef(text).trim()))
    return {};
  const std::optional<std::string> digits = hexDigitsOf(text);
  if (!digits || digits->size() % 2 != 0)
    throw Error(what + (digits ? " has an odd number of digits" : " is not in hexadecimal"),
                "it is a string of bytes: write two hexadecimal digits for each, in their order");
  const std::string bytes = llvm::fromHex(*digits);
  return {bytes.begin(), bytes.end()};
}

std::string quoteClause(const SourceRange &where) {
  return quote(llvm::StringRef(oneLine(where)).rtrim(';'));
}

} // namespace

OperationCalls::OperationCalls(const Job &job)
    : operation_(job.schedule, job.settings.modulusBytes(),
                 job.settings.curve ? std::optional(job.settings.curve->curve) : std::nullopt) {}

eval::OperationValue OperationCalls::readField(const ir::Field &field, const Text &given) const {
  const std::string what = "the input " + quote(field.name);
  if (field.encoding == Encoding::AnyLength) {
    const run::Bytes bytes = readByteString(given.text, what);
    return {.number = run::fromBytes(bytes), .bytes = static_cast<unsigned>(bytes.size())};
  }
  const unsigned length = operation_.bytesOf(field);
  if (field.encoding == Encoding::LittleEndian) {
    run::Bytes bytes = readByteString(given.text, what);
    if (bytes.size() != length)
      throw Error(what + " has " + countOf(bytes.size(), "byte", "bytes") + ", and needs " +
                      std::to_string(length),
                  "it is little-endian: write all its bytes in hexadecimal, the lowest first");
    std::ranges::reverse(bytes);
    return {run::fromBytes(bytes)};
  }
  if (field.encoding == Encoding::Point) {
    const curves::Curve &curve = operation_.curve.value();
    const curves::Point point = curves::readPointArgument(given.text, curve, what);
    if (std::max(bitLength(point.x), bitLength(point.y)) > 4 * length)
      throw Error(Diagnostic{.message = "in " + what + ", " + explainBadPoint(curve, point)},
                  ExitStatus::Failed);
    return {.point = point};
  }
  const mpz_class number = readNaturalArgument(given.text, what, given.radix);
  if (bitLength(number) > 8 * length)
    throw Error(what + " has " + std::to_string(bitLength(number)) +
                    " bits, and there is room for " + std::to_string(8 * length),
                ir::needsOperandSize(operation_.schedule) ? "use a smaller number, or raise --bits"
                                                          : "use a smaller number");
  return {number};
}

/// The fields between commas or spaces, or else the bytes of them all.
std::vector<OperationCalls::Text> OperationCalls::split(const ir::Buffer &buffer,
                                                        const Text &given) const {
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(given.text, words, ", \t\n");
  std::vector<Text> texts;
  if (words.size() == buffer.fields.size()) {
    for (const llvm::StringRef word : words)
      texts.push_back({word.str(), given.radix});
    return texts;
  }

  std::vector<std::string> names;
  std::size_t length = 0;
  for (const ir::Field &field : buffer.fields) {
    names.push_back(field.name);
    length += operation_.bytesOf(field);
  }
  const std::optional<std::string> digits = hexDigitsOf(given.text);
  if (!digits || digits->size() != 2 * length)
    throw Error("the input " + quote(buffer.name) + " has the fields " + llvm::join(names, ", "),
                "write them between commas, give each by its own name, or write all " +
                    std::to_string(length) + " bytes in hexadecimal");
  llvm::StringRef rest = *digits;
  for (const ir::Field &field : buffer.fields) {
    const std::size_t own = std::size_t{2} * operation_.bytesOf(field);
    const std::string text = "0x" + rest.take_front(own).str();
    texts.push_back({field.encoding == Encoding::Point
                         ? text.substr(0, 2 + own / 2) + ",0x" + text.substr(2 + own / 2)
                         : text});
    rest = rest.drop_front(own);
  }
  return texts;
}

std::map<ir::ParameterId, eval::OperationValue> OperationCalls::readSome(const Texts &texts) const {
  const ir::Schedule &schedule = operation_.schedule;
  const std::vector<ir::Buffer> &inputs = schedule.operation->inputs;
  std::map<ir::ParameterId, Text> fields;
  const auto give = [&](const std::string &name, const Text &text) {
    if (!fields.emplace(ir::findParameter(schedule, name).value(), text).second)
      throw Error("the input " + quote(name) + " is given twice",
                  "give it by its own name, or as a part of its buffer");
  };
  for (const auto &[name, text] : texts) {
    const auto buffer = std::ranges::find(inputs, name, &ir::Buffer::name);
    if (ir::findParameter(schedule, name)) {
      give(name, text);
    } else if (buffer != inputs.end()) {
      for (const auto &[field, part] : llvm::zip(buffer->fields, split(*buffer, text)))
        give(field.name, part);
    } else {
      const auto names = llvm::map_range(inputs, [](const ir::Buffer &each) { return each.name; });
      throw Error(quote(schedule.name) + " has no input " + quote(name),
                  inputs.empty() ? "it has none" : "it has " + llvm::join(names, ", "));
    }
  }

  const bool amongHex = llvm::any_of(fields, [&](const auto &field) {
    return operation_.fieldOf(field.first).encoding == Encoding::BigEndian &&
           radixAmong({field.second.text}) == Radix::AmongHexadecimal;
  });
  std::map<ir::ParameterId, eval::OperationValue> values;
  for (auto [id, text] : fields) {
    if (amongHex && text.radix == Radix::Unstated)
      text.radix = Radix::AmongHexadecimal;
    values[id] = readField(operation_.fieldOf(id), text);
  }
  return values;
}

eval::OperationInputs OperationCalls::read(const Texts &texts) const {
  const std::map<ir::ParameterId, eval::OperationValue> values = readSome(texts);
  eval::OperationInputs inputs;
  for (const auto &[id, parameter] : llvm::enumerate(operation_.schedule.parameters)) {
    if (!values.contains(id))
      throw Error("the input " + quote(parameter.name) + " is missing",
                  "give --param " + parameter.name + "=VALUE");
    inputs.push_back(values.at(id));
  }
  return inputs;
}

run::Operands OperationCalls::operandsOf(const eval::OperationInputs &inputs,
                                         std::optional<std::uint64_t> seed) const {
  return {.seed = seed, .inputs = eval::encodeInputs(operation_, inputs)};
}

std::optional<SourceRange>
OperationCalls::falseAssumption(const eval::OperationInputs &inputs) const {
  eval::OperationInterpreter interpreter(operation_, inputs);
  for (const ir::Condition &assumption : operation_.schedule.operation->assumptions)
    try {
      if (!interpreter.holds(assumption.holds))
        return assumption.where;
    } catch (const eval::Violation &) {
      return assumption.where;
    }
  return std::nullopt;
}

/// The status tells the kind of the cause, and the reference interpreter finds its place.
std::string OperationCalls::explain(int status, const eval::OperationInputs &inputs) const {
  using End = eval::OperationRun::End;
  using lower::Status;
  const ir::Schedule &schedule = operation_.schedule;
  const auto is = [&](Status which) { return status == static_cast<int>(which); };
  for (const auto &[parameter, value] : llvm::zip(schedule.parameters, inputs))
    if (is(Status::BadBase) && parameter.isElement() && !operation_.curve->contains(value.point))
      return "in the input " + quote(parameter.name) + ", " +
             explainBadPoint(*operation_.curve, value.point);
  if (is(Status::Rejected))
    return "the inputs are rejected: " + quote(schedule.operation->output.name) + " is false";
  if (is(Status::BadRandom))
    return "the random generator failed";

  const eval::OperationRun reference = eval::runOperation(operation_, inputs);
  if (reference.end == End::Refused)
    return std::string(is(Status::BadExponent) ? "the key does" : "the inputs do") +
           " not meet the requirement " + quoteClause(reference.where);
  if (is(Status::Infinity))
    return "a point whose coordinates are needed is at infinity";
  if (is(Status::GaveUp) && reference.end == End::Failed)
    return "the operation gave up at " + quoteClause(reference.where);

  const std::optional<SourceRange> assumption = falseAssumption(inputs);
  return (is(Status::BadModulus)    ? "a modulus is even"
          : is(Status::CheckFailed) ? "a 'check' failed"
          : is(Status::BadBase)     ? "a residue has no inverse"
          : is(Status::GaveUp)      ? "the operation gave up, or a value does not fit the result"
                                    : "the generated function returned " + std::to_string(status)) +
         (assumption ? "; these inputs break the assumption " + quoteClause(*assumption) : "");
}

void OperationCalls::requireSuccess(const run::Execution &execution,
                                    const eval::OperationInputs &inputs) const {
  if (execution.status != 0)
    throw Error(Diagnostic{.message = explain(execution.status, inputs)}, ExitStatus::Failed);
  if (const std::optional<SourceRange> assumption = falseAssumption(inputs))
    report({.message = "these inputs break the assumption " + quoteClause(*assumption),
            .hint = "the generated code does not test it, and the proof does not cover this result",
            .severity = Severity::Warning});
}

std::string OperationCalls::resultText(const run::Execution &execution) const {
  const ir::Buffer &output = operation_.schedule.operation->output;
  if (output.fields.front().encoding == Encoding::Truth)
    return output.name;
  std::vector<std::string> texts;
  mpz_class rest = execution.result;
  const auto take = [&](unsigned bytes) {
    const mpz_class low = rest % (mpz_class(1) << mp_bitcnt_t{8} * bytes);
    rest >>= mp_bitcnt_t{8} * bytes;
    return low;
  };
  for (const ir::Field &field : llvm::reverse(output.fields)) {
    const unsigned bytes = operation_.bytesOf(field);
    if (field.encoding == Encoding::LittleEndian)
      texts.push_back(llvm::toHex(run::toBytes(take(bytes), bytes), true));
    else if (field.encoding == Encoding::Point)
      texts.insert(texts.end(), {toHex(take(bytes / 2)), toHex(take(bytes / 2))});
    else
      texts.push_back(toHex(take(bytes)));
  }
  return llvm::join(llvm::reverse(texts), " ");
}

} // namespace atomc::driver
