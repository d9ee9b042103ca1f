#include "lower/residue_functions.h"

#include "lower/worker.h"

namespace atomc::lower {

std::span<const ResidueFunction> residueFunctions() {
  using Kind = ResidueFunction::Kind;
  static const std::vector<ResidueFunction> functions{
      {"reduce", Kind::Reduce, {"value"}, "result = value, which has any public length."},
      {"add", Kind::Operation, {"a", "b"}, "result = a + b."},
      {"sub", Kind::Operation, {"a", "b"}, "result = a - b."},
      {"mul", Kind::Operation, {"a", "b"}, "result = a * b."},
      {"release",
       Kind::Release,
       {"value", "a", "b"},
       "result = value if a = b. Otherwise it fails as a 'check' does."}};
  return functions;
}

Integer lowerResidueFunction(Integers &integers, const ResidueFunction &function,
                             const ResidueParameters &parameters) {
  Builder &builder = integers.builder();
  const Argument context = pointerTo({parameters.context});
  const auto addElement = [&](const char *name) {
    return pointerTo({builder.add({.name = name, .cell = Object::Cell::Element})});
  };
  const auto convert = [&](const Argument &element, ObjectId bytes) {
    builder.callRuntime("from_bytes", {element, pointerTo({bytes}), context});
  };
  const std::vector<ObjectId> &operands = parameters.operands;
  const Argument value = addElement("element");
  Integer status = integers.constant(0);

  if (function.kind == ResidueFunction::Kind::Reduce) {
    builder.callRuntime("from_integer", {value, pointerTo({operands[0]}),
                                         pointerTo({parameters.length.value()}), context});
  } else {
    const Argument other = addElement("other");
    convert(value, operands[operands.size() - 2]);
    convert(other, operands.back());
    if (function.kind == ResidueFunction::Kind::Operation) {
      builder.callRuntime(function.name,
                          {value, value, other, {Argument::Kind::Modulus, {parameters.context}}});
    } else {
      const Integer same =
          integers.fromMask(builder.callRuntimeForMask("equal", {value, other, context}));
      status =
          integers.select(same, status, integers.constant(static_cast<int>(Status::CheckFailed)));
      convert(value, operands[0]);
    }
  }

  status = checkContext(integers, parameters.context, status);
  const Word failed = integers.maskOf(integers.isNonZero(status), builder.machine().wordBits);
  builder.callRuntime(
      "to_bytes",
      {pointerTo({parameters.result}), value, {Argument::Kind::Limb, {}, failed}, context});
  return status;
}

} // namespace atomc::lower
