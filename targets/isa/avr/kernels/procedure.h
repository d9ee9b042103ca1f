#pragma once

#include "targets/isa/avr/kernels/assembly.h"

#include <array>
#include <optional>

/// The inner routines of the fast products have their own convention. They take the operands a and
/// b in Y and X and the place of the result in Z, keep r2 zero, and preserve no other register.
namespace atomc::target::avr {

constexpr Reg zero{2};
/// The first of the 16 registers in which a leaf-sized number, or a chunk of a longer one, is held.
constexpr Reg heldNumber{4};

/// The memory that a routine knows: its arguments, and its scratch space on the stack.
enum class Base { A, B, Result, Modulus, Scratch };

struct Address {
  Base base = Base::Scratch;
  int offset = 0;

  constexpr Address operator+(int more) const { return {base, offset + more}; }
};

constexpr Address operandA{Base::A}, operandB{Base::B}, result{Base::Result}, scratch{};

/// What X, Y and Z hold, where that is known.
struct Pointers {
  std::array<std::optional<Address>, 3> held;

  std::optional<Address> &operator[](Reg pointer) { return held[(pointer.number - X.number) / 2]; }
};

struct Routine {
  Function function;
  /// When it returns.
  Pointers pointers;
};

/// Writes the body of a routine that calls others. It keeps its arguments and its scratch space on
/// the stack, and follows the pointer registers so as to move them as little as it can.
class Procedure {
public:
  /// The pair in which a base arrives.
  struct Parameter {
    Base base;
    Reg pair;
  };

  /// Opens the frame, through the free pair `spare`. With no scratch space there is no frame, and
  /// the parameters must stay in their registers.
  Procedure(Assembly &out, const std::vector<Parameter> &parameters, unsigned scratchBytes,
            Reg spare = argument1);
  /// Closes the frame, through r25:r24, and returns what the pointers hold.
  Pointers close();

  Assembly &out() { return out_; }

  /// Notes what a pointer holds, such as an argument that needs no place in the frame.
  void assume(Reg pointer, Address address) { pointers_[pointer] = address; }
  /// Frees a pointer's registers for other use.
  void forget(Reg pointer) { pointers_[pointer].reset(); }
  void point(Reg pointer, Address address);
  /// Makes the pointer hold some address from this base.
  void bind(Reg pointer, Base base);
  /// Moves the pointer that holds the base, if it must, so that `bytes` bytes are in reach.
  /// That changes the flags.
  Reg reach(Address address, int bytes);
  /// A byte in reach. X must go through them in order.
  void load(Reg to, Reg pointer, Address address);
  void store(Reg pointer, Address address, Reg from);

  /// Runs the body `count` times, with every base that it uses `stride` further on each time.
  void sweep(unsigned count, int stride, const std::vector<Address> &firstUses, Reg counter,
             const std::function<void()> &body);

  void call(const Routine &routine, Address a, std::optional<Address> b, Address to);
  /// As Assembly::mark, for bytes of the scratch space.
  void mark(const std::string &name, Address address, int bytes);

private:
  std::optional<Reg> holder(Base base, Reg preferred = Z);
  void pointAtStack(Reg pointer);
  void reload(Reg pointer, Base base);
  std::string operand(Reg pointer, Address address);

  Assembly &out_;
  Pointers pointers_;
  /// The saved parameters, each two bytes below the last, starting just under the scratch space.
  std::vector<Base> saved_;
  /// The stack depth before the frame, and at the start of the scratch space.
  unsigned outerDepth_;
  unsigned scratchDepth_ = 0;
};

/// Sets `mask` to all ones if the signed byte is negative, and to zero if not.
void extendSign(Assembly &out, Reg mask, Reg value);

/// The parameters of a routine with two operands, and with one.
inline const std::vector<Procedure::Parameter> binary{
    {Base::A, Y}, {Base::B, X}, {Base::Result, Z}};
inline const std::vector<Procedure::Parameter> unary{{Base::A, Y}, {Base::Result, Z}};

} // namespace atomc::target::avr
