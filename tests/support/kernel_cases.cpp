#include "tests/support/kernel_cases.h"

#include "support/number.h"
#include "tests/support/operands.h"

#include <algorithm>
#include <optional>

namespace atomc::test {
namespace {

using target::Kernel;

/// One call, and the memory and result that it must leave.
class Case {
public:
  Case(Kernel kernel, const KernelShape &shape, Operands &operands)
      : shape(shape), operands(operands), limbBytes(shape.limbBits / 8),
        numberBytes(shape.limbs * limbBytes), radix(mpz_class(1) << 8 * numberBytes),
        n(shape.modulus ? *shape.modulus : operands.modulus()) {
    call.kernel = kernel;
    placeModulus();
    build();
  }

  std::string run(const KernelCaller &caller) {
    std::vector<std::uint8_t> expected = call.memory;
    for (const auto &[offset, value] : stores)
      write(expected, offset, value, numberBytes);
    const std::uint64_t returned = caller(call) & ones();
    if (result && returned != (*result ? ones() : 0))
      return describe() + " returned " + toHex(returned);
    if (call.memory == expected)
      return {};
    const auto wrong = std::ranges::mismatch(call.memory, expected).in1 - call.memory.begin();
    std::string text = describe() + " left byte " + std::to_string(wrong) + " wrong";
    for (const auto &[offset, value] : stores)
      text += "\n  expected " + toHex(value) + "\n  found    " + toHex(read(offset));
    return text;
  }

private:
  using Place = std::uint64_t;

  void build() {
    switch (call.kernel) {
    case Kernel::Mul:
      return multiplication();
    case Kernel::Sqr:
      return unary("sqr", [&](const mpz_class &a) -> mpz_class { return a * a * inverse(radix); });
    case Kernel::Half:
      return unary("half", [&](const mpz_class &a) -> mpz_class { return a * inverse(2); });
    case Kernel::Add:
      return modularSum("add", 1);
    case Kernel::Sub:
      return modularSum("sub", -1);
    case Kernel::AddLimbs:
      return plainSum("add_limbs", 1);
    case Kernel::SubLimbs:
      return plainSum("sub_limbs", -1);
    case Kernel::Copy:
      return move("copy");
    case Kernel::Cmov:
      return move("cmov");
    case Kernel::Cswap:
      return move("cswap");
    case Kernel::Gather:
      return gather();
    case Kernel::ShiftRight:
      return shiftRight();
    case Kernel::IsZero:
      return isZero();
    }
  }

  void multiplication() {
    call.name = "mul";
    const Place b = place(operands.below(n + 1));
    const unsigned choice = operands.choose(6);
    const Place a = choice == 0 ? b : place(choice == 1 ? cofactorOf(read(b)) : operands.number());
    const Place r = resultPlace({a, b});
    pass({r, a, b, modulus});
    stores = {{r, read(a) * read(b) * inverse(radix) % n}};
  }

  /// Makes the product with b an extreme value, where the final correction decides.
  mpz_class cofactorOf(const mpz_class &b) {
    return gcd(b, n) == 1 ? mpz_class(operands.below(n) * radix * inverse(b) % n) : b;
  }

  void unary(const char *name, const std::function<mpz_class(const mpz_class &)> &operation) {
    call.name = name;
    const Place a = place(operands.below(n));
    const Place r = resultPlace({a});
    pass({r, a, modulus});
    stores = {{r, operation(read(a)) % n}};
  }

  void modularSum(const char *name, int sign) {
    call.name = name;
    const Place a = place(operands.below(n));
    // A result of 0, 1 or -1 is where the final correction decides.
    const mpz_class nearZero = (2 * n - sign * read(a) + operands.choose(3) - 1) % n;
    const unsigned choice = operands.choose(6);
    const Place b = choice == 0 ? a : place(choice == 1 ? nearZero : operands.below(n));
    const Place r = resultPlace({a, b});
    pass({r, a, b, modulus});
    stores = {{r, (n + read(a) + sign * read(b)) % n}};
  }

  void plainSum(const char *name, int sign) {
    call.name = name;
    const Place a = place(operands.number());
    const Place b = operands.choose(6) == 0 ? a : place(operands.number());
    const Place r = resultPlace({a, b});
    pass({r, a, b});
    const mpz_class sum = read(a) + (passMask() ? sign : 0) * read(b);
    stores = {{r, (sum + radix) % radix}};
    result = sum < 0 || sum >= radix;
  }

  void move(const char *name) {
    call.name = name;
    const Place a = place(operands.number());
    const Place r = resultPlace({a});
    pass({r, a});
    if (call.kernel != Kernel::Copy && !passMask())
      return;
    stores = {{r, read(a)}};
    if (call.kernel == Kernel::Cswap)
      stores.emplace_back(a, read(r));
  }

