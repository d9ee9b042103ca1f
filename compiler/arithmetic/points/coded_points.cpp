#include "arithmetic/points/coded_points.h"

#include "arithmetic/points/selection_contracts.h"
#include "arithmetic/points/shifted_points.h"
#include "arithmetic/power.h"
#include "targets/isa/codes.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <map>
#include <optional>
#include <set>

namespace atomc::arithmetic {
namespace {

using target::CodeStep;

CodeStep loadFlag(unsigned to, unsigned slot) {
  return {.op = CodeStep::Op::Load, .to = to, .slot = slot};
}

CodeStep loadMask(unsigned to, unsigned slot) {
  return {.op = CodeStep::Op::LoadPublic, .to = to, .slot = slot};
}

CodeStep flip(unsigned to) {
  return {.op = CodeStep::Op::Not, .to = to};
}

CodeStep orNot(unsigned to, unsigned left, unsigned right) {
  return {.op = CodeStep::Op::AtLeast, .to = to, .left = left, .right = right};
}

CodeStep storeFlag(unsigned from, unsigned slot) {
  return {.op = CodeStep::Op::Store, .to = from, .slot = slot};
}

/// All the logic on flags. Each comment gives the slots before and after; a mask is the low byte
/// of one that may show.
std::map<std::string, target::Circuit> flagCircuits() {
  return {
      // (-, a) -> (not a, a)
      {"flag_not", {loadFlag(0, 1), flip(0), storeFlag(0, 0)}},
      // (a, mask) -> (a or mask, mask)
      {"flag_or_mask", {loadFlag(0, 0), loadMask(1, 1), flip(1), orNot(0, 0, 1), storeFlag(0, 0)}},
      // (a, b, -) -> (neither, b, a and not b)
      {"flag_guard",
       {loadFlag(0, 0), loadFlag(1, 1), orNot(2, 1, 0), flip(2), storeFlag(2, 2), flip(1),
        orNot(0, 0, 1), flip(0), storeFlag(0, 0)}},
      // (a, b, mask) -> (mask ? b : a, b, mask)
      {"flag_move",
       {loadMask(2, 2), loadFlag(1, 1), orNot(1, 1, 2), flip(2), loadFlag(0, 0), orNot(0, 0, 2),
        flip(0), orNot(0, 0, 1), flip(0), storeFlag(0, 0)}},
      // (a, -, b, -, mask) -> (a = b and (a or mask), -, b, -, mask)
      {"flag_equal",
       {loadFlag(0, 0), loadFlag(1, 2), orNot(2, 0, 1), orNot(1, 1, 0), flip(1), orNot(1, 1, 2),
        loadMask(2, 4), flip(2), orNot(2, 0, 2), orNot(1, 1, 2), flip(1), storeFlag(1, 0)}}};
}

void addFlagCircuits(Layer &layer, const LayerRequest &request) {
  const target::CodeGenerator &generator = request.target.isa().codes.value();
  for (const auto &[name, circuit] : flagCircuits())
    layer.foreign[name] = {
        "void ATOMC_FN(" + name + ")(uint8_t *slots)",
        generator.writeCircuit(request.prefix + layer.name + '_' + name, circuit),
        generator.stackBytes};
  const unsigned pointLimbs = layer.element.elements * request.belowLimbs +
                              llvm::divideCeil(8 * layer.element.bytes, request.target.limbBits);
  layer.foreign["keep_chosen"] = {
      "void ATOMC_FN(keep_chosen)(uint8_t *code, const uint8_t *codes, const uint8_t *flags, "
      "size_t count)",
      generator.writeKernel(request.prefix + layer.name + "_keep_chosen",
                            target::CodeKernel::KeepChosen, pointLimbs),
      generator.stackBytes};
}

/// If negating a point only changes signs, a bit for each coordinate whose sign it changes.
std::optional<unsigned> negatedCoordinates(const FieldProgram &negation) {
  unsigned negated = 0;
  for (const auto &[index, value] : llvm::enumerate(negation.coordinates)) {
    const FieldStep *step = &negation.steps[value];
    if (step->op == FieldStep::Op::Subtract) {
      const FieldStep &minuend = negation.steps[step->operands[0]];
      if (minuend.op != FieldStep::Op::Constant || minuend.constant != 0)
        return std::nullopt;
      step = &negation.steps[step->operands[1]];
      negated |= 1U << index;
    }
    if (step->op != FieldStep::Op::Coordinate || step->coordinate != index)
      return std::nullopt;
  }
  return negated;
}

/// A number of the field's length is an element if this bit is zero. It is among the leading ones
/// of a prime, and as low as it may be in the upper half.
unsigned boundingBit(const curves::Field &field) {
  if (field.isBinary())
    return field.bits();
  unsigned bit = field.bits() - 1;
  while (2 * (bit - 1) > field.bits() && mpz_tstbit(field.modulus().get_mpz_t(), bit - 1))
    --bit;
  return bit;
}

std::string shapeHeader(const Pairing &pairing, CodedPoints::Limbs limbs,
                        std::optional<unsigned> negated) {
  std::string text;
  const auto define = [&](const std::string &name, unsigned value) {
    text += "#define ATOMC_" + name + ' ' + std::to_string(value) + '\n';
  };
  define("COORDINATES", pairing.group->coordinates);
  define("FIELD_BITS", pairing.curve.field.bits());
  define("PAD_ZERO", boundingBit(pairing.curve.field));
  define("EVEN_ORDER", pairing.curve.hasEvenOrder());
  if (negated)
    define("NEGATED", *negated);
  if (limbs == CodedPoints::Limbs::BelowPrime)
    text += "#define ATOMC_BOUND(m) ((m)->n)\n#define ATOMC_BOUND_BITS ATOMC_FIELD_BITS\n";
  if (limbs == CodedPoints::Limbs::BelowBarrettModulus)
    text += "#include \"barrett.h\"\n#define ATOMC_BOUND(m) ATOMC_SCALED(m)\n"
            "#define ATOMC_BOUND_BITS (ATOMC_BELOW_LIMBS * ATOMC_LIMB_BITS)\n";
  return text;
}

} // namespace

CodedPoints::CodedPoints(const Pairing &pairing, const Arithmetic &field, bool shifts)
    : shifted(shifts) {
  if (field.forms == Forms::Any)
    limbs = pairing.curve.field.isBinary() ? Limbs::Polynomial
            : field.name == "barrett"      ? Limbs::BelowBarrettModulus
                                           : Limbs::BelowPrime;
}

void addCodedPoints(Layer &layer, Storage &storage, const Pairing &pairing,
                    const CodedPoints &points, const LayerRequest &request) {
  const FinitePrograms &group = pairing.finite.value();
  storage.coordinates = group.coordinates;
  layer.element = {.elements = group.coordinates,
                   .bytes = group.coordinates * request.target.limbBits / 8 + 3};
  const std::optional<unsigned> negated =
      points.limbs == CodedPoints::Limbs::BelowPrime && !points.shifted
          ? negatedCoordinates(group.negate)
          : std::nullopt;
  if (points.shifted)
    layer.folders.emplace_back("curve/coded/shifted");
  if (negated)
    layer.folders.emplace_back("curve/coded/signed");
  layer.folders.insert(layer.folders.end(), {"curve/coded", "curve/group"});
  layer.files["point_shape.h"] = shapeHeader(pairing, points.limbs, negated);
  addFlagCircuits(layer, request);

  const auto define = [&](const Signature &signature, const FieldProgram &program) {
    layer.functions[signature.name] = writeFunction(program, signature, storage);
  };
  const std::set<std::string> all{"r", "a", "b"};
  const auto defineOperations = [&](const auto &programs) {
    define({"finite_opposite", {"a"}, true, all}, programs.negate);
    define({"finite_generator", {}, true, all}, programs.generator);
    define({"finite_from_affine", {"a"}, true, {"r"}}, programs.fromAffine);
  };
  if (points.shifted) {
    const ShiftedPrograms &shifted = pairing.shifted.value();
    defineOperations(shifted);
    addShiftedSteps(layer, storage, shifted);
    define({"finite_neutral", {}, true, all}, shifted.neutral);
    define({"equal", {"a", "b"}, true, all}, shifted.equal);
    define({"to_affine", {"a"}, true, {"a"}}, shifted.toAffine);
  } else {
    defineOperations(group);
    define({"finite_mul", {"a", "b"}, false, all}, group.add);
    define({"finite_sqr", {"a"}, false, all}, group.twice);
    define({"finite_mul_base", {"a", "b"}, false, all}, group.addBase);
    define({"finite_div_base", {"a", "b"}, false, all}, group.subtractBase);
    define({"finite_neutral", {}, true, all}, group.disguisedNeutral);
    define({"finite_bare_neutral", {}, true, all}, group.bareNeutral);
    define({"finite_is_neutral", {"a"}, true, all}, group.isNeutral);
    define({"finite_equal", {"a", "b"}, true, all}, group.equal);
    define({"finite_to_affine", {"a"}, true, {"a"}}, group.toAffine);
  }
  define({"rescale", {"a", "factor"}, true, all}, group.rescale.value());
  if (points.limbs == CodedPoints::Limbs::Delegated) {
    layer.folders.emplace_back("curve/coded/delegated");
    return;
  }
  const unsigned span = request.belowLimbs + 1;
  addMultipleKernel(layer, "add_multiple", target::CodeKernel::AddMultiple,
                    group.coordinates * span, request);
  addMultipleKernel(layer, "add_to_span", target::CodeKernel::AddMultiple, span, request);
  addMultipleKernel(layer, "add_to_element", target::CodeKernel::AddMultiple, request.belowLimbs,
                    request);
  const bool binary = points.limbs == CodedPoints::Limbs::Polynomial;
  layer.folders.insert(layer.folders.end(),
                       {"curve/coded/padded", binary ? "curve/coded/binary" : "curve/coded/prime"});
  define({"unpad", {"a", "pad"}, false, all}, group.unpad.value());
  addSelectionContracts(layer, {.coordinates = group.coordinates,
                                .limbBytes = request.target.limbBits / 8,
                                .limbs = request.belowLimbs,
                                .fieldSize = binary ? mpz_class(1) << pairing.curve.field.bits()
                                                    : pairing.curve.field.modulus(),
                                .isPrime = points.limbs == CodedPoints::Limbs::BelowPrime,
                                .negated = negated});
}

} // namespace atomc::arithmetic
