#include "targets/isa/x86-64/kernels/rows.h"

#include <algorithm>

namespace atomc::target::x86 {
namespace {

bool holdsLimb(const Row &row, unsigned j) {
  return row.filled != Row::Empty && j + (row.filled == Row::TopEmpty) < row.width;
}

} // namespace

void RowWriter::write(const Row &row) {
  if (adx)
    writeWithAdx(row);
  else
    writeWithMul(row);
}

/// Each high half lands in the register that the window has just left, so the window moves down
/// without a copy. CF carries the low halves, and OF the old window.
void RowWriter::writeWithAdx(const Row &row) {
  const Limbs &window = row.window;
  // Fresh flags also let this row start before the last one has ended.
  out("xor", "ebp", "ebp");
  writeLowestLimb(row);
  bool overflowPending = row.addend.has_value();
  for (unsigned j = 0; j < row.width; ++j) {
    if (j > 0) {
      out("mulx", window[j], "rax", row.block[j]);
      out("adcx", window[j - 1], "rax");
    }
    overflowPending |= holdsLimb(row, j + 1);
    if (overflowPending)
      out("adox", window[j], holdsLimb(row, j + 1) ? window[j + 1] : "rbp");
    // Zen 3 schedules a row a little better with the store here than at its earliest place.
    if (row.output && j == std::min(3u, row.width - 1))
      out("mov", *row.output, "rbx");
  }
  if (row.width > 1 || holdsLimb(row, 0))
    out("adcx", window[row.width - 1], "rbp");
}

void RowWriter::writeLowestLimb(const Row &row) {
  if (holdsLimb(row, 0))
    out("mov", "rbx", row.window[0]);
  out("mulx", row.window[0], holdsLimb(row, 0) ? "rax" : "rbx", row.block[0]);
  if (row.addend)
    out("adox", "rbx", *row.addend);
  if (holdsLimb(row, 0))
    out("adcx", "rbx", "rax");
}

void RowWriter::writeWithMul(const Row &row) {
  if (row.addend)
    out("mov", "rbx", *row.addend);
  for (unsigned j = 0; j < row.width; ++j) {
    out("mov", "rax", row.block[j]);
    out("mul", "rbp");
    if (holdsLimb(row, j)) {
      out("add", "rax", row.window[j]);
      out("adc", "rdx", 0);
    }
    if (j > 0 || row.addend) {
      out("add", "rax", "rbx");
      out("adc", "rdx", 0);
    }
    if (j > 0)
      out("mov", row.window[j - 1], "rax");
    else if (row.output)
      out("mov", *row.output, "rax");
    out("mov", j + 1 < row.width ? "rbx" : row.window[j], "rdx");
  }
}

void RowWriter::doubleAndAddSquares(const Limbs &t, const Limbs &a, unsigned limbs) {
  out.comment("double, and add the squares");
  out("xor", "ebp", "ebp");
  if (adx) {
    for (unsigned i = 0; i < 2 * limbs; ++i) {
      if (i % 2 == 0) {
        out("mov", "rdx", a[i / 2]);
        out("mulx", "rbx", "rax", "rdx");
      }
      const std::string limb = t[i].ends_with(']') ? "rdx" : t[i];
      out.move(limb, t[i]);
      out("adcx", limb, limb);
      out("adox", limb, i % 2 == 0 ? "rax" : "rbx");
      out.move(t[i], limb);
    }
    return;
  }
  for (unsigned i = 0; i < 2 * limbs; ++i) {
    out("mov", "rax", t[i]);
    out("adc", t[i], "rax");
  }
  // mul destroys CF, so rbp keeps it.
  for (unsigned i = 0; i < limbs; ++i) {
    out("mov", "rax", a[i]);
    out("mul", "rax");
    out("neg", "rbp");
    out("adc", t[2 * i], "rax");
    out("adc", t[2 * i + 1], "rdx");
    out("sbb", "rbp", "rbp");
  }
}

} // namespace atomc::target::x86