  void gather() {
    call.name = "gather";
    const unsigned most = std::clamp(shape.tableBytes / numberBytes, 1u, 300u);
    const unsigned count = operands.choose(4) == 0 ? most : 1 + operands.choose(std::min(most, 9u));
    const unsigned index = operands.choose(3) == 0 ? count - 1 : operands.choose(count);
    const Place table = call.memory.size();
    for (unsigned i = 0; i < count; ++i)
      append(operands.number(), numberBytes);
    guard();
    const Place r = resultPlace({});
    pass({r, table});
    call.arguments.push_back({KernelArgument::Size, count});
    call.arguments.push_back({KernelArgument::Size, index});
    pass({modulus});
    stores = {{r, read(table + index * numberBytes)}};
  }

  void shiftRight() {
    call.name = "shift_right";
    const Place r = place(operands.number());
    pass({r});
    stores = {{r, (read(r) + (passMask() ? radix : 0)) >> 1}};
    result = read(r) % 2 == 1;
  }

  void isZero() {
    call.name = "is_zero";
    const mpz_class values[] = {0, mpz_class(1) << operands.choose(8 * numberBytes),
                                operands.number()};
    const Place a = place(values[operands.choose(3)]);
    pass({a});
    result = read(a) == 0;
  }

  void placeModulus() {
    mpz_class negatedInverse = -n;
    mpz_invert(negatedInverse.get_mpz_t(), negatedInverse.get_mpz_t(), radix.get_mpz_t());
    guard();
    modulus = call.memory.size();
    append(n, numberBytes);
    append(negatedInverse, shape.inverseLimbs * limbBytes);
    append(shape.features, limbBytes);
    guard();
  }

  Place place(const mpz_class &value) {
    const Place offset = call.memory.size();
    append(value, numberBytes);
    guard();
    return offset;
  }

  Place resultPlace(const std::vector<Place> &aliases) {
    const unsigned choice = operands.choose(aliases.size() + 2);
    return choice < aliases.size() ? aliases[choice] : place(operands.number());
  }

  void pass(const std::vector<Place> &places) {
    for (const Place offset : places)
      call.arguments.push_back({KernelArgument::Pointer, offset});
  }

  bool passMask() {
    const bool set = operands.choose(3) != 0;
    call.arguments.push_back({KernelArgument::Limb, set ? ones() : 0});
    return set;
  }

  void guard() { call.memory.insert(call.memory.end(), 8, 0xA5); }

  void append(const mpz_class &value, unsigned bytes) {
    call.memory.resize(call.memory.size() + bytes);
    write(call.memory, call.memory.size() - bytes, value, bytes);
  }

  static void write(std::vector<std::uint8_t> &memory, Place offset, const mpz_class &value,
                    unsigned bytes) {
    const mpz_class low = value % (mpz_class(1) << 8 * bytes);
    std::fill_n(&memory[offset], bytes, 0);
    mpz_export(&memory[offset], nullptr, -1, 1, 0, 0, low.get_mpz_t());
  }

  mpz_class read(Place offset) const {
    mpz_class value;
    mpz_import(value.get_mpz_t(), numberBytes, -1, 1, 0, 0, &call.memory[offset]);
    return value;
  }

  mpz_class inverse(mpz_class value) const {
    mpz_invert(value.get_mpz_t(), value.get_mpz_t(), n.get_mpz_t());
    return value;
  }

  std::uint64_t ones() const { return ~std::uint64_t{0} >> (64 - shape.limbBits); }

  std::string describe() const {
    std::string text;
    for (const KernelArgument &argument : call.arguments)
      text += (text.empty() ? "" : ", ") + std::to_string(argument.value);
    return call.name + "(" + text + ") on " + std::to_string(shape.limbs) + " limbs modulo " +
           toHex(n);
  }

  const KernelShape &shape;
  Operands &operands;
  unsigned limbBytes;
  unsigned numberBytes;
  mpz_class radix;
  mpz_class n;
  Place modulus = 0;
  KernelCall call;
  std::vector<std::pair<Place, mpz_class>> stores;
  std::optional<bool> result;
};

} // namespace

const std::vector<Kernel> &allKernels() {
  static const std::vector<Kernel> kernels{
      Kernel::Mul,      Kernel::Sqr,        Kernel::Add,   Kernel::Sub,    Kernel::Half,
      Kernel::Copy,     Kernel::Cmov,       Kernel::Cswap, Kernel::Gather, Kernel::AddLimbs,
      Kernel::SubLimbs, Kernel::ShiftRight, Kernel::IsZero};
  return kernels;
}

std::string checkKernel(Kernel kernel, const KernelShape &shape, const KernelCaller &caller,
                        unsigned cases, std::uint64_t seed) {
  Operands operands(shape.limbBits, shape.limbBits * shape.limbs, seed);
  for (unsigned i = 0; i < cases; ++i)
    if (const std::string failure = Case(kernel, shape, operands).run(caller); !failure.empty())
      return "case " + std::to_string(i) + ": " + failure;
  return {};
}

} // namespace atomc::test
