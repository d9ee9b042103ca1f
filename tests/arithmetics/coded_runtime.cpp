#include "tests/arithmetics/coded_runtime.h"

namespace atomc::test {
namespace {

std::string kernelInC(const std::string &symbol, target::CodeKernel kernel, unsigned limbs) {
  const std::string start =
      "#include \"limb.h\"\nvoid " + symbol +
      "(atomc_limb *total, const atomc_limb *a, atomc_limb factor, "
      "const uint8_t *code) {\n  uint64_t sum = 0;\n  for (size_t i = 0; i < " +
      std::to_string(limbs) + "; i++) {\n";
  const std::string end = "    total[i] = (atomc_limb)sum;\n  }\n}\n";
  if (kernel == target::CodeKernel::AddMultiple)
    return start +
           "    sum = (sum >> ATOMC_LIMB_BITS) + total[i] + (uint64_t)a[i] * (factor + *code);\n" +
           end;
  if (kernel == target::CodeKernel::XorMultiple)
    return start +
           "    sum = (uint64_t)factor << ATOMC_LIMB_BITS / 2 | (uint64_t)factor >> "
           "ATOMC_LIMB_BITS / 2;\n"
           "    sum = sum ^ total[i] ^ (a[i] & *code * 0x55555555u);\n" +
           end;
  return "";
}

} // namespace

target::Target codedTarget(unsigned limbBits) {
  target::Target coded = portableTarget(limbBits);
  static const target::InstructionSet isa = [&] {
    target::InstructionSet portable = coded.isa();
    portable.codes = target::CodeGenerator{
        .writeCircuit = [](const std::string &, const target::Circuit &) { return std::string(); },
        .writeKernel = kernelInC};
    return portable;
  }();
  static const target::Core core{.name = coded.core->name, .isa = &isa};
  coded.core = &core;
  return coded;
}

arithmetic::Arithmetic withKernelsInC(arithmetic::Arithmetic arithmetic) {
  for (auto &make : arithmetic.layers)
    make = [make](const arithmetic::LayerRequest &request) {
      arithmetic::Layer layer = make(request);
      layer.functions.merge(layer.foreign);
      return layer;
    };
  return arithmetic;
}

} // namespace atomc::test
