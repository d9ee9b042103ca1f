#pragma once

#include "targets/isa/x86-64/kernels/assembly.h"

#include <optional>

namespace atomc::target::x86 {

/// One step of a product: multiplier * block + window + addend is one limb longer than the window.
/// Its lowest limb goes to `output` and the others become the window, which never overflows.
struct Row {
  Limbs window;
  Limbs block;
  unsigned width = 0;
  /// Whether the window holds nothing yet, or nothing in its top limb.
  enum { Empty, TopEmpty, Full } filled = Full;
  std::optional<std::string> addend;
  /// None in a row of a reduction, which has no addend and whose lowest limb is zero.
  std::optional<std::string> output;
};

/// The inner loops of the products, for one instruction set. They use rax, rbx, rdx and rbp.
class RowWriter {
public:
  RowWriter(Assembly &out, bool adx) : out(out), adx(adx) {}

  /// The register in which a row expects its multiplier.
  std::string multiplier() const { return adx ? "rdx" : "rbp"; }
  void write(const Row &row);
  /// t = 2t + the squares of the limbs of a, for a t of twice as many limbs.
  void doubleAndAddSquares(const Limbs &t, const Limbs &a, unsigned limbs);

private:
  void writeWithAdx(const Row &row);
  void writeLowestLimb(const Row &row);
  void writeWithMul(const Row &row);

  Assembly &out;
  bool adx;
};

} // namespace atomc::target::x86
