#include "lower/scalars.h"

#include "support/number.h"
#include "support/prime.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <llvm/Support/MathExtras.h>
#include <utility>

namespace atomc::lower {
namespace {

/// What a bias has beyond the number that it must exceed, so that no borrow reaches its top.
constexpr unsigned spareBiasBits = 16;
/// As runtime/include/scalar.h has it for scalar_divide_words.
constexpr unsigned divisionScratchBytes = 128;
/// The least share of random numbers that are coprime to a random odd one: 8 / pi^2.
constexpr double shareOfCoprimeMixtures = 0.81;
/// What the factors of a mixture have beyond the unit's bits. Each coprime pair then gives any one
/// mixture in about 2^22 ways, and those of a unit of whole bytes have whole bytes.
constexpr unsigned spareFactorBits = 22;
/// Up to this many bytes are stored one by one, and more are copied from a table.
constexpr unsigned fewConstantBytes = 2;

Argument addressOfScalar(const Scalar &value) {
  return pointerTo({*value.object});
}

/// The share of odd numbers below 2^bits that are coprime to the modulus, or about the least that
/// one in its range can have: that is the product of the first odd primes.
double shareOfUnits(unsigned bits, const eval::ScalarRange &modulus) {
  const bool isKnown = modulus.low == modulus.high;
  constexpr unsigned long largestTried = 1 << 16;
  double share = 1;
  mpz_class rest = std::max(modulus.high, mpz_class(1));
  if (isKnown)
    rest >>= mpz_scan1(rest.get_mpz_t(), 0);
  for (mpz_class prime = 3; prime <= rest && prime < largestTried;
       mpz_nextprime(prime.get_mpz_t(), prime.get_mpz_t())) {
    if (!isKnown)
      rest /= prime;
    else if (mpz_remove(rest.get_mpz_t(), rest.get_mpz_t(), prime.get_mpz_t()) == 0)
      continue;
    share *= 1 - 1 / prime.get_d();
  }
  if (rest < largestTried || (bitLength(rest) > bits && passesAsPrime(rest)))
    return share;
  // Each prime that is left has more than 16 bits.
  return share * std::pow(1 - 1.0 / largestTried, bitLength(rest) / 16.0);
}

/// Enough that all miss less than once in 2^40 calls.
unsigned drawsForUnit(unsigned bits, const Scalar &modulus, bool mixed) {
  double share = modulus.alternatives ? 1 : shareOfUnits(bits, modulus.range);
  for (const mpz_class &value : modulus.knownValues())
    share = std::min(share, shareOfUnits(bits, eval::ScalarRange::of(value)));
  share *= mixed ? shareOfCoprimeMixtures : 1;
  return share == 1 ? 1 : static_cast<unsigned>(std::ceil(-40 / std::log2(1 - share)));
}

} // namespace

ObjectId addConstantBytes(Integers &integers, Cells &cells, const mpz_class &value,
                          unsigned length) {
  Builder &builder = integers.builder();
  std::vector<std::uint64_t> digits(length);
  for (unsigned at = 0; at < length; ++at)
    digits[at] = mpz_class(value >> 8 * (length - 1 - at) & 0xff).get_ui();
  const ObjectId bytes = builder.add({.name = "literal_bytes", .bits = 8, .count = length});
  if (length <= fewConstantBytes) {
    for (unsigned at = 0; at < length; ++at)
      builder.store({bytes, at}, builder.barrier(constantWord(8, digits[at])));
    return bytes;
  }
  // The runtime cannot read a table in flash.
  const ObjectId table = builder.add({.name = "literal_digits",
                                      .storage = Object::Storage::Table,
                                      .bits = 8,
                                      .count = length,
                                      .entries = std::move(digits)});
  integers.forEach({0, length - 1}, [&](const Integer &index) {
    builder.store(cells.addressOf(bytes, index), builder.load(cells.addressOf(table, index)));
  });
  return bytes;
}

Integer revealReaches(Integers &integers, ObjectId bytes, unsigned length, unsigned least) {
  Builder &builder = integers.builder();
  const Argument code = pointerTo({builder.add({.name = "condition_code", .bits = 8})});
  builder.callRuntime("reaches", {code,
                                  pointerTo({bytes}),
                                  {Argument::Kind::Size, {}, integers.constant(length).word},
                                  {Argument::Kind::Size, {}, integers.constant(least).word}});
  return integers.fromMask(builder.callRuntimeForMask("reveal", {code}));
}

Argument Scalars::sizeArgument(unsigned bytes) const {
  return {Argument::Kind::Size, {}, integers_.constant(bytes).word};
}

std::string Scalars::variantOf(const std::string &function) const {
  return builder_.machine().usesCodes() ? function + "_words" : function;
}

Word Scalars::maskConstant(bool set) const {
  return constantWord(builder_.machine().wordBits, set ? ~std::uint64_t{0} : 0);
}

Scalar Scalars::allocate(eval::ScalarRange range) {
  Scalar value{nullptr, std::move(range)};
  const auto fitting = unused_.lower_bound(value.size());
  const ObjectId id =
      fitting != unused_.end() && fitting->first <= 2 * value.size()
          ? unused_.extract(fitting).mapped()
          : builder_.add({.name = "scalar", .cell = Object::Cell::Scalar, .count = value.size()});
  if (exponents_.erase(id) != 0)
    clear({id}, builder_.object(id).count);
  const auto release = [this, size = builder_.object(id).count](const ObjectId *object) {
    unused_.emplace(size, *object);
    delete object;
  };
  value.object = std::shared_ptr<const ObjectId>(new ObjectId(id), release);
  return value;
}

void Scalars::clear(const Address &bytes, unsigned length) {
  const bool isScalar = builder_.object(bytes.object).cell == Object::Cell::Scalar;
  builder_.callRuntime(isScalar ? "clear_limbs" : "zeroize",
                       {pointerTo(bytes), sizeArgument(length)});
}

void Scalars::clearExponents() {
  for (const ObjectId id : std::exchange(exponents_, {}))
    clear({id}, builder_.object(id).count);
}

Scalar Scalars::copy(const Scalar &value, eval::ScalarRange range) {
  Scalar result = allocate(std::move(range));
  builder_.callRuntime("scalar_copy", {addressOfScalar(result), sizeArgument(result.size()),
                                       addressOfScalar(value), sizeArgument(value.size())});
  return result;
}

void Scalars::add(const Scalar &sum, const Scalar &term, Word mask, bool subtract) {
  builder_.callRuntime("scalar_add", {addressOfScalar(sum),
                                      sizeArgument(sum.size()),
                                      addressOfScalar(term),
                                      sizeArgument(term.size()),
                                      {Argument::Kind::Limb, {}, mask},
                                      {Argument::Kind::Limb, {}, maskConstant(subtract)}});
}

Scalar Scalars::constant(const mpz_class &value) {
  if (value < 0)
    return apply(ir::Op::Subtract, constant(0), constant(-value));
  const unsigned bits = std::max(bitLength(value), 1U);
  Scalar result = load(addConstantBytes(integers_, cells_, value, (bits + 7) / 8), bits);
  result.range = {value, value};
  return result;
}

Scalar Scalars::load(ObjectId bytes, unsigned bits, Integer *tooLong, unsigned offset) {
  Scalar result = allocate(eval::ScalarRange::ofBits(bits));
  const Word excess = builder_.callRuntimeForMask(
      variantOf("scalar_load"),
      {addressOfScalar(result), sizeArgument(result.size()), pointerTo({bytes, offset}),
       sizeArgument((bits + 7) / 8), sizeArgument(allOnes((bits + 7) % 8 + 1))});
  if (tooLong)
    *tooLong = bits % 8 == 0 ? integers_.constant(0) : integers_.fromMask(excess);
  return result;
}

Scalar Scalars::loadExponent(ObjectId bytes, unsigned bits, Integer *tooLong, unsigned offset) {
  assert(offset == 0 || bits % 8 == 0);
  if (!builder_.machine().usesCodes())
    return load(bytes, bits, tooLong, offset);
  Scalar result = allocate(eval::ScalarRange::ofBits(bits));
  clear({*result.object}, result.size());
  builder_.callRuntime("load_limbs", {addressOfScalar(result), pointerTo({bytes, offset}),
                                      sizeArgument((bits + 7) / 8)});
  exponents_.insert(*result.object);
  *tooLong =
      bits % 8 == 0 ? integers_.constant(0) : revealReaches(integers_, bytes, 1, 1U << bits % 8);
  return result;
}

Scalar Scalars::loadLittleEndian(const Address &bytes, unsigned length) {
  Scalar result = allocate(eval::ScalarRange::ofBits(8 * length));
  builder_.callRuntime("scalar_load_little", {addressOfScalar(result), sizeArgument(result.size()),
                                              pointerTo(bytes), sizeArgument(length)});
  if (builder_.machine().usesCodes())
    exponents_.insert(*result.object);
  return result;
}

void Scalars::store(const Address &bytes, unsigned length, const Scalar &stored,
                    const Integer &failed) {
  const Scalar value = withoutBias(stored);
  const Argument error{
      Argument::Kind::Limb, {}, integers_.maskOf(failed, builder_.machine().wordBits)};
  if (!builder_.machine().usesCodes())
    return builder_.callRuntime("scalar_store",
                                {pointerTo(bytes), sizeArgument(length), addressOfScalar(value),
                                 sizeArgument(value.size()), error});
  const unsigned zeros = length - std::min(length, value.size());
  if (zeros != 0)
    clear(bytes, zeros);
  builder_.callRuntime("store_limbs",
                       {addressOfScalar(value), pointerTo({bytes.object, bytes.offset + zeros}),
                        sizeArgument(length - zeros), error});
}

Scalar Scalars::apply(ir::Op op, const Scalar &left, const Scalar &right) {
  return builder_.machine().usesCodes() ? applyWithBias(op, left, right)
                                        : applyToLimbs(op, left, right);
}

Scalar Scalars::withoutBias(const Scalar &value) {
  return value.bias == 0 ? value : applyToLimbs(ir::Op::Subtract, value, constant(value.bias));
}

Scalar Scalars::applyWithBias(ir::Op op, const Scalar &left, const Scalar &right) {
  using ir::Op::Add, ir::Op::Divide, ir::Op::Multiply, ir::Op::Subtract;
  const auto biased = [](Scalar value, const mpz_class &bias) {
    value.bias = bias;
    value.alternatives.reset();
    return value;
  };
  if (op == Add)
    return biased(applyToLimbs(Add, left, right), left.bias + right.bias);
  if (op == Subtract) {
    if (left.range.low >= right.range.high && left.bias >= right.bias)
      return biased(applyToLimbs(Subtract, left, right), left.bias - right.bias);
    // Its bits alternate, so a borrow ends at once.
    const unsigned bits = bitLength(std::max(right.range.high, right.bias)) + spareBiasBits;
    const mpz_class more = (mpz_class(1) << bits) / 3;
    const Scalar raised = applyToLimbs(Add, left, constant(more));
    return biased(applyToLimbs(Subtract, raised, right), left.bias + more - right.bias);
  }
  if (op == Multiply && left.bias == 0)
    return right.bias == 0 ? applyToLimbs(op, left, right) : applyWithBias(op, right, left);
  if (op == Multiply) {
    const Scalar excess = applyWithBias(op, constant(left.bias), right);
    return applyWithBias(Subtract, applyWithBias(op, biased(left, 0), right), excess);
  }

  // With the bias times the divisor in the place of its bias, a dividend keeps its remainder, and
  // passes the bias on to the quotient.
  const Scalar divisor = withoutBias(right);
  Scalar dividend = left;
  if (left.bias != 0) {
    const Scalar bias = constant(left.bias);
    dividend = applyToLimbs(Add, dividend, applyToLimbs(Multiply, divisor, bias));
    dividend = applyToLimbs(Subtract, dividend, bias);
  }
  const mpz_class bias = op == Divide ? left.bias : 0;
  const eval::ScalarRange range = eval::applyToRanges(
      op, {left.range.low - left.bias, left.range.high - left.bias}, divisor.range);
  return {applyToLimbs(op, dividend, divisor).object, {range.low + bias, range.high + bias}, bias};
}

Scalar Scalars::applyToLimbs(ir::Op op, const Scalar &left, const Scalar &right) {
  const eval::ScalarRange range = eval::applyToRanges(op, left.range, right.range);
  if (op == ir::Op::Add && left.range.low >= 0 && right.range.low >= 0)
    for (const auto &[exponent, other] : {std::pair(&left, &right), {&right, &left}})
      if (exponents_.contains(*exponent->object) && !exponents_.contains(*other->object) &&
          other->range.low != other->range.high) {
        Scalar sum = copy(*other, range);
        builder_.callRuntime("add_to_limbs",
                             {addressOfScalar(sum), sizeArgument(sum.size()),
                              addressOfScalar(*exponent), sizeArgument(exponent->size())});
        exponents_.insert(*sum.object);
        return sum;
      }
  if (op == ir::Op::Add || op == ir::Op::Subtract) {
    Scalar sum = copy(left, range);
    add(sum, right, maskConstant(true), op == ir::Op::Subtract);
    return sum;
  }
  if (op == ir::Op::Multiply) {
    // The time grows with the second factor, which is extended if it has a sign.
    const bool swapped = left.range.low >= 0 && (right.range.low < 0 || left.size() < right.size());
    const Scalar &first = swapped ? right : left;
    const Scalar &natural = swapped ? left : right;
    const Scalar second = natural.range.low < 0 ? copy(natural, range) : natural;
    Scalar product = allocate(range);
    builder_.callRuntime("scalar_multiply", {addressOfScalar(product), sizeArgument(product.size()),
                                             addressOfScalar(first), sizeArgument(first.size()),
                                             addressOfScalar(second), sizeArgument(second.size())});
    return product;
  }
  if (right.range.isSingle() && mpz_popcount(right.range.low.get_mpz_t()) == 1) {
    const unsigned count = bitLength(right.range.low) - 1;
    return op == ir::Op::Divide ? shiftRight(left, count, range) : keepBits(left, 0, count);
  }
  if (left.range.low >= 0 && right.range.low > 0 && !right.knownValues().empty())
    return divideByKnown(op, left, right);

  const Scalar quotient = copy(left, left.range);
  const Scalar remainder = allocate(right.range);
  std::vector arguments{addressOfScalar(quotient), sizeArgument(quotient.size()),
                        addressOfScalar(remainder), addressOfScalar(right),
                        sizeArgument(right.size())};
  if (builder_.machine().usesCodes())
    arguments.push_back(addressOfScalar(allocate(eval::ScalarRange::ofBits(
        8 * (quotient.size() + 2 * right.size() + divisionScratchBytes) - 1))));
  builder_.callRuntime(variantOf("scalar_divide"), std::move(arguments));
  // A narrower range leaves the low limbs where they are.
  return {op == ir::Op::Divide ? quotient.object : remainder.object, range};
}

/// A product moves the bits that are kept to the start of a limb of any size.
Scalar Scalars::shiftRight(const Scalar &value, unsigned count, const eval::ScalarRange &range) {
  const unsigned dropped = llvm::alignTo(count, 64);
  Scalar moved = dropped == count ? value
                                  : applyToLimbs(ir::Op::Multiply, value,
                                                 constant(mpz_class(1) << (dropped - count)));
  if (8 * moved.size() <= dropped)
    moved = copy(moved, eval::ScalarRange::ofBits(dropped));
  Scalar quotient = allocate(range);
  builder_.callRuntime("scalar_upper", {addressOfScalar(quotient), sizeArgument(quotient.size()),
                                        addressOfScalar(moved), sizeArgument(moved.size()),
                                        sizeArgument(dropped / 8)});
  return quotient;
}

Scalar Scalars::select(const Integer &condition, const Scalar &ifTrue, const Scalar &ifFalse) {
  if (ifTrue.bias != 0 || ifFalse.bias != 0) {
    const Scalar first = withoutBias(ifTrue);
    return select(condition, first, withoutBias(ifFalse));
  }
  Scalar result = copy(ifFalse, join(ifTrue.range, ifFalse.range));
  const Scalar other = copy(ifTrue, result.range);
  builder_.callRuntime(
      "scalar_cmov",
      {addressOfScalar(result),
       addressOfScalar(other),
       {Argument::Kind::Limb, {}, integers_.maskOf(condition, builder_.machine().wordBits)},
       sizeArgument(result.size())});
  return result;
}

Scalar Scalars::withTopBit(const Scalar &exponent, unsigned length, const Scalar &order) {
  builder_.comment("A multiple of the order sets the top bit");
  const Scalar top = constant(mpz_class(1) << (length - 1));
  const Scalar negated = apply(ir::Op::Subtract, constant(0), top);
  const Scalar rest = apply(ir::Op::Modulo, negated, order);
  return apply(ir::Op::Add, apply(ir::Op::Add, top, rest), exponent);
}

Word Scalars::negativeMask(const Scalar &value) {
  return builder_.callRuntimeForMask("scalar_negative",
                                     {addressOfScalar(value), sizeArgument(value.size())});
}

Integer Scalars::less(const Scalar &left, const Scalar &right) {
  Scalar difference = applyToLimbs(ir::Op::Subtract, left, right);
  if (left.bias != right.bias)
    difference = applyToLimbs(left.bias > right.bias ? ir::Op::Subtract : ir::Op::Add, difference,
                              constant(abs(left.bias - right.bias)));
  return integers_.fromMask(negativeMask(difference));
}

Integer Scalars::differ(const Scalar &left, const Scalar &right) {
  // A square does not tell which is the larger.
  if (builder_.machine().usesCodes()) {
    const Scalar difference = apply(ir::Op::Subtract, left, right);
    const Scalar square = apply(ir::Op::Multiply, difference, difference);
    return less(constant(0), square);
  }
  const Integer below = less(left, right);
  return integers_.apply(Op::Or, below, less(right, left), {0, 1});
}

Scalar Scalars::residueOf(const Scalar &value, const Scalar &odd) {
  Scalar residue = allocate({0, odd.range.high});
  builder_.callRuntime("scalar_residue",
                       {addressOfScalar(residue), sizeArgument(residue.size()),
                        addressOfScalar(odd), sizeArgument((odd.range.length() + 7) / 8),
                        addressOfScalar(value), sizeArgument(value.size())});
  return residue;
}

Word Scalars::coprimeMask(const OddPair &pair) {
  const Scalar scratch = allocate(eval::ScalarRange::ofBits(24 * pair.odd.size() - 1));
  return builder_.callRuntimeForMask(
      "scalar_coprime",
      {addressOfScalar(pair.odd), sizeArgument((pair.odd.range.length() + 7) / 8),
       addressOfScalar(pair.other), sizeArgument(pair.other.size()), addressOfScalar(scratch)});
}

Scalar Scalars::inverseOfOther(const OddPair &pair) {
  const Scalar other = copy(pair.other, pair.odd.range);
  const Scalar scratch = allocate(eval::ScalarRange::ofBits(24 * pair.odd.size() - 1));
  Scalar inverse = allocate(pair.odd.range);
  builder_.callRuntimeForMask("scalar_invert", {addressOfScalar(inverse), addressOfScalar(other),
                                                addressOfScalar(pair.odd), addressOfScalar(scratch),
                                                sizeArgument(pair.odd.size())});
  return inverse;
}

/// With r for the modulus's residue and f for the factors, they are
///
///   u + 2 * (f0 * u + f1 * r)  and  f2 * u + f3 * r.
///
/// A common divisor of u and r divides both. If there is none, both are as good as uniform below a
/// bound, which tells only how large u is, roughly. A mere multiple of u could be factored.
Scalars::OddPair Scalars::mixturesOf(const OddPair &pair, const std::vector<Scalar> &factors) {
  using ir::Op::Add, ir::Op::Multiply;
  const Scalar residue = residueOf(pair.other, pair.odd);
  const auto mixture = [&](unsigned first) {
    const Scalar part = apply(Multiply, factors[first], pair.odd);
    return apply(Add, part, apply(Multiply, factors[first + 1], residue));
  };
  const Scalar half = mixture(0);
  const Scalar odd = apply(Add, apply(Add, half, half), pair.odd);
  return {odd, mixture(2)};
}

/// The GCD gives y * other - x * odd = 1 for the mixtures, which modulo u is
/// r * (y * f3 + 2 * x * f1 * (u - 1)) = 1. The same reduction again cancels the power of two in r.
Scalar Scalars::inverseByMixtures(const OddPair &pair, const std::vector<Scalar> &factors) {
  using ir::Op::Add, ir::Op::Divide, ir::Op::Multiply, ir::Op::Subtract;
  const OddPair mixtures = mixturesOf(pair, factors);
  const Scalar y = inverseOfOther(mixtures);
  const Scalar x =
      copy(apply(Divide, apply(Multiply, y, mixtures.other), mixtures.odd), mixtures.other.range);
  const Scalar taken = apply(Multiply, apply(Add, x, x), factors[1]);
  const Scalar negated = applyToLimbs(Subtract, apply(Multiply, taken, pair.odd), taken);
  const Scalar inverse = apply(Add, apply(Multiply, y, factors[3]), negated);
  assert(inverse.size() <= pair.other.size());
  return residueOf(copy(inverse, pair.other.range), pair.odd);
}

/// Drawing until a unit comes would take a branch, so the number of candidates is fixed.
///
/// With the odd number as the GCD's modulus, the other may be even, and the work is that of the
/// short one. A GCD shows both of its operands in a power trace, so with codes it gets two random
/// mixtures of them. That rejects a few more candidates, and each unit as often as any other.
Scalars::Unit Scalars::randomUnit(unsigned bits, const Scalar &given) {
  const bool mixed = builder_.machine().usesCodes();
  const eval::ScalarRange range = eval::ScalarRange::ofBits(bits);
  Scalar modulus = withoutBias(given);
  if (hasOnlyUnitsBelow(bits, modulus)) {
    const Scalar half = randomBits(bits - 1);
    return {apply(ir::Op::Add, apply(ir::Op::Add, half, half), constant(1)), std::nullopt,
            integers_.constant(0)};
  }
  const unsigned draws = drawsForUnit(bits, modulus, mixed);
  const unsigned factorBits = bits + spareFactorBits;
  // The length of the sum in inverseByMixtures.
  if (const unsigned longest = 2 * (bits + factorBits) + 3;
      mixed && modulus.range.length() < longest)
    modulus = copy(modulus, eval::ScalarRange::ofBits(longest));
  const auto keepIf = [&](Word mask, const Scalar &kept, const Scalar &value) {
    builder_.callRuntime("scalar_cmov", {addressOfScalar(kept),
                                         addressOfScalar(value),
                                         {Argument::Kind::Limb, {}, mask},
                                         sizeArgument(kept.size())});
  };
  const unsigned length = (bits + 7) / 8;
  const Scalar unit = copy(constant(0), range);
  std::vector<Scalar> unitFactors(mixed ? 4 : 0);
  for (Scalar &factor : unitFactors)
    factor = copy(constant(0), eval::ScalarRange::ofBits(factorBits));
  {
    // Each candidate is the last plus twice a draw. They are as independent as the draws, and still
    // differ if a generator repeats itself.
    const Scalar sum = copy(constant(1), range);
    integers_.forEach({1, draws}, [&](const Integer &) {
      const ObjectId bytes = randomness_.drawBytes(length);
      const Scalar drawn = load(bytes, bits);
      for (unsigned time = 0; time < 2; ++time)
        add(sum, drawn, maskConstant(true), false);
      store({bytes}, length, sum, integers_.constant(0));
      const OddPair candidate{load(bytes, bits), modulus};
      std::vector<Scalar> factors(unitFactors.size());
      for (Scalar &factor : factors)
        factor = randomBits(factorBits);
      const Word isUnit = coprimeMask(mixed ? mixturesOf(candidate, factors) : candidate);
      keepIf(isUnit, unit, candidate.odd);
      for (std::size_t at = 0; at < factors.size(); ++at)
        keepIf(isUnit, unitFactors[at], factors[at]);
    });
  }
  const Scalar cofactor = mixed ? inverseByMixtures({unit, modulus}, unitFactors)
                                : inverseOfOther({unit, apply(ir::Op::Modulo, modulus, unit)});
  return {{unit.object, {1, range.high}}, cofactor, less(unit, constant(1))};
}

/// If M * c = 1 modulo u, then u divides 1 - M * c, and the quotient is u's inverse modulo M. It
/// lies above -M and is at most 1, so two masked steps reduce it.
Scalar Scalars::inverse(const Unit &unit, const Scalar &modulus) {
  using ir::Op::Add, ir::Op::Divide, ir::Op::Modulo, ir::Op::Multiply, ir::Op::Subtract;
  if (!unit.cofactor)
    return inverseModuloKnown(unit.value, withoutBias(modulus));
  Scalar multiple = apply(Multiply, modulus, *unit.cofactor);
  if (builder_.machine().usesCodes()) {
    // A divisor's first bits show, so both sides get a random factor.
    const Scalar factor = apply(Add, randomBits(spareRandomBits), constant(1));
    multiple = apply(Subtract, factor, apply(Multiply, multiple, factor));
    return apply(Modulo, apply(Divide, multiple, apply(Multiply, unit.value, factor)), modulus);
  }
  multiple = apply(Subtract, constant(1), multiple);
  const mpz_class &most = modulus.range.high;
  const Scalar value = copy(apply(Divide, multiple, unit.value), {-2 * most, 2 * most});
  add(value, modulus, maskConstant(true), true);
  for (unsigned step = 0; step < 2; ++step)
    add(value, modulus, negativeMask(value), false);
  return {value.object, {0, most - 1}};
}

} // namespace atomc::lower
