#pragma once

#include "request/options.h"
#include "support/diagnostic.h"
#include "support/notation.h"

#include <llvm/Support/CommandLine.h>

#include <functional>
#include <memory>

namespace atomc::cli {

namespace cl = llvm::cl;

/// An option that is no part of a request, because it belongs to one command.
template <class Value> struct Scalar : cl::opt<Value> {
  Scalar(cl::SubCommand &subcommand, llvm::StringRef flag, llvm::StringRef value,
         llvm::StringRef help, const Value &initial = {})
      : cl::opt<Value>(flag, cl::desc(help), cl::value_desc(value), cl::init(initial),
                       cl::sub(subcommand)) {}

  bool given() const { return this->getNumOccurrences() > 0; }
  std::string spelled() const { return "--" + this->ArgStr.str(); }
};

using Switch = Scalar<bool>;
using Real = Scalar<double>;

/// Each reading gives nothing if the option is not given, and throws Error for a bad value. LLVM's
/// own parsers would take a leading zero for octal.
struct Text : Scalar<std::string> {
  using Scalar::Scalar;

  std::optional<mpz_class> natural(Radix radix = Radix::Unstated) const;
  std::optional<std::uint64_t> naturalOf(unsigned bits) const;
  std::optional<unsigned> count(unsigned limit) const;
};

struct List : cl::list<std::string> {
  List(cl::SubCommand &subcommand, llvm::StringRef flag, llvm::StringRef value,
       llvm::StringRef help, bool commaSeparated);
};

/// The options of request/options.def that a command takes.
class RequestOptions {
public:
  RequestOptions(cl::SubCommand &subcommand, request::Commands command);

  /// Throws Error for a bad value.
  request::Request read(const std::string &schedule = "") const;

private:
  /// Each gives its values as they were typed.
  std::vector<std::pair<const request::Option *, std::function<std::vector<std::string>()>>>
      options_;
};

/// One `atomc` command. Its options are members, which register themselves with `subcommand`.
class Command {
public:
  Command(llvm::StringRef name, llvm::StringRef description) : subcommand(name, description) {}
  virtual ~Command() = default;

  bool chosen() const { return static_cast<bool>(subcommand); }
  bool printsJson() const {
    const cl::Option *json = subcommand.OptionsMap.lookup("json");
    return json && static_cast<const Switch *>(json)->getValue();
  }
  /// Does the work, or throws Error.
  virtual ExitStatus run() = 0;

protected:
  llvm::cl::SubCommand subcommand;
};

std::unique_ptr<Command> makeAmnsCommand();
std::unique_ptr<Command> makeAtomizeCommand();
std::unique_ptr<Command> makeAuditCommand();
std::unique_ptr<Command> makeCompileCommand();
std::unique_ptr<Command> makeExplainCommand();
std::unique_ptr<Command> makeFaultCommand();
std::unique_ptr<Command> makeListCommand();
std::unique_ptr<Command> makeManCommand();
std::unique_ptr<Command> makeRunCommand();
std::unique_ptr<Command> makeTraceCommand();
std::unique_ptr<Command> makeVerifyCommand();

} // namespace atomc::cli
