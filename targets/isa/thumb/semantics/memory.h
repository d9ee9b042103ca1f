#pragma once

#include "targets/isa/thumb/semantics/operands.h"

#include <algorithm>
#include <optional>
#include <string>

// Loads and stores, and the moves by which compilers use floating-point registers as storage.

namespace atomc::machine::thumb {

/// A narrow instruction counts its offset in units of what it moves.
enum class Mode { Scaled, Offset, Register, Literal, PreIndexed, PostIndexed };
enum class Access { Load, LoadSigned, Store };

template <typename Domain> struct MemoryRules {
  using Word = Domain::Word;
  static constexpr auto constant = Word::constant;

  /// LLVM spells -0 as the least integer.
  static Word offsetOf(std::uint32_t immediate) {
    return constant(immediate == 0x80000000 ? 0 : immediate);
  }

  static Word baseOf(Domain &core, Insn i, unsigned at) {
    return i[at] == PC ? constant(programCounter(i) & ~3U) : core.get(i[at]);
  }

  /// A load into the program counter is a jump, so it must be an instruction's last effect.
  static void assignLoaded(Domain &core, unsigned index, Word value) {
    if (index == PC)
      core.jumpThrough(value);
    else
      assign(core, index, value);
  }

  static constexpr bool writesBack(Mode mode) {
    return mode == Mode::PreIndexed || mode == Mode::PostIndexed;
  }

  /// The address of a transfer of `count` registers. The base is written back.
  template <Mode mode> static Word addressOf(Domain &core, Insn i, unsigned count, unsigned bytes) {
    const unsigned at = count + writesBack(mode);
    if (mode == Mode::Literal)
      return constant(programCounter(i) & ~3U) + offsetOf(i[at]);
    const Word base = baseOf(core, i, at);
    if (mode == Mode::Scaled)
      return base + constant(i[at + 1] * bytes);
    if (mode == Mode::Register)
      return base + shiftedLeft(operand(core, i, at + 1), i[at + 2]);
    const Word moved = base + offsetOf(i[at + 1]);
    if (writesBack(mode))
      assign(core, i[at], moved);
    return mode == Mode::PostIndexed ? base : moved;
  }

  template <Access access, unsigned bytes, Mode mode, unsigned count = 1>
  static void transfer(Domain &core, Insn i) {
    const unsigned first = access == Access::Store && writesBack(mode);
    for (unsigned n = 0; n < count; ++n)
      if ((writesBack(mode) && i[first + n] == i[count + 1]) ||
          (i[first + n] == PC && (access == Access::Store || bytes * count != 4)) ||
          (access != Access::Store && n == 1 && i[0] == i[1]))
        core.giveUp("has an unpredictable result");
    const Word address = addressOf<mode>(core, i, count, bytes);
    for (unsigned n = 0; n < count; ++n) {
      const Word at = n == 0 ? address : address + constant(4);
      if (access == Access::Store)
        core.store(at, bytes, core.copyOf(i[first + n]));
      else if (access == Access::Load)
        assignLoaded(core, i[n], core.load(at, bytes));
      else
        assign(core, i[n], signExtended(core.load(at, bytes), 8 * bytes));
    }
  }

  /// On every core, a list of registers or a floating-point one faults at an unaligned address.
  static void needAligned([[maybe_unused]] Domain &core, [[maybe_unused]] Word address) {
    if constexpr (Domain::isExact)
      core.checkAligned(address, 4);
  }

  /// Transfers the registers from operand `first` on, each of `words` words.
  struct Multiple {
    Access access;
    bool descending = false;
    bool writesBack = false;
    unsigned words = 1;

    void operator()(Domain &core, Insn i, unsigned baseRegister, unsigned first) const {
      const unsigned count = (i.operandCount - first) * words;
      const Word base = core.get(baseRegister);
      const Word moved = base + constant(descending ? -4 * count : 4 * count);
      const Word lowest = descending ? moved : base;
      needAligned(core, lowest);
      std::optional<Word> target;
      for (unsigned n = 0; n < count; ++n) {
        const unsigned index = i[first + n / words] + n % words;
        const Word address = lowest + constant(4 * n);
        if (baseRegister == PC || index == SP ||
            (index == baseRegister && writesBack && (n != 0 || access != Access::Store)))
          core.giveUp("has an unpredictable result");
        if (access == Access::Store)
          core.store(address, 4, core.copyOf(index));
        else if (index == PC)
          target = core.load(address, 4);
        else
          core.set(index, core.load(address, 4));
      }
      if (writesBack)
        assign(core, baseRegister, moved);
      if (target)
        core.jumpThrough(*target);
    }
  };

  template <Access access, bool descending, bool updates, unsigned words = 1>
  static void multiple(Domain &core, Insn i) {
    Multiple{access, descending, updates, words}(core, i, i[0], updates ? 2 : 1);
  }

  /// The narrow form writes the base back unless it loads it.
  static void loadMultipleNarrow(Domain &core, Insn i) {
    const bool loadsBase = std::count(&i.operands[1], &i.operands[i.operandCount], i[0]) != 0;
    Multiple{Access::Load, false, !loadsBase}(core, i, i[0], 1);
  }

  template <Access access, unsigned words> static void transferFloat(Domain &core, Insn i) {
    constexpr unsigned subtracts = 0x100;
    const unsigned offset = 4 * (i[2] % subtracts);
    const Word address = baseOf(core, i, 1) + constant(i[2] & subtracts ? -offset : offset);
    needAligned(core, address);
    for (unsigned n = 0; n < words; ++n) {
      if (access == Access::Store)
        core.store(address + constant(4 * n), 4, core.copyOf(i[0] + n));
      else
        core.set(i[0] + n, core.load(address + constant(4 * n), 4));
    }
  }

  static void moveWord(Domain &core, unsigned to, unsigned from) {
    if (to == PC || from == PC)
      core.giveUp("has an unpredictable result");
    assign(core, to, core.copyOf(from));
  }

  template <Access access, unsigned bytes>
  static void addForms(RuleTable<Domain> &rules, const std::string &name) {
    if (access == Access::LoadSigned) {
      rules["t" + name] = transfer<access, bytes, Mode::Register>;
    } else {
      rules["t" + name + "r"] = transfer<access, bytes, Mode::Register>;
      rules["t" + name + "i"] = transfer<access, bytes, Mode::Scaled>;
    }
    rules["t2" + name + "i12"] = transfer<access, bytes, Mode::Offset>;
    rules["t2" + name + "i8"] = transfer<access, bytes, Mode::Offset>;
    rules["t2" + name + "s"] = transfer<access, bytes, Mode::Register>;
    rules["t2" + name + "_PRE"] = transfer<access, bytes, Mode::PreIndexed>;
    rules["t2" + name + "_POST"] = transfer<access, bytes, Mode::PostIndexed>;
    if (access != Access::Store)
      rules["t2" + name + "pci"] = transfer<access, bytes, Mode::Literal>;
  }

  template <Access access>
  static void addMultiples(RuleTable<Domain> &rules, const std::string &pair,
                           const std::string &name) {
    rules[pair + "i8"] = transfer<access, 4, Mode::Offset, 2>;
    rules[pair + "_PRE"] = transfer<access, 4, Mode::PreIndexed, 2>;
    rules[pair + "_POST"] = transfer<access, 4, Mode::PostIndexed, 2>;
    rules["t2" + name + "IA"] = multiple<access, false, false>;
    rules["t2" + name + "IA_UPD"] = multiple<access, false, true>;
    rules["t2" + name + "DB"] = multiple<access, true, false>;
    rules["t2" + name + "DB_UPD"] = multiple<access, true, true>;
    rules["V" + name + "SIA"] = multiple<access, false, false>;
    rules["V" + name + "SIA_UPD"] = multiple<access, false, true>;
    rules["V" + name + "SDB_UPD"] = multiple<access, true, true>;
    rules["V" + name + "DIA"] = multiple<access, false, false, 2>;
    rules["V" + name + "DIA_UPD"] = multiple<access, false, true, 2>;
    rules["V" + name + "DDB_UPD"] = multiple<access, true, true, 2>;
  }

  static RuleTable<Domain> table() {
    using enum Access;
    RuleTable<Domain> rules{
        {"tLDRpci", transfer<Load, 4, Mode::Literal>},
        {"tLDRspi", transfer<Load, 4, Mode::Scaled>},
        {"tSTRspi", transfer<Store, 4, Mode::Scaled>},
        {"tLDMIA", loadMultipleNarrow},
        {"tSTMIA_UPD", multiple<Store, false, true>},
        {"tPUSH", [](Domain &c, Insn i) { Multiple{Store, true, true}(c, i, SP, 0); }},
        {"tPOP", [](Domain &c, Insn i) { Multiple{Load, false, true}(c, i, SP, 0); }},
        {"VLDRS", transferFloat<Load, 1>},
        {"VLDRD", transferFloat<Load, 2>},
        {"VSTRS", transferFloat<Store, 1>},
        {"VSTRD", transferFloat<Store, 2>},
        {"VMOVS", [](Domain &c, Insn i) { moveWord(c, i[0], i[1]); }},
        {"VMOVSR", [](Domain &c, Insn i) { moveWord(c, i[0], i[1]); }},
        {"VMOVRS", [](Domain &c, Insn i) { moveWord(c, i[0], i[1]); }},
        {"VMOVDRR",
         [](Domain &c, Insn i) {
           moveWord(c, i[0], i[1]);
           moveWord(c, i[0] + 1, i[2]);
         }},
        {"VMOVRRD",
         [](Domain &c, Insn i) {
           moveWord(c, i[0], i[2]);
           moveWord(c, i[1], i[2] + 1);
         }},
    };
    addForms<Load, 1>(rules, "LDRB");
    addForms<Load, 2>(rules, "LDRH");
    addForms<Load, 4>(rules, "LDR");
    addForms<LoadSigned, 1>(rules, "LDRSB");
    addForms<LoadSigned, 2>(rules, "LDRSH");
    addForms<Store, 1>(rules, "STRB");
    addForms<Store, 2>(rules, "STRH");
    addForms<Store, 4>(rules, "STR");
    addMultiples<Load>(rules, "t2LDRD", "LDM");
    addMultiples<Store>(rules, "t2STRD", "STM");
    return rules;
  }
};

} // namespace atomc::machine::thumb
