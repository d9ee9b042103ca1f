#include "arithmetic/points/layer.h"

#include "arithmetic/points/field_calls.h"
#include "arithmetic/points/group_programs.h"
#include "arithmetic/points/mapped_points.h"
#include "support/number.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace atomc::arithmetic {
namespace {

std::string constantsHeader(const std::vector<mpz_class> &constants, unsigned bytes) {
  constexpr unsigned bytesPerLine = 16;
  std::string text = "#define ATOMC_CURVE_CONSTANTS " + std::to_string(constants.size()) +
                     "\n#define ATOMC_CURVE_CONSTANT_BYTES";
  for (const mpz_class &constant : constants)
    for (unsigned i = 0; i < bytes; ++i) {
      const mpz_class byte = (constant >> 8 * (bytes - 1 - i)) & 0xff;
      text += (i % bytesPerLine == 0 ? " \\\n  0x" : " 0x") +
              llvm::utohexstr(byte.get_ui(), true, 2) + ',';
    }
  return text + '\n';
}

/// One call for each coordinate, since a kernel is faster than a loop in C, and may be given a
/// secret address.
Function moveFunction(const GroupPrograms &group, bool masked) {
  const std::string name = masked ? "cmov" : "copy";
  Function function = interfaceOf(name);
  function.callees = {belowPrefix + name};
  std::string &text = function.text = "#include \"limb.h\"\n\n" + function.prototype + " {\n";
  if (group.flagged) {
    const std::string flag = '[' + std::to_string(group.coordinates) + " * ATOMC_BELOW_LIMBS]";
    text += "  r" + flag + (masked ? " ^= atomc_opaque(mask) & (r" + flag + " ^ a" : " = (a") +
            flag + ");\n";
  }
  for (unsigned index = 0; index < group.coordinates; ++index)
    text += "  ATOMC_BELOW(" + name + ")(" + elementAt("r", index) + ", " + elementAt("a", index) +
            (masked ? ", mask);\n" : ");\n");
  text += "}\n";
  return function;
}

std::string listOf(const char *head, llvm::ArrayRef<mpz_class> numbers) {
  std::string text = std::string("(") + head;
  for (const mpz_class &number : numbers)
    text += ' ' + toHex(number);
  return text + ')';
}

/// A product of powers of x, y and Z by its exponents, and any other by its weight and its terms:
/// each with its coefficient, and the exponents of a, b, x and y.
std::string coordinateTerm(const curves::Coordinate &coordinate) {
  using algebra::Polynomial;
  using enum curves::Coordinate::Variable;
  const unsigned x = coordinate.factor.degreeIn(X), y = coordinate.factor.degreeIn(Y);
  if (coordinate.factor == Polynomial::variable(X, x) * Polynomial::variable(Y, y))
    return listOf("coordinate", {x, y, coordinate.weight});
  std::string text = "(weighted " + std::to_string(coordinate.weight);
  for (const Polynomial::Term &term : coordinate.factor.terms()) {
    const Polynomial alone(term);
    text += ' ' + listOf(term.coefficient < 0 ? "negative_term" : "term",
                         {abs(term.coefficient), alone.degreeIn(A), alone.degreeIn(B),
                          alone.degreeIn(X), alone.degreeIn(Y)});
  }
  return text + ')';
}

/// These two are what check/correct/elements/curve_model.h reads, and the words of include/points.
std::string curveTerms(const curves::Curve &curve, const Storage &storage,
                       const LayerRequest &request) {
  return llvm::formatv("(define curve_equation {0}) (define curve_generator {1})\n"
                       "(define curve_order {2}) (define curve_cofactor {6})\n"
                       " (define curve_constants {3})\n"
                       "(define constant_limbs {4}) (define field_bytes (* limb_bytes {5}))\n"
                       "(define point_bytes (* 2 byte_length))\n",
                       listOf(curves::nameOf(curve.form), {curve.a, curve.b}),
                       listOf("point", {curve.generator.x, curve.generator.y}), toHex(curve.order),
                       listOf("list", storage.constants),
                       storage.constants.size() * request.belowLimbs, request.belowLimbs,
                       toHex(curve.cofactor));
}

std::string pointTerms(const Pairing &pairing, const std::optional<CodedPoints> &coded) {
  if (!pairing.group)
    return "";
  const curves::FormulaSet &set = pairing.formulas.value().set;
  const bool shifted = coded && coded->shifted;
  std::string coordinates;
  for (const curves::Coordinate &each : set.coordinates)
    coordinates += coordinateTerm(each);
  std::vector<mpz_class> infinity;
  if (!pairing.group->flagged)
    infinity.assign(set.infinity.begin(), set.infinity.end());
  const curves::Point shift = shifted ? pairing.shifted.value().shift : curves::Point::infinity();
  return llvm::formatv(
      "(define point_coordinates (list {0})) (define point_infinity {1})\n"
      "(define coded_points {2}) (define flagged_points {3}) (define affine_base {4})\n"
      "(define base_points {5}) (define (base_operand b) {6})\n"
      "(define shifted_points {7}) (define point_shift {8})\n",
      coordinates, listOf("list", infinity), int{coded.has_value()}, int{pairing.group->flagged},
      int{!pairing.randomizesCoordinates()}, coded && !shifted ? 2 : 1,
      shifted ? "(element (entry 0 b))"
      : coded ? "(and (element (entry 0 b)) (is_base (entry 1 b)) "
                "(same (meaning (entry 0 b)) (meaning (entry 1 b))))"
              : "(and (element (entry 0 b)) (is_base (entry 0 b)))",
      int{shifted}, shift.infinite ? "0" : listOf("point", {shift.x, shift.y}));
}

} // namespace

