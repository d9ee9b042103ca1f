#include "targets/isa/avr/kernels/montgomery.h"

#include "targets/isa/avr/kernels/contracts.h"
#include "targets/isa/avr/kernels/leaves.h"
#include "targets/isa/avr/kernels/products.h"
#include "targets/isa/avr/kernels/tail.h"

namespace atomc::target::avr {
namespace {

/// Beyond 3072 bits, the fast kernels' scratch space leaves a program too little of the RAM, and
/// the estimate in their reduction would soon need a second guard byte.
constexpr unsigned largestFastBytes = 384;
/// Smaller cores are so close to each other that a tail gains next to nothing.
constexpr unsigned smallestTailedCore = 32;

/// Montgomery's reduction of T, whose quarters are T0 to T3 in base B:
///   q = T * (-1/n) mod B^2,  V = (T mod B^2 + q n) / B^2,  r = T / B^2 + V, less n if that fits.
/// V takes less than a whole product q n, as two cheaper facts fix it.
///  - Modulo B + 1, V = T0 - T1 + (q0 - q1)(n0 - n1).
///  - The high half of q1 n1, with a guard byte, gives V to within less than B. In units of B / 256
///    it falls short by less than 1 for each of the h + 2 products in the highest column that it
///    omits, by 1 more for all below, and by 1 for each dropped byte: at most 212 for h = 192.
/// With a tail, T is what a row leaves once it has cleared the low bytes, and V comes from the core
/// of n. Another row adds q times the tail of n to T / B^2.
class Reduction {
public:
  Reduction(Assembly &out, Products &products, int coreBytes, const std::optional<Tail> &tail)
      : out_(out), products_(products), tail_(tail), tailBytes_(tail ? tail->bytes() : 0),
        half_(coreBytes / 2), chunk_(products.chunk(half_)) {}

  Routine write() {
    const Routine &low = products_.low(2 * half_), &high = products_.high(half_);
    const Routine &difference = products_.difference(half_), &multiply = products_.multiply(half_);
    out_.begin("reduce", "Z = Y / R modulo X, for a product Y of twice the length.");
    Procedure procedure(out_, binary, 3 * half_ + 1 + tailBytes_);

    if (tail_)
      tail_->clearLowBytes(procedure, operandA, modulus(0), inverse());
    out_.comment("q = T * (-1/n) mod R, and an estimate of the top of q * n.");
    procedure.call(low, product(0), inverse(), work(0));
    procedure.mark("q", work(0), 2 * half_);
    if (tail_)
      tail_->addQuotientRow(procedure, product(2), work(0), modulus(0), tailCarry());
    procedure.call(high, work(1), modulus(1), guard());
    pushCornerProduct(procedure);

    out_.comment("(q0 - q1) * (n0 - n1) is q * n modulo B + 1, where B is the root of R.");
    procedure.call(difference, work(0), std::nullopt, result);
    out_("mov", keptSign, sign);
    procedure.call(difference, modulus(0), std::nullopt, result + half_);
    out_("eor", sign, keptSign);
    out_("push", sign);
    procedure.call(multiply, result, result + half_, work(0));

    sumResidue(procedure);
    procedure.mark("s", work(0), half_);
    chooseMultiple(procedure);
    addHighHalf(procedure);
    const Pointers pointers = procedure.close();
    return {out_.end(), pointers};
  }

private:
  static constexpr Reg carry1{21}, carry2{22}, carry3{23};
  static constexpr Reg small{3}, extension = r1, step{20};

  Address product(int quarter) const { return operandA + (tailBytes_ + quarter * half_); }
  /// The halves of n, and then its tail.
  Address modulus(int part) const { return operandB + part * half_; }
  Address inverse() const { return modulus(2) + tailBytes_; }
  /// Holds q, then the product of the differences, then r.
  Address work(int part) const { return scratch + part * half_; }
  Address guard() const { return work(2); }
  Address estimate() const { return guard() + 1; }
  Address tailCarry() const { return estimate() + half_; }

  void loadByte(Procedure &procedure, Reg to, Address from) const {
    procedure.load(to, procedure.reach(from, 1), from);
  }

  /// The one product of the guard's columns that involves n0.
  void pushCornerProduct(Procedure &procedure) const {
    procedure.bind(Y, Base::B);
    loadByte(procedure, carry1, modulus(1) + -1);
    procedure.bind(Z, Base::Scratch);
    loadByte(procedure, carry2, work(2) + -1);
    out_("mul", carry1, carry2);
    out_("push", r1);
  }

  /// With E the estimate, V = E B + S + j (B + 1) for a small j. Leaves the low half of S in
  /// work(0), and its signed overflow in `small`.
  void sumResidue(Procedure &procedure) const {
    const Reg negative = sign;
    out_.comment("S = T0 - T1 + that residue + the estimate.");
    procedure.bind(Y, Base::A);
    out_("pop", negative);
    out_("mov", carry1, negative);
    Pass sum;
    sum.load(work(0)).subtract(work(1), {small}).flip(negative).add(estimate(), continuing(carry1));
    sum.add(product(0), {carry2}).subtract(product(1), {carry3}).store(work(0));
    sum.write(procedure, half_, chunk_);
    out_("eor", small, negative);
    out_("sub", small, carry1);
    out_("sub", small, carry2);
    out_("add", small, carry3);
  }

  /// V = (S mod B + j) + (E + step) B, where step = j + the overflow of S. Just one step brings
  /// the byte of V below E to between 0 and 254 above its estimate. Leaves j in `small`.
  void chooseMultiple(Procedure &procedure) const {
    const Reg low = carry1;
    out_.comment("The guard byte tells how many times B + 1 is missing.");
    loadByte(procedure, r0, guard());
    out_("ldi", low, 254);
    out_("clr", step);
    out_("add", low, r0);
    out_("adc", step, zero);
    out_("pop", r0);
    out_("add", low, r0);
    out_("adc", step, zero);
    out_("sub", low, Pass::topByte(chunk_));
    out_("sbc", step, zero);
    out_("neg", small);
    out_("add", small, step);
  }

