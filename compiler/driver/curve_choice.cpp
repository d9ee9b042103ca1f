#include "driver/curve_choice.h"

#include "curves/curve_file.h"
#include "curves/point_text.h"
#include "driver/formula_input.h"
#include "driver/point_curve.h"
#include "eval/valid_exponent.h"
#include "ir/walk.h"
#include "ir/wrapper.h"
#include "support/number.h"
#include "support/wording.h"

namespace atomc::tool {
namespace {

namespace cl = llvm::cl;

void admitFormulas(const arithmetic::ProvedFormulas &proved, bool allowUnproved) {
  if (proved.allProved())
    return;
  bool refuted = false;
  for (const auto &[role, proof] : proved.proofs) {
    if (proof.verdict == formulas::Verdict::Proved)
      continue;
    refuted |= proof.verdict == formulas::Verdict::Refuted;
    Diagnostic explanation = proof.explanation;
    explanation.severity = allowUnproved ? Severity::Warning : Severity::Error;
    report(explanation);
  }
  const std::string name = "the formulas " + quote(proved.set.name);
  const std::string verdict = refuted ? "one is refuted" : "one is not proved";
  if (!allowUnproved)
    throw Error(Diagnostic{.message = "refusing to use " + name + ": " + verdict,
                           .hint = "with --allow-unproved, 'run' and 'compile' use them anyway"},
                refuted ? ExitStatus::Failed : ExitStatus::Unknown);
  report({.message = "using " + name + " although " + verdict, .severity = Severity::Warning});
}

void checkGroupSchedule(const ir::Schedule &schedule) {
  if (schedule.algebra == ir::Algebra::Ring)
    throw Error(schedule.where,
                quote(schedule.name) + " is a 'ring' schedule, and a curve's points form only a "
                                       "group",
                "use a 'group' schedule, such as montgomery_ladder or fixed_window");
}

void checkNeedsNoCurve(const ir::Schedule &schedule) {
  if (schedule.points)
    throw Error(schedule.where, quote(schedule.name) + " needs a curve",
                std::string("add --curve NAME, as in --curve ") +
                    (schedule.points->binary ? "b163" : "p256"));
}

llvm::ArrayRef<ir::Wrapper::Callee> calleesOf(const ir::Schedule &schedule) {
  return schedule.wrapper ? llvm::ArrayRef(schedule.wrapper->callees) : std::nullopt;
}

} // namespace

CurveOption::CurveOption(cl::SubCommand &subcommand)
    : curve_("curve", cl::desc("An elliptic curve: p256, ed25519, an OpenSSL name, or a file"),
             cl::value_desc("NAME|FILE"), cl::sub(subcommand)),
      formulas_("formulas", cl::desc("The curve's formulas; by default the fastest"),
                cl::value_desc("NAME|FILE"), cl::sub(subcommand)),
      randomize_("randomize-coordinates", cl::desc("Give a group schedule's points a random Z"),
                 cl::sub(subcommand)) {}

std::shared_ptr<const arithmetic::Pairing>
CurveOption::load(const ir::Schedule &schedule, double seconds, bool allowUnproved) const {
  const bool choseFormulas = formulas_.getNumOccurrences() > 0;
  const std::string groupOption = choseFormulas ? "--formulas"
                                  : randomize_  ? "--randomize-coordinates"
                                                : "";
  if (curve_.getNumOccurrences() == 0) {
    if (!groupOption.empty())
      throw Error(groupOption + " needs a curve", "add --curve NAME, as in --curve p256");
    checkNeedsNoCurve(schedule);
    for (const ir::Wrapper::Callee &callee : calleesOf(schedule))
      checkNeedsNoCurve(callee.schedule);
    return nullptr;
  }
  curves::Curve curve = curves::loadCurve(curve_);
  if (schedule.points) {
    if (!groupOption.empty())
      throw Error(schedule.where, quote(schedule.name) + " has its own formulas",
                  "leave out " + groupOption);
    checkMeantFor(curve, schedule);
    return std::make_shared<arithmetic::Pairing>(std::move(curve));
  }
  checkGroupSchedule(schedule);
  for (const ir::Wrapper::Callee &callee : calleesOf(schedule)) {
    if (callee.schedule.points && randomize_)
      throw Error(callee.schedule.where, quote(callee.schedule.name) + " has its own formulas",
                  "leave out --randomize-coordinates");
    if (callee.schedule.points)
      checkMeantFor(curve, callee.schedule);
    else
      checkGroupSchedule(callee.schedule);
  }
  arithmetic::ProvedFormulas proved = arithmetic::ProvedFormulas::prove(
      choseFormulas ? loadFormulas(formulas_) : defaultFormulas(curve), Deadline(seconds));
  admitFormulas(proved, allowUnproved);
  return std::make_shared<arithmetic::Pairing>(std::move(curve), std::move(proved), randomize_);
}

ir::Schedule CurveOption::specialise(ir::Schedule schedule,
                                     const sema::Definitions &definitions) const {
  if (schedule.wrapper)
    return ir::withCallees(std::move(schedule), [&](const ir::Wrapper::Callee &callee) {
      return specialise(callee.schedule, callee.definitions);
    });
  if (curve_.getNumOccurrences() == 0 || !schedule.points || schedule.points->choices.empty())
    return schedule;
  return specialiseFor(curves::loadCurve(curve_), std::move(schedule), definitions);
}

unsigned defaultExponentBits(const ir::Schedule &schedule, const curves::Curve &curve) {
  const unsigned exact = bitLength(curve.order);
  const auto whole = static_cast<unsigned>(llvm::alignTo(exact, 8));
  // With leading zeros, `d[k - 1] == 1` would refuse every scalar below the order.
  const bool tiesBitsToLength = llvm::any_of(schedule.requirements, [](const ir::Expr &condition) {
    return ir::uses(condition, ir::Op::Bit, ir::Type::Integer) &&
           ir::uses(condition, ir::Op::Length, ir::Type::Integer);
  });
  return tiesBitsToLength || !eval::findValidExponent(schedule, whole) ? exact : whole;
}

unsigned exponentBitsFor(const mpz_class &scalar, const ir::Schedule &schedule,
                         const curves::Curve &curve) {
  const unsigned k = defaultExponentBits(schedule, curve);
  const bool taken =
      bitLength(scalar) <= k && eval::findValidExponent(schedule, k, scalar) == scalar;
  return taken ? k : std::max(bitLength(scalar), 1U);
}

void refuseOnCurve(const cl::Option &option, const std::string &hint) {
  if (option.getNumOccurrences() > 0)
    throw Error("--curve and --" + option.ArgStr.str() + " exclude each other", hint);
}

void checkBaseOptions(const arithmetic::Pairing *curve, const cl::Option &modulus,
                      const cl::Option &base, const cl::Option &point) {
  if (curve) {
    refuseOnCurve(modulus, "the curve has its own field");
    refuseOnCurve(base, "give the base as --point X,Y, or leave it out");
  } else if (point.getNumOccurrences() > 0) {
    throw Error("--point needs a curve", "add --curve NAME, as in --curve p256");
  }
}

curves::Point readPoint(const cl::opt<std::string> &option, const curves::Curve &curve) {
  if (option.getNumOccurrences() == 0)
    return curve.generator;
  return curves::readPointArgument(option, curve, "--point");
}

std::string explainBadPoint(const curves::Curve &curve, const curves::Point &point) {
  std::string problem = "the point is not on the curve " + quote(curve.name);
  if (curve.field.contains(point.x) && curve.field.contains(point.y))
    return problem;
  return problem + ": " + (curve.field.contains(point.x) ? 'y' : 'x') + " is outside its field";
}

mpz_class packChecked(const arithmetic::Pairing &pairing, const curves::Point &point) {
  if (std::max(bitLength(point.x), bitLength(point.y)) > 8 * pairing.curve.field.bytes())
    throw Error(Diagnostic{.message = explainBadPoint(pairing.curve, point)}, ExitStatus::Failed);
  return pairing.pack(point);
}

} // namespace atomc::tool
