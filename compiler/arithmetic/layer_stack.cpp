#include "arithmetic/layer_stack.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <stdexcept>

namespace atomc::arithmetic {
namespace {

constexpr llvm::StringLiteral ownMacro = "ATOMC_FN(";
constexpr llvm::StringLiteral belowMacro = "ATOMC_BELOW(";

/// The arguments of a macro, wherever the text uses it.
std::vector<std::string> argumentsOf(llvm::StringRef macro, llvm::StringRef text) {
  std::vector<std::string> arguments;
  while (!(text = text.split(macro).second).empty())
    arguments.push_back(text.split(')').first.str());
  return arguments;
}

unsigned limbsIn(const Extent &extent, unsigned belowLimbs, unsigned limbBits) {
  return extent.elements * belowLimbs + llvm::divideCeil(8 * extent.bytes, limbBits);
}

std::string spellExtent(const Extent &extent, const std::string &belowMacroName) {
  std::string text;
  if (extent.elements != 0)
    text = std::to_string(extent.elements) + " * " + belowMacroName;
  if (extent.bytes != 0)
    text += (text.empty() ? "(" : " + (") + std::to_string(8 * extent.bytes) +
            " + ATOMC_LIMB_BITS - 1) / ATOMC_LIMB_BITS";
  return '(' + text + ')';
}

} // namespace

std::optional<llvm::StringRef> runtimeFile(const std::string &path) {
  static const std::map<std::string, llvm::StringRef> files{
#include "runtime_files.inc"
  };
  const auto found = files.find(path);
  return found == files.end() ? std::nullopt : std::optional(found->second);
}

LayerStack::LayerStack(const target::Target &target, unsigned limbs, Layer base)
    : target_(target), limbs_(limbs), layers_{std::move(base)} {}

void LayerStack::push(Layer layer) {
  const bool resized = layer.element != Extent{.elements = 1};
  layers_.push_back(std::move(layer));
  if (resized || layers_.back().foreign.contains("mul") || fileAt(top(), "mul.c"))
    elementLevel_ = top();
  for (const std::string file : {"copy.c", "cmov.c", "cswap.c", "gather.c", "load.c"})
    if (resized && !fileAt(top(), file))
      layers_.back().files[file] = fileAt(0, file)->str();
}

unsigned LayerStack::elementLimbs(unsigned level, unsigned numberLimbs, unsigned limbBits) const {
  return level == 0 ? numberLimbs
                    : limbsIn(layers_[level].element,
                              elementLimbs(level - 1, numberLimbs, limbBits), limbBits);
}

unsigned LayerStack::extraLimbs(unsigned numberLimbs, unsigned limbBits) const {
  unsigned limbs = 0;
  for (unsigned level = 1; level <= top(); ++level)
    limbs +=
        limbsIn(layers_[level].extra, elementLimbs(level - 1, numberLimbs, limbBits), limbBits);
  return limbs;
}

std::string LayerStack::limbsMacro(const Layer &layer) {
  return layer.name.empty() ? "ATOMC_LIMBS"
                            : "ATOMC_" + llvm::StringRef(layer.name).upper() + "_LIMBS";
}

std::string LayerStack::sizeMacros() const {
  std::string text;
  std::string extra;
  for (unsigned level = 1; level <= top(); ++level) {
    const Layer &layer = layers_[level];
    const std::string below = limbsMacro(layers_[level - 1]);
    text += "#define " + limbsMacro(layer) + ' ' + spellExtent(layer.element, below) + '\n';
    if (layer.extra != Extent{})
      extra += (extra.empty() ? "" : " + ") + spellExtent(layer.extra, below);
  }
  return extra.empty() ? text : text + "#define ATOMC_EXTRA_LIMBS (" + extra + ")\n";
}

std::optional<llvm::StringRef> LayerStack::fileAt(unsigned level, const std::string &file) const {
  const Layer &layer = layers_[level];
  if (const auto found = layer.files.find(file); found != layer.files.end())
    return found->second;
  for (const std::string &folder : layer.folders)
    if (const auto text = runtimeFile(folder + '/' + file))
      return text;
  if (level != elementLevel_)
    return std::nullopt;
  if (file == "lanes.h")
    return runtimeFile("include/" + file);
  const auto text = runtimeFile("lanes/" + file);
  return text ? text : runtimeFile("elements/" + file);
}

LayerStack::Name LayerStack::resolve(unsigned level, const std::string &function) const {
  if (const auto found = layers_[level].refused.find(function);
      found != layers_[level].refused.end())
    throw Error(found->second);
  if (defines(level, function))
    return {level, function};
  if (level == 0)
    throw std::logic_error("the runtime has no function '" + function + "'");
  return resolve(level - 1, function);
}

bool LayerStack::defines(unsigned level, const std::string &function) const {
  return layers_[level].foreign.contains(function) || fileAt(level, function + ".c");
}

LayerStack::Name LayerStack::resolveCall(llvm::StringRef name) const {
  if (name.consume_front(belowPrefix))
    for (unsigned level = top(); level-- > 0;)
      if (defines(level, name.str()) || layers_[level].refused.contains(name.str()))
        return resolve(level, name.str());
  return resolve(top(), name.str());
}

std::string LayerStack::symbolOf(const Name &function) const {
  return function.first == 0 ? function.second
                             : layers_[function.first].name + '_' + function.second;
}

bool LayerStack::isInC(const Name &function) const {
  const auto &[level, name] = function;
  if (level != 0)
    return !layers_[level].foreign.contains(name);
  return !(target_.isa().generateKernels && llvm::is_contained(target::kernelNames, name)) &&
         !(target_.isa().generateStackWipe && name == "wipe_stack");
}

unsigned LayerStack::arrayBytes(unsigned level, llvm::StringRef text) const {
  const unsigned limbBits = target_.limbBits;
  unsigned limbs = 0;
  while (!(text = text.split('[').second).empty()) {
    llvm::StringRef size = text;
    unsigned count = 1;
    if (!size.consumeInteger(10, count) && !size.consume_front(" * "))
      continue;
    if (size.starts_with("ATOMC_LIMBS];"))
      limbs += count * elementLimbs(level, limbs_, limbBits);
    else if (size.starts_with("ATOMC_BELOW_LIMBS];"))
      limbs += count * elementLimbs(level - 1, limbs_, limbBits);
  }
  return limbs * (limbBits / 8);
}

unsigned LayerStack::reach(const Name &function) {
  if (const auto [known, fresh] = reached_.try_emplace(function); !fresh)
    return known->second;
  const auto &[level, name] = function;
  const Layer &layer = layers_[level];
  unsigned own = 0;
  unsigned deepestCallee = 0;
  const auto call = [&](unsigned from, const std::vector<std::string> &callees) {
    for (const std::string &callee : callees)
      deepestCallee = std::max(deepestCallee, reach(resolve(from, callee)));
  };
  if (const auto foreign = layer.foreign.find(name); foreign != layer.foreign.end()) {
    own = foreign->second.stackBytes;
    call(level, foreign->second.callees);
  } else if (isInC(function)) {
    const llvm::StringRef text = *fileAt(level, name + ".c");
    own = arrayBytes(level, text);
    call(level, argumentsOf(ownMacro, text));
    call(level - 1, argumentsOf(belowMacro, text));
    if (level != 0)
      own += target_.isa().frameBytes / 2;
  }
  if (const auto extra = layer.extraStackBytes.find(name); extra != layer.extraStackBytes.end())
    own += extra->second;
  return reached_[function] = own + deepestCallee;
}

bool LayerStack::usesLanes() const {
  return llvm::any_of(llvm::make_first_range(reached_), [&](const Name &function) {
    return isInC(function) &&
           fileAt(function.first, function.second + ".c")->contains("handover.h");
  });
}

std::set<target::Kernel> LayerStack::kernelsInAssembly() const {
  std::set<target::Kernel> kernels;
  for (const auto &[index, name] : llvm::enumerate(target::kernelNames))
    if (target_.isa().generateKernels && reachesBase(name))
      kernels.insert(static_cast<target::Kernel>(index));
  return kernels;
}

/// Spells out which level each function and size in a layer's text belongs to.
std::string LayerStack::localize(unsigned level, llvm::StringRef text) const {
  if (level == 0)
    return text.str();
  std::string out;
  while (!text.empty()) {
    if (const bool below = text.consume_front(belowMacro); below || text.consume_front(ownMacro)) {
      const llvm::StringRef name = text.split(')').first;
      out += ownMacro.str() + symbolOf(resolve(below ? level - 1 : level, name.str()));
      text = text.drop_front(name.size());
    } else if (text.consume_front("ATOMC_LIMBS")) {
      out += limbsMacro(layers_[level]);
    } else if (text.consume_front("ATOMC_BELOW_LIMBS")) {
      out += limbsMacro(layers_[level - 1]);
    } else {
      out += text.front();
      text = text.drop_front();
    }
  }
  return out;
}

/// Each header takes the place of its first #include.
void LayerStack::append(unsigned level, const std::string &file, std::string &text) {
  while (!fileAt(level, file))
    if (level-- == 0)
      throw std::logic_error("the runtime has no file '" + file + "'");
  if (!appended_.insert({level, file}).second)
    return;
  text += '\n';
  for (llvm::StringRef rest = *fileAt(level, file); !rest.empty();) {
    llvm::StringRef line;
    std::tie(line, rest) = rest.split('\n');
    if (line.consume_front("#include \""))
      append(level, line.drop_back().str(), text);
    else if (!line.empty() || !text.ends_with("\n\n"))
      text += localize(level, line) + '\n';
  }
}

std::string LayerStack::prototypeOf(const Name &function) const {
  const auto &[level, name] = function;
  if (!isInC(function))
    return layers_[level].foreign.at(name).prototype;
  const llvm::StringRef text = *fileAt(level, name + ".c");
  const std::size_t symbol = text.find(ownMacro.str() + name + ")(");
  return text.slice(text.rfind('\n', symbol) + 1, text.find('{', symbol)).rtrim().str();
}

std::string LayerStack::header() {
  std::string text;
  append(top(), usesLanes() ? "lanes.h" : "arith.h", text);
  if (target_.portable)
    append(top(), "multiplier.h", text);
  if (reachesBase("random_open"))
    append(top(), "random.h", text);
  if (reachesBase("scalar_load"))
    append(top(), "scalar.h", text);
  for (const Name &function : llvm::make_first_range(reached_))
    if (function.first != 0)
      text += localize(function.first, prototypeOf(function)) + ";\n";
  return text;
}

std::string LayerStack::definitions() {
  std::string text;
  for (const Name &function : llvm::make_first_range(reached_))
    if (isInC(function))
      append(function.first, function.second + ".c", text);
  return text;
}

std::string LayerStack::assembly() const {
  std::string text;
  for (const Name &function : llvm::make_first_range(reached_))
    if (function.first != 0 && !isInC(function))
      text += layers_[function.first].foreign.at(function.second).assembly;
  return text;
}

} // namespace atomc::arithmetic
