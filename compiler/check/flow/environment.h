#pragma once

#include "check/flow/domain.h"

namespace atomc::audit {

/// What surrounds the audited calls: the stack, the buffers and the image's variables.
class Environment {
public:
  /// Lays out the core's memory. An Inferred argument is taken for a secret buffer.
  Environment(FlowDomain &core, const Request &request, const Scenario &scenario);

  /// Puts the core at the function's first instruction, with a fresh stack.
  void beginCall(const Call &call);

  /// The lowest address above the called function's stack.
  std::uint32_t stackTop() const { return core_.architecture().placement.stackTop; }
  Region &stack() const { return core_.memory().region(stack_); }
  const Region &buffer(const std::string &name) const;
  /// The sections that were accessed, and taken to hold their initial values.
  std::vector<std::string> trustedSections() const;

private:
  void addBuffer(const Argument &argument);
  void addVariables(const Request &request);
  void markSymbol(const std::string &name, bool secret);
  Value valueOf(const Argument &argument);

  FlowDomain &core_;
  unsigned stack_ = 0;
  std::uint32_t nextBuffer_ = 0;
  std::map<std::string, unsigned> buffers_;
  std::map<unsigned, std::string> trusted_;
};

/// The address of a function, or an Error.
std::uint32_t functionAddress(const Image &image, const std::string &name);

} // namespace atomc::audit
