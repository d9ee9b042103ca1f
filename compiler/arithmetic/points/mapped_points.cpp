#include "arithmetic/points/mapped_points.h"

#include "arithmetic/points/selection_contracts.h"
#include "arithmetic/power.h"

#include <llvm/Support/FormatVariadic.h>

namespace atomc::arithmetic {
namespace {

void addFourMultiplesKernel(Layer &layer, unsigned limbs, const LayerRequest &request) {
  const target::CodeGenerator &generator = request.target.isa().codes.value();
  std::string text = generator.writeKernel(request.prefix + layer.name + "_add_four_to_entry",
                                           target::CodeKernel::AddFourMultiples, limbs);
  if (text.empty() || request.optimize == target::Optimize::Size)
    return;
  std::string needs, terms;
  for (unsigned index = 0; index < 4; ++index) {
    needs += llvm::formatv(" (is_code (entry {0} codes))", index);
    terms += llvm::formatv(" (* (+ factor (entry {0} codes)) (entry {0} table))", index);
  }
  layer.foreign["add_four_to_entry"] = {
      .prototype = runtimeTables().at("curve/coded/mapped").at("add_four_to_entry").prototype,
      .text = std::move(text),
      .stackBytes = generator.stackBytes,
      .contract = {.needs = "(and (<= factor 0xfffd)" + needs + ')',
                   .gives = "(congruent_by total (+ old_total" + terms + ") (span entry_bytes))",
                   .tables = {{"table", "4"}, {"codes", "4"}},
                   .lengths = {{"total", "entry_bytes"}, {"table", "entry_bytes"}}}};
}

} // namespace

bool canMap(const Pairing &pairing, const CodedPoints &points) {
  using algebra::Polynomial;
  const std::vector<curves::Coordinate> &coordinates = pairing.formulas.value().set.coordinates;
  const auto is = [&](unsigned index, const Polynomial &factor, unsigned weight) {
    return coordinates[index].factor == factor && coordinates[index].weight == weight;
  };
  return points.limbs == CodedPoints::Limbs::BelowPrime && !points.shifted &&
         pairing.curve.form == curves::CurveForm::Weierstrass && pairing.group.value().flagged &&
         coordinates.size() == 3 && is(0, Polynomial::variable(curves::Coordinate::X), 2) &&
         is(1, Polynomial::variable(curves::Coordinate::Y), 3) && is(2, Polynomial(1), 1);
}

void addMappedPoints(Layer &layer, Storage &storage, const Pairing &pairing,
                     const LayerRequest &request) {
  const unsigned a = storage.indexOf(pairing.curve.a);
  const unsigned one = storage.indexOf(1);
  layer.folders.emplace_back("curve/coded/mapped");
  layer.files["map_constants.h"] = llvm::formatv(
      "#define ATOMC_A_IS_ZERO {0}\n#define ATOMC_CURVE_A(m) ({1})\n"
      "#define ATOMC_FIELD_ONE(m) ({2})\n",
      int{pairing.curve.a == 0}, elementAt("(m)->extra", a), elementAt("(m)->extra", one));
  const unsigned entryLimbs = 2 * (request.belowLimbs + 1);
  addMultipleKernel(layer, "add_to_entry", target::CodeKernel::AddMultiple, entryLimbs, request);
  addFourMultiplesKernel(layer, entryLimbs, request);
  addEntryContracts(layer, pairing.curve.field.modulus());
}

} // namespace atomc::arithmetic
