#include "check/correct/invocation.h"

#include <llvm/ADT/STLExtras.h>

namespace atomc::audit::exact {

Invocation::Invocation(ExactDomain &core, const Signature &signature,
                       llvm::ArrayRef<unsigned> sharing, Words &inputs)
    : core_(core) {
  for (const auto &[index, parameter] : llvm::enumerate(signature.parameters)) {
    const bool written = llvm::any_of(llvm::enumerate(sharing), [&](const auto &other) {
      return other.value() == index && signature.parameters[other.index()].written;
    });
    if (parameter.constant || !parameter.isPointer)
      arguments.push_back(
          {parameter.constant ? Word::constant(*parameter.constant) : inputs.at(parameter.name),
           8 * parameter.bytes});
    else if (sharing[index] != index)
      arguments.push_back(Part(arguments[sharing[index]]));
    else
      arguments.push_back({core.addObject(parameter.bytes, parameter.alignment,
                                          written ? Object::Use::Writable : Object::Use::ReadOnly),
                           core.terms().pointerBits()});
  }
  llvm::copy_if(signature.slots, std::back_inserter(buffers_),
                [&](const Slot &slot) { return signature.parameters[slot.parameter].isPointer; });
  for (const Slot &slot : buffers_)
    core.fill(*core.terms().placeOf(addressOf(slot)), slot.bytes, inputs.at(slot.input),
              slot.order);
  for (const Slot &slot : buffers_)
    if (inputs.at(slot.input).term)
      inputs[slot.input] = core.read(addressOf(slot), slot.bytes, slot.order);
  for (const Slot &whole : signature.wholes)
    if (signature.mentioned.contains(whole.input))
      inputs[whole.input] = core.read(addressOf(whole), whole.bytes);
}

Word Invocation::addressOf(const Slot &slot) const {
  return core_.advanced(arguments[slot.parameter].word, slot.offset);
}

Words Invocation::outputs() {
  Words words;
  for (const Slot &slot : buffers_)
    if (!slot.output.empty())
      words[slot.output] = core_.read(addressOf(slot), slot.bytes, slot.order);
  return words;
}

} // namespace atomc::audit::exact
