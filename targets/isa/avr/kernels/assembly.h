#pragma once

#include "targets/isa/assembly_text.h"
#include "targets/isa/inner_routine.h"

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace atomc::target::avr {

/// A general register, or the pair that starts at it.
struct Reg {
  int number = 0;

  constexpr Reg operator+(int offset) const { return {number + offset}; }
  bool operator==(const Reg &) const = default;
};

constexpr Reg r0{0}, r1{1};
/// The pointer pairs. Only Y and Z take a displacement, of up to `maxDisplacement`.
constexpr Reg X{26}, Y{28}, Z{30};
constexpr int maxDisplacement = 63;
/// Where avr-gcc passes the first four arguments of up to two bytes. The first is the result too.
constexpr Reg argument1{24}, argument2{22}, argument3{20}, argument4{18};
/// The I/O addresses of the stack pointer.
constexpr int stackLow = 0x3d, stackHigh = 0x3e;
/// What a call pushes on an ATmega2560.
constexpr unsigned returnAddressBytes = 3;

/// `count` registers from `first` on.
std::vector<Reg> registers(Reg first, unsigned count);

/// Those that a C function must preserve.
std::vector<Reg> calleeSaved();

/// Memory operands: `Z`, `Z+`, `-Z` and `Z+5`.
std::string at(Reg pointer);
std::string postIncrement(Reg pointer);
std::string preDecrement(Reg pointer);
std::string displaced(Reg pointer, int displacement);

/// A place in the code.
struct Label {
  std::string name;
  /// In words from the start of the file.
  unsigned position = 0;
};

/// Code that can be called.
struct Function {
  Label entry;
  /// With its return address, and with what it calls.
  unsigned stackBytes = 0;
};

/// The text of an assembly file. It follows the size of the code and the depth of the stack.
class Assembly : public AssemblyText {
public:
  explicit Assembly(std::string prefix) : prefix_(std::move(prefix)) {}

  /// One instruction. Operands are registers, integers or text.
  template <class... Operands> void operator()(std::string_view name, const Operands &...operands) {
    instruction(name, {spell(operands)...});
  }

  /// Starts the function PREFIX + name. Only exported ones follow the C ABI.
  void begin(const std::string &name, std::string_view purpose, bool exported = false);
  /// Writes `ret`, and ends the function.
  Function end();
  /// Ends the function with a jump to another.
  Function endIn(const Function &next);
  /// Ends the function by running on into the one that `writeNext` writes.
  Function endBefore(const std::function<Function()> &writeNext);
  /// Leaves the function for another, with nothing on the stack.
  void jump(const Function &next);
  void call(const Function &function);

  /// Notes bytes that the lemma of the current function speaks of, as they are here.
  void mark(Mark mark);
  /// Gives a function that has ended its contract, with the marks since the last one.
  void promise(const Function &function, InnerRoutine contract);
  const std::vector<InnerRoutine> &innerRoutines() const { return innerRoutines_; }

  /// A label here.
  Label label();
  /// A branch such as "ne" to an earlier label, however far.
  void branchBack(std::string_view condition, const Label &target);
  /// Code that runs unless the branch is taken. It is at most 63 words.
  void unless(std::string_view condition, const std::function<void()> &body);
  /// Runs the body `count` times and leaves the carry flag alone. The counter is r16 or above, and
  /// takes a pair for more than 256.
  void repeat(unsigned count, Reg counter, const std::function<void()> &body);

  /// Adds to a pair at r16 or above.
  void addToPair(Reg pair, int amount);
  void push(const std::vector<Reg> &saved);
  /// Undoes `push` of the same list.
  void pop(const std::vector<Reg> &saved);
  /// Lowers the stack pointer, or raises it for a negative amount. The pair gets its new value.
  void growStack(int bytes, Reg pair);
  /// What the current function has put on the stack.
  unsigned stackDepth() const { return depth_; }

private:
  static std::string spell(Reg reg) { return "r" + std::to_string(reg.number); }
  using AssemblyText::spell;
  void instruction(std::string_view name, const std::vector<std::string> &operands);
  std::string newLabelName();
  bool inRelativeReach(const Label &target) const;
  void changeDepth(int bytes);
  Function finish();

  std::string prefix_;
  unsigned position_ = 0;
  unsigned labels_ = 0;
  Function current_;
  unsigned depth_ = 0;
  std::vector<Mark> marks_;
  std::vector<InnerRoutine> innerRoutines_;
};

} // namespace atomc::target::avr
