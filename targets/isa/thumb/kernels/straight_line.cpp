#include "targets/isa/thumb/kernels/straight_line.h"

#include <bit>
#include <utility>

namespace atomc::target::cortex_m {

bool isImmediate(std::uint32_t word) {
  const std::uint32_t low = word & 0xff, second = word & 0xff00;
  return word == low * 0x01010101 || word == low * 0x10001 || word == second * 0x10001 ||
         word >> std::countr_zero(word) <= 0xff;
}

StraightLine::Value StraightLine::fresh(Origin origin) {
  origins_.push_back(origin);
  return {static_cast<unsigned>(origins_.size() - 1)};
}

StraightLine::Value StraightLine::argument(Reg reg) {
  return fresh({.argument = reg});
}

StraightLine::Value StraightLine::constant(std::uint32_t word) {
  if (!constants_.contains(word))
    constants_[word] = fresh({.constant = word});
  return constants_[word];
}

StraightLine::Value StraightLine::load(Value pointer, unsigned index) {
  code_.push_back(
      {.mnemonic = "ldr", .results = {fresh({})}, .operands = {pointer}, .offset = 4 * index});
  return code_.back().results[0];
}

void StraightLine::store(Value pointer, unsigned index, Value word) {
  code_.push_back({.mnemonic = "str", .operands = {word, pointer}, .offset = 4 * index});
}

StraightLine::Value StraightLine::compute(std::string_view mnemonic, const Values &operands,
                                          const llvm::SmallVector<std::uint32_t, 2> &immediates) {
  code_.push_back({mnemonic, {fresh({})}, operands, {}, immediates});
  return code_.back().results[0];
}

std::pair<StraightLine::Value, StraightLine::Value> StraightLine::multiplyAdd(Value x, Value y,
                                                                              Values addends) {
  if (addends.size() == 1)
    addends.push_back(std::exchange(spareZero_, std::nullopt).value_or(constant(0)));
  const Value low = fresh({}), high = fresh({});
  code_.push_back({addends.empty() ? "umull" : "umaal", {low, high}, {x, y}, addends});
  return {low, high};
}

void StraightLine::noteZero(Value value) {
  origins_[value.number].constant = 0;
  spareZero_ = value;
}

} // namespace atomc::target::cortex_m
