// The depth of the wipe rests on what the runtime declares of its functions, so here the
// declarations are held against GCC's call graph and frames, and the contracts against Z3 and runs.
#include "arithmetic/amns/layer.h"
#include "arithmetic/amns/search.h"
#include "arithmetic/barrett.h"
#include "arithmetic/binary_field.h"
#include "arithmetic/external.h"
#include "arithmetic/points/layer.h"
#include "arithmetic/power.h"
#include "arithmetic/scaled.h"
#include "arithmetic/shares.h"
#include "check/correct/formula.h"
#include "curves/curve_file.h"
#include "driver/formula_input.h"
#include "tests/arithmetics/coded_runtime.h"

#include <gtest/gtest.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <tuple>

namespace atomc::test {
namespace {

using arithmetic::Arithmetic;
using arithmetic::Function;
using arithmetic::Layer;
using arithmetic::LayerRequest;
using arithmetic::RuntimeRequest;
using arithmetic::runtimeTables;

/// So large that no element can hide in the allowance for a frame.
constexpr unsigned elementBytes = 1024;

struct Frame {
  unsigned bytes = 0;
  std::set<std::string> callees;
};
using CallGraph = std::map<std::string, Frame>;

CallGraph compiledGraph(const RuntimeRequest &request, const arithmetic::Runtime &runtime) {
  const ScratchFolder folder;
  for (const auto &[name, text] : request.arithmetic.files)
    folder.write(name, text);
  // A prototype that differs from its definition does not compile.
  std::string source = arithmetic::runtimeSource(runtime, "arith.h", 8);
  for (const Function &function : llvm::make_second_range(runtime.functions))
    source += function.prototype + ";\n";
  folder.write("arith.h", runtime.header);
  folder.write("runtime.c", source);
  runOrThrow({"gcc", "-O0", "-Werror=implicit-function-declaration", "-fcallgraph-info=su", "-S",
              folder.path("runtime.c"), "-o", folder.path("runtime.s")});

  const llvm::Regex node(R"re(^node: \{ title: "([^"]*)".*\\n([0-9]+) bytes)re");
  const llvm::Regex edge(R"re(^edge: \{ sourcename: "([^"]*)" targetname: "([^"]*)")re");
  CallGraph graph;
  std::ifstream file(folder.path("runtime.ci"));
  for (std::string line; std::getline(file, line);) {
    llvm::SmallVector<llvm::StringRef> parts;
    if (node.match(line, &parts))
      graph[parts[1].str()].bytes = std::stoul(parts[2].str());
    else if (edge.match(line, &parts))
      graph[parts[1].str()].callees.insert(parts[2].str());
  }
  return graph;
}

/// A function together with the static ones that it calls.
Frame withHelpers(const CallGraph &graph, const std::string &symbol) {
  Frame whole;
  for (const std::string &callee : graph.at(symbol).callees)
    if (callee.starts_with("rt_")) {
      whole.callees.insert(callee);
    } else if (graph.contains(callee)) {
      Frame helper = withHelpers(graph, callee);
      whole.bytes = std::max(whole.bytes, helper.bytes);
      whole.callees.merge(helper.callees);
    }
  whole.bytes += graph.at(symbol).bytes;
  return whole;
}

unsigned depthOf(const CallGraph &graph, const std::string &symbol) {
  if (!graph.contains(symbol))
    return 0;
  unsigned deepest = 0;
  for (const std::string &callee : graph.at(symbol).callees)
    deepest = std::max(deepest, depthOf(graph, callee));
  return graph.at(symbol).bytes + deepest;
}

/// A line for each way in which the declarations and the compiler disagree.
std::string disagreements(const target::Target &target, const RuntimeRequest &request) {
  const arithmetic::Runtime runtime = arithmetic::instantiateRuntime(target, request);
  const CallGraph graph = compiledGraph(request, runtime);
  std::string found;
  for (const auto &[symbol, declared] : runtime.functions) {
    // Only the chips have it, in assembly.
    if (declared.text.empty())
      continue;
    const Frame compiled = withHelpers(graph, symbol);
    if (compiled.callees != declared.callees)
      found += symbol + " calls " + llvm::join(compiled.callees, " ") + '\n';
    // A layer's figure has the allowance for its frame, and that of the base layer has not.
    const bool inBase =
        llvm::any_of(llvm::make_second_range(runtimeTables()),
                     [name = symbol.substr(3)](const auto &table) { return table.contains(name); });
    if (compiled.bytes > declared.stackBytes + (inBase ? target.isa().frameBytes / 2 : 0))
      found += symbol + " has a larger frame\n";
    if (depthOf(graph, symbol) > runtime.stackBytes)
      found += symbol + " goes too deep\n";
  }
  return found;
}

/// A request for all the functions of these folders.
RuntimeRequest requestFor(Arithmetic arithmetic, const std::vector<std::string> &folders) {
  RuntimeRequest request{.prefix = "rt_",
                         .modulusBits = 8 * elementBytes,
                         .optimize = target::Optimize::Size,
                         .fixedModulus = 19,
                         .arithmetic = std::move(arithmetic)};
  for (const std::string &folder : folders)
    for (const std::string &name : llvm::make_first_range(runtimeTables().at(folder)))
      request.calls.insert(name);
  return request;
}

Arithmetic changed(Arithmetic arithmetic, const std::function<void(Layer &)> &change) {
  arithmetic.layers.back() = [make = arithmetic.layers.back(),
                              change](const LayerRequest &request) {
    Layer layer = make(request);
    change(layer);
    return layer;
  };
  return arithmetic;
}

Arithmetic curveArithmetic() {
  const curves::Curve curve = curves::loadCurve("p192");
  const arithmetic::Pairing pairing(
      curve, arithmetic::ProvedFormulas::prove(driver::defaultFormulas(curve), Deadline::never()),
      /*randomized=*/true);
  return {
      .layers = {[pairing](const LayerRequest &request) { return makeLayer(pairing, request); }}};
}

/// The points of `--protect power` on this field, with these folders under curve/coded.
RuntimeRequest codedPointsOn(const std::string &name, const Arithmetic &field,
                             std::vector<std::string> folders) {
  const curves::Curve curve = curves::loadCurve(name);
  const arithmetic::Pairing pairing(
      curve, arithmetic::ProvedFormulas::prove(driver::defaultFormulas(curve), Deadline::never()),
      /*randomized=*/true);
  const arithmetic::CodedPoints points(pairing, field, llvm::is_contained(folders, "shifted"));
  Arithmetic arithmetic = withPowerProtection(field, {});
  const arithmetic::AffinePoints affine{.mapped = llvm::is_contained(folders, "mapped")};
  arithmetic.layers.emplace_back([pairing, points, affine](const LayerRequest &request) {
    return makeLayer(pairing, request, points, affine);
  });
  for (std::string &folder : folders)
    folder.insert(0, "curve/coded/");
  if (!points.shifted)
    folders.emplace_back("curve/coded");
  return requestFor(withKernelsInC(arithmetic), folders);
}

TEST(FunctionTable, AgreesWithTheCompiler) {
  const target::Target narrow = portableTarget(32);
  target::Target wide = portableTarget(64);
  wide.portable = false;
  RuntimeRequest sparse = requestFor({}, {"sparse", "divsteps"});
  sparse.modulusBits = 521;
  sparse.optimize = target::Optimize::Speed;
  sparse.fixedModulus = (mpz_class(1) << 521) - 1;
  const RuntimeRequest passedModulus{.prefix = "rt_",
                                     .modulusBits = 8 * elementBytes,
                                     .optimize = target::Optimize::Speed,
                                     .calls = {"setup"}};
  const Arithmetic amns =
      changed(amns::arithmeticOf(amns::findSystem({.prime = 19, .randomized = true}),
                                 amns::Reduction::Montgomery),
              [](Layer &layer) { layer.element.bytes = elementBytes; });
  const target::Target coded = codedTarget(32);
  const auto selecting = [](const Arithmetic &arithmetic, const std::string &folder) {
    return requestFor(withKernelsInC(withPowerProtection(arithmetic, {})),
                      {"codes", "choice", folder});
  };
  const mpz_class prime("0xb7e151628aed2a6b");
  const Arithmetic freshAmns =
      changed(amns::arithmeticOf(
                  amns::findSystem(
                      {.prime = prime, .coefficientBits = 32, .headroom = amns::freshHeadroom}),
                  amns::Reduction::Montgomery, arithmetic::Forms::Fresh),
              [](Layer &layer) { layer.element.bytes = elementBytes; });
  RuntimeRequest freshAmnsRequest = selecting(freshAmns, "amns/fresh");
  freshAmnsRequest.fixedModulus = prime;
  Arithmetic redundant = arithmetic::redundantArithmetic({});
  redundant.forms = arithmetic::Forms::Fresh;
  Arithmetic withShares = redundant;
  addShares(withShares, elementBytes);
  RuntimeRequest blindedRing = selecting(redundant, "blinded");
  blindedRing.fixedModulus = 21;
  const std::vector<std::pair<target::Target, RuntimeRequest>> builds{
      {coded, selecting(redundant, "blinded")},
      {coded, blindedRing},
      {coded, selecting(withShares, "shares")},
      {coded, codedPointsOn("p192", {}, {"padded", "prime", "signed", "mapped"})},
      {coded, codedPointsOn("p192", {}, {"shifted"})},
      {coded, codedPointsOn("p192", redundant, {"delegated"})},
      {coded,
       codedPointsOn("b163", arithmetic::binaryArithmetic((mpz_class(1) << 8191) + 3), {"binary"})},
      {coded, selecting(redundant, "redundant")},
      {coded, selecting(arithmetic::scaledArithmetic(0), "scaled")},
      {coded, selecting(arithmetic::freshBarrettArithmetic({}), "barrett/fresh")},
      {coded, selecting(arithmetic::externalArithmetic({.stackBytes = 8}), "external")},
      {coded,
       selecting(arithmetic::binaryArithmetic((mpz_class(1) << 8191) + 3, arithmetic::Forms::Fresh),
                 "gf2m/fresh")},
      {coded, freshAmnsRequest},
      {narrow, requestFor({}, {"mp", "mp/kernels", "random", "scalar", "lanes", "elements"})},
      {wide, requestFor({}, {"divsteps"})},
      {narrow, sparse},
      {narrow, passedModulus},
      {narrow, requestFor(arithmetic::barrettArithmetic(), {"barrett", "indirect", "lanes"})},
      {narrow, requestFor(arithmetic::externalArithmetic({.stackBytes = 8}), {"external"})},
      {narrow, requestFor(arithmetic::binaryArithmetic((mpz_class(1) << 8191) + 3), {"gf2m"})},
      {narrow, requestFor(amns, {"amns"})},
      {narrow, requestFor(curveArithmetic(), {"curve", "curve/group"})}};

  std::set<std::string> checked;
  for (const auto &[target, request] : builds) {
    EXPECT_EQ(disagreements(target, request), "");
    for (const auto &entry : arithmetic::instantiateRuntime(target, request).functions)
      checked.insert(entry.second.text);
  }
  for (const auto &[folder, table] : runtimeTables())
    for (const auto &[name, function] : table)
      EXPECT_TRUE(folder == "include" || checked.contains(function.text))
          << "no build above has " << folder << '/' << name;
}

std::string withPlanted(const std::function<void(Function &)> &omit) {
  const auto plant = [&](Layer &layer) {
    omit(layer.functions["mul"] = runtimeTables().at("barrett").at("mul"));
  };
  return disagreements(portableTarget(32),
                       requestFor(changed(arithmetic::barrettArithmetic(), plant), {"barrett"}));
}

TEST(FunctionTable, AnOmissionIsCaught) {
  EXPECT_EQ(withPlanted([](Function &mul) { mul.callees.erase("reduce"); }),
            "rt_barrett_mul calls rt_barrett_multiply rt_barrett_reduce\n");
  EXPECT_EQ(withPlanted([](Function &mul) { --mul.scratch; }),
            "rt_barrett_mul has a larger frame\n");
}

/// The name of each parameter, and whether it is a pointer.
std::vector<std::pair<std::string, bool>> parametersOf(const Function &function) {
  std::vector<std::pair<std::string, bool>> parameters;
  const llvm::StringRef list = llvm::StringRef(function.prototype).split(")(").second.drop_back();
  for (const llvm::StringRef parameter : llvm::split(list, ','))
    parameters.emplace_back(parameter.substr(parameter.find_last_of(" *") + 1),
                            parameter.contains('*'));
  return parameters;
}

// An AVR passes 18 bytes in registers. On a chip with return addresses of three bytes, Clang 19
// reads the others from the wrong place.
TEST(FunctionTable, ArgumentsFitTheRegistersOfAnAvr) {
  for (const auto &[folder, table] : runtimeTables())
    for (const auto &[name, function] : table) {
      const llvm::StringRef list = llvm::StringRef(function.prototype).split(")(").second;
      unsigned bytes = 0;
      for (const llvm::StringRef parameter : llvm::split(list, ','))
        bytes += parameter.contains('*')         ? 2
                 : parameter.contains("int64_t") ? 8
                 : parameter.contains("int32_t") ? 4
                                                 : 2;
      EXPECT_LE(bytes, 18U) << folder << '/' << name;
    }
}

/// For two limbs of 32 bits. Throws Error unless the term is well formed.
audit::exact::Formula read(const std::string &term) {
  audit::exact::Vocabulary vocabulary;
  vocabulary.add("(define limb_bytes 4) (define inverse_limbs 1) (define built_in 1)");
  // What a layer defines.
  vocabulary.add("(define coordinate_bytes 8) (define limbs 2)");
  for (const char *path : {"include/contracts.terms", "mp/steps.terms"})
    vocabulary.add(*arithmetic::runtimeFile(path));
  return vocabulary.read(term);
}

TEST(FunctionTable, ContractsAreTermsOverTheParameters) {
  for (const auto &[folder, table] : runtimeTables())
    for (const auto &[name, function] : table) {
      // Those of include/points have their prototypes where the functions are.
      if (function.prototype.empty())
        continue;
      const arithmetic::Contract &contract = function.contract;
      std::set<std::string> names = contract.mayAlias;
      for (const std::string &term : {contract.needs, contract.gives, contract.always})
        read(term).collectNames(names);
      for (const char *common : {"n", "inverse", "valid", "ready", "R", "result"})
        names.erase(common);
      for (const auto &[parameter, pointer] : parametersOf(function)) {
        names.erase(parameter);
        names.erase("old_" + parameter);
      }
      for (const auto &[parameter, length] : contract.lengths)
        if (const audit::exact::Formula layout = read(length); layout.head == "members")
          for (const audit::exact::Formula &member : layout.operands) {
            names.erase(parameter + '.' + member.head);
            names.erase("old_" + parameter + '.' + member.head);
          }
      EXPECT_EQ(names, std::set<std::string>()) << folder << '/' << name;
    }
}

/// Whether seeded calls of a kernel in C keep the contract, with and without aliasing.
bool keeps(const LayeredRuntime &runtime, const mpz_class &n, const std::string &name,
           const arithmetic::Contract &contract) {
  gmp_randclass random(gmp_randinit_default);
  const auto parameters = parametersOf(runtimeTables().at("mp/kernels").at(name));
  const mpz_class radix = mpz_class(1) << 64;
  unsigned calls = 0;
  for (unsigned trial = 0; trial < 12; ++trial) {
    std::map<std::string, mpz_class> values{{"n", n}, {"R", radix}, {"inverse", 0}};
    meet(read("has_inverse"), values, {"inverse"});
    std::map<std::string, std::uint64_t> memory;
    const auto placeOf = [&](const std::string &parameter) -> std::uint64_t & {
      return memory[trial % 4 == 3 && contract.mayAlias.contains(parameter) ? "" : parameter];
    };
    for (const auto &[parameter, pointer] : parameters)
      placeOf(parameter) = !pointer     ? trial % 2 * 0xffffffff
                           : trial == 0 ? 0
                                        : mpz_class(random.get_z_range(n)).get_ui();
    std::array<std::uint64_t, 6> words{};
    for (const auto &[index, entry] : llvm::enumerate(parameters)) {
      std::uint64_t &place = placeOf(entry.first);
      values[entry.first] = values["old_" + entry.first] = place;
      words.at(index) = entry.first == "m" ? LayeredRuntime::wordOf(runtime.context)
                        : entry.second     ? reinterpret_cast<std::uintptr_t>(&place)
                                           : place;
    }
    if (evaluate(read(contract.needs), values) != 1)
      continue;
    values["result"] = std::apply(runtime.function(name), words) & 0xffffffff;
    for (const auto &[parameter, pointer] : parameters)
      if (llvm::StringRef(contract.gives).contains("old_" + parameter) || parameter == "r")
        values[parameter] = placeOf(parameter);
    if (evaluate(read(contract.gives), values) != 1)
      return false;
    ++calls;
  }
  return calls != 0;
}

TEST(FunctionTable, KernelsKeepTheirContracts) {
  const mpz_class n("0xfedcba9876543211");
  const std::set<std::string> names{"mul",   "sqr",       "add",       "sub",
                                    "half",  "copy",      "cmov",      "is_zero",
                                    "cswap", "add_limbs", "sub_limbs", "shift_right"};
  const LayeredRuntime runtime(
      portableTarget(32),
      {.modulusBits = 64, .optimize = target::Optimize::Size, .calls = names, .fixedModulus = n},
      {"gcc", "-O0"});
  const arithmetic::FunctionTable &kernels = runtimeTables().at("mp/kernels");
  for (const std::string &name : names)
    EXPECT_TRUE(keeps(runtime, n, name, kernels.at(name).contract)) << name;
  EXPECT_FALSE(keeps(runtime, n, "sub", kernels.at("add").contract));
}

} // namespace
} // namespace atomc::test
