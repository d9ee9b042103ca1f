#include "ir/residue_functions.h"

namespace atomc::ir {
namespace {

Expr elementParameter(ParameterId index) {
  return {.op = Op::Base, .type = Type::Element, .index = index};
}

ResidueFunction residueFunction(const char *name, std::vector<Parameter> parameters, Expr result,
                                const char *meaning, Block checks = {}) {
  ResidueFunction function;
  function.name = name;
  function.algebra = Algebra::Ring;
  function.parameters = std::move(parameters);
  function.body = std::move(checks);
  function.body.push_back({.kind = Stmt::Kind::Return, .values = {result}});
  function.computes = std::move(result);
  function.meaning = meaning;
  return function;
}

ResidueFunction ringOperation(const char *name, Op op, const char *meaning) {
  return residueFunction(name, {{"a"}, {"b"}},
                         {op, Type::Element, {elementParameter(0), elementParameter(1)}}, meaning);
}

} // namespace

std::span<const ResidueFunction> residueFunctions() {
  static const std::vector<ResidueFunction> functions{
      residueFunction("reduce", {{"value", Type::Scalar, "length"}},
                      {Op::Residue, Type::Element, {Expr{Op::Scalar, Type::Scalar}}},
                      "result = value, which has any public length."),
      ringOperation("add", Op::Add, "result = a + b."),
      ringOperation("sub", Op::Subtract, "result = a - b."),
      ringOperation("mul", Op::Multiply, "result = a * b."),
      residueFunction(
          "release", {{"value"}, {"a"}, {"b"}}, elementParameter(0),
          "result = value if a = b. Otherwise it fails as a 'check' does.",
          {Stmt{.kind = Stmt::Kind::Check, .values = {elementParameter(1), elementParameter(2)}}})};
  return functions;
}

} // namespace atomc::ir
