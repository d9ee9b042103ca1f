#include "targets/isa/avr/kernels/combine.h"

#include <algorithm>

namespace atomc::target::avr {
namespace {

/// Two chunks, unrolled. As many low bytes as fit wait in registers for the sign.
void writeShortDifference(Procedure &procedure, Address from, Address to, int half) {
  Assembly &out = procedure.out();
  std::vector<Reg> held = registers(Reg{3}, 17);
  std::ranges::copy(registers(keptSign + 1, 6), std::back_inserter(held));
  procedure.forget(X);
  const Reg source = procedure.reach(from, 2 * half), target = procedure.reach(to, half);
  const auto place = [&](std::size_t i) { return i < held.size() ? held[i] : r1; };
  for (int i = 0; i < half; ++i) {
    procedure.load(place(i), source, from + i);
    procedure.load(r0, source, from + half + i);
    out(i == 0 ? "sub" : "sbc", place(i), r0);
    if (place(i) == r1)
      procedure.store(target, to + i, r1);
  }
  out("sbc", sign, sign);
  for (int i = 0; i < half; ++i) {
    if (place(i) == r1)
      procedure.load(r1, target, to + i);
    out("eor", place(i), sign);
    out(i == 0 ? "sub" : "sbc", place(i), sign);
    procedure.store(target, to + i, place(i));
  }
}

/// With the quarters called L0, L1, H0 and H1, and the product M, the result becomes
///   L0,  t + L0 + M0,  t + H1 + M1,  H1,  where t = L1 + H0.
/// Here t is held in registers throughout, and H1 takes its place there.
class HeldMiddle {
public:
  HeldMiddle(Procedure &procedure, Address product, int half, bool squaring)
      : procedure_(procedure), out_(procedure.out()), product_(product), half_(half),
        squaring_(squaring) {}

  void write() {
    procedure_.reach(result, 4 * half_);
    procedure_.reach(product_, 2 * half_);
    procedure_.forget(X);
    out_.comment("The inner quarters share the sum of the two that they replace.");
    Pass().load(quarter(1)).add(quarter(2), {sharedCarry}).write(procedure_, half_, half_);
    if (!squaring_)
      out_("mov", productCarry, sign);
    for (int first = 0; first < half_; first += sliceBytes)
      secondQuarter(first, std::min(sliceBytes, half_ - first));
    upperQuarters();
  }

private:
  static constexpr Reg sharedCarry = r1, outerCarry{3}, productCarry{21}, slice{22};
  static constexpr int sliceBytes = 6;

  Address quarter(int which) const { return result + which * half_; }

  /// Goes on with the product's carry chain, over `count` bytes from `first`.
  void addProduct(Reg sum, int first, int count) {
    const bool fresh = squaring_ && first == 0;
    if (!fresh)
      out_("lsr", productCarry);
    for (int i = 0; i < count; ++i) {
      procedure_.load(r0, Y, product_ + first + i);
      if (!squaring_)
        out_("eor", r0, sign);
      out_(!squaring_ ? "adc" : fresh && i == 0 ? "sub" : "sbc", sum + i, r0);
    }
    out_("sbc", productCarry, productCarry);
  }

  void secondQuarter(int first, int count) {
    if (first != 0)
      out_("lsr", outerCarry);
    for (int i = 0; i < count; ++i) {
      procedure_.load(slice + i, Z, quarter(0) + first + i);
      out_(first + i == 0 ? "add" : "adc", slice + i, heldNumber + first + i);
    }
    out_("sbc", outerCarry, outerCarry);
    addProduct(slice, first, count);
    for (int i = 0; i < count; ++i)
      procedure_.store(Z, quarter(1) + first + i, slice + i);
  }

  void upperQuarters() {
    const Reg overflow = slice;
    addProduct(heldNumber, half_, half_);
    out_("mov", overflow, sharedCarry);
    out_("neg", overflow);
    for (int i = 0; i < half_; ++i)
      out_("adc", heldNumber + i, zero);
    out_("adc", overflow, zero);

    // Each byte of H1 goes to the register that the byte of t below has just left.
    const auto top = [&](int i) { return i == 0 ? slice + 1 : heldNumber + (i - 1); };
    out_("lsr", outerCarry);
    for (int i = 0; i < half_; ++i) {
      procedure_.load(top(i), Z, quarter(3) + i);
      out_("adc", heldNumber + i, top(i));
      procedure_.store(Z, quarter(2) + i, heldNumber + i);
    }
    out_.comment("All the carries go to the top quarter.");
    out_("adc", overflow, squaring_ ? productCarry : sign);
    if (!squaring_)
      out_("sub", overflow, productCarry);
    extendSign(out_, r0, overflow);
    for (int i = 0; i < half_; ++i) {
      out_(i == 0 ? "add" : "adc", top(i), i == 0 ? overflow : r0);
      procedure_.store(Z, quarter(3) + i, top(i));
    }
  }

  Procedure &procedure_;
  Assembly &out_;
  Address product_;
  int half_;
  bool squaring_;
};

} // namespace

void writeDifference(Procedure &procedure, Address from, std::optional<Address> to, int half,
                     int chunk) {
  if (half == 2 * chunk) {
    writeShortDifference(procedure, from, to.value(), half);
    return;
  }
  Pass pass;
  pass.load(from).subtract(from + half, {sign});
  if (half > chunk) {
    pass.store(to.value()).write(procedure, half, chunk);
    pass = Pass().load(*to);
  }
  pass.negate(sign, {keptSign + 1});
  if (to)
    pass.store(*to);
  pass.write(procedure, half, chunk);
}

void writeMiddle(Procedure &procedure, Address product, int half, int chunk) {
  const Reg sharedCarry{22}, outerCarry{23}, productCarry{24}, overflow{3}, extension = r1;
  const auto quarter = [&](int which) { return result + which * half; };
  Assembly &out = procedure.out();

  out.comment("The inner quarters share the sum of the two that they replace.");
  out("mov", productCarry, sign);
  Pass second;
  second.load(quarter(1)).add(quarter(2), {sharedCarry}).store(quarter(2));
  second.add(quarter(0), {outerCarry}).addFlipped(product, sign, continuing(productCarry));
  second.store(quarter(1)).write(procedure, half, chunk);

  out("mov", overflow, sign);
  out("sub", overflow, sharedCarry);
  Pass third;
  third.load(quarter(2)).addSmall(zero, zero, continuing(sharedCarry));
  third.add(quarter(3), continuing(outerCarry));
  third.addFlipped(product + half, sign, continuing(productCarry));
  third.store(quarter(2)).write(procedure, half, chunk);

  out.comment("All the carries go to the top quarter.");
  for (const Reg carry : {sharedCarry, outerCarry, productCarry})
    out("sub", overflow, carry);
  extendSign(out, extension, overflow);
  Pass top;
  top.load(quarter(3)).addSmall(overflow, extension, {sharedCarry}).store(quarter(3));
  top.write(procedure, half, chunk);
}

void writeHeldMiddle(Procedure &procedure, Address product, int half, bool squaring) {
  HeldMiddle(procedure, product, half, squaring).write();
}

} // namespace atomc::target::avr