Layer makeLayer(const Pairing &pairing, const LayerRequest &request,
                const std::optional<CodedPoints> &coded, AffinePoints affine) {
  const curves::Curve &curve = pairing.curve;
  Layer layer{.name = "curve", .folders = {"curve"}, .method = Method::Points, .elementTerms = ""};
  // read_point knows where the generator is.
  Storage storage{.constants = {curve.generator.x, curve.generator.y},
                  .headroom = request.headroom,
                  .wordBytes = std::max(request.target.limbBits / 8, 2U)};
  const auto define = [&](const Signature &signature, const FieldProgram &program) {
    layer.functions[signature.name] = writeFunction(program, signature, storage);
  };
  define({"is_on_curve", {"x", "y"}, true}, buildCurveTest(curve));

  if (coded) {
    addCodedPoints(layer, storage, pairing, *coded, request);
    if (affine.mapped)
      addMappedPoints(layer, storage, pairing, request);
  } else if (const std::optional<GroupPrograms> &group = pairing.group) {
    storage.coordinates = group->coordinates;
    layer.folders.emplace_back("curve/group");
    layer.element = {.elements = group->coordinates, .bytes = group->flagged ? 1U : 0U};
    layer.functions["copy"] = moveFunction(*group, false);
    layer.functions["cmov"] = moveFunction(*group, true);
    define({"mul", {"a", "b"}}, group->add);
    define({"mul_base", {"a", "b"}}, affine.neutral ? group->addAffine : group->addBase);
    define({"div_base", {"a", "b"}}, affine.neutral ? group->subtractAffine : group->subtractBase);
    define({"sqr", {"a"}}, group->twice);
    define({"opposite", {"a"}, true}, group->negate);
    define({"equal", {"a", "b"}, true}, group->equal);
    define({"neutral", {}, true}, group->neutral);
    define({"generator", {}, true}, group->generator);
    define({"from_affine", {"a"}, true}, group->fromAffine);
    define({"to_affine", {"a"}, true}, group->toAffine);
    if (group->rescale)
      define({"rescale", {"a", "factor"}, true}, *group->rescale);
  }
  layer.files["curve_constants.h"] = constantsHeader(storage.constants, curve.field.bytes());
  layer.extra = {.elements = static_cast<unsigned>(storage.constants.size())};
  layer.terms += curveTerms(curve, storage, request) + pointTerms(pairing, coded);
  layer.terms += llvm::formatv(
      "(define affine_moves {0}) (define affine_inverses {1}) (define affine_neutral {2})\n",
      int{affine.moves}, int{affine.inverses}, int{affine.neutral});
  return layer;
}

} // namespace atomc::arithmetic
