#include "emit/fixed_base.h"

#include "arithmetic/points/mapped_points.h"
#include "arithmetic/runtime.h"
#include "emit/curve_text.h"
#include "eval/coincidences.h"
#include "ir/call_graph.h"
#include "ir/claims.h"
#include "support/number.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <functional>

namespace atomc::emit {
namespace {

constexpr std::uint64_t hostTableBytes = 4 << 20;
/// An AVR's linker puts tables first, and a program's own must stay within the 64 KB that `lpm`
/// reads.
constexpr std::uint64_t separateTableBytes = 48 << 10;
constexpr std::uint64_t mostRunningBytes = 64 << 10;
constexpr std::uint64_t hostResidentBytes = 1 << 20;

lower::FixedSetting::Form storedFormOf(const arithmetic::Arithmetic &arithmetic) {
  using enum lower::FixedSetting::Form;
  if (arithmetic.name == "montgomery")
    return Montgomery;
  const bool isNumber = arithmetic.name == "barrett" || arithmetic.name == "binary";
  return isNumber && arithmetic.forms == arithmetic::Forms::Any ? Plain : Bytes;
}

std::string textOfBase(const Settings &settings) {
  const mpz_class &base = settings.builtInBase.value();
  return settings.curve ? settings.curve->baseText(base) : toHex(base);
}

} // namespace

lower::FixedSetting fixedSettingOf(const Settings &settings) {
  const target::Target &target = *settings.target;
  lower::FixedSetting setting{.base = settings.builtInBase.value(),
                              .field = settings.curve
                                           ? settings.curve->curve.field
                                           : curves::Field::prime(settings.modulus.value()),
                              .curve = settings.curve,
                              .curveConstants = curveConstantsOf(settings),
                              .form = storedFormOf(settings.arithmetic),
                              .elementBytes = settings.modulusBytes(),
                              .separateFlash = target.isa().emission.flashRead.has_value(),
                              .fresh = settings.protect == request::Protection::Power};
  if (setting.form != lower::FixedSetting::Form::Bytes) {
    if (target.portable)
      for (const unsigned bits : {8, 16, 32, 64})
        setting.limbs[bits] = llvm::divideCeil(8 * settings.modulusBytes(), bits);
    else
      setting.limbs[target.limbBits] =
          arithmetic::numberLimbs(target, {.modulusBits = settings.modulusBits,
                                           .optimize = settings.optimize,
                                           .fixedModulus = settings.modulus,
                                           .arithmetic = settings.arithmetic});
    const auto &[bits, limbs] = *setting.limbs.rbegin();
    setting.elementBytes = bits / 8 * limbs;
  }
  const auto &chip = target.microcontroller;
  const std::uint64_t usual = setting.separateFlash ? separateTableBytes
                              : chip                ? chip->flashBytes / 2
                                                    : hostTableBytes;
  setting.mostBytes = settings.maxTableBytes.value_or(usual);
  setting.runningBytes = settings.maxTableBytes.value_or(std::min(usual / 4, mostRunningBytes));
  // In RAM a point takes up to twice its bytes.
  setting.residentBytes = chip ? chip->ramBytes / 4 : hostResidentBytes;
  setting.mappedBytes = 2 * setting.residentBytes;
  return setting;
}

lower::FixedSetting fixedSettingOf(const ir::Schedule &schedule, const Settings &settings) {
  lower::FixedSetting setting = fixedSettingOf(settings);
  const std::optional<arithmetic::CodedPoints> points = codedPointsOf(schedule, settings);
  // A mapped sum that is neutral has no pad, and one with no guards gives up at equal points.
  const auto hasExceptions = [&](const ir::Schedule &function) {
    return !function.isWrapper() && !function.points &&
           eval::findCoincidences(function, settings.exponentBits).any;
  };
  setting.maps = points && arithmetic::canMap(*settings.curve, *points) &&
                 !ir::anyFunction(schedule, hasExceptions);
  return setting;
}

std::vector<analysis::TableSize> tableSizesOf(const lower::FixedPlan &plan) {
  std::vector<analysis::TableSize> sizes;
  sizes.reserve(plan.tables.size());
  for (const auto &[id, table] : plan.tables)
    sizes.push_back({plan.schedule.variables[id].name, table.entries.size(), table.width,
                     plan.bytesOf(table.entries.size())});
  return sizes;
}

std::vector<analysis::TableSize> tableSizesOf(const lower::BuiltInBase &builtIn) {
  std::vector<analysis::TableSize> sizes;
  for (const lower::FixedPlan &plan : builtIn.plans())
    llvm::append_range(sizes, tableSizesOf(plan));
  return sizes;
}

arithmetic::AffinePoints affinePointsOf(const lower::BuiltInBase &builtIn) {
  arithmetic::AffinePoints affine;
  for (const lower::FixedPlan &plan : builtIn.plans()) {
    affine.moves |= plan.mixes;
    affine.inverses |= plan.inverseIsAffine;
    affine.neutral |= plan.neutralIsAffine;
    affine.mapped |= !plan.mapped.sums.empty();
  }
  return affine;
}

std::vector<std::string> baseFacts(const ir::Schedule &schedule, const Settings &settings,
                                   const Interface &interface) {
  const bool isGenerator =
      settings.curve &&
      settings.builtInBase == settings.curve->pack(settings.curve->curve.generator);
  std::vector<std::string> facts{
      "It is built in, and public: " + std::string(isGenerator ? "the generator, " : "") +
      textOfBase(settings) + '.'};
  llvm::append_range(
      facts, llvm::map_range(interface.tables, std::mem_fn(&analysis::TableSize::describe)));
  const auto claimsSafeErrors = [](const ir::Schedule &function) {
    return llvm::is_contained(ir::claimsOf(function), ir::Property::SafeErrors);
  };
  if (interface.tables.empty())
    facts.push_back(std::string("There are no tables.") +
                    (ir::anyFunction(schedule, claimsSafeErrors)
                         ? " An entry is stored only where 'safe_errors' covers a fault in it."
                         : ""));
  if (settings.protect == request::Protection::Power)
    facts.emplace_back("No secret base seeds the fresh forms of --protect power, so they come from "
                       "the random generator.");
  return facts;
}

llvm::json::Object baseRecord(const Settings &settings, const Interface &interface) {
  llvm::json::Array tables(
      llvm::map_range(interface.tables, std::mem_fn(&analysis::TableSize::toJson)));
  return llvm::json::Object{{"value", textOfBase(settings)}, {"tables", std::move(tables)}};
}

} // namespace atomc::emit
