#include "targets/isa/avr/kernels/pass.h"

#include <algorithm>
#include <cassert>

namespace atomc::target::avr {
namespace {

constexpr Reg chunk = heldNumber, passCounter{25};

} // namespace

Pass &Pass::then(const Step &step) {
  steps_.push_back(step);
  return *this;
}

Pass &Pass::load(Address from) {
  return then({Action::Load, from});
}

Pass &Pass::store(Address to) {
  return then({Action::Store, to});
}

Pass &Pass::add(Address from, Carry carry) {
  return then({Action::Add, from, carry});
}

Pass &Pass::subtract(Address from, Carry carry) {
  return then({Action::Subtract, from, carry});
}

Pass &Pass::addFlipped(Address from, Reg mask, Carry carry) {
  return then({Action::Add, from, carry, "eor", mask, mask});
}

Pass &Pass::addMasked(Address from, Reg mask, Carry carry) {
  return then({Action::Add, from, carry, "and", mask, mask});
}

Pass &Pass::addSmall(Reg low, Reg rest, Carry carry) {
  return then({Action::Add, std::nullopt, carry, nullptr, low, rest});
}

Pass &Pass::flip(Reg mask) {
  return then({Action::Flip, std::nullopt, std::nullopt, nullptr, mask, mask});
}

Pass &Pass::negate(Reg mask, Carry carry) {
  return flip(mask).then({Action::Subtract, std::nullopt, carry, nullptr, mask, mask});
}

Reg Pass::topByte(int chunkBytes) {
  return chunk + (chunkBytes - 1);
}

void Pass::writeStep(Procedure &procedure, const Step &step, int chunkBytes, bool looped) {
  Assembly &out = procedure.out();
  const Reg pointer = step.address ? procedure.reach(*step.address, chunkBytes) : Reg{};
  const bool carriesIn = step.carry && (looped || step.carry->comesIn);
  if (carriesIn)
    out("lsr", step.carry->mask);
  for (int i = 0; i < chunkBytes; ++i) {
    if (step.action == Action::Load) {
      procedure.load(chunk + i, pointer, *step.address + i);
    } else if (step.action == Action::Store) {
      procedure.store(pointer, *step.address + i, chunk + i);
    } else if (step.action == Action::Flip) {
      out("eor", chunk + i, step.rest);
    } else {
      if (step.address)
        procedure.load(r0, pointer, *step.address + i);
      if (step.filter)
        out(step.filter, r0, step.rest);
      const Reg operand = step.address ? r0 : i == 0 ? step.low : step.rest;
      const bool first = i == 0 && !carriesIn;
      const bool adds = step.action == Action::Add;
      out(adds ? (first ? "add" : "adc") : (first ? "sub" : "sbc"), chunk + i, operand);
    }
  }
  if (step.carry)
    out("sbc", step.carry->mask, step.carry->mask);
  if (looped && step.low != step.rest)
    out("mov", step.low, step.rest);
}

void Pass::write(Procedure &procedure, int bytes, int chunkBytes) const {
  assert(chunkBytes <= 16 && bytes % chunkBytes == 0);
  const bool looped = bytes > chunkBytes;
  std::vector<Address> firstUses;
  for (const Step &step : steps_) {
    if (looped && step.carry && !step.carry->comesIn)
      procedure.out()("clr", step.carry->mask);
    if (step.address && std::ranges::count(firstUses, step.address->base, &Address::base) == 0)
      firstUses.push_back(*step.address);
  }
  procedure.sweep(bytes / chunkBytes, chunkBytes, firstUses, passCounter, [&] {
    for (const Step &step : steps_)
      writeStep(procedure, step, chunkBytes, looped);
  });
}

} // namespace atomc::target::avr
