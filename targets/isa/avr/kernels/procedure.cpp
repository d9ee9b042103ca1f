#include "targets/isa/avr/kernels/procedure.h"

#include <algorithm>
#include <cassert>

namespace atomc::target::avr {
namespace {

bool inReach(Reg pointer, Address held, Address wanted, int bytes) {
  const int displacement = wanted.offset - held.offset;
  if (pointer == X)
    return displacement == 0;
  return displacement >= 0 && displacement + bytes - 1 <= maxDisplacement;
}

} // namespace

void extendSign(Assembly &out, Reg mask, Reg value) {
  out("mov", mask, value);
  out("lsl", mask);
  out("sbc", mask, mask);
}

Procedure::Procedure(Assembly &out, const std::vector<Parameter> &parameters, unsigned scratchBytes,
                     Reg spare)
    : out_(out), outerDepth_(out.stackDepth()) {
  if (scratchBytes != 0)
    out.growStack(scratchBytes, spare);
  scratchDepth_ = out.stackDepth();
  for (const auto &[base, pair] : parameters) {
    if (pair.number >= X.number)
      pointers_[pair] = Address{base};
    if (scratchBytes != 0) {
      out.push({pair + 1, pair});
      saved_.push_back(base);
    }
  }
}

Pointers Procedure::close() {
  if (out_.stackDepth() != outerDepth_)
    out_.growStack(static_cast<int>(outerDepth_ - out_.stackDepth()), argument1);
  for (std::optional<Address> &held : pointers_.held)
    if (held && held->base == Base::Scratch)
      held.reset();
  return pointers_;
}

std::optional<Reg> Procedure::holder(Base base, Reg preferred) {
  for (const Reg pointer : {preferred, Z, Y, X})
    if (pointers_[pointer] && pointers_[pointer]->base == base)
      return pointer;
  return std::nullopt;
}

void Procedure::pointAtStack(Reg pointer) {
  out_("in", pointer, stackLow);
  out_("in", pointer + 1, stackHigh);
  pointers_[pointer] = scratch + (static_cast<int>(scratchDepth_ - out_.stackDepth()) - 1);
}

void Procedure::reload(Reg pointer, Base base) {
  const auto found = std::ranges::find(saved_, base);
  assert(found != saved_.end());
  const Address slot = scratch + -2 * static_cast<int>(found - saved_.begin() + 1);
  std::optional<Reg> frame = holder(Base::Scratch, pointer == Y ? Z : Y);
  if (!frame || *frame == X || !inReach(*frame, *pointers_[*frame], slot, 2)) {
    pointAtStack(pointer);
    frame = pointer;
    if (pointer == X)
      point(X, slot);
  }
  if (*frame != pointer) {
    load(pointer, *frame, slot);
    load(pointer + 1, *frame, slot + 1);
  } else {
    load(r0, pointer, slot);
    // A load into a pointer's own register may not increment it.
    if (pointer == X)
      out_("ld", X + 1, at(X));
    else
      load(pointer + 1, pointer, slot + 1);
    out_("mov", pointer, r0);
  }
  pointers_[pointer] = Address{base};
}

void Procedure::bind(Reg pointer, Base base) {
  const std::optional<Reg> source = holder(base, pointer);
  if (source == pointer)
    return;
  if (source) {
    out_("movw", pointer, *source);
    pointers_[pointer] = pointers_[*source];
  } else if (base == Base::Scratch) {
    pointAtStack(pointer);
  } else {
    reload(pointer, base);
  }
}

void Procedure::point(Reg pointer, Address address) {
  bind(pointer, address.base);
  out_.addToPair(pointer, address.offset - pointers_[pointer]->offset);
  pointers_[pointer] = address;
}

Reg Procedure::reach(Address address, int bytes) {
  const Reg pointer = holder(address.base).value();
  if (!inReach(pointer, *pointers_[pointer], address, bytes))
    point(pointer, address);
  return pointer;
}

std::string Procedure::operand(Reg pointer, Address address) {
  Address &held = pointers_[pointer].value();
  assert(held.base == address.base && inReach(pointer, held, address, 1));
  if (pointer != X)
    return displaced(pointer, address.offset - held.offset);
  ++held.offset;
  return postIncrement(X);
}

void Procedure::load(Reg to, Reg pointer, Address address) {
  out_(pointer == X ? "ld" : "ldd", to, operand(pointer, address));
}

void Procedure::store(Reg pointer, Address address, Reg from) {
  out_(pointer == X ? "st" : "std", operand(pointer, address), from);
}

void Procedure::sweep(unsigned count, int stride, const std::vector<Address> &firstUses,
                      Reg counter, const std::function<void()> &body) {
  if (count == 1) {
    body();
    return;
  }
  std::vector<std::pair<Reg, Address>> starts;
  for (const Address address : firstUses) {
    const Reg pointer = reach(address, stride);
    starts.emplace_back(pointer, *pointers_[pointer]);
  }
  out_.repeat(count, counter, [&] {
    body();
    for (const auto &[pointer, start] : starts)
      point(pointer, start + stride);
  });
  for (const auto &[pointer, start] : starts)
    pointers_[pointer] = start + stride * static_cast<int>(count);
}

void Procedure::mark(const std::string &name, Address address, int bytes) {
  assert(address.base == Base::Scratch);
  out_.mark({name, "stack", 1 + out_.stackDepth() - scratchDepth_ + address.offset,
             static_cast<unsigned>(bytes)});
}

void Procedure::call(const Routine &routine, Address a, std::optional<Address> b, Address to) {
  // Z goes first, unless an operand needs what it holds. Then one look at the stack may serve all
  // that has to be reloaded.
  const auto needsZ = [&](Address address) { return holder(address.base, Y) == Z; };
  if (holder(to.base) && !needsZ(a) && !(b && needsZ(*b)))
    point(Z, to);
  const bool yIsSpare = !holder(a.base) && holder(to.base) != Y;
  if (b && !holder(b->base) && yIsSpare)
    pointAtStack(Y);
  if (b)
    point(X, *b);
  point(Y, a);
  point(Z, to);
  out_.call(routine.function);

  pointers_ = routine.pointers;
  for (std::optional<Address> &held : pointers_.held)
    if (held)
      held = (held->base == Base::A ? a : held->base == Base::B ? b.value() : to) + held->offset;
}

} // namespace atomc::target::avr
