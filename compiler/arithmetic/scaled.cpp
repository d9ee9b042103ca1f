#include "arithmetic/scaled.h"

#include "arithmetic/power.h"

#include <string>
#include <utility>

namespace atomc::arithmetic {
namespace {

Layer scaledLayer(unsigned smallOrderBits, const LayerRequest &request) {
  Layer layer{.name = "scaled", .folders = {"scaled"}};
  layer.terms = "(define scales_selections 1) (define small_order_bits " +
                std::to_string(smallOrderBits) + ")\n";
  // The proof of a driver takes `scale_of` for a unit. It is a number from 2^12 to 2^16, which the
  // prime exceeds, up to a sign and a power of two.
  layer.elementTerms =
      request.target.limbBits == 8
          ? "(define (scale_in word) (* (+ 0x40 (bits word 0 7)) (+ 0x40 (bits word 8 7))))\n"
          : "(define (scale_in word) (+ 0x4000 (bits word 0 15)))\n";
  const target::CodeGenerator &generator = request.target.isa().codes.value();
  std::string assembly = generator.writeKernel(request.prefix + layer.name + "_scale_chosen",
                                               target::CodeKernel::ScaleChosen, request.belowLimbs);
  if (assembly.empty()) {
    *layer.elementTerms += "(define (scale_of word) (scale_in word))\n";
    addMultipleKernel(layer, "add_to_wide", target::CodeKernel::AddMultiple,
                      request.belowLimbs + 32 / request.target.limbBits, request);
    return layer;
  }
  *layer.elementTerms +=
      "(define (scale_of word) (over (* (- n (scale_in word)) R) (two_to 32)))\n";
  constexpr unsigned savedBytes = 32;
  layer.foreign["scale_chosen"] = {
      .prototype = runtimeTables().at("scaled").at("scale_chosen").prototype,
      .text = std::move(assembly),
      .stackBytes = savedBytes,
      .contract = {.needs = "(and has_inverse (is_code code) (< old_r n) (< a n) "
                            "(<= scale 0xbfff) (<= s 0xbfff))",
                   .gives = "(and (< r n) (congruent (* r (two_to 32)) "
                            "(* (- 0 scale) (+ a (* (- code 1) old_r)))))",
                   .tables = {{"code", "1"}}}};
  return layer;
}

} // namespace

Arithmetic scaledArithmetic(unsigned smallOrderBits) {
  return {.layers = {[smallOrderBits](const LayerRequest &request) {
            return scaledLayer(smallOrderBits, request);
          }},
          .smallOrderBits = smallOrderBits};
}

} // namespace atomc::arithmetic
