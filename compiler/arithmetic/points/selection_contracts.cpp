#include "arithmetic/points/selection_contracts.h"

#include "support/number.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/MathExtras.h>

namespace atomc::arithmetic {
namespace {

using llvm::formatv;

/// A term for each coordinate, which takes the place of {0}. Those that a sign negates have the
/// second, if there is one.
std::string forCoordinates(const PaddedShape &shape, const std::string &term,
                           const std::string &ifNegated = "") {
  std::string text;
  for (unsigned index = 0; index < shape.coordinates; ++index) {
    const bool negated = !ifNegated.empty() && (shape.negated.value_or(0) >> index & 1) != 0;
    text += ' ' + formatv((negated ? ifNegated : term).c_str(), index).str();
  }
  return text;
}

void proveApart(Layer &layer, const std::string &folder, const std::string &name,
                Contract contract) {
  Function &function = layer.functions[name] = runtimeTables().at("curve/coded" + folder).at(name);
  if (llvm::StringRef(function.prototype).contains("*stream"))
    contract.tables["stream"] = "4";
  function.contract = std::move(contract);
  function.provedApart = true;
}

/// The contract of a function pick_*, which chooses among these parameters.
Contract pickContract(const PaddedShape &shape, const std::vector<std::string> &points,
                      bool isSigned) {
  const auto chosen = [&](const std::string &member) {
    std::string text = "(entry (position codes)";
    for (const std::string &point : points)
      text += ' ' + point + '.' + member;
    return text + ')';
  };
  const auto unlessNeutral = [&](const std::string &conjuncts) {
    return "(=> (= " + chosen("flag") + " 1) (and" + conjuncts + "))";
  };
  const auto padded = [](const std::string &value) {
    return "(holds total.c{0} (plus " + value + " (meaning total.pad)))";
  };
  const bool isTable = points.size() == 1;
  const std::string value = "(meaning " + chosen("c{0}") + ')';
  const std::string withSign =
      "(entry (position signs) " + value + " (minus (integer 0) " + value + "))";
  Contract contract{
      .needs = std::string("(and ready (one_hot codes) ") + (isSigned ? "(one_hot signs) " : "") +
               "(is_code " + chosen("flag") + ") " +
               unlessNeutral(forCoordinates(shape, "(element " + chosen("c{0}") +
                                                       ") (= " + chosen("spare{0}") + " 0)")) +
               (isTable ? " (=> (given minus_sum) (sums_up minus_sum table)))" : ")"),
      .gives =
          "(and (= total.flag " + chosen("flag") +
          ") (element total.pad) (nonzero (meaning total.pad)) " +
          unlessNeutral(forCoordinates(shape, padded(value), isSigned ? padded(withSign) : "")) +
          ')',
      .tables = {{"codes", isTable ? "count" : std::to_string(points.size())}},
      .lengths = {{"total", "padded_members"}}};
  if (points.size() == 3)
    contract.needs = "(and " + contract.needs + forCoordinates(shape, "(= first.spare{0} 0)") + ')';
  for (const std::string &point : points)
    contract.lengths[point] = "point_members";
  if (isTable)
    contract.tables[points[0]] = "count";
  if (isSigned)
    contract.tables["signs"] = "2";
  return contract;
}

Contract onSpans(const PaddedShape &shape, Contract contract) {
  contract.tables["total"] = std::to_string(shape.coordinates);
  contract.lengths = {{"total", "span_bytes"}, {"pad", "coordinate_bytes"}};
  return contract;
}

Contract reductionContract(const PaddedShape &shape) {
  const std::string most = toHex(2 * shape.fieldSize - 1);
  return {.needs = "(and fixed" +
                   forCoordinates(shape, "(short_of old_total[{0}] (+ (span_base pad) " + most +
                                             ") " + most + ')') +
                   ')',
          .gives =
              "(and" +
              forCoordinates(shape, "(= total[{0}] (mod (- old_total[{0}] (span_base pad)) n))") +
              ')'};
}

/// The steps of runtime/curve/coded/prime and signed, on a table of spans. `(placed pad)` is the
/// span of a coordinate of zero, and `(span_base pad)` is that less the pad, as cover.h has them.
void addPrimeContracts(Layer &layer, const PaddedShape &shape) {
  const unsigned coverBits = shape.limbBytes == 1 ? 7 : 15;
  layer.terms +=
      formatv("(define (span_base pad) (- (* (+ {0} (bits pad 0 {1}) 1) (two_to {2})) n))\n"
              "(define (placed pad) (+ pad (span_base pad)))\n"
              "(define (in_span x value) (congruent_by x value (span span_bytes)))\n",
              1U << (coverBits - 1), coverBits, bitLength(shape.fieldSize));
  proveApart(layer, "/prime", "place_pad",
             {.needs = "(and fixed (< pad n))",
              .gives = "(in_span start (placed pad))",
              .lengths = {{"start", "span_bytes"}, {"pad", "coordinate_bytes"}}});
  proveApart(layer, "/prime", "reduce_spans", onSpans(shape, reductionContract(shape)));
  if (!shape.negated)
    return;
  const auto padded = [](const std::string &value) {
    return "(in_span total[{0}] (+ " + value + " (placed pad)))";
  };
  const std::string value = "(- old_total[{0}] (placed old_pad))";
  proveApart(layer, "/signed", "apply_sign",
             onSpans(shape, {.needs = "(and fixed (one_hot signs) (< old_pad n))",
                             .gives = "(and (is_pad pad)" +
                                      forCoordinates(shape, padded(value),
                                                     padded("(entry (position signs) " + value +
                                                            " (- n " + value + "))")) +
                                      ')',
                             .tables = {{"signs", "2"}}}));
}

} // namespace

void addSelectionContracts(Layer &layer, const PaddedShape &shape) {
  const std::string members =
      forCoordinates(shape, "(c{0} coordinate_bytes) (spare{0} limb_bytes)") +
      formatv(" (flag 1) (slots {0})", llvm::alignTo(3, shape.limbBytes) - 1).str();
  layer.terms += formatv("(define coordinate_bytes {0})\n"
                         "(define span_bytes (+ coordinate_bytes limb_bytes))\n"
                         "(define point_members (members{1}))\n"
                         "(define padded_members (members{1} (pad coordinate_bytes)))\n"
                         "(define (is_pad x) (and (<= 1 x) (< x {2})))\n",
                         shape.limbs * shape.limbBytes, members, toHex(shape.fieldSize));
  // No contract needs `nonzero`, so it may say more than that.
  layer.elementTerms.value() +=
      formatv("(define (sums_up s points) (congruent_by s (- 0 (+ points)) "
              "(span (* {0} span_bytes))))\n"
              "(define (nonzero v) (and (<= 1 v) (element v)))\n",
              shape.coordinates);
  proveApart(layer, "/padded", "draw_pad",
             {.gives = "(is_pad pad)", .lengths = {{"pad", "coordinate_bytes"}}});
  if (shape.isPrime)
    addPrimeContracts(layer, shape);
  proveApart(layer, "", "pick_of_two", pickContract(shape, {"first", "second"}, false));
  proveApart(layer, "", "pick_of_three", pickContract(shape, {"first", "second", "third"}, false));
  proveApart(layer, "", "pick_among", pickContract(shape, {"table"}, false));
  if (shape.negated)
    proveApart(layer, "/signed", "pick_signed", pickContract(shape, {"table"}, true));
}

void addEntryContracts(Layer &layer, const mpz_class &prime) {
  layer.terms +=
      "(define entry_bytes (* 2 span_bytes)) (define sum_bytes (* 3 coordinate_bytes))\n"
      "(define map_bytes (* 4 coordinate_bytes))\n"
      "(define (chosen entries) (entry (position codes) entries))\n"
      "(define can_pick (and (one_hot codes) (one_hot signs) (is_entry map (chosen table))\n"
      "                      (sums_entries minus_sum table)))\n"
      "(define picked (entry (position signs) (meaning (chosen table))\n"
      "                      (reciprocal (meaning (chosen table)))))\n";
  layer.elementTerms.value() += "(define (sums_entries s entries) "
                                "(congruent_by s (- 0 (+ entries)) (span entry_bytes)))\n";
  const std::string entryMembers =
      "(members (x coordinate_bytes) (above_x limb_bytes) (y coordinate_bytes) "
      "(above_y limb_bytes))";
  const auto prove = [&](const std::string &name, Contract contract) {
    proveApart(layer, "/mapped", name, std::move(contract));
  };
  prove("draw_unit", {.needs = "ready",
                      .gives = "(and (element r) (nonzero (meaning r)))",
                      .lengths = {{"r", "coordinate_bytes"}}});
  prove("vanishes", {.needs = "(and ready (element a))",
                     .gives = "(= result (mask_of (same (meaning a) (integer 0))))",
                     .lengths = {{"a", "coordinate_bytes"}}});
  prove("negate_entries", {.gives = "(sums_entries r table)",
                           .tables = {{"table", "count"}},
                           .lengths = {{"r", "entry_bytes"}, {"table", "entry_bytes"}}});
  const PaddedShape pair{.coordinates = 2, .fieldSize = prime};
  prove("reduce_pair", onSpans(pair, reductionContract(pair)));
  prove("add_signed",
        {.needs = "(and fixed (one_hot signs))",
         .gives = "(in_span total (+ old_total "
                  "(entry (position signs) (- covered noise) (- n (- covered noise)))))",
         .tables = {{"signs", "2"}},
         .lengths = {{"total", "span_bytes"}, {"covered", "span_bytes"}, {"noise", "span_bytes"}}});
  prove("pick_entry",
        {.needs = "(and ready (one_hot codes) (one_hot signs) (element sum.z) "
                  "(element (chosen table.x)) (= (chosen table.above_x) 0) "
                  "(element (chosen table.y)) (= (chosen table.above_y) 0) "
                  "(sums_entries minus_sum table))",
         .gives = "(and (holds total.x (plus (meaning (chosen table.x)) (meaning sum.z))) "
                  "(holds total.y (plus (entry (position signs) (meaning (chosen table.y)) "
                  "(minus (integer 0) (meaning (chosen table.y)))) (meaning sum.z))))",
         .tables = {{"table", "count"}, {"codes", "count"}, {"signs", "2"}},
         .lengths = {{"total", "(members (y coordinate_bytes) (above_y limb_bytes) "
                               "(x coordinate_bytes) (above_x limb_bytes) (rest span_bytes))"},
                     {"table", entryMembers},
                     {"minus_sum", "entry_bytes"},
                     {"sum", "(members (noise span_bytes) (rest (- coordinate_bytes limb_bytes)) "
                             "(z coordinate_bytes))"}}});
}

} // namespace atomc::arithmetic
