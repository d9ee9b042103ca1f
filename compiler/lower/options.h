#pragma once

#include "arithmetic/arithmetic.h"
#include "ir/residue_functions.h"
#include "lower/parameter.h"
#include "request/request.h"

#include <gmpxx.h>

#include <algorithm>
#include <functional>
#include <map>
#include <string>

namespace atomc::lower {

using request::Memory;

class BuiltInBase;
struct FixedPlan;

/// What the integer instructions of a machine do in constant time, with no library helper.
struct Machine {
  /// Narrower integers are computed at this width.
  unsigned wordBits = 8;
  /// The widest integer that the machine shifts and indexes with.
  unsigned registerBits = 16;
  /// The widest truncated product.
  unsigned multiplyBits = 16;
  /// Whether a register shifts by a variable count without a loop.
  bool barrelShifter = false;
  /// The registers of a circuit, if secret integers are held as codes; else 0.
  unsigned codeRegisters = 0;

  bool usesCodes() const { return codeRegisters != 0; }
};

Machine machineOf(const target::Target &target);

/// Which tests that depend on a secret are known to reveal only what the schedule declares.
enum class Declassify { Nothing, AtomicLoops, Everything };

/// Whether the elements are known to form a field.
enum class Field { None, Prime, Binary };

/// What a map of a curve multiplies the affine coordinates of a point by.
struct Scaling {
  mpz_class x;
  mpz_class y;
};

/// The request with all its defaults and sizes, and what follows from it for lowering.
struct Options : request::Request {
  std::vector<Parameter> parameters;
  /// Whether the modulus is built into the runtime, and is no parameter.
  bool fixedModulus = false;
  /// Whether an element is a point of a curve, as in runtime/curve/group.
  bool pointElements = false;
  /// Whether each point that the schedule starts from gets random coordinates.
  bool randomCoordinates = false;
  Field field = Field::None;
  /// If the base is a point: what its curve's constants are, as from_bytes reads them. X is that of
  /// the generator.
  std::map<ir::CurveValue, mpz_class> curveConstants;
  curves::PointFormat pointFormat;
  /// For each `phi` of a wrapper, and each `inv` if that is such a map on this curve.
  std::map<ir::VariableId, Scaling> scalings;
  /// Whether constant tables are masked whatever `memory` says, because flash may have a cache.
  bool scansTables = false;
  /// Whether the caller may lend a thread, for one of the two products of a `||`.
  bool twoLanes = false;
  /// As in arithmetic::Arithmetic.
  bool pairsProducts = false;
  bool scalesSelections = false;
  unsigned smallOrderBits = 0;
  arithmetic::Headroom headroom;
  /// Whether the functions take a random generator.
  bool randomized = false;
  Machine machine;
  /// Whether a store at a secret address takes its pointer from `locate`.
  bool locateStores = false;

  /// Whether `safe` is proved. If not, every array index is guarded.
  bool indicesInRange = false;
  Declassify declassify = Declassify::Nothing;
  /// Meets `requires`, and stands in for an exponent that does not.
  mpz_class validExponent;
  /// For traces: a loop whose body starts and ends with a call of `declassify` that marks the
  /// place.
  const ir::Stmt *markedLoop = nullptr;
  /// Whether the code has the marks of lower::Test that its proof goes by.
  bool marksForProof = false;
  /// The number of slots of a queue, in code for this k.
  std::function<unsigned(const ir::Schedule &, ir::QueueId, unsigned k)> queueSize;
  /// A proved bound on the magnitude of the big integers that are live as a loop's body starts.
  std::function<mpz_class(const ir::Schedule &, unsigned k)> bigBound;

  /// With `fixedBase`: what plans the workers, and the plan of the one that is being lowered.
  BuiltInBase *builtIn = nullptr;
  const FixedPlan *plan = nullptr;

  /// No narrower than an `int` need be, so that nothing is left to compute after the wipe.
  unsigned statusBits() const { return std::max(machine.wordBits, 16U); }
  std::vector<const ir::ResidueFunction *> functions;

  unsigned modulusBytes() const { return (modulusBits + 7) / 8; }
  unsigned baseBytes() const {
    return (field == Field::None ? 1 : pointFormat.baseCoordinates()) * modulusBytes();
  }
  unsigned resultBytes() const {
    return (field == Field::None ? 1 : pointFormat.resultCoordinates()) * modulusBytes();
  }
  unsigned exponentBytes() const { return (exponentBits + 7) / 8; }
};

} // namespace atomc::lower
