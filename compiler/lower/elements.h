#pragma once

#include "ir/scaling.h"
#include "lower/integer_expressions.h"
#include "lower/mapped_sums.h"
#include "lower/stored_tables.h"
#include "lower/worker.h"

#include <llvm/ADT/ArrayRef.h>

namespace atomc::lower {

/// Lowers the register operations of a schedule to calls of the runtime: each that is written, in
/// order. A result goes straight to its register where it can, and otherwise to a temporary.
class Elements {
public:
  /// A register, or one of several.
  struct Place {
    ObjectId array = 0;
    Index index;
  };

  /// Where a value is.
  struct Value {
    Address address;
    /// Whether it is in a temporary, which whoever holds it may overwrite and must release.
    bool temporary = false;
    /// Only kernels take such an address: a compiler may make a loop in C compare pointers.
    bool atSecretAddress = false;
  };

  Elements(Integers &integers, Cells &cells, IntegerExpressions &expressions,
           const ir::Schedule &schedule, const Options &options, ObjectId context,
           std::optional<ObjectId> lane);

  /// Converts the caller's bases, and the constants that loops use. Gives the condition that a
  /// base was not on the curve.
  Integer prepare(WorkerParameters parameters);
  /// Replaces a base that is no unit by 1. Gives the condition that it was none.
  Integer requireUnitBase(unsigned pair);

  /// Draws any factor that comes before the statement.
  void drawScaleFor(const ir::Stmt &stmt);
  void declare(const ir::Stmt &declaration);
  /// Lets later registers and temporaries use the memory of a variable that is not named again.
  void retire(ir::VariableId variable);
  /// The places and values of an assignment that are elements.
  void assign(llvm::ArrayRef<const ir::Expr *> places, llvm::ArrayRef<const ir::Expr *> values);
  /// The condition that two elements are equal.
  Integer equal(const ir::Expr &left, const ir::Expr &right);
  /// Writes the value as bytes, or zeros if the condition holds. Gives the condition that it is
  /// the point at infinity.
  Integer output(ObjectId bytes, const ir::Expr &value, llvm::function_ref<Integer()> failed);

  /// The condition that an addition with no guards has needed one.
  Integer hasLostSum() { return mapped_ ? mapped_->hasLostSum() : integers_.constant(0); }

  using Destination = std::optional<Value>;

  ObjectId addElements(const std::string &name, unsigned count = 1);
  /// The targets of a queue have one cell more than they declare.
  ObjectId arrayOf(ir::VariableId variable) const { return registers_.at(variable); }
  Value base() const { return {base_}; }
  /// The result is at the destination, if one is given and that saves a copy.
  Value evaluate(const ir::Expr &expr, const Destination &destination = {});
  Value read(const Place &place, const Destination &destination);
  void write(const Place &place, const Value &value);
  void copyIf(const Address &to, const Address &from, const Integer &condition);
  void multiplyInto(const Place &target, const Place &factor);

  /// The result of a schedule whose base is a point: x, and any y.
  struct AffinePoint {
    std::vector<Value> coordinates;
    Integer infinite;
    /// The condition that all its projective coordinates were zero.
    Integer lost;
    /// The condition that the coordinates mean nothing. Unlike `infinite`, it is never held as a
    /// code.
    Integer meaningless;
  };
  AffinePoint evaluateAffine(const ir::Expr &value);
  /// The condition that the code takes this element for the x of a point.
  Integer acceptsAbscissa(const Address &x);
  /// Writes zeros if the condition holds.
  void outputPoint(ObjectId bytes, const AffinePoint &point, const Integer &blank);

private:
  /// Memory that a register has left, if there is some of this size, and else new.
  ObjectId reuseElements(const std::string &name, unsigned count = 1);
  Value acquire();
  void release(const Value &value);
  Value inTemporary(const Value &value);
  Value atFixedAddress(const Value &value);
  /// Releases the operands of a call, and gives the place for its result.
  Value resultFor(const std::vector<Value> &operands, const Destination &destination);
  /// Calls a conversion, which on a curve also answers a question.
  Integer convert(const char *name, std::vector<Argument> arguments, bool otherwise);
  Argument maskArgument(const Integer &condition);
  void copy(const Value &to, const Value &from);

