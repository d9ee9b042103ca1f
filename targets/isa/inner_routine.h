#pragma once

#include <map>
#include <string>
#include <vector>

/// What a generator tells the proof of its kernels. All of it is checked, and none is trusted.
namespace atomc::target {

/// Bytes that a lemma speaks of, as they are when control comes to one place.
struct Mark {
  /// Marks of one name at one place are the parts of a number, the lowest first.
  std::string name;
  /// What `offset` counts from: a parameter's array, "stack" for the stack pointer, or "registers".
  std::string base;
  unsigned offset = 0;
  unsigned bytes = 0;
  /// Whether they are signed. They then count with their top bit inverted, as a natural number.
  bool isSigned = false;
  /// In bytes from the start of the routine.
  unsigned place = 0;
};

/// How an inner routine is called, and a step on the way to its contract.
struct Interior {
  /// For each parameter, the lowest register of its pointer, and where in its array that points.
  std::vector<unsigned> registers;
  std::vector<unsigned> offsets;
  /// The register that holds zero at a call.
  unsigned zero = 0;
  /// The result, if there is one, is a bit. Its copies fill this register.
  unsigned result = 0;
  /// In the order in which they are passed. The lemma is about them and the inputs, and is all that
  /// is remembered of them after the last.
  std::vector<Mark> marks;
  std::string lemma;
};

/// A routine that only the kernels call. The other members are as in arithmetic::Function.
struct InnerRoutine {
  std::string symbol;
  std::string prototype;
  unsigned limbs = 0;
  std::string needs;
  std::string gives;
  std::map<std::string, std::string> lengths;
  Interior interior;
};

} // namespace atomc::target
