#include "lower/prune.h"

#include <algorithm>
#include <unordered_set>

namespace atomc::lower {
namespace {

/// What the steps that are kept read.
struct Uses {
  std::unordered_set<std::uint64_t> words;
  std::unordered_set<ObjectId> objects;

  void add(const Word &word) {
    if (!word.isConstant)
      words.insert(word.value);
  }

  void add(const Address &address) {
    objects.insert(address.object);
    if (address.index)
      add(*address.index);
  }

  void add(const Step &step) {
    for (const Word &operand : step.operands)
      add(operand);
    if (step.address)
      add(*step.address);
    for (const Argument &argument : step.arguments) {
      if (argument.word.bits != 0)
        add(argument.word);
      else if (argument.kind != Argument::Kind::NullPointer)
        add(argument.address);
    }
  }

  bool includes(const std::optional<Word> &result) const {
    return result && words.contains(result->value);
  }

  bool needs(const Step &step) const {
    if (step.op == Op::Store)
      return objects.contains(step.address->object);
    return step.op > Op::Store || includes(step.result);
  }
};

/// Goes backwards, so that one pass follows a whole chain of words.
void mark(const Steps &steps, Uses &uses) {
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
    mark(step->otherwise, uses);
    mark(step->body, uses);
    if (uses.needs(*step))
      uses.add(*step);
  }
}

void sweep(Steps &steps, const Uses &uses) {
  std::erase_if(steps, [&](const Step &step) { return !uses.needs(step); });
  for (Step &step : steps) {
    if (!uses.includes(step.result))
      step.result.reset();
    sweep(step.body, uses);
    sweep(step.otherwise, uses);
  }
}

} // namespace

void prune(Function &function) {
  Uses uses;
  // The caller reads what is stored through a parameter.
  forEachStep(function.steps, [&](const Step &step) {
    if (step.op == Op::Store &&
        function.objects[step.address->object].storage == Object::Storage::Parameter)
      uses.objects.insert(step.address->object);
  });
  std::size_t objects = 0;
  do {
    objects = uses.objects.size();
    mark(function.steps, uses);
  } while (uses.objects.size() != objects);

  sweep(function.steps, uses);
  for (ObjectId id = 0; id < function.objects.size(); ++id)
    function.objects[id].used = uses.objects.contains(id);
}

} // namespace atomc::lower
