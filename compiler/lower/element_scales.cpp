// What Elements does where selections are scaled: see ir/scaling.h.

#include "lower/elements.h"

namespace atomc::lower {

void Elements::drawScaleFor(const ir::Stmt &stmt) {
  if (!scaling_)
    return;
  if (const auto loop = scaling_->carried.find(&stmt); loop != scaling_->carried.end())
    scaleByLongFactor(loop->second);
  if (scaling_->draws.contains(&stmt))
    drawScale();
}

void Elements::drawScale() {
  if (!scale_)
    scale_ = builder_.add({.name = "scale", .bits = 32});
  builder_.callRuntime("draw_scale", {pointerTo({*scale_}), pointerTo({stream_.value()})});
}

void Elements::chooseScaled(const Address &to, const Address &from, const Integer &condition) {
  builder_.callRuntime("choose_scaled",
                       {pointerTo(to), pointerTo(from), oneHot(condition.word, 2),
                        pointerTo({scale_.value()}), pointerTo({stream_.value()}), modulus_});
}

void Elements::scaleByLongFactor(const std::set<ir::VariableId> &registers) {
  const Value factor = acquire(), one = acquire();
  convertLiteral(one.address, 1);
  copy(factor, one);
  drawScale();
  chooseScaled(factor.address, one.address, integers_.constant(0));
  integers_.forEach({1, ir::squaringsOfLongFactor(options_.modulusBits)},
                    [&](const Integer &) { apply("sqr", {factor.address, factor.address}); });
  for (const ir::VariableId variable : registers)
    for (unsigned cell = 0; cell < schedule_.variables[variable].size(); ++cell) {
      const Address place{registers_.at(variable), cell};
      apply("mul", {place, place, factor.address});
    }
  release(factor);
  release(one);
}

} // namespace atomc::lower
