// The values that Elements starts from: the base, literals, and what unset registers hold.

#include "ir/walk.h"
#include "lower/built_in_base.h"
#include "lower/elements.h"
#include "lower/scalars.h"
#include "lower/unset.h"
#include "support/number.h"
#include <algorithm>

namespace atomc::lower {
namespace {

bool isLoop(const ir::Stmt &stmt) {
  return stmt.kind == ir::Stmt::Kind::For || stmt.kind == ir::Stmt::Kind::AtomicWhile;
}

/// Visits the bodies of the outermost loops.
template <class Visit> void forEachLoopBody(const ir::Block &block, const Visit &visit) {
  for (const ir::Stmt &stmt : block) {
    if (isLoop(stmt)) {
      visit(stmt.body);
    } else {
      forEachLoopBody(stmt.body, visit);
      forEachLoopBody(stmt.otherwise, visit);
    }
  }
}

} // namespace

Integer Elements::prepare(WorkerParameters parameters) {
  readWhileUnset_ = findReadWhileUnset(schedule_, options_.exponentBits);
  const FixedPlan *plan = options_.plan;
  const bool readsFirst = !plan || plan->readsBase;
  if (plan)
    tables_.emplace(integers_, cells_, options_, context_.address.object);
  if (plan && readsFirst)
    parameters.base =
        addConstantBytes(integers_, cells_, plan->setting->base, options_.baseBytes());
  const llvm::ArrayRef<Address> read = llvm::ArrayRef(bases_).drop_front(readsFirst ? 0 : 1);
  const auto readBase = [&](unsigned pair) {
    return convert(
        "from_bytes",
        {pointerTo(bases_[pair]), pointerTo({parameters.bytesOf(ir::baseOfPair(pair))}), context_},
        true);
  };
  Integer valid = schedule_.points ? readPoint(parameters.base)
                  : readsFirst     ? readBase(0)
                                   : integers_.constant(1);
  for (unsigned pair = 1; pair < bases_.size(); ++pair)
    valid = integers_.apply(Op::And, valid, readBase(pair), {0, 1});
  if (options_.machine.usesCodes())
    openStream(read);
  for (const Address &base : read)
    disguise(base);
  for (const auto &[which, value] : curveValues_)
    if (stream_ && value != base_)
      disguise(value);
  if (options_.smallOrderBits != 0 && schedule_.points)
    expressions_.exponents().front().shortenIf(hasSmallOrder(), options_.smallOrderBits,
                                               ir::Shortening(schedule_).keepsTopBit);
  if (plan)
    loadResidentTables();
  // A conversion multiplies, and would be an operation of the loop that nobody wrote.
  forEachLoopBody(schedule_.body, [&](const ir::Block &body) {
    ir::forEachExpr(body, [&](const ir::Expr &expr) {
      if (expr.op == ir::Op::Constant && expr.type == ir::Type::Element &&
          !literals_.contains(expr.value))
        convertLiteral(literals_[expr.value] = {addElements("literal")}, expr.value);
    });
    ir::forEachStmt(body, [&](const ir::Stmt &stmt) {
      if (stmt.kind == ir::Stmt::Kind::Declare && readWhileUnset_.contains(stmt.variable))
        makeArbitrary(arbitrary_[stmt.variable] = {addElements("arbitrary")}, stmt.variable);
    });
  });
  return integers_.invert(valid);
}

/// The base as an element depends on the modulus too, which is secret in one half of RSA's CRT.
void Elements::openStream(llvm::ArrayRef<Address> bases) {
  constexpr unsigned words = 4;
  stream_ = builder_.add({.name = "stream", .bits = 32, .count = words});
  for (unsigned word = 0; word < words; ++word)
    builder_.store({*stream_, word}, constantWord(32, 0));
  const auto absorb = [&](const Address &bytes, unsigned length) {
    builder_.callRuntime("stream_absorb", {pointerTo({*stream_}),
                                           pointerTo(bytes),
                                           {Argument::Kind::Size, {}, constantWord(32, length)}});
  };
  for (const Address &base : bases)
    absorb(base, options_.modulusBytes());
  if (Randomness &randomness = expressions_.randomness(); randomness.hasSource())
    absorb({randomness.drawBytes(4 * words)}, 4 * words);
}

Integer Elements::convert(const char *name, std::vector<Argument> arguments, bool otherwise) {
  if (options_.pointElements)
    return integers_.fromMask(builder_.callRuntimeForMask(name, std::move(arguments)));
  builder_.callRuntime(name, std::move(arguments));
  return integers_.constant(otherwise);
}

Integer Elements::requireUnitBase(unsigned pair) {
  const Value scratch = acquire();
  const Word isUnit = builder_.callRuntimeForMask(
      "invert", {pointerTo(scratch.address), pointerTo(bases_[pair]), context_});
  const Integer isNone = integers_.invert(integers_.fromMask(isUnit));
  convertLiteral(scratch.address, 1);
  copyIf(bases_[pair], scratch.address, isNone);
  release(scratch);
  return isNone;
}

void Elements::convertLiteral(const Address &to, const mpz_class &literal) {
  // It must keep its value when it is sign-extended from 8 bits.
  if (literal < 128) {
    const Argument limb{Argument::Kind::Limb, {}, integers_.constant(literal.get_ui()).word};
    builder_.callRuntime("from_limb", {pointerTo(to), limb, context_});
    return disguise(to);
  }
  const unsigned length = (bitLength(literal) + 7) / 8;
  const ObjectId bytes = addConstantBytes(integers_, cells_, literal, length);
  const Argument size{Argument::Kind::Size, {}, integers_.constant(length).word};
  builder_.callRuntime("from_integer", {pointerTo(to), pointerTo({bytes}), size, context_});
  disguise(to);
}

void Elements::disguise(const Address &element) {
  if (options_.randomCoordinates) {
    const ObjectId bytes = expressions_.randomness().drawBytes(options_.modulusBytes());
    builder_.callRuntime("point_randomize", {pointerTo(element), pointerTo({bytes}), context_});
  }
  if (keepsAffineBase_ && std::ranges::count(bases_, element) > 0)
    builder_.callRuntime("copy", {pointerTo({element.object, 1}), pointerTo(element)});
  if (hasFreshForms())
    builder_.callRuntime("refresh", {pointerTo(element), pointerTo({*stream_}), modulus_});
}

/// An operation on a short value would show in a power trace, and 1 or R^2 is short for moduli
/// such as 2^255 - 19. So the value comes from a full-length string of mixed bytes.
void Elements::makeArbitrary(const Address &to, ir::VariableId variable) {
  if (options_.pointElements) {
    const Argument number{Argument::Kind::Limb, {}, integers_.constant(variable % 8).word};
    builder_.callRuntime("point_arbitrary", {pointerTo(to), number, context_});
    return disguise(to);
  }
  const Value bytes = acquire();
  integers_.forEach({0, options_.modulusBytes() - 1}, [&](const Integer &index) {
    Address byte = cells_.addressOf(bytes.address.object, index);
    byte.asBytes = true;
    const Word mixed = builder_.binary(Op::Multiply, builder_.resize(index.word, 8), 0x9d);
    builder_.store(byte, builder_.binary(Op::Add, mixed, 0x5b + 0x35 * variable));
  });
  const Address start{.object = bytes.address.object, .asBytes = true};
  builder_.callRuntime("from_bytes", {pointerTo(to), pointerTo(start), context_});
  release(bytes);
  disguise(to);
}

void Elements::fillUnset(ir::VariableId variable) {
  const ObjectId array = registers_.at(variable);
  const Address first{array};
  if (const auto found = arbitrary_.find(variable); found != arbitrary_.end())
    copy({first}, {found->second});
  else
    makeArbitrary(first, variable);

  // Multiples of the first, so that no two cancel or make a product a square.
  const Wide cells = schedule_.variables[variable].size();
  integers_.forEach({0, cells - 2}, [&](const Integer &index) {
    const Address previous = cells_.addressOf(array, index);
    Address next = previous;
    ++next.offset;
    builder_.callRuntime(options_.pointElements ? "mul" : "add",
                         {pointerTo(next), pointerTo(previous), pointerTo(first), modulus_});
  });
}

} // namespace atomc::lower
