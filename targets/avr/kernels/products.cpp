#include "targets/avr/kernels/products.h"

#include "targets/avr/kernels/leaves.h"

namespace atomc::target::avr {
namespace {

constexpr Reg carry1{22}, carry2{23}, carry3{24}, small{3}, extension = r1;

} // namespace

const Routine *Products::find(const std::string &name, int bytes) const {
  const auto found = routines_.find({name, bytes});
  return found == routines_.end() ? nullptr : &found->second;
}

const Routine &Products::define(const std::string &name, int bytes, std::string_view purpose,
                                const Body &body) {
  if (const Routine *known = find(name, bytes))
    return *known;
  out_.begin(name + "_" + std::to_string(bytes), purpose);
  const Pointers pointers = body();
  return routines_[{name, bytes}] = {out_.end(), pointers};
}

int Products::chunk(int bytes) const {
  // Long passes run seldom, so their code may be shorter and a little slower.
  return bytes > 2 * leaf_ && leaf_ % 2 == 0 ? leaf_ / 2 : leaf_;
}

void Products::writeDifference(Procedure &procedure, int bytes, Address from, Address to) {
  Pass pass;
  pass.load(from).subtract(from + bytes, {sign});
  if (bytes > chunk(bytes)) {
    pass.store(to).write(procedure, bytes, chunk(bytes));
    pass = Pass().load(to);
  }
  pass.negate(sign, {carry1}).store(to).write(procedure, bytes, chunk(bytes));
}

const Routine &Products::difference(int bytes) {
  return define("difference", bytes, "Z = |low half of Y - high half|, and r20 its sign.", [&] {
    Procedure procedure(out_, unary, 0);
    writeDifference(procedure, bytes, operandA, result);
    return procedure.close();
  });
}

/// The result holds L = a0 b0 and H = a1 b1. Adds L + H at its second quarter, and subtracts the
/// product of the differences there if the mask `sign` is set, or else adds it.
void Products::addMiddle(Procedure &procedure, int half, Address middle, bool alwaysSubtract) {
  const auto quarter = [&](int which) { return result + which * half; };
  const auto withMiddle = [&](Pass &pass, int part) -> Pass & {
    return alwaysSubtract ? pass.subtract(middle + part * half, {carry3, part == 1})
                          : pass.addFlipped(middle + part * half, sign, continuing(carry3));
  };
  out_.comment("The inner quarters share the sum of the two that they replace.");
  if (!alwaysSubtract)
    out_("mov", carry3, sign);
  Pass lower;
  lower.load(quarter(1)).add(quarter(2), {carry1}).store(quarter(2)).add(quarter(0), {carry2});
  withMiddle(lower, 0).store(quarter(1)).write(procedure, half, chunk(half));

  out_("mov", small, carry1);
  out_("neg", small);
  Pass upper;
  upper.load(quarter(2)).addSmall(zero, zero, continuing(carry1));
  upper.add(quarter(3), continuing(carry2));
  withMiddle(upper, 1).store(quarter(2)).write(procedure, half, chunk(half));

  out_.comment("All the carries go to the top quarter.");
  out_("sub", small, carry1);
  out_("sub", small, carry2);
  out_(alwaysSubtract ? "add" : "sub", small, carry3);
  if (!alwaysSubtract)
    out_("add", small, sign);
  extendSign(out_, extension, small);
  Pass top;
  top.load(quarter(3)).addSmall(small, extension, {carry1}).store(quarter(3));
  top.write(procedure, half, chunk(half));
}

const Routine &Products::middle(int half) {
  return define("middle", half, "Completes a Karatsuba product at Z from the middle one at Y.",
                [&] {
                  Procedure procedure(out_, unary, 0);
                  addMiddle(procedure, half, operandA, /*alwaysSubtract=*/false);
                  return procedure.close();
                });
}

/// The lowest level runs most often, and has its passes in line. The others share theirs.
Pointers Products::writeKaratsuba(int half, bool squaring) {
  const bool inLine = half == leaf_;
  const Routine &product = squaring ? square(half) : multiply(half);
  Procedure procedure(out_, squaring ? unary : binary, 2 * half);
  const auto takeDifference = [&](Address from, Address to) {
    if (inLine)
      writeDifference(procedure, half, from, to);
    else
      procedure.call(difference(half), from, std::nullopt, to);
  };
  const auto multiplyInto = [&](Address to, Address a, Address b) {
    procedure.call(product, a, squaring ? std::nullopt : std::optional(b), to);
  };

  out_.comment("The differences of the halves wait where the result will be.");
  takeDifference(operandA, result);
  if (!squaring) {
    out_("mov", keptSign, sign);
    takeDifference(operandB, result + half);
    out_("eor", sign, keptSign);
    out_("com", sign);
    out_("push", sign);
  }
  out_.comment("The products of the differences, the low halves and the high halves.");
  multiplyInto(scratch, result, result + half);
  multiplyInto(result, operandA, operandB);
  multiplyInto(result + 2 * half, operandA + half, operandB + half);

  if (!squaring)
    out_("pop", sign);
  if (inLine) {
    procedure.bind(Y, Base::Scratch);
    addMiddle(procedure, half, scratch, /*alwaysSubtract=*/squaring);
  } else {
    if (squaring)
      out_("ldi", sign, 0xff);
    procedure.call(middle(half), scratch, std::nullopt, result);
  }
  return procedure.close();
}

const Routine &Products::multiply(int bytes) {
  const int half = bytes / 2;
  if (bytes > leaf_)
    multiply(half);
  if (half > leaf_) {
    difference(half);
    middle(half);
  }
  return define("multiply", bytes, "Z = Y * X.", [&] {
    if (bytes > leaf_)
      return writeKaratsuba(half, /*squaring=*/false);
    return bytes <= 10 ? writeSchoolbookLeaf(out_, bytes) : writeKaratsubaLeaf(out_, bytes);
  });
}

const Routine &Products::square(int bytes) {
  const int half = bytes / 2;
  if (bytes > leaf_)
    square(half);
  if (half > leaf_) {
    difference(half);
    middle(half);
  }
  return define("square", bytes, "Z = Y * Y.", [&] {
    return bytes > leaf_ ? writeKaratsuba(half, /*squaring=*/true) : writeSquareLeaf(out_, bytes);
  });
}

const Routine &Products::low(int bytes) {
  const char *purpose = "Z = the low half of Y * X.";
  if (bytes == leaf_)
    return define("low", bytes, purpose, [&] { return writeLowLeaf(out_, bytes); });
  const int half = bytes / 2;
  const Routine &whole = multiply(half), &part = low(half);
  return define("low", bytes, purpose, [&] {
    Procedure procedure(out_, binary, bytes);
    procedure.call(part, operandA, operandB + half, scratch);
    procedure.call(part, operandA + half, operandB, scratch + half);
    procedure.call(whole, operandA, operandB, result);
    procedure.bind(Y, Base::Scratch);
    Pass sum;
    sum.load(result + half).add(scratch, {carry1}).add(scratch + half, {carry2});
    sum.store(result + half).write(procedure, half, chunk(half));
    return procedure.close();
  });
}

const Routine &Products::high(int bytes) {
  const char *purpose = "Z = nearly the high half of Y * X, after one guard byte.";
  if (bytes == leaf_)
    return define("high", bytes, purpose, [&] { return writeHighLeaf(out_, bytes); });
  const int half = bytes / 2;
  const Routine &whole = multiply(half), &part = high(half);
  return define("high", bytes, purpose, [&] {
    const Address first = scratch, second = scratch + (half + 1), upper = result + 1;
    Procedure procedure(out_, binary, 2 * (half + 1));
    procedure.call(part, operandA, operandB + half, first);
    procedure.call(part, operandA + half, operandB, second);
    procedure.call(whole, operandA + half, operandB + half, upper);
    procedure.bind(Y, Base::Scratch);
    Pass().load(first).add(second, {carry1}).store(result).write(procedure, 1, 1);
    Pass sum;
    sum.load(upper).add(first + 1, continuing(carry1)).add(second + 1, {carry2});
    sum.store(upper).write(procedure, half, chunk(half));
    out_("neg", carry2);
    Pass rest;
    rest.load(upper + half).addSmall(carry2, zero, continuing(carry1));
    rest.store(upper + half).write(procedure, half, chunk(half));
    return procedure.close();
  });
}

} // namespace atomc::target::avr
