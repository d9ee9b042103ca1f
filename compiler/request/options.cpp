#include "request/options.h"

#include "support/diagnostic.h"
#include "support/files.h"
#include "support/limits.h"
#include "support/number.h"
#include "support/wording.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <cmath>

namespace atomc::request {
namespace {

namespace json = llvm::json;

/// An option as it was typed.
struct Argument {
  const Option &option;
  llvm::ArrayRef<std::string> texts;
  const std::string &text = texts.back();
  std::string spelled = (option.flag.size() == 1 ? "-" : "--") + option.flag.str();
};

constexpr auto parseText = [](const Argument &given) { return given.text; };
constexpr auto parseList = [](const Argument &given) { return given.texts.vec(); };
constexpr auto parseInput = [](const Argument &given) { return Input{given.text}; };
constexpr auto parseTarget = [](const Argument &given) { return &target::findTarget(given.text); };

template <class Choice> Choice parseChoice(const Argument &given) {
  return static_cast<Choice>(readChoice(given.spelled, given.text, given.option.value));
}

bool parseSwitch(const Argument &given) {
  return readChoice(given.spelled, given.text, "false|true") == 1;
}

template <std::uint64_t Limit> unsigned parseCount(const Argument &given) {
  return readCountArgument(given.text, given.spelled, Limit);
}

mpz_class parseNumber(const Argument &given) {
  return readNaturalArgument(given.text, given.spelled);
}

/// An empty member would stand for the default.
std::string parseName(const Argument &given) {
  if (given.text.empty())
    throw Error("the function cannot be called '': that name is not a C identifier",
                "choose another with --name");
  return given.text;
}

unsigned parseCoefficientBits(const Argument &given) {
  return readCoefficientBits(given.text);
}

std::string parseArithmetic(const Argument &given) {
  const std::vector<std::string> names{"montgomery", "barrett", "amns", "amns-barrett", "external"};
  if (!llvm::is_contained(names, given.text))
    throw Error("there is no arithmetic " + quote(given.text),
                "the choices are " + llvm::join(names, ", "));
  return given.text;
}

double parseSeconds(const Argument &given) {
  double seconds = 0;
  if (!llvm::to_float(given.text, seconds) || !(seconds > 0))
    throw Error("--timeout is not a positive number", "give it in seconds, as in --timeout 30");
  return seconds;
}

/// Reads `2^-40`, `1e-9` or `0.01`.
double parseFailure(const Argument &given) {
  llvm::StringRef number = given.text;
  const bool isPower = number.consume_front("2^") || number.consume_front("2**");
  double value = 0;
  const bool malformed = number.getAsDouble(value);
  value = isPower ? std::exp2(value) : value;
  if (malformed || !(value < 1 && (value >= 0x1p-128 || (value == 0 && !isPower))))
    throw Error("--failure cannot be " + quote(given.text),
                "give a probability below 1 and at least 2^-128, as in 2^-40 or 1e-9; or 0 for a "
                "queue that never overflows");
  return value;
}

bool namesSchedule(llvm::StringRef value) {
  if (value.empty() || value.front() == '@')
    return false;
  return value.ends_with(".sched") || (!llvm::isDigit(value.front()) && value.front() != '-');
}

Definitions parseDefinitions(const Argument &given) {
  Definitions definitions;
  for (const auto &[name, value] : readAssignments(given.spelled, given.texts, "W=5"))
    if (namesSchedule(value))
      definitions.schedules[name] = value;
    else
      definitions.constants[name] = readIntegerArgument(value, "the value of -D " + name);
  return definitions;
}

Lengths parseLengths(const Argument &given) {
  Lengths lengths;
  for (const auto &[name, text] : readAssignments(given.spelled, given.texts))
    lengths[name] = readCountArgument(text, "the length of " + quote(name), limits::exponentBits);
  return lengths;
}

unsigned parseOrderBits(const Argument &given) {
  return readCountArgument(given.text, "the length of 'order'", limits::exponentBits);
}

template <class Member> json::Value jsonOf(const Option &option, const Member &member) {
  if constexpr (requires { member.has_value(); })
    return member ? jsonOf(option, *member) : json::Value(nullptr);
  else if constexpr (std::is_enum_v<Member>)
    return nameOf(option.flag, member);
  else if constexpr (std::is_same_v<Member, mpz_class>)
    return toHex(member);
  else if constexpr (std::is_same_v<Member, const target::Target *>)
    return member->name;
  else if constexpr (std::is_same_v<Member, Input>)
    return member.name;
  else
    return member;
}

json::Value jsonOf(const Option &, const Lengths &lengths) {
  json::Object object;
  for (const auto &[name, bits] : lengths)
    object[name] = bits;
  return object;
}

/// A manifest holds no paths, so the schedules are among its results, by their hashes.
json::Value jsonOf(const Option &, const Definitions &definitions) {
  json::Object constants;
  for (const auto &[name, value] : definitions.constants)
    constants[name] = value.get_str();
  return constants;
}

Option withPath(Option option) {
  if (option.path.empty() && option.recorded < Recorded::InResults) {
    option.path = "options." + option.flag.str();
    std::ranges::replace(option.path, '-', '_');
  }
  return option;
}

} // namespace

std::span<const Option> allOptions() {
  static const std::vector<Option> options{
#define ATOMC_OPTION(Type, member, initial, parser, ...)                                           \
  withPath({__VA_ARGS__,                                                                           \
            .parse = [](const Option &option, llvm::ArrayRef<std::string> texts,                   \
                        Request &request) { request.member = (parser)({option, texts}); },         \
            .toJson = [](const Option &option,                                                     \
                         const Request &request) { return jsonOf(option, request.member); }}),
#include "request/options.def"
  };
  return options;
}

Request withDefaults(Request request) {
  for (const Option &option : allOptions())
    if (option.byDefault && option.toJson(option, request).getAsNull())
      option.byDefault(request);
  return request;
}

json::Object recordOptions(const Request &request, bool hasQueues) {
  json::Object record;
  for (const Option &option : allOptions()) {
    llvm::StringRef key = option.path;
    if (!key.consume_front("options.") || (option.recorded == Recorded::WithQueues && !hasQueues))
      continue;
    json::Value value = option.toJson(option, request);
    if (option.recorded != Recorded::IfGiven || value != option.toJson(option, {}))
      record[key] = std::move(value);
  }
  return record;
}

std::vector<std::string> choicesOf(llvm::StringRef flag) {
  const auto names = llvm::split(std::ranges::find(allOptions(), flag, &Option::flag)->value, "|");
  return {names.begin(), names.end()};
}

unsigned readChoice(const std::string &spelled, llvm::StringRef text, llvm::StringRef names) {
  const auto choices = llvm::to_vector(llvm::split(names, "|"));
  if (!llvm::is_contained(choices, text))
    throw Error(spelled + " cannot be " + quote(text),
                "the choices are " + llvm::join(choices, ", "));
  return llvm::find(choices, text) - choices.begin();
}

std::map<std::string, std::string> readAssignments(const std::string &spelled,
                                                   llvm::ArrayRef<std::string> texts,
                                                   const std::string &example) {
  const std::string hint = "write it as in '" + spelled + ' ' + example + '\'';
  std::map<std::string, std::string> values;
  for (const llvm::StringRef text : texts) {
    const auto [name, value] = text.split('=');
    if (name.empty() || !text.contains('='))
      throw Error(spelled + " takes NAME=VALUE, not " + quote(text), hint);
    values[name.str()] = value;
  }
  return values;
}

unsigned readCoefficientBits(const std::string &text) {
  for (const unsigned bits : {32, 64, 128})
    if (text == std::to_string(bits))
      return bits;
  throw Error("--coefficient-bits cannot be " + quote(text), "the choices are 32, 64 and 128");
}

} // namespace atomc::request
