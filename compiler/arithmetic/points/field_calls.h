#pragma once

#include "arithmetic/arithmetic.h"
#include "arithmetic/points/field_program.h"

#include <set>
#include <string>

namespace atomc::arithmetic {

/// A function's parameters: `r` if the program stores anything, its operands, then the modulus.
struct Signature {
  std::string name;
  std::vector<std::string> operands;
  /// Whether the last is the whole context.
  bool takesContext = false;
  /// The parameters that are points of runtime/curve/coded, with a limb after each coordinate.
  std::set<std::string> coded;
  /// Whether it makes `r` such a point, with no flag.
  bool seals = false;
};

/// Where a layer keeps what programs read.
struct Storage {
  /// The coordinates of a point, which its flag follows.
  unsigned coordinates = 0;
  /// The elements in `extra`, in order. Writing a function adds those that it needs.
  std::vector<mpz_class> constants;
  /// The field's, which decides how far coordinates are reduced.
  Headroom headroom;
  /// What a compiler needs to keep a mask or an address in a frame.
  unsigned wordBytes = 0;

  unsigned indexOf(const mpz_class &constant);
};

/// The address of a field element in an array of them, in C.
std::string elementAt(const std::string &array, unsigned index);

/// Spells a program as calls of the layer below. The result may be the same array as any operand.
/// Temporaries are reused, and a value goes straight to the result where that is safe.
Function writeFunction(const FieldProgram &program, const Signature &signature, Storage &storage);

} // namespace atomc::arithmetic
