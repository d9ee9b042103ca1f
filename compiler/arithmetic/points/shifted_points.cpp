#include "arithmetic/points/shifted_points.h"

#include <cstdlib>

namespace atomc::arithmetic {
namespace {

std::string moveName(int count) {
  return (count < 0 ? "minus_" : "plus_") + std::to_string(std::abs(count)) + "_shifts";
}

/// A term of a contract: the value with so many shifts added.
std::string withShifts(std::string value, int count) {
  for (int done = 0; done < std::abs(count); ++done)
    value = "(times " + value + (count < 0 ? " (reciprocal (named shift)))" : " (named shift))");
  return value;
}

/// A function that calls each step, with its arrays.
Function sequenceOf(const std::string &name,
                    const std::vector<std::pair<std::string, std::string>> &steps, bool hasPoint) {
  Function function = interfaceOf(name);
  function.method = Method::Group;
  function.scratch = hasPoint;
  function.text = "#include \"coded.h\"\n\n" + function.prototype + " {\n" +
                  (hasPoint ? "  atomc_limb moved[ATOMC_LIMBS];\n" : "");
  for (const auto &[step, arrays] : steps) {
    function.callees.insert(step);
    function.text += "  ATOMC_FN(" + step + ")(" + arrays + ", m);\n";
  }
  function.text += hasPoint ? "  atomc_clear_code(ATOMC_FLAG(moved));\n}\n" : "}\n";
  return function;
}

} // namespace

void addShiftedSteps(Layer &layer, Storage &storage, const ShiftedPrograms &programs) {
  const auto define = [&](const std::string &name, const std::vector<std::string> &operands,
                          FieldProgram program, const std::string &value) {
    // A shifted point is never flagged, so no guard selects, and none discards a faulty sum.
    program.answer.reset();
    Function &function = layer.functions[name] =
        writeFunction(program, {name, operands, false, {"r", "a", "b"}, /*seals=*/true}, storage);
    function.contract = {.needs = operands.size() == 1 ? "(and ready (element a))"
                                                       : "(and ready (element a) (element b))",
                         .gives = "(holds r " + value + ')',
                         .mayAlias = {"r", "a", "b"}};
  };
  define("held_sum", {"a", "b"}, programs.add, withShifts("(times (meaning a) (meaning b))", 1));
  define("held_double", {"a"}, programs.twice, withShifts("(times (meaning a) (meaning a))", 1));
  for (const auto &[count, program] : programs.plusShifts)
    define(moveName(count), {"a"}, program, withShifts("(meaning a)", count));

  const bool moves = programs.apart != 0;
  std::vector<std::pair<std::string, std::string>> sum{
      {"held_sum", moves ? "r, moved, b" : "r, a, b"}, {moveName(-1 - programs.apart), "r, r"}};
  if (moves)
    sum.insert(sum.begin(), {moveName(programs.apart), "moved, a"});
  layer.functions["mul"] = sequenceOf("mul", sum, moves);
  layer.functions["sqr"] =
      sequenceOf("sqr", {{"held_double", "r, a"}, {moveName(-1), "r, r"}}, false);
}

} // namespace atomc::arithmetic
