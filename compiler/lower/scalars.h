#pragma once

#include "eval/scalar_range.h"
#include "lower/randomness.h"

#include <memory>

namespace atomc::lower {

/// Bytes on the stack that hold a natural number, big-endian.
ObjectId addConstantBytes(Integers &integers, Cells &cells, const mpz_class &value,
                          unsigned length);

/// A multi-word integer on the stack. It never changes, and its storage is used again once its last
/// copy is gone.
struct Scalar {
  std::shared_ptr<const ObjectId> object;
  /// That of the limbs.
  eval::ScalarRange range;
  /// The limbs exceed the value by this. A sign would fill whole limbs, so where secrets are held
  /// as codes, a bias keeps them from being negative.
  mpz_class bias;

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
  /// The low bits of big-endian bytes. `tooLong` is set to the condition that there are others.
  Scalar load(ObjectId bytes, unsigned bits, Integer *tooLong = nullptr);
  /// Writes a natural number's low bytes, or zeros if the condition holds.
  void store(const Address &bytes, unsigned length, const Scalar &value, const Integer &failed);

  /// An operator of ir::isArithmetic.
  Scalar apply(ir::Op op, const Scalar &left, const Scalar &right);
  Integer less(const Scalar &left, const Scalar &right);
  Integer differ(const Scalar &left, const Scalar &right);
  /// Uniform for a constant power of two, and else within 2^-64 of it.
  Scalar random(const Scalar &bound);

  struct Unit {
    Scalar value;
    /// The modulus's inverse modulo the value.
    Scalar cofactor;
    /// The condition that no draw gave a unit. The others are then any numbers.
    Integer missing;
  };
  /// Uniform among the odd numbers of at most these bits that are coprime to the modulus. With
  /// codes, the chance of each such u is in proportion to phi(u) / u.
  Unit randomUnit(unsigned bits, const Scalar &modulus);
  Scalar inverse(const Unit &unit, const Scalar &modulus);

private:
  /// It holds nothing yet.
  Scalar allocate(eval::ScalarRange range);
  /// On the limbs, whatever their bias.
  Scalar applyToLimbs(ir::Op op, const Scalar &left, const Scalar &right);
  Scalar applyWithBias(ir::Op op, const Scalar &left, const Scalar &right);
  Scalar withoutBias(const Scalar &value);
  Scalar copy(const Scalar &value, eval::ScalarRange range);
  void add(const Scalar &sum, const Scalar &term, Word mask, bool subtract);
  Argument sizeArgument(unsigned bytes) const;
  /// With codes, the form of a runtime function that works on whole limbs.
  std::string variantOf(const std::string &function) const;
  Word negativeMask(const Scalar &value);
  Word maskConstant(bool set) const;

  Integers &integers_;
  Builder &builder_;
  Cells &cells_;
  Randomness &randomness_;
  /// By size.
  std::multimap<unsigned, ObjectId> unused_;
};

} // namespace atomc::lower
