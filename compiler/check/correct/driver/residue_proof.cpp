#include "check/correct/driver/residue_proof.h"

#include "check/correct/driver/caller.h"
#include "check/correct/driver/reference.h"
#include "ir/residue_functions.h"
#include "support/deadline.h"

#include <llvm/ADT/STLExtras.h>

namespace atomc::audit::exact {

std::set<Use> proveResidueFunction(ExactDomain &core, const Specification &specification,
                                   const Vocabulary &vocabulary, const StandIns &calls,
                                   const std::string &symbol) {
  // Most of the steps wipe the stack.
  constexpr std::uint64_t mostSteps = 4'000'000;
  constexpr std::size_t mostWork = 100'000;
  const std::span functions = ir::residueFunctions();
  const auto function = llvm::find_if(functions, [&](const ir::ResidueFunction &each) {
    return specification.name + '_' + each.name == symbol;
  });
  if (function == functions.end())
    throw GaveUp("it is no function of --functions");
  if (!llvm::all_of(function->parameters, std::mem_fn(&ir::Parameter::isElement)))
    throw GaveUp("the proof does not cover an operand of any length");

  DriverRun run(core, calls, mostWork);
  core.stepsLeft = mostSteps;
  const unsigned bytes = sizeIn(vocabulary, "byte_length");
  Caller caller(run, specification, vocabulary, bytes, /*withOddModulus=*/false);
  run.follow(Diagrams::yes, caller.valid());
  std::vector<Word> arguments, operands;
  if (specification.takesModulus)
    arguments.push_back(caller.setUp());
  const Word result = arguments.emplace_back(caller.addResult());
  while (operands.size() < function->parameters.size())
    arguments.push_back(caller.addInput(operands.emplace_back(run.terms.input(8 * bytes)), bytes));
  caller.call('_' + function->name, arguments);
  run.runTo();

  Reference reference(*function, {}, run.diagrams, run.meanings, {});
  const Node value = reference.runAll(
      {.base = [&](const ir::Expr &read) { return run.decoded(operands.at(read.index)); }})[0];
  caller.expect(caller.statusIf(reference.flag(Reference::CheckFailed), lower::Status::CheckFailed,
                                Diagrams::no),
                result, run.encoded(value));
  return run.uses;
}

} // namespace atomc::audit::exact
