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
  std::optional<ObjectId> seed;

  static Argument size(unsigned bytes) {
    return {Argument::Kind::Size, {}, constantWord(16, bytes)};
  }
  Argument limb(bool value) const {
    return {Argument::Kind::Limb, {}, constantWord(wordBits, value)};
  }

  void rewrite(Steps &steps) const {
    for (Step &step : steps) {
      if (step.op == Op::CallRuntime)
        seed ? rewriteForShares(step) : rewriteCall(step);
      rewrite(step.body);
      rewrite(step.otherwise);
    }
  }

  void rewriteForShares(Step &call) const {
    const std::string name = call.text;
    const std::vector<Argument> old = call.arguments;
    const auto become = [&](const char *function, std::vector<Argument> arguments) {
      call.text = function;
      call.arguments = std::move(arguments);
    };
    if (name == "from_bytes") {
      become("shares_set", {old[0], limb(true), limb(false)});
    } else if (name == "from_limb") {
      become("shares_set", {old[0], limb(false), limb(!old[1].word.is(1))});
    } else if (name == "stream_absorb") {
      call.arguments[1] = pointerTo({*seed});
    } else if (name == "refresh") {
      become("shares_refresh", {old[0], old[1]});
    } else if (name == "choose") {
      become("shares_blend", {old[0], old[0], old[1], size(2), old[2], old[3]});
    } else if (name == "choose_among") {
      Argument second = old[1];
      ++second.address.offset;
      become("shares_blend", {old[0], old[1], second, old[2], old[3], old[5]});
    } else if (name == "mul" || name == "sqr") {
      become("shares_add", {old[0], old[1], old[name == "mul" ? 2 : 1]});
    } else if (name == "invert") {
      become("shares_negate", {old[0], old[1]});
    } else if (name == "to_bytes") {
      become("shares_compare", {old[0], old[1], exponent, size(exponentBytes)});
    } else if (name != "encode" && name != "copy_codes" && !name.starts_with("halve_code_")) {
      rewriteCall(call);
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
                      std::optional<ObjectId> seed, const Machine &machine) {
  const unsigned bytes = bytesOfLogarithm(exponentBits) * (seed ? 2 : 1);
  for (Object &object : worker.objects)
    if (object.cell == Object::Cell::Element)
      object.logarithmBytes = bytes;
  LogarithmCalls{pointerTo({parameters.base}), (exponentBits + 7) / 8, bytes, machine.wordBits,
                 seed}
      .rewrite(worker.steps);
}

} // namespace atomc::lower
