#include "arithmetic/binary_field.h"

#include "arithmetic/power.h"
#include "support/number.h"
#include "targets/isa/binary_plan.h"

#include <llvm/ADT/StringExtras.h>

namespace atomc::arithmetic {
namespace {

/// The assembly is unrolled, and grows with the square of the degree.
constexpr unsigned mostUnrolledBits = 1024;

std::string sumOfShifts(const std::string &macro, const std::vector<unsigned> &shifts) {
  std::vector<std::string> terms;
  terms.reserve(shifts.size());
  for (const unsigned shift : shifts)
    terms.push_back(macro + '(' + std::to_string(shift) + ')');
  return llvm::join(terms, " ^ ");
}

std::string polynomialHeader(const target::BinaryPolynomial &f) {
  std::string text = "#define ATOMC_DEGREE " + std::to_string(f.degree) +
                     "\n#define ATOMC_LOW_TERMS " + sumOfShifts("ATOMC_UP", f.lowTerms) +
                     "\n#define ATOMC_QUOTIENT_PASSES";
  for (const std::vector<unsigned> &shifts : f.quotientPasses())
    text += " \\\n  ATOMC_PASS(" + sumOfShifts("ATOMC_DOWN", shifts) + ')';
  return text + '\n';
}

void addBinaryKernels(Layer &layer, const mpz_class &polynomial, const LayerRequest &request) {
  for (const target::Kernel kernel :
       {target::Kernel::Mul, target::Kernel::Sqr, target::Kernel::Add}) {
    const std::string name = kernelName(kernel);
    const target::KernelSet set = request.target.isa().generateBinaryKernel(
        {request.prefix + layer.name + '_', request.modulusBits, request.optimize, {}, polynomial},
        kernel);
    Function &function = layer.foreign[name] = interfaceOf(name);
    function.method = Method::Bits;
    function.text = set.assembly;
    function.stackBytes = set.stackBytes;
    function.changesPlatformRegister = set.changesPlatformRegister;
  }
}

/// Below this degree, the product of two limbs is no element.
constexpr unsigned leastFreshDegree = 64;

Layer freshBinaryLayer(const target::BinaryPolynomial &f, const LayerRequest &request) {
  std::string terms = "#define ATOMC_FIELD_TERMS ATOMC_TERM(" + std::to_string(f.degree) + ')';
  for (const unsigned exponent : f.lowTerms)
    terms += " \\\n  ATOMC_TERM(" + std::to_string(exponent) + ')';
  Layer layer{.name = "fresh",
              .folders = {"gf2m/fresh"},
              .files = {{"terms.h", terms + '\n'}},
              .element = {.elements = 1, .bytes = 1},
              .method = Method::Bits,
              .elementTerms = runtimeFile("gf2m/fresh/elements.terms")->str()};
  addMultipleKernel(layer, "xor_multiple", target::CodeKernel::XorMultiple, request.belowLimbs + 1,
                    request);
  return layer;
}

} // namespace

Layer binaryFieldLayer(const mpz_class &polynomial, const LayerRequest &request) {
  const target::BinaryPolynomial f(polynomial);
  Layer layer{.name = "gf2m",
              .folders = {"gf2m"},
              .files = {{"polynomial.h", polynomialHeader(f)}},
              .refused = {{"half",
                           {.message = "a binary field has no division by 2",
                            .hint = "choose a schedule and formulas that do not halve"}},
                          {"setup",
                           {.message = "the polynomial of a binary field must be built in",
                            .hint = "name the field with --curve"}}},
              .terms = "(define polynomial " + toHex(polynomial) + ") (define degree " +
                       std::to_string(f.degree) + ")\n",
              .elementTerms = runtimeFile("gf2m/elements.terms")->str()};
  if (request.target.isa().generateBinaryKernel && request.optimize == target::Optimize::Speed &&
      request.modulusBits <= mostUnrolledBits)
    addBinaryKernels(layer, polynomial, request);
  return layer;
}

Arithmetic binaryArithmetic(const mpz_class &polynomial, Forms forms) {
  const auto layer = [polynomial](const LayerRequest &request) {
    return binaryFieldLayer(polynomial, request);
  };
  Arithmetic arithmetic{.name = "binary", .layers = {layer}};
  if (forms == Forms::Any)
    return arithmetic;
  if (const target::BinaryPolynomial f(polynomial); f.degree >= leastFreshDegree)
    arithmetic.layers.emplace_back(
        [f](const LayerRequest &request) { return freshBinaryLayer(f, request); });
  else
    declareOneForm(arithmetic, "the field is too small for more");
  return arithmetic;
}

} // namespace atomc::arithmetic
