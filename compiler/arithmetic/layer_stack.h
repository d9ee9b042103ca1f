#pragma once

#include "arithmetic/arithmetic.h"

#include <llvm/ADT/StringRef.h>

namespace atomc::arithmetic {

/// Finds the functions of the Montgomery runtime and of the layers on it, and joins the text of
/// those that a program reaches. Level 0 is the Montgomery runtime.
class LayerStack {
public:
  LayerStack(const target::Target &target, unsigned limbs, Layer base);

  void push(Layer layer);
  unsigned top() const { return layers_.size() - 1; }

  /// The limbs of an element, and of `extra`, if a number has `numberLimbs` limbs of `limbBits`.
  unsigned elementLimbs(unsigned level, unsigned numberLimbs, unsigned limbBits) const;
  unsigned extraLimbs(unsigned numberLimbs, unsigned limbBits) const;
  /// The definitions of the macros for those sizes.
  std::string sizeMacros() const;
  static std::string limbsMacro(const Layer &layer);
  const Layer &layer(unsigned level) const { return layers_[level]; }

  /// Adds what the driver calls by this name, and its callees. Returns the most stack that they
  /// hold in arrays, and in the frames of layers.
  unsigned reach(const std::string &name) { return reach(resolveCall(name)); }
  /// Its symbol, less the prefix.
  std::string symbolOf(const std::string &name) const { return symbolOf(resolveCall(name)); }
  bool reachesBase(const std::string &name) const { return reached_.contains({0, name}); }
  /// What has been reached, by symbol. The callees are symbols too, and `stackBytes` is all that
  /// `reach` counts for the function itself.
  FunctionTable reached(const std::string &prefix) const;
  /// What the layers add to Runtime::contractTerms, and Runtime::elementTerms.
  std::string terms() const;
  std::string elementTerms() const;
  bool usesLanes() const;
  std::set<target::Kernel> kernelsInAssembly() const;

  /// The headers and prototypes; then the C, less those headers; and the layers' assembly.
  std::string header();
  std::string definitions();
  std::string assembly() const;

private:
  /// A function or a file, and its level.
  using Name = std::pair<unsigned, std::string>;

  std::vector<std::string> foldersAt(unsigned level) const;
  std::optional<llvm::StringRef> fileAt(unsigned level, const std::string &file) const;
  /// The level's own function of that name, or null.
  const Function *functionAt(unsigned level, const std::string &name) const;
  const Function &declarationOf(const Name &function) const;
  Name resolve(unsigned level, const std::string &function) const;
  Name resolveCall(llvm::StringRef name) const;
  Name resolveCallee(unsigned level, llvm::StringRef callee) const;
  std::string symbolOf(const Name &function) const;
  bool isInC(const Name &function) const;
  Method methodOf(const Name &function) const;
  bool isOperation(const Name &function, bool ofBase) const;
  unsigned reach(const Name &function);
  unsigned ownStackBytes(const Name &function) const;
  std::string localize(unsigned level, llvm::StringRef text) const;
  void include(unsigned level, const std::string &file, std::string &text);
  void append(unsigned level, llvm::StringRef source, std::string &text);

  const target::Target &target_;
  unsigned limbs_;
  std::vector<Layer> layers_;
  /// The highest layer that has elements of its own.
  unsigned elementLevel_ = 0;
  /// With the stack of each.
  std::map<Name, unsigned> reached_;
  std::set<Name> included_;
};

} // namespace atomc::arithmetic
