#pragma once

#include "ir/schedule.h"

/// An operation is what a caller ships: a signature or a key exchange, from bytes to bytes. Its
/// body has a wrapper's single-assignment form, and its code is whatever its tests and its output
/// need. The other variables serve its specification. Its parameters are the fields of its inputs,
/// of which only a `public` one is not `secret`.
///
/// An element is a residue modulo a scalar, or a point of the curve. The operands of an operator on
/// elements are all points, or residues of one modulus. Beside a wrapper's operators, it has these.
///
/// Scalars:
/// - Scalar: the parameter `index`, whose length in bytes is `operands[0]`.
/// - OperandBytes: the size that --bits gives, in bytes.
/// - CurveNumber: the ir::CurveNumber `index`.
/// - Leftmost: the first `operands[0]` bits of the parameter `index`, or all if it has fewer.
/// - Hedged: as Random, but the bytes that it draws are first mixed with the further operands.
/// - Lift: the least natural number that has this residue.
/// - Coordinate: the x of a point, or with `index` 1 its y. The call fails if it is at infinity.
/// - GroupOrder: the number of points of the curve, or of its twist if the point is only there.
/// - Conditions, which are 0 or 1: Less; Equal of two scalars or two elements; And, Or and Not of
///   conditions; and in an assumption IsPrime. If either of two points has no known y, Equal
///   holds of a point and its negative too.
///
/// Elements:
/// - Base: the parameter `index`. The call fails unless it is a finite point of the curve.
/// - Constant: the curve's neutral element.
/// - Generator: the curve's.
/// - PointAt: a point of a Montgomery curve or its twist, by a natural number that is congruent to
///   its x. It stands for its negative too.
/// - Randomize: its operand. A schedule that is called on it starts from random coordinates.
/// - Residue: of any scalar. The call fails if the modulus is even, and it must be positive.
/// - Add, Subtract and Negate of residues.
/// - Random: a point, or with an operand a unit modulo that.
/// - Power: only in the specification.
namespace atomc::ir {

enum class CurveNumber {
  /// Of the generator.
  Order,
  Cofactor,
  FieldBits,
};

struct Field {
  enum class Encoding {
    BigEndian,
    LittleEndian,
    /// X and then Y.
    Point,
    /// An input whose length the caller passes after it. Only Leftmost reads it.
    AnyLength,
    /// An output that takes no bytes: the status is 0 only if this condition holds.
    Truth,
  };

  std::string name;
  Encoding encoding = Encoding::BigEndian;
  /// Its length in bytes, unless it has none that is fixed.
  std::optional<VariableId> bytes;
  /// What an output is given, or what reads an input of a fixed length.
  std::optional<VariableId> value;
  SourceRange where;
};

/// One pointer of the C function, to fields that follow each other.
struct Buffer {
  enum class Secrecy {
    /// The code may branch on it.
    Public,
    /// The code keeps it secret, but an attacker may know or choose it.
    Data,
    Key,
  };

  std::string name;
  Secrecy secrecy = Secrecy::Data;
  std::vector<Field> fields;
};

struct Condition {
  VariableId holds = 0;
  SourceRange where;
};

/// A condition without which the generated function returns an error, and no result.
struct Test : Condition {
  enum class Kind {
    Requirement,
    /// It is proved to hold unless there is a fault.
    Check,
    /// The negation of what follows `fail if`.
    Failure,
  };
  Kind kind = Kind::Requirement;
};

struct Operation {
  /// The only curve that it is for, if there is one.
  std::optional<std::string> curve;
  std::vector<Buffer> inputs;
  Buffer output;
  /// In the order of the source.
  std::vector<Test> tests;
  /// The generated function tests none of these.
  std::vector<Condition> assumptions;
  /// What holds of its inputs and its output whenever it gives a result.
  std::vector<Condition> postconditions;
  /// Whether it says `may fail` itself.
  bool declaresFailure = false;
};

/// Whether a node is one that reads the parameter `index`.
inline bool readsParameter(const Expr &node) {
  return node.op == Op::Scalar || node.op == Op::Base || node.op == Op::Leftmost;
}

inline bool isCurveOrder(const Expr &node) {
  return node.op == Op::CurveNumber && node.index == static_cast<unsigned>(CurveNumber::Order);
}
/// Whether a node is one of the conditions above.
bool isCondition(const Expr &node);
/// The variables that its tests and its output need, in order.
std::vector<VariableId> codeOf(const Schedule &operation);

/// Of an element. Nothing if it is a point.
std::optional<VariableId> modulusOf(const Schedule &operation, VariableId element);
/// Of a point: whether more than its x is known.
bool hasOrdinate(const Schedule &operation, VariableId point);
bool mayBeOnTwist(const Schedule &operation, VariableId point);

bool needsCurve(const Schedule &operation);
bool needsOperandSize(const Schedule &operation);
/// Whether its C function takes a random generator. One that has a key always does, so that its
/// prototype does not depend on its blinding.
bool takesGenerator(const Schedule &operation);

} // namespace atomc::ir
