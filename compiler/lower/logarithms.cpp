#include "lower/logarithms.h"

#include <stdexcept>

namespace atomc::lower {
namespace {

void prepareForLogarithms(ir::Block &block, const ir::Schedule &procedure) {
  std::erase_if(block, [](const ir::Stmt &stmt) { return stmt.kind == ir::Stmt::Kind::Check; });
  for (ir::Stmt &stmt : block) {
    if (stmt.kind == ir::Stmt::Kind::Declare && stmt.values.empty())
      if (const ir::Variable &variable = procedure.variables[stmt.variable];
          variable.type() == ir::Type::Element)
        stmt.values.resize(variable.size(), {.type = ir::Type::Element, .where = stmt.where});
    prepareForLogarithms(stmt.body, procedure);
    prepareForLogarithms(stmt.otherwise, procedure);
  }
}

struct LogarithmCalls {
  Argument exponent;
  unsigned exponentBytes = 0;
  unsigned logarithmBytes = 0;
  unsigned wordBits = 0;

  static Argument size(unsigned bytes) {
    return {Argument::Kind::Size, {}, constantWord(16, bytes)};
  }
  Argument limb(bool value) const {
    return {Argument::Kind::Limb, {}, constantWord(wordBits, value)};
  }

  void rewrite(Steps &steps) const {
    for (Step &step : steps) {
      if (step.op == Op::CallRuntime)
        rewriteCall(step);
      rewrite(step.body);
      rewrite(step.otherwise);
    }
  }

  void rewriteCall(Step &call) const {
    const std::string name = call.text;
    const std::vector<Argument> old = call.arguments;
    const auto become = [&](const char *function, std::vector<Argument> arguments) {
      call.text = function;
      call.arguments = std::move(arguments);
      call.arguments.push_back(size(logarithmBytes));
    };
    if (name == "from_bytes")
      become("logarithm_set", {old[0], limb(true), limb(false)});
    else if (name == "from_limb")
      become("logarithm_set", {old[0], limb(false), limb(!old[1].word.is(1))});
    else if (name == "copy")
      become("logarithm_copy", old);
    else if (name == "cmov")
      become("scalar_cmov", old);
    else if (name == "gather")
      become("logarithm_gather", {old.begin(), old.end() - 1});
    else if (name == "mul" || name == "sqr")
      become("logarithm_add", {old[0], old[1], old[name == "mul" ? 2 : 1]});
    else if (name == "invert")
      become("logarithm_negate", {old[0], old[1]});
    else if (name == "to_bytes")
      become("logarithm_compare", {old[0], old[1], exponent, size(exponentBytes)});
    else
      throw std::logic_error("'" + name + "' has no meaning for logarithms");
  }
};

} // namespace

ir::Schedule forLogarithms(ir::Schedule procedure) {
  prepareForLogarithms(procedure.body, procedure);
  return procedure;
}

void moveToLogarithms(Function &worker, const WorkerParameters &parameters, unsigned exponentBits,
                      const Machine &machine) {
  // At least 64 bits above the exponent's, and a limb of any size for the mark.
  const unsigned bytes = (exponentBits + 63) / 64 * 8 + 16;
  for (Object &object : worker.objects)
    if (object.cell == Object::Cell::Element)
      object.logarithmBytes = bytes;
  LogarithmCalls{pointerTo({parameters.base}), (exponentBits + 7) / 8, bytes, machine.wordBits}
      .rewrite(worker.steps);
}

} // namespace atomc::lower
