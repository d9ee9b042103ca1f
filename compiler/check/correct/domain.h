#pragma once

#include "check/correct/terms.h"
#include "machine/image.h"
#include "machine/interpreter.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLFunctionalExtras.h>

namespace atomc::audit::exact {

using machine::ByteOrder;

/// Nothing where the value is not known. It becomes a new input when it is read.
using Cell = std::optional<Word>;

/// A stretch of RAM.
struct Object {
  enum class Use {
    ReadOnly,
    Writable,
    /// An output may lie over any input, so no input can be read once it has been written.
    Input,
    Output,
    /// It may no longer be accessed.
    Gone,
  };

  Word address;
  std::uint32_t bytes = 0;
  Use use = Use::ReadOnly;
  /// From the last byte down, as far as any is known.
  std::vector<Cell> cells;
};

struct State {
  std::uint32_t pc = 0;
  std::array<Cell, machine::maxRegisters> registers;
  /// The first is the stack.
  std::vector<Object> objects;
  bool hasOutput = false;
};

/// Whether an address is neither a constant nor at a fixed distance from the objects.
inline bool mayVary(Word address) {
  return address.term && !is(address, Term::Op::Address);
}

/// Takes over the accesses at addresses that may vary.
class VaryingAddresses {
public:
  virtual ~VaryingAddresses() = default;
  /// Each list of values that they can have together. None of those varies.
  virtual std::vector<std::vector<Word>> valuesOf(llvm::ArrayRef<Word> addresses) = 0;
  virtual Word read(Word address, unsigned bytes, llvm::function_ref<Word(Word)> readAt) = 0;
  virtual void write(Word address, unsigned bytes, Word value, ByteOrder order) = 0;
};

/// Runs machine code on terms, along one path. It throws GaveUp at whatever it cannot follow: a
/// branch that is not decided, and any access outside the objects and the image's constants. So a
/// run that returns stands for every run of the call.
class ExactDomain : public machine::Interpreter<ExactDomain> {
public:
  using Word = exact::Word;

  explicit ExactDomain(const machine::Image &image);

  /// Forgets every object.
  void reset(Terms &terms);
  Terms &terms() const { return *terms_; }
  Word addObject(std::uint32_t bytes, unsigned alignment, Object::Use use);
  void setUse(Word address, Object::Use use) {
    state_.objects[terms_->placeOf(address).value().object].use = use;
  }
  /// The address of a function of the image.
  std::uint32_t find(const std::string &symbol) const;

  /// Acts as a caller under the C ABI. Each argument is at most as wide as a pointer.
  void beginCall(std::uint32_t function, llvm::ArrayRef<Part> arguments);
  /// Runs until the call returns, or until control next comes to one of the `stops`.
  void run();
  bool hasReturned() const { return next_ == architecture_.placement.exit; }
  /// After a return: the result. It gives up unless the call has kept the ABI.
  Word endCall(unsigned resultBytes);

  /// At the first instruction of a function: one of its arguments.
  Word argument(unsigned index, unsigned bytes);
  /// There too: goes to the return address.
  void leave();
  /// There too: has the effects of any function under the ABI that takes so many arguments.
  void returnAtOnce(unsigned arguments, Part result);

  /// There too: gives up unless a function of so many arguments may be handed these bytes. Gives
  /// their place, unless they are constants of the image.
  std::optional<Place> checkBuffer(Word address, std::uint32_t bytes, unsigned alignment,
                                   bool writes, unsigned arguments);

  /// Any number of bytes, as one word.
  Word read(Word address, unsigned bytes, ByteOrder order = {});
  void write(Word address, unsigned bytes, Word value, ByteOrder order = {});
  /// The same as the caller, which may fill any object.
  void fill(Place place, unsigned bytes, Word value, ByteOrder order = {});

