#pragma once

#include "check/correct/driver/driver_run.h"
#include "check/correct/driver/secret_addresses.h"
#include "lower/status.h"

namespace atomc::audit::exact {

/// A positive size that the vocabulary settles, or else it gives up.
unsigned sizeIn(const Vocabulary &vocabulary, const char *term);
unsigned contextBytesOf(const Vocabulary &vocabulary);
/// Whether the vocabulary defines this name as 1.
bool isSet(const Vocabulary &vocabulary, const char *name);

/// Acts as a program that calls the functions of the header.
class Caller {
public:
  /// The modulus has `bytes` bytes, like the result.
  Caller(DriverRun &run, const Specification &specification, const Vocabulary &vocabulary,
         unsigned bytes, bool withOddModulus);

  Word addInput(Word value, unsigned bytes);
  Word addResult() { return run_.core.addObject(bytes_, 1, Object::Use::Output); }
  Word addModulus() { return addInput(modulus_, bytes_); }
  /// Starts a call of NAME with this suffix.
  void call(const std::string &suffix, llvm::ArrayRef<Word> arguments);

  /// Proves NAME_init, and gives the context, which may from then on only be read.
  Word setUp();
  /// Whether a context is, in all its bytes, what a set-up has made of the modulus.
  bool isSetUp(Word context);
  /// Proves NAME_wipe.
  void wipe(Word context);

  Node statusIf(Node condition, lower::Status status, Node otherwise);
  /// After a call: whether its status is that, unless the modulus is even.
  bool returns(Node status);
  /// It gives up unless the call has that status, and this content as its result or else zeros.
  void expect(Node status, Word result, Node content);

  /// Whether the modulus is odd.
  const Node &valid() const { return valid_; }

private:
  Node withModulus(Node status);

  DriverRun &run_;
  const Specification &specification_;
  const Vocabulary &vocabulary_;
  const unsigned bytes_;
  const Word modulus_;
  const Node valid_;
  SecretAddresses addresses_;
};

} // namespace atomc::audit::exact
