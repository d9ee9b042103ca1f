#pragma once

#include "check/correct/signature.h"

namespace atomc::audit::exact {

/// The arguments of one call of a routine under proof, with an object for each of its arrays.
class Invocation {
public:
  /// `sharing` gives for each parameter the first that points to the same array. The `inputs` of a
  /// shared array become one, that of the last parameter.
  Invocation(ExactDomain &core, const Signature &signature, llvm::ArrayRef<unsigned> sharing,
             Words &inputs);

  /// What the written arrays hold now.
  Words outputs();

  Parts arguments;

private:
  Word addressOf(const Slot &slot) const;

  ExactDomain &core_;
  std::vector<Slot> buffers_;
};

} // namespace atomc::audit::exact
