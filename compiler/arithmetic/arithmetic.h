#pragma once

#include "arithmetic/function.h"
#include "support/diagnostic.h"
#include "targets/chips/target.h"

#include <functional>
#include <map>

/// An arithmetic is a stack of layers on the Montgomery runtime of runtime/mp. A layer replaces
/// functions of runtime/include/ and adds its own. The driver calls the topmost of each name, and
/// only what it reaches is emitted.
namespace atomc::arithmetic {

/// Before a name that the driver calls: the function of the layer below the top, if it has one.
constexpr const char *belowPrefix = "below:";

/// A size that holds for every width of limb: so many elements of the layer below, and bytes.
struct Extent {
  unsigned elements = 0;
  unsigned bytes = 0;

  bool operator==(const Extent &) const = default;
};

/// In the C of a layer,
/// - ATOMC_FN(f) is the layer's own f if it has one, and else that of the layer below;
/// - ATOMC_BELOW(f) is always that of the layer below;
/// - ATOMC_LIMBS and ATOMC_BELOW_LIMBS are the limbs of an element of each.
/// If the size of an element changes, copy, cmov, cswap, gather and load default to portable C of
/// the new size. The files of runtime/elements and runtime/lanes are written on elements of any
/// kind, so they belong to the highest layer that has its own `mul`.
struct Layer {
  /// A C identifier in lower case. The symbol of f is PREFIX + name + "_f".
  std::string name;
  /// Folders under runtime/ with its files; an earlier one hides a later.
  std::vector<std::string> folders;
  /// Generated headers for #include "...", and generated functions in C. They hide the folders'.
  std::map<std::string, std::string> files;
  FunctionTable functions;
  /// Functions in assembly, which follows the kernels in their file. They hide those in C.
  FunctionTable foreign;
  /// Functions that have no meaning here, each with the error for a program that reaches it.
  std::map<std::string, Diagnostic> refused;
  /// What this instance adds to the `stackBytes` that a folder declares for a function.
  std::map<std::string, unsigned> extraStackBytes;
  Extent element{.elements = 1};
  /// What it adds to the member `extra` of `atomc_modulus`. Of two layers that do, the upper has
  /// the start of that array and the lower its end.
  Extent extra;
  /// What it adds to contracts.terms, or changes there.
  std::string terms;
  /// How its functions are proved, apart from those that are `provedApart`.
  Method method = Method::Numbers;
  /// What it changes in the elements.terms of the layers below. Without it, no function on its
  /// elements is proved.
  std::optional<std::string> elementTerms;
};

/// How much an arithmetic with `add_lazy` and `sub_lazy` lets sums grow before it reduces them: the
/// largest product of the magnitudes of two operands (growth.h), or 0 for any other arithmetic.
struct Headroom {
  unsigned plain = 0;
  /// For `mul_shifted` and `mul_masked`.
  unsigned masked = 0;
};

struct LayerRequest {
  const target::Target &target;
  /// As in RuntimeRequest.
  std::string prefix;
  unsigned modulusBits = 0;
  target::Optimize optimize = target::Optimize::Speed;
  std::optional<mpz_class> fixedModulus;
  /// The limbs of an element of the layer below. On a portable target that is at the default
  /// width, and generated C must hold for any.
  unsigned belowLimbs = 0;
  Headroom headroom;
  /// As in KernelSet.
  unsigned inverseLimbs = 0;
};

/// Whether a selection must give another form of the chosen element than the stored one, as
/// `--protect power` asks. An arithmetic that cannot do so says it in its `powerLeaks`. A Scaled
/// selection gives a multiple of the element, which only some schedules allow: see ir/scaling.h.
enum class Forms { Any, Fresh, Scaled };

struct Arithmetic {
  /// What --arith calls it.
  std::string name = "montgomery";
  /// From the bottom up.
  std::vector<std::function<Layer(const LayerRequest &)>> layers;
  Headroom headroom;
  /// If not 0, the kernels serve any modulus that is this much longer, and none is built into them.
  unsigned spareBits = 0;
  /// Whether `mul_pair` takes the two products of a `||`.
  bool pairsProducts = false;
  /// False if the user links a part of it.
  bool isComplete = true;
  /// What the header must add to its assumptions.
  std::string assumption;
  /// What was asked of it.
  Forms forms = Forms::Any;
  /// With Forms::Scaled: so many doublings take every base of small order to infinity.
  unsigned smallOrderBits = 0;
  /// Sentences for the header: what `--protect power` does not hide of these elements.
  std::vector<std::string> powerLeaks;
  /// JSON for the manifest, from which the same arithmetic can be made again.
  std::string parameters;
  /// Further files of the output folder, by name.
  std::map<std::string, std::string> files;
};

} // namespace atomc::arithmetic
