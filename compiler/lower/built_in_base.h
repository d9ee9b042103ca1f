#pragma once

#include "arithmetic/points/pairing.h"
#include "lower/fold.h"
#include "lower/mapped_plan.h"

#include <cstdint>
#include <list>
#include <set>

namespace atomc::lower {

/// A base that is built in, and how a target holds what is computed from it.
struct FixedSetting {
  /// How an element of the ring, or a coordinate, lies in flash.
  enum class Form {
    /// As `from_bytes` reads it, since only the runtime knows the arithmetic's own form.
    Bytes,
    /// As the limbs of the number itself, or of that times R.
    Plain,
    Montgomery,
  };

  /// As a caller would pass it.
  mpz_class base;
  /// Any odd modulus, or the curve's field.
  curves::Field field;
  std::shared_ptr<const arithmetic::Pairing> curve;
  std::map<ir::CurveValue, mpz_class> curveConstants;

  Form form = Form::Bytes;
  /// The limbs of such an element, for each width that a limb may have.
  std::map<unsigned, unsigned> limbs;
  /// The most flash that it takes.
  unsigned elementBytes = 0;
  /// Whether only the driver can read flash, and only by bytes.
  bool separateFlash = false;
  /// Whether an entry needs a fresh form before it is among those that a secret selects from.
  bool fresh = false;
  /// Whether the runtime can add entries as a MappedPlan has it.
  bool maps = false;

  /// The most flash for all tables, and for those with which running values are tabulated.
  std::uint64_t mostBytes = 0;
  std::uint64_t runningBytes = 0;
  /// The most bytes of entries that are kept in RAM for a whole call.
  std::uint64_t residentBytes = 0;
  /// The same for mapped entries, which take hardly more than in flash.
  std::uint64_t mappedBytes = 0;

  /// Whether a secret selection needs its entries in RAM.
  bool stagesEntries() const { return fresh || form == Form::Bytes; }
  /// The stored limbs of an element.
  std::vector<std::uint64_t> limbsOf(const mpz_class &element, unsigned limbBits) const;
};

/// How one schedule is compiled for that base.
struct FixedPlan : Folded {
  const ir::Schedule *source = nullptr;
  const FixedSetting *setting = nullptr;
  /// 2 if the entries are points, and else 1.
  unsigned coordinates = 1;
  /// Whether what is left needs the base itself.
  bool readsBase = true;
  /// The tables that are loaded once, at the start.
  std::set<ir::VariableId> resident;
  /// What runs under a map, and the tables that are loaded once for that.
  MappedPlan mapped;
  std::set<ir::VariableId> mappedResident;

  /// Whether a sum is mixed if an operand is affine. The rest says what counts as affine.
  bool mixes = false;
  bool neutralIsAffine = false;
  bool inverseIsAffine = false;
  std::set<ir::VariableId> affineRegisters;

  bool isAffine(const ir::Expr &point) const;
  /// The operand of a product that makes it a mixed addition.
  std::optional<unsigned> affineOperandOf(const ir::Expr &product) const;
  std::uint64_t bytesOf(std::size_t entries) const {
    return std::uint64_t{entries} * coordinates * setting->elementBytes;
  }
};

/// The plans of one program, whose tables share the flash.
class BuiltInBase {
public:
  explicit BuiltInBase(FixedSetting setting) : setting_(std::move(setting)) {}
  BuiltInBase(const BuiltInBase &) = delete;
  BuiltInBase &operator=(const BuiltInBase &) = delete;

  /// Adds a plan. Throws Error if the tables do not fit.
  const FixedPlan &plan(const ir::Schedule &schedule, unsigned k);
  const mpz_class &base() const { return setting_.base; }
  const std::list<FixedPlan> &plans() const { return plans_; }

  /// Whether the code of later plans may give up where a sum is exceptional. Their exponents must
  /// be so random that this is as good as impossible.
  bool mayGiveUp = false;

private:
  FixedPlan fold(const ir::Schedule &schedule, unsigned k, Folding folding) const;

  FixedSetting setting_;
  std::list<FixedPlan> plans_;
  std::uint64_t bytes_ = 0;
};

} // namespace atomc::lower
