#include "targets/isa/avr/kernels/contracts.h"

#include "targets/isa/avr/kernels/combine.h"

#include <llvm/Support/FormatVariadic.h>

namespace atomc::target::avr {
namespace {

constexpr const char *ofOneArray = "(atomc_limb *r, const atomc_limb *a)";
constexpr const char *ofTwoArrays = "(atomc_limb *r, const atomc_limb *a, const atomc_limb *b)";

InnerRoutine routineOf(const std::string &prototype, unsigned bytes, const std::string &gives) {
  return {.prototype = prototype,
          .limbs = bytes,
          .gives = gives,
          .interior = {.registers = {Z.number, Y.number, X.number},
                       .offsets = {0, 0, 0},
                       .zero = zero.number,
                       .result = sign.number}};
}

InnerRoutine productOf(const char *parameters, unsigned bytes, const char *factor) {
  InnerRoutine routine = routineOf(std::string("void f") + parameters, bytes,
                                   llvm::formatv("(equal_by r (* a {0}) (* R R))", factor));
  routine.lengths["r"] = std::to_string(2 * bytes);
  return routine;
}

} // namespace

InnerRoutine multiplyContract(unsigned bytes) {
  return productOf(ofTwoArrays, bytes, "b");
}

InnerRoutine squareContract(unsigned bytes) {
  return productOf(ofOneArray, bytes, "a");
}

InnerRoutine lowContract(unsigned bytes) {
  return routineOf(std::string("void f") + ofTwoArrays, bytes, "(= r (mod (* a b) R))");
}

/// In units of the guard byte, a leaf falls short by less than its length. Each doubling has two
/// such estimates, and omits less than 2 more.
InnerRoutine highContract(unsigned bytes, unsigned leafBytes) {
  const unsigned shortfall = (leafBytes + 2) * (bytes / leafBytes) - 2;
  InnerRoutine routine =
      routineOf(std::string("void f") + ofTwoArrays, bytes,
                llvm::formatv("(short_of (* r (span {0})) (+ (* (bits a 8 {1}) b) "
                              "(* (bits a 0 8) (bits b {2} 8) (span {3}))) (* {4} (span {0})))",
                              bytes - 1, 8 * bytes, 8 * bytes - 8, bytes - 2, shortfall));
  routine.lengths["r"] = routine.lengths["a"] = std::to_string(bytes + 1);
  routine.interior.offsets[1] = 1;
  return routine;
}

InnerRoutine differenceContract(unsigned bytes) {
  InnerRoutine routine =
      routineOf(std::string("atomc_limb f") + ofOneArray, bytes,
                llvm::formatv("(and (= result (< (bits a 0 {0}) (bits a {0} {0}))) "
                              "(= r (* (- (bits a 0 {0}) (bits a {0} {0})) (- 1 (* 2 result)))))",
                              8 * bytes));
  routine.lengths["a"] = std::to_string(2 * bytes);
  return routine;
}

InnerRoutine reduceContract(unsigned bytes) {
  InnerRoutine routine = routineOf("void f(atomc_limb *r, atomc_limb *t, const atomc_modulus *m)",
                                   bytes, "(and (< r n) (congruent (* r R) old_t))");
  routine.needs = "(and has_inverse (< old_t (* n R)))";
  routine.lengths["t"] = std::to_string(2 * bytes);
  return routine;
}

std::string reductionLemma(unsigned coreBytes, unsigned tailBytes) {
  const bool tailed = tailBytes != 0;
  return llvm::formatv(
      "(and {0} (equal_by (* u R) (+ old_t (* (- (+ {1} (* q (span {2}))) R) n) (* 128 R R)) "
      "(* R (+ (span {3}) 1)) {1} q s))",
      tailed ? "(= cleared 0)" : "1", tailed ? "f" : "0", tailBytes, coreBytes / 2);
}

} // namespace atomc::target::avr