  /// Gives the condition that it is on the curve.
  Integer readPoint(ObjectId bytes);
  void convertConstant(const Address &to, ir::CurveValue which);
  /// Calls an operation of the field on a result and its operands.
  void apply(const char *name, std::initializer_list<Address> elements);
  Integer isZero(const Value &value);
  /// The condition that Options::smallOrderBits doublings take the base to infinity.
  Integer hasSmallOrder();
  /// The coordinates, in temporaries.
  std::vector<Value> evaluatePoint(const ir::Expr &expr);

  // For a built-in base.
  bool isTable(ir::VariableId variable) const;
  /// Puts some entries, counted from `first`, into the same cells of an array.
  void stage(ObjectId array, ir::VariableId table, const Integer &first, Bounds entries);
  void loadResidentTables();
  Value readTable(const ir::Expr &load, const Destination &destination);
  Value addAffine(const ir::Expr &product, unsigned affine, const Destination &destination);
  /// to = the cell at a secret index. The lowest that it can name is at `lowest`.
  void chooseAmong(const Address &to, const Address &lowest, const Index &index);

  void drawScale();
  /// As copyIf, but times the last factor, and from another array.
  void chooseScaled(const Address &to, const Address &from, const Integer &condition);
  void scaleByLongFactor(const std::set<ir::VariableId> &registers);
  bool hasFreshForms() const { return stream_ && !scaling_; }
  void openStream(llvm::ArrayRef<Address> bases);
  void convertLiteral(const Address &to, const mpz_class &literal);
  /// Gives a value that the schedule starts from a fresh form, and random coordinates, if the
  /// options ask for either.
  void disguise(const Address &element);
  void makeArbitrary(const Address &to, ir::VariableId variable);
  void fillUnset(ir::VariableId variable);

  Destination destinationOf(const Place &place);
  bool mayRead(const ir::Expr &value, const ir::Expr &place) const;

  Value callKernel(const char *name, const std::vector<Value> &operands,
                   const Destination &destination);
  Value callUnary(const char *name, const ir::Expr &expr, const Destination &destination);
  /// Two products, one on each lane.
  std::vector<Value> evaluatePair(llvm::ArrayRef<const ir::Expr *> products,
                                  llvm::ArrayRef<Destination> destinations);
  Value multiply(const ir::Expr &expr, const Destination &destination);
  Value maskedProduct(const ir::Expr &expr, const Destination &destination);
  Value maskByChoices(const std::vector<Value> &factors, const Integer &s, const Integer &t,
                      const Destination &destination);
  Value halve(const ir::Expr &expr, const Destination &destination);
  Value select(const ir::Expr &expr, const Destination &destination);
  Value invertIf(const Integer &condition, const ir::Expr &point, const Destination &destination);

  Integers &integers_;
  Builder &builder_;
  Cells &cells_;
  IntegerExpressions &expressions_;
  const ir::Schedule &schedule_;
  const Options &options_;
  Argument context_;
  Argument modulus_;
  std::optional<ObjectId> lane_;
  /// Where secrets are held as codes, no selection may get the public Z of an affine point. So the
  /// base has a fresh form, and the affine one follows it if a mixed addition needs that.
  bool keepsAffineBase_;
  Address base_;
  /// Each base, the first included.
  std::vector<Address> bases_;
  /// Where secrets are held as codes: the state from which each selection takes its fresh values.
  std::optional<ObjectId> stream_;
  /// If selections are scaled: which, and the word that holds the last factor. Any other selection
  /// follows from a test of elements, whose mask shows in any case.
  std::optional<ir::Scaling> scaling_;
  std::optional<ObjectId> scale_;
  std::map<ir::CurveValue, Address> curveValues_;
  /// A table of the bits of (p - 1) / 2 below the first.
  std::optional<ObjectId> eulerBits_;
  std::map<ir::VariableId, ObjectId> registers_;
  std::set<ir::VariableId> readWhileUnset_;
  /// What was converted once because a loop needs it: literals, and values for unset registers.
  std::map<mpz_class, Address> literals_;
  std::map<ir::VariableId, Address> arbitrary_;
  std::optional<StoredTables> tables_;
  std::optional<MappedSums> mapped_;
  std::set<ObjectId> freeTemporaries_;
  /// By their number of elements.
  std::multimap<unsigned, ObjectId> retired_;
};

} // namespace atomc::lower
