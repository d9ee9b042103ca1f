#pragma once

#include "lower/options.h"
#include "lower/program.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <map>
#include <set>

namespace atomc::lower {

inline Word constantWord(unsigned bits, std::uint64_t value) {
  return {bits, true, value & allOnes(bits)};
}

inline Argument pointerTo(const Address &address) {
  return {Argument::Kind::Pointer, address, {}};
}

inline Argument oneHot(Word word, unsigned choices) {
  return {.kind = Argument::Kind::OneHot, .word = word, .choices = choices};
}

/// Appends steps to a function. It folds constants, and computes no pure word twice.
class Builder {
public:
  using Body = llvm::function_ref<void()>;
  /// Identifies a computation whose result never changes.
  using Key = std::tuple<std::string_view, std::uint64_t, std::vector<std::uint64_t>>;

  Builder(Function &function, const Machine &machine);

  const Machine &machine() const { return machine_; }
  const Object &object(ObjectId id) const { return function_.objects[id]; }
  /// Adds an object, renamed if its name is taken.
  ObjectId add(Object object);
  ObjectId addScalar(const std::string &name, unsigned bits);

  /// An operation from Add to LessSigned.
  Word binary(Op op, Word left, Word right);
  Word binary(Op op, Word left, std::uint64_t right);
  Word complement(Word word) { return binary(Op::Xor, word, allOnes(word.bits)); }
  Word negate(Word word) { return binary(Op::Subtract, constantWord(word.bits, 0), word); }
  Word resize(Word word, unsigned bits, bool isSigned = false);
  Word barrier(Word word);
  // Where secrets are not held as codes, these two give the word itself.
  Word narrow(Word word, unsigned bits, bool isSigned);
  Word reveal(Word condition);
  Word readCode(ObjectId codes, Word position);

  Word load(const Address &address);
  Word loadValid(const Address &context);
  void store(const Address &address, Word word);

  void callRuntime(const std::string &name, std::vector<Argument> arguments);
  Word callRuntimeForMask(const std::string &name, std::vector<Argument> arguments);
  Word call(const std::string &symbol, std::vector<Argument> arguments, unsigned resultBits);

  void loop(Body body);
  void exitUnless(Word condition);
  void branch(Word condition, Body body, Body otherwise);
  void returnWord(Word word);
  void comment(std::string text);

  /// The word that an earlier call with this key gave, if it is still in scope; else `compute()`.
  Word remember(const Key &key, llvm::function_ref<Word()> compute);

private:
  Word append(Step step, unsigned resultBits);
  Word pure(Op op, unsigned bits, std::vector<Word> operands);
  Steps nested(Body body);

  Function &function_;
  Machine machine_;
  Steps *steps_;
  std::uint64_t results_ = 0;
  std::set<std::string> names_;
  /// The results that are behind a barrier already.
  std::set<std::uint64_t> opaque_;
  std::map<Key, Word> known_;
  /// The keys of `known_` in the order of their insertion.
  std::vector<Key> history_;
};

} // namespace atomc::lower
