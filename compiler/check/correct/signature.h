#pragma once

#include "check/correct/domain.h"
#include "check/correct/formula.h"
#include "check/correct/inner.h"
#include "check/correct/specification.h"

/// How the names in a contract lie in a call's registers and memory.
namespace atomc::audit::exact {

struct Parameter {
  std::string name;
  bool isPointer = false;
  bool written = false;
  /// Of a value, or of all that a pointer points to.
  unsigned bytes = 0;
  unsigned alignment = 1;
  /// That of a length, or 0 for a null pointer. The parameter then has no slots.
  std::optional<Bits> constant;
};

/// One number of a contract: a value, an array, an entry of a table, or a member of one of those or
/// of a context.
struct Slot {
  /// Before the call, and after it. The second is empty unless it is written.
  std::string input;
  std::string output;
  unsigned parameter = 0;
  unsigned offset = 0;
  unsigned bytes = 0;
  ByteOrder order = ByteOrder::Little;
  bool inContext = false;
};

/// A routine's contract for the calls that agree in their lengths and their null pointers.
struct Signature {
  std::vector<Parameter> parameters;
  std::vector<Slot> slots;
  /// The arrays and entries that are split into members. Only their inputs have names.
  std::vector<Slot> wholes;
  unsigned resultBytes = 0;
  Formula needs, gives, always, lemma;
  std::set<std::string> mayAlias;
  /// The names in the formulas.
  std::set<std::string> mentioned;
};

/// The values of the parameters that have a `constant`.
using Shape = std::map<std::string, Bits>;

/// The words of a call, by their names in its contract.
using Words = std::map<std::string, Word>;

/// A routine whose contract can stand in for its calls.
class Callee {
public:
  /// A kernel's `atomc_modulus` is only that. Any other's is the start of a context.
  Callee(const Routine &routine, const Vocabulary &vocabulary, bool isKernel,
         unsigned pointerBytes);

  const Routine &routine() const { return routine_; }
  const Vocabulary &vocabulary() const { return vocabulary_; }
  const Signature &signatureFor(const Shape &shape);
  /// Whether its calls must be seen to know their lengths.
  bool hasLengths() const;

  /// An inner routine has these once it is proved, or else the reason why it is not.
  std::optional<Effects> effects;
  std::string gap;

  struct Call {
    const Callee *callee = nullptr;
    const Signature *signature = nullptr;
    Shape shape;
    std::vector<Word> arguments;
    /// The inputs that the contract mentions, and a new term for each output.
    Words words;
  };

  /// At its first instruction: reads a call. Throws GaveUp unless its buffers are as the contract
  /// demands.
  Call enter(ExactDomain &core);
  /// Stores the outputs, and returns.
  static void leave(ExactDomain &core, const Call &call);

private:
  struct Declared {
    std::string name;
    std::string type;
    bool isPointer = false;
    bool isConstant = false;
  };

  unsigned sizeOf(const Formula &formula, const Shape &shape) const;
  void addSlots(Signature &signature, const Declared &declared, const Shape &shape) const;

  const Routine &routine_;
  const Vocabulary &vocabulary_;
  bool isKernel_;
  unsigned pointerBytes_;
  unsigned limbBytes_;
  std::vector<Declared> declared_;
  std::set<std::string> lengths_;
  std::map<Shape, Signature> signatures_;
};

/// The values of those words that are constants.
Values constantsAmong(const Words &words);

/// Whether a conjunct of `needs` is about secret control, whose values are tried one by one.
bool isControl(const Formula &conjunct);

} // namespace atomc::audit::exact
