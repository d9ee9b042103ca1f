#pragma once

#include "machine/architecture.h"

/// The instructions that the x86-64 kernels use, as volume 2 of Intel's Software Developer's Manual
/// gives them. Only the exact domain has these rules.
namespace atomc::machine::x86 {

/// The flags that no rule reads are left out. A vector register has the 256 bits of AVX.
enum Register : unsigned {
  RAX,
  RCX,
  RDX,
  RBX,
  RSP,
  RBP,
  RSI,
  RDI,
  R8,
  YMM0 = 16,
  CF = 32,
  ZF,
  SF,
  OF,
  Link,
  /// What LLVM gives for a part of an address that is left out.
  NoRegister,
};

Architecture describe(const target::Core &core);

} // namespace atomc::machine::x86
