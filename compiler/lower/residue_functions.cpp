#include "lower/residue_functions.h"

namespace atomc::lower {

Integer lowerResidueFunction(Integers &integers, const ir::Schedule &function,
                             const WorkerParameters &parameters) {
  Builder &builder = integers.builder();
  const Argument context = pointerTo({parameters.context});
  const auto addElement = [&](const char *name) {
    return pointerTo({builder.add({.name = name, .cell = Object::Cell::Element})});
  };
  const auto input = [&](unsigned at) { return pointerTo({parameters.further[at]}); };
  const Argument value = addElement("element");
  const auto convert = [&](const Argument &element, const ir::Expr &read) {
    assert(read.op == ir::Op::Base);
    builder.callRuntime("from_bytes", {element, input(read.index), context});
  };
  // The first goes to `value`, and the second to the element that this gives.
  const auto convertBoth = [&](const std::vector<ir::Expr> &reads) {
    const Argument other = addElement("other");
    convert(value, reads[0]);
    convert(other, reads[1]);
    return other;
  };

  Integer status = integers.constant(0);
  for (const ir::Stmt &stmt : function.body) {
    const ir::Expr &expr = stmt.values[0];
    if (stmt.kind == ir::Stmt::Kind::Check) {
      const Integer same = integers.fromMask(
          builder.callRuntimeForMask("equal", {value, convertBoth(stmt.values), context}));
      status =
          integers.select(same, status, integers.constant(static_cast<int>(Status::CheckFailed)));
    } else if (expr.op == ir::Op::Base) {
      convert(value, expr);
    } else if (expr.op == ir::Op::Residue) {
      const unsigned at = expr.operands[0].index;
      builder.callRuntime("from_integer", {value, input(at), input(at + 1), context});
    } else {
      builder.callRuntime(expr.op == ir::Op::Add        ? "add"
                          : expr.op == ir::Op::Subtract ? "sub"
                                                        : "mul",
                          {value,
                           value,
                           convertBoth(expr.operands),
                           {Argument::Kind::Modulus, {parameters.context}}});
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
