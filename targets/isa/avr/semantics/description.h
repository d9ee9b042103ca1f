#pragma once

#include "machine/architecture.h"

namespace atomc::machine::avr {

/// The registers after r0 to r31. The flags are in the order of their bits in SREG.
enum Register : unsigned { C = 32, Z, N, V, S, H, T, I, SP, RAMPZ, EIND, Link };

constexpr unsigned zPointer = 30;
constexpr unsigned returnAddressBytes = 3;
/// The data addresses of the I/O space and of the RAM.
constexpr std::uint32_t ioStart = 0x20;
constexpr std::uint32_t ramStart = 0x200;
enum Port : std::uint32_t { RampzPort = 0x5b, EindPort, SplPort, SphPort, SregPort };

/// An AVR with a program counter of three bytes, under avr-gcc's calling convention.
Architecture describe(const target::Core &core);

} // namespace atomc::machine::avr