  void addHighHalf(Procedure &procedure) const {
    out_.comment("r = the high half of T + V - n.");
    procedure.bind(X, Base::B);
    for (const int part : {0, 1}) {
      const bool upper = part == 1;
      if (upper) {
        out_("add", step, extension);
        out_("mov", small, step);
      }
      extendSign(out_, extension, small);
      Pass sum;
      sum.load(upper ? estimate() : work(0)).addSmall(small, extension, {carry1, upper});
      sum.add(product(2 + part), {carry2, upper}).subtract(modulus(part), {carry3, upper});
      sum.store(work(part)).write(procedure, half_, chunk_);
    }
    if (tail_) {
      collectCarries();
      out_("mov", small, extension);
      extendSign(out_, extension, small);
      Pass sum;
      sum.load(tailCarry()).addSmall(small, extension, {carry1}).add(product(4), {carry2});
      sum.subtract(modulus(2), {carry3}).store(work(2)).write(procedure, tailBytes_, tailBytes_);
    }
    out_.comment("Add n back if that is negative.");
    collectCarries();
    procedure.mark("u", work(0), 2 * half_ + tailBytes_);
    out_.mark({"u", "registers", extension.number, 1, /*isSigned=*/true});
    procedure.bind(Y, Base::Result);
    Pass restore;
    restore.load(work(0)).addMasked(modulus(0), extension, {carry1}).store(result);
    restore.write(procedure, 2 * half_, chunk_);
    if (tail_) {
      Pass rest;
      rest.load(work(2)).addMasked(modulus(2), extension, continuing(carry1));
      rest.store(result + 2 * half_).write(procedure, tailBytes_, tailBytes_);
    }
  }

  /// Makes `extension` the signed byte above the sum.
  void collectCarries() const {
    out_("sub", extension, carry1);
    out_("sub", extension, carry2);
    out_("add", extension, carry3);
  }

  Assembly &out_;
  Products &products_;
  const std::optional<Tail> &tail_;
  int tailBytes_;
  int half_;
  int chunk_;
};

Routine writeEitherProduct(Assembly &out, const Routine &multiply, const Routine &square) {
  out.begin("multiply_or_square", "Z = Y * X, or Y * Y if the T flag is set.");
  out.unless("tc", [&] { out.jump(square.function); });
  return {out.endIn(multiply.function)};
}

Function writeProduct(Assembly &out, int bytes, const Routine &product,
                      const std::optional<Tail> &tail, const Routine &reduce) {
  out.begin("product", "r = a * b / R mod n. The T flag is set for a square.");
  out.push(calleeSaved());
  out("clr", zero);
  out("movw", Y, argument2);
  out("movw", X, argument3);
  std::vector<Procedure::Parameter> kept{{Base::Result, argument1}, {Base::Modulus, argument4}};
  if (tail)
    kept.insert(kept.end(), {{Base::A, Y}, {Base::B, X}});
  Procedure procedure(out, kept, 2 * bytes, Z);
  procedure.assume(Y, operandA);
  procedure.assume(X, operandB);
  procedure.call(product, operandA, operandB, scratch);
  if (tail)
    tail->completeProduct(procedure, scratch);
  procedure.call(reduce, scratch, Address{Base::Modulus}, result);
  procedure.close();
  out("clr", r1);
  out.pop(calleeSaved());
  return out.end();
}

/// The smallest core that holds so many bytes.
std::optional<FastLayout> coreLayout(unsigned bytes) {
  if (bytes <= largestLeaf || bytes > largestFastBytes)
    return std::nullopt;
  unsigned leaves = 2;
  while (leaves * largestLeaf < bytes)
    leaves *= 2;
  unsigned leaf = (bytes + leaves - 1) / leaves;
  // From 11 bytes on, a leaf is itself split in halves.
  if (leaf > 10)
    leaf += leaf % 2;
  return FastLayout{leaf, leaf * leaves};
}

} // namespace

std::optional<FastLayout> fastLayout(unsigned bytes) {
  const std::optional<FastLayout> padded = coreLayout(bytes);
  for (unsigned tail = 1; padded && tail <= largestTail; ++tail) {
    const std::optional<FastLayout> core = coreLayout(bytes - tail);
    if (!core || core->coreBytes != bytes - tail || core->coreBytes < smallestTailedCore)
      continue;
    // Rows cost less than three bytes of padding, or than one more level of Karatsuba's method.
    if (padded->coreBytes >= bytes + 3 || core->leafBytes == largestLeaf)
      return FastLayout{core->leafBytes, core->coreBytes, tail};
  }
  return padded;
}

Function writeFastProduct(Assembly &out, FastLayout layout, bool withSquare,
                          std::optional<SparseKernels> &sparse) {
  Products products(out, layout.leafBytes);
  const int core = layout.coreBytes;
  Routine product = products.multiply(core);
  std::optional<Tail> tail;
  if (layout.tailBytes != 0)
    tail.emplace(out, core, layout.tailBytes);
  const Routine reduce =
      sparse ? sparse->reduction() : Reduction(out, products, core, tail).write();
  InnerRoutine contract = reduceContract(layout.bytes());
  contract.interior.lemma = sparse ? "" : reductionLemma(core, layout.tailBytes);
  out.promise(reduce.function, contract);
  if (withSquare)
    product = writeEitherProduct(out, product, products.square(core));
  return writeProduct(out, layout.bytes(), product, tail, reduce);
}

} // namespace atomc::target::avr
