#pragma once

#include "arithmetic/function.h"
#include "targets/isa/inner_routine.h"

#include <gmpxx.h>
#include <llvm/Support/JSON.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace atomc::audit::exact {

using arithmetic::Method;

/// A function of the runtime, as the image has it.
struct Routine {
  std::string symbol;
  std::string prototype;
  /// It has none if `gives` is empty.
  arithmetic::Contract contract;
  /// The limbs of the arrays that it takes.
  unsigned limbs = 0;
  /// Only for an inner routine.
  std::optional<target::Interior> interior;
  Method method = Method::Numbers;
};

/// What the machine code of one compiled schedule should do. A manifest keeps it, under "proof".
struct Specification {
  /// Of the generated function.
  std::string name;
  /// The schedule, which is proved, as source text; or else why the driver has no proof.
  std::string schedule;
  std::string obstacle;
  unsigned exponentBits = 0;
  /// The sizes, and the words in which all contracts are written.
  std::string vocabulary;
  /// What an element is, and what a context holds. It is empty if that is not known.
  std::string elements;
  /// The same for Montgomery's own arithmetic, on which another may rest.
  std::string baseElements;
  /// What only the kernels call, each after those that it calls.
  std::vector<Routine> innerRoutines;
  /// The functions in assembly that have contracts on numbers.
  std::vector<Routine> kernels;
  /// The functions in C that are proved apart from their callers, each after those that it calls.
  std::vector<Routine> pieces;
  /// Likewise, those with contracts on elements that the runtime's own functions rest on.
  std::vector<Routine> operations;
  /// Likewise, with contracts on `baseElements`.
  std::vector<Routine> baseOperations;
  /// What the driver calls, with contracts on elements.
  std::vector<Routine> calls;
  /// Whether NAME takes the modulus, and so has NAME_init, NAME_exp and NAME_wipe beside it.
  bool takesModulus = false;
  /// The further functions of the header.
  std::vector<std::string> otherFunctions;
  /// Where the driver is not in the image: each `count` that it passes to a kernel.
  std::vector<unsigned> tableLengths;
  /// The further parts of the code, each with the reason why no proof is tried.
  std::map<std::string, std::string> untried;
  /// If the base is built in: its bytes as one number.
  std::optional<mpz_class> base;
  /// The runtimes of an operation's other parts, each of which is proved by itself.
  std::vector<Specification> parts;
};

llvm::json::Value toJson(const Specification &specification);
/// A malformed one is an Error.
Specification specificationFromJson(const llvm::json::Value &json);

} // namespace atomc::audit::exact
