#include "arithmetic/layer_stack.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <cassert>
#include <stdexcept>

namespace atomc::arithmetic {
namespace {

constexpr llvm::StringLiteral ownMacro = "ATOMC_FN(";
constexpr llvm::StringLiteral belowMacro = "ATOMC_BELOW(";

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

LayerStack::LayerStack(const target::Target &target, unsigned limbs, Layer base)
    : target_(target), limbs_(limbs), layers_{std::move(base)} {}

void LayerStack::push(Layer layer) {
  const bool resized = layer.element != Extent{.elements = 1};
  layers_.push_back(std::move(layer));
  if (resized || functionAt(top(), "mul"))
    elementLevel_ = top();
  for (const std::string name : {"copy", "cmov", "cswap", "gather", "load"})
    if (resized && !functionAt(top(), name))
      layers_.back().functions[name] = declarationOf({0, name});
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

std::vector<std::string> LayerStack::foldersAt(unsigned level) const {
  std::vector<std::string> folders = layers_[level].folders;
  if (level == elementLevel_)
    folders.insert(folders.end(), {"lanes", "elements"});
  return folders;
}

std::optional<llvm::StringRef> LayerStack::fileAt(unsigned level, const std::string &file) const {
  const Layer &layer = layers_[level];
  if (const auto found = layer.files.find(file); found != layer.files.end())
    return found->second;
  for (const std::string &folder : foldersAt(level))
    if (const auto text = runtimeFile(folder + '/' + file))
      return text;
  return level == elementLevel_ && file == "lanes.h" ? runtimeFile("include/" + file)
                                                     : std::nullopt;
}

const Function *LayerStack::functionAt(unsigned level, const std::string &name) const {
  for (const FunctionTable *table : {&layers_[level].foreign, &layers_[level].functions})
    if (table->contains(name))
      return &table->at(name);
  // A file that its folder does not declare is an error, lest a lower layer quietly take its place.
  for (const std::string &folder : foldersAt(level))
    if (runtimeFile(folder + '/' + name + ".c"))
      return &runtimeTables().at(folder).at(name);
  return nullptr;
}

const Function &LayerStack::declarationOf(const Name &function) const {
  const Function *found = functionAt(function.first, function.second);
  assert(found);
  return *found;
}

LayerStack::Name LayerStack::resolve(unsigned level, const std::string &function) const {
  if (const auto found = layers_[level].refused.find(function);
      found != layers_[level].refused.end())
    throw Error(found->second);
  if (functionAt(level, function))
    return {level, function};
  if (level == 0)
    throw std::logic_error("the runtime has no function '" + function + "'");
  return resolve(level - 1, function);
}

LayerStack::Name LayerStack::resolveCallee(unsigned level, llvm::StringRef callee) const {
  const bool below = callee.consume_front(belowPrefix);
  assert(!below || level != 0);
  return resolve(below ? level - 1 : level, callee.str());
}

LayerStack::Name LayerStack::resolveCall(llvm::StringRef name) const {
  if (name.consume_front(belowPrefix))
    for (unsigned level = top(); level-- > 0;)
      if (functionAt(level, name.str()) || layers_[level].refused.contains(name.str()))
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

Method LayerStack::methodOf(const Name &function) const {
  const Function &declared = declarationOf(function);
  return declared.method == Method::Numbers && !declared.provedApart
             ? layers_[function.first].method
             : declared.method;
}

/// Points are proved from the operations of the field below them, and a power or a unit from its
/// products. What has a method of its own is no part of its caller's proof.
bool LayerStack::isOperation(const Name &function, bool ofBase) const {
  const Method own = methodOf(function);
  if (own == Method::Coordinate)
    return !ofBase;
  const bool replacesElements = llvm::any_of(layers_, [](const Layer &layer) {
    return layer.method != Method::Points && layer.elementTerms && !layer.elementTerms->empty();
  });
  const bool isPiece = declarationOf(function).provedApart;
  const auto common = runtimeTables().at("include").find(function.second);
  const bool hasContract =
      (!isPiece && restsOn(Method::Numbers, own)) ||
      layers_[function.first].method == Method::Points ||
      (common != runtimeTables().at("include").end() && !common->second.contract.gives.empty());
  return hasContract && llvm::any_of(llvm::make_first_range(reached_), [&](const Name &caller) {
           const Method method = methodOf(caller);
           const bool onElements = seesOnlyElements(method) &&
                                   (method < Method::Points || function.first < caller.first);
           return (onElements || (!isPiece && restsOn(method, own))) &&
                  ofBase == (replacesElements && (onElements ? caller : function).first == 0) &&
                  llvm::any_of(declarationOf(caller).callees, [&](const std::string &callee) {
                    return resolveCallee(caller.first, callee) == function;
                  });
         });
}

// The wipe must go as deep as any call. A function takes what it declares, and its deepest callee;
// none is recursive. The frames of level 0 share one allowance, and its kernels in assembly have
// their generator's figure, both of which `instantiateRuntime` adds. The declarations are trusted
// here, and tests/arithmetics/function_table.cpp holds them against a compiler's call graph.
unsigned LayerStack::ownStackBytes(const Name &function) const {
  const auto &[level, name] = function;
  const Function &declared = declarationOf(function);
  const auto &extras = layers_[level].extraStackBytes;
  const unsigned bytes = declared.stackBytes + (extras.contains(name) ? extras.at(name) : 0);
  if (!isInC(function))
    return bytes;
  const auto elementBytes = [&](unsigned of) {
    return elementLimbs(of, limbs_, target_.limbBits) * (target_.limbBits / 8);
  };
  return bytes + declared.scratch * elementBytes(level) +
         (level == 0
              ? 0
              : declared.belowScratch * elementBytes(level - 1) + target_.isa().frameBytes / 2);
}

unsigned LayerStack::reach(const Name &function) {
  if (const auto known = reached_.find(function); known != reached_.end())
    return known->second;
  unsigned deepestCallee = 0;
  // A target's kernel calls nothing that the portable one does.
  if (function.first != 0 || isInC(function))
    for (const std::string &callee : declarationOf(function).callees)
      deepestCallee = std::max(deepestCallee, reach(resolveCallee(function.first, callee)));
  return reached_[function] = ownStackBytes(function) + deepestCallee;
}

FunctionTable LayerStack::reached(const std::string &prefix) const {
  FunctionTable table;
  for (const Name &function : llvm::make_first_range(reached_)) {
    const Function &declared = declarationOf(function);
    Function &entry = table[prefix + symbolOf(function)] = declared;
    entry.prototype = localize(function.first, declared.prototype);
    entry.stackBytes = ownStackBytes(function);
    entry.limbs = elementLimbs(function.first, limbs_, target_.limbBits);
    entry.inAssembly = !isInC(function);
    entry.name = function.second;
    entry.layer = layers_[function.first].name;
    entry.method = methodOf(function);
    entry.isOperation = isOperation(function, /*ofBase=*/false);
    entry.isBaseOperation = isOperation(function, /*ofBase=*/true);
    entry.callees.clear();
    if (function.first != 0 || isInC(function))
      for (const std::string &callee : declared.callees)
        entry.callees.insert(prefix + symbolOf(resolveCallee(function.first, callee)));
  }
  return table;
}

std::string LayerStack::terms() const {
  std::string text;
  for (const Layer &layer : layers_)
    text += layer.terms;
  return text;
}

std::string LayerStack::elementTerms() const {
  std::string text = runtimeFile("mp/elements.terms")->str();
  for (const Layer &layer : llvm::drop_begin(layers_)) {
    if (!layer.elementTerms)
      return "";
    text += *layer.elementTerms;
  }
  return text;
}

bool LayerStack::usesLanes() const {
  return llvm::any_of(llvm::make_first_range(reached_),
                      [&](const Name &function) { return declarationOf(function).usesLane; });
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
void LayerStack::include(unsigned level, const std::string &file, std::string &text) {
  while (!fileAt(level, file))
    if (level-- == 0)
      throw std::logic_error("the runtime has no file '" + file + "'");
  if (included_.insert({level, file}).second)
    append(level, *fileAt(level, file), text);
}

void LayerStack::append(unsigned level, llvm::StringRef source, std::string &text) {
  text += '\n';
  while (!source.empty()) {
    llvm::StringRef line;
    std::tie(line, source) = source.split('\n');
    if (line.consume_front("#include \""))
      include(level, line.drop_back().str(), text);
    else if (!line.empty() || !text.ends_with("\n\n"))
      text += localize(level, line) + '\n';
  }
}

std::string LayerStack::header() {
  std::string text;
  include(top(), usesLanes() ? "lanes.h" : "arith.h", text);
  if (target_.portable)
    include(top(), "multiplier.h", text);
  if (reachesBase("random_open") || reachesBase("random_failed") || reachesBase("draw"))
    include(top(), "random.h", text);
  if (reachesBase("clear_limbs") ||
      llvm::any_of(llvm::make_first_range(reached_), [](const Name &function) {
        return function.first == 0 && function.second.starts_with("scalar_");
      }))
    include(top(), "scalar.h", text);
  for (const Name &function : llvm::make_first_range(reached_))
    if (function.first != 0)
      text += localize(function.first, declarationOf(function).prototype) + ";\n";
  return text;
}

std::string LayerStack::definitions() {
  std::string text;
  const auto inC = llvm::make_filter_range(llvm::make_first_range(reached_),
                                           [&](const Name &function) { return isInC(function); });
  for (const Name &function : inC)
    if (const Function &declared = declarationOf(function);
        target_.microcontroller &&
        (declared.provedApart || isOperation(function, /*ofBase=*/false) ||
         isOperation(function, /*ofBase=*/true)))
      append(function.first, "#include \"limb.h\"\nATOMC_APART " + declared.prototype + ';', text);
  for (const Name &function : inC)
    append(function.first, declarationOf(function).text, text);
  return text;
}

std::string LayerStack::assembly() const {
  std::string text;
  for (const Name &function : llvm::make_first_range(reached_))
    if (function.first != 0 && !isInC(function))
      text += declarationOf(function).text;
  return text;
}

} // namespace atomc::arithmetic
