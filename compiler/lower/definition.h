#pragma once

#include "lower/signature.h"
#include "lower/worker.h"

namespace atomc::lower {

/// A Wrapper, or an operation, goes on with its secrets after the call.
enum class Caller { Wrapper, Other };

/// Builds one function of the program.
class Definition {
public:
  Definition(Program &program, const Options &options, const std::string &symbol, bool exported)
      : program_(program), options_(options), function_{.symbol = symbol, .exported = exported},
        builder_(function_, options.machine), integers_(builder_) {}

  Function &function() { return function_; }
  Builder &builder() { return builder_; }
  Integers &integers() { return integers_; }

  ObjectId add(const FormalParameter &formal);
  /// The parameter for a generator that has been opened.
  ObjectId addSource();
  /// Those of a function's worker, which takes a context, and such a generator.
  WorkerParameters addWorkerParameters(const ir::Schedule &function);

  void zeroize(const Argument &object);

  void finish(const Integer &status, Caller caller = Caller::Other);
  void finish(Caller caller = Caller::Other);

private:
  void clearCodesOnReturn();

  Program &program_;
  const Options &options_;
  Function function_;
  Builder builder_;
  Integers integers_;
};

/// The options for a schedule that is called with exponents of this length.
Options optionsOfCallee(const ir::Schedule &callee, unsigned exponentBits, Options options);

void defineWorker(Program &program, const ir::Schedule &schedule, const Options &options,
                  const std::string &symbol, Caller caller);

/// Tables are outside the functions in C, so their names must differ.
void nameTablesApart(Program &program);

/// Records which of `declassify` and `locate` the functions call.
void noteHelpers(Program &program, const Options &options);

} // namespace atomc::lower
