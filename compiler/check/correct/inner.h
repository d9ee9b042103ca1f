#pragma once

#include "check/correct/domain.h"
#include "targets/isa/inner_routine.h"

/// Calls that follow a generator's own convention in place of the C ABI.
namespace atomc::audit::exact {

/// What every call of a routine leaves in the registers. Those that it does not list are lost.
struct Effects {
  struct Pointer {
    unsigned parameter = 0;
    Bits offset = 0;
  };

  std::vector<unsigned> kept;
  std::map<unsigned, Bits> constants;
  /// By their lowest register.
  std::map<unsigned, Pointer> pointers;
};

/// A call from any state in which the pointers and the zero register are as the convention says.
class InnerCall {
public:
  InnerCall(ExactDomain &core, const target::Interior &interior, std::uint32_t function,
            std::vector<Word> arrays);

  /// After the return. It gives up unless the stack pointer is restored.
  Effects effects() const;
  Word result() const;

private:
  ExactDomain &core_;
  const target::Interior &interior_;
  std::vector<Word> arrays_;
  std::vector<Word> registers_;
};

/// At a routine's first instruction: the start of one of its arrays.
Word innerArgument(ExactDomain &core, const target::Interior &interior, unsigned index);
/// There too: has those effects, and returns.
void returnFromInner(ExactDomain &core, const target::Interior &interior, const Effects &effects,
                     llvm::ArrayRef<Word> arrays, std::optional<Word> result);

/// Reads the marks of a routine as a run passes them.
class Marks {
public:
  using Words = std::map<std::string, Word>;

  /// `arrays` has the start of each parameter's.
  Marks(ExactDomain &core, llvm::ArrayRef<target::Mark> marks, std::uint32_t function,
        Words arrays);

  /// Reads those that control has come to. At the last it gives every number a new input, which
  /// also takes the place of those that it has just read. That only forgets how they came about.
  void readHere();
  bool areRead() const { return waiting_.empty(); }

  /// In the order of the marks.
  std::vector<std::string> names;
  Words actual, renewed;

private:
  Word read(const target::Mark &mark) const;
  void write(const target::Mark &mark, Word value) const;
  Word addressOf(const target::Mark &mark) const;

  ExactDomain &core_;
  llvm::ArrayRef<target::Mark> waiting_;
  std::uint32_t function_;
  Words arrays_;
  std::map<std::string, unsigned> widths_;
};

} // namespace atomc::audit::exact
