#include "targets/isa/thumb/kernels/assembler.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <cstdlib>

namespace atomc::target::cortex_m {
namespace {

constexpr unsigned mnemonicWidth = 8;
constexpr unsigned remarkColumn = 40;

/// The largest immediates: of Thumb-1's `adds` and `add sp`, and of Thumb-2's `addw`.
constexpr int narrowLimit = 255;
constexpr int stackStepLimit = 508;
constexpr int wideLimit = 4095;

std::string nameOf(Reg reg) {
  return reg == sp ? "sp" : reg == lr ? "lr" : reg == pc ? "pc" : "r" + std::to_string(reg);
}

} // namespace

Regs bank(Reg first, unsigned count) {
  Regs regs;
  for (unsigned i = 0; i < count; ++i)
    regs.push_back(static_cast<Reg>(first + i));
  return regs;
}

Operand::Operand(Reg reg) : text(nameOf(reg)) {}

Operand::Operand(const Regs &regs) {
  assert(!regs.empty() && std::ranges::is_sorted(regs));
  for (std::size_t first = 0; first < regs.size();) {
    std::size_t last = first;
    while (last + 1 < regs.size() && regs[last + 1] == regs[last] + 1 && regs[last + 1] <= r12)
      ++last;
    if (last - first < 2)
      last = first;
    text += (first ? ", " : "{") + nameOf(regs[first]);
    if (last != first)
      text += "-" + nameOf(regs[last]);
    first = last + 1;
  }
  text += "}";
}

Operand at(Reg base, unsigned offset) {
  return "[" + nameOf(base) + (offset ? ", #" + std::to_string(offset) : "") + "]";
}

Operand advancing(Reg base) {
  return nameOf(base) + "!";
}

unsigned Assembler::stackBytes() const {
  unsigned bytes = 0;
  for (const auto &[name, deepest] : deepest_)
    bytes = std::max(bytes, deepest);
  return bytes;
}

void Assembler::function(const std::string &name, std::string_view contract, bool global,
                         const Body &body) {
  const std::string symbol = prefix_ + name;
  function_ = name;
  inHelper_ = !global;
  labels_ = depth_ = deepest_[name] = 0;
  text_ += "\n/* ";
  for (const char c : contract)
    text_ += c == '\n' ? std::string("\n   ") : std::string(1, c);
  text_ += " */\n";
  if (global) {
    op(".global", {symbol});
    op(".hidden", {symbol});
  }
  op(".type", {symbol, "%function"});
  op(".thumb_func");
  place(symbol);
  body();
  assert(depth_ == 0);
  op(".size", {symbol, ". - " + symbol});
}

void Assembler::kernel(const std::string &name, std::string_view contract, Saves saves,
                       const Body &body) {
  // On the Cortex-M0 r9 is left alone.
  const Regs all = dialect_ == Dialect::V6M ? Regs{r4, r5, r6, r7, r8, r10, r11} : bank(r4, 8);
  kernel(name, contract, saves == Saves::All ? all : bank(r4, 4), body);
}

void Assembler::kernel(const std::string &name, std::string_view contract, const Regs &changed,
                       const Body &body) {
  // Thumb-1 pushes and pops only the low registers.
  const auto split =
      dialect_ == Dialect::V6M ? std::ranges::lower_bound(changed, r8) : changed.end();
  Regs saved(changed.begin(), split);
  const Regs high(split, changed.end());
  const Regs low = bank(r4, high.size());
  const bool throughLow = !high.empty();
  function(name, contract, true, [&] {
    if (std::ranges::binary_search(changed, r9)) {
      // Linkers refuse this attribute beside code with a static base.
      op(".eabi_attribute Tag_ABI_PCS_R9_use, 0", {}, "r9 is a working register");
      changesR9_ = true;
    }
    saved.push_back(lr);
    push(saved);
    if (throughLow) {
      for (unsigned i = 0; i < high.size(); ++i)
        op("mov", {low[i], high[i]});
      push(low);
    }
    const unsigned entryDepth = depth_;
    body();
    moveStack(static_cast<int>(depth_ - entryDepth), r4, {});
    if (throughLow) {
      pop(low);
      for (unsigned i = 0; i < high.size(); ++i)
        op("mov", {high[i], low[i]});
    }
    saved.back() = pc;
    pop(saved);
  });
}

void Assembler::helper(const std::string &name, std::string_view contract, const Body &body) {
  function(name, contract, false, body);
}

void Assembler::call(const std::string &name) {
  deepest_[function_] = std::max(deepest_[function_], depth_ + deepest_.at(name));
  op("bl", {prefix_ + name});
}

void Assembler::op(std::string_view mnemonic, const std::vector<Operand> &operands,
                   std::string_view remark) {
  std::string line(mnemonic);
  const auto padTo = [&](std::size_t column) {
    line.resize(std::max(line.size() + 1, column), ' ');
  };
  if (!operands.empty())
    padTo(mnemonicWidth);
  for (const Operand &operand : operands)
    line += (&operand == operands.data() ? "" : ", ") + operand.text;
  if (!remark.empty()) {
    padTo(remarkColumn);
    line += "@ " + std::string(remark);
  }
  text_ += "\t" + line + "\n";
}

void Assembler::comment(std::string_view text) {
  text_ += "\t@ " + std::string(text) + "\n";
}

std::string Assembler::label(std::string_view purpose) {
  std::string name =
      ".L" + prefix_ + function_ + "_" + std::string(purpose) + std::to_string(++labels_);
  place(name);
  return name;
}

void Assembler::unroll(unsigned times, const Body &body) {
  if (times > 1)
    op(".rept", {std::to_string(times)});
  if (times > 0)
    body();
  if (times > 1)
    op(".endr");
}

void Assembler::constant(Reg to, std::uint32_t value, std::string_view remark) {
  assert(value <= 0xffff && (dialect_ == Dialect::V7EM || to <= r7));
  if (value <= narrowLimit)
    return op("movs", {to, value}, remark);
  if (dialect_ == Dialect::V7EM)
    return op("movw", {to, value}, remark);
  const int shift = static_cast<int>(std::bit_width(value)) - 8;
  op("movs", {to, value >> shift}, remark);
  op("lsls", {to, to, shift});
  if (const std::uint32_t rest = value & ((1U << shift) - 1))
    op("adds", {to, rest});
}

void Assembler::addConstant(Reg to, Reg from, int value, Reg scratch, std::string_view remark) {
  const int size = std::abs(value);
  if (value == 0) {
    if (to != from)
      op("mov", {to, from}, remark);
  } else if (dialect_ == Dialect::V7EM ? size <= wideLimit
                                       : from == sp && value > 0 && size <= stackAddressLimit) {
    op(value < 0 ? "sub" : "add", {to, from, size}, remark);
  } else if (from != sp && size <= narrowLimit) {
    addConstant(to, from, 0, scratch);
    op(value < 0 ? "subs" : "adds", {to, size}, remark);
  } else {
    addConstant(to, from, 0, scratch);
    constant(scratch, size);
    op(value < 0 ? "subs" : "adds", {to, to, scratch}, remark);
  }
}

void Assembler::moveStack(int bytes, Reg scratch, std::string_view remark) {
  const int size = std::abs(bytes);
  if (size > (dialect_ == Dialect::V7EM ? wideLimit : stackStepLimit)) {
    constant(scratch, size);
    if (bytes < 0)
      op("rsbs", {scratch, scratch, 0});
    op("add", {sp, scratch}, remark);
  } else if (size != 0) {
    op(bytes < 0 ? "sub" : "add", {sp, sp, size}, remark);
  }
  depth_ -= bytes;
  deepest_[function_] = std::max(deepest_[function_], depth_);
}

void Assembler::reserve(unsigned bytes, Reg scratch, std::string_view remark) {
  moveStack(-static_cast<int>(bytes), scratch, remark);
}

void Assembler::countDown(unsigned slot, Reg scratch, const std::string &head) {
  op("ldr", {scratch, at(sp, slot)});
  op("subs", {scratch, 1});
  op("str", {scratch, at(sp, slot)});
  op("bne", {head});
}

void Assembler::push(const Regs &regs, std::string_view remark) {
  op("push", {regs}, remark);
  depth_ += 4 * regs.size();
  deepest_[function_] = std::max(deepest_[function_], depth_);
}

void Assembler::pop(const Regs &regs) {
  op("pop", {regs});
  depth_ -= 4 * regs.size();
}

void Assembler::transfer(std::string_view single, std::string_view multiple, Reg pointer,
                         const Regs &regs) {
  // The 32-bit `ldm` and `stm`, which high registers need, take at least two registers.
  if (regs.size() == 1 && std::max(pointer, regs[0]) > r7)
    op(single, {regs[0], at(pointer), 4});
  else
    op(multiple, {advancing(pointer), regs});
}

void Assembler::load(Reg pointer, const Regs &regs) {
  transfer("ldr", "ldm", pointer, regs);
}

void Assembler::store(Reg pointer, const Regs &regs) {
  transfer("str", "stm", pointer, regs);
}

void Assembler::peek(Reg pointer, const Regs &regs) {
  if (dialect_ == Dialect::V7EM && regs.size() > 1)
    return op("ldm", {pointer, regs});
  for (unsigned i = 0; i < regs.size(); ++i)
    op("ldr", {regs[i], at(pointer, 4 * i)});
}

} // namespace atomc::target::cortex_m
