#include "targets/isa/avr/kernels/products.h"

#include "targets/isa/avr/kernels/contracts.h"
#include "targets/isa/avr/kernels/leaves.h"

namespace atomc::target::avr {
namespace {

constexpr Reg carry1{22}, carry2{23};

} // namespace

const Routine &Products::define(const std::string &name, int bytes, std::string_view purpose,
                                const std::optional<InnerRoutine> &contract, const Body &body) {
  if (const auto known = routines_.find({name, bytes}); known != routines_.end())
    return known->second;
  out_.begin(name + "_" + std::to_string(bytes), purpose);
  const Pointers pointers = body();
  const Function function = out_.end();
  if (contract)
    out_.promise(function, *contract);
  return routines_[{name, bytes}] = {function, pointers};
}

int Products::shortChunk() const {
  return leaf_ % 2 == 0 ? leaf_ / 2 : leaf_;
}

int Products::chunk(int bytes) const {
  return bytes > 2 * leaf_ ? shortChunk() : leaf_;
}

const Routine &Products::difference(int bytes) {
  const char *purpose = "Z = |low half of Y - high half|, and r20 its sign.";
  return define("difference", bytes, purpose, differenceContract(bytes), [&] {
    Procedure procedure(out_, unary, 0);
    writeDifference(procedure, operandA, result, bytes, chunk(bytes));
    return procedure.close();
  });
}

const Routine &Products::middle(int half) {
  return define("middle", half, "Completes a product at Z from the middle one at Y.", {}, [&] {
    Procedure procedure(out_, unary, 0);
    writeMiddle(procedure, operandA, half, chunk(half));
    return procedure.close();
  });
}

// The level just above the leaves runs most often, and has its linear steps in line. The others
// share theirs between products and squares.

void Products::finishKaratsuba(Procedure &procedure, int half, bool squaring) {
  if (half == leaf_) {
    procedure.bind(Y, Base::Scratch);
    writeHeldMiddle(procedure, scratch, half, squaring);
    return;
  }
  if (squaring)
    out_("ldi", sign, 0xff);
  procedure.call(middle(half), scratch, std::nullopt, result);
}

Pointers Products::writeMultiply(int half) {
  const Routine &product = multiply(half);
  Procedure procedure(out_, binary, 2 * half);
  const auto takeDifference = [&](Address from, Address to) {
    if (half == leaf_)
      writeDifference(procedure, from, to, half, half);
    else
      procedure.call(difference(half), from, std::nullopt, to);
  };
  out_.comment("The differences of the halves wait where the result will be.");
  takeDifference(operandA, result);
  out_("mov", keptSign, sign);
  takeDifference(operandB, result + half);
  out_("eor", sign, keptSign);
  out_("com", sign);
  out_("push", sign);
  out_.comment("The products of the differences, the low halves and the high halves.");
  procedure.call(product, result, result + half, scratch);
  procedure.call(product, operandA, operandB, result);
  procedure.call(product, operandA + half, operandB + half, result + 2 * half);
  out_("pop", sign);
  finishKaratsuba(procedure, half, /*squaring=*/false);
  return procedure.close();
}

Pointers Products::writeSquare(int half) {
  const Routine &product = square(half);
  // The leaves keep Y, so just above them the operand needs no place in the frame.
  Procedure procedure(out_, half == leaf_ ? std::vector{unary.back()} : unary, 2 * half);
  procedure.assume(Y, operandA);
  out_.comment("The squares of the difference of the halves, the low half and the high half.");
  if (half == leaf_) {
    writeDifference(procedure, operandA, std::nullopt, half, half);
    procedure.call(heldSquare(), operandA, std::nullopt, scratch);
  } else {
    procedure.call(difference(half), operandA, std::nullopt, result);
    procedure.call(product, result, std::nullopt, scratch);
  }
  procedure.call(product, operandA, std::nullopt, result);
  procedure.call(product, operandA + half, std::nullopt, result + 2 * half);
  finishKaratsuba(procedure, half, /*squaring=*/true);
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
  return define("multiply", bytes, "Z = Y * X.", multiplyContract(bytes), [&] {
    if (bytes > leaf_)
      return writeMultiply(half);
    return bytes <= 10 ? writeSchoolbookLeaf(out_, bytes) : writeKaratsubaLeaf(out_, bytes);
  });
}

const Routine &Products::heldSquare() {
  return define("square_held", leaf_, "Z = the square of the number in r4 and up.", {},
                [&] { return writeSquareLeaf(out_, leaf_); });
}

const Routine &Products::squareLeaf() {
  const auto [leaf, isNew] = routines_.try_emplace({"square", leaf_});
  if (isNew) {
    out_.begin("square_" + std::to_string(leaf_), "Z = Y * Y. It runs on into the next routine.");
    for (int i = 0; i < leaf_; ++i)
      out_("ldd", heldNumber + i, displaced(Y, i));
    const Function function = out_.endBefore([&] { return heldSquare().function; });
    leaf->second = {function, heldSquare().pointers};
    out_.promise(function, squareContract(leaf_));
  }
  return leaf->second;
}

const Routine &Products::square(int bytes) {
  if (bytes == leaf_)
    return squareLeaf();
  const int half = bytes / 2;
  square(half);
  if (half > leaf_) {
    difference(half);
    middle(half);
  }
  return define("square", bytes, "Z = Y * Y.", squareContract(bytes),
                [&] { return writeSquare(half); });
}

const Routine &Products::lowOfTwoLeaves() {
  const Routine &whole = multiply(leaf_);
  const Routine &addLow = define("add_low", leaf_, "Z += Y * X, without the high half.", {},
                                 [&] { return writeLowLeaf(out_, leaf_); });
  return define("low", 2 * leaf_, "Z = the low half of Y * X.", lowContract(2 * leaf_), [&] {
    Procedure procedure(out_, binary, 0);
    out_.push({X, X + 1});
    procedure.call(whole, operandA, operandB, result);
    out_.pop({X, X + 1});
    procedure.assume(X, operandB);
    procedure.call(addLow, operandA + leaf_, operandB, result + leaf_);
    procedure.call(addLow, operandA, operandB + leaf_, result + leaf_);
    return procedure.close();
  });
}

const Routine &Products::low(int bytes) {
  const int half = bytes / 2;
  if (half == leaf_)
    return lowOfTwoLeaves();
  const Routine &whole = multiply(half), &part = low(half);
  return define("low", bytes, "Z = the low half of Y * X.", lowContract(bytes), [&] {
    Procedure procedure(out_, binary, bytes);
    procedure.call(part, operandA, operandB + half, scratch);
    procedure.call(part, operandA + half, operandB, scratch + half);
    procedure.call(whole, operandA, operandB, result);
    procedure.bind(Y, Base::Scratch);
    Pass sum;
    sum.load(result + half).add(scratch, {carry1}).add(scratch + half, {carry2});
    sum.store(result + half).write(procedure, half, shortChunk());
    return procedure.close();
  });
}

const Routine &Products::high(int bytes) {
  const char *purpose = "Z = nearly the high half of Y * X, after one guard byte.";
  const InnerRoutine contract = highContract(bytes, leaf_);
  if (bytes == leaf_)
    return define("high", bytes, purpose, contract, [&] { return writeHighLeaf(out_, bytes); });
  const int half = bytes / 2;
  const Routine &whole = multiply(half), &part = high(half);
  return define("high", bytes, purpose, contract, [&] {
    const Address first = scratch, second = scratch + (half + 1), upper = result + 1;
    Procedure procedure(out_, binary, 2 * (half + 1));
    procedure.call(part, operandA, operandB + half, first);
    procedure.call(part, operandA + half, operandB, second);
    procedure.call(whole, operandA + half, operandB + half, upper);
    procedure.bind(Y, Base::Scratch);
    Pass().load(first).add(second, {carry1}).store(result).write(procedure, 1, 1);
    Pass sum;
    sum.load(upper).add(first + 1, continuing(carry1)).add(second + 1, {carry2});
    sum.store(upper).write(procedure, half, shortChunk());
    out_("neg", carry2);
    Pass rest;
    rest.load(upper + half).addSmall(carry2, zero, continuing(carry1));
    rest.store(upper + half).write(procedure, half, shortChunk());
    return procedure.close();
  });
}

} // namespace atomc::target::avr
