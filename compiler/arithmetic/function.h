#pragma once

#include "arithmetic/method.h"

#include <llvm/ADT/StringRef.h>

#include <map>
#include <optional>
#include <set>
#include <string>

namespace atomc::arithmetic {

/// Terms over the parameters, in the language of runtime/include/contracts.terms. An empty term is
/// true: it demands or promises nothing.
struct Contract {
  std::string needs;
  std::string gives;
  /// What it gives for any numbers, as long as its secret control is as it needs.
  std::string always;
  /// The parameters that may be the very same array. Otherwise, what is written overlaps nothing.
  std::set<std::string> mayAlias;
  /// The entries of each parameter that is a table, and the bytes of each array that is not as
  /// long as the modulus.
  std::map<std::string, std::string> tables;
  std::map<std::string, std::string> lengths;
};

/// The declaration of a function of the runtime. A folder under runtime/ has those of its files in
/// functions.def, and a generator makes one for each function that it writes.
struct Function {
  /// Such as "void ATOMC_FN(mul)(atomc_limb *r, ...)".
  std::string prototype;
  /// Its file of C, or its assembly. A folder's table leaves it out: that of f is f.c.
  std::string text;
  /// The stack that it takes besides `scratch` and, if it is in C, a small frame.
  unsigned stackBytes = 0;
  /// The "f" of each ATOMC_FN(f) that it calls, and "below:f" for ATOMC_BELOW(f).
  std::set<std::string> callees;
  /// The elements that it holds on the stack, of its own layer and of that below. These and the
  /// callees include those of the static functions in its file.
  unsigned scratch = 0;
  unsigned belowScratch = 0;
  /// Whether it needs runtime/include/lanes.h.
  bool usesLane = false;
  /// As in target::KernelSet.
  bool changesPlatformRegister = false;
  Contract contract;
  /// Whether it is C that is proved by itself, so that its contract can stand in for its calls.
  bool provedApart = false;
  /// Unless it names another one or is proved apart, that of its layer applies.
  Method method = Method::Numbers;
  /// Known once a program has reached it: its name and that of its layer, the limbs of its
  /// elements, and whether it is assembly.
  std::string name, layer;
  unsigned limbs = 0;
  bool inAssembly = false;
  /// Also then: whether another function's proof rests on its contract on elements.
  bool isOperation = false;
  /// The same for its contract on Montgomery's own elements, where a layer has put others in their
  /// place.
  bool isBaseOperation = false;
};

using FunctionTable = std::map<std::string, Function>;

/// The table of each folder under runtime/, with every text and prototype filled in. That of
/// "include" has no texts, but says what the functions of one name have in common.
const std::map<std::string, FunctionTable> &runtimeTables();

/// The declaration in that last table, with which a generator starts its own.
inline Function interfaceOf(const std::string &name) {
  return runtimeTables().at("include").at(name);
}

/// The text of a file, by its path under runtime/.
std::optional<llvm::StringRef> runtimeFile(const std::string &path);

} // namespace atomc::arithmetic
