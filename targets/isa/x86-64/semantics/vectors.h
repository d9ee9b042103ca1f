#pragma once

#include "targets/isa/x86-64/semantics/operands.h"

#include <array>

namespace atomc::machine::x86 {

/// SSE2 works on the two low lanes of 64 bits, and keeps the others. AVX clears what it does not
/// write. None of these instructions needs an aligned address.
template <typename Domain> class VectorRules : Operands<Domain> {
  using Word = Domain::Word;
  using Base = Operands<Domain>;
  using Base::addressAt, Base::last, Base::number, Base::read, Base::write;
  using Lanes = std::array<Word, 4>;

  static constexpr unsigned sse = 2, avx = 4;

  static Word laneAddress(Word address, unsigned lane) {
    return add(address, number(Bits{8} * lane), Word{}, 64).value;
  }

  static Lanes lanesAt(Domain &core, Insn i, Kind kind, unsigned at, unsigned count) {
    const Word source = kind == Mem ? addressAt(core, i, at) : core.get(i[at]);
    Lanes lanes;
    for (unsigned lane = 0; lane < count; ++lane)
      lanes[lane] =
          kind == Mem ? core.load(laneAddress(source, lane), 8) : field(source, 64 * lane, 64);
    return lanes;
  }

  static void setLanes(Domain &core, unsigned index, Lanes lanes, unsigned count) {
    if (count == avx)
      core.demand(Feature::Avx2);
    for (unsigned lane = count; lane < lanes.size(); ++lane)
      lanes[lane] = field(core.get(index), 64 * lane, 64);
    core.set(index, concat({{lanes[0], 64}, {lanes[1], 64}, {lanes[2], 64}, {lanes[3], 64}},
                           &core.terms()));
  }

  static Word pair(Word low, Word high) { return low | high << 32; }

  static Word both(Word a, Word b) { return a & b; }
  static Word either(Word a, Word b) { return a | b; }
  static Word different(Word a, Word b) { return a ^ b; }
  static Word equalHalves(Word a, Word b) {
    const auto mask = [&](unsigned from) {
      return signExtended(isZero(field(a, from, 32) ^ field(b, from, 32)), 1, 32);
    };
    const Word low = mask(0);
    return pair(low, mask(32));
  }
  static Word subtractedHalves(Word a, Word b) {
    const auto difference = [&](unsigned from) {
      return add(field(a, from, 32), complement(field(b, from, 32), 32), number(1), 32).value;
    };
    const Word low = difference(0);
    return pair(low, difference(32));
  }

  /// For SSE2, LLVM lists the destination again as the first source.
  template <Word (*Operation)(Word, Word), unsigned Count, Kind From = Reg>
  static void eachLane(Domain &core, Insn i) {
    Lanes lanes = lanesAt(core, i, Reg, 1, Count);
    const Lanes others = lanesAt(core, i, From, 2, Count);
    for (unsigned lane = 0; lane < Count; ++lane)
      lanes[lane] = Operation(lanes[lane], others[lane]);
    setLanes(core, i[0], lanes, Count);
  }

  template <Kind From, unsigned Count> static void load(Domain &core, Insn i) {
    setLanes(core, i[0], lanesAt(core, i, From, 1, Count), Count);
  }

  template <unsigned Count> static void store(Domain &core, Insn i) {
    if (Count == avx)
      core.demand(Feature::Avx2);
    const Word address = addressAt(core, i, 0);
    const Lanes lanes = lanesAt(core, i, Reg, last(i, Reg), Count);
    for (unsigned lane = 0; lane < Count; ++lane)
      core.store(laneAddress(address, lane), 8, lanes[lane]);
  }

  /// movd and movq.
  template <Kind From, unsigned Width, unsigned Count> static void widen(Domain &core, Insn i) {
    setLanes(core, i[0], {read(core, i, From, 1, Width)}, Count);
  }

  static void shuffle(Domain &core, Insn i) {
    const Word source = core.get(i[1]);
    const auto chosen = [&](unsigned index) {
      return field(source, 32 * (i[2] >> 2 * index & 3), 32);
    };
    setLanes(core, i[0], {pair(chosen(0), chosen(1)), pair(chosen(2), chosen(3))}, sse);
  }

  static void broadcast(Domain &core, Insn i) {
    const Word low = read(core, i, Reg, 1, 32);
    const Word lane = pair(low, low);
    setLanes(core, i[0], {lane, lane, lane, lane}, avx);
  }

  static void interleave(Domain &core, Insn i) {
    setLanes(core, i[0], {read(core, i, Reg, 1, 64), read(core, i, Reg, 2, 64)}, sse);
  }

  static void shiftBytesRight(Domain &core, Insn i) {
    const Word rest = field(core.get(i[1]), 0, 128) >> 8 * (i[2] & 0xff);
    setLanes(core, i[0], {field(rest, 0, 64), field(rest, 64, 64)}, sse);
  }

  /// The carry-less product of `count` bits of a with b. Halving them keeps the words in few
  /// pieces.
  static Product<Word> carryless(Word a, Word b, unsigned count) {
    if (count == 1)
      return {b & signExtended(a, 1, 64), Word{}};
    const unsigned half = count / 2;
    const Product<Word> lower = carryless(a, b, half);
    const Product<Word> upper = carryless(a >> half, b, half);
    const Word low = lower.low ^ field(upper.low, 0, 64 - half) << half;
    return {low, lower.high ^ (upper.low >> (64 - half) | upper.high << half)};
  }

  static void multiplyCarryless(Domain &core, Insn i) {
    core.demand(Feature::Pclmul);
    const Word a = field(core.get(i[1]), 64 * (i[3] & 1), 64);
    const auto [low, high] = carryless(a, field(core.get(i[2]), 64 * (i[3] >> 4 & 1), 64), 64);
    setLanes(core, i[0], {low, high}, sse);
  }

  static void clearUpperLanes(Domain &core, Insn /*instruction*/) {
    core.demand(Feature::Avx2);
    for (unsigned index = YMM0; index < YMM0 + 16; ++index)
      core.set(index, field(core.get(index), 0, 128));
  }

public:
  static RuleTable<Domain> table() {
    return {{"MOVAPSrr", load<Reg, sse>},
            {"MOVDQArr", load<Reg, sse>},
            {"MOVUPSrm", load<Mem, sse>},
            {"MOVDQUrm", load<Mem, sse>},
            {"MOVUPSmr", store<sse>},
            {"MOVDQUmr", store<sse>},
            {"MOVPQI2QImr", store<1>},
            {"VMOVDQUYmr", store<avx>},
            {"MOVDI2PDIrr", widen<Reg, 32, sse>},
            {"MOV64toPQIrr", widen<Reg, 64, sse>},
            {"MOVQI2PQIrm", widen<Mem, 64, sse>},
            {"VMOVDI2PDIrr", widen<Reg, 32, avx>},
            {"ANDPSrr", eachLane<both, sse>},
            {"PANDrr", eachLane<both, sse>},
            {"VPANDYrm", eachLane<both, avx, Mem>},
            {"ORPSrr", eachLane<either, sse>},
            {"PORrr", eachLane<either, sse>},
            {"VPORYrr", eachLane<either, avx>},
            {"XORPSrr", eachLane<different, sse>},
            {"PXORrr", eachLane<different, sse>},
            {"VPXORYrr", eachLane<different, avx>},
            {"PCMPEQDrr", eachLane<equalHalves, sse>},
            {"VPCMPEQDYrr", eachLane<equalHalves, avx>},
            {"PSUBDrr", eachLane<subtractedHalves, sse>},
            {"VPSUBDYrr", eachLane<subtractedHalves, avx>},
            {"PSHUFDri", shuffle},
            {"VPBROADCASTDYrr", broadcast},
            {"PUNPCKLQDQrr", interleave},
            {"PSRLDQri", shiftBytesRight},
            {"PCLMULQDQrri", multiplyCarryless},
            {"VZEROUPPER", clearUpperLanes}};
  }
};

} // namespace atomc::machine::x86
