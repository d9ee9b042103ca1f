#include "check/correct/driver/caller.h"

#include "support/deadline.h"

namespace atomc::audit::exact {

unsigned sizeIn(const Vocabulary &vocabulary, const char *term) {
  constexpr unsigned largest = 1 << 16;
  const std::optional<mpz_class> size = evaluate(vocabulary.read(term), {});
  if (!size || *size <= 0 || *size > largest)
    throw GaveUp("a size in the manifest is out of range");
  return size->get_ui();
}

unsigned contextBytesOf(const Vocabulary &vocabulary) {
  return sizeIn(vocabulary, "(* limb_bytes (+ limbs inverse_limbs 1 extra_limbs limbs 1))");
}

bool isSet(const Vocabulary &vocabulary, const char *name) {
  return vocabulary.read(name) == Formula{.value = 1};
}

Caller::Caller(DriverRun &run, const Specification &specification, const Vocabulary &vocabulary,
               unsigned bytes, bool withOddModulus)
    : run_(run), specification_(specification), vocabulary_(vocabulary), bytes_(bytes),
      modulus_(run.terms.input(8 * bytes, withOddModulus ? std::optional(true) : std::nullopt)),
      valid_(specification.takesModulus ? run.control.bitOf(modulus_, 0) : Diagrams::yes),
      addresses_(run) {}

Word Caller::addInput(Word value, unsigned bytes) {
  const Word address = run_.core.addObject(bytes, 1, Object::Use::Input);
  run_.core.fill(*run_.terms.placeOf(address), bytes, value, ByteOrder::Big);
  return address;
}

void Caller::call(const std::string &suffix, llvm::ArrayRef<Word> arguments) {
  Parts parts;
  for (const Word argument : arguments)
    parts.push_back({argument, run_.terms.pointerBits()});
  run_.core.beginCall(run_.core.find(specification_.name + suffix), parts);
}

Word Caller::setUp() {
  ExactDomain &core = run_.core;
  const Word modulus = addModulus();
  const Word context = core.addObject(contextBytesOf(vocabulary_),
                                      core.architecture().registerBytes, Object::Use::Writable);
  call("_init", {context, modulus});
  run_.runTo();
  if (!returns(Diagrams::no))
    throw GaveUp("its status may not be the schedule's");
  // Else it might depend on where this call's stack was, or give zeros another sense.
  if (!isSetUp(context))
    throw GaveUp("its context may not be as the set-up has left it");
  // Threads may share the context, and the modulus need not outlive NAME_init.
  core.setUse(context, Object::Use::ReadOnly);
  core.setUse(modulus, Object::Use::Gone);
  return context;
}

bool Caller::isSetUp(Word context) {
  const unsigned limbBytes = sizeIn(vocabulary_, "limb_bytes");
  Parts members;
  for (const Formula &member : vocabulary_.listOf("context"))
    if (const auto word = run_.context.find(member.head);
        word != run_.context.end() && member.operands.size() == 1)
      members.push_back(
          {word->second, 8 * limbBytes * sizeIn(vocabulary_, member[0].text().c_str())});
  return run_.modulus == modulus_ &&
         run_.core.read(context, contextBytesOf(vocabulary_)) == concat(members, &run_.terms);
}

/// A context of zeros is one of those that an even modulus may leave, for all that is assumed of
/// them. So NAME_exp refuses it too.
void Caller::wipe(Word context) {
  run_.core.setUse(context, Object::Use::Writable);
  call("_wipe", context);
  run_.runTo();
  run_.core.endCall(0);
  if (run_.core.read(context, contextBytesOf(vocabulary_)) != Word{})
    throw GaveUp("a wiped context may not be zero");
}

Node Caller::statusIf(Node condition, lower::Status status, Node otherwise) {
  return run_.diagrams.select(condition, run_.diagrams.leaf(static_cast<int>(status)), otherwise);
}

Node Caller::withModulus(Node status) {
  return statusIf(run_.diagrams.negated(valid_), lower::Status::BadModulus, status);
}

bool Caller::returns(Node status) {
  const unsigned bytes = run_.core.architecture().pointerBytes;
  return run_.diagrams.implies(
      run_.path, run_.control.equals(run_.core.endCall(bytes), 8 * bytes, withModulus(status)));
}

void Caller::expect(Node status, Word result, Node content) {
  if (specification_.takesModulus && run_.modulus != modulus_)
    throw GaveUp("the context is not set up from the modulus");
  if (!returns(status))
    throw GaveUp("its status may not be the schedule's");
  Diagrams &diagrams = run_.diagrams;
  const Node wanted =
      diagrams.select(diagrams.equal(withModulus(status), Diagrams::no), content, run_.zeros());
  const Node given = run_.contentOf(run_.core.read(result, bytes_, ByteOrder::Big));
  if (!diagrams.implies(run_.path, diagrams.equal(given, wanted)))
    throw GaveUp("its result is not shown to be the schedule's");
}

} // namespace atomc::audit::exact