  /// The offset counts modulo the size of a pointer, so it may be negative.
  Word advanced(Word address, Bits offset) const;
  /// A value in consecutive registers, the lowest part first.
  void spread(unsigned firstRegister, Word value, unsigned bytes);
  Word gather(unsigned firstRegister, unsigned bytes);

  /// The one value of a word, or else it gives up.
  Bits known(Word word, const char *use);

  State save();
  void restore(const State &state);
  /// Visits what the registers and the stack are known to hold.
  template <class Visit> void forEachCell(Visit visit) {
    for (const auto cells : {llvm::MutableArrayRef<Cell>(state_.registers),
                             llvm::MutableArrayRef<Cell>(state_.objects[0].cells)})
      for (Cell &cell : cells)
        if (cell)
          visit(*cell);
  }

  llvm::DenseSet<std::uint32_t> stops;
  /// The instructions that may still run.
  std::uint64_t stepsLeft = 0;
  /// Gives the value of a word that is no constant as a term, if it has only one.
  std::function<std::optional<Bits>(Word)> settle;
  /// Whether the flags that only a branch would use must be exact.
  bool branchesOnData = false;
  VaryingAddresses *varying = nullptr;
  /// A pointer to a function of the caller's, and what acts for it from its first instruction on.
  std::pair<Word, std::function<void()>> callback;

  // What rules use; see machine/domain.h.
  static constexpr bool isExact = true;
  Word get(unsigned index);
  void set(unsigned index, Word value) { state_.registers[index] = value; }
  bool approximateFlags(std::initializer_list<unsigned> flags, Word result, unsigned width);
  void forget(std::initializer_list<unsigned> flags);
  /// The instruction is only for a CPU with this bit of `features`.
  void demand(Bits feature) { demanded_ |= feature; }
  /// All such bits since the last reset.
  Bits demanded() const { return demanded_; }
  void setStackPointer(Word value, bool settled = true);
  Word load(Word address, unsigned bytes, ByteOrder order = {});
  void checkAligned(Word address, unsigned alignment);
  Word loadProgram(Word address, unsigned bytes);
  void store(Word address, unsigned bytes, Word value, ByteOrder order = {});
  bool decide(Word condition, machine::Choice /*choice*/) {
    return known(condition, "branches on");
  }
  void jumpThrough(Word codePointer) {
    usedReturnAddress_ = codePointer == returnAddress_;
    next_ = usedReturnAddress_ ? architecture_.placement.exit : codeAddress(codePointer);
  }
  void call(std::uint32_t address);
  void callThrough(Word codePointer);
  void timedBy(Word /*operand*/) {}
  [[noreturn]] void giveUp(const std::string &reason);
  void beginInstruction(machine::Insn /*instruction*/) { accesses_ = 0; }
  void endInstruction(machine::Insn /*instruction*/) {
    if (touchedStack_)
      releaseStack();
  }

private:
  std::uint32_t codeAddress(Word codePointer);
  Place placeOf(Word address, std::uint32_t bytes, bool writes);
  Cell &cellAt(Place place);
  Word constantsAt(std::uint32_t address, unsigned bytes, ByteOrder order);
  unsigned stackBytesOf(std::size_t arguments) const;
  void checkAccess(Word address, unsigned bytes);
  void releaseStack();
  Word stackArgument(unsigned index);
  void checkFixedRegisters();

  const machine::Image &image_;
  Terms *terms_ = nullptr;
  State state_;
  std::array<Cell, machine::maxRegisters> atEntry_;
  /// It is not known, so that the proof holds for every caller.
  Word returnAddress_;
  bool usedReturnAddress_ = false;
  /// The stack from here on is the caller's.
  std::uint32_t stackEnd_ = 0;
  unsigned accesses_ = 0;
  Bits demanded_ = 0;
  bool touchedStack_ = false;
  /// The instructions that have ended since the stack pointer last pointed into the stack.
  unsigned unsettledSteps_ = 0;
};

} // namespace atomc::audit::exact
