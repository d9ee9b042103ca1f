#include "driver/parameters.h"

#include "arithmetic/points/pairing.h"
#include "curves/point_text.h"
#include "curves/torsion.h"
#include "driver/curve_choice.h"
#include "eval/wrapper_run.h"
#include "support/files.h"
#include "support/limits.h"
#include "support/number.h"
#include "support/wording.h"

#include <llvm/ADT/StringExtras.h>

#include <set>

namespace atomc::tool {
namespace {

namespace cl = llvm::cl;
using Assumption = ir::Wrapper::Assumption;

/// NAME=VALUE options, and the one that stands for `order`.
std::map<std::string, std::string> namedValues(const cl::list<std::string> &list,
                                               const cl::opt<std::string> &order) {
  std::map<std::string, std::string> values;
  for (const llvm::StringRef text : list) {
    const auto [name, value] = text.split('=');
    if (name.empty() || !text.contains('='))
      throw Error("--" + list.ArgStr.str() + " takes NAME=VALUE, not " + quote(text),
                  "write it as in '--" + list.ArgStr.str() + " order=256'");
    values[name.str()] = value;
  }
  if (order.getNumOccurrences() > 0)
    values["order"] = order;
  return values;
}

std::size_t findPassed(const std::string &name, const emit::Settings &settings) {
  const auto found = std::ranges::find(settings.parameters, name, &lower::Parameter::name);
  if (found == settings.parameters.end()) {
    std::vector<std::string> names;
    names.reserve(settings.parameters.size());
    for (const lower::Parameter &parameter : settings.parameters)
      names.push_back(parameter.name);
    throw Error("the schedule has no further parameter " + quote(name),
                names.empty() ? "leave the option out" : "it has " + llvm::join(names, ", "));
  }
  if (found->value)
    throw Error("the curve gives the parameter " + quote(name), "leave the option out");
  return found - settings.parameters.begin();
}

std::optional<mpz_class> valueFromCurve(const ir::Wrapper::Parameter &parameter,
                                        const arithmetic::Pairing &pairing) {
  const curves::Curve &curve = pairing.curve;
  if (!parameter.isElement() && (parameter.name == "order" || parameter.name == "cofactor"))
    return parameter.name == "order" ? curve.pointCount() : curve.cofactor;
  if (!parameter.isElement() || parameter.name != "torsion")
    return std::nullopt;
  const curves::Point point = curves::findTorsionPoint(curve);
  if (point == curve.neutral())
    throw Error(parameter.where, "the curve " + quote(curve.name) + " has no point of small order",
                "its cofactor is " + curve.cofactor.get_str() + "; k233 and ed25519 have 4 and 8");
  return pairing.pack(point);
}

/// With `anyBase`, an assumption about the base alone must hold of every point.
bool holdsOnCurve(const ir::Wrapper &wrapper, const Assumption &assumption,
                  const std::vector<mpz_class> &values, const arithmetic::Pairing &pairing,
                  bool anyBase) {
  const curves::Curve &curve = pairing.curve;
  curves::Point sum = curve.neutral();
  for (const Assumption::Factor &factor : assumption.factors) {
    const mpz_class exponent = eval::valueOfScalar(wrapper, factor.exponent, values);
    if (!factor.element || (anyBase && *factor.element == ir::Wrapper::base))
      return exponent % curve.pointCount() == 0;
    const curves::Point point = pairing.unpack(values[*factor.element]);
    // The generated code refuses it.
    if (!curve.contains(point))
      return true;
    sum = curve.add(sum, curve.multiply(exponent, point));
  }
  return sum == curve.neutral();
}

bool readsOnlyGiven(const ir::Wrapper &wrapper, ir::Wrapper::NodeId scalar,
                    const std::vector<bool> &given) {
  return llvm::all_of(wrapper.partsOf(scalar), [&](ir::Wrapper::NodeId id) {
    return wrapper.nodes[id].op != ir::Wrapper::Op::Scalar || given[wrapper.nodes[id].index];
  });
}

/// Those that the curve's own values do not settle.
std::vector<std::string> openAssumptions(const ir::Schedule &schedule,
                                         const emit::Settings &settings) {
  const ir::Wrapper &wrapper = *schedule.wrapper;
  std::vector<mpz_class> values(ir::Wrapper::firstFurther);
  std::vector<bool> given(ir::Wrapper::firstFurther);
  for (const lower::Parameter &parameter : settings.parameters) {
    values.push_back(parameter.value.value_or(0));
    given.push_back(parameter.value.has_value());
  }
  std::vector<std::string> open;
  for (const Assumption &assumption : wrapper.assumptions) {
    given[ir::Wrapper::base] = assumption.factors.size() == 1;
    const bool settled =
        settings.curve && llvm::all_of(assumption.factors, [&](const Assumption::Factor &factor) {
          return (!factor.element || given[*factor.element]) &&
                 readsOnlyGiven(wrapper, factor.exponent, given);
        });
    if (!settled)
      open.push_back(wrapper.textOf(assumption));
    else if (!holdsOnCurve(wrapper, assumption, values, *settings.curve, true))
      throw Error(schedule.where,
                  quote(wrapper.textOf(assumption)) + " does not hold on the curve " +
                      quote(settings.curve->curve.name),
                  "there 'order' is the number of its points, and 'torsion' a point whose order "
                  "divides 'cofactor'");
  }
  return open;
}

mpz_class readParameter(const lower::Parameter &parameter, llvm::StringRef text,
                        const emit::Settings &settings) {
  const std::string what = "the parameter " + quote(parameter.name);
  if (!parameter.isElement || !settings.curve)
    return readNaturalArgument(text, what);
  return packChecked(*settings.curve, curves::readPointArgument(text, settings.curve->curve, what));
}

} // namespace

ParameterSizeOptions::ParameterSizeOptions(cl::SubCommand &subcommand)
    : bits_("param-bits", cl::desc("The length of a wrapper's further scalar"),
            cl::value_desc("NAME=BITS"), cl::sub(subcommand)),
      orderBits_("order-bits", cl::desc("Short for --param-bits order=N"), cl::value_desc("N"),
                 cl::sub(subcommand)) {}

std::map<std::string, unsigned> ParameterSizeOptions::given() const {
  std::map<std::string, unsigned> lengths;
  for (const auto &[name, text] : namedValues(bits_, orderBits_))
    lengths[name] = readCountArgument(text, "the length of " + quote(name), limits::exponentBits);
  return lengths;
}

void ParameterSizeOptions::read(const ir::Schedule &schedule, emit::Settings &settings) const {
  if (schedule.wrapper) {
    for (const auto &declared :
         llvm::drop_begin(schedule.wrapper->parameters, ir::Wrapper::firstFurther)) {
      lower::Parameter parameter{declared.name, declared.isElement(), declared.secret};
      if (settings.curve)
        parameter.value = valueFromCurve(declared, *settings.curve);
      if (parameter.value && !parameter.isElement)
        parameter.bits = bitLength(*parameter.value);
      settings.parameters.push_back(std::move(parameter));
    }
    settings.assumed = openAssumptions(schedule, settings);
  }
  for (const auto &[name, bits] : given()) {
    lower::Parameter &parameter = settings.parameters[findPassed(name, settings)];
    if (parameter.isElement)
      throw Error("the parameter " + quote(name) + " is an element, and has the size of the base",
                  "leave the option out");
    parameter.bits = bits;
  }
}

ParameterValueOptions::ParameterValueOptions(cl::SubCommand &subcommand)
    : values_("param", cl::desc("A further parameter of a wrapper"), cl::value_desc("NAME=VALUE"),
              cl::sub(subcommand)),
      order_("order", cl::desc("Short for --param order=N"), cl::value_desc("N"),
             cl::sub(subcommand)) {}

std::map<std::string, std::string> ParameterValueOptions::given() const {
  return namedValues(values_, order_);
}

void ParameterValueOptions::check(const emit::Settings &settings) const {
  for (const auto &[name, text] : given())
    readParameter(settings.parameters[findPassed(name, settings)], text, settings);
}

std::vector<mpz_class> ParameterValueOptions::read(const emit::Settings &settings,
                                                   llvm::ArrayRef<std::string> columns) const {
  const std::map<std::string, std::string> options = given();
  std::vector<mpz_class> values;
  for (const lower::Parameter &parameter : settings.parameters) {
    if (parameter.value) {
      values.push_back(*parameter.value);
    } else if (const auto option = options.find(parameter.name); option != options.end()) {
      values.push_back(readParameter(parameter, option->second, settings));
    } else if (!columns.empty()) {
      values.push_back(readParameter(parameter, columns.front(), settings));
      columns = columns.drop_front();
    } else {
      throw Error("the parameter " + quote(parameter.name) + " is missing",
                  parameter.name == "order" ? "give --order N, a multiple of the base's order"
                                            : "give --param " + parameter.name + "=VALUE");
    }
  }
  return values;
}

std::vector<lower::Parameter> ParameterValueOptions::missing(const emit::Settings &settings) const {
  std::vector<lower::Parameter> parameters;
  for (const lower::Parameter &parameter : settings.parameters)
    if (!parameter.value && !given().contains(parameter.name))
      parameters.push_back(parameter);
  return parameters;
}

std::vector<unsigned> parameterBitsFor(const run::Operands &operands, const emit::Settings &given) {
  std::vector<unsigned> lengths;
  for (const auto &[parameter, value] : llvm::zip(given.parameters, operands.parameters)) {
    const unsigned room = parameter.isElement   ? 8 * given.baseBytes()
                          : parameter.bits != 0 ? llvm::alignTo(parameter.bits, 8)
                                                : limits::exponentBits;
    if (bitLength(value) > room)
      throw Error("the parameter " + quote(parameter.name) + " has " +
                      std::to_string(bitLength(value)) + " bits, and there is room for " +
                      std::to_string(room),
                  parameter.isElement ? "reduce it, or raise --bits"
                                      : "use a smaller number, or raise --param-bits");
    // Whole bytes let more lines of a batch share their code.
    lengths.push_back(parameter.isElement || parameter.bits != 0
                          ? parameter.bits
                          : llvm::alignTo(std::max(bitLength(value), 1U), 8));
  }
  return lengths;
}

void checkAssumptions(const ir::Schedule &schedule, const emit::Settings &settings,
                      const run::Operands &operands) {
  // The generated code refuses an even modulus.
  if (!schedule.wrapper || (!settings.curve && operands.modulus % 2 == 0))
    return;
  const ir::Wrapper &wrapper = *schedule.wrapper;
  std::vector<mpz_class> values{operands.base, operands.exponent};
  llvm::append_range(values, operands.parameters);
  // The generated code itself deals with these.
  std::set<std::optional<unsigned>> noUnits;
  if (!settings.curve)
    for (const ir::Wrapper::NodeId id : wrapper.unitParameters())
      if (const unsigned index = wrapper.nodes[id].index; gcd(values[index], operands.modulus) != 1)
        noUnits.emplace(index);
  for (const Assumption &assumption : wrapper.assumptions) {
    if (llvm::any_of(assumption.factors, [&](const Assumption::Factor &factor) {
          return noUnits.contains(factor.element);
        }))
      continue;
    if (!(settings.curve ? holdsOnCurve(wrapper, assumption, values, *settings.curve, false)
                         : eval::holdsModulo(wrapper, assumption, values, operands.modulus)))
      throw Error("these inputs break the assumption " + quote(wrapper.textOf(assumption)),
                  "the generated code does not test it, and its result may be wrong");
  }
}

} // namespace atomc::tool
