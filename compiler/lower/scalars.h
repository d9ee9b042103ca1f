#pragma once

#include "eval/scalar_range.h"
#include "lower/randomness.h"

#include <memory>
#include <set>
#include <vector>

namespace atomc::lower {

/// Bytes on the stack that hold a natural number, big-endian.
ObjectId addConstantBytes(Integers &integers, Cells &cells, const mpz_class &value,
                          unsigned length);

/// With codes, the condition that a secret byte is at least `least`, which is 1 unless the length
/// is. Nothing but the condition and the weights of words shows in a power trace.
Integer revealReaches(Integers &integers, ObjectId bytes, unsigned length, unsigned least);

/// A multi-word integer on the stack. It never changes, and its storage is used again once its last
/// copy is gone.
struct Scalar {
  std::shared_ptr<const ObjectId> object;
  /// That of the limbs.
  eval::ScalarRange range;
  /// The limbs exceed the value by this. A sign would fill whole limbs, so where secrets are held
  /// as codes, a bias keeps them from being negative.
  mpz_class bias;

  struct Alternatives {
    Integer condition;
    mpz_class ifTrue;
    mpz_class ifFalse;
  };
  /// Set if it is one of two constants.
  std::optional<Alternatives> alternatives;

  /// All that it can be, or none if they are more than two.
  std::vector<mpz_class> knownValues() const;

  /// In bytes, as runtime/include/scalar.h has it.
  unsigned size() const { return (range.signedBits() + 63) / 64 * 8; }
};

/// Exact arithmetic on scalars, in constant flow. No Scalar may outlive it. A divisor or a bound
/// that is not positive gives some value.
class Scalars {
public:
  Scalars(Integers &integers, Cells &cells, Randomness &randomness)
      : integers_(integers), builder_(integers.builder()), cells_(cells), randomness_(randomness) {}

  Scalar constant(const mpz_class &value);
  Scalar either(const Integer &condition, const mpz_class &ifTrue, const mpz_class &ifFalse);
  Scalar loadLittleEndian(const Address &bytes, unsigned length);
  /// The low bits of big-endian bytes. `tooLong` is set to the condition that there are others.
  Scalar load(ObjectId bytes, unsigned bits, Integer *tooLong = nullptr, unsigned offset = 0);
  /// The same for the exponent, whose value is any number if it is too long. With codes, kernels
  /// load it and add it to another scalar, so that the audit can follow it.
  /// Whole bytes may start at an offset.
  Scalar loadExponent(ObjectId bytes, unsigned bits, Integer *tooLong, unsigned offset = 0);
  /// Clears what those kernels have written, which a later function would show by writing over it.
  void clearExponents();
  /// Writes a natural number's low bytes, or zeros if the condition holds.
  void store(const Address &bytes, unsigned length, const Scalar &value, const Integer &failed);

  /// An operator of ir::isArithmetic.
  Scalar apply(ir::Op op, const Scalar &left, const Scalar &right);
  Integer less(const Scalar &left, const Scalar &right);
  Integer differ(const Scalar &left, const Scalar &right);
  // With codes, these keep the limbs of a key that is not blinded out of compiled arithmetic.
  /// Has it added to other scalars and cleared as a loaded exponent is.
  void treatAsKey(const Scalar &value);
  /// It draws from the generator.
  Scalar multiplyKey(const Scalar &key, const Scalar &factor);

  /// `natural >> count << count`.
  Scalar withoutLowBits(const Scalar &natural, unsigned count);
  /// Adds the multiple of the order that sets the top bit at this length.
  Scalar withTopBit(const Scalar &exponent, unsigned length, const Scalar &order);
  Scalar select(const Integer &condition, const Scalar &ifTrue, const Scalar &ifFalse);
  /// What is mixed into the generator's bytes.
  struct Hedge {
    /// Tells this draw from every other that may have the same operands.
    std::string label;
    std::vector<Scalar> keys;
    std::vector<Scalar> others;
  };

  /// Uniform for a constant power of two, and else within 2^-64 of it.
  Scalar random(const Scalar &bound, const std::optional<Hedge> &hedge = std::nullopt);

  struct Unit {
    Scalar value;
    /// The modulus's inverse modulo the value, unless every candidate is a unit.
    std::optional<Scalar> cofactor;
    /// The condition that no draw gave a unit. The others are then any numbers.
    Integer missing;
  };
  /// Uniform among the odd numbers of at most these bits that are coprime to the modulus.
  Unit randomUnit(unsigned bits, const Scalar &modulus);
  Scalar inverse(const Unit &unit, const Scalar &modulus);

private:
  static constexpr unsigned spareRandomBits = 64;

  /// The operands of a GCD, which are natural numbers.
  struct OddPair {
    Scalar odd;
    Scalar other;
  };

  /// It holds nothing yet.
  Scalar allocate(eval::ScalarRange range);
  /// On the limbs, whatever their bias.
  Scalar applyToLimbs(ir::Op op, const Scalar &left, const Scalar &right);
  Scalar applyWithBias(ir::Op op, const Scalar &left, const Scalar &right);
  /// The quotient of the limbs by 2 to the count.
  Scalar shiftRight(const Scalar &value, unsigned count, const eval::ScalarRange &range);
  /// The bits of the limbs from `low` up to `high - 1`, where they are.
  Scalar keepBits(const Scalar &value, unsigned low, unsigned high);
  /// A function of a scalar that has known values.
  Scalar derive(const Scalar &known, llvm::function_ref<mpz_class(const mpz_class &)> function);
  /// Divide or Modulo of the limbs, by a scalar whose known values are positive.
  Scalar divideByKnown(ir::Op op, const Scalar &natural, const Scalar &divisor);
  /// Whether each known value is a power of two times a prime of more than these bits.
  static bool hasOnlyUnitsBelow(unsigned bits, const Scalar &modulus);
  /// Modulo such a scalar.
  Scalar inverseModuloKnown(const Scalar &unit, const Scalar &modulus);
  Scalar withoutBias(const Scalar &value);
  Scalar copy(const Scalar &value, eval::ScalarRange range);
  void add(const Scalar &sum, const Scalar &term, Word mask, bool subtract);
  void clear(const Address &bytes, unsigned length);
  Argument sizeArgument(unsigned bytes) const;
  /// With codes, the form of a runtime function that works on whole limbs.
  std::string variantOf(const std::string &function) const;
  Word negativeMask(const Scalar &value);
  Word maskConstant(bool set) const;
  Scalar randomBits(unsigned bits);
  Scalar hedgedBits(unsigned bits, const Hedge &hedge);

  /// The value over 256^size, modulo the odd number.
  Scalar residueOf(const Scalar &value, const Scalar &odd);
  Word coprimeMask(const OddPair &pair);
  /// Modulo the odd one, whose range must hold it.
  Scalar inverseOfOther(const OddPair &pair);
  /// A pair that is coprime only if this one is, and hides it behind four random factors.
  OddPair mixturesOf(const OddPair &pair, const std::vector<Scalar> &factors);
  /// inverseOfOther, if those are coprime. The other needs room for a product of a mixture, a
  /// factor and the odd one.
  Scalar inverseByMixtures(const OddPair &pair, const std::vector<Scalar> &factors);

  Integers &integers_;
  Builder &builder_;
  Cells &cells_;
  Randomness &randomness_;
  /// What the kernels have written the exponent to, or its sum with another scalar.
  std::set<ObjectId> exponents_;
  /// By size.
  std::multimap<unsigned, ObjectId> unused_;
};

} // namespace atomc::lower
